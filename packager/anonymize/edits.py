"""A stretch of bytes and what takes its place."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    new: bytes


def applied(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Of edits that overlap, the one that starts first wins, and then the longer."""
    parts, at = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if edit.start >= at:
            parts += [data[at : edit.start], edit.new]
            at = edit.end
    return b"".join([*parts, data[at:]])
