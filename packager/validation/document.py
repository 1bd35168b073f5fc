"""A Croissant file read leniently: any JSON gives a view, and every value knows its JSON path."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from packager.findings import Finding, Severity, did_you_mean, finding

Way = tuple[str | int, ...]
"""The keys and indexes that lead from the top of the file to a value."""

SCHEMA = "https://schema.org/"
CROISSANT = "http://mlcommons.org/croissant/"
RAI = "http://mlcommons.org/croissant/RAI/"
PROV = "http://www.w3.org/ns/prov#"
DCT = "http://purl.org/dc/terms/"

_NUMBER = r"(?:v?\d\.\d[/#]?)?"
# Each vocabulary as people write its address, and what stands before its names once their spelling is made uniform.
_VOCABULARIES = tuple(
    (re.compile(rf"https?://(?:www\.)?{written}", re.IGNORECASE), address, label)
    for written, address, label in (
        (rf"mlcommons\.org/croissant[/-]{_NUMBER}RAI\b[/#]?{_NUMBER}", RAI, "rai:"),
        (rf"mlcommons\.org/(?:croissant|schema)[/#]?{_NUMBER}", CROISSANT, ""),
        (r"w3\.org/ns/prov[/#]?", PROV, "prov:"),
        (r"purl\.org/dc/terms[/#]?", DCT, "dct:"),
        (r"schema\.org[/#]?", SCHEMA, ""),
    )
)
_MOST_HINTS = 5
_USUAL_PREFIXES = {"cr": "", "sc": "", "ml": "", "rai": "rai:", "prov": "prov:", "dct": "dct:"}


class Item(NamedTuple):
    value: Any
    way: Way


class Hints:
    """Names the nearest choice for the first few words only: each search goes through all the choices."""

    def __init__(self, choices: Iterable[str]) -> None:
        self._choices = list(choices)
        self._given: dict[str, str] = {}

    def near(self, word: str) -> str:
        if word not in self._given and len(self._given) < _MOST_HINTS:
            self._given[word] = did_you_mean(word, self._choices)
        return self._given.get(word, "")


def vocabulary_meant(written: str) -> str:
    """The exact address of the vocabulary that this one nearly is; empty if it is none that we know."""
    return next((address for pattern, address, _ in _VOCABULARIES if pattern.fullmatch(written)), "")


def json_path(way: Way) -> str:
    steps = (
        f"[{step}]" if isinstance(step, int) else f".{step}" if step.isidentifier() else f"[{step!r}]" for step in way
    )
    return "$" + "".join(steps)


def quoted(value: object) -> str:
    """A user's value, short enough for a message. An absolute local path is never shown."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    if re.match(r"file:|~/|/[^/\s]+/|[A-Za-z]:[\\/]|\\\\", text):
        return "an absolute path"
    text = text.replace("\n", "\\n").encode(errors="backslashreplace").decode()
    return f"`{text if len(text) <= 100 else text[:97] + '...'}`" if text.strip() else "empty text"


def listed(values: list[str], most: int = 5) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + more


def objects(value: Any, way: Way = (), *, skip: frozenset[str] = frozenset()) -> Iterator[Item]:
    """Every JSON object at or under `value`, in the file's order, but for those under a key in `skip`."""
    if isinstance(value, dict):
        yield Item(value, way)
        for key, child in value.items():
            if key not in skip and isinstance(child, dict | list):
                yield from objects(child, (*way, key), skip=skip)
    elif isinstance(value, list):
        for index, child in enumerate(value):
            yield from objects(child, (*way, index), skip=skip)


