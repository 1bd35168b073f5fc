"""The columns of objects that a table's cells or a log's lines hold as text: JSON, or a dict as Python prints it."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from packager.formats.pieces import Cells, File, Kind, Piece, Text
from packager.formats.text import shown
from packager.formats.trees import Tree

_OBJECT = re.compile(rb'\{\s*"')
_OBJECT_IN_JSON = re.compile(rb"""\{(?:\s|\\n)*(?:\\"|')""")
_OPENS = re.compile(r"""\s*(?:\[\s*)?\{\s*["']""")
_LOG = re.compile(r"\.(?:log|out|err)(?:\.\w{1,3})?$")
_LOGGED = re.compile(rb"""\{\s*["'].*""")
_LONGEST_PRINTED = 100_000


class Watch:
    """Tells from a file's text whether reading all of its columns is worth the time."""

    def __init__(self) -> None:
        self.saw_any = False
        self._with_objects: set[str] = set()
        self._lines: Counter[str] = Counter()
        self.logged: list[Cells] = []
        """The objects that end the lines of logs, as if they were one column."""

    def over(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            if isinstance(piece, Text) and piece.kind is Kind.PROSE and _LOG.search(piece.path):
                self._log(piece)
            elif isinstance(piece, Text) and piece.kind in (Kind.ROWS, Kind.PROSE) and not self.saw_any:
                self.saw_any = _OBJECT_IN_JSON.search(piece.data) is not None
                if piece.path not in self._with_objects and _OBJECT.search(piece.data):
                    self._with_objects.add(piece.path)
            elif isinstance(piece, File) and piece.path in self._with_objects:
                self._with_objects.remove(piece.path)
                self.saw_any |= piece.reader not in ("json", "jsonl")
            yield piece

    def _log(self, text: Text) -> None:
        end = text.data.find(b"\n", max(text.lead, len(text.data) - text.trail - 1))
        lines = text.data[text.lead : len(text.data) if end < 0 else end].split(b"\n")
        found = {n: m[0] for n, line in enumerate(lines, self._lines[text.path] + 1) if (m := _LOGGED.search(line))}
        self._lines[text.path] += text.data.count(b"\n", text.lead, len(text.data) - text.trail)
        if found:
            self.logged.append(Cells("", list(map(shown, found.values())), str, text.path, rows=list(found)))


def held_cells(cells: Cells, wanted: frozenset[str]) -> Iterator[Cells]:
    """In the rows and the table of the cells that hold them."""
    found = [
        ({cells.name: _parsed(text)}, row)
        for text, row in zip(cells.values, cells.rows or (), strict=True)
        if _OPENS.match(text)
    ]
    for own in Tree(wanted).of_rows(*zip(*found, strict=True)) if found else ():
        yield replace(own, path=cells.path, table=cells.table + own.table)


def _parsed(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(re.sub(r"\bnan\b", "None", text.strip())) if len(text) <= _LONGEST_PRINTED else None
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None
