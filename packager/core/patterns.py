"""Path patterns. pathspec translates each one; how they combine is decided here, in the safe direction.

pathspec's own lists let a later `!` pattern bring a file back out of an excluded folder, which git does not.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from pathspec import GitIgnoreSpec


def folded(path: str) -> str:
    """The form in which two names are the same on a file system that ignores case and normal form."""
    return (
        path.lower() if path.isascii() else unicodedata.normalize("NFC", unicodedata.normalize("NFD", path).casefold())
    )


def suffix_of(path: str) -> str:
    """In lower case, with its dot. A `PurePosixPath` gives the same, and is slow to make."""
    stem, dot, ending = path.rpartition("/")[2].rpartition(".")
    return dot + ending.lower() if stem and ending else ""


def tails_of(path: str) -> list[str]:
    """The path, and what is left of it without each of its folders in turn."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def matches(pattern: str, path: str) -> bool:
    """As gitignore matches a file or one of its folders, in any letter case and normal form."""
    return _loose(pattern).search(folded(path)) is not None


def matches_anchored(pattern: str, path: str) -> bool:
    """From the root only, in the pattern's own letter case. `**/` reaches any depth."""
    return _anchored(pattern).search(unicodedata.normalize("NFC", path)) is not None


def including(patterns: Sequence[str], path: str) -> int | None:
    """The index of the anchored pattern that names the path. A matching `!` pattern takes it out for good."""
    hits = [index for index, pattern in enumerate(patterns) if matches_anchored(pattern.removeprefix("!"), path)]
    return hits[0] if hits and not any(patterns[index].startswith("!") for index in hits) else None


def excluding(patterns: Sequence[str], path: str) -> int | None:
    """The index of the pattern by which git would ignore the path: nothing comes back out of an ignored folder."""
    hits = [index for index, pattern in enumerate(patterns) if matches(pattern.removeprefix("!"), path)]
    if not any(patterns[index].startswith("!") for index in hits):
        return hits[0] if hits else None
    name = folded(path)
    folders = [name[: slash.end()] for slash in re.finditer("/", name)]
    for entry in (*folders, name):
        deciding = next((i for i in reversed(hits) if _names_itself(patterns[i].removeprefix("!"), entry)), None)
        if deciding is not None and not patterns[deciding].startswith("!"):
            return deciding
    return None


def is_literal(pattern: str) -> bool:
    return not pattern.endswith("/") and not re.search(r"[*?\[]", re.sub(r"\\.", "", pattern))


def literal(path: str) -> str:
    """The pattern that names this path and no other."""
    return re.sub(r"[*?\[\]\\]|^[!#]", r"\\\g<0>", path)


def pattern_problem(pattern: str, *, negation: bool = False) -> str:
    """Why a pattern cannot mean what its author wanted, or an empty string."""
    if pattern.startswith("!") and not negation:
        return f"`{pattern}` is a negation, and nothing may be brought back here."
    body = pattern.removeprefix("!")
    if ".." in body.split("/") or re.match(r"~/|[A-Za-z]:[/\\]", body):
        return f"`{pattern}` leads out of the source; patterns are relative to it."
    if re.search(r"\\(?![*?\[\]\\!# ])", body.replace("\\\\", "")):
        return f"`{pattern}` holds a backslash; folders are separated by `/` on every system."
    try:
        _translated(body)
    except (ValueError, re.error):
        return f"`{pattern}` is no gitignore pattern."
    return ""


@cache
def _loose(pattern: str) -> re.Pattern[str]:
    return _translated(folded(pattern))


@cache
def _anchored(pattern: str) -> re.Pattern[str]:
    return _translated("/" + unicodedata.normalize("NFC", pattern).removeprefix("./").removeprefix("/"))


def _translated(pattern: str) -> re.Pattern[str]:
    if pattern.strip("/") in (".", ""):
        pattern = "**"
    elif pattern.startswith("./"):
        pattern = pattern[1:]
    translated = [getattr(entry, "regex", None) for entry in GitIgnoreSpec.from_lines([pattern]).patterns]
    if not translated or translated[0] is None:
        raise ValueError(pattern)
    # A line break in a file's name must not carry it past a denial.
    return re.compile(translated[0].pattern, re.DOTALL)


@lru_cache(maxsize=65536)
def _names_itself(pattern: str, entry: str) -> bool:
    """Whether the pattern names this very file, or this folder (which ends in `/`), and not just a folder above it."""
    if entry.endswith("/"):
        pattern, entry = pattern.rstrip("/"), entry[:-1]
    elif pattern.endswith("/"):
        return False
    if pattern.endswith("**"):
        pattern += "/*"
    # Only a pattern's own last segment can take the marker, so a match on a folder above does not count.
    return _loose(pattern + "\x00").search(entry + "\x00") is not None
