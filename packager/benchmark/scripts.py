"""Our own reviewer scripts, imported from templates/, so that the build, the gate and the reviewer share one evaluator.

A bundle's copy of them is only ever hashed and compared; it is never run.
"""

import importlib.util
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

from packager.core.templating import template_folder

__all__ = [
    "CLAIMS_SCRIPT", "SCRIPTS", "Json", "check_claims", "contract_bootstrap", "contract_files", "contract_metrics",
    "contract_rows", "recompute_bootstrap", "score_contract",
]  # fmt: skip

Json = dict[str, Any]

CLAIMS_SCRIPT = "check_claims.py"
# In the order in which they import each other.
SCRIPTS = {
    "contract_files.py": "Reads tables and the contract, for the other scripts",
    "contract_metrics.py": "The metrics",
    "contract_rows.py": "Joins predictions to targets and applies the schemas",
    "contract_bootstrap.py": "The paired bootstrap and the result tables",
    "score_contract.py": "Scores predictions under the contract",
    "recompute_bootstrap.py": "Recomputes the result tables and compares them",
    CLAIMS_SCRIPT: "Checks the documents' numbers and rankings",
}


def _imported(files: tuple[str, ...]) -> dict[str, ModuleType]:
    """The scripts find each other by their bare names, which stand in `sys.modules` only while they load."""
    names = [file.removesuffix(".py") for file in files]
    before = {name: sys.modules[name] for name in names if name in sys.modules}
    modules = {}
    try:
        for name in names:
            spec = importlib.util.spec_from_file_location(name, template_folder() / "scripts" / f"{name}.py")
            if spec is None or spec.loader is None:
                raise ImportError(name)
            sys.modules[name] = modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(modules[name])
    finally:
        for name in modules:
            del sys.modules[name]
        sys.modules.update(before)
    return modules


if TYPE_CHECKING:
    import check_claims
    import contract_bootstrap
    import contract_files
    import contract_metrics
    import contract_rows
    import recompute_bootstrap
    import score_contract
else:
    globals().update(_imported(tuple(SCRIPTS)))
