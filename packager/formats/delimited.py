"""CSV and its kin. The stored bytes are searched; cells are parsed only for columns that were asked for."""

import csv
import io
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain, islice

from packager.formats.blocks import Block, Ruler
from packager.formats.cells import cells_in_rows
from packager.formats.pieces import Cells, Kind
from packager.formats.source import Output, Source, past_limit
from packager.formats.text import whole_text
from packager.tables.dialect import Layout, read_layout
from packager.tables.registry import CSV, table_format

_SAMPLE_BYTES = 1 << 16

_Position = tuple[int, int, int, bool]
"""Line, record, column, and whether a quote is open."""


class Delimited(Ruler[_Position]):
    start = (1, 0, 0, False)

    def __init__(self, source: Source) -> None:
        self.source, self._head = source, source.at(0, _SAMPLE_BYTES)
        self.newline = b"\r" if b"\r" in self._head and b"\n" not in self._head else b"\n"
        if source.size > len(self._head):
            # A place may be asked for after the stream is closed.
            self.layout = self._layout(partial(source.at, 0))

    @cached_property
    def layout(self) -> Layout:
        return self._layout(lambda _: self._head)

    def _layout(self, head_of: Callable[[int], bytes]) -> Layout:
        """As the row filter finds it. Where the filter would refuse the rows, they are still read here."""
        usual = (table_format(self.source.name) or CSV).delimiter or CSV.delimiter
        return read_layout(head_of, usual, self.source.options.columns) or Layout(usual)

    def step(self, state: _Position, data: bytes, begin: int, end: int) -> _Position:
        line, record, column, quoted = state
        parts = data[begin:end].split(b'"')
        unquoted = b"".join(parts[quoted::2])
        records = unquoted.count(self.newline)
        column = (0 if records else column) + unquoted.rpartition(self.newline)[2].count(self.layout.delimiter.encode())
        line += records + b"".join(parts[not quoted :: 2]).count(self.newline)
        return line, record + records, column, quoted ^ (len(parts) % 2 == 0)

    def describe(self, state: _Position, block: Block, offset: int) -> str:
        line, record, column, _ = state
        header, names = self.layout.title_records, self.layout.header
        if record <= header:
            return f"header (line {line})"
        name = names[column].strip() if column < len(names) else ""
        return f"row {record - header}, column {name or column + 1} (line {line})"

    def cells(self) -> Iterator[Cells]:
        above = self.layout.title_records
        rows = csv.reader(lines_of(self.source), delimiter=self.layout.delimiter)
        titles, first = list(islice(rows, above)), list(islice(rows, 2))
        # R gives the column of row names no header cell.
        if len(first) == 2 and len(first[1]) == len(first[0]) + 1 > 2 and first[1][-1] and all(first[0]):
            first[0].insert(0, "")
        return cells_in_rows(enumerate(chain(titles, first, rows), -above), self.source.options.columns, above)


def read_delimited(source: Source) -> Output:
    table = Delimited(source)
    yield from whole_text(source, Kind.ROWS, table)
    if source.options.columns:
        yield from table.cells()


def lines_of(source: Source) -> Iterator[str]:
    longest = source.options.limits.line_bytes
    text = io.TextIOWrapper(source.window(), "utf-8-sig", "replace", newline="")
    while line := text.readline(longest + 1):
        if len(line) > longest:
            raise past_limit("line_bytes", f"A row is longer than {longest:,} bytes")
        yield line
