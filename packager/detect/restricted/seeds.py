"""Proposes places where shipped words may quote a withheld text, with no loop over the words."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from packager.detect.restricted.alignment import INTERRUPTION, REACH
from packager.detect.restricted.evidence import FEW_RUN, PHRASE, RARE_IN_A_RUN, Verdict, checks, phrases, windows
from packager.detect.restricted.store import Directory, Store, sifted
from packager.detect.restricted.words import RUN, Array

MOST_PLACES = 8
"""The withheld places that the index keeps for one phrase."""

_SHARE_OF_WHOLE = 0.25
"""Of a text's seeds, shuffling and interruptions leave more than this."""
_MOST_WINDOWS = 100
"""In one shipped text. They seldom do more than warn, so the effort is bounded."""


class Candidate(NamedTuple):
    text: int
    ours: Array
    theirs: Array
    """Where the two may have a phrase in common: among the shipped words, and within the withheld text."""
    as_part: int
    as_whole: int
    """The gravest `Verdict` that it may get, if only part of the text is there, and if all of it is."""


class _Table:
    """Sorted entries, each a hash with a position among the withheld words in its low bits."""

    def __init__(self, store: Store, name: str, sieve: str) -> None:
        self.store, self.entries, self._sieve_name = store, store[name], sieve
        self.mask, self._directory = np.uint64(store.about["position_mask"]), Directory(self.entries)

    @cached_property
    def sieve(self) -> Array:
        """A copy, since numpy gives it large pages, and every word is a look-up at a random place."""
        return np.fromfile(self.store.folder / self._sieve_name, np.uint8)

    def places(self, hashes: Array) -> tuple[Array, Array]:
        """Each withheld position that has one of the hashes, with the index of that hash."""
        keys = hashes & ~self.mask
        which, at = np.arange(len(keys)), self._directory.first_places(keys)
        indexes, positions = [], []
        for _ in range(MOST_PLACES):
            found = self.entries.take(at, mode="clip") ^ keys
            present = np.flatnonzero((found <= self.mask) & (at < len(self.entries)))
            which, keys, at = which[present], keys[present], at[present] + 1
            indexes.append(which)
            positions.append(found[present].view(np.int64))
        return np.concatenate(indexes), np.concatenate(positions)


