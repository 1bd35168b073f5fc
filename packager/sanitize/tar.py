"""Tar archives. Members keep their order, names, modes and links."""

import tarfile

from packager.core.archives import open_tar, tar_members
from packager.sanitize.job import Job, Stream, Unrepairable, blocks, copy, size_of
from packager.sanitize.litter import REMOVED_LITTER, is_litter
from packager.sanitize.registry import HEAD_BYTES

# 1980-01-01, as in a zip. GNU tar warns of a time of zero.
_NO_TIME = 315532800
_NEEDED_HEADERS = {"path", "linkpath", "size", "hdrcharset"}
# A member of this name shows that the others are checksummed: a bag, or a container image.
_SEALING = ("bagit.txt", "oci-layout", "layer.tar")


def repair_tar(source: Stream, target: Stream, job: Job) -> None:
    with open_tar(source) as archive:
        stamped = False
        for info in tar_members(archive):
            if info.issparse() or info.type not in tarfile.SUPPORTED_TYPES or info.name.rpartition("/")[2] in _SEALING:
                raise Unrepairable
            stamped = stamped or _is_stamped(info)
            _write_member(source, target, info, job)
        # `tarfile` takes a damaged header for the end of the archive.
        source.seek(archive.offset)
        rest = size_of(source) - archive.offset
        if rest < tarfile.BLOCKSIZE or any(block.strip(b"\0") for block in blocks(source, rest)):
            raise Unrepairable
    target.write(bytes(2 * tarfile.BLOCKSIZE))
    target.write(bytes(-target.tell() % tarfile.RECORDSIZE))
    if stamped:
        job.note("removed archive owners and times")


def _is_stamped(info: tarfile.TarInfo) -> bool:
    owned = info.uid or info.gid or {info.uname, info.gname} - {"", "root"}
    return bool(owned or info.mtime not in (0, _NO_TIME) or info.pax_headers.keys() - _NEEDED_HEADERS)


def _write_member(source: Stream, target: Stream, info: tarfile.TarInfo, job: Job) -> None:
    size, inner = info.size if info.isreg() else 0, job.member(info.name)
    source.seek(info.offset_data)
    head = source.read(min(size, HEAD_BYTES))
    source.seek(info.offset_data)
    if is_litter(info.name, head):
        job.note(REMOVED_LITTER)
    elif not head or not inner.wants(head):
        _write(target, info, source, size)
    else:
        with job.spool() as content:
            copy(source, content, size)
            with job.adopt(inner, content) or content as latest:
                latest.seek(0)
                _write(target, info, latest, size_of(latest))


def _write(target: Stream, info: tarfile.TarInfo, content: Stream, size: int) -> None:
    bare = tarfile.TarInfo(info.name)
    bare.type, bare.mode, bare.linkname, bare.size, bare.mtime = info.type, info.mode, info.linkname, size, _NO_TIME
    bare.devmajor, bare.devminor = info.devmajor, info.devminor
    target.write(bare.tobuf(tarfile.PAX_FORMAT, "utf-8"))
    copy(content, target, size)
    target.write(bytes(-size % tarfile.BLOCKSIZE))
