"""The order of an export: gate the bundle, write, search what was written, and only then move it into place."""

import json
import re
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from packager.core import layout
from packager.core.listing import listing
from packager.core.wording import counted, listed, sized
from packager.describe.croissant.heading import license_of
from packager.export import physionet
from packager.export.destination import Destination, zip_folder
from packager.export.for_host import write_for_host
from packager.export.job import Job, files_in
from packager.export.openreview import submission_downloads, write_submission
from packager.export.request import TARGETS_OF_OPTION, Request
from packager.findings import Finding, Severity, usage_error
from packager.gate.bundle import Gate, apply_waivers, without_link_token
from packager.gate.parts import text_findings
from packager.hosts.limits import archive_findings, sample_findings
from packager.hosts.loaded import HOSTS
from packager.manifest.archive import write_zip
from packager.manifest.checksums import read_manifest
from packager.manifest.unpack import OpenBundle, open_bundle
from packager.pipeline import open_gate
from packager.publish import staging_folder
from packager.report import Report
from packager.runtime.options import Options

_NOTHING = Report(notes=("Nothing was written.",))
# The name under which each is searched, and so the one that waivers see.
_SINGLE_FILES = {"zip": "bundle.zip", "openreview": layout.CROISSANT}


def export_bundle(bundle: Path, root: Path, request: Request, options: Options) -> Report:
    _require_fitting_options(request)
    _require_fitting_readers(request, options)
    request = replace(request, out=request.out.resolve())
    target, out = request.target, request.out
    outputs = [out, zip_folder(out)] if target in HOSTS and HOSTS[target].takes_zips else [out]
    with open_gate(root, options, bundle, *outputs) as gate, staging_folder(gate.project.private_folder()) as staging:
        project = gate.project
        is_sealed = target not in (*_SINGLE_FILES, "physionet")
        destinations = [
            Destination(path, is_sealed, target not in _SINGLE_FILES, project, options.cores) for path in outputs
        ]
        for destination in destinations:
            destination.require_free(bundle.resolve())
        with open_bundle(bundle, project.policy.limits) as opened:
            if target == "openreview":
                # An address that cannot work should stop the run before the gate, not after it.
                submission_downloads(request, project, opened)
            inspected = gate.inspect(opened)
            if not (verdict := apply_waivers(inspected, project, options)).ok:
                return verdict + _NOTHING
            report, job = write_export(request, gate, opened, inspected, staging)
        if not report.ok:
            return Report(report.findings, report.coverage) + _NOTHING
        staged = (job.staged, job.staged_zips)[: len(outputs)]
        notes = tuple(_wrote(path, final) for path, final in zip(staged, outputs, strict=True))
        for destination, path in zip(destinations, staged, strict=True):
            destination.receive(path)
    return Report(notes=notes, details={"export": str(out), "target": target}) + report


def write_export(
    request: Request, gate: Gate, bundle: OpenBundle, inspected: Report, staging: Path
) -> tuple[Report, Job]:
    """Writes a bundle that has passed into `staging`, and searches what was written."""
    staged = staging / _SINGLE_FILES.get(request.target, "bundle")
    job = Job(request, gate, bundle, read_manifest(bundle.root), staged, staging / "zips")
    written = Report((*inspected.findings, *_doubts(job)), gated=inspected.gated) + _write(job)
    searched = _search(job) if staged.exists() else Report()
    return apply_waivers(written + searched, gate.project, gate.options), job


def _require_fitting_options(request: Request) -> None:
    for option in fields(request):
        targets = TARGETS_OF_OPTION.get(option.name, (request.target,))
        if request.target not in targets and getattr(request, option.name) != option.default:
            message = f"`--{option.name.replace('_', '-')}` is for {listed(targets)}, and not for {request.target}."
            raise usage_error("usage.option", "", message)


def _require_fitting_readers(request: Request, options: Options) -> None:
    """Without the option, the gate refuses a credentialed bundle."""
    if options.credentialed and request.target != "physionet" and not (request.target == "zip" and request.any_size):
        message = f"A credentialed bundle holds restricted data, and `{request.target}` is for everyone."
        remedy = "Export it `--to physionet`, or `--to zip --any-size` to hand it over yourself."
        raise usage_error("usage.option", "", message, remedy=remedy)
    if request.target == "physionet" and not options.credentialed:
        remedy = "Build and export with `--credentialed ASSET`."
        raise usage_error("usage.option", "", "`physionet` takes a credentialed bundle.", remedy=remedy)


