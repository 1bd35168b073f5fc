"""The spellings of organisations, and of the free entries under `terms`."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from packager.catalog import words
from packager.detect.decodings import plain
from packager.detect.identity.sighting import Sighting
from packager.detect.identity.spelling import (
    GAP,
    Spelling,
    either,
    encoded,
    is_in_phrase,
    is_unspaced,
    key,
    word_pattern,
    words_of,
)
from packager.formats.pieces import Kind
from packager.runtime.matcher import literal

TERM = "identity.term"
ORGANIZATION = "identity.organization"
POSSIBLE = "identity.possible_organization"
_FIELD_OF_STUDY = re.compile(
    rb"(?:olog(?:y|ie|ia)|[tmn]ics|[dgnt]ical|tional|sciences?|engineering|medicine|imaging)\Z"
)


def term_spellings(term: str) -> Iterator[Spelling]:
    typed = term.strip()
    parts = words_of(typed)
    core = "".join(parts)
    if len(core) < 4 or (len(parts) == 1 and words.is_everyday(key(core))):
        # Its punctuation is what makes "C++" or "@long" a term.
        pattern = literal(plain(typed) or typed.encode())
    else:
        pattern = word_pattern(parts[0])
        for previous, part in pairwise(parts):
            pattern += _term_gap(previous, part, len(core)) + word_pattern(part)
    anywhere = is_unspaced(core) or (len(core) >= 6 and not core.isdigit() and not words.is_everyday(key(core)))
    spelling = Spelling(TERM, term, pattern, partial(_is_term, anywhere and (len(parts) == 1 or len(core) >= 10)))
    yield spelling
    if anywhere:
        # There may be hundreds of terms, and the views decode all but the shortest base64.
        yield from encoded(spelling, typed, alignments=1 if typed.isascii() else 3)


def _term_gap(previous: str, following: str, size: int) -> bytes:
    """Punctuation varies freely, but 10.2.3.4 is not the list 10, 2, 3, 4 or the number 10234."""
    if previous[-1].isdigit() and following[0].isdigit():
        return rb"[^A-Za-z0-9,\x1e]" + (b"?" if size >= 10 else b"")
    return rb"[^A-Za-z0-9\x1e]*" if size >= 6 else rb"[^A-Za-z0-9\x1e]?"


def _is_term(anywhere: bool, seen: Sighting) -> bool:
    return (not seen.is_inside_other_word() if anywhere else seen.is_word()) and not is_in_phrase(seen)


def organization_spellings(organization: str) -> Iterator[Spelling]:
    """The whole name, and each part of "Vision Lab, Tarn University (TU)" that is more than ordinary words."""
    sections = [section for section in re.split(r"[(),;/]", organization) if words_of(section)]
    yield from _section(organization, re.sub(r"\(.*?\)", " ", organization) if len(sections) > 1 else organization)
    if len(sections) > 1:
        for section in sections:
            parts = words_of(section)
            if (section.strip().isupper() and len(section.strip()) > 2) or (
                len(parts) > 1 and any(map(_is_particular, parts))
            ):
                yield from _section(organization, section)


def _synonyms(word: bytes) -> set[bytes]:
    return {form for group in words.entries("organization_words") if word in group.split() for form in group.split()}


def _is_particular(word: str) -> bool:
    """Unlike "Radiology" or "Technische", which hundreds of organisations share."""
    folded = key(word)
    if words.is_in_dictionary(folded) or _synonyms(folded) or _FIELD_OF_STUDY.search(folded):
        return False
    return len(word) > 2 and folded not in words.listed("linking_words") | words.listed("institutional")


def _section(organization: str, section: str) -> Iterator[Spelling]:
    everything = words_of(section)
    parts = [part for part in everything if key(part) not in words.listed("linking_words")]
    while len(parts) > 1 and key(parts[-1]) in words.listed("legal_forms"):
        parts.pop()
    if not parts:
        yield Spelling(ORGANIZATION, organization, literal(organization.strip().encode()), Sighting.is_word)
        return
    if len(parts) == 1:
        yield from _one_word(organization, parts[0])
        return
    link = rb"(?:%s|[&@]|%s)*" % (GAP, either(map(literal, words.entries("linking_words"))))
    patterns = [either([word_pattern(part), *_synonyms(key(part))]) for part in parts]
    ordinary = not any(map(_is_particular, parts))
    whole = Spelling(ORGANIZATION, organization, link.join(patterns), partial(_is_whole_name, ordinary))
    yield whole
    yield from encoded(whole, section.strip())
    for index, part in enumerate(parts):
        if _is_particular(part):
            yield from _shortened(organization, part, [p for p in parts if _synonyms(key(p))], opens=index == 0)
    initials = b"".join(key(part)[:1] for part in parts).upper()
    if len(initials) >= 3 and initials.isalpha():
        yield Spelling(POSSIBLE, organization, b"(?-i)" + initials, _is_mention)


def _one_word(organization: str, word: str) -> Iterator[Spelling]:
    folded = key(word)
    if is_unspaced(word) or (len(word) > 4 and not words.is_everyday(folded)):
        spelling = Spelling(
            ORGANIZATION, organization, word_pattern(word), partial(_is_term, len(word) >= 8 or is_unspaced(word))
        )
        yield spelling
        yield from encoded(spelling, word)
        return
    # "MIT" and "Apple" count as they are typed, and in a domain. "mit" and "apple" are words.
    typed = either(literal(form) for form in (plain(word), folded.upper()))
    yield Spelling(ORGANIZATION, organization, b"(?-i)" + typed, _is_short_name)
    yield Spelling(ORGANIZATION, organization, rb"(%s)\.(?:edu|ac\.|com|org)" % literal(folded), _is_short_name)


def _is_short_name(seen: Sighting) -> bool:
    in_constant = words.is_everyday(seen.found.lower()) and b"_" in (seen.before(1), seen.after(1))
    return _is_term(False, seen) and not in_constant


def _shortened(organization: str, word: str, kinds: list[str], *, opens: bool) -> Iterator[Spelling]:
    """ "Tarn Tech" and "Tarn" for the Tarn Institute of Technology. A city's name alone proves nothing."""
    folded = key(word)
    famous = words.is_well_known(folded) or words.is_common_surname(folded) or words.is_common_given_name(folded)
    if famous or len(word) < 5:
        yield Spelling(POSSIBLE, organization, word_pattern(word), _is_mention)
    else:
        alone = Spelling(ORGANIZATION, organization, word_pattern(word), partial(_is_term, False))
        yield alone
        yield from encoded(alone, word)
    if kinds:
        kind = either(form for each in kinds for form in _synonyms(key(each)))
        pattern = (
            word_pattern(word) + GAP + b"*" + kind
            if opens
            else rb"(?:%s|\bu)%s*(?:of%s*)?%s" % (kind, GAP, GAP, word_pattern(word))
        )
        yield Spelling(ORGANIZATION, organization, pattern, partial(_is_term, False))


def _is_whole_name(ordinary: bool, seen: Sighting) -> bool:
    """A name of ordinary words, such as "Vision Lab", counts where it is capitalised or made into one token."""
    found = seen.found
    if ordinary and found[1:].islower() and b" " in found and len(found.split()) < 4:
        return False
    return (len(found) >= 20 or seen.is_word()) and not is_in_phrase(seen)


def _is_mention(seen: Sighting) -> bool:
    if seen.text.kind in (Kind.ROWS, Kind.BYTES) or (b"_" in (seen.before(1), seen.after(1)) and seen.found.isupper()):
        return False
    return seen.is_word() and not is_in_phrase(seen)
