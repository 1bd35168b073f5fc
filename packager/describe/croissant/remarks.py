"""Warnings about what the description leaves out or the loader changes, gathered so that each cause is said once."""

from collections.abc import Iterator, Sequence

from packager.describe.croissant.fields import Remark
from packager.findings import Finding, finding
from packager.tables.columns import shown

_MOST_NAMED = 5


def column_findings(remarks: Sequence[Remark]) -> Iterator[Finding]:
    """For one table."""
    alike: dict[tuple[bool, str], list[Remark]] = {}
    for remark in remarks:
        alike.setdefault((remark.trap.fails, remark.trap.cause), []).append(remark)
    for (fails, cause), group in alike.items():
        first = group[0]
        names = list(dict.fromkeys(f"`{shown(remark.column)}`" for remark in group))
        named = ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED))
        yield finding(
            "croissant.no_field" if fails else "croissant.value_changed",
            first.path,
            f"{named} {'has' if len(names) == 1 else 'have'} no field in croissant.json: {cause}."
            if fails
            else f"mlcroissant changes values of {named}: {cause}.",
            location=f"row {first.trap.row}" if first.trap.row else "",
            remedy=first.trap.remedy,
        )
