"""Tables, splits, keys, references and file sets as release.yaml declares them."""

import fnmatch
import io
import json
import random

import pytest
from PIL import Image

from packager.core.hashing import FileEntry
from packager.describe.croissant import describe_dataset
from packager.describe.globs import Globs
from packager.describe.ids import Ids
from packager.describe.tables.gather import Tables
from tests.describe.describing import Described, lines, parquet
from tests.support import rules


def table(name, *files, **keys):
    return {"name": name, "files": list(files), **keys}


def picture(kind="PNG"):
    buffer = io.BytesIO()
    Image.new("L", (3, 2)).save(buffer, kind)
    return buffer.getvalue()


def counts(described):
    """In both orders, since mlcroissant keeps what it has joined from one record set to the next."""
    forwards, backwards = (
        {name: len(list(dataset.records(name))) for name in list(described.record_sets)[::step]}
        for dataset, step in ((described.dataset(), 1), (described.dataset(), -1))
    )
    assert forwards == backwards
    return forwards


@pytest.mark.parametrize("held_out", ["d/test.jsonl", "d/held [1].jsonl"])
def test_splits_are_one_record_set_whose_rows_know_their_split(workspace, held_out):
    files = {"d/train-0.jsonl": lines([{"q": "a", "y": 1}]), "d/train-1.jsonl": lines([{"q": "b", "y": 0}])}
    tables = [
        table("qa", "d/train-*", split="train", columns={"q": "The question."}),
        table("qa", "d/[th]e*", split="test"),
    ]
    described = Described(workspace, files | {held_out: lines([{"q": "c"}])}, tables=tables, host="other")
    records = sorted((row["q"], row["y"], row["split"]) for row in described.load("qa"))
    assert records == [("a", 1, "train"), ("b", 0, "train"), ("c", None, "test")]
    assert described.record_sets["splits"]["dataType"] == "cr:Split"
    assert described.fields("qa")["q"]["description"] == "The question."
    assert counts(described)["splits"] == 2
    assert [(part.split, part.rows) for part in described.tables["qa"].parts] == [
        ("train", 1),
        ("train", 1),
        ("test", 1),
    ]
    assert not described.findings


def test_like_splits_need_no_join_and_can_be_read_twice(workspace):
    tables = [table("qa", f"qa_{split}.csv", split=split) for split in ("train", "test")]
    records = (
        Described(workspace, {"qa_train.csv": "a\n1\n", "qa_test.csv": "a\n2\n"}, tables=tables).dataset().records("qa")
    )
    assert list(records) == list(records) == [{"qa/a": 2, "qa/split": b"test"}, {"qa/a": 1, "qa/split": b"train"}]


def test_json_arrays_in_splits_load(workspace):
    files = {"a.json": json.dumps([{"q": "a", "m": {"y": 1}}]), "b.json": json.dumps([{"q": "b"}])}
    tables = [table("qa", "a.json", split="train"), table("qa", "b.json", split="test")]
    loaded = Described(workspace, files, tables=tables).load("qa")
    assert [(row["split"], row["m"]["y"]) for row in loaded] == [("train", 1), ("test", None)]


def test_one_split_is_a_constant(workspace):
    described = Described(workspace, {"t.csv": "split\nx\n"}, tables=[table("qa", "t.csv", split="test")])
    assert described.load("qa") == [{"split": "x", "file_split": "test"}]


def test_each_format_of_a_declared_table_loads(workspace):
    files = {"t.csv": "a\n1\n", "t.parquet": parquet([{"a": 1}, {"a": 2}])}
    described = Described(workspace, files, tables=[table("qa", "t.*")], host="other")
    assert counts(described) == {"qa": 1, "qa_parquet": 2}
    assert rules(described.findings) == ["croissant.mixed_formats"]


CASES = {
    "cases.csv": "id,n,site\nc1,1,x\nc2,2,x\n",
    "marks.jsonl": lines([{"case": c, "n": 2} for c in ("c2", "c2", None)]),
}


@pytest.mark.parametrize("references", [{"case": "cases/id"}, {"n": "cases/n"}, {"case": "cases/id", "n": "cases/n"}])
def test_keys_and_references_load(workspace, references):
    tables = [table("cases", "cases.csv", key=["id", "site"]), table("marks", "marks.jsonl", references=references)]
    described = Described(workspace, CASES, tables=tables, host="other")
    assert described.record_sets["cases"]["key"] == [{"@id": "cases/id"}, {"@id": "cases/site"}]
    for column, target in references.items():
        assert described.fields("marks")[column]["references"] == {"field": {"@id": target}}
    assert counts(described) == {"cases": 2, "marks": 3}
    assert not described.findings


def test_a_reference_between_tables_with_splits_loads(workspace):
    files = {f"{name}/{split}.csv": f"id\n{split}\n" for name in ("cases", "marks") for split in ("train", "test")}
    tables = [
        table(name, f"{name}/{split}.csv", split=split, **keys)
        for name, keys in (("cases", {"key": "id"}), ("marks", {"references": {"id": "cases/id"}}))
        for split in ("train", "test")
    ]
    described = Described(workspace, files, tables=tables)
    assert counts(described) == {"cases": 2, "marks": 2, "splits": 2}
    assert all(row["id"] == row["split"] for name in ("cases", "marks") for row in described.load(name))
    assert not described.findings


