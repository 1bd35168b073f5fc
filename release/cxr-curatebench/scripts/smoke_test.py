#!/usr/bin/env python3
"""Checks that this bundle is whole: every file is as it was sealed, and the metadata agrees with the files.

Run it with no arguments, from any folder. It needs Python 3.9 or later and nothing else, and it writes nothing.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(os.path.abspath(__file__)).parent.parent  # noqa: PTH100 (a download cache links each file elsewhere)
ADDED_BY_DOWNLOADS = re.compile(r"^(\.git|\.cache)(/|$)|(^|/)__pycache__/|(^|/)\.DS_Store$")
EDITED_BY_HOSTS = ".gitattributes"
KEPT_BY_KAGGLE = "dataset-metadata.json"  # its client reads this file and does not upload it


def nfc(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def present_files() -> Iterator[tuple[str, Path]]:
    for folder, subfolders, names in os.walk(ROOT):
        links = [name for name in subfolders if Path(folder, name).is_symlink()]
        for name in names + links:
            file = Path(folder, name)
            yield nfc(file.relative_to(ROOT).as_posix()), file


def sha256(file: Path, *, as_lf: bool = False) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            if as_lf:
                block = (block + stream.readline()).replace(b"\r\n", b"\n")
            digest.update(block)
    return digest.hexdigest()


def checksum_list() -> dict[str, str]:
    lines = (ROOT / "SHA256SUMS.txt").read_bytes().decode().replace("\r\n", "\n").split("\n")
    return {nfc(line[66:]): line[:64] for line in lines if line}


def file_problems(sealed: dict[str, str]) -> Iterator[str]:
    seen = set()
    for path, file in sorted(present_files()):
        if path in seen or path not in sealed:
            if path != "SHA256SUMS.txt" and not ADDED_BY_DOWNLOADS.search(path):
                yield f"not in the manifest: {path!a}"
        elif not file.is_file():
            yield f"not a file: {path!a}"
        elif path != EDITED_BY_HOSTS and sha256(file) != sealed[path]:
            converted = sha256(file, as_lf=True) == sealed[path]
            yield f"changed{' (only its line endings were converted)' if converted else ''}: {path!a}"
        seen.add(path)
    for path in sorted(sealed.keys() - seen - {KEPT_BY_KAGGLE}):
        yield f"missing: {path!a}"


def croissant_problems(sealed: dict[str, str]) -> Iterator[str]:
    for entry in json.loads((ROOT / "croissant.json").read_bytes()).get("distribution", []):
        address = nfc(entry.get("contentUrl", ""))
        if "sha256" in entry and "://" not in address and sealed.get(address) != entry["sha256"]:
            yield f"croissant.json and the manifest disagree about {address!a}"


def main() -> int:
    try:
        manifest = json.loads((ROOT / "MANIFEST.json").read_bytes())
        sealed = {nfc(entry["path"]): entry["sha256"] for entry in manifest["files"]}
        summed = checksum_list()
        sealed["MANIFEST.json"] = summed.get("MANIFEST.json", "")
        disputed = sorted({path for path, _ in sealed.items() ^ summed.items()} - {EDITED_BY_HOSTS})
        problems = [f"SHA256SUMS.txt and the manifest disagree about {path!a}" for path in disputed]
        problems += file_problems(sealed)
        problems += croissant_problems(sealed)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        problems = [f"the bundle's own records cannot be read: {error!a}"]
    for problem in problems:
        print(f"FAIL {problem}")
    if not problems:
        print("OK: every file is as it was sealed, and croissant.json agrees with them.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
