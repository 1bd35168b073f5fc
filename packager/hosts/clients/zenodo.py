"""Zenodo and any other InvenioRDM, through its REST API. Its Python client has no retries, links or who-am-I."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedReader, FileIO
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, urlencode, urlsplit

from packager.hosts.clients.base import Account, Changes, Client, Copy, HostedFile, not_an_address, without
from packager.hosts.upload import Upload, as_html

_RECORD = re.compile(r"/(?:records?|uploads|deposit)/([\w-]+)")
# Without this, Zenodo answers in its older format.
_NATIVE = {"Accept": "application/vnd.inveniordm.v1+json"}
_GONE = (404, 410)


class Zenodo(Client):
    ENDPOINT = "https://zenodo.org"
    ENDPOINT_VARIABLE = "ZENODO_URL"
    LOGIN = "Set ZENODO_TOKEN to a personal access token with the `deposit:write` scope."
    TO_OPEN = "Under Share, make a link that can preview drafts, and give that one. Leave the files' access public."
    TO_PURGE = "Published versions stay. Ask the host to remove them, and upload to a new record from a new account."

    def __init__(self, endpoint: str, *, logged_in: bool) -> None:
        super().__init__(endpoint, logged_in=logged_in)
        if logged_in:
            self.take_token(os.environ.get("ZENODO_TOKEN"))
            self.web.login = {"Authorization": f"Bearer {self.token}"}

    def account(self) -> Account:
        me = self.web.call("GET", "/api/me")
        name, *profile = self.profile_of(me["id"])
        return Account(name or str(me["id"]), [me["email"], *profile])

    def profile_of(self, owner_id: str) -> list[str | None]:
        user = self.web.optional(f"/api/users/{owner_id}", absent=(403, 404)) or {}
        return [user.get("username"), user.get("email"), *user.get("profile", {}).values()]

    def find(self, upload: Upload, known: str) -> str:
        named = _RECORD.search(upload.release.url) if upload.release.url.startswith(f"{self.endpoint}/") else None
        for record in filter(None, (known, named and named[1])):
            if self._draft(record):
                return record
            if latest := self.web.optional(f"/api/records/{record}/versions/latest", absent=_GONE, headers=_NATIVE):
                return self._draft_after(latest) or str(latest["id"])
        mine = self._hits("/api/user/records")
        return next((hit["id"] for hit in mine if hit["metadata"].get("title") == upload.title), "")

    def create(self, upload: Upload) -> str:
        draft = {"metadata": self._metadata(upload), "files": {"enabled": True}}
        return str(self.web.call("POST", "/api/records", json=draft, headers=_NATIVE)["id"])

    def files(self, record: str) -> list[HostedFile]:
        return self._files(f"/api/records/{record}{'/draft' if self._is_unpublished(record) else ''}", "")

    def prepare(self, record: str, upload: Upload) -> str:
        if not self._is_unpublished(record):
            # A published record's files are fixed. Asked twice, this gives the same draft.
            record = self.web.call("POST", f"/api/records/{record}/versions", headers=_NATIVE)["id"]
        draft = self._draft(record)
        kept = {key: draft[key] for key in ("access", "pids", "custom_fields") if key in draft}
        body = kept | {"metadata": draft["metadata"] | self._metadata(upload), "files": {"enabled": True}}
        self.web.call("PUT", f"/api/records/{record}/draft", json=body, headers=_NATIVE)
        return record

    def send(self, record: str, changes: Changes) -> None:
        files = f"/api/records/{record}/draft/files"
        for file in changes.drop:
            self.web.call("DELETE", f"{files}/{quote(file.path)}")
        for path in changes.send:
            self.web.call("POST", files, json=[{"key": path}])
            with _Counted(changes.folder / path, changes.sent) as content:
                kind = {"Content-Type": "application/octet-stream"}
                self.web.call("PUT", f"{files}/{quote(path)}/content", data=content, headers=kind)
            self.web.call("POST", f"{files}/{quote(path)}/commit")

    def share(self, record: str) -> tuple[str, str]:
        if not self._is_unpublished(record):
            return f"{self.endpoint}/records/{record}", ""
        links = f"/api/records/{record}/access/links"
        # A link that may only `view` opens no draft.
        wanted = {"permission": "preview", "expires_at": None}
        made = (
            link for link in self.web.call("GET", links)["hits"]["hits"] if wanted == {k: link.get(k) for k in wanted}
        )
        link = next(made, None) or self.web.call("POST", links, json={"permission": "preview"})
        return f"{self.endpoint}/records/{record}?preview=1&token={link['token']}", ""

    def visit(self, address: str) -> Copy:
        if not (found := _RECORD.search(address)):
            raise not_an_address(address, f"{self.ENDPOINT}/records/ID?preview=1&token=TOKEN")
        given = parse_qs(urlsplit(address).query)
        query = urlencode({"token": given["token"][0]}) if "token" in given else ""
        place = f"/api/records/{found[1]}"
        # As on the page, `preview` asks for the draft, and a record that was never published has nothing else.
        wants_draft = "preview" in given or "/uploads/" in address or self.logged_in
        if wants_draft and self.web.optional(f"{place}/draft?{query}", absent=(401, 403, 404), headers=_NATIVE):
            place += "/draft"
        record = self.web.call("GET", f"{place}?{query}", headers=_NATIVE)
        # A draft of a published record has its id, and the published one stays in view.
        versions = self._hits(f"/api/records/{found[1]}/versions", query)
        others = [hit for hit in versions if hit["id"] != record["id"] or place.endswith("/draft")]
        owner = record["parent"].get("access", {}).get("owned_by", {}).get("user", "")
        communities = record["parent"].get("communities", {}).get("entries", ())
        shown = {
            "record": [_told(record), [[group.get("slug"), group.get("metadata")] for group in communities]],
            "history": [_told(hit) for hit in others],
        }
        earlier = {f"version {hit['id']}": partial(self._files, f"/api/records/{hit['id']}", query) for hit in others}
        return Copy(self._files(place, query), shown, earlier, owner_id=owner)

    def _draft(self, record: str) -> Any:
        return self.web.optional(f"/api/records/{record}/draft", absent=_GONE, headers=_NATIVE)

    def _draft_after(self, record: Any) -> str:
        """A new version that was begun earlier, and so may hold files. Asked for another, the host gives that one."""
        drafts = (hit for hit in self._hits("/api/user/records") if not hit["is_published"])
        return next((hit["id"] for hit in drafts if hit["parent"]["id"] == record["parent"]["id"]), "")

    def _is_unpublished(self, record: str) -> bool:
        return bool((draft := self._draft(record)) and not draft["is_published"])

    def _files(self, place: str, query: str) -> list[HostedFile]:
        return [
            HostedFile(
                entry["key"],
                entry.get("size") or 0,
                entry["checksum"] if entry["status"] == "completed" else "",
                f"{place}/files/{quote(entry['key'])}/content?{query}",
                is_pending=entry["status"] != "completed",
            )
            for entry in self.web.call("GET", f"{place}/files?{query}").get("entries", ())
        ]

    def _hits(self, path: str, query: str = "") -> Iterator[Any]:
        for page in count(1):
            # Zenodo gives a guest 25 at most.
            found = self.web.optional(f"{path}?size=25&page={page}&{query}", absent=(403, 404), headers=_NATIVE)
            yield from found["hits"]["hits"] if found else ()
            if not found or "next" not in found["links"]:
                return

    def _metadata(self, upload: Upload) -> dict[str, object]:
        release = upload.release
        terms = release.terms
        is_known = terms.spdx and self.web.optional(f"/api/vocabularies/licenses/{terms.spdx.lower()}")
        custom = {"title": {"en": terms.name}, **({"link": terms.url} if terms.url else {})}
        return {
            "resource_type": {"id": "dataset"},
            "title": upload.title,
            "description": as_html(f"{release.description}\n\n{upload.terms}"),
            "creators": [_creator(name, affiliation) for name, affiliation in release.creators],
            "publication_date": release.date.isoformat(),
            "publisher": urlsplit(self.endpoint).hostname if self.endpoint != self.ENDPOINT else "Zenodo",
            "version": release.version,
            "rights": [{"id": terms.spdx.lower()} if is_known else custom],
            "subjects": [{"subject": word} for word in release.keywords],
        }


def _creator(name: str, affiliation: str) -> dict[str, object]:
    family, comma, given = name.partition(", ")
    if not comma:
        given, _, family = name.rpartition(" ")
    person = {"type": "personal", "family_name": family, **({"given_name": given} if given else {})}
    return {"person_or_org": person, "affiliations": [{"name": affiliation}] if affiliation else []}


def _told(record: Any) -> Any:
    """A known licence's text is the host's, and names its makers."""
    told = {key: record.get(key) for key in ("metadata", "custom_fields", "pids", "access")}
    rights = [right for right in told["metadata"].get("rights", ()) if "id" not in right]
    people = {
        role: [{**person["person_or_org"], "affiliations": person.get("affiliations")} for person in listed]
        for role in ("creators", "contributors")
        if (listed := told["metadata"].get(role))
    }
    return [without(("rights", "resource_type", *people), told), without(("type",), people), rights]


class _Counted(BufferedReader):
    def __init__(self, file: Path, sent: Callable[[int], None]) -> None:
        super().__init__(FileIO(file))
        self._sent = sent

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._sent(len(data))
        return data
