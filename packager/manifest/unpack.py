"""Opens a zipped bundle as a folder, for the checks that need files on a disk."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from packager.core import layout
from packager.core.archives import DAMAGE, is_zipped_link, stored_name, write_member, zipped_blocks
from packager.core.expansion import most_expanded
from packager.core.limits import Limits
from packager.findings import Finding, finding, usage_error
from packager.plan.names import name_findings


@dataclass(frozen=True)
class OpenBundle:
    root: Path
    archive: Path | None = None
    prefix: str = ""
    """The archive's one top folder, with its `/`, if the bundle is inside one."""
    findings: tuple[Finding, ...] = ()
    """Members that could not be unpacked."""


@contextmanager
def open_bundle(path: Path, limits: Limits) -> Iterator[OpenBundle]:
    if path.is_dir():
        yield OpenBundle(path)
        return
    if not path.is_file():
        raise usage_error("usage.path", str(path), "There is no such folder or zip.")
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            raise usage_error("usage.path", str(path), "A bundle is a folder or a zip, and this is neither.")
    with tempfile.TemporaryDirectory(prefix="packager-") as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                prefix = _top_folder(archive)
                findings = tuple(_unpack(archive, prefix, Path(folder), limits, path))
        except DAMAGE as error:
            prefix, findings = "", (finding("manifest.invalid", path.name, f"The zip cannot be unpacked: {error}."),)
        yield OpenBundle(Path(folder), path, prefix, findings)


def _top_folder(archive: zipfile.ZipFile) -> str:
    names = archive.namelist()
    tops = {name.partition("/")[0] for name in names} - {"__MACOSX"}
    return f"{tops.pop()}/" if len(tops) == 1 and layout.MANIFEST not in names else ""


def _name(member: zipfile.ZipInfo) -> str:
    name = stored_name(member).decode(errors="surrogateescape")
    return zipfile.ZipInfo(name).filename


def _unpack(archive: zipfile.ZipFile, prefix: str, folder: Path, limits: Limits, path: Path) -> Iterator[Finding]:
    members = [(_name(member).removeprefix(prefix), member) for member in archive.infolist() if not member.is_dir()]
    # zipfile never reads past a member's stated size, so the stated sizes bound the work.
    size = sum(member.file_size for _, member in members)
    if size > most_expanded(limits, path.stat().st_size) or len(members) > limits.members:
        message = f"The zip expands to {size:,} bytes in {len(members):,} files, which is past the policy's `limits`."
        yield finding("coverage.limit", path.name, message)
        return
    faults = list(name_findings(name for name, _ in members))
    yield from faults
    refused = {fault.path for fault in faults}
    for name, member in members:
        if name in refused:
            continue
        if name.startswith("/") or "//" in name:
            yield finding("policy.file_name", name, "The path is absolute, or has an empty part.")
        elif is_zipped_link(member):
            yield finding("policy.link", name, "A bundle holds no link.")
        else:
            write_member(folder / name, zipped_blocks(archive, member))
