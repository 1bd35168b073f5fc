"""WebP: chunks are copied or dropped, and the header is made to agree."""

import struct

from packager.sanitize.exif import bare_exif, bare_xmp
from packager.sanitize.job import Job, Stream, Unrepairable, copy, exactly

_KEPT = (b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF", b"ICCP")
_METADATA = {b"EXIF": (bare_exif, 0x08), b"XMP ": (bare_xmp, 0x04)}
_FLAGS_AT = 20


def repair_webp(source: Stream, target: Stream, job: Job) -> None:
    header = exactly(source, 12)
    end, flags = 8 + int.from_bytes(header[4:8], "little"), 0
    target.write(header)
    while source.tell() < end:
        kind, size = struct.unpack("<4sI", exactly(source, 8))
        if kind in _KEPT:
            target.write(struct.pack("<4sI", kind, size))
            copy(source, target, size + size % 2)
            continue
        body, bare = exactly(source, size + size % 2)[:size], b""
        if kind in _METADATA and (bare := _METADATA[kind][0](body)):
            flags |= _METADATA[kind][1]
            target.write(struct.pack("<4sI", kind, len(bare)) + bare + bytes(len(bare) % 2))
        if not bare or bare != body:
            job.note("removed WebP EXIF and XMP")
    if source.tell() != end:
        raise Unrepairable
    if source.read(1):
        job.note("removed bytes after the picture")
    _mend_header(target, flags)


def _mend_header(target: Stream, flags: int) -> None:
    size = target.tell()
    target.seek(0)
    header = bytearray(exactly(target, _FLAGS_AT + 1))
    header[4:8] = (size - 8).to_bytes(4, "little")
    if header[12:16] == b"VP8X":
        header[_FLAGS_AT] = header[_FLAGS_AT] & ~0x0C | flags
    target.seek(0)
    target.write(header)
