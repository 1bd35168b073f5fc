"""A request to cite the authors' own paper, and an author list that was only partly blanked."""

import re
from collections.abc import Iterator

from packager.catalog import words
from packager.detect.identity.authors import AUTHOR, is_cited, is_vendored, names_nobody, states_own_authors
from packager.detect.identity.sighting import Pattern, Sighting
from packager.formats.pieces import Kind

OWN_CITATION = "identity.own_citation"
HALF_ANONYMOUS = "identity.half_anonymous"

_BLOCK_BYTES = 8000
_ASKS = rb"(?:following|this) (?:citation|bibtex)|" + "引用".encode()
_REQUEST = rb"(?i:(?<![\w\\])cit(?:e|ing)\b(?![{_(=.-]\w)|%s)" % _ASKS
_OURS = re.compile(
    rb"(?i)\b(?:our|us|my|this (?:\w+ )?(?:work|paper|repo\w*|project|code\w*|data\w*|benchmark|software|library|"
    rb"package|tool\w*|study|article)|if you (?:use|find)|please|kindly|consider)\b" + "|请|我们".encode()
)
_THEIRS = re.compile(
    rb"(?i)\b(?:their|original|also (?:\w+ )?cit\w+|cite also|respective|corresponding|upstream|source|them|as well)\b"
)
_HEADING = (
    rb"(?i:(?:(?m:^)(?:#{1,6} |\*\*)|<h\d[^<>]{0,60}>)[^\w\n]{0,12}(?:\d\.? )?(?:\w+ (?:and|&) )?"
    rb"(?:citation|citing(?: \w+){0,2}|(?:how to )?cite(?: us| (?:this|our|the) \w+)?|bibtex)\W{0,6}?(?:</h\d>|(?m:$)))"
)
_ENTRY = re.compile(rb"@[A-Za-z]{4,14} ?\{")
_FENCE = re.compile(rb"(?s)(```+|~~~+)[^\n]*\n.*?\1")
_SECTION_END = re.compile(rb'\n#{1,6} +[A-Z\x80-\xff][^\n]*\n\r?\n|\n##+ |<h\d|"""|\'\'\'')
_PARAGRAPH = re.compile(rb"\s*\S.*?(?=\r?\n[ \t>]*\r?\n|\s*\Z)", re.S)
_RECORD = re.compile(
    rb"(?i)arxiv\W{1,3}(?:org/\w+/)?\d{4}\.(?!0{4}|1234)\d{4}|\b10\.\d{4,5}/(?!x)\w|aclanthology\.org/\w"
)
_REFERENCE = re.compile(rb"(?s)[A-Z][a-z]+(?:,? [A-Z][a-z.]*)+(?:,| and | & | et al).*\b(?:19|20)\d\d\b")
_AUTHORS = re.compile(rb"""(?i)\bauthor\s*=\s*(?:"(?P<quoted>(?:[^"\\]|\\.){1,4000})"|(?=\{))""")
_ANONYMOUS = re.compile(rb"(?i)anonym|\banon\b|redacted")


def _closing(data: bytes, opening: int) -> int | None:
    """Just past the brace that closes the one at `opening`."""
    depth = 0
    for brace in re.finditer(rb"[{}]", data[opening:]):
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            return opening + brace.end()
    return None


def _author_lists(data: bytes) -> Iterator[tuple[int, int]]:
    for field in _AUTHORS.finditer(data):
        if field["quoted"]:
            yield field.span("quoted")
        elif end := _closing(data, field.end()):
            yield field.end() + 1, end - 1


def _is_person(name: bytes) -> bool:
    pieces = re.findall(rb"[a-z\x80-\xff]{2,}", name.lower())
    if names_nobody(name) or b"team" in pieces:
        return False
    return any(not words.is_everyday(piece) or words.is_common_surname(piece) for piece in pieces)


def _leads_to_somebody(block: bytes) -> bool:
    lists = [block[start:end] for start, end in _author_lists(block)]
    if lists:
        names = [name for each in lists for name in re.split(rb"\sand\s", each)]
        return any(map(_is_person, names)) or bool(_RECORD.search(block))
    return bool(_RECORD.search(block) or (_REFERENCE.search(block) and not _ANONYMOUS.search(block)))


def _entries(section: bytes) -> tuple[int, int] | None:
    """From the first BibTeX entry to the last of those after it that share an author with it."""
    first = _adjoining(section)
    if not first:
        return None
    start, end = first
    authors = _authors(section[start:end])
    while (more := _adjoining(section[end:])) and authors & _authors(section[end : end + more[1]]):
        if _THEIRS.search(section, end, end + more[0]) or b"</" in section[end : end + more[0]]:
            break
        end += more[1]
    return start, end


def _authors(block: bytes) -> set[frozenset[bytes]]:
    names = (name for start, end in _author_lists(block) for name in re.split(rb"\sand\s", block[start:end]))
    return {frozenset(re.findall(rb"\w{2,}", name)) for name in names if _is_person(name)}


def _adjoining(section: bytes) -> tuple[int, int] | None:
    """The first BibTeX entry and those right after it, with the fence around them."""
    first = entry = _ENTRY.search(section, 0, 1200)
    if not first:
        return None
    for fence in _FENCE.finditer(section):
        if fence.start() < first.start() < fence.end():
            return fence.span()
    end = None
    while entry and (closed := _closing(section, entry.end() - 1)):
        end = closed
        entry = _ENTRY.match(section, len(section) - len(section[end:].lstrip()))
    return (first.start(), end) if end else None


