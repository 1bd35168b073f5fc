"""Finds files that are written into text as Python shows bytes, which is how pandas saves them in a CSV file."""

import re
import warnings
from collections.abc import Iterator

from packager.formats.blocks import Block, Locate
from packager.formats.pieces import BLOCK_BYTES
from packager.formats.source import Nested, Source

# How PNG, JPEG, gzip, zip, TIFF, NumPy and DICOM start. In JSON each backslash is doubled.
_OPENING = re.compile(
    rb"""b(?P<quote>['"])"?(?=(?:PK|II\*)?(?P<slash>\\\\?)x"""
    rb"(?:89PNG|ff(?P=slash)xd8|1f(?P=slash)x8b|03(?P=slash)x04|93NUMPY|00(?:(?P=slash)x00){127}DICM|00(?P=slash)x08))"
)
_BODY = {quote: re.compile(rb"(?:[^\\%b\r\n]++|\\x[0-9a-f]{2}|\\[^x\r\n])*+" % quote) for quote in (b"'", b'"')}
_SHORTEST = 256
"""Code spells out a format's magic, and a printed table shows little more."""


def literal_files(source: Source, block: Block, locate: Locate) -> Iterator[Nested]:
    if b"\\" not in block.data or b"\\x" not in block.data:
        return
    for found in _OPENING.finditer(block.data):
        if block.lead <= found.start() < block.end:
            literal = _Literal(source, block.offset + found.end(), found["quote"], in_json=len(found["slash"]) == 2)
            if len(literal.body(_SHORTEST * 2)[0]) >= _SHORTEST:
                location = ", ".join(filter(None, (locate(found.start()), "bytes literal")))
                yield Nested(literal.chunks(), location=location, is_excerpt=True)


class _Literal:
    def __init__(self, source: Source, start: int, quote: bytes, *, in_json: bool) -> None:
        self._source, self._start, self._pattern, self._in_json = source, start, _BODY[quote], in_json

    def body(self, size: int) -> tuple[bytes, bool]:
        """As much as `size` stored bytes hold, and whether that is all."""
        data = self._source.exactly(self._start, min(size, self._source.size - self._start))
        is_last = len(data) < size
        if self._in_json:
            data = re.sub(rb'\\([\\"/])', rb"\1", data)
        elif self._source.reader == "csv":
            data = data.replace(b'""', b'"')
        end = self._pattern.match(data).end()  # type: ignore[union-attr]
        return data[:end], is_last or end < len(data) - 4

    def chunks(self) -> Iterator[bytes]:
        size = BLOCK_BYTES // 16
        while not (read := self.body(size))[1]:
            size *= 4
        with warnings.catch_warnings(action="ignore"):  # an escape that Python does not know stays as it is
            data = read[0].decode("unicode-escape", "replace").encode("latin-1", "replace")
        yield data
