"""Finds the files that a table's cells name. Loaders put a folder of their own before a name, so we look for it."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from packager.core.patterns import folded, tails_of

_ENDING = re.compile(r"(?<=[^/])\.[a-z][a-z0-9]{0,4}(?:\.gz)?$")
_BETWEEN_NAMES = re.compile(r"\s*[;,|\n]\s*|(?<=\.[a-z]{3})\s+")


class Fit(NamedTuple):
    folder: str
    """What stands before the name in the path: empty, or ending in `/`."""
    path: str
    is_inside: bool = False
    """The name is that of a folder, which holds the file."""


class Found(NamedTuple):
    named: Sequence[Fit] = ()
    further: Sequence[Fit] = ()
    """Files of the same name that lie further from the table."""


def _normal(cell: str) -> str:
    name = posixpath.normpath(folded(cell.strip()).replace("\\", "/")).lstrip("/")
    return "" if name == "." else name


def _last(name: str) -> str:
    return _ENDING.sub("", name.rpartition("/")[2])


def _spellings(cell: str) -> list[str]:
    return list(dict.fromkeys((_normal(cell), _normal(unquote(cell.partition("?")[0])))))


class FileFinder:
    """For one column of one table. All paths are folded."""

    def __init__(self, table: str, paths: Iterable[str], withheld: Sequence[str], kept: Sequence[str]) -> None:
        self._table, self._folder = table, table[: table.rfind("/") + 1]
        self._cells = [*withheld, *kept]
        parts = (part for cell in withheld for part in (cell, *_BETWEEN_NAMES.split(cell)))
        wanted = {_last(name) for part in parts for name in _spellings(part)}
        self._fits: defaultdict[str, list[Fit]] = defaultdict(list)
        for path in paths:
            for whole, is_inside in self._names_of(path):
                for tail in tails_of(whole) if _last(whole) in wanted else ():
                    self._fits[tail].append(Fit(whole.removesuffix(tail), path, is_inside))

    def _names_of(self, path: str) -> Iterator[tuple[str, bool]]:
        """With its ending, without it, and by each of its folders that does not hold the table."""
        if path != self._table:
            yield from ((name, False) for name in dict.fromkeys((path, _ENDING.sub("", path))))
            while (path := path.rpartition("/")[0]) and not self._folder.startswith(path + "/"):
                yield path, True

    @cached_property
    def _tails(self) -> Counter[str]:
        names = {name for cell in self._cells for name in self.names_in(cell)}
        return Counter(tail for name in names for tail in tails_of(name))

    def names_in(self, cell: str) -> list[str]:
        """A cell may list several."""
        if whole := next((name for name in _spellings(cell) if name in self._fits), ""):
            return [whole]
        parts = [_spellings(part) for part in _BETWEEN_NAMES.split(cell)]
        names = (next((name for name in own if name in self._fits), own[-1]) for own in parts)
        return list(filter(None, names))

    def find(self, name: str) -> Found:
        beside = posixpath.normpath(self._folder + name)
        if exact := [fit for fit in self._fits.get(beside, ()) if not fit.folder]:
            return Found([fit._replace(folder=self._folder) for fit in exact])
        if fits := self._fits.get(name):
            return self._nearest(fits)
        # The name may be from another machine, or from before a conversion. A part of it counts if it is its alone.
        for tail in tails_of(name):
            if tail == name or self._tails[tail] == 1:
                converted = [fit for fit in self._fits.get(_ENDING.sub("", tail), ()) if not fit.is_inside]
                if fits := self._fits.get(tail) or converted:
                    return self._nearest(fits)
        return Found()

    def _nearest(self, fits: Sequence[Fit]) -> Found:
        """Those under the table's folder, or else under the nearest above it that has any; and those from the root."""
        above = self._folder
        while not any(fit.folder.startswith(above) for fit in fits):
            above = above[: above.rfind("/", 0, -1) + 1]
        named = [fit for fit in fits if fit.folder.startswith(above) or not fit.folder]
        return Found(named, [fit for fit in fits if fit.folder and not fit.folder.startswith(above)])
