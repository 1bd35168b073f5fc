"""The rules that need no declaration."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from packager.detect.identity.authors import ACCOUNT, author_patterns
from packager.detect.identity.citations import citation_patterns
from packager.detect.identity.contacts import contact_patterns
from packager.detect.identity.disks import disk_patterns
from packager.detect.identity.homes import home_patterns
from packager.detect.identity.proxies import proxy_patterns
from packager.detect.identity.sighting import Pattern, Sighting
from packager.formats.pieces import Kind

PRIVATE_REPORT_MARKER = ":".join(("packager", "private-report"))
"""Written into every private report, as an HTML meta tag or a JSON key or value, so that none ships by mistake."""

VERSION_CONTROL = "identity.version_control"
VERSION_CONTROL_NAME = (
    rb"(?<![^/\\\n])(?i:\.(?:git|hg|svn|bzr|jj)(?![^/\\\n])|[^/\n]+\.git(?=/(?:objects|packed-refs|HEAD)\b))"
)
_EDITOR_FILE = rb"(?<![^/\\\n])(?:~\$[^/\n]+\.(?:doc|xls|ppt)[xm]?|\.~lock\.[^/\n]+#|\.[^/\n]+\.sw[op])(?![^\n])"
"""The lock files of Office and LibreOffice, and Vim's swap files, record who has a file open."""

MESSAGES = {
    "identity.home_path": "A home folder names its account: {}",
    "identity.cluster_path": "A path on a shared file system names an account, a group or a site: {}",
    "identity.local_path": "A path of one machine may name an account: {}",
    "identity.address": "A personal address is here: {}",
    "identity.author_field": "An author or owner is named: {}",
    "identity.organization_field": "An institution or a machine is named: {}",
    "identity.position": "The place where the file was made is recorded: {}",
    "identity.account": "An account or a machine is named: {}",
    "identity.credit": "Somebody is credited, perhaps a third party: {}",
    "identity.orcid": "An ORCID id is here: {}",
    "identity.share_link": "A share link shows its owner to whoever opens it: {}",
    "identity.link": "A link leads to one person's page or storage: {}",
    "identity.library_proxy": "A link goes through the proxy of one institution's library: {}",
    "identity.own_citation": "This asks readers to cite a paper, and names or links it.",
    "identity.half_anonymous": "An author list is only partly anonymous: {}",
    VERSION_CONTROL: "Version control data holds authors, remotes and deleted files: {}",
    "identity.private_report": "This is a private report, which quotes what must not ship.",
}


def _version_control(_found: re.Match[bytes], seen: Sighting) -> str:
    """Not for a link whose target merely mentions such a folder."""
    return VERSION_CONTROL if re.search(VERSION_CONTROL_NAME.decode(), seen.text.path) else ""


@cache
def generic_patterns() -> Sequence[Pattern]:
    return tuple(_patterns())


def anchors() -> list[bytes]:
    return [pattern.anchor for pattern in generic_patterns()]


def _patterns() -> Iterator[Pattern]:
    yield from home_patterns()
    yield from disk_patterns()
    yield from proxy_patterns()
    yield from citation_patterns()
    yield from author_patterns()
    yield from contact_patterns()
    yield Pattern(
        rb"\.(?:git|hg|svn|bzr|jj)(?:[/\\\n]|$)",
        VERSION_CONTROL_NAME,
        _version_control,
        frozenset({Kind.NAME}),
        reach=260,
    )
    yield Pattern(
        rb"~\$|\.~lock\.|\.sw[op]", _EDITOR_FILE, lambda _found, _seen: ACCOUNT, frozenset({Kind.NAME}), reach=260
    )
    marker = PRIVATE_REPORT_MARKER.encode()
    yield Pattern(
        marker,
        rb'<meta\b[^<>]{0,80}%s|"%s"\s*:|"\s*:\s*"%s' % (marker, marker, marker),
        lambda _found, _seen: "identity.private_report",
        frozenset(Kind),
        reach=120,
    )
