"""The two pictures of a match for the private report, each with what they share outlined."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

from packager.detect.pictures import grid
from packager.detect.pictures.grid import Array
from packager.detect.pictures.index import Match

_SIDE = 512
_OUTLINE = (255, 176, 0)


def marked(match: Match, shipped: Image.Image, withheld: Image.Image) -> tuple[bytes, bytes]:
    """As small JPEGs."""
    corners = shared_corners(match)
    return _outlined(shipped, corners), _outlined(withheld, _moved(np.linalg.inv(match.frame), corners))


def shared_corners(match: Match) -> Array:
    """Of the region that the two have in common, as shares of the shipped picture's width and height."""
    import cv2

    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    # OpenCV's tolerances suit pixels, and not shares.
    outlines = ((_moved(frame, square) * _SIDE).astype(np.float32) for frame in (match.frame, grid.onto(match.part)))
    result: Array = cv2.intersectConvexConvex(next(outlines), next(outlines))[1].reshape(-1, 2) / _SIDE
    return result


def _moved(frame: Array, points: Array) -> Array:
    moved: Array = points @ frame[:2, :2].T + frame[:2, 2]
    return moved


def _outlined(image: Image.Image, corners: Array) -> bytes:
    small = grid.opaque(image).copy()
    small.thumbnail((_SIDE, _SIDE))
    if small.mode == "F":
        small = Image.fromarray((grid.tones_of(small) * 255).astype(np.uint8))
    small = small.convert("RGB")
    points = (corners * small.size).clip(0, np.subtract(small.size, 1)).ravel().tolist()
    ImageDraw.Draw(shared := Image.new("L", small.size, 130)).polygon(points, 255)
    small = Image.composite(small, Image.new("RGB", small.size), shared)
    ImageDraw.Draw(small).polygon(points, outline=_OUTLINE, width=max(2, max(small.size) // 100))
    small.save(encoded := BytesIO(), "JPEG", quality=80, subsampling=0)
    return encoded.getvalue()
