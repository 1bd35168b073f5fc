"""The ways in which one identifier, and the name of its column, may be written."""

import hashlib
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from packager.detect.base import SEPARATOR
from packager.detect.restricted.store import key_of
from packager.detect.restricted.words import BREAK, Array, Words, as_bytes, mix

NUMBERED = re.compile(
    r"(?:([A-Za-z]{1,20}(?:[_-][A-Za-z]{1,20}){0,3})[_ -]?|#|)0*([0-9]{1,18})(?:\.[A-Za-z][A-Za-z0-9]{0,6}){0,2}"
)
"""An identifier that is one number, perhaps with a prefix, leading zeros or a file's suffix."""
IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.' \u00a0\u202f])\d{3}(?:\1\d{3})*")
HASHES = (hashlib.md5, hashlib.sha1, hashlib.sha256)

_WHOLE_FLOAT = re.compile(r"(?<=\d)\.0+$")
_SCIENTIFIC = re.compile(r"[1-9][.,][0-9]{1,18}[eE]\+[01][0-9]")
_PLAIN_WORD = re.compile(rb"[a-z0-9]+")


def name_key(column: str) -> str:
    """`study_id`, `Study ID` and `meta.studyId` are like-named."""
    return re.sub(r"[\W_]+", "", column.rpartition(".")[2].casefold())


def spellings(column: str) -> set[str]:
    """The like-named columns to ask a reader for."""
    leaf = column.rpartition(".")[2].strip()
    parts = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", leaf).casefold())
    return {leaf.casefold(), *(joint.join(parts) for joint in ("", "_", " ", "-"))} - {""}


def cleaned(value: str) -> str:
    """Without outer spaces, and with whole numbers as digits, though a spreadsheet made them `17.0` or `4.82E+07`."""
    value = value.strip()
    if "+" in value and _SCIENTIFIC.fullmatch(value):
        value = f"{Decimal(value.replace(',', '.')):f}"
    return _WHOLE_FLOAT.sub("", value) if value.endswith("0") and value.replace(".", "", 1).isdigit() else value


def numbered(value: str) -> tuple[str, int] | None:
    """The prefix, in lower case, and the number."""
    found = NUMBERED.fullmatch(value)
    return found and ((found[1] or "").lower(), int(found[2]))


def prefixes_agree(one: str, other: str) -> bool:
    """`p17` is `patient17` and `17`, and never `s17`."""
    return one.startswith(other) or other.startswith(one)


def split(values: Sequence[str]) -> Words:
    joined = "\0".join(values)
    if joined.count("\0") >= len(values):
        joined = "\0".join(value.replace("\0", " ") for value in values)
    return Words(as_bytes(joined).replace(BREAK, b" ").replace(b"\0", SEPARATOR) + SEPARATOR)


def words_in(value: bytes) -> list[bytes]:
    return _PLAIN_WORD.findall(value.lower()) if value.isascii() else Words(value).letters.split()


def in_column(hashes: Array, column: str) -> Array:
    """The hashes under which values count only in columns like this one."""
    return mix(hashes + np.uint64(key_of(name_key(column))))


def among(values: Array, ordered: Array) -> Array:
    found = np.zeros(len(values), bool)
    if len(ordered):
        order = np.argsort(values)
        found[order] = ordered.take(np.searchsorted(ordered, values[order]), mode="clip") == values[order]
    return found
