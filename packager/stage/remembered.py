"""Filtered tables in the cache, each under its own content and the rules."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packager.cache import Cache
from packager.cache.inputs import contents_of, rules_of
from packager.core.hashing import FileEntry
from packager.plan.types import PlannedFile, RuleRef
from packager.registry.base import Key
from packager.registry.project import Project
from packager.stage.conditions import Notes
from packager.stage.repair import Repair
from packager.stage.row_filter import Marks, Tally


@dataclass(frozen=True)
class _Counts:
    """A `Tally` in types that the cache can hold."""

    rows: int
    matched: Marks
    missing: Marks
    short: Marks
    by_asset: dict[tuple[int, int], int]
    by_rule: list[tuple[RuleRef, int]]
    notes: dict[Key, Notes]
    columns: set[str]
    remnants: list[str]


@dataclass(frozen=True)
class Written:
    """Empty for a table that does not ship."""

    source_sha256: str = ""
    file: FileEntry | None = None
    repairs: list[Repair] = field(default_factory=list)


@dataclass(frozen=True)
class Filtered:
    counts: _Counts
    written: Written

    @property
    def tally(self) -> Tally:
        counts = self.counts
        counters: dict[str, Any] = {"by_asset": Counter(counts.by_asset), "by_rule": Counter(dict(counts.by_rule))}
        counters["notes"] = defaultdict(Notes, counts.notes)
        return Tally(**vars(counts) | counters)


class FilteredTables:
    def __init__(self, cache: Cache, project: Project, entries: Sequence[PlannedFile], target: Path, jobs: int) -> None:
        """`known` are the tables that the cache had. Those that ship are in `target` then."""
        self._cache, self._project, self._target = cache, project, target
        self._sources: dict[str, str] = {}
        self.known: dict[str, Filtered] = {}
        if not (cache.folder and entries):
            return
        self._rules = cache.key(rules_of(project))
        for entry, sha256 in zip(entries, contents_of(entries, jobs, cache), strict=True):
            self._sources[entry.path] = sha256
            found = cache.get(self._key(entry), Filtered)
            if found and (file := found.written.file):
                if not cache.get_file(file.sha256, target / entry.path):
                    continue
                (target / entry.path).chmod(0o644)
            if found:
                self.known[entry.path] = found

    def keep(self, tables: Sequence[tuple[PlannedFile, Tally, Written]]) -> None:
        """Only what held still all along is kept."""
        cache = self._cache
        if not (self._sources and tables) or cache.key(rules_of(self._project)) != self._rules:
            return
        for entry, tally, written in tables:
            sha256 = self._sources[entry.path]
            if sha256 and sha256 == (written.source_sha256 or contents_of([entry], 1, cache)[0]):
                if written.file:
                    cache.put_file(written.file.sha256, self._target / entry.path)
                plain: dict[str, Any] = {"by_asset": dict(tally.by_asset), "notes": dict(tally.notes)}
                plain["by_rule"] = list(tally.by_rule.items())
                cache.put(self._key(entry), Filtered(_Counts(**vars(tally) | plain), written))

    def _key(self, entry: PlannedFile) -> str:
        decided = replace(entry, modified=0, reason=replace(entry.reason, line=0))
        return self._cache.key("filtered table", self._rules, decided, self._sources[entry.path])
