"""The order of the checks on one document."""

import copy
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packager.findings import Finding, Severity
from packager.profile import TableProfile, known_profiles
from packager.report import Report
from packager.runtime.cache import Cache
from packager.runtime.workers import Workers
from packager.tables import table_format
from packager.validation.addresses import address_faults
from packager.validation.document import Document, json_path, listed
from packager.validation.files import LocalFiles, SearchPaths
from packager.validation.folders import LocalFile
from packager.validation.integrity import Hashed, hash_files, integrity_faults, single_files
from packager.validation.mlcroissant.context import context_causes, remote_contexts
from packager.validation.mlcroissant.loader import Loader
from packager.validation.mlcroissant.media import media_faults
from packager.validation.mlcroissant.messages import Cause, Verdict, explain, passed_on
from packager.validation.mlcroissant.rejections import rejection_causes
from packager.validation.outline import Outline, Part, RecordSet, Resource
from packager.validation.records import RecordCheck
from packager.validation.scan import Reading
from packager.validation.structure import repeated_ids, rival_roots, structure_faults


@dataclass(frozen=True)
class Options:
    where: SearchPaths
    workers: Workers
    full_load: bool = False
    digests: Mapping[str, str] = field(default_factory=dict)
    as_checker: bool = False
    cache: Cache = field(default_factory=Cache)
    hashed: Hashed = field(default_factory=dict)
    """The digests taken so far, which a second check of the same files need not take again."""

    def known_profiles(self, files: Sequence[LocalFile], reading: Reading) -> list[TableProfile]:
        """What the build has seen of its own tables, found by their content."""
        own = [file for file in files if file.shown in self.digests and table_format(file.shown) == reading.kind]
        return known_profiles(self.cache, [(file.path, file.shown) for file in own], reading.keys) if own else []


def check_document(document: Document, options: Options) -> Report:
    """Everything that bears on loading: mlcroissant's verdict, the structure, the files and the records."""
    outline = Outline(document)
    findings = list(remote_contexts(document))
    loader = None if findings else Loader(_with_one_root(document))
    findings += _structure_findings(outline, loader.verdict if loader else Verdict())
    unloadable = list(media_faults(outline))

    with tempfile.TemporaryDirectory(prefix="packager-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        local = LocalFiles(outline, options.where, scratch)
        files = single_files(local)
        # What we have not seen fail is no error: Dataverse describes every table in a way that cannot load.
        remote = set(local.remote) - local.files.keys()
        findings += [
            replace(fault, severity=Severity.WARNING) if item in remote else fault for item, fault in unloadable
        ]
        findings += [*address_faults(outline), *local.findings]
        findings += integrity_faults(
            outline, files, hash_files(files, options.digests, options.workers, options.hashed)
        )
        loaded = Report()
        if loader and not loader.verdict.raised:
            ready = _ready(outline, local, {resource for resource, _ in unloadable})
            if len(loader.record_set_ids()) == len({item.node.id or item for item in outline.record_sets}):
                check = RecordCheck(outline, local, loader, scratch, options.workers, options.known_profiles)
                loaded = check.run(ready, full_load=options.full_load, as_checker=options.as_checker)
            else:
                findings.append(_miscounted(outline, loader))
    findings += _not_checked(outline, local, options)
    return Report(tuple(dict.fromkeys(findings))) + loaded + _summary(outline, local, loaded)


def _with_one_root(document: Document) -> dict[str, Any]:
    """The document with its rival datasets retyped, so that mlcroissant's verdict is the same on every run."""
    if not rival_roots(document):
        return document.raw
    twin = Document(copy.deepcopy(document.raw), document.name)
    for node in rival_roots(twin):
        node.raw[node.key("@type")] = "https://schema.org/CreativeWork"
    return twin.raw


def _structure_findings(outline: Outline, verdict: Verdict) -> Iterator[Finding]:
    structure = list(structure_faults(outline))
    causes = [*context_causes(outline.document), *rejection_causes(outline)]
    yield from explain(outline, verdict, causes + [item for item in structure if isinstance(item, Cause)])
    yield from (item for item in structure if isinstance(item, Finding))
    # Objects that share an id are merged, and mlcroissant then warns of each property that they both have.
    if not any(repeated_ids(outline)):
        yield from passed_on(outline.document, verdict)


def _ready(outline: Outline, local: LocalFiles, unloadable: set[Resource]) -> list[RecordSet]:
    """The record sets whose files are at hand, and whose load would tell more than the findings so far."""
    merged = {node.id for node, _ in repeated_ids(outline)}

    def is_ready(record_set: RecordSet) -> bool:
        needed = outline.needs(record_set)
        joined = outline.joined(record_set)
        parts: list[Part] = [*needed, *joined, *(leaf for other in joined for leaf in other.fields)]
        return (
            bool(record_set.fields)
            and all(resource in local.files and resource not in unloadable for resource in needed)
            and merged.isdisjoint(part.node.id for part in parts)
        )

    return list(filter(is_ready, outline.record_sets))


def _miscounted(outline: Outline, loader: Loader) -> Finding:
    seen = len(loader.record_set_ids())
    message = f"The file declares {len(outline.record_sets)} record sets, and mlcroissant sees {seen}."
    remedy = "Put the record sets under `recordSet` in the top object, and use the standard context."
    return outline.document.fault("croissant.wrong_root", outline.document.root.at("recordSet"), message, remedy=remedy)


def _not_checked(outline: Outline, local: LocalFiles, options: Options) -> Iterator[Finding]:
    if not local.remote:
        return
    absent = set(local.remote) - local.files.keys()
    unloaded = [item.node for item in outline.record_sets if not absent.isdisjoint(outline.needs(item))]
    skipped = [node.id or json_path(node.way) for node in unloaded]
    names = [resource.node.id or resource.node.text("name") for resource in local.remote]
    message = f"Not checked, as no local copy is at hand: {listed(names)}."
    message += f" These record sets were therefore not loaded: {listed(skipped)}." if skipped else ""
    severity = Severity.ERROR if options.as_checker and skipped else Severity.WARNING
    remedy = "Download them into the folder that `--data` names, under their own names." if options.where.data else ""
    way = local.remote[0].node.way
    yield outline.document.fault("croissant.not_checked", way, message, remedy=remedy, severity=severity)


def _summary(outline: Outline, local: LocalFiles, loaded: Report) -> Report:
    summaries: Any = loaded.details.get("record_sets", [])
    tried = {summary["id"] for summary in summaries}
    rest = [
        {"id": item.node.id, "status": "not_checked", "rows": None, "loaded": 0}
        for item in outline.record_sets
        if item.node.id not in tried
    ]
    passed = sum(summary["status"] in ("loaded", "sampled") for summary in summaries)
    notes = (f"mlcroissant loaded {passed} of {len(outline.record_sets)} record sets.",) if outline.record_sets else ()
    remote = [resource.node.id for resource in local.remote]
    return Report(notes=notes, details={"record_sets": summaries + rest, "files_not_checked": remote})
