"""gzip, bzip2, xz and zstd. The content is compressed again only if it was itself repaired."""

import bz2
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from packager.stage.repair.job import BLOCK_BYTES, Job, Stream, Unrepairable, copy, exactly, size_of
from packager.stage.repair.table import HEAD_BYTES

_SUFFIX = re.compile(r"(?i)\.(gz|bz2|xz|zstd?)$")
_BARE_GZIP = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_HEADER_CRC, _EXTRA, _NAME, _COMMENT = 2, 4, 8, 16
# Input for one call, small enough that its output is at most 64 MB.
_STEP_BYTES, _ZSTD_STEP_BYTES = 1 << 15, 1 << 11


def repair_gzip(source: Stream, target: Stream, job: Job) -> None:
    spans: list[tuple[int, int]] = []
    stamped, size = not _is_bare(source.read(10)), size_of(source)
    source.seek(0)

    def content() -> Iterator[bytes]:
        nonlocal stamped
        while (start := source.tell()) < size:
            stamped |= _skip_gzip_header(source)
            body = source.tell()
            source.seek(start)
            yield from _one_stream(source, zlib.decompressobj(wbits=31), _STEP_BYTES)
            spans.append((body, source.tell() - body))

    if not _repair_content(content(), target, job, lambda: zlib.compressobj(wbits=31), read_all=stamped) and stamped:
        for start, length in spans:
            source.seek(start)
            target.write(_BARE_GZIP)
            copy(source, target, length)
    # zlib records the operating system.
    target.seek(0)
    target.write(_BARE_GZIP)
    if stamped:
        job.note("removed the gzip name and time")


def repair_bzip2(source: Stream, target: Stream, job: Job) -> None:
    _repair_content(_streams(source, bz2.BZ2Decompressor), target, job, bz2.BZ2Compressor)


def repair_xz(source: Stream, target: Stream, job: Job) -> None:
    _repair_content(_streams(source, lzma.LZMADecompressor), target, job, lambda: lzma.LZMACompressor(preset=3))


def repair_zstd(source: Stream, target: Stream, job: Job) -> None:
    import zstandard

    content = _streams(source, lambda: zstandard.ZstdDecompressor().decompressobj(), _ZSTD_STEP_BYTES)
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
        while block := repaired.read(BLOCK_BYTES):
            target.write(packer.compress(block))
        target.write(packer.flush())
    return True


def _streams(source: Stream, decompressor: Callable[[], Any], step: int = _STEP_BYTES) -> Iterator[bytes]:
    """Every stream of the file. The libraries' file objects pass over trailing bytes, which would then be lost."""
    size = size_of(source)
    while source.tell() < size:
        yield from _one_stream(source, decompressor(), step)


def _one_stream(source: Stream, unpacker: Any, step: int) -> Iterator[bytes]:
    """Leaves `source` at the first byte after the stream."""
    while not unpacker.eof:
        if isinstance(unpacker, bz2.BZ2Decompressor | lzma.LZMADecompressor):
            yield unpacker.decompress(_more(source, step) if unpacker.needs_input else b"", BLOCK_BYTES)
        else:
            yield unpacker.decompress(_more(source, step))
    source.seek(source.tell() - len(unpacker.unused_data))


def _more(source: Stream, size: int) -> bytes:
    if not (data := source.read(size)):
        raise Unrepairable
    return data


def _is_bare(header: bytes) -> bool:
    return not any(header[3:8])


def _skip_gzip_header(source: Stream) -> bool:
    """Whether the header holds a name, comment or time."""
    header = exactly(source, 10)
    if header[3] & _EXTRA:  # BGZF and dictzip, whose indexes point into the compressed bytes
        raise Unrepairable
    for flag in (_NAME, _COMMENT):
        while header[3] & flag and exactly(source, 1) != b"\0":
            pass
    exactly(source, header[3] & _HEADER_CRC)
    return not _is_bare(header)
