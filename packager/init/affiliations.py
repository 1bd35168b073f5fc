"""Institutions that a project's documents name as its own: in a consent form, a task for annotators, or an FAQ."""

import re
from collections.abc import Collection, Iterator

from packager.catalog import words
from packager.init.people import Clue

_WORD = r"[A-Z][\w'’-]+"
_INSTITUTION = re.compile(
    rf"\b(?:(?:{_WORD} ){{1,3}}(?:University|Institute of Technology|Polytechnic)(?! of)"
    rf"|(?:{_WORD} ){{0,2}}(?:University|Universit[éäa]\w*|Institute) (?:of|de|for) "
    rf"(?:the )?{_WORD}(?: {_WORD}){{0,2}})"
)
_SPEAKS_FOR_ITSELF = re.compile(
    r"(?i)\b(?:we are|we're|i am|our (?:lab|group|team|university|institution)|researchers (?:at|from)|IRB"
    r"|review board|(?:study|research|work|survey) (?:is|was) (?:being )?(?:conducted|done|carried out|approved))"
    r"\b[^.]{0,120}\Z"
)
_LAB_AT = re.compile(
    rf"\b(?:[Tt]he|[Oo]ur) (?P<lab>(?P<name>{_WORD}(?: {_WORD}){{0,3}}) (?i:group|lab|laboratory)) "
    r"(?:at|of|in) (?:the )?\Z"
)
_ACRONYM = re.compile(r"[A-Z]{4,}|[A-Z]{2,}[0-9]")
"""Shorter ones, such as `NLP`, name a field."""
_CAMPUS = re.compile(r"\b([a-z][a-z-]+)\.(?:edu|(?:edu|ac)\.[a-z]{2})\b(?!\.)")


def affiliation_clues(text: str, source: str, handles: Collection[str]) -> Iterator[Clue]:
    """`handles` are the parts of the authors' accounts and domains: `tpi-vision` belongs to whatever TPI stands for."""
    text = " ".join(text.split())
    for found in _INSTITUTION.finditer(text):
        name = found[0].removeprefix("The ")
        particular = [
            word.lower() for word in name.split() if word.lower().encode() not in words.listed("linking_words")
        ]
        initials = "".join(word[0] for word in particular)
        is_theirs = (len(initials) > 2 and initials in handles) or (len(particular) == 2 and particular[0] in handles)
        if len(particular) > 1 and (
            is_theirs or _SPEAKS_FOR_ITSELF.search(text, max(0, found.start() - 200), found.start())
        ):
            yield Clue(source, organization=name)
            yield from [Clue(source, organization=initials.upper())] if initials in handles else []
            if lab := _LAB_AT.search(text, max(0, found.start() - 200), found.start()):
                yield Clue(source, organization=lab["lab"])
                yield from [Clue(source, term=lab["name"])] if _ACRONYM.fullmatch(lab["name"]) else []
    for campus in _CAMPUS.finditer(text):
        if campus[1] in handles:
            yield Clue(f"{source}, a link that matches an account", term=campus[0])


def handle_parts(terms: Collection[str]) -> set[str]:
    parts = {part for term in terms for part in re.split(r"[^a-z]+", term.rpartition("@")[2].lower())}
    return {part for part in parts if len(part) > 2 and not words.is_everyday(part.encode())} - {"edu", "com", "org"}
