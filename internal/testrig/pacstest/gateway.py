"""The DICOM port of a stand-in: `gateway.py PORT ADDRESS`.

It serves C-ECHO, C-FIND, C-GET and C-STORE on PORT, and asks the stand-in at ADDRESS what to answer.
"""
import io
import json
import socket
import sys
from http.client import HTTPConnection

from pydicom import Dataset, config, dcmread
from pynetdicom import AE, _config, evt, sop_class as classes

PENDING = 0xFF00

port, address = int(sys.argv[1]), sys.argv[2]
config.settings.reading_validation_mode = config.IGNORE
_config.LOG_HANDLER_LEVEL = "none"
_config.LOG_REQUEST_IDENTIFIERS = _config.LOG_RESPONSE_IDENTIFIERS = False


def ask(path, body=b""):
    connection = HTTPConnection(address)
    try:
        connection.request("POST", "/gateway/" + path, body)
        return connection.getresponse().read()
    finally:
        connection.close()


def send_at_once(event):
    event.assoc.dul.socket.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def find(event):
    answer = json.loads(ask("find", event.identifier.to_json()))
    for match in answer["matches"]:
        for attribute in match.values():
            attribute["Value"] = attribute["Value"] or []
        yield PENDING, Dataset.from_json(match)
    yield answer["status"], None


def get(event):
    file = ask("file/" + event.identifier.SOPInstanceUID)
    yield 1 if file else 0
    yield PENDING, dcmread(io.BytesIO(file))


def store(event):
    return int(ask("store", event.encoded_dataset()))


ae = AE("PACS")
ae.require_called_aet = True
ae.require_calling_aet = ["AKIN"]
ae.maximum_associations = 64
ae.add_supported_context(classes.Verification)
ae.add_supported_context(classes.StudyRootQueryRetrieveInformationModelFind)
ae.add_supported_context(classes.StudyRootQueryRetrieveInformationModelGet)
for storage in (
    classes.ComputedRadiographyImageStorage,
    classes.ComprehensiveSRStorage,
    classes.KeyObjectSelectionDocumentStorage,
):
    ae.add_supported_context(storage, "1.2.840.10008.1.2.1", scu_role=True, scp_role=True)
ae.start_server(
    ("127.0.0.1", port),
    evt_handlers=[
        (evt.EVT_CONN_OPEN, send_at_once),
        (evt.EVT_C_FIND, find),
        (evt.EVT_C_GET, get),
        (evt.EVT_C_STORE, store),
    ],
)
