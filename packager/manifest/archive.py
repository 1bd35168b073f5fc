"""A zip whose bytes depend on its files' paths and contents alone."""

import shutil
import stat
import zipfile
from collections.abc import Iterable
from pathlib import Path

from packager.core.listing import Listed

_NO_TIME = (1980, 1, 1, 0, 0, 0)
_UNIX = 3
_COMPRESSED = (".gz", ".zip", ".xz", ".zst", ".bz2", ".7z", ".png", ".jpg", ".jpeg", ".webp", ".mp3", ".mp4")


def write_zip(target: Path, files: Iterable[Listed]) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for entry in sorted(files, key=lambda entry: entry.path):
            member = zipfile.ZipInfo(entry.path, _NO_TIME)
            member.create_system = _UNIX
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            member.file_size = entry.size  # Decides whether the member needs Zip64.
            if not entry.path.lower().endswith(_COMPRESSED):
                member.compress_type = zipfile.ZIP_DEFLATED
            with Path(entry.file).open("rb") as source, archive.open(member, "w") as packed:
                shutil.copyfileobj(source, packed, 1 << 20)
