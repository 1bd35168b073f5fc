"""A reference in plain text that names an author goes whole: its title would say whom a placeholder stands for."""

import re
from collections.abc import Iterator, Sequence

from packager.anonymize import placeholders
from packager.anonymize.edits import Edit
from packager.detect.identity.search import Hit

_MOST_LINES = 8
_LINE = re.compile(
    rb"(?m)^[ \t]*(?P<comment>#(?=[ \t])|%|//|)[ \t]*(?P<mark>(?:[*>-]|(?:\.\. )?\[[^\]\s]{1,40}\]|\d+\.)[ \t]+)?"
    rb"(?P<words>[^\r\n]*)"
)
_NO_REFERENCE = re.compile(rb"\A(?:[\W_]*\Z|[|<@#]|```)|\"{3}|'{3}|:\s*\Z| = ")
_AUTHORS = re.compile(rb"(?:[A-Z\x80-\xff][\w\x80-\xff'.-]*|(?:and|et al|van|von|der?|d[ai]|la)\b|[\s,&.*])++")
_PUBLISHED = re.compile(
    rb"(?si)arxiv|\bdoi\b|\A(?=.*\b(?:19|20)\d\d\b).*(?:et al|Proceedings|Conference|Journal|(?-i:\b[A-Z]{3,}\b))"
)
_REACH = 1500


def reference_edits(data: bytes, hits: Sequence[Hit]) -> Iterator[Edit]:
    done = 0
    for hit in sorted(hits, key=lambda hit: hit.start):
        if hit.rule == "identity.name" and hit.start >= done and (lines := _paragraph(data, hit.start)):
            text = b" ".join(line["words"] for line in lines)
            before = sum(len(line["words"][: max(0, hit.start - line.start("words"))]) for line in lines)
            authors = _AUTHORS.match(text)
            is_listed = authors and authors.end() > before and re.search(rb",| and | & | et al", authors[0])
            if is_listed and _PUBLISHED.search(text):
                done = lines[-1].end()
                yield Edit(lines[0].start("words"), done, placeholders.CITATION)


def _paragraph(data: bytes, at: int) -> list[re.Match[bytes]]:
    """The lines around an offset, up to a blank one, a list's next item, or the end of the comment."""
    paragraphs: list[list[re.Match[bytes]]] = [[]]
    for line in _LINE.finditer(data, max(0, at - _REACH), at + _REACH):
        current = paragraphs[-1]
        if (
            line["mark"]
            or _NO_REFERENCE.search(line["words"])
            or (current and line["comment"] != current[0]["comment"])
        ):
            paragraphs.append(current := [])
        if not _NO_REFERENCE.search(line["words"]):
            current.append(line)
    around = (lines for lines in paragraphs if lines and lines[0].start() <= at < lines[-1].end() < at + _REACH)
    return next((lines for lines in around if len(lines) <= _MOST_LINES), [])
