"""Finds the local copy of each file and file set that a document names."""

import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from packager.findings import Finding, Severity
from packager.validation.archives import ArchiveError, unpack
from packager.validation.document import listed, quoted
from packager.validation.folders import Folder, LocalFile, Outside, leaves_folder, matched, matcher
from packager.validation.mlcroissant.cache import stale_members
from packager.validation.outline import GIT, Outline, Resource

LFS_POINTER = b"version https://git-lfs.github.com/spec"


@dataclass(frozen=True)
class SearchPaths:
    """Where files may be looked for."""

    folder: Path | None = None
    """The Croissant file's own. A parsed document has none."""
    data: Path | None = None
    mapping: Mapping[str, Path] = field(default_factory=dict)


def is_lfs_pointer(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(LFS_POINTER)) == LFS_POINTER


class LocalFiles:
    """What is at hand of a document's files. One that is in neither `files` nor `remote` has a finding."""

    def __init__(self, outline: Outline, where: SearchPaths, scratch: Path) -> None:
        self.files: dict[Resource, list[LocalFile]] = {}
        self.remote: list[Resource] = []
        self.findings: list[Finding] = []
        self.shallow_patterns: dict[Resource, list[str]] = {}
        """What each file set's `includes` lacks, for the top-level files that `**/` skips."""
        self.moved: dict[Resource, list[LocalFile]] = {}
        """For each file that is not at its path, those that the path may stand for."""
        self._outline = outline
        self._mapping = where.mapping
        self._scratch = scratch
        self._data = Folder(where.data) if where.data else None
        self._bases = [Folder(where.folder)] if where.folder else []
        self._bases += [self._data] if self._data else []
        self._opened: dict[Resource, Folder] = {}
        # Containers first: what they hold is looked up in them.
        for resource in sorted(outline.resources, key=lambda resource: bool(resource.container_ids)):
            try:
                self._locate(resource)
            except Outside:
                term = "includes" if resource.is_set else "contentUrl"
                message = (
                    f"{resource.node.label} names a path, or a link, that leads out of the folder. It was not read."
                )
                self._fault("croissant.outside_folder", resource, term, message)
                if self._bases and resource.is_relative and not resource.is_set:
                    self.moved[resource] = self._bases[0].alike(resource.url)
            except OSError as error:
                message = f"{resource.node.label} cannot be read: {error.strerror}."
                self._fault("croissant.file_missing", resource, "contentUrl", message, "Check its permissions.")

    def _fault(
        self, rule: str, resource: Resource, term: str, message: str, remedy: str = "", severity: Severity | None = None
    ) -> None:
        way = resource.node.at(term)
        self.findings.append(self._outline.document.fault(rule, way, message, remedy=remedy, severity=severity))

    def _locate(self, resource: Resource) -> None:
        containers = self._outline.containers(resource)
        if any(map(leaves_folder, resource.node.texts("includes") if resource.is_set else [])):
            raise Outside
        if not resource.is_set and not resource.is_remote and leaves_folder(resource.url):
            raise Outside
        if resource.container_ids:
            if containers and all(container in self._opened for container in containers):
                self._look_in(resource, [self._opened[container] for container in containers])
            elif any(container in self.remote or container in self.files for container in containers):
                self.remote.append(resource)
        elif not resource.is_set and resource.is_remote:
            self._find_copy(resource)
        elif self._bases:
            first, last = self._bases[0], self._bases[-1]
            is_elsewhere = last is not first and not _holds(first, resource) and _holds(last, resource)
            self._look_in(resource, [last if is_elsewhere else first])
        else:
            severity = Severity.ERROR if self._outline.is_read(resource) else Severity.WARNING
            message = f"{resource.node.label} has a relative path. A parsed document has no folder to find it in."
            remedy = "Give an absolute address that downloads the file, or name the repository that holds it."
            term = "includes" if resource.is_set else "contentUrl"
            self._fault("croissant.relative_url", resource, term, message, remedy, severity)

    def _look_in(self, resource: Resource, folders: list[Folder]) -> None:
        if resource.is_set:
            self._gather(resource, folders)
        elif resource.url:
            found = next(filter(None, (folder.find(resource.url) for folder in folders)), None)
            if found:
                self._keep(resource, found)
            else:
                self.moved[resource] = alike = folders[0].alike(resource.url)
                hint = f" Did you mean {quoted(alike[0].name)}?" if alike else folders[0].hints.near(resource.url)
                if alike and alike[0].name == unquote(resource.url):
                    hint = f" A relative path is not percent-decoded: write {quoted(alike[0].name)}."
                elif alike and alike[0].name == resource.url.replace("\\", "/"):
                    hint = " Separate folders with `/`."
                elsewhere = "" if self._data else " If the data stands elsewhere, name its folder with `--data`."
                message, remedy = (
                    f"{quoted(resource.url)} is not there.{hint}",
                    "Correct `contentUrl`, or add the file.",
                )
                self._fault("croissant.file_missing", resource, "contentUrl", message, remedy + elsewhere)

    def _find_copy(self, resource: Resource) -> None:
        contents = self._outline.contents.get(resource, [])
        if mapped := self._mapping.get(resource.node.id):
            if mapped.exists():
                self._keep(resource, LocalFile(mapped, mapped.name, mapped.name))
            else:
                self._fault("croissant.file_missing", resource, "contentUrl", f"{quoted(mapped.name)} is not there.")
        elif self._data and GIT not in resource.formats and (copy := _copy_in(self._data, resource)):
            self._keep(resource, copy)
        elif self._data and any(_holds(self._data, inner) for inner in contents):
            # A clone of the repository, or the archive unpacked.
            self._opened[resource] = self._data
            self.files[resource] = [LocalFile(self._data.root, ".", ".")]
            if GIT not in resource.formats:
                self.remote.append(resource)
        else:
            self.remote.append(resource)

    def _keep(self, resource: Resource, file: LocalFile) -> None:
        if file.path.is_dir():
            self._opened[resource] = Folder(file.path, "" if file.name == "." else f"{file.shown}/")
            if resource not in self._outline.contents and resource.node.items("sha256") and GIT not in resource.formats:
                self._fault("croissant.file_missing", resource, "contentUrl", f"{quoted(file.shown)} is a folder.")
                return
        elif is_lfs_pointer(file.path):
            message = f"{quoted(file.shown)} is a Git LFS pointer, not the file that it stands for."
            self._fault("croissant.lfs_pointer", resource, "contentUrl", message)
            return
        elif resource in self._outline.contents and not resource.container_ids and not self._unpack(resource, file):
            return
        self.files[resource] = [file]

    def _unpack(self, resource: Resource, file: LocalFile) -> bool:
        contents = self._outline.contents[resource]
        if any(inner.opens_with("readLines") for inner in contents):
            return True
        names = {PurePosixPath(inner.url).as_posix() for inner in contents if not inner.is_set}
        read = [inner for inner in contents if inner in self._outline.readers]
        is_read = matcher([pattern for inner in read for pattern in inner.node.texts("includes")])
        target = Path(tempfile.mkdtemp(dir=self._scratch))
        try:
            members = unpack(file.path, target, lambda name: name in names or is_read(name))
        except ArchiveError as error:
            self._fault(error.rule, resource, "contentUrl", f"{quoted(file.shown)} was not unpacked: {error}.")
            return False
        self._opened[resource] = Folder(target, f"{file.shown}!/", members)
        if stale := stale_members(resource.url, target):
            message = (
                f"Your mlcroissant cache holds an older {quoted(resource.url)}, in which {listed(stale)} differ. "
                "mlcroissant alone would give you the old rows; this check used a fresh cache."
            )
            self._fault("croissant.stale_cache", resource, "contentUrl", message)
        return True

    def _gather(self, resource: Resource, folders: list[Folder]) -> None:
        includes = resource.node.texts("includes")
        members = [file for folder in folders for file in folder.matching(includes)]
        names = [file.name for file in members]
        shallow = [pattern.replace("**/", "") for pattern in includes if "**/" in pattern]
        skipped = sorted({name for folder in folders for name in matched(folder.names, shallow)} - set(names))
        why = f" In mlcroissant `**/` needs at least one folder, so it skips {listed(skipped)}." if skipped else ""
        remedy = "Add the pattern without `**/`." if skipped else ""
        if skipped:
            self.shallow_patterns[resource] = [pattern for pattern in shallow if matched(skipped, [pattern])]
        if not members:
            if any(pattern.startswith("./") for pattern in includes):
                why += " In mlcroissant no path starts with `./`."
            if any("{" in pattern for pattern in includes):
                why += " mlcroissant takes braces literally."
            if includes:
                message = f"{resource.node.label} matches no file with {listed(includes)}.{why}"
                self._fault("croissant.empty_file_set", resource, "includes", message, remedy)
            return
        if skipped:
            self._fault("croissant.file_set", resource, "includes", f"{resource.node.label} misses files.{why}", remedy)
        excludes = resource.node.texts("excludes")
        if unwanted := matched(names, excludes + [pattern.replace("**/", "") for pattern in excludes]):
            message = f"mlcroissant ignores `excludes`, so it loads {listed(unwanted)} all the same."
            self._fault("croissant.file_set", resource, "excludes", message)
        self.files[resource] = members

    def has_folder(self, path: str) -> bool:
        """Whether a path from the Croissant file's folder, or from the data's, names a folder."""
        with suppress(Outside):
            return any((found := base.find(path)) and found.path.is_dir() for base in self._bases)
        return False

    def opened(self, resource: Resource) -> Path | None:
        """The folder that holds a container's contents."""
        return self._opened[resource].root if resource in self._opened else None


def _holds(folder: Folder, resource: Resource) -> bool:
    try:
        return bool(folder.matching(resource.node.texts("includes")) if resource.is_set else folder.find(resource.url))
    except Outside:
        return True  # The lookup proper reports it.


def _copy_in(data: Folder, resource: Resource) -> LocalFile | None:
    """The file at the longest ending of the address's path, or else under the file's name or id."""
    steps = unquote(re.split(r"[?#]", resource.url)[0]).split("/")[3:]
    endings = ["/".join(steps[start:]) for start in range(len(steps))]
    for name in (*endings, resource.node.text("name"), resource.node.id):
        if name and not leaves_folder(name) and (found := data.find(name)) and found.path.is_file():
            return found
    return None
