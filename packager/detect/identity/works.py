"""The spellings of the authors' own works: titles, arXiv ids, DOIs and addresses."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import parse_qsl, unquote

from packager.detect.identity.sighting import Sighting
from packager.detect.identity.spelling import Spelling, either, key, word_pattern, words_of
from packager.runtime.matcher import literal

WORK = "identity.work"


class Form(StrEnum):
    ARXIV = "arXiv id"
    ZENODO = "Zenodo record"
    ANTHOLOGY = "ACL Anthology id"
    DOI = "DOI"
    GITHUB = "GitHub address"
    HUB = "Hugging Face address"
    ADDRESS = "address"
    TITLE = "title"


@dataclass(frozen=True)
class Work:
    form: Form
    core: str
    """What all ways of writing it share, so that two entries for one thing are equal."""


_SCHEME = r"(?:(?:git\+)?https?://)?(?:www\.)?"
# The first that matches the whole entry decides.
_FORMS = (
    (Form.ARXIV, r"(?:\S*(?:arxiv|alphaxiv|/papers/)\S*?\s?)?(\d\d[01]\d\.\d{4,5})(?:v\d+)?(?:\.pdf)?(?:[/?#]\S*)?"),
    (Form.ARXIV, r"\S*arxiv(?::|\.org/\w+/)([a-z-]+/\d{7})\S*"),
    (Form.ZENODO, r"\S*zenodo(?:\.|\.org/(?:api/)?(?:records?|deposit|uploads)/)(\d{4,})\S*"),
    (Form.ANTHOLOGY, r"\S*(?:anthology\S*|10\.18653/v1)/(\d{4}\.[a-z0-9-]+\.\d+|[a-z]\d\d-\d{4})\S*"),
    (Form.DOI, rf"(?:doi:? ?|{_SCHEME}[\w.-]+\.\w+/(?:\S*?/)?)?(10\.\d{{4,9}}/[^\s?#]+?)/?(?:[?#]\S*)?"),
    (Form.GITHUB, rf"(?:{_SCHEME}|git@)github\.com[/:]([\w.-]+(?:/[\w.-]+?)?)(?:\.git)?/?"),
    (Form.HUB, rf"{_SCHEME}(?:huggingface|hf)\.co/(?:datasets/|spaces/)?([\w.-]+/[\w.-]+)/?"),
    (Form.ADDRESS, rf"{_SCHEME}((?:[\w-]+\.)+[a-z]{{2,}}(?::\d+)?(?:[/?][^\s#]*?)?)(?:/|/index\.html?)?(?:#\S*)?"),
)
_PUNCTUATION = rb"[^A-Za-z0-9\s\x1e]{1,3}"
_BETWEEN_WORDS = rb"(?:[^A-Za-z0-9\x1e]|<[/a-z][^<>\x1e]*>|\\[a-z]+\{)*"
_GITHUB = rb"(?:github(?:usercontent)?\.com[/:](?:repos/)?|github/(?:[a-z-]+/){0,2}|/gh/)"
_OWN_PHRASE_WORDS = 5
"""From this many words on, a subtitle or a title's opening is particular enough to count alone."""


def parsed(entry: str) -> Work:
    typed = unquote(entry.strip())
    for form, pattern in _FORMS:
        if found := re.fullmatch(pattern, typed, re.IGNORECASE):
            return Work(form, found[1].lower())
    return Work(Form.TITLE, " ".join(words_of(typed)).lower())


def work_spellings(entry: str) -> Iterator[Spelling]:
    work = parsed(entry)
    patterns = _title(entry) if work.form is Form.TITLE else _PATTERNS[work.form](work.core)
    return (Spelling(WORK, entry, pattern, Sighting.is_word) for pattern in patterns)


def _loosely(text: str) -> bytes:
    """Badges double a hyphen, and file names swap a slash for an underscore."""
    return _PUNCTUATION.join(literal(key(word)) for word in words_of(text))


def _arxiv(core: str) -> list[bytes]:
    return [literal(core.encode()), rb"arxiv[^A-Za-z0-9\x1e]{0,3}(%s)" % _loosely(core)]


def _doi(core: str) -> list[bytes]:
    """Publishers' own addresses hold the suffix alone."""
    suffix = core.partition("/")[2]
    is_particular = len(suffix) >= 12 and re.search(r"\d{3}", suffix)
    return [_loosely(core), *([_loosely(suffix)] if is_particular else [])]


def _github(core: str) -> list[bytes]:
    owner, _, repository = (literal(part.encode()) for part in core.partition("/"))
    if repository:
        return [rb"%s(%s/%s)" % (_GITHUB, owner, repository), rb"%s\.github\.io/%s" % (owner, repository)]
    return [rb"%s(%s)(?:[^\w-]|$)" % (_GITHUB, owner), rb"%s\.github\.io" % owner]


def _address(core: str) -> list[bytes]:
    """Where an id in the query says which page it is, that id counts whatever stands around it."""
    place, _, query = core.partition("?")
    ids = [value for name, value in parse_qsl(query) if name in ("id", "user", "v", "persistentid") and len(value) > 7]
    return [literal(key(text)) for text in ids or [core if "id=" in query else place.rstrip("/")]]


def _title(title: str) -> list[bytes]:
    """Before a colon stands, as a rule, the dataset's name. That is no identity, so it is left out where it can be."""
    subtitle = words_of(re.split(r":|\s[-–—]+\s", title, maxsplit=1)[-1])
    whole = words_of(title)
    if not whole:
        return [literal(title.strip().encode())]
    patterns = [_BETWEEN_WORDS.join(map(_title_word, subtitle if len(subtitle) >= _OWN_PHRASE_WORDS else whole))]
    if len(whole) > _OWN_PHRASE_WORDS:
        # Index sites cut a title short in its address.
        patterns.append(b"/(%s)" % b"-".join(map(word_pattern, whole[:_OWN_PHRASE_WORDS])))
    return patterns


def _title_word(word: str) -> bytes:
    """BibTeX guards capitals with braces."""
    letters = key(word)
    if not letters.isalnum():
        return word_pattern(word)
    return either([b"[{}]*".join(letters[at : at + 1] for at in range(len(letters))), word_pattern(word)])


_PATTERNS: dict[Form, Callable[[str], list[bytes]]] = {
    Form.ARXIV: _arxiv,
    Form.ZENODO: lambda core: [rb"zenodo[^\n\x1e]{1,32}(%s)" % core.encode()],
    Form.ANTHOLOGY: lambda core: [_loosely(core)],
    Form.DOI: _doi,
    Form.GITHUB: _github,
    Form.HUB: lambda core: [rb"(?:/|--|___)".join(literal(part.encode()) for part in core.split("/"))],
    Form.ADDRESS: _address,
}
