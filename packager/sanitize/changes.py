"""What a replacement did to a text: its diff for the private report, and whether the file still works."""

import ast
import json
import tomllib
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

import yaml

from packager.core.patterns import suffix_of
from packager.detect.secrets import blanked

Hunk = tuple[int, Sequence[str], int, Sequence[str]]
"""The index of the first old line, the old lines, and the same of the new ones."""

_MOST_HUNKS = 1000
_AROUND, _LONGEST_LINE = 60, 400
_UNPARSED = (SyntaxError, ValueError, RecursionError, MemoryError, yaml.YAMLError)


def in_whole_lines(old: str, new: str) -> tuple[str, str]:
    """The openings of two long texts, cut after the same line."""
    before, after = old.split("\n"), new.split("\n")
    lines = min(len(before), len(after)) - 1
    return "\n".join(before[:lines]), "\n".join(after[:lines])


def diff(old: str, new: str) -> str:
    before, after = old.split("\n"), new.split("\n")
    if len(before) == len(after):
        return hunks((at, [a], at, [b]) for at, (a, b) in enumerate(zip(before, after, strict=True)) if a != b)
    changed = (step for step in SequenceMatcher(None, before, after).get_opcodes() if step[0] != "equal")
    return hunks((a, before[a:a_end], b, after[b:b_end]) for _, a, a_end, b, b_end in changed)


def hunks(changes: Iterable[Hunk]) -> str:
    lines, rest = [], iter(changes)
    for old_at, old, new_at, new in islice(rest, _MOST_HUNKS):
        lines.append(f"@@ -{old_at + bool(old)},{len(old)} +{new_at + bool(new)},{len(new)} @@")
        # Secrets are blanked before a line is cut, since half of one is not recognised.
        old, new = _without_secrets(old), _without_secrets(new)
        same = _shared_start(old[0], new[0]) if len(old) == len(new) == 1 else 0
        lines += [f"{sign}{_cut(line, same)}" for sign, side in (("-", old), ("+", new)) for line in side]
    more = sum(1 for _ in rest)
    return "\n".join([*lines, *([f"\\ {more:,} more changes"] if more else [])])


def _shared_start(old: str, new: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0)


def _without_secrets(lines: Sequence[str]) -> list[str]:
    return [blanked(line.encode(errors="replace")).decode(errors="replace") for line in lines]


def _cut(line: str, same: int) -> str:
    line = line.rstrip("\r")
    start = max(0, same - _AROUND) if len(line) > _LONGEST_LINE else 0
    end = start + _LONGEST_LINE
    return "…" * bool(start) + line[start:end] + "…" * (end < len(line))


def _python(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def _python_shape(text: str) -> int:
    nodes = list(ast.walk(_python(text)))
    return len({getattr(node, key) for node in nodes for key in ("id", "attr", "arg", "name") if hasattr(node, key)})


def _json_shape(text: str) -> int:
    """A replacement that makes two keys one loses a value."""
    keys = 0

    def count(pairs: list[tuple[str, Any]]) -> None:
        nonlocal keys
        keys += len(dict(pairs))

    decoder, at = json.JSONDecoder(object_pairs_hook=count), 0
    text = text.strip()
    while at < len(text):
        at = decoder.raw_decode(text, json.decoder.WHITESPACE.match(text, at).end())[1]  # type: ignore[attr-defined]
    return keys


def _notebook_shape(text: str) -> int:
    """How many code cells are Python that parses."""
    cells = [cell for cell in json.loads(text).get("cells", ()) if cell.get("cell_type") == "code"]
    return sum(_shape(_python_shape, _without_magics("".join(cell.get("source", "")))) is not None for cell in cells)


def _without_magics(cell: str) -> str:
    return "\n".join(line for line in cell.split("\n") if not line.lstrip().startswith(("!", "%")))


_SHAPES: dict[str, tuple[str, Callable[[str], int]]] = {
    **dict.fromkeys((".py", ".pyi"), ("Python", _python_shape)),
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".jsonld", ".geojson"), ("JSON", _json_shape)),
    **dict.fromkeys(
        (".yaml", ".yml", ".cff"), ("YAML", lambda text: len(list(yaml.compose_all(text, yaml.SafeLoader))))
    ),
    ".toml": ("TOML", lambda text: len(tomllib.loads(text))),
    ".ipynb": ("a notebook", _notebook_shape),
}
"""Each parses a text, and counts what a replacement must not make fewer."""


def _shape(parse: Callable[[str], int], text: str) -> int | None:
    try:
        return parse(text.removeprefix("\ufeff"))
    except _UNPARSED:
        return None


def damage(name: str, old: str, new: str) -> str:
    """What no longer works, as a sentence; empty if nothing is known to."""
    language, parse = _SHAPES.get(suffix_of(name), ("", None))
    if parse is None or (before := _shape(parse, old)) is None:
        return ""
    if (after := _shape(parse, new)) is None:
        return f"It parsed as {language} before its text was replaced, and no longer does."
    if after >= before:
        return ""
    return "A code cell no longer parses." if parse is _notebook_shape else "A replacement made two of its names one."


def new_imports(name: str, old: str, new: str) -> tuple[str, ...]:
    """The packages and modules that a program imports only since its text was replaced."""
    try:
        return tuple(sorted(set(_imports(new)) - set(_imports(old)))) if name.endswith(".py") else ()
    except _UNPARSED:
        return ()


def _imports(text: str) -> Iterator[str]:
    for node in ast.walk(_python(text.removeprefix("\ufeff"))):
        if isinstance(node, ast.Import):
            yield from (part for alias in node.names for part in alias.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module or "").split(".")
