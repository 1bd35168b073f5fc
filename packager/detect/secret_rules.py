"""Kingfisher's scanner, apart from our own modules so that its rules can load while those are imported."""

from functools import cache
from typing import Any

from kingfisher_sdk import Rules, Scanner


@cache
def scanner() -> Any:
    """Compiled rules are kept in the user's cache folder. The library compiles them anew if that fails."""
    # The views have decoded base64 already.
    return Scanner(Rules(), base64=False)
