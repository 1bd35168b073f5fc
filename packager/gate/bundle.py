"""The whole gate."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import msgspec

from packager.benchmark import check_benchmark, reserved_paths
from packager.core import layout
from packager.core.hashing import FileEntry, digest_files
from packager.core.listing import Listed, Node, listing
from packager.detect.identity.project_names import ProjectNames
from packager.detect.secrets import mask
from packager.findings import Finding, finding
from packager.gate.credentialed import notice_findings, without_own
from packager.gate.detectors import detectors_for, load_names
from packager.gate.listed_names import name_findings
from packager.gate.loading import validated
from packager.gate.placeholders import without_echoes
from packager.gate.policy import path_findings
from packager.gate.reminders import with_credited_sources_as_notes
from packager.gate.scanner import Scanned, read_options, scan_files
from packager.gate.sources import with_registry_sources, with_source_lines
from packager.gate.tables import table_findings
from packager.gate.unruled import unruled_findings
from packager.gate.views import at_sources, view_findings
from packager.gate.withheld_names import member_findings, typed_path_findings
from packager.hosts.loaded import HOSTS, METADATA_FILES
from packager.manifest.unpack import OpenBundle
from packager.manifest.verify import compare
from packager.registry.identity import Identity
from packager.registry.project import Project
from packager.report import Report
from packager.runtime.cache import Cache
from packager.runtime.options import Options
from packager.runtime.workers import Workers
from packager.waivers import waived
from packager.withheld import Traces
from packager.withheld.emptied import lost_assets

Digests = dict[str, FileEntry | OSError]


@dataclass(frozen=True)
class Gate:
    project: Project
    traces: Traces
    options: Options
    workers: Workers
    cache: Cache = field(default_factory=Cache)

    @property
    def signed(self) -> bool:
        return names_authors(self.project, self.options)

    def inspect(self, bundle: OpenBundle) -> Report:
        """Every check, before waivers."""
        project, root = self.project, bundle.root
        entries = listing(root)
        files = [entry for entry in entries if entry.node is Node.FILE]
        paths = [entry.path for entry in files]
        digests = self._digests(files)
        reserved = reserved_paths(project)
        views = set(filter(layout.source_of_view, paths))
        generated = generated_paths(project) | views
        without_data = self.options.without_data
        # A sample has no benchmark to audit. One that holds any of the benchmark's files is audited like any bundle.
        sampled = layout.SAMPLE_METHOD in paths and set(reserved).isdisjoint(paths)
        search = partial(self._search_zip, bundle) if bundle.archive else partial(self.search, entries, self.cache)
        with self.workers.in_background(search) as searched:
            loaded = self._validate_if_changed(root, entries, digests)
            findings = [
                *bundle.findings,
                *self.traces.findings,
                *lost_assets(project, root),
                *notice_findings(project, root),
                *compare(root, entries, digests),
                *path_findings(project, entries, generated, self.cache),
                *view_findings(project, root, paths, self.workers, self.cache),
                *table_findings(
                    project,
                    root,
                    [path for path in paths if path not in views],
                    self.workers,
                    generated=generated,
                    omitted=reserved if sampled else (),
                    without_data=without_data,
                    cache=self.cache,
                ),
                *([] if sampled else check_benchmark(project, root, without_data=without_data)),
            ]
            found = searched()
        findings += (*self.rows_and_names(files, found, self.cache), *typed_path_findings(project))
        findings += _changed_meanwhile(root, entries, digests)
        own_report = Report(tuple(findings), notes=self.traces.notes, gated=True)
        return own_report + with_source_lines(found, project, root) + loaded

    def rows_and_names(self, files: Sequence[Listed], searched: Report, cache: Cache) -> Iterator[Finding]:
        """Withheld rows in tables that no rule names, and withheld cases in the names of the `searched` files."""
        generated = generated_paths(self.project)
        own = [entry for entry in files if entry.path not in generated and not layout.source_of_view(entry.path)]
        yield from unruled_findings(self.project, own, searched, self.traces, self.workers, cache)
        yield from member_findings(self.project, searched.coverage)
        yield from name_findings((read.path for read in searched.coverage), self.traces)

    def search(self, entries: Sequence[Listed], cache: Cache | None = None) -> Report:
        """Identity, secrets and restricted content. With a `cache`, files that were searched before are not."""
        return self._sweep(entries, cache).report(entries, self.workers)

    def _sweep(self, entries: Sequence[Listed], cache: Cache | None = None) -> Scanned:
        project = self.project
        identity = _sought(project, self.options)
        detectors = [*detectors_for(identity, project.restricted_assets), self.traces.detector]
        policy = project.policy
        reading = read_options(policy.limits, ocr=self.options.ocr or policy.ocr, columns=self.traces.columns)
        reading = replace(reading, encodings=tuple(policy.encodings.items()))
        return scan_files(entries, detectors, reading, self.workers, cache)

    def _search_zip(self, bundle: OpenBundle) -> Report:
        """The zip itself is searched, so that its comments, owners and slack are too."""
        assert bundle.archive
        entries = listing(bundle.archive)
        return self._sweep(entries).within(f"{bundle.archive.name}!/{bundle.prefix}").report(entries, self.workers)

    def _digests(self, files: Sequence[Listed]) -> Digests:
        self.cache.hash_ahead(files, self.workers)
        hashed = digest_files(files, self.options.cores, self.cache.recent)
        return {entry.path: result for entry, result in zip(files, hashed, strict=True)}

    def _validate_if_changed(self, root: Path, entries: Sequence[Listed], digests: Digests) -> Report:
        hashes = {path: entry.sha256 for path, entry in digests.items() if isinstance(entry, FileEntry)}
        venue, full_load = self.project.release.venue, self.options.full_load
        return validated(root, entries, hashes, venue, full_load, self.workers, self.cache)

    def validate(self, root: Path) -> Report:
        entries = listing(root)
        return self._validate_if_changed(root, entries, self._digests([e for e in entries if e.node is Node.FILE]))


def _changed_meanwhile(root: Path, entries: Sequence[Listed], digests: Digests) -> list[Finding]:
    """What the cache knows of a file holds for it as listed. A sync tool may touch one and change no byte."""
    if (now := listing(root)) == entries:
        return []
    touched = [entry for entry in set(now) - set(entries) if entry.node is Node.FILE]
    same = {e.path for e, again in zip(touched, digest_files(touched, 1), strict=True) if again == digests.get(e.path)}
    changed = sorted({entry.path for entry in set(now) ^ set(entries)} - same)
    remedy = "Close what writes to the bundle, and run this again."
    return [finding("manifest.changed", path, "It changed while it was checked.", remedy=remedy) for path in changed]


def generated_paths(project: Project) -> set[str]:
    own = [layout.LOADER_CARD] if project.credentialed else []
    return {*layout.GENERATED, *reserved_paths(project), *METADATA_FILES, layout.SAMPLE_METHOD, *own}


def names_authors(project: Project, options: Options) -> bool:
    """Only the call or the project can lift anonymity. A bundle's own word never does."""
    return options.camera_ready or project.release.review == "single-blind"


