"""Which files other than tables a sample keeps."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from packager.core.listing import Listed
from packager.core.patterns import suffix_of
from packager.export.request import Request
from packager.export.sample.draw import draw

LARGEST_FILE = 100_000_000


@dataclass(frozen=True)
class DrawnFiles:
    """The files of one ending under one top folder."""

    folder: str
    ending: str
    total: int
    kept: Sequence[Listed]
    named: int
    """Of those kept, how many a kept row names."""
    too_large: Sequence[Listed]


def draw_files(files: Sequence[Listed], cells: Collection[str], request: Request) -> Iterator[DrawnFiles]:
    """`cells` are the texts of the kept rows."""
    kinds: dict[tuple[str, str], list[Listed]] = {}
    for entry in files:
        top = entry.path[: entry.path.find("/") + 1]
        kinds.setdefault((top, suffix_of(entry.path)), []).append(entry)
    for (folder, ending), group in kinds.items():
        small = [entry for entry in group if entry.size <= LARGEST_FILE]
        named = _named(small, cells)
        others = [entry for entry in small if entry not in named]
        kept = sorted([*named, *_drawn(others, request.files - len(named), request.seed)])
        large = [entry for entry in group if entry.size > LARGEST_FILE]
        yield DrawnFiles(folder, ending, len(group), kept, len(named), large)


def _named(files: Sequence[Listed], cells: Collection[str]) -> set[Listed]:
    """A cell names a file by the end of its path, with or without its ending, if that fits no other file."""
    fitting: dict[str, Listed | None] = {}
    for entry in files:
        path = PurePosixPath(entry.path)
        tails = {"/".join(path.parts[index:]) for index in range(len(path.parts))}
        # A bare number is more often a count or a label than a file's name.
        for name in tails | {tail.removesuffix(path.suffix) for tail in tails}:
            if name in cells and not (name.isdigit() and len(name) < 5):
                fitting[name] = None if name in fitting else entry
    return {entry for entry in fitting.values() if entry}


def _drawn(files: Sequence[Listed], size: int, seed: int) -> list[Listed]:
    """Subfolders are often classes or splits, so they are the strata wherever each can have a file."""
    if size <= 0:
        return []
    numbers: dict[str, int] = {}
    strata = np.array([numbers.setdefault(entry.path.rpartition("/")[0], len(numbers)) for entry in files], np.int64)
    marks = draw(strata if len(numbers) <= size else np.zeros_like(strata), size, seed)
    return [files[index] for index in np.flatnonzero(marks).tolist()]
