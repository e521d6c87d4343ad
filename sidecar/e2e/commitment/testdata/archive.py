"""pynetdicom as an archive: `archive.py PORT MODE_FILE`.

It answers a request for storage commitment on the same association, as the word in MODE_FILE says at that moment:
"commit", "fail" or "silent". With "unsupported" at its start, it lacks the service.
It prints a line for each object that it stores, and for each request.
"""
import sys
import threading
from pathlib import Path

from pydicom import Dataset
from pynetdicom import AE, StoragePresentationContexts, evt, sop_class as classes

port, mode_file = int(sys.argv[1]), Path(sys.argv[2])
PROCESSING_FAILURE = 0x0110
held = {}
results = {}


def store(event):
    image = event.dataset
    image.file_meta = event.file_meta
    held[image.SOPInstanceUID] = image
    print("stored", flush=True)
    return 0


def find(event):
    if event.identifier.get("SOPInstanceUID") in held:
        yield 0xFF00, event.identifier


def get(event):
    yield 1
    yield 0xFF00, held[event.identifier.SOPInstanceUID]


def action(event):
    print("asked", flush=True)
    mode = mode_file.read_text()
    request = event.action_information
    result = Dataset()
    result.TransactionUID = request.TransactionUID
    if mode == "commit":
        result.ReferencedSOPSequence = request.ReferencedSOPSequence
        results[event.assoc] = result, 1
    elif mode == "fail":
        result.FailedSOPSequence = request.ReferencedSOPSequence
        for item in result.FailedSOPSequence:
            item.FailureReason = PROCESSING_FAILURE
        results[event.assoc] = result, 2
    return 0, None


def report_after_response(event):
    if event.assoc in results:
        well_known = classes.StorageCommitmentPushModel, classes.StorageCommitmentPushModelInstance
        arguments = *results.pop(event.assoc), *well_known
        threading.Thread(target=event.assoc.send_n_event_report, args=arguments).start()


ae = AE("PEER")
for context in StoragePresentationContexts:
    ae.add_supported_context(context.abstract_syntax, scu_role=True, scp_role=True)
for service in (
    classes.Verification,
    classes.StudyRootQueryRetrieveInformationModelFind,
    classes.StudyRootQueryRetrieveInformationModelGet,
):
    ae.add_supported_context(service)
if mode_file.read_text() != "unsupported":
    ae.add_supported_context(classes.StorageCommitmentPushModel)
handlers = [
    (evt.EVT_C_STORE, store),
    (evt.EVT_C_FIND, find),
    (evt.EVT_C_GET, get),
    (evt.EVT_N_ACTION, action),
    (evt.EVT_PDU_SENT, report_after_response),
]
ae.start_server(("127.0.0.1", port), evt_handlers=handlers)
