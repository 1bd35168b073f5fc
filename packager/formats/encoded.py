"""Finds files that are written into text as base64 or hex."""

import binascii
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain

from packager.formats.blocks import Block, Locate
from packager.formats.pieces import BLOCK_BYTES
from packager.formats.registry import READERS, sniff
from packager.formats.source import HEAD_BYTES, Nested, Source

SHORTEST_RUN = 32
_LINE = 60
"""The narrowest usual wrapping, and so the length that starts a closer look."""
_UNWRAPPED = 92
"""Longer than a SHA-256 digest in any spelling."""
_WIDEST_LINE = 256
_UNKNOWN_BYTES = 768
"""A shorter run that decodes to no known format is a hash, a key or a path."""
_KEPT_TAIL = 2 * _WIDEST_LINE
"""The end of a run stays in the text, in case a word that follows it was taken for its last line."""

# How gzip, zlib, zstd, bzip2, xz, zip, PNG, JPEG, GIF, PDF and pickle start. These are read however short they are.
_STARTS = (
    b"H4sI", b"eJw", b"eJx", b"eJy", b"eJz", b"eNo", b"eNp", b"eNq", b"eNr", b"KLUv", b"QlpoO", b"/Td6WF", b"UEsDB",
    b"iVBORw", b"/9j/", b"\\/9j\\/", b"R0lGOD", b"JVBERi", b"gASV", b"gAWV", b"1f8b08", b"1F8B08",
)  # fmt: skip
_DIGIT = rb"A-Za-z0-9+/_\-"
_RUN_MASK = bytes(bytes([byte]).isalnum() or byte in b"+/_-\\%" for byte in range(256))
_RUN_IN_MASK = b"\1" * SHORTEST_RUN
_LARGE_TEXT = 1 << 16
_ESCAPED = rb"\\/|%2[BbFf]|\\u002[BbFf]"
_BREAK = rb"(?:\r?\n|(?:\\r)?\\n|&#1[03];|&#x[AD];)"
_GAP = rb"(?:(?:[\"']?[ ,\\]{0,3}(?: \+)?%b[ \t]{0,40}(?:b?[\"'])?){1,3}| )" % _BREAK
_DIGITS = re.compile(rb"(?:[%b]++|%b)*+" % (_DIGIT, _ESCAPED))
_NEXT_LINE = re.compile(rb"%b((?:[%b]{1,%d}+|%b){1,64}+)" % (_GAP, _DIGIT, _WIDEST_LINE + 1, _ESCAPED))
_GOES_ON = re.compile(rb"%b[%b]{4}" % (_GAP, _DIGIT))
_UNESCAPE = re.compile(rb"(?:%|\\u00)(2[BbFf])")
_SHORT_LINE = re.compile(rb"[%b]{0,%d}\\[nrt]" % (_DIGIT, _LINE - 9))
_HEX = re.compile(rb"(?:0x)?[0-9a-fA-F]+")
_STANDARD = bytes.maketrans(b"-_", b"+/")


def _may_hold_run(data: bytes) -> bool:
    """Rules out prose at memory speed: any run covers three aligned words with no space, quote or line break."""
    if len(data) < _LARGE_TEXT:
        return True
    import numpy as np

    solid = (np.frombuffer(data, np.uint8, len(data) & ~7) > ord("$")).view(np.uint64) == 0x0101010101010101
    return bool((solid[:-2] & solid[1:-1] & solid[2:]).any())


def _reads_as_text(head: bytes) -> bool:
    """A path or a key can decode to bytes that are all printable in some charset, but few of them are ASCII."""
    return len(head) >= SHORTEST_RUN and head.decode("utf-8", "replace").count("\ufffd") <= len(head) // 8


def _clean(digits: bytes) -> bytes:
    if b"%" in digits or b"\\" in digits:
        return _UNESCAPE.sub(lambda match: binascii.a2b_hex(match[1]), digits).replace(b"\\", b"")
    return digits


