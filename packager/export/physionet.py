"""A credentialed bundle as PhysioNet takes it: in a subfolder, since PhysioNet overwrites a seal at the top."""

import re
import textwrap
from collections.abc import Iterator

from packager.catalog.rai_properties import PROPERTIES
from packager.catalog.sources import sources_with
from packager.core import layout, markdown
from packager.core.listing import Listed
from packager.core.templating import render
from packager.core.wording import counted
from packager.describe.croissant.heading import creators
from packager.describe.documents import notice
from packager.describe.rai import answers
from packager.export.job import Job, copy_files, files_in
from packager.findings import Finding, Severity, finding
from packager.hosts import physionet
from packager.hosts.limits import host_findings
from packager.hosts.upload import REGISTRY
from packager.manifest.archive import write_zip
from packager.manifest.checksums import seal
from packager.manifest.verify import SEAL
from packager.registry.release import Release
from packager.report import Report

FOLDER = "bundle"
PACKED = "unpack-here.zip"
_TEXT = "PROJECT_TEXT.md"
# They serve git and the Hub alone, and no name may start with a dot.
_DROPPED = (layout.GIT_ATTRIBUTES, layout.LOADER_CARD)


def write_for_physionet(job: Job) -> Report:
    root, release = job.staged / FOLDER, job.project.release
    kept = [entry for entry in files_in(job.bundle.root) if entry.path not in (*SEAL, *_DROPPED)]
    # A new name would break the Croissant file and the tables that name the file, so it travels in a zip.
    odd = [entry for entry in kept if not all(map(physionet.NAME.fullmatch, entry.path.split("/")))]
    copy_files(set(kept).difference(odd), root)
    if odd:
        write_zip(job.staged / PACKED, [Listed(f"{FOLDER}/{entry.path}", *entry[1:]) for entry in odd])
    sealed = [entry for entry in job.manifest.files if entry.path not in _DROPPED]
    seal(root, job.manifest.name, job.manifest.version, sealed)

    asset = job.project.credentialed
    assert asset
    known = sources_with(job.project.restricted_assets.sources)
    parents = [known[name] for name in (asset.source, *known[asset.source].ids_of)] if asset.source else []
    description = " ".join(re.sub(r"\s*\(?https?://[^\s)]+\)?", "", release.description).split())
    attribute_of = {entry.heading: entry.attribute for entry in PROPERTIES}
    values = {
        "release": release,
        "asset": asset,
        "notice": notice(asset),
        "parents": parents,
        "abstract": " ".join(description.split()[: physionet.ABSTRACT_WORDS]),
        "summary": textwrap.shorten(description, physionet.SUMMARY_LETTERS, placeholder=" ..."),
        "answers": {attribute_of[heading]: text for heading, text in answers(job.project)},
        "authors": creators(job.project) if job.gate.signed else (),
        "folder": FOLDER,
        "packed": PACKED if odd else "",
    }
    filters = {name: getattr(markdown, name) for name in ("line", "sentence", "paragraphs")}
    for name in (layout.CARD, _TEXT):
        (job.staged / name).write_bytes(render(f"physionet/{name}.j2", filters, values).encode())
    findings = [
        *host_findings(physionet.HOST, sealed),
        *_form_findings(release, any("MIMIC" in p.name for p in parents)),
    ]
    if odd:
        message = f"PhysioNet refuses the names of {counted(len(odd), 'file')}, so {PACKED} holds them."
        remedy = "To have them shown there, name them with letters, digits and _ . - alone, and build again."
        findings.append(finding("host.file_name", odd[0].path, message, remedy=remedy, severity=Severity.WARNING))
    return Report(
        tuple(findings), notes=(f"Fill in PhysioNet's form from {_TEXT}, and upload all else in the folder.",)
    )


def _form_findings(release: Release, is_from_mimic: bool) -> Iterator[Finding]:
    title = " ".join(release.title.split())
    problems = (
        (not physionet.TITLE.fullmatch(title), "a title of up to 200 letters, digits, spaces and , - ' * ? : / ( ) ."),
        (not physionet.VERSION.fullmatch(release.version), "a version of numbers and dots, such as 1.0.0"),
        (len(release.description.split()) > physionet.ABSTRACT_WORDS, "an abstract of 250 words, so the draft is cut"),
        (is_from_mimic and "MIMIC" in title.upper() and "Ext" not in title, "`Ext` in a title that uses MIMIC's name"),
    )
    for is_wrong, wanted in problems:
        if is_wrong:
            remedy = "Change it in release.yaml and build again, or in the form."
            yield finding(
                "host.name", REGISTRY, f"PhysioNet asks for {wanted}.", remedy=remedy, severity=Severity.WARNING
            )
