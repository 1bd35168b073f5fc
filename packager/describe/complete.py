"""Completes the Croissant file that a host generated, which has the core keys only."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from packager.describe.croissant.heading import semantic_version
from packager.describe.rai import Node, rai_metadata
from packager.findings import Finding, Severity, UsageError, finding
from packager.registry.project import Project
from packager.registry.release import Release
from packager.validation.mlcroissant.context import PREFIXES, RAI_VERSION
from packager.validation.mlcroissant.rejections import DATES
from packager.validation.parsing import parse

# Where each host puts the account in an address. Dataverse has none there, but names people and collections.
_ACCOUNT_IN_ADDRESS = re.compile(
    r"(?:huggingface\.co|hf\.co)/(?:api/)?datasets/(?P<hugging_face>[\w.-]+)/[\w.-]"
    r"|kaggle\.com/(?:api/v1/)?datasets/(?:download/)?(?P<kaggle>[\w.-]+)/[\w.-]"
    r"|openml\.org/(?:u/|search\?type=user&(?:[^\s\"]*&)?id=)(?P<openml>\d+)"
    r"|/dataverse/(?P<dataverse>[\w-]+)(?![\w./-])",
    re.IGNORECASE,
)
_PEOPLE = (
    "creator", "author", "contributor", "publisher", "maintainer", "editor", "funder", "sponsor", "producer",
    "provider", "contactPoint", "copyrightHolder", "accountablePerson", "sdPublisher", "uploader",
)  # fmt: skip
_PERSONAL_DETAILS = (
    "name", "givenName", "familyName", "alternateName", "email", "url", "sameAs", "identifier", "image", "affiliation",
    "@id", "@value",
)  # fmt: skip
_HOST_ITSELF = re.compile(
    r"kaggle|hugging ?face|openml|(?:harvard )?dataverse|harvard|root"
    r"|https?://(?:www\.)?(?:kaggle\.com|huggingface\.co|openml\.org|dataverse\.harvard\.edu)/?"
    r"|.*/thumbnails/default-thumb\.png|https://storage\.googleapis\.com/kaggle-organizations/4/thumbnail\.png",
    re.IGNORECASE,
)
_CITED_AUTHORS = re.compile(r"\bauthor\s{0,9}=\s{0,9}\{([^}]+)\}", re.IGNORECASE)
_BEFORE_THE_YEAR = re.compile(r"([^@{}]{2,400}?)(?:, |\.? \()(?:19|20)\d\d\)?[,.] ")
_PROFILE_PAGE = re.compile(r"(?:https?://(?:www\.)?(?:huggingface\.co|kaggle\.com))?/(?:organizations/)?([\w.-]+)/?")
# Dataverse parts `Anonymous Author` into a given and a family name, and joins them again with a comma.
_SAYS_NOTHING = re.compile(r"(?:(?:anonymous|authors?|submission|user|researchers?)(?:\(s\))?[ ,_-]{0,2}){1,3}", re.I)
_LOOKS_ANONYMOUS = re.compile(
    r"(?<![a-z])anon(?:ym[a-z]*)?(?![a-z])|(?:double|under)[ _-]?(?:blind|review)", re.IGNORECASE
)


def complete_host_file(project: Project, file: Path) -> tuple[Node, list[Finding]]:
    """The host's document with the project's answers, and the date and version that a draft lacks."""
    parsed = parse(file)
    if parsed.document is None:
        raise UsageError(parsed.findings)
    host, added = parsed.document.raw, rai_metadata(project)
    if not isinstance(host.get("@context"), dict):
        message = "The file has no `@context` object, so it is no Croissant file that mlcroissant reads."
        remedy = "Download the host's Croissant export, not its schema.org or JSON-LD one."
        raise UsageError([finding("usage.path", file.name, message, location="$['@context']", remedy=remedy)])
    findings = [item for item in parsed.findings if item.rule != "croissant.invalid"]
    findings += _account_findings(host, project, file.name)
    for origin in added.get("prov:wasDerivedFrom", ()):
        # mlcroissant crashes on a node that points back at the dataset.
        if origin.get("@id") == host.get("@id"):
            origin.pop("@id", None)

    document = _dated(host, project.release) | {"@context": _context(host["@context"])} | _conformance(host)
    for key, value in added.items():
        for spelling in _spellings(key, host):
            earlier = document.pop(spelling)
            if isinstance(value, list) and isinstance(value[0], dict):
                ours = _without_ids(value)
                value = [*(item for item in _as_list(earlier) if item and _without_ids([item])[0] not in ours), *value]
            elif earlier not in (value, "", None, []):
                message = f"`{spelling}` had another answer, which that of rai.yaml replaces."
                findings.append(finding("croissant.replaced_answer", file.name, message, location=f"$['{spelling}']"))
        document[key] = value
    return document, findings


def _dated(host: Node, release: Release) -> Node:
    """A Dataverse draft has an empty `dateModified`, which mlcroissant rejects, and the version `DRAFT`."""
    document = {key: value for key, value in host.items() if key not in DATES or value not in ("", None)}
    document.setdefault("datePublished", release.date.isoformat())
    if not isinstance(version := host.get("version"), int):
        document["version"] = semantic_version(str(version) if re.search(r"\d", str(version)) else release.version)
    return document


def _context(context: Node) -> Node:
    """The venue's checker matches the keys by their prefixes, so `rai` and `prov` must mean what they usually do."""
    return (
        context
        | {prefix: PREFIXES[prefix] for prefix in ("rai", "prov")}
        | ({} if "sc" in context else {"sc": PREFIXES["sc"]})
    )


