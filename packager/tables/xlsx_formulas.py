"""Excel's notation. A formula reads only its own row, or its stored result may come from any withheld cell."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

_CELL = r"(\$?)([A-Z]{1,3})([0-9]+)"
_TOKEN = re.compile(
    rf"""{_CELL}(?::{_CELL})?(?![\w.(\[!])
    |(?P<table>[\w.]+)\[\[\#This\ Row\],\s*\[(?P<column>[^\]']*)\]\]
    |(?P<function>[A-Za-z_][\w.]*)\(
    |"(?:[^"]|"")*"|[0-9.]+(?:E[-+]?[0-9]+)?|(?:TRUE|FALSE)\b|[-+*/^&=<>%,;(){{}}\s]""",
    re.VERBOSE,
)
# These reach cells that they do not name.
_ROVING = re.compile(
    r"(?i)(?:_xl\w+\.)*(?:INDIRECT|OFFSET|ANCHORARRAY|SUMIF|AVERAGEIF|PY|CUBE\w+)|.*__xl.*|_xl(?:udf|l)\..*"
)


def unescaped(cell: str) -> str:
    """Excel writes a control character, such as the first of a Windows line break, as `_x000D_`."""
    return re.sub(r"_x(00[0-9A-Fa-f]{2})_", lambda found: chr(int(found[1], 16)), cell) if "_x00" in cell else cell


@lru_cache(maxsize=1024)
def column_index(letters: str) -> int:
    index = 0
    for letter in letters:
        index = index * 26 + ord(letter) - 64
    return index - 1


@lru_cache(maxsize=1024)
def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


class _End(NamedTuple):
    anchor: str
    """`$`, if the column stays when the formula is copied."""
    column: int


class Formula(NamedTuple):
    """Text, and references to the formula's own row. No pieces stand for a formula that reads anything else."""

    pieces: tuple[str | tuple[_End, ...], ...] = ()

    def columns(self) -> Iterator[int]:
        for ends in (sorted(end.column for end in piece) for piece in self.pieces if not isinstance(piece, str)):
            yield from range(ends[0], ends[-1] + 1)

    def copied(self, columns: int) -> "Formula":
        def moved(ends: tuple[_End, ...]) -> tuple[_End, ...]:
            return tuple(end if end.anchor else _End("", end.column + columns) for end in ends)

        return Formula(tuple(piece if isinstance(piece, str) else moved(piece) for piece in self.pieces))

    def written(self, row: int, place: Callable[[int], int]) -> str:
        def spelt(ends: tuple[_End, ...]) -> str:
            return ":".join(f"{end.anchor}{column_letters(place(end.column))}{row}" for end in ends)

        return "".join(piece if isinstance(piece, str) else spelt(piece) for piece in self.pieces)


FOREIGN = Formula()


def parsed(text: str, row: int, table_columns: Mapping[tuple[str, str], int], defined: Collection[str]) -> Formula:
    """`table_columns` are those of the sheet's own tables, and `defined` the workbook's names, all in lower case."""
    pieces, position = list[str | tuple[_End, ...]](), 0
    while position < len(text):
        if (token := _TOKEN.match(text, position)) is None:
            return FOREIGN
        position = token.end()
        if token[2]:
            ends = [token.group(first, first + 1, first + 2) for first in (1, 4) if token[first + 1]]
            if any(number != str(row) for _, _, number in ends):
                return FOREIGN
            pieces.append(tuple(_End(anchor, column_index(letters)) for anchor, letters, _ in ends))
        elif token["table"]:
            if (column := table_columns.get((token["table"].lower(), token["column"].lower()))) is None:
                return FOREIGN
            pieces.append((_End("$", column),))
        elif token["function"] and (_ROVING.fullmatch(token["function"]) or token["function"].lower() in defined):
            return FOREIGN
        else:
            pieces.append(token[0])
    return Formula(tuple(pieces))
