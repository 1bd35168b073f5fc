"""The few files that mean nothing alone: a chunk of a Zarr array is read by the description beside it."""

import io
import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

Beside = Callable[[str], bytes | None]
"""Gives the file at a path relative to one file's folder, if it is there."""

LARGEST = 256 * 10**6
_CHUNK = re.compile(r"(?:c|[0-9]+)(?:\.[0-9]+)*")
_DESCRIPTIONS = {".zarray": b'"chunks"', "zarr.json": b'"chunk_grid"', "attributes.json": b'"blockSize"'}
_FURNITURE = re.compile(r"(?:^|/)(?:\.zarray|\.zgroup|lock\.mdb)$")
_BARE_NODE = re.compile(rb'\s*\{\s*\}\s*\Z|(?=.*"node_type")(?!.*"attributes"\s*:\s*\{\s*")', re.S)


class Chunk(NamedTuple):
    description: bytes
    described_by: str
    """The description's file name."""
    folder: str
    """The array's, as a path from the chunk's own."""
    key: str


def may_be_chunk(path: str) -> bool:
    """What is read from such a file depends on other files too, so it must not be cached by its own content."""
    return _CHUNK.fullmatch(path.rpartition("/")[2]) is not None


def chunk_of(path: str, beside: Beside) -> Chunk | None:
    parts = path.split("/")
    for depth, part in enumerate(reversed(parts)):
        if not _CHUNK.fullmatch(part):
            break
        for name, mark in _DESCRIPTIONS.items():
            if mark in (description := beside("../" * depth + name) or b""):
                return Chunk(description, name, "../" * depth, "/".join(parts[-1 - depth :]))
    return None


def is_furniture(path: str, head: bytes) -> bool:
    """A file that unrelated stores have in common."""
    return bool(_FURNITURE.search(path) or (path.endswith((".zattrs", "zarr.json")) and _BARE_NODE.match(head)))


def file_of(stream: IO[bytes]) -> Path | None:
    name = getattr(stream, "name", None) if isinstance(stream, io.BufferedReader) else None
    return Path(name) if isinstance(name, str) else None


def on_disk(stream: IO[bytes], path: str) -> bytes | None:
    """A link is followed only from a file that was itself reached by one."""
    if not (own := file_of(stream)):
        return None
    file = Path(os.path.normpath(own.parent / path))
    if not file.is_file() or (file.is_symlink() and not own.is_symlink()):
        return None
    if file.stat().st_size > LARGEST:
        raise MemoryError
    return file.read_bytes()


def in_archive(members: Beside, own: str, path: str) -> bytes | None:
    return members(posixpath.normpath(posixpath.join(posixpath.dirname(own), path)))
