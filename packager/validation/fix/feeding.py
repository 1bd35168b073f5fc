"""Finds the rows and the column that a field means, where the files at hand leave one choice."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from packager.validation.document import listed
from packager.validation.fix.edits import Change, Remark, append, assign, free_id
from packager.validation.fix.links import file_names
from packager.validation.fix.tables import Table, Tables, path_of, source_of
from packager.validation.jsonpaths import EACH, Step, steps_of
from packager.validation.mlcroissant import media
from packager.validation.mlcroissant.rejections import link_kind
from packager.validation.outline import Field, Outline, RecordSet, Resource
from packager.validation.spelling import plain
from packager.validation.values import rows_at

# What tells the parts of one table apart: a split or a number, but no version.
_PART = re.compile(r"(?i)(?<![a-z])(?:train(?:ing)?|val(?:id(?:ation)?)?|dev|test(?:ing)?)(?![a-z])|(?<![v\d.])\d+")
_FILLER = re.compile(r"(?i)[_ -]?(?:records?|record[_ -]?set|rows|table|files?|csv|tsv|jsonl?|parquet)$")


class _Fit(NamedTuple):
    resource: Resource
    table: Table
    steps: dict[Field, tuple[str, ...]]
    """For each field that the table has, the keys that lead to its values."""


def fix_absent_sources(outline: Outline, tables: Tables) -> Iterator[Change | Remark]:
    taken = set(outline.document.definitions)
    for record_set in outline.record_sets:
        unfed = [field for field in record_set.leaves if _lacks_a_file(field)]
        if record_set.is_inline or not unfed:
            continue
        named = _named_files(outline, record_set)
        fits = _best(record_set, _fits(record_set, named or outline.resources, unfed, tables))
        # A table that nothing else points at must account for most of the record set.
        if not fits or not (named or 2 * len(fits[0].steps) > len(unfed)):
            continue
        absent = [item.node.id for item in outline.resources if tables.is_absent(item)]
        if absent and not named and not all(_is_namesake(record_set, fit.resource) for fit in fits):
            why = f"its fields fit {listed([fits[0].resource.node.id])}, but may be meant for {listed(absent)}"
            yield Remark(record_set.node.way, f"{why}, of which no copy is at hand.")
            continue
        name, kind = fits[0].resource.node.id, link_kind(outline, fits[0].resource.node.id)
        if _are_parts(fits):
            name, kind = free_id(f"{record_set.node.id}_files", taken), "fileSet"
            yield _gather(outline, name, [fit.resource for fit in fits])
        elif len(fits) > 1:
            yield _undecided(record_set, fits)
            continue
        for field, steps in fits[0].steps.items():
            given = field.source.raw if field.source else {}
            how = {} if field.extract else source_of(fits[0].table, steps, [node.raw for node in field.transforms])
            yield assign(field.node, "source", {kind: {"@id": name}} | given | how)


def fix_rows_in_json(outline: Outline, tables: Tables) -> Iterator[Change | Remark]:
    """Fields that look for their rows at the wrong place in a JSON file, such as the top of `{"rows": [...]}`."""
    for record_set in outline.record_sets:
        for resource in outline.origins(record_set):
            fields = [field for field in record_set.leaves if field.origin == resource.node.id]
            found = [table for table in tables.of(resource) if table.rows is not None] if fields else []
            paths = [path for field in fields if (path := field.extracts("jsonPath"))]
            if any(table.holds(path) and _keys_of(path, table) for table in found for path in paths):
                continue
            fits = [
                _Fit(resource, table, {field: steps for field in fields if (steps := _steps_anew(field, table))})
                for table in found
            ]
            fits = _best(record_set, [fit for fit in fits if 2 * len(fit.steps) > len(fields)])
            if len(fits) > 1:
                yield _undecided(record_set, fits)
            # Columns of the top rows are turned into paths later, with those of files that are not at hand.
            elif fits and (paths or fits[0].table.shown):
                for field, steps in fits[0].steps.items():
                    yield from _take(field, fits[0].table, steps)


def fix_gaps_in_deep_rows(outline: Outline, tables: Tables) -> Iterator[Change]:
    """Paths through several arrays, or through `.*`, skip the rows that lack a key, and our reader cannot tell."""
    for record_set in outline.record_sets:
        for resource in outline.origins(record_set):
            fields = [field for field in record_set.leaves if field.origin == resource.node.id]
            paths = {field: path for field in fields if (path := field.extracts("jsonPath"))}
            for table in tables.of(resource) if paths and not rows_at(fields) else ():
                start = path_of(table.rows or ())
                keys = {field: steps_of("$" + path.removeprefix(start)) for field, path in paths.items()}
                is_plain = all(steps and steps[0] in table.columns and EACH not in steps for steps in keys.values())
                if table.has_gaps and is_plain and all(path.startswith(start) for path in paths.values()):
                    for field, steps in keys.items():
                        yield from _take(field, table, steps or ())


def _take(field: Field, table: Table, steps: Sequence[Step]) -> Iterator[Change]:
    assert field.source
    for key, value in source_of(table, steps, [node.raw for node in field.transforms]).items():
        yield assign(field.source, key, value)


def _keys_of(path: str, table: Table) -> bool:
    """Whether the rows have what a path through them is after."""
    keys = (steps_of(path) or ())[len(table.rows or ()) :]
    return not keys or keys[0] in table.columns


def _steps_anew(field: Field, table: Table) -> tuple[str, ...]:
    if field.extracts("fileProperty"):
        return ()
    if not (path := field.extracts("jsonPath")):
        return _steps(field, table)
    # Of a path that ends at an array, or runs through several, we cannot tell where it means its rows to be.
    steps = steps_of(path) or ()
    keys = steps[steps.index(EACH) + 1 :] if EACH in steps else steps
    return table.find(keys) if all(isinstance(key, str) for key in keys) else ()


def _undecided(record_set: RecordSet, fits: Sequence[_Fit]) -> Remark:
    places = listed([fit.resource.node.id + fit.table.shown for fit in fits])
    why = f"its fields fit {places} alike. Give one field its source, and the others will follow it."
    return Remark(record_set.node.way, why)


def _lacks_a_file(field: Field) -> bool:
    links = ("field", "fileObject", "fileSet", "distribution", "recordSet", "@id")
    return not any(link in field.source.keys for link in links) if field.source else not field.is_fed


def _named_files(outline: Outline, record_set: RecordSet) -> list[Resource]:
    """Those that its other fields read, or that the record set itself names, as Croissant's drafts had it."""
    node = record_set.node
    terms = ("source", "fileObject", "fileSet", "distribution")
    given = [name for holder in (node, *node.children("source")) for term in terms for name in holder.ids(term)]
    hinted = map(file_names(outline).id_of, given) if given else ()
    return outline.origins(record_set) or [outline.resource[name] for name in hinted if name in outline.resource]


