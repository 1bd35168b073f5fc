"""Readings of stored bytes: with escapes undone, wide characters narrowed and accents folded.

Each reading adds to the stored bytes and none replaces them, so a wrong decoding cannot hide anything.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from packager.detect import prefilter
from packager.detect.anchors import Group, anchors_in
from packager.detect.escapes import unescape
from packager.detect.folding import FILLER, fold, plain
from packager.detect.offsets import Origin, Squeezed, Stretches
from packager.detect.packed import narrowed, unpacked
from packager.formats.pieces import Kind
from packager.runtime.matcher import Hits, Matcher

__all__ = ["View", "decoded", "plain", "views_of"]

MAX_LAYERS = 4
CONTEXT_BYTES = 640
"""Kept on either side of what was decoded: more than 40 words."""

_STEP = 256
_WORD_BYTES = bytes(code for code in range(256) if code > 0x20 and code not in b'",')
_HIGH_BIT = bytes(code >> 7 for code in range(256))


def _never(_offset: int) -> bool:
    return False


@dataclass(frozen=True)
class View:
    data: bytes
    origin: Callable[[int], int]
    """Maps an offset into `data` to the offset in the stored bytes."""
    decoding: str = ""
    """What was undone, for messages. Empty for the stored bytes."""
    is_context: Callable[[int], bool] = _never
    """Whether an offset is far from anything decoded: an earlier view shows the same there, with nothing cut off."""
    binary: bool = False

    @cached_property
    def anchors(self) -> Mapping[Group, Hits]:
        return anchors_in(self.data, binary=self.binary)


def views_of(data: bytes, kind: Kind) -> Sequence[View]:
    """The stored bytes, then the stretches that decode to something else. Clean ASCII has the first view alone.

    ASCII keeps its case in every view. Stretches are joined by a separator, and one leak may show in several views.
    """
    stored = View(data, int, binary=kind is Kind.BYTES)
    return [stored, *_readings(stored, folded=False, layers=MAX_LAYERS)]


def decoded(data: bytes) -> bytes:
    """A short stretch with one layer of escapes undone, and folded."""
    return fold(unescape(data)).replace(FILLER, b"")


def _readings(parent: View, *, folded: bool, layers: int) -> Iterator[View]:
    if not layers:
        return
    if child := _unescaped(parent, _marks(parent, folded=folded)):
        yield child
        yield from _readings(child, folded=True, layers=layers - 1)
    for decoding, stretches in (("wide characters", narrowed(parent.data)), ("base64 or hex", unpacked(parent.data))):
        if data := stretches.joined():
            child = _derived(parent, data, stretches.origin, decoding)
            yield child
            yield from _readings(child, folded=False, layers=layers - 1)


def _derived(
    parent: View,
    data: bytes,
    origin: Origin,
    decoding: str,
    is_context: Callable[[int], bool] = _never,
    *,
    binary: bool = False,
) -> View:
    if parent.decoding:
        decoding = parent.decoding if decoding in parent.decoding else f"{parent.decoding}, then {decoding}"
    return View(
        data,
        lambda offset: parent.origin(origin(offset)),
        decoding,
        lambda offset: is_context(offset) or parent.is_context(origin(offset)),
        binary,
    )


@cache
def _signs_in_binary() -> Matcher:
    """Random bytes are full of backslashes and accents, so in them only those that stand in text count."""
    accented = rb"[\xc3-\xc5\xcc][\x80-\xbf]"
    escape = rb"""(?:\\[nrt"'/\\]|\\[ux][0-9a-f]{2}|[%=][0-9a-f]{2}|=\r?\n|&#?\w{2,8};|\x1b\[)"""
    in_words = [rb"[a-z ]{3}%s[a-z]" % accented, rb"[a-z ]%s[a-z ]{3}" % accented, rb"[a-z ]{5}" + accented]
    other_scripts = rb"(?:[\xce-\xd1][\x80-\xbf]){4}"
    return Matcher([rb"[ -~]{6}" + escape, escape + rb"[ -~]{6}", *in_words, other_scripts], built_in=True)


def _marks(view: View, *, folded: bool) -> list[int]:
    """The starts of the steps that hold something to decode."""
    data = view.data
    if view.binary:
        return sorted(
            {end - end % _STEP for _, end in _signs_in_binary().hits_within(data, prefilter.readable(data, 10))}
        )
    marks = {end - end % _STEP for _, end in view.anchors[Group.ESCAPES]}
    marks.update(_steps_with(b"\\", data))
    if not folded and not data.isascii():
        marks.update(_steps_with(b"\x01", data.translate(_HIGH_BIT)))
    return sorted(marks)


def _steps_with(byte: bytes, data: bytes) -> Iterator[int]:
    position = 0
    while (found := data.find(byte, position)) >= 0:
        position = found - found % _STEP + _STEP
        yield position - _STEP


def _windows(data: bytes, marks: list[int]) -> Iterator[tuple[int, int]]:
    """The stretches around the marks, cut between words so that no part of a token passes for a whole one."""
    first = 0
    for index, mark in enumerate(marks):
        if index + 1 < len(marks) and marks[index + 1] - mark < 2 * CONTEXT_BYTES + 3 * _STEP:
            continue
        start, end = max(0, marks[first] - CONTEXT_BYTES), mark + _STEP + CONTEXT_BYTES
        before, after = data[max(0, start - _STEP) : start], data[end : end + _STEP]
        yield start - len(before) + len(before.rstrip(_WORD_BYTES)), end + len(after) - len(after.lstrip(_WORD_BYTES))
        first = index + 1


def _unescaped(parent: View, marks: list[int]) -> View | None:
    windows = Stretches()
    for start, end in _windows(parent.data, marks):
        source = parent.data[start:end]
        padded = fold(unescape(source))
        if padded != source:
            windows.add(padded, start)
    squeezed = Squeezed(windows.joined())
    if not squeezed.data:
        return None

    def origin(offset: int) -> int:
        return windows.origin(squeezed.origin(offset))

    def is_context(offset: int) -> bool:
        at, half = origin(offset), CONTEXT_BYTES // 2
        nearest = bisect_right(marks, at + half) - 1
        return nearest < 0 or at > marks[nearest] + _STEP + half

    return _derived(parent, squeezed.data, origin, "escapes and accents", is_context, binary=parent.binary)
