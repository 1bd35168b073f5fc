"""Keys that are nearly Croissant's, such as `recordSets` or `content_url`. mlcroissant passes over them in silence."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from packager.validation.document import Document, Node, quoted
from packager.validation.mlcroissant.messages import EVERYTHING, Cause

# For each kind of object, the keys that it may have, each with the kind of object that it holds.
_KEYS: dict[str, dict[str, str]] = {
    "dataset": {"distribution": "file", "recordSet": "table"}
    | dict.fromkeys(("conformsTo", "isLiveDataset", "citeAs", "creator", "datePublished", "license"), ""),
    "file": dict.fromkeys(("@id", "contentUrl", "encodingFormat", "sha256", "md5", "includes", "containedIn"), ""),
    "table": {"@id": "", "field": "field"},
    "field": {"@id": "", "source": "source", "subField": "field", "dataType": "", "isArray": ""},
    "source": {"fileObject": "", "fileSet": "", "extract": "extract", "transform": ""},
    "extract": dict.fromkeys(("column", "jsonPath", "fileProperty"), ""),
}
_OTHER_WORDS = {
    "dataset": {"licence": "license", "file": "distribution"},
    "table": {"column": "field"},
    "field": {"field": "subField", "type": "dataType"},
    "extract": {"columnname": "column"},
}
_TYPES = ("Dataset", "FileObject", "FileSet", "RecordSet", "Field")
_NOT_FOR_LOADING = ("citeAs", "creator", "datePublished", "license")


class Misspelling(NamedTuple):
    node: Node
    key: str
    meant: str


def plain(name: str) -> str:
    """A name without its letter case and separators."""
    return re.sub(r"[\W_]+", "", name).casefold()


def _singular(name: str) -> str:
    return plain(name).removesuffix("s")


_MEANT = {kind: {_singular(key): key for key in keys} | _OTHER_WORDS.get(kind, {}) for kind, keys in _KEYS.items()}


def misspellings(document: Document) -> list[Misspelling]:
    return list(_in(document.root, "dataset"))


def _in(node: Node, kind: str) -> Iterator[Misspelling]:
    present = {term for term in node.keys if node.items(term)}
    for term, key in reversed(node.keys.items()):
        meant = _meant(node, kind, term, node.raw[key])
        if meant != term and meant and term in present and meant not in present:
            present.add(meant)
            yield Misspelling(node, key, meant)
        elif meant != term:
            continue
        for child in node.children(term) if _KEYS[kind].get(meant) else ():
            yield from _in(child, _KEYS[kind][meant])


def _meant(node: Node, kind: str, term: str, value: Any) -> str:
    if ":" in term or term == "@type":  # Another vocabulary's word has that vocabulary's meaning.
        return ""
    if term == "type" and isinstance(value, str) and node.document.term(value) in _TYPES:
        return "@type"
    meant = _MEANT[kind].get(_singular(term), "")
    fits = bool(node.children(term)) if _KEYS[kind].get(meant) else meant != "@id" or isinstance(value, str)
    return meant if fits or meant == term else ""


def spelling_causes(document: Document) -> Iterator[Cause]:
    for node, key, meant in misspellings(document):
        message = f"Croissant has no key {quoted(key)} here, so mlcroissant overlooks it. It is spelt `{meant}`."
        matters = meant not in _NOT_FOR_LOADING and (meant != "@id" or "name" not in node.keys)
        rule = "croissant.unknown_key" if matters else "croissant.value"
        yield Cause((*node.way, key), message, f"Rename it to `{meant}`.", EVERYTHING if matters else (), rule)
