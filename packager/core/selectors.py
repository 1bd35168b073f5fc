"""The paths under `records`, which say where in a file its rows lie: a small part of JSONPath."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from packager.core.patterns import folded

Step = str | int | None
"""A key, an index, or None for `*`."""
EVERYWHERE = ""
"""Stands for a rule that has no `records`."""

_NAME = r"""[^\s.\[\]*'"()?,:](?:[^.\[\]*]*[^\s.\[\]*])?"""
_STEP = re.compile(
    rf"""\.\*|\.?\[\*\]|\.?\[([0-9]{{1,9}})\]|\.({_NAME})|\.?\[(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")\]"""
)


@lru_cache(maxsize=1024)
def steps_of(path: str) -> tuple[Step, ...]:
    """The way to the array or object that holds the rows. Raises `ValueError`."""
    path = path.strip() or "$"
    found = list(_STEP.finditer(path, 1))
    if "$" + "".join(step[0] for step in found) != path:
        raise ValueError(path)
    # JSONPath's `$.images[*]` names the same rows as `$.images`.
    return tuple(map(_step, found[:-1] if path.endswith("[*]") else found))


def _step(found: re.Match[str]) -> Step:
    if found[1]:
        return int(found[1])
    quoted = found[3] if found[3] is not None else found[4]
    return found[2] if quoted is None else re.sub(r"\\(.)", r"\1", quoted)


def written(steps: Iterable[Step]) -> str:
    """The path that `steps_of` reads as these steps."""
    steps = list(steps)
    return "$" + "".join(_written(step, is_last=number == len(steps)) for number, step in enumerate(steps, 1))


def _written(step: Step, *, is_last: bool) -> str:
    if step is None:
        return ".*" if is_last else "[*]"
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step}" if re.fullmatch(r"[\w-]+", step) else "['" + re.sub(r"['\\]", r"\\\g<0>", step) + "']"


def fits(step: Step, other: Step) -> bool:
    """Keys compare as column names do: in any letter case, and without outer spaces."""
    if isinstance(step, str) and isinstance(other, str):
        return step == other or folded(step).strip() == folded(other).strip()
    return step is None or other is None or step == other


def leads_to(outer: str, inner: str) -> bool:
    """Whether the rows at `outer` may be those at `inner`, or hold them."""
    if EVERYWHERE in (outer, inner):
        return True
    way, longer = steps_of(outer), steps_of(inner)
    return len(way) <= len(longer) and all(map(fits, way, longer))


def reaching(records: Sequence[str], part: str) -> frozenset[str] | None:
    """Those that name a sheet, or one table of a database. None if no rule says where its rows lie."""
    if not records:
        return None
    return frozenset(path for path in records if len(way := steps_of(path)) < 2 and all(fits(s, part) for s in way))
