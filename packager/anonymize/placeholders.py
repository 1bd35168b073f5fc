"""What stands in for each declared term. It follows from the term's place in identity.yaml, never from its letters."""

import re
from dataclasses import dataclass
from functools import lru_cache

from packager.detect.identity.works import Form, parsed
from packager.registry.identity import Identity

AUTHORS = b"Anonymous Authors"
INSTITUTION = b"Anonymous Institution"
ACCOUNT = b"anonymous"
USER = b"user"
FOLDER = b"folder"
HOST = b"example.org"
MAIL = b"anonymous@example.org"
LINK = b"https://example.org/anonymous"
SCRATCH = b"/scratch/anonymous"
ORCID = b"0000-0000-0000-0000"
BADGE = b"(badge withheld)"
WORK = b"(work withheld)"
IMAGE = b"(image withheld)"
CITATION = b"Citation withheld for double-blind review."
ACKNOWLEDGEMENTS = b"Acknowledgements withheld for double-blind review."


@dataclass(frozen=True)
class Placeholder:
    phrase: bytes
    """For words that stand apart."""
    token: bytes
    """For one word, which may be an identifier, a key or part of a file's name."""

    def like(self, found: bytes) -> bytes:
        """It depends on the found text alone, so that a module and its imports get the same name."""
        if self.phrase == self.token:
            return self.token
        if b"%20" in found:
            return self.phrase.replace(b" ", b"%20")
        if re.search(rb"[\s~\x80-\xff]", found) and not re.fullmatch(rb"[\w\x80-\xff]+", found):
            return self.phrase
        if found.isupper():
            return self.token.upper()
        return self.token.title().replace(b"_", b"") if found[:1].isupper() else self.token


_IDS = {Form.ARXIV: b"9999.99999", Form.ZENODO: b"1", Form.DOI: b"10.0000/anonymous", Form.HUB: b"anonymous/anonymous"}
"""An id may stand as a number, so its placeholder is one too."""


@lru_cache(maxsize=4)
def placeholders_of(identity: Identity) -> dict[str, Placeholder]:
    """By the term as it was typed."""
    table: dict[str, Placeholder] = {}
    for work in identity.works:
        form = parsed(work).form
        token = _IDS.get(form, ACCOUNT)
        table[work] = (
            Placeholder(b"Title withheld", b"title_withheld") if form is Form.TITLE else Placeholder(token, token)
        )
    for number, term in enumerate(identity.terms, 1):
        table[term] = Placeholder(b"Anonymous Term %d" % number, b"anonymous_term%d" % number)
    for number, organization in enumerate(identity.organizations, 1):
        table[organization] = Placeholder(b"%s %d" % (INSTITUTION, number), b"anonymous_org%d" % number)
    for number, person in enumerate(identity.people, 1):
        stand_in = Placeholder(b"Anonymous Author %d" % number, b"anonymous%d" % number)
        table |= dict.fromkeys((person.name, *person.aliases, *person.emails, *person.usernames), stand_in)
    return table
