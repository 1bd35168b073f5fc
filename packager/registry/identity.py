"""identity.yaml: who must not be found. It never ships."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec.structs import replace

from packager.core.patterns import pattern_problem
from packager.core.records import Line, Record, about
from packager.findings import Finding, Severity
from packager.registry.places import Places
from packager.registry.release import Creator
from packager.registry.waiver import Waiver, waiver_faults


class Person(Record, frozen=True):
    name: Annotated[str, about("The full name, once; its other spellings are derived.")] = ""
    aliases: Annotated[tuple[Line, ...], about("Former names, nicknames, and the name in other scripts.")] = ()
    emails: Annotated[tuple[Line, ...], about("Addresses. Their domains count too, public providers aside.")] = ()
    usernames: Annotated[tuple[Line, ...], about("Accounts on machines, code hosts and trackers.")] = ()


class Replacement(Record, frozen=True):
    find: Annotated[Line, about("The exact text to replace.")]
    replace: Annotated[str, about("What stands in its place.")]
    files: Annotated[tuple[Line, ...], about("Patterns of the files to change. Default: all text files.")] = ()


class Identity(Record, frozen=True):
    people: Annotated[tuple[Person, ...], about("The authors, and anyone whose name would reveal them.")] = ()
    organizations: Annotated[tuple[Line, ...], about("Institutions, labs and companies.")] = ()
    terms: Annotated[tuple[Line, ...], about("Anything else: hosts, grant numbers, project code names.")] = ()
    replacements: Annotated[tuple[Replacement, ...], about("Changes to text, made in the staged copy only.")] = ()
    waivers: Annotated[tuple[Waiver, ...], about("Waivers that quote a term, and so cannot stand in policy.yaml.")] = ()
    works: Annotated[
        tuple[Line, ...], about("The authors' own titles, arXiv ids, DOIs and addresses, one to an entry.")
    ] = ()
    anonymize: Annotated[bool, about("Replace what the gate would find, in the staged copy. Data rows stay.")] = False
    anonymize_rows: Annotated[
        tuple[Line, ...], about("Patterns of the data files whose rows `anonymize` may change too.")
    ] = ()

    @property
    def declared(self) -> tuple[str, ...]:
        """Every term as it was typed."""
        of_people = (term for p in self.people for term in (p.name, *p.aliases, *p.emails, *p.usernames))
        terms = (*of_people, *self.organizations, *self.terms, *self.works)
        return tuple(dict.fromkeys(term for term in terms if term.strip()))


def with_creators(identity: Identity, creators: Sequence[Creator]) -> Identity:
    """Whoever a signed release will name is an author, though identity.yaml may forget them."""
    named = [creator for creator in creators if not creator.name.lower().startswith(("anonym", "todo"))]
    known = set(identity.declared)

    def new(*terms: str) -> tuple[str, ...]:
        return tuple(term for term in dict.fromkeys(terms) if term.strip() and term not in known)

    people = (Person("".join(new(creator.name)), emails=new(creator.email)) for creator in named)
    return replace(
        identity,
        people=(*identity.people, *(person for person in people if person != Person())),
        organizations=identity.organizations + new(*(creator.affiliation for creator in named)),
        works=identity.works + new(*(creator.url for creator in named)),
    )


def identity_faults(identity: Identity, places: Places) -> Iterator[Finding]:
    for index, pattern in enumerate(identity.anonymize_rows):
        if problem := pattern_problem(pattern):
            yield places.fault("registry.pattern", ("anonymize_rows", index), problem)
    if identity.anonymize_rows and not identity.anonymize:
        message = "`anonymize_rows` does nothing while `anonymize` is off."
        remedy = "Add `anonymize: true`, or remove this key."
        yield places.fault("registry.value", ("anonymize_rows",), message, remedy=remedy, severity=Severity.WARNING)
    yield from waiver_faults(identity.waivers, places)
