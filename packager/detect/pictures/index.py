"""Finds the withheld picture that a shipped one shows."""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from packager.detect.pictures import grid, views
from packager.detect.pictures.compare import aligned, likeness, own_likeness, rough_fits
from packager.detect.pictures.grid import WHOLE, Array, Box
from packager.detect.pictures.perceptual_hash import HASH_WORDS, PRINT, hashes, is_plain
from packager.detect.pictures.views import Tone

# Likenesses over the whole picture.
_CERTAIN, _DUPLICATE, _SAME_DRAWING = 0.995, 0.99, 0.96
# Likenesses over the part that agrees best.
_VERY_LIKELY, _LIKELY, _LOOK_ALIKE = 0.98, 0.90, 0.75
_LEAD = 0.45
"""A print leads another if it falls short of a perfect likeness by this share of the other's shortfall."""
_OWN_LIKENESS = 0.75
"""What must be left of a likeness once that of the print's look-alikes is taken out."""
_LEAST_AGREEMENT = 44
"""Of a hash's 128 bits above chance."""
_LEAST_FIT = 0.2
_FITTED, _CONFIRMED, _LOOK_ALIKES = 48, 3, 6
"""How many prints each step passes on."""
_ROWS_AT_ONCE = 16384

# Where the original's frame lies if the picture was cut from it: evenly, to a square, or at one side.
_EVEN_CROPS = ((0.035, 0.035), (0.07, 0.07), (0.115, 0.115), (0.05, 0), (0, 0.05), (0.11, 0), (0, 0.11))
_CROPS: tuple[Box, ...] = (
    *((-x, -y, 1 + x, 1 + y) for x, y in _EVEN_CROPS),
    (-0.07, 0, 1, 1), (0, -0.07, 1, 1), (0, 0, 1.07, 1), (0, 0, 1, 1.07),
    (-0.07, -0.07, 1, 1), (0, -0.07, 1.07, 1), (-0.07, 0, 1, 1.07), (0, 0, 1.07, 1.07),
)  # fmt: skip
# What each combination of inversion, flip down and flip across does to the sign of each word of a hash.
_POSES = [(tone, down, across) for tone in (1, -1) for down in (1, -1) for across in (1, -1)]
_POSE_SIGNS = np.array([(tone, tone * across, tone * down, tone * down * across) for tone, down, across in _POSES])


@dataclass(frozen=True, slots=True)
class _Candidate:
    row: int
    fit: float
    printed: Array
    """The print's grid, in the picture's pose."""
    box: Box
    """Where in the picture the print's whole frame lies."""
    drawing: bool


