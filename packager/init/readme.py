"""What a README gives away: its byline, the links to the work itself, and the grants and clusters that it thanks."""

import html
import re
from collections.abc import Collection, Iterator

from packager.anonymize.blocks import CITATION_HEADING, thanks
from packager.catalog import words
from packager.detect.decodings import plain
from packager.detect.identity.project_names import ProjectNames
from packager.detect.identity.works import Form, parsed
from packager.formats.outline import FENCE, Link, links, sections
from packager.init.git import owner_clues
from packager.init.people import ORGANIZATION, Clue, name_key, reads_as_name

_OPENING_BYTES = 4000
_PEOPLE = r"authors?|team|maintainers?|contacts?|contributors?|organi[sz]ers|people|creators?|作者"
_LABEL = re.compile(rf"(?i)\A[\W_]*(?:\w+ )?(?:{_PEOPLE})[\s*_]*[:：]")
_BY = re.compile(
    r"(?i)\b(?:created|developed|maintained|written|built|made|released|curated|authored|designed|led) (?:by|at|in)\b"
    r"|\bcontact\b|\be-?mail\b|\breach out to\b|(?:\A|(?<=[.)\"”] ))by\b"
)
_BETWEEN_NAMES = re.compile(r"[,;|•·()，、:]|\s{2,}|\s(?:and|or|at|via|from|with|-+|&)\s|(?<=[a-z]{2})\.(?:\s|\Z)|\t")
_MARKS = re.compile(
    r"(?s)<sup>.*?</sup>|\$\^[^$]*\$|\^\{[^{}]*\}|[\d*†‡✉♠♣♥♦¹²³⁰-⁹]+|\S+@\S+|</?(?:br|p|li|td|div)\b[^<>]*>"
)
_MAIL = re.compile(r"(?<![\w.+/:-])(?:mailto:)?(?:\{([\w.,| -]+)\}|([\w.+-]+))@((?:[\w-]+\.)+[a-z]{2,})\b(?!:)")
_WHAT_IT_IS = (
    r"paper|preprint|pre-print|publication|arxiv|pdf|manuscript|article|report|openreview|zenodo|doi|figshare|osf"
    r"|project|page|web ?site|home ?page|blog|post|demo|video|talk|slides|poster|leaderboard|docs|documentation"
    r"|data|datasets?|code|models?|hugging ?face|hf|hub|kaggle|twitter|x|discord|wechat"
    r"|link|here|this|our|the|read|official|论文|主页|数据集"
)
_LABELS_ITS_TARGET = re.compile(rf"(?i)(?:[\W_\d]|(?:{_WHAT_IT_IS}|v\d)\b)*")
_OURS = re.compile(
    r"(?i)\b(?:our|my) (?:\S+ ){0,4}?"
    r"(?:papers?|preprint|publication|manuscript|report|work|project|web ?site|home ?page|blog|leaderboard|demo)\b"
    r"|\b(?:repo\w*|code\w*|implementation|data\w*|harness)\b.{0,60}\b(?:for|of|from|in|accompan\w+) "
    r"(?:the|this) (?:\S+ ){0,3}?paper\b"
    r"|\bthis (?:is the (?:\w+ )?repo\w*|repo\w* is) (?:for|of)\b"
    r"|\bofficial (?:\w+ ){0,2}(?:repo\w*|code\w*|implementation)\b"
    r"|\b(?:the|this) (?:associated )?paper (?:has been|is|was) (?:\w+ ){0,2}(?:published|accepted|available)"
    r"|\bcite (?:this|our)\b"
)
_OUR_DATA = re.compile(
    r"(?i)\b(?:the|our) (?:\S+ ){0,2}?(?:data|dataset|benchmark|test)s?\b.{0,40}\b(?:is|are|can be)\b"
)
_THEIRS = re.compile(
    r"(?i)\b(?:based on|buil[dt]s? (?:up)?on|adapted|follow\w*|thanks|borrow\w*|original|their|using|uses?)\b"
)
_QUOTED = re.compile(r"[\"“]([^\"“”]{20,250})[\"”]|\*{1,2}([^*]{20,250})\*")
_ASKED_FOR = re.compile(
    rb"(?P<plea>(?i:\bcit(?:e|ing)\b)[^\n:]{0,100}):[ \t\r]*\n[\s>*-]*"
    rb"(?P<reference>[A-Z\x80-\xff](?:.|\n(?![ \t\r]*\n)){30,900})"
)
_GRANT = re.compile(r"(?<![\w/.=-])(?=(?:[A-Z/.-]*\d){5})[A-Z\d][A-Z\d/.-]{3,30}[A-Z\d](?![\w/])")
_CLUSTER = re.compile(r"\b([A-Z][\w-]{3,})(?: (?:HPC|GPU|computing|compute))* (?i:cluster|supercomputer)\b")
_SCHOLARLY = (Form.ARXIV, Form.ZENODO, Form.ANTHOLOGY, Form.DOI)
_BADGE_SERVICES = re.compile(r"shields\.io|badge|colab\.research|\.(?:svg|png|jpe?g|gif)\b")


