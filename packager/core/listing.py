"""The one walk through a tree of folders, and the listing that it gives."""

import os
import stat
from collections.abc import Callable, Iterator
from enum import Enum, auto
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

Entry = os.DirEntry[str]
_JUNCTION = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT, which `stat` names on Windows only


class Node(Enum):
    FILE = auto()
    LINK = auto()
    EMPTY_FOLDER = auto()
    SPECIAL = auto()
    """A socket, pipe or device."""
    CLOSED = auto()
    """The system refused to say what it is or holds."""


class Listed(NamedTuple):
    path: str
    """Relative, with `/`, as the file system spells it."""
    file: str
    node: Node
    size: int = 0
    stamp: int = 0
    """Differs once the file is written to. It tells of a change during a run, and never stands in for the content."""


def walk(root: Path, enter: Callable[[str, Entry], bool]) -> Iterator[tuple[str, Entry | OSError]]:
    """Each relative path with its entry, depth first and by name. A folder that cannot be listed gives the error.

    `enter` is asked about each folder and each link to one. What it lets in is itself given only if it is empty.
    """
    pending: list[tuple[str, Entry | None]] = [("", None)]
    while pending:
        path, entry = pending.pop()
        if entry and (entry.is_file(follow_symlinks=False) or not (is_folder(entry) and enter(path, entry))):
            yield path, entry
            continue
        try:
            with os.scandir(entry or root) as entries:
                children = sorted(entries, key=attrgetter("name"), reverse=True)
        except OSError as error:
            yield path, error
            continue
        if entry and not children:
            yield path, entry
        pending += [(f"{path}/{child.name}" if entry else child.name, child) for child in children]


def is_link(entry: Entry) -> bool:
    """A Windows junction leads elsewhere as a link does, and `is_symlink` does not say so."""
    if os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION:
        return True
    return entry.is_symlink()


def is_folder(entry: Entry) -> bool:
    """A folder, or a link to one."""
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112 (a Path may raise)


def listing(root: Path, *, skip: Callable[[str], bool] = lambda folder: False) -> list[Listed]:
    """Sorted by path, with no link followed. A file is listed under its own name. `skip` is asked of each `folder/`."""
    if not root.is_dir():
        return [_described(root.name, str(root), root.stat())]
    found = []
    for path, entry in walk(root, lambda path, entry: not is_link(entry) and not skip(path + "/")):
        if isinstance(entry, OSError):
            found.append(Listed(path or ".", str(root / path), Node.CLOSED))
        elif is_link(entry):
            found.append(Listed(path, entry.path, Node.LINK))
        elif not entry.is_dir():
            try:
                found.append(_described(path, entry.path, entry.stat()))
            except OSError:
                found.append(Listed(path, entry.path, Node.CLOSED))
        elif not skip(path + "/"):
            found.append(Listed(path, entry.path, Node.EMPTY_FOLDER))
    return sorted(found, key=attrgetter("path"))


def _described(path: str, file: str, status: os.stat_result) -> Listed:
    if not stat.S_ISREG(status.st_mode):
        return Listed(path, file, Node.SPECIAL)
    return Listed(path, file, Node.FILE, status.st_size, stamp_of(status))


def stamp_of(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
