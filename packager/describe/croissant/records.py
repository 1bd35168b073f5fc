"""Writes the record set of a table: its fields, key, splits and references."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from packager.core import layout
from packager.describe.croissant.declared import Reference
from packager.describe.croissant.fields import Column, Leaf, json_path, plan_columns
from packager.describe.ids import Ids
from packager.describe.rai import Node, without_blanks
from packager.describe.tables.gather import Loaded
from packager.describe.tables.names import spelt_split
from packager.profile.shapes import CONTAINERS, STRINGS
from packager.profile.traps import guess, values_of
from packager.tables import LoadedBy
from packager.tables.columns import name_key

_SPLIT_TYPES = {
    "cr:TrainingSplit": ("train", "training"),
    "cr:ValidationSplit": ("validation", "valid", "val", "dev"),
    "cr:TestSplit": ("test", "testing", "heldout", "holdout", "testmini", "eval", "evaluation"),
}
UNNAMED_SPLIT = "train"
"""What Hugging Face calls the files that have no split."""


class RecordSet:
    """A group whose files all load, in one format.

    A `references` makes mlcroissant run a join, and a joined record set can be read only once from one `Dataset`.
    So splits are joined only where their files' columns differ, or where no file's path spells its split.
    """

    def __init__(self, table: Loaded, *, is_target: bool) -> None:
        own = table.group
        group = self.group = replace(own, parts=list(map(table.read_from, own.parts)))
        self.format, self._has_views = group.parts[0].format, bool(table.views)
        self._has_subsets = not own.entries and len(own.subsets()) > 1
        named = {table.read_from(part).path: own.splits[part.label] or UNNAMED_SPLIT for part in own.parts}
        is_declared = any(entry.split for entry in own.entries.values())
        self.splits = named if is_declared or len(set(named.values())) > 1 else {}
        if self.splits and not is_declared and not _split_pattern(named):
            # `dev` stays `dev`, which spares the join.
            spelt = {path: spelt_split(path) for path in named}
            is_one_each = len(set(spelt.values())) == len(set(named.values())) and all(spelt.values())
            self.splits = spelt if is_one_each and _split_pattern(spelt) else named
        self._split_pattern = _split_pattern(self.splits)
        differ = len({frozenset(column.name for column in part.columns) for part in group.parts}) > 1
        # A table that others refer to cannot join, and its columns matter more than the reference.
        self.joins = len(set(self.splits.values())) > 1 and (differ or not (self._split_pattern or is_target))
        self.columns, self.remarks = plan_columns(group.parts, joined=self.joins)
        self._fields: dict[str, Node] = {}

    def field(self, name: str) -> Node | None:
        """Once written: the field or subfield of a column, by its dotted name."""
        return self._fields.get(name) or next(
            (f for n, f in self._fields.items() if name_key(n) == name_key(name)), None
        )

    def join_kind(self, name: str) -> str:
        """`text` or `integer` if pandas can merge on the column as it reads it; else empty."""
        column = next((item for item in self.columns if name_key(item.name) == name_key(name)), None)
        if not column or column.through_row or column.leaves[0].steps:
            return ""
        if any(remark.column == column.name for remark in self.remarks):
            return ""
        kinds = set()
        for part in self.group.parts:
            profile = next((item for item in part.columns if item.name == column.name), None)
            shapes = values_of(profile, self.format) if profile else set()
            is_text = profile and shapes and shapes <= STRINGS - CONTAINERS and guess(profile, self.format) == "kept"
            kinds.add("text" if is_text else "integer" if shapes else "")
        wanted = {"sc:Text": "text", "sc:Integer": "integer"}.get(column.leaves[0].data_type)
        return wanted if wanted and kinds == {wanted} else ""

    def write(self, source: Node, ids: Ids, splits: "Splits") -> list[Node]:
        """The record set, and any that it needs."""
        group = self.group
        fields = [self._column(column, source, ids) for column in self.columns]
        for entry in group.entries.values():
            for name, text in entry.columns.items():
                if (described := self.field(name)) and text.strip():
                    described["description"] = text.strip()
        key = [self.field(name) for name in next((entry.key for entry in group.entries.values() if entry.key), ())]
        keys = [{"@id": field["@id"]} for field in key if field] if all(key) else []
        split_fields, helpers = self._split_fields(source, ids, splits)
        if self._has_subsets and not helpers:
            own = f"{layout.VIEWS}(.*){re.escape(layout.VIEW_ENDING)}" if self._has_views else "(.*)"
            fields.append(self._file_field(source, own, ids))
        node = {
            "@type": "cr:RecordSet",
            "@id": group.name,
            "name": group.name,
            "description": group.description,
            "key": keys[0] if len(keys) == 1 else keys,
            # mlcroissant runs the first join only, and a split that is looked up depends on its own.
            "field": [*split_fields, *fields] if helpers else [*fields, *split_fields],
        }
        return [without_blanks(node), *helpers]

    def _column(self, column: Column, source: Node, ids: Ids) -> Node:
        node: Node = {"@type": "cr:Field", "@id": ids.new(column.name, self.group.name), "name": column.name}
        self._fields[column.name] = node
        first = column.leaves[0]
        if not first.name:
            node.update(self._values(column, first, first.lists, source))
            return node
        repeated = first.steps[0] is None
        node.update(_array(int(repeated)))
        # mlcroissant extracts from a file only what the fields at the top ask for.
        node["source"] = source | {"extract": self._extract(column)}
        node["subField"] = []
        for leaf in column.leaves:
            inner = {"@type": "cr:Field", "@id": ids.new(leaf.name, node["@id"]), "name": leaf.name}
            node["subField"].append(inner | self._values(column, leaf, leaf.lists - repeated, source))
            self._fields.setdefault(f"{column.name}.{leaf.name}", node["subField"][-1])
        return node

    def _extract(self, column: Column) -> Node:
        if self.format.loaded_by is not LoadedBy.JSON_PATH:
            return {"column": column.source_name}
        return {"jsonPath": "$[*]" + ("" if column.through_row else json_path([column.name]))}

    def _values(self, column: Column, leaf: Leaf, lists: int, source: Node) -> Node:
        transforms = [{"jsonPath": path} for path in leaf.json_paths([column.name] if column.through_row else [])]
        read = {"extract": self._extract(column), "transform": transforms[0] if len(transforms) == 1 else transforms}
        return {"dataType": leaf.data_type, **_array(lists), "source": source | without_blanks(read)}

    def _split_fields(self, source: Node, ids: Ids, splits: "Splits") -> tuple[list[Node], list[Node]]:
        names = list(dict.fromkeys(self.splits.values()))
        if not names:
            return [], []
        table = self.group.name
        name = "file_split" if self.field("split") else "split"
        field = text_field(ids.new(name, table), name, "The split that the row's file belongs to.")
        target = splits.add(names)
        if len(names) == 1:
            return [field | {"value": names[0]}], []
        from_path = source | {"extract": {"fileProperty": "fullpath"}}
        if self._split_pattern:
            field["source"] = from_path | {"transform": {"regex": self._split_pattern}}
            return [field | {"references": {"field": {"@id": target}}} if self.joins else field], []
        if not self.joins:
            return [], []
        lookup = ids.new(f"{table}_files")
        path_id, split_id = ids.new("path", lookup), ids.new("split", lookup)
        helper = {
            "@type": "cr:RecordSet",
            "@id": lookup,
            "name": lookup,
            "description": f"The split of each file of {table}.",
            "key": {"@id": path_id},
            "field": [text_field(path_id, "path"), text_field(split_id, "split")],
            "data": [{path_id: path, split_id: split} for path, split in self.splits.items()],
        }
        path_field = self._file_field(source, "(.*)", ids) | {"references": {"field": {"@id": path_id}}}
        return [path_field, field | {"source": {"field": {"@id": split_id}}}], [helper]

    def _file_field(self, source: Node, pattern: str, ids: Ids) -> Node:
        """The expression also turns the path into text, which a join needs."""
        name = "source_file" if self.field("file") else "file"
        field = text_field(ids.new(name, self.group.name), name, "The file that the row is in.")
        return field | {"source": source | {"extract": {"fileProperty": "fullpath"}, "transform": {"regex": pattern}}}


class Splits:
    """The one record set that names the splits of all tables."""

    def __init__(self, ids: Ids) -> None:
        self._ids, self._names = ids, dict[str, None]()
        self._id = self._name_id = self._url_id = ""

    def add(self, names: Sequence[str]) -> str:
        """The id of the field that holds the names."""
        if not self._id:
            self._id = self._ids.new("splits")
            self._name_id, self._url_id = self._ids.new("name", self._id), self._ids.new("url", self._id)
        self._names |= dict.fromkeys(names)
        return self._name_id

    def nodes(self) -> Iterator[Node]:
        if self._names:
            yield {
                "@type": "cr:RecordSet",
                "@id": self._id,
                "name": self._id,
                "description": "The splits of the tables.",
                "dataType": "cr:Split",
                "key": {"@id": self._name_id},
                "field": [
                    text_field(self._name_id, "name"),
                    text_field(self._url_id, "url") | {"dataType": "sc:URL"},
                ],
                "data": [{self._name_id: name, self._url_id: _split_type(name)} for name in self._names],
            }


def link(reference: Reference, source: RecordSet, target: RecordSet, *, joined: bool) -> None:
    field, other = source.field(reference.column), target.field(reference.target_column)
    if field and other and joined:
        field["references"] = {"field": {"@id": other["@id"]}}
    elif field and other:
        field["description"] = f"{field.get('description', '')} Refers to {other['@id']}.".strip()


def _split_pattern(splits: dict[str, str]) -> str:
    """A regular expression that takes each file's split from its path, if the paths allow one."""
    names = "|".join(map(re.escape, sorted(set(splits.values()), reverse=True)))
    pattern = f"^(?:.*[^A-Za-z])?({names})(?:[^A-Za-z].*)?$"
    fits = all((found := re.match(pattern, path)) and found[1] == split for path, split in splits.items())
    return pattern if fits else ""


def _split_type(name: str) -> str:
    return next((kind for kind, names in _SPLIT_TYPES.items() if name.casefold() in names), "cr:Split")


def text_field(field_id: str, name: str, description: str = "") -> Node:
    return without_blanks(
        {"@type": "cr:Field", "@id": field_id, "name": name, "description": description, "dataType": "sc:Text"}
    )


def _array(lists: int) -> Node:
    return {"isArray": True, "arrayShape": ",".join(["-1"] * lists)} if lists else {}
