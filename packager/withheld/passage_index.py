"""Counts the cases that share each withheld phrase, and sorts the rare phrases for searching."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from packager.detect.restricted.evidence import FEW_CASES, PHRASE
from packager.detect.restricted.seeds import MOST_PLACES
from packager.detect.restricted.store import Store, add_to_sieve, empty_sieve
from packager.detect.restricted.tagged import common_words
from packager.detect.restricted.words import RUN, Array, Words, mix
from packager.withheld.cases import TEMPLATE_ROWS, cases_of, has_declared_text, most_rows_of_a_case, templates
from packager.withheld.fingerprints import TextKind
from packager.withheld.wording import QUOTED, REPEATED, SEED, Wording

PART_PHRASES = 1 << 20
"""Phrases that are sorted at once. The others wait on disk."""

_STRETCHES, _STRETCH_BYTES = 256, 2048
_QUOTED_PHRASES = 20
"""A few cases that alone have this many phrases, all of them, may be quoting one text."""


def index_passages(store: Store, links: tuple[Array, Array]) -> int:
    """`links` pairs each row or file with its identifiers. Returns the mask of an entry's position."""
    texts = np.array(store.mapped("texts"))
    total = int(texts["words"].sum(dtype=np.int64))
    mask = (1 << total.bit_length()) - 1
    is_long = (texts["words"] > RUN) & ~templates(texts, links)
    cases = cases_of(texts, is_long, links)
    wanted = is_long & _first_of_each(mix(cases.astype(np.uint64)) + texts["hash"])
    parts = _sorted_parts(store.folder, _phrase_starts(texts, wanted), mask)
    sharing = _Sharing(texts, wanted, cases, mask, most_rows_of_a_case(links))
    sharing.count(parts)
    wording = Wording(store.folder, texts, sharing.sharers, sharing.flags)
    anchors = wording.write(np.where(wanted, cases, -1), mask)
    anchors.sort()
    _write_table(store.folder / "windows", store.folder / "window_sieve", [anchors], len(anchors), mask)
    rare = (entries[sharing.flags[_positions(entries, mask)] == SEED] for entries in _consumed(parts))
    _write_table(store.folder / "phrases", store.folder / "phrase_sieve", rare, wording.seeds, mask)
    common_words(_sample(store.mapped("letters"))).tofile(store.folder / "common_words")
    return mask


