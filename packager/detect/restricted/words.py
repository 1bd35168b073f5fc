"""Splits text into words and hashes them, in any script, with no loop over the words.

Withheld text and shipped text go through the same code, so case, accents and punctuation drop out of both alike.
"""

import unicodedata
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from packager.detect.folding import FILLER, LATIN_1_LETTERS, plain

Array = NDArray[Any]

RUN = 12
"""Words in the shortest passage."""
BREAK = b"\x1e"
"""A word of its own between unrelated texts, which no withheld text holds."""

_SPACE, _FILLER = 32, FILLER[0]
_LETTERS = bytes(
    code if code >= 0x80 or code == BREAK[0] else ord(chr(code).lower()) if chr(code).isalnum() else _SPACE
    for code in range(256)
)
# A byte outside any UTF-8 sequence is also read as the Latin letter that it is in most legacy code pages.
_STRAY = np.frombuffer(bytes(_LETTERS[code] if code < 0x80 else _SPACE for code in LATIN_1_LETTERS[:-1]) + FILLER, "u1")
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HASHED_BYTES = 96
_PADDING = b" " * 8

_ONE_SIGN_A_WORD = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "YI ")
_WITHOUT_SPACES = ("THAI", "LAO ", "KHMER", "MYANMAR")


@cache
def _spelling(code: int) -> tuple[int, ...]:
    """Four bytes that replace a character, then whether a word starts at it, and whether one ends after it."""
    character = chr(code)
    kept = (c if unicodedata.category(c)[0] in "LM" or c.isdecimal() else " " for c in plain(character).decode())
    spelt = "".join(kept).encode().lower()
    name = unicodedata.name(character, "")
    alone = name.startswith(_ONE_SIGN_A_WORD)
    # Without a dictionary, one letter in four opens a word: the same letters wherever the text is quoted.
    opens = alone or (name.startswith(_WITHOUT_SPACES) and character.isalpha() and code % 4 == 0)
    return (*spelt.ljust(4, FILLER)[:4], opens, alone)


def _respelt(letters: bytes) -> tuple[Array, Array]:
    """The bytes with each character folded in place, and the offsets at which a space must be put in."""
    data = np.frombuffer(letters + _PADDING, np.uint8).copy()
    high = np.flatnonzero(data >= 0x80)
    leads = high[(data[high] >= 0xC2) & (data[high] <= 0xF4)]
    codes = data[leads].astype(np.int64)
    sizes = 2 + (codes >= 0xE0) + (codes >= 0xF0)
    codes &= 0x7F >> sizes
    valid = np.ones(len(leads), bool)
    for step in (1, 2, 3):
        following, used = data[leads + step], sizes > step
        valid &= ~used | (following & 0xC0 == 0x80)
        codes = np.where(used, codes << 6 | following & 0x3F, codes)
    valid &= (codes >= np.array([0, 0, 0x80, 0x800, 0x10000])[sizes]) & (codes < 0x110000)
    leads, sizes = leads[valid], sizes[valid]
    distinct, which = np.unique(codes[valid], return_inverse=True)
    spellings = np.array([_spelling(code) for code in distinct.tolist()], np.uint8).reshape(-1, 6)[which]
    data[high] = _STRAY[data[high]]
    for step in range(4):
        used = sizes > step
        data[leads[used] + step] = spellings[used, step]
    cuts = np.concatenate([leads[spellings[:, 4] > 0], (leads + sizes)[spellings[:, 5] > 0]])
    return data[: len(letters)], np.sort(cuts)


