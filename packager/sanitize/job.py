"""One file or member under repair, and the way from a container back to the table of repairers.

A repairer is `function(source, target, job)`. It writes the whole repaired file to `target` and calls `job.note` for
each kind of change. Without a note, or after an exception, its output is thrown away.
"""

import errno
import io
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO, cast

from packager.anonymize import Anonymizer
from packager.core.expansion import Budget, Exhausted
from packager.core.hashing import blocks_of, digest
from packager.core.limits import Limits
from packager.core.marks import marked_encoding
from packager.core.patterns import matches
from packager.formats.pieces import ReadOptions
from packager.formats.source import Source, open_source
from packager.registry.identity import Replacement
from packager.sanitize.registry import HEAD_BYTES, TEXT_STEPS, repairers_for

Stream = BinaryIO

BLOCK_BYTES = 1 << 20
WHOLE_BYTES = 128 << 20
"""The most that is held in memory of a format that must be parsed whole."""
TREE_BYTES = 24 << 20
"""The same for a part of a document, whose tree takes up to twenty times the room."""
_SPOOL_BYTES = 8 << 20
_COMPARED_BYTES = 24 << 20


@dataclass(frozen=True, slots=True)
class Repair:
    path: str
    """`!/` enters a container."""
    what: str
    original: str = field(default="", compare=False)
    """SHA-256 of the file or member before the repair, by which a copy of a withheld file can still be known."""
    diff: str = ""
    """Unified-diff hunks of a change to text, without context."""
    damage: str = ""
    """What the change broke, as a sentence."""
    imports: tuple[str, ...] = ()
    """The modules that a program imports under a new name."""


class Unrepairable(Exception):
    """Damaged, encrypted, signed, or laid out in a way that a rewrite would break."""


@dataclass(slots=True)
class Job:
    path: str
    name: str
    """`path`, less the suffix of a compression that has been undone."""
    replacements: tuple[Replacement, ...]
    budget: Budget
    staged: Path
    limits: Limits
    anonymizer: Anonymizer | None = None
    depth: int = 0
    repairs: list[Repair] = field(default_factory=list)

    def note(self, what: str, diff: str = "") -> None:
        if (repair := Repair(self.path, what, diff=diff)) not in self.repairs[-16:]:
            self.repairs.append(repair)

    @property
    def names(self) -> list[str]:
        """What a pattern may call this file. An archive counts as a folder."""
        return [self.path, self.path.replace("!/", "/"), self.name.replace("!/", "/")]

    def own_replacements(self) -> tuple[Replacement, ...]:
        return tuple(
            entry
            for entry in self.replacements
            if not entry.files or any(matches(pattern, name) for pattern in entry.files for name in self.names)
        )

    def wants(self, head: bytes) -> list[str]:
        replacing, anonymizing = bool(self.own_replacements()), self.anonymizer is not None
        return repairers_for(head, self.name, replacing=replacing, anonymizing=anonymizing)

    def reading(self, source: Stream) -> Source:
        """For the readers' own ways through a format."""
        return open_source(source, self.name, ReadOptions(self.limits), self.budget)

    def spool(self) -> Stream:
        # Beside the staged file: restricted content must not stray into the system's temporary folder.
        return cast(Stream, SpooledTemporaryFile(_SPOOL_BYTES, dir=str(self.staged.parent)))

    def member(self, name: str, *, replacing: bool = True) -> "Job":
        self.budget.spend(members=1)
        path = f"{self.path}!/{name}"
        return self.inner(path=path, name=path, **({} if replacing else {"replacements": (), "anonymizer": None}))

    def inner(self, **changes: Any) -> "Job":
        return replace(self, depth=self.depth + 1, repairs=[], **changes)

    def adopt(self, inner: "Job", source: Stream) -> Stream | None:
        """Runs an inner job, whose repairs become this one's."""
        repaired = inner.run(source)
        self.repairs += inner.repairs
        return repaired

    def embedded(self, name: str, data: bytes) -> bytes:
        """A picture or attachment inside a document, repaired."""
        self.budget.spend(len(data))
        repaired = self.adopt(self.member(name, replacing=False), io.BytesIO(data))
        if repaired is None:
            return data
        with repaired:
            return repaired.read()

    def run(self, source: Stream) -> Stream | None:
        """The repaired content, rewound, for the caller to close; None if it stays as it is."""
        if self.depth > self.limits.archive_depth:
            raise Exhausted
        source.seek(0)
        latest: Stream | None = None
        for step in self.wants(source.read(HEAD_BYTES)):
            if (repaired := self._attempt(step, latest or source)) is not None:
                if latest is not None:
                    latest.close()
                latest = repaired
        if latest is not None:
            source.seek(0)
            sha256 = digest(blocks_of(source))
            self.repairs = [replace(entry, original=entry.original or sha256) for entry in self.repairs]
        return latest

    def _attempt(self, step: str, source: Stream) -> Stream | None:
        module, function = step.split(".")
        repairer = getattr(import_module(f"{__package__}.{module}"), function)
        before, target = len(self.repairs), self.spool()
        source.seek(0)
        try:
            repairer(source, target, self)
        except Exception as error:  # each library has its own exceptions for bad content
            del self.repairs[before:]
            if _is_no_fault_of_the_content(error):
                target.close()
                raise
        if len(self.repairs) == before:
            target.close()
            return None
        if step in TEXT_STEPS:
            self.repairs[before] = self._compared(self.repairs[before], source, target)
        target.seek(0)
        return target

    def _compared(self, repair: Repair, source: Stream, target: Stream) -> Repair:
        from packager.sanitize import changes

        old, new = _opening(source), _opening(target)
        if max(size_of(source), size_of(target)) > _COMPARED_BYTES:
            old, new = changes.in_whole_lines(old, new)
        damage, imports = changes.damage(self.name, old, new), changes.new_imports(self.name, old, new)
        return replace(repair, diff=changes.diff(old, new), damage=damage, imports=imports)


def _opening(stream: Stream) -> str:
    stream.seek(0)
    data = stream.read(_COMPARED_BYTES)
    return data.decode(marked_encoding(data) or "utf-8", "replace")


def _is_no_fault_of_the_content(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno not in (None, errno.EINVAL)
    return isinstance(error, Exhausted | ImportError | MemoryError)


def size_of(stream: Stream) -> int:
    position = stream.tell()
    size = stream.seek(0, io.SEEK_END)
    stream.seek(position)
    return size


def exactly(source: Stream, size: int) -> bytes:
    if not 0 <= size <= WHOLE_BYTES or len(data := source.read(size)) != size:
        raise Unrepairable
    return data


def whole(source: Stream) -> bytes:
    return exactly(source, size_of(source))


def blocks(source: Stream, size: int) -> Iterator[bytes]:
    """The next `size` bytes, all of which must be there."""
    for start in range(0, size, BLOCK_BYTES):
        yield exactly(source, min(BLOCK_BYTES, size - start))


def copy(source: Stream, target: Stream, size: int) -> None:
    for block in blocks(source, size):
        target.write(block)
