"""The edits for one hit, which leave the quotes, tags and line breaks of the file where they are."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

from packager.anonymize import placeholders
from packager.anonymize.edits import Edit
from packager.anonymize.placeholders import Placeholder
from packager.catalog import words
from packager.detect.identity.places import is_ordinary
from packager.detect.identity.search import Hit

_INSIDE_A_WORD = rb"""\{\\[^{}\s]{1,3}(?: ?\w|\{\w\})?\}|\\["'`^~=.cvuHk]\{\w\}|(?<=\w)\\?["']\w|&#?\w{2,8};|\{\w+\}"""
_SYNTAX = (
    rb"""\\+[nrt"']|\r?\n[ \t#%*/>]*|<[^<>]*>|\\[a-z]+\{|\*\*|["'`|;=()\[\]{}\t]|[,:](?! )"""
    rb"""|(?i:(?:family|given|first|last|sur|fore)(?:[ _-]?names?)?)(?=\\?["']? ?[:=])\\?["']? ?[:=]"""
)
_WRAP = re.compile(rb"(?:\s|[#%*/>]|\\+[nr]|<[^<>]*>|[{}])*")
_LAST_FOLDER = re.compile(rb"(?s).*(?:[/\\]|%2[Ff]|%5[Cc])|.*(?:home|Users|pytest-of)(?:-|\s+- )|~|")
_NEXT_FOLDER = re.compile(rb"\\?/([A-Za-z]+[._]?[A-Za-z]*\d*)(?=\\?/)")
_REST_OF_FOLDER = re.compile(rb"(?: [A-Z][\w.-]*){1,2}(?=[\\/])")
_LISTED_VALUE = re.compile(rb"""(["'])([^"'\n]+)\1(?!\s*:)|["'][^"'\n]*["']|(\])""")
_NEXT_NAME = re.compile(
    rb"[^\n]*\n[ \t#*%]*?(?:- (?:name: )?|[ \t]{4})[ \t]*[\"']?([A-Z][^\s:=(]* [^\n:=\"'#]+)(?![^\n]*[:=])"
)
_NAME = re.compile(rb"\b[A-Z][\w\x80-\xff-]*\.?(?: [A-Z]\.| [A-Z][a-z\x80-\xff][\w\x80-\xff-]*){1,3}")
_NAME_LIST = re.compile(rb"%s(?:(?:,? and |,? & |, )%s)+" % (_NAME.pattern, _NAME.pattern))
_LIST_BYTES = 600
_REST_OF_COMPANY = re.compile(
    rb"(?: [A-Z]\w+){0,3},? (?:Inc|LLC|Ltd|Corp|Corporation|GmbH)\b\.?(?: and (?:its )?affiliates)?"
)
_MODEL = re.compile(rb"/(?=[\w.-]*\d)[A-Za-z][\w.]*(?:-\w+(?:\.\d\w*)*)+(?![\w./-])")
_ABOUT_US = re.compile(rb"(?i)(?:\b(?:by|at|from|with|dr\.?|prof\.?|thanks?(?: to)?|ask|contact) |@|todo ?\()\Z")
_ABOUT_OTHERS = re.compile(rb"(?:'s)? (?!(?:Lab|Group|University)\b)(?:[A-Z(&]|et al|and [A-Z])|, (?:\d{4}|[A-Z]\.)|-")
_OWN_GROUP = re.compile(rb"(?:'s)? (?i:lab|laboratory|group)\b")
_INITIALS_BEFORE = re.compile(rb"(?<![\w.])(?:[A-Z]\.[ ~-]?){0,2}[A-Z]\.[ ~]\Z")
_INITIALS_AFTER = re.compile(rb", [A-Z]\.(?:[ -]?[A-Z]\.){0,2}(?!\w)")


def means_an_author(hit: Hit) -> bool:
    """Of the words that only warn: `hosted at Tarn` and `the Li Lab` do; `Tarn Parser` and `Li et al.` do not."""
    after = hit.seen.after(16)
    return bool(_OWN_GROUP.match(after) or (_ABOUT_US.search(hit.seen.before(12)) and not _ABOUT_OTHERS.match(after)))


def declared_edits(data: bytes, hit: Hit, table: Mapping[str, Placeholder], *, in_cell: bool) -> Iterator[Edit]:
    found = data[hit.start : hit.end]
    if hit.rule == "identity.domain":
        # Backwards it is a Java package, whose folders we cannot follow.
        yield from [] if re.search(rb"\.[a-z]\Z", found) else [Edit(hit.start, hit.end, placeholders.HOST)]
    elif hit.rule == "identity.email" and re.search(rb"@|%40|[\W_]at[\W_]", found):
        yield Edit(hit.start, hit.end, placeholders.MAIL)
    elif (
        hit.rule == "identity.username" and _MODEL.match(data, hit.end) and data[hit.start - 1 : hit.start] in b"\"' `"
    ):
        # A placeholder before a well-known model's name would say that its makers are the authors.
        yield Edit(hit.start, hit.end + 1, b"")
    elif hit.rule == "identity.organization" and (rest := _REST_OF_COMPANY.match(data, hit.end)):
        yield Edit(hit.start, rest.end(), table[hit.term].phrase)
    elif hit.rule == "identity.name" and not in_cell and (whole := _with_initials(data, hit)):
        yield Edit(*whole, table[hit.term].phrase)
    else:
        yield from _in_pieces(data, hit, table[hit.term], in_cell=in_cell)


def _with_initials(data: bytes, hit: Hit) -> tuple[int, int] | None:
    """A rare surname is found alone, and the initials beside it would stay."""
    before = _INITIALS_BEFORE.search(data, max(0, hit.start - 12), hit.start)
    after = _INITIALS_AFTER.match(data, hit.end)
    if not (before or after) or re.search(rb"[\s\"]", re.sub(_INSIDE_A_WORD, b"", data[hit.start : hit.end])):
        return None
    return (before.start(), hit.end) if before else (hit.start, after.end() if after else hit.end)


def coauthor_edits(data: bytes, hits: Sequence[Hit]) -> Iterator[Edit]:
    """A name that nobody declared, in one list with an author's, leads to that author."""
    names = [hit for hit in hits if hit.rule == "identity.name" and b" " in hit.seen.found]
    for hit in names:
        start = data.rfind(b"\n", max(0, hit.start - _LIST_BYTES), hit.start) + 1 or max(0, hit.start - _LIST_BYTES)
        for listed in _NAME_LIST.finditer(data, start, hit.end + _LIST_BYTES):
            if listed.start() <= hit.start and hit.end <= listed.end():
                others = (
                    other
                    for other in _NAME.finditer(data, *listed.span())
                    if not any(known.start < other.end() and other.start() < known.end for known in hits)
                )
                yield from (Edit(*other.span(), b"Anonymous Author") for other in others if _is_name(other[0]))


def _is_name(text: bytes) -> bool:
    given, *_, family = text.lower().split()
    is_plain = words.is_in_dictionary(family) and not words.is_common_surname(family)
    return given != b"anonymous" and (words.is_common_given_name(given) or not (is_plain or words.is_everyday(given)))


def _in_pieces(data: bytes, hit: Hit, placeholder: Placeholder, *, in_cell: bool) -> Iterator[Edit]:
    """A term may run across a line's end, a tag, or two fields."""
    found = data[hit.start : hit.end]
    plain = re.sub(_INSIDE_A_WORD, lambda part: b"x" * len(part[0]), found)
    masked = re.sub(_SYNTAX + (rb"|," if in_cell else b""), lambda part: b"\0" * len(part[0]), plain)
    pieces = [piece.span() for piece in re.finditer(rb"[^\0\s,:](?:[^\0]*[^\0\s,:])?", masked)] or [(0, len(found))]
    gaps = [found[end:start] for (_, end), (start, _) in pairwise(pieces)]
    is_one_value = hit.rule == "identity.work" or all(map(_WRAP.fullmatch, gaps))
    for index, (start, end) in enumerate(pieces):
        new = b"" if is_one_value and index else placeholder.like(found if is_one_value else found[start:end])
        # Or `anonymous1` would run into the year of a citation key.
        joint = b"_" if new[-1:].isdigit() and data[hit.start + end : hit.start + end + 1].isdigit() else b""
        yield Edit(hit.start + start, hit.start + end, new + joint)


def _whole(new: bytes) -> Callable[[bytes, Hit], Iterator[Edit]]:
    return lambda _data, hit: iter([Edit(hit.start, hit.end, new)])


def _last_folder(data: bytes, hit: Hit) -> Iterator[Edit]:
    above = _LAST_FOLDER.match(data, hit.start, hit.end)
    rest = _REST_OF_FOLDER.match(data, hit.end)
    yield Edit(above.end() if above else hit.start, rest.end() if rest else hit.end, placeholders.USER)
    yield from _member(data, hit)


def _member(data: bytes, hit: Hit) -> Iterator[Edit]:
    """Below a group's folder lie its members', and no shape tells those from a project's."""
    if (below := _NEXT_FOLDER.match(data, hit.end)) and not is_ordinary(below[1]):
        yield Edit(*below.span(1), placeholders.FOLDER)


def _cluster_path(data: bytes, hit: Hit) -> Iterator[Edit]:
    """The root goes too, since clusters can be told by theirs."""
    if share := re.compile(rb"\\+([^\\]+)").match(data, hit.start, hit.end):
        yield Edit(*share.span(1), placeholders.ACCOUNT)
    else:
        yield Edit(hit.start, hit.end, placeholders.SCRATCH)
        yield from _member(data, hit)


def _account(data: bytes, hit: Hit) -> Iterator[Edit]:
    is_prompt = b"@" in data[hit.start : hit.end]
    yield Edit(hit.start, hit.end, b"user@localhost" if is_prompt else placeholders.ACCOUNT)


def _authors(data: bytes, hit: Hit) -> Iterator[Edit]:
    """The rule sees a list's first name alone, so replacing that one would hide the others from the gate."""
    before, end = data[max(0, hit.start - 200) : hit.start], hit.end
    if not before.endswith((b'"', b"'")):
        is_tex = re.search(rb"\\author[^\n]*\Z", before)
        rest = re.compile(rb"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*" if is_tex else rb"[^\r\n\"<]*").match(data, end)
        end = rest.end() if rest and (is_tex or hit.end - hit.start >= 200) else end
    yield Edit(hit.start, end, placeholders.AUTHORS)
    if re.search(rb"\[[^\]]*[\"']\Z", before):
        for value in _LISTED_VALUE.finditer(data, end + 1, end + 4096):
            if value[3]:
                break
            yield from [Edit(*value.span(2), placeholders.AUTHORS)] if value[2] and b"@" not in value[2] else []
    else:
        while name := _NEXT_NAME.match(data, end):
            end = name.start(1) + len(name[1].rstrip())
            yield Edit(name.start(1), end, placeholders.AUTHORS)


GENERIC: dict[str, Callable[[bytes, Hit], Iterator[Edit]]] = {
    "identity.home_path": _last_folder,
    "identity.local_path": _last_folder,
    "identity.cluster_path": _cluster_path,
    "identity.address": _whole(placeholders.MAIL),
    "identity.account": _account,
    "identity.author_field": _authors,
    "identity.half_anonymous": _whole(placeholders.AUTHORS),
    "identity.organization_field": _whole(placeholders.INSTITUTION),
    "identity.orcid": _whole(placeholders.ORCID),
    "identity.share_link": _whole(placeholders.HOST),
    "identity.library_proxy": _whole(placeholders.HOST),
}
"""The generic rules whose hits are replaced. The other warnings are as often about a third party."""
