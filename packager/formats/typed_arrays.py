"""Arrays that are written into text as base64 beside their type, as Plotly and Bokeh do."""

import math
import re
import zlib
from functools import partial

import numpy as np

from packager.formats.arrays import read_array, stored_array
from packager.formats.blocks import Block, Locate
from packager.formats.compressed import Expansion
from packager.formats.encoded import base64_at
from packager.formats.source import Nested, Output, Source

_Q = rb"""(?:\\*+["']|&quot;)"""
# Plotly; Bokeh 2 and json-tricks; json-numpy; Bokeh 3.
_TYPED = re.compile(rb"(?:bdata|__ndarray__|__numpy__|bytes%b,\s*%bdata)%b\s*:\s*%b(?:b64(?:\.gz)?:)?" % ((_Q,) * 4))
_DTYPE = re.compile(rb"dtype%b\s*:\s*%b[<|]?((?:u?int|float)(?:8|16|32|64)|[iuf][1248])" % (_Q, _Q))
_SHAPE = re.compile(rb"shape%b\s*:\s*(?:%b|\[)([0-9,\s]+)" % (_Q, _Q))
_OWNER = re.compile(rb"(\w+)%b\s*[:,]\s*\{[^{}]*(?:\{[^{}]*)?\Z" % _Q)
_AROUND = 240


def typed_arrays(source: Source, block: Block, locate: Locate) -> Output:
    for match in _TYPED.finditer(block.data, block.lead):
        if match.start() >= block.end:
            return
        content, end = base64_at(source, block.offset + match.end())
        before = block.data[max(0, match.start() - _AROUND) : match.start()]
        own = before.rpartition(b"{")[2]
        # Bokeh closes an inner object before it names the type.
        around = own + b"}".join(source.at(end, _AROUND).split(b"}")[: 1 + match[0].startswith(b"bytes")])
        if dtype := _DTYPE.search(around):
            shape, owner = _SHAPE.search(around), _OWNER.search(before)
            sides = tuple(map(int, re.findall(rb"[0-9]+", shape[1]))) if shape else ()
            read = partial(_read_typed, owner[1].decode() if owner else "", dtype[1].decode(), sides)
            yield Nested(content, location=locate(match.start()), read=read)


def _read_typed(name: str, code: str, shape: tuple[int, ...], source: Source) -> Output:
    source.reader, dtype = "bytes", np.dtype(code).newbyteorder("<")
    source.cover()
    is_whole = bool(shape) and math.prod(shape) * dtype.itemsize == source.size
    if not is_whole and source.head.startswith(b"\x1f\x8b\x08"):
        yield Nested(Expansion(source, 0, zlib.decompressobj(31)), read=partial(_read_typed, name, code, shape))
        return
    yield from read_array(
        source, stored_array(source, name, dtype, shape if is_whole else (source.size // dtype.itemsize,), 0)
    )
