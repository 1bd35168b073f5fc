"""Withheld rows in tables that no rule names. Every row is invented."""

import gzip
import io
import json
import pickle
import random
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import yaml

import packager
from packager.core.listing import listing
from packager.formats import ReadOptions
from packager.gate.listed_names import name_findings
from packager.gate.scanner import scan_entries
from packager.gate.unruled import unruled_findings
from packager.runtime.cache import Cache
from packager.runtime.workers import Workers
from tests.withheld.clinic import traced

SURE, POSSIBLE = "restricted.row", "restricted.possible_row"


def cases(seed, count=90):
    rng = random.Random(seed)
    rows = [
        {"n": n, "code": f"ZK{rng.randrange(10**8):08d}", "source": "open" if n % 3 else "clinic",
         "age": rng.randrange(20, 90), "sex": rng.choice("FM"), "weight": rng.randrange(50, 110),
         "label": rng.randrange(2), "score": rng.random()}
        for n in range(count)
    ]  # fmt: skip
    return pd.DataFrame(rows)


ROWS = cases(0)
WITHHELD, KEPT = (ROWS[ROWS.source == name].drop(columns="source") for name in ("clinic", "open"))


def restrict(workspace, where=None, rows=ROWS, **keys):
    workspace.write("data/rows.csv", rows.to_csv(index=False))
    rule = {"files": ["data/rows.csv"], "where": where or {"column": "source", "in": ["clinic"]}}
    workspace.restrict(**{"rows": [rule], **keys})


def findings(workspace, files):
    for name, data in files.items():
        workspace.write(f"release/probe/{name}", data.to_csv(index=False) if isinstance(data, pd.DataFrame) else data)
    entries = listing(workspace.root / "release/probe")
    searched = scan_entries(entries, [], ReadOptions(), Workers())
    return unruled_findings(workspace.load(), entries, searched, traced(workspace), Workers(), Cache())


def outcomes(workspace, files):
    return {item.path.partition("!/")[0]: item.rule for item in findings(workspace, files)}


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def database(rows):
    with closing(sqlite3.connect(":memory:")) as connection:
        rows.to_sql("rows", connection)
        return connection.serialize()


FORMATS = {
    "a.csv": lambda rows: rows.to_csv(sep=";", decimal=","),
    "headerless.csv": lambda rows: rows.to_csv(header=False, index=False),
    "a.jsonl.gz": lambda rows: gzip.compress(rows.to_json(orient="records", lines=True).encode()),
    "nested.json": lambda rows: json.dumps({"version": 1, "test": [{"meta": row} for row in rows.to_dict("records")]}),
    "keyed.json": lambda rows: rows.to_json(orient="index"),
    "columns.json": lambda rows: rows.to_json(),
    "split.json": lambda rows: rows.to_json(orient="split"),
    "a.yaml": lambda rows: yaml.safe_dump(rows.to_dict("records")),
    "a.parquet": lambda rows: rows.astype({"age": "category"}).to_parquet(),
    "a.xlsx": lambda rows: saved(rows.to_excel),
    "a.pkl": pickle.dumps,
    "a.html": lambda rows: rows.to_html(),
    "a.sqlite": database,
    "a.npz": lambda rows: saved(lambda file: np.savez(file, **{name: np.array(list(rows[name])) for name in rows})),
    "a.zip": lambda rows: zipped({"old/a.tsv": rows.to_csv(sep="\t")}),
    "each.zip": lambda rows: zipped({f"{n}.json": json.dumps(row) for n, row in enumerate(rows.to_dict("records"))}),
}


def test_plain_cells_of_withheld_rows_in_any_format(workspace):
    restrict(workspace)
    tables = {"leak": WITHHELD[:6], "kept": KEPT, "other": cases(1)}
    columns = ["weight", "label", "age", "sex"]
    files = {f"{kind}/{name}": make(rows[columns]) for kind, rows in tables.items() for name, make in FORMATS.items()}
    assert outcomes(workspace, files) == {f"leak/{name}": SURE for name in FORMATS}


def test_any_columns_that_single_the_rows_out(workspace):
    restrict(workspace)
    leaks = {
        "code.csv": WITHHELD[["code"]][:1],
        "folds.csv": pd.DataFrame({"train": list(KEPT.code[:3]), "val": list(WITHHELD.code[:3])}),
        "list.txt": "\n".join(ROWS.code),
        "scores.parquet": WITHHELD[["score"]].astype("float32").to_parquet(),
        "one.csv": pd.concat([KEPT, WITHHELD[4:5]])[["n", "age", "label"]],
        "rescored.csv": WITHHELD[["n", "age", "weight"]].assign(label=1, score=0.5),
        "merged.csv": WITHHELD[["n", "age"]].merge(cases(2)[["n", "age"]], on="n").rename(columns=str.upper),
    }
    clean = {
        "kept.txt": "\n".join(KEPT.code),
        "counter.csv": cases(3)[["n", "label"]],
        "ages.csv": cases(4, 2000)[["age", "sex"]],
        "many.csv": cases(5, 2000).drop(columns="source"),
        "rescored_kept.csv": KEPT.assign(label=1 - KEPT.label, score=0.5),
    }
    assert outcomes(workspace, leaks | clean) == dict.fromkeys(leaks, SURE)


