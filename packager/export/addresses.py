"""From the address of an upload to the addresses that download its files."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from packager.core.generated import json_bytes
from packager.findings import UsageError, usage_error
from packager.hosts.base import Downloads
from packager.hosts.loaded import HOSTS
from packager.manifest.checksums import InvalidManifest, read_manifest
from packager.registry.project import Project

# These give each file an id, a login or a viewer's page.
_PAGES = re.compile(
    r"(^|\.)(doi\.org|handle\.net|openml\.org|figshare\.com|osf\.io|dropbox\.com|box\.com|sharepoint\.com|1drv\.ms"
    r"|openreview\.net|huggingface\.co|kaggle\.com)$|^(www\.)?github\.com$|^(drive|docs)\.google\.com$"
    r"|^anonymous\.4open\.science$"
)
_AUDITED = "addresses.json"
_DOWNLOAD_PATH = re.compile(r"/(api|raw|releases/download)/")


def downloads(url: str, *, stated: bool, archive: Path | None) -> Downloads:
    """`stated` is true of `--base-url`, and false of the release's page. `archive` is the bundle, if it is a zip."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        remedy = "Give an address such as https://example.org/data, with no user name or password in it."
        raise usage_error("usage.option", "", "The address of the upload is no plain http(s) address.", remedy=remedy)
    url = quote(url, safe="%/:?#[]@!$&'()*+,;=")
    if parts.path.lower().endswith(".zip"):
        return _in_archive(url, archive)
    host = ""
    for known in HOSTS.values():
        if page := known.page_at(url):
            if direct := known.downloads(page, archive.name if archive else ""):
                return _in_archive(direct.archive, archive) if direct.archive else direct
            host = host or known.name
    if (host or _PAGES.search(parts.hostname)) and not (stated and _DOWNLOAD_PATH.search(parts.path + "/")):
        raise _no_downloads(f"{url} is a page of {host or parts.hostname}, and gives no direct downloads by path.")
    if parts.query or parts.fragment:
        raise _no_downloads(f"{url} ends in a query or a fragment, so a file's path cannot be added to it.")
    return Downloads(url.rstrip("/"), assumed=not stated)


def remember_addresses(project: Project, root: Path, addresses: Mapping[str, str]) -> None:
    """By content, so that the address of an earlier upload's file is never given for a changed one."""
    with suppress(InvalidManifest):
        known = {entry.sha256: addresses[entry.path] for entry in read_manifest(root).files if entry.path in addresses}
        (project.private_folder() / _AUDITED).write_bytes(json_bytes(known))


def audited_downloads(project: Project, root: Path, paths: Collection[str]) -> Downloads:
    """For a host that serves files by id: where the last audit found these files."""
    known, files = {}, {}
    with suppress(OSError, ValueError, InvalidManifest):
        known = json.loads((project.private_folder() / _AUDITED).read_bytes())
        files = {entry.path: known[entry.sha256] for entry in read_manifest(root).files if entry.sha256 in known}
    if unknown := sorted(set(paths) - files.keys()):
        remedy = "Run `packager upload` with this bundle, or `packager audit` on its preview link. They learn the ids."
        raise _no_downloads(f"This host serves each file by an id, and that of `{unknown[0]}` is not known.", remedy)
    return Downloads(files=files)


def _in_archive(url: str, archive: Path | None) -> Downloads:
    if not archive:
        remedy = "Give the zip that you upload as BUNDLE. `--to zenodo` writes it to the folder OUT-upload."
        raise _no_downloads("The files are downloaded as one zip, whose hash the Croissant file must give.", remedy)
    return Downloads(archive=url)


def _no_downloads(message: str, remedy: str = "") -> UsageError:
    return usage_error("host.no_direct_download", "", message, remedy=remedy)
