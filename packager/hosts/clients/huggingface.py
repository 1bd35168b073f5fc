"""Hugging Face, through huggingface_hub. Files are downloaded past its cache, which would keep what an audit finds."""

import re
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

from packager.hosts.clients.base import Account, Changes, Client, Copy, HostedFile, library, not_an_address
from packager.hosts.clients.retries import refusal
from packager.hosts.clients.web import status_of
from packager.hosts.upload import Upload

_DATASET = {"repo_type": "dataset"}
# The titles of the Hub's own commits, of its client's, and of ours.
_THROUGH_THE_API = re.compile(
    r"initial commit|Update parquet files|(Upload|.* (using|with) huggingface_hub)( \(part \d+\))?"
)


class HuggingFace(Client):
    ENDPOINT = "https://huggingface.co"
    ENDPOINT_VARIABLE = "HF_ENDPOINT"
    LOGIN = "Set HF_TOKEN to a token with write access, or run `hf auth login`."
    TO_OPEN = "In the repository's Settings, choose Make public, and leave gating off. There is no private link."
    TO_PURGE = "Delete the whole repository, and upload again. Its history keeps every file and author."

    def __init__(self, endpoint: str, *, logged_in: bool) -> None:
        super().__init__(endpoint, logged_in=logged_in)
        # With telemetry, the client also asks huggingface.co which tool runs it, whatever the endpoint.
        library("huggingface_hub.constants", "huggingface").HF_HUB_DISABLE_TELEMETRY = True
        self._hub = library("huggingface_hub", "huggingface")
        self.DROPS = (library("httpx2", "huggingface").TransportError,)
        if logged_in:
            self.take_token(self._hub.get_token())
            self.web.login = {"Authorization": f"Bearer {self.token}"}
        self._api = self._hub.HfApi(endpoint, token=self.token or False)

    def account(self) -> Account:
        user = self.web.call("GET", "/api/whoami-v2")
        groups = [group.get(key) for group in user.get("orgs", ()) for key in ("name", "fullname")]
        return Account(user["name"], [user.get("fullname"), user.get("email"), *groups])

    def find(self, upload: Upload, known: str) -> str:
        record = "/".join(upload.repository())
        return record if self.web.optional(f"/api/datasets/{record}") else ""

    def create(self, upload: Upload) -> str:
        record = "/".join(upload.repository())
        self._api.create_repo(record, private=True, exist_ok=True, **_DATASET)
        return record

    def is_public(self, record: str) -> bool:
        return not self.web.call("GET", f"/api/datasets/{record}")["private"]

    def files(self, record: str, revision: str = "main") -> list[HostedFile]:
        tree = self._api.list_repo_tree(record, recursive=True, revision=revision, **_DATASET)
        return [
            HostedFile(
                entry.path,
                entry.size,
                f"sha256:{entry.lfs.sha256}" if entry.lfs else f"git:{entry.blob_id}",
                f"/datasets/{record}/resolve/{quote(revision, safe='')}/{quote(entry.path)}",
            )
            for entry in tree
            if isinstance(entry, self._hub.RepoFile)
        ]

    def send(self, record: str, changes: Changes) -> None:
        try:
            self._api.upload_folder(
                repo_id=record, folder_path=changes.folder, delete_patterns="*", commit_message="Upload", **_DATASET
            )
        except ValueError as error:
            # The Hub checks the card, and the client raises this for what it finds.
            raise refusal(" ".join(str(error).split())) from None

    def share(self, record: str) -> tuple[str, str]:
        return f"{self.endpoint}/datasets/{record}", ""

    def visit(self, address: str) -> Copy:
        if not (found := re.search(r"/datasets/([^/?#]+/[^/?#]+)(?:/tree/([^/?#]+))?", address)):
            raise not_an_address(address, f"{self.ENDPOINT}/datasets/ACCOUNT/NAME")
        record, revision = found[1], unquote(found[2] or "main")
        about = self.web.call("GET", f"/api/datasets/{record}")
        # An earlier name of the repository leads to the present one, which is what a reviewer then sees.
        record = about["id"]
        refs = self._api.list_repo_refs(record, include_pull_requests=True, **_DATASET)
        named = [*refs.branches, *refs.tags, *refs.converts, *refs.pull_requests]
        commits = {
            commit.commit_id: commit
            for ref in named
            for commit in self._api.list_repo_commits(record, revision=ref.target_commit, **_DATASET)
        }
        talks = self._discussions(record)
        committers = (author for commit in commits.values() for author in commit.authors)
        people = sorted({about["author"], *committers, *(talk.author for talk in talks)})
        shown = {
            "owner": [self._profile(name) for name in people],
            "record": [record, about.get("cardData"), [talk.title for talk in talks]],
            "history": [[ref.name for ref in named], [[commit.title, commit.message] for commit in commits.values()]],
        }
        earlier = {f"commit {name[:8]}": partial(self.files, record, name) for name in commits}
        pushed = sum(not _THROUGH_THE_API.fullmatch(commit.title) for commit in commits.values())
        return Copy(self.files(record, revision), shown, earlier, bool(about.get("gated")), maybe_pushed=pushed)

    def _discussions(self, record: str) -> list[Any]:
        try:
            return list(self._api.get_repo_discussions(record, **_DATASET))
        except self._hub.errors.HfHubHTTPError as error:
            # They can be turned off.
            if status_of(error) not in (403, 404):
                raise
            return []

    def _profile(self, name: str) -> Any:
        for kind in ("users", "organizations"):
            if profile := self.web.optional(f"/api/{kind}/{quote(name)}/overview"):
                groups = [[group.get("name"), group.get("fullname")] for group in profile.get("orgs") or ()]
                members = self._api.list_organization_members(name) if kind == "organizations" else ()
                listed = [[member.username, member.fullname] for member in members]
                return [name, profile.get("fullname"), profile.get("details"), groups, listed]
        return name
