"""Walks the source and applies the selection to what is really there."""

import os
import stat
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from packager.core import layout
from packager.core.listing import Entry, is_folder, is_link, walk
from packager.core.patterns import excluding, matches, matches_anchored
from packager.findings import Finding, did_you_mean, finding
from packager.hosts.loaded import METADATA_FILES
from packager.plan.litter import is_litter
from packager.plan.names import name_findings
from packager.plan.pointers import ANNEX, keeper, pointer_findings, submodules_in, unfilled
from packager.plan.selection import LITTER, Decision, Selection
from packager.plan.side_files import with_side_files
from packager.plan.types import Action, Plan, PlannedFile, Reason
from packager.registry.project import Project

_PRIVATE = Reason("the project's own folder")
_ENVIRONMENT = Reason("a virtual environment")
_NOT_FOLLOWED = Reason("a link to a folder that no pattern names")
_SHIPPING = (Action.SHIP, Action.FILTER)


def make_plan(project: Project, *, reserved: Sequence[str] = (), outputs: Iterable[Path] = ()) -> Plan:
    """`reserved` are generated paths beyond the usual ones; `outputs` are paths that this run writes to."""
    seen = _Walk(project, outputs)
    files, of_side_files = with_side_files(sorted(seen.files, key=lambda entry: entry.path))
    shipped = [entry.path for entry in files if entry.ships]
    ours = (*layout.GENERATED, *reserved, *METADATA_FILES, layout.SAMPLE_METHOD)
    ours += (layout.LOADER_CARD,) if project.credentialed else ()
    generated = [path for path in ours if path not in layout.USERS_OWN or path not in shipped]
    findings = [*seen.findings, *of_side_files, *name_findings(shipped, generated), *_unmatched(seen.selection, files)]
    findings += _unshipped_credentialed(project, shipped)
    findings += _empty_submodules(seen.selection, files)
    if not shipped:
        findings.append(project.places["policy"].fault("policy.nothing_ships", ("include",), "No file would ship."))
    return Plan(tuple(files), tuple(findings))


class _Walk:
    def __init__(self, project: Project, outputs: Iterable[Path]) -> None:
        self.source = project.source
        self.selection = Selection(project)
        own = [project.root / name for name in ("registries", "release", ".packager")]
        self.private = {str(path.resolve()) for path in (*own, *outputs)}
        self.files: list[PlannedFile] = []
        self.findings: list[Finding] = []
        self.above: dict[str, tuple[str, ...]] = {"": (str(self.source),)}
        """For each folder that was entered, the real folders on the way there."""
        self.linked: set[str] = set()
        """The folders that were reached through a link."""
        for stored, entry in walk(self.source, self._enters):
            path = unicodedata.normalize("NFC", stored)
            if isinstance(entry, OSError):
                if not path or self.selection.concerns(path):
                    message = f"The folder cannot be listed: {entry.strerror}."
                    self.findings.append(finding("run.io", path and f"{path}/", message))
            elif not is_folder(entry):
                linked = self._is_linked(stored, entry)
                self._file(os.path.realpath(entry) if linked else entry.path, path, linked=linked)

    def _is_linked(self, stored: str, entry: Entry) -> bool:
        return is_link(entry) or stored.rpartition("/")[0] in self.linked

    def _enters(self, stored: str, entry: Entry) -> bool:
        path, above = unicodedata.normalize("NFC", stored), self.above[stored.rpartition("/")[0]]
        linked = self._is_linked(stored, entry)
        real = os.path.realpath(entry) if linked else entry.path
        if is_litter(path + "/"):
            reason = LITTER
        elif real in self.private and not is_link(entry):
            reason = _PRIVATE
        elif is_link(entry) and not self.selection.concerns(path):
            reason = _NOT_FOLLOWED
        elif Path(real, "pyvenv.cfg").is_file():
            reason = _ENVIRONMENT
        elif is_link(entry) and any(Path(folder).is_relative_to(real) for folder in above):
            reason = Reason("a link that cannot ship")
            if self.selection.decide(path + "/").action is not Action.WITHHOLD:
                self.findings.append(finding("policy.link", path, "The link leads back to a folder that holds it."))
        else:
            self.above[stored] = (*above, real)
            self.linked |= {stored} if linked else set()
            return True
        self.files.append(PlannedFile(path + "/", real, 0, Action.EXCLUDE, reason))
        return False

    def _file(self, real: str, path: str, *, linked: bool) -> None:
        decision = Decision(Action.EXCLUDE, _PRIVATE) if real in self.private else self.selection.decide(path)
        try:
            status = os.stat(real)  # noqa: PTH116
        except OSError as error:
            size, modified = 0, 0
            problem = ("policy.link" if linked else "run.io", f"It leads to nothing: {error.strerror}.")
        else:
            size, modified, problem = status.st_size, status.st_mtime_ns, ("", "")
            if not stat.S_ISREG(status.st_mode):
                problem = "policy.special_file", "This is no regular file."
                decision = decision if decision.action in _SHIPPING else Decision(Action.EXCLUDE, decision.reason)
            elif linked and decision.action in _SHIPPING:
                decision, problem = self._through_link(real, decision)
        if problem[0] and keeper(os.fsencode(real)) == ANNEX:
            state = "lies under `.git`, which never ships" if modified else "is missing"
            problem = "policy.annexed", f"This is a git-annex link, and its content {state}."
        if decision.action in _SHIPPING:
            if problem[0]:
                self.findings.append(finding(problem[0], path, problem[1]))
                decision = Decision(Action.EXCLUDE, Reason("it cannot ship"))
            else:
                self.findings += pointer_findings(path, real, size)
        self.files.append(PlannedFile(path, real, size, *decision, modified))

    def _through_link(self, real: str, own: Decision) -> tuple[Decision, tuple[str, str]]:
        """A link ships only what its target could, so it takes on the target's row and column rules too."""
        target = Path(real)
        if not target.is_relative_to(self.source):
            return own, ("policy.link", "It is reached by a link that leads out of the source.")
        path = unicodedata.normalize("NFC", target.relative_to(self.source).as_posix())
        theirs = self.selection.decide(path)
        if any(map(target.is_relative_to, self.private - {str(self.source), *map(str, self.source.parents)})):
            theirs = Decision(Action.EXCLUDE, _PRIVATE)
        if theirs.action not in _SHIPPING:
            return own, ("policy.link", f"It links to `{path}`, which does not ship ({theirs.reason.text}).")
        rows = tuple(dict.fromkeys(own.row_rules + theirs.row_rules))
        columns = tuple(dict.fromkeys(own.column_rules + theirs.column_rules))
        deciding = theirs if theirs.action is Action.FILTER else own
        return deciding._replace(row_rules=rows, column_rules=columns), ("", "")


