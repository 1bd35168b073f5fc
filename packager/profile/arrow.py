"""Profiles a table from its Arrow arrays, so that a column of embeddings never becomes Python objects."""

from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc

from packager.profile.observer import Observer, RowOf
from packager.profile.profiler import Profiler
from packager.profile.shapes import Shape
from packager.profile.types import ColumnProfile
from packager.tables import Block
from packager.tables.arrow import ArrowBlock, ArrowTable
from packager.tables.arrow_types import is_text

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


class ArrowProfiler(Profiler):
    def __init__(self, table: ArrowTable) -> None:
        super().__init__(table)
        self._columns = list(map(ColumnProfile, table.columns))
        # By position, since a name may stand twice.
        self.observed.root.members = {str(index): column for index, column in enumerate(self._columns)}
        self._reading = table.reading
        with self._reading():
            _name_as_pandas(self._columns, table.schema)

    def take(self, block: Block, first: int) -> None:
        batch = cast(ArrowBlock, block).batch
        with self._reading():
            for column, member, array in zip(self._columns, batch.schema, batch.columns, strict=True):
                # An extension type shows as its plain storage until pandas has registered it.
                if (member.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas."):
                    column.shapes.setdefault(Shape.OTHER, 1)
                else:
                    _observe(column, array, first.__add__)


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
    elif is_text(kind):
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
        if shape is not Shape.OTHER and pa.types.is_temporal(kind) and not _fits_python(array):
            column.shapes.setdefault(Shape.UNREPRESENTABLE, row_of(0))


def _fits_python(times: Any) -> bool:
    try:
        if pa.types.is_time(times.type):
            times.cast(pa.time64("us"))
        else:
            pc.min_max(times).as_py()
    except (OverflowError, ValueError):
        return False
    return True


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
