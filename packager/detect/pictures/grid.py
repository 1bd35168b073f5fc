"""Pictures as small arrays of brightness, whatever their size, shape and depth."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of a picture's width and height."""

SIDE = 32
SMALLEST_SIDE = 24
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)

_STEPS = np.arange(SIDE + 1, dtype=np.float32) / SIDE


def opaque(image: Image.Image) -> Image.Image:
    """As `L`, `F` or `RGB`, on white where it is transparent."""
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversions clip deep pictures.
        values = np.asarray(image, np.float32)
        return Image.fromarray(np.nan_to_num(values, posinf=0, neginf=0) if image.mode == "F" else values)
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    if image.mode == "LAB":
        return image.getchannel("L")
    return image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB")


def size_for(width: int, height: int, side: float) -> tuple[int, int]:
    """Of the same shape, and with the area of a square of this side at most."""
    scale = min(1, side / (width * height) ** 0.5)
    return max(round(width * scale), min(width, SMALLEST_SIDE)), max(round(height * scale), min(height, SMALLEST_SIDE))


def shrunk(image: Image.Image, side: int) -> Image.Image:
    size = size_for(*image.size, side)
    return image if size == image.size else image.resize(size, Image.Resampling.HAMMING, reducing_gap=2)


def brightness(image: Image.Image) -> Array:
    """From 0 to 1."""
    values = np.asarray(image if image.mode == "F" else image.convert("F"))
    low, high = float(values.min()), float(values.max())
    # A few levels of an 8-bit picture are noise, and must not be stretched into detail.
    scaled: Array = (values - low) / max(high - low, 1e-30 if image.mode == "F" else 24)
    return scaled


def tones_of(image: Image.Image) -> Array:
    """As `brightness`, but one bright marker in a deep picture does not flatten the rest."""
    return levelled(brightness(image)) if image.mode == "F" else brightness(image)


def sample(picture: Array, box: Box) -> Array:
    """The box as a square grid."""
    rows, columns = _shares(box[1], box[3], picture.shape[0]), _shares(box[0], box[2], picture.shape[1])
    grid: Array = rows @ picture @ columns.T
    return grid


@lru_cache(maxsize=64)
def _shares(start: float, end: float, pixels: int) -> Array:
    """How much of each cell each pixel covers."""
    width = (end - start) * pixels / SIDE
    bounds = np.arange(pixels + 1, dtype=np.float32)
    bounds[0], bounds[-1] = -np.inf, np.inf
    starts = (start + (end - start) * _STEPS[:-1, None]) * pixels
    covered = np.minimum(np.maximum((bounds - starts) / width, 0), 1)
    shares: Array = covered[:, 1:] - covered[:, :-1]
    return shares


def levelled(grid: Array) -> Array:
    """Halfway to a flat histogram, from 0 to 1: windowing then matters little, and noise is still small."""
    ordered = np.sort(grid, axis=None)
    anchors = ordered[np.arange(17) * (ordered.size - 1) // 16]
    rises = np.diff(anchors)
    steps = np.concatenate([[0], np.cumsum(np.sqrt(rises))])
    result: Array = np.interp(grid, anchors, steps / max(steps[-1], 1e-9)).astype(np.float32)
    return result


def _blur_matrix(sigma: float) -> Array:
    offsets = np.arange(SIDE)[:, None] - np.arange(SIDE)
    weights = np.exp(-0.5 * (offsets / sigma) ** 2) * (abs(offsets) <= 2.5 * sigma)
    matrix: Array = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return matrix


_NEAR = _blur_matrix(0.8)
# At an edge, a one-sided mean would turn every slope into detail.
_NEAR[[0, -1]] = np.eye(SIDE)[[0, -1]]


def detail(grid: Array) -> Array:
    """What is left without the broad shapes that pictures of one kind share."""
    result: Array = grid - _NEAR @ grid @ _NEAR.T
    return result


def content_box(picture: Array) -> Box:
    """What is left without margins of one tone."""

    def along(axis: int) -> tuple[float, float]:
        busy = np.flatnonzero(picture.max(axis=axis) - picture.min(axis=axis) > 0.06)
        length = picture.shape[1 - axis]
        return (busy[0] / length, (busy[-1] + 1) / length) if len(busy) >= 8 else (0.0, 1.0)

    (left, right), (top, bottom) = along(0), along(1)
    return (float(left), float(top), float(right), float(bottom))


def has_margins(content: Box) -> bool:
    return max(content[0], content[1], 1 - content[2], 1 - content[3]) > 0.015


def is_drawing(picture: Array) -> bool:
    """Whether hardly any patch is of continuous tone: unlike the background, and varying from pixel to pixel."""
    background = np.bincount((picture * 64).astype(np.uint8).ravel()).argmax() / 64
    toned = (abs(picture - background) > 0.03)[1:, 1:] & (picture[1:, 1:] != picture[:-1, :-1])
    rows, columns = toned.shape[0] // 8, toned.shape[1] // 8
    patches = toned[: rows * 8, : columns * 8].reshape(rows, 8, -1).sum(axis=1).reshape(rows, columns, 8).sum(axis=2)
    return bool(np.mean(patches >= 48) < 0.08)


def onto(box: Box) -> Array:
    """3 x 3. Takes the unit square to the box."""
    left, top, right, bottom = box
    return np.array([[right - left, 0, left], [0, bottom - top, top], [0, 0, 1]])
