"""Shows every name and every byte under a path to every detector."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import msgspec

from packager import formats
from packager.core.limits import Limits
from packager.core.listing import Listed, Node
from packager.detect.base import Batch, Detector
from packager.findings import Finding, finding
from packager.formats.neighbours import may_be_chunk
from packager.formats.pieces import BLOCK_BYTES, Cells, File, Kind, Picture, Piece, ReadOptions, Text, Unread
from packager.gate.links import Linked, LinkTally, by_host, merged_links
from packager.report import Coverage, Report
from packager.runtime.cache import Cache, is_settled, memoize
from packager.runtime.workers import Workers

DetectorFactory = Callable[[], Detector]

_GROUP_BYTES = 4 * 10**6
_GROUP_FILES = 1000
_SHARED_FILE_BYTES = 32 * 10**6
_FILE_WORTH_BYTES = 4_000
"""Opening a file takes as long as searching this much, at the least."""


@dataclass(frozen=True)
class _FileGroup:
    """One worker's share: many small files, or every `shares`-th batch of one large file."""

    entries: Sequence[Listed]
    share: int = 0
    shares: int = 1

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries) // self.shares


@dataclass
class _Seen:
    findings: list[tuple[int, bool, Finding]] = field(default_factory=list)
    """Each with its step, so that the first place wins however the work was shared, and whether it was read raw."""
    links: list[tuple[bool, Linked]] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)
    lost: str = ""


class Scanned(msgspec.Struct, array_like=True, gc=False):
    findings: list[Finding] = msgspec.field(default_factory=list)
    coverage: list[Coverage] = msgspec.field(default_factory=list)
    links: list[Linked] = msgspec.field(default_factory=list)
    is_whole: bool = False
    """It is of one file alone, which was read to its end, and these findings are all that concern it."""

    def report(self, entries: Sequence[Listed], workers: Workers | None = None) -> Report:
        findings = list(self.findings)
        if not any(entry.node is Node.FILE for entry in entries):
            findings.append(finding("coverage.empty", ".", "There is no file here, so nothing was checked."))
        coverage = tuple(sorted(self.coverage, key=lambda entry: entry.path))
        return Report(tuple(findings), coverage, details={"links": by_host(self.links, workers)})

    def within(self, prefix: str) -> "Scanned":
        """With the paths that start with `prefix` made relative to it."""

        def inner(path: str) -> str:
            return path.removeprefix(prefix) or path

        return Scanned(
            [replace(item, path=inner(item.path)) for item in self.findings],
            [replace(entry, path=inner(entry.path)) for entry in self.coverage],
            [msgspec.structs.replace(linked, path=inner(linked.path)) for linked in self.links],
        )


def scan_entries(
    entries: Sequence[Listed], detectors: Sequence[DetectorFactory], options: ReadOptions, workers: Workers
) -> Report:
    return scan_files(entries, detectors, options, workers).report(entries, workers)


def scan_files(
    entries: Sequence[Listed],
    detectors: Sequence[DetectorFactory],
    options: ReadOptions,
    workers: Workers,
    cache: Cache | None = None,
) -> Scanned:
    search = memoize(_search, cache or Cache(), lambda file: file.is_whole and is_settled(file.findings))
    files = search(entries, detectors, options, workers)
    return Scanned(
        sorted((item for file in files for item in file.findings), key=thing_in_file),
        [read for file in files for read in file.coverage],
        [linked for file in files for linked in file.links],
    )


def _search(
    entries: Sequence[Listed], detectors: Sequence[DetectorFactory], options: ReadOptions, workers: Workers
) -> list[Scanned]:
    inspect = _Inspector(detectors, options)
    groups = list(_groups(entries, workers.jobs))
    seen: list[_Seen] = []
    while groups:
        results = workers.map(inspect, groups, label="Scanning", size=lambda group: group.size, lost=_lost)
        outcomes = list(zip(groups, results, strict=True))
        # A group that lost its worker is halved until the one file to blame stands alone.
        groups = [
            half for group, result in outcomes if result.lost and len(group.entries) > 1 for half in _halves(group)
        ]
        seen += [result for group, result in outcomes if not result.lost or len(group.entries) == 1]
    return _by_file(entries, seen)


