"""Reads YAML as the schema asks, so that `1.10`, `007` and `no` stay text where text is meant."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import yaml
from dateutil import parser as dates

from packager.core.limits import Limits
from packager.findings import Finding, UsageError, finding, usage_error
from packager.registry.places import Key, Places
from packager.registry.schema import Schema, alternatives

MAX_BYTES = 16 * 10**6

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CORE_TAG = "tag:yaml.org,2002:"
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_QUIET_LISTS = ("terms", "usernames", "emails", "aliases", "organizations", "exclude")
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9_]{0,30})")
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,30})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")


@dataclass
class Document:
    value: object
    places: Places
    faults: list[Finding]
    texts: dict[Key, str]
    """Every scalar as it was written."""


def read_yaml(file: Path, name: str, schema: Schema, limits: Limits) -> Document:
    """Raises `UsageError` if the file is not YAML at all."""
    if file.stat().st_size > MAX_BYTES:
        raise UsageError([finding("registry.limit", name, f"The file is larger than {MAX_BYTES // 10**6} MB.")])
    data = file.read_bytes()
    try:
        _refuse_deep_nesting(data, name, limits.yaml_depth)
        node = yaml.compose(data, Loader=_LOADER)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        problem = " ".join(filter(None, (error.context, error.problem)))
        location = f"line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        message = f"Not YAML: {problem}.{_pasting_hint(data)}"
        raise UsageError([finding("registry.syntax", name, message, location=location)]) from None
    except yaml.reader.ReaderError as error:
        location = "line {}".format(data.count(b"\n", 0, error.position) + 1)
        message = f"The file is not UTF-8 text: {error.reason}."
        fault = finding("registry.syntax", name, message, location=location, remedy="Save the file as UTF-8.")
        raise UsageError([fault]) from None
    walk = _Walk(name, schema, limits)
    value = {} if node is None or _is_null(node) else walk.value(node, schema, ())
    return Document(value, walk.places, walk.faults, walk.texts)


def _pasting_hint(data: bytes) -> str:
    if re.search(rb"(?m)^```", data):
        return " Remove the Markdown fence (```) around it."
    if found := re.search(rb"(?m)(^ *-?|:)\xc2\xa0", data):
        return " Line {} has a no-break space where YAML needs a plain one.".format(
            data.count(b"\n", 0, found.end()) + 1
        )
    return ""


def _refuse_deep_nesting(data: bytes, name: str, deepest: int) -> None:
    """The composer recurses in C, so depth is measured on the event stream first."""
    depth = 0
    for event in yaml.parse(data, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > deepest:
            raise _too_deep(name, deepest)


def _too_deep(name: str, deepest: int) -> UsageError:
    return usage_error("registry.limit", name, f"Values are nested more than {deepest} deep (`limits.yaml_depth`).")


def _is_null(node: yaml.Node) -> bool:
    return node.tag == _CORE_TAG + "null"


def _is_list_run_together(node: yaml.Node, key: Key) -> bool:
    """Only for the lists in which an entry that matches nothing is no error of its own."""
    if not key or key[-1] not in _QUIET_LISTS:
        return False
    is_list = isinstance(node, yaml.SequenceNode)
    for item in node.value if is_list else [node]:
        if isinstance(item, yaml.ScalarNode) and not item.style:
            spans_lines = item.end_mark.line > item.start_mark.line and (not is_list or " - " in item.value)
            has_commas = key[-1] == "usernames" or (not is_list and key[-1] in ("terms", "exclude"))
            if spans_lines or (has_commas and re.search("[,;]", item.value)):
                return True
    return False


@dataclass
class _Walk:
    name: str
    root: Schema
    limits: Limits
    lines: dict[Key, int] = field(default_factory=dict)
    texts: dict[Key, str] = field(default_factory=dict)
    faults: list[Finding] = field(default_factory=list)
    visited: int = 0

    @property
    def places(self) -> Places:
        return Places(self.name, self.lines)

    def value(self, node: yaml.Node, schema: Schema, key: Key) -> object:
        self._visit(len(key))
        self.lines.setdefault(key, node.start_mark.line + 1)
        if not node.tag.startswith(_CORE_TAG):
            self.faults.append(self.places.fault("registry.syntax", key, f"YAML reads `{node.tag}` as a tag."))
            return node.tag
        options = {option.get("type", "any"): option for option in alternatives(schema, self.root)}
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, options.get("object", {}), key)
        items = options.get("array", {}).get("items", {})
        if "array" in options and _is_list_run_together(node, key):
            message = "YAML reads these as one entry, which would match nothing."
            remedy = "Give each entry a line that starts with `- `. If it is one entry, put it in quotes."
            self.faults.append(self.places.fault("registry.value", key, message, remedy=remedy))
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, items, (*key, index)) for index, item in enumerate(node.value)]
        if options.keys() - {"null"} == {"array"}:
            return [self.value(node, items, (*key, 0))]
        self.texts[key] = node.value
        return _scalar(node, options)

    def _visit(self, depth: int) -> None:
        self.visited += 1
        if depth > self.limits.yaml_depth:
            raise _too_deep(self.name, self.limits.yaml_depth)
        if self.visited > (most := self.limits.yaml_values):
            message = f"With its aliases written out, the file holds over {most:,} values (`limits.yaml_values`)."
            raise usage_error("registry.limit", self.name, message)

    def _mapping(self, node: yaml.MappingNode, schema: Schema, key: Key) -> dict[str, object]:
        properties = schema.get("properties", {})
        others = schema.get("additionalProperties") or {}
        result = {}
        for name, (label, item) in self._entries(node, key, len(key)).items():
            self.lines[*key, name] = label.start_mark.line + 1
            # A known key with nothing after it is an absent key.
            if name in properties and _is_null(item):
                continue
            result[name] = self.value(item, properties.get(name, others), (*key, name))
            # Nor does a draft of true or false stop the run; the gate refuses it with the other drafts.
            if name in properties and result[name] == "TODO" and self._is_boolean(properties[name]):
                del result[name]
        return result

    def _is_boolean(self, schema: Schema) -> bool:
        return any(option.get("type") == "boolean" for option in alternatives(schema, self.root))

    def _entries(self, node: yaml.MappingNode, key: Key, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for label, item in node.value:
            self._visit(depth)
            name = label.value if isinstance(label, yaml.ScalarNode) else "(a list or mapping)"
            parents = item.value if isinstance(item, yaml.SequenceNode) else [item]
            if label.tag == _CORE_TAG + "merge" and all(isinstance(parent, yaml.MappingNode) for parent in parents):
                for parent in parents:
                    merged = self._entries(parent, key, depth + 1) | merged
            elif name in own:
                message = f"`{name}` already stands on line {own[name][0].start_mark.line + 1}; one would be lost."
                here = Places(self.name, {(*key, name): label.start_mark.line + 1})
                self.faults.append(here.fault("registry.syntax", (*key, name), message, remedy="Join the two."))
            else:
                own[name] = label, item
        return merged | own


def _scalar(node: yaml.Node, options: dict[str, Schema]) -> object:
    text: str = node.value
    free = "any" in options and "enum" not in options["any"]
    may_be_text = free or "string" in options
    if may_be_text and getattr(node, "style", None):
        return _date(text) if options.get("string", {}).get("format") == "date" else text
    if _is_null(node) and (free or "null" in options):
        return None
    word = text.strip().lower()
    if word in _BOOLEANS and ("boolean" in options or (free and word in ("true", "false"))):
        return _BOOLEANS[word]
    if (free or options.keys() & {"integer", "number"}) and (number := _number(word)) is not None:
        return int(number) if not free and "number" not in options and number == int(number) else number
    if options.get("string", {}).get("format") == "date":
        return _date(text)
    choices = [choice for option in options.values() for choice in option.get("enum", ())]
    return next((choice for choice in choices if str(choice).lower() == word), text)


def _number(word: str) -> int | float | None:
    if _INTEGER.fullmatch(word):
        return int(word.replace("_", ""))
    return float(word) if _NUMBER.fullmatch(word) else None


def _date(text: str) -> str:
    """The date in ISO form if it can be read in one way only; otherwise the text, for the schema to refuse."""
    year_first = re.match(r"\s*\d{4}", text) is not None
    try:
        readings = {
            dates.parse(text, default=default, dayfirst=day_first and not year_first, ignoretz=True).date()
            for default, day_first in ((datetime(2001, 1, 1), False), (datetime(2002, 2, 2), True))
        }
    except (ValueError, OverflowError):
        return text
    return readings.pop().isoformat() if len(readings) == 1 and re.search(r"\d{4}", text) else text
