"""Rows that ship in a file under a rule, and that none of its `records` reach."""

import re
from collections.abc import Iterator, Sequence

from packager.core.selectors import leads_to, steps_of
from packager.core.wording import counted
from packager.findings import Finding, Severity, finding
from packager.registry.assets import RowRule
from packager.registry.project import Project
from packager.stage.records import as_key, has_column, outermost, quoted
from packager.stage.row_filter import removed_columns, rules_of, tested_columns
from packager.stage.scan import FilterResult
from packager.tables import Outline
from packager.tables.columns import name_key

_RULE = "coverage.unreached_rows"
_IN_ANY_TABLE = ("id", "name", "title", "type", "url")
_REFERENCE = re.compile(r"(.+?)[ _-]?ids?")


def unreached_findings(project: Project, result: FilterResult) -> Iterator[Finding]:
    path, tally = result.entry.path, result.tally
    rules = rules_of(project, result.entry)
    named = [*tested_columns(project, result.entry), *removed_columns(project, result.entry)]
    filtered = [place for rule in rules if isinstance(rule, RowRule) for place in rule.records]
    paths = [place for rule in rules for place in rule.records]
    # The objects beside the way to the rows, such as `info` and `license`, are mostly the file's own notes.
    beside = {place for place in tally.unreached if any(_is_above(place, path) for path in paths)}
    told: list[str] = []
    for place, outline in tally.unreached.items():
        if any(leads_to(outer, place) for outer in told):
            continue
        lead = f"No rule reaches the {counted(outline.rows, 'row')} at `{place}`"
        if column := _shared_column(outline, named, tally.ruled_columns, must_be_alike=place in beside):
            message = f"{lead}, which have `{column}` as the rule's own rows do."
            remedy = f"Add `{place}` to the rule's `records`."
        elif place not in beside and (link := reference(outline, filtered, tally.ruled_columns)):
            column, ruled, key = link
            message = f"{lead}, whose `{column}` refers to the filtered rows at `{ruled}`."
            followed = f'{{files: ["{path}"], {as_key([ruled])}, column: {key}}}'
            remedy = (
                f"Add a rule for this file, with `{as_key([place])}` and "
                f"`where: {{column: {column}, in_withheld: {followed}}}`."
            )
        else:
            continue
        told.append(place)
        remedy += " If these rows hold nothing restricted, waive this."
        yield finding(_RULE, path, message, location=place, remedy=remedy, match=place)
    strict = [rule for asset in project.assets if not asset.may_be_empty for _, rule in asset.rules() if rule in rules]
    expected = [place for rule in strict if not rule.may_be_empty for place in rule.records]
    if expected and not tally.reached and not told:
        message = f"The file has no rows at {quoted(expected, 'or')}, so no rule was applied to it."
        yield finding(_RULE, path, message, remedy="Give the file the layout that it has in the source.")
    others = outermost(place for place, outline in tally.unreached.items() if outline.rows > 1 and place not in beside)
    if others := [place for place in others if not any(leads_to(outer, place) for outer in told)]:
        message = f"No rule reaches the rows at {quoted(others)}, so they ship as they are."
        yield finding(_RULE, path, message, severity=Severity.WARNING, match=", ".join(others))


def _is_above(place: str, path: str) -> bool:
    return leads_to(place, path) and len(steps_of(place)) < len(steps_of(path))


def _shared_column(outline: Outline, named: Sequence[str], ruled: Sequence[str], *, must_be_alike: bool) -> str:
    """A column that the rules name. One that any table may have counts only in rows that are alike in the rest."""
    own, theirs = set(map(name_key, outline.columns)), set(map(name_key, ruled))
    is_alike = not theirs or 2 * len(own & theirs) >= len(own | theirs)
    shared = (name for name in named if has_column(outline, name))
    return next((name for name in shared if is_alike or not (must_be_alike or name_key(name) in _IN_ANY_TABLE)), "")


def reference(outline: Outline, filtered: Sequence[str], ruled: Sequence[str]) -> tuple[str, str, str] | None:
    """A column such as `image_id` beside `$.images`, with that path and the column that it seems to refer to."""
    for column in outline.columns:
        if found := _REFERENCE.fullmatch(name_key(column)):
            plurals = (found[1], found[1] + "s", found[1] + "es", found[1][:-1] + "ies")
            is_shared = name_key(column) in map(name_key, ruled)
            for place in filtered:
                is_named = any(name_key(str(step)) in plurals for step in steps_of(place)[-1:])
                if is_named or (is_shared and re.search(r"(?i:[ _-]ids?)$|[a-z]I[Dd]s?$", column)):
                    return column, place, column if is_shared else "id"
    return None
