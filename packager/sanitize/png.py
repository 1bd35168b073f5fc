"""PNG and APNG: chunks are copied or dropped, never decoded."""

import zlib

from packager.formats.images import png_chunks
from packager.sanitize.exif import bare_exif, bare_xmp
from packager.sanitize.job import WHOLE_BYTES, Job, Stream, Unrepairable, whole

# Ancillary chunks that bear on colour, transparency, scale or animation. Critical chunks are all kept.
_KEPT = (
    b"tRNS", b"cHRM", b"gAMA", b"iCCP", b"sBIT", b"sRGB", b"cICP", b"mDCV", b"mDCv", b"cLLI", b"cLLi", b"bKGD", b"hIST",
    b"pHYs", b"sPLT", b"acTL", b"fcTL", b"fdAT", b"oFFs", b"pCAL", b"sCAL", b"sTER", b"npTc",
)  # fmt: skip
_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_XMP_KEY = b"XML:com.adobe.xmp"


def repair_png(source: Stream, target: Stream, job: Job) -> None:
    stored, end = job.reading(source), 0
    target.write(stored.exactly(0, 8))
    for kind, start, end in png_chunks(stored):
        if not kind.isalpha():
            raise Unrepairable
        if kind[:1].isupper() or kind in _KEPT:
            for block in stored.chunks(start - 8, end + 4):
                target.write(block)
            continue
        body = whole(stored.window(start, end))
        target.write(bare := _bare_chunk(kind, body))
        if bare != _chunk(kind, body):
            job.note("removed PNG text, EXIF and time")
    if end + 4 < stored.size:
        job.note("removed bytes after the picture")


def _bare_chunk(kind: bytes, body: bytes) -> bytes:
    """What stands in the place of a metadata chunk; nearly always nothing."""
    key, _, rest = body.partition(b"\0")
    exif = body if kind == b"eXIf" else b""
    if kind in _TEXT:
        if key in (b"Raw profile type icc", b"Raw profile type icm"):
            return _chunk(kind, body)
        if key == _XMP_KEY and (xmp := bare_xmp(_text(kind, rest))):
            return _chunk(b"iTXt", _XMP_KEY + bytes(5) + xmp)
        if key in (b"Raw profile type exif", b"Raw profile type APP1"):
            # ImageMagick writes a name, a length, and then lines of hex.
            exif = bytes.fromhex(b"".join(_text(kind, rest).split()[2:]).decode())
    return _chunk(b"eXIf", bare) if exif and (bare := bare_exif(exif)) else b""


def _text(kind: bytes, rest: bytes) -> bytes:
    if kind == b"tEXt":
        return rest
    text = rest[1:] if kind == b"zTXt" else rest[2:].split(b"\0", 2)[2]
    return zlib.decompressobj().decompress(text, WHOLE_BYTES) if kind == b"zTXt" or rest[0] else text


def _chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)
