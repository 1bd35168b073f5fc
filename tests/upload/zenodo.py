"""A stand-in for InvenioRDM, and the real one that `make invenio` starts. The same tests run against both."""

import hashlib
import io
import json
import os
import zipfile
from pathlib import Path

import requests

from tests.upload.loopback import USERS, Loopback, Refusal, route

DRAFT = "/api/records/a1/draft"


class ThroughTheApi:
    id = "zenodo"
    variable = "ZENODO_TOKEN"

    def call(self, method, path, **options):
        login = {"Authorization": f"Bearer {self.tokens['neutral']}"}
        response = requests.request(
            method, f"{self.address}/api{path}", headers=login | options.pop("headers", {}), **options
        )
        response.raise_for_status()
        return response

    def records(self):
        return self.call("GET", "/user/records").json()["hits"]["hits"]

    def held(self, record=None):
        files = {}
        for draft in [record] if record else [hit["id"] for hit in self.records()]:
            for entry in self.call("GET", f"/records/{draft}/draft/files").json()["entries"]:
                data = self.call("GET", f"/records/{draft}/draft/files/{entry['key']}/content").content
                if entry["key"].endswith(".zip"):
                    with zipfile.ZipFile(io.BytesIO(data)) as archive:
                        files |= {name: archive.read(name) for name in archive.namelist()}
                else:
                    files[entry["key"]] = data
        return files

    def plant_file(self, report, path, data):
        files = f"/records/{report.details['record']}/draft/files"
        self.call("POST", files, json=[{"key": path}])
        self.call("PUT", f"{files}/{path}/content", data=data, headers={"Content-Type": "application/octet-stream"})
        self.call("POST", f"{files}/{path}/commit")

    def plant_name(self, report, name):
        path = f"/records/{report.details['record']}/draft"
        metadata = self.call("GET", path).json()["metadata"]
        given, family = name.split()
        metadata["creators"] = [{"person_or_org": {"type": "personal", "given_name": given, "family_name": family}}]
        self.call("PUT", path, json={"metadata": metadata})

    def open(self):
        pass


class RealInvenio(ThroughTheApi):
    def __init__(self):
        self.address = os.environ["TEST_INVENIO_URL"]
        self.tokens = json.loads(Path(os.environ["TEST_INVENIO_TOKENS"]).read_bytes())

    def close(self):
        for hit in self.records():
            if not hit["is_published"]:
                self.call("DELETE", f"/records/{hit['id']}/draft")

    def records(self):
        # The search sees a change only after its index has been refreshed.
        requests.post(f"http://127.0.0.1:{os.environ['SEARCH_PORT']}/_refresh").raise_for_status()
        return [hit for hit in super().records() if not hit["is_published"]]


class Zenodo(ThroughTheApi, Loopback):
    def __init__(self):
        super().__init__()
        self.metadata, self.files, self.links, self.owner = None, {}, [], None

    def _visible(self, call):
        if not self.metadata:
            raise Refusal(404)
        if not (self.user(call) or call.query.get("token") in [link["token"] for link in self.links]):
            raise Refusal(403)

    def _record(self):
        parent = {"access": {"owned_by": {"user": self.owner["name"]}}}
        return {"id": "a1", "is_published": False, "metadata": self.metadata, "parent": parent}

    @route("GET", "/api/me")
    def me(self, call):
        return {"id": (user := self.user(call, required=True))["name"], "email": user["email"]}

    @route("GET", "/api/users/(.+)")
    def profile(self, call, name):
        if not self.user(call):
            raise Refusal(404)
        user = next(user for user in USERS.values() if user["name"] == name)
        return {"username": user["name"], "profile": {"full_name": user["full"]}}

    @route("GET", "/api/vocabularies/licenses/cc-by-4.0")
    def licence(self, call):
        return {"id": "cc-by-4.0"}

    @route("GET", "/api/user/records")
    def mine(self, call):
        return {"hits": {"hits": [self._record()] if self.metadata else []}, "links": {}}

    @route("POST", "/api/records")
    def create(self, call):
        assert not self.metadata, "a second draft"
        self.owner, self.metadata = self.user(call, required=True), call.json["metadata"]
        return self._record()

    @route("GET", DRAFT)
    def draft(self, call):
        self._visible(call)
        return self._record()

    @route("PUT", DRAFT)
    def edit(self, call):
        self.metadata = call.json["metadata"]
        return self._record()

    @route("GET", f"{DRAFT}/files")
    def listing(self, call):
        self._visible(call)
        return {
            "entries": [{key: value for key, value in file.items() if key != "data"} for file in self.files.values()]
        }

    @route("POST", f"{DRAFT}/files")
    def start(self, call):
        if (key := call.json[0]["key"]) in self.files:
            raise Refusal(400)
        self.files[key] = {"key": key, "status": "pending"}
        return {}

    @route("PUT", f"{DRAFT}/files/(.+)/content")
    def receive(self, call, key):
        self.files[key]["data"] = call.body
        return {}

    @route("POST", f"{DRAFT}/files/(.+)/commit")
    def commit(self, call, key):
        data = self.files[key]["data"]
        self.files[key] |= {
            "status": "completed",
            "size": len(data),
            "checksum": f"md5:{hashlib.md5(data).hexdigest()}",
        }
        return {}

    @route("DELETE", f"{DRAFT}/files/(.+)")
    def delete(self, call, key):
        del self.files[key]
        return 204, b"", {}

    @route("GET", f"{DRAFT}/files/(.+)/content")
    def download(self, call, key):
        self._visible(call)
        return self.files[key]["data"]

    @route("GET", "/api/records/a1/access/links")
    def list_links(self, call):
        return {"hits": {"hits": self.links}}

    @route("POST", "/api/records/a1/access/links")
    def make_link(self, call):
        self.links.append({"token": f"link{len(self.links)}", **call.json})
        return self.links[-1]
