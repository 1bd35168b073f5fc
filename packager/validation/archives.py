"""Unpacks a zip or tar into a scratch folder, as mlcroissant would, unless a member would land outside it."""

import gzip
import os
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from packager.core.archives import DAMAGE, write_member, zipped_blocks
from packager.core.expansion import most_expanded
from packager.core.hashing import blocks_of, copying
from packager.core.limits import Limits
from packager.validation.document import quoted
from packager.validation.folders import leaves_folder


class ArchiveError(Exception):
    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class _Member(NamedTuple):
    name: str
    link: str
    blocks: Iterator[bytes] | None
    """None for what is no file."""


def unpack(archive: Path, target: Path, wanted: Callable[[str], object]) -> list[str]:
    """Writes the wanted members as plain files, and gives the names of all files. Every member's name is judged."""
    names, limits = [], Limits()
    room = min(most_expanded(limits, archive.stat().st_size), shutil.disk_usage(target).free // 2)

    def spend(block: bytes) -> None:
        nonlocal room
        if (room := room - len(block)) < 0:
            raise ArchiveError("croissant.limit", "it expands past the limit, or past half of the free disk space")

    try:
        for count, member in enumerate(_members(archive), 1):
            if leaves_folder(member.name) or leaves_folder(member.link):
                raise ArchiveError("croissant.outside_folder", f"its member {quoted(member.name)} leads out of it")
            if count > limits.members:
                raise ArchiveError("croissant.limit", f"it has more than {limits.members:,} members")
            names += [member.name] if member.blocks else []
            if member.blocks and wanted(member.name):
                write_member(target / member.name, copying(member.blocks, spend))
    except (*DAMAGE, OSError, KeyError) as error:
        reason = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise ArchiveError("croissant.format", f"it is damaged, encrypted or no archive ({reason})") from error
    return names


def _members(archive: Path) -> Iterator[_Member]:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            # Some programs write an entry for the top folder, named `/`.
            for info in (info for info in zipped.infolist() if not info.filename.endswith("/")):
                yield _Member(info.filename, "", zipped_blocks(zipped, info))
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for entry in tar:
                link = os.path.join(os.path.dirname(entry.name), entry.linkname) if entry.issym() else entry.linkname  # noqa: PTH118, PTH120
                is_file = entry.isfile() or entry.islnk() or entry.issym()
                yield _Member(entry.name.removeprefix("./"), link, _tar_blocks(tar, entry) if is_file else None)
    else:
        with gzip.open(archive, "rb") as stream:
            stream.peek(1)
            yield _Member(archive.stem, "", blocks_of(stream))


def _tar_blocks(tar: tarfile.TarFile, entry: tarfile.TarInfo) -> Iterator[bytes]:
    """A link gives the content of its target."""
    if stream := tar.extractfile(entry):
        yield from blocks_of(stream)
