"""Jupyter notebooks, by cell and output."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from packager.formats.jsontext import check_depth
from packager.formats.markup import visible_text
from packager.formats.pieces import Cells, Kind, Text
from packager.formats.source import WHOLE_BYTES, Output, Source, unread
from packager.formats.tags import json_fields
from packager.formats.text import LINES, decoded, shown, utf8, whole_text
from packager.formats.typed_tables import html_cells, typed_cells

_OUTPUT_TEXT = ("text", "evalue", "traceback", "data")
_LARGEST = WHOLE_BYTES // 2


def read_notebook(source: Source) -> Output:
    """A notebook that is too large to parse, or is none after all, is read as text."""
    notebook: Any = None
    if source.size <= _LARGEST and source.head.strip():
        data = source.at(0, source.size)
        try:
            check_depth(source, data)
            notebook = json.loads(data.decode("utf-8-sig", "surrogateescape"), object_pairs_hook=_keep_repeats)
        except Exception as error:
            if source.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and source.name.lower().endswith(".ipynb"):
                yield unread(error, "This notebook")
    if not isinstance(notebook, dict) or not _objects(notebook.get("cells")):
        yield from whole_text(source, Kind.PROSE, LINES)
        return
    for number, cell in enumerate(notebook.pop("cells"), 1):
        yield from _cell(source, cell, f"cell {number}")
    yield from json_fields(source, notebook, "notebook")
    source.cover()


def _objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key, which a bad merge leaves, would hide its first value."""
    kept: dict[str, Any] = {}
    for index, (key, value) in enumerate(pairs):
        kept[f"{key} ({index})" if key in kept else key] = value
    return kept


def _cell(source: Source, cell: dict[str, Any], place: str) -> Output:
    yield from _content(source, cell.pop("source", ""), place)
    if _objects(cell.get("outputs")):
        for number, output in enumerate(cell.pop("outputs"), 1):
            for key in _OUTPUT_TEXT:
                yield from _content(source, output.pop(key, ""), f"{place}, output {number}", key)
            yield from json_fields(source, output, f"{place}, output {number},")
    if isinstance(cell.get("attachments"), dict):
        for name, bundle in cell.pop("attachments").items():
            yield from decoded(source, name, Kind.NAME, f"{place}, attachment")
            yield from _content(source, bundle, f"{place}, attachment {shown(name)}", "data")
    yield from json_fields(source, cell, f"{place},")


def _tables(source: Source, text: bytes, place: str, key: str) -> Iterator[Cells]:
    wanted = source.options.columns
    found: Iterable[Cells] = ()
    if b"<table" in text:
        found = html_cells([text], wanted)
    elif key in ("", "text", "text/plain", "text/markdown", "text/latex"):
        found = typed_cells(shown(text).splitlines(), wanted)
    return (replace(cells, locate=lambda _: place, table=f"{place}, {key}, {cells.table}") for cells in found)


def _content(source: Source, value: object, place: str, key: str = "") -> Output:
    if key == "data" and isinstance(value, dict):
        yield from decoded(source, "\n".join(value), Kind.FIELD, place)
        for media_type, item in value.items():
            yield from _content(source, item, place, media_type)
        return
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = ("\n" if key == "traceback" else "").join(value)
    text = utf8(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    yield from _tables(source, text, place, key) if source.options.columns else ()
    if key in ("text/html", "image/svg+xml"):
        markup = decoded(source, text, Kind.PROSE, place)
        yield from (replace(item, markup=True) if isinstance(item, Text) else item for item in markup)
        text = visible_text(text)
    yield from decoded(source, text, Kind.PROSE, place)
