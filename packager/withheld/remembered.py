"""Fingerprints in the cache: the whole store, and each lot of withheld files, for when something else has changed."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packager.cache import Cache
from packager.cache.inputs import contents_of, is_settled, rules_of
from packager.findings import Finding
from packager.plan.types import PlannedFile
from packager.registry.project import Project
from packager.withheld.index import is_sound
from packager.withheld.reading import TraceResult

_LARGEST_SHARD = 32 * 10**6


@dataclass(frozen=True)
class Fingerprinted:
    digest: str
    """Names the store's folder."""
    outcomes: list[TraceResult]
    shared: list[Finding]
    inputs: str = ""
    """Stands for every byte and rule that it was made from. Empty if those are not known for sure."""


@dataclass(frozen=True)
class _Shard:
    outcome: TraceResult
    files: dict[str, bytes]


class Remembered:
    def __init__(self, cache: Cache, project: Project, files: Sequence[PlannedFile], scrubbed: bool, jobs: int) -> None:
        self._cache, self._project, self._files, self._scrubbed, self._jobs = cache, project, files, scrubbed, jobs
        self._is_on, self._held_still = cache.folder is not None, True
        if self._is_on:
            self._rules = cache.key(rules_of(project))
            self._contents = dict(zip((entry.file for entry in files), contents_of(files, jobs, cache), strict=True))
            # In parts, so that the text of one key for several hundred thousand files is never in memory.
            self._store_key = cache.key(
                [self._key("store", files[at : at + 1000]) for at in range(0, len(files), 1000)]
            )

    def store(self, home: Path) -> Fingerprinted | None:
        known = self._cache.get(self._store_key, Fingerprinted) if self._is_on else None
        return known if known and is_sound(home / known.digest) else None

    def keep_store(self, made: Fingerprinted) -> Fingerprinted:
        if self._is_on and self._held_still and all(map(_is_settled, made.outcomes)):
            made = replace(made, inputs=self._store_key)
            plain = replace(made, outcomes=[replace(outcome, shard=None) for outcome in made.outcomes])
            self._cache.put(self._store_key, plain)
        return made

    def shard(self, lot: Sequence[PlannedFile], work: Path) -> TraceResult | None:
        known = self._cache.get(self._key("shard", lot), _Shard) if self._is_on else None
        if known is None:
            return None
        folder = Path(tempfile.mkdtemp(dir=work))
        for name, data in known.files.items():
            (folder / Path(name).name).write_bytes(data)
        return replace(known.outcome, shard=folder)

    def keep_shard(self, lot: Sequence[PlannedFile], outcome: TraceResult) -> None:
        """For each lot that was just read. Nothing is kept of one that is no longer what was hashed."""
        if not self._is_on:
            return
        as_hashed = contents_of(lot, 1, self._cache) == [self._contents[entry.file] for entry in lot]
        has_rules = any(entry.row_rules for entry in lot)
        if not as_hashed or (has_rules and self._cache.key(rules_of(self._project)) != self._rules):
            self._held_still = False
        elif outcome.shard and _is_settled(outcome):
            files = list(outcome.shard.iterdir())
            if sum(file.stat().st_size for file in files) <= _LARGEST_SHARD:
                shard = _Shard(replace(outcome, shard=None), {file.name: file.read_bytes() for file in files})
                self._cache.put(self._key("shard", lot), shard)

    def _key(self, kind: str, files: Sequence[PlannedFile]) -> str:
        decided = [(e.path, e.ships, e.assets, e.row_rules, e.column_rules, self._contents[e.file]) for e in files]
        return self._cache.key(kind, self._rules, self._scrubbed, decided)


def _is_settled(outcome: TraceResult) -> bool:
    return is_settled(outcome.findings) and not outcome.absent and not outcome.lost
