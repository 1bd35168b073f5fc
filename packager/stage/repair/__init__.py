"""Remove metadata from a staged file without changing its content.

A repair vouches for nothing: the gate reads the repaired bytes like any others.
"""

import shutil
from pathlib import Path

from packager.core.expansion import Budget, Exhausted
from packager.registry.identity import Identity
from packager.registry.limits import Limits
from packager.stage.repair.job import Job, Repair
from packager.stage.repair.table import repairers_for

__all__ = ["Repair", "repair"]

_DEFAULT_LIMITS = Limits()


def repair(
    file: Path | str, path: str, head: bytes, identity: Identity, limits: Limits = _DEFAULT_LIMITS
) -> list[Repair]:
    """Repairs the staged copy of `path`, whose first 4 KB are `head`. What is unsafe to repair keeps its bytes."""
    if not repairers_for(head, path, replacing=bool(identity.replacements)):
        return []
    staged = Path(file)
    job = Job(path, path, identity.replacements, Budget(limits, staged.stat().st_size), staged, limits)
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
