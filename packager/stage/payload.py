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
        project = self.rules.project
        findings, repairs, digests, files, linked = [], [], {}, [], {}
        for job in batch:
            entry = job.entry
            staged = f"{self.target}/{entry.path}"
            try:
                if isinstance(job, _Filtered):
                    digest, head, notes = self._assemble(job, Path(staged))
                    findings += notes
                elif job.earlier and (taken := _take_over(entry, job.earlier, staged)):
                    digest, (linked[entry.path], head) = job.earlier.sha256, taken
                else:
                    digest, head = _copy(entry, staged)
            except TableError as fault:
                findings.append(fault.finding(entry.path))
            except (OSError, SourceChanged) as fault:
                findings.append(source_finding(entry, fault))
            else:
                digests[entry.path] = digest
                repairs += (own := repair_for(project, staged, entry.path, head))
                is_copy = not own and not isinstance(job, _Filtered)
                files.append(FileEntry(entry.path, entry.size, digest) if is_copy else hashed_file(entry.path, staged))
                if entry.path not in linked:
                    os.chmod(staged, 0o644)  # noqa: PTH101
                elif own:
                    del linked[entry.path]
                continue
            Path(staged).unlink(missing_ok=True)
        return Staged(tuple(findings), (), tuple(repairs), digests, tuple(files), linked)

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


def _take_over(entry: PlannedFile, earlier: Earlier, staged: str) -> tuple[int, bytes] | None:
    """The new stamp and the head, if the source still has the very bytes of the earlier file."""
    if entry.size != earlier.size:
        return None
    sha256, head = _read(entry, len)
    mark = earlier.link(staged) if sha256 == earlier.sha256 else None
    return None if mark is None else (mark, head)


def _copy(entry: PlannedFile, staged: str) -> tuple[str, bytes]:
    with open(staged, "wb", buffering=_HEAD_BYTES) as stream:  # noqa: PTH123  (a Path costs more than the copy)
        return _read(entry, stream.write)


def _read(entry: PlannedFile, write: Callable[[bytes], object]) -> tuple[str, bytes]:
    head = b""

    def consume(chunk: bytes) -> None:
        nonlocal head
        head = head or chunk[:_HEAD_BYTES]
        write(chunk)

    return read_still(entry, stamp(entry), consume), head
