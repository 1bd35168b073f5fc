"""A report as SARIF 2.1.0, for code-scanning views."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from packager.catalog.rules import rule_table
from packager.findings import Finding, Severity
from packager.report import Report
from packager.version import __version__

_LINE = re.compile(r"\bline ([1-9]\d*)")


def as_sarif(report: Report, roots: Sequence[Path] = ()) -> str:
    """`roots` are the folders from which the findings' paths may start. Those that we give start at git's root."""
    roots = [root.resolve() for root in roots] or [Path.cwd()]
    top = next((folder for folder in (roots[0], *roots[0].parents) if (folder / ".git").exists()), roots[0])
    # GitHub reads no suppressions, and would raise an alert for what is waived.
    findings = [item for item in report.findings if item.severity is not Severity.WAIVED]
    names = sorted({item.rule for item in findings})
    driver = {"name": "croissant-packager", "version": __version__, "rules": [_rule(name) for name in names]}
    finished = not report.refused and not any(name.startswith("run.") for name in names)
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": finished, "exitCode": report.exit_code}],
        "results": [_result(item, names.index(item.rule), roots, top) for item in findings],
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(name: str) -> dict[str, object]:
    rule = rule_table()[name]
    return {
        "id": name,
        "shortDescription": {"text": _plain(rule.cause)},
        "fullDescription": {"text": _plain(f"{rule.cause} For example: {rule.example}")},
        "help": {"text": _plain(rule.fix)},
        "defaultConfiguration": {"level": rule.severity.value},
    }


def _result(item: Finding, rule_index: int, roots: Sequence[Path], top: Path) -> dict[str, object]:
    # A viewer can open only the outermost file, so the way into a container goes into the message.
    path, location = item.sources[0] if item.sources else (item.path, item.location)
    name, _, member = path.partition("!/")
    file = next((root / name for root in roots if name and os.path.lexists(root / name)), None)
    place = ", ".join(filter(None, (member if file else path, location)))
    line = _LINE.search(location) if file and not member else None
    # GitHub drops a result that has no file or no line.
    shown = os.path.relpath(file or _stand_in(roots), top).replace(os.sep, "/")
    physical = {
        "artifactLocation": {"uri": quote(shown, errors="surrogateescape")},
        "region": {"startLine": int(line[1]) if line else 1},
    }
    return {
        "ruleId": item.rule,
        "ruleIndex": rule_index,
        "level": item.severity.value,
        "message": {"text": _plain(f"{place + ': ' if place else ''}{item.message} {item.remedy}")},
        "occurrenceCount": item.count,
        "locations": [{"physicalLocation": physical}],
    }


def _stand_in(roots: Sequence[Path]) -> Path:
    """For a finding on a generated file, or on none."""
    return next((file for root in roots if (file := root / "registries/release.yaml").is_file()), roots[0])


def _plain(text: str) -> str:
    """In a SARIF message, braces mark a placeholder and square brackets a link."""
    return re.sub(r"[\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")
