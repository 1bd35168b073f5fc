"""The one module that knows the order: load, plan, stage, describe, seal, gate, publish."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from packager.anonymize.renames import with_anonymous_paths
from packager.benchmark import reserved_paths
from packager.core import layout
from packager.core.listing import listing
from packager.core.wording import counted, listed, sized
from packager.describe.bundle import describe_bundle
from packager.findings import Severity, UsageError, finding, has_errors
from packager.fix.remedies import with_remedies
from packager.gate.bundle import Gate, apply_waivers, names_authors, warm_up_search
from packager.gate.detectors import load_built_in_rules
from packager.gate.scanner import read_options
from packager.last_build import LastBuild
from packager.manifest.checksums import Manifest, seal
from packager.manifest.unpack import OpenBundle, open_bundle
from packager.plan import Action, Plan, make_plan
from packager.plan.drift import changed_since
from packager.publish import (
    own_bundle,
    publish,
    require_folder_of_its_own,
    require_not_public,
    require_separate,
    require_untouched,
    staging_folder,
)
from packager.registry.credentialed import for_credentialed, require_asset
from packager.registry.load import load_project
from packager.registry.project import Project
from packager.report import Report
from packager.runtime.cache import Cache, open_cache
from packager.runtime.options import Options
from packager.runtime.workers import Workers
from packager.sanitize import Repair
from packager.stage import Staged, stage_payload
from packager.stage.damage import damage_findings
from packager.stage.earlier import EarlierBundle
from packager.stage.following import followed_plan
from packager.stage.summary import plan_details
from packager.withheld import Traces, shared_scan, trace, tracer
from packager.withheld.emptied import lost_assets

_NOT_GATED = "The rules have faults, so the gate has not run yet; it may find more."


@dataclass(frozen=True)
class StagedBundle:
    """A sealed bundle that the gate has not seen."""

    root: Path
    plan: Plan
    staged: Staged
    manifest: Manifest
    traces: Traces


def build_bundle(root: Path, out: Path | None, options: Options) -> Report:
    project = _loaded(root, options)
    suffix = "-camera-ready" if options.camera_ready else ""
    usual = (project.root / "release" / (project.release.name + suffix)).resolve()
    if options.credentialed:
        out = out.resolve() if out else usual.with_name(f"{usual.name}-credentialed-{options.credentialed}")
        require_not_public(out, project)
    out = out.resolve() if out else usual
    require_separate(out, project)
    if options.camera_ready:
        require_folder_of_its_own(out, project)
    lost = tuple(lost_assets(project, out, usual))
    if has_errors(lost):
        raise UsageError(lost)
    report = Report(lost) + _built(project, out, options)
    if report.ok and not (report.gated and (out / layout.CHECKSUMS).is_file()):
        return report + Report((finding("run.unfinished", "", "No bundle was checked and written."),))
    return report


def _built(project: Project, out: Path, options: Options) -> Report:
    with (
        staging_folder(project.private_folder()) as staging,
        _cache(project, options) as cache,
        options.workers(project.policy.limits) as workers,
    ):
        if project.identity.anonymize:  # Planning compiles the names here, and staging will need them there.
            warm_up_search(project, options, workers)
        else:
            workers.warm_up(load_built_in_rules)
        previous = own_bundle(out)
        with workers.in_background(partial(cache.hash_ahead, previous, workers)) as hashed:
            project, plan = _planned(project, options, workers, cache, out)
            hashed()
        require_untouched(out, options.cores, previous, cache.recent)
        last = LastBuild(cache, project, plan, out, previous, options)
        if unchanged := last.outcome(tracer(project, plan, workers, cache), workers):
            return unchanged[0] + _decisions(plan, unchanged[1])
        earlier = EarlierBundle(plan, out, previous, last.origins(), staging, cache.recent)
        cache.take_over = earlier.take_over
        report, built = assemble(project, plan, staging, options, workers, cache, earlier if options.cache else None)
        if built is None:
            return with_remedies(apply_waivers(report, project, options, whole=False), project, plan)
        report += Report(tuple(built.traces.copy_findings(_source_digests(built.staged))))
        gated = Gate(project, built.traces, options, workers, cache).inspect(OpenBundle(staging))
        report = apply_waivers(_without_repeats(report, gated) + gated, project, options)
        if report.ok:
            report += Report(tuple(changed_since(plan)))
        if not report.ok:
            return with_remedies(report, project, plan) + _decisions(plan, built.staged)
        report += Report(notes=tuple(_account(built, out)), details={"bundle": str(out)})
        if not workers.losses:
            last.keep(report, built.staged, built.traces, staging)
        publish(staging, out, options.cores, earlier.listing())
    return report + _decisions(plan, built.staged)


def assemble(
    project: Project,
    plan: Plan,
    staging: Path,
    options: Options,
    workers: Workers,
    cache: Cache,
    earlier: EarlierBundle | None = None,
) -> tuple[Report, StagedBundle | None]:
    """Stages, traces, describes and seals. It goes on past any fault that leaves the later steps meaningful."""
    with shared_scan(project) as shared, ExitStack() as stack:
        staged = stage_payload(project, _without_faulty(plan), staging, workers, cache, shared, earlier)
        report = Report((*plan.findings, *staged.findings))
        rule_faults = [item for item in plan.findings if item.path.startswith("registries/")]
        if has_errors((*rule_faults, *staged.findings)):
            stopping = {item for item in (*rule_faults, *staged.findings) if item.severity is Severity.ERROR}
            firm = tuple(replace(item, firm=True) if item in stopping else item for item in report.findings)
            return Report(firm, notes=(_NOT_GATED,)) + _decisions(plan, staged), None
        warm_up_search(project, options, workers)
        # Tracing reads the source alone, so it need not wait for the description.
        traces = stack.enter_context(workers.in_background(tracer(project, plan, workers, cache, shared)))
        files, findings = describe_bundle(
            project, plan, staged, staging, names_authors(project, options), workers, cache
        )
        manifest = seal(staging, project.release.name, project.release.version, files)
        return report + Report((*findings, *damage_findings(staged))), StagedBundle(
            staging, plan, staged, manifest, traces()
        )


def check_bundle(bundle: Path, root: Path, options: Options) -> Report:
    with open_gate(root, options, bundle) as gate, open_bundle(bundle, gate.project.policy.limits) as opened:
        return apply_waivers(gate.inspect(opened), gate.project, options)


@contextmanager
def open_gate(root: Path, options: Options, *outside_source: Path) -> Iterator[Gate]:
    """The project's gate, for bundles made earlier or elsewhere. `outside_source` are never taken for source files."""
    with (
        _loaded(root, options).with_scratch() as project,
        _cache(project, options) as cache,
        options.workers(project.policy.limits) as workers,
    ):
        project, plan = _planned(project, options, workers, cache, *outside_source)
        traces = trace(project, plan, workers, without_data=options.without_data, cache=cache)
        unlisted = [item for item in plan.findings if item.rule == "run.io" and item.path.endswith("/")]
        yield Gate(replace(project, findings=(*project.findings, *unlisted)), traces, options, workers, cache)


