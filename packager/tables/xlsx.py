"""Excel workbooks. A new one is written from the kept cells and their styles, since any other part may quote a row."""

import re
import zipfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from packager.core.wording import counted, listed
from packager.tables.base import TableError, refusal, removed_from
from packager.tables.columns import name_key
from packager.tables.dialect import header_among, require_same_order
from packager.tables.parts import Header, PartedTable
from packager.tables.streams import Source
from packager.tables.values import text_of
from packager.tables.xlsx_formulas import FOREIGN, column_letters, unescaped
from packager.tables.xlsx_package import MAIN, RELATIONS, Cell, Layout, Line, Workbook
from packager.tables.zipped import add_file, open_zip

_SAMPLE_ROWS = 200
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.{}+xml"
_WITHOUT_ROWS = re.compile(
    r"(?i).*/|.*\.(?:rels|psmdcp)|\[Content_Types\]\.xml|(?:docProps|docMetadata|customXml)/.*"
    r"|.*/(?:calcChain\.xml|metadata\.xml|(?:printerSettings|persons|theme)/.*)"
)
_OTHER_PARTS = {
    "chart": "charts",
    "comment": "comments",
    "pivot": "pivot tables",
    "media/": "pictures",
    "tables/": "table definitions",
    "externallink": "links to other workbooks",
    "drawing": "drawings",
}


class _Shape(NamedTuple):
    layout: Layout
    header_row: int
    header: Header
    names: list[str]


