"""tar and 7z. Members are streamed, and a member's name never becomes a path on disk."""

import io
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import IO, Any

from packager.core.archives import open_tar, tar_members
from packager.core.hashing import blocks_of
from packager.formats.binary import trailing
from packager.formats.neighbours import Beside
from packager.formats.pieces import BLOCK_BYTES, Kind, Role, Text
from packager.formats.source import MEMORY_BYTES, Nested, Output, Source, Unreadable, unread
from packager.formats.text import field, shown, utf8

_PAX_SURFACED = {"path", "linkpath", "uname", "gname", "size", "mtime", "atime", "ctime"}


def member_name(name: str | bytes) -> str:
    return shown(name).removeprefix("./").rstrip("/") or "."


def name_text(name: str | bytes, member: str, location: str = "name") -> Text:
    return Text(utf8(name), Kind.NAME, location, path=member)


def _members_at(source: Source, spans: Callable[[], dict[str, tuple[int, int]]]) -> Beside:
    """`spans` gives each member's offset and size. Few archives are ever asked for them."""
    listed = cache(spans)
    return lambda name: source.exactly(*listed()[name]) if name in listed() else None


def _tar_spans(source: Source) -> dict[str, tuple[int, int]]:
    spans = {}
    with suppress(tarfile.TarError), open_tar(source.window()) as archive:  # its own reading reports the damage
        for entry in islice(tar_members(archive), source.options.limits.members):
            if entry.isreg():
                spans[member_name(entry.name)] = (entry.offset_data, entry.size)
    return spans


def read_tar(source: Source) -> Output:
    seen: set[tuple[str, str]] = set()
    members = _members_at(source, partial(_tar_spans, source))
    with open_tar(source.window()) as archive:
        for entry in tar_members(archive):
            name = member_name(entry.name)
            yield name_text(entry.name, name)
            if entry.linkname:
                yield name_text(entry.linkname, name, "link target")
            headers = [(key, value) for key, value in entry.pax_headers.items() if key not in _PAX_SURFACED]
            for key, value in (("owner", entry.uname), ("group", entry.gname), *headers):
                if (key, value) not in seen:
                    seen.add((key, value))
                    role = Role.AUTHOR if key == "owner" else Role.NONE
                    yield from field(source, shown(key), value, f"{shown(key)} of {name}", role)
            yield from _tar_content(source, archive, entry, name, members)
        end = archive.offset
    if source.at(end, tarfile.BLOCKSIZE).strip(b"\0"):
        raise ValueError(f"the header at byte {end} is not valid")
    yield from trailing(source, end)


def _tar_content(
    source: Source, archive: tarfile.TarFile, entry: tarfile.TarInfo, name: str, members: Beside
) -> Output:
    end = entry.offset_data
    if entry.issparse() and (stream := archive.extractfile(entry)):
        source.budget.foresee(entry.size)
        yield Nested(blocks_of(stream, BLOCK_BYTES), name)
        end = archive.offset
    elif entry.isreg():
        end += entry.size
        yield Nested(source.window(entry.offset_data, end), name, members=members)
    else:
        source.budget.spend(members=1)
    source.cover(entry.offset, end)
    source.require(end)


class _Extraction:
    """Takes the members that py7zr pushes out, one after another, into a single stream."""

    def __init__(self, source: Source, stream: IO[bytes]) -> None:
        self.source, self.stream = source, stream
        self.members: list[tuple[str, int]] = []

    def create(self, filename: str) -> Any:
        self.members.append((filename, self.stream.tell()))
        return self

    def write(self, data: bytes) -> int:
        self.source.budget.spend(len(data))
        return self.stream.write(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return 0

    def seekable(self) -> bool:
        return False

    def close(self) -> None:
        """The stream outlives each member."""


def read_7z(source: Source) -> Output:
    import py7zr

    encrypted = Unreadable("coverage.encrypted", "The 7z archive needs a password.")
    try:
        archive = py7zr.SevenZipFile(source.window())
    except py7zr.PasswordRequired:
        raise encrypted from None
    with archive, tempfile.SpooledTemporaryFile(MEMORY_BYTES) as stream:
        entries = archive.list()
        source.budget.foresee(sum(entry.uncompressed for entry in entries), len(entries))
        for entry in entries:
            yield name_text(entry.filename, member_name(entry.filename))
        if archive.needs_password():
            raise encrypted
        extraction = _Extraction(source, stream)
        # The header's place and size are stated in the first 32 bytes.
        end = 32 + sum(int.from_bytes(source.head[at : at + 8], "little") for at in (12, 20))
        try:
            archive.extractall(factory=extraction)  # type: ignore[arg-type]
            source.cover(0, end)
        except py7zr.UnsupportedCompressionMethodError:
            raise Unreadable("coverage.unsupported", "The 7z archive uses a method that is not read.") from None
        except Exception as error:
            yield unread(error, "This 7z file")
        content = source.holding(stream)
        ends = [start for _, start in extraction.members[1:]] + [content.size]
        spans = [
            (member_name(name), (at, stop - at)) for (name, at), stop in zip(extraction.members, ends, strict=False)
        ]
        members = _members_at(content, lambda: dict(spans))
        for name, (start, size) in spans:
            yield Nested(content.window(start, start + size), name, members=members)
    yield from trailing(source, end)
