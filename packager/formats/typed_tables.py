"""Tables inside other text: with tabs, Markdown's bars, LaTeX's ampersands, HTML's tags, or lined up with spaces."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from packager.formats.cells import GUESSES, CellPicker, cells_in_rows, is_token, named_as, wanted_as
from packager.formats.pieces import Cells

_DELIMITERS = "\t|│┆&"
_RULE = re.compile(r"[\s|:=+\u2500-\u257f-]*$|\s*\\(?:[a-z]+rule|hline|cline)\b[^&]*$")
_EMPHASIS = re.compile(r"\\[a-z]+\{?|[\\{}`*\"$]")
_NAMES = re.compile(r"[\w\s./%()#@-]{1,2000}")
_FIELDS = (re.compile(r"\S+(?: \S+)*"), re.compile(r"\S+"))
"""Between wide gaps, and between any."""
_DIGIT = re.compile(r"\d")
_MOST_SPAN = 1000


def _picker(wanted: frozenset[str], number: int) -> CellPicker:
    return CellPicker(wanted, lambda at, _, name: f"line {at}, column {name}", 2, f"line {number}")


def typed_cells(lines: Iterable[str], wanted: frozenset[str]) -> Iterator[Cells]:
    """A table is a run of lines of one make. Only its first line can be the header."""
    delimiter, picker, spaced, above = "", None, None, ""
    for number, line in enumerate(lines, 1):
        if _RULE.match(line) and (line.strip() or delimiter != "|"):
            continue
        if delimiter and delimiter in line:
            yield from picker.add(number, _split(line, delimiter)) if picker else ()
            continue
        if spaced and picker and (row := spaced.row(line)) is not None:
            yield from picker.add(number, row)
            continue
        yield from picker.flush() if picker else ()
        header = {mark: _split(line, mark) for mark in _DELIMITERS if mark in line}
        delimiter, picker = next((mark for mark, names in header.items() if sum(map(bool, names)) > 1), ""), None
        spaced = None if delimiter else _Spaced.between(above, line, wanted)
        if spaced:
            picker = _picker(wanted, number)
            yield from picker.add(number - 1, spaced.names)
            yield from picker.add(number, spaced.row(line) or ())
        elif delimiter and any(wanted_as(name, wanted) for name in header[delimiter]):
            picker = _picker(wanted, number)
            yield from picker.add(number, header[delimiter])
        above = "" if picker else line
    yield from picker.flush() if picker else ()


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == "\t":
        return [cell.strip().strip('"') for cell in line.split("\t")]
    line = line.strip().removeprefix("|").removeprefix("│").partition("\\\\")[0]
    return [_EMPHASIS.sub("", cell).strip() for cell in re.split(rf"(?<!\\)[{delimiter}]", line)]


class _Spaced:
    """Columns as pandas and R print them, or as one space parts them."""

    def __init__(self, header: str, fields: re.Pattern[str]) -> None:
        self.fields, self.spans = fields, [match.span() for match in fields.finditer(header)]
        self.names = [header[start:end] for start, end in self.spans]
        self.is_aligned = "  " in header.rstrip()

    @classmethod
    def between(cls, header: str, line: str, wanted: frozenset[str]) -> "_Spaced | None":
        """If `line` is the first row under `header`. Two lines of prose seldom put an id under its name."""
        if not _NAMES.fullmatch(header) or not _DIGIT.search(line):
            return None
        for fields in _FIELDS:
            if any(named_as(name, wanted) for name in fields.findall(header)):
                table = cls(header, fields)
                row = table.row(line) or ()
                picked = [value for name, value in zip(table.names, row, strict=False) if named_as(name, wanted)]
                if any(map(is_token, picked)) or (picked and len(fields.findall(header)) > 1 and fields is _FIELDS[0]):
                    return table
        return None

    def row(self, line: str) -> list[str] | None:
        if not line.strip(" .\r\n"):
            return []  # pandas leaves rows out
        if not _DIGIT.search(line):
            return None
        for cells in (self.fields.findall(line), line.split()):
            # pandas and R give the row labels no header.
            if len(cells) == len(self.names) + 1 and self.is_aligned and self.spans[0][0] and line[0].strip():
                return list(cells[1:])
            if len(cells) == len(self.names):
                return list(cells)
        words = list(_FIELDS[1].finditer(line)) if self.is_aligned else []
        under = [next((w[0] for w in words if start == w.start() or end == w.end()), "") for start, end in self.spans]
        return under if sum(map(bool, under)) > max(1, len(under) // 2) else None


def listed_cells(lines: Iterable[str], wanted: frozenset[str]) -> Iterator[Cells]:
    """A file of nothing but rows without a header, such as a list of a split's cases."""
    rows = ((number, line.split()) for number, line in enumerate(lines, 1) if not line.startswith("#"))
    return cells_in_rows(((number, row) for number, row in rows if row), wanted & GUESSES)


def html_cells(chunks: Iterable[bytes], wanted: frozenset[str]) -> Iterator[Cells]:
    from lxml import etree

    tables = _HtmlTables(wanted)
    parser: Any = etree.HTMLParser(target=tables, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    for chunk in chunks:
        parser.feed(chunk)
        yield from tables.found
        tables.found.clear()
    parser.close()
    yield from tables.found


class _HtmlTable:
    def __init__(self, wanted: frozenset[str], name: str) -> None:
        self.picker = CellPicker(wanted, lambda row, _, column: f"{name}, row {row}, column {column}", table=name)
        self.number = 0
        self.row: dict[int, list[str]] = {}
        self.cell: list[str] = []
        self.column = 0
        self.reaching: dict[int, tuple[int, list[str]]] = {}
        """By column, the cell that spans further rows, and the last of them."""

    def open_cell(self, attributes: dict[str, str]) -> None:
        wide, tall = (re.match(r"[0-9]{1,4}", attributes.get(key) or "") for key in ("colspan", "rowspan"))
        while self.column in self.row:
            self.column += 1
        self.row[self.column] = self.cell = []
        if tall:
            self.reaching[self.column] = (self.number + int(tall[0]), self.cell)
        self.column += min(int(wide[0]), _MOST_SPAN) if wide else 1

    def end_row(self) -> Iterable[Cells]:
        width = 0 if self.picker.idle else min(max(self.row, default=-1) + 1, 16 * _MOST_SPAN)
        row = [" ".join("".join(self.row.get(index, ())).split()) for index in range(width)]
        self.number, self.column, self.cell = self.number + 1, 0, []
        self.row = {index: cell for index, (last, cell) in self.reaching.items() if last > self.number}
        return self.picker.add(self.number, row) if row else ()


class _HtmlTables:
    """Takes the parser's events."""

    def __init__(self, wanted: frozenset[str]) -> None:
        self.wanted, self.count = wanted, 0
        self.open: list[_HtmlTable] = []
        self.found: list[Cells] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table":
            self.count += 1
            self.open.append(_HtmlTable(self.wanted, f"table {self.count}"))
        elif self.open and tag in ("td", "th"):
            self.open[-1].open_cell(attributes)

    def data(self, text: str) -> None:
        if self.open:
            self.open[-1].cell.append(text)

    def end(self, tag: str) -> None:
        if self.open and tag in ("tr", "thead", "table") and (self.open[-1].column or tag == "tr"):
            self.found += self.open[-1].end_row()
        if self.open and tag == "table":
            self.found += self.open.pop().picker.flush()

    def close(self) -> None:
        while self.open:
            self.end("table")
