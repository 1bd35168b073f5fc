"""Word, Excel and PowerPoint 97-2003, and the other compound files."""

import io
from collections.abc import Iterator
from typing import Any

import olefile

from packager.formats.binary import is_file, read_unknown
from packager.formats.pieces import Kind
from packager.formats.rtf import code_page
from packager.formats.sheets import read_sheet
from packager.formats.source import HEAD_BYTES, Nested, Output, Source, Unreadable
from packager.formats.tags import named_field
from packager.formats.text import as_boilerplate, decoded, printable_runs, shown
from packager.tables.values import text_of

_PROPERTIES = {
    "\x05SummaryInformation": {2: "Title", 3: "Subject", 4: "Author", 5: "Keywords", 6: "Comments", 7: "Template",
                               8: "LastSavedBy", 18: "Application"},
    "\x05DocumentSummaryInformation": {2: "Category", 14: "Manager", 15: "Company"},
}  # fmt: skip
_BODY_STREAMS = ("WordDocument", "PowerPoint Document")
_ENCRYPTED = "The Office file needs a password."
_WORD_IS_ENCRYPTED = 0x01


def read_ole(source: Source) -> Output:
    with olefile.OleFileIO(source.window(), raise_defects=olefile.DEFECT_FATAL) as storage:
        paths = storage.listdir()
        sizes = [storage.get_size(path) for path in paths]
        source.budget.spend(sum(sizes), len(paths))
        if any(path[-1] in ("EncryptedPackage", "EncryptedSummary") for path in paths):
            raise Unreadable("coverage.encrypted", _ENCRYPTED)
        for path in paths:
            if path[-1] in _PROPERTIES:
                yield from _properties(source, storage.getproperties(path), _PROPERTIES[path[-1]])
        for path, size in zip(paths, sizes, strict=True):
            data = storage.openstream(path).read()
            yield from _stream(source, path, data)
            if len(data) < size:
                raise EOFError("it is cut short")


def _properties(source: Source, values: dict[int, Any], names: dict[int, str]) -> Output:
    codec = code_page(values[1] if isinstance(values.get(1), int) else 1252)
    for number, value in values.items():
        if isinstance(value, bytes) and number in names:
            # olefile drops the zero bytes of a string, which leaves UTF-16 readable only as it is stored.
            value = value if codec == "utf-16-le" else value.decode(codec, "replace")
            yield from named_field(source, names[number], value, "property")
        elif isinstance(value, str):
            yield from named_field(source, names.get(number, str(number)), value, "property")


def _stream(source: Source, path: list[str], data: bytes) -> Output:
    location = "stream " + "".join(filter(str.isprintable, shown("/".join(path))))
    if path[-1] == "WordDocument" and len(data) > 11 and data[11] & _WORD_IS_ENCRYPTED:
        raise Unreadable("coverage.encrypted", _ENCRYPTED)
    if is_file(data[:HEAD_BYTES]):
        yield Nested(data, location=location)
        return
    is_workbook = path[-1] in ("Workbook", "Book")
    if is_workbook:
        yield from _workbook(source, data)
    if path[-1] not in _PROPERTIES:
        strings = decoded(source, printable_runs(data), Kind.ROWS if is_workbook else Kind.PROSE, location)
        yield from strings if path[-1] in _BODY_STREAMS else as_boilerplate(strings)
    yield Nested(data, location=location, read=read_unknown)


def _workbook(source: Source, data: bytes) -> Output:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), on_demand=True, ragged_rows=True)
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("coverage.encrypted", _ENCRYPTED) from None
        raise
    yield from named_field(source, "LastSavedBy", book.user_name, "workbook")
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        yield from read_sheet(source, sheet.name, _rows(sheet))
        for note in sheet.cell_note_map.values():
            yield from named_field(source, "author", note.author, f"sheet {sheet.name}, comment")
        book.unload_sheet(index)


def _rows(sheet: Any) -> Iterator[tuple[int, dict[int, str]]]:
    for index in range(sheet.nrows):
        yield index + 1, dict(enumerate(map(text_of, sheet.row_values(index))))
