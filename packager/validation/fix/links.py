"""Fixes of what points at a file or a field: its shape, and names that stand where ids belong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from packager.validation.document import Node
from packager.validation.fix.edits import Change, assign, remove, rename
from packager.validation.mlcroissant.rejections import link_kind
from packager.validation.outline import Field, Outline, Part

_FILE_KINDS = ("fileObject", "fileSet", "distribution")
_WAYS = ("column", "jsonPath", "fileProperty")


class Names:
    """The parts that go by each name. A name that fits one part alone stands for its id."""

    def __init__(self, parts: Iterable[tuple[Part, Iterable[str]]]) -> None:
        self._ids: dict[str, set[str]] = defaultdict(set)
        self._exact = set()
        for part, names in parts:
            self._exact.add(part.node.id)
            for name in filter(None, (part.node.id, *names)):
                self._ids[name.casefold()].add(part.node.id)

    def id_of(self, name: str) -> str:
        found = self._ids.get(name.removeprefix("#").casefold(), set())
        return name if name in self._exact else next(iter(found)) if len(found) == 1 else ""


def file_names(outline: Outline) -> Names:
    return Names((item, (item.node.text("name"), item.url, PurePosixPath(item.url).name)) for item in outline.resources)


def fix_source_shapes(outline: Outline) -> Iterator[Change]:
    """Parts of a source that stand a level too high, or under `references`."""
    for field in outline.fields:
        node, other = field.node, field.node.child("references")
        if not field.is_fed and other and "extract" in other.keys:
            yield rename(node, node.key("references"), "source")
            continue
        holder = field.source or node
        if field.source or not field.is_fed:
            if (loose := [way for way in _WAYS if way in holder.keys]) and "extract" not in holder.keys:
                yield assign(holder, "extract", {way: holder.raw.pop(holder.key(way)) for way in loose})
            elif isinstance(column := holder.raw.get(holder.key("extract")), str):
                yield assign(holder, "extract", {"jsonPath" if column.startswith("$") else "column": column})
        if not field.is_fed:
            keys = [key for key in node.raw if node.document.term(key) in (*_FILE_KINDS, "extract", "transform")]
            yield from [assign(node, "source", {key: node.raw.pop(key) for key in keys})] if keys else ()


def fix_links(outline: Outline) -> Iterator[Change]:
    files = file_names(outline)
    fields = Names(
        (field, [f"{table}/{field.label}" for table in (item.node.id, item.node.text("name"))])
        for item in outline.record_sets
        for field in item.fields
    )
    for field in outline.fields:
        for term in ("source", "references"):
            yield from _fix_link(outline, field, term, files, fields)
    for resource in outline.resources:
        given = resource.node.raw.get(resource.node.key("containedIn"))
        meant = [files.id_of(name) for name in resource.container_ids]
        if given in ("", []):
            yield remove(resource.node, "containedIn")
        elif meant and all(meant) and (meant != resource.container_ids or resource.node.texts("containedIn")):
            yield _point(resource.node, "containedIn", meant)
    for item in outline.record_sets:
        own = Names((field, [field.label]) for field in item.fields)
        meant = [own.id_of(name) for name in item.node.ids("key")]
        if all(meant) and meant != item.node.ids("key"):
            yield _point(item.node, "key", meant)


def _point(node: Node, term: str, ids: list[str]) -> Change:
    links = [{"@id": name} for name in ids]
    return assign(node, term, links if len(links) > 1 else links[0])


def _fix_link(outline: Outline, field: Field, term: str, files: Names, fields: Names) -> Iterator[Change]:
    node, link = field.node, field.node.child(term)
    if link is None:
        given, _, column = node.text(term).partition("#")
        name = files.id_of(given) or fields.id_of(given)
        if given and name:
            extract = {"extract": {"column": column}} if column else {}
            yield assign(node, term, {link_kind(outline, name): {"@id": name}} | extract)
        return
    kind = next((kind for kind in ("field", *_FILE_KINDS, "@id") if len(link.ids(kind)) == 1), "")
    if not kind:
        return
    given = link.ids(kind)[0]
    name = (kind != "field" and files.id_of(given)) or fields.id_of(given)
    if name and (name != given or kind in ("distribution", "@id") or link.texts(kind)):
        rest = {key: value for key, value in link.raw.items() if key != link.key(kind)}
        yield assign(node, term, {link_kind(outline, name): {"@id": name}, **rest})