def _fits(record_set: RecordSet, files: Sequence[Resource], unfed: Sequence[Field], tables: Tables) -> list[_Fit]:
    paths = {path for field in record_set.fields if (path := field.extracts("jsonPath"))}
    fits = (
        _Fit(resource, table, {field: steps for field in unfed if (steps := _steps(field, table))})
        for resource in files
        for table in tables.of(resource)
        if table.rows is None or all(map(table.holds, paths))
    )
    return [fit for fit in fits if fit.steps and fit.resource.node.id]


def _steps(field: Field, table: Table) -> tuple[str, ...]:
    if path := field.extracts("jsonPath"):
        return (path,) if table.holds(path) and _keys_of(path, table) else ()
    chain: list[str] = []
    outer: Field | None = field
    while outer:
        chain.insert(0, outer.label)
        outer = outer.parent
    spellings = (
        [[column]] if (column := field.extracts("column")) else [chain, [*chain[:-1], field.node.id.rpartition("/")[2]]]
    )
    spellings += [re.split(r"[./]", spellings[0][-1])] if column or not field.parent else []
    return next(filter(None, map(table.find, spellings)), ())


def _best(record_set: RecordSet, fits: list[_Fit]) -> list[_Fit]:
    """Those that feed the most fields and, of them, those named as the record set is."""
    most = max((len(fit.steps) for fit in fits), default=0)
    fits = [fit for fit in fits if len(fit.steps) == most]
    fits = [fit for fit in fits if _is_namesake(record_set, fit.resource)] or fits
    return [fit for fit in fits if _bare(fit.table.shown.replace(".", "/")) in _names(record_set)] or fits


def _bare(name: str) -> str:
    """What is left of `data/Trees.csv`, `trees-file` and `tree_records` alike."""
    return plain(_FILLER.sub("", PurePosixPath(name).name.partition(".")[0])).removesuffix("s")


def _names(record_set: RecordSet) -> set[str]:
    return {_bare(record_set.node.id), _bare(record_set.node.text("name"))} - {""}


def _is_namesake(record_set: RecordSet, file: Resource) -> bool:
    return not _names(record_set).isdisjoint(map(_bare, (file.node.id, file.node.text("name"), file.url)))


def _are_parts(fits: Sequence[_Fit]) -> bool:
    """Whether they are the splits or shards of one table, which a file set can gather."""
    files = [fit.resource for fit in fits]
    stems = {(_PART.sub("*", fit.resource.url), fit.table.rows, *fit.steps.values()) for fit in fits}
    is_plain = all(file.is_relative and not file.is_set for file in files)
    return is_plain and len(stems) == 1 and len({file.url for file in files}) == len(files) > 1


def _gather(outline: Outline, name: str, files: Sequence[Resource]) -> Change:
    entry: dict[str, Any] = {"@type": "cr:FileSet", "@id": name, "name": name}
    entry["encodingFormat"] = media.loaded_as(files[0]) or media.meant_as(files[0])
    entry["includes"] = [glob.escape(PurePosixPath(file.url).as_posix()) for file in files]
    return append(outline.document.root, "distribution", entry)
