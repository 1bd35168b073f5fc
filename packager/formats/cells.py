"""Picks out the columns that `ReadOptions.columns` asks for."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from packager.formats.pieces import Cells
from packager.tables.columns import name_key
from packager.tables.values import text_of

UNNAMED = "?"
"""Asks for keys, bare lists, headerless columns, and columns that have a wanted name inside their own."""
ID_LIKE = "??"
"""Asks for whatever else may list cases: columns such as `patient` or `test`, a header of ids, a list in a text."""
HEADERLESS = "#"
"""Asks for the columns of tables that have no header."""
LONGER = "~"
"""Asks for the columns that have a wanted name inside their own, and for no other."""
EVERY = "*"
GUESSES = frozenset({UNNAMED, ID_LIKE, HEADERLESS, LONGER, EVERY})

_HEADER_ROWS = 30
_BATCH_CELLS = 200_000
_WIDEST_HEADERLESS = 64
_MERGED = re.compile(
    r"(?:_(?:[xylr]|left|right|[0-9]{1,2})|(?:[.:]|\.\.\.|__)(?:[0-9]{1,2}|[xy])|[ _]?\([0-9]\))$", re.I
)
"""What pandas, Polars, R, SQL and spreadsheets add to the second column of one name."""
_NO_NAME = re.compile(r"|(?:unnamed|indexlevel|level|column|col|c|v|x|f|arr)?[0-9]+|index|keys?|array|tensor")
_ID_WORD = re.compile(
    r"(?:u?u?id|[a-z]{1,12}id|idx|identifier|key|no|nr|num|number|mrn|accession|patient|subject|participant|person"
    r"|case|study|studie|exam|visit|record|sample|example|item|image|img|scan|slide|file|filename|path)s?"
)
_SPLIT_WORD = re.compile(r"train(?:ing)?|val(?:id|idation)?|dev|test|h[eo]ldout")
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?")
_PREFIXED = re.compile(r"[A-Za-z]{1,8}[-_]?[0-9]{3,}")
_DIGITS = re.compile(r"[0-9]+")
_LETTER = re.compile(r"[^\W\d_]")
_TOKEN = re.compile(r"[^\s0-9]*[0-9]\S*")

Place = Callable[[int, int, str], str]
"""Gives the location for a row's number, a column's index and the column's name."""


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def is_token(value: str) -> bool:
    """One word with a digit in it, as nearly every id is."""
    return _TOKEN.fullmatch(value) is not None


def suggests_ids(name: str) -> bool:
    words = words_of(_MERGED.sub("", name))
    return bool(words) and _ID_WORD.fullmatch(words[-1]) is not None and words[-1] not in ("valid", "grid", "hybrid")


@lru_cache(maxsize=1 << 16)
def named_as(name: str, wanted: frozenset[str]) -> str | None:
    """The request that a dotted name spells: in any case and with any joints, nested, merged, or in the plural."""
    requests, own = _by_key(wanted), name.strip()
    unmerged = _MERGED.sub("", own)
    for spelt in dict.fromkeys((own, unmerged, _MERGED.sub("", unmerged), own.removesuffix("s"))):
        parts = ["".join(words_of(part)) for part in spelt.split(".")]
        for first in range(len(parts)):
            if request := requests.get("".join(parts[first:])):
                return request
    return None


@lru_cache(maxsize=1 << 16)
def wanted_as(name: str, wanted: frozenset[str]) -> str | None:
    """The request that a column answers, by its name or as a guess."""
    if not wanted:
        return None
    if request := named_as(name, wanted):
        return request
    words = words_of(name.rpartition(".")[2])
    if UNNAMED in wanted and (_NO_NAME.fullmatch("".join(words)) or holds_name(name, wanted)):
        return UNNAMED
    if ID_LIKE in wanted and (suggests_ids(name) or any(word == "id" or _SPLIT_WORD.fullmatch(word) for word in words)):
        return ID_LIKE
    if LONGER in wanted and holds_name(name, wanted):
        return LONGER
    return EVERY if EVERY in wanted else None


def holds_name(name: str, wanted: frozenset[str]) -> bool:
    """As `gt_study_id` and `Study ID (coded)` do. Too many names hold `id`."""
    words = words_of(name.rpartition(".")[2])
    runs = ("".join(words[first:stop]) for stop in range(len(words) + 1) for first in range(max(0, stop - 4), stop))
    return any(len(run) > 2 and run in _by_key(wanted) for run in runs)


@lru_cache(maxsize=64)
def _by_key(wanted: frozenset[str]) -> dict[str, str]:
    return {key: name for name in sorted(wanted) if (key := "".join(words_of(name)))}


