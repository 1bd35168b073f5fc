"""Holds what release.yaml says of tables' columns, keys and references against the files that ship."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packager.core.wording import counted
from packager.describe.tables.grouping import Group
from packager.findings import Finding, did_you_mean
from packager.profile.keys import KeyValues
from packager.registry.places import Key, Places
from packager.tables.columns import name_key


@dataclass(frozen=True)
class Reference:
    """One whose columns exist and whose values all have a target."""

    table: str
    column: str
    target: str
    target_column: str
    is_unique: bool
    """No two rows of the target share a value, be it the missing one."""
    key: Key


def declaration_faults(groups: Sequence[Group], places: Places) -> tuple[list[Reference], list[Finding]]:
    references: list[Reference] = []
    findings: list[Finding] = []
    for group in groups:
        findings += _column_faults(group, places)
        findings += _key_faults(group, places)
        stated = {pair: index for index, entry in group.entries.items() for pair in entry.references.items()}
        for (column, target), index in stated.items():
            outcome = _reference(group, column, target, groups, places, ("tables", index, "references", column))
            if isinstance(outcome, Reference):
                references.append(outcome)
            elif outcome:
                findings.append(outcome)
    return references, findings


def _names(group: Group) -> dict[str, str]:
    """Each column, nested ones too, by the key under which names are compared."""
    return {name_key(name): name for part in group.parts for top in part.columns for name in top.dotted_names()}


def _is_known(group: Group) -> bool:
    """A table that could not be read has its own finding, and nothing can be said of its columns."""
    return not any(part.unreadable for part in group.parts) and any(part.columns for part in group.parts)


def _absent(group: Group, column: str, names: dict[str, str], places: Places, key: Key) -> Finding:
    message = f"The table `{group.name}` ships no column `{column}`.{did_you_mean(column, names.values())}"
    return places.fault("croissant.unmatched_column", key, message)


def _column_faults(group: Group, places: Places) -> Iterator[Finding]:
    names = _names(group)
    for index, entry in group.entries.items() if _is_known(group) else ():
        stated: list[tuple[str, Key]] = [(name, ("columns", name)) for name in entry.columns]
        stated += [(name, ("key", number)) for number, name in enumerate(entry.key)]
        stated += [(name, ("references", name)) for name in entry.references]
        for name, key in stated:
            if name_key(name) not in names:
                yield _absent(group, name, names, places, ("tables", index, *key))


def _key_faults(group: Group, places: Places) -> Iterator[Finding]:
    keys = {entry.key: index for index, entry in reversed(group.entries.items()) if entry.key}
    if len(keys) > 1:
        message = f"The entries of `{group.name}` name different keys."
        remedy = "A table has one key. State it once, or alike in each entry."
        yield places.fault("croissant.key", ("tables", max(keys.values()), "key"), message, remedy=remedy)
        return
    for key, index in keys.items():
        if not _is_known(group) or not set(map(name_key, key)) <= _names(group).keys():
            continue
        values, named = KeyValues(group.parts, key), ", ".join(f"`{name}`" for name in key)
        if blank := values.blank():
            message = f"The key {named} is empty in {counted(blank.count, 'row')}, first in {blank.place}."
            yield places.fault("croissant.key", ("tables", index, "key"), message)
        if repeated := values.repeated():
            message = (
                f"The key {named} repeats an earlier value in {counted(repeated.count, 'row')}, "
                f"first in {repeated.place}."
            )
            yield places.fault("croissant.key", ("tables", index, "key"), message)


def _reference(
    group: Group, column: str, target: str, groups: Sequence[Group], places: Places, key: Key
) -> Reference | Finding | None:
    table, _, other = target.partition("/")
    found = next((item for item in groups if item.name.casefold() == table.casefold()), None)
    if not found or not other:
        hint = "" if found else did_you_mean(table, [item.name for item in groups])
        message = f"`{target}` does not name a declared table that ships, and a column in it.{hint}"
        return places.fault(
            "croissant.reference", key, message, remedy="Write it as `table/column`, and declare that table."
        )
    if not (_is_known(group) and _is_known(found)) or name_key(column) not in _names(group):
        return None
    if name_key(other) not in (names := _names(found)):
        return _absent(found, other, names, places, key)
    targets = KeyValues(found.parts, (other,))
    if dangling := KeyValues(group.parts, (column,)).outside(targets):
        rows = counted(dangling.count, "row")
        message = f"`{column}` has a value that `{target}` lacks in {rows}, first in {dangling.place}."
        return places.fault("croissant.reference", key, message)
    blank = targets.blank()
    return Reference(
        group.name, column, found.name, other, not targets.repeated() and not (blank and blank.count > 1), key
    )
