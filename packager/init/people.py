"""Gathers people, organizations and terms from many places into one identity, without bots and placeholders."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from packager.catalog import words
from packager.detect.decodings import plain
from packager.detect.identity.accounts import is_public_provider
from packager.detect.identity.authors import names_nobody
from packager.detect.identity.places import is_ordinary, is_placeholder
from packager.detect.identity.works import Form, parsed
from packager.registry.identity import Identity, Person

ORGANIZATION = re.compile(
    r"(?i)\b(universi\w+|institut\w*|college|school|labs?|laborator\w+|cent(er|re)|hospital|clinic|group|research|"
    r"department|dept|faculty|foundation|academy|poly\w*|inc|ltd|gmbh|corp\w*|tech\w*)\b"
)
_BOT = re.compile(
    r"(?i)\[bot\]|(^|[ _-])bot\b|github[ -]actions|dependabot|renovate|pre-commit-ci"
    r"|^(github|gitlab|overleaf|copilot)\b|^(no-?reply|actions?|bot)@"
)
_NO_MAILBOX = re.compile(
    r"(?i)@(.*\.)?(example\.\w+|localhost|localdomain|\(none\)|invalid|test|local)$|@[^.]*$|^anonym"
)
_HANDLE_ADDRESS = re.compile(
    r"(?i)(?:\d+[+-])?([\w.-]+)@users\.noreply\.(?:github|gitlab)\.com|(.+)@users\.noreply\.huggingface\.co"
)
_CONTACT = re.compile(r"\s*([^<(]*?)\s*(?:<([^>]*)>)?\s*(?:\(.*\))?\s*")
_UNIVERSITY = re.compile(r"(?<![\w-])([a-z]{3,})\.(?:edu|(?:edu|ac)\.[a-z]{2})\Z")
_IN_USE = "it also stands in data rows or imports, where it may mean something else"


@dataclass(frozen=True)
class Clue:
    """What one place says of one person, or of none."""

    source: str
    name: str = ""
    email: str = ""
    username: str = ""
    organization: str = ""
    term: str = ""
    work: str = ""
    is_listed: bool = False
    """It comes from a list of the paper's authors."""
    is_passing: bool = False
    """It is of somebody who made only a few of the commits."""
    is_doubtful: bool = False
    """Its word may mean something else in this project, as a vendor's name does."""


@dataclass
class Sighted:
    """One person's clues, joined."""

    names: list[str] = field(default_factory=list)
    emails: list[str] = field(default_factory=list)
    usernames: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)

    @property
    def keys(self) -> set[bytes]:
        mailboxes = (email.partition("@")[0] for email in self.emails)
        accounts = (mailbox for mailbox in mailboxes if not is_ordinary(plain(mailbox)))
        return {name_key(value) for value in (*self.names, *self.emails, *self.usernames, *accounts)}

    def joined(self, other: "Sighted") -> "Sighted":
        return Sighted(*(_distinct([*mine, *vars(other)[name]]) for name, mine in vars(self).items()))

    def person(self) -> Person:
        name, *aliases = self.names or [""]
        return Person(name, tuple(aliases), tuple(self.emails), tuple(self.usernames))


@dataclass(frozen=True)
class Entry:
    text: str
    source: str
    doubt: str = ""
    """Why it is only proposed, in a comment."""


@dataclass(frozen=True)
class Gathered:
    people: list[Sighted]
    organizations: list[Entry]
    terms: list[Entry]
    works: list[Entry]

    def identity(self) -> Identity:
        organizations, terms, works = (
            tuple(entry.text for entry in entries if not entry.doubt)
            for entries in (self.organizations, self.terms, self.works)
        )
        return Identity(tuple(entry.person() for entry in self.people), organizations, terms, works=works)


def gather(
    clues: Iterable[Clue], is_project: Callable[[str], bool] = lambda _: False, in_use: Collection[str] = ()
) -> Gathered:
    """`is_project` tells the dataset's own name. A doubtful word that is `in_use` as data or code is only proposed."""
    real = [clue for clue in dict.fromkeys(clues) if not _is_bot(clue)]
    listed = [clue.name for clue in real if clue.is_listed and clue.name]
    keys = {name_key(clue.name) for clue in real if clue.name and not clue.is_passing}
    team = {clue.email for clue in real if not (listed and clue.is_passing) or name_key(clue.name) in keys}
    settled = [part for clue in real for part in _settled(clue, is_project, listed, clue.email not in team)]
    people: list[Sighted] = []
    for clue in settled:
        sighted = _sighted(clue)
        if own := sighted.keys:
            same = [known for known in people if own & known.keys]
            for known in reversed(same):
                sighted = known.joined(sighted)
            at = people.index(same[0]) if same else len(people)
            people = [*people[:at], sighted, *(known for known in people[at:] if known not in same)]

    def entries(field: str, key: Callable[[str], object]) -> list[Entry]:
        first: dict[object, Entry] = {}
        for clue in sorted(settled, key=lambda clue: clue.is_doubtful):
            if text := getattr(clue, field):
                doubt = _IN_USE if clue.is_doubtful and text.lower() in in_use else ""
                first.setdefault(key(text), Entry(text, clue.source, doubt))
        return list(first.values())

    people.sort(key=lambda entry: not entry.names)
    return Gathered(people, entries("organization", name_key), entries("term", name_key), entries("work", parsed))


