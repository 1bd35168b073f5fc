"""Finds the withheld picture that a shipped one shows."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from packager.detect.pictures import features, grid, perceptual_hash, views
from packager.detect.pictures.compare import Likeness, same
from packager.detect.pictures.files import IndexFiles
from packager.detect.pictures.grid import WHOLE, Array, Box
from packager.detect.pictures.placing import Placing, placings
from packager.detect.pictures.prints import WORK_SIDE, decoded, small_copy


class _Effort(NamedTuple):
    sides: tuple[int, ...]
    """The sizes at which a shipped picture's features are found."""
    stretched_sides: tuple[int, ...]
    """Those at which a square one's are found wider and taller too, since networks squeeze their input."""
    probes: int
    """How many buckets of the index are read."""
    compared: int
    """How many candidates are compared, of those from hashes and of those from features."""
    smallest_panel: int
    largest_panel: float
    """In pixels, and as a share of what holds it. Other panels are sought by their hash alone."""


_STANDARD = _Effort((160, 100, 64), (108,), 3072, 3, 72, 0.6)
_DEEP = _Effort((256, 160, 126, 100, 80, 64, 50), (150, 108, 76), 49152, 12, 40, 0.95)
_STRETCH = 1.3
_LEAST_SUPPORT = 2.0
_CERTAIN = 0.96


class Match(NamedTuple):
    row: int
    frame: Array
    """3 x 3. Takes the withheld picture's unit square into the shipped one's."""
    part: Box
    """The panel of the shipped picture in which it was found."""


class PictureIndex:
    """Over a folder in which `write_index` has worked."""

    def __init__(self, folder: Path, *, deep: bool = False) -> None:
        self.files, self._effort = IndexFiles(folder), _DEEP if deep else _STANDARD
        records = self.files.records
        with_margins = np.flatnonzero(records["content_hash"].any(axis=1))
        self._rows = np.concatenate([np.arange(len(records)), with_margins])
        """The print of each hash. Those past the number of prints are of the content inside margins."""
        self._hashes = np.hstack([records["hash"].T, records["content_hash"][with_margins].T]).copy()

    def match(self, image: Image.Image) -> Match | None:
        """The print that the picture, or a part of it, shows."""
        if not len(self._rows) or min(image.size) < grid.SMALLEST_SIDE:
            return None
        image = grid.opaque(image)
        searched: list[Box] = []
        for pixels in views.parts(image):
            part: Box = tuple(np.divide(pixels, image.size * 2).tolist())
            shown = grid.shrunk(image if part == WHOLE else image.crop(pixels), WORK_SIDE)
            if by_features := not searched or self._has_own_features(shown, part, searched):
                searched.append(part)
            for picture in views.tones(shown):
                if found := self._find(picture, by_features=by_features):
                    return Match(found[0], grid.onto(part) @ found[1].frame, part)
        return None

    def _has_own_features(self, shown: Image.Image, part: Box, searched: list[Box]) -> bool:
        """A figure falls into many parts, of which few are pictures, and features cost far more than a hash."""
        boxes = np.array(searched)
        shared = (np.minimum(boxes[:, 2:], part[2:]) - np.maximum(boxes[:, :2], part[:2])).clip(0).prod(axis=1)
        # The features of a part that fills most of another were among that one's.
        if (shared > self._effort.largest_panel * (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)).any():
            return False
        return min(shown.size) >= self._effort.smallest_panel and not grid.is_drawing(small_copy(grid.tones_of(shown)))

    def _find(self, picture: Array, *, by_features: bool) -> tuple[int, Likeness] | None:
        if perceptual_hash.is_plain(grid.sample(picture, WHOLE)):
            return None
        found: list[tuple[int, Likeness]] = []
        for search in (self._by_hash, self._by_features)[: 1 + by_features]:
            for row, inverted, frame, _ in search(picture):
                withheld, drawing = decoded(self.files.copy(row)), bool(self.files.records["drawing"][row])
                if likeness := same(1 - withheld if inverted else withheld, picture, frame, drawing=drawing):
                    found.append((row, likeness))
            # Short of that, it may be a neighbouring slice of the one that the next search finds.
            if any(likeness.whole >= _CERTAIN for _, likeness in found):
                break
        return max(found, key=lambda pair: (pair[1].unmarked + pair[1].whole, -pair[0]), default=None)

    def _by_hash(self, picture: Array) -> Iterator[Placing]:
        content, most = grid.content_box(picture), self._effort.compared
        found = [
            (near, box)
            for box in ([WHOLE, content] if grid.has_margins(content) else [WHOLE])
            for near in perceptual_hash.nearest(self._hashes, grid.sample(picture, box), most)
        ]
        for near, box in sorted(found, key=lambda pair: -pair[0].agreement)[:most]:
            row = int(self._rows[near.entry])
            hashed = WHOLE if near.entry == row else tuple(self.files.records["content"][row] / 255)
            yield Placing(
                row, near.inverted, grid.onto(box) @ near.pose @ np.linalg.inv(grid.onto(hashed)), near.agreement
            )

    def _by_features(self, picture: Array) -> Iterator[Placing]:
        aspect, sizes = picture.shape[1] / picture.shape[0], [(side, 1.0) for side in self._effort.sides]
        if 0.97 < aspect < 1.03:
            sizes += product(self._effort.stretched_sides, (_STRETCH, 1 / _STRETCH))
        found = placings(self.files, *features.to_seek(picture, sizes), aspect, self._effort.probes)
        return (placing for placing in found[: self._effort.compared] if placing.support >= _LEAST_SUPPORT)