class Seeds:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._phrases = _Table(store, "phrases", "phrase_sieve")
        self._windows = _Table(store, "windows", "window_sieve")

    def __bool__(self) -> bool:
        return bool(len(self._phrases.entries) or len(self._windows.entries))

    @cached_property
    def starts(self) -> Array:
        """The position of each withheld text's first word, and the end of the last."""
        return np.concatenate([[0], np.cumsum(self.store["texts"]["words"], dtype=np.int64)])

    def candidates(self, hashes: Array, breaks: Array) -> list[Candidate]:
        """Those with the most seeds first."""
        if len(hashes) < RUN - 1:
            return []
        of_phrases = phrases(hashes)
        return [*self._by_phrases(hashes, of_phrases, breaks), *self._by_windows(hashes, of_phrases, breaks)]

    def _by_phrases(self, hashes: Array, of_phrases: Array, breaks: Array) -> list[Candidate]:
        if not len(self._phrases.entries):
            return []
        hits = sifted(self._phrases.sieve, of_phrases)
        # A rare phrase alone is chance, and such chances are most of the look-ups.
        hits = hits[_has_neighbour(hits, PHRASE + 1)]
        which, theirs = self._phrases.places(of_phrases[hits])
        if not len(which):
            return []
        ours, theirs, firsts = self._clustered(hits[which], theirs, breaks)
        if not len(firsts):
            return []
        sizes, texts = np.diff(firsts, append=len(ours)), self._texts_at(theirs[firsts])
        as_part, as_whole = self._bounds(hashes, ours, theirs, firsts, self.store["profiles"][texts])
        chosen = np.flatnonzero(as_part | as_whole)
        chosen = chosen[np.argsort(-sizes[chosen], kind="stable")]
        within = theirs - np.repeat(self.starts[texts], sizes)
        fields = (values[chosen].tolist() for values in (texts, firsts, firsts + sizes, as_part, as_whole))
        return [
            Candidate(text, ours[first:stop], within[first:stop], part, whole)
            for text, first, stop, part, whole in zip(*fields, strict=True)
        ]

    def _bounds(self, hashes: Array, ours: Array, theirs: Array, firsts: Array, profiles: Array) -> tuple[Array, Array]:
        sizes, shifts = np.diff(firsts, append=len(ours)), theirs - ours
        is_broken = np.minimum.reduceat(shifts, firsts) != np.maximum.reduceat(shifts, firsts)
        may_be_part = is_broken & (sizes > PHRASE) | (sizes > RUN - PHRASE)
        short = np.flatnonzero((sizes >= RARE_IN_A_RUN) & ~may_be_part)
        may_be_part[short] = self._in_long_run(hashes, ours[firsts[short]], theirs[firsts[short]])
        may_be_whole = (sizes >= profiles["seeds"] * _SHARE_OF_WHOLE) & (sizes > 1)
        # A part needs two and a half times the bar, but the phrases that span its interruptions are no seeds.
        bars, telling = profiles["bar"], np.add.reduceat(self.store["sharers"][theirs] == 1, firsts, dtype=np.int64)
        tells_whole = (profiles["telling"] >= bars) | profiles["is_filled_in"]
        return may_be_part * (1 + (telling >= bars)), may_be_whole * (1 + tells_whole)

    def _clustered(self, ours: Array, theirs: Array, breaks: Array) -> tuple[Array, Array, Array]:
        """The seeds that lie close to another on both sides, with the start of each such group."""
        bits = int(ours.max()).bit_length()
        pairs = np.sort(theirs << bits | ours)
        pairs = pairs[_has_neighbour(pairs >> bits, REACH)]
        ours, theirs = pairs & (1 << bits) - 1, pairs >> bits
        opens = (np.diff(self._texts_at(theirs), prepend=-1) != 0) | (np.diff(theirs, prepend=0) > REACH)
        kept = _in_company(opens)
        ours, theirs, stretches = ours[kept], theirs[kept], np.cumsum(opens[kept])
        order = np.argsort(stretches << 32 | ours, kind="stable")
        ours, theirs = ours[order], theirs[order]
        opens = (np.diff(stretches, prepend=0) != 0) | (np.diff(ours, prepend=0) > 2 * INTERRUPTION)
        kept = _in_company(opens)
        ours, theirs, opens = ours[kept], theirs[kept], opens[kept]
        return ours, theirs, np.flatnonzero(opens | (np.diff(np.searchsorted(breaks, ours), prepend=0) != 0))

    def _texts_at(self, theirs: Array) -> Array:
        texts: Array = np.searchsorted(self.starts, theirs, "right") - 1
        return texts

    def _agree(self, hashes: Array, ours: Array, theirs: Array) -> Array:
        """Whether the words at these places are equal, as far as their check bytes tell."""
        found: Array = checks(hashes.take(ours, mode="clip")) == self.store["word_checks"].take(theirs, mode="clip")
        return found

    def _extent(self, hashes: Array, ours: Array, theirs: Array, steps: Array) -> Array:
        """For how many of these steps from each seed the two texts go on agreeing."""
        agreeing = self._agree(hashes, ours[:, None] + steps, theirs[:, None] + steps)
        found: Array = np.logical_and.accumulate(agreeing, axis=1).sum(axis=1)
        return found

    def _in_long_run(self, hashes: Array, ours: Array, theirs: Array) -> Array:
        after = self._extent(hashes, ours, theirs, np.arange(PHRASE, RUN))
        found: Array = PHRASE + after + self._extent(hashes, ours, theirs, -np.arange(1, RUN - PHRASE + 1)) >= RUN
        return found

    def _may_warn(self, hashes: Array, ours: Array, theirs: Array) -> Array:
        """Whether the run through each window is long enough, or goes on after an interruption."""
        lengths, resumes = np.full(len(ours), RUN), np.zeros(len(ours), bool)
        for first, step in ((RUN, 1), (-1, -1)):
            extent = self._extent(hashes, ours, theirs, first + step * np.arange(FEW_RUN - RUN))
            lengths += extent
            stop = (first + step * extent)[:, None]
            beyond, following = ours[:, None] + stop + step * np.arange(1, INTERRUPTION + 1), theirs[:, None] + stop
            pairs = self._agree(hashes, beyond, following) & self._agree(hashes, beyond + step, following + step)
            resumes |= pairs.any(axis=1)
        found: Array = resumes | (lengths >= FEW_RUN)
        return found

    def _by_windows(self, hashes: Array, of_phrases: Array, breaks: Array) -> list[Candidate]:
        """Wording without rare phrases is known by a few longer windows."""
        if not len(self._windows.entries):
            return []
        of_windows = windows(of_phrases)
        hits = sifted(self._windows.sieve, of_windows)
        # A template may be in every row, and is followed once.
        owners = np.searchsorted(breaks, hits)
        hits = np.sort(hits[np.unique(of_windows[hits] + owners.view(np.uint64), return_index=True)[1]])
        owners = np.searchsorted(breaks, hits)
        hits = hits[np.arange(len(hits)) - np.searchsorted(owners, owners) < _MOST_WINDOWS]
        which, theirs = self._windows.places(of_windows[hits])
        texts = self._texts_at(theirs)
        profiles = self.store["profiles"][texts]
        # A text with rare phrases is found whole by those, so its windows matter only in a long run.
        needs_windows = (profiles["seeds"] < RARE_IN_A_RUN) | profiles["is_filled_in"]
        chosen = needs_windows | self._may_warn(hashes, hits[which], theirs)
        which, theirs, texts = which[chosen], theirs[chosen], texts[chosen]
        found = zip(texts.tolist(), hits[which, None], (theirs - self.starts[texts])[:, None], strict=True)
        as_whole = (Verdict.SHARED + self.store["profiles"]["is_filled_in"][texts]).tolist()
        return [Candidate(*seed, Verdict.SHARED, most) for seed, most in zip(found, as_whole, strict=True)]


def _has_neighbour(places: Array, reach: int) -> Array:
    near = np.diff(places) <= reach
    found = np.zeros(len(places), bool)
    found[1:] = near
    found[:-1] |= near
    return found


def _in_company(opens: Array) -> Array:
    """The indexes of the members of groups of two or more, given which ones open a group."""
    return np.flatnonzero(~(opens & np.append(opens[1:], True)))
