"""Kaggle. Its own client logs in and sends; reading is done past it, since it cannot be kept from logging in."""

import base64
import os
import re
import sys
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from packager.core.hashing import file_digest
from packager.core.listing import listing
from packager.findings import usage_error
from packager.hosts.clients.base import Account, Changes, Client, Copy, HostedFile, library, not_an_address
from packager.hosts.clients.retries import refusal
from packager.hosts.kaggle import dataset_id
from packager.hosts.upload import Upload

_DATASETS = "/v1/datasets.DatasetApiService"
_PROCESSING_SECONDS = 3600
# Zips hold no earlier time.
_YEAR_1981 = 347_155_200


class Kaggle(Client):
    ENDPOINT = "https://api.kaggle.com"
    LOGIN = "Set KAGGLE_API_TOKEN, or save the token as ~/.kaggle/access_token."
    TO_OPEN = "In the dataset's Settings, under Sharing, turn on the link and give that, or make the dataset public."
    TO_PURGE = "Upload again, which deletes the earlier versions. If the account is the cause, use a new one."
    deletes_history = True

    def __init__(self, endpoint: str, *, logged_in: bool) -> None:
        super().__init__(endpoint, logged_in=logged_in)
        if not logged_in:
            return
        # The client has no setting for an address, and logs in as it is imported. No mode of it may lead elsewhere.
        library("kagglesdk", "kaggle")
        settings = library("kagglesdk.kaggle_env", "kaggle")
        settings._env_to_endpoint.update(dict.fromkeys(settings.KaggleEnv, endpoint))
        with redirect_stdout(sys.stderr):
            self._api = library("kaggle", "kaggle").KaggleApi()
            try:
                self._api.authenticate()
            except SystemExit:
                raise self.no_token() from None
        values = self._api.config_values
        if settings.get_access_token_from_env()[0] and values.get("auth_method") != "ACCESS_TOKEN":
            message = "Kaggle refused the token, and its client would fall back on another login, perhaps your own."
            raise usage_error("host.login", "", message, remedy=self.LOGIN)
        self.take_token(values.get("token") or values.get("key"))
        pair = base64.b64encode(f"{values['username']}:{self.token}".encode()).decode()
        self.web.login = {"Authorization": f"Bearer {self.token}" if values.get("token") else f"Basic {pair}"}

    def account(self) -> Account:
        return Account(self._api.config_values["username"], [])

    def find(self, upload: Upload, known: str) -> str:
        return record if self._exists(record := dataset_id(upload)) else ""

    def create(self, upload: Upload) -> str:
        """Kaggle makes a dataset only together with its files."""
        return dataset_id(upload)

    def files(self, record: str) -> list[HostedFile]:
        files: list[HostedFile] = []
        page: Any = {"nextPageToken": None} if self._exists(record) else {}
        while "nextPageToken" in page and page["nextPageToken"] != "":
            page = self._call("ListDatasetFiles", record, pageSize=200, pageToken=page["nextPageToken"])
            files += [
                HostedFile(f["name"], int(f.get("totalBytes", 0)), "", record) for f in page.get("datasetFiles", ())
            ]
        return files

    def send(self, record: str, changes: Changes) -> None:
        # The client resumes a file of the same path, size and time, so the time must follow from the content.
        for entry in listing(changes.folder):
            stamp = _YEAR_1981 + int(file_digest(Path(entry.file))[:7], 16) * 2
            os.utime(entry.file, (stamp, stamp))
        folder, options = str(changes.folder), {"convert_to_csv": False, "dir_mode": "zip"}
        try:
            with redirect_stdout(sys.stderr):
                if self._exists(record):
                    answer = self._api.dataset_create_version(folder, "Upload", delete_old_versions=True, **options)
                else:
                    answer = self._api.dataset_create_new(folder, public=False, **options)
        except ValueError as error:
            raise refusal(f"{error}.") from None
        # A refusal comes as an ordinary answer.
        if answer.error or (answer.status or "").lower() != "ok":
            raise refusal(answer.error or answer.status)
        self._await_ready(record)

    def share(self, record: str) -> tuple[str, str]:
        site = "https://www.kaggle.com" if self.endpoint == self.ENDPOINT else self.endpoint
        return f"{site}/datasets/{record}", ""

    def visit(self, address: str) -> Copy:
        if not (found := re.search(r"/datasets/([^/?#]+/[^/?#]+)", address)):
            raise not_an_address(address, "https://www.kaggle.com/datasets/ACCOUNT/NAME, not the link for sharing")
        record = found[1]
        about = self._call("GetDataset", record)
        versions, current = about.get("versions", ()), about.get("currentVersionNumber", 0)
        shown = {
            "owner": [about.get(key) for key in ("ownerRef", "ownerName", "creatorName", "creatorUrl")],
            "record": [about.get(key) for key in ("ref", "title", "subtitle", "description")],
            "history": [[v.get(key) for key in ("creatorName", "creatorRef", "versionNotes")] for v in versions],
        }
        numbers = [version["versionNumber"] for version in versions if version["versionNumber"] != current]
        earlier = {f"version {number}": partial(_whole, record, number) for number in numbers}
        return Copy(_whole(record, current), shown, earlier)

    def download(self, file: HostedFile, target: Path) -> None:
        owner, name, *version = file.handle.split("/")
        wanted = {"datasetVersionNumber": int(version[0])} if file.is_wrapper else {"fileName": file.path}
        body = {"ownerSlug": owner, "datasetSlug": name, **wanted}
        self.web.download("POST", f"{self.endpoint}{_DATASETS}/DownloadDataset", target, json=body)

    def _call(self, method: str, record: str, **keys: object) -> Any:
        return self.web.call("POST", f"{_DATASETS}/{method}", json=_named(record) | keys)

    def _exists(self, record: str) -> bool:
        return bool(self.web.optional(f"{_DATASETS}/GetDataset", absent=(403, 404), method="POST", json=_named(record)))

    def _await_ready(self, record: str) -> None:
        deadline = time.monotonic() + _PROCESSING_SECONDS
        while (status := self._api.dataset_status(record)) != "ready":
            if status in ("failed", "deleted") or time.monotonic() > deadline:
                raise refusal(f"its processing of the files has the status `{status}`.")
            time.sleep(5)


def _named(record: str) -> dict[str, object]:
    return dict(zip(("ownerSlug", "datasetSlug"), record.split("/"), strict=True))


def _whole(record: str, version: int) -> list[HostedFile]:
    """Kaggle lists no hashes, so a version is read as the zip that its Download button gives."""
    return [HostedFile(f"version-{version}.zip", 0, "", f"{record}/{version}", is_wrapper=True)]
