"""Hands the cells of withheld tables to a fingerprint writer."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from packager.detect.restricted.spelling import name_key
from packager.detect.restricted.store import Column
from packager.detect.restricted.words import RUN, as_bytes
from packager.formats.cells import UNNAMED
from packager.formats.labelled import labelled_cells
from packager.formats.pieces import Kind, Text
from packager.plan.types import PlannedFile
from packager.stage.row_filter import CompiledRules
from packager.tables import Row, Table
from packager.tables.values import texts_of
from packager.withheld.fingerprints import FingerprintWriter, TextKind
from packager.withheld.reading import FileReader, TraceResult
from packager.withheld.undeclared import singling_out


class RowReader:
    """Writes one shard of fingerprints, in a folder of its own under `work`."""

    def __init__(self, rules: CompiledRules, work: Path) -> None:
        self.rules, self.project = rules, rules.project
        shard = Path(tempfile.mkdtemp(dir=work)) / "shard"
        self.writer, self.result = FingerprintWriter(shard, self.project.assets), TraceResult(shard)
        self.file_reader = cache(partial(FileReader, self.project, writer=self.writer, result=self.result))

    def whole(self, entry: PlannedFile) -> None:
        """A withheld table: its declared columns, and every other cell that is long enough to be quoted."""
        names = sorted({name for index in entry.assets for name in self.declared(index)})
        anywhere, source = Column(entry.assets[0], ""), self.writer.source(entry.assets[0], entry.path)
        texts = {name for index in entry.assets for name in self.project.assets[index].texts}
        # A rule's `records` would leave the rest of a document unread.
        with self.rules.open(replace(entry, row_rules=(), column_rules=()), names) as table:
            first, paths = 1, table.column_paths()
            alike = {name: [path for path in paths if name_key(path) == name_key(name)] for name in names}
            for block in table.blocks():
                spelt = {name: name if block.has(name) or not alike[name] else alike[name][0] for name in names}
                values = {name: block.values(spelt[name]) for name in names}
                for index in entry.assets:
                    for name in self.declared(index):
                        rows = range(first, first + block.count)
                        if block.has(spelt[name]):
                            self.file_reader(index).known.add((entry.path, name))
                            self.values(Column(index, name), entry.path, rows, values[name])
                for offset, row in enumerate(block.rows()):
                    declared = ["\n".join(texts_of(values[name][offset])) for name in texts]
                    for text in (*_long_texts(row), *_short_phrases(row)):
                        if text not in declared:
                            self.writer.text(as_bytes(text), TextKind.CELL, anywhere, source, first + offset)
                first += block.count
            self.note_headers(entry, table)

    def declared(self, index: int) -> Sequence[str]:
        asset = self.project.assets[index]
        return list(dict.fromkeys((*asset.identifiers, *asset.texts)))

    def note_headers(self, entry: PlannedFile, table: Table) -> None:
        self.result.headers[entry.path] = table.column_paths()[:500]

    def values(self, column: Column, path: str, rows: Sequence[int], values: Sequence[Any]) -> None:
        self.result.columns.add(column)
        asset, source = self.project.assets[column.asset], self.writer.source(column.asset, path)
        if column.name in asset.identifiers:
            self.writer.identifiers(column, source, rows, values)
        for row, value in zip(rows, values, strict=True) if column.name in asset.texts else ():
            if value is not None:
                self.writer.text(as_bytes("\n".join(texts_of(value))), TextKind.DECLARED, column, source, row)

    def removed(self, column: Column, path: str, rows: Sequence[int], values: Sequence[Any]) -> None:
        """The cells of a removed column that is not declared."""
        source = self.writer.source(column.asset, path)
        self.writer.identifiers(column, source, *singling_out(rows, values))
        if set(map(type, values)) == {str} and not _may_hold_words("".join(values)):
            return
        for row, value in zip(rows, values, strict=True):
            for text in _long_texts(value):
                self.passage(column.asset, path, row, text)

    def passage(self, asset: int, path: str, row: int, text: str) -> None:
        """From no declared column."""
        self.writer.text(as_bytes(text), TextKind.CELL, Column(asset, ""), self.writer.source(asset, path), row)

    def embedded(self, asset: int, path: str, cells: Sequence[tuple[int, Any]]) -> None:
        """The identifiers in JSON that these rows hold as text."""
        for name in self.project.assets[asset].identifiers:
            wanted = frozenset({name.rpartition(".")[2], UNNAMED})
            for row, value in cells:
                texts = (Text(as_bytes(text), Kind.ROWS) for text in texts_of(value) if "{" in text)
                if found := [item for text in texts for own in labelled_cells(text, wanted) for item in own.values]:
                    self.values(Column(asset, name), path, [row] * len(found), found)


def _short_phrases(row: Row) -> Iterator[str]:
    """Neighbouring cells, each too short to trace, that make a passage when the row is quoted."""
    phrases = [cell for cell in row.values() if isinstance(cell, str) and 0 < cell.count(" ") < RUN - 1]
    if len(phrases) > 1 and sum(cell.count(" ") + 1 for cell in phrases) >= RUN:
        yield "\n".join(phrases)


def _may_hold_words(text: str) -> bool:
    return " " in text or "\n" in text or not text.isascii()


def _long_texts(value: Any) -> Iterator[str]:
    """A list of sentences or tokens is one text."""
    if isinstance(value, str):
        if len(value) >= RUN and _may_hold_words(value):
            yield value
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        yield from _long_texts("\n".join(value))
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _long_texts(item)
