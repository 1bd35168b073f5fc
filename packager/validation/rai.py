"""The Responsible AI answers and the provenance, none of which mlcroissant looks at."""

from collections.abc import Iterator

from packager.catalog.rai_answers import weak_answer
from packager.catalog.rai_properties import PROPERTIES
from packager.catalog.venues import Venue
from packager.findings import Finding, Severity, did_you_mean
from packager.validation.document import Document, Node, listed, quoted, sentences
from packager.validation.spelling import plain

_HINTS = {entry.key: entry.hint for entry in PROPERTIES if entry.key.startswith(("rai:", "prov:"))}
_SOURCES, _STEPS, SYNTHETIC = "prov:wasDerivedFrom", "prov:wasGeneratedBy", "rai:hasSyntheticData"
# What every reviewer looks for, asked of a file when no venue says otherwise.
_MINIMAL = (
    "rai:dataLimitations", "rai:dataBiases", "rai:personalSensitiveInformation", "rai:dataUseCases",
    "rai:dataSocialImpact", SYNTHETIC, _SOURCES, _STEPS,
)  # fmt: skip
# mlcroissant's own spellings of two keys, which files written with it have.
_LIBRARY_SPELLINGS = ("rai:dataCollectionTimeFrame", "rai:dataDataManipulationProtocol")
_NAMING = ("@id", "name", "url", "description", "prov:label", "rdfs:label", "prov:type", "identifier")


def rai_faults(document: Document, venue: Venue | None) -> Iterator[Finding]:
    root = document.root
    severity = Severity.ERROR if venue else Severity.WARNING
    yield from _misspelt(root)
    yield from _missing(root, venue)
    for key in _HINTS:
        if key in root.keys:
            yield from _answer_faults(root, key, severity)


def respelt_keys(root: Node) -> dict[str, str]:
    """Each term that is a Responsible AI key but for its prefix, letter case or plural, with that key."""

    def bare(term: str) -> str:
        return plain(term.rpartition(":")[2]).rstrip("es")

    keys = {bare(key): key for key in _HINTS}
    others = (term for term in root.keys if term not in _HINTS and term not in _LIBRARY_SPELLINGS)
    return {term: keys[bare(term)] for term in others if bare(term) in keys}


def _misspelt(root: Node) -> Iterator[Finding]:
    respelt = respelt_keys(root)
    for term, key in root.keys.items():
        if term in _HINTS or term in _LIBRARY_SPELLINGS:
            continue
        if meant := respelt.get(term):
            yield root.document.fault("rai.unknown_key", root.at(term), f"{quoted(key)} must be spelt `{meant}`.")
        elif term.casefold().startswith("rai:") or (term.startswith("prov:") and _is_near(term)):
            message = f"{quoted(key)} is no Responsible AI key.{did_you_mean(term, _HINTS)}"
            yield root.document.fault("rai.unknown_key", root.at(term), message)


def _is_near(term: str) -> bool:
    """PROV has many other properties, so only a slip in one of these two is taken for a mistake."""
    return term.casefold().startswith(("prov:wasderiv", "prov:derived", "prov:wasgenerat", "prov:generatedby"))


def _missing(root: Node, venue: Venue | None) -> Iterator[Finding]:
    if venue and venue.rai_keys:
        # The venue's checker matches the spelling, not the meaning.
        for key in (key for key in venue.rai_keys if key not in root.raw):
            spelt = f" It looks for exactly this spelling, not {quoted(root.key(key))}." if key in root.keys else ""
            message = f"{venue.name} requires `{key}`.{spelt}"
            yield root.document.fault("rai.missing", (key,), message, remedy=f"Add it. {_HINTS.get(key, '')}".strip())
    elif absent := [key for key in _MINIMAL if key not in root.keys]:
        message = f"These Responsible AI answers are missing: {listed(absent, len(absent))}."
        yield root.document.fault("rai.missing", (), message, severity=Severity.WARNING)


def _answer_faults(root: Node, key: str, severity: Severity) -> Iterator[Finding]:
    fault, value = root.document.fault, root.raw[root.key(key)]
    if key == SYNTHETIC:
        if not isinstance(value, bool):
            message = f"`{key}` is {quoted(value)}. It must be `true` or `false`, without quotes."
            yield fault("rai.value", root.at(key), message, remedy=_HINTS[key], severity=severity)
    elif key in (_SOURCES, _STEPS) and (shapeless := list(_provenance_faults(root, key, severity))):
        yield from shapeless
    elif hint := weak_answer(key, value):
        # "None" does answer the question whether there is personal information, though a reason would be better.
        said = [text.strip(" .").casefold() for text in sentences(value)]
        is_terse = key == "rai:personalSensitiveInformation" and said in (["none"], ["no"])
        problem, _, advice = hint.partition(". ")
        message = f"`{key}`: {problem[0].lower()}{problem[1:]}."
        yield fault(
            "rai.weak_answer", root.at(key), message, remedy=advice, severity=Severity.WARNING if is_terse else severity
        )


def _provenance_faults(root: Node, key: str, severity: Severity) -> Iterator[Finding]:
    what = "source" if key == _SOURCES else "step"
    for value, way in root.items(key):
        if isinstance(value, str):
            continue
        node = Node(root.document, value, way) if isinstance(value, dict) else None
        if not node or not any(sentences(item.value) for term in _NAMING for item in node.items(term)):
            message = f"This entry of `{key}` does not name or describe a {what}."
            yield root.document.fault("rai.provenance", way, message, remedy=_HINTS[key], severity=severity)