def _is_bot(clue: Clue) -> bool:
    return bool(_BOT.search(clue.name) or _BOT.search(clue.username) or (not clue.name and _BOT.search(clue.email)))


def _settled(
    clue: Clue, is_project: Callable[[str], bool], listed_names: Collection[str], is_outsider: bool
) -> Iterator[Clue]:
    """The clue without what is no identity, and what follows from it."""
    mailbox, _, host = clue.email.strip().lower().rpartition("@")
    handle = _HANDLE_ADDRESS.fullmatch(clue.email.strip())
    is_void = not mailbox or _NO_MAILBOX.search(clue.email) or (handle and is_project(handle[1] or handle[2]))
    email = "" if is_void else clue.email
    is_foreign_domain = not is_public_provider(plain(host)) and (is_outsider or _is_vendor(host.split(".")[-2:][0]))
    if email and not handle and (is_project(mailbox) or is_foreign_domain):
        # The address alone, since `emails` would bring its domain and its mailbox name too.
        yield Clue(clue.source, term=email)
        email = ""
    elif email and (site := _UNIVERSITY.search(host)):
        name = site[1].upper() if len(site[1]) <= 4 else f"{site[1].title()} University"
        yield Clue(f"the domain of {clue.email}", organization=name, is_doubtful=True)
    name, username, organization = ("" if is_project(t) else t for t in (clue.name, clue.username, clue.organization))
    is_no_title = parsed(clue.work).form is Form.TITLE and (len(clue.work.split()) < 4 or is_project(clue.work))
    if _is_vendor(name):
        name, organization = "", name
    if _is_vendor(organization):
        yield Clue(clue.source, organization=organization, is_doubtful=True)
        yield from [Clue(clue.source, term=organization)] if " " in organization else []
        organization = ""
    for vendor in (word.decode() for word in words.entries("vendors") if len(word) > 4):
        yield from (
            [Clue(clue.source, term=f"{vendor}.com", is_doubtful=True)]
            if re.fullmatch(f"{vendor}-?(?:research|ai|labs?)", username.lower())
            else []
        )
    if _is_vendor(username):
        yield Clue(clue.source, term=username, is_doubtful=True)
        username = ""
    # People often give git their given name alone.
    name = next((full for full in listed_names if name == full.split()[0]), name)
    name = "" if is_outsider and words.is_common_given_name(plain(name).lower()) else name
    name, *aliases = (part.strip() for part in re.split(r"[(（]", re.sub(r"\s*\([A-Za-z.]+\)|[)）]", "", name)))
    yield replace(
        clue,
        name=name,
        email=email,
        username=username,
        organization=organization if _is_real(organization) else "",
        work="" if is_no_title else clue.work,
    )
    yield from (Clue(clue.source, alias, email) for alias in aliases)


def _is_vendor(text: str) -> bool:
    """A company whose products everybody uses and names."""
    pieces = [piece for piece in plain(text).lower().split() if piece.strip(b".,") not in words.listed("legal_forms")]
    return b"".join(pieces).strip(b".,") in words.listed("vendors")


def contact_clues(text: str, source: str) -> Iterator[Clue]:
    """`Name <address>`, or several of them."""
    text = re.sub(
        r"\{([^{}]*)\}(@\S+)",
        lambda several: ",".join(box + several[2] for box in re.findall(r"[\w.+-]+", several[1])),
        text,
    )
    for part in re.split(r",|;|\band\b|&|\s(?=[^\s<]+@)(?<=\.\w\w )|\s(?=[^\s<]+@)(?<=\.\w\w\w )", text):
        if contact := _CONTACT.fullmatch(re.sub(r"(?<=[a-z]{3})\.\s*\Z", "", part)):
            name, email = ("", contact[1]) if "@" in contact[1] else (contact[1], contact[2] or "")
            is_organization = ORGANIZATION.search(name) and " " in name
            yield Clue(source, email=email, organization=name) if is_organization else Clue(source, name, email)


def reads_as_name(text: str) -> bool:
    return (
        2 <= len(text.replace(",", " ").split()) <= 6
        and not ORGANIZATION.search(text)
        and not re.search(r"(?i)[\d@/:]|\b(of|for|and|the|project)\b", text)
    )


def _sighted(clue: Clue) -> Sighted:
    name, email, usernames = " ".join(clue.name.split()), clue.email.strip(), [clue.username]
    if _BOT.search(email):
        return Sighted()
    if handle := _HANDLE_ADDRESS.fullmatch(email):
        email = ""
        usernames.append(handle[1] or handle[2])
    if name.isascii() and " " not in name and not name.istitle():
        # People often give git their handle for a name.
        usernames.append(name)
        name = ""
    return Sighted(
        [name] if _is_real(name) else [],
        [email] if "@" in email and not _NO_MAILBOX.search(email) else [],
        _distinct(account for account in usernames if _is_real(account) and not is_placeholder(plain(account))),
        [clue.source],
    )


def _is_real(name: str) -> bool:
    return bool(name.strip()) and not names_nobody(plain(name))


def name_key(value: str) -> bytes:
    return b" ".join(sorted(plain(value).lower().replace(b",", b" ").split()))


def _distinct(values: Iterable[str]) -> list[str]:
    first: dict[bytes, str] = {}
    for value in values:
        first.setdefault(name_key(value), value)
    return list(first.values())
