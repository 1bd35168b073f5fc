"""The fine comparison: lay a print over a picture as exactly as it will go, and see whether their detail agrees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from packager.detect.pictures import grid
from packager.detect.pictures.grid import SIDE, Array, Box
from packager.detect.pictures.perceptual_hash import FAINTEST_DETAIL, LEAST_DETAILED_SHARE

_ROUNDS = 6
_RAMP = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE
_SLOPE = np.asarray(np.gradient(np.eye(SIDE, dtype=np.float32), axis=0))
_UNMARKED_SHARE = 0.7
_OWN_SHARE = 0.5


def rough_fits(cells: Array, valid: Array, prints: Array) -> Array:
    """For each of many prints at once, the share of its detail that the cells explain, allowing for a small shift."""
    basis = grid.detail(np.stack([cells, *_moves(cells), cells * cells, grid.detail(cells)]))
    power = grid.local_mean(basis[0] ** 2)
    weights = valid / np.sqrt(power + _median(power) + FAINTEST_DETAIL**2)
    axes = np.linalg.qr((basis * weights).reshape(len(basis), -1).T)[0]
    details = (grid.detail(prints) * weights).reshape(len(prints), -1)
    fits: Array = ((details @ axes) ** 2).sum(axis=1) / ((details**2).sum(axis=1) + 1e-9)
    return fits


def aligned(picture: Array, box: Box, printed: Array) -> Box:
    """Moves each side of the box to where the picture fits the print best, by Gauss-Newton steps."""
    for _ in range(_ROUNDS):
        cells, valid = grid.sample(picture, box), grid.inside(box)
        if valid.mean() < 0.5:
            break
        toned = _in_the_tones_of(cells, printed, valid)
        stack = np.stack([*_moves((cells + toned) / 2), toned - cells])
        stack -= grid.local_mean(stack)
        # Where the two differ most, there is probably an annotation.
        error = grid.local_mean(stack[4] ** 2)
        rows = (stack * (valid / np.sqrt(error + _median(error) + 1e-7))).reshape(5, -1)
        products = rows @ rows.T
        step = np.linalg.solve(products[:4, :4] + 1e-3 * np.eye(4), products[:4, 4]).clip(-1, 1)
        width, height = (box[2] - box[0]) / SIDE, (box[3] - box[1]) / SIDE
        left, top, right, bottom = (np.add(box, step * (width, height, width, height))).tolist()
        box = (left, top, right, bottom)
        if abs(step).max() < 0.06:
            break
    return box


def _median(cells: Array) -> float:
    """Several times quicker than NumPy's on so few values."""
    return float(np.sort(cells, axis=None)[cells.size // 2])


def _moves(cells: Array) -> list[Array]:
    """How the cells change as the left, top, right and bottom of their box move."""
    down, across = _SLOPE @ cells, cells @ _SLOPE.T
    return [across * (1 - _RAMP), down * (1 - _RAMP[:, None]), across * _RAMP, down * _RAMP[:, None]]


class Likeness(NamedTuple):
    """From -1 to 1: the local correlation of detail, over the cells in which either picture has any."""

    whole: float
    unmarked: float
    """Over the cells that agree best, since annotations may cover the rest."""


def likeness(picture: Array, box: Box, printed: Array) -> Likeness:
    valid = grid.inside(box)
    if valid.mean() < 0.5:
        return Likeness(0, 0)
    cells = grid.levelled(grid.sample(picture, box))
    toned = np.where(valid, _in_the_tones_of(cells, printed, valid), cells)
    scores = _correlations(grid.detail(np.stack([cells, toned])), valid, FAINTEST_DETAIL)
    if len(scores) < LEAST_DETAILED_SHARE * SIDE * SIDE:
        return Likeness(0, 0)
    return Likeness(float(scores.mean()), _unmarked(scores))


def own_likeness(picture: Array, box: Box, printed: Array, others: Sequence[tuple[Box, Array]]) -> float:
    """The likeness that is left once what the print has in common with other prints is taken from both.

    Each of the others comes with the box of the picture that it fits.
    """
    cells, valid = grid.levelled(grid.sample(picture, box)), grid.inside(box)
    layers = [cells, np.where(valid, _in_the_tones_of(cells, printed, valid), cells)]
    for other_box, other in others:
        corner, size = np.array(other_box[:2] * 2), np.tile(np.subtract(other_box[2:], other_box[:2]), 2)
        moved = grid.shifted(other, tuple(((box - corner) / size).tolist()))
        layers.append(np.where(valid, _in_the_tones_of(cells, moved, valid), cells))
    details = grid.detail(np.stack(layers))
    # Taking out a fitted blend, and not the mean, leaves no trace of the others in both.
    weights = valid / np.sqrt(grid.local_mean(details[1] ** 2) + FAINTEST_DETAIL**2)
    rows = (details * weights).reshape(len(details), -1)
    axes = np.linalg.qr(rows[2:].T)[0]
    rest = (rows[:2] - rows[:2] @ axes @ axes.T).reshape(2, SIDE, SIDE)
    # Judged where the print differs most from the others: elsewhere there is only noise to compare.
    own = grid.local_mean(rest[1] ** 2)
    return _unmarked(_correlations(rest, valid & (own >= np.quantile(own[valid], 1 - _OWN_SHARE)), 0))


def _correlations(pair: Array, cells: Array, faintest: float) -> Array:
    ours, theirs, shared = grid.local_mean(np.stack([pair[0] ** 2, pair[1] ** 2, pair[0] * pair[1]]) * cells)
    detailed = cells & (np.maximum(ours, theirs) >= faintest**2)
    scores: Array = shared[detailed] / np.sqrt(ours[detailed] * theirs[detailed] + 1e-16)
    return scores


def _unmarked(scores: Array) -> float:
    return float(np.sort(scores)[int(len(scores) * (1 - _UNMARKED_SHARE)) :].mean())


def _in_the_tones_of(cells: Array, printed: Array, valid: Array) -> Array:
    """The print with the histogram of the cells, which undoes any gamma, window or equalisation."""
    ours, theirs = np.sort(cells[valid]), np.sort(printed[valid])
    anchors = np.arange(25) * (len(ours) - 1) // 24
    toned: Array = np.interp(printed, theirs[anchors], ours[anchors]).astype(np.float32)
    return toned
