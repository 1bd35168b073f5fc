"""Why mlcroissant rejects a file, or crashes on it, once the context is right."""

import re
from collections.abc import Iterator

from dateutil.parser import isoparse

from packager.validation.document import CROISSANT, SCHEMA, Document, Node, objects, quoted
from packager.validation.mlcroissant.loops import loop_causes
from packager.validation.mlcroissant.messages import EVERYTHING, Cause
from packager.validation.outline import Field, Outline, RecordSet, Resource

AGENTS = ("creator", "publisher")
DATES = ("datePublished", "dateCreated", "dateModified")
_NO_SUCH_NODE = ("this node doesn't exist", "Malformed source data", "does not exist. This error")


def rejection_causes(outline: Outline) -> Iterator[Cause]:
    document = outline.document
    yield from _root_causes(document)
    yield from _id_causes(document)
    yield from loop_causes(document)
    for resource in outline.resources:
        yield from _resource_causes(outline, resource)
    for record_set in outline.record_sets:
        yield from _typed(record_set.node, "cr:RecordSet")
        for field in record_set.fields:
            yield from _typed(field.node, "cr:Field")
            yield from _link_causes(outline, field)
            yield from _field_causes(outline, field)
        yield from _join_causes(outline, record_set)


def has_type(node: Node, name: str) -> bool:
    """Whether the node has one of Croissant's own types. Before 1.0, those of files were schema.org's."""
    given = node.text("@type")
    return given == f"cr:{name}" or node.document.address(given) == CROISSANT + name


def is_typed_dataset(root: Node) -> bool:
    """A wrong address of schema.org has a finding of its own."""
    given = root.text("@type")
    return given in ("Dataset", "sc:Dataset") or root.document.address(given) == SCHEMA + "Dataset"


def is_agent(node: Node) -> bool:
    is_typed = bool({"Person", "Organization"} & set(node.types[:1])) and not node.text("@type").startswith("cr:")
    return is_typed or node.is_reference


def _typed(node: Node, *names: str) -> Iterator[Cause]:
    if not any(has_type(node, name.removeprefix("cr:")) for name in names):
        wanted = " or ".join(f'`"@type": "{name}"`' for name in names)
        yield Cause(node.at("@type"), f"{node.label} does not have {wanted}.", f"Give it {wanted}.", EVERYTHING)


def _root_causes(document: Document) -> Iterator[Cause]:
    root = document.root
    if not is_typed_dataset(root):
        message = "The top object is not typed as schema.org's dataset."
        yield Cause(root.at("@type"), message, 'Write `"@type": "sc:Dataset"`.', EVERYTHING, "croissant.wrong_root")
    for term in AGENTS:
        for value, way in root.items(term):
            if not isinstance(value, dict) or not is_agent(Node(document, value, way)):
                remedy = 'Write `{"@type": "sc:Organization", "name": "..."}`, or use `sc:Person`.'
                yield Cause(way, f"A {term} must be an object with a type.", remedy, (f"`{term}", "schema.org/Person"))
    for term in DATES:
        for value, way in root.items(term):
            if not is_iso_date(value):
                message = f"`{term}` is {quoted(value)}, which is not an ISO 8601 date."
                yield Cause(way, message, "Write it like `2026-05-06`, or remove the key.", ("ISO 8601", "`date_"))
    for node in root.children("keywords"):
        yield Cause(node.way, "mlcroissant takes only text as a keyword.", "Give the term's name.", ("DefinedTerm",))


