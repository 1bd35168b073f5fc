"""Puts the golden vectors to the evaluator. As a script, it records the answers that this version does not have yet.

Answers hold no message, so wording is free to change.
"""

import hashlib
import json
import tempfile
from functools import partial
from pathlib import Path

import yaml

from packager.benchmark.scripts import check_claims, contract_files, contract_rows, score_contract
from packager.benchmark.versions import VERSION
from tests.benchmark.bench import Bench, jsonl

VECTORS = yaml.safe_load(Path(__file__).with_name("vectors.yaml").read_bytes())
VERSIONS = range(1, VERSION + 1)
SYSTEMS = ("a", "b", "c")
REFUSED = "refused"


def scoring(case, settings, folder, version):
    """Each system's values by the reviewer's script, and digests of all that a build computes."""
    bench, contract = Bench(folder), dict(case)
    rows, _ = contract.pop("rows"), contract.pop("since", 1)
    lock = {"contract": {}, "inputs": {}, "derived": {}, "results": "", "verbatim": []}
    bench.write("registries/contract.lock", json.dumps({"format": 2, "evaluator": version, **lock}))
    for side in ("target", *SYSTEMS):
        table = [{"id": n, "pair": n // 2, **row[side]} for n, row in enumerate(rows) if side in row]
        bench.write(f"private/{side}.jsonl", jsonl(table))
    evaluation = {"id": "main", "targets": "private/target.jsonl", "predictions": "private/{system}.jsonl"}
    contract = {"target": None, "primary": case["metrics"][0]["id"], **contract, **settings}
    bench.edit("contract", systems=list(SYSTEMS), evaluations=[evaluation], **contract)
    if bench.describe().findings:
        return REFUSED
    public = bench.shipped("eval/contract.json")
    answer = {
        "inputs": contract_files.digest_of({"results": bench.shipped(public["files"]["bootstrap_inputs"])["results"]})
    }
    for table in sorted((bench.bundle / "eval/results").glob("*.csv")):
        answer[table.name] = hashlib.sha256(table.read_bytes()).hexdigest()
    for system in SYSTEMS:
        files = [folder / f"private/{system}.jsonl"], folder / "private/target.jsonl"
        metrics = score_contract.score_files(public, public["evaluations"][0], *files)["metrics"]
        answer[system] = ", ".join(f"{name} {entry['value']:.9f}" for name, entry in metrics.items())
    return answer


def reading(text, folder, version):
    (folder / "table").write_bytes(text.encode())
    try:
        return json.dumps(contract_rows.by_key(contract_files.read_rows(folder / "table", "table", "id"), "id"))
    except contract_files.Problem:
        return REFUSED


def claiming(document, claim, folder, version):
    (folder / "t.csv").write_bytes(VECTORS["claims"]["table"].encode())
    (folder / "d.md").write_bytes(document.encode())
    tie, claim = {"table": "t.csv", "column": "n"}, {"document": "d.md", **claim}
    if "values" in claim:
        claim["values"] = [tie | value for value in claim["values"]]
    if "ranking" in claim:
        claim["ranking"] = tie | {"label": "name"} | claim["ranking"]
    if "columns" in claim:
        claim["columns"] = {name: tie | value for name, value in claim["columns"].items()}
    compared, faults = check_claims.Claims(folder, {}, []).check(claim)
    return f"{compared} compared, {len(faults)} wrong"


QUESTIONS = {
    **{
        f"{name}, {mode}": partial(scoring, case, settings)
        for name, case in VECTORS["scoring"].items()
        for mode, settings in VECTORS["settings"].items()
    },
    **{f"table, {name}": partial(reading, text) for name, text in VECTORS["tables"].items()},
    **{f"claim, {name}": partial(claiming, *case) for name, case in VECTORS["claims"]["cases"].items()},
}


def questions(version):
    """Those that the version could be asked."""
    later = {name for name, case in VECTORS["scoring"].items() if case.get("since", 1) > version}
    return [name for name in QUESTIONS if name.partition(",")[0] not in later]


def recorded(version):
    file = Path(__file__).with_name(f"version-{version}.json")
    return json.loads(file.read_bytes()) if file.exists() else {}


def answers_of(version):
    """A version's file holds the answers that are new in it, or differ from those of the version before."""
    return (answers_of(version - 1) if version > 1 else {}) | recorded(version)


if __name__ == "__main__":
    answers, earlier = recorded(VERSION), answers_of(VERSION - 1)
    # Once a version has its file, it gains the answers to new vectors only.
    for name in [name for name in QUESTIONS if not answers or name not in answers | earlier]:
        with tempfile.TemporaryDirectory() as scratch:
            if (answer := QUESTIONS[name](Path(scratch), VERSION)) != earlier.get(name):
                answers[name] = answer
    Path(__file__).with_name(f"version-{VERSION}.json").write_bytes(json.dumps(answers, indent=1).encode() + b"\n")
