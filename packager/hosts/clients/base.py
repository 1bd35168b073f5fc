"""What `upload` and `audit` ask of a host. Any step may be run again after a failure, so each is safe to repeat."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from packager.findings import UsageError, usage_error
from packager.hosts.clients.web import Web
from packager.hosts.upload import Upload


@dataclass(frozen=True)
class HostedFile:
    path: str
    size: int
    checksum: str = ""
    """`ALGORITHM:HEX`, where the host gives one that holds for the file's bytes. `git` is the hash of a blob."""
    handle: str = ""
    """What the host needs to serve or delete it."""
    is_wrapper: bool = False
    """A zip that the host makes of the files."""
    is_pending: bool = False
    """It is listed, and has no content to serve."""


@dataclass(frozen=True)
class Account:
    name: str
    profile: Sequence[str | None]
    """All else that the host says of it."""


@dataclass(frozen=True)
class Copy:
    """A hosted copy, as one visitor sees it."""

    files: Sequence[HostedFile]
    shown: Mapping[str, object]
    """What the page tells beside the files, as JSON values, under `owner`, `record` and `history`."""
    earlier: Mapping[str, Callable[[], Sequence[HostedFile]]] = field(default_factory=dict)
    """For each other revision, what lists its files."""
    is_gated: bool = False
    """The files go only to those who ask."""
    owner_id: str = ""
    """Where the owner's profile shows only to those who are logged in, as a reviewer may be."""
    maybe_pushed: int = 0
    """Commits that the host itself may not have written, and whose git author its API does not give."""


@dataclass(frozen=True)
class Changes:
    folder: Path
    """All that the record is to hold."""
    send: Sequence[str]
    drop: Sequence[HostedFile]
    """Those that are stale, changed or half sent."""
    zips: Callable[[], Iterator[Path]]
    """The files to send, in zips that the host unpacks."""
    sent: Callable[[int], None]
    """Takes a number of bytes, for the progress bar."""


class Client(ABC):
    ENDPOINT: ClassVar[str]
    ENDPOINT_VARIABLE: ClassVar[str] = ""
    LOGIN: ClassVar[str]
    """How to give it a token."""
    TO_OPEN: ClassVar[str]
    """The step that lets reviewers in."""
    TO_PURGE: ClassVar[str]
    """The step that rids it of its history."""
    DROPS: tuple[type[Exception], ...] = ()
    """What its library raises for a lost connection, beside the errors of `requests`."""
    deletes_history = False

    def __init__(self, endpoint: str, *, logged_in: bool) -> None:
        self.endpoint, self.logged_in = endpoint, logged_in
        self.web = Web(endpoint)
        self.token = ""

    def take_token(self, token: str | None) -> None:
        """An HTTP library would quote a token that fits no header in its error."""
        self.token = (token or "").strip()
        if not self.token:
            raise self.no_token()
        if not re.fullmatch(r"[!-~]+", self.token):
            message = "The token holds a space, a line break or a character beyond ASCII."
            raise usage_error("host.login", "", message, remedy=self.LOGIN)

    def no_token(self) -> UsageError:
        return usage_error("host.login", "", f"There is no token for {self.endpoint}.", remedy=self.LOGIN)

    @abstractmethod
    def account(self) -> Account: ...

    @abstractmethod
    def find(self, upload: Upload, known: str) -> str:
        """The record that this release goes to, or nothing if there is none yet. `known` is that of the last upload."""

    @abstractmethod
    def create(self, upload: Upload) -> str:
        """A private repository or a draft."""

    @abstractmethod
    def files(self, record: str) -> list[HostedFile]: ...

    def is_public(self, record: str) -> bool:
        """Whether anyone would see a file as soon as it is sent, as nobody does a draft's."""
        return False

    def prepare(self, record: str, upload: Upload) -> str:
        """Brings the metadata up to date, and gives the record that takes the files."""
        return record

    @abstractmethod
    def send(self, record: str, changes: Changes) -> None: ...

    @abstractmethod
    def share(self, record: str) -> tuple[str, str]:
        """The address to audit, and the step that is left before reviewers can open it, if there is one."""

    @abstractmethod
    def visit(self, address: str) -> Copy: ...

    def profile_of(self, owner_id: str) -> list[str | None]:
        return []

    def address_of(self, file: HostedFile) -> str:
        return f"{self.endpoint}{file.handle}"

    def download(self, file: HostedFile, target: Path) -> None:
        self.web.download("GET", self.address_of(file), target)


def library(name: str, extra: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        remedy = f'In the clone of packager, run `pip install ".[{extra}]"`.'
        raise usage_error("usage.option", "", f"This needs the `{extra}` extra.", remedy=remedy) from None


def not_an_address(address: str, example: str) -> UsageError:
    return usage_error("usage.path", address, "This is no address of a dataset.", remedy=f"Give one like {example}.")


def without(keys: Sequence[str], value: Any) -> Any:
    """A host's answer without the parts that no page shows, at any depth."""
    if isinstance(value, dict):
        return {key: without(keys, item) for key, item in value.items() if key not in keys}
    return [without(keys, item) for item in value] if isinstance(value, list) else value