def emit_croissant(root: Path, host_file: Path | None, options: Options) -> Report:
    """The metadata alone, under `details["croissant"]`, if it passes its own part of the gate."""
    project = _loaded(root, options)
    with staging_folder(project.private_folder()) as staging, options.workers(project.policy.limits) as workers:
        file = staging / layout.CROISSANT
        if host_file:
            from packager.core.generated import json_bytes
            from packager.describe.complete import complete_host_file

            document, findings = complete_host_file(project, host_file)
            file.write_bytes(json_bytes(document))
            told = f"In the findings, `{layout.CROISSANT}` is {host_file.name} with the project's answers added."
            project, plan = followed_plan(project, make_plan, workers)
            traces, report = trace(project, plan, workers), Report(tuple(findings), notes=(told,))
        else:
            project, plan = _planned(project, options, workers, Cache())
            report, built = assemble(project, plan, staging, options, workers, Cache())
            if built is None:
                return apply_waivers(report, project, options, whole=False)
            traces, report = built.traces, Report(report.findings)
        gate = Gate(project, traces, options, workers)
        report += Report(tuple(gate.traces.findings)) + gate.search(listing(file)) + gate.validate(staging)
        report = apply_waivers(report, project, options, whole=False)
        return report + Report(details={"croissant": msgspec.json.decode(file.read_bytes())} if report.ok else {})


