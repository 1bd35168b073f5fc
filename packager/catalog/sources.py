"""Known data sources: their terms, the way to access, and the shapes of their ids."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, Literal

from msgspec import Meta

from packager.catalog.data import load
from packager.core.records import Line, Record, Slug, Url, about

Evidence = Annotated[
    Literal["primary", "secondary", "unverified"],
    about("Read at the link, reported by others, or inferred. An unverified fact never fails a build."),
]
Link = Annotated[Url, about("Where the fact can be checked.")]


class Fact(Record, frozen=True):
    text: Annotated[Line, about("The fact, in words that can ship.")]
    link: Link = ""
    evidence: Evidence = "primary"


class Shape(Record, frozen=True):
    name: Annotated[Line, about("What such an id is, as in `study path`.")]
    pattern: Annotated[Line, about("A regular expression in RE2 syntax: no look-around, no back-reference.")]
    strength: Annotated[
        Literal["strong", "medium"], about("Little else has a strong shape, so it is an error; a medium one warns.")
    ] = "strong"
    not_beside: Annotated[
        str, Meta(pattern=r"^[A-Za-z0-9_-]*$"), about("Characters, or ranges of them, that may not touch the match.")
    ] = "A-Za-z0-9"
    ignore_case: Annotated[bool, about("Match in any letter case.")] = True
    example: Annotated[str, about("An invented id that the pattern must match.")] = ""
    link: Link = ""
    evidence: Evidence = "primary"


class Source(Record, frozen=True):
    id: Annotated[Slug, about("What an asset's `source` says.")]
    name: Annotated[Line, about("The source's own name.")]
    license: Annotated[Fact, about("Its licence or agreement.")]
    access: Annotated[Fact, about("How a reviewer gets it.")]
    url: Annotated[Url, about("Its home page.")] = ""
    restricted: Annotated[bool, about("False for an open source, whose ids only bring a reminder of its terms.")] = True
    checked: Annotated[str, about("When these facts were gathered.")] = ""
    provenance: Annotated[Fact | None, about("What it holds and where that came from.")] = None
    notes: Annotated[tuple[Fact, ...], about("What else its terms ask.")] = ()
    shapes: Annotated[tuple[Shape, ...], about("The shapes of its ids.")] = ()
    ids_of: Annotated[tuple[Slug, ...], about("Sources whose ids it uses.")] = ()
    files: Annotated[tuple[Line, ...], about("Patterns of its files, by which `init` recognises it.")] = ()
    identifiers: Annotated[tuple[Line, ...], about("Its id columns, which `init` proposes.")] = ()
    texts: Annotated[tuple[Line, ...], about("Its text columns, which `init` proposes.")] = ()
    layout: Annotated[Fact | None, about("Where its file and column names are documented.")] = None


@cache
def sources() -> dict[str, Source]:
    return {source.id: source for source in load("sources.yaml", tuple[Source, ...])}


def sources_with(own: Iterable[Source]) -> dict[str, Source]:
    """The catalogue, and a project's own sources after it."""
    return sources() | {source.id: source for source in own if source.id not in sources()}


def source_named(name: str, own: Iterable[Source] = ()) -> Source | None:
    """The source with this id, in any letter case."""
    return next((source for key, source in sources_with(own).items() if key.casefold() == name.casefold()), None)


def shapes_of(source: Source, own: Iterable[Source] = ()) -> tuple[Shape, ...]:
    """Its own shapes, then those of the sources whose ids it uses."""
    parents = (source_named(name, own) for name in source.ids_of)
    return source.shapes + tuple(shape for parent in parents if parent for shape in parent.shapes)
