import gzip
import json
import tracemalloc

import pytest

from packager.core.limits import Limits
from packager.tables import Dialect, TableError, copy_rows, open_table, table_format
from tests.tables.saving import SAVERS, delimited, lines, parquet, pebbles


@pytest.fixture
def read(tmp_path):
    def read(name, data, **options):
        (tmp_path / "table").write_bytes(data if isinstance(data, bytes) else data.encode())
        with open_table(tmp_path / "table", name, **options) as table:
            return [row for _, row in table.rows()]

    return read


@pytest.mark.parametrize(
    ("path", "expected"),
    [("a/B.CSV", "csv"), ("b.tsv.gz", "tsv"), ("c.ndjson", "jsonl"), ("d.parquet", "parquet"), ("csv", None),
     ("e.xlsx", None), ("f.csv/notes", None), ("g.parquet.gz", None)],
)  # fmt: skip
def test_format_by_name(path, expected):
    assert getattr(table_format(path), "name", None) == expected


@pytest.mark.parametrize("block_bytes", [1, 7, 64, 1 << 20])
@pytest.mark.parametrize("name", SAVERS)
def test_every_saved_form_gives_the_same_rows(read, name, block_bytes):
    assert read(name, SAVERS[name](pebbles(12)), block_bytes=block_bytes) == pebbles(12)


def test_dialect_and_names(tmp_path):
    file = tmp_path / "t.csv"
    file.write_bytes(gzip.compress("\ufeffScores\r\n\r\n;a;a\r\n0;1,5;2\r\n;;\r\n1;3,5;4\r\n".encode("utf-16-le")))
    with open_table(file, "t.csv") as table:
        assert table.dialect == Dialect(";", "utf-16-le", bom=True, compression="gzip", title_lines=2)
        assert table.columns == ("Unnamed: 0", "a", "a.1")
        assert [number for number, _ in table.rows()] == [1, 2]
        assert table.empty_rows == 1


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("", []),
        ("\n\n", []),
        ("a,b", []),
        ("a,b\n1,2", [{"a": "1", "b": "2"}]),
        ("a,b\n1,2,\n3,4,\n", [{"a": "1", "b": "2"}, {"a": "3", "b": "4"}]),
        ("a,b\n1,2\n3\n4,5\n", [{"a": "1", "b": "2"}, {"a": "3", "b": ""}, {"a": "4", "b": "5"}]),
        ("#,b\n1,2\n", [{"#": "1", "b": "2"}]),
        ('"a\nb",c\n1,2\n', [{"a\nb": "1", "c": "2"}]),
        ('a,b\n"x" y,5" tall\n', [{"a": "x y", "b": '5" tall'}]),
        ("name\nnorth; rocky\nsouth\nwest\n", [{"name": "north; rocky"}, {"name": "south"}, {"name": "west"}]),
        ("a,\n1,2\n3,4\n", [{"a": "1", "Unnamed: 1": "2"}, {"a": "3", "Unnamed: 1": "4"}]),
    ],
)  # fmt: skip
def test_edges_of_csv(read, text, rows):
    assert read("t.csv", text) == rows


def test_declared_encoding(read):
    assert read("t.csv", "名前,数\n表,1\n".encode("shift_jis"), encoding="shift_jis") == [{"名前": "表", "数": "1"}]


def test_json_that_only_python_writes(read):
    (row,) = read("t.jsonl", '\n{"a": NaN, "b": 123456789012345678901234567890, "c": "\\ud800"}\n \n')
    assert row["a"] != row["a"]
    assert (row["b"], row["c"]) == (123456789012345678901234567890, "\ud800")