def _empty_submodules(selection: Selection, files: Sequence[PlannedFile]) -> Iterator[Finding]:
    """`init` has no file to propose for an empty folder, so the project's own count whether included or not."""
    paths = [entry.path for entry in files]
    for entry in files:
        for folder in unfilled(submodules_in(entry.path, entry.file, entry.size), paths):
            is_wanted = "/" not in entry.path or selection.concerns(folder)
            if is_wanted and excluding(selection.project.policy.exclude, folder + "/") is None:
                yield finding("policy.empty_submodule", folder, "This submodule is empty, so its content is missing.")


def _unshipped_credentialed(project: Project, shipped: Sequence[str]) -> Iterator[Finding]:
    asset = project.credentialed
    for index, pattern in enumerate(asset.credentialed_paths if asset else ()):
        if asset and not asset.may_be_empty and not any(matches(pattern, path) for path in shipped):
            yield project.places["restricted_assets"].fault(
                "policy.unmatched_rule",
                ("assets", project.assets.index(asset), "credentialed_paths", index),
                f"Nothing that `{pattern}` matches would ship.",
                remedy="Name it under `include` in policy.yaml; it stays out of the public bundle all the same. "
                "It cannot ship if another asset withholds it, or a pattern of `paths` that it does not lie within.",
            )


def _unmatched(selection: Selection, files: Sequence[PlannedFile]) -> Iterator[Finding]:
    project = selection.project

    def nearest(pattern: str) -> str:
        folders = {entry.path.rpartition("/")[0] + "/" for entry in files}
        tops = {folder.partition("/")[0] + "/" for folder in folders}
        names = () if pattern.endswith("/") else (entry.path for entry in files[:5000])
        return did_you_mean(pattern, [*sorted(tops), *sorted(folders)[:5000], *names])

    for entry in selection.restrictions:
        if entry not in selection.matched and not entry.may_be_empty:
            message = f"`{entry.pattern}` matches no file.{nearest(entry.pattern)}"
            yield project.places["restricted_assets"].fault("policy.unmatched_rule", entry.key, message)
    policy = project.policy
    for key, patterns, test in (("include", policy.include, matches_anchored), ("exclude", policy.exclude, matches)):
        for index, pattern in enumerate(patterns):
            if any(test(pattern.removeprefix("!"), entry.path) for entry in files):
                continue
            # People exclude things just in case, so an idle `exclude` is only worth a word if it looks misspelt.
            hint = nearest(pattern)
            if key == "include" or (hint and "*" not in pattern):
                message = f"`{pattern}` matches no file.{hint}"
                yield project.places["policy"].fault("policy.unmatched_pattern", (key, index), message)
