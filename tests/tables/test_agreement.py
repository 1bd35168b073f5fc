"""The filter, the tracer, the profiler and the gate see the same cells, however a table was saved."""

import gzip
import io
import random
import zipfile

import pytest

from packager import api
from packager.profile import profile_tables
from packager.runtime.workers import Workers
from packager.tables.registry import FORMATS, table_format
from packager.withheld import ruled_rows
from tests.stage.staging import SURVEY, stage
from tests.tables.saving import AWKWARD, SAVERS, delimited, lines, parquet
from tests.withheld.clinic import found_in

_PREAMBLE = "".join(f"# option {number}: on\n" for number in range(45))
FORMS = SAVERS | {
    "stated-colon.csv": lambda rows: ("sep=:\n" + delimited(rows, delimiter=":")).encode(),
    "long-preamble.csv": lambda rows: (_PREAMBLE + delimited(rows, delimiter=";")).encode(),
    "blank-start.tsv": lambda rows: ("\n" * 40 + delimited(rows, delimiter="\t")).encode(),
    "unquoted-commas.tsv": lambda rows: delimited([{"a, b": "1, 2"} | row for row in rows], delimiter="\t").encode(),
    "wide-header.csv": lambda rows: delimited([{"w" * 70_000: "1"} | row for row in rows]).encode(),
    "trailing.csv": lambda rows: delimited([row | {"": ""} for row in rows]).replace(",\r\n", "\r\n", 1).encode(),
    "declared-wide.csv": lambda rows: delimited(rows).encode("utf-16-le"),
    "declared-wide.jsonl": lambda rows: lines(rows).encode("utf-16-le"),
    "declared-wide.csv.gz": lambda rows: gzip.compress(delimited(rows).encode("utf-16-le")),
    "plain.tab": SAVERS["plain.TSV"],
    "one-row-a-line.jsonlines": lambda rows: lines([{"long": "x " * 3000} | row for row in rows]).encode(),
    "escaped.jsonl": lambda rows: lines(rows).replace("tag", "t\\u0061g").encode(),
    "numbers.parquet": lambda rows: parquet(typed(rows, int)),
    "floats.jsonl": lambda rows: lines(typed(rows, float)).encode(),
    "plain.pq": SAVERS["plain.parquet"],
}
# The second is what `csv.DictReader` makes of Excel's first header cell.
SPELLINGS = ["tag", "\ufefftag", " Tag ", "TAG\u00a0", "\uff54\uff41\uff47"]


def typed(rows, kind):
    return [{name: kind(cell) if cell.isdigit() else cell for name, cell in row.items()} for row in rows]


def generated(seed):
    """Tags are too plain to be searched for as text, so the gate finds one only by reading its cell."""
    rng = random.Random(seed)
    tag = SPELLINGS[seed % len(SPELLINGS)]
    columns = rng.sample([tag, "origin", "note", "ratio"], 4)
    rows = [
        {
            tag: str(number),
            "origin": "survey" if index % 3 == 0 else "open",
            "note": rng.choice(AWKWARD),
            "ratio": f"{rng.randrange(9)},{rng.randrange(9)}",
        }
        for index, number in enumerate(rng.sample(range(100, 1000), rng.randrange(6, 25)))
    ]
    return tag, [{name: row[name] for name in columns} for row in rows]


def test_every_format_has_a_saved_form():
    assert set(map(table_format, FORMS)) == set(FORMATS)