@pytest.mark.parametrize(
    "references, cause",
    [
        ({"a": {"id": "a/id"}}, "itself"),
        ({"a": {"id": "b/id"}, "b": {"id": "c/id"}}, "both refers"),
        ({"a": {"id": "b/id"}, "b": {"id": "a/id"}}, "both refers"),
        ({"a": {"site": "b/site"}}, "multiply"),
        ({"a": {"n": "c/n"}}, "plain columns"),
    ],
)
def test_a_reference_that_would_break_loading_is_stated_in_words(workspace, references, cause):
    files = dict.fromkeys(("a.csv", "b.csv"), "id,site,n\np,x,1\nq,x,1\n") | {"c.csv": "id,n\np,1\nq,many\n"}
    tables = [table(name, f"{name}.csv", references=references.get(name, {})) for name in "abc"]
    described = Described(workspace, files, tables=tables)
    (warning,) = described.findings
    assert (warning.rule, cause in warning.message) == ("croissant.not_joined", True)
    assert "Refers to" in json.dumps(described.document)
    assert counts(described) == {"a": 2, "b": 2, "c": 2}


@pytest.mark.parametrize(
    "entry, rule, place, words",
    [
        (table("m", "marks.json"), "unmatched_files", "files[0]", "Did you mean `marks.jsonl`"),
        (table("m", "marks.jsonl", "cases.csv"), "declared_twice", "files[1]", "`cases.csv`"),
        (table("m", "marks.jsonl", columns={"cace": "A case."}), "unmatched_column", "columns.cace", "mean `case`"),
        (table("m", "marks.jsonl", key="cace"), "unmatched_column", "key[0]", "mean `case`"),
        (table("m", "marks.jsonl", key="n"), "key", "key", "2 rows, first in row 2 of `marks.jsonl`"),
        (table("m", "marks.jsonl", references={"case": "case/id"}), "reference", "references.case", "mean `cases`"),
        (table("m", "marks.jsonl", references={"case": "cases/sit"}), "unmatched_column", "references.case", "`site`"),
        (table("m", "marks.jsonl", references={"case": "cases/site"}), "reference", "references.case", "2 rows"),
    ],
)
def test_a_wrong_declaration_is_an_error_at_its_line(workspace, entry, rule, place, words):
    (fault,) = Described(workspace, CASES, tables=[table("cases", "cases.csv"), entry], host="other").findings
    assert (fault.rule, fault.severity, fault.path) == (f"croissant.{rule}", "error", "registries/release.yaml")
    assert fault.location.endswith(f"tables[1].{place}")
    assert not fault.location.startswith("line 1,")
    assert words in fault.message


def test_folders_of_pictures_and_texts_load(workspace):
    files = {f"scans/p{n % 4}/{n}.png": picture() for n in range(12)} | {"scans/x.JPG": picture("JPEG")}
    files |= {"notes/a.md": "A", "notes/b.md": "B", "notes/c.pdf": "%PDF", "plot.png": picture()}
    sets = [{"name": "notes", "files": "notes/*.md"}, {"name": "papers", "files": ["*.pdf", "*.ps"]}]
    described = Described(workspace, files, file_sets=sets)
    assert described.load("notes") == [{"path": "notes/a.md", "text": "A"}, {"path": "notes/b.md", "text": "B"}]
    assert [row["image"].size for row in described.load("scans")] == [(3, 2)] * 13
    assert rules(described.findings) == ["croissant.no_record_set", "croissant.unmatched_files"]
    assert sum("sha256" in node for node in described.document["distribution"]) == len(files)


def test_many_like_tables_are_one_record_set(workspace):
    files = {f"runs/{n}/log.csv": f"step\n{n}\n" for n in range(60)} | {"runs/0/other.csv": "x\n1\n"}
    described = Described(workspace, files)
    assert counts(described) == {"runs_log": 60, "runs_0_other": 1}
    assert len(json.dumps(described.document)) < 6000


@pytest.mark.parametrize("form", ["docs/{0}/{1}.md", "case{1}/scan.png", "{1}.txt", "parts/blob.{1}"])
def test_the_document_stays_small_and_covers_every_file(workspace, form):
    paths = [form.format(n // 500, n) for n in range(20_000)]
    files, no_tables = [FileEntry(p, 1, "0" * 64) for p in paths], Tables([], [], [], [], [], Ids(), [])
    document = describe_dataset(workspace.load(), no_tables, files, {}, signed=False).document
    (file_set,) = document["distribution"]
    patterns = [file_set["includes"]] if isinstance(file_set["includes"], str) else file_set["includes"]
    assert {path for pattern in patterns for path in fnmatch.filter(paths, pattern)} == set(paths)
    assert len(json.dumps(document)) < 6000


@pytest.mark.parametrize("seed", range(8))
def test_patterns_match_exactly_the_files_whichever_way_a_star_is_read(tmp_path, seed):
    rng = random.Random(seed)
    folders = ("", "a/", "a/b/", "ab/", "c[1]/")
    paths = sorted(
        {f"{rng.choice(folders)}{rng.choice('xy')}{rng.randrange(12)}.{rng.choice(('csv', 'json'))}" for _ in range(60)}
    )
    chosen = [path for path in paths if rng.random() < 0.9 or seed % 2][:50]
    for path in (*paths, "croissant.json"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    patterns = Globs(paths).exactly(chosen)
    assert (
        sorted({path for pattern in patterns for path in fnmatch.filter([*paths, "croissant.json"], pattern)}) == chosen
    )
    assert (
        sorted(path.relative_to(tmp_path).as_posix() for pattern in patterns for path in tmp_path.glob(pattern))
        == chosen
    )
