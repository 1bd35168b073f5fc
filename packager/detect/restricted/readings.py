"""Further readings that only a search by words needs."""

import re
from collections.abc import Iterator

import numpy as np

from packager.detect.base import Batch
from packager.detect.decodings import View
from packager.detect.restricted.words import BREAK, Array
from packager.formats.pieces import Kind

SHORTEST_IN_BINARY = 7
"""Random bytes hold shorter tokens by chance."""

_TEXT_BYTES = 32

_SPLIT_WORD = re.compile(rb"-[ \t]{0,4}\r?\n[ \t>#%*/]{0,40}([A-Za-z]{1,40})")
_TAG = re.compile(
    rb"</?(?:a|b|br|code|del|div|em|font|i|ins|li|mark|p|s|small|span|strong|su[bp]|u)\b[^<>\x1e]{0,200}>"
)
_STRING_PREFIX = re.compile(rb"""\n[ \t]{0,80}(?:[fFrbu]|rf|fr)(?=["'])""")
_CUE = re.compile(rb"\n(?:[0-9]{1,6}\r?\n)?\[?[0-9:.,]{8,13} --> [0-9:.,]{8,13}\]?")
"""The number and the times above a subtitle, or before a line of a transcript."""
_COMMAND = re.compile(
    rb"\\(?:(?:text(?:bf|it|tt|sc|sl)|emph|underline|hl|(?:textcolor|colorbox)\{[\w!]{1,30}\})\{"
    rb"|(?:newline|linebreak|par)\b|u0120)"
)
_TOKEN_SPACE = "\u0120".encode()
"""How the tokens of GPT-2 and its kin spell a space."""


def readings(batch: Batch) -> Iterator[View]:
    """The most decoded first, since it shows the longest run."""
    for view in reversed(batch.views):
        if batch.kind is Kind.BYTES and (not view.decoding or not view.data.isascii()):
            yield _text_in_binary(view)
            continue
        if (mended := _mended(view.data, is_prose=batch.kind is Kind.PROSE)) != view.data:
            yield View(mended, view.origin, view.decoding, view.is_context)
        yield view


def _mended(data: bytes, *, is_prose: bool) -> bytes:
    """At the same offsets: words that a line's end split are joined, and markup and string prefixes are blank."""
    if b"-" in data:
        data = _SPLIT_WORD.sub(lambda found: found[1].ljust(len(found[0])), data)
    if not data.isascii():
        data = data.replace(_TOKEN_SPACE, b"  ")
    has_cue = b">" in data and b" --> " in data  # one byte is found far sooner
    blanks = ((b"<" in data, _TAG), (b"\\" in data, _COMMAND), (is_prose, _STRING_PREFIX), (has_cue, _CUE))
    for wanted, pattern in blanks:
        if wanted:
            data = pattern.sub(lambda found: b" " * len(found[0]), data)
    return data


def _tokens(data: bytes) -> tuple[Array, Array]:
    return _runs(np.frombuffer(data, np.uint8) - np.uint8(33) < 94, SHORTEST_IN_BINARY)


def _passages(data: bytes) -> tuple[Array, Array]:
    """Runs without control bytes, in which each byte that opens a UTF-8 sequence has a sequel."""
    codes = np.frombuffer(data, np.uint8)
    in_text = (codes >= 32) | (codes - np.uint8(9) < 5)
    in_text[:-1] &= (codes[:-1] < 0xC0) | (codes[1:] & 0xC0 == 0x80)
    return _runs(in_text, _TEXT_BYTES)


def _runs(marked: Array, length: int) -> tuple[Array, Array]:
    """The starts and ends of the runs of at least `length` marked bytes."""
    reach = 1
    while reach < length:
        step = min(reach, length - reach)
        marked, reach = marked[:-step] & marked[step:], reach + step
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return edges[0::2], edges[1::2] + length - 1


def _gathered(data: bytes, starts: Array, ends: Array) -> tuple[bytes, Array]:
    """The stretches, with a break after each, and where each byte of the result came from."""
    sizes = ends - starts + 3
    stops = np.cumsum(sizes)
    origins = np.arange(sizes.sum()) + np.repeat(starts - (stops - sizes), sizes)
    gathered = np.frombuffer(data, np.uint8).take(origins, mode="clip")
    gathered[stops - 3], gathered[stops - 2], gathered[stops - 1] = 10, BREAK[0], 10
    return gathered.tobytes(), origins


def passages_in_binary(data: bytes) -> bytes:
    return _gathered(data, *_passages(data))[0]


def _text_in_binary(view: View) -> View:
    """What is long enough to be an identifier or a passage."""
    tokens, passages = _tokens(view.data), _passages(view.data)
    data, origins = _gathered(view.data, *map(np.concatenate, zip(tokens, passages, strict=True)))
    return View(
        data,
        lambda offset: view.origin(min(int(origins[offset]), len(view.data) - 1)),
        view.decoding,
        lambda offset: view.is_context(min(int(origins[offset]), len(view.data) - 1)),
    )
