"""The authors and the work that a BibTeX entry names, and whether the entry is the project's own."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from pylatexenc.latex2text import LatexNodes2Text

from packager.anonymize.blocks import CITATION_HEADING
from packager.detect.identity.project_names import ProjectNames
from packager.formats import bibtex
from packager.formats.outline import sections
from packager.init.people import Clue, name_key, reads_as_name

_OURS = re.compile(
    r"(?i)\bcit\w+ (?:\w+ ){0,2}(?:our|us|this|the (?:repo\w*|project|benchmark|test|dataset|following))\b"
    r"|\b(?:our|this) (?:\w+ )?(?:work|paper|repo\w*|project|code\w*|data\w*|benchmark)\b.{0,120}\bcit|引用"
)
_THEIRS = re.compile(r"(?i)\b(?:their|original|also (?:\w+ )?cit\w+|respective|corresponding|upstream|them|as well)\b")
_IDS = re.compile(r"(?i)(?:arxiv\W{1,3}(?:preprint\W+)?|abs/)(\d{4}\.\d{4,5})|(https?://[^\s{}\"]+)")
_LEAD_BYTES = 400


@dataclass(frozen=True)
class Reference:
    title: str
    tag: str
    """What follows the year in its key: the name by which people call the paper."""
    authors: list[str]
    ids: list[str]
    lead: str
    """What the text says between the entry before it and this one."""
    under_citation: bool

    def clues(self, source: str, names: ProjectNames) -> Iterator[Clue]:
        yield from (Clue(source, name, is_listed=True) for name in self.authors)
        yield from (Clue(source, work=work) for work in (self.title, *self.ids) if work)
        if self.tag and self.tag.lower() not in _squeezed(self.title) and not names.includes(self.tag):
            yield Clue(f"the key of {source}", term=f"{self.tag} paper")


def references(data: bytes) -> Iterator[Reference]:
    asked = [part for part in sections(data) if CITATION_HEADING.search(part.title)]
    end = 0
    for entry in bibtex.entries(data):
        fields = {name: value.decode(errors="replace") for name, value in entry.fields.items()}
        section = next((part for part in reversed(asked) if part.body <= entry.start < part.end), None)
        lead = data[max(end, entry.start - _LEAD_BYTES, section.body if section else 0) : entry.start]
        ids = [fields.get(name, "").replace("\\", "").strip() for name in ("doi", "eprint")]
        ids += [a or b for name, value in fields.items() if name != "abstract" for a, b in _IDS.findall(value)]
        authors = [_name(author) for author in re.split(r"\s+(?:and|AND)\s+", fields.get("author", ""))]
        yield Reference(
            _text(fields.get("title", "")),
            "".join(re.findall(r"(?:19|20)\d\d[_-]?([A-Za-z]{4,})\Z", entry.key.decode(errors="replace"))),
            [name for group in authors for name in group if reads_as_name(name)],
            [each for each in ids if re.search(r"\d|/", each)],
            " ".join(lead.decode(errors="replace").split()),
            section is not None and not re.search(rb"(?i)references|publications", section.title),
        )
        end = entry.end


def own_references(
    found: list[Reference], known: Collection[bytes], names: ProjectNames, opening: str
) -> list[Reference]:
    """`known` are the keys of the people named elsewhere, and `opening` is the top of the README."""

    def is_plainly_own(entry: Reference) -> bool:
        shares_author = any(name_key(author) in known for author in entry.authors)
        is_asked_for = _OURS.search(entry.lead) and not _THEIRS.search(entry.lead)
        is_announced = len(entry.title.split()) > 3 and _squeezed(entry.title) in _squeezed(opening)
        is_ours = names.opens(entry.title) or (is_announced and entry.under_citation)
        return bool(shares_author or is_asked_for or (is_ours and not _THEIRS.search(entry.lead)))

    own = [entry for entry in found if is_plainly_own(entry)]
    own = own or [entry for entry in found if entry.under_citation and not _THEIRS.search(entry.lead)][:1]
    team = {name_key(author) for entry in own for author in entry.authors}
    # One shared name may be a namesake's.
    return [entry for entry in found if entry in own or sum(name_key(author) in team for author in entry.authors) > 1]


def _squeezed(text: str) -> str:
    return re.sub(r"\W+", "", text.lower())


def _text(latex: str) -> str:
    return " ".join(LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([&%])", r"\\\1", latex)).split())


def _name(author: str) -> list[str]:
    """`Family, Given`, or several names with commas between them, as people type who do not know BibTeX."""
    parts = [part.strip(" *†") for part in _text(author).split(",") if part.strip()]
    if len(parts) > 2 and all(" " in part for part in parts):
        return parts
    return [" ".join([*parts[-1:], *parts[:1]]) if len(parts) > 1 else "".join(parts)]
