"""Digests of streams, and the SHA-256 of many files."""

import errno
import hashlib
import os
import stat
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from packager.core.listing import Listed, Node, stamp_of
from packager.core.records import QuicklyPickled

_BLOCK = 1 << 20
_CLOCK_TICK_NS = 20 * 10**6
_UNKNOWN = (0, 0), ""

Known = dict[str, tuple[tuple[int, int], str]]
"""By file: its size and stamp, and the SHA-256 that it had with them."""


@dataclass(frozen=True, slots=True)
class FileEntry(QuicklyPickled):
    path: str
    size: int
    sha256: str


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def blocks_of(stream: Readable, size: int = _BLOCK) -> Iterator[bytes]:
    return iter(partial(stream.read, size), b"")


def copying(blocks: Iterable[bytes], write: Callable[[bytes], object]) -> Iterator[bytes]:
    for block in blocks:
        write(block)
        yield block


def digests(blocks: Iterable[bytes], algorithms: Iterable[str]) -> dict[str, str]:
    hashes = [hashlib.new(name, usedforsecurity=False) for name in algorithms]
    for block in blocks:
        for running in hashes:
            running.update(block)
    return {running.name: running.hexdigest() for running in hashes}


def digest(blocks: Iterable[bytes]) -> str:
    running = hashlib.sha256()
    for block in blocks:
        running.update(block)
    return running.hexdigest()


def file_digest(file: Path | str) -> str:
    return hashed_file("", file).sha256


def hashed_file(path: str, file: Path | str, size: int = _BLOCK) -> FileEntry:
    """The expected `size` spares a small file a large buffer."""
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path costs more than a small file)
        sha256 = digest(blocks_of(stream, min(_BLOCK, size + 4096)))
        return FileEntry(path, stream.tell(), sha256)


def entry_of(path: str, data: bytes) -> FileEntry:
    return FileEntry(path, len(data), digest([data]))


class Recent:
    """The digests of one run. Each holds until its file is written to, which changes the ctime.

    An entry that has a stamp is taken to be as its listing saw it. Any other is looked at again.
    """

    def __init__(self) -> None:
        self._known: Known = {}
        self._locks: dict[str, threading.Lock] = {}

    def digest(self, entry: Listed) -> FileEntry | OSError:
        if sha256 := self.as_listed(entry):
            return FileEntry(entry.path, entry.size, sha256)
        if entry.size <= _BLOCK:
            return self._recalled(entry)
        with self._locks.setdefault(entry.file, threading.Lock()):
            return self._recalled(entry)

    def as_listed(self, entry: Listed) -> str:
        """Empty unless the digest is known."""
        was, sha256 = self._known.get(entry.file, _UNKNOWN)
        return sha256 if entry.stamp and was == (entry.size, entry.stamp) else ""

    def note(self, file: str, size: int, stamp: int, sha256: str) -> None:
        self._known[file] = (size, stamp), sha256

    @classmethod
    def of(cls, files: Sequence[Listed]) -> Known:
        """For a worker, whose result goes to `update`."""
        recent = cls()
        for entry in files:
            recent.digest(entry)
        return recent._known

    def update(self, other: Known) -> None:
        self._known.update(other)

    def stamp(self, file: str) -> tuple[int, int]:
        """As the file was when its digest was last asked for."""
        return self._known.get(file, _UNKNOWN)[0]

    def _recalled(self, entry: Listed) -> FileEntry | OSError:
        try:
            status = os.stat(entry.file)  # noqa: PTH116
        except OSError as error:
            return error
        # A listed link is not followed, and reading a pipe or a device might never end.
        if entry.node is not Node.FILE or not stat.S_ISREG(status.st_mode):
            return OSError(errno.EINVAL, "it is no regular file")
        state = status.st_size, stamp_of(status)
        was, sha256 = self._known.get(entry.file, _UNKNOWN)
        if was == state and sha256:
            return FileEntry(entry.path, status.st_size, sha256)
        # A small file can be written twice in one tick of the file system's clock.
        age = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)
        is_telling = entry.size > _BLOCK or age > _CLOCK_TICK_NS
        result = _digest(entry)
        self.note(entry.file, *state, result.sha256 if isinstance(result, FileEntry) and is_telling else "")
        return result


def digest_files(files: Sequence[Listed], jobs: int, recent: Recent | None = None) -> list[FileEntry | OSError]:
    """Large files go to threads, since hashing frees the interpreter; small ones would only contend for it."""
    of_file = recent.digest if recent else _digest
    with ThreadPoolExecutor(max(1, jobs - 1)) as threads:
        largest_first = sorted((entry for entry in files if entry.size > _BLOCK), key=lambda entry: -entry.size)
        started = {entry: threads.submit(of_file, entry) for entry in largest_first}
        small = iter([of_file(entry) for entry in files if entry.size <= _BLOCK])
        large = {e: of_file(e) if started[e].cancel() else started[e].result() for e in reversed(largest_first)}
    return [next(small) if entry.size <= _BLOCK else large[entry] for entry in files]


def whole(results: Sequence[FileEntry | OSError]) -> Iterator[FileEntry]:
    """The entries, for callers to whom an unreadable file is the end of the run."""
    for result in results:
        if isinstance(result, OSError):
            raise result
        yield result


def _digest(entry: Listed) -> FileEntry | OSError:
    try:
        return hashed_file(entry.path, entry.file, entry.size)
    except OSError as error:
        return error
