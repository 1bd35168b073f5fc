"""Text of no other kind, and the tables that people type or export into it."""

import html
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from packager.formats.blocks import blocks, ruled_blocks
from packager.formats.cells import CellPicker, wanted_as
from packager.formats.delimited import Delimited, lines_of
from packager.formats.pieces import Cells, Kind, Role, Text
from packager.formats.postscript import PLOTTED, labels, rasters
from packager.formats.source import Output, Source
from packager.formats.text import LINES, decoded, field, is_vocabulary, shown, whole_text

_POSTSCRIPT_AUTHOR = re.compile(rb"^%%(For|Author):[ \t]*([^\r\n]+)", re.M)
_EXPORTS = ("", ".txt", ".dat", ".data", ".lst", ".list")
_DELIMITERS = "\t|&"
_RULE = re.compile(r"[\s|:=+-]*$|\s*\\(?:[a-z]+rule|hline|cline)\b[^&]*$")
_EMPHASIS = re.compile(r"\\[a-z]+\{?|[\\{}`*\"$]")
_XML_VALUE = re.compile(rb"""<(?:\w+:)?([\w.-]+)>([^<]+)(?=</)|\s([\w.-]+)=["']([^"'<>]+)["']""")
_BATCH = 50_000


def read_text(source: Source) -> Output:
    if source.head.startswith(b"%!PS"):
        for key, value in _POSTSCRIPT_AUTHOR.findall(source.head):
            yield from field(source, f"%%{key.decode()}", value, role=Role.AUTHOR)
        for block in blocks(source):
            yield from decoded(source, labels(block.data), Kind.PROSE, "label")
        yield from rasters(source)
        if PLOTTED.search(source.head):
            for block, locate in ruled_blocks(source, LINES):
                yield Text(block.data, Kind.PROSE, "", locate, lead=block.lead, trail=block.trail, boilerplate=True)
            source.cover()
            return
    # Cells come first, so that whoever takes them knows the text for rows when it arrives.
    yield from _cells(source) if source.options.columns and _names_a_column(source) else ()
    yield from whole_text(source, Kind.ROWS if is_vocabulary(source.name) else Kind.PROSE, LINES)


def _names_a_column(source: Source) -> bool:
    """Spares most files a reading line by line. LaTeX and Markdown escape the `_` in a name."""
    names = {name.rpartition(".")[2] for name in source.options.columns}
    texts = (block.data.decode("utf-8", "replace").replace("\\", "").casefold() for block in blocks(source))
    return any(name in text for text in texts for name in names)


def _cells(source: Source) -> Iterator[Cells]:
    suffix = PurePosixPath(source.name).suffix.lower()
    if suffix in (".yaml", ".yml"):
        return _settings(source)
    if suffix == ".xml":
        return _elements(source)
    if suffix in _EXPORTS:
        table = Delimited(source)
        if any(wanted_as(name, source.options.columns) for name in table.layout.header):
            return table.cells()
    return _typed_tables(source)


def _elements(source: Source) -> Iterator[Cells]:
    """XML's `<key>value</key>` and `key="value"`."""
    for block, locate in ruled_blocks(source, LINES):
        found: dict[str, tuple[list[str], list[str]]] = {}
        for pair in _XML_VALUE.finditer(block.data):
            column = wanted_as(shown(pair[1] or pair[3]), source.options.columns)
            if column and block.lead <= pair.start() < block.end and (value := (pair[2] or pair[4]).strip()):
                values, places = found.setdefault(column, ([], []))
                values.append(html.unescape(shown(value)))
                places.append(locate(pair.start()))
        yield from (Cells(column, values, places.__getitem__) for column, (values, places) in found.items())


def _typed_tables(source: Source) -> Iterator[Cells]:
    """A run of lines with tabs, Markdown's bars or LaTeX's ampersands. Only its first line can be the header."""
    delimiter, picker = "", None
    for number, line in enumerate(lines_of(source), 1):
        if _RULE.match(line) and (line.strip() or delimiter != "|"):
            continue
        if delimiter and delimiter in line:
            yield from picker.add(number, _split(line, delimiter)) if picker else ()
            continue
        yield from picker.flush() if picker else ()
        header = {mark: _split(line, mark) for mark in _DELIMITERS if mark in line}
        delimiter, picker = next((mark for mark, names in header.items() if sum(map(bool, names)) > 1), ""), None
        if delimiter and any(wanted_as(name, source.options.columns) for name in header[delimiter]):
            picker = CellPicker(source.options.columns, lambda at, _, name: f"line {at}, column {name}")
            yield from picker.add(number, header[delimiter])
    yield from picker.flush() if picker else ()


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == "\t":
        return [cell.strip().strip('"') for cell in line.split("\t")]
    line = line.strip().removeprefix("|").partition("\\\\")[0]
    return [_EMPHASIS.sub("", cell).strip() for cell in re.split(rf"(?<!\\)[{delimiter}]", line)]


def _settings(source: Source) -> Iterator[Cells]:
    """YAML's `key: value` and `key: [value, value]`. Templates and drafts are seldom YAML that a parser would take."""
    found: dict[str, tuple[list[str], list[int]]] = {}

    def flush() -> Iterator[Cells]:
        while found:
            column, (values, lines) = found.popitem()
            yield Cells(column, values, [f"line {line}" for line in lines].__getitem__)

    for number, line in enumerate(lines_of(source), 1):
        key, _, value = line.partition(" #")[0].partition(": ")
        if (value := value.strip()) and (column := wanted_as(key.strip(" -\"'"), source.options.columns)):
            values, lines = found.setdefault(column, ([], []))
            items = value.strip("[]").split(",") if value.startswith("[") else [value]
            values += [item.strip(" \"'") for item in items]
            lines += [number] * len(items)
        yield from flush() if number % _BATCH == 0 else ()
    yield from flush()
