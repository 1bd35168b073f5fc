"""The one way to go through a zip or a tar. A member's name is text here, and never a path on disk."""

import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from packager.core.hashing import blocks_of

DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
ENCRYPTED_FLAG, UTF8_NAME_FLAG = 0x1, 0x800


def stored_name(member: zipfile.ZipInfo) -> bytes:
    """Info-ZIP and macOS store UTF-8 names without setting the flag that says so."""
    return member.orig_filename.encode("utf-8" if member.flag_bits & UTF8_NAME_FLAG else "cp437")


def is_zipped_link(member: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(member.external_attr >> 16)


def is_attribute_file(name: str) -> bool:
    """What macOS adds to an archive, going by the name alone."""
    return name.rpartition("/")[2].startswith(("._", ".DS_Store"))


def zipped_blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """The checksum is compared at the end."""
    with archive.open(member) as stream:
        # zipfile does not cap what bzip2 and LZMA give back for one read.
        yield from blocks_of(stream, 1 << 20 if member.compress_type <= zipfile.ZIP_DEFLATED else 4096)


def open_tar(stream: IO[bytes]) -> tarfile.TarFile:
    return tarfile.open(fileobj=stream, mode="r:", encoding="utf-8")


def tar_members(archive: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    """Keeps none in memory. `tarfile` takes a damaged header for the end, which is at `archive.offset`."""
    while member := archive.next():
        archive.members.clear()  # type: ignore[attr-defined]
        yield member


def write_member(file: Path, blocks: Iterable[bytes]) -> None:
    """The caller has made sure that `file` is inside its folder."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as stream:
        stream.writelines(blocks)
