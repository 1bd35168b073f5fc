"""The order of an upload: gate, ask who is logged in, export, compare with the host, send, audit."""

import zipfile
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import msgspec

from packager.core import layout
from packager.core.listing import Listed
from packager.core.wording import counted, sized
from packager.export.for_host import batches, upload_for
from packager.export.job import Job, files_in
from packager.export.request import Request
from packager.export.run import write_export
from packager.findings import Severity, finding, usage_error
from packager.gate.bundle import Gate, apply_waivers
from packager.gate.parts import text_findings
from packager.hosted.audit import Audit
from packager.hosted.connection import Site, holds, or_host_error, site_of
from packager.hosted.receipts import Receipt, Receipts
from packager.hosts.clients.base import Account, Changes, Client, HostedFile
from packager.hosts.clients.retries import retried
from packager.manifest.archive import write_zip
from packager.manifest.checksums import GENERATOR, Manifest
from packager.manifest.unpack import open_bundle
from packager.manifest.verify import SEAL
from packager.pipeline import open_gate
from packager.publish import staging_folder
from packager.report import Report
from packager.runtime.options import Options

Confirm = Callable[[Sequence[str]], bool]
"""Shows what would be deleted, and answers whether it may be."""

_NOTHING = Report(notes=("Nothing was sent.",))
_HISTORY = "(all earlier versions)"
_ANONYMOUS = "(the anonymous bundle: whoever has its link will see the authors' names)"


@dataclass(frozen=True)
class Sending:
    host: str
    endpoint: str = ""
    account: str = ""
    contact: str = ""
    dry_run: bool = False


def upload_bundle(bundle: Path, root: Path, sending: Sending, confirm: Confirm, options: Options) -> Report:
    site = site_of(sending.host, sending.endpoint)
    with (
        open_gate(root, options, bundle) as gate,
        staging_folder(gate.project.private_folder()) as staging,
        open_bundle(bundle, gate.project.policy.limits) as opened,
    ):
        project = gate.project
        inspected = gate.inspect(opened)
        if not (verdict := apply_waivers(inspected, project, options)).ok:
            return verdict + _NOTHING

        def past_the_gate() -> Report:
            client = site.client(logged_in=True)
            account = retried(client, client.account)
            named = sending.account or project.release.account
            page = site.host.page_at(project.release.url)
            owner = named or ("" if page and "account" in page.groupdict() else account.name)
            request = Request(sending.host, staging, account=owner, contact=sending.contact, is_upload=True)
            report, job = write_export(request, gate, opened, inspected + _account(gate, site, account), staging)
            if not report.ok:
                return Report(report.findings, report.coverage) + _NOTHING
            return _Transfer(job, site, client, account, Report(report.findings, gated=report.gated)).run(
                sending, confirm
            )

        return or_host_error(past_the_gate)


def _account(gate: Gate, site: Site, account: Account) -> Report:
    """Any account has an address, so only one that holds a declared term counts."""
    found = text_findings(gate, "(account)", "\n".join(filter(None, (account.name, *account.profile, site.hostname))))
    remedy = "Use an account, organization, collection and installation whose names say nothing of the authors."
    kept = (item for item in found if item.rule != "identity.address")
    return Report(tuple(replace(item, message=f"The token's account: {item.message}", remedy=remedy) for item in kept))


