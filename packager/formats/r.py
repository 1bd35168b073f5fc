"""R's `.rds` and `.RData`. Their objects are parsed, and no code in them is run."""

import warnings
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from rdata.parser import RObject, RObjectType, parse_data

from packager.formats.arrays import column_of, in_memory, read_array
from packager.formats.source import Output, Source, not_read
from packager.formats.text import shown

_LATIN1 = 1 << 2
_VECTORS = (RObjectType.INT, RObjectType.REAL, RObjectType.STR)


def read_r(source: Source) -> Output:
    try:
        with warnings.catch_warnings(action="ignore"):
            top = parse_data(source.exactly(0, source.size)).object
    except (NotImplementedError, KeyError):
        remedy = "Save its tables with `arrow::write_parquet` or `write.csv`."
        raise not_read("An R file with raw vectors or a package's own kind of object", remedy) from None
    pending, seen = [(PurePosixPath(source.name).stem, top)], set()
    while pending:
        name, item = pending.pop()
        if id(item := item.referenced_object or item) not in seen:
            seen.add(id(item))
            if item.info.type in _VECTORS:
                yield from _vector(source, name, item)
            pending += reversed(list(_parts(name, item)))


def _text(item: Any) -> str:
    """Of a symbol or a string."""
    value = (item := item.referenced_object or item).value
    if isinstance(value, RObject):
        return _text(value)
    if not isinstance(value, bytes):
        return ""
    return value.decode("latin-1") if item.info.gp & _LATIN1 else shown(value)


def _attributes(item: Any) -> dict[str, Any]:
    found, link = {}, item.attributes
    while link is not None and link.info.type is RObjectType.LIST:
        found[_text(link.tag)], link = link.value
    return found


def _strings(item: Any) -> list[str]:
    return list(map(_text, item.value)) if item is not None and item.info.type is RObjectType.STR else []


def _parts(name: str, item: Any) -> Iterator[tuple[str, Any]]:
    value, attributes = item.value, _attributes(item)
    if item.info.type is RObjectType.VEC:
        keys = _strings(attributes.get("names")) or [""] * len(value)
        yield from ((f"{name}.{key}" if key else name, part) for key, part in zip(keys, value, strict=False))
    elif item.info.type is RObjectType.LIST and item.tag is not None and (key := _text(item.tag)):
        yield from ((f"{name}.{key}", value[0]), (name, value[1]))
    elif item.info.type is not RObjectType.STR:
        # Functions, formulas and fitted models keep the data around them, in environments.
        held = vars(value).values() if item.info.type is RObjectType.ENV else value
        parts = [item.tag, *(held if item.info.type is RObjectType.ENV or isinstance(held, list | tuple) else ())]
        for part in (inner for outer in parts for inner in (outer if isinstance(outer, list) else [outer])):
            if isinstance(part, RObject):
                yield name, part
    yield from ((f"{name}.{key}", part) for key, part in attributes.items() if key not in ("class", "dim"))


def _vector(source: Source, name: str, item: Any) -> Output:
    attributes = _attributes(item)
    if item.info.type is RObjectType.STR:
        values = np.array(_strings(item), object)
    elif levels := _strings(attributes.get("levels")):
        values = np.array(["", *levels], object).take(np.ma.filled(item.value, 0), mode="clip")
    elif "integer64" in _strings(attributes.get("class")):
        values = item.value.astype("f8").view("i8")
    else:
        values = item.value.astype("f8").filled(np.nan) if np.ma.is_masked(item.value) else np.asarray(item.value)
    if "dim" not in attributes:
        yield from read_array(source, column_of(name, values, lambda at: f"{name}[{at + 1}]"))
        return
    values = values.reshape(np.asarray(attributes["dim"].value, int).tolist(), order="F")
    yield from read_array(source, in_memory(name, values))
    if values.ndim == 2 and source.options.columns and "dimnames" in attributes:
        for key, column in zip(_strings(attributes["dimnames"].value[1]), values.T, strict=False):
            place = lambda at, key=key: f"{name}, row {at + 1}, column {key}"  # noqa: E731
            yield from read_array(source, column_of(f"{name}.{key}", column, place))
