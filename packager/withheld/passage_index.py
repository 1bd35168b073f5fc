"""Decides which withheld words are stock, and sorts the windows of the withheld texts for searching."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from packager.detect.restricted.passages import LAST_IS_DISTINCTIVE
from packager.detect.restricted.store import DISTINCTIVE, STOCK, STRUCTURE, Store, add_to_sieve, empty_sieve
from packager.detect.restricted.words import RUN, Array, mix
from packager.withheld.fingerprints import TextKind
from packager.withheld.structure import covered

STOCK_CASES = 5
TEMPLATE_ROWS = 20
"""Outside the declared columns, what this many rows of one table repeat is its template, such as a prompt."""

PART_WINDOWS = 1 << 21
"""Windows that are sorted at once. The others wait on disk."""


def index_passages(store: Store, links: tuple[Array, Array]) -> int:
    """`links` pairs each row or file with its identifiers. Returns the mask of an entry's position."""
    texts, marks = np.array(store.mapped("texts")), np.array(store.mapped("marks"))
    mask = (1 << len(marks).bit_length()) - 1
    is_long = (texts["words"] > RUN) & ~_templates(texts, links)
    cases = _cases(texts, is_long, links)
    wanted = is_long & _first_of_each(mix(cases.astype(np.uint64)) + texts["hash"])
    parts = _sorted_parts(store.folder, _window_starts(texts, wanted), mask)
    stock, repeated = np.zeros(len(marks), bool), np.zeros(len(marks), bool)
    common = _Common(store, texts, cases, mask, _most_rows_of_a_case(links))
    for part in parts:
        common.mark(np.fromfile(part, np.uint64), stock, repeated)
    marks[covered(stock) & (marks == DISTINCTIVE)] = STOCK
    marks[covered(repeated)] = STRUCTURE
    del common, stock, repeated
    marks.tofile(store.folder / "marks")
    _write_index(store.folder, parts, marks, mask)
    return mask


def records_of(entries: Array) -> Array:
    """A key for the row or file that each entry came from."""
    keys: Array = entries["source"] + mix(entries["row"].astype(np.int64).view(np.uint64))
    return keys


def _first_of_each(keys: Array) -> Array:
    first = np.zeros(len(keys), bool)
    first[np.unique(keys, return_index=True)[1]] = True
    return first


def _has_declared_text(texts: Array) -> Array:
    return np.isin(texts["source"], texts["source"][texts["kind"] == TextKind.DECLARED])


def _templates(texts: Array, links: tuple[Array, Array]) -> Array:
    """Cells that recur down an undeclared column. Where the table's texts are declared, fewer rows are proof.

    Rows that share an identifier count once, since one study's report recurs in every question about it.
    """
    cells = np.flatnonzero(texts["kind"] == TextKind.CELL)
    found = np.zeros(len(texts), bool)
    if len(cells):
        which = np.unique((texts["hash"] + texts["source"])[cells], return_inverse=True)[1]
        cases = _cases(texts, np.zeros(len(texts), bool), links)[cells]
        rows = np.bincount(np.unique(which << 32 | cases) >> 32)
        found[cells] = rows[which] >= np.where(_has_declared_text(texts)[cells], STOCK_CASES, TEMPLATE_ROWS)
    return found


def _most_rows_of_a_case(links: tuple[Array, Array]) -> int:
    return int(np.unique(links[1], return_counts=True)[1].max(initial=0))


def _cases(texts: Array, is_long: Array, links: tuple[Array, Array]) -> Array:
    """A number for each text's case. Rows and files that share an identifier or a whole text are one case."""
    own = records_of(texts)
    records, members = np.unique(np.concatenate([own, own[is_long], links[0]]), return_inverse=True)
    ties = np.unique(np.concatenate([texts["hash"][is_long], links[1]]), return_inverse=True)[1]
    of_text, members = members[: len(texts)], members[len(texts) :]
    labels = np.arange(len(records))
    while True:
        lowest = np.full(len(ties), len(records))
        np.minimum.at(lowest, ties, labels[members])
        if (lowest[ties] == labels[members]).all():
            cases: Array = labels[of_text]
            return cases
        np.minimum.at(labels, labels[members], lowest[ties])
        while not ((jumped := labels[labels]) == labels).all():
            labels = jumped


def _window_starts(texts: Array, wanted: Array) -> Array:
    """Which words begin a window that lies inside a wanted text."""
    windows = np.where(wanted, texts["words"].astype(np.int64) - RUN, 0)
    spans = np.column_stack([windows, texts["words"] - windows]).ravel()
    return np.repeat(np.tile([True, False], len(texts)), spans)


