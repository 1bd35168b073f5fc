"""Compares a folder with its manifest and its checksum list."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from packager.core import layout
from packager.core.hashing import FileEntry, Recent, blocks_of, digest, digest_files, hashed_file
from packager.core.listing import Listed, Node, listing
from packager.findings import Finding, finding
from packager.hosts.loaded import HOSTS
from packager.manifest.checksums import InvalidManifest, Manifest, checksum_list, read_manifest

ADDED_BY_DOWNLOADS = re.compile(r"^(\.git|\.cache)(/|$)|(^|/)__pycache__/|(^|/)\.DS_Store$")
DONE_BY_HOSTS = {
    ("manifest.changed", layout.GIT_ATTRIBUTES),
    *(("manifest.missing", host.metadata_file) for host in HOSTS.values() if host.keeps_metadata),
}
_SUM_LINE = re.compile(r"([0-9a-f]{64}) ([ *])(?:\./)?(.+)")
SEAL = (layout.MANIFEST, layout.CHECKSUMS)


def verify_download(
    root: Path, jobs: int, everything: Sequence[Listed] = (), recent: Recent | None = None
) -> tuple[list[Finding], int]:
    """The findings and the number of files read, overlooking what hosts and downloads add or edit."""
    everything = everything or listing(root)
    try:
        manifest = read_manifest(root)
    except InvalidManifest as error:
        return [finding("manifest.invalid", layout.MANIFEST, str(error))], 0
    sealed = {nfc(entry.path) for entry in manifest.files}
    present = [entry for entry in everything if not ADDED_BY_DOWNLOADS.search(entry.path) or nfc(entry.path) in sealed]
    # A download cache, such as Hugging Face's, holds each file as a link to its content.
    present = [_followed(entry) if entry.node is Node.LINK else entry for entry in present]
    files = [entry for entry in present if entry.node is Node.FILE]
    digests = dict(zip((entry.path for entry in files), digest_files(files, jobs, recent), strict=True))
    found = _differences(root, manifest, present, digests)
    return [item for item in found if (item.rule, item.path) not in DONE_BY_HOSTS], len(files)


def compare(root: Path, present: Sequence[Listed], digests: Mapping[str, FileEntry | OSError]) -> list[Finding]:
    """Every difference. `digests` holds what was read of each present file."""
    try:
        return _differences(root, read_manifest(root), present, digests)
    except InvalidManifest as error:
        return [finding("manifest.invalid", layout.MANIFEST, str(error))]


def _differences(
    root: Path, manifest: Manifest, present: Sequence[Listed], digests: Mapping[str, FileEntry | OSError]
) -> list[Finding]:
    sealed = {nfc(entry.path): entry for entry in manifest.files}
    found = list(_list_faults(root, manifest.files))
    seen = set()
    for entry in present:
        name = nfc(entry.path)
        if entry.node is Node.EMPTY_FOLDER or name in SEAL:
            continue
        if name not in sealed or name in seen:
            found.append(finding("manifest.unlisted", entry.path, "The manifest does not list this file."))
        elif change := _change(entry, digests.get(entry.path), sealed[name]):
            found.append(change)
        seen.add(name)
    missing = sorted(sealed.keys() - seen)
    return found + [finding("manifest.missing", name, "The manifest lists it, and it is absent.") for name in missing]


def nfc(path: str) -> str:
    return path if path.isascii() else unicodedata.normalize("NFC", path)


def _followed(link: Listed) -> Listed:
    target = Path(link.file)
    return link._replace(node=Node.FILE, size=target.stat().st_size) if target.is_file() else link


def _change(entry: Listed, actual: FileEntry | OSError | None, sealed: FileEntry) -> Finding | None:
    if not isinstance(actual, FileEntry):
        cause = actual.strerror if actual else "it is no regular file"
        return finding("manifest.changed", entry.path, f"It cannot be read: {cause}.")
    if (actual.size, actual.sha256) == (sealed.size, sealed.sha256):
        return None
    if _line_endings_explain(Path(entry.file), sealed.sha256):
        return _converted(entry.path)
    sizes = f" It has {actual.size:,} bytes, not {sealed.size:,}." if actual.size != sealed.size else ""
    return finding("manifest.changed", entry.path, f"Its SHA-256 is not the sealed one.{sizes}")


def _converted(path: str) -> Finding:
    return finding(
        "manifest.changed",
        path,
        "Its line endings were converted (CRLF and LF); it is otherwise the sealed file.",
        remedy="Clone again with `git -c core.autocrlf=false clone`, and keep the bundle's .gitattributes.",
    )


def _line_endings_explain(file: Path, sha256: str) -> bool:
    return any(digest(_with_line_ending(file, ending)) == sha256 for ending in (b"\n", b"\r\n"))


def _with_line_ending(file: Path, ending: bytes) -> Iterator[bytes]:
    held = b""
    with file.open("rb") as stream:
        for block in blocks_of(stream):
            block = held + block
            held = b"\r" if block.endswith(b"\r") else b""
            yield block.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\n", ending)
    yield held


def _list_faults(root: Path, files: Sequence[FileEntry]) -> Iterator[Finding]:
    """The checksum list must say what the manifest says, and vouch for the manifest itself."""
    expected = {nfc(entry.path): entry.sha256 for entry in files}
    if len(expected) < len(files):
        repeated = Counter(nfc(entry.path) for entry in files).most_common(1)[0][0]
        yield finding("manifest.invalid", layout.MANIFEST, f"It lists `{repeated}` twice.")
    if not (root / layout.CHECKSUMS).is_file():
        yield finding("manifest.invalid", layout.CHECKSUMS, "The file is missing.")
        return
    text = (root / layout.CHECKSUMS).read_bytes().decode(errors="replace")
    if "\r\n" in text:
        yield _converted(layout.CHECKSUMS)
    manifest = root / layout.MANIFEST
    own = hashed_file(layout.MANIFEST, manifest)
    is_as_sealed = text.count("\n") == len(files) + 1 and text == checksum_list((*files, own))
    if is_as_sealed and layout.MANIFEST not in expected:
        return
    *lines, rest = text.replace("\r\n", "\n").split("\n")
    parsed = [_SUM_LINE.fullmatch(line) for line in lines]
    summed = {nfc(match[3]): match[1] for match in parsed if match}
    if rest or len(summed) < len(lines) or len({match[2] for match in parsed if match}) > 1:
        yield finding("manifest.invalid", layout.CHECKSUMS, "A line is repeated, cut off, or no `SHA256  PATH`.")
    if (claimed := summed.pop(layout.MANIFEST, "")) != own.sha256:
        changed = finding("manifest.changed", layout.MANIFEST, f"Its SHA-256 is not the one in {layout.CHECKSUMS}.")
        yield _converted(layout.MANIFEST) if _line_endings_explain(manifest, claimed) else changed
    if layout.GIT_ATTRIBUTES not in summed:
        # An export leaves it out for a host that edits it.
        expected.pop(layout.GIT_ATTRIBUTES, None)
    if summed != expected:
        for name in sorted({name for name, _ in summed.items() ^ expected.items()}):
            yield finding("manifest.invalid", layout.CHECKSUMS, f"It disagrees with the manifest about `{name}`.")
