"""Bytes in no known format, and bytes that other formats carry."""

import re
from collections.abc import Callable, Iterator

from packager.formats.pieces import BLOCK_BYTES
from packager.formats.registry import READERS, sniff
from packager.formats.source import HEAD_BYTES, Nested, Output, Source, Unreadable

_JPEG_START = re.compile(rb"\xff\xd8\xff(?:\xe0\0\x10JFIF\0|\xe1..Exif\0|\xdb\0[\x43\x84]\0)", re.S)
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_LOG_NAME = re.compile(r"(?:^|/)[0-9]{6}\.log$")
_TABLE_MARKS = (0xDB4775248B80FB57, 0x88E241B785F4CFF7)
_ZIP_END = re.compile(rb"PK\x05\x06\0\0\0\0(..)\1.{8}..", re.S)


def carved_pictures(source: Source, is_new: Callable[[int, int], bool] = lambda start, end: True) -> Output:
    reached = 0
    for start, reader in _picture_starts(source):
        from packager.formats import images

        if start < reached:
            continue
        try:
            reached = images.picture_end(source, start, reader)
        except (EOFError, ValueError):
            continue
        if is_new(start, reached):
            yield Nested(source.window(start, reached), location=f"{READERS[reader].title} at byte {start}")


def read_unknown(source: Source) -> Output:
    """Logs and databases of many kinds hold whole pictures, and installers end in a zip file."""
    yield from carved_pictures(source)
    if _ZIP_END.search(source.at(max(0, source.size - 1024), 1024)):
        import zipfile

        if zipfile.is_zipfile(source.window()):
            from packager.formats.zips import read_zip

            source.reader = "zip"
            yield from read_zip(source)


def _picture_starts(source: Source) -> Iterator[tuple[int, str]]:
    for offset in range(0, source.size, BLOCK_BYTES):
        data = source.at(offset, BLOCK_BYTES + 16)
        found = [(match.start(), "jpeg") for match in _JPEG_START.finditer(data)]
        found += [(match.start(), "png") for match in re.finditer(_PNG_START, data)] if _PNG_START in data else []
        yield from ((offset + start, reader) for start, reader in sorted(found) if start < BLOCK_BYTES)


def is_sorted_table(source: Source) -> bool:
    """A table of LevelDB or RocksDB, which is marked at its end, or the log of one, which has no mark."""
    if _LOG_NAME.search(source.name):
        return source.head[6:7] in (b"\1", b"\2") and b"\0" in source.head[7:19]
    # A TensorFlow checkpoint lists the names of its tensors in such a table.
    if source.name.endswith(".index") or not (source.reader == "bytes" or source.name.endswith((".ldb", ".sst"))):
        return False
    return int.from_bytes(source.at(max(0, source.size - 8), 8), "little") in _TABLE_MARKS


def read_stored(source: Source) -> Output:
    """For content that is known to be no file: it is only searched as bytes."""
    source.reader = "bytes"
    return iter(())


def read_unsupported(source: Source) -> Output:
    reader = READERS[source.reader]
    raise Unreadable(
        "coverage.unsupported", f"There is no reader for this format ({reader.title}). {reader.remedy}".strip()
    )


def read_encrypted(source: Source) -> Output:
    raise Unreadable("coverage.encrypted", "The file is encrypted.")


def is_file(head: bytes) -> bool:
    """Whether bytes from a cell or a tag start a binary format that has its own entry in the reader table."""
    return len(head) >= 16 and (reader := sniff(head, "")) != "bytes" and not READERS[reader].text


def trailing(source: Source, end: int) -> Output:
    """Reads what follows the end of a format's own data as a file in its own right."""
    for chunk in source.chunks(end, step=HEAD_BYTES * 16):
        padding = len(chunk) - len(chunk.lstrip(b"\0"))
        if padding < len(chunk):
            # A few zero bytes may be the start of what follows, as in MP4.
            end += padding if padding > 3 else 0
            yield Nested(source.window(end), location=f"trailing bytes from {end}")
            source.cover(end)
            return
        end += padding