def _sorted_parts(folder: Path, starts: Array, mask: int) -> list[Path]:
    """Files of sorted entries, each for one range of hashes."""
    count = int(np.count_nonzero(starts)) // PART_WINDOWS + 1
    parts = [folder / f"part-{number}" for number in range(count)]
    bounds = np.array([(number << 64) // count & ~mask for number in range(1, count)], np.uint64)
    for part in parts:
        part.touch()
    with (folder / "windows").open("rb") as stream:
        for first in range(0, len(starts), PART_WINDOWS):
            positions = np.flatnonzero(starts[first : first + PART_WINDOWS])
            entries = np.fromfile(stream, np.uint64, PART_WINDOWS)[positions]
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


def _group_starts(entries: Array, mask: int) -> Array:
    opens = np.ones(len(entries), bool)
    opens[1:] = entries[1:] ^ entries[:-1] > np.uint64(mask)
    return np.flatnonzero(opens)


class _Common:
    """Finds the windows that many cases share, and those that the stored rows of one file repeat."""

    def __init__(self, store: Store, texts: Array, cases: Array, mask: int, case_rows: int) -> None:
        # Stored rows come without their cases, so a template must recur more often than any one case could.
        self.template_rows = max(TEMPLATE_ROWS, case_rows + 1)
        self.store, self.cases, self.mask = store, cases, mask
        self.starts = np.cumsum(texts["words"], dtype=np.int64) - texts["words"]
        self.is_rows = texts["kind"] == TextKind.ROWS
        self.sources = np.unique(texts["source"], return_inverse=True)[1]
        # Stored rows that also came as declared values would count as one case too many.
        self.counts = ~(self.is_rows & _has_declared_text(texts))

    def mark(self, entries: Array, stock: Array, repeated: Array) -> None:
        firsts = _group_starts(entries, self.mask)
        sizes = np.diff(firsts, append=len(entries))
        large = sizes >= STOCK_CASES
        positions = (entries[np.repeat(large, sizes)] & np.uint64(self.mask)).view(np.int64)
        sizes = sizes[large]
        groups = np.repeat(np.arange(len(sizes)), sizes)
        # An entry holds only part of its hash. A stranger in a group must not become stock by that accident.
        hashes = self.store.mapped("windows")[positions]
        alike = hashes == hashes[np.cumsum(sizes) - sizes // 2 - 1][groups]
        positions, groups = positions[alike], groups[alike]
        texts = np.searchsorted(self.starts, positions, "right") - 1
        pairs = np.sort((groups << 32 | self.cases[texts])[self.counts[texts]])
        cases = np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] >> 32, minlength=len(sizes))
        stock[positions[cases[groups] >= STOCK_CASES]] = True
        rows = self.is_rows[texts]
        _, which, repeats = np.unique(
            groups[rows] << 32 | self.sources[texts[rows]], return_inverse=True, return_counts=True
        )
        repeated[positions[rows][repeats[which] >= self.template_rows]] = True


def _in_each_window(flags: Array) -> Array:
    """How many of the `RUN` words from each word on are flagged."""
    padded = np.concatenate([flags.view(np.uint8), np.zeros(RUN - 1, np.uint8)])
    twos = padded[:-1] + padded[1:]
    fours = twos[:-2] + twos[2:]
    counts: Array = fours[:-8] + fours[4:-4] + fours[8:]
    return counts


def _write_index(folder: Path, parts: list[Path], marks: Array, mask: int) -> None:
    distinctive = marks == DISTINCTIVE
    traits = _in_each_window(distinctive)
    traits[: -RUN + 1] += distinctive[RUN - 1 :] * np.uint8(LAST_IS_DISTINCTIVE)
    is_idle = _in_each_window(marks == STRUCTURE) == RUN
    sieve = empty_sieve(sum(part.stat().st_size // 8 for part in parts) * 3 // 4)
    with (folder / "windows").open("wb") as windows, (folder / "window_traits").open("wb") as window_traits:
        for entries in _consumed(parts):
            positions = (entries & np.uint64(mask)).view(np.int64)
            if is_idle.any():
                entries, positions = entries[~is_idle[positions]], positions[~is_idle[positions]]
            own, firsts = traits[positions], _group_starts(entries, mask)
            windows.write(entries.data)
            window_traits.write(_highest_in_group(own, firsts).data)
            add_to_sieve(sieve, entries[firsts])
    sieve.tofile(folder / "window_sieve")


def _highest_in_group(traits: Array, firsts: Array) -> Array:
    """A search reads the traits of a group's first entry, so that one stands for the most that any of them has."""
    if len(firsts):
        counts = np.maximum.reduceat(traits % LAST_IS_DISTINCTIVE, firsts)
        traits[firsts] = counts | np.bitwise_or.reduceat(traits & LAST_IS_DISTINCTIVE, firsts)
    return traits


def _consumed(parts: list[Path]) -> Iterator[Array]:
    for part in parts:
        yield np.fromfile(part, np.uint64)
        part.unlink()
