"""A small benchmark to start each test from: two systems answer twelve questions about six invented beaches."""

import json
import shutil
import subprocess
import sys

from packager.benchmark import check_benchmark, describe_benchmark, freeze
from packager.runtime.workers import Workers
from tests.support import Workspace

RIGHT = {"plain": {0, 1, 2, 4, 6}, "tuned": {0, 1, 2, 3, 4, 5, 6, 7, 8, 10}}
TARGETS = [
    {"id": f"q-{n:02}", "beach": f"shore-{n // 2}", "source": "survey", "answer": "grey flint"} for n in range(12)
]
TRAINING = [{"id": f"t-{n}", "beach": f"cove-{n}", "source": "survey", "answer": "chalk"} for n in range(4)]
CONTRACT = {
    "path": "eval/contract.json",
    "key": "id",
    "prediction": {"answer": {"type": "text"}},
    "target": {"answer": {"type": "text"}},
    "metrics": [{"id": "accuracy", "kind": "exact_match"}, {"id": "overlap", "kind": "token_f1"}],
    "primary": "accuracy",
    "missing": "wrong",
    "malformed": "wrong",
    "bootstrap": {"seed": 5, "draws": 200, "unit": "row"},
    "systems": list(RIGHT),
    "evaluations": [{"id": "main", "split": "test", "predictions": "private/{system}.jsonl"}],
}


def split(name, role, **keys):
    return {
        "id": name,
        "role": role,
        "purpose": "A test.",
        "files": f"private/{name}.jsonl",
        "sources": "survey",
        **keys,
    }


def predictions(system):
    return [
        {"id": row["id"], "answer": "grey flint" if n in RIGHT[system] else "grey"} for n, row in enumerate(TARGETS)
    ]


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def run_script(bundle, name, *arguments, python=sys.executable):
    """As a reviewer would, in a Python that sees no installed package."""
    command = [python, "-I", "-S", f"scripts/{name}", *map(str, arguments)]
    done = subprocess.run(command, cwd=bundle, capture_output=True, encoding="utf-8", check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout + done.stderr


def replace_in(file, old, new):
    assert old.encode() in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode(), 1))


class Bench(Workspace):
    def __init__(self, root):
        super().__init__(root)
        self.restrict(paths=["private/"])
        self.write("private/test.jsonl", jsonl(TARGETS))
        self.write("private/train.jsonl", jsonl(TRAINING))
        for system in RIGHT:
            self.write(f"private/{system}.jsonl", jsonl(predictions(system)))
        self.edit(
            "splits", id_column="id", group_column="beach", splits=[split("train", "train"), split("test", "held-out")]
        )
        self.edit("contract", **CONTRACT)

    def describe(self):
        """Writes the payload and the benchmark's own files to `bundle`, with no other step of the build."""
        shutil.rmtree(self.bundle, ignore_errors=True)
        for folder in ("data", "docs"):
            shutil.copytree(self.root / folder, self.bundle / folder)
        benchmark = describe_benchmark(self.load(), self.plan(), self.bundle, Workers())
        for file in benchmark.files:
            self.write(self.bundle / file.path, file.data)
        self.write(self.bundle / "README.md", benchmark.card)
        self.write(self.bundle / "README_REVIEW.md", benchmark.review)
        return benchmark

    def check(self, **options):
        return check_benchmark(self.load(), self.bundle, **options)

    def freeze(self):
        return freeze(self.load())

    def faults(self):
        """What the gate says of a fresh bundle, apart from the reminder to freeze."""
        self.describe()
        return [item for item in self.check() if item.rule != "contract.not_frozen"]

    def shipped(self, path):
        return json.loads((self.bundle / path).read_bytes())
