#!/usr/bin/env python3
"""Scores predictions against targets, as this bundle's contract.json prescribes.

Tables are JSONL, JSON, CSV or TSV, plain or gzipped. An external metric is never computed: its score for each row
stands in the predictions, or in a file given with --scores.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

if __name__ == "__main__":
    # Find the scripts beside this one under `python -I` too, and leave no __pycache__ in the bundle.
    sys.dont_write_bytecode = True
    sys.path.append(str(Path(__file__).resolve().parent))

from contract_files import ROOT, Json, Located, Problem, cell, fold, frozen_contract, named, read_rows, run, some
from contract_rows import Rows, Scorer, by_key, joined, predictions_by_key


def evaluation_of(contract: Json, name: str | None) -> Json:
    if name:
        return named(contract["evaluations"], name, "evaluation")
    metrics = [metric["id"] for metric in contract["metrics"]]
    whole = {"id": "", "metrics": metrics, "primary": contract["primary"], "classes": contract["classes"]}
    return next(iter(contract["evaluations"]), whole)


def of_system(rows: Iterable[Located], column: str, system: str) -> Iterator[Located]:
    return ((place, row) for place, row in rows if fold(cell(row, column)) == fold(system))


def score(contract: Json, evaluation: Json, tables: Sequence[Rows], targets: Rows) -> Json:
    predictions = joined(tables, targets, contract)
    results: Json = {}
    for name in evaluation["metrics"]:
        metric = named(contract["metrics"], name, "metric")
        if metric["external"] and all(cell(row, metric["prediction"][0]) is None for row in predictions.values()):
            results[name] = {"value": None, "supplied": False}
            continue
        scorer = Scorer(contract, metric, evaluation["classes"], targets)
        scored = scorer.score(predictions)
        value, classes = scorer.value(scored)
        more = {"classes": classes, "unanswered": scored.unanswered, "merged": scorer.merged_numbers(predictions)}
        results[name] = {"value": value, "malformed": scored.malformed, **{k: v for k, v in more.items() if v}}
    if not any(result.get("supplied", True) for result in results.values()):
        raise Problem(f"The predictions hold no score for any of {some(list(results))}. Pass them with --scores.")
    return {
        "contract": contract["digest"],
        "evaluation": evaluation["id"],
        "targets": len(targets),
        "missing": [name for name in targets if name not in predictions],
        "primary": evaluation["primary"],
        "metrics": results,
    }


def score_files(contract: Json, evaluation: Json, predictions: Sequence[Path], targets: Path, system: str = "") -> Json:
    key = contract["key"]
    tables = []
    for file in predictions:
        rows = read_rows(file, file.name, key)
        tables.append(
            predictions_by_key(of_system(rows, evaluation["system_column"], system) if system else rows, contract)
        )
    return score(contract, evaluation, tables, by_key(read_rows(targets, targets.name, key), key))


def lines(result: Json, contract: Json) -> Iterator[str]:
    def shown(value: float | None) -> str:
        return "undefined" if value is None else f"{value:.6f}"

    def counted(names: list[str], fault: str) -> str:
        how = "scored as wrong" if contract[fault] == "wrong" else "left out"
        return f"{len(names)} {fault}, {how}: {some(names)}"

    evaluation = f", scored as in the evaluation `{result['evaluation']}`" if result["evaluation"] else ""
    yield f"{result['targets']} targets{evaluation}"
    if result["missing"]:
        yield f"Predictions: {counted(result['missing'], 'missing')}"
    width = max(map(len, result["metrics"]))
    for name, entry in result["metrics"].items():
        metric = named(contract["metrics"], name, "metric")
        notes = ["primary"] * (name == result["primary"]) + ["one over the mean"] * metric["reciprocal"]
        notes += ["external"] * bool(metric["external"])
        notes += [counted(entry["malformed"], "malformed")] if entry.get("malformed") else []
        notes += [f"{len(entry['unanswered'])} without an answer, scored as wrong"] if "unanswered" in entry else []
        value = shown(entry["value"]) if entry.get("supplied", True) else "not supplied"
        yield f"{name:<{width}}  {value}" + (f"  ({'; '.join(notes)})" if notes else "")
        if merged := entry.get("merged"):
            yield f"  WARNING: `squad` drops signs and points, and credits {len(merged)} wrong numbers: {some(merged)}"
        yield from (f"    {shown(inner):>9}  {label}" for label, inner in entry.get("classes", {}).items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("targets", type=Path)
    parser.add_argument("--evaluation", metavar="ID", help="use this evaluation's metrics and classes (default: first)")
    parser.add_argument("--scores", type=Path, action="append", default=[], metavar="FILE", help="external scores")
    parser.add_argument("--system", default="", metavar="NAME", help="pick one system from files that hold several")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    options = parser.parse_args()
    contract = frozen_contract(ROOT)
    evaluation = evaluation_of(contract, options.evaluation)
    if options.system and not evaluation.get("system_column"):
        raise Problem("The contract names no column of systems for this evaluation, so --system cannot pick one.")
    files = [options.predictions, *options.scores]
    result = score_files(contract, evaluation, files, options.targets, options.system)
    print(json.dumps(result, indent=2) if options.json else "\n".join(lines(result, contract)))
    return 0


if __name__ == "__main__":
    run(main)
