"""Opens a table wherever it lies: as a whole file, inside a JSON document, or as one sheet of several."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from packager.core.limits import Limits
from packager.core.selectors import steps_of, written
from packager.profile.json_layouts import as_columns
from packager.profile.types import Layout, Section
from packager.tables import WHOLE, Block, Dialect, Row, Source, Span, Table, TableFormat, open_source, source_of
from packager.tables.base import KEY, VALUE
from packager.tables.columns import find, name_key, one_or_all
from packager.tables.delimited import DelimitedTable
from packager.tables.jsontext import is_deeper, not_json, too_deep
from packager.tables.registry import JSON, ZIP, table_format
from packager.tables.streams import decoded

_BLOCK_ROWS = 2000
_BLOCK_BYTES = 8 << 20
_LARGEST_DOCUMENT = 64 << 20
_OUR_NAMES = {KEY: "id", VALUE: "value"}
_CANARY = re.compile(rb'"canary\w*"\s*:\s*"(?:[^"\\]|\\.)*"', re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TableFile:
    file: Path
    path: str
    format: TableFormat
    encoding: str | None = None
    limits: Limits = field(default_factory=Limits)
    keys: tuple[tuple[str, ...], ...] = ()
    """The columns whose values are compared."""
    section: Section | None = None

    @property
    def size(self) -> int:
        return self.file.stat().st_size

    def at(self, section: Section | None) -> "TableFile":
        return replace(self, section=section)

    def source(self, records: Sequence[str] = ()) -> Source:
        return source_of(self.file, self.format, encoding=self.encoding, limits=self.limits, records=records)


@contextmanager
def open_rows(item: TableFile) -> Iterator[Table]:
    """Raises `TableError`."""
    section = item.section
    if section and section.layout is Layout.COLUMNS:
        columns = as_columns(read_document(item))
        yield Listed(item.format, _named(list(columns), zip(*columns.values(), strict=True)))
        return
    records = [section.at] if section and section.at else []
    if section and section.layout is Layout.JSON:
        steps = steps_of(section.at)
        records += [written(steps[:end]) for end, step in enumerate(steps[:-1]) if step is None]
    with open_source(item.source(records)) as table:
        if section is None:
            yield table
        elif section.layout is Layout.JSON:
            yield Listed(JSON, _json_rows(table, section.at, _canary(item)))
        elif isinstance(table, DelimitedTable) and section.layout is Layout.NO_HEADER:
            names = [f"column_{number}" for number, _ in enumerate(table.header, 1)]
            yield Listed(table.format, _named(names, chain([table.header], (row.values() for _, row in table.rows()))))
        else:
            member = table_format(str(steps_of(section.at)[0])) if table.format == ZIP else None
            yield Listed(member or table.format, (row for _, row in table.rows()))


def read_document(item: TableFile) -> Any:
    """None for one that is too large to hold at once. Raises `TableError`."""
    data = item.source().head(_LARGEST_DOCUMENT)
    if len(data) >= _LARGEST_DOCUMENT:
        return None
    if is_deeper(data, item.limits.json_depth):
        raise too_deep(item.limits.json_depth, 1)
    try:
        return json.loads(decoded(data))
    except ValueError as fault:
        raise not_json(fault, getattr(fault, "lineno", 1)) from None


def _named(names: Sequence[str], rows: Iterable[Iterable[Any]]) -> Iterator[Row]:
    return (dict(zip(names, cells, strict=True)) for cells in rows)


def _json_rows(table: Table, at: str, canary: Row) -> Iterator[Row]:
    """A row gains its key, and the plain values of the rows around it, such as a question's context."""
    steps = steps_of(at)
    for block in table.blocks():
        for index, row in enumerate(block.rows() if at in (block.records or ()) else ()):
            holder, way = block, block.ways[index]
            layers = [row]
            while within := holder.within:
                holder, index = within[0], within[1][index]
                layers.append({key: v for key, v in holder.rows()[index].items() if not isinstance(v, dict | list)})
            if steps[-1:] == (None,) and isinstance(way[-2], str):
                layers.append({"group": way[-2]})
            yield canary | _flat(layers)


def _flat(layers: Sequence[Row]) -> Row:
    """The innermost comes first, and keeps its names."""
    row: Row = {}
    for layer in layers:
        own = {key: value for key, value in layer.items() if key not in _OUR_NAMES}
        for key, value in layer.items():
            name = _OUR_NAMES.get(key, key)
            while name in row or (name != key and name in own):
                name = f"outer_{name}"
            row[name] = value
    return row


def _canary(item: TableFile) -> Row:
    """Such a string is meant to go wherever the rows go, so that corpora can leave them out."""
    found = _CANARY.search(item.source().head(1 << 16))
    with suppress(ValueError):
        return json.loads(b"{%s}" % found[0]) if found else {}
    return {}


class Listed(Table):
    """Rows that are plain objects already. It is read once."""

    dialect, columns = Dialect(), ()

    def __init__(self, format: TableFormat, rows: Iterator[Row]) -> None:
        self.format, self._rows = format, rows

    def blocks(self, columns: Sequence[str] | None = None, span: Span = WHOLE) -> Iterator[Block]:
        # A row may hold a whole picture.
        size = 1
        while taken := list(islice(self._rows, size)):
            yield _Rows(taken)
            stored = sum(len(value) for value in taken[0].values() if isinstance(value, bytes))
            size = min(_BLOCK_ROWS, 1 + _BLOCK_BYTES // (1 + stored))

    def has(self, column: str) -> bool | None:
        return None


class _Rows(Block):
    def __init__(self, rows: list[Row]) -> None:
        self.count, self._rows = len(rows), rows

    def rows(self) -> list[Row]:
        return self._rows

    def values(self, column: str) -> list[Any]:
        return [one_or_all(find(row, name_key(column))) for row in self._rows]

    def has(self, column: str) -> bool:
        return any(find(row, name_key(column)) for row in self._rows)

    def stored_text(self, marks: bytes) -> bytes:
        raise NotImplementedError
