"""Fixes of media types and of extraction. Where a file is at hand, its content decides."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from packager.profile import ColumnProfile, TableProfile
from packager.profile.shapes import MISSING, Shape
from packager.profile.types import loaded_name
from packager.runtime.workers import Workers
from packager.tables.registry import JSON, JSONL
from packager.validation.files import LocalFiles
from packager.validation.fix.edits import Change, append, assign, free_id, remove
from packager.validation.fix.tables import path_of, spelt_among, step_path
from packager.validation.fix.values import type_term
from packager.validation.jsonpaths import EACH, Step, steps_of
from packager.validation.mlcroissant import context, media
from packager.validation.outline import GIT, Field, Outline, Resource
from packager.validation.scan import Reading, is_json_array, scan_files
from packager.validation.values import RowsAt, access_of, column_of, gaps, nested_steps, rows_at, trail, traps_of

Profiles = Mapping[str, TableProfile]
"""By the id of a file or a file set, which is known by its first file."""

_WHOLE = {Shape.INTEGER, Shape.DIGITS}
_NARROW_TYPES = {
    "Boolean": {Shape.BOOLEAN, Shape.TRUTH},
    "Integer": _WHOLE,
    "Float": _WHOLE | {Shape.FLOAT, Shape.WHOLE_FLOAT, Shape.INEXACT_FLOAT, Shape.DECIMAL, Shape.WHOLE_DECIMAL},
}
_WIDE_TYPES = ("Text", "Float", "DateTime", "Time")


def fix_media_types(outline: Outline) -> Iterator[Change]:
    """A type that nothing loads is left as it is, since the usual spelling is the registered one."""
    for resource in outline.resources:
        meant, loaded = media.meant_as(resource), media.loaded_as(resource)
        fields = outline.readers.get(resource, [])
        if not resource.formats:
            wrong = True
        elif resource in outline.contents:
            wrong = not (resource.is_archive or GIT in resource.formats) and meant in (media.ZIP, media.TAR)
        elif loaded not in (*media.TABLES, media.ARFF) and any(map(access_of, fields)) and meant not in media.TABLES:
            meant = media.by_ending(resource)
            wrong = meant in media.TABLES
        else:
            wrong = (
                bool(fields)
                and meant in media.LOADABLE
                and (not loaded or (loaded, meant) == (media.JSON, media.JSONL))
            )
        if wrong and meant and (media.is_parsed(outline, resource) or not resource.formats):
            yield _declare(resource, meant)


def _declare(resource: Resource, media_type: str) -> Change:
    """Keeps what stays true beside the new type, such as `application/gzip`."""
    kept = [name for name in resource.formats if "gzip" in name or "markdown" in name]
    return assign(resource.node, "encodingFormat", [media_type, *kept] if kept else media_type)


def profile_sources(outline: Outline, local: LocalFiles, scratch: Path, workers: Workers) -> Profiles:
    names, jobs = [], []
    for resource, fields in outline.readers.items():
        kind = media.TABLES.get(media.loaded_as(resource))
        if kind and resource in local.files and local.files[resource][0].path.is_file():
            file, reading = local.files[resource][0], Reading(kind)
            if kind == JSON:
                reading = replace(reading, rows_at=rows_at(fields) or RowsAt((), is_json_array(file.path)))
            names.append(resource.node.id)
            jobs.append((reading, [file], scratch))
    scans = workers.map(_scan_or_lines, jobs, label="Reading tables", size=lambda job: job[1][0].path.stat().st_size)
    return {name: profile for name, profile in zip(names, scans, strict=True) if profile}


def _scan_or_lines(job: tuple[Reading, Any, Path]) -> TableProfile | None:
    """`datasets` and pandas write JSON Lines under the name `.json`."""
    reading, files, scratch = job
    (scan,) = scan_files(job)
    if scan.damage and reading.kind == JSON:
        (scan,) = scan_files((Reading(JSONL), files, scratch))
    return scan.profile


def fix_mistaken_types(outline: Outline, profiles: Profiles) -> Iterator[Change]:
    for name, profile in profiles.items():
        resource, actual = outline.resource[name], profile.format.media_type
        is_certain = not profile.format.delimiter or (len(profile.columns) > 1 and not profile.unloadable)
        if is_certain and actual != media.loaded_as(resource):
            yield _declare(resource, actual)


def fix_extraction(outline: Outline, local: LocalFiles, profiles: Profiles) -> Iterator[Change]:
    for resource, fields in outline.readers.items():
        loaded, profile = media.loaded_as(resource), profiles.get(resource.node.id)
        if loaded not in (*media.TABLES, media.ARFF) or not media.is_parsed(outline, resource):
            continue
        place = rows_at(fields)
        if loaded == media.JSON and profile and not place and not any(field.extracts("jsonPath") for field in fields):
            place = RowsAt((), is_json_array(local.files[resource][0].path))
        has_gaps = bool(profile and any(gaps(fields, profile)))
        for field in fields:
            if not (steps := _meant_steps(field, profile, in_json=loaded == media.JSON)):
                continue
            if loaded != media.JSON and (field.extracts("column"),) != steps:
                yield from _rewrite(field, {"column": steps[0]}, steps[1:])
            # Whole rows are extracted, since a path such as `$[*].name` skips the rows that lack the key.
            elif loaded == media.JSON and place and (has_gaps or not field.extracts("jsonPath")):
                yield from _rewrite(field, {"jsonPath": path_of((*place.steps, *[EACH] * place.many))}, steps)


def _meant_steps(field: Field, profile: TableProfile | None, *, in_json: bool) -> tuple[Step, ...]:
    """The keys from a row to what the field's `extract` is after; empty if that is not clear."""
    if field.extracts("fileProperty"):
        return ()
    if path := field.extracts("jsonPath"):
        access = access_of(field)
        steps = access.extracted if access else ()
        # Outside JSON a path starts at the row, so an array that it runs through is a column.
        return (
            steps if in_json or (steps and EACH not in (steps_of(path) or ())[1:] and isinstance(steps[0], str)) else ()
        )
    column = field.extracts("column") or field.node.text("name") or ("" if field.extract else field.label)
    if not column:
        # croissant-baker keeps the empty name of an index column, for which pandas makes one up.
        unnamed = [item.name for item in profile.columns if item.name.startswith("Unnamed: ")] if profile else []
        return tuple(unnamed) if len(unnamed) == 1 else ()
    if profile and profile.column(column):
        return (column,)
    if renamed := [item.loaded_name for item in (profile.columns if profile else ()) if item.name == column]:
        return tuple(filter(None, renamed[:1]))
    if profile and (near := spelt_among(column, [loaded_name(item) for item in profile.columns])):
        return (near,)
    nested = _under_parent(field, column)
    if profile and len(trail(profile, nested)) < len(nested):
        nested = nested_steps(column, profile) or nested
    return nested


