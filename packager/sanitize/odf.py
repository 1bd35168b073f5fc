"""The parts of OpenDocument files, and their flat, one-file form."""

import re

from packager.sanitize.job import Job, Stream, Unrepairable, whole
from packager.sanitize.markup import ANONYMOUS, Markup, attribute

_PART = re.compile(r"(.*/)?(meta|content|styles|settings|manifest)\.xml")
_THUMBNAILS = "Thumbnails/"
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_KEPT_PROPERTIES = ("}generator", "}document-statistic", "}language")
_PRIVATE_SETTINGS = re.compile(r"Printer(Name|Setup)|PrintFaxName|CurrentDatabase\w+|\w+TableURL")


class Odf:
    def dropped(self, name: str) -> str:
        return "removed the thumbnail" if name.startswith(_THUMBNAILS) else ""

    def edits(self, name: str) -> bool:
        return _PART.fullmatch(name) is not None

    def edit(self, name: str, data: bytes, job: Job) -> bytes:
        part = Markup(data)
        if part.all("{*}encryption-data"):
            raise Unrepairable
        for properties in part.all("{urn:oasis:names:tc:opendocument:xmlns:office:1.0}meta"):
            part.remove(entry for entry in properties if not str(entry.tag).endswith(_KEPT_PROPERTIES))
        part.remove(
            item
            for item in part.all("{*}config-item")
            if item.text and _PRIVATE_SETTINGS.fullmatch(attribute(item, "name"))
        )
        part.remove(entry for entry in part.all("{*}file-entry") if self.dropped(attribute(entry, "full-path")))
        if before := part.edits:
            job.note("removed document properties and printer settings")
        for stamp in part.all("{*}annotation", "{*}change-info"):
            part.set_text(stamp.findall(_DUBLIN_CORE + "creator"), ANONYMOUS)
            part.set_text(stamp.findall(_DUBLIN_CORE + "date"), "1980-01-01T00:00:00")
            part.remove(stamp.iterchildren("{*}creator-initials", "{*}sender-initials", "{*}date-string"))
        if part.edits > before:
            job.note("removed comment and revision authors")
        return part.to_bytes()


def repair_flat_odf(source: Stream, target: Stream, job: Job) -> None:
    target.write(Odf().edit(job.name, whole(source), job))
