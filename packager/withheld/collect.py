"""Shares the restricted files out among the workers, and gathers their fingerprints."""

import os
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packager import formats
from packager.core.hashing import file_digest
from packager.core.patterns import matches
from packager.detect.pictures import write_index
from packager.findings import Finding
from packager.formats.neighbours import may_be_chunk
from packager.plan.pointers import keeper_of
from packager.plan.types import PlannedFile
from packager.registry.places import Key
from packager.registry.project import Project
from packager.runtime.cache import Cache, Output, is_settled, memoize
from packager.runtime.workers import Workers
from packager.sanitize import repair_for
from packager.stage.row_filter import CompiledRules, RuleError
from packager.stage.rule_inputs import RuleInputs, rule_inputs
from packager.stage.scan import SharedScan
from packager.tables import TableError, table_format
from packager.tables.side_files import datasets_note
from packager.withheld.documents import columns_in, noting_tables
from packager.withheld.fingerprints import FingerprintWriter
from packager.withheld.index import build_store, is_sound, settled
from packager.withheld.inventory import Absence
from packager.withheld.reading import TraceResult, is_regular, unread
from packager.withheld.rows import RowReader
from packager.withheld.ruled_rows import has_own_shard, read_ruled, trace_ruled

Batch = Sequence[PlannedFile]

_BATCH_BYTES = 8 * 10**6
_BATCH_FILES = 500
_SCRUBBED_BYTES = 64 * 10**6
_LARGEST_SHARD = 32 * 10**6
_HEAD_BYTES = 4096


@dataclass(frozen=True)
class Fingerprinted:
    digest: str
    """Names the store's folder."""
    outcomes: list[TraceResult]
    shared: list[Finding]


def fingerprint(
    project: Project,
    files: Sequence[PlannedFile],
    home: Path,
    workers: Workers,
    cache: Cache,
    shared: SharedScan | None,
    *,
    scrubbed: bool,
) -> tuple[Fingerprinted, str]:
    """The store, and a key that stands for every byte and rule that it was made from, if those are known for sure.

    With `scrubbed`, each file is also known by the digest that it would have after staging's repairs.
    """
    make = memoize(_store, cache, lambda made: all(map(_is_settled, made.outcomes)) and is_sound(home / made.digest))
    inputs = rule_inputs(project, repairing=scrubbed)
    (made,) = make([[entry.as_input() for entry in files]], inputs, scrubbed, home, workers, cache, shared)
    return made, "".join(make.keys)


def _store(
    wanted: Sequence[Sequence[PlannedFile]],
    inputs: RuleInputs,
    scrubbed: bool,
    home: Path,
    workers: Workers,
    cache: Cache,
    scan: SharedScan | None,
) -> list[Fingerprinted]:
    (files,) = wanted
    with tempfile.TemporaryDirectory(prefix="work-", dir=home, ignore_cleanup_errors=True) as work:
        batches = list(_batches(files))
        traced = memoize(_traced, cache, _is_worth_keeping)(
            batches, inputs, scrubbed, Output(Path(work)), workers, scan
        )
        # In the order of the files, however many workers there are.
        outcomes = [result for _, result in sorted((pair for own in traced for pair in own), key=lambda pair: pair[0])]
        shards = [result.shard for result in outcomes if result.shard]
        shards.append(_filtered_sources(inputs.project, files, outcomes, Path(work), cache))
        shared = build_store(inputs.project, shards, Path(work, "store"), workers)
        write_index(Path(work, "store", "prints"))
        name = settled(Path(work, "store"), home).name
    return [Fingerprinted(name, [replace(result, shard=None) for result in outcomes], shared)]


