"""Objects that point back at themselves. mlcroissant unfolds the graph into a tree, and crashes on a loop."""

from collections.abc import Iterator
from typing import NamedTuple

from packager.validation.document import Document, Node, Way, quoted
from packager.validation.mlcroissant.messages import Cause

# Links between fields have findings of their own.
_STRUCTURE = ("source", "references", "parentField", "key", "data", "examples", "@graph", "@context")


class Link(NamedTuple):
    holder: Node
    term: str
    way: Way
    target: str | int
    """A full address, or the identity of an object that has no id."""


def is_coerced(document: Document, key: str) -> bool:
    """Whether the context makes a link of text under this key."""
    entry = document.context.get(key)
    return isinstance(entry, dict) and entry.get("@type") in ("@id", "@vocab")


def _address(document: Document, name: str) -> str:
    prefix, colon, rest = name.partition(":")
    return document.definition(prefix) + rest if colon and document.definition(prefix) else name


def _identity(node: Node) -> str | int:
    return _address(node.document, node.id) or id(node.raw)


def _links(node: Node) -> Iterator[Link]:
    for term, key in node.keys.items():
        for value, way in node.items(term) if term not in _STRUCTURE else ():
            if isinstance(value, dict):
                yield Link(node, term, way, _identity(Node(node.document, value, way)))
            elif isinstance(value, str) and "@value" not in way and is_coerced(node.document, key):
                yield Link(node, term, way, _address(node.document, value))


def loops(document: Document) -> Iterator[Link]:
    """Each link that leads back to an object on the way to it."""
    links: dict[str | int, list[Link]] = {}
    for node in document.nodes:
        links.setdefault(_identity(node), []).extend(_links(node))
    root = _identity(document.root)
    path, seen = {root: iter(links[root])}, {root}
    while path:
        link = next(path[next(reversed(path))], None)
        if link is None:
            path.popitem()
        elif link.target in path:
            # A field with its record set's id is a repeated id.
            yield from [link] if link.term not in ("field", "subField") else ()
        elif link.target not in seen:
            seen.add(link.target)
            path[link.target] = iter(links.get(link.target, ()))


def loop_causes(document: Document) -> Iterator[Cause]:
    for link in loops(document):
        whom = "the dataset itself" if link.target == _identity(document.root) else "the object that it belongs to"
        message = (
            f"{quoted(link.holder.key(link.term))} points back at {whom}, {quoted(link.target)}, and mlcroissant "
            "crashes on the loop."
        )
        yield Cause(link.way, message, "Name what is really meant, or give the address as plain text.")
