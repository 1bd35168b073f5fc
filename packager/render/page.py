"""The private report: one HTML page that asks the network for nothing."""

import hashlib
import json
import re
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from packager.core.patterns import literal
from packager.core.templating import render, template_folder
from packager.core.wording import sized
from packager.detect.identity import PRIVATE_REPORT_MARKER
from packager.findings import Severity
from packager.gate.links import HostLinks
from packager.render.causes import Cause, Spot, causes_of
from packager.render.common import cause_waiver, coverage_lines, links_of, marked, printable, verdict, waiver_home
from packager.render.contents import contents_of
from packager.report import Report
from packager.stage.summary import FileDetails
from packager.waivers import waivers_for

_SETTING = re.compile(r"`(\w+: [^`]+)`.*?\b(identity|policy|release|rai)\.yaml")
_WHITE_SPACE = re.compile(r"\s+")
_MOST_EXCLUDED = 20


def as_page(report: Report, command: str, answers: Sequence[tuple[str, str]] = ()) -> str:
    causes, contents, hosts = causes_of(report.findings), contents_of(report), links_of(report)
    files = cast("list[FileDetails]", report.details.get("files", []))
    planned = {entry["path"]: entry.get("renamed_from", entry["path"]) for entry in files}
    repairs = cast("list[dict[str, str]]", report.details.get("repairs", []))
    data = {
        "causes": [_cause(cause, planned) for cause in causes],
        "hosts": [_host(entry) for entry in hosts],
        "repairs": list(_repairs(repairs)),
        "files": [[printable(row.path), row.fates, _size(row.size), printable(row.note)] for row in contents.rows],
        "coverage": [[printable(entry.path), [entry.reader], sized(entry.size), ""] for entry in report.coverage],
    }
    script = (template_folder() / "report" / "page.js").read_text("utf-8")
    values = {
        "marker": PRIVATE_REPORT_MARKER,
        "command": printable(command),
        "ok": report.ok,
        "verdict": verdict(report, causes),
        "outcome": printable(_outcome(report, contents.total)),
        "tally": Counter(cause.first.severity.value for cause in causes),
        "own_hosts": sum(not entry["routine"] for entry in hosts),
        "repaired": len({repair["path"].partition("!/")[0] for repair in repairs}),
        "notes": [printable(note) for note in report.notes],
        "contents": contents,
        "coverage": list(coverage_lines(report)),
        "answers": answers,
        "data": data,
        "style": (template_folder() / "report" / "page.css").read_text("utf-8"),
        "script": script,
        "script_hash": "sha256-" + b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return render("report/page.html.j2", {}, values)


def _outcome(report: Report, total: str) -> str:
    if report.refused:
        return "Nothing was checked, and nothing was written."
    if report.ok:
        return f"Wrote `{report.details['bundle']}`: {total}." if "bundle" in report.details else ""
    step = "Fix each error, then run the command again."
    return f"No bundle was written. {step}" if "files" in report.details else step


def _cause(cause: Cause, planned: Mapping[str, str]) -> dict[str, object]:
    first, title = cause.first, cause.title
    setting, registry = _setting(cause, planned) if first.severity is not Severity.WAIVED else ("", "")
    return {
        "severity": first.severity.value,
        "rules": cause.rules,
        "title": printable(title),
        "remedy": printable(first.remedy),
        "setting": setting,
        "registry": registry,
        "reason": printable(first.reason),
        "waiver": cause_waiver(cause),
        "home": waiver_home(first),
        "spots": [_spot(spot, title, is_alone=len(cause.spots) == 1) for spot in cause.spots],
    }


def _setting(cause: Cause, planned: Mapping[str, str]) -> tuple[str, str]:
    """The line of a registry that answers the cause, and that registry."""
    if named := _SETTING.search(cause.first.remedy):
        return named[1], f"registries/{named[2]}.yaml"
    files = sorted({path.partition("!/")[0] for path in cause.files})
    is_leak = cause.first.severity is Severity.ERROR and cause.first.rule.startswith(("restricted.", "secret."))
    if is_leak and 0 < len(files) <= _MOST_EXCLUDED and all(path in planned for path in files):
        return f"exclude: {json.dumps([literal('/' + planned[path]) for path in files])}", "registries/policy.yaml"
    return "", ""


def _spot(spot: Spot, title: str, *, is_alone: bool) -> dict[str, object]:
    item = spot.first
    alike = (other for other in spot.findings if other.severity is item.severity)
    return {
        "path": printable(spot.path),
        "location": printable(spot.location),
        "count": spot.count,
        "message": "" if item.message == title else printable(item.message),
        "excerpt": [printable(part) for part in marked(spot)],
        "sides": [[printable(_WHITE_SPACE.sub(" ", part)) for part in side] for side in item.sides],
        "origin": printable(item.origin),
        "repeated": [printable(path) for path in spot.repeated_in],
        "waiver": "" if is_alone else "\n".join(waivers_for(alike)),
        "pictures": [f"data:image/jpeg;base64,{b64encode(picture).decode()}" for picture in item.pictures],
    }


def _host(entry: HostLinks) -> dict[str, object]:
    return {
        **entry,
        "host": printable(entry["host"]),
        "files": [[printable(one["path"]), printable(one["location"]), one["count"]] for one in entry["files"]],
        "addresses": [[printable(one["address"]), printable(one["path"]), one["count"]] for one in entry["addresses"]],
    }


def _repairs(repairs: Sequence[dict[str, str]]) -> Iterator[dict[str, object]]:
    """Files that were changed alike share an entry. Changes to text come first, since only they need reading."""
    by_file: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for repair in repairs:
        by_file[repair["path"]].append((repair["what"], repair.get("diff", "")))
    alike: defaultdict[tuple[tuple[str, str], ...], list[str]] = defaultdict(list)
    for path, changes in by_file.items():
        alike[tuple(changes)].append(path)
    for same, paths in sorted(alike.items(), key=lambda pair: not any(diff for _, diff in pair[0])):
        lines = (line.expandtabs(4) for _, diff in same if diff for line in diff.removesuffix("\n").split("\n"))
        yield {
            "paths": [printable(path) for path in paths],
            "what": printable("; ".join(dict.fromkeys(what for what, _ in same))),
            "diff": [printable(line) for line in lines],
        }


def _size(size: int | None) -> str:
    return "" if size is None else sized(size)
