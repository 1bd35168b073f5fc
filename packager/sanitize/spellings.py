"""Finds the text of each replacement, also where a file's syntax has escaped it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from html.entities import codepoint2name

from packager.registry.identity import Replacement

Escapes = Callable[[str], list[str]]
"""The patterns of one character's escaped forms."""

_JSON_SHORT = {'"': '"', "\\": "\\", "/": "/", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}
_BASE64_RUN = re.compile(r"(?:[A-Za-z0-9+/=]|\\[n/]|\r?\n)*")
_BASE64_RUN_CHARACTERS, _CHANCE_CHARACTERS = 120, 10


@dataclass(frozen=True, slots=True)
class Hit:
    start: int
    end: int
    replacement: Replacement
    literal: bool
    """It stands in the file as it was typed, with nothing escaped."""


def no_escapes(character: str) -> list[str]:
    return []


def json_escapes(character: str) -> list[str]:
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    short = [re.escape("\\" + _JSON_SHORT[character])] if character in _JSON_SHORT else []
    return [*short, "".join(rf"\\u(?i:{unit})" for unit in units)]


def markup_escapes(character: str) -> list[str]:
    code = ord(character)
    name = "apos" if character == "'" else codepoint2name.get(code)
    return [f"&#0*{code};", f"&#(?i:x0*{code:x});", *([f"&{name};"] if name else [])]


class Finder:
    def __init__(self, replacements: Sequence[Replacement], escapes: Escapes = no_escapes) -> None:
        self._patterns = [(pattern, entry) for entry in replacements for pattern in _patterns(entry.find, escapes)]
        self.reach = 256 + 32 * max(len(entry.find) for entry in replacements)
        """More characters than any spelling takes."""
        self.used: dict[Replacement, None] = {}
        """The replacements that were made, in order."""

    def hits(self, text: str) -> Iterator[Hit]:
        """From left to right. Of two that start together the longer wins, and none overlaps another."""
        found = [
            Hit(*match.span(), entry, match[0] == entry.find)
            for pattern, entry in self._patterns
            for match in pattern.finditer(text)
        ]
        end = 0
        for hit in sorted(found, key=lambda hit: (hit.start, -hit.end)):
            if hit.start >= end and not _is_chance_in_base64(text, hit):
                end = hit.end
                yield hit

    def finds(self, text: str) -> bool:
        return any(pattern.search(text) for pattern, _ in self._patterns)

    def replace(self, text: str, spell: Callable[[Hit], str | None] = lambda hit: hit.replacement.replace) -> str:
        """`spell` gives a hit's new text, or None to leave it."""
        parts, end = [], 0
        for hit in self.hits(text):
            if (new := spell(hit)) is not None and new != text[hit.start : hit.end]:
                parts += [text[end : hit.start], new]
                end = hit.end
                self.used[hit.replacement] = None
        return "".join([*parts, text[end:]])


@cache
def _patterns(find: str, escapes: Escapes) -> list[re.Pattern[str]]:
    forms = dict.fromkeys((find, unicodedata.normalize("NFC", find), unicodedata.normalize("NFD", find)))
    # Excel's charset, as a UTF-8 decoder passes it through. These exact bytes are matched; no charset is inferred.
    if (stored := find.encode("cp1252", "ignore")).decode("cp1252") == find:
        forms[stored.decode(errors="surrogateescape")] = None
    return [re.compile("".join(_character(character, escapes) for character in form)) for form in forms]


def _character(character: str, escapes: Escapes) -> str:
    # No writer escapes a plain letter or digit, and a literal is many times faster to find.
    if character.isascii() and character.isalnum():
        return character
    raw = [] if escapes is json_escapes and character in '"\\' else [re.escape(character)]
    return f"(?:{'|'.join([*escapes(character), *raw])})"


def _is_chance_in_base64(text: str, hit: Hit) -> bool:
    """A short text turns up by chance in an encoded picture, which replacing it would destroy."""
    if hit.end - hit.start > _CHANCE_CHARACTERS:
        return False
    reach = _BASE64_RUN_CHARACTERS
    for around in (text[max(0, hit.end - reach) : hit.end], text[hit.start : hit.start + reach]):
        lines = len(re.findall(r"\\n|\n", around))
        if len(around) == reach and lines <= 2 and _BASE64_RUN.fullmatch(around.strip("\\")):
            return sum(map(str.isupper, around)) > reach // 8
    return False
