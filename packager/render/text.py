"""A report for a terminal. Colour is written as escape codes, which the caller drops where it is unwanted."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from typer import style

from packager.core.wording import counted
from packager.findings import Finding, Severity
from packager.render.causes import Cause, Spot, causes_of
from packager.render.common import (
    cause_waiver,
    coverage_lines,
    links_of,
    marked,
    next_step,
    printable,
    verdict,
    waiver_home,
)
from packager.report import Report

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
_SPOTS_OF_A_CAUSE = 5
_CAUSES_OF_A_RULE = 10
_HOSTS_SHOWN = 20
_LINES_OF_A_WAIVER = 60


def as_text(report: Report, *, waivers: bool = True, with_verdict: bool = True) -> Iterator[str]:
    causes = causes_of(report.findings)
    shown = (cause for cause in causes if cause.first.severity is not Severity.WAIVED)
    for (_, rule), same_rule in groupby(shown, key=lambda cause: (cause.first.severity, cause.first.rule)):
        some = list(same_rule)
        most = len(some) if _in_registry(some[0].first) else _CAUSES_OF_A_RULE
        for number, cause in enumerate(some[:most]):
            yield from _cause(cause, some[number - 1].first.remedy if number else "", waivers and not number)
        if rest := some[most:]:
            files = counted(len({path for cause in rest for path in cause.files}), "file")
            yield f"... and {len(rest):,} more of {rule}, in {files}. `--format json` lists them all.\n"
    yield from _links(report)
    yield from (style(line, dim=True) for line in coverage_lines(report))
    yield from map(printable, report.notes)
    if with_verdict:
        yield style(verdict(report, causes), fg="green" if report.ok else "red", bold=True)
    if step := next_step(report):
        yield f"Next: {printable(step)}"


def _links(report: Report) -> Iterator[str]:
    if hosts := [entry for entry in links_of(report) if not entry["routine"]]:
        total = counted(sum(entry["count"] for entry in hosts), "link")
        yield f"{total} to {counted(len(hosts), 'outside host')}. Make sure that none leads to you:"
        shown = [f"{printable(entry['host'])}\0({entry['count']:,})" for entry in hosts[:_HOSTS_SHOWN]]
        more = f", and {len(hosts) - len(shown):,} more" if len(hosts) > len(shown) else ""
        lines = textwrap.wrap(", ".join(shown) + more, 100, break_on_hyphens=False, break_long_words=False)
        yield from ("  " + line.replace("\0", " ") for line in lines)
        yield style("  `--report FILE.html` and `--format json` list the addresses, and where they stand.", dim=True)
        yield ""


def _in_registry(item: Finding) -> bool:
    """A registry's faults are each a line to edit, so none is held back."""
    return item.rule.startswith(("registry.", "rai.draft"))


def _varied_first(spots: Sequence[Spot]) -> list[Spot]:
    """Few are shown, so those that bring a new file or a new message go ahead."""
    paths, messages = Counter[str](), Counter[str]()
    ranked = []
    for spot in spots:
        ranked.append(((paths[spot.path] > 0) + (messages[spot.first.message] > 0), spot))
        paths[spot.path] += 1
        messages[spot.first.message] += 1
    return [spot for _, spot in sorted(ranked, key=lambda pair: pair[0])]


def _cause(cause: Cause, remedy_above: str, with_waiver: bool) -> Iterator[str]:
    first, title = cause.first, cause.title
    spots = cause.spots if _in_registry(first) else _varied_first(cause.spots)
    texts = len({spot.first.message for spot in spots})
    most = len(spots) if _in_registry(first) else max(_SPOTS_OF_A_CAUSE, min(texts, _CAUSES_OF_A_RULE))
    heading = style(f"{first.severity.value} {first.rule}", fg=_COLOURS[first.severity], bold=True)
    yield f"{heading}: {printable(title)}"
    excerpt_above = ""
    for spot in spots[:most]:
        item = spot.first
        if place := ": ".join(filter(None, (spot.path, spot.location))):
            yield f"  {style(printable(place), bold=True)}" + (f" ({spot.count:,} times)" if spot.count > 1 else "")
        if item.message != title:
            yield f"    {printable(item.message)}"
        if spot.excerpt not in ("", excerpt_above):
            parts = enumerate(map(printable, marked(spot)))
            yield "    | " + "".join(style(part, dim=not index % 2, underline=bool(index % 2)) for index, part in parts)
            excerpt_above = spot.excerpt
        if item.origin:
            yield f"    matches {printable(item.origin)}"
    if rest := spots[most:]:
        files = counted(len({spot.path for spot in rest}), "file")
        yield f"  ... and {counted(sum(spot.count for spot in rest), 'more time')}, in {files}"
    yield f"  Fix: {printable(first.remedy) if first.remedy != remedy_above else 'As above.'}"
    if with_waiver and first.severity is Severity.ERROR and (waiver := cause_waiver(cause)):
        if len(lines := waiver.split("\n")) > _LINES_OF_A_WAIVER:
            yield style("  `--report FILE.html` shows each beside its source, with one waiver for them all.", dim=True)
        else:
            yield style(f"  If it is harmless, add this under `waivers:` in {waiver_home(first)}:", dim=True)
            yield from (style(f"    {line}", dim=True) for line in lines)
    yield ""
