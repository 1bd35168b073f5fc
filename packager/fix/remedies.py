"""The change to the registries that answers a finding, where there is one that needs no judgement."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from packager.anonymize import Anonymizer, anonymizer_for
from packager.core.patterns import literal
from packager.findings import Finding
from packager.fix.yaml_edits import as_yaml
from packager.plan.types import Plan, PlannedFile
from packager.registry.project import Project
from packager.report import Report
from packager.sanitize.registry import HEAD_BYTES, repairers_for


@dataclass(frozen=True)
class Change:
    registry: str
    key: str
    why: str
    remedy: str
    """`{}` stands for the line to add."""


ANONYMIZE = Change(
    "identity", "anonymize", "", "Add `{}` to identity.yaml, and the staged copy gets placeholders; or reword it."
)
ROWS = Change(
    "identity",
    "anonymize_rows",
    "the gate found identity in its rows",
    "Data rows are never changed unasked. If it belongs to the data, waive it. "
    "To have it replaced in the staged copy, add `{}` to identity.yaml.",
)
EXCLUDE = Change(
    "policy",
    "exclude",
    "it names the authors, and cannot be rewritten",
    "This kind of file cannot be rewritten. Save it again without the names, or add `{}` to policy.yaml.",
)
UNREAD = Change("policy", "exclude", "the gate cannot read it", "")

# What a dataset can do without. Any other file may be the data, which only a person may leave out.
_ACCESSORY = re.compile(
    r"(?i)\.(?:pdf|docx?|pptx?|od[tp]|key|rtf|epub|e?ps|ai|psd|drawio|vsdx?|py[co]|so|o|a|dll|exe|class|jar|whl|egg)\Z"
    r"|(?:^|/)(?:AUTHORS|CODEOWNERS|CONTRIBUTORS|\.mailmap|events\.out\.tfevents)[^/]*\Z"
)
_NEVER_SHIPS = ("identity.private_report", "identity.version_control")
_COMPRESSED = re.compile(r"(?i)\.(?:gz|bz2|xz|zstd?)\Z")
_ARCHIVE = re.compile(r"(?i)\.(?:zip|tar|tgz|tar\.\w+)\Z")
_LISTED_FILES = 4


def is_accessory(path: str) -> bool:
    return bool(_ACCESSORY.search(path))


def with_remedies(report: Report, project: Project, plan: Plan) -> Report:
    """Each error that a change answers gets it as its remedy, and `details["fixes"]` lists the changes."""
    shipped, anonymizer = {entry.path: entry for entry in plan.shipped}, anonymizer_for(project)
    answers: dict[Finding, Change] = {}
    files: defaultdict[Change, set[str]] = defaultdict(set)
    for item in report.errors:
        entry = shipped.get(item.path.partition("!/")[0])
        if entry and not item.generated and (change := _change(item, entry, anonymizer)):
            answers[item] = change
            files[change].add(entry.renamed_from or entry.path)
    if ROWS in files and not project.identity.anonymize:
        files[ANONYMIZE] = set()
    sources = [entry.renamed_from or entry.path for entry in shipped.values()]
    values = {change: True if change is ANONYMIZE else _patterns(paths, sources) for change, paths in files.items()}

    def answered(item: Finding) -> Finding:
        change = answers.get(item)
        if not change or not change.remedy:
            return item
        remedy = change.remedy.format(f"{change.key}: {as_yaml(values[change])}")
        also = " It needs `anonymize: true` there too." if change is ROWS and not project.identity.anonymize else ""
        return replace(item, remedy=f"{remedy}{also} `packager fix` adds that.")

    fixes = [
        {
            "registry": change.registry,
            "key": change.key,
            "value": value,
            "why": change.why,
            "errors": [[item.rule, item.path] for item, answer in answers.items() if answer is change],
        }
        for change, value in values.items()
    ]
    return replace(report, findings=tuple(map(answered, report.findings)), details={**report.details, "fixes": fixes})


def _change(item: Finding, entry: PlannedFile, anonymizer: Anonymizer) -> Change | None:
    is_whole_file = "!/" not in item.path
    if item.rule.startswith("coverage."):
        return UNREAD if is_accessory(entry.path) else None
    if not item.rule.startswith("identity.") or item.rule == "identity.broken_by_replacement":
        return None
    if is_accessory(entry.path) or (item.rule in _NEVER_SHIPS and is_whole_file):
        return EXCLUDE
    is_on = anonymizer.identity.anonymize
    if item.location == "name":
        return None if is_on or not is_whole_file else ANONYMIZE
    is_data = _is_data(item.path, entry, anonymizer)
    if is_data is None or item.rule in _NEVER_SHIPS:
        return None
    if is_data:
        return None if anonymizer.is_asked([entry.path, item.path.replace("!/", "/")]) and is_on else ROWS
    return None if is_on else ANONYMIZE


def _is_data(path: str, entry: PlannedFile, anonymizer: Anonymizer) -> bool | None:
    """None for a file that staging cannot rewrite. Of packed content the name alone is known here."""
    name = _COMPRESSED.sub("", path)
    if "!/" in path and not _ARCHIVE.search(entry.path):
        return None
    try:
        with Path(entry.file).open("rb") as stream:
            head = stream.read(HEAD_BYTES) if name == entry.path else b"\n"
    except OSError:
        return None
    steps = repairers_for(head, name, replacing=False, anonymizing=True)
    if not any(step.startswith("anonymous.") for step in steps):
        return None
    return steps[-1].endswith("parquet") or anonymizer.content(name, head, entry.size).is_data


def _patterns(paths: Iterable[str], shipped: Sequence[str]) -> list[str]:
    """A wildcard stands for many files of a folder only if it names no other."""
    kinds: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for path in paths:
        kinds[_kind(path)].add(path)
    others = {_kind(path) for path in shipped if _kind(path) in kinds and path not in kinds[_kind(path)]}
    patterns = []
    for (folder, suffix), group in sorted(kinds.items()):
        if len(group) > _LISTED_FILES and suffix and (folder, suffix) not in others:
            patterns.append(f"{literal(folder)}/*{literal(suffix)}")
        else:
            patterns += [literal(path) if folder else literal(f"/{path}") for path in sorted(group)]
    return patterns


def _kind(path: str) -> tuple[str, str]:
    return path.rpartition("/")[0], PurePosixPath(path).suffix
