"""The quick JSON parser and the thorough one give the same cells."""

import io

import pytest

from packager import formats
from packager.formats.pieces import Cells, ReadOptions


@pytest.mark.parametrize(
    ("row", "values"),
    [
        (b'{"id": "a:1"}', ["a:1"]),
        (b'{"id": "a1", "id": "b2"}', ["a1", "b2"]),
        (b'{"id": "a1", "id": "b\\u003a2"}', ["a1", "b:2"]),
        (b'{"id": 123456789012345678901234567890}', ["123456789012345678901234567890"]),
        (b'{"id": "a1", "score": NaN}', ["a1"]),
    ],
)
def test_no_value_is_lost_or_rounded(row, values):
    pieces = formats.read(io.BytesIO(row + b"\n"), "rows.jsonl", ReadOptions(columns=frozenset({"id"})))
    assert [value for piece in pieces if isinstance(piece, Cells) for value in piece.values] == values
