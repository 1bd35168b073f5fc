"""Records the shapes of a column's values, a block at a time.

Whole blocks go through `set` and `map`; single values are looked at only where a block holds something new.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import accumulate, chain, compress, filterfalse, repeat
from operator import attrgetter, is_, itemgetter
from typing import Any

from packager.profile.shapes import (
    EXACT_IN_FLOAT,
    MISSING_IN_CSV,
    MISSING_WORDS,
    SPELT_INTEGERS,
    Shape,
    all_spelt_as,
    float_shape,
    integer_shape,
    is_read_inexactly,
    text_shape,
)
from packager.profile.types import ColumnProfile
from packager.tables import LoadedBy
from packager.tables.columns import Repeated

RowOf = Callable[[int], int]
"""The row that the value at an index came from."""

MOST_COLUMNS = 10_000
MOST_MEMBERS = 100


class _Absent:
    """Stands for the value under a key that an object lacks."""


_ABSENT = _Absent()
_PLAIN = {_Absent: Shape.ABSENT, type(None): Shape.NULL, bool: Shape.BOOLEAN}
_LONGEST_INTEGER = 100


class Observer:
    def __init__(self, loaded_by: LoadedBy | None) -> None:
        self._lines = loaded_by is LoadedBy.READ_JSON_LINES
        self._delimited = loaded_by is LoadedBy.READ_CSV
        self.ascii = True
        """Whether all text so far is ASCII."""

    def values(self, column: ColumnProfile, values: Sequence[Any], row_of: RowOf, *, dates: bool = False) -> None:
        """Values of any JSON type."""
        kinds = set(map(type, values))
        for kind in sorted(kinds, key=attrgetter("__name__")):
            if kind in _PLAIN and _PLAIN[kind] in column.shapes:
                continue
            own, own_row = (values, row_of) if len(kinds) == 1 else _of_kind(kind, values, row_of)
            if kind in _PLAIN:
                column.shapes[_PLAIN[kind]] = own_row(0)
            elif kind is str:
                self.texts(column, own, own_row, dates=dates)
            elif kind is int:
                self.integers(column, own, own_row)
            elif kind is float:
                self.floats(column, own, own_row)
            elif kind is list:
                self._lists(column, own, own_row)
            elif kind in (dict, Repeated):
                column.shapes.setdefault(Shape.OBJECT, own_row(0))
                self.members(column, own, own_row, MOST_MEMBERS)
            else:
                column.shapes.setdefault(Shape.BYTES if kind is bytes else Shape.OTHER, own_row(0))

    def members(
        self,
        column: ColumnProfile,
        objects: Sequence[dict[str, Any]],
        row_of: RowOf,
        most: int,
        dates: Callable[[str], bool] = lambda _: False,
    ) -> None:
        keys = dict.fromkeys(chain.from_iterable(objects[:1]))
        if (columns := _full_columns(objects, keys)) is None:
            keys = dict.fromkeys(chain.from_iterable(objects))
        new = [key for key in keys if key not in column.members]
        if new and not self._is_unicode(new):
            column.shapes.setdefault(Shape.BROKEN_TEXT, row_of(0))
        if column.others or len(column.members) + len(new) > most:
            column.others = column.others or ColumnProfile("*")
            self.values(column.others, *_flattened(list(map(dict.values, objects)), row_of))
            return
        for key in new:
            column.members[key] = ColumnProfile(key)
            if (first := column.shapes[Shape.OBJECT]) < row_of(0):
                column.members[key].shapes[Shape.ABSENT] = first
        for key, member in column.members.items():
            if key in keys:
                own = columns[key] if columns else list(map(dict.get, objects, repeat(key), repeat(_ABSENT)))
                self.values(member, own, row_of, dates=dates(key))
            elif Shape.ABSENT not in member.shapes:
                member.shapes[Shape.ABSENT] = row_of(0)

    def _lists(self, column: ColumnProfile, lists: Sequence[list[Any]], row_of: RowOf) -> None:
        if Shape.LIST not in column.shapes:
            column.shapes[Shape.LIST] = row_of(0)
        column.items = column.items or ColumnProfile(column.name)
        self.values(column.items, *_flattened(lists, row_of))

    def integers(self, column: ColumnProfile, numbers: Sequence[int], row_of: RowOf) -> None:
        low, high = _note_extremes(column, numbers, row_of)
        if Shape.INTEGER not in column.shapes or max(-low, high) > EXACT_IN_FLOAT:
            _note_shapes(column, list(map(integer_shape, numbers)), row_of)

    def floats(self, column: ColumnProfile, numbers: Sequence[float], row_of: RowOf) -> None:
        known = column.shapes
        # A finite sum rules out NaN and the infinities.
        finite = abs(sum(numbers)) < float("inf")
        column.not_finite |= not finite
        if not (
            finite and Shape.FLOAT in known and (Shape.WHOLE_FLOAT in known or not any(map(float.is_integer, numbers)))
        ):
            _note_shapes(column, list(map(float_shape, numbers)), row_of)
        if self._lines and Shape.INEXACT_FLOAT not in known:
            inexact = next(filter(is_read_inexactly, dict.fromkeys(numbers)), None)
            if inexact is not None:
                known[Shape.INEXACT_FLOAT] = row_of(numbers.index(inexact))

    def texts(self, column: ColumnProfile, texts: Sequence[str], row_of: RowOf, *, dates: bool = False) -> None:
        known = column.shapes
        if not self._is_unicode(texts) and Shape.BROKEN_TEXT not in known:
            known[Shape.BROKEN_TEXT] = row_of(next(i for i, text in enumerate(texts) if not self._is_unicode([text])))
        if Shape.TEXT in known and not self._delimited:
            return
        for word in MISSING_WORDS.keys() & texts:
            row = row_of(texts.index(word))
            known[MISSING_WORDS[word]] = min(row, known.get(MISSING_WORDS[word], row))
        # One free text keeps the whole column text, so its other spellings no longer matter.
        if Shape.TEXT in known:
            return
        words = [*dict.fromkeys(filterfalse(MISSING_WORDS.__contains__, texts))]
        if words and not all_spelt_as(frozenset(known), words):
            self._note_spellings(column, words, texts, row_of, dates)
        if words and known.keys() - MISSING_IN_CSV <= SPELT_INTEGERS and max(map(len, words)) <= _LONGEST_INTEGER:
            _note_extremes(column, list(map(int, words)), lambda index: row_of(texts.index(words[index])))

    def _note_spellings(
        self, column: ColumnProfile, distinct: Iterable[str], texts: Sequence[str], row_of: RowOf, dates: bool
    ) -> None:
        for text in distinct:
            shape = text_shape(text, expect_dates=dates)
            if shape not in column.shapes:
                column.shapes[shape] = row_of(texts.index(text))
                if shape is Shape.TEXT:
                    return

    def _is_unicode(self, texts: Sequence[str]) -> bool:
        if (joined := "".join(texts)).isascii():
            return True
        self.ascii = False
        try:
            joined.encode()
        except UnicodeEncodeError:
            return False
        return True


def _full_columns(objects: Sequence[dict[str, Any]], keys: Collection[str]) -> dict[str, list[Any]] | None:
    """Each key's values, if every object has these keys and no other."""
    if sum(map(len, objects)) != len(objects) * len(keys):
        return None
    try:
        return {key: list(map(itemgetter(key), objects)) for key in keys}
    except KeyError:
        return None


def _of_kind(kind: type, values: Sequence[Any], row_of: RowOf) -> tuple[list[Any], RowOf]:
    indexes = list(compress(range(len(values)), map(is_, map(type, values), repeat(kind))))
    return list(map(values.__getitem__, indexes)), lambda index: row_of(indexes[index])


def _flattened(groups: Sequence[Any], row_of: RowOf) -> tuple[list[Any], RowOf]:
    ends = list(accumulate(map(len, groups)))
    return list(chain.from_iterable(groups)), lambda index: row_of(bisect_right(ends, index))


def _note_shapes(column: ColumnProfile, shapes: list[Shape], row_of: RowOf) -> None:
    for shape in dict.fromkeys(shapes):
        if shape not in column.shapes:
            column.shapes[shape] = row_of(shapes.index(shape))


def _note_extremes(column: ColumnProfile, numbers: Sequence[int], row_of: RowOf) -> tuple[int, int]:
    low, high = min(numbers), max(numbers)
    if column.low is None or low < column.low[0]:
        column.low = (low, row_of(numbers.index(low)))
    if column.high is None or high > column.high[0]:
        column.high = (high, row_of(numbers.index(high)))
    return low, high
