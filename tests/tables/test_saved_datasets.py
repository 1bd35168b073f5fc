"""Folders that `datasets` saved, and loads again."""

import json

import datasets
import pytest

from packager import api
from tests.stage.staging import SURVEY
from tests.support import digests
from tests.tables.reading import left_in

pytestmark = pytest.mark.usefixtures("in_process")
KINDS = ["flint", "quartzite", "chalk"]


def split(kinds, origins):
    """Its notes are as `load_dataset` leaves them."""
    rows = {"kind": kinds, "origin": origins, "finder": ["ilsebet"] * len(kinds)}
    text = datasets.Value("string")
    features = datasets.Features(kind=datasets.ClassLabel(names=KINDS), origin=text, finder=text)
    counts = {name: {"name": name, "num_examples": 4321, "num_bytes": 98765} for name in ("train", "test")}
    info = datasets.DatasetInfo(
        "Invented stones from invented beaches, each weighed twice on a kitchen scale and put back where it lay.",
        features=features,
        splits=datasets.SplitDict.from_split_dict(list(counts.values())),
        download_checksums={"/mnt/scratch/stones.csv": {"num_bytes": 98765}},
        dataset_size=98765,
    )
    return datasets.Dataset.from_dict(rows, features, info).with_format("numpy", ["kind", "finder"])


@pytest.fixture
def saved(workspace):
    train = split([0, 1, 0, 2, 1, 1], ["survey", "survey", "open", "open", "survey", "survey"])
    splits = datasets.DatasetDict(train=train, test=split([2, 2], ["open", "survey"]))
    splits.save_to_disk(workspace.root / "data/saved", num_shards={"train": 3, "test": 1})
    return workspace.bundle / "data/saved"


def test_a_filtered_folder_loads_and_its_notes_are_true(workspace, saved):
    files = {"files": ["data/saved/"]}
    workspace.restrict(rows=[files | {"where": SURVEY}], columns=[files | {"names": ["finder"]}])
    assert not api.build(workspace.root).errors
    loaded = datasets.load_from_disk(saved, keep_in_memory=True)  # Windows cannot replace a file that is mapped
    assert {name: own.to_dict() for name, own in loaded.items()} == {
        "train": {"kind": [0, 2], "origin": ["open", "open"]},
        "test": {"kind": [2], "origin": ["open"]},
    }
    for own in loaded.values():
        assert own.features["kind"].names == ["flint", "withheld_1", "chalk"]
        assert {name: counts.num_examples for name, counts in own.info.splits.items()} == {"train": 2, "test": 1}
    assert loaded["train"].info.splits["train"].shard_lengths == [0, 2, 0]
    shipped = b"".join(file.read_bytes() for file in saved.rglob("*.*"))
    assert not left_in(shipped, ["quartzite", "finder", "ilsebet", "survey", "4321", "98765", "scratch"])

    first = digests(saved)
    workspace.write("docs/more.md", "More.\n")
    assert not api.build(workspace.root).errors
    assert digests(saved) == first


def test_a_withheld_split_is_unlisted_and_its_notes_are_no_original_of_the_others(workspace, saved):
    source = workspace.root / "data/saved"
    assert (source / "train/dataset_info.json").read_bytes() == (source / "test/dataset_info.json").read_bytes()
    workspace.write("docs/dataset_info.json", (source / "train/dataset_info.json").read_bytes())
    workspace.restrict(paths=["data/saved/train/"])
    assert not api.build(workspace.root).errors
    assert list(datasets.load_from_disk(saved)) == ["test"]
    assert list(json.loads((saved / "test/dataset_info.json").read_bytes())["splits"]) == ["test"]


def test_a_file_that_only_has_the_name_of_such_a_note_is_traced(workspace):
    for folder in ("private", "docs"):
        workspace.write(f"{folder}/dataset_info.json", json.dumps({"description": "", "patients": ["K-4417"]}))
    workspace.restrict(paths=["private/"])
    assert "restricted.copy" in [item.rule for item in api.build(workspace.root).errors]
