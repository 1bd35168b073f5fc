"""Many patterns in one pass: hyperscan, or RE2 where hyperscan has no wheel."""

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

from packager.runtime.cache import Cache, user_cache

Hits = list[tuple[int, int]]
_OVERLAP_BYTES = 256
_SPARE_BYTES = 8 * 10**6


class Matcher:
    """Patterns are over bytes, in the syntax that both engines share: no look-around and no back-references.

    ASCII case is ignored, unless a pattern starts with `(?-i)`, and `.` matches any byte.
    """

    def __init__(self, patterns: Sequence[bytes], *, engine: str = "", built_in: bool = False) -> None:
        """`built_in` patterns hold nothing of the user's, so their compiled form is kept for later runs."""
        engine = engine or default_engine()
        compiled = partial(_hyperscan, lasting=True) if built_in and engine == "hyperscan" else ENGINES[engine]
        self._search = compiled(patterns) if patterns else None
        self._turn = threading.Lock()  # hyperscan's working space serves one search at a time

    def hits(self, data: bytes) -> Hits:
        """The pattern's index and the end offset of every occurrence, overlapping ones included, in no fixed order.

        Where one start has several ends, as with `a+`, the last is always given, and the others may be.
        """
        with self._turn:
            return self._search(data) if self._search and data else []

    def hits_within(self, data: bytes, ranges: Iterable[tuple[int, int]]) -> Hits:
        return [(index, start + end) for start, stop in ranges for index, end in self.hits(data[start:stop])]


def literal(data: bytes) -> bytes:
    """A pattern that matches these bytes, in either engine and in `re`."""
    return data if data.isalnum() else b"".join(b"%c" % c if bytes([c]).isalnum() else b"\\x%02x" % c for c in data)


def default_engine() -> str:
    return "hyperscan" if find_spec("hyperscan") else "re2"


def _database(patterns: Sequence[bytes], cache: Cache) -> Any:
    import hyperscan

    mode, flags = hyperscan.HS_MODE_BLOCK, hyperscan.HS_FLAG_CASELESS | hyperscan.HS_FLAG_DOTALL
    key = cache.key(hyperscan.__version__, mode, flags, list(patterns))
    if stored := cache.get(key, bytes):
        with suppress(hyperscan.error):  # it was compiled for another processor
            database = hyperscan.loadb(stored, mode)
            database.scratch = hyperscan.Scratch(database)
            return database
    database = hyperscan.Database(mode=mode)
    database.compile(expressions=list(patterns), ids=list(range(len(patterns))), flags=flags)
    if cache.folder:
        cache.put(key, hyperscan.dumpb(database))
        cache.prune(_SPARE_BYTES)
    return database


def _hyperscan(patterns: Sequence[bytes], *, lasting: bool = False) -> Callable[[bytes], Hits]:
    database = _database(patterns, user_cache() if lasting else Cache())

    def search(data: bytes) -> Hits:
        found: Hits = []
        database.scan(data, lambda index, _start, end, _flags, _context: found.append((index, end)))
        return found

    return search


def _re2(patterns: Sequence[bytes]) -> Callable[[bytes], Hits]:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.case_sensitive = False
    options.dot_nl = options.longest_match = options.never_capture = True
    options.max_mem = 1 << 28
    together = re2.Set.SearchSet(options)
    for pattern in patterns:
        together.Add(pattern)
    # A set that runs out of memory reports no match. This pattern always matches, so that silence is noticed.
    always = together.Add(b"^")
    together.Compile()
    alone = [re2.compile(pattern, options) for pattern in patterns]

    def search(data: bytes) -> Hits:
        present = set(together.Match(data) or range(len(patterns))) - {always}
        found = set()
        for index in present:
            position = 0
            while match := alone[index].search(data, position):
                found.add((index, match.end()))
                position = match.start() + 1 if match.end() - match.start() < _OVERLAP_BYTES else match.end() - 1
        return list(found)

    return search


ENGINES: dict[str, Callable[[Sequence[bytes]], Callable[[bytes], Hits]]] = {"hyperscan": _hyperscan, "re2": _re2}
