"""The paths that a bundle's generated files take."""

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
