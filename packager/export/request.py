"""What an export is asked for. The command line reads this at start-up, so it stays light."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from packager.hosts import UPLOAD_HOSTS

SAMPLE_ROWS = 1000
SAMPLE_FILES = 50

TARGETS = ("zip", "openreview", *UPLOAD_HOSTS, "sample", "physionet")
if TYPE_CHECKING:
    Target = str
    UploadHost = str
else:
    Target, UploadHost = Literal[TARGETS], Literal[UPLOAD_HOSTS]


@dataclass(frozen=True)
class Request:
    target: Target
    out: Path
    any_size: bool = False
    base_url: str = ""
    account: str = ""
    contact: str = ""
    rows: int = SAMPLE_ROWS
    files: int = SAMPLE_FILES
    seed: int = 0
    stratify: str = ""
    is_upload: bool = False
    """We send it ourselves, so there are no commands to print and nobody fills in a placeholder."""


TARGETS_OF_OPTION = {
    "any_size": ("zip",),
    "base_url": ("openreview",),
    "account": UPLOAD_HOSTS,
    "contact": UPLOAD_HOSTS,
    "rows": ("sample",),
    "files": ("sample",),
    "seed": ("sample",),
    "stratify": ("sample",),
}