@pytest.mark.parametrize("block_bytes", [3, 1 << 20])
@pytest.mark.parametrize(
    ("name", "data", "rule", "location"),
    [
        ("t.jsonl", '{"a": 1}\n\n{"a": "cu', "policy.unparsable_row", "line 3"),
        ("t.jsonl", '{"a": 1}\n{"a": 1} {"a": 2}\n', "policy.unparsable_row", "line 2"),
        ("t.jsonl", '{"a": 1}\n"text"\n', "policy.unparsable_row", "line 2"),
        ("t.jsonl", '{"a": ' + "9" * 5000 + "}", "policy.unparsable_row", "line 1"),
        ("t.json", '[\n{"a": 1},\n{"a": 2}\n', "policy.unparsable_row", "line 4"),
        ("t.json", '[\n{"a": 1}\n{"a": 2}]', "policy.unparsable_row", "line 3"),
        ("t.json", '[\n{"a": 1},\n]', "policy.unparsable_row", "line 3"),
        ("t.json", '[{"a": 1}]\n[{"a": 2}]', "policy.unparsable_row", "line 2"),
        ("t.json", "[[1, 2]]", "policy.unparsable_row", "line 1"),
        ("t.json", '{"rows": [{"a": 1}]}', "policy.unfilterable_format", ""),
        ("t.json", json.dumps({"rows": [{"a": 1}]}, indent=1), "policy.unfilterable_format", ""),
        ("t.csv", 'a,b\n1,2\n3,"open\n4,5\n', "policy.unparsable_row", "line 3"),
        ("t.csv", 'a,b\n1,"open\n2,"quoted"\n3,4\n', "policy.unparsable_row", "line 2"),
        ("t.csv", 'a,b\n1,2\n3,"open', "policy.unparsable_row", "line 3"),
        ("t.csv", 'a,b\n"1\n",2\n3,4\n5,6,7\n', "policy.unparsable_row", "line 5"),
        ("t.csv", "a,b,c\n1,2,\n3,4,\n5,x,6,\n", "policy.unparsable_row", "line 4"),
        ("t.csv", '"a","b"\n"1",5,6\n"2",7,8\n', "policy.unparsable_row", "line 2"),
        ("t.csv", "a,b\n1,2\nB,A\n3,4\n", "policy.unparsable_row", "line 3"),
        ("t.csv", "a,b\n1,2\n".encode("utf-16-le"), "policy.table_encoding", "line 1"),
        ("t.csv", "a,b\n1,2\n".encode("utf-16")[:-1], "policy.table_encoding", ""),
        ("t.csv", parquet(pebbles(2)), "policy.unfilterable_format", ""),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n" * 50)[:-9], "policy.unparsable_row", ""),
        ("t.parquet", parquet(pebbles(2))[:-20], "policy.unparsable_row", ""),
        ("t.ods", "", "policy.unfilterable_format", ""),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_faults_name_their_line(read, name, data, rule, location, block_bytes):
    with pytest.raises(TableError) as caught:
        read(name, data, block_bytes=block_bytes)
    fault = caught.value.finding("data/t")
    assert (fault.rule, fault.location, fault.path) == (rule, location, "data/t")


def nested(depth):
    return '{"a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


@pytest.mark.parametrize("block_bytes", [16, 1 << 20])
@pytest.mark.parametrize(
    ("name", "data", "key"),
    [
        ("t.jsonl", nested(21), "json_depth"),
        ("t.json", f"[{nested(21)}]", "json_depth"),
        ("t.jsonl", lines([{"a": "x" * 600}]), "line_bytes"),
        ("t.json", json.dumps([{"a": "x" * 600}]), "line_bytes"),
        ("t.csv", delimited([{"a": "1", "b": "x" * 600}]), "line_bytes"),
        ("t.csv", delimited([{"a": "1", "b": "x\n" * 300}]), "line_bytes"),
        ("t.csv.gz", gzip.compress(b"a,b\n" + b"1,2\n" * 2000), "expanded_bytes"),
    ],
    ids=range(7),
)
def test_limits(read, name, data, key, block_bytes):
    assert read(name, data)
    with pytest.raises(TableError) as caught:
        read(name, data, limits=Limits(json_depth=20, line_bytes=500, expanded_bytes=5000), block_bytes=block_bytes)
    assert caught.value.rule == "coverage.table_limit"
    assert key in caught.value.remedy


def test_depth_counts_levels_and_not_brackets(read):
    assert read("t.jsonl", nested(20) + "\n" + lines([{"a": [[1]] * 50, "b": "[" * 50}]), limits=Limits(json_depth=20))


@pytest.mark.parametrize(("name", "form"), [("t.jsonl", "%s"), ("t.json", "[%s]")])
def test_depth_past_the_interpreter_is_a_finding(read, name, form):
    with pytest.raises(TableError, match="nested"):
        read(name, form % nested(100_000))


@pytest.mark.parametrize("name", ["plain.csv", "plain.jsonl", "array.json", "plain.csv.gz"])
def test_memory_does_not_grow_with_the_file(tmp_path, name):
    def peak(count):
        (tmp_path / name).write_bytes(SAVERS[name]([{"id": "1", "note": "x" * 2000}] * count))
        tracemalloc.start()
        copy_rows(tmp_path / name, name, tmp_path / "out", lambda number, row: True)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6000) < 1.5 * peak(1200)


@pytest.mark.parametrize("name", SAVERS)
def test_copy_rows(tmp_path, read, name):
    (tmp_path / name).write_bytes(SAVERS[name](pebbles(12)))
    assert copy_rows(tmp_path / name, name, tmp_path / "out", lambda number, row: number % 2, last=6) == 3
    assert read(name, (tmp_path / "out").read_bytes()) == pebbles(6)[::2]


def test_a_gzip_bomb_is_refused_before_its_rows_are_parsed(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"a,b\n") + gzip.compress(b"1,2\n" * 2**20) * 70)
    parsed = 0
    with pytest.raises(TableError, match="expands"), open_table(tmp_path / "t.csv.gz", "t.csv.gz") as table:
        for block in table.blocks():
            parsed += block.count
    assert parsed < 2**22


def test_a_parquet_block_is_bounded_by_its_size_in_memory(tmp_path):
    (tmp_path / "t.parquet").write_bytes(parquet([{"prompt": "x" * 20_000}] * 4000))
    with open_table(tmp_path / "t.parquet", "t.parquet") as table:
        assert max(block.count for block in table.blocks()) < 2000
