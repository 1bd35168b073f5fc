"""Asks the gate's own matcher what a text gives away, and replaces that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packager.anonymize.addresses import address_edit, link_edits
from packager.anonymize.blocks import citation_edits, thanks_edits
from packager.anonymize.content import Content, content_of
from packager.anonymize.edits import Edit, applied
from packager.anonymize.placeholders import placeholders_of
from packager.anonymize.references import reference_edits
from packager.anonymize.words import GENERIC, coauthor_edits, declared_edits, means_an_author
from packager.catalog.rules import Severity, rule_table
from packager.core.patterns import matches
from packager.detect.base import Batch
from packager.detect.identity.detector import finding_of, search_for
from packager.detect.identity.search import Hit
from packager.formats.pieces import Kind, Text
from packager.registry.identity import Identity
from packager.registry.project import Project
from packager.registry.waiver import Waiver
from packager.waivers import covers

_PASSES = 4
"""One replacement can bring the next to light: a second folder of a path, or a second name of a list."""
_PACKED = ("base64", "hex", "wide", "utf-16", "utf-32", "ISO 2022")
"""Plain letters in the middle of these would destroy them, so their hits are left to the gate."""
_NAME = Content(Kind.NAME, is_data=False)


@dataclass(frozen=True)
class Anonymizer:
    identity: Identity
    waivers: tuple[Waiver, ...] = ()
    """What the authors accept, such as a citation of their earlier work, stays."""
    tables: tuple[str, ...] = ()
    """Patterns of the files that the registries call data."""

    def content(self, name: str, head: bytes, size: int) -> Content:
        return content_of(name, head, size, self.tables)

    def is_asked(self, names: Sequence[str]) -> bool:
        """Whether the rows of the file with these names may be changed."""
        return any(matches(pattern, name) for pattern in self.identity.anonymize_rows for name in names)

    def text(self, data: bytes, path: str, content: Content) -> bytes:
        for _ in range(_PASSES):
            before, data = data, applied(data, self._edits(data, path, content))
            if data == before:
                break
        return data

    def paths(self, paths: Sequence[str]) -> dict[str, str]:
        """The new name of each path that needs one."""
        texts = [Text(path.encode(errors="surrogateescape"), Kind.NAME, path=path) for path in paths]
        hits = search_for(self.identity).hits(Batch(texts)) if texts else []
        renamed = {path: self.path(path) for path in dict.fromkeys(hit.seen.text.path for hit in hits)}
        return {old: new for old, new in renamed.items() if new != old}

    def path(self, path: str) -> str:
        return self.text(path.encode(errors="surrogateescape"), path, _NAME).decode(errors="surrogateescape")

    def _edits(self, data: bytes, path: str, content: Content) -> Iterator[Edit]:
        seen = self._hits(data, path, content.kind)
        hits = [hit for hit in seen if _is_replaced(hit, content)]
        if content.is_document:
            yield from thanks_edits(data)
        if not seen:
            return
        if content.kind is Kind.PROSE and not content.is_data:
            comment = b"% " if path.endswith((".bib", ".tex")) else b""
            # Where the works are declared, an entry that names none of them is a third party's, whoever asks for it.
            pleas = [hit for hit in seen if hit.rule == "identity.own_citation" and not self.identity.works]
            yield from citation_edits(data, [*hits, *pleas], is_document=content.is_document, comment=comment)
            yield from link_edits(data, hits, depth=path.count("/"))
            yield from reference_edits(data, hits)
            yield from coauthor_edits(data, hits)
        for hit in hits:
            in_cell = content.is_delimited
            if content.kind is not Kind.NAME and (address := address_edit(data, hit, in_cell=in_cell)):
                yield address
            elif hit.term:
                yield from declared_edits(data, hit, placeholders_of(self.identity), in_cell=in_cell)
            elif content.kind is not Kind.NAME or hit.rule != "identity.local_path":
                yield from GENERIC[hit.rule](data, hit)

    def _hits(self, data: bytes, path: str, kind: Kind) -> list[Hit]:
        batch = Batch([Text(data, kind, path=path)])
        hits = (hit for hit in search_for(self.identity).hits(batch) if not any(how in hit.how for how in _PACKED))
        return [
            hit
            for hit in hits
            if not any(covers(waiver, finding_of(batch, hit)) for waiver in self.waivers if waiver.rule == hit.rule)
        ]


def _is_replaced(hit: Hit, content: Content) -> bool:
    if not hit.term:
        return hit.rule in GENERIC
    return rule_table()[hit.rule].severity is Severity.ERROR or (not content.is_data and means_an_author(hit))


def anonymizer_for(project: Project) -> Anonymizer:
    patterns = [
        *(table.files for table in project.release.tables),
        *(file_set.files for file_set in project.release.file_sets),
        *(rule.files for asset in project.assets for _, rule in asset.rules()),
    ]
    tables = tuple(pattern for group in patterns for pattern in group)
    return Anonymizer(project.identity, (*project.policy.waivers, *project.identity.waivers), tables)
