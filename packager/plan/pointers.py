"""What stands in a checkout for content that was never fetched: Git LFS, git-annex and submodules."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from packager.findings import Finding, finding

LFS = "Git LFS"
ANNEX = "git-annex"
SUBMODULES = ".gitmodules"
# Git LFS caps a pointer at 1,024 bytes, and the shortest key of git-annex makes one of 24.
SIZES = range(24, 1025)

_LFS_OPENINGS = (b"version https://git-lfs.github.com/spec/", b"version https://hawser.github.com/spec/")
_ANNEX_OBJECT = re.compile(
    rb"(?:[^\n]*[/\\])?annex[/\\]objects[/\\](?:[^\n]*[/\\])?[A-Z][A-Z0-9_]+(?:-\w+)*--[^\n]+\s*"
)
"""A link's target, or the one line of an unlocked file. Where links cannot be made, Git writes the target as a file."""
_SUBMODULE_PATH = re.compile(rb'(?mi)^[ \t]*path[ \t]*=[ \t]*(?:"([^"\n]+)"|([^#;\r\n]+))')


def keeper(data: bytes) -> str:
    """The tool whose pointer these bytes are, or nothing."""
    if data.startswith(_LFS_OPENINGS) and b"\noid sha256:" in data:
        return LFS
    return ANNEX if b"annex" in data and _ANNEX_OBJECT.fullmatch(data) else ""


def keeper_of(file: str | Path, size: int) -> str:
    return keeper(_content(file, size)) if size in SIZES else ""


def pointer_findings(path: str, file: str | Path, size: int) -> Iterator[Finding]:
    if tool := keeper_of(file, size):
        rule = "policy.lfs_pointer" if tool == LFS else "policy.annexed"
        yield finding(rule, path, f"This is a {tool} pointer, not the data.")


def submodule_folders(path: str, settings: bytes) -> Iterator[str]:
    """Those that the `.gitmodules` at `path` names, from the same root as `path`."""
    for found in _SUBMODULE_PATH.finditer(settings):
        folder = (found[1] or found[2]).decode("utf-8", "replace").strip()
        yield path.removesuffix(SUBMODULES) + posixpath.normpath(folder)


def submodules_in(path: str, file: str | Path, size: int) -> Iterator[str]:
    return submodule_folders(path, _content(file, size) if posixpath.basename(path) == SUBMODULES else b"")


def unfilled(folders: Iterable[str], paths: Collection[str]) -> Iterator[str]:
    """The folders that hold none of the paths, their own `.git` aside."""
    for folder in folders:
        inside = folder + "/"
        if not any(path.startswith(inside) and path != inside + ".git" for path in paths):
            yield folder


def _content(file: str | Path, size: int) -> bytes:
    # An unreadable file is reported by whichever step needs its bytes.
    with suppress(OSError), open(file, "rb", buffering=0) as stream:  # noqa: PTH123
        return stream.read(size)
    return b""
