"""Which values are traced as identifiers though no `identifiers` entry names their column."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress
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
_PLAIN_PATHS = re.compile(r"(?:[\w-]*+(?<=\w)/\w[\w/-]*+\.[A-Za-z][A-Za-z0-9]{1,5}+\0)*+")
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


def are_telling(values: Sequence[str], column: str) -> list[bool]:
    """A column of paths, as most are, is told by one match."""
    if max(map(len, values)) <= _LONGEST_VALUE and _PLAIN_PATHS.fullmatch("\0".join((*values, ""))):
        return [True] * len(values)
    return [is_telling(value, column) for value in values]


def singling_out(rows: Sequence[int], cells: Sequence[Any]) -> tuple[Sequence[int], Sequence[str]]:
    """The values of a removed column that few rows share. Measures and classes tell of a row only beside its id."""
    texts = cells
    if set(map(type, cells)) != {str} or not all(cells):
        found = [
            (row, text)
            for row, cell in zip(rows, cells, strict=True)
            if not (type(cell) is list and len(cell) > _LONGEST_LIST and not isinstance(cell[0], str | dict))
            for text in texts_of(cell)
        ]
        rows, texts = [row for row, _ in found], [text for _, text in found]
    counts = Counter(texts)
    are_classes = 2 * len(counts) <= len(texts)
    is_rare = [counts[text] * 5 <= len(texts) and _TELLING.fullmatch(text) for text in texts] if are_classes else texts
    chosen = [
        rare and len(text) <= _LONGEST_VALUE and (text[0] > "9" or not _FRACTION.fullmatch(text))
        for rare, text in zip(is_rare, texts, strict=True)
    ]
    return list(compress(rows, chosen)), list(compress(texts, chosen))
