"""R's `.rds` and `.RData`."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from packager.formats.arrays import column_of, in_memory, laid_out, read_array, read_objects
from packager.formats.cells import named_as, wanted_as
from packager.formats.r_objects import MISSING_INTEGER, Lying, Parser, RObject
from packager.formats.source import MEMORY_BYTES, Output, Source

_UNTELLING = ("class", "dim", "srcref")


def read_r(source: Source) -> Output:
    pending, seen = [(PurePosixPath(source.name).stem, Parser(source).item())], set()
    singles: list[tuple[str, object]] = []
    while pending:
        name, item = pending.pop()
        if item not in seen:
            seen.add(item)
            if _is_plain_single(item) and not wanted_as(name, source.options.columns):
                singles.append((name, item.values.item()))
            elif item.values is not None:
                yield from _vector(source, name, item)
            pending += reversed(list(_parts(source, name, item)))
    yield from read_objects(source, singles, str)


def _is_plain_single(item: RObject) -> bool:
    """Lists hold these by the thousand, so they are searched together."""
    if not isinstance(item.values, np.ndarray) or item.values.size != 1:
        return False
    return item.values.dtype.hasobject or "class" not in item.attributes


def _loaded(source: Source, item: RObject | None) -> Any:
    if item is None or item.values is None:
        return np.zeros(0, object)
    if isinstance(lying := item.values, Lying):
        return np.frombuffer(source.exactly(lying.start, lying.count * lying.dtype.itemsize), lying.dtype)
    return item.values


def _parts(source: Source, name: str, item: RObject) -> Iterator[tuple[str, RObject]]:
    names = _loaded(source, item.attributes["names"]) if "names" in item.attributes else ()
    for index, (tag, part) in enumerate(item.parts):
        key = tag or (names[index] if index < len(names) else "")
        yield f"{name}.{key}"[-200:] if key else name, part
    yield from ((f"{name}.{key}"[-200:], part) for key, part in item.attributes.items() if key not in _UNTELLING)


def _vector(source: Source, name: str, item: RObject) -> Output:
    shape = tuple(map(int, _loaded(source, item.attributes.get("dim"))))
    if isinstance(lying := item.values, Lying) and lying.count * lying.dtype.itemsize > MEMORY_BYTES and shape:
        yield from read_array(source, laid_out(source, name, lying.dtype, shape, lying.start, is_fortran=True))
        return
    values = _meant(source, item)
    if not shape or np.prod(shape) != len(values):
        yield from read_array(source, column_of(name, values, lambda at: f"{name}[{at + 1}]"))
        return
    yield from read_array(source, in_memory(name, values := values.reshape(shape, order="F")))
    if len(shape) == 2 and source.options.columns and (names := item.attributes.get("dimnames")):
        for key, column in zip(_loaded(source, names.parts[1][1]), values.T, strict=False):
            # A fitted model names its matrices of coefficients after the columns too.
            if named_as(str(key), source.options.columns) and not name.endswith((".factors", ".qr", ".R")):
                place = lambda at, key=key: f"{name}, row {at + 1}, column {key}"  # noqa: E731
                yield from read_array(source, column_of(f"{name}.{key}", column, place))


def _meant(source: Source, item: RObject) -> Any:
    values, classes = _loaded(source, item), _loaded(source, item.attributes.get("class"))
    if values.dtype.kind in "if" and len(levels := _loaded(source, item.attributes.get("levels"))):
        return np.array(["", *levels], object).take(np.nan_to_num(values).astype(int), mode="clip")
    if values.dtype.kind == "f" and "integer64" in classes:
        values = values.astype("f8").view("i8")
        return np.where(values == np.iinfo("i8").min, None, values.astype(object))
    if values.dtype.kind == "i" and (missing := values == MISSING_INTEGER).any():
        return np.where(missing, np.nan, values)
    return values
