"""Knows a credentialed bundle by its notice, wherever it was copied or packed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from packager.core.layout import credentialed_mark
from packager.detect.anchors import Group
from packager.detect.base import Batch, Detector
from packager.findings import Finding, finding
from packager.runtime.matcher import literal

_OPENING = literal(credentialed_mark("")[:-1].encode())
_MARK = re.compile(_OPENING + rb"([\w.-]+)\]")


def anchors() -> list[bytes]:
    return [_OPENING]


class CredentialedDetector(Detector):
    def text(self, batch: Batch) -> Iterator[Finding]:
        for found in _MARK.finditer(batch.data) if batch.views[0].anchors[Group.CREDENTIALED] else ():
            if spot := batch.spot(found.start()):
                (text, within), asset = spot, found[1].decode()
                message = f"This is from the bundle for readers who hold the agreement of `{asset}`."
                item = finding("restricted.credentialed", text.path, message, location=text.place(within), match=asset)
                yield replace(item, firm=True)
