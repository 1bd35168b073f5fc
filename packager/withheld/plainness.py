"""Which identifiers are too plain to search for everywhere: any text holds `17`, `left` or `q12`."""

import re
from collections.abc import Sequence

import numpy as np

from packager.detect.restricted.words import Array, Words

PLACEHOLDERS = frozenset({
    "nan", "none", "null", "n/a", "na", "<na>", "#n/a", "unknown", "missing", "undefined", "not available", "redacted",
    "anonymous",
})  # fmt: skip

_ENOUGH_ALONE = 8
"""Letters without a digit, or digits without a letter."""
_ENOUGH_MIXED, _ENOUGH_WITH_DIGITS, _DIGITS = 7, 5, 3
_SHORT_NUMBER = range(6, _ENOUGH_ALONE)
_EVERYDAY_NUMBER = re.compile(r"\d{4}\D\d\d?\D\d\d?|\d\d?\D\d\d?\D\d{4}|0*[1-9]\d?0{4,}|0+\d?")


def too_plain(values: Sequence[str], words: Words, firsts: Array) -> Array:
    """For the values of one column, split into words with a break after each."""
    letters = np.frombuffer(words.letters, np.uint8)
    digits = np.add.reduceat((letters >= ord("0")) & (letters <= ord("9")), words.starts[firsts], dtype=np.int32)
    signs = np.add.reduceat(words.sizes, firsts) - 1
    mixed = np.where(digits >= _DIGITS, _ENOUGH_WITH_DIGITS, _ENOUGH_MIXED)
    plain: Array = signs < np.where((digits == 0) | (digits == signs), _ENOUGH_ALONE, mixed)
    numbers = np.flatnonzero((digits == signs) & (signs >= _SHORT_NUMBER.start)).tolist()
    for length in _SHORT_NUMBER:
        short = [index for index in numbers if len(values[index]) == length and values[index].isdecimal()]
        if short and _are_scattered({int(values[index]) for index in short}, length):
            plain[short] = False
    plain[[index for index in numbers if _EVERYDAY_NUMBER.fullmatch(values[index])]] = True
    return plain


def are_searchable(numbers: Array) -> Array:
    """For the numbers of one column's ids, without their prefixes and zeros: which mean something in any text."""
    found: Array = numbers >= 10 ** (_ENOUGH_ALONE - 1)
    for length in _SHORT_NUMBER:
        short = (numbers >= 10 ** (length - 1)) & (numbers < 10**length)
        found |= short & _are_scattered(set(numbers[short].tolist()), length)
    round_ones = [lead * 10**zeros for lead in range(1, 100) for zeros in range(4, 17)]
    found &= ~np.isin(numbers, np.array(round_ones, np.uint64))
    return found


def _are_scattered(numbers: set[int], length: int) -> bool:
    """So few, and so far apart, that another number of their length is hardly ever one of them."""
    counted_up = len(numbers) > 1 and np.median(np.diff(sorted(numbers))) < 10
    return len(numbers) * 1000 <= 10**length and not counted_up
