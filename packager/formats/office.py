"""The parts of OOXML, OpenDocument and EPUB files."""

import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, groupby
from typing import IO, Any

from lxml import etree

from packager.formats.cells import cells_in_rows
from packager.formats.markup import read_markup
from packager.formats.pieces import Kind, Role
from packager.formats.sheets import read_sheet
from packager.formats.source import Nested, Output, Read, Source
from packager.formats.tags import role_of
from packager.formats.text import LINES, as_boilerplate, field, joined, whole_text
from packager.tables.xlsx_formulas import column_index, unescaped

_BOILERPLATE = re.compile(
    r"\[Content_Types\]\.xml|mimetype|manifest\.rdf|settings\.xml|styles\.xml|.*\.rels|META-INF/.*|Configurations2/.*"
    r"|docProps/.*|customXml/.*|.*/(?:theme|slideMasters|slideLayouts|notesMasters|handoutMasters|printerSettings|fonts)/.*"
    r"|(?:word|xl|ppt)/(?:glossary/)?(?:styles\w*|\w*[sS]ettings|fontTable|numbering|\w+Props|tableStyles|workbook"
    r"|presentation|calcChain|(?:foot|end)notes|charts/(?:style|colors)\d*)\.xml|meta\.xml|.*\.(?:css|otf|ttf|woff2?)"
)
_SHEET = re.compile(r"xl/(?:work|macro)sheets/[^/]+\.xml")
_SHARED_STRINGS = "xl/sharedStrings.xml"
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_ODF_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODF_VALUE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value"
_PEOPLE = {"cmAuthor", "author", "person", "userInfo", "presenceInfo", "fileSharing", "revisionHeader", "header"}
_SPACES = {"tab", "br", "cr", "s", "line-break"}
_ASIDES = {"annotation", "note", "rPh", "delText", "instrText"}
_MOST_COLUMNS = 16_384


def _elements(stream: IO[bytes], tag: Any = None) -> Iterator[Any]:
    """Each element as it ends. Entities are never resolved."""
    events = etree.iterparse(stream, tag=tag, resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True)
    return (element for _, element in events)


def _local(name: object) -> str:
    return name.rpartition("}")[2] if isinstance(name, str) else ""


def _drop(element: Any) -> None:
    element.clear(keep_tail=True)
    while (previous := element.getprevious()) is not None and previous.tag == element.tag:
        element.getparent().remove(previous)


def _text(element: Any) -> str:
    """A paragraph joined over its runs. Deleted text, field codes and notes follow it, so that they split no word."""
    main: list[str] = []
    asides: list[str] = []

    def walk(node: Any, into: list[str]) -> None:
        name = _local(node.tag)
        if name in _SPACES:
            into.append(" ")
        elif name == "noBreakHyphen":
            into.append("-")
        into.append(node.text or "")
        for child in node:
            walk(child, asides if _local(child.tag) in _ASIDES else into)
            into.append(child.tail or "")

    walk(element, main)
    return "".join(main) + ("\n" + "".join(asides) if asides else "")


def _column_index(reference: str) -> int:
    return min(max(column_index(reference.rstrip("0123456789")[:3]), 0), _MOST_COLUMNS)


def _people(source: Source, element: Any) -> Output:
    name = _local(element.tag)
    if not name:
        return
    if element.text and not len(element):
        role = Role.AUTHOR if element.tag == _DUBLIN_CORE + "creator" else role_of(name)
        if role is not Role.NONE:
            yield from field(source, name, element.text, role=role)
    for attribute, value in element.items():
        key = _local(attribute)
        is_person = name in _PEOPLE and key in ("name", "displayName", "userId", "userName")
        if is_person or key in ("author", "refreshedBy"):
            yield from field(source, key, value, f"{key} of {name}", Role.AUTHOR)


def _tables(source: Source) -> Output:
    """Those in a text or on a slide."""
    if next(chain(source.find_all(b":tbl>"), source.find_all(b":table-row")), None) is None:
        return
    for number, table in enumerate(_elements(source.window(), ("{*}tbl", _ODF_TABLE + "table")), 1):
        rows = enumerate(map(_table_row, table.iter("{*}tr", _ODF_TABLE + "table-row")), 1)
        yield from cells_in_rows(rows, source.options.columns, table=f"table {number}")
        table.clear(keep_tail=True)


def _table_row(row: Any) -> list[str]:
    cells: list[str] = []
    for cell in row.iter("{*}tc", "{*}table-cell", "{*}covered-table-cell"):
        # Word leaves out the cells that a merged one covers, and OpenDocument those that repeat.
        spans = cell.xpath("*/*[local-name()='gridSpan']/@* | @*[local-name()='number-columns-repeated']")
        width = min(int(spans[0]), _MOST_COLUMNS - len(cells)) if spans else 1
        cells += [" ".join(_text(part).partition("\n")[0] for part in cell.iter("{*}p"))] * width
    return cells


def _read_part(source: Source) -> Output:
    """An XML part's paragraphs, the people that it names, and its source."""
    named: dict[tuple[str, bytes], Any] = {}

    def paragraphs() -> Iterator[tuple[int, str]]:
        number = 0
        for element in _elements(source.window()):
            for item in _people(source, element):
                named.setdefault((getattr(item, "location", ""), getattr(item, "data", b"")), item)
            if _local(element.tag) in ("p", "h", "text"):  # the last is a comment on a cell
                number += 1
                yield number, _text(element)
                _drop(element)

    yield from _tables(source) if source.options.columns else ()
    yield from joined(source, paragraphs(), Kind.PROSE, "paragraph {}".format)
    yield from named.values()
    yield from as_boilerplate(whole_text(source, Kind.ROWS if "pivotCache" in source.name else Kind.PROSE, LINES))


