"""The words of a withheld file that belong to its format, and that unrelated files of that format share."""

import re

import numpy as np

from packager.detect.restricted.words import RUN, Array, Words, covered

_KEYS_AND_TAGS = re.compile(
    rb'"[^"\\\n]{1,60}"\s{0,3}:(?=\s*(?:["\[{\d-]|true|false|null|NaN))'
    rb"|<\?xml[^<>]{0,200}>|<!DOCTYPE[^<>]{0,300}>|</?[A-Za-z][\w:.-]{0,60}(?=[\s/>])"
    rb"""| (?:xmlns|xsi)[\w:.-]{0,60}=(?:"[^"<>]{0,400}"|'[^'<>]{0,400}')"""
    rb"""| [A-Za-z][\w:.-]{0,60}=(?:"[^"<> ]{0,200}"|(?=["']))"""
    rb'|\{(?:\s*+[a-z-]++ ?:[^{};"]{1,60}+;?){1,30}+\s*\}|https?://[^\s"<>]{1,200}'
    rb"|\.[a-z][\w .:#>,-]{0,100}+(?=\{\s*+[a-z-]++ ?:)"
    rb"|MATLAB \d\.\d MAT-file[^\n]{0,100}"
)
_CELL_EDGE = re.compile(rb'["\t|\x1e]|[,;](?! )')
_LITERALS = Words(b"true false null none nan inf yes no e").hashes
_MOST_NUMBERS = 8
_SHORT_CELL = 4


def structural(words: Words, in_rows: Array) -> Array:
    """Keys, tags, styles, addresses, lists of numbers and, where `in_rows` says so, headers and short cells."""
    offsets = words.offsets(words.starts)
    found = _in_lists_of_numbers(words)
    if any(mark in words.data for mark in (b'":', b'" :', b"<", b"=", b"{", b"://", b"MAT-file")):
        edges = [edge for key in _KEYS_AND_TAGS.finditer(words.data) for edge in key.span()]
        found |= np.searchsorted(edges, offsets, "right") % 2 == 1
    if in_rows.any():
        cells = np.searchsorted([edge.start() for edge in _CELL_EDGE.finditer(words.data)], offsets, "right")
        found |= in_rows & (np.bincount(cells)[cells] < _SHORT_CELL)
    return found


def _in_lists_of_numbers(words: Words) -> Array:
    """Short numbers come in the same order by chance, as labels and counts do."""
    first_letters = np.frombuffer(words.letters, np.uint8)[words.starts]
    numbers = ((first_letters <= ord("9")) & (words.sizes <= 4)) | np.isin(words.hashes, _LITERALS)
    totals = np.concatenate([[0], np.cumsum(numbers)])
    dense = np.zeros(len(words), bool)
    dense[: max(0, len(words) - RUN + 1)] = totals[RUN:] - totals[:-RUN] > _MOST_NUMBERS
    marked: Array = covered(dense) & numbers
    return marked
