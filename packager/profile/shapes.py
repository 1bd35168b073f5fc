"""The kinds of value that a loader treats alike. The set of a column's shapes decides how the column loads."""

import datetime
import math
import re
import warnings
from collections.abc import Sequence
from enum import StrEnum, auto
from functools import lru_cache

from packager.tables.values import NA_WORDS, NAN_WORDS


class Shape(StrEnum):
    ABSENT = auto()
    NULL = auto()
    # Values with a type of their own, in JSON and Parquet.
    BOOLEAN = auto()
    INTEGER = auto()
    LONG_INTEGER = auto()
    """More digits than a float holds."""
    HUGE_INTEGER = auto()
    """More than 64 bits."""
    WHOLE_FLOAT = auto()
    FLOAT = auto()
    INEXACT_FLOAT = auto()
    """One that pandas reads from JSON Lines with an error in the last digits, such as 0.3."""
    INFINITY = auto()
    FIXED_POINT = auto()
    DATE = auto()
    TIMESTAMP = auto()
    ZONED_TIMESTAMP = auto()
    TIME = auto()
    UNREPRESENTABLE = auto()
    """A time of day with nanoseconds, or a date outside the years 1 to 9999."""
    BYTES = auto()
    LIST = auto()
    OBJECT = auto()
    OTHER = auto()
    """Parquet's maps and durations."""
    # Text, by what it spells.
    BLANK = auto()
    NAN_WORD = auto()
    NA_WORD = auto()
    DIGITS = auto()
    LONG_DIGITS = auto()
    HUGE_DIGITS = auto()
    ZERO_LED = auto()
    LOOSE_DIGITS = auto()
    """With a plus sign or outer spaces."""
    WHOLE_DECIMAL = auto()
    DECIMAL = auto()
    LOOSE_DECIMAL = auto()
    """Spelt as Python would not print it: 1.10, .5, 1e3."""
    INFINITY_WORD = auto()
    PYTHON_NUMBER = auto()
    """A number to `float()` alone: 1_000, or digits of another script."""
    TRUTH = auto()
    LOOSE_TRUTH = auto()
    DAY = auto()
    MOMENT = auto()
    FINE_MOMENT = auto()
    """With fractions of a second, which keep Arrow from reading it as a time."""
    CLOCK = auto()
    LOOSE_DATE = auto()
    """A date to pandas, though not in ISO 8601."""
    AMBIGUOUS_DATE = auto()
    """03/04/2026."""
    TEXT = auto()
    BROKEN_TEXT = auto()
    """Holds half of a surrogate pair, so that it has no UTF-8 form."""


def _shapes(names: str) -> frozenset[Shape]:
    return frozenset(map(Shape, names.split()))


MISSING = _shapes("absent null")
MISSING_IN_CSV = MISSING | _shapes("blank nan_word na_word")
CONTAINERS = _shapes("list object")
INTEGERS = _shapes("integer long_integer huge_integer")
NUMBERS = INTEGERS | _shapes("whole_float float inexact_float infinity fixed_point")
SPELT_INTEGERS = _shapes("digits long_digits huge_digits zero_led loose_digits")
SPELT_NUMBERS = SPELT_INTEGERS | _shapes("whole_decimal decimal loose_decimal infinity_word")
SPELT_FOR_FLOAT = SPELT_NUMBERS | _shapes("nan_word python_number")
TRUTHS = _shapes("truth loose_truth")
SPELT_DATES = _shapes("day moment fine_moment loose_date ambiguous_date")
NATIVE_DATES = _shapes("date timestamp zoned_timestamp")
STRINGS = SPELT_FOR_FLOAT | TRUTHS | SPELT_DATES | _shapes("blank na_word clock text broken_text")

EXACT_IN_FLOAT = 2**53

MISSING_WORDS = {"": Shape.BLANK} | dict.fromkeys(NAN_WORDS, Shape.NAN_WORD) | dict.fromkeys(NA_WORDS, Shape.NA_WORD)

_DAY = r"\d{4}-\d\d-\d\d"
_CLOCK = r"(?:[01]\d|2[0-3]):[0-5]\d"
# The first that fits wins.
_SPELLINGS = {
    Shape.DIGITS: r"0|-?[1-9]\d{0,14}",
    Shape.DECIMAL: r"-?(?:0|[1-9]\d*)\.\d*[1-9]",
    Shape.WHOLE_DECIMAL: r"-?(?:0|[1-9]\d{0,14})\.0",
    Shape.BLANK: r"",
    Shape.ZERO_LED: r"\s*[-+]?0\d{1,14}\s*",
    Shape.LOOSE_DIGITS: r"\s*[-+]?\d{1,15}\s*",
    Shape.LONG_DIGITS: r"\s*[-+]?\d+\s*",
    Shape.LOOSE_DECIMAL: r"\s*[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?\s*",
    Shape.INFINITY_WORD: r"[-+]?(?i:inf|infinity)",
    Shape.TRUTH: r"True|False",
    Shape.LOOSE_TRUTH: r"(?i:true|false)",
    Shape.CLOCK: rf"{_CLOCK}:[0-5]\d",
    Shape.DAY: _DAY,
    Shape.MOMENT: rf"{_DAY}[T ]{_CLOCK}(?::[0-5]\d)?(?:Z|[-+]{_CLOCK})?",
    Shape.FINE_MOMENT: rf"{_DAY}[T ]{_CLOCK}:[0-5]\d\.\d{{1,9}}(?:Z|[-+]{_CLOCK})?",
    Shape.TEXT: r"(?s:.+)",
}
_SPELLING = re.compile("|".join(f"(?P<{shape}>{pattern})" for shape, pattern in _SPELLINGS.items()), re.ASCII)
_SAFE_DAY = r"[12]\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30))"
# Common spellings that are sure to have the shape, whatever else they might fit.
_SURE_SPELLINGS = {
    **{shape: _SPELLINGS[shape] for shape in (Shape.DECIMAL, Shape.DIGITS, Shape.WHOLE_DECIMAL)},
    Shape.ZERO_LED: r"0\d+",
    Shape.LOOSE_DECIMAL: r"-?\d+(?:\.\d+0|(?:\.\d+)?[eE][-+]?\d+)",
    Shape.DAY: _SAFE_DAY,
    **{shape: _SPELLINGS[shape].replace(_DAY, _SAFE_DAY) for shape in (Shape.MOMENT, Shape.FINE_MOMENT)},
}

