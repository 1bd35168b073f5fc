"""Ids in the shapes that research files give them, on the withheld side and on the shipped one."""

import hashlib
import io
import json
import pickle
import random
from collections import OrderedDict, defaultdict
from types import SimpleNamespace

import docx
import h5py
import joblib
import numpy as np
import pandas as pd
import pytest
import yaml

from packager.formats.pieces import Cells
from tests.formats.reading import of_type, pieces, rules
from tests.withheld.clinic import assert_told_apart, found_in, jsonl, traced

SURE, POSSIBLE = "restricted.identifier", "restricted.possible_identifier"
SHORT = [4711 + 7 * n * n for n in range(12)]
WITHHELD, KEPT = SHORT[::2], SHORT[1::2]
RULE = {"files": ["rows.csv"], "where": {"column": "site", "in": ["clinic"]}}


def saved(write, **options):
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def frame(ids, name="pid"):
    return pd.DataFrame({"score": np.linspace(0.11, 0.87, len(ids)), name: ids, "view": "PA"})


def word(ids):
    table = (document := docx.Document()).add_table(0, 3)
    for values in [("view", "side", "PID"), *(("PA", "left", value) for value in ids)]:
        for cell, value in zip(table.add_row().cells, values, strict=True):
            cell.text = str(value)
    table.cell(1, 0).merge(table.cell(1, 1))
    return saved(document.save)


def groups(ids):
    with h5py.File(buffer := io.BytesIO(), "w") as file:
        for value in ids:
            file[f"cases/{value}/score"] = 0.5
    return buffer.getvalue()


def notebook(media_type, text):
    output = {"output_type": "display_data", "metadata": {}, "data": {media_type: text}}
    return json.dumps({"cells": [{"cell_type": "code", "source": [], "outputs": [output]}], "nbformat": 4})


def held(ids, write=json.dumps):
    return pd.DataFrame({"meta": [write({"view": "PA", "pid": value}) for value in ids], "n": 1})


NAMED = {
    **{f"{n}.csv": lambda ids, name=name: frame(ids, name).to_csv() for n, name in enumerate(
        ["pid_x", "pid.1", "left.pid", "PID_right", "P-ID", "pids", "pid...3"]
    )},
    "boxes.tsv": lambda ids: "pid\tbox (x,y,w,h)\n" + "".join(f"{value}\t1,2,3,4\n" for value in ids),
    "merged.parquet": lambda ids: frame(ids, "pid_y").astype({"pid_y": "category"}).to_parquet(),
    "merged.jsonl": lambda ids: frame(ids, "pid_x").to_json(orient="records", lines=True),
    "columns.json": lambda ids: frame(ids).to_json(),
    "frame.pkl": lambda ids: pickle.dumps(frame(ids)),
    "old.pkl": lambda ids: pickle.dumps(frame(ids).astype(object), 2),
    "ascii.pkl": lambda ids: pickle.dumps([{"pid": value} for value in ids], 0),
    "index.pkl": lambda ids: pickle.dumps(frame(ids).set_index(["view", "pid"])),
    "classes.pkl": lambda ids: pickle.dumps(frame(ids).astype("category"), 5),
    "nullable.pkl": lambda ids: pickle.dumps(frame(ids).convert_dtypes()),
    "series.pkl": lambda ids: pickle.dumps(frame(ids)["pid"]),
    "objects.pkl": lambda ids: pickle.dumps([SimpleNamespace(pid=value) for value in np.array(ids)]),
    "records.pkl": lambda ids: pickle.dumps(frame(ids).to_records()),
    "arrays.joblib": lambda ids: saved(lambda file: joblib.dump({"x": np.ones(3), "pid": np.array(ids)}, file)),
    "table.html": lambda ids: frame(ids).set_index(["view", "pid"]).to_html(),
    "table.docx": word,
    "html.ipynb": lambda ids: notebook("text/html", frame(ids)._repr_html_()),
    "text.ipynb": lambda ids: notebook("text/plain", repr(frame(ids))),
    "printed.log": lambda ids: f"Worst cases\n{frame(ids).to_string(index=False)}\nDone.\n",
    "steps.log": lambda ids: "".join(f"step 3 pid={value} loss=0.2\n" for value in ids),
    "block.yaml": lambda ids: yaml.safe_dump({"hard": {"pid": ids}}),
    "template.yaml": lambda ids: "{% if x %}\n" + "".join(f"- pid: {value}\n" for value in ids),
    "held.csv": lambda ids: held(ids).to_csv(),
    "held.jsonl": lambda ids: held(ids).to_json(orient="records", lines=True),
    "held.parquet": lambda ids: held(ids, repr).to_parquet(),
}  # fmt: skip
UNNAMED = {
    "keys.json": lambda ids: json.dumps({"version": 2, "cases": {value: {"label": 1} for value in ids}}),
    "list.json": json.dumps,
    "splits.json": lambda ids: json.dumps({"hard": ids, "seed": 3}),
    "pairs.json": lambda ids: json.dumps([[value, 0.5] for value in ids]),
    "list.txt": lambda ids: "".join(f"{value}\r\n" for value in ids),
    "line.txt": lambda ids: ", ".join(map(str, ids)),
    "spaced.txt": lambda ids: "".join(f"{value} normal 1\n" for value in ids),
    "headerless.csv": lambda ids: frame(ids).to_csv(header=False, index=False),
    "index.csv": lambda ids: frame(ids).set_index("pid").rename_axis(None).to_csv(),
    "headerless.xlsx": lambda ids: saved(frame(ids).to_excel, header=False, index=False),
    "suffixed.csv": lambda ids: frame(ids, "pid_pred").to_csv(),
    "list.yaml": yaml.safe_dump,
    "groups.h5": groups,
    "keys.pkl": lambda ids: pickle.dumps(defaultdict(list, {value: [1] for value in ids})),
    "set.pkl": lambda ids: pickle.dumps(OrderedDict(hard=set(ids)), 3),
    "list.pkl": lambda ids: pickle.dumps(list(np.array(ids))),
}
SHAPES = NAMED | UNNAMED


