"""Derives what the bootstrap needs from the private rows. Units are sorted by outcome: no id or order is left."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from packager.benchmark.arrays import ArrayScores
from packager.benchmark.inputs import (
    Inputs,
    Unusable,
    prediction_patterns,
    source_file,
    table_rows,
    target_patterns,
)
from packager.benchmark.scripts import (
    Json,
    contract_bootstrap,
    contract_files,
    contract_metrics,
    contract_rows,
    score_contract,
)
from packager.core.wording import counted
from packager.findings import Finding
from packager.registry.contract import Contract
from packager.registry.project import Project
from packager.runtime.workers import Workers

Outcome = tuple[Any, ...]

# Continuous scores are summed as integers, in steps of 1e-12, so that no sum depends on its order.
_STEPS = 10**12


def measure_results(
    project: Project, contract: Contract, public: Json, inputs: Inputs, workers: Workers
) -> tuple[list[Json] | None, list[Finding]]:
    """The bootstrap's inputs, if every evaluation could be scored, and what is wrong."""

    def size(index: int) -> int:
        evaluation = contract.evaluations[index]
        systems = public["evaluations"][index]["systems"]
        files = inputs.of([pattern for system in systems for pattern in prediction_patterns(evaluation, system)])
        # Each draw goes over the rows again, and a worker's time limit must allow for that.
        return sum(source_file(project, path).stat().st_size for path in files) * contract.bootstrap.draws // 25

    task = _Evaluate(project, contract, public, inputs)
    outcomes = list(workers.map(task, range(len(contract.evaluations)), label="Resampling", size=size))
    if findings := [outcome for outcome in outcomes if isinstance(outcome, Finding)]:
        return None, findings
    return [result for outcome in outcomes if isinstance(outcome, list) for result in outcome], []


def merged_numbers(project: Project, contract: Contract, public: Json, inputs: Inputs) -> Iterator[Finding]:
    """For each metric whose normalisation takes different numbers for one, the first evaluation in which it does."""
    task = _Evaluate(project, contract, public, inputs)
    left = {m["id"]: place for place, m in enumerate(public["metrics"]) if m["parameters"].get("normalize") == "squad"}
    for index, evaluation in enumerate(public["evaluations"]):
        # What cannot be scored has a finding of its own.
        with suppress(Unusable, contract_files.Problem):
            names = [name for name in evaluation["metrics"] if name in left]
            targets, predictions = task.tables(index) if names else ({}, {})
            for name in names:
                scorer = contract_rows.Scorer(public, public["metrics"][left[name]], evaluation["classes"], targets)
                if harm := _harm(scorer, predictions):
                    message = f"`{name}` drops the signs and points of numbers. In `{evaluation['id']}`, {harm}."
                    yield project.places["contract"].fault(
                        "contract.merged_numbers", ("metrics", left.pop(name)), message
                    )


def _harm(scorer: "contract_rows.Scorer", predictions: dict[str, "contract_rows.Rows"]) -> str:
    credited = [f"{system}: {name}" for system, rows in predictions.items() for name in scorer.merged_numbers(rows)]
    if credited:
        return (
            f"it credits {counted(len(credited), 'prediction')} with another number ({contract_files.some(credited)})"
        )
    alike = scorer.merged_targets()
    return f"it cannot tell the answers of {contract_files.some(alike)} apart" if alike else ""


@dataclass(frozen=True)
class _Evaluate:
    project: Project
    contract: Contract
    public: Json
    inputs: Inputs

    def __call__(self, index: int) -> list[Json] | Finding:
        try:
            return list(self._results(index))
        except Unusable as unusable:
            return unusable.finding
        except contract_files.Problem as problem:
            return self.project.places["contract"].fault("contract.unscorable", ("evaluations", index), str(problem))

    def _rows(self, patterns: Sequence[str]) -> list[tuple[str, Any]]:
        return [
            (f"{path}, row {number}", row)
            for path in self.inputs.of(patterns)
            for number, row in table_rows(self.project, source_file(self.project, path), path, [self.contract.key])
        ]

    def _predictions(self, index: int, targets: "contract_rows.Rows") -> dict[str, "contract_rows.Rows"]:
        declared, read, predictions = self.contract.evaluations[index], {}, {}
        for system in self.public["evaluations"][index]["systems"]:
            tables = []
            for pattern in prediction_patterns(declared, system):
                if pattern not in read:
                    read[pattern] = self._rows([pattern])
                rows = read[pattern]
                if declared.system_column and pattern in declared.predictions:
                    rows = list(score_contract.of_system(rows, declared.system_column, system))
                tables.append(contract_rows.predictions_by_key(rows, self.public))
            try:
                predictions[system] = contract_rows.joined(tables, targets, self.public)
            except contract_files.Problem as problem:
                raise contract_files.Problem(f"System `{system}`: {problem}") from None
        return predictions

    def tables(self, index: int) -> tuple["contract_rows.Rows", dict[str, "contract_rows.Rows"]]:
        """An evaluation's targets, and each system's predictions."""
        patterns = target_patterns(self.project, self.contract.evaluations[index])
        targets = contract_rows.by_key(self._rows(patterns), self.contract.key)
        return targets, self._predictions(index, targets)

    def _results(self, index: int) -> Iterator[Json]:
        evaluation = self.public["evaluations"][index]
        targets, predictions = self.tables(index)
        groups = _groups(targets, evaluation["unit"])
        for name in evaluation["metrics"]:
            metric = contract_files.named(self.public["metrics"], name, "metric")
            scorer = contract_rows.Scorer(self.public, metric, evaluation["classes"], targets)
            scored = [_scored(scorer, system, rows) for system, rows in predictions.items()]
            units = [[tuple(system.outcomes[row] for system in scored) for row in group] for group in groups]
            derive = _class_replicates if metric["kind"] in contract_metrics.CLASS_METRICS else _ratio_evidence
            derive = _pair_replicates if metric["kind"] in contract_metrics.PAIR_METRICS else derive
            yield {
                "evaluation": evaluation["id"],
                "metric": name,
                "rows": len(targets),
                "units": len(groups),
                "systems": list(predictions),
                "missing": [len(system.missing) for system in scored],
                "malformed": [len(system.malformed) for system in scored],
                **derive(scorer, units, self.public["bootstrap"]),
            }


