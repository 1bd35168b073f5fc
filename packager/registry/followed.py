"""What the source's withheld rows add to the rules. It is read from the data, before any table is filtered."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from packager.registry.places import Key


@dataclass(frozen=True)
class Followed:
    values: Mapping[Key, bytes] = field(default_factory=dict)
    """For each `in_withheld` test, its values as one sorted JSON array, which is quick to send and to hash."""
    failures: Mapping[Key, str] = field(default_factory=dict)
    """For each test whose values could not be read, a sentence on why."""
    files: Mapping[str, tuple[Key, ...]] = field(default_factory=dict)
    """By its folded path, each file that withheld rows name, with the `file_columns` entries that name it."""
    unfound: Mapping[str, Key] = field(default_factory=dict)
    """The folded names that fit no file of the source. A bundle made elsewhere may hold such a file."""
