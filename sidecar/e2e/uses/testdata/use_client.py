"""Uses the client that openapi-python-client has generated in the working folder."""

import importlib
import json
import keyword
import os
import sys

from akin_client import AuthenticatedClient, models
from akin_client.api.default import export_cohort, list_instances, search, store_instances
from akin_client.models import Parcel, SearchFilesBody
from akin_client.types import File

query_uid, like_uid = sys.argv[1:]

with open("openapi.json") as file:
    description = json.load(file)
for path in description["paths"].values():
    for operation in path.values():
        module = operation["operationId"].replace("-", "_")
        if keyword.iskeyword(module):
            module += "_"
        # This fails for an operation that the generator has dropped.
        importlib.import_module("akin_client.api.default." + module)

# The generator drops a model whose name is that of another's enumeration.
generated = {name.lower() for name in models.__all__}
dropped = [name for name in description["components"]["schemas"] if name.replace(".", "").lower() not in generated]
assert not dropped, f"the client lacks the models {dropped}"

client = AuthenticatedClient(os.environ["AKIN_URL"], os.environ["AKIN_TOKEN"], httpx_args={"trust_env": False})


def upload(name):
    return File(payload=open(name, "rb"))


for body in upload("query.dcm"), SearchFilesBody(image=upload("query.dcm")), Parcel(sop_instance_uid=query_uid):
    found = search.sync(client=client, body=body, k=5)
    assert [result.sop_instance_uid for result in found.results] == [like_uid], found

listed = list_instances.sync(client=client, archive=["north", "south"])
assert len(listed.instances) == 2, listed

table = export_cohort.sync(client=client)
assert table.startswith("patient_id,"), table

stored = store_instances.sync_detailed(client=client, body=upload("pushed.dcm"), archive="north")
assert stored.status_code == 200, stored
