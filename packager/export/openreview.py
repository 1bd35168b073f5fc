"""The Croissant file for a submission form, whose checker has no folder to find files in."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packager.core import layout
from packager.core.generated import json_bytes
from packager.core.wording import listed
from packager.export.addresses import audited_downloads, downloads
from packager.export.job import Job
from packager.export.request import Request
from packager.findings import Finding, finding, usage_error
from packager.hosts.base import Downloads
from packager.hosts.loaded import HOSTS
from packager.manifest.unpack import OpenBundle
from packager.registry.project import Project
from packager.report import Report
from packager.validation import load_as_checker
from packager.validation.document import objects

Node = dict[str, Any]
_CONTAINER = "container/upload"


def submission_downloads(request: Request, project: Project, bundle: OpenBundle) -> Downloads:
    if (bundle.root / layout.SAMPLE_METHOD).is_file() and not request.base_url:
        message = "This bundle is a sample, and `url` is the address of the full dataset."
        raise usage_error("usage.option", "", message, remedy="Give the sample's own address as `--base-url`.")
    url = request.base_url or project.release.url
    if "/api/" not in url and any(host.serves_by_id and host.page_at(url) for host in HOSTS.values()):
        file = bundle.root / layout.CROISSANT
        document = json.loads(file.read_bytes()) if file.is_file() else {}
        return audited_downloads(project, bundle.root, [node["contentUrl"] for node in _local(document, "FileObject")])
    return downloads(url, stated=bool(request.base_url), archive=bundle.archive)


def write_submission(job: Job) -> Report:
    root, where = job.bundle.root, submission_downloads(job.request, job.project, job.bundle)
    document = json.loads((root / layout.CROISSANT).read_bytes())
    findings = list(_drop_unreadable_sets(document, where))
    if where.assumed:
        message = f"We know nothing of this host, and assumed that each file downloads from {where.base}/PATH."
        remedy = "Try one of the addresses after the upload. If it gives a page, export again with `--base-url`."
        findings.append(finding("host.address", layout.CROISSANT, message, remedy=remedy))
    mapping = _from_archive(document, where, job) if where.archive else _from_folder(document, where, root)
    job.staged.write_bytes(json_bytes(document))
    proof = load_as_checker(json.loads(job.staged.read_bytes()), mapping, workers=job.gate.workers)
    note = "It was loaded from a parsed dict, with local files standing in for the addresses. None was fetched."
    return Report(tuple(findings)) + proof + Report(notes=(note,))


def _from_folder(document: Node, where: Downloads, root: Path) -> dict[str, Path]:
    mapping = {}
    for node in _local(document, "FileObject"):
        mapping[node["@id"]] = root / node["contentUrl"]
        node["contentUrl"] = where.of(node["contentUrl"])
    if sets := _local(document, "FileSet"):
        # A repository has no hash of its own; by convention the key names the branch.
        _contain(document, sets, {"contentUrl": where.repository, "encodingFormat": "git+https", "sha256": "main"})
        mapping[_CONTAINER] = root
    return mapping


def _from_archive(document: Node, where: Downloads, job: Job) -> dict[str, Path]:
    archive, prefix = job.bundle.archive or Path(), job.bundle.prefix
    files, sets = _local(document, "FileObject"), _local(document, "FileSet")
    for node in files:
        node["contentUrl"] = prefix + node["contentUrl"]
    for node in sets:
        node["includes"] = [prefix + pattern for pattern in _many(node.get("includes"))]
    (entry,) = job.digests(archive)
    keys = {"contentUrl": where.archive, "contentSize": f"{entry.size} B", "encodingFormat": "application/zip"}
    _contain(document, [*files, *sets], keys | {"sha256": entry.sha256})
    return {_CONTAINER: archive}


def _contain(document: Node, members: list[Node], keys: Node) -> None:
    container = {"@type": "cr:FileObject", "@id": _CONTAINER, "name": "upload", **keys}
    document["distribution"] = [container, *_many(document["distribution"])]
    for node in members:
        node["containedIn"] = {"@id": _CONTAINER}


def _drop_unreadable_sets(document: Node, where: Downloads) -> Iterator[Finding]:
    """A repository serves any set. A zip serves whole files but no columns, and a plain address cannot be listed."""
    for file_set in () if where.repository else _local(document, "FileSet"):
        record_sets = _many(document.get("recordSet"))
        readers = [node for node in record_sets if any(_reads(inner, file_set) for inner in _nested(node))]
        extracts = [inner["extract"] for inner in _nested(readers) if "extract" in inner]
        if where.archive and all("fileProperty" in extract for extract in extracts):
            continue
        gone = {inner["@id"] for inner in _nested(readers) if "@type" in inner and "@id" in inner}
        document["distribution"] = [node for node in _many(document["distribution"]) if node is not file_set]
        document["recordSet"] = [node for node in record_sets if node.get("@id") not in gone]
        for node in document["recordSet"]:
            fields = _many(node.get("field"))
            node["field"] = [one for one in fields if gone.isdisjoint(n.get("@id") for n in _nested(one.get("source")))]
        for field in _nested(document["recordSet"]):
            if any(target.get("@id") in gone for target in _nested(field.get("references"))):
                del field["references"]
        cause = "reads no table of several files from a zip" if where.archive else "cannot list files at that address"
        names = ["`{}`".format(node["@id"]) for node in readers]
        lost = f", nor the record set {listed(names)}" if names else ""
        message = f"mlcroissant {cause}, so this copy does not have the file set `{file_set['@id']}`{lost}."
        yield finding("host.file_set_dropped", layout.CROISSANT, message)


def _reads(source: Node, file_set: Node) -> bool:
    return bool(source.get("fileSet") == {"@id": file_set["@id"]})


def _local(document: Node, kind: str) -> list[Node]:
    return [
        node
        for node in _many(document.get("distribution"))
        if str(node.get("@type")).endswith(kind)
        and "containedIn" not in node
        and "://" not in node.get("contentUrl", "")
    ]


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _nested(value: Any) -> list[Node]:
    return [item.value for item in objects(value, skip=frozenset({"data", "examples"}))]