def heading_of(data: bytes) -> str:
    first = next((part for part in sections(data) if part.start < _OPENING_BYTES and _plain(part.title)), None)
    return re.sub(r"\A\W+", "", _plain(first.title)) if first else ""


def opening_of(data: bytes) -> bytes:
    """The title, the byline and the links around them: all above the first heading of a topic."""
    topics = (part.start for part in sections(data)[1:] if not any(links(part.title)) and len(part.title.split()) < 6)
    return data[: min(_OPENING_BYTES, next(topics, _OPENING_BYTES))]


def byline_clues(data: bytes, source: str, known: Collection[bytes]) -> Iterator[Clue]:
    """`known` are the keys of the people named elsewhere."""
    prose = FENCE.sub(b"", data)
    rosters = (
        part for part in sections(prose) if re.fullmatch(rf"(?i)\W*(?:\w+ )?(?:{_PEOPLE})( us)?\W*", _plain(part.title))
    )
    for part in rosters:
        for line in _spaced(prose[part.body : part.end]).splitlines():
            yield from _people(line, source)
    for paragraph in re.split(rb"\n[ \t\r]*\n", opening_of(prose)):
        lines = _spaced(paragraph).splitlines()
        names = [clue.name for line in lines for clue in _people(line, source) if clue.name]
        is_crowded = sum(len(name.split()) for name in names) > 0.6 * len(re.findall(r"\w+", " ".join(lines)))
        if any(name_key(name) in known for name in names) or (
            len(names) > 1 and is_crowded and any(map(_is_usual, names))
        ):
            yield from (clue for line in lines for clue in _people(line, source, is_listed=is_crowded))
        elif b"<sup>" in paragraph or b"$^" in paragraph:
            yield from (clue for line in lines for clue in _people(line, source) if clue.organization)
    for line in _spaced(prose).splitlines():
        if label := _LABEL.match(line):
            yield from _people(line[label.end() :], source, is_listed=True)
        elif (by := _BY.search(line)) and re.search(r"(?i)\b(?:this|our|we|us|please|questions?)\b", line[: by.end()]):
            yield from _people(re.split(r"(?<=[a-z]{2})\. ", line[by.end() :])[0], source)
    for several, one, domain in _MAIL.findall(prose.decode(errors="replace")):
        if domain.rpartition(".")[2].encode() in words.listed("endings"):
            yield from (Clue(source, email=f"{box}@{domain}") for box in re.findall(r"[\w.+-]+", several or one))


def _people(line: str, source: str, *, is_listed: bool = False) -> Iterator[Clue]:
    for part in _BETWEEN_NAMES.split(line):
        part = re.sub(r"\A(?:(?:the|and|by|to|Dr\.?|Prof\.?)\s+)+", "", part.strip(" #>-_+[]\r"))
        pieces = [
            piece
            for piece in part.split()
            if plain(piece) not in words.listed("particles") | words.listed("linking_words")
        ]
        if not 2 <= len(pieces) <= 7 or not all(piece[0].isupper() for piece in pieces):
            continue
        if ORGANIZATION.search(part):
            is_unit = re.match(r"(?i)(?:department|dept|faculty|school|college|division)\b", part)
            yield from [] if is_unit else [Clue(source, organization=part)]
        elif reads_as_name(part) and len(pieces) <= 4 and _may_be_a_person(pieces):
            yield Clue(source, part, is_listed=is_listed)


