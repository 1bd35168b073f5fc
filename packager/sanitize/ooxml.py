"""The parts of Word, Excel and PowerPoint files."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote
from zipfile import ZipFile

from packager.sanitize.job import TREE_BYTES, Job
from packager.sanitize.markup import ANONYMOUS, Element, Markup

_DROPPED_PART = re.compile(r"(?i)(.*/)?printerSettings/.*|docProps/thumbnail\.\w+|docMetadata/LabelInfo\.xml")
_NO_DATE = "1980-01-01T00:00:00Z"


def _empty(part: Markup) -> None:
    part.remove(part.root)


def _application(part: Markup) -> None:
    private = (
        "Company",
        "Manager",
        "Template",
        "HyperlinkBase",
        "HLinks",
        "TotalTime",
        "TitlesOfParts",
        "HeadingPairs",
    )
    part.remove(element for element in part.all(*(f"{{*}}{name}" for name in private)) if element.text or len(element))


def _library_columns(part: Markup) -> None:
    for element in part.all("documentManagement"):
        part.remove(element)


def _word(part: Markup) -> None:
    stamped = [element for element in part.all() if any(str(key).endswith("}author") for key in element.attrib)]
    part.set_attributes(stamped, {"author": ANONYMOUS, "initials": None, "date": None, "dateUtc": None})
    part.set_attributes(part.all("{*}commentExtensible"), {"dateUtc": None})


def _workbook(part: Markup) -> None:
    for path in part.all("{*}absPath"):
        part.remove([next(path.iterancestors("{*}AlternateContent"), path)])
    part.remove(part.all("{*}revisionPtr"))
    part.set_attributes(part.all("{*}fileSharing"), {"userName": ANONYMOUS})


def _sheet_notes(part: Markup) -> None:
    # An author of the form `tc={...}` links a note to its thread.
    authors = [author for author in part.all("{*}author") if author.text and not author.text.startswith("tc=")]
    labels = {f"{author.text}:" for author in authors}
    # Excel opens each note with a run of its own that repeats the author.
    openings = (comment.find("{*}text/{*}r/{*}t") for comment in part.all("{*}comment"))
    part.set_text((run for run in openings if run is not None and run.text in labels), f"{ANONYMOUS}:")
    part.set_text(authors, ANONYMOUS)


def _accounts(part: Markup) -> None:
    people = part.all("{*}person", "{*}cmAuthor", "{*}author", "{*}chgData", "{*}userInfo")
    part.set_attributes(people, {"name": ANONYMOUS, "displayName": ANONYMOUS, "userId": ANONYMOUS, "initials": ""})
    part.set_attributes(people, {"providerId": "None", "dt": None, "dateTime": _NO_DATE})
    part.remove(next(presence.iterancestors("{*}extLst"), presence) for presence in part.all("{*}presenceInfo"))


def _stamps(part: Markup) -> None:
    stamped = part.all("{*}threadedComment", "{*}cm", "{*}reply", "{*}header", "{*}pivotCacheDefinition")
    part.set_attributes(stamped, {"dT": None, "dt": None, "created": _NO_DATE, "dateTime": _NO_DATE})
    part.set_attributes(stamped, {"userName": ANONYMOUS, "refreshedBy": None})
    part.set_attributes(part.all("{*}rcmt"), {"author": ANONYMOUS})


_PROPERTIES, _AUTHORS = "removed document properties", "removed comment and revision authors"
_EDITS: tuple[tuple[str, Callable[[Markup], None], str], ...] = (
    (r"docProps/(core|custom)\d*\.xml|.*\.psmdcp", _empty, _PROPERTIES),
    (r"docProps/app\.xml", _application, _PROPERTIES),
    (r"customXml/item\d+\.xml", _library_columns, _PROPERTIES),
    (r"word/(glossary/)?people\.xml", _empty, _AUTHORS),
    (r"word/(glossary/)?[^/]+\.xml", _word, _AUTHORS),
    (r"xl/workbook\.xml", _workbook, "removed the workbook's folder and owner"),
    (r"xl/comments[^.]*\.xml", _sheet_notes, _AUTHORS),
    (
        r"xl/(persons/[^/]+|revisions/userNames)\.xml|ppt/(commentAuthors|authors|changesInfos/[^/]+)\.xml",
        _accounts,
        _AUTHORS,
    ),
    (
        r"(xl/(threadedComments|revisions)/|xl/pivotCache/pivotCacheDefinition|ppt/comments/)[^/]+\.xml",
        _stamps,
        _AUTHORS,
    ),
)


class Ooxml:
    def __init__(self, archive: ZipFile) -> None:
        sizes = {info.filename: info.file_size for info in archive.infolist()}
        self._dropped = set(filter(_DROPPED_PART.fullmatch, sizes))
        links = [
            (name, link)
            for name, size in sizes.items()
            if name.endswith(".rels") and 0 < size <= TREE_BYTES
            for link in Markup(archive.read(name)).all("{*}Relationship")
        ]
        # A part too large to edit must not be left pointing at nothing.
        self._dropped -= {_target(name, link) for name, link in links if sizes.get(_owner(name), 0) > TREE_BYTES}
        self._cut_links = {_owner(name) for name, link in links if self._cuts(name, link)}
        """The parts that lose a relationship."""

    def dropped(self, name: str) -> str:
        return "removed printer settings, thumbnail and labels" if name in self._dropped else ""

    def _cuts(self, relationships: str, link: Element) -> bool:
        return link.get("Type", "").endswith("/attachedTemplate") or _target(relationships, link) in self._dropped

    def edits(self, name: str) -> bool:
        return name.endswith((".rels", "[Content_Types].xml")) or name in self._cut_links or _edit_for(name) is not None

    def edit(self, name: str, data: bytes, job: Job) -> bytes:
        part = Markup(data)
        if edit := _edit_for(name):
            edit[0](part)
            if part.edits:
                job.note(edit[1])
        before = part.edits
        if name.endswith(".rels"):
            part.remove(link for link in part.root if self._cuts(name, link))
        elif name == "[Content_Types].xml":
            part.remove(entry for entry in part.root if entry.get("PartName", "").lstrip("/") in self._dropped)
        elif name in self._cut_links:
            part.remove(part.all("{*}attachedTemplate", "{*}printerSettings"))
            part.set_attributes(part.all("{*}pageSetup"), {"id": None})
        if part.edits > before:
            job.note("removed links to the template and to dropped parts")
        return part.to_bytes()


def _edit_for(name: str) -> tuple[Callable[[Markup], None], str] | None:
    return next(((edit, what) for pattern, edit, what in _EDITS if re.fullmatch(pattern, name, re.IGNORECASE)), None)


def _owner(relationships: str) -> str:
    """`word/_rels/settings.xml.rels` belongs to `word/settings.xml`."""
    folder, _, name = relationships.rpartition("_rels/")
    return folder + name.removesuffix(".rels")


def _target(relationships: str, link: Element) -> str:
    folder = "/" + posixpath.dirname(_owner(relationships))
    return posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", ""))))[1:]
