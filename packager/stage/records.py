"""Tells the user which `records` to write."""

from collections.abc import Iterable, Mapping, Sequence

from packager.core.selectors import leads_to, steps_of, written
from packager.plan.types import PlannedFile
from packager.registry.project import Project
from packager.tables import Outline, TableError, outline_json, table_format
from packager.tables.base import KEY, VALUE
from packager.tables.columns import covers
from packager.tables.registry import JSON, JSONL

_MOST_SHOWN = 6


def quoted(names: Sequence[str], word: str = "and") -> str:
    shown = [f"`{name}`" for name in names[:_MOST_SHOWN]]
    if len(names) > _MOST_SHOWN:
        shown.append(f"{len(names) - _MOST_SHOWN:,} more")
    return f"{', '.join(shown[:-1])} {word} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def as_key(paths: Iterable[str]) -> str:
    """As it is written in a rule."""
    return "records: [" + ", ".join('"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"' for path in paths) + "]"


def has_column(outline: Outline, column: str) -> bool:
    return any(covers(key, column) for key in outline.columns)


def outermost(paths: Iterable[str]) -> list[str]:
    """Without those whose rows lie inside the rows of another."""
    found: list[str] = []
    for path in sorted(paths, key=lambda path: len(steps_of(path))):
        found += [] if any(leads_to(outer, path) for outer in found) else [path]
    return found


def joined(paths: Sequence[str], among: Iterable[str]) -> list[str]:
    """One path that ends in `*`, if it reaches these and no others."""
    if len(paths) < 2 or len(parents := {steps_of(path)[:-1] for path in paths}) > 1:
        return list(paths)
    every = written((*parents.pop(), None))
    siblings = {path for path in among if leads_to(every, path) and len(steps_of(path)) == len(steps_of(every))}
    return [every] if siblings == set(paths) else list(paths)


def _outlines(project: Project, entry: PlannedFile) -> Mapping[str, Outline] | None:
    """None for a file that is not JSON."""
    if table_format(entry.path) not in (JSON, JSONL):
        return None
    encoding, limits = project.encoding_of(entry.path), project.policy.limits
    return outline_json(entry.source, entry.path, encoding=encoding, limits=limits)


def _having(outlines: Mapping[str, Outline], columns: Sequence[str]) -> list[str]:
    paths = [path for path, outline in outlines.items() if all(has_column(outline, name) for name in columns)]
    return joined(outermost(paths), outlines)


def _advice(outlines: Mapping[str, Outline], columns: Sequence[str]) -> str:
    columns = [name for name in columns if not covers(KEY, name) and not covers(VALUE, name)]
    if paths := _having(outlines, columns) or _having(outlines, columns[:1]):
        return f"Give the rule `{as_key(paths[:20])}`."
    if outlines:
        return f"Rows lie at {quoted(list(outlines))}, and none has `{columns[0]}`. Give the rule one under `records`."
    return (
        f"If the object is keyed by id, give the rule `{as_key('$')}`; the key is the column `{KEY}`. "
        'If it is keyed by column, save the table with pandas\' `orient="records"`.'
    )


def records_advice(project: Project, entry: PlannedFile, columns: Sequence[str]) -> str:
    """A remedy for a rule that names these columns. Empty where the rule table's own must do."""
    try:
        outlines = _outlines(project, entry)
    except (TableError, OSError):
        return ""
    return "" if outlines is None else _advice(outlines, columns)


def needs_records(project: Project, entry: PlannedFile, columns: Sequence[str]) -> TableError:
    """Raises `TableError` itself if the file is no valid JSON."""
    message = "The file is one JSON object, and a rule for it does not say where its rows lie."
    remedy = _advice(_outlines(project, entry) or {}, columns)
    return TableError(message, rule="policy.unmatched_records", remedy=remedy)


def other_records(project: Project, entry: PlannedFile, records: Sequence[str], column: str) -> str:
    """A sentence, with a leading space, on where else in the file the column is; empty if nowhere."""
    try:
        paths = _having(_outlines(project, entry) or {}, [column]) if records else []
    except (TableError, OSError):
        paths = []
    return f" The rows at `{as_key(paths[:20])}` have it." if paths else ""
