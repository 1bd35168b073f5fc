"""The `where` language of row rules."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from msgspec import field

from packager.core.records import Record, about
from packager.findings import Finding
from packager.registry.places import Key, Places

if TYPE_CHECKING:
    import regex

_SHAPE = (
    "Write `column` with one of `in`, `not_in`, `in_file` and `matches`, or list several tests under `all` or `any`."
)
# Compiling unrolls counted repetitions, and has no timeout.
_MOST_REPETITIONS = 100_000
_COUNTED = re.compile(r"([)}]?)\{([0-9]{1,12})")


class Where(Record, frozen=True):
    column: Annotated[str, about("The column to test; dotted for nested values.")] = ""
    is_in: Annotated[tuple[str, ...], about("Withhold rows with one of these values.")] = field(default=(), name="in")
    not_in: Annotated[tuple[str, ...], about("Withhold rows with any other value.")] = ()
    in_file: Annotated[str, about("Withhold rows whose value is a line of this file.")] = ""
    matches: Annotated[str, about("Withhold rows whose value holds a match of this regular expression.")] = ""
    all: Annotated[tuple["Where", ...], about("Withhold rows for which all of these hold.")] = ()
    any: Annotated[tuple["Where", ...], about("Withhold rows for which any of these holds.")] = ()


def compiled_pattern(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(unicodedata.normalize("NFC", pattern), regex.IGNORECASE | regex.FULLCASE)


def where_faults(where: Where, places: Places, key: Key) -> Iterator[Finding]:
    tests = {"in": where.is_in, "not_in": where.not_in, "in_file": where.in_file, "matches": where.matches}
    groups = {"all": where.all, "any": where.any}
    given = [name for name, value in (tests | groups).items() if value]
    if not given:
        yield places.fault("registry.missing_key", key, "The condition tests nothing.", remedy=_SHAPE)
    elif len(given) > 1:
        message = f"`{given[0]}` and `{given[1]}` stand in one condition, so it is not clear how they combine."
        yield places.fault("registry.value", (*key, given[1]), message, remedy=_SHAPE)
    elif given[0] in groups and where.column:
        message = f"`column` has no effect beside `{given[0]}`: each test under it names its own."
        yield places.fault("registry.value", (*key, "column"), message, remedy=_SHAPE)
    elif given[0] in tests and not where.column.strip():
        yield places.fault("registry.missing_key", key, f"`{given[0]}` needs a `column` to test.", remedy=_SHAPE)
    for name, values in (("in", where.is_in), ("not_in", where.not_in)):
        for index in (index for index, value in enumerate(values) if not value.strip()):
            message = "An empty value cannot be listed: a row whose value is missing or empty is always withheld."
            yield places.fault("registry.value", (*key, name, index), message, remedy="Delete the entry.")
    if where.matches and (problem := _pattern_problem(where.matches)):
        remedy = "Write a Python regular expression, in single quotes so that YAML leaves its backslashes alone."
        yield places.fault("registry.pattern", (*key, "matches"), problem, remedy=remedy)
    for name, parts in groups.items():
        for index, part in enumerate(parts):
            yield from where_faults(part, places, (*key, name, index))


def _pattern_problem(pattern: str) -> str:
    import regex

    counted = [(bool(group), max(int(count), 1)) for group, count in _COUNTED.findall(pattern)]
    innermost = max((count for of_group, count in counted if not of_group), default=1)
    if innermost * math.prod(count for of_group, count in counted if of_group) > _MOST_REPETITIONS:
        return f"The counted repetitions of `{pattern}` multiply to more than {_MOST_REPETITIONS:,}."
    if "\b" in pattern:
        return "The pattern holds a backspace, which is what `\\b` becomes between double quotes."
    try:
        compiled_pattern(pattern)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as fault:
        return f"`{pattern}` is no regular expression: {fault}."
    return ""
