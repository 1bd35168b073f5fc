"""Writes a zip with no time, owner or comment. Unlike `zipfile`, it can copy a member without compressing it again."""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipInfo

from packager.core.archives import UTF8_NAME_FLAG, stored_name
from packager.core.hashing import blocks_of
from packager.sanitize.job import Stream

NO_TIME = (1980, 1, 1, 0, 0, 0)
ZIP64_FIELD, UNICODE_NAME_FIELD = 0x0001, 0x7075

_DOS_NO_TIME, _DOS_NO_DATE = 0, 1 << 5 | 1
_DESCRIPTOR_FLAG = 0x8
_LARGEST = 0xFFFFFFFF


@dataclass(frozen=True, slots=True)
class _Stored:
    method: int
    flags: int
    crc: int
    packed: int
    size: int


def extra_fields(info: ZipInfo) -> dict[int, bytes]:
    fields, rest = {}, info.extra
    while len(rest) >= 4:
        kind, size = struct.unpack_from("<HH", rest)
        fields[kind], rest = rest[: 4 + size], rest[4 + size :]
    return fields


class ZipWriter:
    def __init__(self, target: Stream) -> None:
        self._target = target
        self._directory: list[bytes] = []

    def copy(self, info: ZipInfo, packed: Iterable[bytes]) -> None:
        flags = info.flag_bits & ~_DESCRIPTOR_FLAG
        self._add(info, _Stored(info.compress_type, flags, info.CRC, info.compress_size, info.file_size), packed)

    def write(self, info: ZipInfo, content: Stream, scratch: Stream) -> None:
        method = ZIP_STORED if info.compress_type == ZIP_STORED else ZIP_DEFLATED
        stored, deflater = _Stored(method, info.flag_bits & UTF8_NAME_FLAG, 0, 0, 0), zlib.compressobj(wbits=-15)
        for block in blocks_of(content):
            stored = replace(stored, crc=zlib.crc32(block, stored.crc), size=stored.size + len(block))
            scratch.write(block if method == ZIP_STORED else deflater.compress(block))
        if method == ZIP_DEFLATED:
            scratch.write(deflater.flush())
        stored = replace(stored, packed=scratch.tell())
        scratch.seek(0)
        self._add(info, stored, blocks_of(scratch))

    def _add(self, info: ZipInfo, stored: _Stored, packed: Iterable[bytes]) -> None:
        name = stored_name(info)
        offset, extra = self._target.tell(), extra_fields(info).get(UNICODE_NAME_FIELD, b"")
        large = max(stored.size, stored.packed, offset) >= _LARGEST
        local_extra = extra + struct.pack("<HHQQ", ZIP64_FIELD, 16, stored.size, stored.packed) * large
        extra += struct.pack("<HHQQQ", ZIP64_FIELD, 24, stored.size, stored.packed, offset) * large
        sizes = (_LARGEST, _LARGEST) if large else (stored.packed, stored.size)
        version = max(info.extract_version, 45 if large else 20 if stored.method else 10)
        shared = struct.pack(
            "<5H3IH", version, stored.flags, stored.method, _DOS_NO_TIME, _DOS_NO_DATE, stored.crc, *sizes, len(name)
        )
        self._target.write(b"PK\x03\x04" + shared + struct.pack("<H", len(local_extra)) + name + local_extra)
        for block in packed:
            self._target.write(block)
        place = struct.pack(
            "<4H2I", len(extra), 0, 0, info.internal_attr, info.external_attr, _LARGEST if large else offset
        )
        self._directory.append(
            b"PK\x01\x02" + bytes((info.create_version, info.create_system)) + shared + place + name + extra
        )

    def finish(self) -> None:
        start, count = self._target.tell(), len(self._directory)
        size = sum(self._target.write(entry) for entry in self._directory)
        if count >= 0xFFFF or start + size >= _LARGEST:
            self._target.write(struct.pack("<4sQ2H2I4Q", b"PK\x06\x06", 44, 45, 45, 0, 0, count, count, size, start))
            self._target.write(struct.pack("<4sIQI", b"PK\x06\x07", 0, start + size, 1))
        count, size, start = min(count, 0xFFFF), min(size, _LARGEST), min(start, _LARGEST)
        self._target.write(struct.pack("<4s4H2IH", b"PK\x05\x06", 0, 0, count, count, size, start, 0))
