"""What a result depends on beside its inputs: our own code and data, Python, and every installed library."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from packager.core.hashing import digest, file_digest
from packager.core.listing import Node, listing
from packager.core.templating import template_folder


@cache
def code_version() -> str:
    return version_of([Path(__file__).parents[2], template_folder()], sys.path)


def version_of(own: list[Path], library_folders: list[str]) -> str:
    entries = (entry for root in own for entry in listing(root, skip=lambda folder: folder.endswith("__pycache__/")))
    files = [(entry.path, file_digest(entry.file)) for entry in entries if entry.node is not Node.EMPTY_FOLDER]
    return digest([ascii((sys.version, sys.platform, _libraries(library_folders), files)).encode()])


def _libraries(folders: list[str]) -> list[str]:
    """An installer names each library's record after the library and its version."""
    names = set()
    for folder in folders:
        with suppress(OSError):
            names |= {name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))}  # noqa: PTH208
    return sorted(names)
