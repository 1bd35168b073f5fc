"""Finds withheld wording. Hashes of rare phrases propose a place, and the withheld text itself confirms it."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise, starmap

import numpy as np

from packager.core.wording import counted
from packager.detect.base import Batch
from packager.detect.decodings import View
from packager.detect.restricted.alignment import INTERRUPTION, Alignment, Piece
from packager.detect.restricted.evidence import PHRASE, Verdict, Weighed, Withheld, may_be_whole, weighed
from packager.detect.restricted.quota import MOST, excerpt
from packager.detect.restricted.seeds import Candidate, Seeds
from packager.detect.restricted.store import Store, key_of
from packager.detect.restricted.tagged import among, down_the_fields
from packager.detect.restricted.words import BREAK, Array, Words
from packager.findings import Finding, finding
from packager.formats.pieces import Kind, Text

MOST_LISTED = {Verdict.LEAK: 300, Verdict.SHARED: MOST}
"""For each file in a batch. If there are more, `MOST` are listed and one finding stands for the others."""

_RULES = {Verdict.LEAK: "restricted.passage", Verdict.SHARED: "restricted.stock_passage"}
_NEW_WORDS = 6
"""With fewer words of its own, a passage is another view of one that was found already."""
_CONTEXT_BYTES = 240
_SHOWN_BYTES = 2400


@dataclass
class _Reading:
    """The words of a view, as they stand or in another order."""

    view: View
    words: Words
    is_common: Array
    """Which of `words` are among the commonest in the withheld texts."""
    order: Array | None = None
    _words_split: int = 0

    def arranged(self, values: Array) -> Array:
        return values if self.order is None else values[self.order]

    @cached_property
    def _commons(self) -> bytes:
        return self.arranged(self.is_common).tobytes()

    def inserted(self, pieces: Sequence[Piece]) -> int:
        """The words between the pieces, where they are mostly common ones, as a log's prefix or a tag is not."""
        gaps = (self._commons[piece.ours_stop : following.ours] for piece, following in pairwise(pieces))
        return sum(len(gap) for gap in gaps if 2 * gap.count(1) > len(gap))

    @cached_property
    def _spelt(self) -> list[bytes]:
        spelt = self.words.letters.split()
        return spelt if self.order is None else [spelt[index] for index in self.order.tolist()]

    def near(self, first: int, stop: int) -> tuple[int, list[bytes]]:
        """At least these words, and the place of the first. Most blocks are looked at in a few places only."""
        first, stop = max(0, first), min(stop, len(self.words))
        self._words_split += stop - first
        if self.order is None and self._words_split < len(self.words):
            return first, self.words.spelt(first, stop)
        return 0, self._spelt

    def aligned(self, ours: int, text: Sequence[bytes], theirs: int) -> list[Piece]:
        """As `Alignment.around` on all the words. No piece can reach further than `margin` from the one before."""
        margin = len(text) + INTERRUPTION + 2
        first, near = self.near(ours - 3 * margin, ours + 3 * margin)
        pieces = Alignment(near, text).around(ours - first, theirs, PHRASE)
        if all(abs(first + edge - ours) < 2 * margin for piece in pieces for edge in (piece.ours, piece.ours_stop)):
            return [piece._replace(ours=first + piece.ours) for piece in pieces]
        return Alignment(self._spelt, text).around(ours, theirs, PHRASE)

    def indexes(self, places: Array) -> Array:
        """Of the words that this reading has at these places."""
        return places if self.order is None else self.order[places]

    def shared(self, pieces: Sequence[Piece]) -> Array:
        return np.sort(self.indexes(_within((piece.ours, piece.ours_stop) for piece in pieces)))

    def origins(self, indexes: Array) -> list[int]:
        """Where in the batch these words start."""
        return list(map(self.view.origin, self.words.offsets(self.words.starts[indexes]).tolist()))


@dataclass(eq=False)
class _Passage:
    reading: _Reading
    shipped: Text
    origins: Sequence[int]
    """Where in the batch its words start."""
    text: int
    pieces: Sequence[Piece]
    weight: Weighed


@dataclass
class _Tally:
    """The passages of one verdict in one file."""

    passages: list[_Passage] = field(default_factory=list)
    unread: list[tuple[int, int]] = field(default_factory=list)
    """The place and the withheld text of each candidate that came after there were too many."""