def withhold(workspace, withheld, kept, name="pid"):
    table = pd.DataFrame({name: [*withheld, *kept], "site": ["clinic"] * len(withheld) + ["open"] * len(kept)})
    workspace.write("data/rows.csv", table.to_csv(index=False))
    workspace.restrict(rows=[RULE], identifiers=["pid"])


def test_short_ids_are_found_in_every_shape(workspace):
    withhold(workspace, WITHHELD, KEPT)
    shapes = SHAPES | {
        "renamed.parquet": lambda ids: frame(ids, "patient").to_parquet(),
        "folds.csv": lambda ids: frame(ids, "test").to_csv(),
        "across.csv": lambda ids: frame(ids).set_index("pid").rename_axis(None).T.to_csv(),
        "paths.sh": lambda ids: "".join(f"cp site_a_{value:07d}/scan .\n" for value in ids),
        "code.py": lambda ids: f"HARD = {ids}\n",
    }
    leaks = {f"leak/{name}": make(WITHHELD) for name, make in shapes.items()}
    leaks |= {f"one/{name}": make([*KEPT, WITHHELD[2]]) for name, make in shapes.items()}
    assert_told_apart(workspace, leaks, {f"clean/{name}": make(KEPT) for name, make in shapes.items()}, SURE)


@pytest.mark.parametrize("spelling", ["ZK{}", "{}"])
def test_withheld_files_of_every_shape_give_their_ids(workspace, spelling):
    numbers, leaks = iter(random.Random(0).sample(range(10**7, 10**8), 999)), {}
    for name, make in SHAPES.items():
        ids = [
            json.loads(text) if text.isdigit() else text for text in (spelling.format(next(numbers)) for _ in "abcd")
        ]
        workspace.write(f"data/closed/{name}", make(ids))
        leaks |= {f"{name}.{at}.md": f"See {ids[at]}." for at in (0, -1)}
    workspace.restrict(paths=["data/closed/"], identifiers=["pid"])
    assert_told_apart(workspace, leaks, {"other.md": f"See {spelling.format(next(numbers))}."}, SURE)


def test_short_ids_of_a_withheld_list_count_in_their_column_only(workspace):
    workspace.write("data/closed/ids.json", json.dumps([*WITHHELD, KEPT[0]]))
    workspace.write("data/closed/labels.json", json.dumps([0, 1, 2, 1, 3]))
    workspace.write("data/rows.csv", f"pid,site\n{KEPT[0]},open\n9,clinic\n")
    workspace.restrict(paths=["data/closed/"], rows=[RULE], identifiers=["pid"])
    assert not traced(workspace).findings
    clean = {"b.csv": f"pid\n{KEPT[0]}\n1\n2\n3\n", "c.md": f"It took {WITHHELD[1]} steps."}
    assert_told_apart(workspace, {"a.csv": f"pid\n{WITHHELD[1]}\n"}, clean)


@pytest.mark.parametrize("name", ["PID", "p id", "pid_x", "left.pid"])
def test_a_ruled_table_may_spell_the_column_otherwise(workspace, name):
    withhold(workspace, ["ZK48213907"], ["ZK55102938"], name)
    assert_told_apart(workspace, {"a.md": "ZK48213907"}, {"b.md": "ZK55102938"})


def test_ids_in_json_that_a_withheld_row_holds_as_text(workspace):
    workspace.write("data/rows.csv", held(["ZK48213907", "ZK55102938"]).assign(site=["clinic", "open"]).to_csv())
    workspace.restrict(rows=[RULE], identifiers=["pid"])
    assert_told_apart(workspace, {"a.md": "ZK48213907"}, {"b.md": "ZK55102938"})


