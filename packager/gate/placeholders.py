"""A draft is one fault, at its line in the registry."""

from collections.abc import Sequence

from packager.findings import Finding

_DRAFTS = ("registry.draft", "rai.draft")


def without_echoes(findings: Sequence[Finding]) -> list[Finding]:
    """Drops what only repeats a draft from croissant.json. Drafts take no waiver, so the verdict cannot change."""
    drafts = [item for item in findings if item.rule in _DRAFTS]
    unanswered = any(item.location.endswith("has_synthetic_data") for item in drafts)

    def echoes(item: Finding) -> bool:
        if item.rule == "rai.missing":
            return unanswered and "hasSyntheticData" in item.location
        return item.rule in ("croissant.placeholder", "rai.weak_answer") and "TODO" in item.message

    return [item for item in findings if not (drafts and echoes(item))]
