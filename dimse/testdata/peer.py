"""pynetdicom as a peer: `peer.py PORT OTHER_PORT FILE [CERTIFICATE KEY]`.

It echoes and stores FILE to AKIN on OTHER_PORT, and then serves as a small archive on PORT.
"""
import ssl
import sys

from pydicom import Dataset, dcmread
from pynetdicom import AE, evt, sop_class as classes

port, other, image, identity = int(sys.argv[1]), int(sys.argv[2]), dcmread(sys.argv[3]), sys.argv[4:]
held = []


def context(protocol):
    if not identity:
        return None
    tls = ssl.SSLContext(protocol)
    tls.load_cert_chain(*identity)
    tls.load_verify_locations(identity[0])
    tls.verify_mode = ssl.CERT_REQUIRED
    return tls


to_akin = {"ae_title": "AKIN", "tls_args": (context(ssl.PROTOCOL_TLS_CLIENT), "127.0.0.1") if identity else None}


def store(event):
    held.append(event.dataset)
    held[-1].file_meta = event.file_meta
    return 0


def find(event):
    for image in held:
        match = Dataset()
        for key in event.identifier:
            match[key.tag] = image.get(key.tag, key)
        yield 0xFF00, match


def get(event):
    yield len(held)
    for image in held:
        yield 0xFF00, image


def move(event):
    yield "127.0.0.1", other, to_akin
    yield from get(event)


ae = AE("PEER")
ae.add_requested_context(classes.Verification)
ae.add_requested_context(image.SOPClassUID)
association = ae.associate("127.0.0.1", other, **to_akin)
assert association.send_c_echo().Status == 0 and association.send_c_store(image).Status == 0
association.release()
assert association.is_released

ae.add_supported_context(classes.Verification)
ae.add_supported_context(image.SOPClassUID, scu_role=True, scp_role=True)
for service in "Find", "Get", "Move":
    ae.add_supported_context(getattr(classes, "StudyRootQueryRetrieveInformationModel" + service))
ae.start_server(
    ("127.0.0.1", port),
    ssl_context=context(ssl.PROTOCOL_TLS_SERVER),
    evt_handlers=[(evt.EVT_C_STORE, store), (evt.EVT_C_FIND, find), (evt.EVT_C_GET, get), (evt.EVT_C_MOVE, move)],
)
