"""Walks nested Arrow types and arrays."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from packager.tables.base import TableError
from packager.tables.columns import below, shown

Entries = Callable[[Any], Any]
"""Gives the sorted indexes of the entries that stay in an array's dictionary."""


def _is_list(kind: Any) -> bool:
    lists = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)
    return isinstance(kind, lists) and not pa.types.is_map(kind)


def schema_has(kind: Any, wanted: str) -> bool | None:
    """Whether a type has a name key; None if that depends on the keys of a map."""
    if not wanted:
        return True
    if pa.types.is_map(kind):
        return None
    if _is_list(kind):
        return schema_has(kind.value_type, wanted)
    if not pa.types.is_struct(kind):
        return False
    answers = {schema_has(field.type, rest) for field in kind if (rest := below(field.name, wanted)) is not None}
    return True if True in answers else None if None in answers else False


def names_in(kind: Any, prefix: str = "") -> Iterator[str]:
    if _is_list(kind):
        yield from names_in(kind.value_type, prefix)
    elif pa.types.is_struct(kind):
        for field in kind:
            yield prefix + field.name
            yield from names_in(field.type, f"{prefix}{field.name}.")


def without_views(kind: Any) -> Any:
    """pyarrow cannot filter the string views that polars writes. In Parquet they are plain strings anyway."""
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        return pa.large_string() if pa.types.is_string_view(kind) else pa.large_binary()
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, without_views(kind.value_type), kind.ordered)
    fields = [kind.field(index) for index in range(kind.num_fields)]
    fields = [field.with_type(without_views(field.type)) for field in fields]
    if pa.types.is_struct(kind):
        return pa.struct(fields)
    return _like(kind, fields[0]) if _is_list(kind) or pa.types.is_map(kind) else kind


def _like(kind: Any, field: Any) -> Any:
    """The same kind of list or map, of other items."""
    if pa.types.is_map(kind):
        return pa.map_(field.type[0], field.type[1], kind.keys_sorted)
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(field, kind.list_size)
    makers = {pa.LargeListType: pa.large_list, pa.ListViewType: pa.list_view, pa.LargeListViewType: pa.large_list_view}
    return makers.get(type(kind), pa.list_)(field)


def types_in(kind: Any) -> Iterator[Any]:
    """The type, and each that it is made of."""
    yield kind
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_dictionary(kind):
        yield from types_in(kind.value_type if pa.types.is_dictionary(kind) else kind.storage_type)
    for index in range(kind.num_fields):
        yield from types_in(kind.field(index).type)


def has_dictionary(kind: Any) -> bool:
    return any(map(pa.types.is_dictionary, types_in(kind)))


def is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def arrays_in(array: Any) -> Iterator[Any]:
    """The innermost arrays. Those of a list's slice hold the items of the whole list."""
    if pa.types.is_struct(array.type):
        for child in array.flatten():
            yield from arrays_in(child)
    elif _is_list(array.type) or pa.types.is_map(array.type):
        yield from arrays_in(array.values)
    else:
        yield from arrays_in(array.storage) if isinstance(array.type, pa.BaseExtensionType) else [array]


def dictionaries_in(array: Any) -> Iterator[Any]:
    return (inner for inner in arrays_in(array) if pa.types.is_dictionary(inner.type))


def used_entries(array: Any) -> Any:
    return pc.unique(array.indices).drop_null().sort()


def rebuilt(array: Any, wanted: Sequence[str], entries: Entries) -> Any:
    """A freshly filtered array less the fields with these name keys, its unused dictionary values and its notes."""
    kind = array.type
    if pa.types.is_dictionary(kind):
        used = entries(array)
        indices = pc.index_in(array.indices, used).cast(kind.index_type)
        return pa.DictionaryArray.from_arrays(indices, array.dictionary.take(used), ordered=kind.ordered)
    if isinstance(kind, pa.BaseExtensionType):
        storage = rebuilt(array.storage, wanted, entries)
        return kind.wrap_array(storage) if storage.type == kind.storage_type else storage
    if pa.types.is_struct(kind):
        return _rebuilt_struct(array, wanted, entries)
    if pa.types.is_map(kind) and wanted:
        message = f"`{shown(wanted[0])}` would be a key of a map, and only whole maps can be removed."
        raise TableError(message, rule="policy.unfilterable_format", remedy="Name the map's own column.")
    if not _is_list(kind) and not pa.types.is_map(kind):
        return array
    items = rebuilt(array.values, wanted, entries)
    own = array.buffers()[: kind.num_buffers]
    narrowed = _like(kind, _plain(kind.field(0), items))
    return pa.Array.from_buffers(narrowed, len(array), own, array.null_count, array.offset, [items])


def _plain(field: Any, array: Any) -> Any:
    """A field's own notes can list values, as those of a polars enum do. Only an extension's type is kept."""
    notes = {key: value for key, value in (field.metadata or {}).items() if key.startswith(b"ARROW:extension:")}
    return pa.field(field.name, array.type, field.nullable, notes or None)


def _rebuilt_struct(array: Any, wanted: Sequence[str], entries: Entries) -> Any:
    fields, children = [], []
    for index, field in enumerate(array.type):
        rests = [rest for name in wanted if (rest := below(field.name, name)) is not None]
        if "" not in rests:
            children.append(rebuilt(array.field(index), rests, entries))
            fields.append(_plain(field, children[-1]))
    if not fields:
        message = "The rules remove every column of the table, or every field of a struct."
        raise TableError(message, rule="policy.no_columns_left")
    return pa.StructArray.from_arrays(children, fields=fields, mask=array.is_null() if array.null_count else None)
