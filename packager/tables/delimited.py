"""CSV and TSV. Each row keeps the text that it was read from, so what is kept is written as it was."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

from packager.tables.base import WHOLE, Block, Row, Span, TableError, Write
from packager.tables.columns import Shifted, name_key
from packager.tables.dialect import (
    DELIMITERS,
    MOST_HEAD_BYTES,
    distinct_names,
    read_layout,
    require_same_order,
    split_lines,
)
from packager.tables.registry import CSV, TSV
from packager.tables.streams import Lines, Source, TextTable, decoded, encoded, with_gaps

_QUOTE_REMEDY = 'Close the quote, or write the table with a CSV library, which doubles a `"` inside a cell.'


@dataclass
class _Rows(Block):
    table: "DelimitedTable"
    cells: list[list[str]] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    gaps: dict[int, list[str]] = field(default_factory=dict)
    """The blank lines before the row with this index."""
    several_lines: dict[int, int] = field(default_factory=dict)
    """The first line of each row that has more than one."""

    def __post_init__(self) -> None:
        self.count = len(self.cells)

    def rows(self) -> list[Row]:
        names = self.table.columns
        rows: list[Row] = [dict(zip(names, cells, strict=False)) for cells in self.cells]
        for index in self.short:
            rows[index] = dict.fromkeys(names, "") | rows[index]
        return rows

    def has(self, column: str) -> bool:
        return bool(self.table.positions(column))

    def values(self, column: str) -> list[Any]:
        found = [self._at(position) for position in self.table.positions(column)]
        if len(found) > 1:
            return [list(cells) for cells in zip(*found, strict=True)]
        return found[0] if found else [None] * self.count

    def stored_text(self, marks: bytes) -> bytes:
        return encoded("".join(compress(self.texts, marks)))

    def columns(self) -> list[list[str]]:
        """Short rows are filled up with empty cells."""
        width = len(self.table.header)
        for index in self.short:
            self.cells[index] += [""] * (width - len(self.cells[index]))
        return [list(map(itemgetter(position), self.cells)) for position in range(width)]

    def _at(self, position: int) -> list[Any]:
        if not self.short:
            return list(map(itemgetter(position), self.cells))
        values: list[Any] = [cells[position] if position < len(cells) else None for cells in self.cells]
        for index in self.short:
            cells = self.cells[index]
            earliest = max(0, position - (len(self.table.header) - len(cells)))
            values[index] = Shifted(values[index], tuple(cells[earliest:position]))
        return values

    def swallowed(self) -> tuple[Block, list[tuple[int, int]]] | None:
        delimiter, width = self.table.layout.delimiter, self.table.layout.width
        found, places = list[list[str]](), list[tuple[int, int]]()
        for index, first in self.several_lines.items():
            later = [pair for pair in enumerate(split_lines(self.texts[index]), first) if pair[1].strip()][1:]
            # In prose a space follows each comma.
            cut = [
                (number, cells)
                for number, line in later
                if line.count(delimiter) - line.count(delimiter + " ") >= max(width - 1, 1)
                and len(cells := next(csv.reader([line], delimiter=delimiter))) == width
            ]
            if len(cut) * 2 >= len(later):
                found += ([cell.rstrip('"') for cell in cells] for _, cells in cut)
                places += ((index, number) for number, _ in cut)
        return (_Rows(self.table, found), places) if found else None


class _BareRows(_Rows):
    """Full rows without a quote. Their cells lie in one list, since a list for each row costs most of the time."""

    def __init__(self, table: "DelimitedTable", flat: list[str], lines: list[str], ending: str) -> None:
        self.table, self.texts, self.gaps, self.several_lines = table, lines, {}, {}
        self.count, self.ending, self._flat = len(lines), ending, flat

    @cached_property
    def cells(self) -> list[list[str]]:  # type: ignore[override]
        return list(map(list, zip(*self.columns(), strict=True)))

    def columns(self) -> list[list[str]]:
        return list(map(self._at, range(len(self.table.header))))

    def _at(self, position: int) -> list[Any]:
        return self._flat[position :: len(self.table.header)]


class DelimitedTable(TextTable):
    ends_with_any_row = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        most = min(source.limits.line_bytes, MOST_HEAD_BYTES)
        if (layout := read_layout(source.head, source.format.delimiter, source.expected, most)) is None:
            message = f"No header ends within the first {most:,} bytes."
            raise TableError(message, "line 1", remedy="Start the table with its header.")
        self.layout = layout
        self.header = self.layout.header
        """The names as they are written, which may be empty or repeated."""
        self.format = TSV if self.layout.delimiter == TSV.delimiter else CSV
        self.dialect = replace(source.dialect, delimiter=self.layout.delimiter, title_lines=self.layout.title_lines)
        self.columns = distinct_names(self.header)
        self._keys = [name_key(name) for name in self.header]
        spellings = {form for name in self.header if name for form in (name, name.lower(), name.upper(), name.title())}
        self._header_words = spellings | {"\ufeff" + form for form in spellings}
        self._top: list[str] = []
        self._spaced_quote = re.compile(rf'(?:^|{re.escape(layout.delimiter)}) +"(?!")').search

    def positions(self, column: str) -> list[int]:
        wanted = name_key(column)
        return [index for index, key in enumerate(self._keys) if wanted in (key, name_key(self.columns[index]))]

    def has(self, column: str) -> bool | None:
        return bool(self.positions(column)) if self.header else None

    def row_start(self, window: bytes) -> int | None:
        """A guess. A cut inside a quoted cell leaves the span before it with an open quote, which is an error."""
        lines, offset = window.splitlines(keepends=True)[:-1], 0
        for index, line in enumerate(lines[:200], 1):
            offset += len(line)
            reader = csv.reader(map(decoded, lines[index:]), delimiter=self.layout.delimiter, strict=True)
            try:
                if {len(cells) for cells in islice(filter(None, reader), 4)} == {self.layout.width}:
                    return offset
            except csv.Error:
                continue
        return None

    def blocks(self, columns: Sequence[str] | None = None, span: Span = WHOLE) -> Iterator[Block]:
        above = 0 if span.start else self.layout.title_lines + self.layout.header_lines
        self._top, self.empty_rows = [], 0
        with self.source.reading(span) as read:
            stream, unused = Lines(read, self.source), b""
            while not stream.ended:
                lines = split_lines(decoded(stream.take(unused, b'"' if unused else b"")))
                if top := lines[: above - len(self._top)]:
                    self._top += top
                    stream.line += len(top)
                    del lines[: len(top)]
                if len(self._top) < above:
                    continue
                block, used = self._block(lines, stream)
                stream.line += used
                unused = encoded("".join(lines[used:]))
                stream.require_short(len(unused), stream.line)
                yield block
            if unused:
                raise _open_quote(stream.line)
            if len(self._top) < above:
                raise TableError("The header is cut off.", f"line {stream.line}")
            if self.layout.header_lines > 1:
                self._require_closed(self._top[self.layout.title_lines :], self.layout.title_lines + 1)

    def _block(self, lines: list[str], stream: Lines) -> tuple[_Rows, int]:
        """The complete records in these lines, and how many lines they take."""
        if bare := self._bare_block(lines):
            return bare, len(lines)
        # The added line is a record of its own unless a quote is still open, so the last record is never a row.
        cells = list(csv.reader([*lines, "\n"], delimiter=self.layout.delimiter))[:-1]
        width = len(self.header)
        if len(cells) == len(lines) and set(map(len, cells)) == {width} and width == self.layout.width:
            starts = set(map(itemgetter(0), cells))
            if (
                not any(self._is_cut_quote(line) for line in lines if ' "' in line)
                and max(map(len, lines)) * 4 <= self.source.limits.line_bytes
                and (all(map(str.strip, starts)) or all(any(map(str.strip, row)) for row in cells))
                and self._header_words.isdisjoint(starts)
                and (width < 2 or self._header_words.isdisjoint(map(itemgetter(1), cells)))
            ):
                return _Rows(self, cells, lines), len(lines)
        return self._uneven_block(lines, len(cells), stream)

    def _bare_block(self, lines: list[str]) -> _BareRows | None:
        text, delimiter, width = "".join(lines), self.layout.delimiter, len(self.header)
        if '"' in text or width < 2 or width != self.layout.width or len(text) * 4 > self.source.limits.line_bytes:
            return None
        ending = "\r\n" if "\r" in text else "\n"
        if text.count(ending) != len(lines) or set(map(str.count, lines, repeat(delimiter))) != {width - 1}:
            return None
        flat = text.replace(ending, delimiter).split(delimiter)
        flat.pop()
        firsts, seconds = flat[::width], flat[1::width]
        is_plain = all(map(str.strip, firsts)) and all(map(self._header_words.isdisjoint, (firsts, seconds)))
        return _BareRows(self, flat, lines, ending) if is_plain else None

    def _uneven_block(self, lines: list[str], records: int, stream: Lines) -> tuple[_Rows, int]:
        block, short, start = _Rows(self), [], 0
        reader = csv.reader(lines, delimiter=self.layout.delimiter)
        for cells in islice(reader, records):
            own, line, start = lines[start : reader.line_num], stream.line + start, reader.line_num
            text, index = "".join(own), len(block.cells)
            stream.require_short(len(text) if text.isascii() else len(encoded(text)), line)
            if not any(map(str.strip, cells)):
                if len(cells) > 1 or text.strip():
                    self.empty_rows += 1
                else:
                    block.gaps.setdefault(index, []).append(text)
                continue
            if len(own) > 1:
                self._require_closed(own, line)
                block.several_lines[index] = line
            if ' "' in text and self._is_cut_quote(text):
                message = "A quote opens after a space, where it opens no cell, so the quoted text is read as several."
                raise TableError(message, f"line {line}", remedy="Delete the spaces between separators and quotes.")
            self._require_aligned(cells, line)
            if len(cells) < len(self.header):
                short.append(index)
            block.cells.append(cells)
            block.texts.append(text)
        block.count, block.short = len(block.cells), short
        return block, start

    def _is_cut_quote(self, text: str) -> bool:
        """As in `1, "Doe, Jane"`. In a row that lacks a cell too, only this tells that a cell was cut in half."""
        if not self._spaced_quote(text):
            return False
        lines = split_lines(text)
        plain, meant = (
            next(csv.reader(lines, delimiter=self.layout.delimiter, skipinitialspace=skip)) for skip in (False, True)
        )
        # A lone quote in a full row is a mark for inches, and in a short one it runs on into the next line.
        return len(plain) < len(self.header) if text.count('"') % 2 else len(plain) != len(meant)

    def _require_closed(self, lines: list[str], line: int) -> None:
        """A stray quote is harmless within one line. Across lines it may have swallowed rows."""
        try:
            list(csv.reader(lines, delimiter=self.layout.delimiter, strict=True))
        except csv.Error:
            raise _open_quote(line) from None

    def _require_aligned(self, cells: list[str], line: int) -> None:
        width = len(self.header)
        if len(cells) > self.layout.width or any(map(str.strip, cells[width:])):
            raise TableError(
                f"The row has {len(cells)} cells and the header has {width}, so its cells cannot be named.",
                f"line {line}",
                remedy=f"Quote each cell that holds {self.layout.delimiter!r}, and give every column a header.",
            )
        if not self._header_words.isdisjoint(cells[:2]):
            require_same_order(cells, self._keys, f"line {line}")

    @contextmanager
    def piece_writer(self, piece: Path, removed: Sequence[str], span: Span = WHOLE) -> Iterator[Write]:
        positions = {position for column in removed for position in self.positions(column)}
        narrow, started = self._narrower(positions), False

        def write_block(block: Block, keep: bytes) -> None:
            nonlocal started
            rows = cast(_Rows, block)
            if not started and self._top:
                titles, header = self._top[: self.layout.title_lines], self._top[self.layout.title_lines :]
                write(encoded("".join(titles) + (narrow or str)("".join(header))))
            started = True
            if not positions or (text := self._narrowed_at_once(rows, keep, positions)) is None:
                kept = compress(rows.texts, keep)
                text = "".join(with_gaps(map(narrow, kept) if narrow else kept, keep, rows.gaps))
            write(encoded(text))

        with self.source.writing(piece, span) as write:
            yield write_block

    def _narrowed_at_once(self, rows: _Rows, keep: bytes, positions: set[int]) -> str | None:
        """Without quotes a cell is its own text, so a regular block needs no second look at each row."""
        stays = [position for position in range(len(self.header)) if position not in positions]
        if not isinstance(rows, _BareRows) or len(stays) < 2:
            return None
        columns = rows.columns()
        kept = compress(zip(*(columns[position] for position in stays), strict=True), keep)
        return rows.ending.join([*map(self.layout.delimiter.join, kept), ""])

    def _narrower(self, positions: set[int]) -> Callable[[str], str] | None:
        """Takes cells out of a row's text. The others keep their quotes and spaces."""
        if not positions:
            return None
        if len(positions) == len(self.header):
            raise TableError("The rules remove every column of the table.", rule="policy.no_columns_left")
        delimiter, mark = self.layout.delimiter, re.escape(self.layout.delimiter)
        written_cells = re.compile(f'((?:"[^"]*+(?:""[^"]*+)*+")?+[^{mark}]*+){mark}').findall
        stays = [position not in positions for position in range(self.layout.width)]
        alone = sum(stays) == 1

        def narrow(text: str) -> str:
            body = text.rstrip("\r\n")
            cells = written_cells(body + delimiter) if '"' in body else body.split(delimiter)
            left = delimiter.join(compress(cells, stays))
            # Without quotes, an empty row would be a blank line, and a lone cell could pass for several.
            if not left or (alone and left[0] != '"' and any(other in left for other in DELIMITERS)):
                left = '"' + left.replace('"', '""') + '"'
            return left + text[len(body) :]

        return narrow


def _open_quote(line: int) -> TableError:
    return TableError("A quote opens in this row and is not closed properly.", f"line {line}", remedy=_QUOTE_REMEDY)
