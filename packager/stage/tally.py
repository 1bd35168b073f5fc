"""The counts of one table under its rules."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from packager.core.selectors import EVERYWHERE
from packager.plan.types import RuleRef
from packager.registry.places import Key
from packager.stage.conditions import Notes
from packager.tables import Outline


@dataclass
class Marks:
    """How many rows something happened to, and the number of the first."""

    count: int = 0
    first: int = 0
    part: str = ""

    def add(self, count: int, first: int, part: str = "") -> None:
        if count and not self.count:
            self.first, self.part = first, part
        self.count += count

    @property
    def location(self) -> str:
        return f"{self.part}, row {self.first}" if self.part else f"row {self.first}"


@dataclass
class Tally:
    """The counts of a table, or of one span of it."""

    rows: int = 0
    matched: Marks = field(default_factory=Marks)
    missing: Marks = field(default_factory=Marks)
    short: Marks = field(default_factory=Marks)
    """Kept rows with too few cells."""
    emptied: Marks = field(default_factory=Marks)
    """Arrays and objects of a document that lose all their rows. Its `part` is the way to the first."""
    by_asset: Counter[tuple[int, int]] = field(default_factory=Counter)
    """By asset and verdict."""
    by_rule: Counter[RuleRef] = field(default_factory=Counter)
    notes: defaultdict[Key, Notes] = field(default_factory=lambda: defaultdict(Notes))
    found: set[tuple[str, str]] = field(default_factory=set)
    """Those of the rules' columns that the table has, each after the rule's path to the rows that have it."""
    reached: set[str] = field(default_factory=set)
    """The rules' paths that lead to rows, or to a place for them."""
    unreached: dict[str, Outline] = field(default_factory=dict)
    ruled_columns: tuple[str, ...] = ()
    """What the rows that were reached look like, where others were not."""
    in_text: dict[str, str] = field(default_factory=dict)
    """For a removed column that lies inside the text of another, that other."""
    spared: dict[str, str] = field(default_factory=dict)
    """The sheets that ship untested, each with the column that it lacks."""
    remnants: list[str] = field(default_factory=list)

    @property
    def columns(self) -> set[str]:
        return {column for _, column in self.found}

    def has(self, records: Sequence[str], column: str) -> bool:
        return any((path, column) in self.found for path in records or [EVERYWHERE])

    @property
    def withheld(self) -> int:
        return self.matched.count + self.missing.count

    def add(self, later: "Tally") -> None:
        for own, other in ((self.matched, later.matched), (self.missing, later.missing), (self.short, later.short)):
            own.add(other.count, self.rows + other.first, other.part)
        self.emptied.add(later.emptied.count, 0, later.emptied.part)
        self.rows += later.rows
        self.by_asset += later.by_asset
        self.by_rule += later.by_rule
        self.found |= later.found
        self.reached |= later.reached
        self.unreached |= later.unreached
        self.ruled_columns = self.ruled_columns or later.ruled_columns
        self.in_text |= later.in_text
        self.spared |= later.spared
        self.remnants += later.remnants
        for key, notes in later.notes.items():
            self.notes[key].add(notes)