def is_iso_date(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(isoparse(value))
    except (ValueError, OverflowError):
        return False


def _id_causes(document: Document) -> Iterator[Cause]:
    seen = set()
    for value, way in objects(document.raw):
        name = value.get("@id", "")
        if not isinstance(name, str):
            yield Cause((*way, "@id"), f"An `@id` must be text, not {quoted(name)}.", "Put it in quotes.")
        elif re.search(r"\s", name) and name not in seen:
            seen.add(name)
            remedy = "Use `_` in its place, here and wherever the id is referred to."
            yield Cause((*way, "@id"), f"The id {quoted(name)} holds white space.", remedy, EVERYTHING)


def _resource_causes(outline: Outline, resource: Resource) -> Iterator[Cause]:
    node = resource.node
    yield from _typed(node, "cr:FileObject", "cr:FileSet")
    needed = [
        "encodingFormat",
        *(["includes"] if resource.is_set else [] if resource.container_ids else ["contentUrl"]),
    ]
    for term in needed:
        if not any(value for value, _ in node.items(term)):
            yield Cause(node.at(term), f"{node.label} has no `{term}`.", "Add it.", (f'{term}" is mandatory',))
    unhashed = not (node.items("sha256") or node.items("md5") or resource.is_set or resource.container_ids)
    if unhashed and not outline.document.root.flag("isLiveDataset"):
        remedy = "Add its `sha256`."
        yield Cause(node.at("sha256"), f"{node.label} has no checksum.", remedy, ("['md5', 'sha256']",))
    for value, way in node.items("contentSize"):
        if not isinstance(value, str):
            yield Cause(way, "`contentSize` must be text.", f'Write it like `"{value} B"`.', ("`content_size`",))
    for name in resource.container_ids:
        if name not in outline.resource:
            message = f"No file has the id {quoted(name)}.{outline.hints.near(name)}"
            yield Cause(node.at("containedIn"), message, "Name the archive or repository by its id.", _NO_SUCH_NODE)


def _link_causes(outline: Outline, field: Field) -> Iterator[Cause]:
    for term, target in (("source", field.origin), ("references", field.referenced)):
        if not (given := field.node.items(term)):
            continue
        link = field.node.child(term)
        if not target:
            named = link.id if link else given[0].value
            named = named if isinstance(named, str) and named else "..."
            kind = link_kind(outline, named) if named != "..." or term != "source" else "fileObject"
            message = f"This `{term}` does not say whether it names a `field`, a `fileObject` or a `fileSet`."
            yield Cause(given[0].way, message, f'Write `{{"{kind}": {{"@id": "{named}"}}}}`.', EVERYTHING)
        elif target not in outline.resource and target not in outline.owner:
            message = f"No file or field has the id {quoted(target)}."
            message += outline.hints.near(target)
            yield Cause(given[0].way, message, "Name a file, a file set or a field by its id.", _NO_SUCH_NODE)


def link_kind(outline: Outline, name: str) -> str:
    """The key under which a source names this id."""
    if name not in outline.resource:
        return "field"
    return "fileSet" if outline.resource[name].is_set else "fileObject"


def _field_causes(outline: Outline, field: Field) -> Iterator[Cause]:
    node = field.node
    if field.is_leaf and field.origin not in outline.owner and not field.data_type:
        given = node.ids("dataType")
        state = f"has the type {quoted(given[0])}, which mlcroissant cannot load" if given else "has no `dataType`"
        remedy = "Give it a type such as `sc:Text`, `sc:Integer` or `sc:Float`; a second type may stand beside it."
        yield Cause(node.at("dataType"), f"{node.label} {state}.", remedy, ("does not specify a valid",))
    shape = node.text("arrayShape")
    if shape and not re.fullmatch(r"\s*-?\d+\s*(,\s*-?\d+\s*)*", shape):
        message = f"mlcroissant cannot read the shape {quoted(shape)}."
        yield Cause(node.at("arrayShape"), message, "Write whole numbers and commas, like `-1,4`.", ("array_shape `",))
    if field.extract and re.search(r"\[\s*\?", field.extracts("jsonPath")):
        remedy = "Select all the rows, or write the rows that you mean to a file of their own."
        yield Cause(field.extract.at("jsonPath"), "mlcroissant has no JSONPath filters.", remedy, ("Wrong JSONPath",))


def _join_causes(outline: Outline, record_set: RecordSet) -> Iterator[Cause]:
    origins = outline.origins(record_set)
    if len(origins) > 1 and not any(field.referenced for field in record_set.fields):
        message = f"{record_set.node.label} reads {len(origins)} files, and nothing says how their rows line up."
        remedy = "Give each file a record set, gather them in one file set, or join them with `references`."
        yield Cause(record_set.node.way, message, remedy, ("didn't declare a join",))
