"""Requests to one host. The login goes to that host alone, wherever it sends us on."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests

from packager.version import __version__

# To connect, and for each read. A host may take minutes to unpack or to sum what it was sent.
_TIMEOUT = (30, 900)


def origin(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc}".lower()


def status_of(error: Exception) -> int:
    """The status in an error of any of the hosts' libraries, or 0 if no answer came."""
    return int(getattr(getattr(error, "response", None), "status_code", 0))


class Web(requests.Session):
    def __init__(self, endpoint: str) -> None:
        super().__init__()
        self.endpoint = endpoint
        self.login: dict[str, str] = {}
        self.headers["User-Agent"] = f"croissant-packager/{__version__}"
        # With no `auth` of its own, a session logs in with ~/.netrc, and a private copy would look open.
        self.auth = self._signed

    def _signed(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        for name in self.login:
            request.headers.pop(name, None)
        if origin(request.url or "") == origin(self.endpoint):
            request.headers.update(self.login)
        return request

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        self._signed(prepared_request)

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.request(method, self.endpoint + path, timeout=_TIMEOUT, **options)
        response.raise_for_status()
        return response.json() if response.content else None

    def optional(self, path: str, *, absent: tuple[int, ...] = (404,), method: str = "GET", **options: Any) -> Any:
        try:
            return self.call(method, path, **options)
        except requests.HTTPError as error:
            if status_of(error) not in absent:
                raise
            return None

    def download(self, method: str, address: str, target: Path, **options: Any) -> None:
        with self.request(method, address, stream=True, timeout=_TIMEOUT, **options) as response:
            if not response.ok:
                _ = response.content  # The host's reason, read before the connection closes.
            response.raise_for_status()
            with target.open("wb") as stream:
                stream.writelines(response.iter_content(1 << 20))
