"""Finds the few stretches of a block that deserve a closer look, at the speed of a memory copy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Bits = NDArray[np.uint64]
"""One bit for each byte, the first in the lowest bit, and at least one empty cell at the end."""
Ranges = list[tuple[int, int]]

_CELL = 64
_STEP = 1 << 17
"""So many bytes, and their masks, stay in the processor's cache."""


def _bits(data: bytes, test: Callable[[Codes], Mask]) -> Bits:
    codes, packed = np.frombuffer(data, np.uint8), np.zeros((len(data) // _CELL + 2) * 8, np.uint8)
    for start in range(0, len(data), _STEP):
        part = np.packbits(test(codes[start : start + _STEP]), bitorder="little")
        packed[start // 8 : start // 8 + len(part)] = part
    return packed.view("<u8")


def _ahead(bits: Bits, count: int) -> Bits:
    """Set where the bit `count` places on is."""
    moved = bits >> np.uint64(count)
    moved[:-1] |= bits[1:] << np.uint64(_CELL - count)
    return moved


def _behind(bits: Bits) -> Bits:
    moved = bits << np.uint64(1)
    moved[1:] |= bits[:-1] >> np.uint64(_CELL - 1)
    return moved


def _runs(bits: Bits, length: int) -> Bits:
    """Set where `length` set bits in a row begin."""
    covered = 1
    while covered < length:
        step = min(covered, length - covered)
        bits = bits & _ahead(bits, step)
        covered += step
    return bits


def _around(bits: Bits) -> Ranges:
    """Ranges that hold every set bit, with at least `_CELL` bytes to spare on either side."""
    if not len(cells := np.flatnonzero(bits != 0)):
        return []
    breaks = np.flatnonzero(np.diff(cells) > 16)
    firsts, lasts = np.append(cells[0], cells[breaks + 1]), np.append(cells[breaks], cells[-1])
    return [(max(0, a - 1) * _CELL, (b + 2) * _CELL) for a, b in zip(firsts.tolist(), lasts.tolist(), strict=True)]


def _within(codes: Codes, first: int, last: int) -> Mask:
    return codes - np.uint8(first) <= last - first


def _in_token(codes: Codes) -> Mask:
    is_no_comma_or_stop = codes | np.uint8(2) != ord(".")
    mask: Mask = _within(codes, ord("+"), ord("z")) & is_no_comma_or_stop & (codes != ord(":"))
    return mask


def long_tokens(data: bytes, length: int) -> Ranges:
    """Around runs of base64's alphabets, and of a few characters more."""
    # One comparison rules out prose and most JSON. Numbers and paths, which it lets through, need the full test.
    starts = _runs(_bits(data, lambda codes: codes.view(np.int8) >= ord("+")), length)
    is_crowded = np.count_nonzero(starts) > len(starts) // 256
    return _around(_runs(_bits(data, _in_token), length) if is_crowded else starts)


def alternating_zeros(data: bytes) -> Ranges:
    """Around what may be UTF-16 or UTF-32: zeros at every second byte, but not zeros alone."""
    zero = _bits(data, lambda codes: codes == 0)
    return _around(zero & _ahead(zero, 2) & _ahead(zero, 4) & ~(_ahead(zero, 1) & _ahead(zero, 3)))


def readable(data: bytes, length: int) -> Ranges:
    """Around runs of printable ASCII, and of accented, Greek and Cyrillic letters in UTF-8."""
    leads = _bits(data, lambda codes: _within(codes, 0xC3, 0xC5) | _within(codes, 0xCC, 0xD1))
    pairs = leads & _ahead(_bits(data, lambda codes: _within(codes, 0x80, 0xBF)), 1)
    return _around(_runs(_bits(data, lambda codes: _within(codes, 0x20, 0x7E)) | pairs | _behind(pairs), length))
