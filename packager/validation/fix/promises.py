"""Says of a finding that `--fix` mends it only after a trial has shown that it does."""

from collections.abc import Sequence
from dataclasses import replace

from packager.findings import Finding

# What only the authors can supply. No trial is spent on a file that has nothing else.
_NEVER_MENDED = frozenset({
    "croissant.duplicate_key", "croissant.lfs_pointer", "croissant.license", "croissant.limit",
    "croissant.missing_key", "croissant.not_checked", "croissant.placeholder", "croissant.recommended_key",
    "croissant.stale_cache", "rai.missing", "rai.provenance", "rai.weak_answer",
})  # fmt: skip
# These are seen only in a record set that is tried, so their absence alone proves nothing.
_OF_LOADING = frozenset({
    "croissant.extract", "croissant.format", "croissant.load", "croissant.row_count", "croissant.type",
    "croissant.unknown_column", "croissant.value_changed",
})  # fmt: skip


def is_worth_a_trial(findings: Sequence[Finding]) -> bool:
    return any(item.rule not in _NEVER_MENDED for item in findings)


def promised(before: Sequence[Finding], after: Sequence[Finding]) -> tuple[Finding, ...]:
    """`before`, with a word on `--fix` for each finding of which the corrected copy has no trace."""
    earlier = {item.location for item in before}
    places = {item.location for item in after if item.location != "$" and item.rule not in _NEVER_MENDED}
    words = {item.message for item in after}
    # One finding may stand for several fields, and then moves on to the first that is left.
    moved = {(item.rule, item.remedy) for item in after if item.location not in earlier}
    rejected = any(item.rule == "croissant.invalid" for item in after)

    def is_mended(item: Finding) -> bool:
        is_left = item.location in places or item.message in words or (item.rule, item.remedy) in moved
        is_hidden = rejected and (item.rule in _OF_LOADING or item.location == "$")
        return not (is_left or is_hidden or item.rule in _NEVER_MENDED)

    return tuple(
        replace(item, remedy=f"{item.remedy} `--fix` does that.") if is_mended(item) else item for item in before
    )
