"""Counts the cases that share each withheld phrase."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from packager.detect.restricted.evidence import FEW_CASES, FORM
from packager.detect.restricted.words import Array, mix
from packager.withheld.cases import families_of
from packager.withheld.fingerprints import TextKind

QUOTED, HELD, REPEATED = 1, 2, 4
"""Flags of a phrase. A few cases have it, and much else, to themselves; or a little else; one file's rows repeat it."""

_CIRCLE_PHRASES = {QUOTED: 20, HELD: 4}
_FORM_CASES, _FORM_SHARE = 10, 0.3


def positions_of(entries: Array, mask: int) -> Array:
    return (entries & np.uint64(mask)).view(np.int64)


def consumed(parts: Iterable[Path]) -> Iterator[Array]:
    for part in parts:
        yield np.fromfile(part, np.uint64)
        part.unlink()


class Sharing:
    """For the phrase at each word: its flags, and how many cases have it.

    Each family is counted apart and the largest count holds, since a table and a folder may have the same reports.
    """

    def __init__(self, texts: Array, wanted: Array, cases: Array, starts: Array, mask: int, repeats: int) -> None:
        self.sharers, self.flags = starts.view(np.uint8), np.zeros(len(starts), np.uint8)
        self._mask, self._template_repeats = mask, repeats
        self._ends = np.cumsum(texts["words"], dtype=np.int64)[wanted]
        self._coarse = np.repeat(np.arange(len(self._ends), dtype=np.int32), np.diff(-(-self._ends // 8), prepend=0))
        families, kinds, cases = families_of(texts)[wanted], texts["kind"][wanted], cases[wanted]
        self._members = (families & 0xFF) << 32 | cases
        self._sizes = np.bincount(np.unique(self._members) >> 32)[families & 0xFF]
        self._is_rows, self._is_part = kinds == TextKind.ROWS, kinds == TextKind.PART
        self._sources = np.unique(texts["source"], return_inverse=True)[1][wanted]
        # What most cases share is a template, however few they are.
        self._few = min(FEW_CASES, len(np.unique(cases)) // 2)
        self._circles = np.zeros(1 << max(16, len(starts).bit_length()), np.uint8)
        """How many phrases each set of cases has to itself, by a hash of the set."""

    def count(self, parts: Iterable[Path]) -> None:
        """Each file holds the sorted entries of one range of hashes."""
        waiting = [part.with_suffix(".few") for part in parts]
        for file in waiting:
            np.concatenate(self._count(np.fromfile(file.with_suffix(""), np.uint64))).tofile(file)
        for stored in consumed(waiting):
            positions, circles = stored.view(np.int64).reshape(2, -1)
            held = self._circles[circles]
            for flag, least in _CIRCLE_PHRASES.items():
                self.flags[positions[held >= least]] |= flag

    def _texts_at(self, positions: Array) -> Array:
        """No text is shorter than a step of the coarse table, so that is at most one behind."""
        texts = self._coarse[positions >> 3]
        found: Array = texts + (positions >= self._ends[texts])
        return found

    def _count(self, entries: Array) -> tuple[Array, Array]:
        """Returns the positions of the phrases that a few cases share, and the circle of each."""
        opens = np.ones(len(entries), bool)
        opens[1:] = entries[1:] ^ entries[:-1] > np.uint64(self._mask)
        recurring = np.flatnonzero(~(opens & np.roll(opens, -1)))
        positions, groups = positions_of(entries[recurring], self._mask), np.cumsum(opens[recurring]) - 1
        texts = self._texts_at(positions)
        keys, is_part = groups << 40 | self._members[texts], self._is_part[texts]
        # That parts are cases is a guess, which must not make other texts seem common.
        cases, circles = _tallied(keys[~is_part], groups)
        if is_part.any():
            cases[is_part], circles[is_part] = _tallied(keys[is_part], groups[is_part], cases[is_part])
        is_form = cases >= np.maximum(_FORM_CASES, _FORM_SHARE * self._sizes)[texts]
        self.sharers[positions] = np.where(is_form, FORM, cases.clip(1, FORM - 1))
        if (rows := self._is_rows[texts]).any():
            in_files = groups[rows] << 32 | self._sources[texts[rows]]
            _, which, repeats = np.unique(in_files, return_inverse=True, return_counts=True)
            self.flags[positions[rows][repeats[which] >= self._template_repeats]] = REPEATED
        few = np.flatnonzero((cases > 1) & (cases <= self._few))
        circles = circles[few] & (len(self._circles) - 1)
        distinct, times = np.unique(circles[np.diff(groups[few], prepend=-1) != 0], return_counts=True)
        self._circles[distinct] = np.minimum(self._circles[distinct] + times, 255)
        return positions[few], circles


def _tallied(keys: Array, groups: Array, least: Array | int = 0) -> tuple[Array, Array]:
    """For each of `groups`: the most cases in any one family, and a hash of all its cases."""
    keys = np.sort(keys)
    keys = keys[np.diff(keys, prepend=-1) != 0]
    firsts = np.flatnonzero(np.diff(keys >> 32, prepend=-1))
    size = int(max(groups.max(initial=0), keys.max(initial=0) >> 40)) + 1
    most, sums = np.zeros(size, np.int64), np.zeros(size, np.uint64)
    np.maximum.at(most, keys[firsts] >> 40, np.diff(firsts, append=len(keys)))
    np.add.at(sums, keys >> 40, mix(mix((keys & 0xFFFFFFFF).view(np.uint64) + np.uint64(1))))
    return np.maximum(most[groups], least), sums.view(np.int64)[groups]