def _built_document(job: Job) -> Any:
    return json.loads((job.bundle.root / layout.CROISSANT).read_bytes())


def _stale(job: Job) -> Iterator[Finding]:
    """A host's metadata and a sample's card are written from release.yaml, which may have changed since the build."""
    release, document = job.project.release, _built_document(job)
    for key, built, now in (
        ("version", job.manifest.version, release.version),
        ("license", document.get("license"), license_of(job.project)),
    ):
        if built != now:
            message = f"The bundle was built with the {key} `{built}`, and release.yaml now gives `{now}`."
            yield job.project.places["release"].fault("host.stale_bundle", (key,), message)


def _doubts(job: Job) -> Iterator[Finding]:
    release, request = job.project.release, job.request
    fault = partial(job.project.places["release"].fault, severity=Severity.WARNING)
    if request.target == "openreview" and (built := _built_document(job).get("url")) != release.url:
        message = f"The bundle was built with the url `{built}`, and release.yaml now gives `{release.url}`."
        yield fault("host.stale_bundle", ("url",), message)
    goes_to = f"{request.account or release.account} {release.url}"
    if job.gate.options.camera_ready and request.target in HOSTS and re.search(r"(?i)\banon", goes_to):
        message = "This bundle names its authors, and its `url` or `account` still looks like the anonymous one."
        remedy = "If the review is not over, give the final `url` and `account`, and build with `--camera-ready` again."
        yield replace(fault("host.address", ("url",), message), remedy=remedy)


def _write(job: Job) -> Report:
    target = job.request.target
    if target not in _SINGLE_FILES and (stale := tuple(_stale(job))):
        return Report(stale)
    if target == "physionet":
        return physionet.write_for_physionet(job)
    if target == "sample":
        from packager.export.sample.bundle import write_sample

        return write_sample(job)
    write = {"zip": _write_zip, "openreview": write_submission}.get(target, write_for_host)
    return write(job) + Report(tuple(sample_findings(job.venue, sum(entry.size for entry in job.manifest.files))))


def _write_zip(job: Job) -> Report:
    write_zip(job.staged, files_in(job.bundle.root))
    venue = None if job.request.any_size else job.venue
    return Report(tuple(archive_findings(venue, job.request.out.name, job.staged.stat().st_size)))


def _search(job: Job) -> Report:
    """Everything that was written, and what the upload shows beside it: the account, and a single file's name."""
    request = job.request
    searched = job.gate.search(listing(job.staged))
    findings = list(_unzipped(searched) if request.target == "zip" else searched.findings)
    if request.target == "physionet":
        inside = rf"^({physionet.PACKED}!/)?{physionet.FOLDER}/"
        findings = [replace(item, path=re.sub(inside, "", item.path)) for item in findings]
    if job.staged_zips.exists():
        findings += _unzipped(job.gate.search(listing(job.staged_zips)))
    shown = {"--out": request.out.name if job.staged.is_file() else ""}
    if request.target in HOSTS and HOSTS[request.target].shows_account:
        shown = {"--account": request.account or job.project.release.account}
    findings += (item for option, text in shown.items() if text for item in text_findings(job.gate, option, text))
    contact = request.contact or job.project.release.contact
    return Report(
        tuple(_with_contact(item, contact) for item in without_link_token(findings, request.base_url)),
        searched.coverage,
    )


def _unzipped(searched: Report) -> Iterator[Finding]:
    """Under the paths of the bundle, so that its waivers hold."""
    return (replace(item, path=re.sub(r"^[^/]+!/(?=.)", "", item.path)) for item in searched.findings)


def _with_contact(item: Finding, contact: str) -> Finding:
    """The contact is meant to be there. One that holds a declared term has a finding of its own, which stands."""
    is_shown = any(host.shows_contact and item.path == host.metadata_file for host in HOSTS.values())
    if is_shown and (item.rule, item.match.lower()) == ("identity.address", contact.strip().lower()):
        return replace(item, severity=Severity.WARNING, remedy="Make sure that this contact does not lead to you.")
    return item


def _wrote(staged: Path, final: Path) -> str:
    files = files_in(staged)
    count = f"{counted(len(files), 'file')}, " if staged.is_dir() else ""
    return f"Wrote {final}: {count}{sized(sum(entry.size for entry in files))}."
