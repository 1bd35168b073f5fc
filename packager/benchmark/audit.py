"""The gate's part: holds a finished bundle against the registries, the lock and the private rows."""

import re
from collections.abc import Iterator
from pathlib import Path

from packager.benchmark import paths
from packager.benchmark.branches import branch_findings
from packager.benchmark.contract import public_claims
from packager.benchmark.differences import first_difference
from packager.benchmark.documents import card, review
from packager.benchmark.lock import (
    Lock,
    changes,
    current_lock,
    frozen_document,
    frozen_results,
    frozen_version,
    lost_inputs,
    read_lock,
    results_digest,
    shipped_changes,
)
from packager.benchmark.scripts import Json, check_claims, contract_files, score_contract
from packager.benchmark.suite import Suite
from packager.benchmark.versions import Hashes, closest_hashes, own_hashes
from packager.core import layout
from packager.core.hashing import digest, file_digest
from packager.core.patterns import excluding, including
from packager.core.wording import counted
from packager.findings import Finding, finding
from packager.registry.contract import Contract
from packager.registry.metrics import first_version
from packager.registry.project import Project
from packager.runtime.workers import Workers


def audit(project: Project, root: Path, *, without_data: bool) -> list[Finding]:
    shipped = {path: file_digest(root / path) for path in own_hashes() if (root / path).is_file()}
    metrics = project.contract.metrics if project.contract else ()
    scripts = closest_hashes(shipped, max([frozen_version(project) or 1, *map(first_version, metrics)]))
    suite = Suite.of(project, scripts)
    findings = list(branch_findings(project, project.branches, suite.inputs)) if project.branches else []
    absent = list(suite.inputs.absent)
    frozen = read_lock(project) if suite.contract else None
    unchanged = False
    if suite.contract and frozen:
        now = current_lock(suite.contract, suite.inputs)
        changed = list(changes(project, frozen, now))
        unchanged = not changed
        findings += [*changed, *shipped_changes(project, frozen, now, root)]
        if not absent:
            message = "This input was frozen, and it is gone."
            absent = [finding("contract.input_absent", path, message) for path in lost_inputs(project, frozen, now)]
    elif suite.contract:
        findings.append(project.places["contract"].fault("contract.not_frozen", (), "The contract was never frozen."))

    if absent:
        findings += [_without_data(len(absent), frozen)] if without_data else absent
        if frozen and unchanged:
            findings += _adopt_frozen(suite, frozen, root)
    else:
        suite.count_splits()
        # Scoring again would give the frozen results, so a bundle that holds them is spared the time.
        suite.measured = _shipped_results(suite, frozen, root) if frozen and unchanged else None
        if not suite.scored:
            suite.score(Workers())
        suite.warn_of_merged_numbers()
        if frozen and unchanged:
            findings += _derived_changes(suite, frozen)

    findings += [*_mismatches(suite, root, scripts), *_document_findings(suite, root)]
    if project.contract and suite.contract:
        findings += _example_findings(project.contract, suite.contract, root)
        findings += _claim_findings(suite, project.contract, suite.contract, root)
    return [*suite.findings, *findings]


def _without_data(count: int, frozen: Lock | None) -> Finding:
    instead = "were held against the lock instead" if frozen else "were not checked, nor were the claims on them"
    message = (
        f"The benchmark lacks {counted(count, 'input')} here, so the splits were not searched for overlaps and "
        f"absent run settings were not read. Counts and results {instead}."
    )
    return finding("contract.without_data", paths.LOCK if frozen else "registries", message)


def _results_path(suite: Suite) -> str:
    return paths.contract_companions(suite.project).get("bootstrap_inputs", "")


def _shipped_results(suite: Suite, frozen: Lock, root: Path) -> list[Json] | None:
    return frozen_results(frozen, root / path) if (path := _results_path(suite)) else None