def _under_parent(field: Field, column: str) -> tuple[str, ...]:
    """croissant-baker names a sub-field's column `parent/key`, and a key may itself hold a `/`."""
    outer = field.parent.extracts("column") if field.parent else ""
    if field.parent and outer and column.startswith(f"{outer}/"):
        return (*_under_parent(field.parent, outer), column.removeprefix(f"{outer}/"))
    return (column,)


def _rewrite(field: Field, extract: dict[str, Any], steps: Sequence[Step]) -> Iterator[Change]:
    """One transform a step, because mlcroissant applies each to every item of a list."""
    source = field.source
    assert source
    # A new object, since the old one is still read for this field's sub-fields.
    unknown = {key: value for key, value in field.extract.raw.items() if _is_other(field, key)} if field.extract else {}
    yield assign(source, "extract", extract | unknown)
    if steps:
        transforms = [{"jsonPath": step_path(step)} for step in steps] + [node.raw for node in field.transforms]
        yield assign(source, "transform", transforms if len(transforms) > 1 else transforms[0])


def _is_other(field: Field, key: str) -> bool:
    return field.node.document.term(key) not in ("column", "jsonPath")


def fix_shared_json(outline: Outline) -> Iterator[Change]:
    """mlcroissant makes one table of all the paths into a file, so each place of rows needs an entry of its own."""
    taken = set(outline.document.definitions)
    for resource in outline.readers:
        entries: dict[str, str] = {}
        for record_set in outline.record_sets if media.loaded_as(resource) == media.JSON else ():
            fields = [field for field in record_set.fields if field.origin == resource.node.id]
            paths = filter(None, (field.extracts("jsonPath") for field in fields))
            places = {path[: path.rfind("*") + 1] for path in paths}
            if len(places) != 1:
                continue
            place = places.pop()
            if entries and place not in entries:
                entries[place] = free_id(f"{resource.node.id}_{record_set.node.id}", taken)
                twin = resource.node.raw | {resource.node.key("@id"): entries[place]}
                yield append(outline.document.root, "distribution", twin)
            if (name := entries.setdefault(place, resource.node.id)) != resource.node.id:
                for source in filter(None, (field.source for field in fields)):
                    yield assign(source, "fileSet" if "fileSet" in source.keys else "fileObject", {"@id": name})


