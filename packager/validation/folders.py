"""Looks up paths that a document names, without ever leaving the folder."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote

from packager.core.listing import is_link, walk
from packager.validation.document import Hints

_NEAR_NAMES = 5_000
_MOST_ALIKE = 8


class LocalFile(NamedTuple):
    path: Path
    name: str
    """Relative to its folder or its archive, with `/`."""
    shown: str
    """How findings name it."""


class Outside(Exception):
    """The path is absolute, climbs out of the folder, or passes through a link that does."""


def leaves_folder(relative: str) -> bool:
    """Judged as both POSIX and Windows read the path, since the file will be loaded on both."""
    windows = PureWindowsPath(relative)
    if windows.drive or windows.root or relative.casefold().startswith("file:"):
        return True
    depth = 0
    for part in windows.parts:
        depth += -1 if part == ".." else 1
        if depth < 0:
            return True
    return False


class Folder:
    def __init__(self, root: Path, prefix: str = "", members: Sequence[str] | None = None) -> None:
        """`members` lists an archive, of which only the files that will be read are in `root`."""
        self._members = members
        self.root = root.resolve()
        self.prefix = prefix

    def find(self, relative: str) -> LocalFile | None:
        """The regular file or the folder at a relative path."""
        if leaves_folder(relative):
            raise Outside
        path = self.root / relative
        try:
            if not Path(os.path.realpath(path)).is_relative_to(self.root):
                raise Outside
            if not (path.is_file() or path.is_dir()):
                return None
        except (OSError, ValueError):  # A name that this system cannot hold.
            return None
        name = PurePosixPath(relative).as_posix()
        return LocalFile(path, name, self.prefix + name)

    @cached_property
    def _links(self) -> dict[str, bool]:
        """Each file's relative name, and whether it is anything but a regular file."""
        if self._members is not None:
            return dict.fromkeys(self._members, False)
        return {
            path: not entry.is_file(follow_symlinks=False)
            for path, entry in walk(self.root, lambda _, folder: not is_link(folder))
            if not isinstance(entry, OSError) and (is_link(entry) or not entry.is_dir())
        }

    @cached_property
    def names(self) -> list[str]:
        return sorted(self._links)

    @cached_property
    def hints(self) -> Hints:
        return Hints(self.names if len(self.names) <= _NEAR_NAMES else ())

    @cached_property
    def _by_ending(self) -> dict[tuple[str, ...], list[str]]:
        found: dict[tuple[str, ...], list[str]] = {}
        for name in (name for name in self.names if not self._links[name]):
            steps = _loose_steps(name)
            for start in range(len(steps)):
                found.setdefault(steps[start:], []).append(name)
        return found

    def alike(self, path: str) -> list[LocalFile]:
        """The first few files that share the longest ending with a path, whatever its case, escapes and slashes."""
        steps = _loose_steps(unquote(path))
        names = next(filter(None, (self._by_ending.get(steps[start:]) for start in range(len(steps)))), [])
        return [LocalFile(self.root / name, name, self.prefix + name) for name in names[:_MOST_ALIKE]]

    def matching(self, patterns: Sequence[str]) -> list[LocalFile]:
        """The files that mlcroissant takes for a file set: it matches as `fnmatch` does, so `*` crosses `/`."""
        found = []
        for name in matched(self.names, patterns):
            if not self._links[name]:
                found.append(LocalFile(self.root / name, name, self.prefix + name))
            elif (linked := self.find(name)) and linked.path.is_file():
                found.append(linked)
        return found


def _loose_steps(path: str) -> tuple[str, ...]:
    return PureWindowsPath(unicodedata.normalize("NFC", path.strip()).casefold()).parts


def is_same_but_for_its_start(path: str, other: str) -> bool:
    """Whether one path is the other with more folders before it, or none, however the two are spelt."""
    short, long = sorted((_loose_steps(unquote(path)), _loose_steps(other)), key=len)
    return long[len(long) - len(short) :] == short


def matcher(patterns: Sequence[str]) -> Callable[[str], object]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)").match


def matched(names: Sequence[str], patterns: Sequence[str]) -> list[str]:
    return list(filter(matcher(patterns), names)) if patterns else []
