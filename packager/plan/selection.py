"""What the registries say about one path. Denial wins."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from packager.core.patterns import excluding, folded, including, matches, matches_anchored, tails_of
from packager.plan.litter import is_litter
from packager.plan.types import Action, Reason, RuleRef
from packager.registry.assets import ColumnRule, RowRule
from packager.registry.places import Key
from packager.registry.project import Project

LITTER = Reason("litter")
NOT_INCLUDED = Reason("no include pattern names it")


class Decision(NamedTuple):
    action: Action
    reason: Reason
    assets: tuple[int, ...] = ()
    row_rules: tuple[RuleRef, ...] = ()
    column_rules: tuple[RuleRef, ...] = ()


class Restriction(NamedTuple):
    """One pattern of restricted_assets.yaml."""

    pattern: str
    key: Key
    may_be_empty: bool
    asset: int
    rule: RuleRef | None = None


class Selection:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.restrictions = list(_restrictions(project))
        self._credentialed = project.credentialed
        self.matched: set[Restriction] = set()
        self._reason = cache(self._make_reason)

    def decide(self, path: str) -> Decision:
        if is_litter(path):
            return Decision(Action.EXCLUDE, LITTER)
        hits = [entry for entry in self.restrictions if matches(entry.pattern, path)]
        self.matched.update(hits)
        hits += self._naming(path)
        if self._credentialed:
            hits = [hit for hit in hits if not self._is_lifted(hit, path)]
        if not hits:
            return Decision(*self._by_policy(path))
        paths = [hit for hit in hits if hit.rule is None]
        rows, columns = (
            tuple(dict.fromkeys(hit.rule for hit in hits if hit.rule and hit.key[2] == kind))
            for kind in ("rows", "columns")
        )
        action, reason = (Action.WITHHOLD, LITTER) if paths else self._by_policy(path)
        if action is not Action.EXCLUDE:
            deciding = (paths or hits)[0]
            kind = deciding.key[-2] if deciding.rule is None else deciding.key[2]
            label = f"{kind} of asset {self.project.assets[deciding.asset].id}"
            reason = self._reason("restricted_assets", deciding.key, f"{label}: {deciding.pattern}")
            action = Action.WITHHOLD if paths else Action.FILTER
        return Decision(action, reason, tuple(dict.fromkeys(hit.asset for hit in paths)), rows, columns)

    def _is_lifted(self, hit: Restriction, path: str) -> bool:
        """`credentialed_paths` lift only the `paths` that they lie within: upstream files among the labels stay out."""
        own = self._credentialed
        if not own or self.project.assets[hit.asset] is not own:
            return False
        labels = [pattern for pattern in own.credentialed_paths if matches(pattern, path)]
        if hit.key[2] != "paths" or hit.pattern in labels:
            return bool(labels)
        return any(matches(hit.pattern, pattern.removeprefix("./").lstrip("/")) for pattern in labels)

    def _naming(self, path: str) -> Iterator[Restriction]:
        """The `file_columns` in which withheld rows name this file."""
        followed = self.project.followed
        keys = list(followed.files.get(folded(path), ())) if followed.files else []
        keys += filter(None, map(followed.unfound.get, tails_of(folded(path)))) if followed.unfound else ()
        for key in keys:
            asset, rule, column = map(int, key[1::2])
            rules = self.project.assets[asset].rows
            yield Restriction(rules[rule].file_columns[column] if rules else "named by its rows", key, True, asset)

    def concerns(self, folder: str) -> bool:
        """Whether a pattern names this folder, or something in it by way of the folder's name."""
        include = self.project.policy.include
        restricted = [entry.pattern for entry in self.restrictions]
        inside = folded(folder) + "/"
        return (
            any(matches(pattern, inside) for pattern in restricted)
            or any(folded(pattern).removeprefix("./").lstrip("/").startswith(inside) for pattern in restricted)
            or (
                excluding(self.project.policy.exclude, inside) is None
                and any(_may_include(pattern, folder) for pattern in include if not pattern.startswith("!"))
            )
        )

    def _by_policy(self, path: str) -> tuple[Action, Reason]:
        policy = self.project.policy
        included = including(policy.include, path)
        if included is None:
            return Action.EXCLUDE, NOT_INCLUDED
        excluded = excluding(policy.exclude, path)
        if excluded is not None:
            return Action.EXCLUDE, self._reason("policy", ("exclude", excluded), f"exclude: {policy.exclude[excluded]}")
        return Action.SHIP, self._reason("policy", ("include", included), f"include: {policy.include[included]}")

    def _make_reason(self, registry: str, key: Key, text: str) -> Reason:
        places = self.project.places[registry]
        return Reason(text, places.file, places.line(key))


def _may_include(pattern: str, folder: str) -> bool:
    """Whether the folder, or a folder above it, matches the pattern's first parts."""
    parts = pattern.removeprefix("./").strip("/").split("/")[: folder.count("/") + 1]
    return matches_anchored("/".join(parts), folder + "/")


def _restrictions(project: Project) -> Iterator[Restriction]:
    for number, asset in enumerate(project.assets):
        for index, pattern in enumerate(asset.paths):
            yield Restriction(pattern, ("assets", number, "paths", index), asset.may_be_empty, number)
        kinds: dict[str, Sequence[RowRule | ColumnRule]] = {"rows": asset.rows, "columns": asset.columns}
        for kind, rules in kinds.items():
            for index, rule in enumerate(rules):
                for position, pattern in enumerate(rule.files):
                    key = ("assets", number, kind, index, "files", position)
                    optional = asset.may_be_empty or rule.may_be_empty
                    yield Restriction(pattern, key, optional, number, RuleRef(number, index))
