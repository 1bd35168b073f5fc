"""Benchmarks that a reviewer can audit without the data: splits, branches, the frozen contract, and claims.

The modules are imported only for a project that has one of these registries.
"""

from dataclasses import dataclass, field
from pathlib import Path

from packager.core.generated import Generated
from packager.findings import Finding
from packager.plan.types import Plan
from packager.registry.project import Project
from packager.report import Report
from packager.runtime.workers import Workers

__all__ = ["Benchmark", "check_benchmark", "describe_benchmark", "freeze", "reserved_paths"]


@dataclass(frozen=True)
class Benchmark:
    files: list[Generated] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    commands: list[tuple[str, str]] = field(default_factory=list)
    """Each command for a reviewer, and what it shows."""
    card: str = ""
    review: str = ""
    """Markdown sections for the card and for the review guide."""


def _is_benchmark(project: Project) -> bool:
    return any(registry is not None for registry in (project.splits, project.branches, project.contract))


def reserved_paths(project: Project) -> list[str]:
    if not _is_benchmark(project):
        return []
    from packager.benchmark.suite import generated_paths

    return generated_paths(project)


def describe_benchmark(project: Project, plan: Plan, staged_root: Path, workers: Workers) -> Benchmark:
    """Counts and scores the private rows. Whether the result may ship is for `check_benchmark` to say."""
    if not _is_benchmark(project):
        return Benchmark()
    from packager.benchmark import documents
    from packager.benchmark.lock import kept_results
    from packager.benchmark.suite import Suite

    suite = Suite.of(project)
    if not suite.inputs.absent:
        suite.count_splits()
        suite.measured = kept_results(project, suite.contract, suite.inputs) if suite.contract else None
        if not suite.scored:
            suite.score(workers)
    files = list(suite.files(staged_root))
    findings = [*suite.inputs.absent, *suite.findings]
    return Benchmark(files, findings, documents.commands(suite), documents.card(suite), documents.review(suite))


def check_benchmark(project: Project, bundle_root: Path, *, without_data: bool = False) -> list[Finding]:
    if not _is_benchmark(project):
        return []
    from packager.benchmark.audit import audit

    return audit(project, bundle_root, without_data=without_data)


def freeze(project: Project, workers: Workers | None = None) -> Report:
    """Records the contract, the evaluator and each input. A benchmark with an error is not frozen."""
    from packager.benchmark.freezing import freeze_contract

    return freeze_contract(project, workers or Workers())
