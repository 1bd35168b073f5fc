"""The last passed build, so that the next one, with its bundle still in place, does only what an edit calls for."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

from packager.core import layout
from packager.core.hashing import digest, file_digest
from packager.core.listing import Listed
from packager.findings import Finding
from packager.plan.types import Action, Plan, PlannedFile
from packager.publish import is_exactly
from packager.registry.project import Project
from packager.report import Coverage, Report
from packager.runtime.cache import is_settled
from packager.runtime.cache.store import Cache
from packager.runtime.options import Options
from packager.runtime.workers import Workers
from packager.sanitize import Repair
from packager.stage import Staged, TableStats
from packager.stage.earlier import Origin
from packager.withheld import Traces


@dataclass(frozen=True)
class _Built:
    seal: str
    plan: str
    shipped: str
    withheld: str
    findings: tuple[Finding, ...]
    coverage: tuple[Coverage, ...]
    notes: tuple[str, ...]
    details: dict[str, Any]
    gated: bool
    table_stats: tuple[TableStats, ...]
    repairs: tuple[Repair, ...]
    copied: dict[str, str]
    """The SHA-256 of the source of each file that no rule filtered."""


class LastBuild:
    def __init__(
        self, cache: Cache, project: Project, plan: Plan, out: Path, verified: Sequence[Listed], options: Options
    ) -> None:
        """`verified` is what the output held when it was hashed in this run."""
        self._cache, self._plan, self._out, self._verified = cache, plan, out, verified
        # A benchmark reads its lock, and inputs that neither ship nor are withheld.
        self._is_benchmark = bool(project.splits or project.branches or project.contract)
        self._key = cache.key("build", project, project.source, out, replace(options, jobs=None, progress=None))
        built = cache.get(self._key, _Built) if verified else None
        self._built = built if built and built.seal == _seal(out) else None

    def origins(self) -> dict[str, Origin]:
        """By path, for the files that no rule filtered."""
        # With `!/` in a real path, a repair's file is in doubt.
        if self._built is None or any("!/" in path for path in self._built.copied):
            return {}
        repairs: defaultdict[str, list[Repair]] = defaultdict(list)
        for repair in self._built.repairs:
            repairs[repair.path.partition("!/")[0]].append(repair)
        return {path: Origin(sha256, tuple(repairs.get(path, ()))) for path, sha256 in self._built.copied.items()}

    def outcome(self, traced: Callable[[], Traces], workers: Workers) -> tuple[Report, Staged] | None:
        """The cheapest comparisons come first."""
        built = self._built
        if built is None or self._is_benchmark or built.plan != self._planned:
            return None
        shipped = [entry.listed for entry in self._plan.shipped]
        self._cache.hash_ahead(shipped, workers)
        digests = dict(zip((entry.path for entry in shipped), self._cache.sha256s(shipped), strict=True))
        if built.shipped != self._shipped(digests) or built.withheld != self._withheld(traced()):
            return None
        if not is_exactly(self._out, self._verified):
            return None
        self._cache.spare_all()
        report = Report(built.findings, built.coverage, built.notes, built.details, gated=built.gated)
        return report, Staged((), built.table_stats, built.repairs)

    def keep(self, report: Report, staged: Staged, traces: Traces, staging: Path) -> None:
        if self._cache.folder and is_settled(report.findings) and (traces.inputs or not traces.folder):
            inputs = (_seal(staging), self._planned, self._shipped(staged.source_digests), self._withheld(traces))
            told = (report.findings, report.coverage, report.notes, dict(report.details))
            copied = {e.path: staged.source_digests[e.path] for e in self._plan.files if e.action is Action.SHIP}
            self._cache.put(self._key, _Built(*inputs, *told, report.gated, staged.table_stats, staged.repairs, copied))

    @cached_property
    def _planned(self) -> str:
        """Files that stay behind count here by their names and sizes, and are not read."""
        decided = attrgetter(*(field.name for field in fields(PlannedFile) if field.name != "modified"))
        return digest(ascii(part).encode() for part in (self._plan.findings, *map(decided, self._plan.files)))

    def _shipped(self, digests: Mapping[str, str]) -> str:
        return self._cache.key([digests.get(entry.path) for entry in self._plan.shipped])

    def _withheld(self, traces: Traces) -> str:
        return self._cache.key(traces.inputs, traces.digest, traces.findings)


def _seal(root: Path) -> str:
    """The checksum list vouches for all else, but `verify` overlooks an edit to the attributes."""
    files = (root / name for name in (layout.CHECKSUMS, layout.GIT_ATTRIBUTES))
    return " ".join(file_digest(file) for file in files)
