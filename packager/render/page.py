"""The private report: one HTML page that asks the network for nothing."""

import hashlib
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from typing import cast

from packager.detect.identity import PRIVATE_REPORT_MARKER
from packager.findings import Finding
from packager.gate.waivers import waiver_for
from packager.plan.summary import FileDetails
from packager.render.causes import causes_of
from packager.render.common import coverage_lines, printable, row_account, verdict, waiver_home
from packager.report import Report
from packager.templating import render, template_folder
from packager.wording import sized

_ACTIONS = {"ship": "ship as they are", "filter": "ship filtered", "withhold": "withheld", "exclude": "stay behind"}

_Share = tuple[str, list[tuple[str, int, str]]]


def as_page(report: Report, command: str, answers: Sequence[tuple[str, str]] = ()) -> str:
    order = list(_ACTIONS)
    files = cast("list[FileDetails]", report.details.get("files", []))
    repairs = cast("list[dict[str, str]]", report.details.get("repairs", []))
    data = {
        "groups": [_group(group) for group in (cause.findings for cause in causes_of(report.findings))],
        "files": [
            _file(entry) for entry in sorted(files, key=lambda e: (e["action"] != "filter", order.index(e["action"])))
        ],
        "repairs": [[printable(repair["path"]), printable(repair["what"])] for repair in repairs],
        "coverage": [[printable(entry.path), entry.reader, _size(entry.size)] for entry in report.coverage],
    }
    script = (template_folder() / "report" / "page.js").read_text("utf-8")
    values = {
        "marker": PRIVATE_REPORT_MARKER,
        "command": printable(command),
        "ok": report.ok,
        "verdict": verdict(report, causes_of(report.findings)),
        "notes": [printable(note) for note in report.notes],
        "shares": _shares(files),
        "coverage": list(coverage_lines(report)),
        "answers": answers,
        "data": data,
        "style": (template_folder() / "report" / "page.css").read_text("utf-8"),
        "script": script,
        "script_hash": "sha256-" + b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return render("report/page.html.j2", {}, values)


def _group(group: Sequence[Finding]) -> dict[str, object]:
    first = group[0]
    places = [
        {
            "path": printable(item.path),
            "location": printable(item.location),
            "message": "" if item.message == first.message else printable(item.message),
            "excerpt": printable(item.excerpt),
            "origin": printable(item.origin),
            "count": item.count,
            "waiver": waiver_for(item),
            "pictures": [f"data:image/jpeg;base64,{b64encode(picture).decode()}" for picture in item.pictures],
        }
        for item in group
    ]
    return {
        "rule": first.rule,
        "severity": first.severity.value,
        "message": printable(first.message),
        "remedy": printable(first.remedy),
        "home": waiver_home(first),
        "places": places,
    }


def _size(size: int) -> str:
    return sized(size).replace(" ", "\N{NO-BREAK SPACE}")


def _file(entry: FileDetails) -> list[str]:
    size = "" if entry["path"].endswith("/") else _size(entry["size"])
    return [printable(entry["path"]), entry["action"], size, row_account(entry), printable(entry["rule"])]


def _shares(files: Sequence[FileDetails]) -> list[_Share]:
    actions = Counter(entry["action"] for entry in files if not entry["path"].endswith("/"))
    kept = sum(entry.get("rows_kept", 0) for entry in files)
    withheld = sum(entry.get("rows_withheld", 0) for entry in files)
    shares = [
        ("Files in the source", [(action, actions[action], phrase) for action, phrase in _ACTIONS.items()]),
        ("Rows of the filtered tables", [("ship", kept, "kept"), ("withhold", withheld, "withheld")]),
    ]
    labelled = [(title, [(kind, n, f"{n:,} {phrase}") for kind, n, phrase in parts if n]) for title, parts in shares]
    return [(title, parts) for title, parts in labelled if parts]