def _scored(scorer: "contract_rows.Scorer", system: str, rows: "contract_rows.Rows") -> "contract_rows.Scored":
    try:
        scored = scorer.score(rows)
    except contract_files.Problem as problem:
        raise contract_files.Problem(f"System `{system}`: {problem}") from None
    if scorer.value(scored)[0] is None:
        raise contract_files.Problem(f"System `{system}`: `{scorer.metric['id']}` is undefined on these rows.")
    return scored


def _groups(targets: "contract_rows.Rows", unit: str) -> list[list[int]]:
    groups: dict[str, list[int]] = {}
    for index, (name, row) in enumerate(targets.items()):
        group = name if unit == "row" else contract_files.key_text(contract_files.cell(row, unit))
        if not group:
            raise contract_files.Problem(f"The target `{name}` has no `{unit}`, the bootstrap's unit.")
        groups.setdefault(group, []).append(index)
    if len(groups) < 2:
        raise contract_files.Problem(f"The targets are one unit (`{unit}`), and a bootstrap needs at least two.")
    return list(groups.values())


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return float(f"{value:.10g}") if isinstance(value, float) else value


def _ratio_evidence(scorer: "contract_rows.Scorer", units: list[list[tuple[Outcome, ...]]], bootstrap: Json) -> Json:
    discrete = all(float(outcome[0]).is_integer() for unit in units for row in unit for outcome in row if outcome)
    steps, systems = 1 if discrete else _STEPS, range(len(units[0][0]))
    sums = sorted(
        tuple(
            sum(round(row[system][part] * steps) for row in unit if row[system])
            for part in (0, 1)
            for system in systems
        )
        for unit in units
    )
    if discrete and bootstrap["ships"] == "counts":
        outcomes = [
            {"count": count, "numerators": unit[: len(systems)], "denominators": unit[len(systems) :]}
            for unit, count in Counter(sums).items()
        ]
        return {"outcomes": outcomes}
    return dict(_rounded(contract_bootstrap.resample(sums, scorer.metric, bootstrap)))


def _resampled(units: list[list[tuple[Outcome, ...]]], bootstrap: Json) -> tuple[list[Any], Iterator[Any]]:
    """Each system's outcomes, in an order that tells nothing, and their weights in each draw."""
    units = sorted(map(sorted, units))
    owners = np.repeat(np.arange(len(units)), [len(unit) for unit in units])
    draws = contract_bootstrap.picks(len(units), bootstrap)
    weights = (np.bincount(picked, minlength=len(units))[owners] for picked in draws)
    return list(zip(*(row for unit in units for row in unit), strict=True)), weights


def _replicated(estimates: Sequence[float | None], draws: Iterable[Sequence[float | None]], **more: Any) -> Json:
    replicates = [list(values) for values in zip(*draws, strict=True)]
    errors = [statistics.stdev(value for value in values if value is not None) for values in replicates]
    return dict(_rounded({"estimates": estimates, "standard_errors": errors, **more, "replicates": replicates}))


def _pair_replicates(scorer: "contract_rows.Scorer", units: list[list[tuple[Outcome, ...]]], bootstrap: Json) -> Json:
    outcomes, draws = _resampled(units, bootstrap)
    systems, metric = list(map(contract_metrics.Pairs, outcomes)), contract_metrics.PAIR_METRICS[scorer.kind]

    def values(weights: list[int]) -> list[float | None]:
        return [metric(pairs, weights) for pairs in systems]

    return _replicated(values([1] * len(outcomes[0])), (values(weights.tolist()) for weights in draws))


def _class_replicates(scorer: "contract_rows.Scorer", units: list[list[tuple[Outcome, ...]]], bootstrap: Json) -> Json:
    outcomes, draws = _resampled(units, bootstrap)
    systems = [scorer.class_scores(own, ArrayScores) for own in outcomes]

    def by_class(weights: Any) -> list[list[float | None]]:
        return [scorer.by_class(columns, weights) for columns in systems]

    def means(values: list[list[float | None]]) -> list[float | None]:
        return [contract_metrics.macro(own, scorer.parameters) for own in values]

    whole = by_class(np.ones(len(outcomes[0]), np.int64))
    classes = {label: [values[index] for values in whole] for index, label in enumerate(scorer.classes)}
    return _replicated(means(whole), map(means, map(by_class, draws)), classes=classes)
