"""Stands in for Dataverse, after its Datasets.java, Access.java and ApiKeyAuthMechanism.java."""

import hashlib
import io
import json
import posixpath
import zipfile
from itertools import count

from tests.export.clients import form_parts
from tests.support import AUTHOR
from tests.upload.loopback import Loopback, Refusal, route

PERSISTENT_ID = "doi:10.5072/FK2/PEBBLE"
PREVIEW = "0f8e2c1a-77b3-4c5d-9e6f-a1b2c3d4e5f6"


def ok(data):
    return {"status": "OK", "data": data}


class Dataverse(Loopback):
    id = "dataverse"
    variable = "DATAVERSE_TOKEN"
    token_header = "X-Dataverse-key"

    def __init__(self):
        super().__init__()
        self.version, self.files, self.ids, self.created = None, {}, count(100), 0
        self.locks, self.link, self.anonymizes, self.limits, self.storage = 0, None, True, {}, self
        self.contributors = "Anonymous"

    def held(self):
        return dict(self.files.values())

    def plant_file(self, report, path, data):
        self.files[next(self.ids)] = (path, data)

    def plant_name(self, report, name):
        self.version["termsOfUse"] = f"Ask {name}."

    def open(self):
        pass

    def _entries(self):
        def entry(number, path, data):
            folder, name = posixpath.split(path)
            file = {
                "id": number,
                "filesize": len(data),
                "checksum": {"type": "MD5", "value": hashlib.md5(data).hexdigest()},
            }
            return {"label": name, "restricted": False, "dataFile": file} | (
                {"directoryLabel": folder} if folder else {}
            )

        return [entry(number, *file) for number, file in self.files.items()]

    def _own(self, call):
        self.user(call, required=True)
        if not self.version:
            raise Refusal(404)

    def _editable(self, call):
        self._own(call)
        if self.locks:
            raise Refusal(409)

    def _told(self):
        state = {"id": 1, "datasetId": 7, "datasetPersistentId": PERSISTENT_ID, "versionState": "DRAFT"}
        return self.version | state | {"files": self._entries(), "isPartOf": {"displayName": "Root"}}

    @route("GET", "/api/users/:me")
    def me(self, call):
        user = self.user(call, required=True)
        return ok({"identifier": f"@{user['name']}", "displayName": user["full"], "email": user["email"]})

    @route("GET", "/api/search")
    def search(self, call):
        titles = [self.version["metadataBlocks"]["citation"]["fields"][0]["value"]] if self.version else []
        return ok({"items": [{"name": title, "global_id": PERSISTENT_ID} for title in titles]})

    @route("POST", "/api/dataverses/:root/datasets")
    def create(self, call):
        self.user(call, required=True)
        self.version, self.created = call.json["datasetVersion"], self.created + 1
        return ok({"id": 7, "persistentId": PERSISTENT_ID})

    @route("GET", "/api/datasets/(?:7|:persistentId/)")
    def dataset(self, call):
        self._own(call)
        return ok({"id": 7})

    @route("GET", "/api/datasets/7/versions")
    def versions(self, call):
        self._own(call)
        return ok([self._told()])

    @route("GET", "/api/datasets/7/versions/compareSummary")
    def summaries(self, call):
        if call.query.get("key") != PREVIEW or self.link["anonymizedAccess"] == "true":
            self._own(call)
        return ok([{"id": 1, "versionNumber": "DRAFT", "contributors": self.contributors}])

    @route("GET", "/api/dataverses/shore")
    def collection(self, call):
        return ok({"alias": "shore", "name": "Shore", "isPartOf": {"identifier": "lab", "displayName": AUTHOR}})

    @route("GET", "/api/datasets/7/versions/:latest")
    def latest(self, call):
        self._own(call)
        return ok(self._told())

    @route("PUT", "/api/datasets/7/versions/:draft")
    def edit(self, call):
        self._editable(call)
        if "files" in call.json:
            raise Refusal(400)
        self.version = call.json
        return ok(self._told())

    @route("GET", "/api/datasets/7/versions/:latest/files")
    def listing(self, call):
        self._own(call)
        return ok(self._entries()[int(call.query["offset"]) :][: int(call.query["limit"])])

    @route("GET", "/api/datasets/7/locks")
    def lock(self, call):
        self.locks = max(0, self.locks - 1)
        return ok([{"lockType": "Ingest"}] * self.locks)

    @route("GET", "/api/datasets/7/uploadlimits")
    def room(self, call):
        return ok({"uploadLimits": self.limits})

    @route("PUT", "/api/datasets/7/deleteFiles")
    def delete(self, call):
        self._editable(call)
        if not call.json or not self.files.keys() >= set(call.json):
            raise Refusal(400)
        self.files = {number: file for number, file in self.files.items() if number not in call.json}
        return ok({})

    @route("POST", "/api/datasets/7/add")
    def add(self, call):
        self._editable(call)
        parts = form_parts(call.headers, call.body)
        assert json.loads(parts["jsonData"])["tabIngest"] == "false"
        with zipfile.ZipFile(io.BytesIO(parts["file"])) as archive:
            for path in archive.namelist():
                free = "-1".join(posixpath.splitext(path)) if path in self.held() else path
                self.plant_file(None, free, archive.read(path))
        self.locks = 2
        return ok({})

    @route("GET", "/api/datasets/7/previewUrl")
    def preview_link(self, call):
        self._own(call)
        if not self.link:
            raise Refusal(404)
        return ok({"token": PREVIEW})

    @route("POST", "/api/datasets/7/previewUrl")
    def make_preview_link(self, call):
        self._own(call)
        if not self.anonymizes:
            raise Refusal(406)
        self.link = call.query
        return ok({"token": PREVIEW})

    @route("GET", f"/api/datasets/previewUrlDatasetVersion/{PREVIEW}")
    def preview(self, call):
        return ok(self._told())

    @route("GET", r"/api/access/datafile/(\d+)")
    def download(self, call, number):
        if call.query.get("key") != PREVIEW:
            self._own(call)
        self.storage.files = self.files
        return 303, b"", {"Location": f"{self.storage.address}/bucket/{number}"}

    @route("GET", r"/bucket/(\d+)")
    def stored(self, call, number):
        return self.files[int(number)][1]
