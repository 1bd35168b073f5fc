"""Warnings about what the description leaves out or the loader changes, gathered so that each cause is said once."""

from collections.abc import Iterator, Sequence

from packager.core.wording import counted
from packager.describe.croissant.fields import Remark
from packager.findings import Finding, finding
from packager.profile import TableProfile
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


def unloadable_findings(profiles: Sequence[TableProfile]) -> Iterator[Finding]:
    alike: dict[str, list[TableProfile]] = {}
    for profile in profiles:
        alike.setdefault(profile.unloadable, []).append(profile)
    for reason, group in alike.items():
        many = len(group) > 10 * _MOST_NAMED
        others = f" So it is with {counted(len(group) - 1, 'more file')}." if many else ""
        for profile in group[:1] if many else group:
            message = f"mlcroissant cannot load this table, so it is listed without a record set. {reason}{others}"
            yield finding("croissant.no_record_set", profile.path, message, remedy=profile.remedy)


def empty_row_findings(profiles: Sequence[TableProfile]) -> Iterator[Finding]:
    for profile in profiles:
        if profile.empty_rows:
            rows = counted(profile.empty_rows, "row")
            message = f"The table has {rows} of nothing but delimiters, and mlcroissant loads each as an empty record."
            yield finding("croissant.value_changed", profile.path, message, remedy="Delete the empty rows.")
