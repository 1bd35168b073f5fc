"""Traces what a project withholds, from its source and reference folders alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from packager.detect.base import Detector
from packager.findings import Finding, did_you_mean
from packager.formats.cells import ID_LIKE, UNNAMED
from packager.formats.pieces import ReadOptions
from packager.plan.types import Plan, PlannedFile, RuleRef
from packager.registry.project import Project
from packager.runtime.cache import Cache
from packager.runtime.workers import Workers
from packager.stage.scan import SharedScan
from packager.withheld.inventory import Absence, absence_findings, inventory
from packager.withheld.public_registry import digest_findings

if TYPE_CHECKING:
    from packager.withheld.reading import TraceResult


@dataclass(frozen=True)
class Traces:
    findings: tuple[Finding, ...] = ()
    detector: Callable[[], Detector] = Detector
    columns: frozenset[str] = frozenset()
    """For `ReadOptions.columns`: where the identifiers that are too plain to search for are looked for."""
    digest: str = ""
    """Changes whenever anything that the detector uses does."""
    folder: Path | None = None
    inputs: str = ""
    """Changes whenever a byte of the restricted data does. Empty without a cache, or if not all could be read."""
    filtered: frozenset[str] = frozenset()
    """The tables that lose rows or columns. Their sources are among the withheld files."""
    tables: tuple[tuple[PlannedFile, list[str]], ...] = ()
    """The tables that are under a rule or are withheld whole, each with its columns."""
    documents: tuple[tuple[PlannedFile, list[str]], ...] = ()
    """The same for the other withheld files that hold tables."""
    notes: tuple[str, ...] = ()
    """Which search for pictures ran, where that matters."""

    def copy_findings(self, source_digests: Mapping[str, str]) -> list[Finding]:
        """Shipped files, or members, that were copies of withheld ones before staging changed their bytes."""
        if self.folder is None:
            return []
        from packager.detect.restricted.copies import Copies
        from packager.detect.restricted.store import Store

        copies = Copies(Store(self.folder))
        found = (item for path, sha256 in source_digests.items() for item in copies.of_file(path, sha256))
        return [item for item in found if not self.filtered.issuperset((item.path, item.origin))]


@contextmanager
def shared_scan(project: Project) -> Iterator[SharedScan]:
    """Takes the fingerprints of withheld rows while staging filters them, for a `tracer` to use."""
    if not any(asset.rows or asset.columns for asset in project.assets):
        yield SharedScan()
        return
    from packager.withheld.ruled_rows import SharedFingerprints

    with TemporaryDirectory(prefix="work-", dir=_home(project), ignore_cleanup_errors=True) as work:
        yield SharedFingerprints(project, Path(work))


def _home(project: Project) -> Path:
    home = project.private_folder() / "withheld"
    home.mkdir(exist_ok=True)
    return home


def tracer(
    project: Project, plan: Plan, workers: Workers, cache: Cache, shared: SharedScan | None = None
) -> Callable[[], Traces]:
    """A build's trace, ready to run beside other steps."""
    if project.assets:
        # Two threads that import one library at once can each be left with half of it.
        for name in ("detect.restricted.detector", "withheld.collect", "withheld.index", "withheld.shipped_paths"):
            import_module(f"packager.{name}")
    return partial(trace, project, plan, workers, building=True, cache=cache, shared=shared)


