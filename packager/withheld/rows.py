"""Hands the withheld rows and removed columns of a table to a fingerprint writer."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import compress
from typing import Any

from packager import formats
from packager.detect.restricted.identifiers import name_key
from packager.detect.restricted.store import Column
from packager.detect.restricted.words import RUN, as_bytes
from packager.formats.pieces import File, ReadOptions
from packager.plan.types import PlannedFile
from packager.registry.limits import Limits
from packager.stage.row_filter import CompiledRules, RowFilter, removing_assets
from packager.tables import WHOLE, Block, Row, Span, Table, table_format
from packager.tables.columns import leaves
from packager.tables.registry import PARQUET
from packager.tables.values import texts_of
from packager.withheld.fingerprints import FingerprintWriter, TextKind
from packager.withheld.reading import FileReader, TraceResult

_IS_ZERO = bytes([1]) + bytes(255)
_SMALLEST_EMBEDDED = 64
_ENCODED = re.compile(r"[A-Za-z0-9+/_-]{60}")


class RowReader:
    def __init__(
        self,
        rules: CompiledRules,
        writer: FingerprintWriter,
        result: TraceResult,
        file_reader: Callable[[int], FileReader],
    ) -> None:
        self.rules, self.writer, self.result, self.file_reader = rules, writer, result, file_reader
        self.project = rules.project

    def ruled(self, entry: PlannedFile, span: Span | None = None) -> int:
        """Gives the number of rows of a table under row or column rules. Raises `TableError` or `OSError`.

        Rows count from the start of a `span`, which is only for a table that encodes no files.
        """
        project = self.project
        assets = sorted({ref.asset for ref in (*entry.row_rules, *entry.column_rules)} - set(entry.assets))
        shipped = {name for asset in project.assets for name in asset.identifiers if entry.ships}
        shipped = {name for name in shipped if not removing_assets(project, entry, name)}
        embedded = _binary_columns(entry)
        names = sorted({*shipped, *embedded, *(name for index in assets for name in self._declared(index))})
        removing = {name: removing_assets(project, entry, name) for name in names}
        with self.rules.open(entry, names) as table:
            row_filter, first = RowFilter(self.rules, entry, table), 1
            present = [name for name in names if table.has(name) is not False]
            encoded = span is None and encodes_files(entry, project.policy.limits)
            for block, verdicts, by_asset in row_filter.blocks(
                span or WHOLE, [*present, *(table.columns if encoded else ())]
            ):
                for index in assets if encoded else ():
                    self._encoded(index, entry, block, first, by_asset.get(index, b""))
                values = {name: block.values(name) if name in present else [] for name in names}
                for index in assets:
                    for name in filter(present.__contains__, dict.fromkeys((*self._declared(index), *embedded))):
                        marks = b"\1" * block.count if index in removing[name] else by_asset.get(index, b"")
                        rows = list(compress(range(first, first + block.count), marks))
                        withheld = list(compress(values[name], marks))
                        if block.has(name):
                            self._values(Column(index, name), entry.path, rows, withheld)
                        if name in embedded:
                            self._embedded(index, entry.path, zip(rows, withheld, strict=True))
                for name in sorted(shipped):
                    self.writer.kept(name, list(compress(values[name], verdicts.translate(_IS_ZERO))))
                first += block.count
            if not (span and span.start):
                self._note_headers(table)
        self.result.matched_rows.update(ref for ref, rows in row_filter.tally.by_rule.items() if rows)
        self.result.matched_columns.update(
            (ref.asset, name) for ref in entry.column_rules for name in row_filter.tally.columns
        )
        takers = [ref.asset for ref, rows in row_filter.tally.by_rule.items() if rows]
        takers += [
            index for name in sorted(row_filter.tally.columns) for index in removing_assets(project, entry, name)
        ]
        if takers and not entry.assets:
            self.result.filtered[entry.path] = min(takers)
        return row_filter.tally.rows

    def whole(self, entry: PlannedFile) -> bool:
        """A withheld table: its declared columns, and every other cell that is long enough to be quoted.

        False for a CSV file whose header has none of those columns, which may yet stand on a later line.
        """
        names = sorted({name for index in entry.assets for name in self._declared(index)})
        anywhere, source = Column(entry.assets[0], ""), self.writer.source(entry.assets[0], entry.path)
        texts = {name for index in entry.assets for name in self.project.assets[index].texts}
        with self.rules.open(entry, names) as table:
            first, paths = 1, table.column_paths()
            alike = {name: [path for path in paths if name_key(path) == name_key(name)] for name in names}
            for block in table.blocks():
                spelt = {name: name if block.has(name) or not alike[name] else alike[name][0] for name in names}
                values = {name: block.values(spelt[name]) for name in names}
                for index in entry.assets:
                    for name in self._declared(index):
                        rows = range(first, first + block.count)
                        if block.has(spelt[name]):
                            self._values(Column(index, name), entry.path, rows, values[name])
                for offset, row in enumerate(block.rows()):
                    declared = ["\n".join(texts_of(values[name][offset])) for name in texts]
                    for text in (*_long_texts(row), *_short_phrases(row)):
                        if text not in declared:
                            self.writer.text(as_bytes(text), TextKind.CELL, anywhere, source, first + offset)
                first += block.count
            self._note_headers(table)
            return not table.dialect.delimiter or any(alike.values())

    def _declared(self, index: int) -> Sequence[str]:
        asset = self.project.assets[index]
        return list(dict.fromkeys((*asset.identifiers, *asset.texts)))

    def _note_headers(self, table: Table) -> None:
        self.result.headers.update(table.column_paths()[:500])

    def _values(self, column: Column, path: str, rows: Sequence[int], values: Sequence[Any]) -> None:
        self.result.columns.add(column)
        asset, source = self.project.assets[column.asset], self.writer.source(column.asset, path)
        if column.name in asset.identifiers:
            self.writer.identifiers(column, source, rows, values)
        for row, value in zip(rows, values, strict=True) if column.name in asset.texts else ():
            if value is not None:
                self.writer.text(as_bytes("\n".join(texts_of(value))), TextKind.DECLARED, column, source, row)

    def _embedded(self, asset: int, path: str, values: Iterable[tuple[int, Any]]) -> None:
        """Files in the cells of withheld rows, as image datasets store their pictures."""
        reader = self.file_reader(asset)
        for row, value in values:
            for data in leaves(value):
                if isinstance(data, bytes) and len(data) >= _SMALLEST_EMBEDDED:
                    place = f"{path}, row {row}"
                    reader.take(formats.read(BytesIO(data), place, reader.options(cells=False)), place)

    def _encoded(self, asset: int, entry: PlannedFile, block: Block, first: int, marks: bytes) -> None:
        values: list[tuple[int, Any]] = list(compress(enumerate(block.rows(), first), marks))
        for ref in entry.column_rules:
            for name in self.project.assets[asset].columns[ref.index].names if ref.asset == asset else ():
                values += enumerate(block.values(name), first)
        reader = self.file_reader(asset)
        for row, value in values:
            for text in leaves(value):
                if isinstance(text, str) and _ENCODED.search(text):
                    place = f"{entry.path}, row {row}"
                    pieces = formats.read(BytesIO(as_bytes(text)), place, reader.options(cells=False))
                    reader.take(pieces, place, as_table=True)


def _short_phrases(row: Row) -> Iterator[str]:
    """Neighbouring cells, each too short to trace, that make a passage when the row is quoted."""
    phrases = [cell for cell in row.values() if isinstance(cell, str) and 0 < cell.count(" ") < RUN - 1]
    if len(phrases) > 1 and sum(cell.count(" ") + 1 for cell in phrases) >= RUN:
        yield "\n".join(phrases)


def _long_texts(value: Any) -> Iterator[str]:
    """A list of sentences or tokens is one text."""
    if isinstance(value, str):
        is_spaced = " " in value or "\n" in value
        if len(value) >= RUN and (is_spaced or not value.isascii()):
            yield value
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        yield from _long_texts("\n".join(value))
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _long_texts(item)


def encodes_files(entry: PlannedFile, limits: Limits) -> bool:
    """Whether any row holds a file as base64. Asking the reader is far cheaper than parsing every row."""
    options = ReadOptions(limits, digests=False)
    # The content of a gzip is an inner file too.
    table_reader = getattr(table_format(entry.path), "name", None)
    if table_reader == "parquet" and not _may_encode_files(entry):
        return False
    with entry.source.open("rb") as stream:
        pieces = formats.read(stream, entry.path, options)
        return any(isinstance(piece, File) and piece.inner and piece.reader != table_reader for piece in pieces)


def _may_encode_files(entry: PlannedFile) -> bool:
    """False for a flat Parquet table in which no text has the run that `_ENCODED` looks for."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with suppress(pa.ArrowException), pq.ParquetFile(entry.file, buffer_size=1 << 20, pre_buffer=False) as file:
        names = [column.name for column in file.schema_arrow if not pa.types.is_primitive(column.type)]
        rows = max(1, min(1 << 13, file.metadata.num_rows * (4 << 20) // max(entry.size, 1)))
        for batch in file.iter_batches(rows, columns=names, use_threads=False):
            for column in batch.columns:
                texts = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
                if pc.any(pc.match_substring_regex(texts, _ENCODED.pattern)).as_py():
                    return True
        return False
    return True


def _binary_columns(entry: PlannedFile) -> list[str]:
    if table_format(entry.path) != PARQUET:
        return []
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return [column.name for column in pq.read_schema(entry.file) if "binary" in str(column.type)]
    except pa.ArrowException:
        return []  # opening it as a table says what is wrong