def _may_be_a_person(pieces: list[str]) -> bool:
    """Unlike `Project Page` and `GPT Results`."""
    keys = [plain(piece).lower() for piece in pieces]
    is_cased = all(
        re.fullmatch(r"(?:[^\W\d_]\.)+|[^\W\d_]|(?:[^\W\d_][^\W\d_A-Z]*['’-]?){1,3}", piece)
        and (len(piece) < 3 or not piece.isupper() or "." in piece)
        for piece in pieces
    )
    return is_cased and (_is_usual(" ".join(pieces)) or not any(map(words.is_in_dictionary, keys)))


def _is_usual(name: str) -> bool:
    given, *_, family = plain(name).lower().split()
    is_word = words.is_everyday(family) and not words.is_common_surname(family)
    return (words.is_common_given_name(given) and not (is_word and words.is_everyday(given))) or (
        words.is_common_surname(family) and not (words.is_everyday(family) and words.is_everyday(given))
    )


def link_clues(
    data: bytes, source: str, names: ProjectNames, people: Collection[bytes], titles: Collection[str]
) -> Iterator[Clue]:
    prose = FENCE.sub(lambda block: b" " * len(block[0]), data)
    opening, marked = len(opening_of(prose)), list(links(prose))
    bare = (
        Link(url.start(), url.end(), b"", url[0].rstrip(b".,;:"), url.start())
        for url in re.finditer(rb"https?://[^\s\"'<>()\[\]`]+", data)
        if not any(link.start <= url.start() < link.end for link in marked)
    )
    cited = [part for part in sections(data) if CITATION_HEADING.search(part.title)]
    for link in (*marked, *bare):
        url, text = html.unescape(link.url.decode(errors="replace")), _plain(link.text).strip('"“” .')
        if not url.startswith("http") or (_BADGE_SERVICES.search(url) and not names.is_part_of(url.split("/")[2])):
            continue
        is_in_entry = not link.text and any(part.body <= link.start < part.end for part in cited)
        if name_key(re.sub(_MARKS, "", text)) in people:
            yield from _address_clues(url, f"{source}, a link on an author's name", is_person=True)
        elif names.is_part_of(url):
            yield from _address_clues(url, f"{source}, a link with the project's name")
        elif not is_in_entry and _is_own(prose, link, text, link.start < opening, names, titles):
            yield from _address_clues(url, f"{source}, a link to the work")
            is_paper = parsed(url).form in _SCHOLARLY or re.search(r"openreview|\.pdf", url)
            yield from [Clue(f"{source}, the linked paper", work=text)] if is_paper and _reads_as_title(text) else []
        else:
            continue
        if parsed(text).form is Form.ADDRESS and names.is_part_of(text):
            yield Clue(f"{source}, a link with the project's name", work=text)
    for sentence in re.split(r"\n\s*\n|(?<=[a-z])\. ", _plain(prose, keep="*\n")):
        if (said := _OURS.search(sentence := " ".join(sentence.split()))) and "paper" in sentence.lower():
            quoted = _QUOTED.search(sentence, max(0, said.end() - 8), said.end() + 270)
            if (
                quoted
                and quoted.start() < said.end() + 12
                and _reads_as_title(title := (quoted[1] or quoted[2]).strip("*., "))
            ):
                yield Clue(f"{source}, the paper that it names", work=title)


def _is_own(
    prose: bytes, link: Link, text: str, in_opening: bool, names: ProjectNames, titles: Collection[str]
) -> bool:
    start = max(prose.rfind(b"\n\n", 0, link.start), prose.rfind(b"\n\r\n", 0, link.start), link.start - 600, 0)
    clause = re.split(rb"(?<=[\w)\"][\w)\"])[.!?]\s|\n\s*(?:[*+|#-]|\d+\.)", prose[start : link.start])[-1]
    lead = " ".join(_plain(clause).split()[-24:])
    around = parsed(f"{lead} {text}").core
    if any(parsed(title).core in around if " " in title else text.lower() == title != "" for title in titles):
        return True
    url = link.url.decode(errors="replace")
    is_scholarly = parsed(url).form in _SCHOLARLY or bool(re.search(r"openreview|\.pdf", url))
    is_label = _LABELS_ITS_TARGET.fullmatch(" ".join(word for word in text.split() if not names.includes(word)))
    said = _OURS.search(f"{lead} {text}")
    if _THEIRS.search(lead, said.end() if said else 0):
        return False
    if said:
        return bool(
            is_label or (is_scholarly and (_reads_as_title(text) or len(lead) - said.end() < 16 or lead.endswith(":")))
        )
    if is_label and (in_opening and (link.text or is_scholarly or lead.endswith(":"))):
        # A badge may link to a licence or a tool.
        return bool(
            text or is_scholarly or not link.text or re.search(rb"(?i)paper|project|website|homepage", link.text)
        )
    is_in_a_bar = (
        in_opening and is_scholarly and re.search(r"(?i)\b(?:paper|publication|preprint)s?\W*(?:\(.{0,60})?\Z", lead)
    )
    return bool(is_in_a_bar or (is_label and is_scholarly and _OUR_DATA.search(lead)))


