"""Whether one word of an author's name, standing alone, means the author or somebody else."""

import re

from packager.catalog import words
from packager.detect.identity.sighting import Sighting
from packager.formats.pieces import Kind

_OPENS_CELL = re.compile(rb'(?:\A|[\n\t|"]|[,;]"?)\Z')
_CLOSES_CELL = re.compile(rb'[\r\n\t|",;]|\Z')
_WHO_DID_IT = re.compile(
    rb"(?i)(?:[\n\t|\",;]|column |\A)(?:\w{1,12}[ _-])?"
    rb"(?:annotator|label+er|rater|reviewer|reader|coder|operator|assignee|(?:run|done|made|\w+ed)[ _-]?by)"
    rb"(?:[ _-]?(?:name|id|\d))?s?(?:[\r\n\t|\",;]|\Z)"
)
_CREDITED = re.compile(
    rb"(?i)(?:(?:annotat|label+|check|review|verifi|generat|add|correct|fix|collect|curat|prepar|transcrib)ed by"
    rb"|run by|todo\W{0,2}|\b(?:ask|cc|thanks)[:,]?|\b(?:annotator|user|maintainer|contact)\W{1,4}) ?\Z"
)
_ADDRESSED = re.compile(rb"\b(?:Dr|Prof|Professor)\.? \Z")
_CITED = re.compile(rb"(?i)[ ~_-]?(?:et[ ._-]?al|lab\b|group\b)|,? ?\(?(?:19|20)\d\d")
_FORENAME = rb"\b(?:([A-Z][a-z]+) )?(?:([A-Z])\.[ ~]?)?"
_CROWD = 12
"""So many other people's names nearby make a directory or a news text."""


def is_on_the_team(seen: Sighting) -> bool:
    """A whole cell, in a table with a column such as `annotator` or `run by`. Other tables are full of namesakes."""
    text = seen.text
    if text.kind is not Kind.ROWS or not (_OPENS_CELL.search(seen.before(2)) and _CLOSES_CELL.match(seen.after(1))):
        return False
    # A columnar format gives the column's name in the place alone.
    return bool(_WHO_DID_IT.search(text.data, 0, 2048) or _WHO_DID_IT.search(text.place(0).encode(errors="replace")))


def is_credited(seen: Sighting) -> bool:
    return is_on_the_team(seen) or bool(_CREDITED.search(seen.before(24)))


def is_namesake(initials: bytes, seen: Sighting) -> bool:
    """For a word that few people have. `initials` are those of the author's name, in upper case."""
    if seen.text.kind not in (Kind.ROWS, Kind.PROSE):
        return False
    word, before = seen.found.lower(), seen.before(32)
    initial = re.search(rb"\b([A-Z])\.[ ~]?\Z", before)
    if (initial and initial[1] in initials) or is_credited(seen):
        return False
    is_word, is_given, is_famous = (
        words.is_in_dictionary(word),
        words.is_common_given_name(word),
        words.is_well_known(word),
    )
    is_shared, in_rows = is_word or is_given or is_famous, seen.text.kind is Kind.ROWS
    # Programs use `kaiser` and `joseph` too.
    is_plain = (is_word or (is_given and is_famous)) and not _CITED.match(seen.after(8))
    if seen.found.islower() or not seen.is_word():
        # An account, a folder or a citation key.
        if b"/" in (before[-1:], seen.after(1)):
            return False
        is_buried = all(seen.letters_around()) and not seen.is_glued_to_words()
        return is_plain or (in_rows and (is_shared or is_buried))
    if in_rows:
        around = seen.before(1500) + seen.found + seen.after(1500)
        return is_shared or _follows_another_name(initials, around, seen.found) or _is_crowded(around)
    if is_shared and _follows_another_name(initials, before + seen.found, seen.found):
        return True
    return is_plain and not _ADDRESSED.search(before)


def _follows_another_name(initials: bytes, text: bytes, surname: bytes) -> bool:
    for found in re.finditer(_FORENAME + re.escape(surname), text):
        given = (found[1] or b"").lower()
        first = found[1][:1] if words.is_common_given_name(given) else found[2]
        if first and first not in initials:
            return True
    return False


def _is_crowded(text: bytes) -> bool:
    capitalised = {word.lower() for word in re.findall(rb"\b[A-Z][A-Za-z]{3,}", text)}
    names = (word for word in capitalised if words.is_common_given_name(word) or words.is_well_known(word))
    return sum(not words.is_everyday(word) for word in names) >= _CROWD
