"""The dataset's own keys: its name, terms, version, creators and citation."""

import re

from packager.core.layout import credentialed_mark
from packager.describe.rai import Node, without_blanks
from packager.registry.project import Project
from packager.registry.release import Creator
from packager.validation.mlcroissant.context import RAI_VERSION, VERSION_1_1, standard_context

ANONYMOUS = "Anonymous"
_NUMBER = r"(?:0|[1-9][0-9]*)"
_LABEL = rf"(?:{_NUMBER}|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
_ACCEPTED_VERSION = re.compile(
    rf"{_NUMBER}(?:\.{_NUMBER}(?:\.{_NUMBER}(?:-{_LABEL}(?:\.{_LABEL})*)?(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?)?)?"
)
_TEX = {character: "\\" + character for character in "&%$#_"} | {
    "\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
}  # fmt: skip


def heading(project: Project, *, signed: bool) -> Node:
    release = project.release
    people = [_person(creator) for creator in creators(project)] if signed else []
    context = standard_context(VERSION_1_1) | {
        "description": {"@container": "@language"},
        "name": {"@container": "@language"},
    }
    return without_blanks({
        "@context": dict(sorted(context.items())),
        "@type": "sc:Dataset",
        "conformsTo": [VERSION_1_1, RAI_VERSION],
        "name": release.name,
        "alternateName": release.title,
        "description": release.description.strip(),
        "url": release.url,
        "license": license_of(project),
        "conditionsOfAccess": _conditions(project),
        "creator": people or {"@type": "sc:Organization", "name": ANONYMOUS},
        "datePublished": release.date.isoformat(),
        "version": semantic_version(release.version),
        "citeAs": citation(project, signed=signed),
        "keywords": list(release.keywords),
        "inLanguage": list(release.language),
    })  # fmt: skip


def license_of(project: Project) -> str:
    terms = project.release.terms
    return project.credentialed.license if project.credentialed else terms.url or terms.name


def _conditions(project: Project) -> str:
    asset = project.credentialed
    return f"Only for holders of: {asset.license} {credentialed_mark(asset.id)}" if asset else ""


def creators(project: Project) -> tuple[Creator, ...]:
    """Of identity.yaml only the names are taken: its addresses were given to be hidden."""
    return project.release.creators or tuple(Creator(person.name) for person in project.identity.people if person.name)


def citation(project: Project, *, signed: bool) -> str:
    """The release's own if it is signed and has one; else a BibTeX entry."""
    release = project.release
    if signed and release.citation.strip():
        return release.citation.strip()
    names = [creator.name for creator in creators(project)] if signed else []
    entries = {
        "title": _tex(release.title),
        "author": " and ".join(map(_tex, names or [ANONYMOUS])),
        "year": str(release.date.year),
        "note": _tex(f"Version {release.version}"),
        "url": release.url.replace("{", "%7B").replace("}", "%7D"),
    }
    return "@misc{{{}, {}}}".format(release.name, ", ".join(f"{key} = {{{value}}}" for key, value in entries.items()))


def semantic_version(version: str) -> str:
    """As it is written if mlcroissant accepts that, as it does `1.10`; else the nearest form that it accepts."""
    version = re.sub(r"^[vV](?:ersion)?\s*(?=[0-9])", "", version.strip())
    if _ACCEPTED_VERSION.fullmatch(version):
        return version
    start = re.match(r"[0-9]{1,18}(?:\.[0-9]{1,18}){0,2}|", version)
    numbers = start[0] if start else ""
    core = ".".join([*(str(int(number)) for number in numbers.split(".") if number), "0", "0", "0"][:3])
    rest = re.sub(r"[^0-9A-Za-z]+", "-", version[len(numbers) :]).strip("-")
    return core if not rest else f"{core}{'-' if rest[0].isalpha() else '+'}{rest}"


def _person(creator: Creator) -> Node:
    return without_blanks({
        "@type": "sc:Person",
        "name": creator.name,
        "email": creator.email,
        "url": creator.url,
        "affiliation": {"@type": "sc:Organization", "name": creator.affiliation} if creator.affiliation else None,
    })  # fmt: skip


def _tex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_TEX))
