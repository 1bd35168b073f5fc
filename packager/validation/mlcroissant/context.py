"""The `@context` and `conformsTo`, on which the meaning of everything else rests."""

import json
import re
from collections.abc import Iterator
from typing import Any

from packager.findings import Finding
from packager.validation.document import CROISSANT, DCT, PROV, RAI, SCHEMA, Document, Node, objects, quoted
from packager.validation.mlcroissant.messages import EVERYTHING, Cause

VERSION_1_0 = CROISSANT + "1.0"
VERSION_1_1 = CROISSANT + "1.1"
RAI_VERSION = RAI + "1.0"
PREFIXES = {"sc": SCHEMA, "cr": CROISSANT, "dct": DCT, "rai": RAI, "prov": PROV}

_TERMS = (
    "annotation", "arrayShape", "citeAs", "column", "equivalentProperty", "excludes", "extract", "field", "fileObject",
    "fileProperty", "fileSet", "format", "includes", "isArray", "isLiveDataset", "jsonPath", "key", "md5",
    "parentField", "path", "readLines", "recordSet", "references", "regex", "repeated", "replace", "samplingRate",
    "sdVersion", "separator", "source", "subField", "transform", "unArchive",
)  # fmt: skip
_ONLY_1_1 = frozenset({"annotation", "arrayShape", "isArray", "readLines", "sdVersion", "unArchive"})
SCHEMA_TERMS = ("contentSize", "contentUrl", "distribution", "encodingFormat", "sha256")
_HARMLESS_TERMS = ("citeAs", "contentSize", "examples", "key", "sdVersion")


def standard_context(version: str) -> dict[str, Any]:
    """The context that mlcroissant reads each term by."""
    terms = [term for term in _TERMS if version == VERSION_1_1 or term not in _ONLY_1_1]
    return {
        "@language": "en",
        "@vocab": SCHEMA,
        **PREFIXES,
        "conformsTo": "dct:conformsTo",
        "data": {"@id": "cr:data", "@type": "@json"},
        "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
        "examples": {"@id": "cr:examples", "@type": "@json"},
        **{term: f"cr:{term}" for term in terms},
        **({"containedIn": "cr:containedIn"} if version == VERSION_1_1 else {}),
    }


def expected_address(term: str, version: str) -> str:
    """The address at which mlcroissant looks for a Croissant term; empty for any other term."""
    if term == "containedIn":
        return (CROISSANT if version == VERSION_1_1 else SCHEMA) + term
    if term == "conformsTo":
        return DCT + term
    if term in SCHEMA_TERMS:
        return SCHEMA + term
    return CROISSANT + term if term in _TERMS or term in ("data", "dataType", "examples") else ""


def declared_version(document: Document) -> str:
    """The Croissant version that `conformsTo` names exactly; empty if none."""
    return next((name for name in document.root.texts("conformsTo") if name in (VERSION_1_0, VERSION_1_1)), "")


def intended_version(document: Document) -> str:
    """The version that the file names, however it spells it, or else the one whose terms it uses."""
    if exact := declared_version(document):
        return exact
    for name in document.root.ids("conformsTo"):
        if "rai" not in name.casefold() and (number := re.search(r"(?<![\d.])1\.[01](?!\d)", name)):
            return CROISSANT + number[0]
    newer = document.definition("containedIn").startswith("cr:") or any(
        _ONLY_1_1 & node.keys.keys() for node in document.nodes
    )
    return VERSION_1_1 if newer else VERSION_1_0


def remote_contexts(document: Document) -> Iterator[Finding]:
    """Each place at which the JSON-LD parser would fetch an address or open a file."""
    if not isinstance(document.raw.get("@context", {}), dict):
        return  # mlcroissant refuses this before it parses anything.
    # Inline rows are opaque to the parser, unless a context further down says otherwise.
    standard = standard_context(VERSION_1_1)
    opaque = frozenset(key for key in ("data", "examples") if document.context.get(key) == standard[key])
    if any("@context" in value and way for value, way in objects(document.raw, skip=opaque)):
        opaque = frozenset()
    found = [*objects(document.raw.get("@context"), ("@context",)), *objects(document.raw, skip=opaque | {"@context"})]
    found += [item for value, way in found if way and "@context" in value for item in objects(value, way)]
    for value, way in {item.way: item for item in found}.values():
        for key in ("@import", "@context"):
            if _names_address(value.get(key)) or (key == "@import" and key in value):
                message = f"This `{key}` names a document to fetch. Nothing is fetched, so mlcroissant was not run."
                yield document.fault("croissant.remote_context", (*way, key), message)