def _reads_as_title(text: str) -> bool:
    return (
        4 <= len(text.split()) <= 30
        and text[0].isupper()
        and not _LABELS_ITS_TARGET.fullmatch(text)
        and "://" not in text
    )


def _address_clues(url: str, source: str, *, is_person: bool = False) -> Iterator[Clue]:
    host, _, path = url.partition("//")[2].lower().removeprefix("www.").partition("/")
    path = path.partition("#")[0]
    if host == "raw.githubusercontent.com":
        url, host = f"https://github.com/{path}", "github.com"
    if host in ("github.com", "huggingface.co") and not path.startswith("papers/"):
        yield from owner_clues(f"{url}/" if is_person else url, source, of_project=not is_person)
    elif host.endswith(".github.io"):
        yield Clue(source, work=host)
    elif path.strip("/") or host.encode() not in words.listed("shared_sites"):
        yield Clue(source, work=url)


def citation_clues(data: bytes, source: str) -> Iterator[Clue]:
    """A citation that is asked for in plain text: authors, and then a title in quotes."""
    for asked in _ASKED_FOR.finditer(data):
        text = _plain(asked["reference"]).replace('_"', '"')
        title = re.search(r"[\"“](.{20,250}?)[,.]?[\"”]|(?<=[a-z)]{2})\. (.{20,250}?)[.?] ", text)
        authors = list(_people(text[: title.start()], source, is_listed=True)) if title else []
        if (
            title
            and authors
            and not _THEIRS.search(_plain(asked["plea"]).replace("you use", "").replace("following", ""))
        ):
            yield from (
                *authors,
                Clue(f"{source}, the citation that it asks for", work=(title[1] or title[2]).strip(" _")),
            )
            for link in links(asked["reference"]):
                yield from _address_clues(link.url.decode(errors="replace"), f"{source}, the citation that it asks for")


def thanks_clues(data: bytes, source: str) -> Iterator[Clue]:
    """They are withheld where they stand, but a cluster's name is in the logs too, and a grant's in the job scripts."""
    for start, end in thanks(data):
        text = _plain(data[start:end])
        yield from (
            Clue(f"{source}, a grant", term=grant)
            for grant in _GRANT.findall(text)
            if parsed(grant).form is Form.TITLE and not re.fullmatch(r"(?:\d{4}\W)+\d\d(?:\d\d)?", grant)
        )
        for name in _CLUSTER.findall(text):
            if not words.is_in_dictionary(plain(name).lower()):
                yield Clue(f"{source}, a cluster", term=name)


def _plain(markup: bytes, keep: str = "") -> str:
    """The words that a reader sees."""
    text = re.sub(r"!\[[^\]]*\]\([^)]*\)", " ", markup.decode(errors="replace"))
    text = re.sub(r"\]\([^()\s]*(?:\([^()]*\)[^()\s]*)*(?: \"[^\"]*\")?\)|<[^<>\s][^<>]*>|https?://[^\s)]+", "", text)
    text = html.unescape(re.sub(f"[{re.escape(''.join(set('[]`*') - set(keep)))}]", "", text)).replace("\xa0", " ")
    return text if "\n" in keep else " ".join(text.split())


def _spaced(markup: bytes) -> str:
    """With a comma for each mark of an affiliation and each tag that ends a line."""
    text = re.sub(r"\]\([^()\s]*\)|</a>", ",", re.sub(r"!\[[^\]]*\]\([^)]*\)", " ", markup.decode(errors="replace")))
    text = re.sub(r"<(?!/?(?:sup|br|p|li|td|div)\b)[^<>@]*>|https?://\S+|\*\*|\\", "", text)
    return _MARKS.sub(",", html.unescape(text.replace("[", "")).replace("\xa0", " "))
