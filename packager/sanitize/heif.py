"""HEIF and AVIF: EXIF and XMP are overwritten where they lie, so that no offset in the file changes."""

import io
from collections.abc import Iterator

from packager.formats.media import boxes
from packager.sanitize.exif import bare_exif, bare_xmp
from packager.sanitize.job import Job, Stream, Unrepairable, exactly, whole

_EMPTY_EXIF = b"II*\0\x08\0\0\0" + bytes(6)
_EMPTY_XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'
_IN_FILE, _IN_META = 0, 1


def repair_heif(source: Stream, target: Stream, job: Job) -> None:
    data, reading = bytearray(whole(source)), job.reading(source)
    top = list(boxes(reading, 0, len(data)))
    first, last = next((start, end) for kind, start, end in top if kind == b"meta")
    parts = {kind: (start, end) for kind, start, end in boxes(reading, first + 4, last)}
    start, end = parts[b"iinf"]
    entries = (data[at:stop] for _, at, stop in boxes(reading, start + (8 if data[start] else 6), end))
    kinds = dict(map(_item, entries))
    reached = top[-1][2]
    for item, method, extents in _places(io.BytesIO(data[slice(*parts[b"iloc"])])):
        origin = parts[b"idat"][0] if method == _IN_META else 0
        spans = [slice(origin + offset, origin + offset + length) for offset, length in extents]
        reached = max(reached, *(span.stop for span in spans), 0)
        if not (kind := kinds.get(item)):
            continue
        if method not in (_IN_FILE, _IN_META) or reached > len(data):
            raise Unrepairable
        old = b"".join(data[span] for span in spans)
        if (new := _bare(kind, old)) != old:
            job.note("removed EXIF and XMP")
            replacement = io.BytesIO(new)
            for span in spans:
                data[span] = replacement.read(span.stop - span.start)
    if reached < len(data):
        job.note("removed bytes after the picture")
    target.write(data[:reached])


def _item(entry: bytearray) -> tuple[int, str]:
    """An item's number, and which kind of metadata it is, if any."""
    width = 4 if entry[0] >= 3 else 2
    kind, rest = entry[6 + width : 10 + width], entry[10 + width :].split(b"\0")
    # After its name come the media type and, if it is compressed, the method.
    is_xmp = kind == b"mime" and rest[1:2] == [b"application/rdf+xml"] and not any(rest[2:])
    return int.from_bytes(entry[4 : 4 + width]), "exif" if kind == b"Exif" else "xmp" * is_xmp


def _places(box: Stream) -> Iterator[tuple[int, int, list[tuple[int, int]]]]:
    """Each item, what its offsets count from, and the offset and length of each of its parts."""

    def number(width: int) -> int:
        return int.from_bytes(exactly(box, width))

    version = number(4) >> 24
    (offset_width, length_width), (base_width, index_width) = divmod(number(1), 16), divmod(number(1), 16)
    width = 4 if version >= 2 else 2
    for _ in range(number(width)):
        item, method, is_elsewhere = number(width), number(2) & 15 if version else 0, number(2)
        base, extents = number(base_width), []
        for _ in range(number(2)):
            number(index_width if version else 0)
            extents.append((base + number(offset_width), number(length_width)))
        if not is_elsewhere:
            yield item, method, extents


def _bare(kind: str, old: bytes) -> bytes:
    if kind == "xmp":
        candidates, padding = (bare_xmp(old), _EMPTY_XMP, b" "), b" "
    else:
        # It starts with the offset of its TIFF header.
        kept = bare_exif(old[4 + int.from_bytes(old[:4]) :])
        candidates, padding = (kept and bytes(4) + kept, bytes(4) + _EMPTY_EXIF, b"\0"), b"\0"
    return next((new for new in candidates if 0 < len(new) <= len(old)), b"").ljust(len(old), padding)
