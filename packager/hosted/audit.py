"""The gate on what a reviewer receives: the files, what the page tells, and what earlier revisions still hold."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from packager.core import layout
from packager.core.listing import listing
from packager.core.wording import counted, listed
from packager.export.addresses import remember_addresses
from packager.findings import Finding, Severity, UsageError, finding
from packager.gate.bundle import Gate, apply_waivers
from packager.gate.parts import leaks, text_findings
from packager.hosted.connection import Site, or_host_error, site_at
from packager.hosted.download import downloaded
from packager.hosts.clients.base import Client, Copy, HostedFile
from packager.hosts.clients.retries import HostError, retried
from packager.hosts.loaded import METADATA_FILES
from packager.manifest.checksums import InvalidManifest, read_manifest
from packager.manifest.unpack import OpenBundle, open_bundle
from packager.manifest.verify import DONE_BY_HOSTS
from packager.pipeline import open_gate
from packager.publish import staging_folder
from packager.report import Report
from packager.runtime.options import Options

_REMEDIES = {
    "owner": "Upload again from a new account with a neutral name and profile, and delete this copy.",
    "link": "Upload to an installation that does not point to you, and delete this copy.",
    "record": "Take it out of the record's metadata on the host's page.",
}
_OF_AN_EXPORT = (layout.CHECKLIST, layout.REVIEW_GUIDE, layout.GIT_ATTRIBUTES, *METADATA_FILES)


def audit_address(address: str, root: Path, host: str, endpoint: str, options: Options) -> Report:
    with open_gate(root, options) as gate, staging_folder(gate.project.private_folder()) as staging:
        project = gate.project
        site = site_at(address, host, endpoint, project.release.host)
        built = project.root / "release" / (project.release.name + "-camera-ready" * options.camera_ready)
        return apply_waivers(or_host_error(Audit(gate, site, address, staging, built).run), project, options)


@dataclass(frozen=True)
class Audit:
    gate: Gate
    site: Site
    address: str
    scratch: Path
    expected: Path
    """The bundle that the host should hold, if there is one."""
    sent: Path | None = None
    """What `upload` has just sent."""

    def run(self) -> Report:
        """Before waivers. A copy that a visitor cannot open is read with the author's login."""
        visitor = self.site.client(logged_in=False)
        try:
            return self._read(visitor)
        except HostError as error:
            if not error.is_closed:
                raise
        closed = finding("host.private", "(link)", "It does not open without a login.", remedy=visitor.TO_OPEN)
        try:
            if self.site.is_named:
                return Report((closed,)) + self._read(self.site.client(logged_in=True))
            how = "Name this installation as `--endpoint`, to audit it with your login."
        except UsageError as refused:
            how = f"To audit it with your login: {refused.findings[0].remedy}"
        except HostError as error:
            if not error.is_closed:
                raise
            how = "It does not open with your login either, so check the address."
        message = "It does not exist, or does not open without a login. Nothing was audited."
        return Report((replace(closed, message=message, remedy=f"{visitor.TO_OPEN} {how}", firm=True),))

    def _read(self, client: Client) -> Report:
        copy = retried(client, partial(client.visit, self.address))
        report = self._page(client, copy) + self._history(client, copy) + self._files(client, copy.files)
        if copy.is_gated:
            message = "Reviewers would have to ask for the files, and so show you who they are."
            report += Report((finding("host.gated", "(link)", message),))
        return report + Report(details={"address": self.address, "open": not client.logged_in and not copy.is_gated})

    def _downloaded(
        self, client: Client, files: Sequence[HostedFile], sent: Path | None = None
    ) -> AbstractContextManager[OpenBundle]:
        limits, progress = self.gate.project.policy.limits, self.gate.workers.progress
        return downloaded(client, files, self.scratch / "download", limits, progress, sent)

    def _files(self, client: Client, files: Sequence[HostedFile]) -> Report:
        with self._downloaded(client, files, self.sent) as download:
            archive = _bundle_zip(download.root)
            beside = [entry for entry in listing(download.root) if archive and Path(entry.file) != archive]
            extra = [finding("manifest.unlisted", entry.path, "It lies beside the bundle's zip.") for entry in beside]
            with open_bundle(archive or download.root, self.gate.project.policy.limits) as bundle:
                inspected = (self.gate.search(beside) if beside else Report()) + self.gate.inspect(bundle)
                findings = [*download.findings, *extra, *_after_hosting(inspected.findings), *self._stale(bundle.root)]
                if self.site.host.serves_by_id and not (archive or client.logged_in):
                    addresses = {file.path: client.address_of(file) for file in files}
                    remember_addresses(self.gate.project, bundle.root, addresses)
        remedy = "Run `packager upload` again, which leaves exactly the bundle's files there."
        mended = (replace(item, remedy=remedy) if item.rule.startswith("manifest.") else item for item in findings)
        return replace(inspected, findings=tuple(mended))

    def _stale(self, root: Path) -> Iterator[Finding]:
        with suppress(InvalidManifest):
            differing = set(read_manifest(root).files) ^ set(read_manifest(self.expected).files)
            if paths := sorted({entry.path for entry in differing}.difference(_OF_AN_EXPORT)):
                some = listed([f"`{path}`" for path in paths[:3]] + ["more"] * (len(paths) > 3))
                message = f"The hosted bundle is not the one that was {'sent' if self.sent else 'last built'}: {some}."
                severity = Severity.ERROR if self.sent else Severity.WARNING
                remedy = "Run `packager upload` again."
                yield finding("host.stale_bundle", layout.MANIFEST, message, remedy=remedy, severity=severity)

    def _page(self, client: Client, copy: Copy) -> Report:
        findings, shown = [], {**copy.shown, "link": self.site.hostname}
        if copy.owner_id:
            with suppress(UsageError, HostError):
                member = self.site.client(logged_in=self.site.is_named)
                # InvenioRDM takes a wrong token for a guest's, to whom no profile shows.
                if member.logged_in and retried(member, member.account):
                    shown["owner"] = retried(member, partial(member.profile_of, copy.owner_id))
            if shown.get("owner") is None and not self.gate.signed:
                message = "Whoever logs in may see the owner's profile, and no working login was there to read it."
                remedy = f"{client.LOGIN} For another installation, give `--endpoint` too."
                findings.append(finding("host.unread_owner", "(owner)", message, remedy=remedy))
        if copy.maybe_pushed and not self.gate.signed:
            message = (
                f"{counted(copy.maybe_pushed, 'commit')} may have been pushed with git. "
                "Only a clone shows the name and address that git then wrote."
            )
            remedy = "Clone the repository, and read `git log --all --format=fuller`."
            findings.append(finding("host.unread_owner", "(history)", message, remedy=remedy))
        for part, value in shown.items():
            remedy = _REMEDIES.get(part, client.TO_PURGE)
            for item in text_findings(self.gate, f"({part})", json.dumps(value, ensure_ascii=False, indent=1)):
                # An address that holds a declared term has a finding of its own.
                is_own = item.rule == "identity.address" and (part == "owner" or self._is_contact(item.match))
                findings.append(replace(item, remedy=remedy, severity=Severity.WARNING if is_own else item.severity))
        owner = list(dict.fromkeys(_texts(shown.get("owner"))))
        note = f"The page leads to: {', '.join(owner[:12])}. Make sure that none is known to be you."
        return Report(tuple(findings), notes=(note,) if owner and not self.gate.signed else ())

    def _is_contact(self, address: str) -> bool:
        return address.lower() == self.gate.project.release.contact.strip().lower()

    def _history(self, client: Client, copy: Copy) -> Report:
        seen = {_identity(file) for file in copy.files}
        findings = []
        for revision, files_of in copy.earlier.items():
            files = [file for file in retried(client, files_of) if _identity(file) not in seen]
            if not files:
                continue
            seen.update(map(_identity, files))
            with self._downloaded(client, files) as download:
                archive = _bundle_zip(download.root)
                found = self._leaks(download)
                if archive:
                    with open_bundle(archive, self.gate.project.policy.limits) as bundle:
                        found = [item for item in found if not _is_of_archive(item, archive)]
                        found += self._leaks(bundle)
            for item in found:
                place = ", ".join(filter(None, (f"in the earlier {revision}", item.location)))
                findings.append(replace(item, location=place, remedy=client.TO_PURGE))
        note = f"Read {counted(len(seen) - len(copy.files), 'other file')} in {counted(len(copy.earlier), 'revision')}."
        return Report(tuple(findings), notes=(note,) if copy.earlier else ())

    def _leaks(self, files: OpenBundle) -> list[Finding]:
        return [*files.findings, *leaks(self.gate, files.root)]


def _identity(file: HostedFile) -> tuple[str, str]:
    return file.path, file.checksum or file.handle


def _is_of_archive(item: Finding, archive: Path) -> bool:
    return item.path.startswith(f"{archive.name}!/") or (item.rule, item.path) == ("policy.not_included", archive.name)


def _bundle_zip(root: Path) -> Path | None:
    """A host with no folders holds the bundle as one zip."""
    for file in () if (root / layout.MANIFEST).exists() else sorted(root.glob("*.zip")):
        with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(file) as archive:
            if any(name.split("/", 1)[-1] == layout.MANIFEST for name in archive.namelist()):
                return file
    return None


def _after_hosting(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Lines that a host adds to .gitattributes were searched like any others."""
    return (item for item in findings if (item.rule, item.path) not in DONE_BY_HOSTS)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
