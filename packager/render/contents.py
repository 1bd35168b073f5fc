"""What a build's bundle holds, and what was left out of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from packager.core import layout
from packager.core.wording import counted, sized
from packager.render.common import row_account
from packager.report import Report
from packager.stage.summary import FileDetails

_FATES = ("filtered", "repaired", "generated", "unchanged", "withheld", "excluded")
_LEFT_OUT = {"withhold": "withheld", "exclude": "excluded"}


class Row(NamedTuple):
    path: str
    fates: list[str]
    """A file may be both filtered and repaired. The first is the one that it counts under."""
    size: int | None
    note: str


@dataclass(frozen=True)
class Contents:
    rows: Sequence[Row]
    total: str
    """The bundle's files and their size; empty if the build ended before it had them all."""
    shares: Sequence[tuple[str, Sequence[tuple[str, int]]]]


def contents_of(report: Report) -> Contents:
    """Sizes are those that the gate read, so they count filtering, repairs and generated files."""
    files = cast("list[FileDetails]", report.details.get("files", []))
    built = {entry.path: entry.size for entry in report.coverage if files and "!/" not in entry.path}
    rows = sorted(_rows(report, files, built), key=lambda row: (_FATES.index(row.fates[0]), row.path))
    tally = Counter(row.fates[0] for row in rows)
    kept, withheld = (sum(cast("int", one.get(key, 0)) for one in files) for key in ("rows_kept", "rows_withheld"))
    shares = [
        (
            "Files and excluded folders" if any(row.size is None for row in rows) else "Files",
            [(fate, tally[fate]) for fate in _FATES if tally[fate]],
        ),
        ("Rows of the filtered tables", [pair for pair in (("kept", kept), ("withheld", withheld)) if pair[1]]),
    ]
    total = f"{counted(len(built), 'file')}, {sized(sum(built.values()))}" if built else ""
    return Contents(rows, total, [(title, parts) for title, parts in shares if parts])


def _rows(report: Report, files: Sequence[FileDetails], built: dict[str, int]) -> Iterator[Row]:
    repairs = cast("list[dict[str, str]]", report.details.get("repairs", []))
    repaired = {repair["path"].partition("!/")[0] for repair in repairs}
    shipped = {entry["path"] for entry in files if entry["action"] not in _LEFT_OUT}
    for entry in files:
        path, notes = entry["path"], [row_account(entry), entry["rule"]]
        if fate := _LEFT_OUT.get(entry["action"]):
            fates, size = [fate], None if path.endswith("/") else entry["size"]
        else:
            fates = ["filtered"] * (entry["action"] == "filter") + ["repaired"] * (path in repaired)
            size = built.get(path, entry["size"])
            if path == layout.CARD:
                fates, notes = [*fates, "generated"], ["your text, under our front matter", *notes]
        yield Row(path, fates or ["unchanged"], size, "; ".join(filter(None, notes)))
    yield from (Row(path, ["generated"], size, "") for path, size in built.items() if path not in shipped)
