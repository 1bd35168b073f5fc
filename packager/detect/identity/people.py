"""The spellings of a person's name."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from anyascii import anyascii

from packager.catalog import words
from packager.detect.identity.accounts import as_account
from packager.detect.identity.namesakes import is_credited, is_namesake, is_on_the_team
from packager.detect.identity.sighting import Sighting
from packager.detect.identity.spelling import (
    GAP,
    Spelling,
    broken,
    either,
    encoded,
    is_unspaced,
    key,
    word_pattern,
    words_of,
)
from packager.formats.pieces import Kind
from packager.runtime.matcher import literal

NAME = "identity.name"
POSSIBLE = "identity.possible_name"

_PINYIN = re.compile(b"(%s)(%s)?" % (words.SYLLABLE, words.SYLLABLE))
_CODE_WORDS = (b"max", b"min", b"sum", b"mark")
"""Given names that programs also use."""
_JOINERS = "-'’‐"
_PART_LABEL = rb"(?:(?:family|given|first|last|sur|fore)[ _-]?(?:names?)?%s+)?" % GAP
_MARKUP = re.compile(rb"""<[^<>]*>|\}? ?\\[a-z]+\{| \| (?=[A-Z][a-z])|["'](?:first|last|given|family)["']:""")
_NUMBERED_PART = re.compile(
    rb"(?i)(?:appendix|table|figure|fig\.|section|part|option|type|class|case|step|model|vitamin|hepatitis|group|phase"
    rb"|panel|site|task|set|setting|variant|method|condition|grade|stage|level|matrix|length|size|horizon) \Z"
)
_LISTED_AUTHOR = re.compile(rb"\b[A-Z]\.[ ~]?([A-Z][a-z]+)|([A-Z][a-z]+)(?:, [A-Z]\.| [A-Z]{1,2}[,.])")
_OTHER_INITIAL = re.compile(rb"(?:\b[A-Z]\.[ ~-]?|[A-Za-z]\.)\Z")


def is_distinctive(word: str, *, given: bool = False) -> bool:
    """Whether the word, standing alone, points at one person."""
    folded = key(word)
    if is_unspaced(word):
        return len(word) >= 2
    if len(word) <= 3 or words.is_everyday(folded) or words.is_common_surname(folded):
        return False
    pinyin = _PINYIN.fullmatch(folded)
    if given:
        romanised = anyascii(word).lower().encode()
        usual = any(words.is_common_given_name(form) for form in (romanised, romanised.removesuffix(b"y")))
        return len(word) > 5 and not (pinyin or usual or words.is_well_known(folded))
    return not (pinyin and not pinyin[2])


def name_spellings(name: str, coauthors: Iterable[str] = ()) -> Iterator[Spelling]:
    parts = _parts(name)
    if not parts:
        yield Spelling(NAME, name, literal(name.strip().encode()), Sighting.is_word)
        return
    if all(map(is_unspaced, parts)):
        yield from _unspaced(name, parts)
        return
    if len(parts) > 1:
        yield from _in_full(name, parts)
        surnames = frozenset(key(other[-1]) for other in map(_parts, coauthors) if other)
        yield from _with_initials(name, parts, surnames)
        yield from _with_particles(name, parts)
    for index, part in enumerate(parts):
        pieces = words_of(part)
        if len(pieces) > 1:
            whole = Spelling(NAME, name, _part_pattern(part), _is_lone_word)
            if is_distinctive("".join(pieces), given=index < len(parts) - 1):
                yield whole
        for piece in pieces:
            if len(piece) > 1 and (len(parts) == 1 or key(piece) not in words.listed("particles") or part is parts[-1]):
                yield from _alone(name, piece, given=index < len(parts) - 1 or len(parts) == 1)


def _parts(name: str) -> list[str]:
    """Given names first, and without titles."""

    def untitled(text: str) -> list[str]:
        found = words_of(text, _JOINERS)
        return [
            word for word in found if key(word) not in words.listed("titles") or (len(found) == 2 and word is found[1])
        ]

    family, _, given = name.partition(",")
    return untitled(given) + untitled(family) or words_of(name)


def _part_pattern(part: str) -> bytes:
    """`Xiaoming`, `Xiao-Ming` and `Xiao Ming` are one name, and so are `O'Neil` and `ONeil`."""
    pinyin = _PINYIN.fullmatch(part.lower().encode())
    pieces = [piece.decode() for piece in pinyin.groups() if piece] if pinyin else words_of(part)
    return rb"[ \r\n'_.-]*".join(map(word_pattern, pieces))


def _initial(part: str) -> bytes:
    return literal(key(part).decode()[0].upper().encode() if key(part).isascii() else key(part[0]))


def _unspaced(name: str, parts: list[str]) -> Iterator[Spelling]:
    if len(parts) == 1 and len(parts[0]) == 3:
        # Forms in the Western order put the family name, one character, last.
        yield Spelling(NAME, name, word_pattern(parts[0][1:]) + b" " + word_pattern(parts[0][0]), lambda _: True)
    for order in dict.fromkeys((tuple(parts), tuple(reversed(parts)))):
        joined = "".join(order)
        spelling = Spelling(NAME if len(joined) > 1 else POSSIBLE, name, word_pattern(joined), lambda _: True)
        yield spelling
        cut = order if len(order) > 1 else (joined[:1], joined[1:])
        for text in dict.fromkeys((joined, " ".join(cut), "^".join(cut))):
            yield from encoded(spelling, text)


def _in_full(name: str, parts: list[str]) -> Iterator[Spelling]:
    """A given name and a family name, in either order, with or without what stands between them."""
    given, family = _part_pattern(parts[0]), _part_pattern(parts[-1])
    middles = [_part_pattern(part) for part in parts[1:-1]]
    between = b"%s*%s(?:%s%s+)*" % (GAP, _PART_LABEL, either([rb"[a-z]", rb"\([a-z]{2,}\)", *middles]), GAP)
    between += b"".join(b"(?:%s%s*)?" % (middle, GAP) for middle in middles)
    # A second given name or a first family name also makes a pair, and so does half of a double name.
    others = [piece for part in parts[1:] for piece in words_of(part) if key(piece) not in words.listed("particles")]
    last = either([family, *(word_pattern(piece) for piece in others if len(piece) > 1)])
    ordinary = all(words.is_everyday(key(part)) or len(part) <= 2 for part in (parts[0], parts[-1]))
    shared = not is_distinctive(parts[0], given=True) and not is_distinctive(parts[-1])
    accept = partial(_is_full_name, ordinary, shared)
    if len(parts[0]) > 1:
        forward = Spelling(NAME, name, given + between + last, partial(_is_given_name_first, ordinary, shared))
        yield forward
        yield Spelling(NAME, name, b"%s%s*%s%s" % (last, GAP, _PART_LABEL, given), accept)
        yield from encoded(forward, " ".join(parts))
        if shared:
            yield from encoded(forward, f"{parts[-1]}^{parts[0]}")
    if len(parts) > 2 and len(parts[1]) > 1 and key(parts[1]) not in words.listed("particles"):
        yield Spelling(NAME, name, b"%s%s*%s" % (middles[0], GAP, family), partial(_is_full_name, True, True))


def _with_particles(name: str, parts: list[str]) -> Iterator[Spelling]:
    """As in the citation key `vanderstrel2024`, where a short surname is no word of its own."""
    particles = [part for part in parts[1:-1] if key(part) in words.listed("particles")]
    if particles and is_distinctive(parts[-1]):
        yield Spelling(NAME, name, b"".join(map(_part_pattern, (*particles, parts[-1]))), _is_lone_word)


def _is_given_name_first(ordinary: bool, shared: bool, seen: Sighting) -> bool:
    """In "Will, Long and Ma", the comma sets two words apart."""
    _, comma, last = seen.found.rpartition(b", ")
    return not (shared and comma and words.is_everyday(last.lower())) and _is_full_name(ordinary, shared, seen)


def _is_full_name(ordinary: bool, shared: bool, seen: Sighting) -> bool:
    """`ordinary`: both parts are words, as in `max_long`. `shared`: many people have each part."""
    found = seen.found
    if not shared:
        return len(found) >= 12 or (seen.closes_word() and not seen.is_inside_other_word()) or seen.is_glued_to_words()
    found = _MARKUP.sub(b" ", found)
    if (
        not (seen.is_word() or (len(found) >= 7 and not ordinary and seen.is_glued_to_words()))
        or (b"\n" in found and seen.is_in_vocabulary())
        or words.is_everyday(found.lower())
        or (re.search(rb"[(){};|]|[a-z]{2}[.:] ", found) and (not re.search(rb"(?i)name|\(\w+\)", found)))
    ):
        return False
    pieces = re.findall(rb"[A-Za-z]+", found)
    if ordinary and found.isascii():
        capitalised = all(piece[:1].isupper() for piece in pieces) and not (found.isupper() and b"_" in found)
        if re.search(rb"\w-\Z", seen.before(2)):
            return False
        if re.fullmatch(rb"[a-z]+[._]?[a-z]+", found) and len(found) >= 8:
            return not (found.startswith(_CODE_WORDS) or found.endswith(_CODE_WORDS))
        if not capitalised or (len(pieces) == 1 and (found.isupper() or found.istitle())):
            return False
    if len(found) <= 5 and found.isalpha() and (found.islower() or found.isupper()):
        return False
    # In "Wei Li, Ming Wang", the comma stands between two other people.
    return not (
        b"," in found and re.search(rb"[A-Z][a-z]+ \Z", seen.before(24)) and re.match(rb" [A-Z][a-z]", seen.after(4))
    )


def _with_initials(name: str, parts: list[str], coauthors: frozenset[bytes]) -> Iterator[Spelling]:
    first, family = _initial(parts[0]), key("".join(words_of(parts[-1])))
    later = [_initial(piece) for part in parts[:-1] for piece in words_of(part)][1:]
    if pinyin := _PINYIN.fullmatch(key(parts[0])):
        later += [pinyin[2][:1].upper()] if pinyin[2] else []
    if not is_distinctive(parts[-1]):
        surname = either(literal(form) for form in (family.title(), family.upper()))
        more = b"".join(rb"(?:[ ~-]?%s\.?)?" % initial for initial in later)
        particles = b"".join(literal(key(p)) + b" " for p in parts[1:-1] if key(p) in words.listed("particles"))
        cited = rb"(?-i)%s(?:\.%s[ ~\r\n]*|%s\. )(?:%s)?%s" % (first, more, more, particles or b" ", surname)
        if first not in (b"A", b"I") and not words.is_everyday(family):
            cited += b"|%s %s" % (first, literal(family.title()))
        listed = rb"(?-i)%s(?:,[ ~\r\n]*%s\.| %s%s[,.;] )" % (surname, first, first, more)
        for pattern, accept in ((cited, partial(_is_cited, coauthors)), (listed, partial(_is_listed, coauthors))):
            yield from _unless(_is_among_others, Spelling(NAME, name, pattern, accept))
    given = key("".join(words_of(parts[0])))
    initials = either([first, first + b"".join(later)])
    handles = [initials + b"[._-]?" + literal(family), literal(family) + b"[._-]?" + initials]
    handles += [literal(given) + b"[._-]?" + literal(family), literal(family + given), literal(given + family[:1])]
    yield from as_account(NAME, name, either(handles), refuse_words=True)
    yield Spelling(
        NAME,
        name,
        rb"""(?-i)["',\t\n]([a-z]*(?:%s|%s))/""" % (literal(given), literal(family)),
        partial(_opens_id, given, family),
    )
    if len(family) >= 4:
        yield Spelling(NAME, name, initials + literal(family), _is_handle)


def _opens_id(given: bytes, family: bytes, seen: Sighting) -> bool:
    """As in `"id": "meilu/sums1.json"`, where each author has a folder of items. Some go by a second name."""
    found = seen.found
    first = found.removesuffix(family)
    is_theirs = (found == given and len(given) > 4) or (
        first != found and (first == given or (len(first) > 3 and words.is_common_given_name(first)))
    )
    return is_theirs and not words.is_in_dictionary(found) and not words.is_well_known(found)


def _unless(is_doubtful: Callable[[Sighting], bool], spelling: Spelling) -> Iterator[Spelling]:
    """An error, and a warning where it is doubtful."""
    yield replace(spelling, accept=lambda seen: spelling.accept(seen) and not is_doubtful(seen))
    yield replace(spelling, rule=POSSIBLE)


def _is_among_others(seen: Sighting) -> bool:
    """Rows of news or of abstracts hold every initial with every common surname."""
    return seen.text.kind is Kind.ROWS and not is_credited(seen)


def _is_in_reference(coauthors: frozenset[bytes], seen: Sighting) -> bool:
    """A dated list of authors with no co-author in it. Thousands share "Li, Z.", so there it only warns."""
    listed = {
        (found[1] or found[2]).lower() for found in _LISTED_AUTHOR.finditer(seen.before(48) + b"|" + seen.after(48))
    }
    if not listed and not seen.after(8).startswith(b" et al"):
        return False
    return listed.isdisjoint(coauthors) and bool(re.search(rb"\b(?:19|20)\d\d\b", seen.before(80) + seen.after(320)))


def _is_cited(coauthors: frozenset[bytes], seen: Sighting) -> bool:
    before = seen.before(16)
    if not seen.is_word() or _OTHER_INITIAL.search(before) or _NUMBERED_PART.search(before):
        return False
    # "T.LONG" is a constant, and "A. Long-tailed labels" is a heading.
    if re.match(rb"-[a-z]|[(_]", seen.after(2)) or (seen.found.isupper() and b" " not in seen.found):
        return False
    return seen.found.count(b"\n") < 2 and not _is_in_reference(coauthors, seen)


def _is_listed(coauthors: frozenset[bytes], seen: Sighting) -> bool:
    # "Li, Q." is one person, but not in "W. Li, Q. Zhang".
    between_two = re.search(rb"[A-Z]\.[ ~]\Z", seen.before(3)) and re.match(rb"[ ~][A-Z][a-z]", seen.after(3))
    return seen.opens_word() and not between_two and not _is_in_reference(coauthors, seen)


def _is_handle(seen: Sighting) -> bool:
    found = seen.found.lower()
    if words.is_everyday(found) or words.is_common_surname(found) or words.is_common_given_name(found):
        return False
    # `ulong` and `nlong` are code, whoever the authors are.
    return seen.is_word() and not seen.is_token() and not words.is_everyday(found[1:]) and seen.before(1) != b"\\"


def _alone(name: str, word: str, *, given: bool) -> Iterator[Spelling]:
    if is_distinctive(word, given=given):
        spelling = Spelling(NAME, name, word_pattern(word), _is_lone_word)
        initials = b"".join(key(part)[:1] for part in _parts(name)[:-1]).upper()
        yield from _unless(partial(is_namesake, initials), spelling)
        yield from encoded(spelling, word)
        yield from broken(spelling, word)
    else:
        yield from as_account(NAME, name, word_pattern(word))
        yield Spelling(
            POSSIBLE, name, rb"(?-i)(?:^|[^A-Za-z])(%s)(?:[^A-Za-z]|$)" % literal(key(word).title()), _is_lone_namesake
        )
        if len(word) > 3 and not words.is_everyday(key(word)):
            yield Spelling(POSSIBLE, name, b"(?-i)" + literal(key(word)), is_on_the_team)


def _is_lone_word(seen: Sighting) -> bool:
    if seen.is_in_vocabulary() or seen.is_inside_other_word():
        return False
    if re.search(rb"\bMa?c\Z", seen.before(4)):
        return False
    size = len(seen.found.decode("utf-8", "replace"))
    if size >= 8 or seen.is_word():
        return True
    if not seen.found.isascii():
        # Other languages decline names.
        return size >= 5 and seen.opens_word()
    head, tail = seen.letters_around()
    if size >= 6 and len(head) <= 2 and tail in (b"", b"s", b"lab", b"labs", b"group", b"etal", b"net"):
        return True
    return size >= 5 and not words.is_in_dictionary(seen.found.lower()) and seen.is_glued_to_words()


def _is_lone_namesake(seen: Sighting) -> bool:
    if seen.text.kind is Kind.ROWS:
        return is_on_the_team(seen)
    if seen.text.kind is Kind.BYTES or seen.is_in_vocabulary() or not seen.is_word():
        return False
    if re.match(rb"-[a-z]|[_(=0-9]|\.\w", seen.after(2)) or seen.before(1) in (b"_", b"."):
        return False
    # A sentence that opens with "Long" says nothing.
    opens_sentence = not re.search(rb"(?:[\w,&]|\b(?:Dr|Prof|Mr|Ms)\.) \Z", seen.before(8))
    return not (words.is_everyday(seen.found.lower()) and opens_sentence)
