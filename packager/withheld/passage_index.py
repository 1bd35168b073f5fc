"""Sorts the phrases of the withheld texts, has them counted, and keeps the rare ones for searching."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from packager.detect.restricted.evidence import PHRASE
from packager.detect.restricted.seeds import MOST_PLACES
from packager.detect.restricted.store import Store, add_to_sieve, empty_sieve
from packager.detect.restricted.tagged import common_words
from packager.detect.restricted.words import RUN, Array, Words, mix
from packager.withheld.cases import cases_of, template_repeats, templates
from packager.withheld.sharing import Sharing, consumed, positions_of
from packager.withheld.wording import SEED, Wording

PART_PHRASES = 1 << 20
"""Phrases that are sorted at once. The others wait on disk."""

_STRETCHES, _STRETCH_BYTES = 256, 2048


def index_passages(store: Store, links: tuple[Array, Array]) -> int:
    """`links` pairs each row or file with its identifiers. Returns the mask of an entry's position."""
    texts = np.array(store.mapped("texts"))
    total = int(texts["words"].sum(dtype=np.int64))
    mask = (1 << total.bit_length()) - 1
    is_long = (texts["words"] > RUN) & ~templates(texts, links)
    cases = cases_of(texts, is_long, links)
    wanted = _first_of_each(mix(cases.astype(np.uint64)) + texts["hash"], texts["kind"], is_long)
    starts = _phrase_starts(texts, wanted)
    parts = _sorted_parts(store.folder, starts, mask)
    sharing = Sharing(texts, wanted, cases, starts, mask, template_repeats(links))
    sharing.count(parts)
    wording = Wording(store.folder, texts, sharing.sharers, sharing.flags, links)
    anchors = wording.write(np.where(wanted, cases, -1), mask)
    anchors.sort()
    _write_table(store.folder / "windows", store.folder / "window_sieve", [anchors], len(anchors), mask)
    rare = (entries[sharing.flags[positions_of(entries, mask)] == SEED] for entries in consumed(parts))
    _write_table(store.folder / "phrases", store.folder / "phrase_sieve", rare, wording.seeds, mask)
    common_words(_sample(store.mapped("letters"))).tofile(store.folder / "common_words")
    return mask


def _sample(letters: Array) -> Words:
    """Stretches from all over the withheld texts."""
    step = max(_STRETCH_BYTES, len(letters) // _STRETCHES)
    return Words(b" ".join(letters[at : at + _STRETCH_BYTES].tobytes() for at in range(0, len(letters), step)))


def _first_of_each(keys: Array, kinds: Array, among: Array) -> Array:
    """Of equal texts, the one from a declared column if there is any."""
    order, first = np.flatnonzero(among)[np.argsort(kinds[among], kind="stable")], np.zeros(len(keys), bool)
    first[order[np.unique(keys[order], return_index=True)[1]]] = True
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


def _write_table(file: Path, sieve_file: Path, parts: Iterable[Array], most: int, mask: int) -> None:
    sieve = empty_sieve(most * 3 // 4)
    with file.open("wb") as stream:
        for entries in parts:
            is_kept = np.ones(len(entries), bool)
            is_kept[MOST_PLACES:] = entries[MOST_PLACES:] ^ entries[:-MOST_PLACES] > np.uint64(mask)
            stream.write((kept := entries[is_kept]).data)
            add_to_sieve(sieve, kept)
    sieve.tofile(sieve_file)
