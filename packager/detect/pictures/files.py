"""The index on disk: a record and a small copy of each picture, and all their features in the order of their keys."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from packager.detect.pictures.codes import FEATURE
from packager.detect.pictures.grid import Array
from packager.detect.pictures.perceptual_hash import HASH_WORDS

RECORD = np.dtype(
    [
        ("hash", "<u8", HASH_WORDS),
        ("content_hash", "<u8", HASH_WORDS),  # without the margins; zero if there are none
        ("content", "u1", 4),
        ("aspect", "<f4"),  # width over height
        ("copy_bytes", "<u4"),
        ("features", "<u2"),
        ("drawing", "u1"),  # mostly flat, as a chart or a mask is
    ]
)
"""A print is this record, then its features, then its small copy."""
POSTING = np.dtype([*FEATURE.descr, ("row", "<u4")])

_RECORDS, _COPIES, _POSTINGS, _BUCKETS = (f"picture_{name}" for name in ("records", "copies", "postings", "buckets"))
_BUCKET = 64
"""Postings, on average. The more there are in all, the more bits of a key tell its bucket."""
_LONGEST_READ = 16 * _BUCKET
"""A fuller bucket holds what many pictures share, such as a label."""
_PRINTS_AT_ONCE = 1500
_BYTES_FOR_A_PILE = 1 << 24
"""Of prints. Their features are sorted a pile at a time."""


def write_index(prints: Path) -> None:
    """Takes prints that lie end to end apart, into files beside theirs, which it removes. Memory stays bounded."""
    folder = prints.parent
    pile_bits = (prints.stat().st_size // _BYTES_FOR_A_PILE).bit_length()
    piles = [folder / f"pile_{number}" for number in range(1 << pile_bits)]
    with (
        prints.open("rb") as stream,
        (folder / _RECORDS).open("wb") as records,
        (folder / _COPIES).open("wb") as copies,
    ):
        for postings in _taken_apart(stream, records, copies):
            postings, starts = _sorted(postings, pile_bits)
            for pile, (start, end) in zip(piles, pairwise(starts), strict=True):
                with pile.open("ab") as waiting:
                    waiting.write(postings[start:end].tobytes())
    prints.unlink()
    piles = [pile for pile in piles if pile.exists()]
    bits = max(
        pile_bits, (sum(pile.stat().st_size for pile in piles) // POSTING.itemsize // (2 * _BUCKET)).bit_length()
    )
    counts = np.zeros(1 << bits, np.int64)
    with (folder / _POSTINGS).open("wb") as joined:
        for pile in piles:
            postings, starts = _sorted(np.fromfile(pile, POSTING), bits)
            counts += np.diff(starts)
            joined.write(postings.tobytes())
            pile.unlink()
    np.concatenate([[0], np.cumsum(counts)]).astype("<i8").tofile(folder / _BUCKETS)


def _taken_apart(prints: BinaryIO, records: BinaryIO, copies: BinaryIO) -> Iterator[Array]:
    first_row = 0
    while True:
        features: list[bytes] = []
        while len(features) < _PRINTS_AT_ONCE and (head := prints.read(RECORD.itemsize)):
            (record,) = np.frombuffer(head, RECORD)
            records.write(head)
            features.append(prints.read(int(record["features"]) * FEATURE.itemsize))
            copies.write(prints.read(int(record["copy_bytes"])))
        if not features:
            return
        counts = [len(own) // FEATURE.itemsize for own in features]
        postings = np.zeros(sum(counts), POSTING)
        postings[list(FEATURE.names or ())] = np.frombuffer(b"".join(features), FEATURE)
        postings["row"] = first_row + np.repeat(np.arange(len(counts)), counts)
        first_row += len(counts)
        yield postings


def _sorted(postings: Array, bits: int) -> tuple[Array, Array]:
    """By the first bits of their keys, and with where each value of those starts."""
    keys = postings["key"].astype(np.int64) >> 32 - bits
    order = np.argsort(keys.astype(np.min_scalar_type(1 << bits)), kind="stable")
    return postings.take(order), np.concatenate([[0], np.cumsum(np.bincount(keys, minlength=1 << bits))])


class IndexFiles:
    """The large files are read in pieces and never mapped, since mapped pages count as a process's memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.records = np.fromfile(folder / _RECORDS, RECORD)
        self._copy_ends = np.cumsum(self.records["copy_bytes"], dtype=np.int64)
        self._buckets = np.fromfile(folder / _BUCKETS, "<i8")
        self.key_bits = (len(self._buckets) - 1).bit_length() - 1

    def copy(self, row: int) -> bytes:
        size = int(self.records["copy_bytes"][row])
        with (self._folder / _COPIES).open("rb", buffering=0) as stream:
            stream.seek(int(self._copy_ends[row]) - size)
            return stream.read(size)

    def postings(self, keys: Array) -> tuple[Array, Array]:
        """Those of each key's bucket, end to end, and how many each gave."""
        starts = self._buckets[keys]
        counts = np.minimum(self._buckets[keys + 1] - starts, _LONGEST_READ)
        spans = zip((starts * POSTING.itemsize).tolist(), (counts * POSTING.itemsize).tolist(), strict=True)
        parts, last = [], (0, 0)
        with (self._folder / _POSTINGS).open("rb", buffering=0) as stream:
            part = b""
            for span in spans:
                if span != last:
                    stream.seek(span[0])
                    part, last = stream.read(span[1]), span
                parts.append(part)
        return np.frombuffer(b"".join(parts), POSTING), counts