_DAY_OR_MONTH_FIRST = re.compile(r"(0?[1-9]|1[0-2])[-/.](0?[1-9]|1[0-2])[-/.](?:\d\d|\d{4})(?:[ T].*)?")
_DATE_LIKE = re.compile(
    r"\d[-/.]\d\d?[-/.]\d|^\d{4}-\d\d$|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d", re.IGNORECASE
)
_LONGEST_DATE = 64


def is_date_name(name: str) -> bool:
    """Whether pandas tries to read a key of JSON Lines as dates."""
    name = name.lower()
    return name.endswith(("_at", "_time")) or name.startswith("timestamp") or name in ("date", "datetime", "modified")


def text_shape(text: str, *, expect_dates: bool = False) -> Shape:
    if text in MISSING_WORDS:
        return MISSING_WORDS[text]
    spelling = _SPELLING.fullmatch(text)
    shape = Shape(spelling.lastgroup or Shape.TEXT) if spelling else Shape.TEXT
    if shape is Shape.LONG_DIGITS:
        return _digits_shape(text.strip())
    if shape in (Shape.DAY, Shape.MOMENT, Shape.FINE_MOMENT):
        try:
            datetime.date.fromisoformat(text[:10])
        except ValueError:
            return Shape.TEXT
    return _free_text_shape(text, expect_dates) if shape is Shape.TEXT else shape


def all_spelt_as(shapes: frozenset[Shape], texts: Sequence[str]) -> bool:
    """True only if each text has one of the shapes. One match over all of them costs far less than one for each."""
    joined = "\0".join(texts) + "\0"
    return joined.count("\0") == len(texts) and _run_of(shapes).fullmatch(joined) is not None


@lru_cache(maxsize=256)
def _run_of(shapes: frozenset[Shape]) -> re.Pattern[str]:
    sure = [pattern for shape, pattern in _SURE_SPELLINGS.items() if shape in shapes] or ["(?!)"]
    return re.compile(f"(?:(?:{'|'.join(sure)})\\x00)*", re.ASCII)


def integer_shape(number: int) -> Shape:
    if abs(number) <= EXACT_IN_FLOAT:
        return Shape.INTEGER
    return Shape.LONG_INTEGER if -(2**63) <= number < 2**64 else Shape.HUGE_INTEGER


def float_shape(number: float) -> Shape:
    if math.isnan(number):
        return Shape.NULL
    if math.isinf(number):
        return Shape.INFINITY
    return Shape.WHOLE_FLOAT if number.is_integer() else Shape.FLOAT


def is_read_inexactly(number: float) -> bool:
    """Repeats the arithmetic of pandas' fast JSON parser, which scales 15 decimals by a rounded power of ten."""
    if not math.isfinite(number):
        return False
    digits, _, exponent = repr(abs(number)).partition("e")
    whole, _, decimals = digits.partition(".")
    decimals = decimals[:15]
    read = (int(whole) + int(decimals or 0) * float(f"1e-{len(decimals)}")) * 10.0 ** int(exponent or 0)
    return read != abs(number)


def _digits_shape(digits: str) -> Shape:
    significant = digits.lstrip("+-")
    if significant.startswith("0"):
        return Shape.ZERO_LED
    if len(significant) > 19 or int(significant) >= 2**63:
        return Shape.HUGE_DIGITS
    return Shape.LONG_DIGITS if int(significant) > EXACT_IN_FLOAT else Shape.DIGITS


def _free_text_shape(text: str, expect_dates: bool) -> Shape:
    try:
        float(text)
    except ValueError:
        pass
    else:
        return Shape.PYTHON_NUMBER
    if len(text) <= _LONGEST_DATE and (expect_dates or _DATE_LIKE.search(text)) and _is_date_to_pandas(text):
        parts = _DAY_OR_MONTH_FIRST.fullmatch(text)
        return Shape.AMBIGUOUS_DATE if parts and int(parts[1]) != int(parts[2]) else Shape.LOOSE_DATE
    return Shape.TEXT


def _is_date_to_pandas(text: str) -> bool:
    import pandas as pd

    with warnings.catch_warnings(action="ignore"):
        try:
            # The year 1 is what the parser fills in for words such as `May`.
            return bool(pd.Timestamp(text).year != 1)
        except (ValueError, OverflowError):
            return False
