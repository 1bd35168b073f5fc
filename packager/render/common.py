"""What every rendering of a report shares."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

from packager.core.wording import counted, sized
from packager.findings import Finding, Severity
from packager.gate.links import HostLinks
from packager.render.causes import Cause, Spot, gravity
from packager.report import Report
from packager.stage.summary import FileDetails
from packager.waivers import waivers_for

NOT_SEEN = (
    "faces and logos",
    "text drawn as outlines",
    "writing style",
    "paraphrased restricted text",
    "code already public under your names",
    "the hosting account and its history",
)


def printable(text: str) -> str:
    """File names and excerpts stay text: no control, escape or direction character reaches a terminal or page."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def marked(spot: Spot) -> list[str]:
    """The excerpt in parts, of which every second is the match. An excerpt may end within a long one."""
    excerpt, found = spot.excerpt, spot.first.found or spot.first.match
    if not (excerpt and found):
        return [excerpt] if excerpt else []
    whole = re.escape(found) if len(found) > 3 else rf"(?<![^\W\d_]){re.escape(found)}(?![^\W\d_])"
    pattern = whole if len(found) < 60 or found in excerpt else re.escape(found[:30]) + ".*"
    return re.split(f"({pattern})", excerpt, flags=re.NOFLAG if found in excerpt else re.IGNORECASE)


def waiver_home(item: Finding) -> str:
    """A waiver that may quote a name or a secret belongs in the registry that git ignores."""
    private = item.rule.startswith(("identity.", "secret."))
    return "registries/identity.yaml" if private else "registries/policy.yaml"


def cause_waiver(cause: Cause) -> str:
    """For the whole cause if a few entries do that, and else for its first place."""
    if cause.first.passage:
        return "\n".join(waivers_for(cause.findings))  # a group of passages is accepted in one paste
    for findings in (cause.findings, cause.spots[0].findings):
        if len(waivers := waivers_for(item for item in findings if item.severity is cause.first.severity)) <= 4:
            break
    return "\n".join(waivers)


def next_step(report: Report) -> str:
    if report.ok:
        return str(report.details.get("next", ""))
    first = min(report.errors, key=gravity)
    if report.details.get("fixes"):
        action = "Read the findings. `packager fix` applies the remedies that change a registry."
    elif first.rule.startswith(("usage.", "run.")) or len({item.remedy for item in report.errors}) == 1:
        action = first.remedy
    else:
        action = "Fix each error, then run the command again."
    return f"{action} `packager explain {first.rule}` says more."


def coverage_lines(report: Report) -> Iterator[str]:
    if not report.coverage:
        return
    outer = [entry for entry in report.coverage if "!/" not in entry.path]
    inner = len(report.coverage) - len(outer)
    readers = Counter(entry.reader for entry in report.coverage).most_common()
    yield (
        f"Read {counted(len(outer), 'file')} ({sized(sum(entry.size for entry in outer))})"
        + (f" and {inner:,} inside them" if inner else "")
        + f": {', '.join(f'{number:,} as {reader}' for reader, number in readers)}."
    )
    if pictures := sum(entry.unread_pictures for entry in report.coverage):
        yield f"The pixels of {counted(pictures, 'picture')} were not read for text; `--ocr` reads them."
    # An audit does see the account and its history.
    yield f"No scanner sees: {'; '.join(NOT_SEEN[:-1] if 'address' in report.details else NOT_SEEN)}."


def links_of(report: Report) -> list[HostLinks]:
    return cast("list[HostLinks]", report.details.get("links", []))


def verdict(report: Report, causes: Sequence[Cause]) -> str:
    """It counts causes, so that it agrees with what there is to read."""
    parts = []
    for severity in Severity:
        if some := [cause for cause in causes if cause.first.severity is severity]:
            part = f"{len(some):,} waived" if severity is Severity.WAIVED else counted(len(some), severity.value)
            files = len({path for cause in some for path in cause.files})
            parts.append(f"{part} in {files:,} files" if severity is Severity.ERROR and files > len(some) else part)
    sound = "Passed" if report.gated else "No errors"
    word = sound if report.ok else "Refused" if report.refused else "Failed"
    joint = ", " if report.ok and not report.gated else ": "
    return word + (f"{joint}{', '.join(parts)}." if parts else ".")


def row_account(entry: FileDetails) -> str:
    if "rows" not in entry:
        return ""
    text = counted(entry["rows"], "row")
    if "rows_kept" in entry:
        text += f" = {entry['rows_kept']:,} kept + {entry['rows_withheld']:,} withheld"
    if missing := entry.get("rows_withheld_for_missing_value"):
        text += f" ({missing:,} for a missing value)"
    if columns := entry.get("columns_removed"):
        text += f", without {printable(', '.join(columns))}"
    return text
