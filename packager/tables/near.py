"""What a value may stand for, where that depends on the country or the program that saved it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta

from packager.tables.values import value_key

DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_LOOSE_DAY = re.compile(
    r"(?:[A-Za-z]{3,9},? )?(?:[0-9]{1,4}|[A-Za-z]{3,9})(?:[-/., ]+\w{1,9}){2}(?: 0?0:00(?::00)?)?|[0-9]{8}"
)
_SERIAL = re.compile(r"[1-6][0-9]{4}")
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9][0-9. ]*,[0-9]+")
_DOTTED = re.compile(r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+")


def days_meant(text: str) -> Iterator[str]:
    """Other than in ISO 8601: with the day or the month first, or as a spreadsheet's count of days."""
    if _SERIAL.fullmatch(text):
        yield (date(1899, 12, 30) + timedelta(int(text))).isoformat()
    elif _LOOSE_DAY.fullmatch(text) and not DAY.match(text):
        from dateutil.parser import parse

        for day_first in (False,) if text[:4].isdigit() else (False, True):
            with suppress(ValueError, OverflowError):
                yield parse(text, dayfirst=day_first, default=datetime.min, ignoretz=True).date().isoformat()


def numbers_meant(text: str) -> Iterator[str]:
    """With a comma before the decimals, and dots between the thousands."""
    if _DECIMAL_COMMA.fullmatch(text) or _DOTTED.fullmatch(text):
        yield value_key(text.replace(".", "").replace(" ", "").replace(",", "."))
