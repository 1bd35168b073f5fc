"""Files and folders that are named after an author ship under a placeholder, and the registries' patterns follow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from msgspec import Struct, structs

from packager.anonymize.anonymizer import anonymizer_for
from packager.core.patterns import folded, literal, matches, matches_anchored
from packager.plan.types import Plan
from packager.registry.project import Project
from packager.registry.waiver import Waiver

_Matches = Callable[[str, str], bool]
_Entry = TypeVar("_Entry", bound=Struct)
_Value = TypeVar("_Value")


def with_anonymous_paths(project: Project, plan: Plan) -> tuple[Project, Plan]:
    """From here on, every step sees a renamed file under its new name alone."""
    if not project.identity.anonymize:
        return project, plan
    anonymizer, shipped = anonymizer_for(project), [entry.path for entry in plan.shipped]
    renames = _without_collisions(anonymizer.paths(shipped), shipped)
    files = (
        replace(entry, path=renames[entry.path], renamed_from=entry.path) if entry.path in renames else entry
        for entry in plan.files
    )
    # Where the data is absent, a bundle is still checked against patterns that name the lab's folder.
    follower = _Follower(anonymizer.path, renames)
    return follower.project(project), replace(plan, files=tuple(sorted(files, key=lambda entry: entry.path)))


def _without_collisions(renames: Mapping[str, str], shipped: Sequence[str]) -> dict[str, str]:
    """A file whose new name is taken keeps its old one, for the gate to refuse."""
    taken = {folded(path) for path in shipped}
    kept = {}
    for old, new in renames.items():
        if folded(new) not in taken:
            taken.add(folded(new))
            kept[old] = new
    return kept


class _Follower:
    def __init__(self, rename: Callable[[str], str], renames: Mapping[str, str]) -> None:
        self._rename, self._renames = rename, renames

    def project(self, project: Project) -> Project:
        policy, release, identity = project.policy, project.release, project.identity
        assets = tuple(
            structs.replace(
                asset,
                paths=tuple(dict.fromkeys((*asset.paths, *map(self._rename, asset.paths)))),
                credentialed_paths=(*asset.credentialed_paths, *map(self._rename, asset.credentialed_paths)),
                rows=self._files(asset.rows),
                columns=self._files(asset.columns),
            )
            for asset in project.assets
        )
        return replace(
            project,
            source_paths={new: old for old, new in self._renames.items()},
            restricted_assets=structs.replace(project.restricted_assets, assets=assets),
            policy=structs.replace(
                policy,
                include=self._patterns(policy.include, matches_anchored),
                encodings=self._keys(policy.encodings, matches),
                min_cell_count=self._files(policy.min_cell_count),
                waivers=self._waivers(policy.waivers),
            ),
            release=structs.replace(
                release,
                tables=self._files(release.tables),
                file_sets=self._files(release.file_sets),
                contents=self._keys(release.contents, matches_anchored),
            ),
            identity=structs.replace(
                identity,
                replacements=self._files(identity.replacements),
                anonymize_rows=self._patterns(identity.anonymize_rows, matches),
                waivers=self._waivers(identity.waivers),
            ),
        )

    def _patterns(self, patterns: Sequence[str], test: _Matches) -> tuple[str, ...]:
        """A wildcard may stand for part of a name, so files that the renamed patterns miss are named one by one."""
        new = [self._rename(pattern) for pattern in patterns]

        def is_named(among: Sequence[str], path: str) -> bool:
            return any(test(pattern, path) for pattern in among if not pattern.startswith("!"))

        missed = (to for old, to in self._renames.items() if is_named(patterns, old) and not is_named(new, to))
        return (*new, *(f"/{literal(path)}" for path in missed))

    def _files(self, entries: Sequence[_Entry]) -> tuple[_Entry, ...]:
        return tuple(
            structs.replace(entry, files=self._patterns(structs.asdict(entry)["files"], matches)) for entry in entries
        )

    def _keys(self, by_pattern: Mapping[str, _Value], test: _Matches) -> dict[str, _Value]:
        return {new: value for pattern, value in by_pattern.items() for new in self._patterns([pattern], test)}

    def _waivers(self, waivers: Sequence[Waiver]) -> tuple[Waiver, ...]:
        """A waiver may be what keeps a name, so it follows only where a file that it names was renamed."""
        return tuple(
            structs.replace(waiver, path=self._rename(waiver.path))
            if waiver.path and any(matches(waiver.path, old) for old in self._renames)
            else waiver
            for waiver in waivers
        )
