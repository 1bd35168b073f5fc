"""The fine comparison: lay a picture exactly over a withheld one, and see whether their detail agrees."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from packager.detect.pictures.features import blurred, resized
from packager.detect.pictures.grid import Array

_COARSEST = 24
"""The side of the shared part, in pixels, at which the fit starts."""
_ROUNDS = 6
_FAINTEST = 0.0012
"""Detail, as a share of the range of brightness. Rounding and compression leave less."""
_WINDOW = 2.0
_HOPELESS, _HOPELESS_FOR_A_DRAWING = 0.7, 0.85
_FEWEST_PIXELS = 64

# By how much a correlation may fall short of 1. On few pixels, other patients' films reach 0.97; on many, 0.7.
_SHORTFALL_FOR_A_PIXEL = 1 / 28_000
_SHORTFALL_IN_PART, _SHORTFALL_THROUGHOUT, _LEAST_SHORTFALL = 0.16, 0.05, 0.025
_OVERLAP_THROUGHOUT = 0.6
_LEAST_OPEN_SHARE, _LEAST_SHOWN_SHARE = 0.5, 0.05


class Likeness(NamedTuple):
    """Of the two pictures at one size. The scores are local correlations of detail, from -1 to 1."""

    frame: Array
    whole: float
    """The mean wherever either has detail."""
    detailed: int
    """How many pixels `whole` is of."""
    overlap: float
    """The share of the withheld picture that lies within the other."""
    unmarked: float = 0
    """The median where both have about as much detail: a label, a box or a clipped window covers the rest."""
    faint: float = 0
    """The same over the fainter half, since what unrelated pictures share, such as labels and outlines, is bold."""
    pixels: int = 0
    """How many `unmarked` is of."""
    open_share: float = 0
    """Their share of the pixels of continuous tone in which either has detail."""
    shown_share: float = 0
    """Their share of the withheld picture."""


def same(withheld: Array, picture: Array, frame: Array, *, drawing: bool) -> Likeness | None:
    """Their likeness, if the picture shows the withheld one. `frame` takes that one's unit square into its own."""
    steps = list(_likenesses(withheld, picture, frame, drawing=drawing))
    if not steps:
        return None
    finest, coarser = steps[-1], steps[-2:-1]
    # Unrelated drawings share their frames, ticks and labels, so no part of one is excused as an annotation.
    if _agrees_throughout(finest) or (not drawing and _agrees_in_part(finest, 1)):
        return finest
    # A blurred or enlarged copy has no fine detail.
    return finest if not drawing and any(_agrees_in_part(step, 0.5) for step in coarser) else None


def _agrees_throughout(found: Likeness) -> bool:
    shortfall = min(_SHORTFALL_THROUGHOUT, found.detailed * _SHORTFALL_FOR_A_PIXEL / 2)
    # Two figures may differ in nothing but a small photograph.
    tones_differ = found.pixels and min(found.unmarked, found.faint) < 1 - max(_shortfall(found), _LEAST_SHORTFALL)
    return found.whole >= 1 - shortfall and found.overlap >= _OVERLAP_THROUGHOUT and not tones_differ


def _agrees_in_part(found: Likeness, leniency: float) -> bool:
    is_enough = found.open_share >= _LEAST_OPEN_SHARE and found.shown_share >= _LEAST_SHOWN_SHARE
    return is_enough and min(found.unmarked, found.faint) >= 1 - leniency * _shortfall(found)


def _shortfall(found: Likeness) -> float:
    return min(_SHORTFALL_IN_PART, found.pixels * _SHORTFALL_FOR_A_PIXEL)


def _likenesses(withheld: Array, picture: Array, frame: Array, *, drawing: bool) -> Iterator[Likeness]:
    """From coarse to fine, for as long as there is hope."""
    if not _is_possible(frame):
        return
    reach = np.hypot(*(_pixels(picture) @ frame)[:2, :2])
    finest = np.minimum(withheld.shape[::-1], reach)
    overlap = _covered(frame, (32, 32)).mean()
    if overlap < 0.8 * (_OVERLAP_THROUGHOUT if drawing else _LEAST_SHOWN_SHARE):
        return
    side = np.sqrt(overlap * finest.prod())
    ground = _flat(picture)
    for halvings in range(int(np.log2(max(side / _COARSEST, 1))), -1, -1):
        width, height = np.rint(finest / 2**halvings).astype(int).tolist()
        if min(width, height) < 8:
            continue
        if not (found := _likeness(resized(withheld, (width, height)), picture, ground, frame)):
            return
        yield found
        frame = found.frame
        if found.whole < _HOPELESS_FOR_A_DRAWING if drawing else max(found.whole, found.unmarked) < _HOPELESS:
            return


def _is_possible(frame: Array) -> bool:
    stretches = np.linalg.svd(frame[:2, :2], compute_uv=False)
    return bool(0.03 < stretches[1] <= stretches[0] < 8)


def _pixels(picture: Array) -> Array:
    """Takes the unit square to the coordinates of OpenCV, which are those of the pixels' centres."""
    return np.array([[picture.shape[1], 0, -0.5], [0, picture.shape[0], -0.5], [0, 0, 1]])


