"""The own citation and the acknowledgements give way to one line. Placeholders would leave venue, pages and funder."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from packager.anonymize import placeholders
from packager.anonymize.edits import Edit
from packager.detect.identity.search import Hit
from packager.formats import bibtex
from packager.formats.outline import FENCE, Section, links, sections

CITATION_HEADING = re.compile(
    rb"(?i)\bcit(?:e|ing|ations?)\b|bibtex|\breferences?\b|publications?\b|%s" % "引用".encode()
)
_THANKS = rb"acknowledge?ments?|funding|financial support|special thanks|%s" % "致谢".encode()
_THANKS_HEADING = re.compile(
    rb"(?i)%s|\A\W*(?:\W*(?:thanks|sponsors?|supporters?|funders|partners|and))+\W*\Z" % _THANKS
)
_PARAGRAPH_END = rb"(?:(?!\n[ \t\r]*\n|\n[ \t]*(?:[#*+-]+ |```)|</?(?:p|div|li|br)\b|\\end\{)[^\0])*"
_THANKS_IN_TEXT = re.compile(
    rb"(?im)(?:^[ \t>*_-]*(?:%s)[*_]*[:.][*_]*[ \t]+|\\begin\{(?:ack|acks|acknowledge?ments?)\}\s*"
    rb"|(?=\b(?:this|our) (?:\w+ )?(?:work|research|project|study|material|paper)\s+"
    rb"(?:was|is|has\s+been)\s+(?:[\w-]+\s+){0,4}?"
    rb"(?:supported|funded|sponsored|financed)\s+(?:in\s+part\s+)?(?:by|through|under)\b))(?P<words>%s)"
    % (_THANKS, _PARAGRAPH_END)
)
_LICENCE = re.compile(rb"(?i)licen[cs]")
_PLEA = re.compile(rb"(?i)\bcit(?:e|ing|ation)\b|bibtex|%s" % "引用".encode())
_UNIT = re.compile(
    rb"(?m)^[ \t]*\S[^\n]*(?:\n(?![ \t\r]*$|[ \t]*(?:[*+-]|\d+\.|\[\d+\]) |[ \t>]*(?:```|~~~)|#)[^\n]*)*"
)
_LAYOUT_TAG = re.compile(
    rb"(?i)</?(?:div|details|pre|p|section|summary|ul|li|table|t[dr])\b|\A[ \t]*[#|]|\\(?:begin|end)\{"
)
_CREDITS_CODE = re.compile(rb"(?i)\b(?:buil[dt]s? (?:up)?on|based on|borrow|adapted|inspir|reuse)[^\n]*https?://")
_THANKS_PEOPLE = re.compile(rb"(?i:grant|fund|support|award|sponsor|cluster|comput)|[Tt]hanks? (?:to )?\[?[A-Z]|@")
_OWN = ("identity.work", "identity.name", "identity.half_anonymous")
_PLEA_REACH = 800


def thanks(data: bytes) -> Iterator[tuple[int, int]]:
    """Where a document thanks its funders and helpers."""
    outline = sections(data)
    for section in outline:
        title = section.title
        if _THANKS_HEADING.search(title) and len(title.split()) < 8 and not _LICENCE.search(title):
            # Headings are often ranked carelessly, so a section with words of its own ends at the next one.
            own_end = min([section.end, *(other.start for other in outline if other.start > section.start)])
            yield _trimmed(data, section.body, own_end if data[section.body : own_end].strip() else section.end)
    yield from (_trimmed(data, *found.span("words")) for found in _THANKS_IN_TEXT.finditer(data))


def _trimmed(data: bytes, start: int, end: int) -> tuple[int, int]:
    text = data[start:end]
    return start + len(text) - len(text.lstrip()), start + len(text.rstrip()) if text.strip() else end


def thanks_edits(data: bytes) -> Iterator[Edit]:
    for start, end in thanks(data):
        # The last section of a page also holds the addresses of links that stand elsewhere.
        rest = (data[:start] + data[end:]).lower()
        defined = re.finditer(rb"(?m)^ {0,3}(\[[^\]\n]+\]):[^\n]*", data[start:end])
        needed = b"".join(b"\n\n" + line[0] for line in defined if line[1].lower() in rest)
        # Credit for third parties' code is a citation, and stays.
        lines = [line for line in data[start:end].splitlines() if line.strip()]
        kept = [line for line in lines if _CREDITS_CODE.search(line) and not _THANKS_PEOPLE.search(line)]
        if len(kept) < len(lines):
            yield Edit(start, end, b"\n\n".join([placeholders.ACKNOWLEDGEMENTS, *kept]) + needed)


def citation_edits(data: bytes, hits: Sequence[Hit], *, is_document: bool, comment: bytes = b"") -> Iterator[Edit]:
    """`comment` opens a comment, in a file that holds nothing but entries."""
    marks = [hit.start for hit in hits if hit.rule in _OWN]
    entries = list(bibtex.entries(data))
    for plea in (hit for hit in hits if hit.rule == "identity.own_citation"):
        asked_for = (entry for entry in entries if plea.start < entry.end and entry.start < plea.end + _PLEA_REACH)
        marks += [entry.start for entry in islice(asked_for, 1)]
    own = [entry for entry in entries if any(entry.start <= mark < entry.end for mark in marks)]
    foreign = [entry.start for entry in entries if entry not in own]
    yield from (Edit(entry.start, entry.end, comment + placeholders.CITATION) for entry in own)
    for section in sections(data) if is_document and marks else ():
        if CITATION_HEADING.search(section.title) and len(section.title.split()) < 8:
            yield from _section_edits(data, section, marks, foreign)


def _section_edits(data: bytes, section: Section, marks: Sequence[int], foreign: Sequence[int]) -> Iterator[Edit]:
    """Paragraph by paragraph, since a licence and third parties' entries stand in such sections too."""
    if not any(section.body <= mark < section.end for mark in marks):
        return
    fences = [block.span() for block in FENCE.finditer(data, section.body, section.end)]
    paragraphs = (unit.span() for unit in _UNIT.finditer(_blanked(data, fences), section.body, section.end))
    told = False
    for start, end in sorted([*fences, *paragraphs]):
        text, is_code = data[start:end], (start, end) in fences or b"@" in data[start:end].lstrip()[:1]
        if any(start <= at < end for at in foreign) or (
            not is_code and (_LICENCE.search(text) or _LAYOUT_TAG.search(text))
        ):
            continue
        is_plea = not is_code and _PLEA.search(text) and not any(links(text)) and b"also" not in text
        if is_plea or any(start <= mark < end for mark in marks):
            end -= text.endswith(b"\r")
            yield Edit(len(data[:start].rstrip()), end, b"") if told else Edit(start, end, placeholders.CITATION)
            told = True


def _blanked(data: bytes, spans: Sequence[tuple[int, int]]) -> bytes:
    for start, end in spans:
        data = data[:start] + b"\n" * (end - start) + data[end:]
    return data
