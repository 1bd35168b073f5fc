"""Tells a real Responsible AI answer from a draft, a placeholder or a pointer to the paper."""

import re
from collections.abc import Iterator, Mapping

from packager.catalog.rai_properties import PROPERTIES, Property

_DRAFT = re.compile(
    # Capitals anywhere, or any case where it opens or labels a line: "a draft report" is a real phrase.
    r"\b(?:TODO|TO-DO|TBD|TBA|TBC|FIXME|DRAFT|PLACEHOLDER|CHANGE_?ME|REPLACE_?ME|WIP)\b"
    r"|(?i:\b(?:todo|tbd|fixme)\b|lorem ipsum|more information needed|needs more information)"
    r"|(?im:^\W*(?:draft|placeholder|to[ -]do|wip|xxx+)\s*(?:[:\])]|- |[.!]?$))"
)
_PUT_OFF = re.compile(
    r"\b(?:to be|will be|not yet) (?:added|completed|decided|determined|done|filled(?: in| out)?|provided|written)"
    r"(?: (?:later|soon|(?:up)?on \w+|after \w+|(?:in|for|by) the (?:camera[- ]ready|final)(?: version)?))?\b"
    r"|\b(?:coming soon|work in progress|in progress|fill (?:(?:me|this) )?(?:in|out)|not (?:provided|specified))\b"
    r"|\b(?:(?:your|insert|add|enter|write|describe) .{0,40}|goes )here\b",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\{+[^{}]*\}+")
_FILLER = re.compile(
    r"x+|test(?:ing)?|foo|bar|asdf|blah(?: blah)*|string|text|value|example|description|answer|null|nil|nan|"
    r"pending|later|(?:placeholder|dummy|sample|example|some) (?:text|answer|value)"
)
_BARE = re.compile(r"n a|na|none|no|yes|nothing|unknown|not (?:applicable|available|known)|none known|same|ditto")
_DOCUMENT = (
    r"\b(?:paper|manuscript|submission|article|preprint|appendix|appendices|supplement(?:ary|al)?|sections?|sec|"
    r"readme|datasheet|(?:data(?:set)? )?card|documentation|main text|website)\b|\b(?:above|below)\W*$|§|https?://"
)
_POINTING = (
    r"\b(?:see|cf|refer(?:red)?|consult|read|check|described|discussed|detailed|documented|explained|covered|"
    r"addressed|listed|given|provided|found|stated|outlined|reported|details|as in|as per|"
    r"discuss(?:es)?|describes?|covers?|explains?|address(?:es)?)\b"
)
_CLAUSE_END = re.compile(r"(?<!\bsec)(?<!\bcf)(?<!\bapp)[.;!?](?:\s+|$)|[()\n]", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}")
# Words that a pointer is made of, and the topics' own names: what is left is what the answer says.
_EMPTY_WORDS = """
    please kindly we our the this these that its it they an of in on at to for and or is are be can as per with all
    more further full fully details detail detailed information info discussion description accompanying main attached
    associated related original corresponding material materials table figure page dataset data known potential
    limitations limitation biases bias ethics ethical considerations statement broader social societal impact impacts
    use uses cases intended personal sensitive privacy there several some has have thoroughly extensively length depth
    about regarding file md same
"""
_NO_SUBSTANCE = frozenset(_EMPTY_WORDS.split())
_FEWEST_WORDS = 3
_BY_KEY = {entry.key: entry for entry in PROPERTIES}


def weak_answer(key: str, value: object) -> str | None:
    """What is wrong with the answer under a Croissant key, and what a good one says; None for a real answer."""
    entry = _BY_KEY.get(key) or Property(key, "", "", "A good answer states the facts in a sentence or two.")
    problem = _problem(entry, value)
    return f"{problem} {entry.hint}" if problem else None


def _problem(entry: Property, value: object) -> str:
    if entry.key == "rai:hasSyntheticData":
        return "" if isinstance(value, bool) else "The answer is neither true nor false."
    texts = [text.strip() for text in _texts(value)]
    if not any(texts) and not isinstance(value, int | float):
        return "The answer is empty."
    if problem := next(filter(None, map(_unfinished, filter(None, texts))), ""):
        return problem
    whole = "\n".join(texts)
    # Only a whole answer: a step may well be called "Testing".
    if _FILLER.fullmatch(_bare(whole)):
        return "The answer is a placeholder."
    if _only_points_elsewhere(whole, prose=entry.prose):
        return "The answer only points elsewhere, and reviewers read it in this file."
    if entry.prose and _BARE.fullmatch(_bare(whole)):
        return "The answer gives no reason."
    return ""


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            if key not in ("@type", "@language"):
                yield from _texts(inner)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts(inner)


def _bare(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _substance(text: str) -> int:
    """How many words say something. Scripts without spaces count by their characters."""
    words = [word for word in _WORD.findall(text.casefold()) if word not in _NO_SUBSTANCE]
    return sum(len(word) // 2 if ord(word[0]) >= 0x2E80 else 1 for word in words)


def _unfinished(text: str) -> str:
    if marker := _DRAFT.search(text):
        return f"The answer is still a draft: it says `{marker[0].strip(' :[]()-.')}`."
    bare = _bare(text)
    put_off = _PUT_OFF.search(text) and _substance(_PUT_OFF.sub("", text)) < _FEWEST_WORDS - 1
    if not bare or put_off or _BRACKETED.fullmatch(text.rstrip(".")):
        return "The answer is a placeholder."
    return ""


def _only_points_elsewhere(text: str, *, prose: bool) -> bool:
    """Where prose is asked for, naming a document is a pointer; elsewhere it takes a verb, as an address may do."""
    said = 0
    points = False
    for clause in _CLAUSE_END.split(text.casefold()):
        rest = re.sub(f"{_DOCUMENT}|{_POINTING}", "", re.sub(r"https?://\S+", "", clause))
        pointer = re.search(_POINTING, clause)
        if re.search(_DOCUMENT, clause) and (pointer or (prose and not _substance(rest))):
            points = True
        said += _substance(rest)
    return points and said < _FEWEST_WORDS
