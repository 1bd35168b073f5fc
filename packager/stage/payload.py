"""Writes what ships into the staging folder: tables filtered, other files copied, all of them repaired."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from packager.cache import Cache
from packager.cache.inputs import contents_of
from packager.core.hashing import FileEntry, hashed_file
from packager.findings import Finding
from packager.plan.types import Plan, PlannedFile
from packager.registry.project import Project
from packager.stage.filter_stats import TableStats
from packager.stage.remembered import FilteredTables, Written
from packager.stage.repair import Repair, repair
from packager.stage.row_filter import CompiledRules, Tally, removed_columns
from packager.stage.rule_diagnostics import rule_findings, stats_of
from packager.stage.scan import FilterResult, filter_tables
from packager.stage.sources import SourceChanged, Stamp, read_still, source_finding, stamp
from packager.tables import TableError
from packager.workers import Workers

_BATCH_FILES = 500
_BATCH_BYTES = 8 << 20
_HEAD_BYTES = 4096


@dataclass(frozen=True)
class Staged:
    """If the findings hold an error, files may be absent from the staging folder."""

    findings: tuple[Finding, ...] = ()
    table_stats: tuple[TableStats, ...] = ()
    """One for each table that ships under a rule, by path."""
    repairs: tuple[Repair, ...] = ()
    source_digests: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each shipped file before it was filtered or repaired, by path."""
    files: tuple[FileEntry, ...] = ()
    """What was written, by path."""


def count_rows(project: Project, plan: Plan, workers: Workers) -> Staged:
    """The findings and counts that staging would give, with nothing written."""
    rules = CompiledRules(project)
    return _counted(rules, plan, filter_tables(rules, _ruled(plan), workers))


def stage_payload(project: Project, plan: Plan, target: Path, workers: Workers, cache: Cache | None = None) -> Staged:
    rules, shipped, ruled = CompiledRules(project), plan.shipped, _ruled(plan)
    _make_folders(target, shipped)
    cache = cache or Cache()
    remembered = FilteredTables(cache, project, ruled, target, workers.jobs)
    with TemporaryDirectory(prefix=".pieces-", dir=target) as scratch:
        outcomes = filter_tables(
            rules, [entry for entry in ruled if entry.path not in remembered.known], workers, Path(scratch)
        )
        sound = [outcome for outcome in outcomes if outcome.entry.ships and not outcome.fault]
        sources = contents_of([outcome.entry for outcome in sound], workers.jobs, cache)
        tables = [_Filtered(o.entry, o.stamp, o.pieces, sha256) for o, sha256 in zip(sound, sources, strict=True)]
        copies = [entry for entry in shipped if not entry.row_rules and not entry.column_rules]
        batches = [*_batches(tables), *_batches(copies)]
        results = list(workers.map(_StageBatch(rules, str(target)), batches, label="Staging", size=_bytes_of))
    remembered.keep(list(_finished(outcomes, results)))
    for entry in ruled:
        if known := remembered.known.get(entry.path):
            outcomes.append(FilterResult(entry, known.tally))
            if (was := known.written).file:
                results.append(Staged((), (), tuple(was.repairs), {entry.path: was.source_sha256}, (was.file,)))
    counted = _counted(rules, plan, sorted(outcomes, key=lambda outcome: outcome.entry.path))
    return Staged(
        counted.findings + tuple(item for result in results for item in result.findings),
        counted.table_stats,
        tuple(sorted((item for result in results for item in result.repairs), key=lambda item: item.path)),
        dict(sorted(pair for result in results for pair in result.source_digests.items())),
        tuple(sorted((item for result in results for item in result.files), key=lambda item: item.path)),
    )


def _finished(
    outcomes: Sequence[FilterResult], results: Sequence[Staged]
) -> Iterator[tuple[PlannedFile, Tally, Written]]:
    """The tables that were filtered, and written if they ship, without a fault."""
    written = {file.path: (file, result) for result in results for file in result.files}
    for outcome in (outcome for outcome in outcomes if not outcome.fault):
        path = outcome.entry.path
        if path in written:
            file, result = written[path]
            repairs = [item for item in result.repairs if item.path == path or item.path.startswith(f"{path}!/")]
            yield outcome.entry, outcome.tally, Written(result.source_digests[path], file, repairs)
        elif not outcome.entry.ships:
            yield outcome.entry, outcome.tally, Written()


