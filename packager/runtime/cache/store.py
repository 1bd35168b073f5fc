"""The entries on disk. One that is absent, damaged or out of place is a miss, and a failed write is no fault."""

import hashlib
import os
import shutil
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from packager.core.hashing import FileEntry, Recent, blocks_of, copying, digest, digest_files
from packager.core.listing import Listed, Node
from packager.runtime.cache.keys import Unkeyed, describe
from packager.runtime.cache.version import code_version
from packager.runtime.workers import Workers

Value = TypeVar("Value")

SPARE_BYTES = 256 * 10**6
"""Entries that a run did not use stay, the newest first, up to this much or as much as it did use."""

ENCODING_FAULTS = (OSError, OverflowError, UnicodeError, RecursionError, msgspec.MsgspecError)

_CHECKSUM_BYTES = 32
_SMALLEST_ON_DISK = 4096
_ROOM_FOR_COPIES = 4
_FILES_A_BATCH, _LARGE_BYTES = 1000, 1 << 20


@dataclass
class SharedEntry:
    """What a run remembers of an entry that several calls of one step write to."""

    used: set[str] = field(default_factory=set)
    displaced: dict[str, bytes] = field(default_factory=dict)
    """Results that one call had no use for, and that a later one may want."""


class Cache(Unkeyed):
    """With no folder it holds values for one run only, and no files."""

    def __init__(self, folder: Path | None = None, version: str = "", jobs: int = 1) -> None:
        self.folder, self.version, self._jobs = folder, version, jobs
        self._in_memory: dict[str, bytes] = {}
        self._used: set[str] = set()
        self.recent = Recent()
        self.take_over: Callable[[str, Path], bool] = lambda sha256, target: False
        """Puts a file with this SHA-256 in place sooner than a copy would, if it can."""
        self.shared_entries: defaultdict[str, SharedEntry] = defaultdict(SharedEntry)

    def key(self, *inputs: object) -> str:
        described = describe(inputs)
        return digest([" ".join((self.version, described.digest, *self.sha256s(described.files))).encode()])

    def sha256s(self, files: Sequence[Listed]) -> list[str]:
        """Nothing for a file that cannot be read."""
        known = list(map(self.recent.as_listed, files))
        others = [entry for entry, sha256 in zip(files, known, strict=True) if not sha256]
        hashed = digest_files(others, self._jobs, self.recent)
        fresh = (entry.sha256 if isinstance(entry, FileEntry) else "" for entry in hashed)
        return [sha256 or next(fresh) for sha256 in known]

    def hash_ahead(self, files: Sequence[Listed], workers: Workers) -> None:
        """Threads cannot share the work on many small files, and workers can. `sha256s` then has the digests."""
        wanted = [entry for entry in files if entry.node is Node.FILE and not self.recent.as_listed(entry)]
        if workers.jobs > 1 and len(wanted) > _FILES_A_BATCH:
            batches = [[entry] for entry in wanted if entry.size > _LARGE_BYTES]
            small = [entry for entry in wanted if entry.size <= _LARGE_BYTES]
            batches += (small[start : start + _FILES_A_BATCH] for start in range(0, len(small), _FILES_A_BATCH))
            for known in workers.map(Recent.of, batches, label="Hashing", size=_bytes_of, lost=lambda *_: {}):
                self.recent.update(known)

    def get(self, key: str, shape: type[Value]) -> Value | None:
        try:
            entry = (self.folder / key).read_bytes() if self.folder else self._in_memory[key]
            checksum, data = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
            if checksum != _checksum(key, data):
                return None
            value = msgspec.msgpack.decode(data, type=shape)
        except (OSError, KeyError, msgspec.DecodeError):
            return None
        self._used.add(key)
        return value

    def put(self, key: str, value: Any, shape: type[Value] | None = None) -> None:
        """A value that would not come back the same, such as a number past 64 bits, is left out."""
        with suppress(*ENCODING_FAULTS):
            data = msgspec.msgpack.encode(value)
            if msgspec.msgpack.decode(data, type=shape or type(value)) != value:
                return
            if self.folder is None:
                self._in_memory[key] = _checksum(key, data) + data
                return
            with self._writing(self.folder / key) as partial:
                partial.write_bytes(_checksum(key, data) + data)

    def get_file(self, sha256: str, target: Path) -> bool:
        """Copies, never links, so that no later change to the cache can reach a bundle."""
        if self.folder is None:
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        if self.take_over(sha256, target):
            self._used.add(sha256)
            return True
        with suppress(OSError), (self.folder / sha256).open("rb") as source, target.open("wb") as stream:
            copied = digest(copying(blocks_of(source), stream.write))
            stream.flush()
            if copied == sha256:
                target.chmod(0o644)
                self._used.add(sha256)
                return True
        target.unlink(missing_ok=True)
        return False

    def put_file(self, file: Path) -> str:
        """Gives the SHA-256 by which to get it. The cache must not be what fills a disk."""
        (sha256,) = self.sha256s(describe(file).files)
        if self.folder and sha256 and shutil.disk_usage(self.folder).free > _ROOM_FOR_COPIES * file.stat().st_size:
            with self._writing(self.folder / sha256) as partial:
                shutil.copyfile(file, partial)
        return sha256

    @contextmanager
    def _writing(self, entry: Path) -> Iterator[Path]:
        partial = entry.with_name(f"partial-{uuid.uuid4().hex}")
        try:
            yield partial
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            partial.replace(entry)
            self._used.add(entry.name)
        finally:
            partial.unlink(missing_ok=True)

    def spare_all(self) -> None:
        """For a run that was spared its steps: their entries are still what the next edit will need."""
        self._used.clear()

    def prune(self, spare: int = SPARE_BYTES) -> None:
        """Another run that loses an entry to this only has a miss."""
        if not (self.folder and self._used):
            return
        used, idle = 0, []
        for name in _names_in(self.folder):
            file = self.folder / name
            with suppress(OSError):
                status = file.lstat()
                if file.name in self._used:
                    used += status.st_size
                    os.utime(file)
                else:
                    idle.append((status.st_mtime_ns, max(status.st_size, _SMALLEST_ON_DISK), file))
        room = max(spare, used)
        for _, size, file in sorted(idle, reverse=True):
            room -= size
            if room < 0:
                with suppress(OSError):
                    file.unlink()