def _by_file(entries: Sequence[Listed], seen: Sequence[_Seen]) -> list[Scanned]:
    files: defaultdict[str, Scanned] = defaultdict(Scanned)
    ordered = sorted((found for result in seen for found in result.findings), key=lambda found: found[0])
    for item in _merged((is_raw, item) for _, is_raw, item in ordered):
        files[item.path.partition("!/")[0]].findings.append(item)
    for read in (read for result in seen for read in result.coverage):
        files[read.path.partition("!/")[0]].coverage.append(read)
    for linked in merged_links(reading for result in seen for reading in result.links):
        files[linked.path.partition("!/")[0]].links.append(linked)
    own = [files.pop(entry.path, Scanned()) for entry in entries]
    # A finding may stand for a whole folder, such as `.git`. With `!/` in a real path, its file is in doubt too.
    for unplaced in files.values():
        own[0].findings += unplaced.findings
        own[0].coverage += unplaced.coverage
        own[0].links += unplaced.links
    if not files and not any("!/" in entry.path for entry in entries):
        ended = {path for result in seen for path in result.digests}
        for entry, file in zip(entries, own, strict=True):
            file.is_whole = entry.path in ended and not may_be_chunk(entry.path)
    return own


def read_options(
    limits: Limits, *, ocr: bool, columns: frozenset[str] = frozenset(), digests: bool = True
) -> ReadOptions:
    if ocr:
        from packager.formats.ocr import require_ocr

        require_ocr()
    return ReadOptions(limits, columns, ocr, digests=digests)


def thing_in_file(item: Finding) -> tuple[str, ...]:
    """What findings are sorted by. The spellings of one term stay in the order of the file."""
    return item.path, item.rule, item.severity, item.match or item.message, item.column


def _merged(findings: Iterable[tuple[bool, Finding]]) -> list[Finding]:
    """One finding for each thing in each file, at its first place.

    A file's raw and decoded readings show the same places, so the larger count holds, not their sum.
    """
    first: dict[tuple[str, ...], Finding] = {}
    counts: Counter[tuple[tuple[str, ...], bool]] = Counter()
    for is_raw, item in findings:
        key = (*thing_in_file(item), item.found.casefold(), item.passage)
        first.setdefault(key, item)
        counts[key, is_raw] += item.count
    totals = (replace(item, count=max(counts[key, False], counts[key, True])) for key, item in first.items())
    return sorted(totals, key=thing_in_file)


