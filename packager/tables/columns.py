"""Finds a column in a row: in any letter case, without outer spaces, and through dots into nested values."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_OPENS_JSON = re.compile(r"\s*[\[{]")


class Repeated(dict[str, Any]):
    """An object that has a key twice. As a dict it holds the last value, as loaders do; `pairs` holds all."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def object_of(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    return value if len(value) == len(pairs) else Repeated(pairs)


DECODER = json.JSONDecoder(object_pairs_hook=object_of)
"""Slower than msgspec, but it reads `NaN` and keeps both values of a repeated key."""


def held_json(text: str) -> Any:
    """The object or array that a string holds as JSON, or None."""
    try:
        return DECODER.decode(text) if _OPENS_JSON.match(text) else None
    except (ValueError, RecursionError):
        return None


@dataclass(frozen=True, slots=True)
class Labelled:
    """A class label: stored as a number, and shown to its users by name."""

    number: int
    name: str


@dataclass(frozen=True, slots=True)
class Shifted:
    """A cell of a row that is too short. If the gap lies before it, the column's value is one of `before`."""

    value: str | None
    before: tuple[str, ...]


def fold(text: str) -> str:
    """The form in which names and values are compared."""
    if text.isascii():
        return text.strip().lower()
    plain = unicodedata.normalize("NFKD", text.translate(_INVISIBLE))
    return unicodedata.normalize("NFKC", plain.casefold()).strip()


def is_undecoded(text: str) -> bool:
    """Whether the text holds bytes that are not UTF-8."""
    return not text.isascii() and _ESCAPED_BYTE.search(text) is not None


def as_windows_1252(text: str) -> str:
    """What text with undecoded bytes says if its file is Windows-1252. Other text is left as it is."""
    if not is_undecoded(text):
        return text
    return b"".join(_bytes_of(letter) for letter in text).decode("cp1252", "replace")


def fits_windows_1252(text: str) -> bool:
    return text.encode("cp1252", "replace").decode("cp1252") == text


def _bytes_of(letter: str) -> bytes:
    return letter.encode("utf-8", "surrogateescape" if _ESCAPED_BYTE.match(letter) else "replace")


def shown(text: str, most: int = 60) -> str:
    """A table's text, fit to be quoted in a message."""
    printable = "".join(letter if letter.isprintable() else "?" for letter in as_windows_1252(text[:most]))
    return printable + "…" * (len(text) > most)


@lru_cache(maxsize=8192)
def name_key(name: str) -> str:
    """Two names with one key are the same column."""
    return ".".join(part.strip() for part in fold(as_windows_1252(name)).strip('"').split("."))


def below(key: str, wanted: str) -> str | None:
    """What is left of a wanted name key below a row's key: empty if they are the same, None if unrelated."""
    own = name_key(key)
    if own == wanted:
        return ""
    return wanted[len(own) + 1 :] or None if wanted.startswith(own + ".") else None


def covers(outer: str, column: str) -> bool:
    """Whether `column` is `outer` or lies inside it."""
    return below(outer, name_key(column)) is not None


def members(value: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    return value.pairs if isinstance(value, Repeated) else value.items()


def find(value: Any, wanted: str) -> list[Any]:
    """Every value under a name key. A key may itself hold dots, and a list stands for each of its items."""
    if not wanted:
        return [value]
    if isinstance(value, str):
        value = held_json(value)
    if isinstance(value, list):
        return [hit for item in value for hit in find(item, wanted)]
    if isinstance(value, dict):
        pairs = members(value)
    elif isinstance(value, tuple):  # an entry of a Parquet map
        pairs = [(str(value[0]), value[1])]
    else:
        return []
    return [hit for key, item in pairs if (rest := below(key, wanted)) is not None for hit in find(item, rest)]


def one_or_all(found: list[Any]) -> Any:
    return found[0] if len(found) == 1 else found or None


def leaves(value: Any) -> list[Any]:
    """The scalars in a value."""
    found, pending = [], [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            pending.extend(reversed([inner for _, inner in members(item)]))
        elif isinstance(item, list):
            pending.extend(reversed(item))
        elif isinstance(item, tuple):
            pending.append(item[1])
        else:
            found.append(item)
    return found


def dotted_names(values: Sequence[Any], prefix: str = "", depth: int = 4) -> Iterator[str]:
    """The names of the columns in some rows, to a modest depth."""
    for value in values if depth else ():
        if isinstance(value, list):
            yield from dotted_names(value[:10], prefix, depth - 1)
        elif isinstance(value, dict):
            for key, item in value.items():
                yield prefix + key
                yield from dotted_names([item], f"{prefix}{key}.", depth - 1)
