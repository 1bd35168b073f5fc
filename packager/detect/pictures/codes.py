"""A SIFT descriptor as 96 bits, which are the same for its mirror image and its negative.

The descriptor is a grid of 4 x 4 histograms of 8 directions. In a basis of cosines down, across and round the
directions, mirroring or inverting the picture only negates some coefficients. Those 96 are zero on average, so their
signs make a code without any training on pictures.
"""

from itertools import product

import numpy as np

from packager.detect.pictures.grid import Array

FEATURE = np.dtype([("key", "<u4"), ("rest", "<u8"), ("x", "u1"), ("y", "u1"), ("size", "u1"), ("angle", "u1")])
"""`key` starts with the steadiest bits, and ends with the pose that was taken out of the others."""
MIRRORED, INVERTED = 1, 2
POSE_BITS = MIRRORED | INVERTED
KEY_BITS = 30

# Each is a frequency down, one across, and a row of _ROUND. The first two tell the pose. The others are, in order,
# those whose signs were steadiest under edits and least alike, on radiographs.
_STEADIEST = [
    (0, 3, 1), (0, 1, 4), (0, 1, 3), (1, 0, 4), (1, 0, 3), (0, 1, 1), (0, 0, 4), (1, 0, 2), (0, 1, 0), (0, 1, 2),
    (0, 2, 2), (2, 3, 1), (0, 2, 4), (0, 0, 2), (2, 0, 2), (1, 1, 3), (2, 1, 2), (0, 3, 3), (0, 0, 6), (1, 0, 6),
    (1, 0, 5), (0, 3, 4), (2, 2, 2), (1, 2, 3),
]  # fmt: skip
_ALONG = np.cos(np.pi / 4 * np.outer(np.arange(4), np.arange(4) + 0.5))
_ROUND = np.cos(
    np.pi / 4 * np.outer([0, 1, 1, 2, 2, 3, 3, 4], np.arange(8)) - np.pi / 2 * np.c_[[0, 0, 1, 0, 1, 0, 1, 0]]
)
_SINES = (2, 4, 6)
_DOUBT = 0.012
"""An edit negates a coefficient with odds that fall by e for each step of this size."""
_DOUBTFUL_BITS = 7


def _signs(down: int, across: int, turn: int) -> list[int]:
    """By pose. A mirror reverses the rows and the directions; an inversion turns the grid by half."""
    mirrored, inverted = (-1) ** (down + (turn in _SINES)), (-1) ** (down + across)
    return [1, mirrored, inverted, mirrored * inverted]


_TERMS = [term for term in dict.fromkeys([*_STEADIEST, *product(range(4), range(4), range(8))]) if -1 in _signs(*term)]
_SIGNS = np.array([_signs(*term) for term in _TERMS], np.float32).T
_BASIS = np.array([np.kron(np.kron(_ALONG[down], _ALONG[across]), _ROUND[turn]) for down, across, turn in _TERMS])
_BASIS /= np.linalg.norm(_BASIS, axis=1, keepdims=True)


def in_each_pose(descriptors: Array) -> Array:
    """Coefficients by descriptor, pose and term."""
    roots = np.sqrt(descriptors / np.maximum(descriptors.sum(axis=1, keepdims=True), 1))
    # Rounded, since the last bits of a product depend on how many threads share it.
    posed: Array = (roots @ _BASIS.T).round(6).astype(np.float32)[:, None] * _SIGNS
    return posed


def usual_poses(posed: Array) -> Array:
    """The pose of each descriptor in which the first two terms are positive."""
    poses: Array = posed[:, :, :2].sum(axis=2).argmax(axis=1)
    return poses


def packed(coefficients: Array, poses: Array) -> tuple[Array, Array]:
    """`key` and `rest`."""
    bits = coefficients[:, 2:] > 0
    keys = np.packbits(bits[:, :KEY_BITS], axis=1).view(">u4")[:, 0] | poses.astype(np.uint32)
    return keys, np.packbits(bits[:, KEY_BITS:], axis=1).view("<u8")[:, 0]


def probes(posed: Array, bits: int, most: int) -> tuple[Array, Array, Array]:
    """The descriptor, the pose and the first `bits` of the keys that the originals most likely have."""
    chances = -np.logaddexp(0, -posed[:, :, :2] / _DOUBT).sum(axis=2)
    sureness = abs(posed[:, 0, 2 : 2 + bits]) / _DOUBT
    chances -= np.logaddexp(0, -sureness).sum(axis=1)[:, None]
    descriptors, poses = np.nonzero(chances > chances.max(axis=1, keepdims=True) - 5)
    values = 1 << np.arange(bits)[::-1]
    keys, chances = ((posed[descriptors, poses, 2 : 2 + bits] > 0) @ values)[:, None], chances[descriptors, poses, None]
    for doubtful in np.argsort(sureness, axis=1, kind="stable")[descriptors, :_DOUBTFUL_BITS].T:
        keys = np.hstack([keys, keys ^ values[doubtful, None]])
        chances = np.hstack([chances, chances - sureness[descriptors, doubtful, None]])
    least = np.partition(chances, -most, axis=None)[-most] if chances.size > most else -np.inf
    rows, columns = np.nonzero(chances >= max(least, -10))
    return descriptors[rows], poses[rows], keys[rows, columns]
