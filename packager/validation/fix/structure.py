"""Fixes that need no data: the context, the version, types of objects, and ids."""

import re
from collections.abc import Iterator
from itertools import count

from packager.validation.document import CROISSANT, Node, objects
from packager.validation.fix.edits import Change, assign, put, rename_key
from packager.validation.mlcroissant import context
from packager.validation.mlcroissant.rejections import has_type, link_kind
from packager.validation.outline import Outline, RecordSet
from packager.validation.structure import is_rewritten, repeated_ids, rival_roots


def fix_version(outline: Outline) -> Iterator[Change]:
    document = outline.document
    if not context.declared_version(document):
        others = [
            value
            for value, _ in document.root.items("conformsTo")
            if not re.search(r"croissant(?!/rai)|^1\.[01]$", str(value), re.IGNORECASE)
        ]
        version = context.intended_version(document)
        yield assign(document.root, "conformsTo", [version, *others] if others else version)


def fix_context(outline: Outline) -> Iterator[Change]:
    """Runs last, since the other fixes bring in terms."""
    document = outline.document
    if not any(context.context_causes(document)):
        return
    version = context.intended_version(document)
    if not isinstance(document.raw.get("@context"), dict):
        yield put(document.raw, ("@context",), dict(document.context))
    declared = document.raw["@context"]
    standard = context.standard_context(version)
    used = {term for node in document.nodes for term in node.keys}
    standard |= {term: f"cr:{term}" for term in sorted(used - standard.keys()) if _is_croissant(term, version)}
    if absent := [term for term in standard if term not in declared]:
        declared.update({term: standard[term] for term in absent})
        yield Change(("@context",), f"added the standard terms {', '.join(absent)}")
    for term, definition in standard.items():
        if declared[term] != definition and term != "@language":
            yield put(declared, ("@context", term), definition)
    if "containedIn" in declared and "containedIn" not in standard:
        yield put(declared, ("@context", "containedIn"), "sc:containedIn")
    for node in document.nodes:
        key = node.key("containedIn")
        if key != "containedIn" and "containedIn" not in node.raw:
            rename_key(node.raw, key, "containedIn")
            yield Change(node.at("containedIn"), "renamed to containedIn")


def _is_croissant(term: str, version: str) -> bool:
    return context.expected_address(term, version).startswith(CROISSANT)


def fix_types(outline: Outline) -> Iterator[Change]:
    root = outline.document.root
    for node in rival_roots(outline.document):
        is_source = any(str(step).startswith("prov:") for step in node.way)
        yield assign(node, "@type", "prov:Entity" if is_source else "sc:CreativeWork")
    if not root.types and (outline.resources or outline.record_sets):
        yield assign(root, "@type", "sc:Dataset")
    wanted = [(item.node, "FileSet" if item.is_set else "FileObject") for item in outline.resources]
    wanted += [(item.node, "RecordSet") for item in outline.record_sets]
    wanted += [(item.node, "Field") for item in outline.fields]
    for node, name in wanted:
        if not has_type(node, name) and node.types in ([], [name]) and not node.is_reference:
            yield assign(node, "@type", f"cr:{name}")


def fix_spellings(outline: Outline) -> Iterator[Change]:
    """Values that mean what mlcroissant wants, and are written as it does not want them."""
    for resource in outline.resources:
        size = resource.node.raw.get(resource.node.key("contentSize"))
        if type(size) is int:
            yield assign(resource.node, "contentSize", f"{size} B")
    for field in outline.fields:
        node, shape = field.node, field.node.text("arrayShape")
        if re.fullmatch(r"\s*[(\[][-\d\s,]*\d[\s,]*[)\]]\s*", shape):
            yield assign(node, "arrayShape", ",".join(re.findall(r"-?\d+", shape)))
        if field.data_types == ["Number"]:
            yield assign(node, "dataType", "sc:Float")
        for term in ("source", "references"):
            link, names = node.child(term), node.ids(term)
            is_bare = len(names) == 1 and (link is None or link.is_reference)
            if is_bare and (names[0] in outline.owner or names[0] in outline.resource):
                yield assign(node, term, {link_kind(outline, names[0]): {"@id": names[0]}})


def fix_id_spellings(outline: Outline) -> Iterator[Change]:
    ids = [value for value, _ in objects(outline.document.raw, skip=frozenset({"@context"})) if "@id" in value]
    taken = {value["@id"] for value in ids if isinstance(value["@id"], str)}
    renamed = set()
    for part in outline.parts:
        old = part.node.id
        if old not in renamed and (re.search(r"\s", old) or is_rewritten(old)):
            new = _free(old, taken)
            renamed.add(old)
            yield Change(part.node.at("@id"), f"renamed {old!r} to {new!r}, and each reference to it")
            for value in ids:
                if value["@id"] == old:
                    value["@id"] = new
            for record_set in outline.record_sets:
                _follow_in_record_set(record_set, old, new)


def fix_absent_ids(outline: Outline) -> Iterator[Change]:
    """Without an id, a record set or a field gets a random one on each load."""
    taken = set(outline.document.definitions)
    for position, record_set in enumerate(outline.record_sets, 1):
        name = record_set.node.id
        if not name:
            name = _free(record_set.node.text("name") or f"records_{position}", taken)
            yield assign(record_set.node, "@id", name)
        for field in record_set.fields:
            label = field.node.text("name") or field.extracts("column")
            if not field.node.id and label and not record_set.is_inline:
                yield assign(field.node, "@id", _free(f"{name}/{label}", taken))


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
        new = _free(f"{owner.node.id}/{old}" if owner and is_free_to_prefix else old, taken)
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


def _free(wanted: str, taken: set[str]) -> str:
    parts = [part for part in re.sub(r"\s+", "_", wanted.strip()).split("/") if part not in ("", ".", "..")]
    stem = re.sub(r"\s+", "_", wanted.strip()) if "://" in wanted else "/".join(parts) or "id"
    name = next(name for number in count(1) if (name := stem if number == 1 else f"{stem}_{number}") not in taken)
    taken.add(name)
    return name


def _follow_in_record_set(record_set: RecordSet, old: str, new: str) -> None:
    """A field's id also stands in its record set's key, and in each inline row."""
    node = record_set.node
    for row, _ in (*node.items("data"), *node.items("examples")):
        if isinstance(row, dict) and old in row:
            rename_key(row, old, new)
    if old in node.ids("key"):
        key = [{"@id": new if name == old else name} for name in node.ids("key")]
        node.raw[node.key("key")] = key if len(key) > 1 else key[0]
