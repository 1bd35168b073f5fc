"""What the name of a folder or an account says: nothing, anybody, or somebody."""

import re
from functools import lru_cache

from packager.catalog import words
from packager.detect.identity.sighting import Sighting
from packager.formats.pieces import Kind

_PATH_BYTES = bytes(code for code in range(0x21, 0x7F) if code not in b"\"'`<>()[]{},;=|")
_LOCAL_ADDRESS = re.compile(rb"(?i)(?:file|sqlite|ssh|sftp|scp|vscode[\w-]*|webpack):")
_FILE_ENDING = re.compile(
    rb"(?i)\.(?:html?|php|aspx?|jsp|jsx?|tsx?|css|png|jpe?g|svg|txt|md|py|json|csv|ya?ml|sh|log|out|err|pth?|pkl|np[yz]|h5|hdf5|jsonl)\Z"
)
_STAND_IN = re.compile(
    rb"(?i)(?:your|my|some|the|an?|test|example|dummy|fake)?[_-]?(?:user|account|login|net)?[_-]?(?:name|id)?\d{0,3}|x+|y+|z+|_+|anon.*|your.*"
)

_NOBODY = re.compile(
    rb"(?i)(?:your|my|some)?[_-]?(?:user|user_?name|user_?id|name|netid)\d{0,2}|xx+|yy+|zz+|_+|anon.*|your.*|redacted|path"
)
_ISSUED_ID = re.compile(rb"[a-z]{2,4}\d{3,9}|[a-z]\d{5,9}|[a-z]{2,3}\d{1,2}[a-z]{2,3}")
_GROUP = re.compile(rb"(.{3,}?)[_-]?(?:lab|labs|group)")


@lru_cache(maxsize=4096)
def is_placeholder(account: bytes) -> bool:
    lower = account.lower().rstrip(b".")
    bare = re.sub(rb"[._-]|(?<!\d)\d{1,3}\Z", b"", lower)
    return bool({lower, bare} & words.listed("accounts") or _STAND_IN.fullmatch(lower))


@lru_cache(maxsize=4096)
def is_ordinary(name: bytes) -> bool:
    """Whether a folder or a setting is named in everyday words and numbers alone."""
    pieces = re.findall(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return is_placeholder(name) or all(
        len(piece) <= 2 or words.is_everyday(piece.lower()) or piece.lower() in words.listed("accounts")
        for piece in pieces
    )


def is_stand_in(folder: bytes) -> bool:
    """Whether it was put where an account stood. `data` or `shared` is a placeholder, and yet may hold accounts."""
    return bool(_NOBODY.fullmatch(folder))


def is_file_name(name: bytes) -> bool:
    return bool(_FILE_ENDING.search(name))


@lru_cache(maxsize=4096)
def reads_as_account(folder: bytes) -> bool:
    """Whether it is built as accounts are: from a person's name, as an id that a site issues, or as a lab's name."""
    lower = folder.lower()
    stem = lower.rstrip(b"0123456789")
    if is_placeholder(folder) or words.is_everyday(stem) or stem in words.listed("models"):
        return False
    if group := _GROUP.fullmatch(lower):
        return not is_ordinary(group[1]) and lower not in words.listed("models")
    if _ISSUED_ID.fullmatch(folder):
        return not re.search(rb"(?<!\d)(?:20\d\d|\d00+|128|224|256|512|1024)\Z|[a-z]{3}2[a-z]{3}", folder)
    pieces = re.split(rb"[._-]", stem)
    if len(pieces) > 2 or not all(map(bytes.isalpha, pieces)):
        return False
    if len(pieces) == 2:
        is_dotted = b"." in stem and words.is_common_surname(pieces[1])
        return is_dotted or (
            any(map(_is_name, pieces)) and not any(len(piece) > 3 and words.is_everyday(piece) for piece in pieces)
        )
    if _is_name(stem) or (words.is_pinyin_name(stem) and len(stem) >= 6):
        return len(stem) >= 5 or stem != lower
    if _is_word(stem):
        return False
    halves = ((stem[:at], stem[at:]) for at in range(1, len(stem)))
    return any(
        (len(tail) >= (4 if len(head) <= 2 else 5) and words.is_common_surname(tail) and not words.is_everyday(tail))
        or (len(head) >= 4 and _is_name(head) and (len(tail) == 1 or _is_name(tail)))
        for head, tail in halves
    )


def may_be_account(folder: bytes) -> bool:
    """Whether it is spelt as accounts are, and is no word."""
    stem = re.fullmatch(rb"([a-z]{4,12})\d{0,4}", folder)
    return bool(stem) and not is_ordinary(folder) and not _is_word(folder.rstrip(b"0123456789"))


def is_member(owner: bytes, folder: bytes) -> bool:
    """Whether the folder is an account below one that is named after its group, department or site."""
    if reads_as_account(folder):
        return True
    is_group = bool(_GROUP.fullmatch(owner.lower())) or not (
        reads_as_account(owner) or re.fullmatch(rb"[a-z]{5,}\d*", owner)
    )
    return may_be_account(folder) and (is_group or (is_ordinary(owner) and not words.is_common_given_name(owner)))


def _is_word(word: bytes) -> bool:
    return words.is_in_dictionary(word) or word in words.listed("models")


def _is_name(word: bytes) -> bool:
    is_listed = words.is_common_given_name(word) or words.is_common_surname(word) or word in words.listed("chinese")
    return is_listed and not words.is_everyday(word) and word not in words.listed("models")


def lead_in(seen: Sighting) -> bytes | None:
    """What stands before the match in an absolute path on a disk. None in a web address or a relative path."""
    before = seen.before(200)
    lead = before[len(before.rstrip(_PATH_BYTES)) :]
    if seen.text.kind is Kind.BYTES and b"/" not in lead:
        return b""  # Any byte may stand before a string in a binary.
    if b"://" in lead.replace(b"\\", b"") and not _LOCAL_ADDRESS.search(lead):
        return None
    lead = re.sub(rb"\A.*(?::|\\[nrt]|\\u001b)|\A(?:-[A-Za-z]|#!|[@*+-]+|[0-9]+m)\Z", b"", lead)
    if (
        not lead
        and seen.before(1) in (b"}", b")", b">", b"]")
        and re.search(rb"(?:\$[{(]|[{<])\w+.\Z", seen.before(40))
    ):
        return None if not re.search(rb"<[a-z]{1,6}>\Z", seen.before(8)) else b""
    return lead if not lead or lead.lstrip(b"\\")[:1] == b"/" else None
