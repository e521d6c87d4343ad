"""pynetdicom as the modality CR1: `modality.py HOST:PORT CLASS/UID...`.

It asks AKIN for storage commitment, waits on the same association, and prints the result.
"""
import queue
import sys

from pydicom import Dataset, uid
from pynetdicom import AE, evt, sop_class as classes

host, port = sys.argv[1].split(":")
request = Dataset()
request.TransactionUID = uid.generate_uid()
request.ReferencedSOPSequence = []
for reference in sys.argv[2:]:
    item = Dataset()
    item.ReferencedSOPClassUID, item.ReferencedSOPInstanceUID = reference.split("/")
    request.ReferencedSOPSequence.append(item)

results = queue.Queue()
received = []


def take(event):
    received.append((event.event_type, event.event_information))
    return 0, None


def acknowledged(_):
    if received:
        results.put(received.pop())


ae = AE("CR1")
ae.add_requested_context(classes.StorageCommitmentPushModel)
handlers = [(evt.EVT_N_EVENT_REPORT, take), (evt.EVT_PDU_SENT, acknowledged)]
association = ae.associate(host, int(port), ae_title="AKIN", evt_handlers=handlers)
well_known = classes.StorageCommitmentPushModel, classes.StorageCommitmentPushModelInstance
status, _ = association.send_n_action(request, 1, *well_known)
assert status.Status == 0
event_type, result = results.get(timeout=100)
association.release()

assert result.TransactionUID == request.TransactionUID
print("event", event_type)
for item in result.get("ReferencedSOPSequence", []):
    print(item.ReferencedSOPInstanceUID, "committed")
for item in result.get("FailedSOPSequence", []):
    print(item.ReferencedSOPInstanceUID, f"{item.FailureReason:04X}")
