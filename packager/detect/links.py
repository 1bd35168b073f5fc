"""Finds outside addresses. None is a finding, since only an author knows which of them leads home."""

import re
from collections.abc import Iterator
from operator import itemgetter

from packager.detect.anchors import Group
from packager.detect.base import Batch
from packager.detect.decodings import View
from packager.formats.pieces import Kind

_ENDINGS = rb"com|org|edu|net|gov|io|ai|co|dev|app|info|science|eu|uk|de|fr|ch|nl|it|se|ca|au|cn|hk|jp|kr|sg"
_ANCHORS = (
    rb"[a-z0-9]://",
    # Not after a scheme, or each address of a large table would be reported twice.
    rb"(?-i)(?:^|[^\w/.@%%-]|[^:]//)(?:[nt]?www\.|[A-Za-z0-9.-]+\.(?:(?:%s)/[A-Za-z~]|git(?:hub|lab)\.io))" % _ENDINGS,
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


Address = tuple[bytes, bytes]
"""The host, and the whole address without a user name and password."""


def anchors() -> tuple[bytes, ...]:
    return _ANCHORS


def addresses_in(batch: Batch) -> dict[int, Address]:
    """By their offset in the stored bytes, so that one which shows in several views counts once."""
    found: dict[int, Address] = {}
    # The stored spelling wins, since undoing `%20` would cut an address short.
    for view in reversed(batch.views):
        found.update(_in_view(view, batch.kind))
    return found


def _in_view(view: View, kind: Kind) -> Iterator[tuple[int, Address]]:
    data, pattern, reached = view.data, _IN_ROWS if kind is Kind.ROWS else _IN_PROSE, 0
    is_binary = kind is Kind.BYTES
    for form, end in sorted(view.anchors[Group.LINKS], key=itemgetter(1)):
        if form == _SCHEME:
            # Also inside another address, as an archive or a proxy has it.
            start, scheme = end, b"https://" if data.endswith(b"https://", 0, end) else _scheme(data, end - 3)
            if not scheme or (is_binary and scheme not in (b"http://", b"https://", b"ftp://")):
                continue
        elif end <= reached:
            continue
        elif form == _NAMED:
            named = _NAMED_FORMS.search(data, max(0, end - 8), end + _LONGEST)
            if named and named.start() < end and (group := named.lastgroup):
                host = named[group].lower() + (b".org" if group in ("arxiv", "doi") else b"")
                reached = named.end()
                yield view.origin(named.start()), (host, named[0].rstrip(_SENTENCE_SIGNS))
            continue
        else:
            start, scheme = _bare_start(data, end), b""
        if match := pattern.match(data, start, start + _LONGEST):
            host, reached = match[1].lower(), match.end()
            # A scheme vouches for a host with no dot, such as a cluster's node or a bucket.
            if host not in _THIS_MACHINE and ((scheme and not is_binary) or b"." in host.removeprefix(b"www.")):
                yield view.origin(start), (host, scheme + host + match[2].rstrip(_SENTENCE_SIGNS))


def _scheme(data: bytes, colon: int) -> bytes:
    found = _OTHER_SCHEME.search(data, max(0, colon - 16), colon)
    return found[0].lower() + b"://" if found and found[0].lower() not in (b"file", b"sqlite") else b""


def _bare_start(data: bytes, end: int) -> int:
    before = data[max(0, end - 256) : end - 2]
    start = end - 2 - len(before) + len(before.rstrip(_HOST_BYTES))
    return start + data.endswith(b"\\", 0, start)  # past the letter of an escaped line break
