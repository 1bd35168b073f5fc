"""The columns in nested lists and dicts, whether they came from JSON, YAML or a pickle."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

from packager.formats.cells import HEADERLESS, ID_LIKE, UNNAMED, cells_in_rows, is_token, named_as, wanted_as
from packager.formats.pieces import Cells
from packager.tables.values import text_of

_LONGEST_NAME = 200
_CONTAINERS: set[type] = {dict, list}


class _Column(NamedTuple):
    """The values that share a name, so that the work is done for many rows at once."""

    name: str
    table: str
    values: Sequence[Any]
    rows: Sequence[int]
    shown: Sequence[int]
    """The rows of the outermost table, which a place names. 0 outside any."""
    is_bare: bool = False
    """They are the items of one list, and not one cell of each row."""

    def only(self, kinds: set[type], *, inside: bool) -> "_Column":
        marks = [(type(value) in kinds) is inside for value in self.values]
        values, rows, shown = (list(compress(part, marks)) for part in (self.values, self.rows, self.shown))
        return self._replace(values=values, rows=rows, shown=shown)

    def cells(self, request: str, what: str = "column") -> Cells:
        shown, label = self.shown, f"{what} {self.name}" if self.name else ""

        def place(index: int) -> str:
            return ", ".join(filter(None, (f"row {shown[index]}" if shown[index] else "", label)))

        return Cells(request, list(map(text_of, self.values)), place, name=self.name, table=self.table, rows=self.rows)


class Tree:
    """With `shared`, one container may stand in many places or in itself, and is read once."""

    def __init__(self, wanted: frozenset[str], *, shared: bool = False) -> None:
        self.wanted = wanted
        self._seen: dict[int, object] | None = {} if shared else None
        self._counted: Counter[tuple[str, str]] = Counter()
        self._nameless = next((guess for guess in (UNNAMED, ID_LIKE) if guess in wanted), None)

    def of_document(self, value: object) -> Iterator[Cells]:
        return self._walk(_Column("", "", [value], [0], [0]))

    def of_rows(self, values: Sequence[object], numbers: Sequence[int]) -> Iterator[Cells]:
        if _is_grid(values):
            return cells_in_rows(zip(numbers, values, strict=True), self.wanted)  # type: ignore[arg-type]
        return self._walk(_Column("", "", values, numbers, numbers, is_bare=True))

    def _walk(self, first: _Column) -> Iterator[Cells]:
        pending = deque([first])
        while pending:
            column = pending.popleft()
            kinds = set(map(type, column.values))
            if kinds - _CONTAINERS and (request := self._request(column)):
                yield (column.only(_CONTAINERS, inside=False) if kinds & _CONTAINERS else column).cells(request)
            for kind, parts_of in ((dict, self._members), (list, self._items)):
                if kind in kinds:
                    own = self._unseen(column if len(kinds) == 1 else column.only(_CONTAINERS & {kind}, inside=True))
                    for part in parts_of(own):
                        if isinstance(part, Cells):
                            yield part
                        else:
                            pending.append(part)

    def _request(self, column: _Column) -> str | None:
        if column.is_bare and UNNAMED in self.wanted:
            return named_as(column.name, self.wanted) or UNNAMED
        if column.is_bare and not column.name:
            return self._nameless
        # A lone value under another name is a setting, unless it holds more.
        is_setting = len(column.values) == 1 and not text_of(column.values[0]).startswith("{")
        return (named_as if is_setting else wanted_as)(column.name, self.wanted)

    def _unseen(self, column: _Column) -> _Column:
        if self._seen is None:
            return column
        values = []
        for value in column.values:
            values.append(type(value)() if id(value) in self._seen else value)
            self._seen[id(value)] = value
        return column._replace(values=values)

    def _members(self, column: _Column) -> Iterator[_Column | Cells]:
        found: defaultdict[Any, list[int]] = defaultdict(list)
        for index, members in enumerate(column.values):
            for key in members:
                found[key].append(index)
        if len(column.values) == 1 and (rows := _split_form(column.values[0])):
            yield from cells_in_rows(enumerate(rows), self.wanted, table=column.name)
            del found["data"], found["columns"]
        keyed: list[tuple[str, Any, int]] = []
        is_wanted = named_as(column.name, self.wanted)
        for key, indexes in found.items():
            text = text_of(key)
            name = f"{column.name}.{text}"[-_LONGEST_NAME:].removeprefix(".")
            values = [column.values[index][key] for index in indexes]
            # A key that recurs in most rows names a column, be it `f1`.
            is_id = text.isdigit() or (is_token(text) and len(indexes) <= max(1, len(column.values) // 2))
            if is_id and (text.isdigit() or not (is_wanted or named_as(text, self.wanted))):
                keyed += [(text, value, index) for value, index in zip(values, indexes, strict=True)]
            elif not _CONTAINERS.isdisjoint(map(type, values)) or wanted_as(name, self.wanted):
                rows, shown = ([part[index] for index in indexes] for part in (column.rows, column.shown))
                yield _Column(name, column.table, values, rows, shown)
        if keyed:
            keys, values, parents = map(list, zip(*keyed, strict=True))
            below = self._below(column, values, parents)
            if self._nameless:
                yield below._replace(values=keys).cells(self._nameless, "a key in")
            yield below._replace(is_bare=below.is_bare and keys[0] == "0")

    def _items(self, column: _Column) -> Iterator[_Column | Cells]:
        values = column.values
        is_wanted = named_as(column.name, self.wanted)
        if len(values) == 1 and not is_wanted and _is_grid(values[0]):
            if {UNNAMED, HEADERLESS} & self.wanted or any(named_as(text_of(c), self.wanted) for c in values[0][0]):
                yield from cells_in_rows(enumerate(values[0], 1), self.wanted, table=column.name)
        elif len(values) == 1 or wanted_as(column.name, self.wanted) or _holds_containers(values):
            parents = [index for index, items in enumerate(values) for _ in items]
            yield self._below(column, list(chain.from_iterable(values)), parents)

    def _below(self, column: _Column, values: list[Any], parents: list[int]) -> _Column:
        """Dicts are the rows of a table of their own, and lists that stand side by side are the columns of one."""
        is_lone, are_rows = len(column.values) == 1, dict in set(map(type, values))
        shown: Sequence[int] = [column.shown[parent] for parent in parents]
        if not (is_lone or are_rows):
            return _Column(column.name, column.table, values, [column.rows[parent] for parent in parents], shown)
        table = f"{column.name if are_rows else column.name.rpartition('.')[0]}[]"
        before = self._counted[table, column.name]
        self._counted[table, column.name] += len(values)
        rows = range(before + 1, before + len(values) + 1)
        return _Column(column.name, table, values, rows, shown if any(shown) else rows, is_bare=is_lone)


def _holds_containers(lists: Sequence[list[Any]]) -> bool:
    return not _CONTAINERS.isdisjoint(map(type, chain.from_iterable(lists)))


def _is_grid(rows: Sequence[Any]) -> bool:
    """Lists of one length, with nothing but scalars in them."""
    return set(map(type, rows)) == {list} and len(set(map(len, rows))) == 1 and not _holds_containers(rows)


def _split_form(members: dict[Any, Any]) -> list[Any]:
    """pandas' `orient="split"`, and the tables of Weights & Biases: the names once, and then rows as lists."""
    names, rows = members.get("columns"), members.get("data")
    is_split = isinstance(names, list) and isinstance(rows, list) and set(map(type, rows)) == {list}
    return [names, *rows] if is_split and rows and not _holds_containers(rows) else []