class PictureIndex:
    """Over an array of shape (n, PRINT_BYTES). If that is mapped from a file, only its hashes stay in memory."""

    def __init__(self, prints: Array) -> None:
        self._prints = prints
        both = np.zeros((2, len(prints), HASH_WORDS), np.uint64)
        for start in range(0, len(prints), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            records = self._read(rows)
            both[0, rows], both[1, rows] = records["hash"], records["content_hash"]
        with_margins = np.flatnonzero(both[1].any(axis=1))
        self._rows = np.concatenate([np.arange(len(prints)), with_margins])
        """The print of each entry. Entries past the number of prints are for the content inside margins."""
        self._words = np.ascontiguousarray(np.concatenate([both[0], both[1, with_margins]]).T)

    def match(self, image: Image.Image) -> int | None:
        """The row of the print that the picture, or a part of it, shows."""
        if not len(self._prints) or min(image.size) < grid.SMALLEST_SIDE:
            return None
        for number, part in enumerate(views.parts(grid.opaque(image))):
            for tone, picture in views.tones(part):
                if (
                    row := self._find(picture, tone, cropped=number <= 1 and tone is not Tone.WITHOUT_MARKS)
                ) is not None:
                    return row
        return None

    def _find(self, picture: Array, tone: Tone, *, cropped: bool) -> int | None:
        if is_plain(grid.sample(picture, WHOLE)):
            return None
        content = grid.content_box(picture)
        boxes = [WHOLE, content] if grid.has_margins(content) else [WHOLE]
        found = [candidate for box in boxes for candidate in self._candidates(picture, box, turned=True)]
        if (row := _confirm(picture, tone, found)) is not None or not cropped:
            return row
        cut = [candidate for box in _CROPS for candidate in self._candidates(picture, box, turned=False)]
        best_whole = max((candidate.fit for candidate in found), default=0)
        return _confirm(picture, tone, found + cut) if any(candidate.fit > best_whole for candidate in cut) else None

    def _candidates(self, picture: Array, box: Box, *, turned: bool) -> Iterator[_Candidate]:
        cells = grid.levelled(grid.sample(picture, box))
        for transposed, words in enumerate(hashes(cells)[: 1 + turned]):
            entries, poses = self._nearest(words)
            if not len(entries):
                continue
            records = self._read(self._rows[entries])
            laid = [
                _posed(record, _POSES[pose], transposed=bool(transposed), trimmed=entry >= len(self._prints))
                for record, pose, entry in zip(records, poses, entries, strict=True)
            ]
            shown = np.stack([printed if part == WHOLE else grid.shifted(printed, part) for printed, part in laid])
            fits = rough_fits(cells, grid.inside(box), shown)
            for at in np.argsort(-fits, kind="stable")[: 1 + _LOOK_ALIKES]:
                if fits[at] >= _LEAST_FIT:
                    (printed, part), row = laid[at], int(self._rows[entries[at]])
                    yield _Candidate(row, fits[at], printed, grid.around(box, part), bool(records[at]["drawing"]))

    def _nearest(self, words: Array) -> tuple[Array, Array]:
        """The entries whose hashes agree best, and the pose in which each does."""
        # No pose agrees better than each word taken at its best.
        bound = np.zeros(len(self._rows), np.uint8)
        for column, word in zip(self._words, words, strict=True):
            bound += abs(np.bitwise_count(column ^ word).view(np.int8) - 32).view(np.uint8)
        near = np.flatnonzero(bound >= max(_LEAST_AGREEMENT, int(bound.max()) - 32))
        near = near[np.argsort(~bound[near], kind="stable")[: 4 * _FITTED]]
        by_pose = _POSE_SIGNS @ (32 - np.bitwise_count(self._words[:, near] ^ words[:, None]).astype(int))
        agreement = by_pose.max(axis=0)
        best = np.argsort(-agreement, kind="stable")[: min(_FITTED, np.count_nonzero(agreement >= _LEAST_AGREEMENT))]
        return near[best], by_pose[:, best].argmax(axis=0)

    def _read(self, rows: slice | Array) -> Array:
        records = np.array(self._prints[rows], order="C").view(PRINT)[:, 0]
        # Pages once touched would count towards this process's memory until all of the file did.
        mapping = self._prints.base
        if isinstance(mapping, mmap.mmap) and not self._prints.flags.writeable and hasattr(mmap, "MADV_DONTNEED"):
            mapping.madvise(mmap.MADV_DONTNEED)
        return records


def _posed(record: Array, pose: tuple[int, int, int], *, transposed: bool, trimmed: bool) -> tuple[Array, Box]:
    """A print's grid in a pose, and the part of it that the hash was of."""
    tone, down, across = pose
    printed = (record["grid"][::down, ::across] / np.float32(255) - 0.5) * tone + 0.5
    left, top, right, bottom = (record["content"] / 255).tolist() if trimmed else WHOLE
    if across < 0:
        left, right = 1 - right, 1 - left
    if down < 0:
        top, bottom = 1 - bottom, 1 - top
    return (printed.T, (top, left, bottom, right)) if transposed else (printed, (left, top, right, bottom))


def _confirm(picture: Array, tone: Tone, candidates: list[_Candidate]) -> int | None:
    by_row: dict[int, _Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.fit):
        by_row.setdefault(candidate.row, candidate)
    tried: list[tuple[float, _Candidate]] = []
    for candidate in list(by_row.values())[: 1 + _LOOK_ALIKES]:
        box = aligned(picture, candidate.box, candidate.printed)
        score = likeness(picture, box, candidate.printed)
        if score.whole >= (_SAME_DRAWING if candidate.drawing else _CERTAIN):
            return candidate.row
        # Unrelated drawings share their frames, ticks and labels, so no part of one is excused as an annotation.
        tried.append((0 if candidate.drawing else score.unmarked, replace(candidate, box=box)))
        if len(tried) >= _CONFIRMED and max(unmarked for unmarked, _ in tried) < _LIKELY:
            return None
    tried.sort(key=lambda pair: -pair[0])
    if not tried or tried[0][0] < _LIKELY:
        return None
    return tried[0][1].row if _stands_out(picture, tone, tried) else None


def _stands_out(picture: Array, tone: Tone, ranked: list[tuple[float, _Candidate]]) -> bool:
    """Whether the picture is the first print, and not merely one more of its kind."""
    score, best = ranked[0]
    # Neighbouring slices of a scan differ by less than an edit does, so it is enough to lead the more distant ones.
    if score >= _VERY_LIKELY and (tone is Tone.UNDER_COLOUR or 1 - score < _LEAD * (1 - ranked[-1][0])):
        return True
    # The same picture is often withheld twice, in two formats. It is no look-alike of itself.
    others = [
        (other.box, other.printed)
        for other_score, other in ranked[1:]
        if other_score >= _LOOK_ALIKE and likeness(other.printed, WHOLE, best.printed).whole < _DUPLICATE
    ]
    return not others or own_likeness(picture, best.box, best.printed, others) >= _OWN_LIKENESS
