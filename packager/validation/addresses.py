"""Addresses from which mlcroissant would not get the file, whatever a local copy of it shows."""

import re
from collections.abc import Iterator

from packager.findings import Finding, Severity
from packager.validation.document import quoted
from packager.validation.outline import GIT, Outline, Resource

# The page that shows a file, and the address of its bytes.
_PAGES = {
    r"https?://github\.com/([^/]+/[^/]+)/blob/([^?#]+)": r"https://raw.githubusercontent.com/\1/\2",
    r"https?://huggingface\.co/(datasets/[^/]+/[^/]+)/blob/([^?#]+)": r"https://huggingface.co/\1/resolve/\2",
}


def download_of(resource: Resource) -> str:
    """The file's own address, if `contentUrl` is that of a page about it."""
    pages = ((re.fullmatch(page, resource.url), download) for page, download in _PAGES.items())
    return next((found.expand(download) for found, download in pages if found), "")


def is_placed_twice(outline: Outline, resource: Resource) -> bool:
    """It has an address of its own, and is also said to lie in an archive or a repository."""
    containers = outline.containers(resource)
    return not resource.is_set and resource.is_remote and any(c.is_archive or GIT in c.formats for c in containers)


def address_faults(outline: Outline) -> Iterator[Finding]:
    for resource in outline.resources:
        node = resource.node
        if download := download_of(resource):
            term, remedy = "contentUrl", f"Write {quoted(download)}."
            message = f"The address of {node.label} is a web page that shows the file, so a loader gets HTML."
        elif is_placed_twice(outline, resource):
            term, remedy = "containedIn", "Remove `containedIn`, or make `contentUrl` the path inside."
            message = f"{node.label} has a web address, which mlcroissant takes for a path inside its container."
        else:
            continue
        severity = Severity.ERROR if outline.is_read(resource) else Severity.WARNING
        yield outline.document.fault("croissant.address", node.at(term), message, remedy=remedy, severity=severity)
