"""A benchmark's measurements, and the files that are written from them."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from packager.benchmark import paths
from packager.benchmark.branches import branch_registry
from packager.benchmark.contract import public_claims, public_contract, reference_faults, sealed
from packager.benchmark.evidence import measure_results, merged_numbers
from packager.benchmark.inputs import Inputs, Unusable, find_inputs
from packager.benchmark.lock import frozen_version
from packager.benchmark.scripts import SCRIPTS, Json, contract_bootstrap
from packager.benchmark.splits import measure_splits, split_registry
from packager.benchmark.versions import VERSION, Hashes, own_hashes, version_of
from packager.core import layout
from packager.core.generated import Generated
from packager.core.templating import reviewer_script
from packager.findings import Finding, UsageError
from packager.registry.project import Project
from packager.runtime.workers import Workers

_TABLES = {
    "results": "Each system's results, with intervals and ranks",
    "differences": "Paired differences between systems, with intervals",
    "classes": "Each system's results for each class",
}


def generated_paths(project: Project) -> list[str]:
    reserved = list(paths.contract_companions(project).values())
    reserved += [paths.SPLIT_REGISTRY] if project.splits else []
    reserved += [paths.BRANCH_REGISTRY] if project.branches else []
    if project.contract:
        reserved += [project.contract.path, *(f"scripts/{name}" for name in SCRIPTS)]
    return reserved


@dataclass
class Suite:
    project: Project
    inputs: Inputs
    contract: Json | None
    summary: Json | None = None
    """None without splits, or until they are counted."""
    measured: list[Json] | None = None
    """The bootstrap's inputs for each evaluation and metric. None without evaluations, or until they are scored."""
    findings: list[Finding] = field(default_factory=list)

    @classmethod
    def of(cls, project: Project, scripts: Hashes | None = None) -> "Suite":
        """Raises `UsageError` if the registries do not fit each other. The contract names `scripts`, or our own."""
        if faults := list(reference_faults(project)):
            raise UsageError(faults)
        scripts = scripts or own_hashes()
        version = frozen_version(project) or version_of(scripts) or VERSION
        contract = public_contract(project, project.contract, scripts, version) if project.contract else None
        return cls(project, find_inputs(project), contract)

    def count_splits(self) -> None:
        if self.project.splits:
            summary, findings = measure_splits(self.project, self.project.splits, self.inputs)
            self.summary = summary and sealed(summary)
            self.findings += findings

    def score(self, workers: Workers) -> None:
        if self.project.contract and self.contract and self.project.contract.evaluations:
            self.measured, findings = measure_results(
                self.project, self.project.contract, self.contract, self.inputs, workers
            )
            self.findings += findings

    def warn_of_merged_numbers(self) -> None:
        """Apart from `score`, which a frozen benchmark is spared."""
        if self.project.contract and self.contract:
            self.findings += merged_numbers(self.project, self.project.contract, self.contract, self.inputs)

    @property
    def scored(self) -> bool:
        return self.measured is not None or not (self.contract and self.contract["evaluations"])

    @cached_property
    def results(self) -> "list[contract_bootstrap.Result]":
        if self.contract is None or self.measured is None:
            return []
        return [contract_bootstrap.Result(self.contract, entry) for entry in self.measured]

    def counts(self) -> list[Generated]:
        about = "Each split's rows and sources, counted before any row was withheld"
        return [Generated(paths.suite_summary(self.project), _json(self.summary), about)] if self.summary else []

    def files(self, root: Path) -> Iterator[Generated]:
        """Every file that can be written from what was measured. `root` holds the payload."""
        project = self.project
        yield from self.counts()
        if self.contract and self.measured:
            evidence = sealed({"format": 1, "contract": self.contract["digest"], "results": self.measured})
            about = "Outcome counts and replicate values, with no id or row order"
            yield Generated(self.contract["files"]["bootstrap_inputs"], _json(evidence), about)
        if project.splits and self.summary:
            try:
                generated = {*layout.GENERATED, *generated_paths(project)}
                registry = split_registry(project, project.splits, self.summary, root, generated)
                yield Generated(paths.SPLIT_REGISTRY, _json(registry), "Each split's purpose, sources and access")
            except Unusable as unusable:
                self.findings.append(unusable.finding)
        if project.branches:
            about = "What the branches share, and where they differ"
            yield Generated(paths.BRANCH_REGISTRY, _json(branch_registry(project, project.branches)), about)
        if project.contract and self.contract:
            files = self.contract["files"]
            yield Generated(project.contract.path, _json(self.contract), "The evaluation contract and its metrics")
            about = "The numbers and rankings that are checked, and what each must agree with"
            yield Generated(files["claims"], _json(public_claims(project.contract)), about)
            yield from (Generated(f"scripts/{name}", reviewer_script(name), about) for name, about in SCRIPTS.items())
            tables = contract_bootstrap.tables_of(self.contract, self.results)
            for key, about in _TABLES.items():
                if files.get(key) in tables:
                    yield Generated(files[key], _csv(tables[files[key]]), about)


def _json(document: Json) -> bytes:
    """Indented, but with each list of numbers on one line: there can be a great many."""

    def text(value: Any, indent: str) -> str:
        inner = indent + "  "
        if isinstance(value, dict) and value:
            lines = (
                f"{inner}{json.dumps(key, ensure_ascii=False)}: {text(item, inner)}" for key, item in value.items()
            )
            return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
        if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            return "[\n" + ",\n".join(inner + text(item, inner) for item in value) + f"\n{indent}]"
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    return f"{text(document, '')}\n".encode()


def _csv(rows: list[dict[str, str]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