def _names_address(context: Any) -> bool:
    return isinstance(context, str) or (isinstance(context, list) and any(map(_names_address, context)))


def context_causes(document: Document) -> Iterator[Cause]:
    if not isinstance(document.raw.get("@context"), dict):
        what = "is not an object" if "@context" in document.raw else "is missing"
        message = f"`@context` {what}. mlcroissant reads only a context that is written out as one object."
        yield Cause(("@context",), message, "Write out Croissant's standard context.", EVERYTHING)
        return
    if "@language" not in document.context:
        message = "The context has no `@language`, without which mlcroissant crashes."
        yield Cause(("@context",), message, 'Add `"@language": "en"` to it.')
    wrong = list(_wrong_namespaces(document))
    yield from wrong or _wrong_terms(document)
    yield from _version_causes(document)


def _wrong_namespaces(document: Document) -> Iterator[Cause]:
    names = [name for node in document.nodes for name in (*node.raw, *node.texts("@type"), *node.texts("dataType"))]
    names += [document.definition(name) for name in set(names)]
    used = {name.partition(":")[0] for name in names if ":" in name} | {"@vocab"}
    for prefix, address in {"@vocab": SCHEMA, **PREFIXES}.items():
        given = document.definition(prefix)
        if prefix in used and given != address:
            state = f"is {quoted(given)}" if given else "is used but not declared"
            message = f"`{prefix}` {state}. It must be exactly `{address}`, or the keys that use it mean nothing."
            remedy = f'Write `"{prefix}": "{address}"` in the context.'
            explains = () if prefix in ("rai", "prov") else EVERYTHING
            yield Cause(("@context", prefix), message, remedy, explains, "croissant.context")


def overlooked_keys(document: Document) -> Iterator[tuple[Node, str, str]]:
    """Each object, term and key where the context does not give the key the meaning that mlcroissant looks for."""
    version = intended_version(document)
    for node in document.nodes:
        # Provenance and other foreign objects may use `source` or `format` in another sense.
        if node.way and document.term(str(node.way[0])) not in ("distribution", "recordSet", "@graph"):
            continue
        for term, key in node.keys.items():
            expected = expected_address(term, version)
            # mlcroissant ignores `excludes` however it is declared, which has a finding of its own.
            if expected and term != "excludes" and (document.address(key) != expected or _is_plain(node, term, key)):
                yield node, term, key


def _is_plain(node: Node, term: str, key: str) -> bool:
    """Whether a type would be read as mere text, or inline rows as objects of the graph."""
    is_typed = isinstance(entry := node.document.context.get(key), dict) and "@type" in entry
    if term == "dataType":
        return not is_typed and any(not name.startswith("http") for name in node.texts(term))
    return term == "data" and not is_typed and not any("@value" in way for _, way in node.items(term))


def _wrong_terms(document: Document) -> Iterator[Cause]:
    version, seen = intended_version(document), set()
    for node, term, key in overlooked_keys(document):
        if key not in seen:
            seen.add(key)
            expected = expected_address(term, version)
            message = f"The context does not make `{key}` mean `{expected}`, so mlcroissant overlooks it."
            if document.address(key) == expected:
                message = f"The context does not give `{key}` its `@type`, so mlcroissant misreads its values."
            definition = json.dumps(standard_context(version).get(term, f"sc:{term}"))
            verb = "Write" if key == term else f"Spell it `{term}`, and write"
            remedy = f'{verb} `"{term}": {definition}` in the context.'
            explains = () if term in _HARMLESS_TERMS else EVERYTHING
            yield Cause((*node.way, key), message, remedy, explains, "croissant.context")


def _version_causes(document: Document) -> Iterator[Cause]:
    if declared_version(document):
        return
    given = document.root.items("conformsTo")
    state = f"is {quoted(given[0].value)}, which is not exactly a Croissant version" if given else "is missing"
    message = f"`conformsTo` {state}. mlcroissant then reads the file as the obsolete version 0.8."
    remedy = f'Write `"conformsTo": "{intended_version(document)}"`.'
    yield Cause(document.root.at("conformsTo"), message, remedy, EVERYTHING, "croissant.version")
