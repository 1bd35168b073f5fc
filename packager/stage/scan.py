"""Applies the rules to many tables, and lets another step see the rows in the same reading."""

import uuid
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from packager.findings import Finding
from packager.plan.types import PlannedFile
from packager.runtime.cache.keys import Unkeyed
from packager.runtime.workers import Workers
from packager.stage.row_filter import CompiledRules, RowFilter
from packager.stage.sources import SourceChanged, Stamp, source_finding, stamp
from packager.stage.tally import Tally
from packager.tables import Block, Span, Table, TableError
from packager.tables.base import Write, unfilterable
from packager.tables.scan import Consumer, TableScan, scan_table


class Follower(Consumer):
    """Another step's consumer. It takes each block after the filter, whose verdicts it may read."""

    @abstractmethod
    def finish(self) -> object:
        """What it made of one span, which must pickle."""


Follow = Callable[[PlannedFile, Table, Span, RowFilter], Follower | None]


@dataclass
class FilterResult:
    """What became of one table. After a `fault` the rest means nothing."""

    entry: PlannedFile
    tally: Tally = field(default_factory=Tally)
    fault: Finding | None = None
    stamp: Stamp = (0, 0, 0, 0)
    pieces: list[Path] = field(default_factory=list)
    followed: list[tuple[int, Any]] = field(default_factory=list)
    """For each span, the number of rows before it, and what its follower made, if it had one."""


@dataclass
class SharedScan(Unkeyed):
    """Hands what a follower made during staging to the step that it belongs to."""

    follow: Follow | None = None
    results: dict[PlannedFile, FilterResult] = field(default_factory=dict)


class _Part(NamedTuple):
    tally: Tally
    piece: Path | None
    followed: object


@dataclass
class _KeptRows(Consumer):
    row_filter: RowFilter
    write: Write

    def take(self, block: Block, first: int) -> None:
        self.write(block, self.row_filter.kept)


@dataclass(frozen=True)
class Filtering(TableScan[PlannedFile, _Part]):
    rules: CompiledRules
    scratch: Path | None = None
    """Where what is kept of each table that ships is written, in pieces."""
    follow: Follow | None = None
    expected: Sequence[str] = ()
    """The columns that tell the header of a table that no rule names."""

    def open(self, item: PlannedFile) -> AbstractContextManager[Table]:
        return self.rules.open(item, self.expected)

    def read(self, item: PlannedFile, table: Table, span: Span) -> _Part:
        if item.ships and not self.rules.finished and not table.format.filterable:
            raise unfilterable()
        row_filter = RowFilter(self.rules, item, table)
        follower = self.follow(item, table, span, row_filter) if self.follow else None
        consumers: list[Consumer] = [row_filter, follower] if follower else [row_filter]
        with ExitStack() as stack:
            if piece := self.scratch / uuid.uuid4().hex if self.scratch and item.ships else None:
                write = stack.enter_context(table.piece_writer(piece, row_filter.removed, span))
                consumers.append(_KeptRows(row_filter, write))
            scan_table(table, consumers, span)
        row_filter.finish()
        if self.rules.finished and not span.start:
            row_filter.tally.remnants += table.remnants(row_filter.removed, of_rows=bool(item.row_rules))
        return _Part(row_filter.tally, piece, follower and follower.finish())

    def results(
        self, entries: Sequence[PlannedFile], workers: Workers, label: str = "Filtering rows", *, may_lose: bool = False
    ) -> list[FilterResult]:
        results = [FilterResult(entry) for entry in entries]
        present = [result for result in results if _stamp(result)]
        scanned = self.run([result.entry for result in present], workers, label, may_lose=may_lose)
        for result, parts in zip(present, scanned, strict=True):
            if isinstance(parts, TableError):
                result.fault = parts.finding(result.entry.path)
            elif isinstance(parts, OSError):
                result.fault = source_finding(result.entry, parts)
            else:
                for part in parts:
                    result.followed.append((result.tally.rows, part.followed))
                    result.pieces += [part.piece] if part.piece else []
                    result.tally.add(part.tally)
            held_still(result)
        return results


def _stamp(result: FilterResult) -> bool:
    try:
        result.stamp = stamp(result.entry)
    except (OSError, SourceChanged) as fault:
        result.fault = source_finding(result.entry, fault)
        return False
    return True


def held_still(result: FilterResult) -> bool:
    """Whether the table is as it was before it was read. If it is not, that becomes its fault."""
    before = result.stamp
    if _stamp(result) and result.stamp != before:
        result.fault = source_finding(result.entry, SourceChanged())
    return result.fault is None
