"""The parts of keys that several steps share, and the one test of whether a result may be kept."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from packager.cache.store import Cache
from packager.core.hashing import FileEntry, digest_files
from packager.core.listing import Listed, Node
from packager.findings import Finding
from packager.plan.types import PlannedFile
from packager.registry.project import Project
from packager.registry.where import Where

_PASSING = ("policy.source_changed", "policy.unreadable_source", "policy.value_list")


def rules_of(project: Project) -> object:
    """All that decides which rows are kept and how files are repaired, the content of `in_file` lists included."""
    from packager.stage.value_lists import locate

    names = sorted({name for asset in project.assets for rule in asset.rows for name in _lists_in(rule.where)})
    lists = [Listed(name, str(file), Node.FILE, 1 << 20) for name in names if (file := locate(project, name))]
    # Keys are taken out and not picked, so that one which the policy gains later counts without an edit here.
    policy = replace(project.policy, include=(), exclude=(), waivers=(), min_cell_count=(), ocr=False)
    return (
        project.source,
        project.restricted_assets,
        project.places["restricted_assets"],
        policy,
        project.identity.replacements,
        digest_files(lists, 1),
    )


def _lists_in(where: Where) -> list[str]:
    inner = [name for test in (*where.all, *where.any) for name in _lists_in(test)]
    return [where.in_file, *inner] if where.in_file else inner


def contents_of(files: Sequence[PlannedFile], jobs: int, cache: Cache) -> list[str]:
    """Each file's SHA-256, or nothing for one that cannot be read."""
    # Pipes and devices have no size, and reading one might never end.
    listed = [Listed(e.path, e.file, Node.FILE, e.size) for e in files if e.size or e.source.is_file()]
    found = zip(listed, digest_files(listed, jobs, cache.recent), strict=True)
    digests = {entry.file: digest.sha256 for entry, digest in found if isinstance(digest, FileEntry)}
    return [digests.get(entry.file, "") for entry in files]


def is_settled(findings: Iterable[Finding]) -> bool:
    """A failure to read may be the machine's, such as a crash or a full disk, and the next run must try again."""
    return not any(item.rule.startswith(("coverage.", "run.")) or item.rule in _PASSING for item in findings)
