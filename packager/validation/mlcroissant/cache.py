"""mlcroissant's cache of unpacked archives, which it never renews."""

import filecmp
import os
from pathlib import Path

from packager.core.hashing import digest
from packager.validation.folders import Folder


def stale_members(url: str, unpacked: Path) -> list[str]:
    """The members that differ from what the user's own mlcroissant cache holds for this `contentUrl`."""
    cache = Path(os.path.expanduser(os.environ.get("CROISSANT_CACHE", "~/.cache/croissant")))  # noqa: PTH111
    kept = cache / "extract" / digest([url.encode(errors="replace")])
    if not os.path.isdir(kept):  # noqa: PTH112
        return []
    _, changed, absent = filecmp.cmpfiles(kept, unpacked, Folder(unpacked).names, shallow=False)
    return sorted(changed + absent)