def test_a_list_is_the_same_as_text(workspace):
    rows = ROWS.assign(box=[random.Random(n).sample(range(500), 4) for n in ROWS.n])
    restrict(workspace, rows=rows)
    tables = {"leak": rows[["box", "sex"]][:10:3], "kept": rows[["box", "sex"]][1::3]}
    names = ("a.csv", "a.parquet", "keyed.json")
    files = {f"{kind}/{name}": FORMATS[name](table.assign(age=1)) for kind, table in tables.items() for name in names}
    assert outcomes(workspace, files) == {f"leak/{name}": SURE for name in names}


def test_a_finding_gives_the_rows_and_their_origin(workspace):
    restrict(workspace)
    [found] = findings(workspace, {"a.csv": ROWS[["age", "code"]][1:8]})
    assert (found.location, found.count, found.origin) == ("row 3", 2, "data/rows.csv, row 4")
    assert "2 rows that `survey` withholds, to judge by `age` and `code`" in found.message


def test_a_table_that_is_withheld_whole_may_have_the_kept_rows_too(workspace):
    workspace.write("data/closed/all.csv", pd.concat([ROWS, cases(6)]).to_csv())
    restrict(workspace, paths=["data/closed/"])
    files = {"leak.csv": cases(6)[["age", "score"]][:5], "kept.csv": KEPT[["age", "score"]]}
    assert outcomes(workspace, files) == {"leak.csv": SURE}


def test_a_removed_column_beside_the_rows_that_it_was_removed_from(workspace):
    restrict(workspace, columns=[{"files": ["data/rows.csv"], "names": ["age", "label"]}])
    files = {"leak.csv": KEPT[["code", "age"]], "other.csv": KEPT[["code"]].assign(label=cases(7).label)}
    assert outcomes(workspace, files) == {"leak.csv": SURE}


def test_a_rule_for_its_columns_says_nothing_of_a_tables_rows(workspace):
    workspace.write("data/more.csv", WITHHELD.to_csv())
    restrict(workspace, columns=[{"files": ["more.csv"], "names": ["code"]}])
    assert outcomes(workspace, {"more.csv": WITHHELD.drop(columns="code")}) == {"more.csv": SURE}


def test_a_restricted_value_is_an_error_in_rows_of_cases_and_a_warning_in_a_summary(workspace):
    restrict(workspace)
    results = pd.DataFrame({"question": range(30), "Source": ["Clinic", "open"] * 15, "right": [0, 1, 1] * 10})
    grid = pd.DataFrame([{"model": m, "source": s, "value": 0.5} for m in "abc" for s in ("open", "clinic")])
    leaks = {
        "balanced.csv": results,
        "one.jsonl": results[3:].assign(Source=["open"] * 26 + ["clinic"]).to_json(orient="records", lines=True),
        "parts/source=clinic/0.parquet": results[["right"]].to_parquet(),
        "scored.csv": results.assign(question=[f"Is it {n}?" for n in range(30)], f1=0.5),
        "two.csv": "case_id,source\nq1,open\nq2,clinic\n",
        "lists.json": json.dumps([{"source": ["clinic", "open"], "n": n} for n in range(4)]),
        "packed.zip": zipped({"a.parquet": results.to_parquet()}),
    }
    summaries = {
        "means.csv": ROWS.groupby("source")[["age", "score"]].mean().to_csv(),
        "grid.csv": grid,
        "clinic.md": "| model | source | AUC |\n|---|---|---|\n| a | clinic | 0.7 |\n| b | clinic | 0.8 |\n",
        "settings.yaml": "source: clinic\nbatch: 8\ndata_path: rows.csv\n",
        "budgets.csv": grid.assign(model=[10, 10, 20, 20, 40, 40], mean=0.3).rename(columns={"model": "budget"}),
    }
    clean = {"open.csv": results[1::2], "blank.csv": "source,n\n,1\nopen,2\n", "prose.md": "The source is clinic 1.\n"}
    expected = dict.fromkeys(leaks, SURE) | dict.fromkeys(summaries, POSSIBLE)
    assert outcomes(workspace, leaks | summaries | clean) == expected


def test_not_in_holds_only_where_the_column_means_the_same(workspace):
    restrict(workspace, {"column": "source", "not_in": ["open"]})
    values = {"seen": ["clinic"], "beside": ["open", "ward"], "unrelated": ["wikipedia", "news"]}
    files = {f"{name}.csv": pd.DataFrame({"source": own * 5}) for name, own in values.items()}
    assert outcomes(workspace, files) == {"seen.csv": SURE, "beside.csv": SURE}


def test_an_everyday_value_is_a_warning_unless_the_rows_agree(workspace):
    rows = ROWS.assign(split=ROWS.source.map({"clinic": "train", "open": "test"}))
    restrict(workspace, {"column": "split", "not_in": ["test"]}, rows)
    files = {"log.csv": "split,loss\n" + "train,0.5\ntest,0.7\n" * 5, "copy.csv": rows[["split", "age", "weight"]]}
    assert outcomes(workspace, files) == {"log.csv": POSSIBLE, "copy.csv": SURE}


