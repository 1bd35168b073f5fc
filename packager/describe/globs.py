"""Finds few patterns that match exactly some files."""

import fnmatch
import glob
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby, takewhile

from packager.core import layout

# They are written after the description, and a pattern must not take them in.
_WRITTEN_LATER = (
    layout.CARD, layout.REVIEW_GUIDE, layout.CHECKLIST, layout.LICENSE, layout.CROISSANT, layout.GIT_ATTRIBUTES,
    layout.MANIFEST, layout.CHECKSUMS,
)  # fmt: skip
_FEW = 8


class Globs:
    """mlcroissant's `*` crosses `/` and other readers' does not. These patterns mean the same to both."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = sorted({*paths, *_WRITTEN_LATER})

    def exactly(self, paths: Sequence[str]) -> list[str]:
        if len(paths) <= _FEW:
            return [glob.escape(path) for path in sorted(paths)]
        by_ending = groupby(sorted(paths, key=lambda path: (_ending(path), path)), _ending)
        return [pattern for ending, group in by_ending for pattern in self._cover(list(group), ending)]

    def _cover(self, paths: list[str], ending: str) -> list[str]:
        if len(paths) == 1:
            return [glob.escape(paths[0])]
        start = common_start(paths)
        folder = start[: start.rfind("/") + 1]
        for prefix in (folder, start):
            tail = common_start([path[len(prefix) :].rpartition("/")[2][::-1] for path in paths])[::-1]
            for suffix in (ending, tail):
                depths = sorted({path.count("/", len(prefix)) for path in paths})
                patterns = [f"{glob.escape(prefix)}{'*/' * depth}*{glob.escape(suffix)}" for depth in depths]
                if self._matched(prefix, patterns) == paths:
                    return patterns
        branches = groupby(paths, lambda path: path[: len(start) + 1])
        return [pattern for _, group in branches for pattern in self._cover(list(group), ending)]

    def _matched(self, prefix: str, patterns: list[str]) -> list[str]:
        near = self._paths[bisect_left(self._paths, prefix) : bisect_left(self._paths, prefix + "\U0010ffff")]
        return list(filter(re.compile("|".join(map(fnmatch.translate, patterns))).match, near))


def common_start(texts: Sequence[str]) -> str:
    pairs = zip(min(texts), max(texts), strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _ending(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return dot + ending if dot and len(ending) <= 8 and not ending.isdigit() else ""