class _Run:
    """The digits of one run, which may go on for any number of blocks."""

    def __init__(self, source: Source, start: int) -> None:
        self.source, self.start, self.end = source, start, start

    def digits(self) -> Iterator[bytes]:
        step = 2 * HEAD_BYTES
        while True:
            data = self.source.at(self.end, step)
            length = _DIGITS.match(data).end()  # type: ignore[union-attr]
            self.end += length
            yield _clean(data[:length])
            if length < step - 8:  # an escape may straddle the end of what was fetched
                break
            step = min(8 * step, BLOCK_BYTES)
        if self.end - self.start <= _WIDEST_LINE:
            yield from self._wrapped_lines()

    def _wrapped_lines(self) -> Iterator[bytes]:
        """Further lines of one width, and then one that is shorter."""
        width, step = 0, 2 * HEAD_BYTES
        while True:
            data, position, lines = self.source.at(self.end, step), 0, []
            while position < step - HEAD_BYTES and (match := _NEXT_LINE.match(data, position)):
                line = _clean(match[1])
                if len(line) > (width or _WIDEST_LINE):
                    break
                lines.append(line)
                position, width = match.end(), width or max(len(line), _LINE)
                if len(line) < width:
                    step = BLOCK_BYTES * 2
                    break
            self.end += position
            yield b"".join(lines)
            if position < step - HEAD_BYTES:
                return
            step = min(8 * step, BLOCK_BYTES)

    def decoded(self) -> tuple[str, bytes, Iterator[bytes]]:
        """The encoding's name, the first bytes, and the rest."""
        chunks, first = self.digits(), b""
        for chunk in chunks:
            first += chunk
            if len(first) >= 2 * HEAD_BYTES:
                break
        # A word that follows may have been taken for the last line.
        is_hex = _HEX.fullmatch(first[: max(_LINE, len(first) - _LINE)]) is not None
        rest = _decode(chain([first.removeprefix(b"0x") if is_hex else first], chunks), is_hex)
        return "hex" if is_hex else "base64", next(rest), rest


def _decode(chunks: Iterator[bytes], is_hex: bool) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        held += re.sub(rb"[^0-9a-fA-F]+", b"", chunk) if is_hex else chunk.translate(_STANDARD)
        whole = len(held) - len(held) % (2 if is_hex else 4)
        yield (binascii.a2b_hex if is_hex else binascii.a2b_base64)(held[:whole])
        held = held[whole:]
    if len(held) > 1:
        yield binascii.a2b_base64(held + b"==")


def base64_at(source: Source, start: int) -> tuple[Iterator[bytes], int]:
    """The bytes that the digits from here on stand for, and where the digits end."""
    measured = _Run(source, start)
    deque(measured.digits(), maxlen=0)
    return _decode(_Run(source, start).digits(), is_hex=False), measured.end


class EncodedRuns:
    """Goes through the blocks of one text, in order."""

    __slots__ = ("blanks", "read_to", "source")

    def __init__(self, source: Source) -> None:
        self.source = source
        self.read_to = 0
        self.blanks: list[tuple[int, int]] = []

    def files(self, block: Block, locate: Locate) -> Iterator[Nested]:
        data, position = block.data, max(block.lead, self.read_to - block.offset)
        if position >= block.end or not _may_hold_run(data):
            return
        mask = data.translate(_RUN_MASK)
        if position == block.lead and position and mask[position - 1]:
            position = mask.find(0, position) % (len(mask) + 1)  # this run is the previous block's
        while 0 <= (start := mask.find(_RUN_IN_MASK, position)) < block.end:
            position = mask.find(0, start) % (len(mask) + 1)
            # A word and an escaped line break may come first.
            while not data.startswith(_STARTS, start) and (escape := _SHORT_LINE.match(data, start, position)):
                start = escape.end()
            length = position - start
            is_long = length >= _UNWRAPPED or (length >= _LINE and _GOES_ON.match(data, position))
            if is_long or data.startswith(_STARTS, start):
                yield from self._file(_Run(self.source, block.offset + start), locate, start)
                position = max(position, self.read_to - block.offset)

    def _file(self, run: _Run, locate: Locate, start: int) -> Iterator[Nested]:
        encoding, head, rest = run.decoded()
        reader = sniff(head, "")
        is_binary_file = reader != "bytes" and not READERS[reader].text
        if is_binary_file or len(head) >= _UNKNOWN_BYTES or (reader != "bytes" and _reads_as_text(head)):
            location = ", ".join(filter(None, (locate(start), encoding)))
            # A printed table or a log shows the start of a long value, and an ellipsis.
            is_excerpt = self.source.at(run.end, 4).lstrip().startswith((b"...", "…".encode()))
            yield Nested(chain([head], rest), location=location, is_excerpt=is_excerpt)
            self.read_to = run.end
            if is_binary_file and run.end - run.start > _KEPT_TAIL:
                self.blanks.append((run.start, run.end - _KEPT_TAIL))

    def without_files(self, block: Block) -> bytes:
        """The block with the files that were read blanked out: their digits spell short names by chance."""
        self.blanks = [span for span in self.blanks if span[1] > block.offset]
        if not self.blanks:
            return block.data
        data = bytearray(block.data)
        for start, end in self.blanks:
            start, end = max(0, start - block.offset), min(len(data), end - block.offset)
            data[start:end] = b"." * (end - start)
        return bytes(data)
