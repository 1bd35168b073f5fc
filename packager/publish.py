"""Moves a passed bundle into place, so that the output is always one whole bundle or the other."""

import ctypes
import errno
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from packager.core import layout
from packager.core.hashing import Recent
from packager.core.listing import Listed, Node, listing
from packager.findings import UsageError, usage_error
from packager.manifest.checksums import GENERATOR, InvalidManifest, read_manifest
from packager.manifest.verify import verify_download
from packager.registry.project import Project

_COMPARED = (layout.MANIFEST, layout.CHECKSUMS, layout.GIT_ATTRIBUTES)


@contextmanager
def staging_folder(private: Path) -> Iterator[Path]:
    """An empty folder under `.packager/`, where nobody would upload from. One build at a time holds it."""
    try:
        lock = FileLock(private / "build.lock").acquire(timeout=0)
    except Timeout:
        raise usage_error("run.busy", ".packager", "Another build of this project is running.") from None
    with lock:
        # What a killed build left behind goes first.
        shutil.rmtree(private / "staging", ignore_errors=True)
        (private / "staging").mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=private / "staging")) / "unchecked"
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(private / "staging", ignore_errors=True)


def require_separate(out: Path, project: Project) -> None:
    """An output may not swallow the project, nor sit where only private files belong."""
    if project.root.is_relative_to(out) or project.source.is_relative_to(out):
        raise _not_ours(out, "It holds the project or its source")
    if any(out.is_relative_to(project.root / name) for name in ("registries", ".packager")):
        raise _not_ours(out, "It is inside the project's private folders")


def require_folder_of_its_own(out: Path, project: Project) -> None:
    """A camera-ready bundle must not take the anonymous one's place, from where somebody may upload it again."""
    from packager.describe.croissant.heading import ANONYMOUS

    try:
        is_anonymous = json.loads((out / layout.CROISSANT).read_bytes())["creator"]["name"] == ANONYMOUS
    except (OSError, ValueError, LookupError, TypeError):
        is_anonymous = out == project.root / "release" / project.release.name
    if is_anonymous and project.release.review == "double-blind":
        remedy = "Leave `--out` out, or name a new folder."
        raise usage_error("usage.out", str(out), "This is the anonymous bundle's folder.", remedy=remedy)


def require_not_public(out: Path, project: Project) -> None:
    """A credentialed bundle must not lie where somebody would take it for the public one, or upload it with that."""
    usual = [(project.root / "release" / (project.release.name + end)).resolve() for end in ("", "-camera-ready")]
    for folder in (out, *out.parents):
        if folder in usual or (
            (folder / layout.MANIFEST).is_file()
            and (folder / layout.CHECKSUMS).is_file()
            and not layout.credentialed_asset(folder)
        ):
            remedy = "Leave `--out` out, or name a new folder."
            raise usage_error("usage.out", str(folder), "This is the public bundle's folder.", remedy=remedy)


def require_replaceable(out: Path, jobs: int) -> None:
    """Raises `UsageError` unless `out` is absent, empty, or an untouched bundle of ours."""
    require_untouched(out, jobs, own_bundle(out))


def own_bundle(out: Path) -> list[Listed]:
    """What `out` holds. Raises `UsageError` unless it is absent, empty, or was written by us."""
    _recover(out)
    if not out.exists():
        blocker = next(parent for parent in out.parents if parent.exists())
        if not blocker.is_dir():
            raise _not_ours(out, f"`{blocker.name}` is a file, so nothing can be made inside it")
        return []
    if not out.is_dir():
        raise _not_ours(out, "It is a file")
    if all(entry.name == ".DS_Store" for entry in out.iterdir()):
        return []
    if (out / ".git").exists():
        raise _not_ours(out, "It holds .git, and replacing it would destroy that history")
    try:
        ours = read_manifest(out).generator == GENERATOR
    except InvalidManifest:
        ours = False
    if not ours:
        raise _not_ours(out, "It is not empty, and it is no bundle that packager wrote")
    return listing(out)


def require_untouched(out: Path, jobs: int, held: Sequence[Listed], recent: Recent | None = None) -> None:
    if held and (changes := verify_download(out, jobs, held, recent)[0]):
        raise _not_ours(out, f"It was changed after it was built ({changes[0].path}: {changes[0].message[:-1]})")


def publish(staged: Path, out: Path, jobs: int, verified: Sequence[Listed] = ()) -> None:
    """`verified` is what `require_untouched` passed earlier."""
    if verified and _is_already(staged, out, verified):
        return
    out.parent.mkdir(parents=True, exist_ok=True)
    incoming, previous = _beside(out, "incoming"), _beside(out, "previous")
    shutil.rmtree(incoming, ignore_errors=True)
    try:
        _move(staged, incoming)
        # The build took a while, and somebody may have saved a file there since it began.
        if not verified or (out / ".git").exists() or not out.is_dir() or listing(out) != verified:
            require_replaceable(out, jobs)
        if not out.exists():
            incoming.rename(out)
        elif not _exchange(incoming, out):
            out.rename(previous)
            incoming.rename(out)
    except OSError as error:
        # The user named the output, and knows none of the paths on the way to it.
        error.filename = str(out)
        raise
    finally:
        _recover(out)
        shutil.rmtree(incoming, ignore_errors=True)


def _is_already(staged: Path, out: Path, verified: Sequence[Listed]) -> bool:
    """Whether `out` is this very bundle. Deleting many files can be slow."""
    try:
        is_same = all((staged / name).read_bytes() == (out / name).read_bytes() for name in _COMPARED)
    except OSError:
        return False
    return is_same and is_exactly(out, verified)


def is_exactly(out: Path, verified: Sequence[Listed]) -> bool:
    """Whether a verified bundle is untouched since, and holds the files of its manifest and none that hosts add."""
    try:
        sealed = {layout.MANIFEST, layout.CHECKSUMS, *(entry.path for entry in read_manifest(out).files)}
    except (OSError, InvalidManifest):
        return False
    is_exact = all(entry.node is Node.FILE for entry in verified) and {entry.path for entry in verified} == sealed
    return is_exact and listing(out) == verified


def _not_ours(out: Path, cause: str) -> UsageError:
    return usage_error("usage.out", str(out), f"{cause}. It was left untouched.")


def _beside(out: Path, role: str) -> Path:
    return out.with_name(f".{out.name}.packager-{role}")


def _recover(out: Path) -> None:
    """Where folders cannot be exchanged in one step, a build may have been killed between its two renames."""
    previous = _beside(out, "previous")
    if previous.is_dir():
        if out.exists():
            shutil.rmtree(previous)
        else:
            previous.rename(out)


def _move(source: Path, target: Path) -> None:
    try:
        source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # shutil.copytree would go on after a full disk, and then list every file in its error.
        for entry in listing(source):
            copy = target / entry.path
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.mkdir() if entry.node is Node.EMPTY_FOLDER else shutil.copyfile(entry.file, copy)


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders in one step, where the system and the file system can."""
    if sys.platform == "win32":
        return False
    library = ctypes.CDLL(None)
    one, other = os.fsencode(first), os.fsencode(second)
    working_folder, swap = -100, 2  # AT_FDCWD; RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS
    if hasattr(library, "renameat2"):
        return not library.renameat2(working_folder, one, working_folder, other, swap)
    return hasattr(library, "renamex_np") and not library.renamex_np(one, other, swap)
