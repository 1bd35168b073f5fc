"""Writes a sample, and describes it afresh: every count and hash in it is its own."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from packager.benchmark import Benchmark, reserved_paths
from packager.core import layout
from packager.core.generated import json_bytes
from packager.core.listing import Listed
from packager.core.wording import counted, sized
from packager.describe.bundle import describe_files
from packager.describe.documents import Facts, write_documents
from packager.describe.documents.attributes import git_attributes
from packager.export.job import Job, copy_files, files_in
from packager.export.sample.card import account_of, method_of, sample_release
from packager.export.sample.documents import draw_documents
from packager.export.sample.draw import Marks
from packager.export.sample.files import LARGEST_FILE, DrawnFiles, draw_files
from packager.export.sample.links import Linked
from packager.export.sample.rows import DrawnTable, draw_tables, require_strata
from packager.findings import Finding, finding, usage_error
from packager.hosts.limits import sample_findings
from packager.hosts.loaded import HOSTS, METADATA_FILES
from packager.manifest.checksums import seal
from packager.profile import profile_tables
from packager.registry.project import Project
from packager.report import Report
from packager.runtime.cache import Cache
from packager.tables import Row, copy_rows
from packager.tables.values import texts_of

_AS_THEY_ARE = (layout.RAI_METADATA, layout.SMOKE_TEST, layout.IDENTITY_SCRIPT)
_LONGEST_PATH = 1024


def write_sample(job: Job) -> Report:
    project, root, request = job.project, job.bundle.root, job.request
    everything = {entry.path: entry for entry in files_in(root)}
    if layout.SAMPLE_METHOD in everything:
        raise usage_error(
            "usage.path", layout.SAMPLE_METHOD, "This bundle is a sample.", remedy="Draw from the full bundle."
        )
    generated = {*layout.GENERATED, *reserved_paths(project), *METADATA_FILES, layout.SAMPLE_METHOD}
    payload = [path for path in everything if path not in generated and not layout.source_of_view(path)]
    profiles = [p for p in profile_tables(project, root, payload, job.gate.workers) if p.rows and not p.unreadable]
    tables = draw_tables(project, root, profiles, request)
    marks = {part.path: own for table in tables for part, own in table.by_file()}
    documents = list(draw_documents(project, root, sorted(set(payload) - marks.keys()), request))
    marks |= {document.path: document.marks for document in documents}
    records = {document.path: document.records for document in documents}
    Linked(project, root, marks, records).keep_referenced()
    tables += (table for document in documents for table in document.tables())
    require_strata(tables, request)
    cells = _write_rows(job, marks, records, everything)
    others = sorted(set(payload) - {profile.path for profile in profiles} - records.keys())
    kinds = list(draw_files([everything[path] for path in others], cells, request))
    copy_files((entry for kind in kinds for entry in kind.kept), job.staged)
    copy_files((everything[path] for path in _AS_THEY_ARE if path in everything), job.staged)

    method = method_of(project.release, request, LARGEST_FILE)
    record = _record(job, method, tables, kinds)
    (job.staged / layout.SAMPLE_METHOD).parent.mkdir(exist_ok=True)
    (job.staged / layout.SAMPLE_METHOD).write_bytes(json_bytes(record))
    sample = replace(project, release=sample_release(project.release, method))
    findings = _describe(job, sample, account_of(record["tables"], record["files"]))
    files = seal(job.staged, sample.release.name, sample.release.version, job.digests(job.staged)).files

    findings += [*_left_out(kinds), *sample_findings(job.venue, sum(entry.size for entry in files), "host.sample_size")]
    kept, rows = (sum(item[key] for item in record["tables"]) for key in ("rows_kept", "rows"))
    note = f"Kept {kept:,} of {counted(rows, 'row')}, with the seed {request.seed}. The card states the method."
    loaded = job.gate.validate(job.staged)
    return Report((*findings, *loaded.findings), notes=(note,), details={"sample": record})


def _write_rows(
    job: Job, by_file: Mapping[str, Marks], records: Mapping[str, Sequence[str]], everything: dict[str, Listed]
) -> set[str]:
    """Returns the short texts of the kept rows, which may name files. A shard with no kept row is left out."""
    cells: set[str] = set()
    for path, marks in by_file.items():
        if not (numbers := set((np.flatnonzero(marks) + 1).tolist())) and len(marks):
            continue

        def keep(number: int, row: Row, numbers: set[int] = numbers) -> bool:
            if number in numbers:
                texts = (text for value in row.values() for text in texts_of(value) if len(text) < _LONGEST_PATH)
                cells.update(text.strip().replace("\\", "/").removeprefix("./") for text in texts)
            return number in numbers

        target, encoding = job.staged / path, job.project.encoding_of(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        source, limits = job.bundle.root / path, job.project.policy.limits
        last = max(numbers, default=0)
        copy_rows(
            source, path, target, keep, encoding=encoding, limits=limits, last=last, records=records.get(path, ())
        )
        if marks.all():
            # A table that is kept whole keeps its hash.
            copy_files([everything[path]], job.staged)
    return cells


def _record(job: Job, method: str, tables: Sequence[DrawnTable], kinds: Sequence[DrawnFiles]) -> dict[str, Any]:
    request = job.request
    return {
        "format": 1,
        "of": {"name": job.manifest.name, "version": job.manifest.version, "url": job.project.release.url},
        "method": method,
        "options": {"seed": request.seed, "rows": request.rows, "files": request.files, "stratify": request.stratify},
        "tables": [
            {
                "name": table.name,
                "split": table.split,
                "rows": len(table.marks),
                "rows_kept": int(table.marks.sum()),
                "rows_added_for_references": int(table.marks.sum()) - table.drawn,
                "strata": table.strata,
            }
            for table in tables
        ],
        "files": [
            {
                "folder": kind.folder,
                "ending": kind.ending,
                "files": kind.total,
                "files_kept": len(kind.kept),
                "files_named_by_rows": kind.named,
                "files_too_large": len(kind.too_large),
            }
            for kind in kinds
        ],
    }


def _describe(job: Job, sample: Project, account: str) -> list[Finding]:
    root, signed = job.staged, job.gate.signed
    assets = _write_asset_registry(job)
    files = job.digests(root)
    ours = dict.fromkeys((*_AS_THEY_ARE, layout.ASSET_REGISTRY), "") | {
        layout.SAMPLE_METHOD: "How this sample was drawn."
    }
    # What it finds is about release.yaml, which describes the full dataset. The gate loads the result.
    description, items, views = describe_files(sample, root, files, ours, signed, job.gate.workers, Cache())
    files += views
    copy_files((entry for entry in files_in(job.bundle.root) if entry.path == layout.LICENSE), root)
    facts = Facts(items, description.tables, assets, Benchmark(card=account, review=account), signed)
    findings = write_documents(sample, facts, root)
    (root / layout.CROISSANT).write_bytes(json_bytes(description.document))
    (root / layout.GIT_ATTRIBUTES).write_bytes(git_attributes(files, HOSTS[sample.release.host].large_file_bytes))
    return findings


def _write_asset_registry(job: Job) -> list[dict[str, Any]]:
    """Without its counts of the rows that each table kept, which are not true of the sample."""
    file = job.bundle.root / layout.ASSET_REGISTRY
    if not file.is_file():
        return []
    registry = json.loads(file.read_bytes())
    assets = [asset | {"tables": []} for asset in registry["assets"]]
    (job.staged / layout.ASSET_REGISTRY).write_bytes(json_bytes(registry | {"assets": assets}))
    return assets


def _left_out(kinds: Sequence[DrawnFiles]) -> Iterator[Finding]:
    for entry in (entry for kind in kinds for entry in kind.too_large):
        message = f"It has {sized(entry.size)} and no rows to draw, so the sample leaves it out."
        yield finding("host.sample_size", entry.path, message)
