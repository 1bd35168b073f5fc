"""Reads the parts of an Excel workbook."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from packager.tables.base import TableError, refusal
from packager.tables.xlsx_formulas import FOREIGN, Formula, column_index, parsed, unescaped
from packager.tables.zipped import unzipping

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_M = f"{{{MAIN}}}"
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]{1,7})")
_DATE_FORMATS = {*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)}
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General', re.IGNORECASE)
_BESIDE_CELLS = {
    "autoFilter": "filters",
    "conditionalFormatting": "conditional formats",
    "dataValidation": "lists of allowed values",
    "hyperlink": "links",
    "oddHeader": "page headers",
    "oddFooter": "page headers",
    "scenario": "scenarios",
    "sparkline": "charts",
}


class Cell(NamedTuple):
    kind: str
    """Excel's `t`, with `str` for any text."""
    text: str | None
    style: str
    formula: Formula | None = None


class Line(NamedTuple):
    number: int
    cells: dict[int, Cell]
    looks: dict[str, str]


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


@dataclass
class Layout:
    """What a sheet holds before and after its rows."""

    widths: list[tuple[int, int, dict[str, str]]] = field(default_factory=list)
    """The first and the last of some columns, from 1, and their looks."""
    frozen_rows: int = 0
    merged: list[Area] = field(default_factory=list)
    pivots: list[Area] = field(default_factory=list)
    """Where pivot tables show their results, as plain cells."""
    extras: set[str] = field(default_factory=set)


class Sheet(NamedTuple):
    part: str
    state: str


def _area(reference: str) -> Area:
    ends = [(column_index(letters), int(row)) for letters, row in _REFERENCE.findall(reference)]
    return Area(*ends[0], *ends[-1])


def _joined(item: Any) -> str:
    """A string's runs, without the phonetic ones."""
    return "".join(text.text or "" for text in item.iter(_M + "t") if text.getparent().tag != _M + "rPh")


def _some(element: Any, *names: str) -> dict[str, str]:
    return {name: value for name in names if (value := element.get(name))}


def _forget(element: Any) -> None:
    element.clear()
    while element.getprevious() is not None:
        del element.getparent()[0]