def _adopt_frozen(suite: Suite, frozen: Lock, root: Path) -> Iterator[Finding]:
    suite.measured = _shipped_results(suite, frozen, root)
    counts = paths.suite_summary(suite.project)
    suite.summary = frozen_document(frozen, counts, root / counts)
    unmatched = [] if suite.scored else [_results_path(suite)]
    unmatched += [counts] if suite.project.splits and not suite.summary else []
    for path in unmatched:
        yield finding("contract.mismatch", path, "The bundle's copy is absent, or is not the file that was frozen.")
    if suite.summary and suite.project.splits:
        declared = [(split.id, split.role, list(split.sources)) for split in suite.project.splits.splits]
        if declared != [(s["id"], s["role"], [entry["id"] for entry in s["sources"]]) for s in suite.summary["splits"]]:
            suite.summary = None
            message = "The splits changed after the contract was frozen."
            yield suite.project.places["splits"].fault("contract.changed", ("splits",), message)


def _derived_changes(suite: Suite, frozen: Lock) -> Iterator[Finding]:
    message = "The registries now give other counts or results than those that were frozen."
    for file in suite.counts():
        if digest([file.data]) != frozen.derived.get(file.path):
            yield finding("contract.changed", file.path, message)
    if suite.measured and results_digest(suite.measured) != frozen.results:
        yield finding("contract.changed", _results_path(suite), message)


def _mismatches(suite: Suite, root: Path, scripts: Hashes) -> Iterator[Finding]:
    own = own_hashes()
    for file in suite.files(root):
        if not (root / file.path).is_file():
            yield finding("contract.mismatch", file.path, "The bundle lacks this generated file.")
        elif scripts.get(file.path) != own.get(file.path):
            if file_digest(root / file.path) != scripts[file.path]:
                message = "The bundle's other scripts are an earlier packager's, and this one is not as that wrote it."
                yield finding("contract.mismatch", file.path, message)
        elif (found := (root / file.path).read_bytes()) != file.data:
            location, detail = first_difference(file.path, file.data, found)
            message = f"The file is not what the registries and the rows give. {detail}"
            yield finding("contract.mismatch", file.path, message, location=location)


def _document_findings(suite: Suite, root: Path) -> Iterator[Finding]:
    documents = {layout.CARD: card(suite), layout.REVIEW_GUIDE: review(suite)}
    policy = suite.project.policy
    named = including(policy.include, layout.CARD) is not None and excluding(policy.exclude, layout.CARD) is None
    if named and (suite.project.source / layout.CARD).exists():
        del documents[layout.CARD]  # The authors' own card stands in place of ours; their claims tie its figures.
    for path, text in documents.items():
        lines = set((root / path).read_text("utf-8", "replace").splitlines()) if (root / path).is_file() else set()
        if line := next((line for line in text.splitlines() if re.search(r"\d", line) and line not in lines), None):
            yield finding("contract.mismatch", path, f"A figure was changed or removed. This line belongs here: {line}")


def _example_findings(contract: Contract, public: Json, root: Path) -> Iterator[Finding]:
    if example := contract.example:
        try:
            evaluation = score_contract.evaluation_of(public, None)
            score_contract.score_files(public, evaluation, [root / example.predictions], root / example.targets)
        except contract_files.Problem as problem:
            yield finding("contract.example", example.predictions, f"The card's scoring command would fail: {problem}")


def _claim_findings(suite: Suite, contract: Contract, public: Json, root: Path) -> Iterator[Finding]:
    checker = check_claims.Claims(root, public, suite.results)
    for claim, shipped in zip(contract.claims, public_claims(contract)["claims"], strict=True):
        computed = [value.evaluation for value in (*claim.values, *claim.columns.values())]
        # Another finding already says why there are no results.
        if suite.scored or not (any(computed) or (claim.ranking and claim.ranking.evaluation)):
            for fault in checker.check(shipped)[1]:
                yield finding("claim.mismatch", claim.document, f"Claim `{claim.id}`: {fault}", match=claim.id)
