"""Dataverse, through its native API. pyDataverse has no retries or timeouts, and its preview link is not anonymous."""

import json
import os
import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from requests_toolbelt import MultipartEncoder

from packager.core.wording import counted, sized
from packager.hosts.clients.base import Account, Changes, Client, Copy, HostedFile, not_an_address, without
from packager.hosts.clients.retries import refusal
from packager.hosts.dataverse import form
from packager.hosts.upload import Upload

_PAGE = 500
_LOCK_SECONDS = 900
_UNSHOWN = ("files", "storageIdentifier", "typeName", "typeClass", "multiple", "license")
_NO_ANONYMOUS_LINK = (
    "This installation makes no anonymous preview link, and the general one shows the account's name. "
    "Under Edit Dataset, Preview URL, make that one, and run `packager audit` on it."
)


class Dataverse(Client):
    ENDPOINT = "https://dataverse.harvard.edu"
    ENDPOINT_VARIABLE = "DATAVERSE_URL"
    LOGIN = "Set DATAVERSE_TOKEN to the API token of your account on that installation."
    TO_OPEN = "Under Edit Dataset, Preview URL, make the anonymous one, and give that. Restrict no file."
    TO_PURGE = "Published versions stay. Deaccession them, and upload to a new dataset."

    def __init__(self, endpoint: str, *, logged_in: bool) -> None:
        super().__init__(endpoint, logged_in=logged_in)
        if logged_in:
            self.take_token(os.environ.get("DATAVERSE_TOKEN"))
            self.web.login = {"X-Dataverse-key": self.token}

    def account(self) -> Account:
        user = self._data("GET", "/users/:me")
        profile = [user.get(key) for key in ("displayName", "email", "affiliation", "position")]
        # The page names the collection, and each one above it.
        group = self.web.optional(f"/api/dataverses/{self._collection()}?returnOwners=true", absent=(401, 403, 404))
        group = group and group["data"]
        while group:
            profile += [group.get(key) for key in ("alias", "identifier", "name", "displayName")]
            group = group.get("isPartOf")
        return Account(user["identifier"].removeprefix("@"), profile)

    def find(self, upload: Upload, known: str) -> str:
        if known and self.web.optional(f"/api/datasets/{known}"):
            return known
        named = parse_qs(urlsplit(upload.release.url).query) if upload.release.url.startswith(self.endpoint) else {}
        if "persistentId" in named:
            return self._id_of(named["persistentId"][0])
        # The search shows a draft only to those who may open it.
        title = upload.title.replace("\\", "\\\\").replace('"', '\\"')
        query = {"q": f'title:"{title}"', "type": "dataset", "fq": "publicationStatus:Draft", "per_page": 100}
        drafts = self._data("GET", "/search", params=query)["items"]
        return next((self._id_of(draft["global_id"]) for draft in drafts if draft["name"] == upload.title), "")

    def create(self, upload: Upload) -> str:
        body = {"datasetVersion": _version(upload)}
        return str(self._data("POST", f"/dataverses/{self._collection()}/datasets", json=body)["id"])

    def files(self, record: str, version: str = ":latest") -> list[HostedFile]:
        return [_file(entry) for entry in self._pages(f"/datasets/{record}/versions/{version}/files")]

    def prepare(self, record: str, upload: Upload) -> str:
        self._await_unlocked(record)
        ours = _version(upload)
        blocks = self._data("GET", f"/datasets/{record}/versions/:latest?excludeFiles=true")["metadataBlocks"]
        # The call replaces all metadata, so what the user added on the page goes back, the subject too.
        fields = {field["typeName"]: field for field in blocks["citation"]["fields"]}
        fields |= {f["typeName"]: f for f in ours["metadataBlocks"]["citation"]["fields"] if f["typeName"] != "subject"}
        blocks["citation"]["fields"] = list(fields.values())
        self._data("PUT", f"/datasets/{record}/versions/:draft", json=ours | {"metadataBlocks": blocks})
        return record

    def send(self, record: str, changes: Changes) -> None:
        self._require_room(record, changes)
        # A path in use would get `-1` added to it.
        if changes.drop:
            self._await_unlocked(record)
            ids = [int(file.handle.partition("?")[0]) for file in changes.drop]
            self._data("PUT", f"/datasets/{record}/deleteFiles", json=ids)
        for archive in changes.zips():
            self._await_unlocked(record)
            self._add(record, archive)
        self._await_unlocked(record)

    def share(self, record: str) -> tuple[str, str]:
        path = f"/api/datasets/{record}/previewUrl"
        latest = self._data("GET", f"/datasets/{record}/versions/:latest?excludeFiles=true")
        page = f"{self.endpoint}/dataset.xhtml?persistentId={latest['datasetPersistentId']}"
        if latest["versionState"] != "DRAFT":
            return page, ""
        link = self.web.optional(path)
        link = link or self.web.optional(f"{path}?anonymizedAccess=true", method="POST", absent=(406,))
        return (
            (f"{self.endpoint}/previewurl.xhtml?token={link['data']['token']}", "")
            if link
            else (page, _NO_ANONYMOUS_LINK)
        )

    def visit(self, address: str) -> Copy:
        given = {key: values[0] for key, values in parse_qs(urlsplit(address).query).items()}
        others = []
        if token := given.get("token"):
            version = self._data("GET", f"/datasets/previewUrlDatasetVersion/{token}?returnOwners=true")
            # The link opens the draft alone. Anyone can see the versions that were published before it.
            record = str(version["datasetId"])
        elif "persistentId" in given:
            record = self._id_of(given["persistentId"])
            version = self._data("GET", f"/datasets/{record}/versions/:latest?returnOwners=true")
        else:
            raise not_an_address(address, f"{self.ENDPOINT}/previewurl.xhtml?token=TOKEN")
        if self.web.optional(f"/api/datasets/{record}/versions?limit=1&excludeFiles=true", absent=(401, 403, 404)):
            versions = self._pages(f"/datasets/{record}/versions", excludeFiles="true")
            others = [other for other in versions if other["id"] != version["id"]]
        entries = version["files"]
        # A converted table is shown under a name of its own.
        notes = [
            [
                entry.get("description"),
                entry.get("categories"),
                "originalFileName" in entry["dataFile"] and entry["label"],
            ]
            for entry in entries
        ]
        shown = {
            "owner": [self._contributors(record, token), version.get("isPartOf")],
            "record": [without((*_UNSHOWN, "isPartOf"), version), [note for note in notes if any(note)]],
            "history": without(_UNSHOWN, others),
        }
        numbers = [f"{v['versionNumber']}.{v['versionMinorNumber']}" for v in others if v["versionState"] == "RELEASED"]
        earlier = {f"version {number}": partial(self.files, record, number) for number in numbers}
        is_gated = "guestbookId" in version or (not token and any(entry.get("restricted") for entry in entries))
        return Copy([_file(entry, token or "") for entry in entries], shown, earlier, is_gated)

    def address_of(self, file: HostedFile) -> str:
        return f"{self.endpoint}/api/access/datafile/{file.handle}"

    def _collection(self) -> str:
        return os.environ.get("DATAVERSE_COLLECTION") or ("harvard" if self.endpoint == self.ENDPOINT else ":root")

    def _contributors(self, record: str, token: str | None) -> list[str]:
        """The accounts that the Versions tab names. An anonymous link hides them, and is no key to this call."""
        names = []
        for key in dict.fromkeys((token, None)):
            path = f"/api/datasets/{record}/versions/compareSummary"
            answer = self.web.optional(path, params={"key": key}, absent=(400, 401, 403, 404))
            names += [version.get("contributors") for version in answer["data"]] if answer else []
        return names

    def _data(self, method: str, path: str, **options: Any) -> Any:
        return self.web.call(method, f"/api{path}", **options)["data"]

    def _pages(self, path: str, **query: str) -> Iterator[Any]:
        for offset in count(0, _PAGE):
            yield from (page := self._data("GET", path, params={"limit": _PAGE, "offset": offset, **query}))
            if len(page) < _PAGE:
                return

    def _id_of(self, persistent_id: str) -> str:
        return str(self._data("GET", "/datasets/:persistentId/", params={"persistentId": persistent_id})["id"])

    def _await_unlocked(self, record: str) -> None:
        deadline = time.monotonic() + _LOCK_SECONDS
        while locks := self._data("GET", f"/datasets/{record}/locks"):
            if locks[0]["lockType"] == "InReview" or time.monotonic() > deadline:
                raise refusal(f"the dataset is locked ({locks[0]['lockType']}).", "Upload again once the lock is gone.")
            time.sleep(2)

    def _require_room(self, record: str, changes: Changes) -> None:
        answer = self.web.optional(f"/api/datasets/{record}/uploadlimits")
        limits = answer["data"]["uploadLimits"] if answer else {}
        files = len(changes.send) - len(changes.drop)
        size = sum((changes.folder / path).stat().st_size for path in changes.send) - sum(f.size for f in changes.drop)
        remedy = "Ask the installation for more room, or pack small files into archives in the source."
        if files > (room := limits.get("numberOfFilesRemaining", files)):
            raise refusal(f"the dataset has room for {counted(room, 'more file')}, and needs {files:,}.", remedy)
        if size > (room := limits.get("storageQuotaRemaining", size)):
            raise refusal(f"the dataset has room for {sized(room)} more, and needs {sized(size)}.", remedy)

    def _add(self, record: str, archive: Path) -> None:
        with archive.open("rb") as content:
            parts = {"jsonData": json.dumps({"tabIngest": "false"}), "file": (archive.name, content, "application/zip")}
            body = MultipartEncoder(parts)
            self._data("POST", f"/datasets/{record}/add", data=body, headers={"Content-Type": body.content_type})


def _version(upload: Upload) -> dict[str, Any]:
    metadata: Any = form(upload).metadata
    return dict(metadata["datasetVersion"])


def _file(entry: Any, token: str = "") -> HostedFile:
    """A table that Dataverse converted is taken in its original form."""
    data, query = entry["dataFile"], [f"key={token}"] if token else []
    name, size = entry["label"], data["filesize"]
    if "originalFileFormat" in data:
        name, size = data.get("originalFileName", name), data.get("originalFileSize", size)
        query.append("format=original")
    checksum = f"{data['checksum']['type'].replace('-', '').lower()}:{data['checksum']['value']}"
    path = "/".join(filter(None, (entry.get("directoryLabel"), name)))
    return HostedFile(path, size, checksum, f"{data['id']}?{'&'.join(query)}".removesuffix("?"))