class Words:
    def __init__(self, data: bytes) -> None:
        self.data = data
        letters = data.translate(_LETTERS)
        self._respelt: tuple[Array, Array] | None = None
        if not data.isascii():
            self._respelt = _respelt(letters)
            letters = np.insert(self._respelt[0], self._respelt[1], _SPACE).tobytes().replace(FILLER, b"")
        self.letters = b"".join((b" ", letters, _PADDING))
        """The folded words, between spaces."""
        inside = np.frombuffer(self.letters, np.uint8) != _SPACE
        edges = np.flatnonzero(inside[1:] != inside[:-1])
        self.starts = edges[0::2] + 1
        self.sizes = edges[1::2] - edges[0::2]
        self.hashes = self._hashes()

    def __len__(self) -> int:
        return len(self.starts)

    def _hashes(self) -> Array:
        eights = np.ndarray((len(self.letters) - 7,), "<u8", self.letters, strides=(1,))
        hashes: Array = eights[self.starts]
        hashes &= _MASKS.take(self.sizes, mode="clip")
        mix(hashes)
        longer = np.flatnonzero(self.sizes > 8)
        for offset in range(8, _HASHED_BYTES, 8):
            if not len(longer):
                break
            left = self.sizes[longer] - offset
            hashes[longer] = mix(
                hashes[longer] + (eights[self.starts[longer] + offset] & _MASKS.take(left, mode="clip"))
            )
            longer = longer[left > 8]
        if len(longer):
            hashes[longer] = mix(hashes[longer] + eights[self.starts[longer] + self.sizes[longer] - 8])
        return hashes

    def spelt(self, first: int, stop: int) -> list[bytes]:
        return self.letters[self.starts[first] : self.starts[stop - 1] + self.sizes[stop - 1]].split()

    def offsets(self, positions: Array) -> Array:
        """Where in `data` these bytes of `letters` came from."""
        found: Array = positions - 1 if self._respelt is None else self._origins[positions - 1]
        return found

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Where in `data` these words stand."""
        start, end = int(self.starts[first]) - 1, int(self.starts[stop - 1] + self.sizes[stop - 1]) - 1
        return (start, end) if self._respelt is None else (int(self._origins[start]), int(self._origins[end]))

    @cached_property
    def _origins(self) -> Array:
        assert self._respelt is not None
        data, cuts = self._respelt
        origins = np.insert(np.arange(len(data), dtype=np.int32), cuts, cuts)
        return np.append(origins[np.insert(data, cuts, _SPACE) != _FILLER], len(data))

    @cached_property
    def breaks(self) -> Array:
        """The indexes of the words that stand between texts."""
        return np.flatnonzero(np.frombuffer(self.letters, np.uint8)[self.starts] == BREAK[0])

    def totals(self) -> tuple[Array, Array, Array]:
        """For texts that each end in a break: the first word, the number of words, and one hash of them all."""
        firsts = np.concatenate([[0], self.breaks[:-1] + 1])
        counts = self.breaks - firsts
        terms = self.hashes * weights(np.arange(len(self)) - np.repeat(firsts, counts + 1))
        terms[self.breaks] = 0
        return firsts, counts, np.add.reduceat(terms, firsts)


def covered(windows: Array, width: int = RUN) -> Array:
    """Which words lie in a marked window, given a mark at each window's first word."""
    marked, reach = windows.copy(), 1
    while step := min(reach, width - reach):
        marked[step:] |= marked[:-step].copy()
        reach += step
    return marked


def filled(flags: Array, width: int) -> Array:
    """Which words begin `width` flagged ones in a row."""
    found, reach = flags.copy(), 1
    while step := min(reach, width - reach):
        found[:-step] &= found[step:].copy()
        found[-step:] = False
        reach += step
    return found


def mix(values: Array) -> Array:
    """Scrambles 64-bit numbers in place, one to one."""
    values *= _ODD
    values ^= values >> np.uint64(29)
    return values


def weights(places: Array) -> Array:
    """What the hash of the word at each place in a text is multiplied by."""
    return mix(mix(places.astype(np.uint64) + np.uint64(1))) | np.uint64(1)


def as_bytes(text: str) -> bytes:
    """Bytes that a table's reader could not decode come back as they were stored."""
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "replace")
