"""All that we know of one host."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from packager.hosts.upload import Form, Upload


@dataclass(frozen=True)
class Limit:
    most: int
    hard: bool = False
    """The host's own text or client says that it refuses more. Any other limit only warns."""
    remedy: str = ""


@dataclass(frozen=True)
class NameRule:
    pattern: str
    """Searched for in each path."""
    effect: str
    hard: bool = False


@dataclass(frozen=True)
class Downloads:
    base: str = ""
    """Each file is at this address plus its path."""
    repository: str = ""
    """A git repository with the bundle at its root, which mlcroissant can clone in order to list files."""
    archive: str = ""
    """The bundle is in this zip, and nowhere else."""
    assumed: bool = False
    """We know nothing of the host, and nobody said that files download from here."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Each path's own address, in place of a `base`."""

    def of(self, path: str) -> str:
        return self.files.get(path) or f"{self.base}/{quote(path)}"


@dataclass(frozen=True)
class Host:
    name: str
    checked: str
    """When these facts were last compared with the links."""
    links: tuple[str, ...] = ()
    page: str = ""
    """Matches the address of a dataset there. It may capture the `account` and the `name`."""

    # What it takes. Each kind of limit lists its highest first.
    large_file_bytes: int | None = None
    """A larger file needs a large-file rule in .gitattributes."""
    total_bytes: tuple[Limit, ...] = ()
    file_bytes: tuple[Limit, ...] = ()
    files: tuple[Limit, ...] = ()
    top_level_files: tuple[Limit, ...] = ()
    folder_entries: tuple[Limit, ...] = ()
    names: tuple[NameRule, ...] = ()
    licenses: Mapping[str, str] = field(default_factory=dict)
    """The host's name for a licence, by SPDX id."""

    # How a bundle goes up.
    form: Callable[[Upload], Form] | None = None
    """Gives its metadata and commands. A host with a form is a target of `export`."""
    metadata_file: str = ""
    takes_zips: bool = False
    zip_files: int | None = None
    zip_bytes: int | None = None
    """The most that one zip may hold, where the host unpacks it."""
    account_steps: tuple[str, ...] = ()
    upload_steps: tuple[str, ...] = ()
    client: str = ""
    """`module:name` of the `Client` with which `upload` and `audit` talk to it."""
    has_one_site: bool = False
    edits_attributes: bool = False
    """It adds lines to .gitattributes, which `sha256sum` would then report."""

    # What a reviewer gets.
    downloads: Callable[[re.Match[str], str], Downloads | None] = lambda page, archive_name: None
    """From a match of `page` and the name of the bundle's zip, where files download directly."""
    serves_by_id: bool = False
    """A file's address is known only once it is there."""
    keeps_metadata: bool = False
    """A download lacks the `metadata_file`."""
    shows_account: bool = False
    shows_contact: bool = False
    shows_configs: bool = False
    """Its viewer loads the card's configs."""
    for_reviewers: str = ""
    """What it does to the download, for the reviewer's guide."""
    download_step: str = "Download the upload as a reviewer would: logged out, into a new folder."

    def page_at(self, url: str) -> re.Match[str] | None:
        return re.search(self.page, url) if self.page else None