def _section(seen: Sighting) -> bytes:
    section = _SECTION_END.split(seen.after(_BLOCK_BYTES), maxsplit=1)[0]
    # A decoded reading may end within the block. The stored bytes show it whole.
    is_cut = section.count(b"```") == 1 and seen.text.data.count(b"```") % 2 == 0
    return b"" if is_cut else section


def _request(_found: re.Match[bytes], seen: Sighting) -> str:
    """From the start of the sentence to the end of the reference that it asks for."""
    line = seen.before(240).rpartition(b"\n")[2]
    opening = re.split(rb"""\A[\s#>*/%-]+|[.!?] +(?=[A-Z])|"{3}|: "|<(?:p|div|li|br)\b[^<>]*>""", line)[-1]
    section = _section(seen)
    sentence = opening + seen.found + re.split(rb"[.!:](?:\s|\Z)|\n", section[:200])[0]
    is_heading = line.lstrip().startswith(b"##") and len(sentence) < 32
    if is_heading or is_vendored(seen.text.path) or not _OURS.search(sentence):
        return ""
    if _THEIRS.search(sentence) and not re.search(rb"(?i)cit\w+ (?:\w+ )?(?:our|us)\b", sentence):
        return ""
    start, end = seen.start - len(opening), 0
    if entries := _entries(section):
        end = entries[1]
        if b"</" in section[: entries[0]]:  # The page's tags must stay in pairs.
            start = seen.end + entries[0]
    elif paragraph := _PARAGRAPH.match(section):
        end = paragraph.end()
        if not _leads_to_somebody(paragraph[0]) and paragraph[0].rstrip().endswith(b":"):
            following = _FENCE.match(section, len(section) - len(section[end:].lstrip()))
            end = (following or _PARAGRAPH.match(section, end) or paragraph).end()
    if not _leads_to_somebody(opening + section[:end]):
        return ""
    seen.start, seen.end = start, seen.end + end
    return OWN_CITATION


def _heading(_found: re.Match[bytes], seen: Sighting) -> str:
    section = _section(seen)
    entries = _entries(section)
    if not entries or is_vendored(seen.text.path) or _THEIRS.search(section[: entries[0]]):
        return ""
    seen.start, seen.end = seen.end + entries[0], seen.end + entries[1]
    return OWN_CITATION if _leads_to_somebody(seen.found) else ""


def _in_bibtex(found: re.Match[bytes], seen: Sighting) -> str:
    field = found[0] + seen.after(4000)
    start, end = next(_author_lists(field), (len(field), 0))
    names = re.split(rb"\sand\s|[,;](?= \S+ \S)", field[start:end])
    if start > len(found[0]) + 1 or not any(map(_ANONYMOUS.search, names)) or not any(map(_is_person, names)):
        return ""
    if not re.search(rb"@[A-Za-z]+ ?\{[^@]*\Z", seen.before(2000)):
        return ""
    seen.start, seen.end = seen.start + start, seen.start + end
    return HALF_ANONYMOUS


def _in_list(found: re.Match[bytes], seen: Sighting) -> str:
    """From the first real name to the last, so that one placeholder in their place leaves the syntax whole."""
    names = re.finditer(rb"[A-Z\xc3-\xe9][\w\x80-\xff.-]*(?: [A-Z\xc3-\xe9][\w\x80-\xff.-]*){1,3}", found["rest"])
    people = [name for name in names if _is_person(name[0])]
    if not people or is_cited(seen):
        return ""
    seen.start, seen.end = found.start("rest") + people[0].start(), found.start("rest") + people[-1].end()
    return AUTHOR if states_own_authors(seen.text.path) else HALF_ANONYMOUS


def citation_patterns() -> Iterator[Pattern]:
    prose = frozenset({Kind.PROSE})
    yield Pattern(rb"\bcit(?:e|ing)\b|" + _ASKS, _REQUEST, _request, prose, reach=20)
    yield Pattern(rb"citation|citing|cite\b|bibtex", _HEADING, _heading, prose, reach=100)
    yield Pattern(rb"author\s*=\s*[{\"]", rb"(?i:\bauthor)\s*=\s*(?=[{\"])", _in_bibtex, prose)
    blank = rb"(?i:anonym)[\w ()]*"
    key = rb"""(?i:authors?)_{0,2}["']?[ \t]*[:=]\s*"""
    lists = (
        (
            rb"author\w*[\"']?[ \t]*[:=]\s*\[",
            key + rb"""\[[\s{]*(?:["']?name\W+)?["']?%s(?P<rest>[^\]]{4,600})""" % blank,
        ),
        (rb"authors:\s+- ", key + rb"""- (?:name: )?["']?%s["']?(?P<rest>(?:\r?\n *- [^\n]+)+)""" % blank),
        (rb"\\author\{", rb"\\author\{\s*%s\\[aA]nd(?P<rest>[^{}]{4,600})" % blank),
    )
    for anchor, whole in lists:
        yield Pattern(anchor, whole, _in_list, also_in=re.compile(r"\.json\Z"))
