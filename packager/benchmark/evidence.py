"""Derives what the bootstrap needs from the private rows. Units are sorted by outcome: no id or order is left."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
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
                tables.append(contract_rows.by_key(rows, self.contract.key))
            try:
                predictions[system] = contract_rows.joined(tables, targets, self.public)
            except contract_files.Problem as problem:
                raise contract_files.Problem(f"System `{system}`: {problem}") from None
        return predictions

    def _results(self, index: int) -> Iterator[Json]:
        evaluation = self.public["evaluations"][index]
        patterns = target_patterns(self.project, self.contract.evaluations[index])
        targets = contract_rows.by_key(self._rows(patterns), self.contract.key)
        predictions = self._predictions(index, targets)
        groups = _groups(targets, evaluation["unit"])
        for name in evaluation["metrics"]:
            metric = contract_files.named(self.public["metrics"], name, "metric")
            scorer = contract_rows.Scorer(self.public, metric, evaluation["classes"], targets)
            scored = [_scored(scorer, system, rows) for system, rows in predictions.items()]
            units = [[tuple(system.outcomes[row] for system in scored) for row in group] for group in groups]
            derive = _class_replicates if metric["kind"] in contract_metrics.CLASS_METRICS else _ratio_evidence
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


def _class_replicates(scorer: "contract_rows.Scorer", units: list[list[tuple[Outcome, ...]]], bootstrap: Json) -> Json:
    units = sorted(map(sorted, units))
    rows = [row for unit in units for row in unit]
    owners = np.repeat(np.arange(len(units)), [len(unit) for unit in units])
    systems = [scorer.class_scores(outcomes, ArrayScores) for outcomes in zip(*rows, strict=True)]
    weights: Any = np.ones(len(rows), np.int64)
    whole = [scorer.by_class(columns, weights) for columns in systems]
    replicates: list[list[float | None]] = [[] for _ in systems]
    for picked in contract_bootstrap.picks(len(units), bootstrap):
        weights = np.bincount(picked, minlength=len(units))[owners]
        for columns, values in zip(systems, replicates, strict=True):
            values.append(contract_metrics.macro(scorer.by_class(columns, weights), scorer.parameters))
    defined = [[value for value in values if value is not None] for values in replicates]
    evidence = {
        "estimates": [contract_metrics.macro(values, scorer.parameters) for values in whole],
        "standard_errors": [statistics.stdev(values) for values in defined],
        "classes": {label: [values[index] for values in whole] for index, label in enumerate(scorer.classes)},
        "replicates": replicates,
    }
    return dict(_rounded(evidence))