def _conformance(host: Node) -> Node:
    """RAI is declared beside a core version, never alone."""
    key = next((key for key in ("conformsTo", "dct:conformsTo") if host.get(key)), None)
    return {key: [*_as_list(host[key]), RAI_VERSION]} if key and RAI_VERSION not in _as_list(host[key]) else {}


def _spellings(key: str, host: Node) -> list[str]:
    """The host's keys that mean the same: Hugging Face maps `dataBiases` into the core namespace, for one."""
    return [name for name in host if re.split("[:/#]", name)[-1] == key.rpartition(":")[2]]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _without_ids(items: list[Any]) -> list[Any]:
    return [{k: v for k, v in item.items() if k != "@id"} if isinstance(item, dict) else item for item in items]


def _account_findings(host: Node, project: Project, path: str) -> Iterator[Finding]:
    """One for each name. A name counts although identity.yaml lacks it: the host learnt it from the account."""
    places: dict[str, list[tuple[str, str]]] = {}
    for name, place in _names({key: value for key, value in host.items() if key != "@context"}, "$", personal=False):
        places.setdefault(name.casefold(), []).append((name, place))
    release = project.release
    cleared = {release.account.casefold(), release.contact.casefold(), release.name.casefold()}
    for folded, hits in places.items():
        name, place = hits[0]
        if folded in cleared or _SAYS_NOTHING.fullmatch(name) or _HOST_ITSELF.fullmatch(name):
            continue
        # The account of the release's own address is one that its authors mean to show.
        mild = _LOOKS_ANONYMOUS.search(name) or any(folded == own.casefold() for own in _accounts(release.url))
        # Whose picture it is has a finding of its own.
        is_picture = place.endswith(".image")
        mild = mild or is_picture
        what = "links to the account's picture" if is_picture else "names the account or person"
        yield finding(
            "identity.host_account",
            path,
            f"The file {what} `{name}`." + (" Make sure that it does not lead to you." if mild else ""),
            location=place,
            severity=Severity.WARNING if mild else None,
            match=name,
            count=len(hits),
        )


def _accounts(text: str) -> list[str]:
    return [found[found.lastgroup or 0] for found in _ACCOUNT_IN_ADDRESS.finditer(unquote(text))]


def _names(value: Any, place: str, *, personal: bool) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _names(item, f"{place}[{index}]", personal=personal)
    elif isinstance(value, dict):
        for key, item in value.items():
            term = key.rpartition(":")[2]
            if term in ("data", "examples", "wasDerivedFrom", "isBasedOn"):
                continue
            inner = f"{place}.{key}" if key.isidentifier() else f"{place}['{key}']"
            is_personal = term in _PEOPLE or (personal and term in _PERSONAL_DETAILS)
            yield from _names(item, inner, personal=is_personal)
    elif isinstance(value, str) and (text := value.strip()):
        yield from _names_in_text(text, place, personal=personal)


def _names_in_text(text: str, place: str, *, personal: bool) -> Iterator[tuple[str, str]]:
    is_citation = place in ("$.citeAs", "$.citation")
    if is_citation and (authors := _CITED_AUTHORS.search(text) or _BEFORE_THE_YEAR.match(text)):
        yield from ((name.strip("{} ,"), place) for name in re.split("; | and | & ", authors[1]))
    elif accounts := _accounts(text):
        # Prose links to other people's datasets, and the search for declared names covers it.
        if not any(character.isspace() for character in text):
            yield from ((account, place) for account in accounts)
        elif own := re.search(r"on the dataset page: (\S+)", text):  # Hugging Face adds this to a long description
            yield from ((account, place) for account in _accounts(own[1]))
    elif personal:
        yield (page[1] if (page := _PROFILE_PAGE.fullmatch(text)) else text), place
    elif place.startswith("$.alternateName") and (repository := re.fullmatch(r"([\w.-]+)/[\w.-]+", text)):
        yield repository[1], place
