"""Files that a replacement broke."""

from collections.abc import Iterator

from packager.findings import Finding, finding
from packager.stage.payload import Staged

_RULE = "identity.broken_by_replacement"


def damage_findings(staged: Staged) -> Iterator[Finding]:
    paths = [*(entry.path for entry in staged.files), *(repair.path for repair in staged.repairs)]
    imported = {name for repair in staged.repairs for name in repair.imports}
    modules = {part.partition(".")[0] for path in paths for part in path.split("/")} if imported else set()
    for repair in staged.repairs:
        if repair.damage:
            yield finding(_RULE, repair.path, repair.damage)
        for name in repair.imports:
            if name not in modules:
                yield finding(
                    _RULE,
                    repair.path,
                    f"An import became `{name}`, and no module of that name ships.",
                    remedy="If the package is yours, ship it, and it is renamed too. If anybody can install it, waive "
                    "the identity finding in this file, and the import stays.",
                    match=name,
                )
