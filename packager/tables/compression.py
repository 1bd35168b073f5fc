"""The ways in which a whole file is compressed. None is written with a name or a time."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader, RawIOBase
from typing import IO, Any, NamedTuple

from packager.tables.base import TableError

MAGIC_BYTES = 10
_ZSTD_FEED_BYTES = 1 << 10
"""The library has no cap on its output, and a kilobyte expands to 32 MB at most."""


class _ZstdFrames(RawIOBase):
    """The library's own reader takes a file that is cut off for a shorter one."""

    def __init__(self, stream: IO[bytes]) -> None:
        import zstandard

        self._stream, self._fault = stream, zstandard.ZstdError
        self._library = zstandard.ZstdDecompressor(max_window_size=1 << 31)
        self._frame: Any = None
        self._ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        while not self._ready:
            ended = self._frame is None or self._frame.eof
            data = (self._frame and ended and self._frame.unused_data) or self._stream.read(_ZSTD_FEED_BYTES)
            if not data:
                if ended:
                    return 0
                raise EOFError("it ends in the middle of a frame")
            self._frame = self._library.decompressobj() if ended else self._frame
            try:
                self._ready = memoryview(self._frame.decompress(data))
            except self._fault as fault:
                raise OSError(str(fault)) from None
        size = min(len(target), len(self._ready))
        target[:size], self._ready = self._ready[:size], self._ready[size:]
        return size


def _zstd_writer(stream: IO[bytes]) -> Any:
    import zstandard

    return zstandard.ZstdCompressor(write_checksum=True).stream_writer(stream, closefd=False)


class Compression(NamedTuple):
    magic: bytes
    reader: Callable[[IO[bytes]], Any]
    writer: Callable[[IO[bytes]], Any]


COMPRESSIONS = {
    "gzip": Compression(
        rb"\x1f\x8b", lambda raw: gzip.GzipFile("", "rb", 6, raw), lambda raw: gzip.GzipFile("", "wb", 6, raw, 0)
    ),
    "zstd": Compression(
        rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
        lambda raw: BufferedReader(_ZstdFrames(raw)),
        _zstd_writer,
    ),
    "xz": Compression(rb"\xfd7zXZ\0", lzma.LZMAFile, partial(lzma.LZMAFile, mode="wb", preset=3)),
    "bzip2": Compression(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", bz2.BZ2File, partial(bz2.BZ2File, mode="wb")),
}


def compression_of(head: bytes) -> str:
    return next((name for name, entry in COMPRESSIONS.items() if re.match(entry.magic, head)), "")


@contextmanager
def compressing(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    if not name:
        yield stream
        return
    with COMPRESSIONS[name].writer(stream) as writer:
        yield writer


def expander(stream: IO[bytes], name: str) -> Callable[[int], bytes]:
    """Reads what the stream holds, and raises `TableError` for damage."""
    if not name:
        return stream.read
    reader = COMPRESSIONS[name].reader(stream)

    def read(size: int) -> bytes:
        try:
            data: bytes = reader.read(size)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as fault:
            if isinstance(fault, OSError) and fault.errno:
                raise
            message = f"The {name} stream is damaged or cut off: {fault}."
            raise TableError(message, remedy="Compress the table again.") from None
        return data

    return read
