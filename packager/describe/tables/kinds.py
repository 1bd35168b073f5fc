"""The kinds of value that one typed column cannot hold together."""

from collections.abc import Set
from enum import IntEnum, auto

from packager.profile import ColumnProfile
from packager.profile import shapes as sets
from packager.profile.shapes import Shape


class Kind(IntEnum):
    BOOLEAN = auto()
    INTEGER = auto()
    FLOAT = auto()
    BYTES = auto()
    LIST = auto()
    OBJECT = auto()
    TEXT = auto()


_NATIVE = (
    dict.fromkeys(sets.NUMBERS - {Shape.FIXED_POINT}, Kind.FLOAT)
    | dict.fromkeys(sets.INTEGERS, Kind.INTEGER)
    | {Shape.BOOLEAN: Kind.BOOLEAN, Shape.BYTES: Kind.BYTES, Shape.LIST: Kind.LIST, Shape.OBJECT: Kind.OBJECT}
)
# A number with a leading zero is a code, and so text.
_SPELT = (
    dict.fromkeys(sets.SPELT_NUMBERS, Kind.FLOAT)
    | dict.fromkeys(sets.SPELT_INTEGERS, Kind.INTEGER)
    | dict.fromkeys(sets.TRUTHS, Kind.BOOLEAN)
    | dict.fromkeys((Shape.ZERO_LED, Shape.HUGE_DIGITS), Kind.TEXT)
)


def kinds_of(node: ColumnProfile, *, spelt: bool) -> set[Kind]:
    missing, known = (sets.MISSING_IN_CSV, _SPELT) if spelt else (sets.MISSING, _NATIVE)
    kinds = {known.get(shape, Kind.TEXT) for shape in node.shapes.keys() - missing}
    return {Kind.TEXT} if spelt and is_mixed(kinds) else kinds


def first_change(node: ColumnProfile) -> int:
    """The first row in which typed values are no longer of one kind; 0 if there is none."""
    seen = set()
    for shape in sorted(node.shapes.keys() - sets.MISSING, key=node.shapes.__getitem__):
        seen.add(_NATIVE.get(shape, Kind.TEXT))
        if is_mixed(seen):
            return node.shapes[shape]
    return 0


def is_mixed(kinds: Set[Kind]) -> bool:
    return len(kinds) > 1 and kinds != {Kind.INTEGER, Kind.FLOAT}
