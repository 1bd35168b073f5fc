"""A view is searched like any file. It must also hold exactly its source's rows, so the source's rules cover it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packager.core.layout import source_of_view
from packager.core.patterns import folded
from packager.findings import Finding, finding
from packager.profile import table_file
from packager.profile.sections import TableFile
from packager.registry.project import Project
from packager.runtime.cache import Cache, memoize
from packager.runtime.workers import Workers
from packager.tables.registry import ruled_format

_OF_CONTENT = ("identity.", "secret.", "restricted.", "croissant.")


def view_findings(
    project: Project, root: Path, paths: Sequence[str], workers: Workers, cache: Cache
) -> Iterator[Finding]:
    present, pairs = set(paths), []
    for path in filter(source_of_view, paths):
        source = source_of_view(path)
        if source in present and not source_of_view(source) and (named := ruled_format(source)):
            pairs.append((path, (root / path, table_file(project, root, source, named))))
        else:
            yield finding("manifest.stale_view", path, f"The bundle has no table `{source}`.")
    same = memoize(_compared, cache, bool)([pair for _, pair in pairs], workers)
    for (path, _), is_same in zip(pairs, same, strict=True):
        if not is_same:
            yield finding("manifest.stale_view", path, f"Its rows are not those of `{source_of_view(path)}`.")


def _compared(pairs: Sequence[tuple[Path, TableFile]], workers: Workers) -> list[bool]:
    return list(
        workers.map(_is_same, pairs, label="Checking views", size=lambda pair: pair[1].size, lost=lambda *_: False)
    )


def _is_same(pair: tuple[Path, TableFile]) -> bool:
    from packager.describe.tables.views import differs

    return not differs(*pair)


def at_sources(findings: Sequence[Finding]) -> list[Finding]:
    """What a view only repeats is said once, and the rest is said of the user's file, where a waiver can name it."""
    known = {mark for item in findings if not _source(item) for mark in _marks(item, item.path.partition("!/")[0])}
    result = []
    for item in findings:
        if not (source := _source(item)):
            result.append(item)
        elif known.isdisjoint(marks := _marks(item, source)):
            known.update(marks)
            is_leak = not item.rule.startswith("croissant.")
            place = ", ".join(filter(None, (item.location, "as its view has it" * is_leak)))
            result.append(replace(item, path=source, location=place))
    return result


def _source(item: Finding) -> str:
    return source_of_view(item.path.partition("!/")[0]) if item.rule.startswith(_OF_CONTENT) else ""


def _marks(item: Finding, path: str) -> list[tuple[str, ...]]:
    """Two findings with a mark in common have one cause."""
    causes = [" ".join(folded(text).split()) for text in (item.match, item.origin) if text] or [item.message]
    return [(path, item.rule, item.severity, cause) for cause in causes]
