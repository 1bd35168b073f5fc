"""Zenodo's deposit API. A record has no folders, so the bundle goes up as one zip."""

import re
from shlex import quote
from urllib.parse import quote as percent_encoded
from urllib.parse import urlsplit

from packager.hosts.base import Downloads, Host, Limit
from packager.hosts.upload import Form, Upload, as_html, json_value

_METADATA = "zenodo.json"
_UNKNOWN_LICENSES = ("", "cdla-permissive-2.0", "c-uda-1.0")
_RECORD = re.compile(r"(https?://[^/]+)/(?:records?|uploads)/(\d+)")
_CURL = 'curl -sS --globoff --fail-with-body -H "Authorization: Bearer ${ZENODO_TOKEN:?}"'


def form(upload: Upload) -> Form:
    release = upload.release
    # With no licence at all, Zenodo would apply its own default.
    license_id = release.terms.spdx.lower()
    if license_id in _UNKNOWN_LICENSES:
        license_id = "other-closed"
        upload.unknown_license("the metadata says `other-closed`, which grants nothing beyond the bundle's LICENSE")
    metadata = {
        "upload_type": "dataset",
        "title": upload.title,
        "description": as_html(f"{release.description}\n\n{upload.terms}"),
        "creators": [
            {"name": name, **({"affiliation": affiliation} if affiliation else {})}
            for name, affiliation in release.creators
        ],
        "publication_date": release.date.isoformat(),
        "version": release.version,
        "access_right": "open",
        "license": license_id,
        "keywords": list(release.keywords),
    }
    record = _RECORD.match(release.url) if upload.page else None
    method, deposit = (" -X PUT", f"/{record[2]}") if record else ("", "")
    create = (
        f'BUCKET=$({_CURL}{method} -H "Content-Type: application/json"'
        f" --data-binary {quote(f'@{upload.folder / _METADATA}')}"
        f' "${{ZENODO_URL:-https://zenodo.org}}/api/deposit/depositions{deposit}" | {json_value("links", "bucket")})'
    )
    sends = [
        f'{_CURL} --upload-file {quote(str(zip_file))} "${{BUCKET:?}}/{percent_encoded(zip_file.name)}"'
        for zip_file in upload.zips
    ]
    return Form([create, *sends], {"metadata": metadata}, before="Set ZENODO_TOKEN")


def _downloads(page: re.Match[str], archive_name: str) -> Downloads | None:
    if not (record := _RECORD.match(page.string)):
        return None
    # A draft opens only with the query of its link.
    query = urlsplit(page.string).query
    address = f"{record[1]}/records/{record[2]}/files/{percent_encoded(archive_name)}"
    return Downloads(archive=f"{address}?{query}" if query else address)


HOST = Host(
    name="Zenodo",
    checked="2026-12",
    links=(
        "https://help.zenodo.org/docs/deposit/manage-files/",
        "https://help.zenodo.org/docs/deposit/about-records",
        "https://developers.zenodo.org/",
    ),
    page=r"^https?://(?:www\.|sandbox\.)?zenodo\.org/",
    total_bytes=(Limit(50 * 10**9, remedy="Ask Zenodo for a larger quota before you upload."),),
    files=(Limit(100, remedy="Upload the zip, as the printed commands do, and not the files one by one."),),
    account_steps=(
        "Upload from a new account with a neutral name, linked to no ORCID or GitHub profile, and join no "
        "community. A secret link does not hide who owns the record.",
        "Check the draft before you publish. Published files cannot be changed, and a record's history keeps each "
        "version, so deleted files stay in reach.",
        "Leave access open. Gating would make reviewers ask you, with their name and address.",
    ),
    upload_steps=(
        "Run `packager upload --to zenodo` on this folder. Zenodo has no folders, so it sends the bundle as one zip.",
        "Give reviewers the draft's preview link, which it prints.",
    ),
    download_step="Download the zip, logged out. It need not be unpacked.",
    form=form,
    client="packager.hosts.clients.zenodo:Zenodo",
    downloads=_downloads,
    metadata_file=_METADATA,
    takes_zips=True,
)
