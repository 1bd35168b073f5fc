"""zip, and the documents that are zip files."""

import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from packager.core.archives import ENCRYPTED_FLAG, UTF8_NAME_FLAG, is_zipped_link, stored_name, zipped_blocks
from packager.formats.archives import member_name, name_text
from packager.formats.binary import trailing
from packager.formats.compressed import Expansion
from packager.formats.neighbours import LARGEST, Beside
from packager.formats.pieces import Unread
from packager.formats.registry import reader_function
from packager.formats.source import HEAD_BYTES, Nested, Output, Read, Source, unread
from packager.formats.text import field

_LOCAL_HEADER = struct.Struct("<4s2xHH8xI4xHH")
_CENTRAL_HEADER_BYTES = 46
_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA}
_DOCUMENT_MARKS = {"[Content_Types].xml", "META-INF/manifest.xml", "META-INF/container.xml", "mimetype"}


def read_zip(source: Source) -> Output:
    # The directory is loaded whole, so its stated length is checked first.
    _, mark, record = source.at(max(0, source.size - 200), 200).rpartition(b"PK\x06\x06")
    if mark:
        source.budget.foresee(members=int.from_bytes(record[28:36], "little"))
    try:
        archive = zipfile.ZipFile(source.window())
    except Exception as error:
        yield unread(error, "This zip file")
    else:
        with archive:
            yield from _listed(source, archive)
    yield from _unlisted(source)


def _listed(source: Source, archive: zipfile.ZipFile) -> Output:
    entries = archive.infolist()
    source.budget.foresee(sum(entry.file_size for entry in entries), len(entries))
    yield from field(source, "zip comment", archive.comment)
    end = _cover_directory(source, archive)
    document = None
    if any(entry.filename in _DOCUMENT_MARKS for entry in entries):
        from packager.formats.office import Document

        document = Document(source, archive)
        source.reader = document.reader
        entries = sorted(entries, key=lambda entry: document.is_read_last(entry.filename))
    parts = _Parts(partial(_whole_member, archive, cache(lambda: {member_name(stored_name(e)): e for e in entries})))
    for entry in entries:
        yield from _member(source, archive, entry, document.part if document else parts.part)
    record = next(source.find_all(b"PK\x05\x06", end), source.size)
    yield from trailing(source, record + 22 + len(archive.comment))


def _cover_directory(source: Source, archive: zipfile.ZipFile) -> int:
    """Names are searched under each member's path, so they are left out of the archive's own bytes."""
    position = archive.start_dir
    for _ in archive.infolist():
        name, extra, comment = struct.unpack("<HHH", source.exactly(position + 28, 6))
        source.cover(position, position + _CENTRAL_HEADER_BYTES + name)
        position += _CENTRAL_HEADER_BYTES + name + extra + comment
    return position


def _whole_member(
    archive: zipfile.ZipFile, by_name: Callable[[], dict[str, zipfile.ZipInfo]], name: str
) -> bytes | None:
    if not (entry := by_name().get(name)):
        return None
    if entry.file_size > LARGEST:
        raise MemoryError
    return b"".join(zipped_blocks(archive, entry))


class _Parts:
    """PyTorch writes `data.pkl` first, and only that says what the bare members after it hold."""

    def __init__(self, members: Beside) -> None:
        self._members = members
        self._readers: dict[str, Read] = {}

    def part(self, name: str, content: Iterable[bytes]) -> Nested:
        read = self._read_pickle if name.endswith("/data.pkl") else self._readers.get(name)
        return Nested(content, name, read=read, stands_alone=True, members=self._members)

    def _read_pickle(self, source: Source) -> Output:
        from packager.formats.pickle import torch_storages
        from packager.formats.tensors import read_member

        folder = source.name.removesuffix(".pkl")
        self._readers |= {f"{folder}/{key}": partial(read_member, held) for key, held in torch_storages(source).items()}
        return reader_function(source.reader)(source)


def _member(
    source: Source, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, part: Callable[[str, Iterable[bytes]], Nested]
) -> Output:
    stored = stored_name(entry)
    name = member_name(stored)
    yield name_text(stored, name)
    if not stored.isascii() and not entry.flag_bits & UTF8_NAME_FLAG:
        yield name_text(entry.orig_filename, name)  # in code page 437, as the format prescribes
    yield from field(source, "comment", entry.comment, f"comment on {name}")
    if entry.flag_bits & ENCRYPTED_FLAG:
        yield Unread("coverage.encrypted", "The member needs a password.", path=name)
    elif entry.compress_type not in _METHODS:
        message = f"The member is compressed with zip method {entry.compress_type}, which is not read."
        yield Unread("coverage.unsupported", message, path=name)
    elif is_zipped_link(entry) and entry.file_size <= HEAD_BYTES:
        yield name_text(b"".join(_content(source, archive, entry)), name, "link target")
    elif entry.is_dir() and not entry.file_size:
        source.budget.spend(members=1)
        _cover_member(source, entry)
    else:
        yield part(name, _content(source, archive, entry))


def _content(source: Source, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    yield from zipped_blocks(archive, entry)
    _cover_member(source, entry)


def _cover_member(source: Source, entry: zipfile.ZipInfo) -> None:
    *_, name, extra = _LOCAL_HEADER.unpack(source.exactly(entry.header_offset, _LOCAL_HEADER.size))
    name_end = entry.header_offset + _LOCAL_HEADER.size + name
    source.cover(entry.header_offset, name_end)
    source.cover(name_end + extra, name_end + extra + entry.compress_size)


def _unlisted(source: Source) -> Output:
    """Members that the directory does not list: those removed in place, and all of a file that was cut short."""
    for start, end in source.gaps():
        reached = start
        for offset in source.find_all(b"PK\x03\x04", start, end) if end - start > _LOCAL_HEADER.size else ():
            header = source.at(offset, _LOCAL_HEADER.size)
            if offset < reached or len(header) < _LOCAL_HEADER.size:
                continue
            _, flags, method, size, name_bytes, extra = _LOCAL_HEADER.unpack(header)
            if flags & ENCRYPTED_FLAG or method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or name_bytes > 1024:
                continue
            stored = source.at(offset + _LOCAL_HEADER.size, name_bytes)
            name, data = member_name(stored), offset + _LOCAL_HEADER.size + name_bytes + extra
            yield name_text(stored, name)
            if method == zipfile.ZIP_STORED:
                reached = min(data + size, end)
                yield Nested(source.window(data, max(data, reached)), name)
            else:
                yield Nested(stream := Expansion(source, data, zlib.decompressobj(-15)), name)
                reached = stream.end
            source.cover(offset, data - extra)
            source.cover(data, max(data, reached))