@contextmanager
def open_cache(
    private_folder: Callable[[], Path], *, lasting: bool = True, scheduler: str | None = None, jobs: int = 1
) -> Iterator[Cache]:
    """A cluster's workers have libraries of their own, so what they found is kept apart."""
    cache = Cache(jobs=jobs)
    if lasting:
        with suppress(OSError):
            folder = private_folder() / "cache"
            # Pruning removes files, so it must not be led into a folder of somebody else's.
            if folder.is_symlink() or folder.is_file():
                folder.unlink()
            folder.mkdir(exist_ok=True)
            cache = Cache(folder, f"{code_version()} {scheduler}", jobs)
    try:
        yield cache
    finally:
        cache.prune()


def user_cache() -> Cache:
    """For what is the same in every project and tells nothing of any: our own patterns, compiled."""
    with suppress(OSError, RuntimeError):
        home = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME", "")
        folder = (Path(home) if Path(home).is_absolute() else Path.home() / ".cache") / "croissant-packager"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.lstat()
        if os.name == "nt" or (status.st_uid == os.getuid() and not status.st_mode & 0o022):
            return Cache(folder)
    return Cache()


def _bytes_of(files: Sequence[Listed]) -> int:
    return sum(entry.size for entry in files)


def _names_in(folder: Path) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)  # noqa: PTH208
    return []


def _checksum(key: str, data: bytes) -> bytes:
    """It covers the key, so that a sound entry under another's name is no hit."""
    return hashlib.sha256(key.encode() + data).digest()
