"""BibTeX entries, wherever they stand: in a .bib file, a README or a string of a program."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# An entry may stand in a comment, or in a string with escaped line breaks.
_GAP = rb"(?:(?<=\n)[ \t]*[#%*>]+|[\s,]|\\[nrt])*+"
_OPENING = re.compile(rb'(?i)@(?!comment|string|preamble)[a-z]{3,16}[ \t]*\{\s*([^\s,{}"\\]*)(?=%s[\w-]+\s*=)' % _GAP)
_FIELD = re.compile(_GAP + rb"([\w-]+)\s*=\s*")
_BRACE = re.compile(rb"\\.|[{}]")
_PLAIN_VALUE = re.compile(rb'"(?:\\.|\{[^{}]*\}|[^"\\])*+"|[^,}\n"\\]*', re.DOTALL)
_CLOSING = re.compile(_GAP + rb"\}")
_LONGEST = 1 << 16


@dataclass(frozen=True)
class Entry:
    start: int
    end: int
    key: bytes
    fields: dict[str, bytes]
    """By lower-case name, still in LaTeX."""


def entries(data: bytes) -> Iterator[Entry]:
    """People paste entries with a comma or the last brace missing, so an entry ends where its fields do."""
    at = 0
    while opening := _OPENING.search(data, at):
        at, fields = opening.end(), {}
        while field := _FIELD.match(data, at):
            at = _value_end(data, field.end())
            value = data[field.end() : at]
            fields[field[1].decode().lower()] = value[1:-1] if value[:1] in (b"{", b'"') else value
        if closing := _CLOSING.match(data, at):
            at = closing.end()
        if "title" in fields or "author" in fields:
            yield Entry(opening.start(), at, opening[1], fields)


def _value_end(data: bytes, start: int) -> int:
    if data.startswith(b"{", start):
        depth = 0
        for brace in _BRACE.finditer(data, start, start + _LONGEST):
            depth += {b"{": 1, b"}": -1}.get(brace[0], 0)
            if not depth:
                return brace.end()
    value = _PLAIN_VALUE.match(data, start, start + _LONGEST)
    return value.end() if value else start
