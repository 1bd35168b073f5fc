"""Zip archives and the documents built on them. Members keep their order, names, modes and compressed bytes."""

import io
import re
import struct
from collections import deque
from itertools import chain
from typing import Protocol
from zipfile import ZipFile, ZipInfo

from packager.core.archives import ENCRYPTED_FLAG, is_zipped_link, zipped_blocks
from packager.sanitize.job import TREE_BYTES, Job, Stream, Unrepairable, blocks, exactly, size_of
from packager.sanitize.litter import REMOVED_LITTER, is_litter
from packager.sanitize.registry import HEAD_BYTES
from packager.sanitize.zip_writer import NO_TIME, UNICODE_NAME_FIELD, ZIP64_FIELD, ZipWriter, extra_fields

# A member of this name shows that the archive is mapped into memory, checksummed or signed.
_SEALED = re.compile(
    r"([^/]+/)?(byteorder|\.data/version|archive_format|bagit\.txt|AndroidManifest\.xml|[^/]+\.usd[ac]?)"
    r"|[^/]+\.dist-info/RECORD|META-INF/([^/]+\.SF|\w*signatures\.xml)|_xmlsignatures/.+"
)
# A member of this name shows that a program, not a person, reads the other members.
_PROGRAM_FORMAT = re.compile(r"mimetype|META-INF/MANIFEST\.MF|model\.weights\.h5|\.zarray|\.zgroup|zarr\.json")
_DESCRIPTOR_BYTES = 24


class Document(Protocol):
    def dropped(self, name: str) -> str:
        """The repair that dropping this part is; empty if it stays."""

    def edits(self, name: str) -> bool: ...

    def edit(self, name: str, data: bytes, job: Job) -> bytes: ...


def repair_zip(source: Stream, target: Stream, job: Job) -> None:
    with ZipFile(source) as archive:
        members, names = archive.infolist(), set(archive.namelist())
        if _is_sealed(names) or any(info.flag_bits & ENCRYPTED_FLAG for info in members):
            raise Unrepairable
        job.budget.spend(sum(info.file_size for info in members))
        starts = _data_starts(source, archive)
        document, writer = _document(archive), ZipWriter(target)
        replacing = document is None and not any(map(_PROGRAM_FORMAT.fullmatch, names))
        for info in members:
            if what := _dropped(archive, info, document):
                job.note(what)
            elif (content := _repaired(archive, info, document, job, replacing=replacing)) is None:
                source.seek(starts[info.header_offset])
                writer.copy(info, blocks(source, info.compress_size))
            else:
                with content, job.spool() as scratch:
                    writer.write(info, content, scratch)
        writer.finish()
        if archive.comment or any(map(_is_stamped, members)):
            job.note("removed archive owners, times and comments")


def _is_sealed(names: set[str]) -> bool:
    # Anyone may call a file data.pkl; a checkpoint has its version beside it.
    checkpoint = any(
        name.endswith("/data.pkl") and name.removesuffix("data.pkl") + "version" in names for name in names
    )
    return checkpoint or any(map(_SEALED.fullmatch, names))


def _is_stamped(info: ZipInfo) -> bool:
    private_fields = extra_fields(info).keys() - {ZIP64_FIELD, UNICODE_NAME_FIELD}
    return info.date_time != NO_TIME or bool(info.comment or private_fields)


def _data_starts(source: Stream, archive: ZipFile) -> dict[int, int]:
    """Where each member's bytes begin. The members must fill the file, since whatever else it held would be lost."""
    starts, end = {}, -_DESCRIPTOR_BYTES
    for info in sorted(archive.infolist(), key=lambda info: info.header_offset):
        if not 0 <= info.header_offset - end <= _DESCRIPTOR_BYTES:
            raise Unrepairable
        source.seek(info.header_offset)
        starts[info.header_offset] = info.header_offset + 30 + sum(struct.unpack("<26xHH", exactly(source, 30)))
        end = starts[info.header_offset] + info.compress_size
    source.seek(size_of(source) - len(archive.comment) - 22)
    if source.read(4) != b"PK\x05\x06" or not 0 <= archive.start_dir - end <= _DESCRIPTOR_BYTES:
        raise Unrepairable
    return starts


def _document(archive: ZipFile) -> Document | None:
    names = archive.namelist()
    if "[Content_Types].xml" in names:
        from packager.sanitize.ooxml import Ooxml

        return Ooxml(archive)
    if "META-INF/manifest.xml" in names and "content.xml" in names:
        from packager.sanitize.odf import Odf

        return Odf()
    return None


def _dropped(archive: ZipFile, info: ZipInfo, document: Document | None) -> str:
    what = document.dropped(info.filename) if document else ""
    if not what and not info.filename.rpartition("/")[2].startswith("."):
        return ""
    content = zipped_blocks(archive, info)
    head = next(content, b"")[:HEAD_BYTES]
    deque(content, maxlen=0)
    return what or (REMOVED_LITTER if is_litter(info.filename, head) else "")


def _repaired(
    archive: ZipFile, info: ZipInfo, document: Document | None, job: Job, *, replacing: bool
) -> Stream | None:
    """The member's new content, or None if it stays."""
    inner = job.member(info.filename, replacing=replacing)
    content = zipped_blocks(archive, info)
    if document and document.edits(info.filename) and 0 < info.file_size <= TREE_BYTES:
        data = b"".join(content)
        edited = document.edit(info.filename, data, job)
        return None if edited == data else io.BytesIO(edited)
    first = next(content, b"")
    if is_zipped_link(info) or not first or not inner.wants(first[:HEAD_BYTES]):
        deque(content, maxlen=0)
        return None
    with job.spool() as spooled:
        for block in chain([first], content):
            spooled.write(block)
        return job.adopt(inner, spooled)
