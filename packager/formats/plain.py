"""Text of no other kind, and the tables that people type or export into it."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import yaml

from packager.core.patterns import suffix_of
from packager.formats.blocks import blocks, ruled_blocks
from packager.formats.cells import GUESSES, ID_LIKE, is_token, named_as, words_of
from packager.formats.delimited import Delimited, lines_of
from packager.formats.labelled import labelled_cells
from packager.formats.pieces import Cells, Kind, Role, Text
from packager.formats.postscript import PLOTTED, labels, rasters
from packager.formats.source import Output, Source
from packager.formats.text import LINES, decoded, field, is_vocabulary, shown, whole_text
from packager.formats.trees import Tree
from packager.formats.typed_tables import html_cells, listed_cells, typed_cells

_POSTSCRIPT_AUTHOR = re.compile(rb"^%%(For|Author):[ \t]*([^\r\n]+)", re.M)
_EXPORTS = (
    "", ".txt", ".dat", ".data", ".lst", ".list", ".ids", ".split", ".bak", ".old", ".orig", ".scp", ".labels",
    ".manifest", ".train", ".dev", ".val", ".valid", ".test",
)  # fmt: skip
_DOCUMENTS = (".md", ".markdown", ".rst", ".tex", ".txt", ".log", ".out")
_XML_VALUE = re.compile(rb"""<(?:\w+:)?([\w.-]+)>([^<]+)(?=</)|\s([\w.-]+)=["']([^"'<>]+)["']""")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[?!A-Za-z]")
_FEW_NAMES = 100
_DEEPEST_YAML = 200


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
    yield from _cells(source) if source.options.columns else ()
    yield from whole_text(source, Kind.ROWS if is_vocabulary(source.name) else Kind.PROSE, LINES)


@lru_cache(maxsize=8)
def _first_words(columns: frozenset[str]) -> frozenset[str]:
    return frozenset(words[0] for name in columns if (words := words_of(name.rpartition(".")[2])))


def _names_a_column(source: Source) -> bool:
    """Spares most files a reading line by line. LaTeX and Markdown escape the `_` in a name."""
    names = _first_words(source.options.columns)
    texts = (block.data.decode("utf-8", "replace").casefold() for block in blocks(source))
    return len(names) > _FEW_NAMES or any(name in text for text in texts for name in names)


def _cells(source: Source) -> Iterator[Cells]:
    suffix, wanted = suffix_of(source.name), source.options.columns
    if suffix in (".yaml", ".yml"):
        return _settings(source)
    if suffix == ".xml":
        return _elements(source) if _names_a_column(source) else iter(())
    is_searched_anyway = ID_LIKE in wanted and suffix in _DOCUMENTS
    is_named = (suffix in _EXPORTS or not is_searched_anyway) and _names_a_column(source)
    if suffix in _EXPORTS and not _MARKUP.match(source.head) and (is_named or not GUESSES.isdisjoint(wanted)):
        lines = shown(source.head).splitlines()
        lines = [line for line in lines[:-1] or lines if line.strip() and not line.startswith("#")]
        if is_named or (lines and re.search(r"[,;|]", lines[0])):
            table = Delimited(source)
            if any(named_as(name, wanted) for name in table.layout.header) or (
                len(table.layout.header) > 1 and _are_rows([line.split(table.layout.delimiter) for line in lines])
            ):
                return table.cells()
        if _are_rows([line.split() for line in lines]) and not any(named_as(n, wanted) for n in lines[0].split()):
            return listed_cells(lines_of(source), wanted)
    if not (is_named or is_searched_anyway):
        return iter(())
    has_html = suffix in _DOCUMENTS and any(offset >= 0 for offset in source.find_all(b"<table"))
    return chain(typed_cells(lines_of(source), wanted), html_cells(source.chunks(), wanted) if has_html else ())


def _are_rows(rows: list[list[str]]) -> bool:
    """Whether one column has a digit in every row, but perhaps the first."""
    columns = zip(*(rows[1:] or rows), strict=False)
    is_regular = len(rows) > 3 or len(set(map(len, rows))) == 1
    return is_regular and any(all(is_token(cell.strip()) for cell in column) for column in columns)


def _elements(source: Source) -> Iterator[Cells]:
    """XML's `<key>value</key>` and `key="value"`."""
    for block, locate in ruled_blocks(source, LINES):
        found: dict[str, tuple[list[str], list[str]]] = {}
        for pair in _XML_VALUE.finditer(block.data):
            column = named_as(shown(pair[1] or pair[3]), source.options.columns)
            if column and block.lead <= pair.start() < block.end and (value := (pair[2] or pair[4]).strip()):
                values, places = found.setdefault(column, ([], []))
                values.append(html.unescape(shown(value)))
                places.append(locate(pair.start()))
        yield from (Cells(column, values, places.__getitem__) for column, (values, places) in found.items())


def _settings(source: Source) -> Iterator[Cells]:
    """Templates and drafts are seldom YAML that a parser would take, so their labels are read as any text's are."""
    try:
        documents = _yaml_documents(source)
    except (yaml.YAMLError, RecursionError):
        for block, locate in ruled_blocks(source, LINES):
            text = Text(block.data, Kind.PROSE, "", locate, lead=block.lead, trail=block.trail)
            yield from labelled_cells(text, source.options.columns)
        return
    yield from Tree(source.options.columns, shared=True).of_document(documents[0] if len(documents) == 1 else documents)


def _yaml_documents(source: Source) -> list[Any]:
    """From the parser's events, so that no tag is acted on and every scalar keeps its spelling."""
    stack: list[tuple[list[Any], dict[Any, Any] | None]] = [([], None)]
    anchors: dict[str | None, Any] = {}
    for event in yaml.parse(source.window(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        items = stack[-1][0]
        if isinstance(event, yaml.AliasEvent):
            items.append(anchors.get(event.anchor))
        elif isinstance(event, yaml.ScalarEvent):
            items.append(event.value)
            anchors[event.anchor] = event.value
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > _DEEPEST_YAML:
                raise RecursionError
            stack.append(([], {} if isinstance(event, yaml.MappingStartEvent) else None))
            anchors[event.anchor] = stack[-1][0] if stack[-1][1] is None else stack[-1][1]
            items.append(anchors[event.anchor])
        elif isinstance(event, yaml.CollectionEndEvent) and (members := stack.pop()[1]) is not None:
            for key, value in zip(items[::2], items[1::2], strict=False):
                name = key if isinstance(key, str) else ""
                members[name] = [members[name], value] if name in members else value
    return stack[0][0]