def _read_odf_sheets(source: Source) -> Output:
    rest: list[Any] = []
    for (name, _), rows in groupby(_odf_rows(source, rest), lambda row: row[0]):
        yield from read_sheet(source, name, (row[1:] for row in rows))
    yield from _read_remainder(source, rest)


def _odf_rows(source: Source, rest: list[Any]) -> Iterator[tuple[tuple[str, Any], int, dict[int, str]]]:
    table, number = None, 1
    for element in _elements(source.window()):
        rest[:] = [element]
        if element.tag != _ODF_TABLE + "table-row":
            continue
        if (holder := next(element.iterancestors(_ODF_TABLE + "table"), None)) is not table:
            table, number = holder, 1
        row, column = {}, 0
        for cell in element:
            text = "\n".join(_text(part) for part in cell if _local(part.tag) == "p")
            if text := text or cell.get(_ODF_VALUE):
                row[min(column, _MOST_COLUMNS)] = text
            column += int(cell.get(_ODF_TABLE + "number-columns-repeated", 1))
        yield ("" if table is None else table.get(_ODF_TABLE + "name", ""), table), number, row
        number += int(element.get(_ODF_TABLE + "number-rows-repeated", 1))
        # Comments and links stay, and are read with the rest of the part.
        if not element.xpath(".//*[local-name()='annotation' or local-name()='frame'] | .//@*[local-name()='href']"):
            element.clear()


def _read_remainder(source: Source, last: list[Any]) -> Output:
    """What is left of a sheet's tree once its rows were taken: headers, links, comments."""
    if last:
        root = last[0].getroottree().getroot()
        for row in [row for row in root.iter("{*}row", "{*}table-row") if not len(row)]:
            row.getparent().remove(row)
        yield Nested(etree.tostring(root, encoding="utf-8"), location="outside the cells", read=_read_part)


class Document:
    """Chooses the reader for each part of a zip file that is a document."""

    def __init__(self, source: Source, archive: zipfile.ZipFile) -> None:
        self.source, self.archive = source, archive
        self.names = set(archive.namelist())
        self.used_strings: set[int] = set()
        if "[Content_Types].xml" in self.names:
            self.reader = "ooxml"
        elif "META-INF/container.xml" in self.names:
            self.reader = "epub"
        else:
            self.reader = "odf" if "content.xml" in self.names else "zip"

    def is_read_last(self, name: str) -> bool:
        """Shared strings are read with the cells that use them, and what is left after that."""
        return name == _SHARED_STRINGS

    def part(self, name: str, content: Iterable[bytes]) -> Nested:
        if self.reader == "zip":
            return Nested(content, name)
        return Nested(content, name, read=self._reader_of(name), boilerplate=bool(_BOILERPLATE.fullmatch(name)))

    def _reader_of(self, name: str) -> Read | None:
        if _SHEET.fullmatch(name):
            return self._read_worksheet
        if name == _SHARED_STRINGS:
            return self._read_unused_strings
        if self.reader == "epub" and name.endswith((".xhtml", ".html", ".htm")):
            return read_markup
        return partial(self._read_xml, name) if name.endswith((".xml", ".opf")) else None

    def _read_xml(self, name: str, source: Source) -> Output:
        if not source.size:
            return iter(())
        is_sheet = name == "content.xml" and any(source.find_all(b"<office:spreadsheet", 0, min(source.size, 1 << 24)))
        return _read_odf_sheets(source) if is_sheet else _read_part(source)

    def _look_up(self, part: str, tag: str) -> Iterator[Any]:
        if part in self.names:
            with self.archive.open(part) as stream:
                yield from _elements(stream, tag)

    @cached_property
    def _sheet_names(self) -> dict[str, str]:
        links = self._look_up("xl/_rels/workbook.xml.rels", "{*}Relationship")
        parts = {link.get("Id"): posixpath.basename(link.get("Target", "")) for link in links}
        sheets = self._look_up("xl/workbook.xml", "{*}sheet")
        ids = ((next((value for key, value in sheet.items() if _local(key) == "id"), ""), sheet) for sheet in sheets)
        return {parts.get(link, ""): sheet.get("name", "") for link, sheet in ids}

    @cached_property
    def _strings(self) -> list[str]:
        strings = []
        for item in self._look_up(_SHARED_STRINGS, "{*}si"):
            strings.append(unescaped(_text(item)))
            _drop(item)
        return strings

    def _read_worksheet(self, source: Source) -> Output:
        rest: list[Any] = []
        base = posixpath.basename(source.name)
        yield from read_sheet(source, self._sheet_names.get(base, base), self._rows(source, rest))
        yield from _read_remainder(source, rest)

    def _rows(self, source: Source, rest: list[Any]) -> Iterator[tuple[int, dict[int, str]]]:
        number = 0
        for element in _elements(source.window(), ("{*}row", "{*}worksheet", "{*}macrosheet")):
            rest[:] = [element]
            if _local(element.tag) != "row":
                continue
            number, row, column = int(element.get("r", number + 1)), {}, -1
            for cell in element:
                column = _column_index(cell.get("r")) if cell.get("r") else column + 1
                row[column] = "\n".join(self._cell_part(cell, part) for part in reversed(cell)).strip("\n")
            yield number, row
            _drop(element)

    def _cell_part(self, cell: Any, part: Any) -> str:
        if cell.get("t") == "s" and _local(part.tag) == "v" and part.text:
            self.used_strings.add(index := int(part.text))
            return self._strings[index]
        return unescaped(_text(part) if len(part) else part.text or "")

    def _read_unused_strings(self, source: Source) -> Output:
        unused = ((index, text) for index, text in enumerate(self._strings) if index not in self.used_strings)
        yield from joined(source, unused, Kind.ROWS, "unused string {}".format)
        source.cover()