class Document:
    def __init__(self, raw: dict[str, Any], name: str) -> None:
        self.raw = raw
        self.name = name
        self.context: dict[str, Any] = {}
        declared = raw.get("@context")
        for part in declared if isinstance(declared, list) else [declared]:
            if isinstance(part, dict):
                self.context.update(part)
        self._terms: dict[str, str] = {}

    def definition(self, key: str) -> str:
        """What the context makes of a key or a prefix; empty if it says nothing."""
        entry = self.context.get(key)
        target = entry.get("@id") if isinstance(entry, dict) else entry
        return target if isinstance(target, str) else ""

    def address(self, key: str) -> str:
        """The full address that a JSON-LD processor makes of a key."""
        target = self.definition(key) or key
        prefix, colon, rest = target.partition(":")
        if not colon:
            return self.definition("@vocab") + target
        return self.definition(prefix) + rest if self.definition(prefix) else target

    def term(self, key: str) -> str:
        """One spelling for `field`, `cr:field` and its full address, even where the context is wrong."""
        if key not in self._terms:
            self._terms[key] = self._uniform(self.definition(key) or key).replace("dct:conformsTo", "conformsTo")
        return self._terms[key]

    def _uniform(self, target: str) -> str:
        prefix, colon, rest = target.partition(":")
        if not colon:
            return target
        address = self.definition(prefix) + rest if self.definition(prefix) else target
        for pattern, _, label in _VOCABULARIES:
            if namespace := pattern.match(address):
                return "rai:" + rest if prefix == "rai" else label + address[namespace.end() :]
        return _USUAL_PREFIXES[prefix] + rest if prefix in _USUAL_PREFIXES else target

    @cached_property
    def nodes(self) -> list["Node"]:
        """Every object that describes something. Inline rows and the context do not."""
        skip = frozenset({"@context", "@value", "data", "examples", "cr:data", "cr:examples"})
        return [Node(self, raw, way) for raw, way in objects(self.raw, skip=skip)]

    @cached_property
    def root(self) -> "Node":
        top = self.nodes[0]
        graph = [node for node in top.children("@graph") if "Dataset" in node.types]
        return graph[0] if graph and not top.types else top

    @cached_property
    def definitions(self) -> dict[str, "Node"]:
        return {node.id: node for node in reversed(self.nodes) if node.id and not node.is_reference}

    def fault(
        self, rule: str, way: Way, message: str, *, remedy: str = "", severity: Severity | None = None
    ) -> Finding:
        # JSON can spell half of a surrogate pair, which no terminal or report can hold.
        message, remedy = (text.encode(errors="backslashreplace").decode() for text in (message, remedy))
        return finding(rule, self.name, message, location=json_path(way), remedy=remedy, severity=severity)


class Node:
    """One JSON object. Its properties are asked for by their uniform names."""

    def __init__(self, document: Document, raw: dict[str, Any], way: Way) -> None:
        self.document = document
        self.raw = raw
        self.way = way
        self.keys = {document.term(key): key for key in reversed(raw)}

    def key(self, name: str) -> str:
        """How the file spells a property, or should if it has none."""
        return self.keys.get(name, name)

    def at(self, name: str) -> Way:
        return (*self.way, self.key(name))

    def items(self, name: str) -> list[Item]:
        """A property's values, whether one or many were given."""
        return list(_flattened(self.raw.get(self.key(name)), self.at(name)))

    def texts(self, name: str) -> list[str]:
        return [value for value, _ in self.items(name) if isinstance(value, str)]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def children(self, name: str) -> list["Node"]:
        return [Node(self.document, value, way) for value, way in self.items(name) if isinstance(value, dict)]

    def child(self, name: str) -> "Node | None":
        return next(iter(self.children(name)), None)

    def members(self, name: str) -> list["Node"]:
        """Like `children`, with each bare `{"@id": ...}` replaced by what it names."""
        known = self.document.definitions
        return [known.get(node.id, node) if node.is_reference else node for node in self.children(name)]

    def ids(self, name: str) -> list[str]:
        """The ids that a property points at, written as objects or as text."""
        named = (
            Node(self.document, value, way).id if isinstance(value, dict) else value for value, way in self.items(name)
        )
        return [value for value in named if isinstance(value, str) and value]

    def flag(self, name: str) -> bool:
        return any(value is True for value, _ in self.items(name))

    @cached_property
    def id(self) -> str:
        return self.text("@id")

    @cached_property
    def types(self) -> list[str]:
        return [self.document.term(name) for name in self.texts("@type")]

    @property
    def is_reference(self) -> bool:
        return self.keys.keys() == {"@id"}

    @property
    def label(self) -> str:
        """How a message names this object."""
        return quoted(self.id or self.text("name") or json_path(self.way))


def _flattened(value: Any, way: Way) -> Iterator[Item]:
    if isinstance(value, list):
        for index, child in enumerate(value):
            yield from _flattened(child, (*way, index))
    elif isinstance(value, dict) and (wrapper := next((k for k in ("@value", "@list", "@set") if k in value), None)):
        yield from _flattened(value[wrapper], (*way, wrapper))
    elif value is not None:
        yield Item(value, way)


def sentences(value: Any) -> list[str]:
    """The text in a value, which may be a list, a map of languages or an object that describes something."""
    if isinstance(value, dict):
        value = [child for key, child in value.items() if key not in ("@type", "@language")]
    if isinstance(value, list):
        return [text for child in value for text in sentences(child)]
    return [value] if isinstance(value, str) and value.strip() else []
