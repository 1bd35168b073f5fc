"""Writes croissant.json: Croissant 1.1 with RAI 1.0, in which every record set loads with mlcroissant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from packager.core.hashing import FileEntry
from packager.describe.croissant import remarks
from packager.describe.croissant.configs import DescribedTable, Part, described_tables
from packager.describe.croissant.declared import declaration_faults
from packager.describe.croissant.grouping import Group, declared_groups, undeclared_groups
from packager.describe.croissant.heading import heading
from packager.describe.croissant.ids import Ids
from packager.describe.croissant.links import write_references
from packager.describe.croissant.records import RecordSet, Splits
from packager.describe.croissant.resources import Resources
from packager.describe.rai import rai_metadata
from packager.findings import Finding
from packager.hosts.loaded import HOSTS
from packager.profile import TableProfile
from packager.registry.places import Places
from packager.registry.project import Project

__all__ = ["DescribedTable", "Description", "Part", "describe_dataset"]


@dataclass(frozen=True)
class Description:
    document: dict[str, Any]
    findings: list[Finding]
    tables: list[DescribedTable]


def describe_dataset(
    project: Project, profiles: Sequence[TableProfile], files: Sequence[FileEntry], *, signed: bool
) -> Description:
    release, places, ids = project.release, project.places["release"], Ids()
    profiles = sorted(profiles, key=lambda profile: profile.path)
    resources = Resources(files, {profile.path: profile.format.media_type for profile in profiles}, ids)

    # Declared names take their ids first, so that nothing that we name can displace them.
    declared, findings = declared_groups(release.tables, profiles, resources.paths, places, ids)
    file_sets = [(ids.new(item.name), item) for item in release.file_sets]
    references, faults = declaration_faults(declared, places)
    findings += faults
    taken = {part.path for group in declared for part in group.parts}
    groups = [piece for group in declared for piece in _by_format(group, ids, places, findings)]
    groups += undeclared_groups([profile for profile in profiles if profile.path not in taken], ids)

    record_sets: dict[str, RecordSet] = {}
    targets = {item.target for item in references if item.target != item.table}
    findings += remarks.unloadable_findings([profile for profile in profiles if profile.unloadable])
    for group in groups:
        if parts := [part for part in group.parts if not part.unloadable]:
            record_set = RecordSet(replace(group, parts=parts), is_target=group.name in targets)
            findings += [*remarks.column_findings(record_set.remarks), *remarks.empty_row_findings(parts)]
            if record_set.columns:
                record_sets[group.name] = record_set

    splits, nodes = Splits(ids), []
    for name, record_set in record_sets.items():
        nodes += record_set.write(resources.source(name, [part.path for part in record_set.group.parts]), ids, splits)
    findings += write_references(references, record_sets, places)
    of_files, faults = resources.declared_sets(file_sets, places)
    nodes += [*of_files, *resources.picture_sets(), *splits.nodes()]

    document = heading(project, signed=signed) | rai_metadata(project)
    document |= {"distribution": resources.distribution(), "recordSet": nodes}
    tables = described_tables(groups, record_sets.keys(), resources.globs)
    findings += [*faults, *_config_faults(tables, groups, project), *_version_faults(project, document["version"])]
    return Description(document, findings, tables)


def _by_format(group: Group, ids: Ids, places: Places, findings: list[Finding]) -> list[Group]:
    """A record set reads one format, so each further format of a declared table gets a record set of its own."""
    formats = list(dict.fromkeys(part.format for part in group.parts if not part.unloadable))
    if len(formats) < 2:
        return [group]
    first = replace(group, parts=[part for part in group.parts if part.format == formats[0] or part.unloadable])
    others = [
        replace(
            group,
            name=ids.new(f"{group.name}_{other.name}"),
            parts=[part for part in group.parts if part.format == other and not part.unloadable],
        )
        for other in formats[1:]
    ]
    named = " and ".join(f"`{other.name}`" for other in others)
    message = (
        f"The files of `{group.name}` are in several formats, so those that are not {formats[0].name} form {named}."
    )
    findings.append(places.fault("croissant.mixed_formats", ("tables", min(group.entries), "files"), message))
    return [first, *others]


def _config_faults(tables: Sequence[DescribedTable], groups: Sequence[Group], project: Project) -> Iterator[Finding]:
    entries = {group.name: group.entries for group in groups}
    for table in tables if HOSTS[project.release.host].shows_configs else ():
        if table.declared and not table.config:
            message = f"The card has no config for `{table.name}`: {table.no_config}."
            yield project.places["release"].fault("host.no_config", ("tables", min(entries[table.name])), message)


def _version_faults(project: Project, written: str) -> Iterator[Finding]:
    if written != project.release.version:
        message = (
            f"Croissant asks for MAJOR.MINOR.PATCH, so `{project.release.version}` is written as `{written}` there."
        )
        yield project.places["release"].fault("croissant.version_form", ("version",), message)
