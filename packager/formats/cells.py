"""Picks out the columns that `ReadOptions.columns` asks for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from packager.formats.pieces import Cells
from packager.tables.columns import name_key
from packager.tables.values import text_of

_HEADER_ROWS = 30
_BATCH = 50_000

Place = Callable[[int, int, str], str]
"""Gives the location for a row's number, a column's index and the column's name."""


def wanted_as(name: str, wanted: frozenset[str]) -> str | None:
    """The request that a dotted column name answers. A nested column also answers to the end of its name."""
    requests, key = _by_key(wanted), name_key(name)
    while key and key not in requests:
        key = key.partition(".")[2]
    return requests.get(key)


@cache
def _by_key(wanted: frozenset[str]) -> dict[str, str]:
    return {name_key(name): name for name in sorted(wanted)}


class CellPicker:
    """Takes the rows of a sheet. A column starts where one of the first rows holds its name."""

    def __init__(self, wanted: frozenset[str], place: Place, header_rows: int = _HEADER_ROWS) -> None:
        self.wanted, self.place, self.header_rows, self.rows = wanted, place, header_rows, 0
        self.columns: dict[int, tuple[str, str, list[int], list[str]]] = {}

    @property
    def idle(self) -> bool:
        return not self.wanted or (self.rows >= self.header_rows and not self.columns)

    def add(self, number: int, row: Sequence[Any]) -> Iterator[Cells]:
        for index, (_, _, numbers, values) in self.columns.items():
            if index < len(row) and (value := text_of(row[index]).strip()):
                numbers.append(number)
                values.append(value[:-2] if value.endswith(".0") and value[:-2].isdigit() else value)
        self.rows += 1
        if self.rows <= self.header_rows:
            for index, name in enumerate(map(text_of, row)):
                if index not in self.columns and (column := wanted_as(name, self.wanted)):
                    self.columns[index] = (column, name.strip(), [], [])
        if self.rows % _BATCH == 0:
            yield from self.flush()

    def flush(self) -> Iterator[Cells]:
        for index, (column, name, numbers, values) in self.columns.items():
            if values:
                yield Cells(column, values, self._locator(numbers, index, name))
                self.columns[index] = (column, name, [], [])

    def _locator(self, numbers: list[int], index: int, name: str) -> Callable[[int], str]:
        return lambda at: self.place(numbers[at], index, name)


def cells_in_rows(
    rows: Iterable[tuple[int, Sequence[Any]]], wanted: frozenset[str], titles: int = 0
) -> Iterator[Cells]:
    """`titles` are the rows known to stand above the header."""
    picker = CellPicker(wanted, lambda row, _, name: f"row {row}, column {name}", titles + _HEADER_ROWS)
    for number, row in rows:
        if picker.idle:
            return
        yield from picker.add(number, row)
    yield from picker.flush()
