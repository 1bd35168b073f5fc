"""Filters many tables at once, with a large one split among the workers."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path

from packager.findings import Finding
from packager.plan.types import PlannedFile
from packager.stage.conditions import KEEP
from packager.stage.row_filter import CompiledRules, RowFilter, Tally
from packager.stage.sources import SourceChanged, Stamp, source_finding, stamp
from packager.tables import WHOLE, Span, TableError, table_format
from packager.workers import Workers

PART_BYTES = 16 << 20
_KEEP_MARKS = bytes(verdict == KEEP for verdict in range(256))


@dataclass
class FilterResult:
    """What became of one table. After a `fault` the tally means nothing."""

    entry: PlannedFile
    tally: Tally = field(default_factory=Tally)
    fault: Finding | None = None
    stamp: Stamp = (0, 0, 0, 0)
    pieces: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class _Part:
    table: int
    entry: PlannedFile
    span: Span
    size: int
    piece: Path | None


@dataclass(frozen=True)
class _FilterPart:
    rules: CompiledRules

    def __call__(self, part: _Part) -> Tally | Finding:
        try:
            with self.rules.open(part.entry) as table:
                row_filter = RowFilter(self.rules, part.entry, table)
                marked = (
                    (block, verdicts.translate(_KEEP_MARKS)) for block, verdicts, _ in row_filter.blocks(part.span)
                )
                if part.piece:
                    with table.piece_writer(part.piece, row_filter.removed, part.span) as write:
                        deque(starmap(write, marked), maxlen=0)
                else:
                    deque(marked, maxlen=0)
                if self.rules.finished and not part.span.start:
                    row_filter.tally.remnants += table.remnants(row_filter.removed, of_rows=bool(part.entry.row_rules))
                return row_filter.tally
        except TableError as fault:
            return fault.finding(part.entry.path)
        except OSError as fault:
            return source_finding(part.entry, fault)


def filter_tables(
    rules: CompiledRules, entries: Sequence[PlannedFile], workers: Workers, scratch: Path | None = None
) -> list[FilterResult]:
    """One result for each entry. With `scratch`, what is kept of each table that ships is written there in pieces."""
    results = [FilterResult(entry) for entry in entries]
    spans = {index: _spans(rules, result, workers) for index, result in enumerate(results)}
    _run(rules, results, spans, workers, scratch)
    # A fault in a split table may come from a cut inside a quoted cell, and its line counts from the cut.
    again = {index: [WHOLE] for index, own in spans.items() if len(own) > 1 and results[index].fault}
    for index in again:
        results[index] = FilterResult(entries[index], stamp=results[index].stamp)
    _run(rules, results, again, workers, scratch)
    for index, result in enumerate(results):
        try:
            if spans[index] and stamp(result.entry) != result.stamp:
                raise SourceChanged
        except (OSError, SourceChanged) as fault:
            result.fault = source_finding(result.entry, fault)
    return results


def _spans(rules: CompiledRules, result: FilterResult, workers: Workers) -> list[Span]:
    entry = result.entry
    try:
        result.stamp = stamp(entry)
        if table_format(entry.path) and (workers.jobs == 1 or entry.size < PART_BYTES):
            return [WHOLE]
        with rules.open(entry) as table:
            return table.spans(PART_BYTES)
    except TableError as fault:
        result.fault = fault.finding(entry.path)
    except (OSError, SourceChanged) as fault:
        result.fault = source_finding(entry, fault)
    return []


def _run(
    rules: CompiledRules,
    results: list[FilterResult],
    spans: dict[int, list[Span]],
    workers: Workers,
    scratch: Path | None,
) -> None:
    parts = [
        _Part(index, entry, span, entry.size // len(own), scratch / f"{index}-{n}" if scratch and entry.ships else None)
        for index, own in spans.items()
        for entry in [results[index].entry]
        for n, span in enumerate(own)
    ]
    if not parts:
        return
    label = "Checking rows" if rules.finished else "Filtering rows"
    tallies = workers.map(_FilterPart(rules), parts, label=label, size=lambda part: part.size)
    for part, tally in zip(parts, tallies, strict=True):
        result = results[part.table]
        if isinstance(tally, Finding):
            result.fault = result.fault or tally
        else:
            result.tally.add(tally)
            result.pieces += [part.piece] if part.piece else []
