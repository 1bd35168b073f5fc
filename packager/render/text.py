"""A report for a terminal. Colour is written as escape codes, which the caller drops where it is unwanted."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from typer import style

from packager.findings import Finding, Severity
from packager.gate.waivers import waiver_for
from packager.render.common import coverage_lines, grouped, links_of, next_step, printable, verdict, waiver_home
from packager.report import Report
from packager.wording import counted

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
_PLACES_IN_A_GROUP = 5
_GROUPS_OF_A_RULE = 10
_HOSTS_SHOWN = 20


def as_text(report: Report, *, waivers: bool = True, with_verdict: bool = True) -> Iterator[str]:
    shown = grouped(item for item in report.findings if item.severity is not Severity.WAIVED)
    for (_, rule), same_rule in groupby(shown, key=lambda group: (group[0].severity, group[0].rule)):
        groups = list(same_rule)
        most = len(groups) if _in_registry(groups[0][0]) else _GROUPS_OF_A_RULE
        for number, group in enumerate(groups[:most]):
            yield from _group(group, groups[number - 1][0].remedy if number else "", waivers and not number)
        if rest := [item for group in groups[most:] for item in group]:
            files = counted(len({item.path for item in rest}), "file")
            yield f"... and {len(rest):,} more of {rule}, in {files}. `--format json` lists them all.\n"
    yield from _links(report)
    yield from (style(line, dim=True) for line in coverage_lines(report))
    yield from map(printable, report.notes)
    if with_verdict:
        yield style(verdict(report), fg="green" if report.ok else "red", bold=True)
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


def _each_file_first(group: Sequence[Finding]) -> list[Finding]:
    firsts = {item.path: index for index, item in reversed(list(enumerate(group)))}
    return [item for index, item in sorted(enumerate(group), key=lambda pair: firsts[pair[1].path] != pair[0])]


def _group(group: Sequence[Finding], remedy_above: str, with_waiver: bool) -> Iterator[str]:
    first = group[0]
    group = group if _in_registry(first) else _each_file_first(group)
    most = len(group) if _in_registry(first) else _PLACES_IN_A_GROUP
    heading = style(f"{first.severity.value} {first.rule}", fg=_COLOURS[first.severity], bold=True)
    yield f"{heading}: {printable(first.message)}"
    for item in group[:most]:
        if place := ": ".join(filter(None, (item.path, item.location))):
            yield f"  {style(printable(place), bold=True)}" + (f" ({item.count:,} times)" if item.count > 1 else "")
        if item.message != first.message:
            yield f"    {printable(item.message)}"
        if item.excerpt:
            yield style(f"    | {printable(item.excerpt)}", dim=True)
        if item.origin:
            yield f"    matches {printable(item.origin)}"
    if rest := group[most:]:
        files = counted(len({item.path for item in rest}), "file")
        yield f"  ... and {counted(sum(item.count for item in rest), 'more time')}, in {files}"
    if first.remedy != remedy_above:
        yield f"  Fix: {printable(first.remedy)}"
    if with_waiver and first.severity is Severity.ERROR and (waiver := waiver_for(first)):
        yield style(f"  If it is harmless, add this under `waivers:` in {waiver_home(first)}:", dim=True)
        yield from (style(f"    {line}", dim=True) for line in waiver.split("\n"))
    yield ""
