"""Addresses, researcher ids and links that lead to a person."""

import re
from collections.abc import Iterator

from packager.catalog import words
from packager.detect.identity.authors import CREDIT, is_library, is_vendored, names_nobody
from packager.detect.identity.places import is_ordinary, is_placeholder
from packager.detect.identity.sighting import Pattern, Sighting

ADDRESS = "identity.address"
LINK = "identity.link"

_MAILBOX = rb"(?<![\w.%+-])(?P<who>[A-Za-z0-9][\w.%+-]{0,63}|\{[\w.,| -]{3,200}\})"
_AT = rb" ?[\[({<] ?(?i:at) ?[\])}>] ?"
_DOT = rb"(?: ?[\[({<] ?(?i:dot) ?[\])}>] ?| (?i:dot) )"
_LABEL = rb"[A-Za-z0-9][A-Za-z0-9-]{0,62}"
_NOTICE = re.compile(rb"(?i)copyright|\(c\)|\xc2\xa9|thanks to|(?:contributed|reported) by")
_LARGEST_SETTINGS = 1 << 18
_LOCK_FILES = ("package-lock.json", "pnpm-lock.yaml", "composer.lock", "renv.lock")
"""They quote the maintainers of each dependency."""
_TAIL = rb"""[^\s"'<>)\]\\\x00-\x1f]"""
_SHARE_HOSTS = (
    rb"(?:drive\.google\.com/(?:file|drive|open|uc)|docs\.google\.com/(?:document|spreadsheets|presentation|forms)/"
    rb"|colab\.research\.google\.com/drive/|dropbox\.com/(?:s|sh|scl)/|\.sharepoint\.com/|1drv\.ms/|onedrive\.live\.com/"
    rb"|overleaf\.com/(?:project/|read/|[0-9]{6})|\.box\.com/s/|pan\.baidu\.com/s/|figshare\.com/s/)"
)
_PERSONAL_HOSTS = rb"(?:linkedin\.com/in/|scholar\.google\.com/citations\?user=|git@git(?:hub|lab)\.com:|(?:s3|gs)://)"
# The fictitious researcher of ORCID's own documentation.
_SAMPLE_ORCID = b"0000-0002-1825-0097"


def _is_desk(pieces: list[bytes]) -> bool:
    return all(
        piece.startswith(words.entries("platforms"))
        or (words.is_everyday(piece) and not words.is_common_given_name(piece))
        for piece in pieces
    )


def _address(found: re.Match[bytes], seen: Sighting) -> str:
    mailbox = found["who"].lower()
    labels = re.split(rb"\.|" + _DOT, found["host"].lower())
    if labels[-1] not in words.listed("endings") or len(labels[-2]) < 2 or re.fullmatch(rb"\d+x?", labels[-2]):
        return ""
    # Code multiplies with @, and a URL puts a password before it.
    is_code = labels[0] in (b"self", b"np", b"torch") or mailbox.startswith(b"self.") or seen.after(1) in (b"(", b"[")
    if (
        is_code
        or re.search(rb"://[^\s/]*\Z", seen.before(120))
        or (not found["host"].rpartition(b".")[2].islower() and not found[0].isupper())
    ):
        return ""
    samples = words.listed("sample_mail")
    pieces = [piece for piece in re.split(rb"[._+-]|\d+", mailbox) if piece]
    if (
        labels[-2] in samples
        or b"example" in labels
        or any(piece == b"anon" or piece.startswith(b"anonym") for piece in (*labels, *pieces))
        or (pieces and samples.issuperset(pieces))
    ):
        return ""
    if labels[-2] in words.listed("venues") or (labels[-2] in words.listed("platforms") and _is_desk(pieces)):
        return ""
    is_office = not words.listed("offices").isdisjoint(pieces) or labels[0] in (b"lists", b"googlegroups")
    is_foreign = is_vendored(seen.text.path) or seen.text.path.endswith(_LOCK_FILES)
    is_data = seen.text.path.endswith(".json") and len(seen.text.data) > _LARGEST_SETTINGS
    if is_office or is_foreign or is_data or _NOTICE.search(seen.before(160).rpartition(b"\n")[2]):
        return CREDIT
    return ADDRESS


