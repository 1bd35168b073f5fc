"""A file that the build writes beside the payload."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Generated:
    path: str
    data: bytes
    about: str
    """What it is, in a phrase, for the card."""


def json_bytes(value: object) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()
