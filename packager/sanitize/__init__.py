"""Remove metadata from a staged file without changing its content.

A repair vouches for nothing: the gate reads the repaired bytes like any others.
"""

import shutil
from pathlib import Path

from packager.anonymize import Anonymizer, anonymizer_for
from packager.core.expansion import Budget, Exhausted
from packager.core.limits import Limits
from packager.registry.identity import Identity
from packager.registry.project import Project
from packager.sanitize.job import Job, Repair
from packager.sanitize.registry import repairers_for

__all__ = ["Repair", "repair", "repair_for"]

_DEFAULT_LIMITS = Limits()


def repair_for(project: Project, file: Path | str, path: str, head: bytes) -> list[Repair]:
    anonymizer = anonymizer_for(project) if project.identity.anonymize else None
    return repair(file, path, head, project.identity, project.policy.limits, anonymizer)


def repair(
    file: Path | str,
    path: str,
    head: bytes,
    identity: Identity,
    limits: Limits = _DEFAULT_LIMITS,
    anonymizer: Anonymizer | None = None,
) -> list[Repair]:
    """Repairs the staged copy of `path`, whose first 4 KB are `head`. What is unsafe to repair keeps its bytes."""
    if not repairers_for(head, path, replacing=bool(identity.replacements), anonymizing=bool(anonymizer)):
        return []
    staged = Path(file)
    job = Job(path, path, identity.replacements, Budget(limits, staged.stat().st_size), staged, limits, anonymizer)
    if not job.wants(head):
        return []
    try:
        with staged.open("rb") as source:
            repaired = job.run(source)
    except Exhausted:  # The file is left whole, for the gate to name the limit.
        return []
    if repaired is not None:
        with repaired:
            # A new file, so that a staged copy which shares its blocks with the source cannot write through to it.
            mode = staged.stat().st_mode
            staged.unlink()
            with staged.open("wb") as target:
                shutil.copyfileobj(repaired, target)
            staged.chmod(mode)
    return job.repairs