def _planned(
    project: Project, options: Options, workers: Workers, cache: Cache, *outputs: Path
) -> tuple[Project, Plan]:
    planner = partial(make_plan, reserved=reserved_paths(project), outputs=outputs)
    project, plan = followed_plan(project, planner, workers, cache)
    # What follows from the asset's rows, be it their files or another asset's rows, stays withheld.
    if options.credentialed:
        of_following = plan.findings[len(planner(project).findings) :]
        project = for_credentialed(project, options.credentialed)
        plan = planner(project)
        plan = replace(plan, findings=(*plan.findings, *of_following))
    return with_anonymous_paths(project, plan)


def _decisions(plan: Plan, staged: Staged) -> Report:
    """An entry for every file of the source, so it is made after the steps that need the memory."""
    renames = (Repair(entry.path, f"renamed from {entry.renamed_from}") for entry in plan.files if entry.renamed_from)
    repairs = [{"path": item.path, "what": item.what, "diff": item.diff} for item in (*renames, *staged.repairs)]
    return Report(details=plan_details(plan, staged.table_stats) | {"repairs": repairs})


def _account(built: StagedBundle, out: Path) -> Iterator[str]:
    files, tables = built.manifest.files, built.staged.table_stats
    if built.plan.withheld or tables:
        rows, columns = sum(table.withheld for table in tables), sum(len(table.columns) for table in tables)
        amounts = [counted(len(built.plan.withheld), "file"), counted(rows, "row"), counted(columns, "column")]
        yield f"Withheld {listed(amounts)}."
    if repaired := {repair.path for repair in built.staged.repairs}:
        yield f"Repaired {counted(len(repaired), 'staged file')}; see .packager/report.json or `--report`."
    seal_size = sum((built.root / name).stat().st_size for name in (layout.MANIFEST, layout.CHECKSUMS))
    yield f"Wrote {out}: {counted(len(files) + 2, 'file')}, {sized(seal_size + sum(entry.size for entry in files))}."
    if asset := layout.credentialed_asset(built.root):
        yield f"It holds restricted data of `{asset}`. Keep it out of git, and off every public host."
    yield f"Follow its {layout.CHECKLIST} to upload it."


def _loaded(root: Path, options: Options) -> Project:
    project = load_project(root)
    if options.credentialed:
        require_asset(project, options.credentialed)
    # An absent extra should stop the run before the work, not after it.
    read_options(project.policy.limits, ocr=options.ocr or project.policy.ocr)
    if names_authors(project, options):
        return replace(project, identity=msgspec.structs.replace(project.identity, replacements=(), anonymize=False))
    return project


def _cache(project: Project, options: Options) -> AbstractContextManager[Cache]:
    return open_cache(project.private_folder, lasting=options.cache, scheduler=options.scheduler, jobs=options.cores)


def _source_digests(staged: Staged) -> dict[str, str]:
    """The gate cannot know a copy of a withheld file by its bytes once staging has changed them."""
    members = {repair.path: repair.original for repair in staged.repairs if repair.original}
    return members | dict(staged.source_digests)


def _without_repeats(earlier: Report, gated: Report) -> Report:
    """Where an earlier step and the gate saw the same thing in a file, the gate's words stand."""
    known = {(item.rule, item.path, item.severity) for item in gated.findings}
    return replace(earlier, findings=tuple(f for f in earlier.findings if (f.rule, f.path, f.severity) not in known))


def _without_faulty(plan: Plan) -> Plan:
    """A file that the plan refused may not even be writable under its name."""
    faulty = {item.path for item in plan.findings if item.severity is Severity.ERROR}
    files = (
        replace(entry, action=Action.EXCLUDE) if entry.ships and entry.path in faulty else entry for entry in plan.files
    )
    return Plan(tuple(files)) if faulty else plan
