import pytest

from packager.benchmark import Benchmark, check_benchmark, describe_benchmark, freeze, reserved_paths
from packager.findings import UsageError
from packager.runtime.workers import Workers
from tests.benchmark.bench import CONTRACT, split

EVALUATION, ACCURACY = CONTRACT["evaluations"][0], CONTRACT["metrics"][0]
RESULT = {"evaluation": "main", "system": "tuned"}
JUDGE = {"id": "accuracy", "kind": "external", "external": {"name": "Judge", "version": "1", "settings": {}}}
NUMBER = {"accuracy": {"type": "number"}}
BRANCHES = [{"id": name, "settings": {"policy": name}} for name in "ab"]


def claim(**keys):
    return {"claims": [{"id": "c", "document": "docs/a.md", "quote": "is {}", "values": [RESULT], **keys}]}


def test_a_project_without_the_registries_gets_nothing(workspace):
    project = workspace.load()
    assert reserved_paths(project) == check_benchmark(project, workspace.root) == []
    assert describe_benchmark(project, workspace.plan(), workspace.root, Workers()) == Benchmark()
    with pytest.raises(UsageError, match="no contract"):
        freeze(project)


def test_every_generated_file_is_reserved(bench):
    assert {file.path for file in bench.describe().files} <= set(reserved_paths(bench.load()))


@pytest.mark.parametrize(
    ("registry", "keys", "words"),
    [
        ("contract", {"primary": "acuracy"}, "Did you mean `accuracy`"),
        ("contract", {"path": "../contract.json"}, "no path inside the bundle"),
        ("contract", {"path": "eval/rules.json"}, "named contract.json"),
        ("contract", {"metrics": [ACCURACY, ACCURACY]}, "listed twice"),
        ("contract", {"metrics": [ACCURACY | {"kind": "box_iou"}]}, "reads one `box` field"),
        ("contract", {"metrics": [ACCURACY | {"target": "anser"}]}, "Did you mean `answer`"),
        ("contract", {"metrics": [ACCURACY | {"parameters": {"bins": 3}}]}, "no parameter `bins`"),
        ("contract", {"metrics": [ACCURACY | {"reciprocal": True}]}, "is for external metrics"),
        ("contract", {"metrics": [{"id": "accuracy", "kind": "external"}], "prediction": NUMBER}, "what gave its"),
        ("contract", {"metrics": [JUDGE], "prediction": NUMBER}, "what a wrong one scores"),
        ("contract", {"prediction": {"answer": {"type": "text", "wide": True}}}, "`wide` is for"),
        ("contract", {"prediction": {"answer": {"type": "text"}, "p": {"type": "scores"}}}, "classes are not listed"),
        ("contract", {"classes": ["=1+1"]}, "as a formula"),
        ("contract", {"systems": None}, "names no system"),
        ("contract", {"evaluations": [EVALUATION | {"split": "train"}]}, "no held-out or validation split"),
        ("contract", {"evaluations": [EVALUATION | {"split": ""}]}, "has no targets"),
        ("contract", {"evaluations": [EVALUATION | {"metrics": ["overlap"]}]}, "no metric of this evaluation"),
        ("contract", {"evaluations": [EVALUATION | {"predictions": "private/plain.jsonl"}]}, "the same predictions"),
        ("contract", claim(quote="is {} or {}"), "there are 1 values"),
        ("contract", claim(quote="{}"), "some of the document's words"),
        ("contract", claim(document="/etc/motd"), "no path inside the bundle"),
        ("contract", claim(values=[RESULT | {"table": "a.csv"}]), "exactly one of `evaluation`"),
        ("contract", claim(values=[RESULT | {"scale": 0}]), "other than 0"),
        ("contract", claim(values=[], ranking={"table": "a.csv"}), "its `column` and `label`"),
        ("splits", {"id_column": None}, "needs a `id_column`"),
        ("splits", {"splits": [split("test", "held-out", sources=["a", "b"])]}, "needs a `source_column`"),
        ("splits", {"splits": [split("test", "held-out", unseen_labels=["a"])]}, "with the training splits"),
        ("branches", {"variable": "seed", "shared": {"a": 1}, "branches": BRANCHES}, "no value of the variable"),
        ("branches", {"variable": "policy", "shared": {"policy": 1}, "branches": BRANCHES}, "both the variable"),
    ],
)
def test_a_fault_in_a_registry_is_refused_at_its_line(bench, registry, keys, words):
    bench.edit(registry, **keys)
    with pytest.raises(UsageError) as raised:
        bench.describe()
    fault = next(item for item in raised.value.findings if words in item.message)
    assert (fault.path, fault.location[:5]) == (f"registries/{registry}.yaml", "line ")
