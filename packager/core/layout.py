"""The paths that a bundle's generated files take."""

import re
from pathlib import Path

CARD = "README.md"
REVIEW_GUIDE = "README_REVIEW.md"
CHECKLIST = "UPLOAD_CHECKLIST.md"
LICENSE = "LICENSE"
GIT_ATTRIBUTES = ".gitattributes"
CROISSANT = "croissant.json"
ASSET_REGISTRY = "metadata/restricted_asset_registry.json"
RAI_METADATA = "metadata/rai_metadata.json"
SMOKE_TEST = "scripts/smoke_test.py"
IDENTITY_SCRIPT = "scripts/scan_identity.py"
MANIFEST = "MANIFEST.json"
SAMPLE_METHOD = "metadata/sample.json"
CHECKSUMS = "SHA256SUMS.txt"
LOADER_CARD = ".huggingface.yaml"
"""Where `datasets` finds the front matter of a card that has to start with something else."""

GENERATED = (
    CARD, REVIEW_GUIDE, CHECKLIST, LICENSE, GIT_ATTRIBUTES, CROISSANT, ASSET_REGISTRY, RAI_METADATA,
    SMOKE_TEST, IDENTITY_SCRIPT, MANIFEST, CHECKSUMS,
)  # fmt: skip

USERS_OWN = (CARD, LICENSE)
"""The payload may bring these, in place of ours."""

VIEWS = "views/"
VIEW_ENDING = ".view.parquet"


def view_path(source: str, name: str) -> str:
    """Where a table's rows stand again, in a form that loaders read."""
    return f"{VIEWS}{source}/{name}{VIEW_ENDING}"


def source_of_view(path: str) -> str:
    """The file whose rows a view repeats; empty for any other path."""
    is_view = path.startswith(VIEWS) and path.endswith(VIEW_ENDING)
    return path.removeprefix(VIEWS).rpartition("/")[0] if is_view else ""


def credentialed_mark(asset_id: str) -> str:
    """It ends the first line of a credentialed bundle's card."""
    return "[" + ":".join(("packager", "credentialed", asset_id)) + "]"


def credentialed_asset(bundle: Path) -> str:
    """The asset that the first line of its card names; empty for a public bundle."""
    if not (bundle / CARD).is_file():
        return ""
    with (bundle / CARD).open(encoding="utf-8", errors="replace") as card:
        found = re.search(re.escape(credentialed_mark("")[:-1]) + r"([\w.-]+)\]$", card.readline(1 << 16))
    return found[1] if found else ""
