"""The fingerprints of what was withheld, as flat files that every worker maps into memory."""

import hashlib
import json
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from packager.detect.restricted.words import Array, as_bytes, mix

SOURCE = np.dtype([("key", "u8"), ("asset", "u4"), ("size", "u4")])
"""A withheld file or member. `size` is the length of its path, and the paths lie end to end in the same order."""
_PLACE = [("source", "u8"), ("row", "i4"), ("column", "u2")]
"""`row` is 0 for a whole file, and negative where it only counts a column's values."""
IDENTIFIER = np.dtype(
    [("hash", "u8"), ("anchor", "u8"), ("start", "u8"), *_PLACE, ("size", "u2"), ("words", "u1"), ("anchor_at", "u1")]
)
"""The anchor is the longest word, by which candidates are found. `words` is 0 for one too plain to search for."""
TEXT = np.dtype([("hash", "u8"), *_PLACE, ("words", "u4"), ("size", "u4"), ("original_size", "u4"), ("kind", "u1")])
NUMBER = np.dtype([("value", "u8"), ("entry", "u4"), ("is_searched", "?"), ("is_short", "?"), ("initial", "u1")])
"""The number in an identifier. One that is not searched for in all text is still looked for in columns."""
KEPT_NUMBER = np.dtype([("value", "u8"), ("column", "u8"), ("is_prefixed", "?")])
DIGEST = np.dtype([("key", "u8"), ("entry", "u4")])
"""The key stands for the first digits of an identifier's hash."""
PROFILE = np.dtype([("bar", "u1"), ("seeds", "u2"), ("telling", "u2"), ("is_filled_in", "?")])
"""Of a text: the telling phrases that a whole quotation needs; how many of its phrases are indexed, and telling;
and whether it is a filled-in form, which only its choice of common phrases tells from the others."""
COPY = np.dtype([("key", "u8"), ("sha256", "V32"), ("source", "u8")])

TYPES: dict[str, Any] = {
    "sources": SOURCE, "source_paths": "u1",
    "copies": COPY, "copy_keys": "u8",
    "prints": "u1", "print_sources": "u8",
    "identifiers": IDENTIFIER, "identifier_hashes": "u8", "identifier_texts": "u1", "anchor_sieve": "u1",
    "numbers": NUMBER, "number_values": "u8", "digests": DIGEST, "digest_keys": "u8", "digest_sieve": "u1",
    "kept": "u8", "kept_numbers": KEPT_NUMBER,
    "texts": TEXT, "profiles": PROFILE, "originals": "u1", "letters": "u1", "common_words": "?",
    "marks": "u1", "sharers": "u1", "word_checks": "u1",
    "phrases": "u8", "phrase_sieve": "u1", "windows": "u8", "window_sieve": "u1",
    # Only while the index is being built:
    "name_links": np.dtype([("hash", "u8"), ("source", "u8")]),
}  # fmt: skip

DISTINCTIVE, STOCK, STRUCTURE = 0, 1, 2
"""The mark of a withheld word. Structure is a file's keys, tags and lists of numbers, which count for nothing."""

_KEYS_FOR_DIRECTORY, _MOST_DIRECTORY_BITS = 500, 20


class Column(NamedTuple):
    asset: int
    name: str
    """Empty for what comes from no declared column."""


class Origin(NamedTuple):
    asset: str
    place: str


