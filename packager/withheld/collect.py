"""Shares the restricted files out among the workers, and gathers their fingerprints."""

import os
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from packager import formats
from packager.cache import Cache
from packager.cache.inputs import contents_of
from packager.core.hashing import file_digest
from packager.patterns import matches
from packager.plan.pointers import is_lfs_pointer
from packager.plan.types import PlannedFile
from packager.registry.base import Key
from packager.registry.project import Project
from packager.stage.repair import repair
from packager.stage.row_filter import CompiledRules, RuleError
from packager.tables import TableError, table_format
from packager.withheld.fingerprints import FingerprintWriter
from packager.withheld.inventory import Absence
from packager.withheld.reading import FileReader, TraceResult, is_regular, unread
from packager.withheld.remembered import Remembered
from packager.withheld.rows import RowReader
from packager.withheld.spans import trace_in_spans
from packager.workers import Workers

Batch = Sequence[PlannedFile]

_BATCH_BYTES = 8 * 10**6
_BATCH_FILES = 500
_SCRUBBED_BYTES = 64 * 10**6
_HEAD_BYTES = 4096


def collect(
    project: Project,
    files: Sequence[PlannedFile],
    work: Path,
    workers: Workers,
    remembered: Remembered,
    *,
    scrubbed: bool,
) -> list[TraceResult]:
    """In the order of the files, however many workers there are.

    With `scrubbed`, each file is also known by the digest that it would have after staging's repairs.
    """
    task = _Collector(CompiledRules(project), work, scrubbed)
    batches, done = [], []
    for batch in _batches(files):
        result = remembered.shard(batch, work)
        if not result and len(batch) == 1 and (result := trace_in_spans(task.rules, batch[0], work, workers)):
            remembered.keep_shard(batch, result)
        if result:
            done.append((batch[0].path, result))
        else:
            batches.append(batch)
    while batches:
        results = workers.map(task, batches, label="Tracing withheld data", size=_size, lost=_lost)
        outcomes = []
        for batch, result in zip(batches, results, strict=True):
            remembered.keep_shard(batch, result)
            outcomes.append((batch, result))
        # A batch that lost its worker is halved until the one file to blame stands alone.
        failed = [batch for batch, result in outcomes if result.lost and len(batch) > 1]
        done += [(batch[0].path, result) for batch, result in outcomes if not result.lost or len(batch) == 1]
        batches = [half for batch in failed for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :])]
    return [result for _, result in sorted(done, key=lambda pair: pair[0])]


def _size(batch: Batch) -> int:
    return sum(entry.size for entry in batch)


def _batches(files: Sequence[PlannedFile]) -> Iterator[Batch]:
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
        project = self.rules.project
        shard = Path(tempfile.mkdtemp(dir=self.work)) / "shard"
        writer, result = FingerprintWriter(shard, project.assets), TraceResult(shard)
        file_reader = cache(lambda asset: FileReader(project, asset, writer, result))
        rows = RowReader(self.rules, writer, result, file_reader)
        for entry in batch:
            for asset in entry.assets:
                file_reader(asset).name(entry.path)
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
        writer.close()
        return result

    def _take(self, entry: PlannedFile, rows: RowReader) -> None:
        if not is_regular(entry.file):
            return
        if is_lfs_pointer(entry.file, entry.size):
            self._absent(entry, f"`{entry.path}` is only a Git LFS pointer", rows.result)
            return
        is_table = table_format(entry.path) is not None
        if entry.assets:
            as_table, has_cells = _read_as_table(entry, rows) if is_table else (False, False)
            pictures = rows.writer.pictures
            for asset in entry.assets:
                reader = rows.file_reader(asset)
                with open(entry.file, "rb") as stream:  # noqa: PTH123
                    pieces = formats.read(stream, entry.path, reader.options(cells=not has_cells))
                    reader.take(pieces, entry.path, as_table=as_table)
            # Repairs keep pixels and rows, so a file with either is found by them.
            if self.scrubbed and not as_table and rows.writer.pictures == pictures and entry.size <= _SCRUBBED_BYTES:
                self._take_scrubbed(entry, rows.writer)
        if (entry.row_rules or entry.column_rules) and (is_table or not entry.assets):
            rows.ruled(entry)

    def _take_scrubbed(self, entry: PlannedFile, writer: FingerprintWriter) -> None:
        data, trial = entry.source.read_bytes(), writer.folder / "trial"
        trial.write_bytes(data)
        project = self.rules.project
        if repair(trial, entry.path, data[:_HEAD_BYTES], project.identity, project.policy.limits):
            writer.copy(writer.source(entry.assets[0], entry.path), file_digest(trial))

    def _absent(self, entry: PlannedFile, what: str, result: TraceResult) -> None:
        keys: list[tuple[int, Key]] = [(ref.asset, ("rows", ref.index)) for ref in entry.row_rules]
        keys += [(ref.asset, ("columns", ref.index)) for ref in entry.column_rules]
        for index in entry.assets:
            paths = self.rules.project.assets[index].paths
            named = (("paths", number) for number, pattern in enumerate(paths) if matches(pattern, entry.path))
            keys.append((index, next(named, ("reference",))))
        result.absent += [Absence(asset, key, what) for asset, key in keys]


def _read_as_table(entry: PlannedFile, rows: RowReader) -> tuple[bool, bool]:
    """Whether it was, and whether that settled its columns. Many `.json` files are no table, and are traced as text."""
    try:
        return True, rows.whole(entry)
    except TableError:
        return False, False


def filtered_sources(
    project: Project, files: Sequence[PlannedFile], outcomes: Sequence[TraceResult], work: Path, cache: Cache
) -> Path:
    """A shard with the digests of the tables that lose something, since a backup of one still holds it."""
    assets = {path: asset for result in outcomes for path, asset in result.filtered.items()}
    tables = [entry for entry in files if entry.path in assets]
    writer = FingerprintWriter(work / "filtered", project.assets)
    for entry, sha256 in zip(tables, contents_of(tables, 1, cache), strict=True):
        if sha256:
            writer.copy(writer.source(assets[entry.path], entry.path), sha256)
    writer.close()
    return writer.folder
