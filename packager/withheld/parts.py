"""The separate texts in a withheld file that is read as one, such as the reports in an `annotation.json`."""

import re
from itertools import pairwise

from packager.detect.restricted.words import RUN

_MANY = 20
"""Fewer texts in a file are taken for those of one case."""
_MOST = 0.9
_STRETCH = re.compile(rb'(?:[^"\\]++|\\.|"")++', re.DOTALL)
"""What lies between two quotation marks. A block may start inside a string, so either side will do."""
_OPENS_PROSE = re.compile(rb"[^\d\[{<:=\t]{12}.{28}")
_LINE_BYTES = 150
_TAGGED_FIELDS = 12


def lifted(data: bytes, *, are_rows: bool) -> tuple[bytes, list[bytes]]:
    """What is left of the data, and its many long strings or long lines of prose, if it has them."""
    if len(data) < _MANY * 2 * RUN:
        return data, []
    if are_rows:
        spans = [found.span() for found in _STRETCH.finditer(data) if _is_prose(found[0])]
        if len(spans) >= _MANY:
            edges = [0, *(edge for span in spans for edge in span), len(data)]
            stretches = [data[start:end] for start, end in pairwise(edges)]
            return b"".join(stretches[::2]), stretches[1::2]
    if _MANY <= data.count(b"\n") <= len(data) // _LINE_BYTES:
        lines = data.splitlines()
        if sum(bool(_OPENS_PROSE.match(line)) for line in lines) >= _MOST * len(lines):
            return b"", lines
    return data, []


def _is_prose(stretch: bytes) -> bool:
    """Indented JSON has as many spaces between its strings."""
    return stretch.count(b" ") >= RUN - 1 and sum(map(bytes.isalpha, stretch.split(None, 2 * RUN))) >= RUN // 2


def untagged(data: bytes) -> bytes:
    """The words of a text that has one on each line, beside its tags. Empty for any other text."""
    widths = [len(line.split()) for line in data[len(data) // 2 :][:400].splitlines()[1:-1] if line.strip()]
    width = max(widths, key=widths.count, default=0)
    if not 2 <= width <= _TAGGED_FIELDS or 2 * widths.count(width) <= len(widths):
        return b""
    rows = [fields for line in data.splitlines() if (fields := line.split()) and not line.startswith(b"# ")]
    if len(alike := [fields for fields in rows if len(fields) == width]) < max(RUN, _MOST * len(rows)):
        return b""
    return next((b" ".join(column) for column in zip(*alike, strict=True) if _are_words(column)), b"")


def _are_words(column: tuple[bytes, ...]) -> bool:
    """Tags are few, and the names of files or settings are not plain letters."""
    words = [word for word in column if word.isalpha() or not word.isascii()]
    return 2 * len(words) > len(column) and len(set(words)) ** 2 > 4 * len(words)