class XlsxTable(PartedTable):
    noun = "sheet"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        with source.open() as stream:
            if stream.read(4) == b"\xd0\xcf\x11\xe0":
                message = "The workbook has a password, or it is an Excel 97 file."
                raise refusal(message, "Save it as `Excel Workbook (.xlsx)`, without a password.")
        with ExitStack() as stack:
            self._book = Workbook(stack.enter_context(open_zip(source)))
            self._stack = stack.pop_all()
        self.names = list(self._book.sheets)
        self._shape = cache(self._shape_of)

    def close(self) -> None:
        self._stack.close()

    def _lines(self, name: str, layout: Layout) -> Iterator[Line]:
        with self._book.reading(self.label(name)):
            yield from self._book.lines(name, layout)

    def _values(self, line: Line, width: int) -> list[Any]:
        values = [None] * max(width, max(line.cells) + 1)
        for column, cell in line.cells.items():
            values[column] = self._book.value(cell)
        return values

    def _shape_of(self, name: str) -> _Shape:
        with self._book.reading(self.label(name)):
            layout = self._book.layout(name)
            if not (lines := list(islice(self._lines(name, layout), _SAMPLE_ROWS))):
                return _Shape(layout, 0, Header([]), [])
            width = 1 + max(at for line in lines for at, cell in line.cells.items() if cell.text or cell.formula)
            rows = {line.number: list(map(text_of, self._values(line, width)[:width])) for line in lines}
        number = header_among(rows, self.source.expected)
        return _Shape(layout, number, Header(rows[number]), rows[number])

    def header(self, name: str) -> Header:
        return self._shape(name).header

    def cells(self, name: str) -> Iterator[Sequence[Any]]:
        shape = self._shape(name)
        keys = list(map(name_key, shape.names))
        words = {form for word in shape.names if word for form in (word, word.lower(), word.upper(), word.title())}
        for line in self._lines(name, shape.layout):
            if line.number > shape.header_row:
                values = self._values(line, len(keys))
                if not words.isdisjoint(values):
                    require_same_order(list(map(text_of, values)), keys, f"{self.label(name)}, row {line.number}")
                yield values

    def comments(self) -> Iterator[tuple[int, str, str]]:
        with self._book.reading():
            comments = {name: self._book.comments(name) for name in self.reached}
        before = 0
        for name in self.reached if any(comments.values()) else ():
            shape = self._shape(name)
            numbers = (line.number for line in self._lines(name, shape.layout) if line.number > shape.header_row)
            rows = {number: row for row, number in enumerate(numbers, before + 1)}
            before += len(rows)
            for area, text in comments[name].items():
                if area.top in rows:
                    yield rows[area.top], "".join(shape.names[area.left : area.left + 1]), unescaped(text)

    def _extras(self) -> list[str]:
        """What it holds beside cells and their looks."""
        book = self._book
        found = {extra for name in self.names for extra in self._shape(name).layout.extras}
        known = {book.main, book.part("styles"), book.part("sharedStrings"), *(s.part for s in book.sheets.values())}
        for part in book.archive.namelist():
            if part not in known and not _WITHOUT_ROWS.fullmatch(part):
                found.add(next((what for word, what in _OTHER_PARTS.items() if word in part.lower()), "other parts"))
        return sorted(found | ({"defined names"} if book.defined else set()))

    def remnants(self, removed: Sequence[str], *, of_rows: bool) -> Iterator[str]:
        if extras := self._extras():
            yield f"The workbook has {listed(extras)}, which may quote withheld cells."
        for name in self.names:
            cells = (cell for line in self._lines(name, self._shape(name).layout) for cell in line.cells.values())
            if foreign := sum(cell.formula == FOREIGN and bool(cell.text) for cell in cells):
                yield f"The {self.label(name)} stores the results of formulas that read other rows ({foreign:,})."
        with self._book.reading():
            if unused := sum(
                bool(text) and n not in self._book.used_strings for n, text in enumerate(self._book.strings)
            ):
                yield f"The workbook has shared strings that no cell uses ({unused:,})."

    def rewrite(self, target: Path, marks: BinaryIO, removed: Sequence[str]) -> None:
        loses = any(map(self.has, removed)) or any(b"\0" in some for some in iter(partial(marks.read, 1 << 20), b""))
        marks.seek(0)
        with TemporaryDirectory(dir=target.parent) as scratch, zipfile.ZipFile(target, "w") as archive:

            def add(name: str, texts: Iterable[str]) -> None:
                with (file := Path(scratch, "part")).open("w", encoding="utf-8", newline="") as stream:
                    stream.write('<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n')
                    stream.writelines(texts)
                add_file(archive, name, file)

            with self._book.reading():
                for name, text in _frame(self._book).items():
                    add(name, [text])
            for number, name in enumerate(self.names, 1):
                add(f"xl/worksheets/sheet{number}.xml", self._sheet(name, marks, removed, loses=loses))
        if extras := self._extras():
            self.note(f"The filtered workbook lacks its {listed(extras)}, which may quote withheld cells.")

    def _sheet(self, name: str, marks: BinaryIO, removed: Sequence[str], *, loses: bool) -> Iterator[str]:
        shape, is_ruled = self._shape(name), name in self.reached
        lost = shape.header.positions(*removed_from(removed, self.records_of(name))) if is_ruled else []
        if lost and not any(word for at, word in enumerate(shape.names) if at not in lost):
            raise TableError(f"The rules remove every column of the {self.label(name)}.", rule="policy.no_columns_left")
        # The rules have judged the values of the columns that they test.
        judged = set(shape.header.positions(*self.source.expected) if is_ruled else ())
        withheld, emptied, first = 0, 0, ""
        yield f'<worksheet xmlns="{MAIN}">{_looks(shape.layout, lost)}<sheetData>'
        for line in self._lines(name, shape.layout):
            if is_ruled and line.number > shape.header_row and marks.read(1) != b"\1":
                withheld += 1
                continue
            is_title = line.number < shape.header_row and sum(bool(cell.text) for cell in line.cells.values()) == 1
            own = [] if is_title and not any(cell.formula for cell in line.cells.values()) else lost
            trusted = set(line.cells) if line.number == shape.header_row or not loses else judged
            cells, blanked = _safe_cells(line.cells, own, trusted)
            if blanked:
                emptied, first = emptied + len(blanked), first or f"{column_letters(min(blanked))}{line.number}"
            number = line.number - withheld
            texts = (_cell(cell, column, number, own) for column, cell in cells.items())
            yield f'<row r="{number}"{_attributes(line.looks)}>{"".join(texts)}</row>'
        yield "</sheetData></worksheet>"
        if emptied:
            self.note(
                f"In the {self.label(name)}, {counted(emptied, 'cell')} from {first} on had a formula that reads other "
                "rows or a removed column, and will be empty."
            )


