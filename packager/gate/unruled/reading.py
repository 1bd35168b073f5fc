"""Reads the tables in a shipped file, in whatever format, as keys that compare with those of the source's tables."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import chain
from typing import Any, BinaryIO
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_intdigest

from packager import formats
from packager.detect.restricted.words import RUN, Array, as_bytes
from packager.findings import Finding, finding
from packager.formats.cells import EVERY, GUESSES, HEADERLESS, ID_LIKE, LONGER, holds_name, named_as, words_of
from packager.formats.pieces import Cells, Piece, ReadOptions, Unread
from packager.gate.unruled.held import Watch, held_cells
from packager.plan.types import PlannedFile
from packager.tables.values import list_items, text_of, texts_of
from packager.withheld.plainness import PLACEHOLDERS

_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,3})?")
_CODE = re.compile(
    r"(?![0-9]{4}[-/][0-9]{2}[-/])(?:(?:[^\s0-9]*+[0-9]){5}|(?=\S{10})[^\s0-9]*+[0-9]+[_-]?[a-z](?!\.))\S*"
)
"""Five digits, or a long word that is more than a name and a counter."""
_PART = re.compile(r"\.(?:parquet|arrow|feather|orc)$|/part-[^/]*$")
_TRUTH = {"true": 2, "false": 1}
_SCALARS = frozenset({str, int, float, bool, type(None)})
_SORT_AT = 61
_OF_A_MODEL = re.compile(r"(?:pre)?train(?:ing|ed)?|finetun(?:ing|ed?)|model|checkpoint")


class Sort(IntEnum):
    """What kind of value a key stands for, in its top bits. A whole number's key is the number plus one."""

    WHOLE = 0
    MEASURE = 1
    CODE = 2
    TEXT = 3
    OTHER = 4


def sorts_of(keys: Array) -> Array:
    return keys >> np.uint64(_SORT_AT)


def holds_codes(keys: Array) -> bool:
    return bool((sorts_of(keys) == Sort.CODE).any())


def keys_of(texts: Sequence[str]) -> Array:
    """0 where there is no value."""
    keys = {text: _key(text.strip().lower()) for text in dict.fromkeys(texts)}
    return np.fromiter(map(keys.__getitem__, texts), np.uint64, len(texts))


def keys_of_cells(cells: Sequence[Any]) -> Array:
    if _SCALARS.issuperset(map(type, cells)):
        return keys_of(list(map(text_of, cells)))
    texts = [(cell,) if type(cell) is str else texts_of(cell) for cell in cells]
    keys = np.zeros(len(cells), np.uint64)
    rows = np.repeat(np.arange(len(cells)), list(map(len, texts)))
    _put(keys, rows, keys_of(list(chain.from_iterable(texts))), _of_items)
    return keys


def _of_items(keys: Sequence[int]) -> int:
    """A list has one key, whether its format holds it as a list or as text."""
    keys = [key for key in keys if key]
    if len(keys) < 2:
        return sum(keys)
    sort = Sort.MEASURE if len(set(keys)) > 2 else Sort.OTHER
    return sort << _SORT_AT | xxh3_64_intdigest(repr(keys).encode()) >> 64 - _SORT_AT


def _key(text: str) -> int:
    if text.isdecimal() and len(text) <= 18:
        return int(text) + 1
    if not text or text in PLACEHOLDERS or text in _TRUTH:
        return _TRUTH.get(text, 0)
    if text[0] == "[" and not text[1:].lstrip().startswith("[") and (items := list_items(text)) is not None:
        return _of_items(keys_of(items).tolist())
    if (
        text[0] < "a"
        and not text.isdecimal()
        and _NUMBER.fullmatch(text)
        and math.isfinite(number := float(text.replace(",", ".")))
    ):
        if number.is_integer() and 0 <= number < 1e18:
            return int(number) + 1
        # As many digits as every format keeps.
        text = f"{number:.6g}"
        sort = Sort.MEASURE if len(text.partition("e")[0].lstrip("-0.").replace(".", "")) > 3 else Sort.OTHER
    elif len(words := text.split()) > 1:
        text, sort = " ".join(words), Sort.TEXT if len(words) >= RUN else Sort.OTHER
    else:
        sort = Sort.CODE if _CODE.fullmatch(text) else Sort.OTHER
    return sort << _SORT_AT | xxh3_64_intdigest(as_bytes(text)) >> 64 - _SORT_AT


@dataclass
class Shipped:
    """One table, or the files of one row each that an archive holds."""

    path: str
    table: str
    rows: Array
    keys: dict[str, Array] = field(default_factory=dict)
    """By the request that the column answers. One that the source cannot have by name starts with `#`."""
    texts: dict[str, Array] = field(default_factory=dict)
    """The cells themselves, of the columns that were asked for so."""
    members: Sequence[str] = ()

    def place(self, index: int) -> tuple[str, str]:
        """The path and the location of a row."""
        if self.members:
            return self.members[index], ""
        table = self.table.removesuffix("[]")
        return self.path, f"{table}, " * bool(table) + f"row {self.rows[index]}" if self.rows[index] else table


_Part = tuple[Array, Array, Array | None]


