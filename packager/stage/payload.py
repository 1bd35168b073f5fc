"""Writes what ships into the staging folder: tables filtered, other files copied, all of them repaired."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from packager.core.hashing import FileEntry, hashed_file
from packager.findings import Finding, has_errors
from packager.plan.types import Plan, PlannedFile
from packager.registry.project import Project
from packager.runtime.cache import Cache, Output, memoize
from packager.runtime.workers import Workers
from packager.sanitize import Repair, repair_for
from packager.stage.earlier import Earlier, EarlierBundle
from packager.stage.filter_stats import TableStats
from packager.stage.row_filter import CompiledRules, removed_columns
from packager.stage.rule_diagnostics import rule_findings, stats_of
from packager.stage.rule_inputs import RuleInputs, rule_inputs
from packager.stage.saved_datasets import mend_saved_datasets
from packager.stage.scan import Filtering, FilterResult, SharedScan
from packager.stage.sources import SourceChanged, Stamp, read_still, source_finding, stamp
from packager.stage.tally import Tally
from packager.stage.unreached import unreached_findings
from packager.tables import TableError
from packager.waivers import waived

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
    linked: Mapping[str, int] = field(default_factory=dict)
    """In one batch, the files taken over from the earlier bundle, each with the stamp that it has there since."""


def count_rows(project: Project, plan: Plan, workers: Workers) -> Staged:
    """The findings and counts that staging would give, with nothing written."""
    rules = CompiledRules(project)
    outcomes = Filtering(rules).results(_ruled(plan), workers)
    counted = _counted(rules, plan, outcomes)
    # A build leaves these to the gate, since they can be waived.
    sound = () if has_errors(counted.findings) else (outcome for outcome in outcomes if outcome.entry.ships)
    unreached = (item for outcome in sound for item in unreached_findings(project, outcome))
    told = waived(unreached, [(project.policy.waivers, project.places["policy"])], idle=("",))
    return replace(counted, findings=(*counted.findings, *told))


def stage_payload(
    project: Project,
    plan: Plan,
    target: Path,
    workers: Workers,
    cache: Cache | None = None,
    shared: SharedScan | None = None,
    earlier: EarlierBundle | None = None,
) -> Staged:
    rules, ruled, cache = CompiledRules(project), _ruled(plan), cache or Cache()
    _make_folders(target, plan.shipped)
    stage_tables = memoize(
        _stage_tables, cache, lambda table: not table.fault and not has_errors(table.staged.findings)
    )
    inputs = rule_inputs(project, repairing=True)
    tables = stage_tables(
        [entry.as_input() for entry in ruled], inputs, Output(target), workers, cache, shared or SharedScan()
    )
    plain = (entry for entry in plan.shipped if not entry.row_rules and not entry.column_rules)
    offered = earlier.files if earlier else {}
    copies = list(_batches([_Copied(entry, offered.get(entry.path)) for entry in plain]))
    results = [table.staged for table in tables]
    results += workers.map(_StageBatch(rules, str(target)), copies, label="Staging", size=_bytes_of)
    if earlier:
        earlier.note_linked({path: mark for result in results for path, mark in result.linked.items()})
    outcomes = [FilterResult(entry, table.tally, table.fault) for entry, table in zip(ruled, tables, strict=True)]
    counted = _counted(rules, plan, outcomes)
    files = {item.path: item for result in results for item in result.files}
    mended = mend_saved_datasets(plan, target, files, counted.table_stats)
    files |= {path: hashed_file(path, str(target / path)) for path in mended}
    results.append(Staged(repairs=tuple(Repair(path, "made its notes fit the rows that ship") for path in mended)))
    return Staged(
        counted.findings + tuple(item for result in results for item in result.findings),
        counted.table_stats,
        tuple(sorted((item for result in results for item in result.repairs), key=lambda item: item.path)),
        dict(sorted(pair for result in results for pair in result.source_digests.items())),
        tuple(item for _, item in sorted(files.items())),
    )


@dataclass(frozen=True)
class _StagedTable:
    tally: Tally
    fault: Finding | None
    staged: Staged
    written: tuple[Path, ...]


def _stage_tables(
    entries: Sequence[PlannedFile],
    inputs: RuleInputs,
    target: Output,
    workers: Workers,
    cache: Cache,
    shared: SharedScan,
) -> list[_StagedTable]:
    """Counts the rows of each, and writes those that ship."""
    rules = CompiledRules(inputs.project)
    with TemporaryDirectory(prefix=".pieces-", dir=target.folder) as scratch:
        outcomes = Filtering(rules, Path(scratch), shared.follow).results(entries, workers)
        shared.results |= zip(entries, outcomes, strict=True)
        sound = [outcome for outcome in outcomes if outcome.entry.ships and not outcome.fault]
        sources = cache.sha256s([outcome.entry.listed for outcome in sound])
        jobs = [[_Filtered(o.entry, o.stamp, o.pieces, sha256)] for o, sha256 in zip(sound, sources, strict=True)]
        results = workers.map(_StageBatch(rules, str(target.folder)), jobs, label="Staging", size=_bytes_of)
        by_path = {outcome.entry.path: result for outcome, result in zip(sound, results, strict=True)}
    tables = []
    for outcome in outcomes:
        staged = by_path.get(outcome.entry.path, Staged())
        written = tuple(target.folder / file.path for file in staged.files)
        tables.append(_StagedTable(outcome.tally, outcome.fault, staged, written))
    return tables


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


class _Copied(NamedTuple):
    entry: PlannedFile
    earlier: Earlier | None


Job = _Copied | _Filtered


class _Written(NamedTuple):
    file: FileEntry
    source_sha256: str
    repairs: Sequence[Repair]
    mark: int | None
    """Its stamp, if it is linked to the earlier bundle."""


def _bytes_of(batch: Sequence[Job]) -> int:
    return sum(job.entry.size for job in batch)


def _batches(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    size = 0
    for job in jobs:
        size += job.entry.size
        if batch and (len(batch) == _BATCH_FILES or size > _BATCH_BYTES):
            yield batch
            batch, size = [], job.entry.size
        batch.append(job)
    if batch:
        yield batch


@dataclass(frozen=True)
class _StageBatch:
    rules: CompiledRules
    target: str

    def __call__(self, batch: Sequence[Job]) -> Staged:
        findings: list[Finding] = []
        written = []
        for job in batch:
            staged = f"{self.target}/{job.entry.path}"
            try:
                if isinstance(job, _Filtered):
                    sha256, head, notes = self._assemble(job, Path(staged))
                    findings += notes
                    mark = None
                else:
                    sha256, head, mark = _link_or_copy(job, staged)
            except TableError as fault:
                findings.append(fault.finding(job.entry.path))
            except (OSError, SourceChanged) as fault:
                findings.append(source_finding(job.entry, fault))
            else:
                written.append(self._repaired(job, staged, sha256, head, mark))
                continue
            Path(staged).unlink(missing_ok=True)
        return Staged(
            tuple(findings),
            repairs=tuple(repair for item in written for repair in item.repairs),
            source_digests={item.file.path: item.source_sha256 for item in written},
            files=tuple(item.file for item in written),
            linked={item.file.path: item.mark for item in written if item.mark is not None},
        )

    def _repaired(self, job: Job, staged: str, sha256: str, head: bytes, mark: int | None) -> _Written:
        path = job.entry.path
        if mark is not None and isinstance(job, _Copied) and (earlier := job.earlier) and earlier.origin:
            return _Written(FileEntry(path, earlier.size, earlier.sha256), sha256, earlier.origin.repairs, mark)
        repairs = repair_for(self.rules.project, staged, path, head)
        if mark is None:
            os.chmod(staged, 0o644)  # noqa: PTH101
        if repairs or isinstance(job, _Filtered):
            return _Written(hashed_file(path, staged), sha256, repairs, None)
        return _Written(FileEntry(path, job.entry.size, sha256), sha256, (), mark)

    def _assemble(self, filtered: _Filtered, staged: Path) -> tuple[str, bytes, list[Finding]]:
        entry = filtered.entry
        if stamp(entry) != filtered.stamp:
            raise SourceChanged
        staged.unlink(missing_ok=True)  # It may be linked to the earlier bundle.
        with self.rules.open(entry) as table:
            table.assemble(filtered.pieces, staged, removed_columns(self.rules.project, entry))
        if stamp(entry) != filtered.stamp:
            raise SourceChanged
        notes = [note.finding(entry.path) for note in table.notes]
        with staged.open("rb") as stream:
            return filtered.source_sha256 or read_still(entry, filtered.stamp, len), stream.read(_HEAD_BYTES), notes


def _link_or_copy(job: _Copied, staged: str) -> tuple[str, bytes, int | None]:
    """The source's SHA-256 and head, and the new stamp of the earlier file if that was made from these very bytes."""
    entry, earlier = job
    if earlier and (earlier.origin or earlier.size == entry.size):
        sha256, head = _read(entry, len)
        if sha256 == (earlier.origin or earlier).sha256 and (mark := earlier.link(staged)) is not None:
            return sha256, head, mark
    with open(staged, "wb", buffering=_HEAD_BYTES) as stream:  # noqa: PTH123  (a Path costs more than the copy)
        return *_read(entry, stream.write), None


def _read(entry: PlannedFile, write: Callable[[bytes], object]) -> tuple[str, bytes]:
    head = b""

    def consume(chunk: bytes) -> None:
        nonlocal head
        head = head or chunk[:_HEAD_BYTES]
        write(chunk)

    return read_still(entry, stamp(entry), consume), head
