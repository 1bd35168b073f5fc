"""The bases of records, and the types of fields that the registries and the catalogue share."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

Line = Annotated[str, Meta(min_length=1)]
Slug = Annotated[
    str,
    Meta(
        pattern=r"^[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?$",
        max_length=96,
        extra_json_schema={"x-expected": "letters, digits, `.`, `_` and `-`, starting and ending in a letter or digit"},
    ),
]
Url = Annotated[
    str,
    Meta(pattern=r"^(https?://\S+|TODO.*)$", extra_json_schema={"x-expected": "an address that starts with https://"}),
]


def about(description: str) -> Meta:
    """Describes a key, for editors and for the registry reference."""
    return Meta(description=description)


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class QuicklyPickled:
    """For a frozen dataclass with slots that exists for every file. Its own pickling looks its fields up each time."""

    __slots__: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), tuple([getattr(self, name) for name in self.__slots__])
