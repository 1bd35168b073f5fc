"""Reads down the fields of text that has one word to a record: CoNLL, `word/TAG`, tokens in JSON, XML or a table."""

import numpy as np

from packager.detect.restricted.words import Array, Words, covered, filled, mix

_COMMON_WORDS, _COMMON_BITS = 256, 16
_LONE_IN_A_ROW = 4
_AROUND = 256
_MOST_FIELDS = 24


def _bytes_in(chosen: bytes) -> Array:
    return np.isin(np.arange(256), list(chosen))


_LOWER = _bytes_in(bytes(range(ord("a"), ord("z") + 1)) + bytes(range(128, 256)))
_ENDS_PROSE = _LOWER | _bytes_in(b".,;")
_OPENS, _NAMES, _JOINS = _bytes_in(b"\n\r()[]{}<>"), _bytes_in(b":="), _bytes_in(b"-'.")
_TAGS, _SEPARATES = _bytes_in(b"/|_"), _bytes_in(b"\t ,;|")


def common_words(sample: Words) -> Array:
    """A table that marks the commonest words of a sample, numbers aside."""
    counts = np.bincount(_slots(sample.hashes[_are_words(sample, sample.starts)]), minlength=1 << _COMMON_BITS)
    common = np.zeros(len(counts), bool)
    common[np.argsort(-counts, kind="stable")[:_COMMON_WORDS]] = True
    return common & (counts > 0)


def among(common: Array, words: Words) -> Array:
    found: Array = common.take(_slots(words.hashes))
    return found


def _are_words(words: Words, starts: Array) -> Array:
    return np.frombuffer(words.letters, np.uint8)[starts] > ord("9")


def _slots(hashes: Array) -> Array:
    return (hashes >> np.uint64(64 - _COMMON_BITS)).view(np.int64)


def down_the_fields(words: Words, is_common: Array) -> Array:
    """The indexes of words, field by field, wherever common words stand alone. Most text has none."""
    data = np.frombuffer(words.data, np.uint8)
    near = _near_lone_words(words, data, np.flatnonzero(is_common))
    if not len(near):
        return near
    fields = np.unique(_fields(words, data, near), return_inverse=True)[1]
    # A field of tags or keys repeats a few words, and one of numbers has no common word.
    marked = is_common[near] & _are_words(words, words.starts[near])
    distinct = np.unique(fields[marked] << _COMMON_BITS | _slots(words.hashes[near[marked]])) >> _COMMON_BITS
    kept = np.flatnonzero((np.bincount(distinct, minlength=len(near)) >= _LONE_IN_A_ROW - 1)[fields])
    chosen = np.concatenate([words.breaks, near[kept]])
    places = np.concatenate([np.full(len(words.breaks), -1), fields[kept]])
    order: Array = chosen[np.lexsort((places, np.searchsorted(words.breaks, chosen, "right")))]
    return order if len(kept) else kept


def _are_lone(words: Words, data: Array, indexes: Array) -> Array:
    """In prose, a word follows another or comes before another."""
    starts = words.starts[indexes]
    before, after = words.offsets(starts), words.offsets(starts + words.sizes[indexes])
    last, following = data.take(before - 1, mode="clip"), data.take(after, mode="clip")
    follows = (last > 127) | (last == 32) & _ENDS_PROSE.take(data.take(before - 2, mode="clip"))
    precedes = (following > 127) | (following == 32) & _LOWER.take(data.take(after + 1, mode="clip"))
    lone: Array = ~(follows | precedes)
    return lone


def _near_lone_words(words: Words, data: Array, common: Array) -> Array:
    # Of those in a row one is at every fourth place, so that in prose the others need no look.
    probed = np.zeros(len(common) + _LONE_IN_A_ROW, bool)
    probed[: len(common) : _LONE_IN_A_ROW] = _are_lone(words, data, common[::_LONE_IN_A_ROW])
    if not probed.any():
        return np.zeros(0, np.intp)
    around = np.flatnonzero(covered(probed, 2 * _LONE_IN_A_ROW - 1)[_LONE_IN_A_ROW - 1 : -1])
    lone = np.zeros(len(common), bool)
    lone[around] = _are_lone(words, data, common[around])
    firsts = np.flatnonzero(filled(lone, _LONE_IN_A_ROW))
    first, second, third = (words.hashes[common[firsts + step]] for step in range(3))
    firsts = firsts[(first != second) & (second != third) & (first != third)]
    firsts = firsts[_are_words(words, words.starts[common[firsts]])]
    if not len(firsts):
        return np.zeros(0, np.intp)
    marked = np.zeros(len(words) // _AROUND + 3, bool)
    for step in range(3):
        marked[common[firsts] // _AROUND + step] = True
    is_near = np.repeat(marked[1:], _AROUND)[: len(words)]
    is_near[words.breaks] = False
    return np.flatnonzero(is_near)


def _fields(words: Words, data: Array, near: Array) -> Array:
    """A key for each word's field: the sign before it, and the name before it or its number in the record."""
    starts, ends = words.offsets(words.starts[near]), words.offsets(words.starts[near] + words.sizes[near])
    signs, gaps = data.take(starts - 1, mode="clip"), starts - np.roll(ends, 1)
    signs[starts == 0] = ord("\n")

    def in_gap(kind: Array) -> Array:
        found = np.zeros(len(near) + 1, bool)
        found[np.searchsorted(starts, np.flatnonzero(kind.take(data)))] = True
        return found[:-1]

    is_joined, is_named, is_spaced = (gaps == 1) & _JOINS[signs], in_gap(_NAMES), signs == 32
    is_joined[0] = False
    own = np.flatnonzero(~is_joined)
    signs, is_named, is_spaced = signs[own], is_named[own], is_spaced[own]
    is_tagged = np.roll((gaps[own] == 1) & _TAGS[signs], -1)
    opens = in_gap(_OPENS)[own] | np.roll(is_named, -1) | is_spaced & is_tagged
    # In a long line of `word TAG`, nothing but the letter case parts the records.
    records, is_lower = np.cumsum(opens), _LOWER[data[ends[own] - 1]]
    opens |= (np.bincount(records)[records] > _MOST_FIELDS) & is_spaced & is_lower & ~np.roll(is_lower, 1)
    # A field of nothing but punctuation has no word, and must be counted all the same.
    skips = (gaps[own] > 2) & _SEPARATES[signs] & (data.take(starts[own] - 2, mode="clip") != 32)
    numbers = np.cumsum(skips + 1)
    numbers -= np.maximum.accumulate(numbers * opens)
    places = np.where(is_named & ~opens, words.hashes[near[own - 1]], numbers.view(np.uint64))
    keys: Array = (mix(places) + signs)[np.cumsum(~is_joined) - 1]
    return keys
