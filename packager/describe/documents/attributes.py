"""The bundle's .gitattributes."""

import re
from collections.abc import Iterable

from packager.core.hashing import FileEntry


def git_attributes(files: Iterable[FileEntry], large_file_bytes: int | None) -> bytes:
    lines = ["# The checksums hold only while git leaves line endings alone.", "* -text"]
    for entry in files:
        if large_file_bytes is not None and entry.size > large_file_bytes:
            pattern = re.sub(r"[\[\]]", r"\\\g<0>", entry.path).replace(" ", "[[:space:]]")
            lines.append(f"/{pattern} filter=lfs diff=lfs merge=lfs -text")
    return "".join(f"{line}\n" for line in lines).encode()
