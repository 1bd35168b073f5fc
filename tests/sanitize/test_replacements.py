import base64
import csv
import gzip
import io
import json
import pickle
import random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from packager.sanitize import text
from tests.sanitize.support import USER, Bench, unzipped, zipped

FIND = 'C:\\Users\\Zoë "Z" 😀/x'
NEW = "a: \"b\", \\ 'c' #d; <é> & [e]"
VALUES = [FIND, f"see {FIND}.", f"one\n{FIND}\ntwo\n", "untouched", "long " * 14 + FIND + " long" * 14]
EXPECTED = [value.replace(FIND, NEW) for value in VALUES]


def as_csv(rows, **options):
    buffer = io.StringIO()
    csv.writer(buffer, **options).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.ipynb", "no_suffix"])
@pytest.mark.parametrize("ascii_only", [True, False])
def test_json_stays_valid(bench, name, ascii_only):
    data = json.dumps({FIND: VALUES}, ensure_ascii=ascii_only).replace("/", "\\/").replace("00eb", "00EB")
    assert json.loads(bench.repaired(name, data.encode(), [(FIND, NEW)])) == {NEW: EXPECTED}


def test_json_changes_only_inside_strings_and_never_inside_an_escape(bench):
    data = rb'{"a": 2026, "b": "2026 \u2026", "c": "\nora nora \\nora", "d": 1.50}'
    repaired = bench.repaired("a.json", data, [("2026", "year"), ("nora", "user")])
    assert repaired == rb'{"a": 2026, "b": "year \u2026", "c": "\nora user \\user", "d": 1.50}'


@pytest.mark.parametrize("style", [None, '"', "'", "|", ">"])
@pytest.mark.parametrize("flow", [True, False])
@pytest.mark.parametrize("unicode", [True, False])
def test_yaml_stays_valid(bench, style, flow, unicode):
    document = {"a": {"b": VALUES}, "z": 1}
    data = yaml.safe_dump(document, default_style=style, default_flow_style=flow, allow_unicode=unicode)
    assert yaml.safe_load(bench.repaired("a.yaml", data.encode(), [(FIND, NEW)])) == {"a": {"b": EXPECTED}, "z": 1}


def test_yaml_keeps_its_layout_and_types(bench):
    data = f"# by {USER}\nout: /home/{USER}/runs  # here\nwho: {USER}\nrun: |\n  cd {USER}\nn: 007\n"
    expected = '# by no\nout: /home/no/runs  # here\nwho: "no"\nrun: |\n  cd no\nn: 007\n'
    assert bench.repaired("a.yml", data.encode(), [(USER, "no")]).decode() == expected


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_csv_keeps_its_cells(bench, delimiter, encoding):
    rows = [["Scores by reader"], ["who", "code", "note"], *([USER, "007", value] for value in VALUES)]
    data = as_csv(rows, delimiter=delimiter).encode(encoding)
    repaired = bench.repaired("a.csv", data, [(FIND, NEW), (USER, "x,y;z\tw")]).decode(encoding)
    expected = [*rows[:2], *(["x,y;z\tw", "007", value] for value in EXPECTED)]
    assert list(csv.reader(io.StringIO(repaired), delimiter=delimiter)) == expected


def test_markup_stays_well_formed(bench):
    data = b'<a by="Zo&#235; &amp; co">Zo&#xEB; &amp; co</a>'
    root = etree.fromstring(bench.repaired("a.xml", data, [("Zoë & co", NEW)]))
    assert (root.text, root.get("by")) == (NEW, NEW)


def test_the_longest_text_wins_and_new_text_is_not_searched(bench):
    entries = [("ab", "x"), ("abc", "y"), ("q", "ab")]
    assert bench.once("a.md", b"abc ab q\r\n", entries) == b"y x ab\r\n"
    assert "replaced 'abc' with 'y'" in [entry.what for entry in bench.repairs]


def test_files_limits_a_replacement(bench):
    entries = [(USER, "user", ("*.PY", "logs/", "rows.jsonl"))]
    assert bench.untouched("a.md", USER.encode(), entries)
    assert bench.repaired("logs/a.md", USER.encode(), entries) == b"user"
    assert gzip.decompress(bench.repaired("rows.jsonl.gz", gzip.compress(f'"{USER}"'.encode()), entries)) == b'"user"'
    archive = bench.repaired("code.zip", zipped({"a.py": USER, "a.md": USER}), entries)
    assert unzipped(archive) == {"a.py": b"user", "a.md": USER.encode()}


def test_a_binary_is_never_touched(bench):
    for data in (pickle.dumps(USER), USER.encode() * 9000 + b"\0", b"%PDF-1.4\n" + USER.encode()):
        assert bench.untouched("a.txt", data, [(USER, "user")])


def test_an_encoded_picture_is_not_touched(bench):
    blob = base64.encodebytes(random.Random(0).randbytes(60000)).decode()
    assert blob.count("Li") > 5
    repaired = bench.repaired("a.json", json.dumps({"png": blob, "by": "Li"}).encode(), [("Li", "Anonymous")])
    assert json.loads(repaired) == {"png": blob, "by": "Anonymous"}


def test_a_windows_1252_file_stays_in_its_charset(bench):
    data = f"café;{USER};Zoë\r\n".encode("cp1252")
    assert bench.repaired("a.csv", data, [(USER, "user"), ("Zoë", "A")]) == "café;user;A\r\n".encode("cp1252")
    assert bench.untouched("a.csv", data, [(USER, "é")])


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from(["a b", "a", " ", ",", "\n", '"', "\\", "é", "x" * 90]), min_size=1), st.integers(1, 900)
)
def test_the_result_does_not_depend_on_the_block_size(tmp_path_factory, pieces, block_bytes):
    bench, value = Bench(tmp_path_factory.mktemp("blocks")), "".join(pieces)
    forms = {"a.txt": lambda v: (v + "|") * 40, "a.json": lambda v: json.dumps([v] * 40)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_BYTES", block_bytes)
        for name, write in forms.items():
            assert bench.once(name, write(value).encode(), [("a b", '"')]).decode() == write(value.replace("a b", '"'))
        repaired = bench.once("a.csv", as_csv([["id", value]] * 40).encode(), [("a b", '",')]).decode()
        assert list(csv.reader(io.StringIO(repaired))) == [["id", value.replace("a b", '",')]] * 40
