"""An id's shape as each engine takes it."""

import re

import regex

from packager.catalog.sources import Shape
from packager.runtime.matcher import Matcher


def expression(shape: Shape) -> bytes:
    return (b"" if shape.ignore_case else b"(?-i)") + shape.pattern.encode()


def compiled(shape: Shape, flags: int = 0) -> "regex.Pattern[bytes]":
    return regex.compile(shape.pattern.encode(), flags | regex.DOTALL | (regex.IGNORECASE if shape.ignore_case else 0))


def shape_problem(shape: Shape) -> str:
    """Why a project's own shape cannot be searched for, or an empty string."""
    try:
        re.compile(f"[{shape.not_beside or 'a'}]")
    except re.error:
        return f"`{shape.not_beside}` is no list of characters and ranges."
    try:
        compiled(shape)
        hits = Matcher([expression(shape)]).hits(shape.example.encode())
    except Exception as error:  # each engine raises a type of its own
        return f"`{shape.pattern}` cannot be searched for ({error}). Look-around and back-references are not available."
    return f"`{shape.pattern}` does not match its example, `{shape.example}`." if shape.example and not hits else ""
