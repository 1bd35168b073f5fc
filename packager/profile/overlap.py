"""Which tables of one schema repeat each other's rows, as `all.jsonl` repeats the splits and a subset its whole."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

import msgspec
import numpy as np
import xxhash

from packager.profile.sections import TableFile, open_rows
from packager.runtime.cache import Cache, memoize
from packager.runtime.workers import Workers

_ENCODER = msgspec.json.Encoder(enc_hook=str, order="sorted")
_SAMPLE_ROWS = 200
_FEWEST_SPACES = 3
_SHARE = 4
"""Two files repeat each other where one in so many rows of either is in both. Fewer may be chance."""


class Digests(NamedTuple):
    """Eight bytes for each distinct value."""

    rows: bytes
    questions: bytes
    """Of the first column of sentences that tells the rows apart, or else of the rows."""


def row_digests(items: Sequence[TableFile], workers: Workers, cache: Cache) -> list[Digests]:
    return memoize(_all_digests, cache, bool)(items, workers)


def _all_digests(items: Sequence[TableFile], workers: Workers) -> list[Digests]:
    return list(workers.map(_digests, items, label="Comparing tables", size=lambda item: item.size))


def _digests(item: TableFile) -> Digests:
    whole, questions = bytearray(), bytearray()
    with open_rows(item) as table:
        rows = (row for _, row in table.rows())
        first = list(islice(rows, _SAMPLE_ROWS))
        column = next((name for name in first[0] if _are_questions([row.get(name) for row in first])), None)
        for row in chain(first, rows):
            whole += xxhash.xxh3_64_digest(_ENCODER.encode(row))
            if column is not None:
                questions += xxhash.xxh3_64_digest(_ENCODER.encode(row.get(column)))
    return Digests(*(np.unique(np.frombuffer(own, np.uint64)).tobytes() for own in (whole, questions or whole)))


def _are_questions(values: Sequence[object]) -> bool:
    sentences = {value for value in values if isinstance(value, str) and value.count(" ") >= _FEWEST_SPACES}
    return 10 * len(sentences) >= 9 * max(len(values), 2)


def repeating(units: Sequence[Sequence[bytes]]) -> list[bool]:
    """Whether each repeats earlier ones. A unit is the digests of some files that belong together."""
    rows = [np.unique(np.frombuffer(b"".join(unit), np.uint64)) for unit in units]
    sizes = np.array([len(own) for own in rows])
    _, first, inverse = np.unique(np.concatenate(rows), return_index=True, return_inverse=True)
    owners = np.repeat(np.arange(len(units)), sizes)[first][inverse]
    marks = []
    for number, held in enumerate(np.split(owners, np.cumsum(sizes)[:-1])):
        earlier, shared = np.unique(held[held < number], return_counts=True)
        marks.append(bool(_SHARE * shared.sum() >= sizes[number] or (_SHARE * shared >= sizes[earlier]).any()))
    return marks
