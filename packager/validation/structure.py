"""Faults of ids, sources and roots, most of which mlcroissant lets pass."""

import re
from collections.abc import Iterator

from packager.findings import Finding, did_you_mean
from packager.validation.document import Document, Node, json_path, quoted
from packager.validation.mlcroissant.messages import EVERYTHING, Cause
from packager.validation.outline import Outline
from packager.validation.spelling import spelling_causes

_RENAME = "Give each its own id, such as `table/column`."


def rival_roots(document: Document) -> list[Node]:
    """Other datasets with an id. mlcroissant takes whichever it meets first for the root, in an order that varies."""
    root = document.root
    return [node for node in document.nodes if "Dataset" in node.types and node.id not in ("", root.id)]


def repeated_ids(outline: Outline) -> Iterator[tuple[Node, Node]]:
    """Each file, record set or field whose id is taken, with the one that took it."""
    first: dict[str, Node] = {}
    for part in outline.parts:
        if part.node.id and first.setdefault(part.node.id, part.node).raw is not part.node.raw:
            yield part.node, first[part.node.id]


def is_rewritten(name: str) -> bool:
    """Whether resolving an id as a relative address changes it."""
    return ":" not in name and bool(re.search(r"^/|//|(^|/)\.\.?(/|$)", name))


def structure_faults(outline: Outline) -> Iterator[Finding | Cause]:
    document = outline.document
    for node in rival_roots(document):
        message = (
            f"{node.label} is typed as a dataset and has an id. On some runs mlcroissant takes it for the dataset "
            "itself, and then sees none of your files or record sets."
        )
        yield document.fault("croissant.wrong_root", node.at("@type"), message)
    for node, first in repeated_ids(outline):
        message = f"The id {node.label} is already used at {json_path(first.way)}, so mlcroissant merges the two."
        if node.types == first.types:
            yield document.fault("croissant.repeated_id", node.at("@id"), message)
        else:
            yield Cause(node.at("@id"), message, _RENAME, EVERYTHING, "croissant.repeated_id")
    for part in outline.parts:
        if is_rewritten(part.node.id):
            message = f"mlcroissant reads the id {part.node.label} as a path and rewrites it."
            yield document.fault("croissant.rewritten_id", part.node.at("@id"), message)
    for record_set in outline.record_sets:
        own = [field.node.id for field in record_set.fields]
        for name in (name for name in record_set.node.ids("key") if name not in own):
            message = f"The key {quoted(name)} is no field of {record_set.node.label}.{did_you_mean(name, own)}"
            remedy = "Name the field by its whole id."
            yield document.fault("croissant.value", record_set.node.at("key"), message, remedy=remedy)
    yield from spelling_causes(document)
    yield from _unfed(outline)


def _unfed(outline: Outline) -> Iterator[Finding | Cause]:
    document = outline.document
    for record_set in outline.record_sets:
        if record_set.is_inline:
            continue
        if not record_set.fields:
            message = f"{record_set.node.label} has no fields, so it cannot load."
            yield document.fault("croissant.no_source", record_set.node.at("field"), message, remedy="Add its fields.")
        unfed = [field for field in record_set.leaves if not field.is_fed]
        for field in unfed:
            message = f"{field.node.label} has no `source`, so it has no value in any record."
            if len(unfed) < len(record_set.leaves):
                yield document.fault("croissant.no_source", field.node.at("source"), message)
            else:
                remedy = (
                    f"Add a `source` that names the file and the column, or give {record_set.node.label} inline `data`."
                )
                yield Cause(
                    field.node.at("source"), message, remedy, ("does not define `source`",), "croissant.no_source"
                )
