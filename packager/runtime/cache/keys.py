"""A key from the whole of a value, so that nobody has to list what a result depends on."""

import hashlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import msgspec

from packager.core.listing import Listed, Node
from packager.runtime.workers import Workers

_WHERE_AND_WHEN = {"file", "stamp", "modified"}


class Unkeyed:
    """Says how or where a step works, and has no bearing on its result."""


@dataclass(frozen=True)
class Output(Unkeyed):
    """The folder that a step writes to."""

    folder: Path


class Description(NamedTuple):
    digest: str
    """Of all but the files' content."""
    files: list[Listed]


def describe(value: object) -> Description:
    """Raises for a value whose state cannot be seen whole, such as a closure or an open file.

    A file counts by its content: a `Path` to one, or a record with `path`, `file` and `size`. A folder counts by name.
    """
    if type(value) is Listed:  # There may be a million.
        return Description(ascii((value.path, value.node.name, value.size)), [value])
    digest = hashlib.sha256()
    pickler = _Describer(SimpleNamespace(write=digest.update))
    pickler.dump(value)
    return Description(digest.hexdigest(), pickler.files)


class _Describer(pickle.Pickler):
    """Pickling visits all the state of any object. The bytes are only hashed, and never loaded."""

    def __init__(self, sink: Any) -> None:
        super().__init__(sink)
        self.fast = True  # Equal values then give equal bytes, whichever of their parts are one object.
        self.files: list[Listed] = []

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, Unkeyed | Workers):
            return "unkeyed"
        if isinstance(value, set | frozenset):
            members = sorted(map(describe, value), key=attrgetter("digest"))
            self.files += [file for member in members for file in member.files]
            return [member.digest for member in members]
        if isinstance(value, Path) and value.is_file():
            self.files.append(Listed(value.name, str(value), Node.FILE, value.stat().st_size))
            return value.name
        if other_fields := _of_file_record(value.__class__):
            self.files.append(Listed(value.path, str(value.file), getattr(value, "node", Node.FILE), value.size))
            try:
                return msgspec.msgpack.encode(other_fields(value))  # Far quicker than pickling.
            except (TypeError, OverflowError, UnicodeError):
                return other_fields(value)
        return None


@cache
def _of_file_record(kind: type) -> Callable[[Any], object] | None:
    names = getattr(kind, "_fields", None) or getattr(kind, "__dataclass_fields__", ())
    if not {"path", "file", "size"}.issubset(names):
        return None
    return attrgetter(*(name for name in names if name not in _WHERE_AND_WHEN))