def _traced(
    batches: Sequence[Batch],
    inputs: RuleInputs,
    scrubbed: bool,
    work: Output,
    workers: Workers,
    scan: SharedScan | None,
) -> list[list[tuple[str, TraceResult]]]:
    """For each batch, the result of each of its parts, with the part's first path."""
    task = _Collector(CompiledRules(inputs.project), work.folder, scrubbed)
    done: list[list[tuple[str, TraceResult]]] = [[] for _ in batches]
    ruled = trace_ruled(
        task.rules, [batch[0] for batch in batches if has_own_shard(batch[0])], work.folder, workers, scan
    )
    waiting = []
    for own, batch in zip(done, batches, strict=True):
        if result := ruled.get(batch[0]):
            own.append((batch[0].path, result))
        else:
            waiting.append((own, batch))
    while waiting:
        parts, waiting = waiting, []
        results = workers.map(task, [part for _, part in parts], label="Tracing withheld data", size=_size, lost=_lost)
        for (own, part), result in zip(parts, results, strict=True):
            # A batch that lost its worker is halved until the one file to blame stands alone.
            if result.lost and len(part) > 1:
                waiting += [(own, part[: len(part) // 2]), (own, part[len(part) // 2 :])]
            else:
                own.append((part[0].path, result))
    return done


def _is_settled(result: TraceResult) -> bool:
    return is_settled(result.findings) and not result.absent and not result.lost


def _is_worth_keeping(parts: list[tuple[str, TraceResult]]) -> bool:
    if any(result.has_chunks for _, result in parts):
        return False
    files = (file for _, result in parts if result.shard for file in result.shard.iterdir())
    return all(_is_settled(result) for _, result in parts) and sum(f.stat().st_size for f in files) <= _LARGEST_SHARD


def _size(batch: Batch) -> int:
    return sum(entry.size for entry in batch)


def _batches(files: Sequence[PlannedFile]) -> Iterator[Batch]:
    yield from ([entry] for entry in files if has_own_shard(entry))
    files = [entry for entry in files if not has_own_shard(entry)]
    yield from ([entry] for entry in sorted((e for e in files if e.size >= _BATCH_BYTES), key=lambda e: -e.size))
    batch: list[PlannedFile] = []
    size = 0
    for entry in (entry for entry in files if entry.size < _BATCH_BYTES):
        batch.append(entry)
        size += entry.size
        # Where a batch ends depends mostly on a name, so one new file leaves the other batches as the cache has them.
        is_last = zlib.crc32(os.fsencode(entry.path)) % (_BATCH_FILES // 2) == 0
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES or is_last:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _lost(batch: Batch, cause: str) -> TraceResult:
    return TraceResult(findings=[unread(batch[0].path, f"The process that read it {cause}.")], lost=cause)


class _Collector:
    def __init__(self, rules: CompiledRules, work: Path, scrubbed: bool) -> None:
        self.rules, self.work, self.scrubbed = rules, work, scrubbed

    def __call__(self, batch: Batch) -> TraceResult:
        rows = RowReader(self.rules, self.work)
        result = rows.result
        result.has_chunks = any(may_be_chunk(entry.path) for entry in batch)
        for entry in batch:
            for asset in entry.assets:
                rows.file_reader(asset).name(entry.path)
            try:
                self._take(entry, rows)
            except RuleError as error:
                self._absent(entry, f"`{entry.path}` cannot be filtered: {error.message.rstrip('.')}", result)
            except TableError as error:
                result.findings.append(unread(entry.path, error.message, error.location))
            except OSError as error:
                if error.filename != entry.file:
                    raise  # the fingerprints could not be written
                if isinstance(error, FileNotFoundError):
                    self._absent(entry, f"`{entry.path}` is a link that leads to nothing", result)
                else:
                    result.findings.append(unread(entry.path, f"{error.strerror}."))
        rows.writer.close()
        return result

    def _take(self, entry: PlannedFile, rows: RowReader) -> None:
        # All splits of a dataset have the same notes.
        if not is_regular(entry.file) or datasets_note(entry.file, entry.path):
            return
        if tool := keeper_of(entry.file, entry.size):
            self._absent(entry, f"`{entry.path}` is only a {tool} pointer", rows.result)
            return
        is_table = table_format(entry.path) is not None
        if entry.assets:
            as_table = is_table and _read_as_table(entry, rows)
            pictures, with_tables = rows.writer.pictures, list[str]()
            for asset in entry.assets:
                reader = rows.file_reader(asset)
                with open(entry.file, "rb") as stream:  # noqa: PTH123
                    pieces = formats.read(stream, entry.path, reader.options(cells=True))
                    reader.take(noting_tables(pieces, with_tables), entry.path, as_table=as_table)
            if with_tables and not as_table and (names := columns_in(self.rules.project, entry)):
                rows.result.documents[entry.path] = names
            # Repairs keep pixels and rows, so a file with either is found by them.
            if self.scrubbed and not as_table and rows.writer.pictures == pictures and entry.size <= _SCRUBBED_BYTES:
                self._take_scrubbed(entry, rows.writer)
        if (entry.row_rules or entry.column_rules) and (is_table or not entry.assets):
            read_ruled(rows, entry)

    def _take_scrubbed(self, entry: PlannedFile, writer: FingerprintWriter) -> None:
        data, trial = entry.source.read_bytes(), writer.folder / "trial"
        trial.write_bytes(data)
        project = self.rules.project
        if repair_for(project, trial, entry.path, data[:_HEAD_BYTES]):
            writer.copy(writer.source(entry.assets[0], entry.path), file_digest(trial))

    def _absent(self, entry: PlannedFile, what: str, result: TraceResult) -> None:
        keys: list[tuple[int, Key]] = [(ref.asset, ("rows", ref.index)) for ref in entry.row_rules]
        keys += [(ref.asset, ("columns", ref.index)) for ref in entry.column_rules]
        for index in entry.assets:
            paths = self.rules.project.assets[index].paths
            named = (("paths", number) for number, pattern in enumerate(paths) if matches(pattern, entry.path))
            keys.append((index, next(named, ("reference",))))
        result.absent += [Absence(asset, key, what) for asset, key in keys]


def _read_as_table(entry: PlannedFile, rows: RowReader) -> bool:
    """Whether it was. Many `.json` files are no table, and are traced as text."""
    try:
        rows.whole(entry)
    except TableError:
        return False
    return True


def _filtered_sources(
    project: Project, files: Sequence[PlannedFile], outcomes: Sequence[TraceResult], work: Path, cache: Cache
) -> Path:
    """A shard with the digests of the tables that lose something, since a backup of one still holds it."""
    assets = {path: asset for result in outcomes for path, asset in result.filtered.items()}
    tables = [entry for entry in files if entry.path in assets]
    writer = FingerprintWriter(work / "filtered", project.assets)
    for entry, sha256 in zip(tables, cache.sha256s([entry.listed for entry in tables]), strict=True):
        if sha256:
            writer.copy(writer.source(assets[entry.path], entry.path), sha256)
    writer.close()
    return writer.folder
