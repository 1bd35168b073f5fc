"""Keys, tokens and passwords, by Kingfisher's rules. Detection only: nothing is ever tried against a service."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from packager.catalog import words
from packager.detect.anchors import Group
from packager.detect.base import Batch, Detector
from packager.detect.decodings import View
from packager.findings import Finding, finding
from packager.formats.pieces import Kind

_OPENING = b"\n" * 4
"""Kingfisher reads a whole buffer as UTF-16 if it starts with a byte-order mark or holds many zeros."""
_CONTROLS_AS_NEWLINES = bytes(code if (code >= 0x20 and code != 0x7F) or code in b"\t\r" else 10 for code in range(256))
_PREFIXES = rb"(?:hf_|api_org_|sk-|sk_live_|AIza|gsk_|xai-|r8_|pplx-|wandb_v1_|npm_|dapi|nvapi-|KGAT_)"
_PREFIXED = re.compile(_PREFIXES + rb"[\w-]{20,400}")
# Keys that are plain hex, as researchers paste them. Kingfisher's rules pass over these.
_IN_CONTEXT = (
    ("wandb-api-key", rb"""wandb[. ]login[ (]+(?:--relogin +|key ?= ?)?["']?([0-9a-f]{40})"""),
    ("kaggle-api-key", rb'"username": ?"[\w.-]{1,40}",\s{0,9}"key": ?"([0-9a-f]{32})"'),
)
_BASE64_LINES = re.compile(rb"[A-Za-z0-9+/\r\n]{128}")
_SHOWN_CHARACTERS = 4


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    value: bytes


def anchors() -> list[bytes]:
    return [b"(?-i)" + _PREFIXES + rb"[\w-]{20}", *(b"(?-i)" + whole for _, whole in _IN_CONTEXT)]


def _scan(data: bytes, shift: int = 0) -> Iterator[tuple[Secret, bool]]:
    from packager.detect.secret_rules import scanner  # Most commands that import this module never search.

    for found in scanner().scan(_OPENING + data + b"\n"):
        start, end = (found.location[key] - len(_OPENING) + shift for key in ("start_offset", "end_offset"))
        kind = re.split(r"[./]", found.rule_id.removesuffix(".1"))[-1]
        value = found.secret.encode()
        yield Secret(start, end, kind, value), found.visible and value.lower() not in words.listed("sample_passwords")


def _secrets(view: View, *, binary: bool) -> Iterator[tuple[Secret, bool]]:
    """Each secret, and whether to report it: not a sample, nor a part of another, such as half a key pair."""
    data = view.data
    for secret, reportable in _scan(data.translate(_CONTROLS_AS_NEWLINES) if binary or b"\0" in data else data):
        # A compiled symbol such as highs_setCallback... holds a token's prefix in the middle of a word.
        in_symbol = binary and re.fullmatch(rb"[A-Za-z]{3}", data[max(0, secret.start - 2) : secret.start + 1])
        yield secret, reportable and not in_symbol and not _is_in_base64(data, secret)
    # Many rules want a quote or a space after the token, which a CSV cell, a tag or a URL does not give it.
    for index, end in view.anchors[Group.SECRETS]:
        if index:
            kind, whole = _IN_CONTEXT[index - 1]
            if key := re.compile(whole + rb"\Z").search(data, max(0, end - 160), end):
                yield Secret(*key.span(1), kind, key[1]), len(set(key[1])) > 4
        elif token := _PREFIXED.search(data, max(0, end - 32), end + 400):
            yield from _scan(token[0], token.start())


def _is_in_base64(data: bytes, secret: Secret) -> bool:
    """Megabytes of base64 hold a short prefix by chance, and its `/` and `+` pass for the ends of a token."""
    before, after = data[max(0, secret.start - 64) : max(0, secret.start)], data[secret.end : secret.end + 64]
    return bool(_BASE64_LINES.fullmatch(before + after) and (before[-1:] + after[:1]).strip(b"\r\n"))


def blanked(data: bytes) -> bytes:
    """The same number of bytes, with stars in place of each secret."""
    hidden = bytearray(data)
    for secret, _ in _secrets(View(data, int), binary=False):
        start, end = max(0, secret.start), min(len(data), secret.end)
        hidden[start:end] = b"*" * (end - start)
    return bytes(hidden)


def mask(value: bytes) -> str:
    """Enough to recognise a long token and to waive it. Of a password, which can be guessed, nothing."""
    if len(value) < 24:
        return "****"
    return f"{value[:_SHOWN_CHARACTERS].decode('ascii', 'replace')}****{sha256(value).hexdigest()[:6]}"


class SecretDetector(Detector):
    def text(self, batch: Batch) -> Iterator[Finding]:
        places: dict[tuple[int, bytes], tuple[str, set[int]]] = {}
        for view in batch.views:
            for secret, reportable in _secrets(view, binary=batch.kind is Kind.BYTES):
                start = max(0, secret.start)
                offset = view.origin(start)
                if reportable and not view.is_context(start) and (spot := batch.spot(offset)):
                    places.setdefault((id(spot[0]), secret.value), (secret.kind, set()))[1].add(offset)
        reported: set[int] = set()
        for (_, value), (kind, offsets) in places.items():
            if (fresh := offsets - reported) and (spot := batch.spot(min(fresh))):
                reported |= fresh
                text, within = spot
                yield finding(
                    "secret.credential", text.path, f"A credential is here ({kind}).",
                    location=text.place(within), match=f"{kind} {mask(value)}", excerpt=mask(value), count=len(fresh),
                    found=mask(value),
                )  # fmt: skip
