"""Withheld content as researchers' own tools save it."""

import io
import json
import pickle
import textwrap
import zipfile

import joblib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import packager
from tests.withheld.clinic import ROW_RULE, assert_told_apart, encoded, jsonl, part, row, scan, traced, words
from tests.withheld.test_passages import ROWS, zipped
from tests.withheld.test_within_files import withhold

NUMBERS, CODES = [41873265, 47120958], [row["case_id"] for row in ROWS[:2]]
OTHER_NUMBERS, OTHER_CODES = [41873266, 47120959], ["CL00000017", "CL00000018"]
REGISTER = {"register.csv": "case_id\n" + "".join(f"{number}\n" for number in NUMBERS)}


def saved(write, **options):
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def holders(numbers, codes):
    return {
        "frame-of-codes": pd.DataFrame({"case": codes, "score": 0.5}),
        "frame-of-objects": pd.DataFrame({"case": codes}, dtype=object),
        "frame-of-numbers": pd.DataFrame({"case": numbers, "score": 0.5}),
        "frame-with-gaps": pd.DataFrame({"case": [*numbers, None]}),
        "arrow-numbers": pd.Series(numbers, dtype="int64[pyarrow]"),
        "after-others": {"a": np.zeros(3, "f4"), "b": np.array([None, "x"]), "c": np.arange(4), "d": np.array(numbers)},
        "big-endian": np.array(numbers, ">i4"),
        "codes": np.array(codes),
        "number-keys": dict.fromkeys(np.array(numbers), 0.5),
        "code-keys": dict.fromkeys(np.array(codes), 0.5),
    }


@pytest.mark.parametrize("protocol", [2, 4, 5, "joblib"])
def test_identifiers_in_pickled_arrays_and_frames(workspace, protocol):
    def dumped(prefix, values):
        if protocol == "joblib":
            return {prefix + k: saved(lambda file, v=v: joblib.dump(v, file)) for k, v in values.items()}
        return {prefix + k: pickle.dumps(v, protocol) for k, v in values.items()}

    withhold(workspace, REGISTER)
    leaks, clean = dumped("a-", holders(NUMBERS, CODES)), dumped("b-", holders(OTHER_NUMBERS, OTHER_CODES))
    assert_told_apart(workspace, leaks, clean)


def checkpoint(numbers):
    """PyTorch's layout: the pickle names each storage by its type and key, and the bytes are a member."""
    storage = b"\x80\x02(X\x07\0\0\0storagectorch\nLongStorage\nq\0X\x01\0\0\x000X\x03\0\0\0cpuK\x02tq\x01Q."
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("archive/data.pkl", storage)
        archive.writestr("archive/data/0", np.array(numbers, "<i8").tobytes())
    return buffer.getvalue()


def test_numbers_in_a_checkpoint_and_in_exponent_form(workspace):
    def files(prefix, numbers):
        table = saved(np.savetxt, X=np.c_[numbers, [0.5, 0.25]], delimiter=",")
        return {f"{prefix}.pt": checkpoint(numbers), f"{prefix}.csv": table}

    withhold(workspace, REGISTER)
    assert_told_apart(workspace, files("a", NUMBERS), files("b", OTHER_NUMBERS))


def test_pictures_as_bytes_literals_lists_and_pickled_arrays(workspace):
    def files(prefix, picture):
        cell, pixels = {"bytes": encoded(picture), "path": None}, np.asarray(picture)
        return {
            f"{prefix}.csv": pd.DataFrame({"image": [cell]}).to_csv(),
            f"{prefix}.jsonl": pd.DataFrame({"image": [str(cell)]}).to_json(orient="records", lines=True),
            f"{prefix}.py": f"SCAN = {encoded(picture, 'JPEG')!r}\nMAGIC = b'\\x89PNG\\r\\n'\n",
            f"{prefix}.parquet": saved(pd.DataFrame({"pixels": [pixels[::2, ::2].tolist()]}).to_parquet),
            f"{prefix}.npy": saved(np.save, arr=np.dstack([pixels] * 5)),
            f"{prefix}.pkl": pickle.dumps({"x": np.asfortranarray(pixels / 255)}),
        }

    withhold(workspace, {"scan.png": encoded(scan(1))})
    assert_told_apart(workspace, files("a", scan(1)), files("b", scan(2)))


