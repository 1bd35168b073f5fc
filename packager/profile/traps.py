"""What mlcroissant does to a column under a declared type. pandas guesses first, and the cast comes after."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from packager.profile import shapes as sets
from packager.profile.shapes import Shape
from packager.profile.types import ColumnProfile
from packager.tables import LoadedBy, TableFormat

Guess = Literal["kept", "integer", "float", "truth", "timestamp"]
"""What pandas has made of the values by the time that mlcroissant casts them."""

_LONG = frozenset({Shape.LONG_INTEGER, Shape.HUGE_INTEGER, Shape.LONG_DIGITS, Shape.HUGE_DIGITS})
_FRACTIONS = frozenset({Shape.FLOAT, Shape.FIXED_POINT, Shape.DECIMAL, Shape.LOOSE_DECIMAL})
_INFINITE = frozenset({Shape.INFINITY, Shape.INFINITY_WORD})
_AS_TEXT = "Store the table as Parquet, which keeps its types, or give the values a prefix that is no digit."
_AS_PARQUET = "Store the table as Parquet, which keeps its types."


@dataclass(frozen=True, slots=True)
class Trap:
    fails: bool
    """The record set does not load. Otherwise it loads, with other values than the file holds."""
    row: int
    """The first row of the kind that it happens to."""
    cause: str
    """A clause, such as "numbers lose their leading zeros"."""
    remedy: str = ""


def trap(column: ColumnProfile, table_format: TableFormat, data_type: str, *, nested: bool = False) -> Trap | None:
    """The worst that happens to a column that is declared as `data_type`, such as `sc:Integer`; None if nothing does.

    `nested` says that a `transform.jsonPath` reaches the values inside an object, where pandas guesses nothing.
    """
    found = list(_traps(column, table_format, re.split("[:/#]", data_type)[-1], nested))
    return min(found, key=lambda item: not item.fails, default=None)


def guess(column: ColumnProfile, table_format: TableFormat, *, nested: bool = False) -> Guess:
    if column.read_as_dates:
        return "timestamp"
    present = values_of(column, table_format)
    gaps = len(present) < len(column.shapes)
    if not present or (nested and table_format.loaded_by is not LoadedBy.READ_PARQUET):
        return "kept"
    if table_format.loaded_by is LoadedBy.READ_CSV:
        if present <= sets.TRUTHS:
            return "truth"
        if Shape.HUGE_DIGITS in present and present <= sets.SPELT_INTEGERS:
            return "integer"
        numbers = sets.SPELT_NUMBERS
    elif table_format.loaded_by is LoadedBy.READ_JSON_LINES and (gaps or present != {Shape.BOOLEAN}):
        numbers = sets.NUMBERS | sets.SPELT_FOR_FLOAT | {Shape.BOOLEAN}
    else:
        numbers = sets.NUMBERS - {Shape.HUGE_INTEGER, Shape.FIXED_POINT}
    if not present <= numbers:
        return "kept"
    whole = (sets.INTEGERS | sets.SPELT_INTEGERS | {Shape.BOOLEAN}) - {Shape.HUGE_DIGITS}
    overflows = column.low and column.high and column.low[0] < 0 and column.high[0] >= 2**63
    return "integer" if present <= whole and not gaps and not overflows else "float"


def values_of(column: ColumnProfile, table_format: TableFormat) -> set[Shape]:
    """The column's shapes, less those that stand for a missing value in this format."""
    return column.shapes.keys() - (sets.MISSING_IN_CSV if table_format.loaded_by is LoadedBy.READ_CSV else sets.MISSING)


@dataclass(frozen=True)
class _Cast:
    column: ColumnProfile
    format: TableFormat
    guess: Guess
    nested: bool

    @property
    def numeric(self) -> bool:
        return self.guess in ("integer", "float")

    def others(self, accepted: Collection[Shape]) -> set[Shape]:
        return values_of(self.column, self.format).difference(accepted, sets.CONTAINERS)

    def fails(self, shapes: Collection[Shape], cause: str, remedy: str = "") -> Iterator[Trap]:
        if (row := self.column.first(shapes)) is not None:
            yield Trap(True, row, cause, remedy)

    def changes(self, shapes: Collection[Shape], cause: str, remedy: str = _AS_PARQUET) -> Iterator[Trap]:
        if (row := self.column.first(shapes)) is not None:
            yield Trap(False, row, cause, remedy)


