"""The pictures in an array of numbers, whether it has a picture's shape or holds one flattened picture to a row."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from packager.formats.images import check_pixels
from packager.formats.pieces import Picture
from packager.formats.source import WHOLE_BYTES, Source

if TYPE_CHECKING:
    from PIL.Image import Image

    from packager.formats.arrays import Array

SMALLEST_SIDE = 28
FEWEST_PIXELS = SMALLEST_SIDE**2
_WIDEST_ASPECT = 4
_SPARE_COLUMNS = 3
"""A row's number, id and label may stand beside its pixels."""
_SAMPLE = 1 << 16
_GLANCE = 1 << 10
SMOOTH = 0.25
"""The correlation of neighbours. It is near 0 in weights and embeddings, and near 1 in photographs and films."""
_ALIKE = 0.9

Shape = tuple[int, ...]


def picture_axes(shape: Shape) -> int | None:
    """How many leading axes count pictures, if the others look like one."""
    sides = shape[:-1] if len(shape) >= 3 and shape[-1] in (1, 3, 4) else shape
    if len(sides) < 2 or min(sides[-2:]) < SMALLEST_SIDE or max(sides[-2:]) > _WIDEST_ASPECT * min(sides[-2:]):
        return None
    channels_first = sides is shape and len(shape) >= 3 and shape[-3] == 3
    return len(sides) - 2 - channels_first


def is_stacked_last(shape: Shape) -> bool:
    """Height, width and then the count, as MATLAB has it."""
    if len(shape) != 3 or shape[2] in (1, 3, 4) or picture_axes(shape[:2]) is None:
        return False
    return shape[0] == shape[1] != shape[2] or picture_axes(shape) is None


def is_picture_shaped(shape: Shape) -> bool:
    return picture_axes(shape) is not None or is_stacked_last(shape)


def smoothness(rows: Any) -> float:
    """The correlation of neighbours along rows, by rank, so that an id among them does not sway it. NaN if blank."""
    ranks = np.searchsorted(np.sort(rows, axis=None), rows).astype(np.float32)
    ranks -= ranks.mean(axis=-1, keepdims=True)
    spread = float((ranks * ranks).sum())
    # The next pixel is three values on where colours are interleaved.
    agreement = max(float((ranks[..., lag:] * ranks[..., :-lag]).sum()) for lag in (1, 3))
    return agreement / spread if spread else math.nan


def pictures_in(source: Source, array: "Array") -> Iterator[Picture]:
    if array.dtype.kind not in "uifb" or not math.prod(array.shape):
        return
    # Such pictures are interleaved, so they must fit in memory.
    if is_stacked_last(array.shape) and math.prod(array.shape) * array.dtype.itemsize <= WHOLE_BYTES // 2:
        values = np.moveaxis(array.part(()), -1, 0)
        array = replace(array, shape=values.shape, take=values.__getitem__)
    leading = picture_axes(array.shape)
    if leading is not None:
        yield from _shaped(source, array, leading)
    if array.shape and array.shape[-1] >= FEWEST_PIXELS and (leading is None or len(array.shape) == 2):
        yield from flattened(source, array)


def _shaped(source: Source, array: "Array", leading: int) -> Iterator[Picture]:
    sides = sorted(array.shape[leading:])[-2:]
    if sides[0] * sides[1] > source.options.limits.pixels and (array.dtype.kind == "f" or array.is_doubtful):
        return  # a matrix of weights or distances
    check_pixels(source, *sides)
    source.budget.foresee(members=math.prod(array.shape[:leading]) - 1)

    def load(index: Shape, plane: Any = ...) -> "Image":
        pixels = array.part(index)[plane]
        return to_image(pixels.T if array.transposed else pixels)

    for index in np.ndindex(*array.shape[:leading]):
        if not array.is_doubtful or _may_be_picture(array, index):
            yield Picture(partial(load, index), array.item(list(index)))
            if len(array.shape) == 3 and array.shape[0] == 3 and _are_unlike(array):
                yield from (Picture(partial(load, (plane,)), array.item([plane])) for plane in range(3))


