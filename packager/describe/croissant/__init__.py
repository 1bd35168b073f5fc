"""Writes croissant.json: Croissant 1.1 with RAI 1.0, in which every record set loads with mlcroissant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from packager.core.hashing import FileEntry
from packager.describe.croissant import remarks
from packager.describe.croissant.arrays import array_record_sets
from packager.describe.croissant.card_faults import card_faults
from packager.describe.croissant.configs import Config, DescribedTable, Part, described_tables
from packager.describe.croissant.declared import declaration_faults
from packager.describe.croissant.heading import heading
from packager.describe.croissant.links import join_pictures, write_references
from packager.describe.croissant.records import RecordSet, Splits
from packager.describe.croissant.resources import Resources
from packager.describe.rai import rai_metadata
from packager.describe.tables.gather import Tables
from packager.findings import Finding
from packager.hosts.loaded import HOSTS
from packager.profile.arrays import Array
from packager.registry.project import Project

__all__ = ["Config", "DescribedTable", "Description", "Part", "describe_dataset"]


@dataclass(frozen=True)
class Description:
    document: dict[str, Any]
    findings: list[Finding]
    tables: list[DescribedTable]


def describe_dataset(
    project: Project,
    tables: Tables,
    files: Sequence[FileEntry],
    arrays: Mapping[str, Sequence[Array]],
    *,
    signed: bool,
) -> Description:
    """`files` are all but the views."""
    places, ids = project.places["release"], tables.ids
    types = {profile.path: profile.format.media_type for profile in tables.profiles if not profile.section}
    resources = Resources([*files, *tables.views], types, ids, arrays)
    references, findings = declaration_faults(tables.declared, places)
    findings += tables.findings

    record_sets: dict[str, RecordSet] = {}
    targets = {item.target for item in references if item.target != item.table}
    for table in tables.loaded:
        if table.views or not table.fails_in_mlcroissant:
            record_set = RecordSet(table, is_target=table.group.name in targets)
            findings += remarks.column_findings(record_set.remarks)
            if record_set.columns:
                record_sets[table.group.name] = record_set

    splits, nodes = Splits(ids), []
    for name, record_set in record_sets.items():
        nodes += record_set.write(resources.source(name, [part.path for part in record_set.group.parts]), ids, splits)
    findings += write_references(references, record_sets, places)
    for table in tables.loaded:
        if table.pictures and (name := table.group.name) in record_sets and name not in targets:
            node = next(node for node in nodes if node["@id"] == name)
            nodes += join_pictures(table, record_sets[name], node, resources, ids)
    file_sets = list(zip(tables.file_set_ids, project.release.file_sets, strict=True))
    of_files, faults = resources.declared_sets(file_sets, places)
    nodes += [*of_files, *resources.picture_sets(), *array_record_sets(arrays, resources.globs, ids), *splits.nodes()]

    document = heading(project, signed=signed) | rai_metadata(project)
    document |= {"distribution": resources.distribution(), "recordSet": nodes}
    described = described_tables(tables.loaded, record_sets.keys(), resources.globs, ids)
    findings += [*faults, *_version_faults(project, document["version"])]
    if HOSTS[project.release.host].shows_configs:
        findings += card_faults(project.release, tables, [entry.path for entry in files], arrays)
    return Description(document, findings, described)


def _version_faults(project: Project, written: str) -> Iterator[Finding]:
    if written != project.release.version:
        message = (
            f"Croissant asks for MAJOR.MINOR.PATCH, so `{project.release.version}` is written as `{written}` there."
        )
        yield project.places["release"].fault("croissant.version_form", ("version",), message)