def _traps(column: ColumnProfile, table_format: TableFormat, name: str, nested: bool) -> Iterator[Trap]:
    check = next((check for pattern, check in _CHECKS if re.fullmatch(pattern, name)), None)
    if check is None:
        return
    cast = _Cast(column, table_format, guess(column, table_format, nested=nested), nested)
    if table_format.loaded_by is LoadedBy.JSON_PATH and not nested:
        yield from cast.fails({Shape.ABSENT}, "some rows lack the key, so the values of different rows would be paired")
    if cast.guess == "timestamp" and check is not _as_date:
        cause = "pandas reads a key with a name such as `date`, `timestamp`, `*_at` or `*_time` as dates"
        yield from cast.fails(cast.others(()), cause, "Declare it as sc:Date or sc:DateTime.")
    elif check is not _as_boolean:
        yield from cast.fails({Shape.OBJECT}, "it holds objects", "Describe the objects' members as subfields.")
    yield from cast.fails({Shape.OTHER}, "mlcroissant has no type for Parquet's maps, durations and extension types")
    yield from check(cast)
    yield from _range_traps(cast, name)
    if cast.guess == "kept":
        for stretch in column.stretches:
            yield from _traps(stretch, table_format, name, nested)
    if column.items:
        yield from _traps(column.items, table_format, name, nested=True)


def _as_text(cast: _Cast) -> Iterator[Trap]:
    yield from cast.fails({Shape.FIXED_POINT, Shape.TIME, *sets.NATIVE_DATES}, "dates and decimals have no text form")
    if cast.numeric:
        yield from cast.changes({Shape.ZERO_LED}, "text that spells a number loses its leading zeros", _AS_TEXT)
        exact = {Shape.DIGITS, *_LONG} if cast.guess == "integer" else {Shape.DECIMAL, Shape.WHOLE_DECIMAL}
        if cast.format.loaded_by is LoadedBy.READ_JSON_LINES:
            exact.discard(Shape.WHOLE_DECIMAL)
        cause = "text that spells a number is respelt, as 7 to 7.0 or 1.10 to 1.1"
        yield from cast.changes(cast.others(exact) & sets.STRINGS, cause, _AS_TEXT)
    if cast.guess == "truth":
        yield from cast.changes({Shape.LOOSE_TRUTH}, "`true` and `false` are respelt as `True` and `False`")
    if cast.format.loaded_by is LoadedBy.READ_CSV:
        cause = "words such as `NA`, `None` and `null` load as missing values"
        yield from cast.changes(
            {Shape.NA_WORD, Shape.NAN_WORD}, cause, "Use another word, or store the table as Parquet."
        )
    cause = "numbers and truth values load as text"
    yield from cast.changes({Shape.BOOLEAN, *sets.NUMBERS}, cause, "Give all of the column's values one type.")


def _as_integer(cast: _Cast) -> Iterator[Trap]:
    spelt = sets.SPELT_FOR_FLOAT if cast.numeric else sets.SPELT_INTEGERS
    truths = sets.TRUTHS if cast.guess == "truth" else frozenset()
    accepted = (sets.NUMBERS | spelt | truths | {Shape.BOOLEAN}) - _INFINITE
    yield from cast.fails(cast.others(accepted), "it holds values that are no whole numbers")
    yield from cast.changes(_FRACTIONS, "fractions are cut off", "Declare it as sc:Float.")
    yield from cast.changes({Shape.ZERO_LED}, "numbers lose their leading zeros", _AS_TEXT)
    if cast.guess == "float":
        cause = "whole numbers of over 15 digits are rounded, as the column has gaps or fractions"
        yield from cast.changes(_LONG, cause, "Fill the gaps, or give the values a prefix that is no digit.")


