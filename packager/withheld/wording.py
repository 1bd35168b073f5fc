"""From the cases that share each phrase: which withheld words are stock, and which texts are formulaic."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from packager.detect.restricted.evidence import (
    FEW_RUN,
    FORM,
    PHRASE,
    PROSE,
    PROSE_BAR,
    RARE_IN_A_RUN,
    STOCK_CASES,
    bar_for,
    windows,
)
from packager.detect.restricted.store import DISTINCTIVE, PROFILE, STOCK, STRUCTURE
from packager.detect.restricted.words import RUN, Array, covered, filled
from packager.withheld.cases import families_of, unrepeated
from packager.withheld.sharing import HELD, QUOTED, REPEATED

SEED = 8
"""The flag of a phrase that is indexed."""

_IN_A_RUN = RUN - PHRASE + 1
_WORDS_AT_ONCE = 1 << 19
_ECHO = 5
"""Phrases in a row. Writers of prose seldom share as many with anyone; those who fill in a form do."""
_WORDS_AN_ECHO = 50
_FORMULAIC_CASES, _FORMULAIC_SHARE, _SMALL_FAMILY = 10, 0.15, 50
_ENOUGH_SEEDS, _NEXT_RAREST = 8, (10, 20, 40)
_QUOTING_SHARE = 0.25
_ALONE_SHARE = 0.95
_SECTION = (FEW_RUN - RUN + 2) // 2
"""One window of so many is indexed, so that every run that can warn holds one."""


class Wording:
    """Works through the texts a few thousand at a time. It leaves `SEED` as the only flag."""

    def __init__(self, folder: Path, texts: Array, sharers: Array, flags: Array, links: tuple[Array, Array]) -> None:
        self.folder, self.texts, self.sharers, self.flags, self._links = folder, texts, sharers, flags, links
        self.seeds = 0
        self._starts = np.concatenate([[0], np.cumsum(texts["words"], dtype=np.int64)])
        self._profiles = np.zeros(len(texts), PROFILE)
        self._copies = np.ones(len(texts), np.uint8)
        self._echoes, self._shared = np.zeros(len(texts)), np.zeros(len(texts))

    def write(self, cases: Array, mask: int) -> Array:
        """Returns entries for the wording that has no rare phrase. A text that is not indexed has the case -1."""
        marks = np.fromfile(self.folder / "marks", np.uint8)
        families = np.where(cases < 0, -1, families_of(self.texts))
        self._join_quotations(families)
        anchors = [np.zeros(0, np.uint64)]
        with (self.folder / "phrases").open("rb") as stream:
            for texts, words in self._portions():
                firsts = self._starts[texts] - words.start
                self._mark(texts, firsts, marks[words], self.sharers[words], self.flags[words])
                if len(chosen := self._anchors(texts, firsts, marks[words], self.sharers[words])):
                    stream.seek(8 * words.start)
                    hashes = windows(np.fromfile(stream, np.uint64, words.stop - words.start))[chosen]
                    anchors.append(np.unique(hashes & ~np.uint64(mask) | (chosen + words.start).view(np.uint64)))
        self._set_bars(cases, families)
        for name, array in (("marks", marks), ("sharers", self.sharers), ("profiles", self._profiles)):
            array.tofile(self.folder / name)
        return np.concatenate(anchors)

    def _portions(self) -> Iterator[tuple[slice, slice]]:
        cuts = np.searchsorted(self._starts, np.arange(0, self._starts[-1], _WORDS_AT_ONCE))
        for first, stop in pairwise(np.unique(np.append(cuts, len(self.texts))).tolist()):
            yield slice(first, stop), slice(int(self._starts[first]), int(self._starts[stop]))

    def _join_quotations(self, families: Array) -> None:
        """A text that is mostly what a few others quote too, as prompts quote a report, is of one case with them."""
        is_quotation = self._quotations(QUOTED)
        # Where that is the custom of a family, it needs less proof of each text.
        shares = np.bincount(families + 1, is_quotation) / np.bincount(families + 1).clip(1)
        wanted = is_quotation * np.uint8(QUOTED)
        if (is_custom := shares[families + 1] >= _QUOTING_SHARE).any():
            wanted[is_custom & self._quotations(HELD)] = HELD
        for texts, words in self._portions() if wanted.any() else ():
            sharers, sizes = self.sharers[words], self.texts["words"][texts]
            quoted = self.flags[words] & np.repeat(wanted[texts], sizes) != 0
            fewest = np.minimum.reduceat(np.where(quoted, sharers, FORM), self._starts[texts] - words.start)
            self._copies[texts] = np.where(wanted[texts], fewest, 1)
            counted = np.flatnonzero((sharers > 1) & (sharers != FORM))
            sharers[counted] = (sharers[counted] - 1) // np.repeat(self._copies[texts], sizes)[counted] + 1

    def _quotations(self, flag: int) -> Array:
        found = np.zeros(len(self.texts), bool)
        for texts, words in self._portions():
            firsts = self._starts[texts] - words.start
            if (quoted := self.flags[words] & flag != 0).any():
                found[texts] = _per_text(quoted, firsts) > 2 * _per_text(self.sharers[words] == 1, firsts)
        return found

    def _mark(self, texts: slice, firsts: Array, marks: Array, sharers: Array, flags: Array) -> None:
        per_text = partial(_per_text, firsts=firsts)
        marks[covered(filled(flags & REPEATED != 0, _IN_A_RUN))] = STRUCTURE
        marks[covered(filled(sharers >= STOCK_CASES, _IN_A_RUN)) & (marks == DISTINCTIVE)] = STOCK
        is_seed = (sharers > 0) & (sharers < STOCK_CASES) & ~filled(marks == STRUCTURE, PHRASE)
        self._profiles["seeds"][texts] = (seeds := per_text(is_seed)).clip(max=0xFFFF)
        self._profiles["telling"][texts] = per_text(sharers == 1).clip(max=0xFFFF)
        is_shared = (sharers > 1) & (marks != STRUCTURE)
        # The word beside a stock sentence recurs by chance, so most phrases of an echo must be rare.
        rare = sum(np.roll(is_seed, -step).view(np.uint8) for step in range(_ECHO))
        echoes = filled(is_shared, _ECHO) & (rare > _ECHO // 2)
        self._echoes[texts] = per_text(echoes & ~np.roll(echoes, 1))
        self._shared[texts] = per_text(is_shared)
        # A text with few rare phrases is known by its next rarest, which outlast interruptions as windows do not.
        for most in _NEXT_RAREST:
            if (is_short := seeds < _ENOUGH_SEEDS).any():
                is_seed |= is_shared & (sharers <= most) & np.repeat(is_short, self.texts["words"][texts])
                seeds = per_text(is_seed)
        flags[:] = is_seed * np.uint8(SEED)
        self.seeds += int(np.count_nonzero(is_seed))

    def _anchors(self, texts: slice, firsts: Array, marks: Array, sharers: Array) -> Array:
        """The rarest windows of long stretches without enough rare phrases, and of whole texts without."""
        is_common = (sharers >= STOCK_CASES) & (marks != STRUCTURE)
        in_long_run = covered(filled(is_common, FEW_RUN - PHRASE - RARE_IN_A_RUN), FEW_RUN - PHRASE - RARE_IN_A_RUN)
        has_no_seeds = np.repeat(self._profiles["seeds"][texts] < RARE_IN_A_RUN, self.texts["words"][texts])
        starts = np.flatnonzero(filled(in_long_run | has_no_seeds & (sharers > 0) & (marks != STRUCTURE), _IN_A_RUN))
        if not len(starts):
            return starts
        costs = np.minimum.reduce([sharers[starts + step] for step in range(_IN_A_RUN)]).astype(np.int64)
        sections = np.flatnonzero((np.diff(starts, prepend=-2) != 1) | (starts % _SECTION == 0))
        chosen: Array = np.minimum.reduceat(costs << 32 | starts, sections) & 0xFFFFFFFF
        return chosen

    def _set_bars(self, cases: Array, families: Array) -> None:
        """The texts of one column, or an asset's documents, are formulaic if enough of them echo a few others."""
        for family in np.unique(families[families >= 0]).tolist():
            own = np.flatnonzero(families == family)
            count, words = len(np.unique(cases[own])) / self._copies[own].mean(), self.texts["words"][own]
            echoing = np.minimum(1, self._echoes[own] * _WORDS_AN_ECHO / np.maximum(words, _WORDS_AN_ECHO)).mean()
            sharing = (self._shared[own] / words).mean()
            # Few cases have few others to echo, so there the share of common phrases is asked as well.
            is_likely = count < _SMALL_FAMILY and min(echoing, sharing) >= _FORMULAIC_SHARE / 2
            if count >= _FORMULAIC_CASES and (echoing >= _FORMULAIC_SHARE or is_likely):
                # A text that shares far less than the others, such as a letter among reports, is not of their kind.
                expected = sharing * words
                is_apart = (expected >= 2 * RUN) & (self._shared[own] * 10 < expected)
                self._profiles["bar"][own] = np.where(is_apart, PROSE, bar_for(count))
            bar = int(self._profiles["bar"][own].max()) or PROSE_BAR
            if len(own) >= _FORMULAIC_CASES and np.median(self._profiles["telling"][own]) < bar:
                # Phrases cannot tell these texts apart. If hardly two are equal, though, an equal text is no chance.
                is_alone = self._is_alone[own]
                self._profiles["is_filled_in"][own] = is_alone & (is_alone.mean() >= _ALONE_SHARE)

    @cached_property
    def _is_alone(self) -> Array:
        return unrepeated(self.texts, self._links)


def _per_text(flagged: Array, firsts: Array) -> Array:
    return np.add.reduceat(flagged, firsts, dtype=np.int32)
