"""The author block of a LaTeX paper, in the forms that the common venues' styles use."""

import re
from collections.abc import Iterator

from pylatexenc.latex2text import LatexNodes2Text

from packager.init.people import ORGANIZATION, Clue, reads_as_name

# The argument that holds the text, for each command.
_AUTHOR_COMMANDS = {"author": 0, "icmlauthor": 0, "IEEEauthorblockN": 0}
_PLACE_COMMANDS = {"affiliation": 0, "affil": 0, "institute": 0, "institution": 0, "address": 0, "icmlaffiliation": 1}
_MAIL_COMMANDS = {"email": 0, "icmlcorrespondingauthor": 1}
_NOTE = (
    r"\\(?:thanks|footnote|footnotemark|inst|textsuperscript|orcidID|orcidlink|IEEEauthorrefmark|email|hspace|vspace)"
)
_NEXT_AUTHOR = r"\\(?:And|AND|and)\b"
_ADDRESS = re.compile(r"(?:\{([\w.,| -]+)\}|([\w.+-]+))@([\w-]+(?:\.[\w-]+)+)")
_TEMPLATE_WORDS = re.compile(
    r"(?i)hippocampus|cranberry|coauthor|affiliation|firstname|\b(yyy|zzz|xxx|address|author)\b"
)
_GENERIC_UNIT = re.compile(r"(?i)(the )?(department|dept|faculty|school|college|division)\b.* of ")


def latex_clues(text: str, source: str) -> Iterator[Clue]:
    text = re.sub(r"(?<!\\)%.*", "", text)
    authors, places = list(_arguments(text, _AUTHOR_COMMANDS)), list(_arguments(text, _PLACE_COMMANDS))
    for block in (*authors, *places, *_arguments(text, _MAIL_COMMANDS)):
        for several, one, domain in _ADDRESS.findall(re.sub(r"\\([{}_])", r"\1", block)):
            if not _TEMPLATE_WORDS.search(domain):
                yield from (Clue(source, email=f"{box}@{domain}") for box in re.findall(r"[\w.+-]+", several or one))
    for block in authors:
        for author in re.split(_NEXT_AUTHOR, _without_notes(block)):
            for number, line in enumerate(author.split("\\\\")):
                # Below the first line, only a line with affiliation marks on several entries still lists names.
                lists_names = not number or len(re.findall(r"\w\s*\$\^", line)) > 1
                for part in _parts(line, r",|\band\b|&"):
                    if lists_names and reads_as_name(part):
                        yield Clue(source, name=part, is_listed=True)
                places.append(line)
    yield from _titles(text, source) if authors else ()
    for block in places:
        for part in _parts(_without_notes(block), ","):
            if ORGANIZATION.search(part) and " " in part and not _GENERIC_UNIT.match(part):
                yield Clue(source, organization=part)


def _titles(text: str, source: str) -> Iterator[Clue]:
    for title in _arguments(text, {"title": 0, "icmltitle": 0}):
        if not re.search("(?i)formatting instructions|template|submission", title):
            yield Clue(source, work=" ".join(_parts(_without_notes(title), ",")).strip())


def _arguments(text: str, commands: dict[str, int]) -> Iterator[str]:
    for found in re.finditer(rf"\\({'|'.join(commands)})\*?\s*(?:\[[^\]]*\])?\s*(?=\{{)", text):
        start = found.end()
        for _ in range(commands[found[1]]):
            start = _group_end(text, start)
        yield text[start : _group_end(text, start)].strip()[1:-1]


def _group_end(text: str, start: int) -> int:
    depth = 0
    for brace in re.compile(r"\\.|[{}]").finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return brace.end()
    return start


def _without_notes(block: str) -> str:
    while found := re.search(_NOTE + r"\b\*?(?:\[[^\]]*\])?", block):
        end = _group_end(block, found.end()) if block.startswith("{", found.end()) else found.end()
        block = f"{block[: found.start()]},{block[end:]}"
    return block


def _parts(latex: str, separators: str) -> Iterator[str]:
    latex = re.sub(r"\$[^$]*\$|\\\\(?:\[[^\]]*\])?|\\q?quad\b|\\hfill\b|" + _NEXT_AUTHOR, ",", latex)
    for part in re.split(separators, LatexNodes2Text().latex_to_text(latex)):
        if not _TEMPLATE_WORDS.search(part) and "@" not in part:
            yield " ".join(part.strip(" \n*†‡").split())