def shipped_tables(
    entry: PlannedFile, options: ReadOptions, as_text: frozenset[str] | None
) -> tuple[list[Shipped], list[Finding]]:
    """With `as_text` None, every column is kept as text too, under its own name."""
    found: defaultdict[tuple[str, str], defaultdict[tuple[str, str], list[_Part]]] = defaultdict(
        lambda: defaultdict(list)
    )
    faults = []
    with open(entry.file, "rb") as stream:  # noqa: PTH123 (a Path costs more than a small file)
        for piece in _pieces(stream, entry.path, options, as_text):
            # The search reports all other faults. It may have had no cause to parse a row that is too long.
            if isinstance(piece, Unread) and piece.rule == "coverage.limit":
                faults.append(finding(piece.rule, piece.path, piece.message, location=piece.location))
            if not isinstance(piece, Cells) or piece.column == LONGER:
                continue
            # The arrays of an `.npz` file are the columns of one table.
            path = re.sub(r"(?<=\.npz)!/[^!]*\.npy$", "", piece.path)
            rows = np.array(piece.rows, int)
            texts = np.array(piece.values, object) if as_text is None or piece.column in as_text else None
            found[path, piece.table][piece.column, piece.name].append((rows, keys_of(piece.values), texts))
    tables = [
        table for (path, name), columns in found.items() for table in _aligned(path, name, columns, as_text is None)
    ]
    return _with_single_rows_joined(tables), faults


def _pieces(stream: BinaryIO, path: str, options: ReadOptions, tested: frozenset[str] | None) -> Iterator[Piece]:
    """All `Cells` have their rows."""
    watch = Watch()
    yield from _partitions(path, tested)
    yield from _with_renamed(_numbered(watch.over(formats.read(stream, path, options))), tested)
    stream.seek(0)
    again = formats.read(stream, path, replace(options, columns=options.columns | {EVERY})) if watch.saw_any else ()
    for piece in chain(watch.logged, _numbered(again)):
        if isinstance(piece, Cells):
            yield from _with_renamed(held_cells(piece, options.columns), tested)


def _numbered(pieces: Iterable[Piece]) -> Iterator[Piece]:
    counted: Counter[tuple[str, str, str]] = Counter()
    for piece in pieces:
        if isinstance(piece, Cells) and piece.rows is None:
            before = counted[key := (piece.path, piece.table, piece.name or piece.column)]
            counted[key] += len(piece.values)
            piece.rows = range(before + 1, counted[key] + 1)
        yield piece


def _with_renamed(pieces: Iterable[Piece], tested: frozenset[str] | None) -> Iterator[Piece]:
    """`data_source` and `source_gt` stand for `source` too. `n_source` counts, and `train_source` tells of a model."""
    for piece in pieces:
        yield piece
        if not (tested and isinstance(piece, Cells) and piece.column in GUESSES):
            continue
        if not any(map(_OF_A_MODEL.fullmatch, words_of(piece.name.rpartition(".")[2]))):
            for name in sorted(name for name in tested if holds_name(piece.name, frozenset({name}))):
                yield replace(piece, column=name, values=["" if _NUMBER.fullmatch(v) else v for v in piece.values])


def _partitions(path: str, wanted: frozenset[str] | None) -> Iterator[Cells]:
    """Arrow and Spark take a partition's column out of its files, and name the folder after it."""
    for key, value in re.findall(r"([^/=]+)=([^/]+)/", path) if _PART.search(path) else ():
        if wanted and (column := named_as(key, wanted)):
            yield Cells(column, [unquote(value)], str, path, key, "its folder's name", [0])


def _aligned(path: str, table: str, columns: dict[tuple[str, str], list[_Part]], by_name: bool) -> Iterator[Shipped]:
    """Where several columns answer one request, as `score_x` and `score_y` do, each is tried in turn."""
    rows = np.unique(np.concatenate([part[0] for parts in columns.values() for part in parts]))
    answers: defaultdict[str, list[list[_Part]]] = defaultdict(list)
    for (request, name), parts in sorted(
        columns.items(), key=lambda item: words_of(item[0][0]) != words_of(item[0][1])
    ):
        if request not in (HEADERLESS, ID_LIKE):
            answers[(by_name and name) or request].append(parts)
        elif request == HEADERLESS or holds_codes(parts[0][1]):
            answers[HEADERLESS + name].append(parts)
    for turn in range(min(max(map(len, answers.values()), default=0), 8)):
        shipped = Shipped(path, table, rows)
        for column, choices in answers.items():
            shipped.keys[column] = np.zeros(len(rows), np.uint64)
            for own, keys, texts in choices[min(turn, len(choices) - 1)]:
                _put(shipped.keys[column], at := rows.searchsorted(own), keys, _of_items)
                if texts is not None:
                    _put(shipped.texts.setdefault(column, np.full(len(rows), "", object)), at, texts, tuple)
        yield shipped


def _put(column: Array, at: Array, values: Array, joined: Callable[[list[Any]], object]) -> None:
    """The items of a list share their row."""
    if np.diff(at).all():
        column[at] = values
        return
    items: defaultdict[int, list[Any]] = defaultdict(list)
    for index, value in zip(at.tolist(), values.tolist(), strict=True):
        items[index].append(value)
    for index, own in items.items():
        column[index] = joined(own) if len(own) > 1 else own[0]


def _with_single_rows_joined(tables: Sequence[Shipped]) -> list[Shipped]:
    alike: defaultdict[object, list[Shipped]] = defaultdict(list)
    for table in tables:
        alike[(table.table, *sorted(table.keys)) if len(table.rows) == 1 else id(table)].append(table)
    return [
        first
        if not rest
        else replace(
            first,
            rows=np.arange(len(rest) + 1),
            keys={name: np.concatenate([one.keys[name] for one in (first, *rest)]) for name in first.keys},
            texts={name: np.concatenate([one.texts[name] for one in (first, *rest)]) for name in first.texts},
            members=[one.path for one in (first, *rest)],
        )
        for first, *rest in alike.values()
    ]