@pytest.mark.parametrize("seed", range(len(SPELLINGS)))
def test_all_four_see_the_same_cells(workspace, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr(ruled_rows, "OWN_SHARD_BYTES", 0)
    tag, rows = generated(seed)
    # Each table has tags of its own, so that none can stand in for another.
    tables = {name: [row | {tag: f"{number + 10}{row[tag]}"} for row in rows] for number, name in enumerate(FORMS)}
    saved = {name: FORMS[name](own) for name, own in tables.items()}
    withheld = {name: [row[tag] for row in own if row["origin"] == "survey"] for name, own in tables.items()}
    workspace.edit("policy", encodings={"declared-wide.*": "utf-16-le"})
    workspace.write("docs/expected.jsonl", lines({"tag": row[tag]} for own in tables.values() for row in own))
    listed = [value for own in withheld.values() for value in own]
    rule = {"files": ["data/t/"], "where": {"column": "tag", "in": listed}}
    workspace.restrict(rows=[rule], identifiers=["tag"])

    filtered = stage(workspace, saved)
    for name, own in tables.items():
        assert [row["note"] for row in filtered.rows(name)] == [r["note"] for r in own if r["origin"] == "open"], name

    found = found_in(workspace, saved)
    for name, own in withheld.items():
        seen = {(item.match, item.origin) for item in found if item.path == name and item.rule.endswith("identifier")}
        places = (f"data/t/{name}, row {3 * index + 1}, column tag" for index in range(len(own)))
        assert seen == set(zip(own, places, strict=True)), name

    workspace.edit("release", tables=[{"name": "all", "files": ["data/t/", "docs/"], "key": ["tag"]}])
    paths = [*(f"data/t/{name}" for name in saved), "docs/expected.jsonl"]
    *profiles, expected = profile_tables(workspace.load(), workspace.root, paths, Workers())
    assert {profile.path: profile.rows for profile in profiles} == dict.fromkeys(paths[:-1], len(rows))
    assert b"".join(profile.keys["tag",] for profile in profiles) == expected.keys["tag",]


@pytest.mark.parametrize("name", ["stated-colon.csv", "long-preamble.csv", "declared-wide.csv"])
def test_a_build_fails_on_withheld_ids_in_a_table_that_no_rule_names(workspace, name):
    rows = [{"tag": "417", "origin": "survey"}, {"tag": "512", "origin": "open"}]
    workspace.write("data/rows.jsonl", lines(rows))
    workspace.write(f"data/{name}", FORMS[name]([{"tag": "417", "score": "1"}, {"tag": "512", "score": "0"}]))
    workspace.edit("policy", encodings={"declared-wide.*": "utf-16-le"})
    workspace.restrict(rows=[{"files": ["rows.jsonl"], "where": SURVEY}], identifiers=["tag"])
    errors = api.build(workspace.root, jobs=1).errors
    assert [(item.rule, item.path, item.match) for item in errors] == [("restricted.identifier", f"data/{name}", "417")]


@pytest.mark.parametrize(("saved", "declared"), [("cp1252", "cp1252"), ("utf-8", "utf-16-le"), ("utf-8", "ascii")])
def test_a_declared_encoding_repeats_no_finding_and_a_wrong_one_hides_none(workspace, saved, declared):
    workspace.write("data/rows.jsonl", lines([{"tag": "417", "origin": "survey"}, {"tag": "5", "origin": "open"}]))
    workspace.edit("policy", encodings={"scores.csv": declared})
    workspace.restrict(rows=[{"files": ["rows.jsonl"], "where": SURVEY}], identifiers=["tag"])
    [found] = found_in(workspace, {"scores.csv": "tag,note\n417,café\n\n".encode(saved)})
    assert (found.match, found.count, found.location) == ("417", 1, "row 1, column tag")


def test_a_declared_encoding_holds_in_a_zipped_bundle(workspace):
    workspace.write("data/rows.jsonl", lines([{"tag": "417", "origin": "survey"}, {"tag": "5", "origin": "open"}]))
    workspace.edit("policy", encodings={"data/scores.csv": "utf-16-le"})
    workspace.restrict(rows=[{"files": ["rows.jsonl"], "where": SURVEY}], identifiers=["tag"])
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("bundle/data/scores.csv", "tag,score\n417,1\n".encode("utf-16-le"))
    assert [item.match for item in found_in(workspace, {"bundle.zip": stream.getvalue()})] == ["417"]