def _covered(frame: Array, shape: tuple[int, ...], rim: Array | float = 0) -> Array:
    """The pixels of the withheld picture that lie on the other."""
    y, x = ((np.arange(length, dtype=np.float32) + 0.5) / length for length in shape)
    terms = frame[:2, :, None, None].astype(np.float32)
    places = terms[:, 0] * x + terms[:, 1] * y[:, None] + (terms[:, 2] - 0.5)
    inside: Array = (abs(places) < 0.5 - np.reshape(rim, (-1, 1, 1))).all(axis=0)
    return inside


def _widened(picture: Array, side: int) -> Array:
    import cv2

    result: Array = cv2.dilate(picture, np.ones((side, side), np.uint8))
    return result


def _flat(picture: Array) -> Array:
    """1 on a ground of one tone, such as a page or the air beside a patient."""
    # Wider than a block of a JPEG, which may be flat by compression alone.
    flat = _widened(picture, 9) + _widened(-picture, 9) < 0.002
    ground = _widened(flat.astype(np.float32), 5)
    if flat.mean() < 0.02:
        return ground
    # The gaps between letters and lines are too narrow for that, but have the page's tone.
    gaps: Array = np.maximum(ground, _widened(abs(picture - _median(picture[flat])), 2) < 0.02)
    return gaps


def _detail(picture: Array) -> Array:
    detail: Array = blurred(picture, 0.7) - blurred(picture, 1.5)
    return detail


def _even(detail: Array) -> Array:
    even: Array = detail / np.sqrt(blurred(detail * detail, _WINDOW) + _FAINTEST**2)
    return even


def _laid(picture: Array, frame: Array, onto: Array, *, sharp: bool) -> Array:
    import cv2

    matrix = _pixels(picture) @ frame @ np.linalg.inv(_pixels(onto))
    flags = (cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
    result: Array = cv2.warpAffine(picture, matrix[:2], onto.shape[::-1], flags=flags, borderMode=cv2.BORDER_REFLECT)
    return result


def _likeness(withheld: Array, picture: Array, ground: Array, frame: Array) -> Likeness | None:
    density = np.hypot(*(_pixels(picture) @ frame @ np.linalg.inv(_pixels(withheld)))[:2, :2].T)
    width, height = np.maximum(np.rint(picture.shape[::-1] / np.maximum(density, 1)), 4).astype(int).tolist()
    ours, theirs = _detail(resized(picture, (width, height))), _detail(withheld)
    rim = 1.5 / np.array([width, height], np.float32)
    frame = _aligned(_even(theirs), _even(ours), frame, rim)
    if not _is_possible(frame):
        return None
    ours, inside = _laid(ours, frame, theirs, sharp=True), _covered(frame, theirs.shape, rim)
    weight = np.maximum(blurred(inside.astype(np.float32), _WINDOW), 1e-3)
    our_power, their_power, shared = (
        (blurred(layer * inside, _WINDOW) / weight)[inside] for layer in (ours * ours, theirs * theirs, ours * theirs)
    )
    scores = shared / np.sqrt(our_power * their_power + 1e-16)
    either = np.maximum(our_power, their_power) > _FAINTEST**2
    if np.count_nonzero(either) < _FEWEST_PIXELS:
        return None
    overall = (frame, float(scores[either].mean()), int(either.sum()), float(inside.mean()))
    # Letters, axes and borders on a flat ground are no evidence, for or against.
    toned = (_widened(_laid(resized(ground, (width, height)), frame, theirs, sharp=False), 7) < 0.3)[inside]
    both = toned & (np.minimum(our_power, their_power) > _FAINTEST**2 / 2)
    if np.count_nonzero(both) < _FEWEST_PIXELS:
        return Likeness(*overall)
    scores, gains, power = scores[both], our_power[both] / their_power[both], their_power[both]
    usual = _median(gains[scores >= _median(scores)])
    unmarked = (gains <= 4 * usual) & (gains >= usual / 9)
    scores, power = scores[unmarked], power[unmarked]
    faint, open_share = _median(scores[power <= _median(power)]), len(scores) / np.count_nonzero(toned & either | both)
    return Likeness(*overall, _median(scores), faint, len(scores), open_share, len(scores) / theirs.size)


def _median(values: Array) -> float:
    """Several times quicker than NumPy's on so few values."""
    return float(np.sort(values)[len(values) // 2])


def _aligned(theirs: Array, ours: Array, frame: Array, rim: Array) -> Array:
    """Moves the frame to where the two agree best, by Gauss-Newton steps."""
    height, width = theirs.shape
    down, across = np.gradient(theirs)
    y, x = (np.linspace(-0.5, 0.5, length, dtype=np.float32) for length in theirs.shape)
    moves = np.stack([slope * part for slope in (across, down) for part in (x, y[:, None], 1)]).reshape(6, -1)
    centred = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])
    for _ in range(_ROUNDS):
        inside = _covered(frame, theirs.shape, rim)
        errors = (theirs - _laid(ours, frame, theirs, sharp=False)) * inside
        # Where the two differ most, there is probably an annotation.
        weighted = (moves * (inside / (blurred(errors * errors, _WINDOW) + 0.15)).ravel()).astype(np.float64)
        step = np.linalg.solve(weighted @ moves.T + np.eye(6), weighted @ errors.ravel()).reshape(2, 3).round(4)
        frame = frame @ (np.eye(3) + np.vstack([step / [[width], [height]], np.zeros(3)]) @ centred)
        if abs(step).max() < 0.1:
            break
    return frame
