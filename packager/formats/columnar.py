"""Parquet, Arrow and Feather. Strings go out in Arrow's own buffers, with no loop over cells."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from packager.formats.arrays import column_of, in_memory, likely_ids, read_array, read_objects
from packager.formats.binary import trailing
from packager.formats.cells import wanted_as
from packager.formats.pieces import BLOCK_BYTES, Cells, Kind, Unread
from packager.formats.pixels import FEWEST_PIXELS, SMALLEST_SIDE, flattened, is_picture_shaped, pictures_in
from packager.formats.source import Nested, Output, Source, Unreadable
from packager.formats.tags import json_fields, named_field
from packager.formats.text import as_boilerplate, decoded, field, joined, shown
from packager.tables.arrow_types import is_text
from packager.tables.values import text_of

_BATCH_BYTES = 8 * BLOCK_BYTES
_BATCH_ROWS = 65_536
_ROWS_OF_UNKNOWN_SIZE = 256
_TEXT = pa.large_string()


@dataclass
class _Leaf:
    """The values of one column, at any depth, in one batch."""

    name: str
    values: Any
    row: Callable[[int], int]
    """Gives the row of the value with this index."""
    note: str = ""

    def place(self, index: int) -> str:
        return f"{self.note or f'row {self.row(index) + 1}'}, column {self.name}"


def _leaves(name: str, values: Any, row: Callable[[int], int]) -> Iterator[_Leaf]:
    kind = values.type
    if isinstance(kind, pa.BaseExtensionType):
        yield from _leaves(name, values.storage, row)
    elif pa.types.is_struct(kind):
        for member, child in zip(kind, values.flatten(), strict=True):
            yield from _leaves(f"{name}.{member.name}", child, row)
    elif pa.types.is_union(kind):
        for index in range(kind.num_fields):
            yield from _leaves(name, values.field(index), row)
    elif pa.types.is_run_end_encoded(kind):
        yield from _leaves(name, pc.run_end_decode(values), row)
    elif pa.types.is_map(kind):
        yield from _leaves(name, values.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))), row)
    elif pa.types.is_nested(kind):
        flat = values.flatten()
        if _holds_numbers(flat.type):
            yield _Leaf(name, values, row)
        if not pa.types.is_floating(flat.type):  # embeddings
            ends = np.cumsum(pc.list_value_length(values).fill_null(0).to_numpy())
            yield from _leaves(name, flat, lambda index: row(int(np.searchsorted(ends, index, "right"))))
    else:
        yield _Leaf(name, values, row)


def _holds_numbers(kind: Any) -> bool:
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return _holds_numbers(kind.value_type)
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _flat_pixel_lists(source: Source, leaf: _Leaf, lengths: Any) -> Output:
    for length in np.unique(lengths[lengths >= FEWEST_PIXELS]).tolist():
        rows = np.flatnonzero(lengths == length)
        cells = leaf.values if len(rows) == len(lengths) else leaf.values.take(rows)
        values = cells.flatten().to_numpy(zero_copy_only=False).reshape(-1, length)
        yield from flattened(source, column_of("", values, lambda at, rows=rows: leaf.place(int(rows[at]))))  # type: ignore[misc]


def _pixel_lists(source: Source, leaf: _Leaf) -> Output:
    """Cells of nested lists that have a picture's shape, as the arrays of `datasets` do, and flattened ones."""
    lengths = pc.list_value_length(leaf.values).fill_null(0).to_numpy()
    if not pa.types.is_nested(leaf.values.type.value_type):
        yield from _flat_pixel_lists(source, leaf, lengths)
        return
    for index in np.flatnonzero(lengths >= SMALLEST_SIDE).tolist():
        inner, shape = leaf.values[index].values, [int(lengths[index])]
        while pa.types.is_nested(inner.type):
            count, inner = len(inner), inner.flatten()
            shape.append(len(inner) // max(count, 1))
        if len(shape) <= 3 and math.prod(shape) == len(inner) and is_picture_shaped(tuple(shape)):
            pixels = inner.to_numpy(zero_copy_only=False).reshape(shape)
            yield from read_array(source, in_memory(leaf.place(index), pixels))


def _pixel_columns(source: Source, batch: Any, first: int) -> Output:
    """A table with a column for each pixel, or for each column of one picture."""
    numeric = [values for values in batch.columns if _holds_numbers(values.type) and not values.type.num_fields]
    if len(numeric) >= FEWEST_PIXELS or is_picture_shaped((batch.num_rows, len(numeric))):
        values = np.stack([column.to_numpy(zero_copy_only=False) for column in numeric], axis=1, dtype=np.float32)
        array = column_of("", values, lambda at: f"row {first + at + 1}")
        array.is_doubtful = True
        yield from pictures_in(source, array)


def _batch_leaves(batch: Any, first: int) -> Iterator[_Leaf]:
    for name, values in zip(batch.schema.names, batch.columns, strict=True):
        yield from _leaves(name, values, lambda index: first + index)


def _is_bytes(kind: Any) -> bool:
    return "binary" in str(kind)


def _read_leaf(source: Source, leaf: _Leaf) -> Output:
    yield from _contents(source, leaf)
    if not pa.types.is_nested(leaf.values.type) and (column := wanted_as(leaf.name, source.options.columns)):
        texts = [text_of(value) for value in leaf.values.to_pylist()]
        rows = [leaf.row(index) + 1 for index in range(len(texts))]
        yield Cells(column, texts, leaf.place, name=leaf.name, table=leaf.note, rows=rows)


def _contents(source: Source, leaf: _Leaf) -> Output:
    values = leaf.values
    if pa.types.is_dictionary(values.type):
        # Each entry is searched once, at its first use.
        codes = values.indices.cast(pa.int64()).fill_null(-1).to_numpy()
        used, firsts = np.unique(codes, return_index=True)
        used, firsts = used[used >= 0], firsts[used >= 0]
        entries = values.dictionary.take(pa.array(used))
        for part in _leaves(leaf.name, entries, lambda index: leaf.row(int(firsts[index]))):
            yield from _contents(source, part)
        return
    kind = values.type
    if pa.types.is_nested(kind):
        yield from _pixel_lists(source, leaf)
        return
    if _is_bytes(kind):
        yield from read_objects(source, list(enumerate(values.to_pylist())), leaf.place)
    elif is_text(kind) or pa.types.is_decimal(kind):
        yield from _strings(source, values.cast(_TEXT), leaf.place)
    elif (pa.types.is_integer(kind) and kind.bit_width >= 32) or pa.types.is_float64(kind):
        numbers = values.fill_null(0).to_numpy()
        found = likely_ids(numbers)
        digits = pa.array(numbers[found].astype(np.uint64)).cast(_TEXT)
        yield from _strings(source, digits, lambda index: leaf.place(int(found[index])))


def _strings(source: Source, values: Any, place: Callable[[int], str]) -> Output:
    if len(values) > values.null_count:
        lines = pc.binary_join_element_wise(values.fill_null(""), pa.scalar("", _TEXT), pa.scalar("\n", _TEXT))
        _, offsets, data = lines.buffers()
        ends = np.frombuffer(offsets, np.int64, len(lines) + 1)[1:].copy()
        text = data[: int(ends[-1])].to_pybytes()
        yield from decoded(source, text, Kind.ROWS, lambda at: place(int(np.searchsorted(ends, at, "right"))))


class _Unused:
    """Dictionary entries that no row has used so far. A filtered categorical column keeps those of dropped rows."""

    def __init__(self) -> None:
        self.entries: dict[str, Any] = {}

    def offer(self, leaf: _Leaf) -> None:
        if pa.types.is_dictionary(leaf.values.type) and not pa.types.is_nested(leaf.values.type.value_type):
            known = [self.entries[leaf.name]] if leaf.name in self.entries else []
            self.entries[leaf.name] = pa.concat_arrays([*known, leaf.values.dictionary])

    def strike(self, leaf: _Leaf) -> None:
        entries, values = self.entries.get(leaf.name, ()), leaf.values
        if len(entries):
            if pa.types.is_dictionary(values.type):
                values = values.dictionary.take(values.indices.unique())
            if values.type == entries.type and values.equals(entries[: len(values)]):
                # Distinct ids come in their dictionary's order, and need no look-up.
                self.entries[leaf.name] = entries[len(values) :]
            elif values.type == entries.type or is_text(values.type) or _is_bytes(values.type):
                self.entries[leaf.name] = entries.filter(pc.invert(pc.is_in(entries, values.cast(entries.type))))

    def read(self, source: Source) -> Output:
        for name, entries in self.entries.items():
            if len(entries):
                yield from _read_leaf(source, _Leaf(name, entries, int, "unused dictionary entry"))


def _metadata(source: Source, pairs: dict[bytes, bytes] | None, prefix: str) -> Output:
    for name, value in (pairs or {}).items():
        yield from field(source, "metadata key", name, prefix)
        if name == b"ARROW:schema":
            continue  # read as the schema
        if value.startswith(b"\x80"):
            yield Nested(value, location=f"{prefix} {shown(name)}")
            continue
        try:
            settings = json.loads(value) if value.startswith(b"{") else None
        except ValueError:
            settings = None
        if settings:
            yield from json_fields(source, settings, prefix, shown(name))
        else:
            yield from named_field(source, shown(name), value, prefix)


def _schema(source: Source, schema: Any) -> Output:
    yield from _metadata(source, schema.metadata, "metadata")
    pending, names = list(schema), []
    while pending:
        member = pending.pop()
        names.append(member.name)
        yield from _metadata(source, member.metadata, f"column {member.name}, metadata")
        pending += [member.type.field(index) for index in range(member.type.num_fields)]
    yield from as_boilerplate(decoded(source, "\n".join(reversed(names)), Kind.FIELD, "column names"))


def read_parquet(source: Source) -> Output:
    import pyarrow.parquet as pq

    from packager.tables.parquet import about_encrypted, encrypted_columns

    if b"PARE" in (source.head[:4], source.at(max(0, source.size - 4), 4)):
        raise Unreadable("coverage.encrypted", "The Parquet file is encrypted.")
    settings = {"buffer_size": BLOCK_BYTES, "pre_buffer": False, "page_checksum_verification": True}
    file = pq.ParquetFile(source.window(), **settings)
    yield from _schema(source, file.schema_arrow)
    stated = file.schema_arrow.metadata or {}
    footer = {key: value for key, value in (file.metadata.metadata or {}).items() if stated.get(key) != value}
    yield from _metadata(source, footer, "footer")
    yield from field(source, "created_by", file.metadata.created_by or "", "footer created_by")
    if encrypted := encrypted_columns(file, source.window()):
        yield Unread("coverage.encrypted", about_encrypted(encrypted))
        plain, first = [name for name in file.schema_arrow.names if name not in encrypted], 0
        for batch in file.iter_batches(_ROWS_OF_UNKNOWN_SIZE, columns=plain, use_threads=False):
            source.budget.spend(batch.nbytes)
            yield from _pixel_columns(source, batch, first)
            for leaf in _batch_leaves(batch, first):
                yield from _read_leaf(source, leaf)
            first += batch.num_rows
        return

    @lru_cache(maxsize=1)
    def coded(columns: tuple[str, ...]) -> Any:
        return pq.ParquetFile(source.window(), metadata=file.metadata, read_dictionary=columns, **settings)

    first = 0
    for index in range(file.num_row_groups):
        yield from _row_group(source, file, coded, index, first)
        first += file.metadata.row_group(index).num_rows


def _row_group(source: Source, file: Any, coded: Callable[[tuple[str, ...]], Any], index: int, first: int) -> Output:
    group = file.metadata.row_group(index)
    chunks = [group.column(number) for number in range(group.num_columns)]
    unused, row_bytes = _Unused(), group.total_byte_size / max(1, group.num_rows)
    # One row, read with its columns left in their coded form, brings each whole dictionary along.
    for probe in islice(coded(tuple(_with_dictionaries(chunks))).iter_batches(1, [index], use_threads=False), 1):
        for leaf in _batch_leaves(probe, first):
            unused.offer(leaf)
    for entries in unused.entries.values():
        if is_text(entries.type) or _is_bytes(entries.type):
            row_bytes += pc.max(pc.binary_length(entries)).as_py() or 0
    rows = int(min(_BATCH_ROWS, max(1, _BATCH_BYTES // max(1, row_bytes))))
    source.budget.foresee(group.total_byte_size)
    for batch in file.iter_batches(rows, [index], use_threads=False):
        source.budget.spend(batch.nbytes)
        yield from _pixel_columns(source, batch, first)
        for leaf in _batch_leaves(batch, first):
            yield from _read_leaf(source, leaf)
            unused.strike(leaf)
        first += batch.num_rows
    yield from unused.read(source)
    yield from joined(source, _statistics(chunks), Kind.ROWS, "statistics, column {}".format)
    if group.num_rows:
        for chunk in chunks:
            start = chunk.dictionary_page_offset or chunk.data_page_offset
            source.cover(start, start + chunk.total_compressed_size)


def _with_dictionaries(chunks: list[Any]) -> Iterator[str]:
    """pyarrow cannot make a dictionary of delta-encoded strings."""
    for chunk in chunks:
        encodings = " ".join(chunk.encodings)
        if chunk.physical_type == "BYTE_ARRAY" and ("DICTIONARY" in encodings or "DELTA" not in encodings):
            yield chunk.path_in_schema


def _statistics(chunks: list[Any]) -> Iterator[tuple[str, bytes]]:
    for chunk in chunks:
        if chunk.physical_type == "BYTE_ARRAY" and chunk.is_stats_set and chunk.statistics.has_min_max:
            for value in (chunk.statistics.min_raw, chunk.statistics.max_raw):
                if b"\0" not in value:
                    yield chunk.path_in_schema, value


def read_arrow(source: Source) -> Output:
    stream = source.window()
    if source.head.startswith(b"FEA1"):
        import pyarrow.feather

        table = pyarrow.feather.read_table(stream)
        schema, batches = table.schema, table.to_batches()
    elif source.head.startswith(b"ARROW1"):
        file = pa.ipc.open_file(stream)
        schema, batches = file.schema, map(file.get_batch, range(file.num_record_batches))
    else:
        batches = pa.ipc.open_stream(stream)
        schema = batches.schema
    yield from _schema(source, schema)
    first, unused = 0, _Unused()
    offered: dict[str, Any] = {}
    for whole in batches:
        whole.validate(full=True)  # buffers are taken as the file states them
        source.budget.spend(whole.nbytes)
        rows = max(1, whole.num_rows * _BATCH_BYTES // max(1, whole.nbytes))
        for start in range(0, max(1, whole.num_rows), rows):
            yield from _pixel_columns(source, whole.slice(start, rows), first + start)
            for leaf in _batch_leaves(whole.slice(start, rows), first + start):
                if pa.types.is_dictionary(leaf.values.type) and offered.get(leaf.name) != leaf.values.dictionary:
                    offered[leaf.name] = leaf.values.dictionary
                    unused.offer(leaf)
                yield from _read_leaf(source, leaf)
                unused.strike(leaf)
        first += whole.num_rows
    yield from unused.read(source)
    if source.head.startswith(b"\xff"):
        yield from trailing(source, stream.tell())
