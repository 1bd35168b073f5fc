"""Formats that compress one stream. What they hold keeps the file's path."""

import bz2
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from packager.core.hashing import blocks_of
from packager.formats.binary import trailing
from packager.formats.pieces import BLOCK_BYTES, Kind, Text
from packager.formats.registry import READERS
from packager.formats.source import WHOLE_BYTES, Nested, Output, Source
from packager.formats.text import field

GZIP_EXTRA, _GZIP_CHECKSUM = 4, 2
_FEED_BYTES = 1 << 16
_ZSTD_FEED_BYTES = 1 << 10
"""The library has no cap on its output, and a kilobyte expands to 32 MB at most."""
_SKIPPABLE_FRAME = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")


class Expansion:
    """One compressed stream. `end` is known once its chunks have all been taken."""

    def __init__(self, source: Source, start: int, decompressor: Any) -> None:
        self.source, self.start, self.decompressor = source, start, decompressor
        self.end = 0

    def __iter__(self) -> Iterator[bytes]:
        engine, position, produced = self.decompressor, self.start, 0
        capped = hasattr(engine, "needs_input") or type(engine).__module__ == "zlib"
        for stored in self.source.chunks(self.start, step=_FEED_BYTES if capped else _ZSTD_FEED_BYTES):
            position += len(stored)
            chunk = engine.decompress(stored, BLOCK_BYTES) if capped else engine.decompress(stored)
            yield chunk
            while capped and not engine.eof and len(chunk) == BLOCK_BYTES:
                self.source.budget.check_ratio(produced := produced + BLOCK_BYTES, position - self.start)
                chunk = engine.decompress(getattr(engine, "unconsumed_tail", b""), BLOCK_BYTES)
                yield chunk
            if engine.eof:
                self.end = position - len(engine.unused_data)
                return
        raise EOFError("it ends in the middle of its compressed data")


def inflate(source: Source, data: bytes) -> bytes:
    """A zlib stream that is part of a larger file, within the budget."""
    engine = zlib.decompressobj()
    chunks = [engine.decompress(data, BLOCK_BYTES)]
    while len(chunks[-1]) == BLOCK_BYTES and not engine.eof:
        source.budget.spend(BLOCK_BYTES)
        source.budget.check_ratio(len(chunks) * BLOCK_BYTES, len(data) - len(engine.unconsumed_tail))
        if len(chunks) * BLOCK_BYTES > WHOLE_BYTES:
            raise MemoryError
        chunks.append(engine.decompress(engine.unconsumed_tail, BLOCK_BYTES))
    if not engine.eof:
        raise EOFError("compressed data is cut short")
    return b"".join(chunks)


def _read_streams(source: Source, decompressor: Callable[[], Any], starts: list[int]) -> Output:
    """Streams written one after another are one content. Fills `starts` with where each begins."""
    magic = re.compile(READERS[source.reader].magic, re.S)
    end = 0

    def chunks() -> Iterator[bytes]:
        nonlocal end
        position = 0
        while not position or magic.match(source.at(position, 16)):
            if source.reader == "zstd" and _SKIPPABLE_FRAME.match(frame := source.at(position, 8)):
                position += 8 + int.from_bytes(frame[4:], "little")
                source.require(position)
                continue
            starts.append(position)
            yield from (stream := Expansion(source, position, decompressor()))
            source.cover(position, stream.end)
            position = stream.end
        end = position

    stem, _, suffix = source.name.rpartition(".")
    yield Nested(chunks(), hint=stem if suffix.lower() in READERS[source.reader].suffixes.split() else source.name)
    if end:
        yield from trailing(source, end)


def read_gzip(source: Source) -> Output:
    starts: list[int] = []
    yield from _read_streams(source, lambda: zlib.decompressobj(31), starts)
    for start in starts:
        header = gzip_header(source, start)
        if len(header.extra) > 6:  # block gzip puts a six-byte index entry in each of its many streams
            yield Text(header.extra, Kind.BYTES, "gzip extra field")
        for key, value in header.texts.items():
            yield from field(source, key, value)


class GzipHeader(NamedTuple):
    extra: bytes
    texts: dict[str, bytes]
    end: int


def gzip_header(source: Source, start: int) -> GzipHeader:
    flags, position, extra, texts = source.exactly(start, 10)[3], start + 10, b"", {}
    if flags & GZIP_EXTRA:
        extra = source.exactly(position + 2, int.from_bytes(source.exactly(position, 2), "little"))
        position += 2 + len(extra)
    for flag, key in ((8, "gzip original name"), (16, "gzip comment")):
        if flags & flag:
            end = next(source.find_all(b"\0", position), source.size)
            texts[key], position = source.exactly(position, end - position), end + 1
    return GzipHeader(extra, texts, position + (flags & _GZIP_CHECKSUM))


def read_bzip2(source: Source) -> Output:
    return _read_streams(source, bz2.BZ2Decompressor, [])


def read_xz(source: Source) -> Output:
    return _read_streams(source, lzma.LZMADecompressor, [])


def read_zlib(source: Source) -> Output:
    return _read_streams(source, zlib.decompressobj, [])


def read_zstd(source: Source) -> Output:
    import zstandard

    return _read_streams(source, zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj, [])


def read_lz4(source: Source) -> Output:
    """Its library does not say where a stream ends, so the stored bytes are searched too."""
    import pyarrow as pa

    with pa.CompressedInputStream(pa.PythonFile(source.window(), "r"), "lz4") as stream:
        yield Nested(blocks_of(stream, BLOCK_BYTES), hint=source.name.removesuffix(".lz4"))
