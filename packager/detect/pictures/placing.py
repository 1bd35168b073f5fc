"""From features to places: the withheld pictures whose features lie in a shipped one as they do in their own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from packager.detect.pictures import codes, features
from packager.detect.pictures.codes import INVERTED, MIRRORED, POSE_BITS
from packager.detect.pictures.features import Spots
from packager.detect.pictures.files import IndexFiles
from packager.detect.pictures.grid import Array

_FARTHEST = 24
"""Of a code's 94 bits."""
_PAIRS_FOR_A_SPOT = 6
_PROBES_AT_ONCE = 512
_PROBES_FOR_A_FIT = 192
_MOST_PAIRS = 64
_CELLS = 12
"""A label has many features in one place, so each cell of a grid with this side votes once."""


class Placing(NamedTuple):
    row: int
    inverted: bool
    frame: Array
    """3 x 3. Takes the withheld picture's unit square into the shipped one's."""
    support: float


class _Pairs(NamedTuple):
    spots: Array
    """Of the shipped picture, by number."""
    postings: Array
    poses: Array
    weights: Array


def placings(files: IndexFiles, spots: Spots, posed: Array, aspect: float, probes: int) -> list[Placing]:
    """Best first."""
    if not len(posed):
        return []
    pairs = _pairs(files, posed, probes)
    groups, members = np.unique(pairs.postings["row"].astype(np.int64) << 2 | pairs.poses, return_inverse=True)
    votes = np.bincount(members, pairs.weights) * (np.bincount(members) > 1)
    found = []
    for group in np.argsort(-votes, kind="stable")[: min(probes // _PROBES_FOR_A_FIT, np.count_nonzero(votes))]:
        own = np.flatnonzero(members == group)
        own = own[np.argsort(-pairs.weights[own], kind="stable")[:_MOST_PAIRS]]
        row, pose = divmod(int(groups[group]), 4)
        theirs, ours = features.spots_of(pairs.postings[own]), Spots(*(field[pairs.spots[own]] for field in spots))
        aspects = (float(files.records["aspect"][row]), aspect)
        found += [
            Placing(row, bool(pose & INVERTED), *fit) for fit in _fit(theirs, ours, pairs.weights[own], pose, aspects)
        ]
    return sorted(found, key=lambda placing: -placing.support)


def _pairs(files: IndexFiles, posed: Array, probes: int) -> _Pairs:
    """Each spot with the few withheld features whose codes are nearest to its own."""
    spots, poses, keys = codes.probes(posed, files.key_bits, probes)
    our_keys, our_rests = codes.packed(posed[spots, poses], poses)
    order, parts = np.argsort(keys, kind="stable"), []
    for some in np.array_split(order, len(order) // _PROBES_AT_ONCE + 1):
        postings, counts = files.postings(keys[some])
        distances = np.bitwise_count(postings["rest"] ^ np.repeat(our_rests[some], counts))
        close = np.flatnonzero(distances <= _FARTHEST - 2)
        postings, probe = postings.take(close), some[np.searchsorted(np.cumsum(counts), close, "right")]
        unlike = postings["key"] ^ our_keys[probe]
        distances = distances[close] + np.bitwise_count(unlike >> 2)
        near = distances <= _FARTHEST
        parts.append((spots[probe[near]], postings[near], unlike[near] & POSE_BITS, distances[near]))
    spots, postings, poses, distances = map(np.concatenate, zip(*parts, strict=True))
    likenesses = np.exp((_FARTHEST - distances.astype(float)) / 3)
    # A feature that many withheld pictures have says little of each.
    weights = np.log1p(likenesses) * np.sqrt(likenesses / np.bincount(spots, likenesses)[spots])
    order = np.lexsort((distances, spots))
    best = order[np.arange(len(order)) - np.searchsorted(spots[order], spots[order]) < _PAIRS_FOR_A_SPOT]
    return _Pairs(spots[best], postings[best], poses[best], weights[best])


def _fit(
    theirs: Spots, ours: Spots, weights: Array, pose: int, aspects: tuple[float, float]
) -> Iterator[tuple[Array, float]]:
    """As RANSAC, but every pair is tried and none is drawn, since one pair tells a shift, a size and an angle."""
    mirror = -1 if pose & MIRRORED else 1
    their_units, our_units = (
        np.diag([aspects[0] ** 0.5, mirror / aspects[0] ** 0.5, 1]),
        np.diag([aspects[1] ** 0.5, 1 / aspects[1] ** 0.5, 1]),
    )
    before = theirs.x * their_units[0, 0] + 1j * theirs.y * their_units[1, 1]
    after = ours.x * our_units[0, 0] + 1j * ours.y * our_units[1, 1]
    turns = ours.size / theirs.size * np.exp(1j * (ours.angle - mirror * theirs.angle + np.pi * bool(pose & INVERTED)))
    reach = turns[:, None] * (before - before[:, None])
    # The slack grows with the distance, which allows for another aspect ratio.
    agree = abs(after - after[:, None] - reach) < 0.25 * abs(reach) + 0.015 * abs(turns[:, None])
    agree &= abs(turns / turns[:, None] - 1) < 0.4
    chosen = agree[(agree * weights).sum(axis=1).argmax()]
    if np.count_nonzero(chosen) < 2:
        return
    turn = np.average(turns[chosen], weights=weights[chosen])
    sources = np.stack([before.real, before.imag, np.ones(len(before))], axis=1)
    trust = weights * chosen
    for _ in range(3):
        # Where the points are few or in a line, their own sizes and angles settle the rest.
        rows = np.vstack([sources * trust[:, None], 0.1 * trust.max() * np.eye(2, 3)])
        terms = np.linalg.lstsq(rows, np.append(after * trust, 0.1 * trust.max() * turn * np.array([1, 1j])))[0]
        misses = abs(sources @ terms - after) / (0.015 * abs(turn))
        trust = weights * (abs(turns / turn - 1) < 0.5) / (1 + misses**2) + 1e-9
    cells = (theirs.x * _CELLS).astype(int) * (_CELLS + 1) + (theirs.y * _CELLS).astype(int)
    votes = np.zeros((_CELLS + 1) ** 2)
    np.maximum.at(votes, cells, trust)
    if np.count_nonzero(np.unique(cells[misses < 1.5])) >= 2:
        yield np.linalg.inv(our_units) @ np.stack([terms.real, terms.imag, [0, 0, 1]]) @ their_units, float(votes.sum())
