"""What a sample says of itself."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from packager.core.layout import SAMPLE_METHOD
from packager.core.markdown import code, line
from packager.core.wording import counted, sized
from packager.export.request import Request
from packager.registry.release import Release

_MOST_LINES = 40


def sample_release(release: Release, method: str) -> Release:
    return replace(
        release,
        name=f"{release.name[:89].rstrip('._-')}-sample",
        title=f"Sample of {release.title}",
        description=f"{method}\n\nOf the full dataset: {release.description}",
    )


def method_of(release: Release, request: Request, largest_file: int) -> str:
    strata = (
        f' Tables that have the column "{request.stratify}" were stratified by it, in proportion and with at least one'
        " row for each value, so rare values are over-represented."
    )
    return (
        f"This is a random sample of version {release.version} of the dataset at {release.url} and is meant for"
        f" inspection, not for computing results. Up to {counted(request.rows, 'row')} were drawn from each split of"
        f" each table, without replacement and with the seed {request.seed}, and kept in their order."
        f"{strata if request.stratify else ''} Rows that drawn rows refer to were added, and so were the files that"
        f" kept rows name. Other files were drawn until each kind in each top folder had {request.files:,}."
        f" No file over {sized(largest_file)} was kept."
    )


def account_of(tables: Sequence[dict[str, Any]], files: Sequence[dict[str, Any]]) -> str:
    """A Markdown section. Like the rest of the card, it lists no value of any row."""
    lines = [
        f"| {code(item['name'])}{' (' + line(item['split']) + ')' if item['split'] else ''} | {item['rows']:,} rows"
        f" | {item['rows_kept']:,} | {item['strata'] or '-'} | {item['rows_added_for_references']:,} |"
        for item in tables
        if item["rows_kept"] < item["rows"]
    ]
    lines += [
        f"| {code(item['folder'] + '*' + item['ending'])} | {counted(item['files'], 'file')}"
        f" | {item['files_kept']:,} | - | {item['files_named_by_rows']:,} |"
        for item in files
        if item["files_kept"] < item["files"]
    ]
    head = ["| Part | In the full dataset | Here | Strata | Of those, referred to |", "|---|---:|---:|---:|---:|"]
    whole = "Every table and folder was small enough to be kept whole."
    rest = "The other parts were kept whole." if len(lines) <= _MOST_LINES else "The list goes on."
    ending = (
        f"{rest if lines else whole} `{SAMPLE_METHOD}` has all the counts. Any evaluation contract, with its scripts"
        " and results, is in the full dataset only. Figures in the other files are those of the full dataset."
    )
    return "\n".join(
        ["## How this sample was drawn", "", *([*head, *lines[:_MOST_LINES], ""] if lines else []), ending]
    )