@dataclass
class _Transfer:
    job: Job
    site: Site
    client: Client
    account: Account
    exported: Report
    _left: list[str] = field(default_factory=list)
    """The files that the host lacked when it was last asked."""

    def __post_init__(self) -> None:
        job = self.job
        self.upload = upload_for(job)
        self.receipts = Receipts(job.project, f"{self.site.endpoint} {self.account.name} {job.manifest.name}")
        self.is_zipped = job.staged_zips.exists()
        # Kaggle's client resumes a file by its path, so that is the same in every run.
        self.folder = (job.staged_zips if self.is_zipped else job.staged).rename(job.staged.parents[2] / "sending")
        self.bundle = job.staged if self.is_zipped else self.folder
        host = self.site.host
        unsent = SEAL if self.is_zipped else (host.metadata_file,) if host.keeps_metadata else ()
        self.files = {entry.path: entry for entry in files_in(self.folder) if entry.path not in unsent}

    def run(self, sending: Sending, confirm: Confirm) -> Report:
        client, receipt = self.client, self.receipts.read()
        record = retried(client, partial(client.find, self.upload, receipt.record))
        hosted = retried(client, partial(client.files, record)) if record else []
        receipt = receipt if receipt.record == record else Receipt()
        send, drop, lost = self._compared(record, hosted, is_unfinished=receipt.sending)
        is_first = record and all(file.path == layout.GIT_ATTRIBUTES for file in hosted)
        if is_first and retried(client, partial(client.is_public, record)):
            message = "It is public, so a first upload would publish the bundle. It was left untouched."
            raise usage_error("host.occupied", record, message, remedy="Make it private, or delete it.")
        is_named = self.job.gate.options.camera_ready
        if is_named and not receipt.camera_ready and any(file.path != layout.GIT_ATTRIBUTES for file in drop):
            lost.append(_ANONYMOUS)
        size = sum(self.files[path].size for path in send)
        plan = f"{counted(len(send), 'file')} ({sized(size)}) to {self.site.host.name} as `{self.account.name}`"
        details = {"record": record, "send": send, "delete": lost}
        if sending.dry_run:
            notes = (f"Would send {plan}.", *(f"Would delete {path}" for path in lost), "Nothing was sent.")
            return self.exported + Report(notes=notes, details=details)
        if lost and not confirm(lost):
            message = "The upload would delete from the host, and that was not confirmed."
            unconfirmed = finding("usage.option", "", message, remedy="Give `--yes` to delete what was listed.")
            return Report((unconfirmed,), refused=True, details=details) + _NOTHING
        record = record or retried(client, lambda: client.find(self.upload, "") or client.create(self.upload))
        if send or drop:
            record = retried(client, partial(client.prepare, record, self.upload))
            self.receipts.write(Receipt(record, True, is_named))
            shown = {*self.files, *lost, layout.GIT_ATTRIBUTES}
            retried(client, partial(self._send, record, shown), work_left=lambda: len(self._left))
        audited = or_host_error(partial(self._audited, record))
        is_broken = any(item.rule.startswith("manifest.") for item in audited.errors)
        self.receipts.write(Receipt(record, is_broken, is_named))
        told = f"Sent {plan}." if send or drop else f"{self.site.host.name} already holds this bundle."
        notes = (told, *(f"Deleted {path}" for path in lost))
        return Report(notes=notes, details=details | {"record": record}) + audited

    def _compared(
        self, record: str, hosted: Sequence[HostedFile], *, is_unfinished: bool
    ) -> tuple[list[str], list[HostedFile], list[str]]:
        """What to send, what to remove first, and what the user loses by that."""
        send, drop = self._differences(hosted)
        # Hugging Face starts a repository with attributes of its own, and adds to ours.
        if not (foreign := [file for file in drop if file.path != layout.GIT_ATTRIBUTES]):
            return (
                ([], [], [])
                if drop and send == [layout.GIT_ATTRIBUTES] and self.site.host.edits_attributes
                else (send, drop, [])
            )
        earlier = self._earlier_manifest(hosted)
        if not is_unfinished and (earlier and (earlier.generator, earlier.name)) != (GENERATOR, self.job.manifest.name):
            message = f"It holds `{foreign[0].path}`, and no earlier upload of this bundle. It was left untouched."
            raise usage_error("host.occupied", record, message)
        lost = {file.path for file in drop}.difference(self.files, [layout.GIT_ATTRIBUTES])
        now = msgspec.json.decode((self.bundle / layout.MANIFEST).read_bytes(), type=Manifest)
        if earlier and self.is_zipped:
            lost |= {entry.path for entry in earlier.files} - {entry.path for entry in now.files}
        if earlier == now and not (lost or is_unfinished) and self._sizes_agree_unsummed(hosted):
            return [], [], []
        return send, drop, sorted(lost) + [_HISTORY] * self.client.deletes_history

    def _sizes_agree_unsummed(self, hosted: Sequence[HostedFile]) -> bool:
        """For a host that lists no checksums. The audit then compares the bytes."""
        sizes = {(file.path, file.size, file.checksum) for file in hosted}
        return sizes == {(path, entry.size, "") for path, entry in self.files.items()} and not self.is_zipped

    def _differences(self, hosted: Sequence[HostedFile]) -> tuple[list[str], list[HostedFile]]:
        same = {file.path for file in hosted if file.path in self.files and holds(file, self.folder / file.path)}
        return sorted(self.files.keys() - same), [file for file in hosted if file.path not in same]

    def _earlier_manifest(self, hosted: Sequence[HostedFile]) -> Manifest | None:
        """It lies there as it is, or in the bundle's zip. Kaggle zips a large one."""
        names = (layout.MANIFEST, f"{self.job.manifest.name}.zip")
        target = self.job.staged.with_name("earlier")
        for file in (file for name in names for file in hosted if file.path == name and file.size):
            retried(self.client, partial(self.client.download, file, target))
            with suppress(zipfile.BadZipFile, KeyError, ValueError):
                if not zipfile.is_zipfile(target):
                    return msgspec.json.decode(target.read_bytes(), type=Manifest)
                with zipfile.ZipFile(target) as archive:
                    return msgspec.json.decode(archive.read(layout.MANIFEST), type=Manifest)
        return None

    def _send(self, record: str, shown: Set[str]) -> None:
        """It asks the host what is there, so that a second try goes on where the first broke off."""
        self._left, drop = self._differences(self.client.files(record))
        if unshown := [file.path for file in drop if file.path not in shown]:
            message = f"It now holds `{unshown[0]}`, which was not among the files to delete. No file was touched."
            raise usage_error("host.occupied", record, message, remedy="Run the command again.")
        entries = [self.files[path] for path in self._left]
        done, total = 0, sum(entry.size for entry in entries)

        def sent(size: int) -> None:
            nonlocal done
            self.job.gate.workers.progress("Uploading", done := done + size, total)

        self.client.send(record, Changes(self.folder, self._left, drop, partial(self._zips, entries, sent), sent))

    def _zips(self, entries: Sequence[Listed], sent: Callable[[int], None]) -> Iterator[Path]:
        archive = self.job.staged.with_name("files.zip")
        for batch in filter(None, batches(entries, self.site.host)):
            write_zip(archive, batch)
            sent(0)
            yield archive
            sent(sum(entry.size for entry in batch))

    def _audited(self, record: str) -> Report:
        gate, scratch = self.job.gate, self.job.staged.parent
        address, step = retried(self.client, partial(self.client.share, record))
        audited = Audit(gate, self.site, address, scratch, self.bundle, self.folder).run()
        is_private = any(item.rule == "host.private" and not item.firm for item in audited.findings)
        findings = tuple(item for item in audited.findings if item.firm or item.rule != "host.private")
        warnings = (
            item
            for item in self.exported.findings
            if item.rule.startswith("host.") and item.severity is Severity.WARNING
        )
        report = apply_waivers(
            replace(audited, findings=(*findings, *warnings)), gate.project, gate.options, whole=False
        )
        if not report.ok:
            return report + Report(notes=("The files are on the host. Give reviewers no link until the audit passes.",))
        step = step or self.client.TO_OPEN
        if is_private:
            step = f"{address} is still private. {step} Then run `packager audit` on it."
            return report + Report(details={"link": "", "next": step})
        return report + Report(details={"link": address, "next": f"Give reviewers this link: {address}"})
