"""Which references mlcroissant survives. It merges the two tables when it loads one, and many merges go wrong."""

from collections.abc import Iterator, Mapping, Sequence

from packager.describe.croissant.declared import Reference
from packager.describe.croissant.records import RecordSet, link, text_field
from packager.describe.croissant.resources import Resources
from packager.describe.ids import Ids
from packager.describe.rai import Node
from packager.describe.tables.gather import Loaded
from packager.describe.tables.pictures import NAME
from packager.findings import Finding
from packager.registry.places import Places
from packager.tables import LoadedBy


def write_references(
    references: Sequence[Reference], record_sets: Mapping[str, RecordSet], places: Places
) -> Iterator[Finding]:
    """Each becomes `references` where that loads, and a sentence in the field's description where it does not."""
    targets: set[str] = set()
    for reference in references:
        source, target = record_sets.get(reference.table), record_sets.get(reference.target)
        if not source or not target:
            obstacle = "one of the tables has no record set"
        else:
            obstacle = _obstacle(reference, source, target, targets)
            link(reference, source, target, joined=not obstacle)
            if not obstacle:
                source.joins = True
                targets.add(reference.target)
                continue
        message = f"`{reference.column}` is not joined to `{reference.target}/{reference.target_column}`: {obstacle}."
        yield places.fault("croissant.not_joined", reference.key, message)


def join_pictures(table: Loaded, record_set: RecordSet, node: Node, resources: Resources, ids: Ids) -> list[Node]:
    """Gives each row of `node` its picture, where mlcroissant can, and returns the record set of the pictures."""
    name, field = table.group.name, record_set.field(NAME)
    can_join = table.pictures_by_name and not record_set.joins and record_set.join_kind(NAME) == "text"
    if not (field and can_join and (pictures := resources.named_pictures(name, table.pictures))):
        return []
    path, image = ({"field": {"@id": own["@id"]}} for own in pictures["field"])
    field["references"], record_set.joins = path, True
    own = "picture" if record_set.field("image") else "image"
    node["field"].append(text_field(ids.new(own, name), own) | {"dataType": "sc:ImageObject", "source": image})
    return [pictures]


def _obstacle(reference: Reference, source: RecordSet, target: RecordSet, targets: set[str]) -> str:
    if source is target:
        return "mlcroissant cannot join a table to itself"
    # It keeps a joined table's rows between loads, in a form that the next load misreads.
    if target.joins or reference.table in targets:
        return "mlcroissant cannot load a table that both refers to another and is referred to"
    if not reference.is_unique:
        return "the target's values repeat, so that mlcroissant would multiply the rows"
    kind = source.join_kind(reference.column)
    if not kind or kind != target.join_kind(reference.target_column):
        return "mlcroissant joins only two plain columns that both load as text, or both as whole numbers"
    # A file set is read for the fields of every table downstream of it.
    if len(target.group.parts) > 1 and LoadedBy.JSON_PATH in (source.format.loaded_by, target.format.loaded_by):
        return "mlcroissant cannot join a JSON array with a table of several files"
    return ""
