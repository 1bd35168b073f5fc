"""TIFF and BigTIFF. Nothing moves: directories shrink in place, and all bytes that nothing points to become zero."""

import json
import re
import struct
from dataclasses import dataclass

from packager.sanitize.exif import bare_xmp
from packager.sanitize.job import Job, Stream, Unrepairable, blocks, copy, exactly, size_of

_WIDTH, _HEIGHT, _BITS, _COMPRESSION = 256, 257, 258, 259
_DESCRIPTION, _SUB_DIRECTORIES, _SUBSAMPLING, _XMP = 270, 330, 530, 700
_UNCOMPRESSED, _OLD_JPEG = 1, 6
_OFFSETS_AND_SIZES = ((273, 279), (324, 325))
_KEPT = frozenset(
    (
        *range(254, 267), 273, 274, *range(277, 285), 286, 287, *range(290, 294), 296, 297, 301,  # layout, orientation
        *range(317, 329), 330, 332, 334, 336, *range(338, 348), *range(529, 533),  # tiles, samples, colour, JPEG tables
        *range(32995, 32999), 34675, 50674,  # volumes, ICC profile, LERC parameters
        33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113, 50844,  # GeoTIFF and GDAL
        50838, 50839,  # ImageJ's colour tables and display ranges
    )
)  # fmt: skip
# MetaMorph, FluoView, LSM, DNG, Micro-Manager, NDPI, and raw sensor data: pixels or axes hang on private structures.
_VENDOR_TAGS = frozenset((33628, 33629, 34361, 34412, 50706, 51123, 65420, 33421, 33422, 50752))
_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}
_INTEGER_CODES = {3: "H", 4: "I", 13: "I", 16: "Q", 18: "Q"}
_IMAGEJ_KEYS = re.compile(
    rb"(ImageJ|images|channels|slices|frames|hyperstack|mode|loop|[tyz]?unit|spacing|finterval|fps|min|max|cf|c\d|vunit"
    rb"|[xyz]origin|order)="
)
_SLIDE_DESCRIPTION = re.compile(rb"Aperio |<\?xml|<OME[\s>]|<!-- Warning: this comment is an OME-XML")
_OME_PEOPLE = re.compile(rb"<((?:\w+:)?Experimenter(?:Group)?(?:Ref)?)\b[^>]*?(?:/>|>.*?</\1>)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Entry:
    tag: int
    type: int
    count: int
    value: bytes
    """The value itself, or its offset."""

    @property
    def size(self) -> int:
        return self.count * _TYPE_BYTES.get(self.type, 0)


class _Tiff:
    def __init__(self, source: Stream, job: Job) -> None:
        self.source, self.job, self.size = source, job, size_of(source)
        header = exactly(source, 16)
        self.order = "<" if header.startswith(b"II") else ">"
        big = b"+" in header[2:4]
        self.word = struct.Struct(self.order + ("Q" if big else "I"))
        self.counter = struct.Struct(self.order + ("Q" if big else "H"))
        self.entry = struct.Struct(self.order + ("HHQ8s" if big else "HHI4s"))
        self.first: int = self.word.unpack_from(header, self.word.size)[0]
        self.kept: list[tuple[int, int]] = [(0, 2 * self.word.size)]
        """Offset and size of each range that stays in use."""
        self.patches: dict[int, bytes] = {}
        self.pictures_declared = 0

    def read(self, offset: int, size: int) -> bytes:
        self.source.seek(offset)
        return exactly(self.source, size)

    def value(self, entry: _Entry) -> bytes:
        inline = entry.size <= self.word.size
        return entry.value[: entry.size] if inline else self.read(self.word.unpack(entry.value)[0], entry.size)

    def integers(self, entry: _Entry | None) -> tuple[int, ...]:
        if entry is None:
            return ()
        return struct.unpack(f"{self.order}{entry.count}{_INTEGER_CODES[entry.type]}", self.value(entry))

    def walk(self) -> None:
        waiting, seen = [self.first], set()
        while waiting:
            if (offset := waiting.pop()) in seen:
                raise Unrepairable
            seen.add(offset)
            self.job.budget.spend(members=1)
            waiting += filter(None, self._directory(offset))
        # Very large stacks have one directory, and the other pictures follow it unlisted.
        if self.pictures_declared > len(seen):
            raise Unrepairable

    def _directory(self, offset: int) -> list[int]:
        """Plans one directory's repair, and gives the offsets of those that it leads to."""
        (count,) = self.counter.unpack(self.read(offset, self.counter.size))
        table, link = exactly(self.source, count * self.entry.size), exactly(self.source, self.word.size)
        entries = [_Entry(*fields) for fields in self.entry.iter_unpack(table)]
        by_tag = {entry.tag: entry for entry in entries}
        if _VENDOR_TAGS & by_tag.keys() or self.integers(by_tag.get(_COMPRESSION)) == (_OLD_JPEG,):
            raise Unrepairable
        if not any(offsets in by_tag for offsets, _ in _OFFSETS_AND_SIZES):
            raise Unrepairable
        for offsets, sizes in _OFFSETS_AND_SIZES:
            self.kept += zip(self.integers(by_tag.get(offsets)), self.integers(by_tag.get(sizes)), strict=True)
        self._require_whole_pixels(by_tag)
        bare = [kept for entry in entries if (kept := self._bare(entry))]
        self.kept += [(self.word.unpack(e.value)[0], e.size) for e in bare if e.size > self.word.size]
        rows = b"".join(self.entry.pack(e.tag, e.type, e.count, e.value) for e in bare)
        self.patches[offset] = self.counter.pack(len(bare)) + rows + link
        self.kept.append((offset, len(self.patches[offset])))
        if bare != entries:
            self.job.note("removed TIFF tags, EXIF and XMP")
        return [*self.integers(by_tag.get(_SUB_DIRECTORIES)), *self.word.unpack(link)]

    def _require_whole_pixels(self, by_tag: dict[int, _Entry]) -> None:
        """Readers overlook strip sizes that are too small, and so must not find zeros after them."""
        if self.integers(by_tag.get(_COMPRESSION)) in ((), (_UNCOMPRESSED,)) and _SUBSAMPLING not in by_tag:
            (width,), (height,) = self.integers(by_tag.get(_WIDTH)), self.integers(by_tag.get(_HEIGHT))
            stored = sum(sum(self.integers(by_tag.get(sizes))) for _, sizes in _OFFSETS_AND_SIZES)
            if 8 * stored < width * height * sum(self.integers(by_tag.get(_BITS))):
                raise Unrepairable

    def _bare(self, entry: _Entry) -> _Entry | None:
        if entry.tag not in (_DESCRIPTION, _XMP):
            return entry if entry.tag in _KEPT else None
        old = self.value(entry)
        new = bare_xmp(old) if entry.tag == _XMP else self._bare_description(old.rstrip(b"\0"))
        if len(new) <= self.word.size:
            return None
        if new.rstrip(b"\0") == old.rstrip(b"\0") or len(new) > len(old):
            return entry
        self.patches[self.word.unpack(entry.value)[0]] = new
        return _Entry(entry.tag, entry.type, len(new), entry.value)

    def _bare_description(self, text: bytes) -> bytes:
        """The part from which ImageJ, tifffile and slide viewers take the shape of a stack."""
        if text.startswith(b"ImageJ="):
            self.pictures_declared = int(match[1]) if (match := re.search(rb"\nimages=(\d+)", text)) else 0
            return b"".join(line for line in text.splitlines(keepends=True) if _IMAGEJ_KEYS.match(line)) + b"\0"
        if text.startswith(b"{") and b'"shape":' in text:
            described = json.loads(text)
            if described.get("truncated"):
                raise Unrepairable
            shape = {key: described[key] for key in ("shape", "axes") if key in described}
            return (text if shape == described else json.dumps(shape).encode()) + b"\0"
        return _OME_PEOPLE.sub(b"", text) + b"\0" if _SLIDE_DESCRIPTION.match(text) else b""


def repair_tiff(source: Stream, target: Stream, job: Job) -> None:
    tiff = _Tiff(source, job)
    tiff.walk()
    source.seek(0)
    position, stray = 0, False
    for start, size in sorted(span for span in tiff.kept if span[1]):
        for block in blocks(source, start - position):
            stray = stray or any(block.strip(b"\0"))
            target.write(bytes(len(block)))
        copy(source, target, start + size - max(start, position))
        position = max(position, start + size)
    stray = stray or any(block.strip(b"\0") for block in blocks(source, tiff.size - position))
    for offset, patch in tiff.patches.items():
        target.seek(offset)
        target.write(patch)
    if stray and not job.repairs:
        job.note("cleared bytes that no TIFF page uses")
