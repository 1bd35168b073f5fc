"""JPEG and MPO: segments are copied or dropped, and the coded pixels are never touched."""

import re
import struct

from packager.sanitize.exif import EXIF_PREFIX, bare_exif, bare_xmp
from packager.sanitize.job import Job, Stream, Unrepairable, whole

_APP0, _APP1, _APP2, _APP14, _APP15, _COMMENT, _SCAN, _END = 0xE0, 0xE1, 0xE2, 0xEE, 0xEF, 0xFE, 0xDA, 0xD9
_START = b"\xff\xd8"
_MARKER = re.compile(rb"\xff+([^\x00\xff])")
_END_OF_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_XMP_PREFIX = b"http://ns.adobe.com/xap/1.0/\0"
_MPF_PREFIX = b"MPF\0"
_MP_ENTRIES, _MP_THUMBNAIL_CLASS, _MP_TYPE_BITS = 0xB002, 0x01, 0xFFFFFF


def repair_jpeg(source: Stream, target: Stream, job: Job) -> None:
    data = whole(source)
    parts, listed = _bare_picture(data, 0)
    pictures = [(kind, start) for kind, start in listed[1:] if kind >> 16 != _MP_THUMBNAIL_CLASS]
    # Editors often keep the index of a multi-picture file and drop the pictures that it lists.
    others = [(kind, b"".join(_bare_picture(data, at)[0])) for kind, at in pictures if data.startswith(_START, at)]
    repaired = _with_index(parts, listed[0][0], others) if others else b"".join(parts)
    if repaired != data:
        target.write(repaired)
        job.note("removed JPEG metadata, thumbnails and trailing bytes")


def _bare_picture(data: bytes, start: int) -> tuple[list[bytes], list[tuple[int, int]]]:
    """The segments to keep, and the type and offset of each picture that a multi-picture index lists."""
    parts, position = [_START], start + 2
    listed: list[tuple[int, int]] = []
    while True:
        match = _MARKER.match(data, position)
        if match is None:
            raise Unrepairable
        marker, body_at = match[1][0], match.end() + 2
        if marker == _END:
            return [*parts, match[0]], listed
        end = match.end() + int.from_bytes(data[match.end() : body_at])
        if not body_at <= end <= len(data):
            raise Unrepairable
        if marker == _SCAN:
            if (after := _END_OF_SCAN.search(data, end)) is None:
                raise Unrepairable
            end = after.start()
        if not (_APP0 <= marker <= _APP15 or marker == _COMMENT):
            parts.append(data[position:end])
        elif marker == _APP2 and data.startswith(_MPF_PREFIX, body_at):
            listed = _listed_pictures(data[body_at + 4 : end], body_at + 4)
        elif body := _bare_body(marker, data[body_at:end]):
            parts.append(_segment(marker, body))
        position = end


def _bare_body(marker: int, body: bytes) -> bytes:
    if marker == _APP0 and body.startswith(b"JFIF\0"):
        return body[:12] + b"\0\0"  # a thumbnail of no size
    if marker == _APP1 and body.startswith(EXIF_PREFIX) and (exif := bare_exif(body)):
        return EXIF_PREFIX + exif
    if marker == _APP1 and body.startswith(_XMP_PREFIX) and (xmp := bare_xmp(body)):
        return _XMP_PREFIX + xmp
    if marker == _APP2 and body.startswith(b"ICC_PROFILE\0"):
        return body
    if marker == _APP14 and body.startswith(b"Adobe"):
        return body[:12]  # says whether the channels are RGB, YCbCr or YCCK
    return b""


def _segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def _listed_pictures(index: bytes, base: int) -> list[tuple[int, int]]:
    order = "<" if index.startswith(b"II") else ">"
    (directory,) = struct.unpack_from(order + "I", index, 4)
    (count,) = struct.unpack_from(order + "H", index, directory)
    for number in range(count):
        tag, _, size, at = struct.unpack_from(order + "HHII", index, directory + 2 + 12 * number)
        if tag == _MP_ENTRIES:
            entries = struct.iter_unpack(order + "III4x", index[at : at + size])
            return [(kind & _MP_TYPE_BITS, base + offset) for kind, _, offset in entries]
    return []


def _with_index(first: list[bytes], first_kind: int, others: list[tuple[int, bytes]]) -> bytes:
    """A multi-picture file. Its index follows the JFIF and EXIF segments, and counts offsets from its own header."""
    lead = next(number for number, part in enumerate(first) if number and part[1] not in (_APP0, _APP1))
    before, after, count = b"".join(first[:lead]), b"".join(first[lead:]), len(others) + 1
    index = b"MM\0*" + struct.pack(">IH", 8, 3) + struct.pack(">HHI4s", 0xB000, 7, 4, b"0100")
    index += struct.pack(">HHIIHHIII", 0xB001, 4, 1, count, _MP_ENTRIES, 7, 16 * count, 50, 0)
    offset = len(index) + 16 * count + len(after)
    index += struct.pack(">III4x", first_kind, len(before) + 8 + offset, 0)
    for kind, picture in others:
        index += struct.pack(">III4x", kind, len(picture), offset)
        offset += len(picture)
    return before + _segment(_APP2, _MPF_PREFIX + index) + after + b"".join(picture for _, picture in others)