def fix_objects(outline: Outline, profiles: Profiles) -> Iterator[Change]:
    """A column of objects loads under no type, so its members become sub-fields."""
    taken = set(outline.document.definitions)
    is_newer = context.intended_version(outline.document) == context.VERSION_1_1
    many = {"isArray": True, "arrayShape": "-1"} if is_newer else {"repeated": True}

    def described(name: str, column: ColumnProfile, source: dict[str, Any], in_list: bool) -> dict[str, Any]:
        """The keys of a field of objects; empty for any other column. mlcroissant lines up one level of lists."""
        holder = column.items if column.items and _only(column, Shape.LIST) and not in_list else column
        if not (holder.members and _only(holder, Shape.OBJECT)) or holder.others:
            return {}
        inner = []
        for key, member in holder.members.items():
            own = source | {"transform": [*source["transform"], {"jsonPath": step_path(key)}]}
            entry = {"@type": "cr:Field", "@id": free_id(f"{name}/{key}", taken), "name": key}
            inner.append(
                entry | (described(entry["@id"], member, own, in_list or holder is not column) or {"source": own})
            )
        return {"subField": inner} | ({} if holder is column else many)

    for field in outline.fields:
        profile = profiles.get(field.origin)
        column = column_of(field, profile) if profile and field.is_leaf and not field.parent else None
        if not (column and field.source) or field.referenced or field.data_type in ("BoundingBox", "ImageObject"):
            continue
        source = {key: value for key, value in field.source.raw.items() if key != field.source.key("transform")}
        if keys := described(field.node.id, column, source | {"transform": [n.raw for n in field.transforms]}, False):
            stale = ("source", "dataType", "repeated", "isArray", "arrayShape")
            yield from (remove(field.node, term) for term in stale if term in field.node.keys)
            yield from (assign(field.node, term, value) for term, value in keys.items())


def _only(column: ColumnProfile, shape: Shape) -> bool:
    return column.shapes.keys() - MISSING == {shape}


def fix_data_types(outline: Outline, profiles: Profiles) -> Iterator[Change]:
    """A type under which some row cannot load gives way to one that fits every row, if there is one."""
    for field in outline.fields:
        profile = profiles.get(field.origin)
        column = column_of(field, profile) if profile and field.is_leaf else None
        if not profile or not column:
            continue
        if field.data_type and not any(found.fails for found in traps_of(field, profile, field.data_type)):
            continue
        shapes = (column.items or column).shapes.keys() - MISSING
        narrow = [name for name, fits in _NARROW_TYPES.items() if shapes and shapes <= fits and not field.data_type]
        wanted = (*narrow, *_WIDE_TYPES)
        fitting = (name for name in wanted if not any(found.fails for found in traps_of(field, profile, name)))
        # Objects that never have a member load as empty text.
        name = next(fitting, "Text" if not field.data_type and not column.members else "")
        if name:
            beside = [
                given for given in field.node.texts("dataType") if outline.document.term(given) != field.data_type
            ]
            yield assign(field.node, "dataType", [type_term(name), *beside] if beside else type_term(name))
