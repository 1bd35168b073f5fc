"""Stands in for Hugging Face, after the requests that huggingface_hub makes and the answers that it reads."""

import base64
import hashlib
import json

from tests.upload.loopback import USERS, Loopback, Refusal, route

REPOSITORY = r"([^/]+/[^/]+)"
PAGE = 7


class Hub(Loopback):
    id = "huggingface"
    variable = "HF_TOKEN"

    def __init__(self):
        super().__init__()
        self.name, self.private, self.gated, self.commits, self.large = None, None, False, [], {}
        self.talks = None

    def held(self):
        return dict(self.commits[-1]["files"]) if self.commits else {}

    def commit(self, files, author="pebbles", title="Edit"):
        name = hashlib.sha1(b"%d" % len(self.commits)).hexdigest()
        self.commits.append({"id": name, "files": files, "title": title, "author": author})
        return name

    def plant_file(self, report, path, data):
        self.commit(self.held() | {path: data})

    def plant_name(self, report, name):
        self.commit(self.held(), title=f"Checked by {name}")

    def open(self):
        self.private = False

    def _visible(self, call, name):
        user = self.user(call)
        if name != self.name or (self.private and not user):
            raise Refusal(404 if user else 401)

    def _files(self, revision):
        return self.held() if revision == "main" else next(c["files"] for c in self.commits if c["id"] == revision)

    def _paged(self, call, items):
        start = int(call.query.get("cursor", 0))
        more = {"Link": f'<{self.address}{call.path}?cursor={start + PAGE}>; rel="next"'}
        return 200, items[start : start + PAGE], more if items[start + PAGE :] else {}

    @route("GET", "/api/whoami-v2")
    def whoami(self, call):
        user = self.user(call, required=True)
        return {"name": user["name"], "fullname": user["full"], "email": user["email"], "orgs": []}

    @route("GET", "/api/users/([^/]+)/overview")
    def profile(self, call, name):
        return {"user": name, "fullname": next(user["full"] for user in USERS.values() if user["name"] == name)}

    @route("POST", "/api/repos/create")
    def create(self, call):
        user = self.user(call, required=True)
        if call.json["organization"] != user["name"]:
            raise Refusal(403)
        self.name, self.private = f"{user['name']}/{call.json['name']}", call.json.get("visibility") == "private"
        self.commit({".gitattributes": b"*.bin filter=lfs diff=lfs merge=lfs -text\n"}, user["name"], "initial commit")
        return {"url": f"{self.address}/datasets/{self.name}"}

    @route("GET", f"/api/datasets/{REPOSITORY}")
    def about(self, call, name):
        self._visible(call, name)
        return {"id": name, "author": name.split("/")[0], "private": self.private, "gated": self.gated}

    @route("GET", f"/api/datasets/{REPOSITORY}/refs")
    def refs(self, call, name):
        self._visible(call, name)
        main = {"name": "main", "ref": "refs/heads/main", "targetCommit": self.commits[-1]["id"]}
        return {"branches": [main], "converts": [], "tags": [], "pullRequests": []}

    @route("GET", f"/api/datasets/{REPOSITORY}/discussions")
    def discussions(self, call, name):
        if self.talks is None:
            raise Refusal(403)
        alike = {"num": 1, "createdAt": "2026-04-02T00:00:00.000Z", "status": "open", "isPullRequest": False}
        alike["repo"] = {"name": name, "type": "dataset"}
        told = [alike | {"author": {"name": author}, "title": title} for author, title in self.talks]
        return {"count": len(told), "start": 0, "discussions": told}

    @route("GET", f"/api/datasets/{REPOSITORY}/commits/.+")
    def history(self, call, name):
        self._visible(call, name)
        date = "2026-04-02T00:00:00.000Z"
        told = [{"id": c["id"], "title": c["title"], "authors": [{"user": c["author"]}]} for c in self.commits[::-1]]
        return self._paged(call, [commit | {"message": "", "date": date} for commit in told])

    @route("GET", f"/api/datasets/{REPOSITORY}/tree/([^/]+)")
    def tree(self, call, name, revision):
        self._visible(call, name)
        return self._paged(call, [_entry(path, data) for path, data in self._files(revision).items()])

    @route("GET", f"/datasets/{REPOSITORY}/resolve/([^/]+)/(.+)")
    def download(self, call, name, revision, path):
        self._visible(call, name)
        if self.gated:
            self.user(call, required=True)
        return self._files(revision)[path]

    @route("POST", "/api/validate-yaml")
    def check_card(self, call):
        return {"warnings": []}

    @route("POST", f"/api/datasets/{REPOSITORY}/preupload/main")
    def preupload(self, call, name):
        paths = [file["path"] for file in call.json["files"]]
        return {
            "files": [
                {"path": p, "uploadMode": "lfs" if _is_large(p) else "regular", "shouldIgnore": False} for p in paths
            ]
        }

    @route("POST", f"/datasets/{REPOSITORY}.git/info/lfs/objects/batch")
    def batch(self, call, name):
        def told(item):
            action = {"actions": {"upload": {"href": f"{self.address}/storage/{item['oid']}"}}}
            return item if item["oid"] in self.large else item | action

        return {"transfer": "basic", "objects": list(map(told, call.json["objects"]))}

    @route("PUT", "/storage/(.+)")
    def store(self, call, oid):
        self.large[oid] = call.body
        return {}

    @route("POST", f"/api/datasets/{REPOSITORY}/commit/main")
    def receive(self, call, name):
        user, files = self.user(call, required=True), self.held()
        header, *lines = map(json.loads, call.body.splitlines())
        for kind, value in ((line["key"], line["value"]) for line in lines):
            if kind == "deletedFile":
                del files[value["path"]]
            else:
                files[value["path"]] = (
                    self.large[value["oid"]] if kind == "lfsFile" else base64.b64decode(value["content"])
                )
        files[".gitattributes"] += "".join(f"{path} filter=lfs\n" for path in files if _is_large(path)).encode()
        oid = self.commit(files, user["name"], header["value"]["summary"])
        return {"commitUrl": f"{self.address}/datasets/{name}/commit/{oid}", "commitOid": oid}


def _is_large(path):
    return path.endswith(".bin")


def _entry(path, data):
    entry = {
        "type": "file",
        "path": path,
        "size": len(data),
        "oid": hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest(),
    }
    large = {"oid": "0" * 40, "lfs": {"oid": hashlib.sha256(data).hexdigest(), "size": len(data), "pointerSize": 130}}
    return entry | large if _is_large(path) else entry
