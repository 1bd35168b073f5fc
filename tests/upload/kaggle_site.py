"""Stands in for Kaggle, after the requests and answers that kagglesdk declares."""

import io
import zipfile

from tests.upload.loopback import TOKENS, USERS, Loopback, Refusal, route

DATASETS = "/v1/datasets.DatasetApiService"
PAGE = 7


class Kaggle(Loopback):
    id = "kaggle"
    variable = "KAGGLE_API_TOKEN"

    def __init__(self):
        super().__init__()
        self.about, self.versions, self.blobs, self.refusal, self.waits = None, {}, [], "", 0

    def held(self):
        return dict(self.versions[max(self.versions)]) if self.versions else {}

    def plant_file(self, report, path, data):
        self.versions[max(self.versions) + 1] = self.held() | {path: data}

    def plant_name(self, report, name):
        self.about["description"] += f" By {name}."

    def open(self):
        self.about["isPrivate"] = False

    def _visible(self, call):
        if not self.about or (self.about["isPrivate"] and not self.user(call)):
            raise Refusal(403)

    def _take(self, files):
        """Kaggle unpacks each zip into a folder of its name."""
        held = {}
        for name, data in (self.blobs[int(file["token"])] for file in files):
            if name.endswith(".zip"):
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    held |= {f"{name[:-4]}/{p}": archive.read(p) for p in archive.namelist() if not p.endswith("/")}
            else:
                held[name] = data
        self.versions[max(self.versions, default=0) + 1], self.waits = held, 2
        return {"status": "Ok", "url": self.address}

    @route("POST", "/v1/security.OAuthService/IntrospectToken")
    def introspect(self, call):
        role = next((role for role, token in TOKENS.items() if token == call.json["token"]), None)
        return {"active": True, "username": USERS[role]["name"]} if role else {"active": False}

    @route("POST", "/v1/blobs.BlobApiService/StartBlobUpload")
    def start(self, call):
        self.user(call, required=True)
        self.blobs.append((call.json["name"], None))
        return {"token": str(len(self.blobs) - 1), "createUrl": f"{self.address}/storage/{len(self.blobs) - 1}"}

    @route("PUT", r"/storage/(\d+)")
    def store(self, call, number):
        name, data = self.blobs[int(number)]
        if call.headers.get("Content-Range", "").startswith("bytes */"):
            return (308 if data is None else 200), b"", {}
        self.blobs[int(number)] = name, call.body
        return b""

    @route("POST", f"{DATASETS}/CreateDataset")
    def create(self, call):
        user = self.user(call, required=True)
        if self.refusal:
            return {"status": "Error", "error": self.refusal}
        told = {key: call.json[key] for key in ("title", "description", "isPrivate")}
        self.about = told | {
            "ref": f"{user['name']}/{call.json['slug']}",
            "ownerRef": user["name"],
            "ownerName": user["full"],
        }
        return self._take(call.json["files"])

    @route("POST", f"{DATASETS}/CreateDatasetVersion")
    def update(self, call):
        self.user(call, required=True)
        body = call.json["body"]
        answer = self._take(body["files"])
        if body.get("deleteOldVersions"):
            self.versions = {max(self.versions): self.held()}
        return answer

    @route("POST", f"{DATASETS}/GetDatasetStatus")
    def status(self, call):
        self._visible(call)
        self.waits = max(0, self.waits - 1)
        return {"status": "BLOBS_RECEIVED" if self.waits else "READY"}

    @route("POST", f"{DATASETS}/GetDataset")
    def dataset(self, call):
        self._visible(call)
        versions = [{"versionNumber": number, "versionNotes": "Upload"} for number in self.versions]
        return self.about | {"currentVersionNumber": max(self.versions), "versions": versions}

    @route("POST", f"{DATASETS}/ListDatasetFiles")
    def listing(self, call):
        self._visible(call)
        start = int(call.json.get("pageToken") or 0)
        files = [{"name": path, "totalBytes": len(data)} for path, data in self.held().items()][start:]
        return {"datasetFiles": files[:PAGE]} | ({"nextPageToken": str(start + PAGE)} if files[PAGE:] else {})

    @route("POST", f"{DATASETS}/DownloadDataset")
    def download(self, call):
        self._visible(call)
        if "fileName" in call.json:
            return self.held()[call.json["fileName"]]
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for path, data in self.versions[call.json["datasetVersionNumber"]].items():
                archive.writestr(path, data)
        return packed.getvalue()