def _sample(letters: Array) -> Words:
    """Stretches from all over the withheld texts."""
    step = max(_STRETCH_BYTES, len(letters) // _STRETCHES)
    return Words(b" ".join(letters[at : at + _STRETCH_BYTES].tobytes() for at in range(0, len(letters), step)))


def _first_of_each(keys: Array) -> Array:
    first = np.zeros(len(keys), bool)
    first[np.unique(keys, return_index=True)[1]] = True
    return first


def _phrase_starts(texts: Array, wanted: Array) -> Array:
    """Which words begin a phrase that lies inside a wanted text."""
    phrases = np.where(wanted, texts["words"].astype(np.int64) - PHRASE, 0)
    spans = np.column_stack([phrases, texts["words"] - phrases]).ravel()
    return np.repeat(np.tile([True, False], len(texts)), spans)


def _sorted_parts(folder: Path, starts: Array, mask: int) -> list[Path]:
    """Files of sorted entries, each for one range of hashes."""
    count = int(np.count_nonzero(starts)) // PART_PHRASES + 1
    parts = [folder / f"part-{number}" for number in range(count)]
    bounds = np.array([(number << 64) // count & ~mask for number in range(1, count)], np.uint64)
    for part in parts:
        part.touch()
    with (folder / "phrases").open("rb") as stream:
        for first in range(0, len(starts), PART_PHRASES):
            positions = np.flatnonzero(starts[first : first + PART_PHRASES])
            entries = np.fromfile(stream, np.uint64, PART_PHRASES)[positions]
            entries &= ~np.uint64(mask)
            entries |= (positions + first).view(np.uint64)
            entries.sort()
            for part, piece in zip(parts, np.split(entries, np.searchsorted(entries, bounds)), strict=True):
                with part.open("ab") as target:
                    target.write(piece.data)
    for part in parts:
        entries = np.fromfile(part, np.uint64)
        entries.sort()
        entries.tofile(part)
    return parts


def _positions(entries: Array, mask: int) -> Array:
    return (entries & np.uint64(mask)).view(np.int64)


def _opens_group(entries: Array, mask: int) -> Array:
    opens = np.ones(len(entries), bool)
    opens[1:] = entries[1:] ^ entries[:-1] > np.uint64(mask)
    return opens


class _Sharing:
    """For the phrase at each word: how many cases have it, and whether it is `QUOTED` or `REPEATED`."""

    def __init__(self, texts: Array, wanted: Array, cases: Array, mask: int, case_rows: int) -> None:
        self.sharers = _phrase_starts(texts, wanted).view(np.uint8)
        self.flags = np.zeros(len(self.sharers), np.uint8)
        # Stored rows come without their cases, so a template must recur more often than any one case could.
        self._template_rows = max(TEMPLATE_ROWS, case_rows + 1)
        self._mask, self._cases = mask, cases[wanted]
        self._ends = np.cumsum(texts["words"], dtype=np.int64)[wanted]
        self._coarse = np.repeat(np.arange(len(self._ends), dtype=np.int32), np.diff(-(-self._ends // 8), prepend=0))
        self._is_rows = (texts["kind"] == TextKind.ROWS)[wanted]
        self._sources = np.unique(texts["source"], return_inverse=True)[1][wanted]
        # Stored rows that also came as declared values would count as one case too many.
        self._counts = ~(self._is_rows & has_declared_text(texts)[wanted])
        # What most cases share is a template, however few they are.
        self._few = min(FEW_CASES, len(np.unique(self._cases)) // 2)
        self._circles = np.zeros(1 << max(16, len(self.sharers).bit_length()), np.uint8)
        """How many phrases each set of cases has to itself, by a hash of the set."""

    def count(self, parts: Iterable[Path]) -> None:
        waiting = [part.with_suffix(".few") for part in parts]
        for file in waiting:
            np.concatenate(self._count(np.fromfile(file.with_suffix(""), np.uint64))).tofile(file)
        for stored in _consumed(waiting):
            positions, circles = stored.view(np.int64).reshape(2, -1)
            self.flags[positions[self._circles[circles] >= _QUOTED_PHRASES]] |= QUOTED

    def _texts_at(self, positions: Array) -> Array:
        """No text is shorter than a step of the coarse table, so that is at most one behind."""
        texts = self._coarse[positions >> 3]
        found: Array = texts + (positions >= self._ends[texts])
        return found

    def _count(self, entries: Array) -> tuple[Array, Array]:
        """Returns the positions of the phrases that a few cases share, and the circle of each."""
        opens = _opens_group(entries, self._mask)
        recurring = np.flatnonzero(~(opens & np.roll(opens, -1)))
        positions, groups = _positions(entries[recurring], self._mask), np.cumsum(opens[recurring]) - 1
        texts = self._texts_at(positions)
        pairs = np.sort((groups << 32 | self._cases[texts])[self._counts[texts]])
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        cases = np.bincount(pairs >> 32, minlength=int(groups.max(initial=0)) + 1)
        self.sharers[positions] = cases.clip(1, 255).astype(np.uint8)[groups]
        if (rows := self._is_rows[texts]).any():
            keys = groups[rows] << 32 | self._sources[texts[rows]]
            _, which, repeats = np.unique(keys, return_inverse=True, return_counts=True)
            self.flags[positions[rows][repeats[which] >= self._template_rows]] = REPEATED
        sums = np.zeros(len(cases), np.uint64)
        np.add.at(sums, pairs >> 32, mix(mix((pairs & 0xFFFFFFFF).view(np.uint64) + np.uint64(1))))
        circles, is_few = sums.view(np.int64) & (len(self._circles) - 1), (cases > 1) & (cases <= self._few)
        distinct, times = np.unique(circles[is_few], return_counts=True)
        self._circles[distinct] = np.minimum(self._circles[distinct] + times, 255)
        few = is_few[groups]
        return positions[few], circles[groups[few]]


def _write_table(file: Path, sieve_file: Path, parts: Iterable[Array], most: int, mask: int) -> None:
    sieve = empty_sieve(most * 3 // 4)
    with file.open("wb") as stream:
        for entries in parts:
            is_kept = np.ones(len(entries), bool)
            is_kept[MOST_PLACES:] = entries[MOST_PLACES:] ^ entries[:-MOST_PLACES] > np.uint64(mask)
            stream.write((kept := entries[is_kept]).data)
            add_to_sieve(sieve, kept)
    sieve.tofile(sieve_file)


def _consumed(parts: list[Path]) -> Iterator[Array]:
    for part in parts:
        yield np.fromfile(part, np.uint64)
        part.unlink()
