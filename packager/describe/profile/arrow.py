"""Profiles Parquet from its Arrow arrays, so that a column of embeddings never becomes Python objects."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from packager.describe.profile.observer import Observer, RowOf
from packager.describe.profile.shapes import Shape
from packager.describe.profile.types import ColumnProfile
from packager.tables import TableError

_BATCH_BYTES = 16 << 20
_BATCH_ROWS = 1 << 16
_BY_TYPE = (
    (pa.types.is_boolean, Shape.BOOLEAN),
    (pa.types.is_decimal, Shape.FIXED_POINT),
    (pa.types.is_date, Shape.DATE),
    (lambda kind: pa.types.is_timestamp(kind) and kind.tz, Shape.ZONED_TIMESTAMP),
    (pa.types.is_timestamp, Shape.TIMESTAMP),
    (pa.types.is_time, Shape.TIME),
    (pa.types.is_binary, Shape.BYTES),
    (pa.types.is_large_binary, Shape.BYTES),
    (pa.types.is_fixed_size_binary, Shape.BYTES),
    (pa.types.is_binary_view, Shape.BYTES),
)
_LISTS = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
_STRINGS = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view)


def profile_parquet(file: Path) -> tuple[int, list[ColumnProfile]]:
    """The number of rows, and the columns."""
    rows = 0
    try:
        with file.open("rb") as stream:
            table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            columns = [ColumnProfile(name) for name in table.schema_arrow.names]
            for index in range(table.num_row_groups):
                group = table.metadata.row_group(index)
                size = min(_BATCH_ROWS, group.num_rows * _BATCH_BYTES // max(group.total_byte_size, 1))
                for batch in table.iter_batches(max(size, 1), [index], use_threads=False):
                    for column, member, array in zip(columns, batch.schema, batch.columns, strict=True):
                        # An extension type shows as its plain storage until pandas has registered it.
                        if (member.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas."):
                            column.shapes.setdefault(Shape.OTHER, 1)
                        else:
                            _observe(column, array, (rows + 1).__add__)
                    rows += batch.num_rows
            _name_as_pandas(columns, table.schema_arrow)
    except (pa.ArrowException, OSError, ValueError) as fault:
        # pyarrow reports damage as an OSError without a number.
        if isinstance(fault, OSError) and fault.errno:
            raise
        cause = str(fault).partition("\n")[0][:200].rstrip(".")
        raise TableError(f"The Parquet file cannot be read: {cause}.", remedy="Write the file again.") from None
    return rows, columns


def _name_as_pandas(columns: list[ColumnProfile], schema: Any) -> None:
    """pandas' own footer turns columns back into an index, and labels back into numbers or tuples."""
    footer = schema.pandas_metadata or {}
    stored = [name for name in footer.get("index_columns", ()) if isinstance(name, str)]
    labels = [level.get("pandas_type") for level in footer.get("column_indexes", ())]
    if stored or labels not in ([], ["unicode"]):
        loaded = list(schema.empty_table().to_pandas().reset_index().columns)
        for column in columns:
            name = loaded[stored.index(column.name)] if column.name in stored else column.name
            column.loaded_name = name if isinstance(name, str) and name in loaded else ""


def _observe(column: ColumnProfile, array: Any, row_of: RowOf) -> None:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if array.null_count and Shape.NULL not in column.shapes:
        column.shapes[Shape.NULL] = row_of(_first(array.is_null()))
    if array.null_count == len(array):
        return
    kind = array.type
    if pa.types.is_struct(kind):
        column.shapes.setdefault(Shape.OBJECT, row_of(_first(array.is_valid())))
        for member, inner in zip(kind, array.flatten(), strict=True):
            _observe(column.members.setdefault(member.name, ColumnProfile(member.name)), inner, row_of)
    elif any(test(kind) for test in _LISTS):
        column.shapes.setdefault(Shape.LIST, row_of(_first(array.is_valid())))
        column.items = column.items or ColumnProfile(column.name)
        owners = pc.list_parent_indices(array)
        _observe(column.items, array.flatten(), lambda index: row_of(owners[index].as_py()))
    elif any(test(kind) for test in _STRINGS):
        if Shape.TEXT not in column.shapes:
            words = pc.unique(array.cast(pa.large_string()).drop_null()).to_pylist()
            Observer(None).texts(
                column, words, lambda index: row_of(_first(pc.equal(array.cast(pa.large_string()), words[index])))
            )
    elif pa.types.is_integer(kind) or pa.types.is_floating(kind):
        _observe_numbers(column, array, row_of)
    else:
        shape = next((shape for test, shape in _BY_TYPE if test(kind)), Shape.OTHER)
        column.shapes.setdefault(shape, row_of(_first(array.is_valid())))


def _observe_numbers(column: ColumnProfile, array: Any, row_of: RowOf) -> None:
    """Only the first value of each kind is handed on."""
    if pa.types.is_floating(array.type):
        array = array.cast(pa.float64())
        whole, finite = pc.equal(pc.floor(array), array), pc.is_finite(array)
        masks = [pc.and_(finite, whole), pc.and_not(finite, whole), pc.is_nan(array), pc.is_inf(array)]
    else:
        masks = [array.is_valid(), *(pc.equal(array, end) for end in pc.min_max(array).values())]
    indexes = sorted({_first(mask) for mask in masks} - {-1})
    Observer(None).values(column, array.take(indexes).to_pylist(), lambda index: row_of(indexes[index]))


def _first(mask: Any) -> int:
    return int(pc.index(mask, True).as_py())