def _sought(project: Project, options: Options) -> Identity:
    return Identity() if names_authors(project, options) else msgspec.structs.replace(project.identity, waivers=())


def warm_up_search(project: Project, options: Options, workers: Workers) -> None:
    """Has idle workers compile the names."""
    workers.warm_up(partial(load_names, _sought(project, options)))


def _credits_the_dataset(item: Finding, project: Project) -> bool:
    """`author="ToadBench Team"` says no more than the card's title does."""
    if item.rule not in ("identity.author_field", "identity.credit"):
        return False
    return ProjectNames.of(project.release.name, project.release.title.partition(":")[0]).includes(item.match)


def without_link_token(findings: Iterable[Finding], link: str) -> list[Finding]:
    """The token in the reviewers' own link to a draft is meant to be given away."""
    is_hosts = any(host.page_at(link) for host in HOSTS.values())
    masks = [mask(token.encode()) for token in re.findall(r"[?&]token=([\w.-]{24,})", link) if is_hosts]
    return [item for item in findings if item.rule != "secret.credential" or item.found not in masks]


def apply_waivers(report: Report, project: Project, options: Options, *, whole: bool = True) -> Report:
    """Lifts what a signed release may show, and applies the waivers. Only a `whole` run can call a waiver unused."""
    findings = without_echoes(at_sources(list(dict.fromkeys((*project.findings, *report.findings)))))
    findings = [item for item in findings if not _credits_the_dataset(item, project)]
    findings = without_own(without_link_token(findings, project.release.url), project)
    findings = with_registry_sources(findings, project, generated_paths(project))
    idle: tuple[str, ...] = () if whole else ("",)
    if names_authors(project, options):
        # The private report quotes withheld content too, so it may not ship under any name.
        findings = [f for f in findings if not f.rule.startswith("identity.") or f.rule == "identity.private_report"]
        idle += ("identity.",)
    if options.without_data or options.credentialed:
        idle += ("restricted.",)
    sources = [
        (project.policy.waivers, project.places["policy"]),
        (project.identity.waivers, project.places["identity"]),
    ]
    return with_credited_sources_as_notes(replace(report, findings=waived(findings, sources, idle=idle)), project)