def _lines(array: "Array", index: Shape) -> Any:
    """A few rows from across one picture, each in one colour."""
    height = array.shape[len(index)]
    rows = [array.part((*index, height * step // 6)) for step in range(1, 6)]
    lines = np.stack([row if row.ndim == 1 else row[:, 0] for row in rows])
    first = max(0, (lines.shape[1] - _GLANCE) // 2)
    return lines[:, first : first + _GLANCE]


def _may_be_picture(array: "Array", index: Shape) -> bool:
    planes = [(*index, plane) for plane in range(3)] if array.shape[len(index)] == 3 else [index]
    return any(not smoothness(_lines(array, plane)) < SMOOTH for plane in planes)


def _are_unlike(array: "Array") -> bool:
    """Three planes are the colours of one picture, or a batch of three grey ones."""
    with np.errstate(all="ignore"):
        return bool((np.corrcoef([_lines(array, (plane,)).ravel() for plane in range(3)]) < _ALIKE).any())


def flattened(source: Source, array: "Array") -> Iterator[Picture]:
    """The rows, if they are pictures. Their width is the distance at which the values repeat."""
    counts, length = array.shape[:-1], array.shape[-1]
    if length * array.dtype.itemsize > WHOLE_BYTES:
        return
    count = math.prod(counts)
    picked = min(count, max(1, _SAMPLE // length))
    rows = [tuple(map(int, np.unravel_index(count * step // picked, counts))) for step in range(picked)]

    def middle(rows: list[Shape], most: int) -> Any:
        first = max(_SPARE_COLUMNS, (length - most) // 2)
        return np.stack([array.part((*row, slice(first, length - first))) for row in rows])

    if smoothness(middle(rows[:: -(-picked // 4)], _GLANCE)) < SMOOTH:
        return
    with np.errstate(all="ignore"):
        shape = _unflattened_shape(_as_floats(middle(rows, _SAMPLE)), length)
        if not shape:
            return
        size = math.prod(shape)
        skip = _columns_before(_as_floats(np.stack([array.part(row) for row in rows])), shape) if size < length else 0
    source.budget.foresee(members=count - 1)
    for index in np.ndindex(*counts):
        pixels = partial(array.part, (*index, slice(skip, skip + size)))
        yield Picture(lambda pixels=pixels: to_image(pixels().reshape(shape)), array.item(list(index)))  # type: ignore[misc]


def _as_floats(values: Any) -> Any:
    return np.nan_to_num(values.astype(np.float32))


def _layouts(length: int, *, interleaved: bool) -> Iterator[tuple[Shape, int, float]]:
    """Each shape that a row of this length may have, with the distance between two of its lines, and its aspect."""
    for size in range(length - _SPARE_COLUMNS, length + 1):
        for colours in (3,) if interleaved else (1, 3):
            widths = np.arange(SMALLEST_SIDE, math.isqrt(_WIDEST_ASPECT * size // colours) + 1)
            for width in widths[size % (colours * widths) == 0].tolist():
                sides = (size // colours // width, width)
                if picture_axes(sides) is not None:
                    shape = (*sides, 3) if interleaved else sides if colours == 1 else (3, *sides)
                    yield shape, width * (3 if interleaved else 1), max(sides) / min(sides)


def _unflattened_shape(sample: Any, length: int) -> Shape | None:
    @cache
    def change(distance: int) -> float:
        return float(np.abs(sample[:, distance:] - sample[:, :-distance]).mean())

    # Where grey is stored as three colours, only each third step changes anything.
    phases = np.sort([np.abs(np.diff(row))[: len(row) // 3 * 3 - 3].reshape(-1, 3).sum(axis=0) for row in sample])
    pixel = 3 if change(3) < change(1) or phases[:, 1].sum() < phases[:, 2].sum() / 4 else 1
    # A pixel is about as like the one below it as the one beside it, and far less like one half a line away.
    fitting = [
        (aspect, change(line), shape)
        for shape, line, aspect in _layouts(length, interleaved=pixel == 3)
        if change(line) < min(4 * change(pixel), 0.7 * change(line // pixel // 2 * pixel))
    ]
    least = min((step for _, step, _ in fitting), default=0)
    return min((fit for fit in fitting if fit[1] <= 1.3 * least), default=(0, 0, None))[2]


def _columns_before(rows: Any, shape: Shape) -> int:
    """A label left among the pixels, and the seam that it shifts into the picture, both make it rougher."""
    size = math.prod(shape)

    def roughness(skip: int) -> float:
        pixels = rows[:, skip : skip + size].reshape(-1, *shape)
        return sum(float(np.abs(np.diff(pixels, axis=axis)).sum(dtype=np.float64)) for axis in range(1, pixels.ndim))

    return min(range(rows.shape[1] - size, -1, -1), key=roughness)


def to_image(pixels: Any) -> "Image":
    """Keeps the full depth: all but 8-bit pixels become one channel of floats."""
    from PIL import Image

    if pixels.ndim == 3 and pixels.shape[-1] > 4:
        pixels = np.moveaxis(pixels, 0, -1)
    if pixels.ndim == 3 and (pixels.shape[-1] < 3 or pixels.dtype != np.uint8):
        pixels = pixels[..., :3].mean(axis=-1, dtype=np.float32)
    return Image.fromarray(np.ascontiguousarray(pixels if pixels.dtype == np.uint8 else _as_floats(pixels)))
