"""gzip, bzip2, xz and zstd. The content is compressed again only if it was itself repaired."""

import bz2
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from packager.core.hashing import blocks_of
from packager.formats.compressed import GZIP_EXTRA, Expansion, gzip_header
from packager.formats.source import Source
from packager.sanitize.job import Job, Stream, Unrepairable, copy
from packager.sanitize.registry import HEAD_BYTES

_SUFFIX = re.compile(r"(?i)\.(gz|bz2|xz|zstd?)$")
_BARE_GZIP = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"


def repair_gzip(source: Stream, target: Stream, job: Job) -> None:
    stored, spans = job.reading(source), []
    stamped = any(stored.head[3:8])

    def content() -> Iterator[bytes]:
        nonlocal stamped
        for stream in _streams(stored, lambda: zlib.decompressobj(wbits=31)):
            flags_and_time = stored.exactly(stream.start + 3, 5)
            if flags_and_time[0] & GZIP_EXTRA:  # BGZF and dictzip, whose indexes point into the compressed bytes
                raise Unrepairable
            stamped |= any(flags_and_time)
            yield from stream
            spans.append((gzip_header(stored, stream.start).end, stream.end))

    if not _repair_content(content(), target, job, lambda: zlib.compressobj(wbits=31), read_all=stamped) and stamped:
        for start, end in spans:
            target.write(_BARE_GZIP)
            copy(stored.window(start, end), target, end - start)
    # zlib records the operating system.
    target.seek(0)
    target.write(_BARE_GZIP)
    if stamped:
        job.note("removed the gzip name and time")


def repair_bzip2(source: Stream, target: Stream, job: Job) -> None:
    content = chain.from_iterable(_streams(job.reading(source), bz2.BZ2Decompressor))
    _repair_content(content, target, job, bz2.BZ2Compressor)


def repair_xz(source: Stream, target: Stream, job: Job) -> None:
    content = chain.from_iterable(_streams(job.reading(source), lzma.LZMADecompressor))
    _repair_content(content, target, job, lambda: lzma.LZMACompressor(preset=3))


def repair_zstd(source: Stream, target: Stream, job: Job) -> None:
    import zstandard

    content = chain.from_iterable(_streams(job.reading(source), zstandard.ZstdDecompressor().decompressobj))
    _repair_content(content, target, job, lambda: zstandard.ZstdCompressor(write_checksum=True).compressobj())


def _repair_content(
    content: Iterator[bytes], target: Stream, job: Job, compressor: Callable[[], Any], *, read_all: bool = False
) -> bool:
    """Whether the content was repaired, and so written. Content that no repairer wants is read only if `read_all`."""
    inner = job.inner(name=_SUFFIX.sub("", job.name))
    head = b""
    while len(head) < HEAD_BYTES and (block := next(content, None)) is not None:
        head += block
    wanted = inner.wants(head[:HEAD_BYTES])
    if not (wanted or read_all):
        return False
    with job.spool() as plain:
        for block in chain([head], content):
            job.budget.spend(len(block))
            if wanted:
                plain.write(block)
        if not wanted or (repaired := inner.run(plain)) is None:
            return False
    job.repairs += inner.repairs
    with repaired:
        packer = compressor()
        for block in blocks_of(repaired):
            target.write(packer.compress(block))
        target.write(packer.flush())
    return True


def _streams(stored: Source, decompressor: Callable[[], Any]) -> Iterator[Expansion]:
    """Every stream of the file. The libraries' file objects pass over trailing bytes, which would then be lost."""
    position = 0
    while position < stored.size:
        yield (stream := Expansion(stored, position, decompressor()))
        position = stream.end
