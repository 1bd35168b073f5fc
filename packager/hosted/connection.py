"""Which installation of which host a command talks to."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import urlsplit

from packager.findings import usage_error
from packager.hosts import UPLOAD_HOSTS
from packager.hosts.base import Host
from packager.hosts.clients.base import Client, HostedFile
from packager.hosts.clients.retries import HostError
from packager.hosts.clients.web import origin
from packager.hosts.loaded import HOSTS
from packager.report import Report

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Site:
    host: Host
    endpoint: str
    is_named: bool = True
    """The user chose it as their host. An address that was merely pasted gets no token."""

    @property
    def hostname(self) -> str:
        """An institution's own installation names it."""
        name = urlsplit(self.endpoint).hostname or ""
        return "" if name in _LOOPBACK else name

    def client(self, *, logged_in: bool) -> Client:
        parts = urlsplit(self.endpoint)
        if logged_in and parts.scheme != "https" and parts.hostname not in _LOOPBACK:
            raise usage_error(
                "usage.option", "", f"{self.endpoint} would get the token unencrypted.", remedy="Use https."
            )
        return _client_class(self.host)(self.endpoint, logged_in=logged_in)


def site_of(host_id: str, endpoint: str) -> Site:
    kind = _client_class(HOSTS[host_id])
    return Site(HOSTS[host_id], _checked(endpoint or os.environ.get(kind.ENDPOINT_VARIABLE) or kind.ENDPOINT))


def site_at(address: str, host_id: str, endpoint: str, usual_host: str) -> Site:
    """`usual_host` is the release's, for an address that shows no host by its shape."""
    _checked(address)
    by_page = next((name for name in UPLOAD_HOSTS if HOSTS[name].page_at(address)), "")
    if (host_id := host_id or by_page or usual_host) not in UPLOAD_HOSTS:
        raise usage_error(
            "usage.option", "", "The address is of no host that we know.", remedy="Say which with `--host`."
        )
    site = site_of(host_id, endpoint)
    if origin(address) == origin(site.endpoint) or (endpoint and site.host.has_one_site):
        return site
    if endpoint:
        message = f"The address is not on {endpoint}, where another record may have the same id."
        raise usage_error("usage.option", "", message, remedy="Leave `--endpoint` out, or give the address's own.")
    # A host with one installation has several names for it, such as hf.co.
    is_alias = host_id == by_page and site.host.has_one_site
    return site_of(host_id, _client_class(site.host).ENDPOINT) if is_alias else Site(site.host, origin(address), False)


def _client_class(host: Host) -> type[Client]:
    kind: type[Client] = resolve_name(host.client)
    return kind


def _checked(address: str) -> str:
    try:
        parts = urlsplit(address)
        is_plain = parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc and parts.port != 0
    except ValueError:
        is_plain = False
    if not is_plain:
        remedy = "Give one that starts with https://, with no user name or password in it."
        raise usage_error("usage.option", "", "The address is no plain http(s) address.", remedy=remedy)
    return address.rstrip("/")


def or_host_error(step: Callable[[], Report]) -> Report:
    try:
        return step()
    except HostError as error:
        return Report((error.finding,))


def holds(hosted: HostedFile, file: Path) -> bool:
    """Whether the host's checksum shows that it has these very bytes."""
    algorithm, _, value = hosted.checksum.partition(":")
    if (
        algorithm not in ("git", *hashlib.algorithms_guaranteed)
        or not file.is_file()
        or file.stat().st_size != hosted.size
    ):
        return False
    name, opening = ("sha1", b"blob %d\0" % hosted.size) if algorithm == "git" else (algorithm, b"")
    with file.open("rb") as stream:
        return (
            hashlib.file_digest(stream, lambda: hashlib.new(name, opening, usedforsecurity=False)).hexdigest() == value
        )
