"""Finds runs of withheld words. Hashes of 12-word windows propose a run, and the withheld text itself confirms it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from packager.detect.base import Batch
from packager.detect.decodings import View
from packager.detect.restricted.quota import MOST, Quota, excerpt
from packager.detect.restricted.store import DISTINCTIVE, STOCK, Store, first_places, sifted
from packager.detect.restricted.words import RUN, Array, Words
from packager.findings import Finding, finding
from packager.formats.pieces import Text

STOCK_RUN = 40
LAST_IS_DISTINCTIVE = 16
"""In a window's traits, above its number of distinctive words."""

_LEAK, _STOCK = "restricted.passage", "restricted.stock_passage"
_STOCK_TRIES = 32
"""Withheld texts that a long run of stock words is compared with. It can only warn, so the effort is bounded."""


class _Chain(NamedTuple):
    """Consecutive windows of shipped text that are all in the index."""

    first: int
    entries: Array
    may_leak: bool


class _Run(NamedTuple):
    first: int
    stop: int
    text: int
    distinctive: int
    stock: int


class Reported:
    """The stretches of a batch that earlier views gave findings for."""

    def __init__(self) -> None:
        self._spans: defaultdict[str, list[tuple[int, int, str]]] = defaultdict(list)

    def add(self, path: str, start: int, end: int, rule: str) -> bool:
        spans = self._spans[path]
        if any(low <= (start + end) // 2 <= high and known in (rule, _LEAK) for low, high, known in spans):
            return False
        spans.append((start, end, rule))
        return True

    def count(self, path: str, rule: str) -> int:
        return sum(known == rule for _, _, known in self._spans[path])


class Passages:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.entries, self.traits = store["windows"], store["window_traits"]
        """Sorted. An entry is a window's hash, with its position among the withheld words in the low bits."""
        self.position_mask: int = store.about["position_mask"]
        self._words_of = lru_cache(maxsize=16)(self._read_words)

    def __bool__(self) -> bool:
        return bool(len(self.entries))

    def search(self, batch: Batch, view: View, words: Words, quota: Quota, reported: Reported) -> None:
        for chain in self._chains(words):
            stop = chain.first + len(chain.entries) + RUN - 1
            owner = _owner(batch, view, *words.span(chain.first, stop))
            if owner is None or quota.is_spent(batch.texts[owner].path, _LEAK if chain.may_leak else _STOCK):
                continue
            text = batch.texts[owner]
            for run in self._runs(chain, words.spelt(chain.first, stop)):
                rule = _LEAK if run.distinctive >= RUN else _STOCK
                if quota.is_spent(text.path, rule):
                    break
                start, end = words.span(chain.first + run.first, chain.first + run.stop)
                if not reported.add(text.path, view.origin(start), view.origin(end - 1), rule):
                    continue
                within = max(0, view.origin(start) - batch.starts[owner])
                match = " ".join(view.data[start:end].decode(errors="replace").split())
                make = partial(self._finding, rule, run, text, within, match, excerpt(view.data, start, end))
                # Each confirmation costs time, so repeats of one passage use up the quota too.
                quoted = match if reported.count(text.path, rule) <= MOST else None
                quota.add(text.path, rule, quoted, make, "More passages of withheld texts occur from here on.")

    @cached_property
    def _sieve(self) -> Array:
        """A copy, since numpy gives it large pages, and every word is a look-up at a random place."""
        return np.array(self.store.mapped("window_sieve"))

    def _chains(self, words: Words) -> Iterator[_Chain]:
        """Only those that could hold enough distinctive words, or enough stock words."""
        windows = words.windows()
        hits = sifted(self._sieve, windows)
        keys = windows[hits] & ~np.uint64(self.position_mask)
        # A stock sentence may be in every row, and is looked up once.
        distinct, which = np.unique(keys, return_inverse=True)
        entries = first_places(self.entries, distinct)[which]
        present = self.entries.take(entries, mode="clip") ^ keys <= np.uint64(self.position_mask)
        hits, entries = hits[present], entries[present]
        if not len(hits):
            return
        firsts = np.flatnonzero(np.diff(hits, prepend=-2) != 1)
        lengths = np.diff(firsts, append=len(hits))
        traits = self.traits[entries]
        gained = np.cumsum(traits // LAST_IS_DISTINCTIVE, dtype=np.int64)
        # At most: the distinctive words of one window, and the last word of each window after it.
        most = np.maximum.reduceat(traits % LAST_IS_DISTINCTIVE - gained, firsts) + gained[firsts + lengths - 1]
        for index in np.flatnonzero((most >= RUN) | (lengths + RUN > STOCK_RUN)).tolist():
            first = firsts[index]
            yield _Chain(int(hits[first]), entries[first : first + lengths[index]], bool(most[index] >= RUN))

    def _runs(self, chain: _Chain, spelt: list[bytes]) -> Iterator[_Run]:
        """The leaks in a chain; failing that, one long run of stock words."""
        reach: dict[int, int] = {}
        distinctive = self.traits[chain.entries] % LAST_IS_DISTINCTIVE
        told = 0
        for window in np.flatnonzero(distinctive).tolist() if chain.may_leak else ():
            for position in self._positions(chain.entries[window]) if window + RUN > told else ():
                # Windows at the same distance from their withheld counterparts belong to one run.
                if reach.get(position - window, 0) <= window:
                    run = self._extended(spelt, window, position)
                    reach[position - window] = run.stop
                    if run.distinctive >= RUN:
                        told = run.stop
                        yield run
                        break
        if not told and len(spelt) >= STOCK_RUN:
            yield from islice((run for run in self._tries(chain, spelt) if run.stock >= STOCK_RUN), 1)

    def _tries(self, chain: _Chain, spelt: list[bytes]) -> Iterator[_Run]:
        """The rarest windows first, since their few texts are the likeliest to hold the whole run."""
        sharers = np.searchsorted(self.entries, self.entries[chain.entries] | np.uint64(self.position_mask), "right")
        for window in np.argsort(sharers - chain.entries, kind="stable")[:_STOCK_TRIES].tolist():
            for position in islice(self._positions(chain.entries[window]), 4):
                yield self._extended(spelt, window, position)

    def _positions(self, first: int) -> Iterator[int]:
        key = int(self.entries[first]) | self.position_mask
        for index in range(first, len(self.entries)):
            entry = int(self.entries[index])
            if entry > key:
                return
            yield entry & self.position_mask

    def _extended(self, spelt: list[bytes], window: int, position: int) -> _Run:
        """All that the two texts share around a window, compared word by word."""
        word_starts = self._starts[0]
        text = int(np.searchsorted(word_starts, position, "right")) - 1
        theirs, shift = self._words_of(text), position - int(word_starts[text]) - window
        first, stop = window, window + RUN
        if spelt[first:stop] != theirs[first + shift : stop + shift]:
            return _Run(window, window, text, 0, 0)
        while first > max(0, -shift) and spelt[first - 1] == theirs[first - 1 + shift]:
            first -= 1
        while stop < min(len(spelt), len(theirs) - shift) and spelt[stop] == theirs[stop + shift]:
            stop += 1
        marks = self.store["marks"][position - window + first : position - window + stop].tobytes()
        return _Run(first, stop, text, marks.count(DISTINCTIVE), marks.count(STOCK))

    @cached_property
    def _starts(self) -> tuple[Array, Array]:
        texts = self.store["texts"]
        words, sizes = (np.concatenate([[0], np.cumsum(texts[name], dtype=np.int64)]) for name in ("words", "size"))
        return words, sizes

    def _read_words(self, text: int) -> list[bytes]:
        start, end = self._starts[1][text : text + 2]
        return self.store["letters"][start:end].tobytes().split()[:-1]

    def _finding(self, rule: str, run: _Run, shipped: Text, within: int, match: str, around: str) -> Finding:
        text = self.store["texts"][run.text]
        origin = self.store.origin(text["source"], int(text["row"]), self.store.columns[text["column"]].name)
        message = f"{run.stop - run.first} words in a row are those of a text that the asset `{origin.asset}` withholds"
        message += f"; {run.stock} of them are stock." if run.stock else "."
        return finding(
            rule,
            shipped.path,
            message,
            location=shipped.place(within),
            match=match,
            excerpt=around,
            origin=origin.place,
        )


def _owner(batch: Batch, view: View, start: int, end: int) -> int | None:
    """The index of the text that holds a stretch, unless all of it lies in a neighbouring block."""
    low, high = view.origin(start), view.origin(end - 1)
    index = bisect_right(batch.starts, low) - 1
    text, base = batch.texts[index], batch.starts[index]
    return index if high - base >= text.lead and low - base < len(text.data) - text.trail else None
