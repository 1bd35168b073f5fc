"""Finds outside addresses. None is a finding, since only an author knows which of them leads home."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from packager.detect.anchors import Group
from packager.detect.base import Batch
from packager.detect.views import View
from packager.formats.pieces import Kind

_ENDINGS = rb"com|org|edu|net|gov|io|ai|co|dev|app|info|science|eu|uk|de|fr|ch|nl|it|se|ca|au|cn|hk|jp|kr|sg"
_ANCHORS = (
    rb"[a-z0-9]://",
    rb"(?-i)www\.|\.(?:%s)/[A-Za-z~]|\.git(?:hub|lab)\.io" % _ENDINGS,
    rb"mailto:|git@|arxiv: ?[0-9]|doi: ?10\.",
)
_SCHEME, _BARE, _NAMED = range(3)

_HOST_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-"
_LETTER = rb"[\xc3-\xd4][\x80-\xbf]"
_HOST = rb"((?:[\w-]++|%s|\.(?=[\w\xc3-\xd4])){1,80}+|\[[0-9a-fA-F:]{2,45}\])" % _LETTER


def _address_pattern(signs: bytes) -> re.Pattern[bytes]:
    plain = rb"[\w/.~:?#@!$&*+;=%%%s-]" % signs
    path = rb"((?::\d{1,5})?(?:[/?#](?:%s{1,400}+|%s|\(%s{0,80}+\)){0,12}+)?)" % (plain, _LETTER, plain)
    return re.compile(rb"(?:[\w.%~$-]{1,200}+(?::[^\s/@\"',]{0,200}+)?@)?" + _HOST + path)


_IN_PROSE, _IN_ROWS = _address_pattern(b","), _address_pattern(b"")
_OTHER_SCHEME = re.compile(rb"(?i)(?:https?|s?ftps?|(?<![\\a-z0-9])[a-z][a-z0-9+]{1,15})\Z")
_NAMED_FORMS = re.compile(
    rb"(?i)mailto:[\w.%+-]{1,64}@(?P<mail>[\w-]+(?:\.[\w-]+)+)|git@(?P<git>[\w-]+(?:\.[\w-]+)+):[\w./~-]{1,200}"
    rb"|(?P<arxiv>arxiv): ?\d{4}\.\d{4,5}|(?P<doi>doi): ?10\.\d{4,9}/[\w./:;-]{1,200}"
)
_THIS_MACHINE = frozenset({b"localhost", b"127.0.0.1", b"0.0.0.0", b"[::1]"})
_SENTENCE_SIGNS = b".,:;!?*_"
_LONGEST = 400


class Address(NamedTuple):
    host: bytes
    written: bytes
    """Without a user name and password."""
    has_scheme: bool = True


def anchors() -> tuple[bytes, ...]:
    return _ANCHORS


def addresses_in(batch: Batch) -> dict[int, Address]:
    """By their offset in the stored bytes, so that one which shows in several views counts once."""
    found: dict[int, Address] = {}
    for view in batch.views:
        for offset, address in _in_view(view, batch.kind):
            earlier = found.get(offset)
            if earlier is None or address.has_scheme > earlier.has_scheme:
                found[offset] = address
    return found


def _in_view(view: View, kind: Kind) -> Iterator[tuple[int, Address]]:
    data, pattern, reached = view.data, _IN_ROWS if kind is Kind.ROWS else _IN_PROSE, 0
    for end, form in sorted((end, form) for form, end in view.anchors[Group.LINKS]):
        if form == _SCHEME:
            # Also inside another address, as an archive or a proxy has it.
            start, scheme = end, _scheme(data, end - 3)
            if not scheme or (kind is Kind.BYTES and scheme not in (b"http://", b"https://", b"ftp://")):
                continue
        elif end <= reached:
            continue
        elif form == _NAMED:
            named = _NAMED_FORMS.search(data, max(0, end - 8), end + _LONGEST)
            if named and named.start() < end and (group := named.lastgroup):
                host = named[group].lower() + (b".org" if group in ("arxiv", "doi") else b"")
                reached = named.end()
                yield view.origin(named.start()), Address(host, named[0].rstrip(_SENTENCE_SIGNS))
            continue
        elif (start := _bare_start(data, end)) < 0:
            continue
        else:
            scheme = b""
        if match := pattern.match(data, start, start + _LONGEST):
            host, reached = match[1].lower(), match.end()
            needs_dots = 2 if not scheme and host.startswith(b"www.") else not scheme or kind is Kind.BYTES
            if host not in _THIS_MACHINE and host.count(b".") >= needs_dots:
                written = scheme + host + match[2].rstrip(_SENTENCE_SIGNS)
                yield view.origin(start), Address(host, written, bool(scheme))


def _scheme(data: bytes, colon: int) -> bytes:
    if data.endswith(b"https", 0, colon):
        return b"https://"
    found = _OTHER_SCHEME.search(data, max(0, colon - 16), colon)
    return found[0].lower() + b"://" if found and found[0].lower() not in (b"file", b"sqlite") else b""


def _bare_start(data: bytes, end: int) -> int:
    """Where the host around an anchor starts; -1 if it is part of a path, a word or a mail address."""
    before = data[max(0, end - 256) : end - 2]
    start = end - 2 - len(before) + len(before.rstrip(_HOST_BYTES))
    lead = data[max(0, start - 2) : start]
    if lead[-1:] == b"\\":  # the letter of an escaped line break
        return start + 1
    return -1 if lead[-1:] in (b"@", b"_", b"%") or (lead[-1:] == b"/" and lead not in (b"//", b"\\/")) else start