def test_all_needs_each_of_its_columns(workspace):
    restrict(workspace, {"all": [{"column": "source", "in": ["clinic"]}, {"column": "sex", "in": ["F"]}]})
    files = {"both.csv": "source,sex\nclinic,F\nclinic,F\n", "one.csv": "source\nclinic\nclinic\n"}
    assert outcomes(workspace, files) == {"both.csv": SURE}


def test_files_named_after_short_ids(workspace):
    ids = [4711 + 7 * n * n for n in range(12)]
    restrict(workspace, rows=ROWS[:12].assign(pid=ids), identifiers=["pid"])
    paths = [*(f"masks/{n:06d}.png" for n in ids[1:5]), *(f"frames/{n}.png" for n in range(4700, 4800))]
    assert [item.path for item in name_findings(paths, traced(workspace))] == [f"masks/{ids[3]:06d}.png"]


def test_a_build_is_refused_until_the_rule_names_the_table(workspace):
    restrict(workspace)
    workspace.write("docs/again.jsonl", ROWS[::-1].to_json(orient="records", lines=True))
    assert [(item.rule, item.path) for item in packager.build(workspace.root).errors] == [(SURE, "docs/again.jsonl")]
    workspace.restrict(rows=[{"files": ["rows.csv", "again.jsonl"], "where": {"column": "source", "in": ["clinic"]}}])
    assert packager.build(workspace.root).ok


def test_a_restricted_value_under_another_name_or_inside_a_string(workspace):
    restrict(workspace)

    def forms(rows):
        held = rows[["label", "age"]].assign(meta=[{"source": source, "seen": True} for source in rows.source])
        as_json = held.assign(meta=held.meta.map(json.dumps))
        names = ("source_x", "Source", "meta.source", "data_source", "source_gt")
        return {f"{name}.csv": rows.rename(columns={"source": name}) for name in names} | {
            "printed.csv": held,
            "run.log": "".join(f"INFO scored {row}\n" for row in rows.to_dict("records")),
            **{name: FORMATS[name](as_json) for name in ("a.csv", "a.jsonl.gz", "keyed.json", "a.parquet", "a.pkl")},
        }

    rows = cases(7)[["source", "label", "age"]]
    leaks = {f"leak/{name}": data for name, data in forms(rows).items()}
    clean = forms(rows[rows.source == "open"]) | {"model.csv": rows.rename(columns={"source": "train_source"})}
    assert outcomes(workspace, leaks | clean) == dict.fromkeys(leaks, SURE)


def test_the_rows_of_any_withheld_file_without_identifiers(workspace):
    leaks = {}
    for seed, name in enumerate(("nested.json", "a.pkl", "a.xlsx", "a.sqlite", "a.yaml", "a.zip", "by_code.json"), 10):
        rows = cases(seed, 30).drop(columns=["source", "n"]).rename(columns={"code": "case"})
        write = FORMATS.get(name, lambda rows: rows.set_index("case").to_json(orient="index"))
        workspace.write(f"data/closed/{name}", write(rows))
        leaks[f"{name}/cells.csv"] = rows[["age", "weight", "sex"]][:8]
        leaks[f"{name}/renamed.csv"] = pd.DataFrame({"sample_id": rows.case[:3]})
        leaks[f"{name}/keys.json"] = json.dumps(dict.fromkeys(rows.case[:3], "yes"))
    legend = json.dumps({"categories": [{"id": n, "name": name} for n, name in enumerate("abcdefghijkl")]}, indent=1)
    workspace.write("data/closed/coco.json", legend)
    workspace.write("data/closed/all.json", json.dumps(dict.fromkeys(ROWS.code, "no")))
    restrict(workspace, paths=["data/closed/"])
    clean = {"other.csv": cases(9, 300).drop(columns="source"), "coco.json": legend}
    clean["kept.json"] = json.dumps(dict.fromkeys(KEPT.code, "yes"))
    assert outcomes(workspace, leaks | clean) == dict.fromkeys(leaks, SURE)


def test_large_json_is_read_in_parts_and_a_large_pickle_is_not_passed(workspace, monkeypatch):
    restrict(workspace)
    traced(workspace)
    monkeypatch.setattr("packager.formats.jsontext._LARGEST_PARSED", 100)
    monkeypatch.setattr("packager.formats.json_parts._PART_BYTES", 300)
    monkeypatch.setattr("packager.formats.pickle.WHOLE_BYTES", 100)
    names, columns = ("nested.json", "keyed.json", "columns.json", "split.json"), ["weight", "label", "age", "sex"]
    tables = {"leak": WITHHELD[columns], "kept": KEPT[columns]}
    files = {f"{kind}/{name}": FORMATS[name](rows) for kind, rows in tables.items() for name in names}
    files |= {"leak/list.json": json.dumps(list(ROWS.code)), "a.pkl": pickle.dumps(KEPT)}
    expected = {name: SURE for name in files if name.startswith("leak")}
    assert outcomes(workspace, files) == expected | {"a.pkl": "coverage.limit"}
