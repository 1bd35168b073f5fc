"""Knows a credentialed bundle by its notice, wherever it was copied or packed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from packager.core.layout import credentialed_mark
from packager.detect.base import Batch, Detector
from packager.findings import Finding, finding

_MARK = re.compile(re.escape(credentialed_mark("")[:-1].encode()) + rb"([\w.-]+)\]")


class CredentialedDetector(Detector):
    def text(self, batch: Batch) -> Iterator[Finding]:
        for found in _MARK.finditer(batch.data):
            if spot := batch.spot(found.start()):
                (text, within), asset = spot, found[1].decode()
                message = f"This is from the bundle for readers who hold the agreement of `{asset}`."
                item = finding("restricted.credentialed", text.path, message, location=text.place(within), match=asset)
                yield replace(item, firm=True)