class Found:
    """What the views of one batch have shown so far."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.tallies: defaultdict[tuple[str, Verdict], _Tally] = defaultdict(_Tally)
        self.told: dict[int, _Passage] = {}
        """The gravest passage that holds the word at an offset."""

    def start_of(self, origin: int) -> int:
        """Of the text that holds an offset."""
        return self.batch.starts[bisect_right(self.batch.starts, origin) - 1]

    def is_full(self, path: str, verdict: Verdict) -> bool:
        tally = self.tallies[path, verdict]
        return bool(tally.unread) or len(tally.passages) > MOST_LISTED[verdict]

    def add(self, reading: _Reading, text: int, pieces: Sequence[Piece], weight: Weighed) -> None:
        origins, verdict = reading.origins(reading.shared(pieces)), weight.verdict
        shipped, base = self.batch.text_at(origins[0]), self.start_of(origins[0])
        is_neighbours = origins[-1] - base < shipped.lead or origins[0] - base >= len(shipped.data) - shipped.trail
        earlier = [known for origin in origins if (known := self.told.get(origin))]
        if is_neighbours or len(origins) - sum(known.weight.verdict >= verdict for known in earlier) < _NEW_WORDS:
            return
        passage = _Passage(reading, shipped, origins, text, pieces, weight)
        # A decoded view ends where there is no more to decode, so it may have shown a part of this one.
        for known, words in Counter(earlier).items():
            tally = self.tallies[shipped.path, known.weight.verdict]
            if words == len(known.origins) and known.weight.verdict <= verdict and known in tally.passages:
                tally.passages.remove(known)
        self.told.update({at: passage for at in origins if self.told.get(at, passage).weight.verdict <= verdict})
        self.tallies[shipped.path, verdict].passages.append(passage)


class Passages:
    def __init__(self, store: Store) -> None:
        self.store, self._seeds = store, Seeds(store)
        self._withheld = lru_cache(maxsize=16)(self._read_withheld)
        self._original = lru_cache(maxsize=2)(self._read_original)

    def __bool__(self) -> bool:
        return bool(self._seeds)

    def search(self, view: View, words: Words, found: Found) -> None:
        is_common = among(self.store["common_words"], words)
        self._search(_Reading(view, words, is_common), words.breaks, found)
        if len(order := down_the_fields(words, is_common)):
            self._search(_Reading(view, words, is_common, order), np.flatnonzero(np.isin(order, words.breaks)), found)

    def _search(self, reading: _Reading, breaks: Array, found: Found) -> None:
        candidates = self._seeds.candidates(reading.arranged(reading.words.hashes), breaks)
        if not candidates:
            return
        candidates.sort(key=lambda candidate: -max(candidate.as_part, candidate.as_whole))
        origins = reading.origins(reading.indexes(np.array([candidate.ours[0] for candidate in candidates], np.intp)))
        for candidate, origin in zip(candidates, origins, strict=True):
            path, most = found.batch.text_at(origin).path, Verdict(max(candidate.as_part, candidate.as_whole))
            is_open = most is Verdict.LEAK or not found.is_full(path, most)
            if is_open and most > candidate.as_part and not self._may_be_whole(reading, candidate):
                most = Verdict(candidate.as_part)
            if most and found.is_full(path, most):
                found.tallies[path, most].unread.append((origin, candidate.text))
            elif most is Verdict.LEAK or (most and origin not in found.told):
                for pieces, weight in self._confirmed(reading, candidate):
                    found.add(reading, candidate.text, pieces, weight)

    def _may_be_whole(self, reading: _Reading, candidate: Candidate) -> bool:
        """Whether nearly all the words of the text are near, in any order, which is quicker to tell."""
        text = self._withheld(candidate.text)
        reach = 3 * len(text.words) + 2 * INTERRUPTION
        start, stop = max(0, int(candidate.ours[0]) - reach), int(candidate.ours[-1]) + reach
        first, near = reading.near(start, stop)
        return may_be_whole(text, set(text.words).difference(near[start - first : stop - first]))

    def _confirmed(self, reading: _Reading, candidate: Candidate) -> Iterator[tuple[list[Piece], Weighed]]:
        text = self._withheld(candidate.text)
        followed: set[int] = set()
        for ours, theirs in zip(candidate.ours.tolist(), candidate.theirs.tolist(), strict=True):
            if ours not in followed and (pieces := reading.aligned(ours, text.words, theirs)):
                followed.update(*(range(piece.ours, piece.ours_stop - PHRASE + 1) for piece in pieces))
                if (weight := weighed(pieces, text, reading.inserted(pieces))).verdict:
                    yield pieces, weight

    @cached_property
    def _ends(self) -> dict[str, Array]:
        sizes = {"letters": "size", "originals": "original_size"}
        return {name: np.cumsum(self.store["texts"][size], dtype=np.int64) for name, size in sizes.items()}

    def _stored(self, name: str, text: int) -> bytes:
        ends = self._ends[name]
        return self.store.read(name, int(ends[text - 1]) if text else 0, int(ends[text]))

    def _read_withheld(self, text: int) -> Withheld:
        own = slice(self._seeds.starts[text], self._seeds.starts[text + 1] - 1)
        words, profile = self._stored("letters", text).split()[:-1], self.store["profiles"][text]
        marks, sharers = self.store["marks"][own], self.store["sharers"][own]
        return Withheld(words, marks, sharers, int(profile["bar"]), bool(profile["is_filled_in"]))

    def _read_original(self, text: int) -> Words:
        return Words(self._stored("originals", text))

    def findings(self, found: Found) -> Iterator[Finding]:
        for (path, verdict), tally in found.tallies.items():
            passages = sorted(tally.passages, key=lambda passage: passage.origins[0])
            is_full = found.is_full(path, verdict)
            listed = passages[: min(MOST, len(passages) - 1)] if is_full else passages
            yield from (self._finding(found, passage) for passage in listed)
            if is_full and passages:
                yield self._rest(found, passages[len(listed) :], tally.unread)

    def _finding(self, found: Found, passage: _Passage) -> Finding:
        entry, weight, words = self.store["texts"][passage.text], passage.weight, passage.reading.words
        origin = self.store.origin(entry["source"], int(entry["row"]), self.store.columns[entry["column"]].name)
        amount = "The whole of" if weight.is_whole else f"{weight.words} words of"
        telling = f"{counted(weight.telling, 'phrase')} of {PHRASE} words" if weight.telling else "no phrase"
        indexes = passage.reading.shared(passage.pieces)
        spans = _spans(words, indexes)
        theirs = _within((piece.theirs, piece.theirs_stop) for piece in passage.pieces)
        original = self._original(passage.text)
        item = finding(
            _RULES[weight.verdict],
            passage.shipped.path,
            f"{amount} a text that the asset `{origin.asset}` withholds, with {telling} that no other case has.",
            location=passage.shipped.place(passage.origins[0] - found.start_of(passage.origins[0])),
            match=" ".join(words.data[spans[0][0] : spans[-1][1]].decode(errors="replace").split()),
            excerpt=excerpt(words.data, spans[0][0], spans[-1][1]),
            origin=origin.place,
        )
        wording = b" ".join(words.spelt(index, index + 1)[0] for index in indexes.tolist())
        edge = b"\n" if passage.shipped.kind is Kind.ROWS else BREAK
        sides = _marked(words.data, spans, edge), _marked(original.data, _spans(original, theirs), BREAK)
        return replace(item, passage=_digest(wording), sides=sides)

    def _rest(self, found: Found, passages: Sequence[_Passage], unread: Sequence[tuple[int, int]]) -> Finding:
        """Its digest is of every byte around them and of the texts that they match, so that any change shows."""
        first = self._finding(found, passages[0])
        shipped = [text.data for text in found.batch.texts if text.path == first.path]
        texts = sorted({passage.text for passage in passages} | {text for _, text in unread})
        digest = _digest(*shipped, np.sort(self.store["texts"]["hash"][texts]).tobytes())
        rest = replace(first, match="", passage=digest)
        if passages[0].weight.verdict is Verdict.SHARED:
            return replace(rest, message="More such wording occurs in this file, too much to list.")
        places = sorted(origin for origin, _ in unread if origin not in found.told)
        count = len(passages) + sum(b - a > _CONTEXT_BYTES // 4 for a, b in pairwise([-_CONTEXT_BYTES, *places]))
        message = "More passages of withheld texts occur in this file, too many to list. Their count is an estimate."
        return replace(rest, message=message, count=count)


def _within(ranges: Iterable[tuple[int, int]]) -> Array:
    return np.array(sorted(set().union(*starmap(range, ranges))))


def _digest(*parts: bytes) -> str:
    """The letter keeps YAML from reading it as a number."""
    return f"p{key_of(*parts):016x}"


def _spans(words: Words, indexes: Array) -> list[tuple[int, int]]:
    """Where each run of these words stands."""
    firsts = np.flatnonzero(np.diff(indexes, prepend=-2) != 1).tolist()
    return [words.span(int(indexes[a]), int(indexes[b - 1]) + 1) for a, b in pairwise([*firsts, len(indexes)])]


def _marked(data: bytes, spans: Sequence[tuple[int, int]], edge: bytes) -> tuple[str, ...]:
    """The spans with what lies between them, and around them up to an `edge`. Every second part is a span."""
    limit = spans[0][0] + _SHOWN_BYTES
    edges = [min(at, limit) for span in spans if span[0] < limit for at in span]
    start, end = max(0, edges[0] - _CONTEXT_BYTES), edges[-1] + _CONTEXT_BYTES
    before, after = data[start : edges[0]].split(edge), data[edges[-1] : end].split(edge)
    head = "…".encode() * (start > 0 and len(before) == 1) + before[-1].lstrip()
    tail = after[0].rstrip() + "…".encode() * (end < len(data) and len(after) == 1)
    return tuple(part.decode(errors="ignore") for part in (head, *(data[a:b] for a, b in pairwise(edges)), tail))
