"""Finds the number of an identifier in another dress: padded, prefixed, bare, in thousands or as a float."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from packager.detect.restricted.spelling import cleaned
from packager.detect.restricted.words import Array

SHORTEST = 6
"""Digits, without leading zeros. A shorter number is looked for in columns only."""
_LONGEST = 18
_POWERS = 10 ** np.arange(_LONGEST, dtype=np.uint64)
_BEFORE = re.compile(rb"(?<![A-Za-z0-9])[A-Za-z]{0,20}\Z")
_AFTER = re.compile(rb"(?:[A-Za-z]{1,12}[0-9]{0,2})?(?![A-Za-z0-9]|\.[0-9]*[1-9][0-9]*(?![\w.]*[A-Za-z]{2}))")
_HEXADECIMAL = re.compile(rb"[0-9a-f]+")
_FIRST_GROUP = re.compile(rb"(?<![\w.,])(?<![0-9][ '])[1-9][0-9]{0,2}\Z")
# Each pattern starts with its mark. One group after a dot or a space is too often none.
_GROUPS = [
    (mark, re.compile(rb"%b(?<=[0-9]%b)[0-9]{3}(?:%b[0-9]{3}){%d,4}(?!\w|[.,][0-9]|%b[0-9])" % (m, m, m, least, m)))
    for mark, least in ((b",", 0), (b"'", 0), (b"{,}", 0), (b"\xc2\xa0", 0), (b"\xe2\x80\xaf", 0), (b".", 1), (b" ", 1))
    for m in [re.escape(mark)]
]
_EXPONENT = re.compile(rb"\+(?<=[0-9][eE]\+)(?:0[5-9]|1[0-7])(?![0-9])")
_MANTISSA = re.compile(rb"(?<![\w.])[1-9]\.[0-9]{5,18}[eE]\Z")


class Written(NamedTuple):
    at: int
    """The first place of its number among the known ones."""
    start: int
    end: int
    before: str = ""
    after: str = ""
    """The letters of its token on either side."""


def written_numbers(data: bytes, known: Array, *, in_rows: bool) -> Iterator[Written]:
    """Where the text has one of the sorted `known` numbers."""
    edges = np.flatnonzero(np.diff(np.frombuffer(b" " + data, np.uint8) - np.uint8(48) < 10, append=False))
    starts, ends = edges[0::2], edges[1::2]
    yield from _in_digits(data, starts + 2, ends + 2, known)
    for number, start, end in (*_in_thousands(data, starts, ends, in_rows), *_with_exponents(data)):
        if known.take(at := int(known.searchsorted(np.uint64(number))), mode="clip") == number:
            yield Written(at, start, end)


def _in_digits(data: bytes, starts: Array, ends: Array, known: Array) -> Iterator[Written]:
    """The runs of digits lie between `starts` and `ends`, once two spaces are put before the text."""
    codes = np.frombuffer(b"  " + data, np.uint8)
    digits = codes - np.uint8(48)
    is_fraction = (codes[starts - 1] == ord(".")) & (digits[starts - 2] < 10)
    wanted = (ends - starts >= SHORTEST) & ~is_fraction
    starts, ends = starts[wanted], ends[wanted]
    numbers = np.zeros(len(starts), np.uint64)
    for place in range(min(_LONGEST, int((ends - starts).max(initial=0)))):
        numbers += digits.take(ends - 1 - place, mode="clip") * (ends - place > starts) * _POWERS[place]
    places = known.searchsorted(numbers)
    hits = known.take(places, mode="clip") == numbers
    for at, start, end in zip(
        places[hits].tolist(), (starts[hits] - 2).tolist(), (ends[hits] - 2).tolist(), strict=True
    ):
        before, after = _BEFORE.search(data, max(0, start - 21), start), _AFTER.match(data, end)
        if not (before and after) or len(data[start:end].lstrip(b"0")) > _LONGEST:
            continue
        # A hash has long runs of digits by chance.
        if not (after[0] and _HEXADECIMAL.fullmatch(data, before.start(), after.end())):
            yield Written(at, before.start(), after.end(), before[0].decode().lower(), after[0].decode())


def _in_thousands(data: bytes, starts: Array, ends: Array, in_rows: bool) -> Iterator[tuple[int, int, int]]:
    """Only the gaps before three digits are tried, since a text is full of spaces and commas."""
    before_group = np.flatnonzero(ends[1:] - starts[1:] == 3)
    gaps, widths = ends[before_group], starts[before_group + 1] - ends[before_group]
    signs = np.frombuffer(data, np.uint8)[gaps]
    for mark, pattern in _GROUPS if len(gaps) else ():
        reached = 0
        for gap in gaps[(signs == mark[0]) & (widths == len(mark))].tolist():
            if gap < reached or not (rest := pattern.match(data, gap)):
                continue
            reached = rest.end()
            first = _FIRST_GROUP.search(data, max(0, rest.start() - 3), rest.start())
            # Among rows, a comma or a space outside quotes parts two cells.
            if first and not (in_rows and mark in b", " and data[first.start() - 1 : first.start()] not in b'"\t;'):
                yield int(first[0] + rest[0].replace(mark, b"")), first.start(), rest.end()


def _with_exponents(data: bytes) -> Iterator[tuple[int, int, int]]:
    for exponent in _EXPONENT.finditer(data):
        if first := _MANTISSA.search(data, max(0, exponent.start() - 21), exponent.start()):
            digits = cleaned((first[0] + exponent[0]).decode())
            if digits.isdigit():
                yield int(digits), first.start(), exponent.end()
