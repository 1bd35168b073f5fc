"""SIFT features: spots that can be found again in a crop, at another size and at any angle."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from packager.detect.pictures import codes, grid
from packager.detect.pictures.codes import FEATURE
from packager.detect.pictures.grid import Array

SIDE = 160
"""A withheld picture's features are found at this size."""

_KEPT = 192
_PIXELS_FOR_A_SPOT = 100
_SIZE_STEPS = 24
"""To a doubling."""


class Spots(NamedTuple):
    x: Array
    y: Array
    """As shares of the width and the height."""
    size: Array
    """As a share of the side of a square of the picture's area."""
    angle: Array


def resized(picture: Array, size: tuple[int, int]) -> Array:
    import cv2

    result: Array = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return result


def blurred(picture: Array, sigma: float) -> Array:
    import cv2

    width = 2 * int(2.5 * sigma + 0.5) + 1
    result: Array = cv2.GaussianBlur(picture, (width, width), sigma)
    return result


def _found(picture: Array, most: int) -> tuple[Array, Array]:
    """The fields of `Spots` as columns, and the descriptors."""
    import cv2

    # With the same contrast everywhere, soft tissue has as many features as labels do, whatever the window.
    detail = picture - blurred(picture, 4.5)
    even = np.clip(128 + 36 * detail / (blurred(abs(detail), 7) + 0.003), 0, 255).astype(np.uint8)
    points, descriptors = cv2.SIFT.create(most, contrastThreshold=0.02).detectAndCompute(even, None)
    if not points:
        return np.zeros((0, 4)), np.zeros((0, 128), np.float32)
    height, width = picture.shape
    spots = np.array([(*point.pt, point.size, point.angle) for point in points])
    order = np.lexsort(spots.T)
    # SIFT's doubling of the picture has moved each point by a quarter of a pixel already.
    spots = (spots + np.array([0.25, 0.25, 0, 0])) / (width, height, (width * height) ** 0.5, 180 / np.pi)
    return spots[order], descriptors[order]


def to_keep(picture: Array) -> Array:
    """As `FEATURE`."""
    spots, descriptors = _found(resized(picture, grid.size_for(picture.shape[1], picture.shape[0], SIDE)), _KEPT)
    posed = codes.in_each_pose(descriptors)
    poses = codes.usual_poses(posed)
    kept = np.zeros(len(spots), FEATURE)
    kept["key"], kept["rest"] = codes.packed(posed[np.arange(len(poses)), poses], poses)
    kept["x"], kept["y"] = np.rint(spots[:, :2].T * 255).clip(0, 255)
    kept["size"] = np.rint(-np.log2(spots[:, 2]) * _SIZE_STEPS).clip(0, 255)
    kept["angle"] = np.rint(spots[:, 3] * 128 / np.pi) % 256
    return kept


def spots_of(kept: Array) -> Spots:
    return Spots(kept["x"] / 255, kept["y"] / 255, 0.5 ** (kept["size"] / _SIZE_STEPS), kept["angle"] * (np.pi / 128))


def to_seek(picture: Array, views: Sequence[tuple[int, float]]) -> tuple[Spots, Array]:
    """With their coefficients. A view is a side, and a stretch across.

    The less of a withheld picture this one shows, the smaller the side that suits it.
    """
    height, width = picture.shape
    shapes = ((round(width * min(stretch, 1)), round(height / max(stretch, 1)), side) for side, stretch in views)
    sizes = dict.fromkeys(grid.size_for(*shape) for shape in shapes)
    found = [_found(resized(picture, size), max(_KEPT, size[0] * size[1] // _PIXELS_FOR_A_SPOT)) for size in sizes]
    spots, descriptors = map(np.concatenate, zip(*found, strict=True))
    return Spots(*spots.T), codes.in_each_pose(descriptors)
