"""`packager freeze`."""

import json

from msgspec.structs import replace

from packager.benchmark import paths
from packager.benchmark.branches import branch_findings
from packager.benchmark.lock import (
    changes,
    current_lock,
    lost_inputs,
    read_lock,
    results_digest,
    verbatim_inputs,
    write_lock,
)
from packager.benchmark.suite import Suite
from packager.core.hashing import digest
from packager.core.wording import counted
from packager.findings import has_errors, usage_error
from packager.registry.project import Project
from packager.report import Report
from packager.runtime.workers import Workers
from packager.waivers import waived


def freeze_contract(project: Project, workers: Workers) -> Report:
    suite = Suite.of(project)
    if suite.contract is None:
        message = "The project has no contract to freeze."
        raise usage_error("registry.missing", "registries/contract.yaml", message, remedy="Write it, then freeze.")
    if suite.inputs.absent:
        return Report(tuple(suite.inputs.absent))
    before, now = read_lock(project), current_lock(suite.contract, suite.inputs)
    suite.count_splits()
    suite.score(workers)
    suite.warn_of_merged_numbers()
    if project.branches:
        suite.findings += branch_findings(project, project.branches, suite.inputs)
    findings = waived(suite.findings, [(project.policy.waivers, project.places["policy"])], idle=("",))
    if has_errors(findings):
        return Report(findings, notes=("Nothing was frozen.",))
    derived = {file.path: digest([file.data]) for file in suite.counts()}
    figures = results_digest(suite.measured)
    verbatim = verbatim_inputs(project, suite.inputs)
    write_lock(project, replace(now, derived=derived, results=figures, verbatim=verbatim))
    (project.private_folder() / paths.KEPT).write_text(json.dumps({"results": suite.measured}), "utf-8")
    notes = [f"Froze the contract, the evaluator and {counted(len(now.inputs), 'input')} in {paths.LOCK}."]
    if before:
        notes += [f"Since the last freeze, {item.path}: {item.message}" for item in changes(project, before, now)]
        notes += [f"Since the last freeze, {path} is gone." for path in lost_inputs(project, before, now)]
        notes.append("The results are as they were." if before.results == figures else "The results changed.")
    details = {"lock": paths.LOCK, "contract": suite.contract["digest"], "inputs": len(now.inputs)}
    return Report(findings, notes=tuple(notes), details=details)
