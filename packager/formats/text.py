"""The ways in which every reader hands on text, and text with a byte order mark."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from packager.core.marks import marked_encoding
from packager.formats.blocks import Lines, Locate, Offsets, Ruler, part_locator, ruled_blocks
from packager.formats.bytes_literals import literal_files
from packager.formats.encoded import SHORTEST_RUN, EncodedRuns
from packager.formats.pieces import BLOCK_BYTES, Kind, ReadOptions, Role, Text
from packager.formats.source import Nested, Output, Source, open_source
from packager.runtime.matcher import Matcher

LINES = Lines()
NUMERAL_GAPS = b' \t\r\n,;[]"'
NUMERAL_MASK = bytes(byte in NUMERAL_GAPS + b"0123456789.+-eENanul" for byte in range(256))
SHORTEST_NUMERALS = 2 * 28 * 28 - 1
"""The fewest bytes in which a picture can be written as numbers."""
_KEYED = re.compile(rb'[0-9]":(?:\s*+[-0-9.eE]++,\s*+"\w{0,20}[0-9]":){27}')
_WIDE_ROW = re.compile(rb'(?:[,;\t]"?[-0-9.eE]++"?){27}')
_BROKEN_RUNS = {"json": _KEYED, "jsonl": _KEYED, "csv": _WIDE_ROW}
_VOCABULARY = re.compile(r"(?:^|[/_.-])(?:(?:vocab|merges)\.(?:txt|json|bpe)|tokenizer\.json)$|\.(?:vocab|tiktoken)$")
_NARROW_STRING = re.compile(rb"[\t\n\r\x20-\x7e\x80-\xfe]{8,}")
_WIDE_STRING = re.compile(rb"(?:[\t\n\r\x20-\x7e\xa0-\xff]\0|[\x01-\xff][\x01\x04]|[\x10-\x26] ){6,}")


def utf8(value: str | bytes) -> bytes:
    if isinstance(value, bytes):
        return value
    try:
        return value.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return value.encode("utf-8", "replace")


def shown(value: str | bytes) -> str:
    """A stored name, fit for a path or a location."""
    return utf8(value).decode("utf-8", "replace")


def is_vocabulary(name: str) -> bool:
    return _VOCABULARY.search(name[-24:].lower()) is not None


def _may_hold_arrays(data: bytes) -> bool:
    """Every thirteenth byte is enough to rule out nearly all text."""
    return len(data) >= SHORTEST_NUMERALS and b"\1" * (SHORTEST_NUMERALS // 13) in data[::13].translate(NUMERAL_MASK)


def _may_hold_typed_arrays(data: bytes) -> bool:
    """Python's own search takes three passes, each ten times as long as the matcher's one."""
    return bool(_typed_array_signs().hits(data))


@cache
def _typed_array_signs() -> Matcher:
    return Matcher([b"(?-i)bdata", b"(?-i)ndarray", b"(?-i)__numpy__"], built_in=True)


def whole_text(source: Source, kind: Kind, ruler: Ruler[Any], key: str = "", role: Role = Role.NONE) -> Output:
    """The source as it is stored, and the files that are encoded in it."""
    runs, arrays = EncodedRuns(source), None
    for block, locate in ruled_blocks(source, ruler):
        yield from runs.files(block, locate)
        yield from literal_files(source, block, locate)
        if _may_hold_arrays(block.data) or (arrays and arrays.next):
            from packager.formats.numerals import WrittenArrays

            yield from (arrays := arrays or WrittenArrays(source)).pieces(block, locate)
        if _may_hold_typed_arrays(block.data):
            from packager.formats.typed_arrays import typed_arrays

            yield from typed_arrays(source, block, locate)
        yield Text(runs.without_files(block), kind, "", locate, key, role, block.lead, block.trail)
    if (broken := _BROKEN_RUNS.get(source.reader)) and broken.search(source.at(0, 1 << 16)):
        from packager.formats.numerals import keyed_numbers, uneven_grid

        yield from uneven_grid(source) if source.reader == "csv" else keyed_numbers(source)
    source.cover()


def holds_files(data: bytes) -> bool:
    """Whether a file is encoded in this text. None is opened."""
    source = open_source(io.BytesIO(data), "", ReadOptions())
    return len(data) >= SHORTEST_RUN and any(isinstance(item, Nested) for item in whole_text(source, Kind.ROWS, LINES))


def decoded(
    source: Source, value: str | bytes, kind: Kind, place: str | Locate, key: str = "", role: Role = Role.NONE
) -> Output:
    """Text of any length that a reader took out of `source`."""
    data = utf8(value)
    location, locate = (place, None) if isinstance(place, str) else ("", place)
    if len(data) < SHORTEST_RUN or (kind is Kind.BYTES and len(data) <= 2 * BLOCK_BYTES):
        if data.strip():
            yield Text(data, kind, location, locate, key, role)
        return
    ruler = Offsets(locate or (lambda _: location))
    for item in whole_text(source.holding(io.BytesIO(data)), kind, ruler, key, role):
        if isinstance(item, Text):
            item.location = location
        yield item


def field(source: Source, key: str, value: str | bytes, location: str = "", role: Role = Role.NONE) -> Output:
    return decoded(source, utf8(value).strip(b"\0 \t\r\n"), Kind.FIELD, location or key, key, role)


def joined(source: Source, parts: Iterable[tuple[Any, str | bytes]], kind: Kind, place: Callable[[Any], str]) -> Output:
    """Many short texts as few long ones. `place` gives the location for the key that comes with each."""
    keys: list[Any] = []
    values: list[bytes] = []

    def flush(keys: list[Any], values: list[bytes]) -> Output:
        if values:
            yield from decoded(source, b"\n".join(values), kind, part_locator(values, lambda at, _: place(keys[at])))

    held = 0
    try:
        for key, value in parts:
            keys.append(key)
            values.append(utf8(value))
            held += len(value) + 16
            if held >= BLOCK_BYTES:
                yield from flush(keys, values)
                keys, values, held = [], [], 0
    except Exception:
        yield from flush(keys, values)  # what came before the damage is still searched
        raise
    yield from flush(keys, values)


def as_boilerplate(output: Output) -> Output:
    """For markup and lists of keys, whose wording is the format's. Files that are encoded in them are not marked."""
    for item in output:
        if isinstance(item, Text):
            item.boilerplate = True
        yield item


def printable_runs(data: bytes) -> bytes:
    """The stretches of 8-bit and UTF-16 text in a binary record."""
    wide = (utf8(run.decode("utf-16-le")) for run in _WIDE_STRING.findall(data))
    return b"\n".join([*_NARROW_STRING.findall(data), *wide])


def read_unicode(source: Source) -> Output:
    sound = True

    def as_utf8() -> Iterator[bytes]:
        nonlocal sound
        decoder = codecs.getincrementaldecoder(marked_encoding(source.head))("replace")
        for index, chunk in enumerate(source.chunks()):
            text = decoder.decode(chunk)
            # Narrow text that was appended to a wide file decodes as ideographs, without an error.
            sound = sound and "\ufffd" not in text and not re.search(rb"[\t\n\r -~]{6}", chunk)
            yield (text if index else text[1:]).encode()
        sound = sound and not decoder.decode(b"", True)

    yield Nested(as_utf8(), hint=source.name)
    if sound:
        source.cover()
