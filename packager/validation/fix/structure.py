"""Fixes that need no data: the types of objects, and their ids."""

import re
from collections.abc import Iterator

from packager.validation.document import Node, objects
from packager.validation.fix.edits import Change, append, assign, free_id, rename_key
from packager.validation.mlcroissant.rejections import has_type, is_typed_dataset
from packager.validation.outline import Outline, RecordSet
from packager.validation.structure import is_rewritten, repeated_ids, rival_roots

# What schema.org and Croissant's drafts call the same things.
_ALSO = {
    "FileObject": ("datadownload", "mediaobject", "file"),
    "FileSet": ("datadownload",),
    "Field": ("propertyvalue",),
}


def fix_places(outline: Outline) -> Iterator[Change]:
    """Record sets that were listed among the files."""
    root = outline.document.root
    if strays := [item.node.raw for item in outline.resources if "RecordSet" in item.node.types]:
        yield assign(root, "distribution", [value for value, _ in root.items("distribution") if value not in strays])
        yield from (append(root, "recordSet", raw) for raw in strays)


def fix_types(outline: Outline) -> Iterator[Change]:
    root = outline.document.root
    for node in rival_roots(outline.document):
        is_source = any(str(step).startswith("prov:") for step in node.way)
        yield assign(node, "@type", "prov:Entity" if is_source else "sc:CreativeWork")
    is_dataset = [name.casefold() for name in root.types] == ["dataset"] or (not root.types and outline.parts)
    if is_dataset and not is_typed_dataset(root):
        yield assign(root, "@type", "sc:Dataset")
    wanted = [(item.node, "FileSet" if item.is_set else "FileObject") for item in outline.resources]
    wanted += [(item.node, "RecordSet") for item in outline.record_sets]
    wanted += [(item.node, "Field") for item in outline.fields]
    for node, name in wanted:
        is_meant = all(given.casefold() in (name.casefold(), *_ALSO.get(name, ())) for given in node.types[:1])
        if is_meant and not has_type(node, name) and not node.is_reference:
            yield assign(node, "@type", f"cr:{name}")


def fix_id_spellings(outline: Outline) -> Iterator[Change]:
    ids = [value for value, _ in objects(outline.document.raw, skip=frozenset({"@context"})) if "@id" in value]
    taken = {value["@id"] for value in ids if isinstance(value["@id"], str)}
    renamed = set()
    for part in outline.parts:
        old = part.node.id
        if old not in renamed and (re.search(r"\s", old) or is_rewritten(old)):
            new = free_id(old, taken)
            renamed.add(old)
            yield Change(part.node.at("@id"), f"renamed {old!r} to {new!r}, and each reference to it")
            for value in ids:
                if value["@id"] == old:
                    value["@id"] = new
            for record_set in outline.record_sets:
                _follow_in_record_set(record_set, old, new)


def fix_absent_ids(outline: Outline) -> Iterator[Change]:
    """Without an id, a record set or a field gets a random one on each load, and no source can name a file."""
    taken = set(outline.document.definitions)
    for resource in outline.resources:
        if not resource.node.id and (label := resource.node.text("name") or resource.url.rpartition("/")[2]):
            yield assign(resource.node, "@id", free_id(label, taken))
    for position, record_set in enumerate(outline.record_sets, 1):
        name = record_set.node.id
        if not name:
            name = free_id(record_set.node.text("name") or f"records_{position}", taken)
            yield assign(record_set.node, "@id", name)
        for field in record_set.fields:
            label = field.node.text("name") or field.extracts("column")
            if not field.node.id and label:
                yield assign(field.node, "@id", new := free_id(f"{name}/{label}", taken))
                _follow_in_record_set(record_set, label, new)


def fix_repeated_ids(outline: Outline) -> Iterator[Change]:
    taken = set(outline.document.definitions)
    files = {id(resource.node.raw) for resource in outline.resources}
    owners = {id(field.node.raw): item for item in outline.record_sets for field in item.fields}
    for node, first in list(repeated_ids(outline)):
        old, owner = node.id, owners.get(id(node.raw))
        if id(node.raw) in files and _is_named(outline, old):
            continue  # Which of the two files a source means is not ours to guess.
        moved = owner and owner is not owners.get(id(first.raw))
        is_free_to_prefix = owner and moved and not old.startswith(f"{owner.node.id}/")
        new = free_id(f"{owner.node.id}/{old}" if owner and is_free_to_prefix else old, taken)
        yield assign(node, "@id", new)
        if owner and moved:
            _follow_in_record_set(owner, old, new)
        if owner and id(first.raw) not in owners:
            for link in _field_links(outline):
                if link.id == old:
                    link.raw[link.key("@id")] = new


def _is_named(outline: Outline, name: str) -> bool:
    in_sources = any(field.origin == name for field in outline.fields)
    return in_sources or any(name in resource.container_ids for resource in outline.resources)


def _field_links(outline: Outline) -> Iterator[Node]:
    for field in outline.fields:
        for source in (*field.node.children("source"), *field.node.children("references")):
            yield from source.children("field")


def _follow_in_record_set(record_set: RecordSet, old: str, new: str) -> None:
    """A field's id also stands in its record set's key, and in each inline row."""
    node = record_set.node
    for row, _ in (*node.items("data"), *node.items("examples")):
        if isinstance(row, dict) and old in row:
            rename_key(row, old, new)
    if old in node.ids("key"):
        key = [{"@id": new if name == old else name} for name in node.ids("key")]
        node.raw[node.key("key")] = key if len(key) > 1 else key[0]
