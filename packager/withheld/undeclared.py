"""Which values are traced as identifiers though no `identifiers` entry names their column."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from packager.tables.values import texts_of

_FRACTION = re.compile(r"[-+]?[0-9]*[.,][0-9]*[1-9][0-9]*(?:[eE][-+]?[0-9]+)?|[-+]?[0-9.]+[eE]-[0-9]+")
_TELLING = re.compile(r"(?:[^\s/\\0-9]*+[0-9]){5}[^\s/\\]*|[^\s@]+@[\w-]+\.[\w.]+")
_CODE = re.compile(r"[A-Za-z]+[_-]?[0-9]{4}[A-Za-z]*")
_ID = re.compile(r"[\w./\\#-]*[0-9][\w./\\-]*")
_COMMON_TO_ALL = re.compile(
    r"(?:19|20)[0-9]{2}[01][0-9][0-3][0-9]|[0-9:.]*:[0-9:.]*|v?(?:[0-9]{1,4}\.){2,3}[0-9]+|[0-9a-f]{64}"
)
"""Dates, times of day, versions, and the checksums by which a reviewer confirms a copy."""
_FILE_NAME = re.compile(r".*\.[A-Za-z][A-Za-z0-9]{1,5}")
_PATH = re.compile(r"(?=.*[A-Za-z])(?=(?:\D*+\d){5}|.*\.[A-Za-z][A-Za-z0-9]{1,5}\Z).*\w[/\\]+\w.*")
"""With a folder, and with an ending or five digits."""
_LONGEST_LIST = 8
_LONGEST_VALUE = 200


def is_id(value: str) -> bool:
    return bool(len(value) <= _LONGEST_VALUE and _ID.fullmatch(value) and not _FRACTION.fullmatch(value))


def are_ids(values: Sequence[str]) -> bool:
    """For keys, lists and headerless columns: tokens with a digit that are no measures, labels or row numbers."""
    sample = [value for value in values[:1000] if value]
    distinct = set(sample)
    tokens = [value for value in distinct if is_id(value)]
    if not tokens or len(tokens) < 0.8 * len(distinct):
        return False
    if any(map(_TELLING.fullmatch, tokens)) and not all(value.isdecimal() for value in tokens):
        return len(distinct) * 20 >= len(sample)
    return 2 * len(distinct) > len(sample) and not distinct.issuperset("12")


def is_telling(value: str, column: str) -> bool:
    """Whether a value means the same outside its column. A file's bare name may be that of any other file."""
    if len(value) <= _LONGEST_VALUE and _PATH.fullmatch(value):
        return True
    if _TELLING.fullmatch(value) and not _COMMON_TO_ALL.fullmatch(value):
        return "@" in value or not _FILE_NAME.fullmatch(value)
    return bool(_CODE.fullmatch(value)) or (
        column.lower().endswith("name") and value.istitle() and 0 < value.count(" ") < 4
    )


def singling_out(rows: Sequence[int], cells: Sequence[Any]) -> Iterator[tuple[int, str]]:
    """The values of a removed column that few rows share. Measures and classes tell of a row only beside its id."""
    found = [
        (row, text)
        for row, cell in zip(rows, cells, strict=True)
        if not (type(cell) is list and len(cell) > _LONGEST_LIST and not isinstance(cell[0], str | dict))
        for text in texts_of(cell)
    ]
    counts = Counter(text for _, text in found)
    are_classes = 2 * len(counts) <= len(found)
    for row, text in found:
        is_rare = not are_classes or (counts[text] * 5 <= len(found) and _TELLING.fullmatch(text))
        if is_rare and len(text) <= _LONGEST_VALUE and not _FRACTION.fullmatch(text):
            yield row, text
