"""The evaluator's version, and the scripts that were released under each.

The version stands for what the evaluator computes, and golden vectors hold it. The scripts' bytes may change under it.
Today's scripts compute what each earlier version did, given that version's defaults.
"""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from packager.benchmark.scripts import SCRIPTS
from packager.core.hashing import digest
from packager.core.templating import reviewer_script

VERSION = 2
RELEASES = Path(__file__).with_name("releases.json")
"""Append only: bundles and locks that name an entry's scripts are in use."""

Hashes = Mapping[str, str]
"""Each script's SHA-256, by its path in a bundle."""


class Release(msgspec.Struct, frozen=True):
    version: int
    scripts: dict[str, str]


def releases() -> list[Release]:
    return msgspec.json.decode(RELEASES.read_bytes(), type=list[Release])


def own_hashes() -> dict[str, str]:
    return {f"scripts/{name}": digest([reviewer_script(name)]) for name in SCRIPTS}


def version_of(scripts: Hashes) -> int | None:
    """The version under which these scripts were released together."""
    return next((entry.version for entry in releases() if scripts and scripts.items() <= entry.scripts.items()), None)


def closest_hashes(found: Hashes, oldest: int) -> Hashes:
    """Of the sets of scripts since a version, the one that most of `found` belong to. Only the others are blamed."""
    known = [own_hashes(), *(entry.scripts for entry in releases() if entry.version >= oldest)]
    return max(known, key=lambda scripts: len(scripts.items() & found.items()))
