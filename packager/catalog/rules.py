"""The rule table. Every finding names an entry, and `explain` and the rule reference are written from it."""

from enum import StrEnum
from functools import cache

from packager.catalog.data import Entry, load

# One file under rules/ for each part of the product that raises findings.
_FILES = (
    "project", "rows", "identity", "anonymize", "coverage", "restricted", "describe", "validation", "benchmark",
    "manifest", "hosts",
)  # fmt: skip
_FIRM_FAMILIES = ("registry.", "policy.", "manifest.", "usage.", "run.")
_FIRM_RULES = ("croissant.invalid", "rai.draft", "contract.changed", "contract.mismatch")


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    WAIVED = "waived"


class Rule(Entry, frozen=True):
    severity: Severity
    """The usual severity; a check may lower or raise it for one finding."""
    cause: str
    example: str
    fix: str


@cache
def rule_table() -> dict[str, Rule]:
    return {name: rule for file in _FILES for name, rule in load(f"rules/{file}.yaml", dict[str, Rule]).items()}


def can_be_waived(rule: str) -> bool:
    return not rule.startswith(_FIRM_FAMILIES) and rule not in _FIRM_RULES