def test_a_number_in_another_dress(workspace):
    withhold(workspace, ["10000032", "s50414267", "000000391895", "CL70012345"], ["OP70012345"])
    leaks = [
        "files/p10000032/a", "0010000032.txt", "1.0000032e+07", "1.000003200000000000e+07", "case 10,000,032.",
        "10 000 032", "10{,}000{,}032", "study 50414267", "study50414267", "S0050414267", "image 391895", "img391895",
    ]  # fmt: skip
    clean = [
        "110000032", "0.10000032", "p10000032.5", "1.0000032e+08", "1.00000325e+07", "7,10,000,032", "x50414267",
        "3fa10000032bc9", "70012345", "OP70012345",
    ]  # fmt: skip
    files = [{f"{kind}{n}.md": text for n, text in enumerate(texts)} for kind, texts in (("a", leaks), ("b", clean))]
    assert_told_apart(workspace, *files)
    assert {item.rule for item in found_in(workspace, files[0])} == {SURE}


def test_a_short_number_in_another_dress(workspace):
    withhold(workspace, ["4711", "CL52", "0093", "CL8"], ["OP8", "93"])
    leaks, clean = ["004711", "p4711", "sub-4711", "4711.0", '"4,711"', "52", "cl052", "0093"], ["OP52", "93", "8"]
    assert_told_apart(
        workspace,
        *(
            {f"{n}{v[0].isdigit()}{len(values)}.csv": f"pid,n\n{v},1\n" for n, v in enumerate(values)}
            for values in (leaks, clean)
        ),
    )


def test_hashed_shortened_and_lengthened_ids(workspace):
    uuid = "7f3a9c21-0b4e-4d6a-9f10-5c2e8a7b1d34"
    withhold(workspace, [uuid, "ZK48213907", "00013118_008.png"], ["ZK55102938"])
    files = {
        "md5.md": hashlib.md5(b"ZK48213907").hexdigest(),
        "sha.md": hashlib.sha256(b"ZK48213907").hexdigest()[:12].upper(),
        "joined.md": uuid.replace("-", ""),
        "stem.md": "00013118_008",
        "short.md": uuid[:8],
        "longer.md": "ZK48213907v2",
        "kept.md": hashlib.md5(b"ZK55102938").hexdigest(),
    }
    sure = dict.fromkeys(("md5.md", "sha.md", "joined.md", "stem.md"), SURE)
    found = sorted((item.path, item.rule) for item in found_in(workspace, files))
    assert found == sorted((sure | dict.fromkeys(("short.md", "longer.md"), POSSIBLE)).items())


def test_where_ids_count_up_only_a_list_of_the_withheld_ones_is_sure(workspace):
    ids = random.Random(0).sample(range(1, 601), 600)
    withhold(workspace, ids[:200], ids[200:])
    lists = {"withheld": ids[:30], "mixed": ids[150:300], "rows": [*range(1, 601)], "sizes": [16, 32, 64, 128, 256]}
    found = found_in(workspace, {f"{name}.json": json.dumps(values) for name, values in lists.items()})
    assert {(item.path, item.rule) for item in found} == {("withheld.json", SURE), ("mixed.json", POSSIBLE)}


def test_the_values_of_a_removed_column_need_no_declaration(workspace):
    note = "the family asked that the second operation be put off until after the harvest"
    rows = [
        {"accession": f"AC{n}8213907", "mrn": SHORT[n], "full_name": f"Zoe Vantreight{'aeiou'[n]}", "age": 60 + n,
         "grade": "mild", "note": note if n else ""}
        for n in range(5)
    ]  # fmt: skip
    workspace.write("data/rows.jsonl", jsonl(row | {"score": 1} for row in rows))
    workspace.restrict(columns=[{"files": ["rows.jsonl"], "names": list(rows[0])}])
    leaks = {"a.md": "AC28213907", "b.csv": f"MRN\n{SHORT[3]}\n", "c.md": "by Zoe Vantreighte", "d.md": note}
    clean = {"e.md": f"{SHORT[3]} mild cases", "f.csv": "age,grade\n61,mild\n35,severe\n70,mild\n"}
    assert_told_apart(workspace, leaks, clean)


class _Trap:
    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return open, (str(self.file), "w")


def test_a_pickle_is_described_and_never_run(tmp_path):
    circle = {"pid": 7, "trap": _Trap(tmp_path / "made")}
    circle["self"] = circle
    for _ in range(60):
        circle = [circle, circle]
    found = pieces("a.pkl", pickle.dumps(circle), columns=["pid"])
    assert {value for cells in of_type(found, Cells) for value in cells.values} == {"7"}
    assert not rules(found)
    assert not (tmp_path / "made").exists()


def test_a_bare_number_far_shorter_than_its_columns_others_is_only_possible(workspace):
    ids = ["CL000112502", *(f"CL{204811907 + 7_337_771 * number}" for number in range(90))]
    workspace.write("data/rows.csv", "pid,site\n" + "".join(f"{value},clinic\n" for value in ids))
    workspace.restrict(rows=[RULE], identifiers=["pid"])
    files = {"count.md": "step 112502", "padded.md": "000112502", "prefixed.md": "CL112502", "usual.md": "204811907"}
    found = {item.path: item.rule for item in found_in(workspace, files)}
    assert found == dict.fromkeys(files, SURE) | {"count.md": POSSIBLE}
