"""Turns mlcroissant's verdict into findings that name the place and the true cause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packager.findings import Finding
from packager.validation.document import Document, Node, Way, quoted
from packager.validation.outline import Outline

EVERYTHING = ("",)
"""For a cause that makes all of mlcroissant's other complaints meaningless."""

# Fragments of mlcroissant's messages that mislead, each with the true cause and the fix.
MISLEADING = {
    "All arrays must be of the same length": (
        "The paths into one JSON file find different numbers of values, and mlcroissant makes one table of them all, "
        "across record sets too.",
        "Give each record set a FileObject of its own for the file, and let all its paths run through the same rows.",
    ),
    "several reading methods": (
        "Fields read one file in different ways: by column, by path, by lines.",
        "Declare the file once for each way of reading it.",
    ),
    "You are trying to merge on": (
        "A field and the field that it refers to have different types.",
        "Give both columns the same kind of value.",
    ),
}


@dataclass(frozen=True)
class Cause:
    """A fault for which mlcroissant may reject the file."""

    way: Way
    message: str
    remedy: str
    explains: tuple[str, ...] = ()
    """Fragments of the messages by which mlcroissant reports it."""
    otherwise: str = ""
    """The rule that it falls under if mlcroissant accepts the file. With none, it is then no fault."""


@dataclass(frozen=True)
class Verdict:
    """What `mlcroissant.Dataset` said."""

    errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    crash: str = ""

    @property
    def raised(self) -> bool:
        return bool(self.errors or self.crash)


def explain(outline: Outline, verdict: Verdict, causes: Sequence[Cause]) -> Iterator[Finding]:
    document = outline.document
    for cause in causes:
        if rule := "croissant.invalid" if verdict.raised else cause.otherwise:
            yield document.fault(rule, cause.way, cause.message, remedy=cause.remedy)
    if verdict.crash and not causes:
        yield document.fault("croissant.invalid", (), f"mlcroissant crashes on this file: {verdict.crash}")
    explained = {fragment for cause in causes for fragment in cause.explains}
    for said in verdict.errors:
        if not any(fragment in said for fragment in explained):
            yield document.fault(
                "croissant.invalid", _place(document, said), f"mlcroissant rejects this: {_bare(said)}"
            )


def passed_on(document: Document, verdict: Verdict) -> Iterator[Finding]:
    """mlcroissant's warnings. Absent keys are left out, since they get a finding of their own."""
    for said in verdict.warnings:
        if single := re.match(r"`(\w+)` has cardinality `ONE`", said):
            for node, term in _holders(document, single[1]):
                if len(node.items(term)) > 1:
                    message = f"`{term}` takes one value, and mlcroissant keeps only the first of this list."
                    yield document.fault("croissant.value", node.at(term), message, remedy="Give one value.")
        elif "Version doesn't follow" in said:
            term = (
                "sdVersion" if "sdVersion" in document.root.keys and "version" not in document.root.keys else "version"
            )
            message = f"The version, {quoted(document.root.text(term))}, is not MAJOR.MINOR.PATCH."
            yield document.fault("croissant.value", document.root.at(term), message, remedy="Write it like `1.0.0`.")
        elif "is recommended" not in said:
            yield document.fault("croissant.value", _place(document, said), f"mlcroissant warns: {_bare(said)}")


def _bare(said: str) -> str:
    return re.sub(r"^\[\w+\(.*?\)\] ", "", said)


def _holders(document: Document, attribute: str) -> Iterator[tuple[Node, str]]:
    """The objects that have the property which mlcroissant calls `attribute`, such as `content_size`."""
    wanted = attribute.replace("_", "").casefold()
    for node in document.nodes:
        for term in node.keys:
            if wanted.removesuffix("s") == term.rpartition(":")[2].casefold().removesuffix("s"):
                yield node, term


def _place(document: Document, said: str) -> Way:
    """The object that one of mlcroissant's messages is most likely about."""
    if attribute := re.match(r"`(\w+)` should have type", said):
        for node, term in _holders(document, attribute[1]):
            if wrong := [way for value, way in node.items(term) if said.endswith(f"got {type(value).__name__}")]:
                return wrong[0]
    names = re.findall(r'(?:"|Field )([^\s"]+?)(?:"|\'s | )', _bare(said))
    if named := next((document.definitions[name] for name in names if name in document.definitions), None):
        return named.way
    if chain := re.search(r"(\w+)\(([^()]+)\)\] ", said):
        for node in document.nodes:
            if chain[1] in node.types and node.text("name") == chain[2]:
                return node.way
    return ()
