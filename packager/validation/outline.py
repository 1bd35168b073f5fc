"""The files, record sets and fields that a document declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from packager.validation.document import Document, Hints, Node

GIT = "git+https"
ARCHIVES = ("application/zip", "application/x-tar")
LOADABLE_TYPES = frozenset({
    "Text", "URL", "Boolean", "Integer", "Float", "Date", "DateTime", "Time", "ImageObject", "AudioObject",
    "VideoObject", "BoundingBox", "Float16", "Float32", "Float64",
    *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)),
})  # fmt: skip


@dataclass(frozen=True, eq=False)
class Resource:
    """A FileObject or a FileSet."""

    node: Node

    @cached_property
    def is_set(self) -> bool:
        types = self.node.types
        return "FileSet" in types or ("FileObject" not in types and "includes" in self.node.keys)

    @property
    def url(self) -> str:
        return self.node.text("contentUrl")

    @property
    def is_remote(self) -> bool:
        return bool(re.match(r"(?!file:)[a-z][a-z0-9+.-]+://|git@|doi:", self.url, re.IGNORECASE))

    @property
    def is_relative(self) -> bool:
        """It is found from the Croissant file's folder."""
        return not self.container_ids and not self.is_remote

    @property
    def formats(self) -> list[str]:
        return self.node.texts("encodingFormat")

    @property
    def is_archive(self) -> bool:
        return any(name in ARCHIVES for name in self.formats)

    @cached_property
    def container_ids(self) -> list[str]:
        # Croissant 1.1 also allows a source here, which names the container and says how to open it.
        sources = [name for child in self.node.children("containedIn") for name in _targets(child)]
        return sources or self.node.ids("containedIn")

    def opens_with(self, transform: str) -> bool:
        sources = self.node.children("containedIn")
        return any(step.flag(transform) for source in sources for step in source.children("transform"))


@dataclass(frozen=True, eq=False)
class Field:
    node: Node
    parent: "Field | None"

    @property
    def label(self) -> str:
        """What its column would be called."""
        return self.node.text("name") or self.node.id.rpartition("/")[2]

    @cached_property
    def source(self) -> Node | None:
        return self.node.child("source")

    @cached_property
    def origin(self) -> str:
        """The id of the file, file set or field that the values come from."""
        return next(iter(_targets(self.source)), "")

    @property
    def referenced(self) -> str:
        return next(iter(_targets(self.node.child("references"))), "")

    @cached_property
    def extract(self) -> Node | None:
        return self.source.child("extract") if self.source else None

    def extracts(self, how: str) -> str:
        """The value of `column`, `jsonPath` or `fileProperty`."""
        return self.extract.text(how) if self.extract else ""

    @property
    def transforms(self) -> list[Node]:
        return self.source.children("transform") if self.source else []

    @property
    def data_types(self) -> list[str]:
        return [self.node.document.term(name) for name in self.node.ids("dataType")]

    @property
    def data_type(self) -> str:
        """The type that mlcroissant loads the values as; empty if it knows none of those given."""
        return next((name for name in self.data_types if name in LOADABLE_TYPES), "")

    @property
    def is_leaf(self) -> bool:
        return not self.node.children("subField")

    @property
    def is_fed(self) -> bool:
        return bool(self.node.items("source") or self.node.items("value"))


@dataclass(frozen=True, eq=False)
class RecordSet:
    node: Node
    fields: tuple[Field, ...]
    """Sub-fields too, each after its parent."""

    @property
    def leaves(self) -> list[Field]:
        return [field for field in self.fields if field.is_leaf]

    @property
    def is_inline(self) -> bool:
        return bool(self.node.items("data"))


Part = Resource | RecordSet | Field


class Outline:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.resources = [Resource(node) for node in document.root.members("distribution")]
        self.record_sets = [
            RecordSet(node, tuple(_fields(node, "field", None, set()))) for node in document.root.members("recordSet")
        ]
        self.resource = {item.node.id: item for item in self.resources if item.node.id}
        self.owner = {field.node.id: item for item in self.record_sets for field in item.fields if field.node.id}
        self.readers: dict[Resource, list[Field]] = {}
        for field in self.fields:
            if field.origin in self.resource:
                self.readers.setdefault(self.resource[field.origin], []).append(field)
        self.contents: dict[Resource, list[Resource]] = {}
        for item in self.resources:
            for container in self.containers(item):
                self.contents.setdefault(container, []).append(item)

    @property
    def fields(self) -> list[Field]:
        return [field for record_set in self.record_sets for field in record_set.fields]

    @property
    def parts(self) -> list[Part]:
        return [*self.resources, *self.record_sets, *self.fields]

    @cached_property
    def hints(self) -> Hints:
        """For an id that nothing has."""
        return Hints([*self.resource, *self.owner])

    def containers(self, item: Resource) -> list[Resource]:
        return [self.resource[name] for name in item.container_ids if name in self.resource]

    def is_read(self, item: Resource) -> bool:
        return item in self.readers or any(inner in self.readers for inner in self.contents.get(item, ()))

    def origins(self, record_set: RecordSet) -> list[Resource]:
        """The files and file sets that a record set's own fields read."""
        names = dict.fromkeys(field.origin for field in record_set.fields)
        return [self.resource[name] for name in names if name in self.resource]

    def joined(self, record_set: RecordSet) -> list[RecordSet]:
        """The record set, and all that mlcroissant loads with it because a field draws on them or refers to them."""
        found = [record_set]
        for current in found:
            for name in (name for field in current.fields for name in (field.origin, field.referenced)):
                if name in self.owner and self.owner[name] not in found:
                    found.append(self.owner[name])
        return found

    def needs(self, record_set: RecordSet) -> list[Resource]:
        """Every file and file set that is read when the record set is loaded."""
        fields = [field for joined in self.joined(record_set) for field in joined.fields]
        names = dict.fromkeys(name for field in fields for name in (field.origin, field.referenced))
        return [self.resource[name] for name in names if name in self.resource]


def _targets(source: Node | None) -> list[str]:
    return [name for kind in ("field", "fileObject", "fileSet") for name in source.ids(kind)] if source else []


def _fields(holder: Node, name: str, parent: Field | None, seen: set[int]) -> Iterator[Field]:
    for node in holder.members(name):
        # A sub-field may be a reference to one of its own parents.
        if id(node.raw) not in seen:
            seen.add(id(node.raw))
            field = Field(node, parent)
            yield field
            yield from _fields(node, "subField", field, seen)
