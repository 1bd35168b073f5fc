"""HTML and SVG: the source as it is, then the text that a reader of the page would see."""

import binascii
import re
import zlib
from bisect import bisect_right
from functools import cached_property
from urllib.parse import unquote_to_bytes

from packager.formats.blocks import Block, Locate, ruled_blocks
from packager.formats.pieces import Kind, Role, Text
from packager.formats.source import Nested, Output, Source
from packager.formats.tags import named_field, role_of, xml_roles
from packager.formats.text import LINES, as_boilerplate, whole_text
from packager.formats.typed_tables import html_cells

_INLINE = rb"a|abbr|b|cite|code|em|font|i|mark|s|small|span|strong|sub|sup|tspan|tt|u|wbr"
# Tags that do not break a word vanish; any other becomes a space.
_MARKUP = re.compile(rb"(</?(?:svg:)?(?:%b)(?:\s[^<>]*)?/?>|<!--[^<>]*-->)|</?[a-z][^<>]*>" % _INLINE, re.I)
_META = re.compile(rb"<meta\s[^<>]*>", re.I)
_TABLE = re.compile(rb"<t[dh][\s>]", re.I)
_ATTRIBUTE = re.compile(rb"""(name|content)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_LABEL = re.compile(rb"<!-- ([^<>]{1,2000}) -->\s*<g [^<>]*transform=")
_DIAGRAM = re.compile(rb"(?:<|&lt;)diagram\b[^<>]{0,400}?(?:>|&gt;)\s*([A-Za-z0-9+/]{16,}={0,2})")


class _Visible:
    """A block without its tags."""

    def __init__(self, block: Block, locate: Locate) -> None:
        self.block, self.locate = block, locate
        self.data = visible_text(block.data)

    @cached_property
    def marks(self) -> tuple[list[int], list[int]]:
        """For the end of each tag, its offset here and in the block."""
        here, there = [0], [0]
        for match in _MARKUP.finditer(self.block.data):
            here.append(here[-1] + match.start() - there[-1] + (not match[1]))
            there.append(match.end())
        return here, there

    def place(self, offset: int) -> str:
        here, there = self.marks
        index = bisect_right(here, offset) - 1
        return self.locate(there[index] + offset - here[index])


def visible_text(data: bytes) -> bytes:
    return _MARKUP.sub(lambda match: b"" if match[1] else b" ", data)


def read_markup(source: Source) -> Output:
    if source.options.columns and any(_TABLE.search(chunk) for chunk in source.chunks()):
        yield from html_cells(source.chunks(), source.options.columns)
    for block, _ in ruled_blocks(source, LINES):
        yield from xml_roles(source, block.data, "metadata") if b"dc:" in block.data else ()
        for tag in _META.findall(block.data):
            values = {key.lower(): b"".join(value) for key, *value in _ATTRIBUTE.findall(tag)}
            key = values.get(b"name", b"").decode("ascii", "replace").replace(".", ":").removeprefix("citation_")
            if role_of(key) is not Role.NONE:
                yield from named_field(source, key, values.get(b"content", b""), "meta")
    yield from as_boilerplate(whole_text(source, Kind.PROSE, LINES))
    for block, locate in ruled_blocks(source, LINES):
        visible = _Visible(block, locate)
        # With the tags gone a margin may hold next to nothing, so each block answers for all but its cut words.
        if visible.data.strip():
            cut_word = len(visible.data[-64:].rpartition(b" ")[2]) if block.trail else 0
            yield Text(visible.data, Kind.PROSE, locate=visible.place, lead=bool(block.lead), trail=cut_word)
        # Matplotlib draws a label as outlines, and keeps each of its lines in a comment.
        if len(labels := _LABEL.findall(block.data)) > 1:
            yield Text(b"\n".join(labels), Kind.PROSE, "labels")
        yield from diagrams(source, block.data) if b"diagram" in block.data else ()


def diagrams(source: Source, data: bytes) -> Output:
    """draw.io keeps the source of a diagram in what it exports, deflated without a header."""
    for digits in _DIAGRAM.findall(unquote_to_bytes(data)):
        try:
            text = zlib.decompressobj(-15).decompress(binascii.a2b_base64(digits), 1 << 26)
        except (binascii.Error, zlib.error):
            continue
        yield Nested([unquote_to_bytes(text)], location="draw.io source")
