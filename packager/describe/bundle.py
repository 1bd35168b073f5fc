"""Writes everything that stands beside the payload, but for the seal."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from packager.benchmark import describe_benchmark
from packager.core import layout
from packager.core.generated import Generated, json_bytes
from packager.core.hashing import FileEntry, entry_of
from packager.core.templating import reviewer_script
from packager.describe.croissant import Description, describe_dataset
from packager.describe.croissant.arrays import in_words
from packager.describe.documents import Facts, write_documents
from packager.describe.documents.attributes import git_attributes
from packager.describe.documents.contents import MOST_LINES, Item, contents, unmatched_contents
from packager.describe.rai import rai_metadata
from packager.describe.tables.gather import gather_tables
from packager.findings import Finding
from packager.hosts.loaded import HOSTS
from packager.plan import Plan
from packager.profile.arrays import arrays_of
from packager.registry.project import Project
from packager.runtime.cache import Cache
from packager.runtime.workers import Workers
from packager.stage import Staged
from packager.withheld import public_registry


def describe_bundle(
    project: Project, plan: Plan, staged: Staged, root: Path, signed: bool, workers: Workers, cache: Cache
) -> tuple[list[FileEntry], list[Finding]]:
    """Returns every file that the bundle then holds."""
    files = [entry for entry in staged.files if entry.path not in layout.USERS_OWN]
    benchmark = describe_benchmark(project, plan, root, workers)
    registry = public_registry(project, plan, staged.table_stats)
    generated = [
        *benchmark.files,
        Generated(layout.ASSET_REGISTRY, json_bytes(registry), "What is withheld, and the way to get access."),
        Generated(layout.RAI_METADATA, json_bytes(rai_metadata(project)), "The Responsible AI answers."),
        Generated(layout.SMOKE_TEST, reviewer_script("smoke_test.py"), "Checks that the bundle is whole."),
        Generated(layout.IDENTITY_SCRIPT, reviewer_script("scan_identity.py"), "A generic scan for identity."),
    ]
    files = sorted([*files, *_written(root, generated)], key=lambda entry: entry.path)

    about = {item.path: item.about for item in generated}
    description, items, views = describe_files(project, root, files, about, signed, workers, cache)
    facts = Facts(items, description.tables, registry["assets"], benchmark, signed)
    findings = [*benchmark.findings, *description.findings, *unmatched_contents(project, files)]
    files += views
    findings += write_documents(project, facts, root)

    documents = (layout.CARD, layout.REVIEW_GUIDE, layout.CHECKLIST, layout.LICENSE, layout.LOADER_CARD)
    files += [entry_of(path, (root / path).read_bytes()) for path in documents if (root / path).exists()]
    files += _written(root, [Generated(layout.CROISSANT, json_bytes(description.document), "")])
    attributes = git_attributes(files, HOSTS[project.release.host].large_file_bytes)
    return files + _written(root, [Generated(layout.GIT_ATTRIBUTES, attributes, "")]), findings


def describe_files(
    project: Project,
    root: Path,
    files: Sequence[FileEntry],
    ours: Mapping[str, str],
    signed: bool,
    workers: Workers,
    cache: Cache,
) -> tuple[Description, list[Item], list[FileEntry]]:
    """The metadata, the card's list of contents, and the views that it wrote. `ours` describes the generated files."""
    paths = [entry.path for entry in files]
    tables = gather_tables(project, root, paths, set(ours), workers, cache)
    arrays = arrays_of(root, paths, workers)
    description = describe_dataset(project, tables, files, arrays, signed=signed)
    about = {path: in_words(own) for path, own in arrays.items() if len(arrays) <= MOST_LINES} | dict(ours)
    about |= {part.path: table.description for table in description.tables for part in table.parts if table.declared}
    rows = Counter[str]()
    for profile in tables.profiles:
        rows[profile.path] += profile.rows
    return description, contents(project, files, about, +rows, tables.views), tables.views


def _written(root: Path, generated: Iterable[Generated]) -> list[FileEntry]:
    entries = []
    for item in generated:
        (root / item.path).parent.mkdir(parents=True, exist_ok=True)
        (root / item.path).write_bytes(item.data)
        entries.append(entry_of(item.path, item.data))
    return entries
