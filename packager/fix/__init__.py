"""`packager fix`: the last build's remedies, applied to the registries. It adds no waiver, and reads no source."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import unified_diff
from pathlib import Path
from typing import Any

from packager.core.wording import counted
from packager.findings import usage_error
from packager.fix.yaml_edits import with_value
from packager.registry.load import load_project
from packager.report import Report

# The report is a file like any other, so it is trusted with these keys alone.
_KEYS = {("identity", "anonymize"), ("identity", "anonymize_rows"), ("policy", "exclude")}
_LISTED_CAUSES = 12


def fix_registries(root: Path, confirmed: Callable[[list[str]], bool]) -> Report:
    """`confirmed` is shown the diff, and says whether to write it."""
    load_project(root)
    last = _last_report(root)
    old: dict[str, str] = {}
    new: dict[str, str] = {}
    answered, by_hand = set(), []
    for change in (entry for entry in last.get("fixes", ()) if (entry["registry"], entry["key"]) in _KEYS):
        path = f"registries/{change['registry']}.yaml"
        old.setdefault(path, (root / path).read_bytes().decode())
        if (text := with_value(new.get(path, old[path]), change["key"], change["value"], change["why"])) is None:
            by_hand.append(f"{path} is laid out so that `{change['key']}` must be edited by hand.")
        else:
            new[path] = text
            answered |= set(map(tuple, change["errors"]))
    changed = {path: text for path, text in new.items() if text != old[path]}
    diff = [line for path, text in changed.items() for line in _diff(path, old[path], text)]
    is_applied = bool(changed) and confirmed(diff)
    if is_applied:
        for path, text in changed.items():
            (root / path).write_bytes(text.encode())
    errors = [item for item in last["findings"] if item["severity"] == "error"]
    left = [item for item in errors if (item["rule"], item["path"]) not in answered]
    notes = [_outcome(list(changed), is_applied, len(errors), len(errors) - len(left)), *by_hand, *_for_a_person(left)]
    details = {"written": list(changed) if is_applied else [], "diff": "\n".join(diff), "left": left}
    return Report(notes=tuple(notes), details=details)


def _last_report(root: Path) -> Any:
    try:
        last = json.loads((root / ".packager/report.json").read_bytes())
    except (OSError, ValueError):
        last = None
    if not isinstance(last, dict) or "findings" not in last:
        message = "There is no report of a build here."
        raise usage_error("usage.path", ".packager/report.json", message, remedy="Run `packager build` first.")
    return last


def _diff(path: str, old: str, new: str) -> Iterator[str]:
    return unified_diff(old.splitlines(), new.splitlines(), path, path, lineterm="", n=2)


def _outcome(paths: list[str], is_applied: bool, errors: int, answered: int) -> str:
    share = f"{answered:,} of the last build's {counted(errors, 'blocking finding')}"
    if is_applied:
        return f"Changed {' and '.join(paths)}, which answers {share}. Run `packager build` again."
    if paths:
        return f"Nothing was written. With `--yes`, these changes answer {share}."
    if answered:
        return "The registries already hold the last build's remedies. Run `packager build` again."
    return "No remedy can be applied to the registries." if errors else "The last build found no error."


def _for_a_person(left: list[dict[str, str]]) -> Iterator[str]:
    causes = Counter((item["rule"], item["remedy"]) for item in left)
    if causes:
        yield f"Left for you, {counted(len(left), 'finding')}:"
    for (rule, remedy), count in causes.most_common(_LISTED_CAUSES):
        first = next(item["path"] for item in left if (item["rule"], item["remedy"]) == (rule, remedy))
        yield f"  {rule} in {first}{f' and {count - 1:,} more' if count > 1 else ''}: {remedy}"
    if len(causes) > _LISTED_CAUSES:
        yield f"  and {len(causes) - _LISTED_CAUSES:,} more causes; `packager build` lists them all."