def _ruled(plan: Plan) -> list[PlannedFile]:
    return [entry for entry in plan.files if entry.row_rules or entry.column_rules]


def _counted(rules: CompiledRules, plan: Plan, outcomes: Sequence[FilterResult]) -> Staged:
    stats = (stats_of(rules.project, outcome) for outcome in outcomes if outcome.entry.ships and not outcome.fault)
    return Staged(tuple(rule_findings(rules, plan, outcomes)), tuple(stats))


def _make_folders(target: Path, entries: Sequence[PlannedFile]) -> None:
    target.mkdir(parents=True, exist_ok=True)
    innermost = {entry.path.rpartition("/")[0] for entry in entries}
    for folder in sorted({above for name in innermost for above in (Path(name), *Path(name).parents)} - {Path()}):
        (target / folder).mkdir(exist_ok=True)
        (target / folder).chmod(0o755)


@dataclass(frozen=True)
class _Filtered:
    entry: PlannedFile
    stamp: Stamp
    pieces: Sequence[Path]
    source_sha256: str
    """Empty if the source could not be hashed."""


Job = PlannedFile | _Filtered


def _entry_of(job: Job) -> PlannedFile:
    return job.entry if isinstance(job, _Filtered) else job


def _bytes_of(batch: Sequence[Job]) -> int:
    return sum(_entry_of(job).size for job in batch)


def _batches(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    size = 0
    for job in jobs:
        size += _entry_of(job).size
        if batch and (len(batch) == _BATCH_FILES or size > _BATCH_BYTES):
            yield batch
            batch, size = [], _entry_of(job).size
        batch.append(job)
    if batch:
        yield batch


@dataclass(frozen=True)
class _StageBatch:
    rules: CompiledRules
    target: str

    def __call__(self, batch: Sequence[Job]) -> Staged:
        project = self.rules.project
        findings, repairs, digests, files = [], [], {}, []
        for job in batch:
            entry = _entry_of(job)
            staged = f"{self.target}/{entry.path}"
            try:
                digest, head = self._assemble(job, Path(staged)) if isinstance(job, _Filtered) else _copy(entry, staged)
            except TableError as fault:
                findings.append(fault.finding(entry.path))
            except (OSError, SourceChanged) as fault:
                findings.append(source_finding(entry, fault))
            else:
                digests[entry.path] = digest
                repairs += (own := repair(staged, entry.path, head, project.identity, project.policy.limits))
                is_copy = not own and not isinstance(job, _Filtered)
                files.append(FileEntry(entry.path, entry.size, digest) if is_copy else hashed_file(entry.path, staged))
                os.chmod(staged, 0o644)  # noqa: PTH101
                continue
            Path(staged).unlink(missing_ok=True)
        return Staged(tuple(findings), (), tuple(repairs), digests, tuple(files))

    def _assemble(self, filtered: _Filtered, staged: Path) -> tuple[str, bytes]:
        entry = filtered.entry
        if stamp(entry) != filtered.stamp:
            raise SourceChanged
        with self.rules.open(entry) as table:
            table.assemble(filtered.pieces, staged, removed_columns(self.rules.project, entry))
        if stamp(entry) != filtered.stamp:
            raise SourceChanged
        with staged.open("rb") as stream:
            return filtered.source_sha256 or read_still(entry, filtered.stamp, len), stream.read(_HEAD_BYTES)


def _copy(entry: PlannedFile, staged: str) -> tuple[str, bytes]:
    before, head = stamp(entry), b""

    def write(chunk: bytes) -> None:
        nonlocal head
        head = head or chunk[:_HEAD_BYTES]
        stream.write(chunk)

    with open(staged, "wb", buffering=_HEAD_BYTES) as stream:  # noqa: PTH123  (a Path costs more than the copy)
        return read_still(entry, before, write), head
