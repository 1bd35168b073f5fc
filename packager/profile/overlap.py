"""Which tables of one schema repeat each other's rows, as `all.jsonl` repeats the splits and a subset its whole."""

from collections.abc import Sequence

import msgspec
import numpy as np
import xxhash

from packager.profile.sections import TableFile, open_rows
from packager.runtime.cache import Cache, memoize
from packager.runtime.workers import Workers

_ENCODER = msgspec.json.Encoder(enc_hook=str, order="sorted")
_SHARE = 4
"""Two files repeat each other where one in so many rows of either is in both. Fewer may be chance."""


def row_digests(items: Sequence[TableFile], workers: Workers, cache: Cache) -> list[bytes]:
    """Eight bytes for each distinct row of each table."""
    return memoize(_all_digests, cache, bool)(items, workers)


def _all_digests(items: Sequence[TableFile], workers: Workers) -> list[bytes]:
    return list(workers.map(_digests, items, label="Comparing tables", size=lambda item: item.size))


def _digests(item: TableFile) -> bytes:
    found = bytearray()
    with open_rows(item) as table:
        for block in table.blocks():
            found += b"".join(map(xxhash.xxh3_64_digest, map(_ENCODER.encode, block.rows())))
    return np.unique(np.frombuffer(found, np.uint64)).tobytes()


def repeating(digests: Sequence[bytes], splits: Sequence[str]) -> list[bool]:
    """Whether each repeats earlier ones of its own split."""
    marks = [False] * len(digests)
    for split in set(splits):
        own = [index for index, name in enumerate(splits) if name == split]
        rows = [np.frombuffer(digests[index], np.uint64) for index in own]
        sizes = np.array([len(one) for one in rows])
        _, first, inverse = np.unique(np.concatenate(rows), return_index=True, return_inverse=True)
        owners = np.repeat(np.arange(len(own)), sizes)[first][inverse]
        for number, held in enumerate(np.split(owners, np.cumsum(sizes)[:-1])):
            earlier, shared = np.unique(held[held < number], return_counts=True)
            is_repeat = _SHARE * shared.sum() >= sizes[number] or (_SHARE * shared >= sizes[earlier]).any()
            marks[own[number]] = bool(len(earlier) and is_repeat)
    return marks
