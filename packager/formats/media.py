"""The tags of audio and video. Sound and frames are not decoded."""

import re
import struct
from collections.abc import Iterator

from packager.formats.binary import is_file, trailing
from packager.formats.blocks import blocks
from packager.formats.pieces import Role
from packager.formats.source import HEAD_BYTES, WHOLE_BYTES, Nested, Output, Source
from packager.formats.tags import named_field, read_xmp
from packager.formats.text import field, shown

_MP4_FOLDERS = {b"moov", b"trak", b"udta"}
_MP4_NAMES = {b"\xa9ART": "artist", b"\xa9aut": "author", b"auth": "author", b"\xa9wrt": "composer"}
_ISO_6709 = re.compile(rb"[+-]\d\d\.\d{3,}[+-]\d{2,3}\.\d{3,}(?:[+-][\d.]+)?/")
_RIFF_TAG = re.compile(rb"(I(?:ART|ENG|TCH|COP|CMT|NAM|SBJ|KEY|SRC))(..)\0\0", re.S)
_RIFF_NAMES = {b"IART": "artist", b"IENG": "engineer", b"ITCH": "technician"}
_EBML_SIZE = rb"(?:[\x80-\xff]|[\x40-\x7f].|\x01.{7})"
_MATROSKA_TAG = re.compile(
    rb"\x45\xa3%b([A-Za-z_ -]{2,40})(?:\x44[\x7a\x7b\x84].{2,12}?)*\x44\x87(%b)" % (_EBML_SIZE, _EBML_SIZE), re.S
)
_MATROSKA_TITLE = re.compile(rb"\x7b\xa9([\x84-\xff])(?=[ -~]{4})")


def _tags(source: Source) -> Output:
    from tinytag import TinyTag

    tags = TinyTag.get(file_obj=source.window(), duration=False, image=True)
    for key, values in tags.as_dict().items():
        for value in values if isinstance(values, list) else ():
            yield from named_field(source, shown(key), str(value), "tag")
    for pictures in tags.images.as_dict().values():
        for picture in pictures:
            if is_file(picture.data[:HEAD_BYTES]):
                yield Nested(picture.data, location="cover picture")


def _riff_end(source: Source) -> int:
    stated = int.from_bytes(source.exactly(4, 4), "big" if source.head.startswith(b"FORM") else "little")
    # A program that writes to a pipe cannot go back to state the length.
    return source.size if stated in (0, 0xFFFFFFFF) or stated >> 12 == 0x7FFFF else 8 + stated


def _stated_end(source: Source) -> int:
    """How long the file must be, by its own account."""
    head = source.head
    if head.startswith((b"RIFF", b"FORM")):
        return _riff_end(source) - 1  # writers disagree on the last padding byte
    if head.startswith(b"ID3"):
        return 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(source.exactly(6, 4))))
    position = 0
    if head.startswith(b"fLaC"):
        position, is_last = 4, False
        while not is_last:
            header = source.exactly(position, 4)
            position, is_last = position + 4 + int.from_bytes(header[1:], "big"), header[0] >= 0x80
    while head.startswith(b"OggS") and (page := source.at(position, 27)).startswith(b"OggS"):
        source.require(position + 27)
        position += 27 + page[26] + sum(source.exactly(position + 27, page[26]))
    return position


def read_audio(source: Source) -> Output:
    if source.head.startswith((b"RF64", b"RIFX")):
        yield from _riff_tags(source)
        return
    yield from _tags(source)
    source.require(_stated_end(source))
    if source.head.startswith(b"RIFF"):
        yield from trailing(source, _riff_end(source))


def boxes(source: Source, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    while start + 8 <= end:
        size, kind = struct.unpack(">I4s", source.exactly(start, 8))
        header = 16 if size == 1 else 8
        size = int.from_bytes(source.exactly(start + 8, 8), "big") if size == 1 else size or end - start
        if size < header or not re.fullmatch(rb"[ -~\xa9]{4}", kind):
            return
        if start + size > source.size and not re.fullmatch(rb"[a-z]{4}", kind):
            return  # text that was appended, and no box that is cut short
        source.require(start + size)
        yield kind, start + header, start + size
        start += size


def _mp4_fields(source: Source, start: int, end: int) -> Output:
    """QuickTime's own user data, which tinytag leaves out."""
    for kind, first, last in boxes(source, start, end):
        if kind in _MP4_FOLDERS:
            yield from _mp4_fields(source, first, last)
        elif kind in (b"meta", b"XMP_", b"uuid", b"auth") or kind[0] == 0xA9:
            data = source.at(first, min(last - first, WHOLE_BYTES))
            if position := _ISO_6709.search(data):
                yield from field(source, "location", position[0], "tag location", Role.POSITION)
            elif b"<x:xmpmeta" in data:
                yield from read_xmp(source, data)
            elif kind == b"auth" or kind[0] == 0xA9:
                key = _MP4_NAMES.get(kind, kind[1:].decode())
                yield from named_field(source, key, data[6 if kind == b"auth" else 4 :], "tag")


def read_mp4(source: Source) -> Output:
    top = list(boxes(source, 0, source.size))
    if not any(kind in (b"moov", b"moof", b"meta") for kind, _, _ in top):
        raise EOFError("it has no index of its content")
    if source.head[4:8] == b"ftyp":
        yield from _tags(source)
    yield from _mp4_fields(source, 0, source.size)
    yield from trailing(source, top[-1][2])


def _ebml_size(data: bytes) -> tuple[int, int]:
    """A size, or -1 where it is left open, and the bytes that it took."""
    width = 9 - data[0].bit_length()
    mask = (1 << 7 * width) - 1
    size = int.from_bytes(data[:width], "big") & mask
    return -1 if size == mask else size, width


def read_matroska(source: Source) -> Output:
    for block in blocks(source):
        for match in _MATROSKA_TAG.finditer(block.data):
            value = block.data[match.end() : match.end() + _ebml_size(match[2])[0]]
            if block.lead <= match.start() < block.end:
                key = match[1].decode()
                yield from named_field(source, "gpscoordinates" if _ISO_6709.match(value) else key, value, "tag")
    if title := _MATROSKA_TITLE.search(source.head):
        yield from named_field(source, "title", source.at(title.end(), title[1][0] & 0x7F), "tag")
    position = 0
    for _ in ("header", "segment"):
        source.require(position + 5)
        size, width = _ebml_size(source.at(position + 4, 8))
        position += 4 + width + max(size, 0)
    source.require(position)


def read_avi(source: Source) -> Output:
    yield from _riff_tags(source)
    source.require(_riff_end(source) - 1)


def _riff_tags(source: Source) -> Output:
    for offset in source.find_all(b"INFOI"):
        data = source.at(offset, 1 << 16)
        for match in _RIFF_TAG.finditer(data):
            value = data[match.end() : match.end() + int.from_bytes(match[2], "little")]
            yield from named_field(source, _RIFF_NAMES.get(match[1], match[1].decode()), value, "tag")
