"""A report as one JSON object."""

import json

from packager.findings import Finding
from packager.render.common import NOT_SEEN, next_step
from packager.report import Report
from packager.waivers import waiver_for

FORMAT = 1


def as_json(report: Report, *, waivers: bool = True, **extra: object) -> str:
    document = {
        "format": FORMAT,
        **extra,
        "ok": report.ok,
        "findings": [_finding(item, waivers) for item in report.findings],
        "notes": report.notes,
        "next": next_step(report),
        **report.details,
    }
    if report.coverage:
        document["coverage"] = {
            "files": [{"path": entry.path, "reader": entry.reader, "size": entry.size} for entry in report.coverage],
            "unread_pictures": sum(entry.unread_pictures for entry in report.coverage),
            "not_seen": NOT_SEEN,
        }
    # ASCII, so that the output is the same under any console encoding and any file name.
    return json.dumps(document)


def _finding(item: Finding, waivers: bool) -> dict[str, object]:
    return {
        "rule": item.rule,
        "severity": item.severity.value,
        "path": item.path,
        "location": item.location,
        "message": item.message,
        "remedy": item.remedy,
        "count": item.count,
        "match": item.match,
        "found": item.found or item.match,
        "excerpt": item.excerpt,
        "origin": item.origin,
        "column": item.column,
        "sources": [place._asdict() for place in item.sources],
        "reason": item.reason,
        "waiver": waiver_for(item) if waivers else "",
    }
