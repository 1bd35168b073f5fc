"""The ways in which a shipped picture may hold another: whole, under colour, within margins, or as a panel."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from PIL import Image

from packager.detect.pictures import grid
from packager.detect.pictures.grid import SMALLEST_SIDE, Array

Pixels = tuple[int, int, int, int]

_LAYOUT_SIDE = 640
_MOST_PANELS = 100
_MOST_TILES_ACROSS = 8
_COLOURED = 12
"""Levels between channels. JPEG leaves fewer on a grey picture."""


def parts(image: Image.Image) -> Iterator[Pixels]:
    """The whole picture, and then each part of it that may be a picture of its own."""
    yield (0, 0, *image.size)
    if max(image.size) < 2 * SMALLEST_SIDE:
        return
    small = grid.shrunk(image, _LAYOUT_SIDE)
    layout = grid.brightness(small)
    across, down = image.width / small.width, image.height / small.height
    whole = (0, 0, small.width, small.height)
    islands = [box for box in _islands(layout) if box != whole]
    tiles = (tile for box in (whole, *islands[:4]) for tile in _tiles(layout, box, across / down))
    for left, top, right, bottom in islice((box for boxes in (islands, tiles) for box in boxes), _MOST_PANELS):
        yield (round(left * across), round(top * down), round(right * across), round(bottom * down))


def tones(image: Image.Image) -> Iterator[Array]:
    """The brightness, and then that of a grey picture under the colours."""
    yield grid.tones_of(image)
    if image.mode == "RGB":
        channels = np.ascontiguousarray(np.asarray(image).transpose(2, 0, 1), np.float32)
        if (channels.max(axis=0) - channels.min(axis=0)).max() > _COLOURED:
            yield _under_colour(channels / 255)


def _under_colour(channels: Array) -> Array:
    """Grey adds nothing to the differences between channels, so what they predict of brightness is the overlay's."""
    grey = channels.mean(axis=0)
    # Colour maps are straight in pieces, so the terms are ramps that start at three strengths of each of six hues.
    hues = [sign * (channel - grey) for channel in channels for sign in (1, -1)]
    ramps = [np.maximum(hue - share * hue.max(), 0) for hue in hues for share in (0, 0.3, 0.6)]
    differences = [abs(channels[index] - channels[index - 1]) for index in range(3)]
    stack = np.stack([*ramps, *differences, grey])
    slopes = np.hstack([np.diff(lines).reshape(len(stack), -1) for lines in (stack[:, ::2], stack.mT[:, ::2])])
    products = (slopes @ slopes.T).astype(np.float64)
    weights = np.linalg.solve(products[:-1, :-1] + 1e-4 * np.eye(len(stack) - 1), products[:-1, -1])
    under = grey - np.tensordot(weights.astype(np.float32), stack[:-1], 1)
    result: Array = (under - under.min()) / max(float(np.ptp(under)), 0.1)
    return result


def _islands(layout: Array) -> list[Pixels]:
    """The solid shapes on a plain background, largest first. Axes, ticks and titles are too thin to count."""
    rim = np.concatenate([layout[0], layout[-1], layout[:, 0], layout[:, -1]])
    levels = np.bincount(np.rint(rim * 64).astype(int))
    if levels.max() < 0.4 * len(rim):
        return []
    from scipy import ndimage

    ink = abs(layout - np.median(rim[np.rint(rim * 64) == levels.argmax()])) > 0.025
    solid = ndimage.maximum_filter(ndimage.minimum_filter(ink, 11), 11)
    found: dict[Pixels, None] = {}
    for rows, columns in ndimage.find_objects(ndimage.label(solid)[0]):
        if min(rows.stop - rows.start, columns.stop - columns.start) >= SMALLEST_SIDE:
            found[columns.start, rows.start, columns.stop, rows.stop] = None
    # A picture that is in places as light as the page falls apart, but the frame of its axes holds it together.
    for rows, columns in ndimage.find_objects(ndimage.label(ink)[0]):
        if min(rows.stop - rows.start, columns.stop - columns.start) >= SMALLEST_SIDE:
            box = _without_ticks(ink[rows, columns], columns.start, rows.start)
            if box and not any(np.abs(np.subtract(box, other)).max() <= 3 for other in found):
                found[box] = None
    return sorted(found, key=lambda box: (box[0] - box[2]) * (box[3] - box[1]))


def _without_ticks(ink: Array, left: int, top: int) -> Pixels | None:
    columns, rows = (np.flatnonzero(ink.mean(axis=axis) > 0.5) for axis in (0, 1))
    if min(len(columns), len(rows)) < SMALLEST_SIDE // 2:
        return None
    return (left + int(columns[0]), top + int(rows[0]), left + int(columns[-1]) + 1, top + int(rows[-1]) + 1)


def _tiles(layout: Array, box: Pixels, pixel_shape: float) -> Iterator[Pixels]:
    """Panels of one size that touch: told by their seams, or by a shape as long as several pictures."""
    left, top, right, bottom = box
    part, shape = layout[top:bottom, left:right], pixel_shape * (right - left) / (bottom - top)
    across, down = _tile_count(part), _tile_count(part.T)
    counts = {(across, down), (round(shape * down), down), (across, round(across / shape))} - {(1, 1)}
    for columns, rows in sorted(counts):
        if columns and rows and min(part.shape[1] / columns, part.shape[0] / rows) >= SMALLEST_SIDE:
            xs, ys = (np.linspace(a, b, n + 1).round() for a, b, n in ((left, right, columns), (top, bottom, rows)))
            yield from ((xs[x], ys[y], xs[x + 1], ys[y + 1]) for y in range(rows) for x in range(columns))


def _tile_count(part: Array) -> int:
    jumps = abs(np.diff(part[::2], axis=1)).mean(axis=0)
    usual, width = float(np.median(jumps)), part.shape[1]
    for count in range(min(_MOST_TILES_ACROSS, width // SMALLEST_SIDE), 1, -1):
        seams = (round(width * number / count) for number in range(1, count))
        if all(jumps[seam - 4 : seam + 3].max() > 2.5 * usual + 0.002 for seam in seams):
            return count
    return 1
