"""What a reader is given, and what it may hand back besides pieces."""

import errno
import io
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, BinaryIO

from packager.core.expansion import Budget, Exhausted
from packager.formats.neighbours import Beside, Chunk, file_of
from packager.formats.pieces import BLOCK_BYTES, Piece, ReadOptions, Unread

HEAD_BYTES = 4096
MEMORY_BYTES = 32 << 20
"""Nested content up to this size is held in memory; more goes to a temporary file that has no name."""
WHOLE_BYTES = 256 * 10**6
"""The most that is handed to a library in one piece."""

_COPIED_BYTES = 4 * BLOCK_BYTES
_SYSTEM_FAULTS = {errno.EIO, errno.ENOSPC, errno.EACCES, errno.EMFILE, errno.EROFS, errno.EFBIG}


class Unreadable(Exception):
    """Ends the reading of one file for a known reason."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


def past_limit(key: str, what: str) -> Unreadable:
    return Unreadable("coverage.limit", f"{what} (`limits.{key}`).")


def not_read(what: str, remedy: str) -> Unreadable:
    return Unreadable("coverage.unsupported", f"{what} is not read. {remedy}")


def unread(error: Exception, what: str, location: str = "") -> Unread:
    """Says why `what` could not be read. Libraries raise all kinds of errors on corrupt input."""
    if isinstance(error, Exhausted):
        raise error
    if isinstance(error, Unreadable):
        return Unread(error.rule, str(error), location)
    if isinstance(error, ModuleNotFoundError):
        return Unread("coverage.unsupported", f"{what} needs `{error.name}`, which is not installed here.", location)
    if isinstance(error, MemoryError | RecursionError):
        return Unread("coverage.limit", f"{what} is too large or too deeply nested to read.", location)
    if isinstance(error, OSError) and error.errno in _SYSTEM_FAULTS:
        return Unread("coverage.unreadable", f"{what} could not be read: {error.strerror}.", location)
    detail = " ".join(str(error).split())[:200].rstrip(".")
    # Some libraries quote the stream object, whose address would differ from run to run.
    detail = "" if "<_io." in detail or " at 0x" in detail else detail
    return Unread("coverage.damaged", f"{what} is damaged{': ' if detail else ''}{detail}.", location)


class _Window(io.RawIOBase):
    """Part of a stream, with a position of its own."""

    def __init__(self, stream: IO[bytes], start: int, size: int) -> None:
        self._stream, self._start, self._size, self._position = stream, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._stream.seek(self._start + self._position)
        data = self._stream.read(max(0, min(len(buffer), self._size - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@dataclass(slots=True)
class Source:
    """One file, or one nested file."""

    stream: IO[bytes]
    name: str
    size: int
    head: bytes
    options: ReadOptions
    budget: Budget
    reader: str = ""
    """The id that the report shows. A reader may make it more exact."""
    covered: list[tuple[int, int]] = field(default_factory=list)
    beside: Beside = lambda _: None
    chunk: Chunk | None = None
    """The description of the array that it is a part of."""

    def at(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes."""
        if count <= 0 or offset >= self.size:
            return b""
        self.stream.seek(offset)
        return self.stream.read(min(count, self.size - offset))

    def exactly(self, offset: int, count: int) -> bytes:
        self.require(offset + count)
        if count > WHOLE_BYTES:
            raise MemoryError
        return self.at(offset, count)

    def require(self, end: int) -> None:
        if end > self.size:
            raise EOFError("it is cut short")

    def chunks(self, start: int = 0, end: int | None = None, step: int = BLOCK_BYTES) -> Iterator[bytes]:
        end = self.size if end is None else min(end, self.size)
        return (self.at(offset, min(step, end - offset)) for offset in range(start, end, step))

    def window(self, start: int = 0, end: int | None = None) -> BinaryIO:
        """A stream that a library may move about in, or close."""
        size = (self.size if end is None else min(end, self.size)) - start
        if size <= _COPIED_BYTES:
            return io.BytesIO(self.at(start, size))
        return io.BufferedReader(_Window(self.stream, start, size))

    def find_all(self, needle: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
        end = self.size if end is None else end
        for offset in range(start, end, BLOCK_BYTES):
            block = self.at(offset, min(BLOCK_BYTES + len(needle) - 1, end - offset))
            found = block.find(needle)
            while found >= 0:
                yield offset + found
                found = block.find(needle, found + 1)

    def cover(self, start: int = 0, end: int | None = None) -> None:
        """Marks bytes whose content was handed on. All others are searched as they are stored."""
        self.covered.append((start, self.size if end is None else end))

    def gaps(self) -> list[tuple[int, int]]:
        gaps, reached = [], 0
        for start, end in [*sorted(self.covered), (self.size, self.size)]:
            if min(start, self.size) > reached:
                gaps.append((reached, min(start, self.size)))
            reached = max(reached, end)
        return gaps

    def holding(self, stream: IO[bytes], name: str = "") -> "Source":
        """A source for other content, on the same budget."""
        return open_source(stream, name, self.options, self.budget)


def open_source(stream: IO[bytes], name: str, options: ReadOptions, budget: Budget | None = None) -> Source:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return Source(stream, name, size, stream.read(HEAD_BYTES), options, budget or Budget(options.limits, size))


@contextmanager
def as_file(source: Source) -> Iterator[Path]:
    """For a library that takes only a path. Nested content is copied to a temporary folder."""
    if file := file_of(source.stream):
        yield file
        return
    with tempfile.TemporaryDirectory() as folder:
        with (file := Path(folder, "copy")).open("wb") as copy:
            shutil.copyfileobj(source.window(), copy)
        yield file


@dataclass(slots=True)
class Nested:
    """A file inside a file. The dispatcher reads it whole before it asks the reader for more."""

    content: bytes | IO[bytes] | Iterable[bytes]
    """Bytes, a seekable stream, or chunks that are being expanded and so count against the budget."""
    member: str = ""
    """Its name in the container. Without one it shares its holder's path, and `location` says where it lies."""
    location: str = ""
    hint: str = ""
    """A file name that helps to tell the format of content that has no name."""
    read: "Read | None" = None
    """The reader, where the container knows better than the content."""
    boilerplate: bool = False
    stands_alone: bool = False
    """A file in its own right, though `read` is given."""
    is_excerpt: bool = False
    """Known to be only the start of a file, so that its early end is no damage."""
    members: Beside | None = None
    """Gives another member of the same container, by its name."""


Output = Iterator[Piece | Nested]
"""A piece whose `path` is set belongs to the member of that name."""
Read = Callable[[Source], Output]
