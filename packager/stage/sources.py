"""Reads source files, and notices those that cannot be read or do not hold still."""

import errno
import os
import stat
from collections.abc import Callable
from itertools import takewhile

from packager.core.hashing import blocks_of, copying, digest
from packager.findings import Finding, finding
from packager.plan.types import PlannedFile

Stamp = tuple[int, int, int, int]
_CHUNK_BYTES = 1 << 20


class SourceChanged(Exception):
    pass


def stamp(entry: PlannedFile) -> Stamp:
    """Changes when the file does. Raises if the file is no longer what the plan saw."""
    status = os.stat(entry.file)  # noqa: PTH116  (a Path costs more than the call)
    if status.st_size != entry.size or not stat.S_ISREG(status.st_mode):
        raise SourceChanged
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def read_still(entry: PlannedFile, before: Stamp, consume: Callable[[bytes], object]) -> str:
    """Pass the file's bytes on, and give their SHA-256. Raises unless the file is at the end as it was `before`."""
    with open(entry.file, "rb", buffering=0) as stream:  # noqa: PTH123
        chunks = blocks_of(stream, min(_CHUNK_BYTES, entry.size + 1))
        # A file that keeps growing is not followed.
        sha256 = digest(copying(takewhile(lambda _: stream.tell() <= entry.size, chunks), consume))
        if stream.tell() != entry.size or stamp(entry) != before:
            raise SourceChanged
    return sha256


def source_finding(entry: PlannedFile, fault: OSError | SourceChanged) -> Finding:
    """A fault of the destination, such as a full disk, is raised again."""
    if isinstance(fault, SourceChanged):
        return finding("policy.source_changed", entry.path, "The file changed during the build.")
    is_source = fault.filename is not None and os.path.normpath(fault.filename) == os.path.normpath(entry.file)
    if not is_source and not (fault.filename is None and fault.errno in (errno.EIO, errno.ESTALE)):
        raise fault
    if isinstance(fault, FileNotFoundError):
        return finding("policy.source_changed", entry.path, "The file was removed during the build.")
    return finding("policy.unreadable_source", entry.path, f"The file cannot be read: {fault.strerror}.")