def trace(
    project: Project,
    plan: Plan,
    workers: Workers,
    *,
    building: bool = False,
    without_data: bool = False,
    cache: Cache | None = None,
    shared: SharedScan | None = None,
) -> Traces:
    """When `building`, the plan and staging have reported the rules that match nothing."""
    found = inventory(project, plan, building=building)
    absent, traces = found.absent, Traces()
    outcomes: list[TraceResult] = []
    if found.files:
        # numpy is loaded only for a project that withholds something.
        from packager.detect.restricted.copies import PictureSearch
        from packager.detect.restricted.detector import RestrictedDetector
        from packager.detect.restricted.spelling import spellings
        from packager.detect.restricted.store import Store
        from packager.withheld.collect import fingerprint
        from packager.withheld.reading import original_picture
        from packager.withheld.shipped_paths import entries_that_ship

        home = _home(project)
        # With or without staging's help, the fingerprints must have one key.
        cache, shared = cache or Cache(), shared or SharedScan()
        made, inputs = fingerprint(project, found.files, home, workers, cache, shared, scrubbed=not building)
        folder, outcomes = home / made.digest, made.outcomes
        originals = partial(original_picture, project.source, ReadOptions(project.policy.limits))
        search = PictureSearch(originals, deep=project.policy.picture_search == "deep")
        columns = frozenset(spelling for name in Store(folder).about["plain"] for spelling in spellings(name))
        columns |= {UNNAMED, ID_LIKE} if columns else set()
        detector = partial(RestrictedDetector, folder, search, entries_that_ship(folder, plan, cache))
        filtered = frozenset(path for result in outcomes for path in result.filtered)
        headers = {path: names for result in outcomes for path, names in result.headers.items()}
        held = {path: names for result in outcomes for path, names in result.documents.items()}
        tables, documents = (
            tuple((e, columns[e.path]) for e in found.files if e.path in columns and _has_traced_rows(project, e))
            for columns in (headers, held)
        )
        traces = Traces(tuple(made.shared), detector, columns, folder.name, folder, inputs, filtered, tables)
        traces = replace(traces, documents=documents, notes=tuple(search.notes(Store(folder))))
    absent += [absence for result in outcomes for absence in result.absent]
    if not building:
        absent += _emptied(project, outcomes, absent)
    findings = (
        *absence_findings(project, absent, without_data=without_data),
        *dict.fromkeys(item for result in outcomes for item in result.findings),
        *_unmatched_names(project, outcomes, {absence.asset for absence in absent}),
        *traces.findings,
        *digest_findings(project, plan, skip={absence.asset for absence in absent}),
    )
    return replace(traces, findings=findings)


def _has_traced_rows(project: Project, entry: PlannedFile) -> bool:
    of_others = any(project.assets[index] is not project.credentialed for index in entry.assets)
    return of_others or bool(entry.row_rules or entry.column_rules)


def _emptied(project: Project, outcomes: Sequence["TraceResult"], absent: Sequence[Absence]) -> list[Absence]:
    """Rules whose tables are here without their restricted rows or columns, as in a copy that was filtered."""
    rows = {ref for result in outcomes for ref in result.matched_rows}
    columns = {pair for result in outcomes for pair in result.matched_columns}
    found = []
    for index, asset in enumerate(project.assets):
        if asset.may_be_empty:
            continue
        found += [
            Absence(index, ("rows", number), "no row is left that this rule withholds")
            for number, rule in enumerate(asset.rows)
            if not rule.may_be_empty and RuleRef(index, number) not in rows
        ]
        found += [
            Absence(index, ("columns", number), f"no table has the column `{name}` any more")
            for number, rule in enumerate(asset.columns)
            for name in rule.names
            if not rule.may_be_empty and (index, name) not in columns
        ]
    told = {(absence.asset, absence.key[:2]) for absence in absent}
    return [absence for absence in found if (absence.asset, absence.key) not in told]


def _unmatched_names(project: Project, outcomes: Sequence["TraceResult"], incomplete: set[int]) -> Iterator[Finding]:
    """A misspelt column must not read as nothing to search for. Where data is absent, that is the cause."""
    matched = {column for result in outcomes for column in result.columns}
    headers = sorted({name for result in outcomes for names in result.headers.values() for name in names})
    fault = partial(project.places["restricted_assets"].fault, "policy.unmatched_rule")
    for index, asset in enumerate(project.assets):
        excused = [rule.may_be_empty for _, rule in asset.rules()]
        if asset.may_be_empty or index in incomplete or (all(excused) and not asset.paths and not asset.reference):
            continue
        for key, names in (("identifiers", asset.identifiers), ("texts", asset.texts)):
            for number, name in enumerate(names):
                if (index, name) not in matched:
                    message = f"Nothing that `{asset.id}` withholds has a column `{name}`.{did_you_mean(name, headers)}"
                    yield fault(("assets", index, key, number), message)
        if (asset.name_pattern or asset.identifiers_from_names) and (index, "file names") not in matched:
            key = "name_pattern" if asset.name_pattern else "identifiers_from_names"
            yield fault(
                ("assets", index, key), f"The names of the files that `{asset.id}` withholds give no identifier."
            )
