"""Reads one column's values in the withheld rows of some tables."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, NamedTuple

from packager.core.selectors import leads_to
from packager.findings import Finding
from packager.plan.types import Action, PlannedFile
from packager.registry.project import Project
from packager.runtime.cache import Cache, memoize
from packager.runtime.workers import Workers
from packager.stage.row_filter import CompiledRules, RowFilter, paths_of, reaches
from packager.stage.rule_inputs import RuleInputs, rule_inputs
from packager.stage.sources import source_finding
from packager.tables import Block, Span, Table, TableError
from packager.tables.scan import Consumer, TableScan, scan_table
from packager.tables.values import is_blank, list_items, other_spellings, texts_of


class Reading(NamedTuple):
    entry: PlannedFile
    """With only the rules that bear on the rows at `records`."""
    records: tuple[str, ...]
    column: str
    of_files: bool
    """The values are names of files, and those of the kept rows are wanted too."""

    @property
    def size(self) -> int:
        return self.entry.size


def reading_of(
    project: Project, entry: PlannedFile, records: tuple[str, ...], column: str, *, of_files: bool = False
) -> Reading:
    def bears(own: Sequence[str]) -> bool:
        return any(leads_to(outer, inner) for outer in paths_of(own) for inner in paths_of(records))

    rules = {ref: project.assets[ref.asset].rows[ref.index].records for ref in entry.row_rules}
    if entry.action is Action.WITHHOLD:
        records, rules = records or tuple(dict.fromkeys(path for own in rules.values() for path in own)), {}
    row_rules = tuple(ref for ref, own in rules.items() if bears(own))
    return Reading(replace(entry.as_input(), row_rules=row_rules, column_rules=()), records, column, of_files)


@dataclass
class Values:
    withheld: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    rows: int = 0
    has_column: bool = False
    fault: Finding | None = None


class _Gatherer(Consumer):
    def __init__(self, reading: Reading, table: Table, row_filter: RowFilter) -> None:
        self._reading, self._delimiter, self._filter = reading, table.dialect.delimiter, row_filter
        self.columns = [reading.column]
        self._withheld: dict[str, None] = {}
        self._kept: dict[str, None] = {}
        self._rows, self._has_column = 0, False

    def take(self, block: Block, first: int) -> None:
        entry, records, column, of_files = self._reading
        if records and not reaches(records, block):
            return
        self._rows += block.count
        self._has_column = self._has_column or block.has(column)
        values, is_whole = block.values(column), entry.action is Action.WITHHOLD
        self._withheld |= dict.fromkeys(self._texts(values if is_whole else compress(values, self._filter.verdicts)))
        if of_files and not is_whole:
            self._kept |= dict.fromkeys(self._texts(compress(values, self._filter.kept)))

    def _texts(self, values: Iterable[Any]) -> Iterator[str]:
        for cell in (text for value in values for text in texts_of(value)):
            items = list_items(cell)
            for text in [cell] if items is None else items:
                if text.strip() and not is_blank(text, self._delimiter):
                    spellings = [text, *other_spellings(text, self._delimiter)]
                    yield from spellings[-1:] if self._reading.of_files else spellings

    def values(self) -> Values:
        return Values(list(self._withheld), list(self._kept), self._rows, self._has_column)


@dataclass(frozen=True)
class _Gathering(TableScan[Reading, Values]):
    rules: CompiledRules

    def open(self, item: Reading) -> AbstractContextManager[Table]:
        return self.rules.open(item.entry, [item.column], item.records)

    def read(self, item: Reading, table: Table, span: Span) -> Values:
        row_filter = RowFilter(self.rules, item.entry, table)
        scan_table(table, [row_filter, gatherer := _Gatherer(item, table, row_filter)], span)
        return gatherer.values()


def withheld_values(project: Project, readings: Sequence[Reading], workers: Workers, cache: Cache) -> list[Values]:
    gather = memoize(_gathered, cache, lambda values: values.fault is None)
    return gather(readings, rule_inputs(project, repairing=False), workers)


def _gathered(readings: Sequence[Reading], inputs: RuleInputs, workers: Workers) -> list[Values]:
    scanned = _Gathering(CompiledRules(inputs.project)).run(readings, workers, "Following withheld rows")
    return [_joined(reading.entry, parts) for reading, parts in zip(readings, scanned, strict=True)]


def _joined(entry: PlannedFile, parts: list[Values] | TableError | OSError) -> Values:
    if isinstance(parts, TableError):
        return Values(fault=parts.finding(entry.path))
    if isinstance(parts, OSError):
        return Values(fault=source_finding(entry, parts))
    return Values(
        list(dict.fromkeys(text for part in parts for text in part.withheld)),
        list(dict.fromkeys(text for part in parts for text in part.kept)),
        sum(part.rows for part in parts),
        any(part.has_column for part in parts),
    )