def key_of(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(as_bytes("\0".join(map(str, parts))), digest_size=8).digest(), "little")


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._arrays: dict[str, Array] = {}

    def mapped(self, name: str) -> Array:
        """Every file exists, if only empty, so that a store that was removed can never read as a clean one."""
        file = self.folder / name
        return np.memmap(file, TYPES[name], "r") if file.stat().st_size else np.zeros(0, TYPES[name])

    def read(self, name: str, start: int, stop: int) -> bytes:
        """For a few bytes here and there. A mapping would bring their neighbours into the process's memory."""
        with (self.folder / name).open("rb") as stream:
            stream.seek(start)
            return stream.read(stop - start)

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            self._arrays[name] = np.asarray(self.mapped(name))
        return self._arrays[name]

    @cached_property
    def about(self) -> dict[str, Any]:
        about: dict[str, Any] = json.loads((self.folder / "about.json").read_bytes())
        return about

    @cached_property
    def columns(self) -> list[Column]:
        return [Column(*entry) for entry in self.about["columns"]]

    @cached_property
    def _sources(self) -> tuple[Array, Array, Array]:
        sources = self["sources"]
        order = np.argsort(sources["key"], kind="stable")
        return sources["key"][order], order, np.cumsum(sources["size"], dtype=np.int64)

    def identifier(self, entry: int) -> bytes:
        start, size = int(self["identifiers"][entry]["start"]), int(self["identifiers"][entry]["size"])
        return self["identifier_texts"][start : start + size].tobytes()

    def origin(self, source: np.uint64, row: int = 0, column: str = "") -> Origin:
        keys, order, ends = self._sources
        index = order[np.searchsorted(keys, source)]
        entry = self["sources"][index]
        parts = [self["source_paths"][ends[index] - entry["size"] : ends[index]].tobytes().decode(errors="replace")]
        parts += [f"row {row}" if row > 0 else f"value {-row}"] * bool(row) + [f"column {column}"] * bool(column)
        return Origin(self.about["assets"][entry["asset"]], ", ".join(parts))


def empty_sieve(keys: int) -> Array:
    """Each key sets three bits in one 32-bit cell. With a cell a key, about one stranger in 500 gets through."""
    return np.zeros(1 << min(max((keys * 4).bit_length(), 13), 27), np.uint8)


def _cells_and_bits(sieve: Array, hashes: Array) -> tuple[Array, Array]:
    places = (hashes >> np.uint64(62 - len(sieve).bit_length())).view(np.int64)
    bits = places.astype(np.uint32)
    bits &= 31
    places >>= 5
    return places, bits


def _further_bits(hashes: Array) -> Array:
    """From the high bits alone, since the index keeps a position in the others."""
    mixed = (mix(hashes >> np.uint64(30)) >> np.uint64(54)).astype(np.uint32)
    further: Array = np.uint32(1) << (mixed & 31) | np.uint32(1) << (mixed >> 5)
    return further


def add_to_sieve(sieve: Array, hashes: Array) -> None:
    if len(hashes := np.sort(hashes)):
        cells, bits = _cells_and_bits(sieve, hashes)
        firsts = np.flatnonzero(np.diff(cells, prepend=-1))
        sieve.view("<u4")[cells[firsts]] |= np.bitwise_or.reduceat(np.uint32(1) << bits | _further_bits(hashes), firsts)


def sifted(sieve: Array, hashes: Array) -> Array:
    """The indexes of the hashes that may be among those added."""
    cells, bits = _cells_and_bits(sieve, hashes)
    found = sieve.view("<u4").take(cells)
    passed = np.flatnonzero((found >> bits).astype(np.uint8) << 7 != 0)
    further = _further_bits(hashes[passed])
    indexes: Array = passed[found[passed] & further == further]
    return indexes


class Directory:
    """For sorted hashes. Their leading bits say where to look, so that a key waits for memory twice and no more."""

    def __init__(self, ordered: Array) -> None:
        self.ordered = ordered
        self._bits = min(max(1, len(ordered).bit_length() - 2), _MOST_DIRECTORY_BITS)

    @cached_property
    def _starts(self) -> tuple[Array, int]:
        """Of each run of equal leading bits, and the length of the longest."""
        starts = self.ordered.searchsorted(np.arange(1 << self._bits, dtype=np.uint64) << np.uint64(64 - self._bits))
        return starts, int(np.diff(starts, append=len(self.ordered)).max())

    def first_places(self, keys: Array) -> Array:
        """As `np.searchsorted`."""
        if len(keys) < _KEYS_FOR_DIRECTORY or not len(self.ordered):
            return self.ordered.searchsorted(keys)
        starts, longest = self._starts
        places: Array = starts.take((keys >> np.uint64(64 - self._bits)).view(np.int64))
        for power in reversed(range(longest.bit_length())):
            places += (self.ordered.take(places + ((1 << power) - 1), mode="clip") < keys).astype(np.intp) << power
        return places.clip(max=len(self.ordered))
