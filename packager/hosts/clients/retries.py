"""Runs one step against a host: again after a rate limit or a dropped connection, and else to a finding."""

import re
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from textwrap import shorten
from typing import TypeVar

import requests

from packager.findings import Finding, finding
from packager.hosts.clients.base import Client
from packager.hosts.clients.web import status_of

Result = TypeVar("Result")

TRIES = 6
LONGEST_WAIT = 600
_BUSY = (408, 429, 500, 502, 503, 504)
_DROPS = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError, ConnectionError)


class HostError(Exception):
    def __init__(self, item: Finding, status: int = 0) -> None:
        super().__init__(item.message)
        self.finding, self.status = item, status

    @property
    def is_closed(self) -> bool:
        """Hosts answer 404 for what is private too."""
        return self.status in (401, 403, 404)


def refusal(reason: str, remedy: str = "") -> HostError:
    return HostError(finding("host.refused", "", f"The host refused: {reason}", remedy=remedy))


def retried(client: Client, step: Callable[[], Result], *, work_left: Callable[[], int] = int) -> Result:
    """The tries count anew whenever `work_left` has changed, so that a long upload outlasts many rate limits."""
    tries, left = 0, work_left()
    while True:
        try:
            return step()
        except Exception as error:
            status = status_of(error)
            is_dropped = isinstance(error, _DROPS + client.DROPS)
            if not (status or is_dropped or isinstance(error, requests.RequestException)):
                raise
            tries, left = tries + 1 if left == work_left() else 1, work_left()
            wait = _asked_wait(error) or 2 ** (tries - 1)
            is_passing = status in _BUSY or (is_dropped and not isinstance(error, requests.exceptions.SSLError))
            if not is_passing or tries == TRIES or wait > LONGEST_WAIT:
                raise HostError(_finding(client, error, status), status) from None
            time.sleep(wait)


def _asked_wait(error: Exception) -> float:
    """`Retry-After` holds seconds or a date. Hugging Face gives the seconds as `t` in `RateLimit`."""
    headers = getattr(getattr(error, "response", None), "headers", {})
    after = headers.get("Retry-After", "")
    if status_of(error) == 429 and (seconds := re.search(r"\bt=(\d+)", headers.get("RateLimit", ""))):
        after = seconds[1]
    try:
        return int(after) if after.isdecimal() else max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
    except ValueError:
        return 0


def _finding(client: Client, error: Exception, status: int) -> Finding:
    said = getattr(getattr(error, "response", None), "text", "") if status else str(error)
    said = re.sub(r"<[^>]*>", " ", said.replace(client.token, "****") if client.token else said)
    said = shorten(re.sub(r"\b(token|key)=[\w.-]+", r"\1=****", said), 300, placeholder=" …")
    if not status or status in _BUSY:
        return finding("host.unreachable", client.endpoint, f"The host gave no sound answer: {status or ''} {said}")
    if status == 401 and client.logged_in:
        return finding("host.login", client.endpoint, f"The host refused the token: {said}", remedy=client.LOGIN)
    return finding("host.refused", client.endpoint, f"The host answered {status}: {said}")