class CellPicker:
    """Takes the rows of a sheet. A column starts where one of the first rows holds its name."""

    def __init__(self, wanted: frozenset[str], place: Place, header_rows: int = _HEADER_ROWS, table: str = "") -> None:
        self.wanted, self.place, self.header_rows, self.table = wanted, place, header_rows, table
        self._columns: dict[int, tuple[str, str, int]] | None = None
        """By index: the request, the name, and how many of the waiting rows stand above the values."""
        self._numbers: list[int] = []
        self._rows: list[Sequence[Any]] = []
        self._room = header_rows
        self._shift = 0
        """Rows count from the one after the header, and without a header from the first."""

    @property
    def idle(self) -> bool:
        return not self.wanted or self._columns == {}

    def add(self, number: int, row: Sequence[Any]) -> Iterable[Cells]:
        self._numbers.append(number)
        self._rows.append(row)
        self._room -= 1
        return () if self._room > 0 else self.flush()

    def flush(self) -> list[Cells]:
        numbers, rows, self._numbers, self._rows = self._numbers, self._rows, [], []
        self._room = _BATCH_CELLS // max(map(len, [*rows[-1:], "?"])) + 100
        found: list[Cells] = []
        if self._columns is None:
            first = [[text_of(cell).strip() for cell in row] for row in rows]
            self._columns = _named_columns(first, self.wanted)
            if not GUESSES.isdisjoint(self.wanted) and (top := _top(first)) is not None:
                found += self._guess(first[top:], top, numbers[top])
        for index, (column, name, above) in self._columns.items():
            self._columns[index] = (column, name, 0)
            cells = [text_of(row[index]).strip() if index < len(row) else "" for row in rows[above:]]
            if any(cells):
                places = [number + self._shift for number, cell in zip(numbers[above:], cells, strict=True) if cell]
                values = [cell[:-2] if cell.endswith(".0") and cell[:-2].isdigit() else cell for cell in cells if cell]
                locate = self._down(places, index, name)
                found.append(Cells(column, values, locate, name=name, table=self.table, rows=places))
        return found

    def _guess(self, rows: list[list[str]], above: int, number: int) -> Iterator[Cells]:
        """`rows` start with the header, if there is one."""
        assert self._columns is not None
        top = rows[0]
        is_headerless = not self._columns and _is_data(top, rows[1] if len(rows) > 1 else top)
        self._shift = int(is_headerless and number == 0)
        request = next((guess for guess in (UNNAMED, HEADERLESS) if guess in self.wanted), None)
        across = UNNAMED if len(rows) == 1 else ID_LIKE
        if across in self.wanted and len(places := [at for at, cell in enumerate(top) if is_token(cell)]) > 1:
            values = [top[at] for at in places]
            yield Cells(across, values, lambda at: self.place(number, places[at], str(places[at] + 1)))
            if len(rows) == 1:
                return
        for index, name in enumerate(top):
            if is_headerless and request and (index == 0 or len(top) <= _WIDEST_HEADERLESS):
                self._columns[index] = (request, str(index + 1), above)
            elif not is_headerless and index not in self._columns:
                by_values = ID_LIKE if ID_LIKE in self.wanted and _are_prefixed(rows[1:], index) else None
                if guess := wanted_as(name, self.wanted) or by_values:
                    self._columns[index] = (guess, name or str(index + 1), above + 1)

    def _down(self, numbers: list[int], index: int, name: str) -> Callable[[int], str]:
        return lambda at: self.place(numbers[at], index, name)


def _named_columns(rows: list[list[str]], wanted: frozenset[str]) -> dict[int, tuple[str, str, int]]:
    columns: dict[int, tuple[str, str, int]] = {}
    for above, row in enumerate(rows, 1):
        for index, name in enumerate(row):
            if index not in columns and len(name) < 200 and _LETTER.search(name) and (column := named_as(name, wanted)):
                columns[index] = (column, name, above)
    return columns


def _are_prefixed(rows: list[list[str]], index: int) -> bool:
    """`P0017` is an id under any header."""
    cells = [row[index] for row in rows if index < len(row) and row[index]]
    return len(set(cells)) > 1 and all(map(_PREFIXED.fullmatch, cells))


def _top(rows: list[list[str]]) -> int | None:
    """The first row that is too full to be a title."""
    filled = [sum(map(bool, row)) for row in rows]
    return next((index for index, count in enumerate(filled) if count and 2 * count >= max(filled)), None)


def _is_data(row: list[str], following: list[str]) -> bool:
    """Whether half the cells that stand above one with a digit have a digit too, and one is of the same make."""
    pairs = [(cell, below) for cell, below in zip(row, following, strict=False) if cell and _DIGITS.search(below)]
    with_digits = [(cell, below) for cell, below in pairs if _DIGITS.search(cell)]
    alike = (_NUMBER.fullmatch(cell) or cell[:2] == below[:2] or len(cell) == len(below) for cell, below in with_digits)
    return 2 * len(with_digits) >= len(pairs) and any(alike)


def cells_in_rows(
    rows: Iterable[tuple[int, Sequence[Any]]], wanted: frozenset[str], titles: int = 0, table: str = ""
) -> Iterator[Cells]:
    """`titles` are the rows known to stand above the header."""
    within = f"{table}, " if table else ""
    picker = CellPicker(wanted, lambda row, _, name: f"{within}row {row}, column {name}", titles + _HEADER_ROWS, table)
    for number, row in rows:
        if picker.idle:
            return
        yield from picker.add(number, row)
    yield from picker.flush()