def _groups(entries: Sequence[Listed], jobs: int) -> Iterator[_FileGroup]:
    total = sum(entry.size + _FILE_WORTH_BYTES for entry in entries)
    for entry in sorted((entry for entry in entries if entry.size >= _GROUP_BYTES), key=lambda entry: -entry.size):
        shares = min(jobs, entry.size // _SHARED_FILE_BYTES + 1, -(-entry.size * jobs // total))
        yield from (_FileGroup([entry], share, shares) for share in range(shares))
    group: list[Listed] = []
    size = 0
    for entry in entries:
        if entry.size < _GROUP_BYTES:
            group.append(entry)
            size += entry.size
            if size >= _GROUP_BYTES or len(group) >= _GROUP_FILES:
                yield _FileGroup(group)
                group, size = [], 0
    if group:
        yield _FileGroup(group)


def _halves(group: _FileGroup) -> tuple[_FileGroup, _FileGroup]:
    middle = len(group.entries) // 2
    return _FileGroup(group.entries[:middle]), _FileGroup(group.entries[middle:])


def _lost(group: _FileGroup, cause: str) -> _Seen:
    blamed = finding("coverage.crashed", group.entries[0].path, f"The process that read this file {cause}.")
    return _Seen([(0, False, blamed)], lost=cause)


class _Inspector:
    def __init__(self, factories: Sequence[DetectorFactory], options: ReadOptions) -> None:
        self.factories = factories
        self.options = options

    @cached_property
    def detectors(self) -> list[Detector]:
        return [make() for make in self.factories]

    def __call__(self, group: _FileGroup) -> _Seen:
        seen, links = _Seen(), LinkTally()
        pictures: Counter[str] = Counter()
        steps: Counter[type] = Counter()
        # Whole files are the first share's turn, so the others need not hash them.
        options = replace(self.options, digests=False) if group.share else self.options
        for piece in _batched(self._pieces(entry, options) for entry in group.entries):
            steps[type(piece)] += 1
            if isinstance(piece, Picture) and not self.options.ocr:
                pictures[piece.path] += 1
            # Only the share that loads a picture learns that it is damaged, so `Unread` is nobody's turn.
            turn = 0 if isinstance(piece, File) else steps[type(piece)] % group.shares
            if isinstance(piece, Unread) or turn == group.share:
                is_raw = isinstance(piece, Batch) and piece.is_raw
                seen.findings += [(steps[Batch], is_raw, item) for item in self._findings(piece)]
                if isinstance(piece, Batch):
                    links.add(piece, steps[Batch])
                if isinstance(piece, File) and not piece.inner:
                    seen.coverage.append(Coverage(piece.path, piece.reader, piece.size, pictures.pop(piece.path, 0)))
                    if piece.sha256 and "!/" not in piece.path:
                        seen.digests[piece.path] = piece.sha256
        seen.links = links.readings()
        return seen

    def _pieces(self, entry: Listed, options: ReadOptions) -> Iterator[Piece]:
        yield Text(os.fsencode(entry.path), Kind.NAME, "name", path=entry.path)
        try:
            if entry.node is Node.FILE:
                with open(entry.file, "rb") as stream:  # noqa: PTH123
                    yield from formats.read(stream, entry.path, options)
            elif entry.node is Node.LINK:
                target = os.fsencode(os.readlink(entry.file))  # noqa: PTH115
                yield Text(target, Kind.NAME, "link target", path=entry.path)
                yield File("link", len(target), "", path=entry.path)
            elif entry.node is not Node.EMPTY_FOLDER:
                cause = "It is a socket, pipe or device." if entry.node is Node.SPECIAL else "It cannot be listed."
                yield Unread("coverage.unreadable", cause, path=entry.path)
        except OSError as error:
            yield Unread("coverage.unreadable", f"It cannot be read: {error.strerror}.", path=entry.path)

    def _findings(self, piece: Batch | Cells | Picture | Unread | File) -> list[Finding]:
        match piece:
            case Batch():
                return [item for detector in self.detectors for item in detector.text(piece)]
            case File():
                return [item for detector in self.detectors for item in detector.file(piece)]
            case Cells():
                return [item for detector in self.detectors for item in detector.cells(piece)]
            case Picture():
                return [item for detector in self.detectors for item in detector.picture(piece)]
            case Unread():
                return [finding(piece.rule, piece.path, piece.message, location=piece.location)]


def _batched(files: Iterable[Iterable[Piece]]) -> Iterator[Batch | Cells | Picture | Unread | File]:
    """Joins texts of one kind. Undecoded bytes come last, since a reader's own text gives the better place.

    Where a file is cut depends on that file alone, so its findings are the same beside any other files.
    """
    waiting: defaultdict[tuple[Kind, bool], list[Text]] = defaultdict(list)

    def batches() -> Iterator[Batch]:
        return (Batch(waiting.pop(key)) for key in product(Kind, (True, False)) if key in waiting)

    earlier = 0
    for pieces in files:
        own = 0
        for piece in pieces:
            if not isinstance(piece, Text):
                yield piece
                continue
            waiting[piece.kind, piece.is_raw].append(piece)
            own += len(piece.data) + 64
            if own >= BLOCK_BYTES:
                yield from batches()
                earlier = own = 0
        if (earlier := earlier + own) >= BLOCK_BYTES:
            yield from batches()
            earlier = 0
    yield from batches()
