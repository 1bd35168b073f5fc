"""The spellings of usernames, addresses and their domains."""

import re
from collections.abc import Iterator
from functools import partial

from packager.catalog import words
from packager.detect.identity.sighting import Sighting
from packager.detect.identity.spelling import Spelling, broken, encoded, key, word_pattern, words_of
from packager.formats.pieces import Kind, Role
from packager.runtime.matcher import literal

USERNAME = "identity.username"
AT = rb"(?: ?@ ?| ?[\[({<] ?(?:at|@) ?[\])}>] ?| at |_at_|-at-)"
DOT = rb"(?:\.| ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| dot |_dot_|-dot-)"

_HOMES = (
    rb"(?:homes?|users|scratch|github\.com|gitlab\.com|huggingface\.co(?:/datasets|/spaces)?|wandb\.ai|kaggle\.com)"
)
_KEYS = rb"(?:user|username|user_name|owner|entity|login|logname|authors?|author__|creator|maintainer)"
_BEFORE_ACCOUNT = re.compile(
    rb"""(?i)(?:%s[/\\:]+|%s["']?[ \t]*[:=][ \t]*["'\[{]*|pytest-of-|(?:TODO|FIXME)\(@?)\Z""" % (_HOMES, _KEYS)
)
_SECOND_LEVELS = (b"ac", b"co", b"com", b"edu", b"gov", b"net", b"org", b"or", b"go", b"nhs", b"res")


def as_account(rule: str, term: str, pattern: bytes, *, refuse_words: bool = False) -> Iterator[Spelling]:
    """A word too ordinary to count alone counts in a home path, an address, an author field or a task's owner."""
    in_rows = rule != "identity.name"
    accept = partial(_is_account, refuse_words, in_rows)
    # With the keys in its pattern, a list of sixty authors would take hyperscan a minute to compile.
    set_apart = rb"""(?:[/\\:="'\[{][ \t]*|of-|[oe]\(@?)(%s)(?-i:[^a-z]|$)""" % pattern
    yield Spelling(rule, term, set_apart, lambda seen: bool(_BEFORE_ACCOUNT.search(seen.before(64))) and accept(seen))
    yield Spelling(rule, term, rb"(%s)[0-9]*@[a-z][a-z0-9.-]*(?:\.[a-z]{2}|:[~/])" % pattern, accept)
    yield Spelling(rule, term, rb"(?:^|\x1e\n)(%s)(?:\n\x1e|$)" % pattern, lambda seen: seen.text.role is Role.AUTHOR)


def _is_account(refuse_words: bool, in_rows: bool, seen: Sighting) -> bool:
    if not seen.is_word() or (refuse_words and words.is_everyday(seen.found.lower())):
        return False
    before, after = seen.before(2), seen.after(3)
    if seen.text.kind is Kind.ROWS and not in_rows and before[-1:] not in (b"/", b"\\"):
        return False
    # "author: Li Wei", "github.com/long-context" and "wei.li@" belong to somebody else.
    if after.lstrip(b"0123456789")[:1] == b"@":
        return not re.match(rb"\w[._-]", before)
    return not re.match(rb"[._-][A-Za-z]|,? [A-Z]|\(", after)


def username_spellings(username: str) -> Iterator[Spelling]:
    handle = username.strip().lstrip("@")
    folded = key(handle)
    parts = words_of(handle)
    if not parts:
        return
    pattern = b"[._-]?".join(map(word_pattern, parts))
    shared = words.is_everyday(folded) or words.is_common_surname(folded) or words.is_common_given_name(folded)
    if shared or folded in words.listed("accounts") or len(handle) <= 2 or (handle.isdigit() and len(handle) < 6):
        yield from as_account(USERNAME, username, pattern)
        if not words.is_everyday(folded):
            yield Spelling(
                USERNAME,
                username,
                b"@(%s)" % pattern,
                lambda seen: seen.closes_word() and not seen.before(2)[:-1].isalnum(),
            )
    else:
        spelling = Spelling(USERNAME, username, pattern, _is_username)
        yield spelling
        yield from encoded(spelling, handle)
        yield from broken(spelling, handle)


def _is_username(seen: Sighting) -> bool:
    found = seen.found
    if seen.is_token() and b"/" not in (seen.before(1), seen.after(1)):
        return False
    if len(found) >= 6 and not found.isdigit():
        return not seen.is_inside_other_word()
    return seen.is_word() or (
        len(found) == 5 and not found.isdigit() and seen.opens_word() and not seen.is_inside_other_word()
    )


def is_public_provider(domain: bytes) -> bool:
    providers = words.listed("mail_providers")
    first, *rest = domain.split(b".")
    return domain in providers or (first in providers and all(len(label) <= 3 for label in rest))


def email_spellings(email: str) -> Iterator[Spelling]:
    mailbox, _, host = email.strip().removeprefix("mailto:").strip("<>").rpartition("@")
    if not mailbox:
        yield from _domain_spellings(host) if "." in host else username_spellings(host)
        return
    pattern = AT.join(DOT.join(literal(key(label)) for label in side.split(".")) for side in (mailbox, host))
    yield Spelling("identity.email", email, pattern, lambda seen: len(mailbox) >= 6 or seen.opens_word())
    handle = mailbox.rpartition("+")[2] if "noreply" in host else mailbox.partition("+")[0]
    is_plain = key(handle) in words.listed("accounts") or all(words.is_everyday(key(w)) for w in words_of(handle))
    if len(handle) >= 5 and not is_plain:
        yield from username_spellings(handle)
    yield from _domain_spellings(host)


def _domain_spellings(host: str) -> Iterator[Spelling]:
    """The institution's domain, without the department in front of it."""
    labels = key(host).split(b".")
    if len(labels) < 2 or is_public_provider(key(host)) or labels[-2] == b"example":
        return
    owned = labels[-3:] if labels[-2] in _SECOND_LEVELS else labels[-2:]
    domain = b".".join(owned).decode()
    yield Spelling("identity.domain", domain, DOT.join(map(literal, owned)), _is_domain)
    backwards = rb"\.".join(map(literal, reversed(owned))).replace(rb"\x2d", b"[_-]?")
    yield Spelling("identity.domain", domain, backwards + rb"\.[a-z]", lambda seen: seen.opens_word())
    hyphenated = b"-".join(literal(label).replace(rb"\x2d", b"--?") for label in owned)
    yield Spelling("identity.domain", domain, hyphenated, _is_in_proxy_host)


def _is_in_proxy_host(seen: Sighting) -> bool:
    """A proxy writes the host that it stands for with hyphens, as the first label of its own."""
    return seen.is_word() and bool(re.match(rb"[\w-]*\.[\w-]+\.[a-z]", seen.after(96)))


def _is_domain(seen: Sighting) -> bool:
    return seen.is_word() and not re.search(rb"[a-z]-\Z", seen.before(2))
