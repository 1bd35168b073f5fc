"""Home folders, which hold the name of an account."""

import re
from collections.abc import Iterator

from packager.catalog import words
from packager.detect.identity.places import is_file_name, is_member, is_ordinary, is_placeholder, lead_in
from packager.detect.identity.sighting import Pattern, Sighting
from packager.formats.pieces import Kind

HOME = "identity.home_path"

_HOMES = rb"(?:home[0-9]{0,2}|homes|Users)"
_ACCOUNT = rb"(?P<who>[A-Za-z_\x80-\xfe](?:[\w\x80-\xfe-]|\.(?!\.)){1,39}|[0-9]{6,12}(?=/))"
# Some sites sort accounts by their first letter or by a number.
_HOME = rb"/%s\\*/(?:(?:[a-z]|[0-9]{1,5}|users)\\*/){0,2}%s" % (_HOMES, _ACCOUNT)


def _is_somebody(account: bytes) -> bool:
    return account.isdigit() or not (
        is_placeholder(account) or is_file_name(account) or account.lower() in words.listed("routes")
    )


def _is_home(lead: bytes, account: bytes) -> bool:
    """Below another folder, `home/` and an everyday word are more often part of a web site."""
    return not lead or not is_ordinary(account) or bool(re.search(rb"/(?:mnt|nfs|export|usr)\b", lead))


def has_home(path: bytes) -> bool:
    """Whether an absolute path is reported here, so that no other rule need report it."""
    found = re.search(_HOME, path)
    return bool(found and _is_somebody(found["who"]) and _is_home(path[: found.start()], found["who"]))


def _names_somebody(found: re.Match[bytes], seen: Sighting) -> bool:
    who = found["who"].rstrip(b".")
    if seen.text.kind is Kind.BYTES and not (who.isascii() and len(who) >= 3):
        return False
    return _is_somebody(who) and not (re.match(rb"[${%*]", seen.after(1)) and is_ordinary(who))


def _home(found: re.Match[bytes], seen: Sighting) -> str:
    """From the root, which may name the site, to the account, which may lie in a department's folder."""
    lead, who = lead_in(seen), found["who"]
    if lead is None or not _names_somebody(found, seen) or not _is_home(lead, who):
        return ""
    if seen.text.kind is not Kind.BYTES and (root := re.fullmatch(rb"/*((?:/[\w.-]+)+)", lead)):
        seen.start -= len(root[1])
    while (below := re.match(rb"/([\w.-]+)(?=/)", seen.after(42))) and is_member(who, below[1]):
        who, seen.end = below[1], seen.end + below.end()
    return HOME


def _anywhere(found: re.Match[bytes], seen: Sighting) -> str:
    return HOME if _names_somebody(found, seen) else ""


def _on_windows(found: re.Match[bytes], seen: Sighting) -> str:
    """An account there is often a full name, with spaces."""
    rest = re.match(rb"(?: [A-Za-z\x80-\xfe][\w\x80-\xfe.-]*){1,3}(?=[\\/])", seen.after(80))
    if rule := _anywhere(found, seen):
        seen.end += rest.end() if rest else 0
    return rule


def _tilde(found: re.Match[bytes], seen: Sighting) -> str:
    return "" if is_ordinary(found["who"]) else _anywhere(found, seen)


def _flattened(found: re.Match[bytes], seen: Sighting) -> str:
    return HOME if seen.before(1) in (b"", b"\n", b"/", b"\\") and not is_ordinary(found["who"]) else ""


def _member(found: re.Match[bytes], seen: Sighting) -> str:
    is_name = seen.text.kind is Kind.NAME and seen.before(1) in (b"", b"\n")
    return HOME if is_name and not is_ordinary(found["who"]) else ""


def home_patterns() -> Iterator[Pattern]:
    every = frozenset(Kind)
    yield Pattern(rb"(?-i)/%s\\*/" % _HOMES, _HOME, _home, every)
    windows = rb"[a-z]:[\\/]+(?:Users|Documents and Settings)[\\/]"
    yield Pattern(windows, rb"(?i:%s+)%s" % (windows, _ACCOUNT), _on_windows, every)
    yield Pattern(rb"(?-i)/[a-z]/Users/", rb"/(?:mnt|cygdrive)/[a-z]/Users/" + _ACCOUNT, _on_windows, every)
    yield Pattern(rb"\\home\\", rb"wsl[\w$.]*\\+[\w.-]+\\+home\\+" + _ACCOUNT, _anywhere, every)
    tilde = rb"(?<![^\s\"'=])~(?P<who>[a-z][a-z0-9_]{3,31})(?=/[A-Za-z_.])"
    yield Pattern(rb"(?-i)~[a-z][a-z0-9_]{3,}/", tilde, _tilde)
    # PyYAML dumps a Path as a list of its parts.
    in_parts = rb"- '?(?:/|[A-Z]:\\)'?\s+- (?:home|Users)\s+- " + _ACCOUNT
    yield Pattern(rb"(?-i)- (?:home|Users)\r?\n", in_parts, _anywhere, reach=72)
    yield Pattern(rb"pytest-of-", rb"pytest-of-" + _ACCOUNT, _anywhere, every)
    yield Pattern(rb"(?-i)OneDrive ?- ?[A-Z]", rb"(?<=[\\/])OneDrive ?- ?(?P<who>[A-Z][\w &-]{2,60})", _anywhere, every)
    yield Pattern(rb"(?-i)-(?:home|Users)-", rb"(?:[A-Z]-)?-(?:home|Users)-(?P<who>\w{3,32})(?=-)", _flattened, every)
    member = rb"(?:home|Users)/%s(?=/)" % _ACCOUNT
    yield Pattern(rb"(?-i)(?:^|\x1e\n)(?:home|Users)/", member, _member, frozenset({Kind.NAME}))
