"""Text that is stored at another width: UTF-16 and UTF-32, base64 and hex."""

import binascii
import re
import string
from collections.abc import Iterator
from functools import cache
from itertools import product

from packager.detect import prefilter
from packager.detect.folding import FILLER, LATIN_1_LETTERS
from packager.detect.offsets import Squeezed, Stretches
from packager.runtime.matcher import Matcher, literal

_PRINTABLE = bytes([9, 10, 13, *range(0x20, 0x7F)])
_WIDE_CLASSES = bytes(
    ord("0" if code == 0 else "a" if code in _PRINTABLE or code in (0x1B, 0xA0) or code >= 0xC0 else ".")
    for code in range(256)
)
# Each starts at the zero after its first character, since a rare first byte makes the search quick.
_WIDE_RUNS = {2: re.compile(rb"0a0a0(?:a0)*+a?"), 4: re.compile(rb"000a000a000(?:a000)*+a?")}

_BASE64 = (string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode()
_HEX = string.hexdigits.encode()
_STANDARD_UNWRAPPED = bytes.maketrans(b"-_\r\n \t", b"+/" + FILLER * 4)
_REACH = 192
_TEXT = re.compile(rb"(?:[\t\r\n -~]\0?|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}){8,}+")
_SURELY_TEXT = 24
"""Random bytes hold a printable stretch of this length about once in 20 GB."""


def narrowed(data: bytes) -> Stretches:
    """Runs of Latin-1 characters that are two or four bytes wide, in either byte order."""
    found = Stretches()
    for first, last in prefilter.alternating_zeros(data) if b"\0" in data else ():
        stretch = data[first:last]
        classes = stretch.translate(_WIDE_CLASSES)
        for width, runs in _WIDE_RUNS.items():
            for run in runs.finditer(classes):
                start = run.start() - 1 if classes[run.start() - 1 : run.start()] == b"a" else run.start() + width - 1
                found.add(stretch[start : run.end() : width].translate(LATIN_1_LETTERS), first + start, width)
    return found


def _quad(first: bytes, second: bytes, third: bytes) -> bytes:
    """The pattern of four base64 characters that encode one byte from each set."""
    sextets = (
        {a >> 2 for a in first},
        {(a & 3) << 4 | b >> 4 for a, b in product(first, second)},
        {(b & 15) << 2 | c >> 6 for b, c in product(second, third)},
        {c & 63 for c in third},
    )
    sets = (bytes(_BASE64[value] for value in sorted(values)) for values in sextets)
    return b"".join(b"[%s]" % literal(letters.replace(b"+", b"+-").replace(b"/", b"/_")) for letters in sets)


@cache
def _signs() -> Matcher:
    """Encoded text has a shape that paths, checksums and encoded pictures seldom have."""
    text, zero = _PRINTABLE, b"\0"
    wide = _quad(text, zero, text) + _quad(zero, text, zero)
    base64 = b"(?-i)(?:%s|%s)" % (_quad(text, text, text) * 4, wide * 2)
    return Matcher([base64, rb"(?:[2-7][0-9a-f](?:00)?){8}"], built_in=True)


def _runs(data: bytes, ends: list[int], alphabet: bytes) -> Iterator[tuple[int, int]]:
    """The stretches of the alphabet around each cluster of signs."""
    ends.sort()
    first = 0
    for index, end in enumerate(ends):
        following = ends[index + 1] if index + 1 < len(ends) else len(data) + 2 * _REACH
        if following - end < 2 * _REACH and not data[end:following].strip(alphabet):
            continue
        before, after = data[max(0, ends[first] - _REACH) : ends[first]], data[end : end + _REACH]
        yield ends[first] - len(before) + len(before.rstrip(alphabet)), end + len(after) - len(after.lstrip(alphabet))
        first = index + 1


def _from_base64(run: bytes) -> bytes:
    return binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==")


def _from_hex(run: bytes) -> bytes:
    return binascii.a2b_hex(run[: len(run) & ~1])


_CODES = ((_BASE64 + b"-_\r\n", _from_base64, 4, 4 / 3), (_HEX + b"\r\n", _from_hex, 2, 2.0))


def unpacked(data: bytes) -> Stretches:
    """What base64 and hex runs hold, where that is text. A run may be wrapped, and may begin anywhere."""
    found = Stretches()
    signs = _signs().hits_within(data, prefilter.long_tokens(data, 16))
    for code, (alphabet, decode, alignments, stride) in enumerate(_CODES):
        for start, end in _runs(data, [end for index, end in signs if index == code], alphabet):
            run = Squeezed(data[start:end].translate(_STANDARD_UNWRAPPED))

            def origin(offset: int, run: Squeezed = run, start: int = start) -> int:
                return start + run.origin(offset)

            for skipped in range(alignments):
                decoded = decode(run.data[skipped:])
                for text in _TEXT.finditer(decoded):
                    if len(text[0]) >= min(_SURELY_TEXT, 0.6 * len(decoded)):
                        found.add(text[0], skipped + int(text.start() * stride), stride, origin)
    return found