def _as_float(cast: _Cast) -> Iterator[Trap]:
    truths = sets.TRUTHS if cast.guess == "truth" else frozenset()
    accepted = sets.NUMBERS | sets.SPELT_FOR_FLOAT | truths | {Shape.BOOLEAN}
    yield from cast.fails(cast.others(accepted), "it holds values that are no numbers")
    yield from cast.changes(_LONG, "whole numbers of over 15 digits are rounded", _AS_TEXT)
    yield from cast.changes({Shape.ZERO_LED}, "numbers lose their leading zeros", _AS_TEXT)
    cause = "pandas misreads the last digit of some fractions, as 0.3 to 0.30000000000000004"
    yield from cast.changes({Shape.INEXACT_FLOAT}, cause, "If the last digit matters, store the table as Parquet.")
    cause = "exact decimals are rounded to floats"
    yield from cast.changes({Shape.FIXED_POINT}, cause, "If every digit matters, store the values as text.")


def _as_boolean(cast: _Cast) -> Iterator[Trap]:
    remedy = "Write `true` and `false`, or declare it as sc:Text."
    if cast.guess == "kept":
        yield from cast.changes(cast.others(()) & sets.STRINGS, "any word, `no` too, loads as true", remedy)
    yield from cast.changes({Shape.OBJECT, *_FRACTIONS}, "values other than 0 and 1 load as true", remedy)


def _as_date(cast: _Cast) -> Iterator[Trap]:
    numbers = sets.NUMBERS | sets.SPELT_FOR_FLOAT
    accepted = sets.SPELT_DATES | sets.NATIVE_DATES | numbers | {Shape.CLOCK, Shape.BLANK}
    if cast.guess == "timestamp":
        cause = "numbers and times of day load as dates, on account of the key's name"
        remedy = "Give the key a name other than `date`, `datetime`, `modified`, `timestamp*`, `*_at` or `*_time`."
        yield from cast.changes(cast.others(sets.SPELT_DATES | {Shape.BLANK}), cause, remedy)
    else:
        yield from cast.fails(cast.others(accepted), "it holds values that are no dates")
        cause = "numbers such as 20260322 load as a time in 1970"
        yield from cast.changes(cast.others(()) & numbers, cause, "Write dates as YYYY-MM-DD.")
        yield from cast.changes({Shape.CLOCK}, "a time of day gains the date of loading", "Declare it as sc:Time.")
    if cast.nested:
        cause = "times inside a list or an object may load in UTC, without their zone"
        yield from cast.changes({Shape.ZONED_TIMESTAMP}, cause, "Give such times a column of their own.")
    cause = "dates such as 03/04/2026 load with the month first"
    yield from cast.changes({Shape.AMBIGUOUS_DATE}, cause, "Write dates as YYYY-MM-DD.")


def _as_time(cast: _Cast) -> Iterator[Trap]:
    yield from cast.fails(cast.others({Shape.CLOCK, Shape.TIME}), "it holds values other than HH:MM:SS")


def _range_traps(cast: _Cast, name: str) -> Iterator[Trap]:
    if sized := re.fullmatch(r"(U?)Int(\d+)", name):
        bits = int(sized[2])
        low, high = (0, 2**bits - 1) if sized[1] else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        outside = Trap(True, 0, f"it holds numbers outside the range of {name}", "Declare it as sc:Integer.")
    elif name == "Boolean":
        low, high = 0, 1
        outside = Trap(False, 0, "values other than 0 and 1 load as true", "Declare it as sc:Integer.")
    else:
        return
    for value, row in filter(None, (cast.column.low, cast.column.high)):
        if not low <= value <= high:
            yield Trap(outside.fails, row, outside.cause, outside.remedy)


_CHECKS = (
    ("Text|URL", _as_text),
    (r"Integer|U?Int(8|16|32|64)", _as_integer),
    (r"Float(16|32|64)?", _as_float),
    ("Boolean", _as_boolean),
    ("Date|DateTime", _as_date),
    ("Time", _as_time),
)