def workbook(text):
    cell = "\r\n".join(textwrap.wrap(text, 40))
    return saved(pd.DataFrame({"report": [cell]}).to_excel, engine="xlsxwriter")


def test_passages_wrapped_in_cells_strings_and_labels(workspace):
    def files(prefix, text):
        lines, figure = textwrap.wrap(text, 40), Figure()
        figure.suptitle("\n".join(lines))
        return {
            f"{prefix}.xlsx": workbook(text),
            f"{prefix}.py": "PROMPT = (\n" + "".join(f'    f"{line} "\n' for line in lines) + ")\n",
            f"{prefix}.tex": " \\newline ".join(lines),
            f"{prefix}.json": json.dumps(["\u0120" + word for word in text.split()], ensure_ascii=False),
            f"{prefix}.svg": saved(figure.savefig, format="svg"),
        }

    withhold(workspace, {"reports.xlsx": workbook(words("in a workbook", 20))})
    leaks = files("a", part(ROWS[0]["report"], 0, 16)) | {"a.md": words("in a workbook", 20)}
    assert_told_apart(workspace, leaks, files("b", words("open", 16)))


def test_identifiers_are_read_from_split_json_and_xml(workspace):
    withhold(
        workspace,
        {
            "split.json": pd.DataFrame({"y": [0], "case_id": ["ZK48213907"]}).to_json(orient="split"),
            "cases.xml": '<cases><case_id>ZK55102938</case_id><case case_id="ZK71930452" site="ZK11223344"/></cases>',
        },
    )
    leaks = {f"{number}.md": f"See {case}." for number, case in enumerate(["ZK48213907", "ZK55102938", "ZK71930452"])}
    assert_told_apart(workspace, leaks, {"site.md": "See ZK11223344."})


def test_identifiers_are_read_from_r_tables_partitions_and_stacked_headers(workspace):
    cases = ["ZK48213907", "ZK55102938", "ZK71930452"]
    means = pd.DataFrame({"case_id": cases[2:], "y": 1}).groupby("case_id").agg(["mean", "max"])
    files = {
        "r.tsv": f'"case_id"\t"y"\n"1"\t"{cases[0]}"\t0.5\n',
        f"parts/case_id={cases[1]}/0.parquet": pd.DataFrame({"y": [1]}).to_parquet(),
        "means.csv": means.to_csv(),
    }
    withhold(workspace, files)
    assert_told_apart(workspace, {f"{number}.md": f"See {case}." for number, case in enumerate(cases)}, {})


def test_a_withheld_column_that_cannot_be_read_is_a_warning(workspace):
    frame = pd.DataFrame({"case_id": CODES})
    files = {"a.bin": b"\0\1case_id\0\2\3", "b.pkl": pickle.dumps(frame), "c.pkl": pickle.dumps({"x": 1})}
    withhold(workspace, files | {"d.csv": frame.to_csv(), "README.md": "Each has a case_id."})
    found = traced(workspace).findings
    assert [(item.rule, item.path) for item in found] == [("restricted.unread_column", "data/closed/a.bin")]


def test_a_backup_of_a_filtered_table_is_a_copy(workspace):
    table = jsonl([row(1), row(2, "open")])
    for name in ("rows.jsonl", "again/rows.jsonl"):
        workspace.write(f"data/{name}", table)
    workspace.restrict(rows=[ROW_RULE | {"files": ["rows.jsonl"]}])
    assert packager.build(workspace.root).ok
    workspace.write("data/rows.jsonl.bak", table)
    errors = packager.build(workspace.root).errors
    assert [(item.rule, item.path) for item in errors] == [("restricted.copy", "data/rows.jsonl.bak")]


def test_a_member_named_as_pytorch_names_its_pickle_is_still_traced(workspace):
    member = pickle.dumps({"threshold": 0.37, "fold": 3})
    withhold(workspace, {"runs.zip": zipped("first/data.pkl", member)})
    assert_told_apart(workspace, {"copy.pkl": member}, {}, "restricted.copy")
