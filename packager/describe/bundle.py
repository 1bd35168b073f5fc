"""Writes everything that stands beside the payload, but for the seal."""

from collections.abc import Iterable
from pathlib import Path

from packager.benchmark import describe_benchmark
from packager.core import layout
from packager.core.generated import Generated, json_bytes
from packager.core.hashing import FileEntry, entry_of
from packager.core.templating import reviewer_script
from packager.describe.croissant import describe_dataset
from packager.describe.documents import Facts, write_documents
from packager.describe.documents.attributes import git_attributes
from packager.describe.documents.contents import contents, unmatched_contents
from packager.describe.rai import rai_metadata
from packager.findings import Finding
from packager.hosts.loaded import HOSTS
from packager.plan import Plan
from packager.profile import profile_tables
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

    digests = {entry.path: entry.sha256 for entry in files}
    profiles = profile_tables(project, root, list(digests), workers, cache)
    description = describe_dataset(project, profiles, files, signed=signed)
    about = {item.path: item.about for item in generated}
    about |= {part.path: table.description for table in description.tables for part in table.parts if table.declared}
    rows = {profile.path: profile.rows for profile in profiles if profile.rows}
    facts = Facts(contents(project, files, about, rows), description.tables, registry["assets"], benchmark, signed)
    findings = [*benchmark.findings, *description.findings, *unmatched_contents(project, files)]
    findings += write_documents(project, facts, root)

    documents = (layout.CARD, layout.REVIEW_GUIDE, layout.CHECKLIST, layout.LICENSE)
    files += [entry_of(path, (root / path).read_bytes()) for path in documents]
    files += _written(root, [Generated(layout.CROISSANT, json_bytes(description.document), "")])
    attributes = git_attributes(files, HOSTS[project.release.host].large_file_bytes)
    return files + _written(root, [Generated(layout.GIT_ATTRIBUTES, attributes, "")]), findings


def _written(root: Path, generated: Iterable[Generated]) -> list[FileEntry]:
    entries = []
    for item in generated:
        (root / item.path).parent.mkdir(parents=True, exist_ok=True)
        (root / item.path).write_bytes(item.data)
        entries.append(entry_of(item.path, item.data))
    return entries
