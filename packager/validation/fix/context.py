"""Fixes of the version and the context."""

import re
from collections.abc import Iterator

from packager.validation.document import CROISSANT, Document, vocabulary_meant
from packager.validation.fix.edits import Change, assign, put, rename
from packager.validation.mlcroissant import context
from packager.validation.outline import Outline


def fix_version(outline: Outline) -> Iterator[Change]:
    document = outline.document
    if not context.declared_version(document):
        others = [
            value
            for value, _ in document.root.items("conformsTo")
            if not re.search(r"croissant(?!/rai)|^1\.[01]$", str(value), re.IGNORECASE)
        ]
        version = context.intended_version(document)
        yield assign(document.root, "conformsTo", [version, *others] if others else version)


def fix_context(outline: Outline) -> Iterator[Change]:
    """Runs last, since the other fixes bring in terms."""
    document = outline.document
    if not any(context.context_causes(document)):
        return
    version = context.intended_version(document)
    if not isinstance(document.raw.get("@context"), dict):
        yield put(document.raw, ("@context",), dict(document.context))
    declared = document.raw["@context"]
    standard = context.standard_context(version)
    used = {term for node in document.nodes for term in node.keys}
    standard |= {term: f"cr:{term}" for term in sorted(used - standard.keys()) if _is_croissant(term, version)}
    if absent := [term for term in standard if term not in declared]:
        declared.update({term: standard[term] for term in absent})
        yield Change(("@context",), f"added the standard terms {', '.join(absent)}")
    for term, definition in standard.items():
        if declared[term] != definition and term != "@language":
            yield put(declared, ("@context", term), definition)
    if "containedIn" in declared and "containedIn" not in standard:
        yield put(declared, ("@context", "containedIn"), "sc:containedIn")
    for prefix, given in declared.items():
        if isinstance(given, str) and vocabulary_meant(given) not in ("", given):
            yield put(declared, ("@context", prefix), vocabulary_meant(given))
    yield from _fix_terms(Document(document.raw, document.name))


def _fix_terms(document: Document) -> Iterator[Change]:
    """What the standard terms leave wrong: keys under another prefix, and schema.org's words defined as others."""
    declared = document.raw["@context"]
    for node, term, key in list(context.overlooked_keys(document)):
        if key != term and term not in node.raw:
            yield rename(node, key, term)
        if term in context.SCHEMA_TERMS and declared.get(term, f"sc:{term}") != f"sc:{term}":
            yield put(declared, ("@context", term), f"sc:{term}")


def _is_croissant(term: str, version: str) -> bool:
    return context.expected_address(term, version).startswith(CROISSANT)