def _safe_cells(cells: dict[int, Cell], lost: Sequence[int], trusted: set[int]) -> tuple[dict[int, Cell], set[int]]:
    """The cells that stay, and the columns of those that lose their result. A `trusted` one loses its formula alone."""
    formulas = {at: cell.formula for at, cell in cells.items() if cell.formula and at not in lost}
    if not formulas and not lost:
        return cells, set()
    unsafe, cut = set(lost), set[int]()
    while more := {
        at for at, own in formulas.items() if at not in cut and (own == FOREIGN or not unsafe.isdisjoint(own.columns()))
    }:
        cut |= more
        unsafe |= more - trusted
    stays = {at: cell for at, cell in cells.items() if at not in lost}
    stays |= {at: cells[at]._replace(formula=None, text=None if at in unsafe else cells[at].text) for at in cut}
    return stays, {at for at in cut if stays[at].text is None}


def _cell(cell: Cell, column: int, row: int, lost: Sequence[int]) -> str:
    def place(at: int) -> int:
        return at - bisect_left(lost, at)

    start = f'<c r="{column_letters(place(column))}{row}"' + (
        "" if cell.style == "0" else f" s={quoteattr(cell.style)}"
    )
    formula = f"<f>{escape(cell.formula.written(row, place))}</f>" if cell.formula else ""
    if cell.text is None:
        return f"{start}>{formula}</c>"
    text = escape(cell.text, {"\r": "&#13;"})
    if cell.kind == "str" and not formula:
        return f'{start} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    return f"{start}{'' if cell.kind == 'n' else f' t={quoteattr(cell.kind)}'}>{formula}<v>{text}</v></c>"


def _attributes(values: Mapping[str, object]) -> str:
    return "".join(f" {key}={quoteattr(str(value))}" for key, value in values.items())


def _looks(layout: Layout, lost: Sequence[int]) -> str:
    """Frozen rows, and the columns' widths."""
    pane = f'<pane ySplit="{layout.frozen_rows}" topLeftCell="A{layout.frozen_rows + 1}" state="frozen"/>'
    view = f'<sheetViews><sheetView workbookViewId="0">{pane}</sheetView></sheetViews>' if layout.frozen_rows else ""
    columns = ""
    for first, last, looks in layout.widths:
        first, last = first - bisect_left(lost, first - 1), last - bisect_left(lost, last)
        columns += f'<col min="{first}" max="{last}"{_attributes(looks)}/>' if first <= last else ""
    return view + (columns and f"<cols>{columns}</cols>")


def _frame(book: Workbook) -> dict[str, str]:
    """Every part but the sheets."""
    kinds = {f"worksheets/sheet{number}.xml": "worksheet" for number in range(1, len(book.sheets) + 1)}
    copied = {}
    for kind, name in (("styles", "styles.xml"), ("theme", "theme/theme1.xml")):
        if (part := book.part(kind)) and not book.linked(part):
            # An extension may refer to a part that is left out.
            etree.strip_elements(root := book.tree(part), "{*}extLst", etree.Entity)
            kinds[name], copied[f"xl/{name}"] = kind, etree.tostring(root, encoding="unicode")
    types = {name: kind if kind == "theme" else f"spreadsheetml.{kind}" for name, kind in kinds.items()}
    overrides = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_TYPE.format(kind)}"/>'
        for name, kind in ({"workbook.xml": "spreadsheetml.sheet.main"} | types).items()
    )
    states = [sheet.state for sheet in book.sheets.values()]
    states[0] = states[0] if "visible" in states else "visible"
    sheets = "".join(
        f"<sheet{_attributes({'name': name, 'sheetId': number, 'state': state, 'r:id': f'rId{number}'})}/>"
        for number, (name, state) in enumerate(zip(book.sheets, states, strict=True), 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>',
        "_rels/.rels": _links({"xl/workbook.xml": "officeDocument"}),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><workbookPr date1904="{book.from_1904:d}"/>'
        f'<bookViews><workbookView activeTab="{states.index("visible")}"/></bookViews><sheets>{sheets}</sheets>'
        "</workbook>",
        "xl/_rels/workbook.xml.rels": _links(kinds),
    } | copied


def _links(kinds: Mapping[str, str]) -> str:
    links = (
        f'<Relationship Id="rId{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for number, (target, kind) in enumerate(kinds.items(), 1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(links)}</Relationships>'