class Workbook:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self._names = {name.lower(): name for name in archive.namelist()}
        self.used_strings: set[int] = set()
        with self.reading():
            self.main = next(iter(self.linked("", "officeDocument").values()), "")
            root = self.tree(self.main) if self.main else None
            if root is None or root.tag != _M + "workbook":
                message = "The file is no ordinary Excel workbook. Strict Open XML and binary ones cannot be filtered."
                raise refusal(message, "Save it as `Excel Workbook (.xlsx)`.")
            parts = self.linked(self.main, "worksheet")
            self.sheets = {
                sheet.attrib["name"]: Sheet(parts[link], sheet.get("state", "visible"))
                for sheet in root.iter(_M + "sheet")
                if (link := sheet.get(f"{{{RELATIONS}}}id")) in parts
            }
            self.defined = {name.get("name", "").lower() for name in root.iter(_M + "definedName")}
            self.from_1904 = any(item.get("date1904") in ("1", "true") for item in root.iter(_M + "workbookPr"))

    @contextmanager
    def reading(self, place: str = "") -> Iterator[None]:
        with unzipping(place):
            try:
                yield
            except (etree.XMLSyntaxError, LookupError, ValueError, AttributeError) as fault:
                message = f"The workbook is damaged: {str(fault).rstrip('.')[:200]}."
                raise TableError(message, place, remedy="Open it, and save it again.") from None

    def _elements(self, part: str, *tags: str) -> Iterator[Any]:
        with self.archive.open(part) as stream:
            events = etree.iterparse(stream, tag=tags or None, resolve_entities=False, huge_tree=True)
            yield from (element for _, element in events)

    def tree(self, part: str) -> Any:
        *_, root = self._elements(part)
        return root

    def linked(self, part: str, kind: str = "") -> dict[str, str]:
        """The parts of one kind, or of any, that a part refers to, by the id of the link."""
        folder, name = posixpath.split(part)
        links, found = self._names.get(posixpath.join(folder, "_rels", name + ".rels").lower()), {}
        for link in self._elements(links, "{*}Relationship") if links else ():
            if (not kind or link.get("Type", "").endswith("/" + kind)) and link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/" + folder, unquote(link.attrib["Target"]))).lstrip("/")
                found[link.get("Id")] = self._names.get(target.lower(), target)
        return found

    def part(self, kind: str) -> str | None:
        return next((part for part in self.linked(self.main, kind).values() if part.lower() in self._names), None)

    @cached_property
    def strings(self) -> list[str]:
        strings = []
        for item in self._elements(part, _M + "si") if (part := self.part("sharedStrings")) else ():
            strings.append(_joined(item))
            _forget(item)
        return strings

    @cached_property
    def _date_styles(self) -> set[str]:
        if not (part := self.part("styles")):
            return set()
        root = self.tree(part)
        is_date = dict.fromkeys(map(str, _DATE_FORMATS), True)
        for own in root.iterfind(f"{_M}numFmts/{_M}numFmt"):
            is_date[own.get("numFmtId")] = bool(re.search("(?i)[dmyhs]", _LITERALS.sub("", own.get("formatCode", ""))))
        styles = enumerate(root.iterfind(f"{_M}cellXfs/{_M}xf"))
        return {str(number) for number, style in styles if is_date.get(style.get("numFmtId"))}

    def value(self, cell: Cell) -> Any:
        text = cell.text
        if not text or cell.kind == "e":
            return None
        if cell.kind == "b":
            return text in ("1", "true")
        if cell.kind != "n":
            return unescaped(text)
        try:
            number = int(text) if text.isdigit() else float(text)
        except ValueError:
            return text
        if cell.style in self._date_styles:
            from xlrd import xldate_as_datetime

            with suppress(OverflowError, ValueError):
                moment = xldate_as_datetime(number, self.from_1904)
                return moment.time() if 0 <= number < 1 else moment
        return number

    def layout(self, name: str) -> Layout:
        layout = Layout()
        for pivot in map(self.tree, self.linked(self.sheets[name].part, "pivotTable").values()):
            area = _area((place := pivot.find(_M + "location").attrib)["ref"])
            layout.pivots.append(area)
            # Its filters stand above it, after a blank row: a name, a value and a gap for each.
            if filters := len(pivot.findall(f"{_M}pageFields/{_M}pageField")):
                rows, columns = int(place.get("rowPageCount", filters)), int(place.get("colPageCount", 1))
                layout.pivots.append(Area(area.left, area.top - 1 - rows, area.left + 3 * columns - 2, area.top))
        tags = ("{*}" + tag for tag in ("row", "col", "pane", "mergeCell", *_BESIDE_CELLS))
        for element in self._elements(self.sheets[name].part, *tags):
            match tag := etree.QName(element).localname:
                case "row":
                    _forget(element)
                case "col" if element.get("min"):
                    looks = _some(element, "width", "customWidth", "hidden", "style")
                    layout.widths.append((int(element.attrib["min"]), int(element.attrib["max"]), looks))
                case "pane" if element.get("state") == "frozen":
                    layout.frozen_rows = int(float(element.get("ySplit", 0)))
                case "mergeCell":
                    layout.merged.append(_area(element.attrib["ref"]))
                case _ if tag in _BESIDE_CELLS and (element.text or len(element) or element.attrib):
                    layout.extras.add(_BESIDE_CELLS[tag])
        return layout

    def comments(self, name: str) -> dict[Area, str]:
        """A thread is stored once more as a plain comment, under a notice of Excel's own."""
        plain, threads = (
            [self.tree(part) for part in self.linked(self.sheets[name].part, kind).values()]
            for kind in ("comments", "threadedComment")
        )
        found = {_area(item.attrib["ref"]): _joined(item) for root in plain for item in root.iter(_M + "comment")}
        replies: dict[Area, str] = {}
        for item in (item for root in threads for item in root.iter("{*}threadedComment") if item.get("ref")):
            area = _area(item.attrib["ref"])
            replies[area] = f"{replies.get(area, '')}{item.findtext('{*}text', '')}\n"
        return found | replies

    def _table_columns(self, name: str) -> dict[tuple[str, str], int]:
        return {
            (table.get("displayName", "").lower(), column.get("name", "").lower()): index
            for table in map(self.tree, self.linked(self.sheets[name].part, "table").values())
            for index, column in enumerate(table.iter(_M + "tableColumn"), _area(table.attrib["ref"]).left)
        }

    def lines(self, name: str, layout: Layout) -> Iterator[Line]:
        """The rows that hold something outside pivot tables. A cell merged over several rows stands in each."""
        formulas, number = _Formulas(self._table_columns(name), self.defined), 0
        tall = {(area.top, area.left): area.bottom for area in layout.merged if area.bottom > area.top}
        standing: dict[int, tuple[int, Cell]] = {}
        for row in self._elements(self.sheets[name].part, _M + "row"):
            number, cells, column = int(row.get("r", number + 1)), dict[int, Cell](), -1
            for element in row.iterchildren(_M + "c"):
                place = element.get("r")
                column = column_index(place.rstrip("0123456789").upper()[:3]) if place else column + 1
                cells[column] = self._cell(element, formulas.of(element, number, column))
            looks = _some(row, "ht", "customHeight", "hidden")
            _forget(row)
            for area in (area for area in layout.pivots if area.top <= number <= area.bottom):
                cells = {at: cell for at, cell in cells.items() if not area.left <= at <= area.right}
            if tall:
                standing |= {at: (tall[number, at], cell) for at, cell in cells.items() if (number, at) in tall}
                standing = {at: own for at, own in standing.items() if own[0] >= number}
            if any(cell.formula if cell.text is None else cell.text.strip() for cell in cells.values()):
                for at, (_, top) in standing.items():
                    if at not in cells or not cells[at].text:
                        cells[at] = top._replace(formula=top.formula and FOREIGN)
                yield Line(number, dict(sorted(cells.items())), looks)

    def _cell(self, element: Any, formula: Formula | None) -> Cell:
        kind, text = element.get("t", "n"), None
        for child in element:
            if child.tag == _M + "v":
                text = child.text or ("" if kind == "str" else None)
            elif child.tag == _M + "is":
                kind, text = "str", _joined(child)
                break
        if kind == "s" and text:
            self.used_strings.add(index := int(text))
            text = self.strings[index]
        return Cell("str" if kind in ("s", "inlineStr") else kind, text, element.get("s", "0"), formula)


class _Formulas:
    """Excel writes a formula once for all the cells that it was copied to, or that its result spills into."""

    def __init__(self, table_columns: dict[tuple[str, str], int], defined: set[str]) -> None:
        self._table_columns, self._defined = table_columns, defined
        self._shared: dict[str, tuple[int, Formula]] = {}
        self._spills: list[Area] = []

    def of(self, cell: Any, row: int, column: int) -> Formula | None:
        if (element := next(cell.iterchildren(_M + "f"), None)) is None:
            if not self._spills:
                return None
            self._spills = [area for area in self._spills if area.bottom >= row]
            return FOREIGN if any(area.left <= column <= area.right for area in self._spills) else None
        if element.get("t") in ("array", "dataTable"):
            self._spills.append(_area(element.attrib["ref"]))
            return FOREIGN
        if not element.text:
            first, formula = self._shared.get(element.get("si"), (0, FOREIGN))
            return formula.copied(column - first)
        formula = parsed(element.text, row, self._table_columns, self._defined)
        if element.get("t") == "shared":
            self._shared[element.get("si")] = column, formula
        return formula
