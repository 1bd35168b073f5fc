"""Spreadsheet cells, whatever file they come from."""

from collections.abc import Iterable, Iterator

from packager.formats.cells import CellPicker
from packager.formats.pieces import Cells, Kind
from packager.formats.source import Output, Source
from packager.formats.text import joined
from packager.tables.xlsx_formulas import column_letters


def read_sheet(source: Source, name: str, rows: Iterable[tuple[int, dict[int, str]]]) -> Output:
    """Takes each row's number and its cells by column index."""

    def place(row: int, column: int, _name: str = "") -> str:
        return f"sheet {name}, cell {column_letters(column)}{row}"

    picker, picked = CellPicker(source.options.columns, place, table=name), list[Cells]()

    def cells() -> Iterator[tuple[tuple[int, int], str]]:
        for number, row in rows:
            if row and not picker.idle:
                picked.extend(picker.add(number, [row.get(index) for index in range(max(row) + 1)]))
            yield from (((number, column), value) for column, value in row.items() if value)

    for item in joined(source, cells(), Kind.ROWS, lambda key: place(*key)):
        yield item
        yield from picked
        picked.clear()
    yield from picker.flush()