def _prompt(found: re.Match[bytes], _seen: Sighting) -> str:
    anybody = is_placeholder(found["who"]) and (
        is_ordinary(found["host"]) or re.fullmatch(rb"[0-9a-f]{12}", found["host"])
    )
    return "" if anybody or found["who"] == b"git" else "identity.account"


def _orcid(found: re.Match[bytes], seen: Sighting) -> str:
    digits = found[0].replace(b"-", b"")
    total = 0
    for digit in digits[:-1]:
        total = (total + digit - ord("0")) * 2
    if b"0123456789X"[(12 - total % 11) % 11] != digits[-1] or found[0] == _SAMPLE_ORCID:
        return ""
    return CREDIT if is_vendored(seen.text.path) else "identity.orcid"


def _share_link(found: re.Match[bytes], seen: Sighting) -> str:
    """Only a link with a real id in it leads to an owner."""
    ids = re.findall(rb"[A-Za-z0-9]{8,}", found[0].partition(b"/")[2])
    if all(is_ordinary(each) and not re.search(rb"\d", each) for each in ids):
        return ""
    return LINK if is_vendored(seen.text.path) else "identity.share_link"


def _personal_link(found: re.Match[bytes], seen: Sighting) -> str:
    return "" if is_ordinary(found["who"]) or names_nobody(found["who"]) or is_library(seen.text.path) else LINK


def _submodule(found: re.Match[bytes], seen: Sighting) -> str:
    seen.start, seen.end = found.span("url")
    is_sample = not words.listed("sample_hosts").isdisjoint(found["host"].lower().split(b"."))
    return "" if is_sample or names_nobody(found["who"]) or ".gitmodules" not in seen.text.path else LINK


def _task_owner(found: re.Match[bytes], seen: Sighting) -> str:
    return CREDIT if _personal_link(found, seen) else ""


def contact_patterns() -> Iterator[Pattern]:
    host = rb"(?P<host>%s(?:\.%s)+)(?![\w@])" % (_LABEL, _LABEL)
    spelt_out = rb"(?P<host>%s(?:(?:\.|%s)%s)+)" % (_LABEL, _DOT, _LABEL)
    yield Pattern(rb"[\w}]@[a-z0-9-]+\.[a-z0-9]", _MAILBOX + b"@" + host, _address, reach=280)
    yield Pattern(rb"[\[({<] ?at ?[\])}>]", _MAILBOX + _AT + spelt_out, _address, reach=220)
    yield Pattern(rb" dot (?:edu|com|org|ac)\b", _MAILBOX + rb" (?i:at) " + spelt_out, _address, reach=140)
    folder = rb"(?::~|:/[^/]| ~[\]/ ]| [\w.-]+\][$#]| [\w.-]+ % )"
    prompt = rb"(?<![\w./-])(?P<who>[a-z][\w.-]{1,31})@(?P<host>[A-Za-z0-9][\w-]{1,62})(?=%s)" % folder
    yield Pattern(rb"\w@[\w-]+" + folder, prompt, _prompt, reach=160)
    yield Pattern(rb"000[09]-00[0-9]{2}-[0-9]{4}-", rb"(?<![\w-])000[09]-00\d\d-\d{4}-\d{3}[\dX](?![\w-])", _orcid)
    yield Pattern(_SHARE_HOSTS, rb"[\w-]*%s%s{6,200}" % (_SHARE_HOSTS, _TAIL), _share_link, reach=100)
    yield Pattern(_PERSONAL_HOSTS, _PERSONAL_HOSTS + rb"(?P<who>[\w.-]{2,63})", _personal_link)
    remote = rb"(?:https?|git|ssh)://(?:[^\s/@]+@)?(?P<host>[\w.-]+)(?::\d+)?/~?(?P<who>[\w.-]+)\S*"
    yield Pattern(rb"\n\s*url ?= ?\"?(?:https?|git|ssh)://", rb"url ?= ?\"?(?P<url>%s(?<!\"))" % remote, _submodule)
    yield Pattern(rb"\.github\.io", rb"(?P<who>[\w-]{2,39})\.github\.io", _personal_link, reach=52)
    yield Pattern(rb"(?-i)(?:TODO|FIXME)\(", rb"(?:TODO|FIXME)\(@?(?P<who>[a-z][\w.-]{2,31})\)", _task_owner)
