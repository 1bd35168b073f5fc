"""The passage rule: how much shared wording points to one withheld case."""

from collections.abc import Collection, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from packager.detect.restricted.alignment import Piece, runs_of
from packager.detect.restricted.store import DISTINCTIVE, STRUCTURE
from packager.detect.restricted.words import RUN, Array

PHRASE = 4
"""Words in a phrase. A phrase that one case alone has is *telling*."""
STOCK_CASES = 5
"""A phrase that fewer cases share is *rare*."""
FEW_CASES = 20
"""So few may all be quoting one text."""
FORM = 255
"""In place of a number of cases: so many of its family have the phrase that it is a heading or an instruction."""
PROSE = 0
"""The bar of a text that is not formulaic."""
PROSE_BAR = 6
"""The telling phrases that all of such a text needs."""
RARE_IN_A_RUN = 3
FEW_RUN, STOCK_RUN = 24, 40
"""Words in a row that warn, where few cases share them and where many do."""

_TELLING_SENTENCE = 5
_LONGEST_FORM = 300
_MOST_DIFFERENCES = 3
"""Each word that differs raises the bar by half, so a part of a text needs two and a half times what all of it does."""
_ODD = np.array([0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F], np.uint64)


class Verdict(IntEnum):
    NONE = 0
    SHARED = 1
    LEAK = 2


class Withheld(NamedTuple):
    """One withheld text, word by word."""

    words: Sequence[bytes]
    marks: Array
    sharers: Array
    """How many cases have the phrase that starts at each word."""
    bar: int
    is_filled_in: bool


class Weighed(NamedTuple):
    verdict: Verdict
    words: int
    telling: int
    is_whole: bool


def phrases(hashes: Array) -> Array:
    """The hash of the phrase that starts at each word but the last few."""
    twos = hashes[:-1] * _ODD[0]
    twos += hashes[1:]
    fours: Array = twos[:-2] * _ODD[1]
    fours += twos[2:]
    return fours


def windows(of_phrases: Array) -> Array:
    """The hash of the `RUN` words that start at each word but the last few."""
    found: Array = of_phrases[: -2 * PHRASE] * _ODD[2]
    found += of_phrases[PHRASE:-PHRASE]
    found *= _ODD[2]
    found += of_phrases[2 * PHRASE :]
    return found


def checks(hashes: Array) -> Array:
    """A byte for each word, which tells most pairs of words apart."""
    return (hashes >> np.uint64(56)).astype(np.uint8)


def bar_for(cases: float) -> int:
    """The telling phrases that a whole formulaic text needs. Among few cases, a common phrase seems telling."""
    return int(np.clip(round(50 / cases ** (1 / 3)), 3, 12))


def weighed(pieces: Sequence[Piece], text: Withheld, inserted: int) -> Weighed:
    """`inserted` words of the same trade stand between the pieces, as in another report on the same template."""
    first, stop = min(piece.theirs for piece in pieces), max(piece.theirs_stop for piece in pieces)
    shared = 0
    for piece in pieces:
        shared |= (1 << piece.size) - 1 << piece.theirs - first
    counted = shared & ~_bits(text.marks[first:stop], STRUCTURE)
    pairs = counted & counted >> 1
    telling = (pairs & pairs >> 2 & _bits(text.sharers[first:stop], 1)).bit_count()
    words = counted.bit_count()
    # Of a text that is mostly markup, the few words are its program's, and having them all is no sign.
    is_most = words >= RUN - 1 and len(text.words) < _LONGEST_FORM + 2 * words
    is_wording = is_most and 2 * text.marks.tobytes().count(STRUCTURE) < len(text.words)
    missing = _missing(text, shared << first, words) if is_wording else len(text.words)
    is_whole = missing <= _slack(words)
    bar = (text.bar or PROSE_BAR) * (1 + min(missing + inserted, _MOST_DIFFERENCES) / 2)
    runs = list(runs_of(pieces))
    if text.is_filled_in and not missing and not inserted and len(runs) == 1:
        return Weighed(Verdict.LEAK, words, telling, is_whole)
    by_run = max(_by_run(text, *run) for run in runs)
    # An interrupted run may be one row's question and another's answer, so it needs telling phrases as well.
    unbroken = (_by_run(text, piece.theirs, piece.theirs_stop) for piece in pieces)
    if telling >= bar or (by_run is Verdict.LEAK and (telling >= PROSE_BAR or Verdict.LEAK in unbroken)):
        return Weighed(Verdict.LEAK, words, telling, is_whole)
    # A few cells of a row, each from a short list, are whole by chance when other cells stand between them.
    is_quoted = is_whole and (text.bar != PROSE or len(pieces) == 1 or words >= FEW_RUN)
    return Weighed(Verdict(is_quoted or by_run is Verdict.SHARED), words, telling, is_whole)


def may_be_whole(text: Withheld, absent: Collection[bytes]) -> bool:
    """Whether a quotation without these words could be whole, or have a lower bar than a part has."""
    most = max(_slack(len(text.words)), _MOST_DIFFERENCES - 1) + len(text.words) - _own_words(text).bit_count()
    return sum(not _is_list_number(word) for word in absent) <= most


def _bits(values: Array, value: int) -> int:
    """A bit for each byte that has this value, the first one lowest. For one text, NumPy's calls cost far more."""
    return int(values.tobytes().translate(_as_digits(value))[::-1] or b"0", 2)


@cache
def _as_digits(value: int) -> bytes:
    return bytes(b"01"[code == value] for code in range(256))


def _own_words(text: Withheld) -> int:
    form, others = _bits(text.sharers, FORM), _bits(text.marks, STRUCTURE)
    for step in range(PHRASE):
        others |= form << step
    return (1 << len(text.marks)) - 1 & ~others


def _slack(words: int) -> int:
    return 1 + words // 30


def _is_list_number(word: bytes) -> bool:
    return len(word) == 1 and word.isdigit()


def _missing(text: Withheld, shared: int, words: int) -> int:
    """The words of the text that are not shared, apart from its structure, its form and the numbers of a list.

    They are counted only until more would make no difference.
    """
    absent, count, enough = _own_words(text) & ~shared, 0, max(_slack(words) + 1, _MOST_DIFFERENCES)
    while absent and count < enough:
        at = absent.bit_length() - 1
        count += not _is_list_number(text.words[at])
        absent ^= 1 << at
    return count


def _by_run(text: Withheld, first: int, stop: int) -> Verdict:
    if stop - first < RUN:
        return Verdict.NONE
    marks, sharers = text.marks[first:stop].tobytes(), text.sharers[first : stop - PHRASE + 1].tobytes()
    if text.bar != PROSE:
        if sharers.count(1) >= _TELLING_SENTENCE:
            return Verdict.SHARED
    elif marks.count(DISTINCTIVE) >= RUN and sum(map(sharers.count, range(STOCK_CASES))) >= RARE_IN_A_RUN:
        return Verdict.LEAK
    length = len(marks) - marks.count(STRUCTURE)
    return Verdict(length >= (FEW_RUN if min(sharers) <= FEW_CASES else STOCK_RUN))
