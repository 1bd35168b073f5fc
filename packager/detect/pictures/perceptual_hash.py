"""A picture's print: two hashes by which to find it, and a grid by which to confirm it."""

import numpy as np
from PIL import Image

from packager.detect.pictures import grid
from packager.detect.pictures.grid import SIDE, Array

_FREQUENCIES = 16
HASH_WORDS = 4

PRINT = np.dtype(
    [
        ("hash", "<u8", HASH_WORDS),
        ("content_hash", "<u8", HASH_WORDS),  # without the margins; zero if there are none
        ("content", "u1", 4),
        ("drawing", "u1"),  # mostly flat, as a chart or a mask is
        ("", "V3"),
        ("grid", "u1", (SIDE, SIDE)),
    ]
)
PRINT_BYTES = PRINT.itemsize

FAINTEST_DETAIL = 0.0015
"""As a share of the range of brightness. Rounding to 8 bits leaves less."""
LEAST_DETAILED_SHARE = 0.15
_LEAST_RANGE = 0.1

_COSINES = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(SIDE) + 0.5) / SIDE).astype(np.float32)


def thumbprint(image: Image.Image) -> bytes | None:
    """`PRINT_BYTES` bytes, or None for a picture too small or too plain to be told from others."""
    if min(image.size) < grid.SMALLEST_SIDE:
        return None
    picture = grid.brightness(grid.shrunk(grid.opaque(image), grid.WORK_SIDE))
    cells = grid.sample(picture, grid.WHOLE)
    level = grid.levelled(cells)
    if np.ptp(cells) < _LEAST_RANGE or is_plain(level):
        return None
    record = np.zeros((), PRINT)
    record["hash"], record["grid"] = hashes(level)[0], np.rint(level * 255)
    content = grid.content_box(picture)
    record["content"], record["drawing"] = np.rint(np.multiply(content, 255)), _is_drawing(picture)
    if grid.has_margins(content):
        record["content_hash"] = hashes(grid.levelled(grid.sample(picture, content)))[0]
    return record.tobytes()


def is_plain(cells: Array) -> bool:
    return bool(np.mean(abs(grid.detail(cells)) > FAINTEST_DETAIL) < LEAST_DETAILED_SHARE)


def hashes(cells: Array) -> Array:
    """The signs of the lowest cosine frequencies, of the grid and of its transpose.

    A word holds the frequencies of one parity, down and across. A flip negates the odd frequencies along its
    axis and an inversion negates all, so either leaves a word whole or complements it: one comparison covers them all.
    """
    signs = _COSINES @ (cells - cells.mean()) @ _COSINES.T > 0
    half = _FREQUENCIES // 2
    by_parity = np.stack([signs, signs.T]).reshape(2, half, 2, half, 2).transpose(0, 2, 4, 1, 3)
    return np.packbits(by_parity.reshape(2, -1), axis=1).view("<u8")


def _is_drawing(picture: Array) -> bool:
    """Whether hardly any patch is of continuous tone: unlike the background, and varying from pixel to pixel."""
    background = np.bincount((picture * 64).astype(np.uint8).ravel()).argmax() / 64
    toned = (abs(picture - background) > 0.03)[1:, 1:] & (picture[1:, 1:] != picture[:-1, :-1])
    rows, columns = toned.shape[0] // 8, toned.shape[1] // 8
    patches = toned[: rows * 8, : columns * 8].reshape(rows, 8, -1).sum(axis=1).reshape(rows, columns, 8).sum(axis=2)
    return bool(np.mean(patches >= 48) < 0.08)
