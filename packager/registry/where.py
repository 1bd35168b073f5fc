"""The `where` language of row rules."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, field

from packager.core.patterns import pattern_problem
from packager.core.records import Line, Record, about
from packager.core.selectors import steps_of
from packager.findings import Finding
from packager.registry.places import Key, Places

if TYPE_CHECKING:
    import regex

_SHAPE = (
    "Write `column` with one of `in`, `not_in`, `in_file`, `in_withheld` and `matches`, or list several tests under "
    "`all` or `any`."
)
# Compiling unrolls counted repetitions, and has no timeout.
_MOST_REPETITIONS = 100_000
_COUNTED = re.compile(r"([)}]?)\{([0-9]{1,12})")


Files = Annotated[tuple[Line, ...], Meta(min_length=1), about("Patterns of the tables, in gitignore syntax.")]
Records = Annotated[
    tuple[Line, ...], about("Where in each file the rows lie, such as `$` (keyed by id), `$.*` or `$.data[*].qas`.")
]


class InWithheld(Record, frozen=True):
    files: Files
    column: Annotated[Line, about("The column of those tables that holds the values.")]
    records: Records = ()


class Where(Record, frozen=True):
    column: Annotated[str, about("The column to test; dotted for nested values.")] = ""
    is_in: Annotated[tuple[str, ...], about("Withhold rows with one of these values.")] = field(default=(), name="in")
    not_in: Annotated[tuple[str, ...], about("Withhold rows with any other value.")] = ()
    in_file: Annotated[str, about("Withhold rows whose value is a line of this file.")] = ""
    in_withheld: Annotated[
        InWithheld | None, about("Withhold rows whose value is one that withheld rows of other tables have.")
    ] = None
    matches: Annotated[str, about("Withhold rows whose value holds a match of this regular expression.")] = ""
    all: Annotated[tuple["Where", ...], about("Withhold rows for which all of these hold.")] = ()
    any: Annotated[tuple["Where", ...], about("Withhold rows for which any of these holds.")] = ()


def compiled_pattern(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(unicodedata.normalize("NFC", pattern), regex.IGNORECASE | regex.FULLCASE)


def where_faults(where: Where, places: Places, key: Key) -> Iterator[Finding]:
    tests = {"in": where.is_in, "not_in": where.not_in, "in_file": where.in_file, "matches": where.matches}
    groups = {"all": where.all, "any": where.any}
    given = [name for name, value in (tests | {"in_withheld": where.in_withheld} | groups).items() if value]
    if not given:
        yield places.fault("registry.missing_key", key, "The condition tests nothing.", remedy=_SHAPE)
    elif len(given) > 1:
        message = f"`{given[0]}` and `{given[1]}` stand in one condition, so it is not clear how they combine."
        yield places.fault("registry.value", (*key, given[1]), message, remedy=_SHAPE)
    elif given[0] in groups and where.column:
        message = f"`column` has no effect beside `{given[0]}`: each test under it names its own."
        yield places.fault("registry.value", (*key, "column"), message, remedy=_SHAPE)
    elif given[0] not in groups and not where.column.strip():
        yield places.fault("registry.missing_key", key, f"`{given[0]}` needs a `column` to test.", remedy=_SHAPE)
    for name, values in (("in", where.is_in), ("not_in", where.not_in)):
        for index in (index for index, value in enumerate(values) if not value.strip()):
            message = "An empty value cannot be listed: a row whose value is missing or empty is always withheld."
            yield places.fault("registry.value", (*key, name, index), message, remedy="Delete the entry.")
    if where.matches and (problem := _pattern_problem(where.matches)):
        remedy = "Write a Python regular expression, in single quotes so that YAML leaves its backslashes alone."
        yield places.fault("registry.pattern", (*key, "matches"), problem, remedy=remedy)
    if link := where.in_withheld:
        yield from table_faults(link.files, link.records, places, (*key, "in_withheld"))
    for name, parts in groups.items():
        for index, part in enumerate(parts):
            yield from where_faults(part, places, (*key, name, index))


def table_faults(files: Sequence[str], records: Sequence[str], places: Places, key: Key) -> Iterator[Finding]:
    for number, pattern in enumerate(files):
        if problem := pattern_problem(pattern):
            yield places.fault("registry.pattern", (*key, "files", number), problem)
    for number, path in enumerate(records):
        try:
            steps_of(path)
        except ValueError:
            remedy = "Start with `$`, and go on with `.key`, `['key']`, `.*`, `[*]` or `[0]`. `where` picks the rows."
            message = f"`{path}` is no path to rows."
            yield places.fault("registry.pattern", (*key, "records", number), message, remedy=remedy)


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
