"""A hash of a picture's whole frame, which finds it where it is too small or too smooth to have features."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from packager.detect.pictures import grid
from packager.detect.pictures.grid import SIDE, Array

HASH_WORDS = 4

_FREQUENCIES = 16
_COSINES = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(SIDE) + 0.5) / SIDE).astype(np.float32)
_FAINTEST_DETAIL = 0.0015
"""As a share of the range of brightness. Rounding to 8 bits leaves less."""
_LEAST_DETAILED_SHARE = 0.15
_LEAST_AGREEMENT = 58
"""Of a hash's 128 bits above chance."""

# What each combination of inversion, flip down and flip across does to the sign of each word of a hash.
_POSES = [(tone, down, across) for tone in (1, -1) for down in (1, -1) for across in (1, -1)]
_POSE_SIGNS = np.array([(tone, tone * across, tone * down, tone * down * across) for tone, down, across in _POSES])


class Near(NamedTuple):
    agreement: int
    entry: int
    inverted: bool
    pose: Array
    """Takes the unit square of what was hashed to that of the cells."""


def is_plain(cells: Array) -> bool:
    return bool(np.mean(abs(grid.detail(cells)) > _FAINTEST_DETAIL) < _LEAST_DETAILED_SHARE)


def hashes(cells: Array) -> Array:
    """The signs of the lowest cosine frequencies, of the grid and of its transpose.

    A word holds the frequencies of one parity, down and across. A flip negates the odd frequencies along its
    axis and an inversion negates all, so either leaves a word whole or complements it: one comparison covers them all.
    """
    cells = grid.levelled(cells)
    signs = _COSINES @ (cells - cells.mean()) @ _COSINES.T > 0
    half = _FREQUENCIES // 2
    by_parity = np.stack([signs, signs.T]).reshape(2, half, 2, half, 2).transpose(0, 2, 4, 1, 3)
    return np.packbits(by_parity.reshape(2, -1), axis=1).view("<u8")


def nearest(known: Array, cells: Array, most: int) -> Iterator[Near]:
    """The best for the cells, and for their transpose. `known` has a row for each word and a column for each entry."""
    for transposed, words in enumerate(hashes(cells)):
        # No pose agrees better than each word taken at its best.
        bound = np.zeros(known.shape[1], np.uint8)
        for column, word in zip(known, words, strict=True):
            bound += abs(np.bitwise_count(column ^ word).view(np.int8) - 32).view(np.uint8)
        near = np.flatnonzero(bound >= max(_LEAST_AGREEMENT, int(bound.max()) - 32))
        near = near[np.argsort(~bound[near], kind="stable")[: 16 * most]]
        by_pose = _POSE_SIGNS @ (32 - np.bitwise_count(known[:, near] ^ words[:, None]).astype(int))
        agreement = by_pose.max(axis=0)
        for at in np.argsort(-agreement, kind="stable")[: min(most, np.count_nonzero(agreement >= _LEAST_AGREEMENT))]:
            tone, down, across = _POSES[by_pose[:, at].argmax()]
            pose = np.array([[across, 0, across < 0], [0, down, down < 0], [0, 0, 1]], float)
            yield Near(int(agreement[at]), int(near[at]), tone < 0, pose[[1, 0, 2]] if transposed else pose)
