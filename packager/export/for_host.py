"""A folder for a host: the whole bundle, with the host's metadata, checklist and large-file rules sealed into it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields
from dataclasses import replace as replace_field
from pathlib import Path

from msgspec.structs import replace

from packager.core import layout, markdown
from packager.core.hashing import entry_of
from packager.core.listing import Listed
from packager.core.templating import render, reviewer_script
from packager.describe.croissant.heading import creators
from packager.describe.documents.attributes import git_attributes
from packager.export.destination import zip_folder
from packager.export.job import Job, copy_files, files_in
from packager.export.sample.card import sample_release
from packager.findings import Finding, Severity, finding
from packager.hosts.base import Host
from packager.hosts.limits import host_findings
from packager.hosts.loaded import HOSTS
from packager.hosts.upload import REGISTRY, Described, Upload
from packager.manifest.archive import write_zip
from packager.manifest.checksums import seal
from packager.registry.release import Creator, Release
from packager.report import Report


def write_for_host(job: Job) -> Report:
    host, root = HOSTS[job.request.target], job.staged
    assert host.form
    release = _release(job)
    kept = [entry for entry in files_in(job.bundle.root) if entry.path not in (layout.MANIFEST, layout.CHECKSUMS)]
    if any(entry.path == host.metadata_file for entry in kept):
        message = f"The bundle already holds a file of the name that {host.name}'s metadata takes."
        remedy = "Export the bundle that `packager build` wrote. If the file is your own, exclude or rename it."
        return Report((finding("host.file_name", host.metadata_file, message, remedy=remedy),))
    copy_files(kept, root)
    if changed := sorted({entry.path for entry in set(job.digests(root)) ^ set(job.manifest.files)}):
        return Report((finding("manifest.changed", changed[0], "It changed after the gate had read it."),))
    _write_documents(job, host)

    # The commands name the zips, and the zips hold the metadata: so the payload alone decides their number.
    # To a host that unpacks zips, an upload sends only those files that it lacks.
    is_zipped = host.takes_zips and not (job.request.is_upload and host.zip_files)
    parts = list(batches(files_in(root), host)) if is_zipped else []
    zips = [f"{release.name}{f'-{number}' if parts[1:] else ''}.zip" for number in range(1, len(parts) + 1)]
    upload = upload_for(job, [zip_folder(job.request.out) / name for name in zips])
    form = host.form(upload)
    if host.metadata_file:
        # ASCII, since Kaggle's client reads it in the system's own encoding.
        (root / host.metadata_file).write_bytes(json.dumps(form.metadata, indent=2).encode() + b"\n")
    if not upload.page and "doi.org/" not in release.url:
        message = f"`url` is no page of {host.name}, so croissant.json sends its readers elsewhere."
        upload.findings.append(finding("host.address", REGISTRY, message))

    files = job.digests(root)
    # The smoke test of an earlier release wants every file in the list.
    may_skip = host.edits_attributes and entry_of(layout.SMOKE_TEST, reviewer_script("smoke_test.py")) in files
    seal(root, job.manifest.name, job.manifest.version, files, unsummed=layout.GIT_ATTRIBUTES if may_skip else "")
    files += [entry for name in (layout.MANIFEST, layout.CHECKSUMS) for entry in job.digests(root / name)]
    if parts:
        _write_zips(job, dict(zip(zips, parts, strict=True)))
    if job.request.is_upload:
        told = (_as_error(item) if item.rule == "host.placeholder" else item for item in upload.findings)
        return Report((*told, *host_findings(host, files)))
    return Report(
        (*upload.findings, *host_findings(host, files)),
        notes=(f"{form.before}, then upload with:", *(f"  {command}" for command in form.commands)),
        details={"commands": list(form.commands)},
    )


def _as_error(placeholder: Finding) -> Finding:
    message = placeholder.message.partition(" `")[0]
    return replace_field(placeholder, severity=Severity.ERROR, message=message)


def upload_for(job: Job, zip_files: Sequence[Path] = ()) -> Upload:
    people = creators(job.project) if job.gate.signed else ()
    return upload_of(HOSTS[job.request.target], _release(job), people, job.request.out, zip_files)


def upload_of(
    host: Host, release: Release, people: Sequence[Creator], folder: Path, zip_files: Sequence[Path]
) -> Upload:
    told = {field.name: getattr(release, field.name) for field in fields(Described)}
    told["creators"] = [(person.name, person.affiliation) for person in people] or [("Anonymous", "")]
    return Upload(host.name, host.page_at(release.url), Described(**told), folder, zip_files)


def _release(job: Job) -> Release:
    release, request = job.project.release, job.request
    if (job.bundle.root / layout.SAMPLE_METHOD).is_file():
        # A sample must not be uploaded over the dataset that it was drawn from.
        release = sample_release(release, "This is a sample of that dataset. README.md says how it was drawn.")
        page = HOSTS[request.target].page_at(release.url)
        if page and "name" in page.groupdict():
            release = replace(release, url=release.url[: page.start("name")] + release.name)
    return replace(release, account=request.account or release.account, contact=request.contact or release.contact)


def _write_documents(job: Job, host: Host) -> None:
    values = {"release": job.project.release, "host": host, "venue": job.venue, "signed": job.gate.signed}
    checklist = render(f"documents/{layout.CHECKLIST}.j2", {"line": markdown.line}, values)
    (job.staged / layout.CHECKLIST).write_bytes(checklist.encode())
    (job.staged / layout.GIT_ATTRIBUTES).write_bytes(git_attributes(job.manifest.files, host.large_file_bytes))
    if host.for_reviewers:
        with (job.staged / layout.REVIEW_GUIDE).open("ab") as guide:
            guide.write(f"\n## Downloading from {host.name}\n\n{host.for_reviewers}\n".encode())


def batches(files: Sequence[Listed], host: Host) -> Iterator[list[Listed]]:
    """Each leaves room for the three files that are written later: the metadata and the seal."""
    batch: list[Listed] = []
    size = 0
    for entry in files:
        is_full = host.zip_files and len(batch) + 3 >= host.zip_files
        if batch and (is_full or (host.zip_bytes and size + entry.size > host.zip_bytes)):
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += entry.size
    yield batch


def _write_zips(job: Job, parts: dict[str, list[Listed]]) -> None:
    allotted = {entry.path for batch in parts.values() for entry in batch}
    later = [entry for entry in files_in(job.staged) if entry.path not in allotted]
    job.staged_zips.mkdir()
    for number, (name, batch) in enumerate(parts.items()):
        write_zip(job.staged_zips / name, batch if number else batch + later)
    seal(job.staged_zips, job.manifest.name, job.manifest.version, job.digests(job.staged_zips))
