"""An address that holds a hit goes whole: what is left of one still leads to its owner."""

import re
from collections.abc import Iterator, Sequence

from packager.anonymize import placeholders
from packager.anonymize.edits import Edit
from packager.detect.identity.proxies import without_proxy
from packager.detect.identity.search import Hit
from packager.formats.outline import links

_REACH = 2048
# An address ends where a format string or a shell goes on with it.
_PART = rb"""(?:[^\s"'`<>()\[\]{}|\\$%^*\x00-\x1f\x7f-\xff]|\\/|%[0-9A-Fa-f]{2}|\([\w.-]*\))"""
_HOST = rb"(?<![\w.@-])(?:[A-Za-z0-9-]+\.)+[a-z]{2,}"
_WITH_SCHEME = re.compile(rb"(?:(?:https?|ftp|ssh):(?:\\?/){2}|git@(?=[\w.-]+:)|(?<![\w.])www\.)%s+" % _PART)
_WITHOUT_SCHEME = re.compile(rb"%s(?::\d+)?(?:/%s*|(?![\w(]))" % (_HOST, _PART))
_MAIL = re.compile(rb"(?:[\w.%+-]+|\{[\w.,| -]+\})@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}(?![\w:])")
_DATA_FILE = re.compile(rb"/[\w.-]+\.(?!pdf|html?|git|php|aspx?|svg|png|jpe?g|gif|md)[a-z][a-z0-9]{1,10}(?=\?|\Z)")
_ESCAPE = re.compile(rb"\\(?:[nrt]|u[0-9a-fA-F]{4}|x[0-9a-f]{2})")
_IN_REPOSITORY = re.compile(
    rb"https://(?:github\.com/[^/]+/[^/]+/(?:blob|tree|raw)|raw\.githubusercontent\.com/[^/]+/[^/]+(?:/refs/heads)?)"
    rb"/[^/]+/(?![^?#]*\.pdf)([^?]+)(?:\?raw=true)?"
)
_CLAIM = re.compile(rb"(?i)\b(?:our|my)\b[^.\n]*\Z")
_BADGE = re.compile(rb"(?i)badge|shields\.io")


def address_edit(data: bytes, hit: Hit, *, in_cell: bool) -> Edit | None:
    """`in_cell`: a comma or a semicolon ends the address."""
    start = max(0, hit.start - _REACH)
    window = _ESCAPE.sub(lambda escape: b" " * len(escape[0]), data[start : hit.end + _REACH])
    window = re.sub(rb"[,;]", b" ", window) if in_cell else window
    is_dotted = b"." in hit.seen.found or b"/" in hit.seen.found
    for pattern in (_WITH_SCHEME, _MAIL, _WITHOUT_SCHEME):
        around = (found for found in pattern.finditer(window) if found.start() <= hit.start - start < found.end())
        if not (found := next(around, None)):
            continue
        address, begins = found[0].rstrip(b".,;:!?"), start + found.start()
        if pattern is _MAIL:
            return Edit(begins, begins + len(address), placeholders.MAIL)
        # `tarnlab.score` is a module, and `tarnlab.py` a file.
        if pattern is _WITHOUT_SCHEME and not (is_dotted or _is_on_a_site(address)):
            return None
        new = _for(address, hit.rule, hit.end - begins)
        return Edit(begins, begins + len(address), new if pattern is _WITH_SCHEME else new.partition(b"//")[2])
    return None


def _is_on_a_site(address: bytes) -> bool:
    return bool(re.match(rb"[^/]*\.(?:com|org|net|edu|io|co|ai)/|[^/]*\.(?:github\.io|edu)\Z", address))


def _for(address: bytes, rule: str, hit_end: int) -> bytes:
    if (direct := without_proxy(address)) and re.fullmatch(rb"%s+" % _PART, direct):
        return direct
    if b"/" not in address.partition(b"//")[2 if b"//" in address else 0]:
        return b"https://" + placeholders.HOST
    # The name of a downloaded file keeps two downloads apart, and code often reads it off the address.
    file = _DATA_FILE.search(address, hit_end) if rule != "identity.share_link" else None
    return placeholders.LINK + (file[0] if file else b"/" if address.endswith(b"/") else b"")


def link_edits(data: bytes, hits: Sequence[Hit], *, depth: int) -> Iterator[Edit]:
    """A link on an author's name or on the paper's title leads to them, and so does one that wraps their badge.

    A link to a file of their own repository becomes relative. `depth` is how many folders down the document lies.
    """
    for link in links(data):
        inside = [hit for hit in hits if link.start <= hit.start < link.end]
        if not inside or not link.url.startswith((b"http", b"www.")):
            continue
        is_work = any(hit.rule == "identity.work" and hit.start >= link.url_start for hit in inside)
        if is_work and (file := _IN_REPOSITORY.fullmatch(link.url)) and b"](http" not in link.text:
            yield Edit(link.url_start, link.url_start + len(link.url), b"../" * depth + file[1])
        elif link.text.startswith(b"![") or data[link.start - 1 : link.start] == b"!":
            is_image = not link.text.startswith(b"![")
            new = placeholders.BADGE if _BADGE.search(data, link.start, link.end) else placeholders.IMAGE
            if b"(http" in link.text or is_image:
                yield Edit(link.start - is_image, link.end, new)
        elif not any(link.url_start <= hit.start < link.url_start + len(link.url) for hit in inside):
            yield Edit(link.url_start, link.url_start + len(link.url), placeholders.LINK)
        elif (
            all(hit.rule == "identity.username" and hit.start >= link.url_start for hit in inside)
            and data[link.end - 1 : link.end] == b")"
        ):
            # Another project of the same owner. A placeholder would say so, and its bare name does not.
            is_claimed = _CLAIM.search(data, max(0, link.start - 40), link.start)
            yield Edit(link.start, link.end, placeholders.WORK if is_claimed else link.text)
