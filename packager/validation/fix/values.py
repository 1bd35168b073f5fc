"""Fixes of keys and values that mean what mlcroissant wants, and are written as it does not want them."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from dateutil import parser

from packager.validation.document import Node
from packager.validation.fix.edits import Change, assign, remove, rename, replace_at
from packager.validation.mlcroissant.loops import is_coerced, loops
from packager.validation.mlcroissant.rejections import AGENTS, DATES, is_agent, is_iso_date
from packager.validation.outline import LOADABLE_TYPES, Outline
from packager.validation.rai import SYNTHETIC, respelt_keys
from packager.validation.spelling import misspellings, plain

_DATA_TYPES = {plain(name): name for name in LOADABLE_TYPES} | {
    "number": "Float", "double": "Float", "decimal": "Float", "int": "Integer", "long": "Integer", "bool": "Boolean",
    "string": "Text", "str": "Text", "anyuri": "URL", "timestamp": "DateTime", "image": "ImageObject",
}  # fmt: skip
_OF_A_PERSON = ("givenName", "familyName", "affiliation", "jobTitle")
_PERSONAL_NAME = re.compile(r"(?:[^\W\d_a-z][^\W\d_]*[.,'-]? ?){2,4}")
_OF_A_BODY = re.compile(
    r"(?i)anonym|\b(?:authors|team|group|labs?|laboratory|universit\w+|institut\w+|college|school|department|centre"
    r"|center|project|research|foundation|consortium|inc|ltd|gmbh|ai)\b"
)


def fix_keys(outline: Outline) -> Iterator[Change]:
    for node, key, meant in misspellings(outline.document):
        yield rename(node, key, meant)


def fix_answers(outline: Outline) -> Iterator[Change]:
    root = outline.document.root
    said = root.text(SYNTHETIC).strip().casefold()
    if said in ("true", "yes", "false", "no"):
        yield assign(root, SYNTHETIC, said in ("true", "yes"))
    for term, meant in respelt_keys(root).items():
        if meant not in root.keys and meant not in root.raw:
            yield rename(root, root.key(term), meant)


def fix_loops(outline: Outline) -> Iterator[Change]:
    """The statement stays, as text, which no parser follows."""
    document = outline.document
    for link in list(loops(document)):
        value = next(item.value for item in link.holder.items(link.term) if item.way == link.way)
        if link.term in ("distribution", "recordSet"):
            # Sources name a part by its id, and nothing needs the dataset's.
            yield from [remove(document.root, "@id")] if document.root.key("@id") in document.root.raw else ()
        elif link.term == "containedIn":
            continue
        elif isinstance(value, dict) and len(value) > 1:
            described = {key: item for key, item in value.items() if document.term(key) != "@id"}
            yield replace_at(document, link.way, {"url": link.target} | described)
        else:
            coerced = is_coerced(document, link.holder.key(link.term))
            yield replace_at(document, link.way, {"@value": link.target} if coerced else link.target)


def fix_heading(outline: Outline) -> Iterator[Change]:
    document, root = outline.document, outline.document.root
    for term in DATES:
        value = root.raw.get(root.key(term))
        if isinstance(value, str) and not value.strip():
            yield remove(root, term)
        elif isinstance(value, str | int) and not is_iso_date(value) and (day := _iso_date(str(value))):
            yield assign(root, term, day)
    for term in AGENTS:
        for value, way in root.items(term):
            node = Node(document, value if isinstance(value, dict) else {"name": value}, way)
            if not is_agent(node) and node.text("name").strip():
                rest = {key: item for key, item in node.raw.items() if document.term(key) != "@type"}
                yield replace_at(document, way, {"@type": _agent_type(node, term), **rest})
    for node in root.children("keywords"):
        if node.text("name"):
            yield replace_at(document, node.way, node.text("name"))


def _iso_date(text: str) -> str:
    """Empty unless the text is the same date whether the day or the month comes first."""
    if re.fullmatch(r"\d{4}", text):
        return text
    try:
        readings = {
            parser.parse(text, default=datetime(year, month, month), dayfirst=first, ignoretz=True).date()
            for year, month in ((2001, 1), (2002, 2))
            for first in (False, not re.match(r"\s*\d{4}", text))
        }
    except (ValueError, OverflowError):
        return ""
    return readings.pop().isoformat() if len(readings) == 1 and re.search(r"\d{4}", text) else ""


def _agent_type(node: Node, term: str) -> str:
    name = node.text("name").strip()
    looks_personal = term == "creator" and _PERSONAL_NAME.fullmatch(name) and not _OF_A_BODY.search(name)
    is_person = "Person" in node.types or any(key in node.keys for key in _OF_A_PERSON)
    return "sc:Person" if is_person or (looks_personal and not node.types) else "sc:Organization"


def fix_spellings(outline: Outline) -> Iterator[Change]:
    for resource in outline.resources:
        size = resource.node.raw.get(resource.node.key("contentSize"))
        if type(size) is int:
            yield assign(resource.node, "contentSize", f"{size} B")
    for field in outline.fields:
        node = field.node
        shape: Any = node.raw.get(node.key("arrayShape"))
        if re.fullmatch(r"\s*[(\[][-\d\s,]*\d[\s,]*[)\]]\s*", str(shape)):
            yield assign(node, "arrayShape", ",".join(re.findall(r"-?\d+", str(shape))))
        if len(given := node.ids("dataType")) == 1 and not field.data_type:
            name = _DATA_TYPES.get(plain(re.split("[:/#]", given[0])[-1]))
            yield from [assign(node, "dataType", type_term(name))] if name else ()
        elif len(given) == 1 and given[0].startswith(("cr:", "sc:")) and given[0] != type_term(field.data_type):
            yield assign(node, "dataType", type_term(field.data_type))


def type_term(name: str) -> str:
    """A loadable type, with the prefix of the vocabulary that has it."""
    return f"{'cr' if name[-1].isdigit() or name == 'BoundingBox' else 'sc'}:{name}"
