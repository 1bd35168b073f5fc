"""Links copied from behind a library's proxy, whose host names the institution."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote_to_bytes

from packager.catalog import words
from packager.detect.identity.sighting import Pattern, Sighting
from packager.formats.pieces import Kind

PROXY = "identity.library_proxy"

_HOST = rb"(?P<host>(?:[A-Za-z0-9][A-Za-z0-9-]{0,80}\.){2,12}[A-Za-z]{2,6})(?![\w-])"
_ENDING = rb"(?:com|org|net|gov|edu|info|io|(?:ac|co)[.-]uk)"
_WRAPPED = re.compile(rb"(?:0-)?(?P<site>.+?[.-]%s)(?:-(?:s|ssl|\d+))*\.(?P<gate>[^.]+\.[^.]+.*)" % _ENDING)
"""EZproxy and its kin put the publisher's host before their own, with its dots or with hyphens for them."""
_LIBRARY_GATE = re.compile(
    rb"ez-?proxy|lib-?pro?xy|(?:\A|\.)(?:lib)?ezp(?:rox)?[\d.-]|proxy[\w-]*\.(?:lib|bib|ub\.)|\w\.idm\.oclc\.org\Z"
    rb"|\.proxy\.openathens\.net\Z|webvpn|\w\.(?:remotexs|knimbus|lookproxy|remotlog)\."
)
_ANY_GATE = re.compile(rb"pro?xy|vpn")
_ACADEMIC = re.compile(rb"\w\.(?:edu|(?:edu|ac)\.[a-z]{2})\Z|(?:\A|\.)(?:uni|univ|tu)-[\w-]+\.[a-z]{2}\Z")
_HANDS_ON = re.compile(rb"(?::\d+)?/(?:login/?\?(?:[\w=%.-]+&(?:amp;)?){0,3}q?url=|redirector/[\w.-]+/?\?url=)")
_ENCODES_TARGET = re.compile(rb"(?::\d+)?/(?:https?(?:-\d+)?/[0-9a-f]{32}|\+CSCO\+|[^\s\"']{0,200},DanaInfo=)")
_TARGET = re.compile(rb"(?i)https?(?::|%3A)(?:/|%2F){2}([\w.-]+)")


def _is_publisher(host: bytes) -> bool:
    return not words.listed("publishers").isdisjoint(re.split(rb"[.-]", host)[-3:-1])


@lru_cache(maxsize=1024)
def _is_proxy(host: bytes) -> bool:
    if _LIBRARY_GATE.search(host):
        return True
    wrapped = _WRAPPED.fullmatch(host)
    if not wrapped or not words.listed("relays").isdisjoint(wrapped["gate"].split(b".")):
        return bool(_ACADEMIC.search(host) and re.match(rb"(?:.*\.)?(?:www)?proxy\d*\.", host))
    site, gate = wrapped["site"], wrapped["gate"]
    is_site = site.startswith((b"www-", b"www.")) or b"." not in site
    return _is_publisher(site) or bool(_ANY_GATE.search(gate) or (is_site and _ACADEMIC.search(gate)))


def without_proxy(address: bytes) -> bytes:
    """The page that a proxy's address stands for, or nothing. Its query goes, which may name the library's account."""
    found = re.match(rb"(?i)(https?://)%s(?::\d+)?" % _HOST, address)
    if not found:
        return b""
    if prefix := _HANDS_ON.match(address, found.end()):
        return unquote_to_bytes(address[prefix.end() :]) if _TARGET.match(address, prefix.end()) else b""
    wrapped = _WRAPPED.fullmatch(found["host"].lower())
    if not wrapped or not _is_proxy(wrapped[0]):
        return b""
    site = wrapped["site"] if b"." in wrapped["site"] else wrapped["site"].replace(b"-", b".")
    return found[1] + site + address[found.end() :].partition(b"?")[0]


def _proxy(found: re.Match[bytes], seen: Sighting) -> str:
    host = found["host"].lower()
    labels = host.split(b".")
    if labels[-1] not in words.listed("endings") or not words.listed("sample_hosts").isdisjoint(labels[-3:]):
        return ""
    scheme = re.search(rb"(?i)https?://\Z", seen.before(8))
    after = seen.after(320)
    if prefix := _HANDS_ON.match(after):
        target = _TARGET.match(after, prefix.end())
        is_known = _is_proxy(host) or _ACADEMIC.search(host) or labels[-2] == b"openathens"
        if (is_known or (target and _is_publisher(target[1]))) and b"example" not in prefix[0]:
            seen.start -= len(scheme[0]) if scheme else 0
            seen.end += prefix.end()
            return PROXY
    # With no scheme, `config.ezproxy.id` is code.
    is_address = scheme or after[:1] == b"/" or _ACADEMIC.search(host)
    return PROXY if is_address and (_is_proxy(host) or _ENCODES_TARGET.match(after)) else ""


def proxy_patterns() -> Iterator[Pattern]:
    anchor = (
        rb"[.-]%s(?:-[a-z0-9]+)*\.[a-z0-9-]+\.[a-z]|(?:pro?xy|ezp|webvpn)[\w-]*\.[\w-]+\.[a-z]|\.idm\.oclc"
        rb"|\.(?:remotexs|knimbus|remotlog)\.|/login/?\?|/redirector/|/https?(?:-\d+)?/[0-9a-f]{8}|/\+CSCO|,DanaInfo="
    )
    yield Pattern(anchor % _ENDING, rb"(?<![\w.-])" + _HOST, _proxy, frozenset(Kind), reach=240)
