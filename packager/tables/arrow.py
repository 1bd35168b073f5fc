"""Any format that pyarrow reads. A filtered file is written anew, so that nothing removed survives in a dictionary."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from packager.tables.arrow_notes import class_labels, cleaned_footer, noted_columns
from packager.tables.arrow_types import (
    Entries,
    arrays_in,
    dictionaries_in,
    has_dictionary,
    is_text,
    names_in,
    rebuilt,
    schema_has,
    used_entries,
    without_views,
)
from packager.tables.base import WHOLE, Block, Dialect, Row, Span, TableError, unfilterable
from packager.tables.columns import Labelled, below, find, leaves, name_key, one_or_all, shown
from packager.tables.parts import RewrittenTable
from packager.tables.streams import Source

BATCH_BYTES = 32 << 20
_BLOCK_ROWS = 1 << 14


def _python_values(array: Any) -> list[Any]:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_float32(array.type):  # as its user sees it: 0.1, and not 0.10000000149
        array = array.cast(pa.string()).cast(pa.float64())
    values: list[Any] = array.to_pylist()
    return values


def _named(value: Any, names: Sequence[str]) -> Any:
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    return Labelled(value, names[value]) if isinstance(value, int) and 0 <= value < len(names) else value


def _mask(marks: bytes) -> Any:
    return pa.Array.from_buffers(pa.uint8(), len(marks), [None, pa.py_buffer(marks)]).cast(pa.bool_())


class ArrowBlock(Block):
    def __init__(self, table: "ArrowTable", batch: Any) -> None:
        self.count = batch.num_rows
        self._table, self.batch = table, batch

    def rows(self) -> list[Row]:
        with self._table.reading():
            rows: list[Row] = self.batch.to_pylist()
        return rows

    def stored_text(self, marks: bytes) -> bytes:
        with self._table.reading():
            columns = (column.cast(without_views(column.type)) for column in self.batch.columns)
            arrays = (array for column in columns for array in arrays_in(column.filter(_mask(marks))))
            plain = (array.dictionary_decode() if pa.types.is_dictionary(array.type) else array for array in arrays)
            texts = (array.drop_null().cast(pa.large_binary()) for array in plain if is_text(array.type))
            return b"\n".join(text for array in texts for text in array.to_pylist())

    def has(self, column: str) -> bool:
        known = self._table.has(column)
        return any(value is not None for value in self.values(column)) if known is None else known

    def values(self, column: str) -> list[Any]:
        wanted = name_key(column)
        with self._table.reading():
            found = [
                (_python_values(array), rest)
                for name, array in zip(self.batch.schema.names, self.batch.columns, strict=True)
                if (rest := below(name, wanted)) is not None
            ]
        if len(found) == 1 and not found[0][1]:
            values = found[0][0]
        else:
            hits = ([hit for cells, rest in found for hit in find(cells[row], rest)] for row in range(self.count))
            values = list(map(one_or_all, hits))
        names = self._table.labels.get(wanted)
        return [_named(value, names) for value in values] if names else values


class ArrowTable(RewrittenTable):
    """A format gives `open` and `batches`, and `batch_writer` if it is filterable."""

    dialect = Dialect()

    def __init__(self, source: Source) -> None:
        self.format, self._stream = source.format, source.open()
        try:
            with self.reading():
                self._stored = self.open(self._stream)
                self.schema = pa.schema(list(without_views(pa.struct(self._stored))), self._stored.metadata)
                self.columns = tuple(self.schema.names)
        except BaseException:
            self.close()
            raise
        self.labels = class_labels(self.schema.metadata or {})
        self.text_columns = [field.name for field in self.schema if not pa.types.is_primitive(field.type)]
        self.binary_columns = [field.name for field in self.schema if "binary" in str(field.type)]

    @abstractmethod
    def open(self, stream: BinaryIO) -> Any:
        """Gives the schema."""

    @abstractmethod
    def batches(self, names: list[str] | None, span: Span) -> Iterator[Any]:
        """Record batches of about `BATCH_BYTES` at most, with these columns or with all."""

    def batch_writer(self, stream: BinaryIO, schema: Any) -> Any:
        """A context manager that has `write_batch`."""
        raise unfilterable()

    def close(self) -> None:
        self._stream.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, OverflowError) as fault:
            # pyarrow reports damage as an OSError without a number.
            if isinstance(fault, OSError) and fault.errno:
                raise
            cause = str(fault).partition("\n")[0][:200].rstrip(".")
            message = f"The {self.format.name.title()} file cannot be read: {cause}."
            raise TableError(message, remedy="Write the file again.") from None

    def has(self, column: str) -> bool | None:
        return schema_has(pa.struct(self.schema), name_key(column))

    def column_paths(self) -> list[str]:
        return list(names_in(pa.struct(self.schema)))

    def blocks(self, columns: Sequence[str] | None = None, span: Span = WHOLE) -> Iterator[Block]:
        names = None
        if columns is not None:
            keys = [name_key(column) for column in columns]
            names = [name for name in dict.fromkeys(self.columns) if any(below(name, key) is not None for key in keys)]
        with self.reading():
            for batch in self.batches(names, span):
                # A dictionary holds a value once, and a block gives it once for each row.
                values = [array.dictionary for column in batch.columns for array in dictionaries_in(column)]
                row_bytes = sum(dictionary.nbytes // max(len(dictionary), 1) for dictionary in values)
                rows = max(1, min(_BLOCK_ROWS, BATCH_BYTES // max(row_bytes, 1)))
                yield from (ArrowBlock(self, batch.slice(start, rows)) for start in range(0, len(batch), rows))

    def remnants(self, removed: Sequence[str], *, of_rows: bool) -> Iterator[str]:
        noted = noted_columns(self.schema.metadata or {})
        for column in removed:
            if name_key(column) in noted and not self.has(column):
                yield f"The footer still names the removed column `{column}`."
        for name in dict.fromkeys(field.name for field in self.schema if of_rows and has_dictionary(field.type)):
            if unused := self._unused_values(name):
                yield f"The dictionary of `{shown(name)}` holds values that no row uses ({unused:,})."

    def _unused_values(self, name: str) -> int:
        stored, used = set[Any](), set[Any]()
        with self.reading():
            for batch in self.batches([name], WHOLE):
                for array in (array for column in batch.columns for array in dictionaries_in(column)):
                    indices = pc.unique(array.indices).drop_null()
                    if len(indices) < len(array.dictionary):
                        stored.update(array.dictionary.to_pylist())
            for batch in self.batches([name], WHOLE) if stored else ():
                for array in (array for column in batch.columns for array in dictionaries_in(column)):
                    used.update(stored.intersection(array.dictionary.take(pc.unique(array.indices)).to_pylist()))
        return len(stored - used)

    def rewrite(self, target: Path, marks: BinaryIO, removed: Sequence[str]) -> None:
        wanted = [name_key(column) for column in removed]
        with target.open("wb") as stream, self.reading():
            empty = pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in self.schema], schema=self.schema)
            schema = narrowed(empty, wanted).schema
            footer = cleaned_footer(self.schema.metadata or {}, schema.names, wanted, self._lost_labels(marks))
            marks.seek(0)
            with self.batch_writer(stream, schema.with_metadata(footer)) as writer:
                for batch in self.written_batches(marks, wanted):
                    writer.write_batch(batch)

    def kept_batches(self, marks: BinaryIO) -> Iterator[Any]:
        for batch in self.batches(None, WHOLE):
            plain = batch if self.schema == self._stored else batch.cast(self.schema)
            if len(kept := pc.filter(plain, _mask(marks.read(len(batch))))):
                yield kept

    def written_batches(self, marks: BinaryIO, wanted: Sequence[str]) -> Iterator[Any]:
        return (narrowed(batch, wanted) for batch in self.kept_batches(marks))

    def _lost_labels(self, marks: BinaryIO) -> dict[str, set[int]]:
        """For each column of class labels, those that only withheld rows use."""
        used = {column: (set[int](), set[int]()) for column in self.labels}
        for block in self.blocks(list(used)) if used else ():
            keep = marks.read(block.count)
            for column, by_mark in used.items():
                for mark, value in zip(keep, block.values(column), strict=True):
                    by_mark[mark].update(leaf.number for leaf in leaves(value) if isinstance(leaf, Labelled))
        return {column: withheld - kept for column, (withheld, kept) in used.items()}


def narrowed(batch: Any, wanted: Sequence[str], entries: Entries = used_entries) -> Any:
    return pa.RecordBatch.from_struct_array(rebuilt(batch.to_struct_array(), wanted, entries))
