"""A table's rows as Arrow batches of one plain schema, which every Parquet reader takes."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from types import NoneType
from typing import Any

import pyarrow as pa

from packager.describe.tables.kinds import Kind, is_mixed, kinds_of
from packager.profile import ColumnProfile, TableProfile
from packager.profile.shapes import EXACT_IN_FLOAT, MISSING_WORDS, Shape
from packager.tables import Table
from packager.tables.arrow import ArrowBlock

Held = Sequence[tuple[ColumnProfile, bool]]
"""A column as each file has it, and whether that file spells its values as text."""

_MOST_LEVELS = 12
_MOST_SPARSE_KEYS = 20
_PLAIN = {Kind.BOOLEAN: pa.bool_(), Kind.INTEGER: pa.int64(), Kind.FLOAT: pa.float64(), Kind.BYTES: pa.binary()}
_OWN_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
_KEPT = (
    pa.types.is_primitive, pa.types.is_null, pa.types.is_decimal128, pa.types.is_decimal256, pa.types.is_string,
    pa.types.is_large_string, pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary,
)  # fmt: skip
_FEATURES = b"huggingface"


def schema_of(part: TableProfile) -> Any:
    return pa.ipc.read_schema(pa.py_buffer(part.arrow_schema))


def foreign_columns(part: TableProfile) -> Iterator[tuple[str, str]]:
    """Those of a type that `datasets` lacks, each with that type."""
    for member in schema_of(part):
        kind = member.type.value_type if pa.types.is_dictionary(member.type) else member.type
        # An extension type shows as its storage until its library has registered it.
        noted = (member.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
        extension = getattr(kind, "extension_name", noted)
        if not extension.startswith("datasets.") and (extension or _plain(kind) != kind):
            yield member.name, extension or str(kind).partition("<")[0]


def _plain(kind: Any) -> Any:
    if isinstance(kind, pa.BaseExtensionType):
        return pa.string() if kind.extension_name == "arrow.uuid" else _plain(kind.storage_type)
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    if pa.types.is_map(kind):
        return pa.list_(pa.struct({"key": _plain(kind.key_type), "value": _plain(kind.item_type)}))
    if pa.types.is_struct(kind) and kind.num_fields:
        return pa.struct([member.with_type(_plain(member.type)) for member in kind])
    if hasattr(kind, "value_field"):
        item = kind.value_field.with_type(_plain(kind.value_type))
        is_own = item.type == kind.value_type and "view" not in str(kind).partition("<")[0]
        return kind if is_own else pa.list_(item)
    return kind if any(test(kind) for test in _KEPT) else pa.string()


def view_schema(parts: Sequence[TableProfile]) -> tuple[Any, list[str]]:
    """One for all the files of a table, and the columns whose values of several kinds become text."""
    stored = [schema_of(part) for part in parts if part.arrow_schema]
    held: dict[str, list[tuple[ColumnProfile, bool]]] = {}
    own: dict[str, set[Any]] = {}
    for part in parts:
        types = {member.name: _plain(member.type) for member in schema_of(part)} if part.arrow_schema else {}
        for column in part.columns:
            held.setdefault(column.name, []).append((column, part.is_spelt))
            is_unfit = any(Shape.UNREPRESENTABLE in node.shapes for node in column.walk())
            own.setdefault(column.name, set()).add(None if is_unfit else types.get(column.name))
    mixed: list[str] = []
    fields = {
        name: next(iter(own[name])) if len(own[name]) == 1 and None not in own[name] else _type(nodes, name, mixed)
        for name, nodes in held.items()
    }
    # They say which columns are pictures and class labels.
    features = {(schema.metadata or {}).get(_FEATURES) for schema in stored}
    is_shared = len(stored) == len(parts) and len(features) == 1 and None not in features
    return pa.schema(fields, {_FEATURES: features.pop()} if is_shared else None), mixed


def _type(held: Held, name: str, mixed: list[str], depth: int = 0) -> Any:
    kinds = set[Kind]().union(*(kinds_of(node, spelt=spelt) for node, spelt in held))
    nodes = [node for node, _ in held]
    if is_mixed(kinds) and not all(spelt for _, spelt in held):
        mixed.append(name)
    if is_mixed(kinds) or not kinds or depth > _MOST_LEVELS:
        return pa.string()
    if Kind.LIST in kinds:
        return pa.list_(_type([(node.items, False) for node in nodes if node.items], name, mixed, depth + 1))
    if Kind.OBJECT in kinds:
        keys = dict.fromkeys(key for node in nodes for key in node.members)
        members = {key: [(node.members[key], False) for node in nodes if key in node.members] for key in keys}
        sparse = sum(len(own) < len(nodes) or Shape.ABSENT in own[0][0].shapes for own in members.values())
        # Keys that few objects share are data, and no columns.
        if not keys or sparse > _MOST_SPARSE_KEYS or any(node.others for node in nodes):
            return pa.string()
        return pa.struct({key: _type(own, f"{name}.{key}", mixed, depth + 1) for key, own in members.items()})
    most = EXACT_IN_FLOAT if Kind.FLOAT in kinds else 2**63 - 1
    is_long = any(abs(end[0]) > most for node in nodes for end in (node.low, node.high) if end)
    is_long |= Kind.FLOAT in kinds and any(Shape.LONG_DIGITS in node.shapes for node in nodes)
    return pa.string() if is_long else _PLAIN.get(max(kinds), pa.string())


def batches_of(table: Table, schema: Any) -> Iterator[Any]:
    spelt = bool(table.format.delimiter)
    converters = [_converter(member.type, spelt) for member in schema]
    for block in (block for block in table.blocks() if block.count):
        stored = block.batch if isinstance(block, ArrowBlock) else None
        rows, arrays = block.rows() if stored is None else [], []
        for member, convert in zip(schema, converters, strict=True):
            if stored is None:
                values = [row.get(member.name) for row in rows]
            elif member.name not in stored.schema.names:
                values = [None] * block.count
            elif (array := _unwrapped(stored.column(member.name))).type == member.type:
                arrays.append(array)
                continue
            else:
                is_time = pa.types.is_temporal(array.type) and pa.types.is_string(member.type)
                values = (array.cast(pa.string()) if is_time else array).to_pylist()
            if not spelt and _need_no_converter(values, member.type):
                arrays.append(pa.array(values, member.type, from_pandas=True))
            else:
                arrays.append(pa.array(map(convert, values), member.type, size=block.count))
        yield pa.RecordBatch.from_arrays(arrays, schema=schema)


def _unwrapped(array: Any) -> Any:
    if pa.types.is_dictionary(array.type):
        return array.dictionary_decode()
    return array.storage if getattr(array.type, "extension_name", "arrow.uuid") != "arrow.uuid" else array


def _need_no_converter(values: Sequence[Any], kind: Any) -> bool:
    """Whether all are of the column's own type, at every depth. Arrow then takes them in one call."""
    types = set(map(type, values)) - {NoneType}
    if pa.types.is_struct(kind) and types == {dict}:
        objects = list(filter(None, values))
        return all(_need_no_converter([own.get(member.name) for own in objects], member.type) for member in kind)
    if pa.types.is_list(kind) and types == {list}:
        return _need_no_converter(list(chain.from_iterable(filter(None, values))), kind.value_type)
    return all(own in _OWN_TYPES and _OWN_TYPES[own] == kind for own in types)


def _converter(kind: Any, spelt: bool) -> Callable[[Any], Any]:
    """From any value that the profile allows for. `NaN` is how pandas writes a missing one."""
    convert: Callable[[Any], Any]
    if pa.types.is_string(kind):
        return (lambda text: text or None) if spelt else _text
    if spelt:
        convert = _truth if pa.types.is_boolean(kind) else int if pa.types.is_integer(kind) else float
        return lambda text: None if text is None or text in MISSING_WORDS else convert(text)
    if pa.types.is_struct(kind):
        members = {member.name: _converter(member.type, False) for member in kind}

        def convert(value: Any) -> Any:
            own = value if isinstance(value, dict) else dict(zip(members, value, strict=True))  # or a map's entry
            return {name: inner(own.get(name)) for name, inner in members.items()}

    elif hasattr(kind, "value_field"):
        item = _converter(kind.value_type, False)

        def convert(value: Any) -> Any:
            return list(map(item, value))

    else:
        return lambda value: value if value == value else None
    return lambda value: None if value is None or value != value else convert(value)


def _truth(text: str) -> bool:
    return text.lower() == "true"


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, dict | list | tuple | bool | int | float):
        return json.dumps(value, ensure_ascii=False, default=_text) if value == value else None
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
