"""The contract and the claims as they ship. They follow from the registries alone, and name no private file."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict, fields

from packager.benchmark import paths
from packager.benchmark.inputs import prediction_patterns, systems_of, withholding_assets
from packager.benchmark.scripts import CLAIMS_SCRIPT, Json, contract_files
from packager.benchmark.versions import Hashes
from packager.findings import Finding
from packager.registry.contract import Contract, Evaluation, unknown
from packager.registry.metrics import KINDS, Metric, fields_of, parameters_of
from packager.registry.project import Project


def sealed(document: Json) -> Json:
    """The document as JSON gives it back, with the digest by which the scripts notice a change."""
    plain: Json = json.loads(json.dumps(document))
    return {**plain, "digest": contract_files.digest_of(plain)}


def public_contract(project: Project, contract: Contract, scripts: Hashes, version: int) -> Json:
    return sealed(
        {
            "format": 1,
            "kind": contract_files.CONTRACT_KIND,
            "path": contract.path,
            "description": contract.description,
            "key": contract.key,
            "prediction": msgspec.to_builtins(contract.prediction),
            "target": msgspec.to_builtins(contract.target),
            "classes": contract.classes,
            "metrics": [_metric(contract, metric, version) for metric in contract.metrics],
            "primary": contract.primary,
            "missing": contract.missing,
            "malformed": contract.malformed,
            "bootstrap": {"method": "paired percentile", **asdict(contract.bootstrap)},
            "comparisons": contract.comparisons,
            "evaluations": [_evaluation(project, contract, evaluation) for evaluation in contract.evaluations],
            "files": paths.contract_companions(project),
            "evaluator": {path: digest for path, digest in scripts.items() if path != f"scripts/{CLAIMS_SCRIPT}"},
        }
    )


def _metric(contract: Contract, metric: Metric, version: int) -> Json:
    lower = metric.lower_is_better or KINDS[metric.kind].lower_is_better
    return {
        "id": metric.id,
        "kind": metric.kind,
        "definition": f"{metric.definition} {KINDS[metric.kind].definition}".strip(),
        "prediction": fields_of(metric, "prediction", contract.prediction),
        "target": fields_of(metric, "target", contract.target),
        "parameters": parameters_of(metric, version),
        "external": msgspec.to_builtins(metric.external),
        "reciprocal": metric.reciprocal,
        "higher_is_better": lower == metric.reciprocal,
    }


def _evaluation(project: Project, contract: Contract, evaluation: Evaluation) -> Json:
    systems = systems_of(project, evaluation)
    predictions = [pattern for system in systems for pattern in prediction_patterns(evaluation, system)]
    return {
        "id": evaluation.id,
        "description": evaluation.description,
        "split": evaluation.split or None,
        **({} if evaluation.split else {"assets": withholding_assets(project, [*evaluation.targets, *predictions])}),
        "systems": systems,
        "system_column": evaluation.system_column or None,
        "metrics": contract.metrics_of(evaluation),
        "primary": evaluation.primary or contract.primary,
        "classes": evaluation.classes or contract.classes,
        "unit": evaluation.unit or contract.bootstrap.unit,
    }


def public_claims(contract: Contract) -> Json:
    return sealed({"format": 1, "claims": _given(contract.claims)})


def _given(value: Any) -> Any:
    """Only the keys that differ from their defaults."""
    if isinstance(value, msgspec.Struct):
        pairs = ((entry, getattr(value, entry.name)) for entry in fields(value))
        return {entry.name: _given(item) for entry, item in pairs if item and item != entry.default}
    if isinstance(value, dict):
        return {key: _given(item) for key, item in value.items()}
    return [_given(item) for item in value] if isinstance(value, tuple) else value


def reference_faults(project: Project) -> Iterator[Finding]:
    """Faults between one registry and another."""
    splits = project.splits.splits if project.splits else ()
    training = [split.id for split in splits if split.role == "train"]
    for index, branch in enumerate(project.branches.branches if project.branches else ()):
        if branch.split:
            key = ("branches", index, "split")
            yield from unknown(branch.split, training, "training split", project.places["branches"], key)
    scored = [split.id for split in splits if split.role != "train"]
    for index, evaluation in enumerate(project.contract.evaluations if project.contract else ()):
        places, place = project.places["contract"], ("evaluations", index)
        if evaluation.split:
            yield from unknown(evaluation.split, scored, "held-out or validation split", places, (*place, "split"))
        systems = systems_of(project, evaluation)
        if not systems:
            message = f"The evaluation `{evaluation.id}` names no system."
            yield places.fault("registry.missing_key", place, message, remedy="List `systems`, or write branches.yaml.")
        if (
            len(systems) > 1
            and not evaluation.system_column
            and any("{system}" not in p for p in evaluation.predictions)
        ):
            message = "Every system would get the same predictions."
            remedy = "Put `{system}` in each path, or name the `system_column`."
            yield places.fault("registry.value", (*place, "predictions"), message, remedy=remedy)
