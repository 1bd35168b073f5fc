"""Which rows a `where` withholds."""

import datetime
import decimal
import gzip
import json

import pandas as pd
import pyarrow as pa
import pytest

from packager.findings import UsageError
from packager.stage import conditions
from tests.stage.staging import SURVEY, stage
from tests.tables.reading import expanded
from tests.tables.saving import SAVERS, lines, parquet, pebbles


def numbered(values):
    return lines({"id": number, "origin": value} for number, value in enumerate(values))


def test_kept_rows_keep_their_bytes_in_every_form(workspace):
    rows = pebbles(30)
    result = stage(workspace, {name: save(rows) for name, save in SAVERS.items()}, SURVEY)
    kept = [row for row in rows if row["origin"] == "open"]
    assert result.staged.findings == ()
    for name, save in SAVERS.items():
        written, expected = result.file(name).read_bytes(), save(kept)
        if expected.startswith(b"\x1f\x8b"):
            assert written[3:8] == bytes(5), "gzip holds a name or a time"
        assert (expanded(written) is written) == (expanded(expected) is expected), name
        assert result.rows(name) == kept, name
        assert expanded(written) == expanded(expected) or name.endswith((".parquet", ".feather", ".arrow", "cr.csv")), (
            name
        )
    assert result.recheck() == []


@pytest.mark.parametrize(
    "row",
    [
        '"origin": " SURVEY\\u00a0"',
        '"origin": "ｓｕｒｖｅｙ"',
        '"origin": "sur\\u200bvey"',
        '" Origin ": "survey"',
        '"origin": "open", "ORIGIN": "survey"',
        '"origin": "survey", "origin": "open"',
        '"\\u006Frigin": "survey", "origin": "open"',
        '"origin": "survey", "x": NaN, "origin": "open"',
        '"origin": ["open", ["survey"]]',
        '"origin": {"name": "survey"}',
        '"origin": {"name": "survey", "name": "open"}',
        "\"origin\": \"['open', 'survey']\"",
        '"origin": "\\"survey\\""',
    ],
)
@pytest.mark.parametrize(("name", "form"), [("t.jsonl", "%s\n%s\n"), ("t.json", "[%s,%s]")])
def test_no_spelling_carries_a_row_past_the_rule(workspace, row, name, form):
    result = stage(workspace, {name: form % (f'{{"id": 1, {row}}}', '{"id": 2, "origin": "open"}')}, SURVEY)
    assert result.ids(name) == "2"
    assert result.staged.table_stats[0].missing == 0


@pytest.mark.parametrize(
    "row",
    [
        '"meta": {"Origin": "survey"}',
        '"meta.origin": "survey", "meta": {"origin": "open"}',
        '"meta.origin": "open", "meta": {"origin": "survey"}',
        '"meta": [{"origin": "open"}, {}, {"origin": "survey"}]',
        '"meta": {"origin": "survey", "origin": "open"}',
        '"meta": {"origin": "survey"}, "meta": {"origin": "open"}',
    ],
)
def test_dotted_columns(workspace, row):
    text = f'{{"id": 1, {row}}}\n{{"id": 2, "origin": "survey", "meta": {{"origin": "open"}}}}\n'
    assert stage(workspace, {"t.jsonl": text}, {"column": "meta.origin", "in": ["survey"]}).ids("t.jsonl") == "2"


@pytest.mark.parametrize(
    ("listed", "withheld", "kept"),
    [
        (1, [1, 1.0, "1", "1.0", " +1.00", "1e0", True], [10, "1a", 0.1, False, "-1"]),
        (True, [True, "TRUE", 1], [False, "yes"]),
        (0.5, [0.5, "0.50", ".5"], [5, "0.05"]),
        ("007", ["007", 7, 7.0], ["7", "0007", 70]),
        (10**19 + 1, [10**19 + 1, str(10**19 + 1)], [10**19]),
        ("Straße é", ["STRASSE E\u0301", "StraÃŸe Ã©"], ["strasse e"]),
        ("2026-03-01", ["2026-03-01T00:00:00", "2026-03-01 00:00:00.000Z"], ["2026-03-01T09:00:00"]),
    ],
)
def test_equal_values(workspace, listed, withheld, kept):
    result = stage(workspace, {"t.jsonl": numbered(withheld + kept)}, {"column": "origin", "in": [listed]})
    assert [row["origin"] for row in result.rows("t.jsonl")] == kept


@pytest.mark.parametrize(
    ("listed", "values"),
    [
        ("2026-03-01", pa.array([datetime.datetime(2026, 3, day) for day in (1, 2)], pa.timestamp("ns"))),
        ("2026-03-01", [datetime.date(2026, 3, day) for day in (1, 2)]),
        ("1.5", [decimal.Decimal("1.50"), decimal.Decimal("2.00")]),
        ("0.1", pa.array([0.1, 0.2], pa.float32())),
        ("survey", [b"Survey", b"\xff"]),
        ("survey", [["open", "survey"], ["open"]]),
        ("survey", pa.array(["survey", "open"], pa.string_view())),
        ("survey", pa.array([{"a": "survey"}, {"a": "open"}], pa.struct({"a": pa.string_view()}))),
    ],
)
def test_parquet_values(workspace, listed, values):
    table = parquet(pa.table({"id": [1, 2], "origin": values}))
    assert stage(workspace, {"t.parquet": table}, {"column": "origin", "in": [listed]}).ids("t.parquet") == "2"


@pytest.mark.parametrize(
    "where", [SURVEY, {"column": "origin", "not_in": ["open"]}, {"column": "origin", "matches": "^s"}]
)
def test_missing_values_are_withheld_and_counted_apart(workspace, where):
    frame = pd.DataFrame({"id": range(5), "origin": ["open", "survey", None, "", " "]})
    tables = {
        "a.jsonl": numbered(["open", "survey", None, "", " ", float("nan"), [], {}, [None]]) + '{"id": 9}\n',
        "b.csv": frame.to_csv(na_rep="NaN") + "5,5,NA\n6,6,#N/A\n7,7\n",
        "c.parquet": frame.to_parquet(),
    }
    result = stage(workspace, tables, where)
    assert [result.ids(name) for name in tables] == ["0"] * 3
    assert [(table.withheld, table.missing) for table in result.staged.table_stats] == [(9, 8), (7, 6), (4, 3)]
    assert {(item.rule, item.location) for item in result.staged.findings} == {("policy.missing_value", "row 3")}


def test_a_listed_na_is_a_value(workspace):
    table = {"t.csv": "id,origin\n1,NA\n2,EU\n"}
    assert stage(workspace, table, {"column": "origin", "not_in": ["NA"]}).ids("t.csv") == "1"


@pytest.mark.parametrize(("group", "kept", "missing"), [("all", "yn ny nn n- -n", 3), ("any", "nn", 3)])
def test_a_row_is_kept_only_if_no_missing_value_could_withhold_it(workspace, group, kept, missing):
    pairs = ["yy", "yn", "y-", "ny", "nn", "n-", "-y", "-n", "--"]
    table = lines({"id": pair, "a": pair[0].strip("-"), "b": pair[1].strip("-")} for pair in pairs)
    result = stage(workspace, {"t.jsonl": table}, {group: [{"column": c, "in": ["y"]} for c in "ab"]})
    assert (result.ids("t.jsonl"), result.staged.table_stats[0].missing) == (kept, missing)


def test_not_in_withholds_a_list_with_one_stranger(workspace):
    table = numbered([["open"], ["open", "other"], "Open ", "['open']", "['open', 'other']"])
    assert stage(workspace, {"t.jsonl": table}, {"column": "origin", "not_in": ["open"]}).ids("t.jsonl") == "0 2 3"


def test_matches_searches_without_regard_to_case(workspace):
    table = numbered([" Survey-12 ", "survey-x", "old/survey-3", 5, ["a", "SURVEY-1"]])
    result = stage(workspace, {"t.jsonl": table}, {"column": "origin", "matches": r"^survey-\d+$|^5$"})
    assert result.ids("t.jsonl") == "1 2"


@pytest.mark.parametrize("values", [["a" * 200 + "!"], ["a" * 19 + f"!{number}" for number in range(5000)]])
def test_a_pattern_cannot_hang_the_build(workspace, monkeypatch, values):
    monkeypatch.setattr(conditions, "PATTERN_SECONDS", 0.1)
    result = stage(workspace, {"t.jsonl": numbered(values)}, {"column": "origin", "matches": "^(a|aa)+(?=b)\\1"})
    assert result.errors == ["policy.slow_pattern"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("id,origin,Origin\n1,open,survey\n2,survey,open\n3,open,open\n", "3"),
        ('id, origin\n1, "survey"\n2, "open"\n', "2"),
        ("id,origin\n1,survey\n\n,\n2,open\n\ufeffid,origin\n3,survey\n", "2 \ufeffid"),
        ("id,note,origin,size\n1,a,open,3\n2,survey,4\n3,b,open,5\n", "1 3"),
        ("Counts;of pebbles\nid,origin,size\n1,survey,2\n2,open,3\n", "2"),
        ("group,,size,\nid,origin,a,b\n1,survey,2,3\n2,open,3,4\n", "2"),
    ],
)
def test_untidy_csv(workspace, text, kept):
    result = stage(workspace, {"t.csv": text}, SURVEY)
    assert [
        line.split(",")[0]
        for line in result.file("t.csv").read_text("utf-8").partition("id,")[2].split("\n")[1:]
        if line
    ] == kept.split()


def test_a_kept_short_row_is_pointed_out(workspace):
    result = stage(workspace, {"t.csv": "id,origin,size\n1,survey,2\n2,open\n3,open,4\n"}, SURVEY)
    assert (result.ids("t.csv"), result.only("policy.short_row").location) == ("2 3", "row 2")


@pytest.mark.parametrize("where", [SURVEY, {"column": "origin", "not_in": ["open"]}])
def test_two_stray_quotes_cannot_swallow_a_row(workspace, where):
    text = 'id\torigin\tnote\n0\tsurvey\tx\n1\topen\t"flat\n2\tsurvey\tround\n3\topen\tabout 2"\n'
    result = stage(workspace, {"t.tsv": text}, where)
    assert result.only("policy.swallowed_row").location == "line 4"
    assert not (result.folder / "data/t/t.tsv").exists()


def test_prose_over_several_lines_is_no_swallowed_row(workspace):
    text = 'id,origin,note\n0,survey,x\n1,open,"Found:\nflat, round, grey\n"\n'
    assert stage(workspace, {"t.csv": text}, {"column": "origin", "not_in": ["open"]}).ids("t.csv") == "1"


def test_a_decimal_comma(workspace):
    assert stage(workspace, {"t.csv": "id;x\n1;0,5\n2;1,5\n"}, {"column": "x", "in": [0.5]}).ids("t.csv") == "2"


@pytest.mark.parametrize("test", [{"in": ["clínica"]}, {"matches": "^clín"}, {"not_in": ["Zürich"]}])
def test_undeclared_windows_1252(workspace, test):
    text = "id;Región\r\n1;CLÍNICA\r\n2;Zürich\r\n"
    result = stage(workspace, {"t.csv": text.encode("cp1252")}, {"column": "región", **test})
    assert result.file("t.csv").read_bytes() == "id;Región\r\n2;Zürich\r\n".encode("cp1252")
    assert result.recheck() == []


@pytest.mark.parametrize(
    ("encoding", "value"), [("mac_roman", "Clínica"), ("shift_jis", "病院"), ("cp1251", "Клиника")]
)
def test_another_encoding_must_be_declared(workspace, encoding, value):
    text = f"id,origin\n1,{value}\n2,open\n"
    tables, where = {"a.csv": text, "b.csv": text.encode(encoding)}, {"column": "origin", "in": [value]}
    fault = stage(workspace, tables, where).only("policy.table_encoding")
    assert fault.path == "data/t/b.csv"
    assert "`encodings` in policy.yaml" in fault.message
    workspace.edit("policy", encodings={"b.csv": encoding})
    assert stage(workspace, tables, where).file("b.csv").read_bytes() == b"id,origin\n2,open\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("ids.txt", "p0000\np0002\n"),
        ("ids.txt", "\ufeffP0000 \r\n\r\np0002\r\nabsent"),
        ("ids.txt", "p0000\r\np0002\r\n".encode("utf-16")),
        ("ids.txt", "id\tsize\np0000\t1\np0002\t2\n"),
        ("ids.txt.gz", gzip.compress(b"p0000\np0002\n")),
        ("ids.csv", "p0000\np0002\n"),
        ("ids.csv", '"id"\n"p0000"\n"p0002"\n'),
        ("ids.csv", ",ID\n0,p0000\n1,p0002\n"),
        ("ids.csv", ",0\n0,p0000\n1,p0002\n"),
        ("ids.json", json.dumps(["p0000", "p0002"], indent=1)),
        ("ids.jsonl", lines([{"id": "p0000", "x": "p0001"}, {"id": "p0002"}])),
        ("ids.parquet", parquet([{"key": "p0000"}, {"key": "p0002"}])),
    ],
    ids=range(12),
)
def test_in_file_as_people_save_it(workspace, name, data):
    workspace.write(f"private/{name}", data)
    result = stage(workspace, {"t.jsonl": lines(pebbles(4))}, {"column": "id", "in_file": f"private/{name}"})
    assert result.ids("t.jsonl") == "p0001 p0003"


@pytest.mark.parametrize("data", [None, "key,size\np0000,1\n", "p0000\n".encode("utf-16-le"), b"p0000\ncaf\xe9\n"])
def test_an_unusable_list_is_an_error_at_the_rule(workspace, data):
    if data:
        workspace.write("ids.csv", data)
    tables = {"a.jsonl": lines(pebbles(4)), "b.jsonl": lines(pebbles(4))}
    (fault,) = stage(workspace, tables, {"column": "id", "in_file": "ids.csv"}).staged.findings
    assert (fault.rule, fault.path) == ("policy.value_list", "registries/restricted_assets.yaml")
    assert fault.location.endswith("where.in_file")


def test_a_list_that_ships_is_pointed_out(workspace):
    workspace.write("data/ids.txt", "p0000\n")
    result = stage(workspace, {"t.jsonl": lines(pebbles(4))}, {"column": "id", "in_file": "data/ids.txt"})
    assert result.only("policy.value_list_ships").path == "data/ids.txt"


def test_dropped_leading_zeros_stop_the_build(workspace):
    tables = {"a.csv": "id,n\n0042,1\n0043,1\n", "excel.csv": "id,n\n42,1\n43,1\n"}
    assert (
        stage(workspace, tables, {"column": "id", "in": ["0042"]}).only("policy.near_value").path.endswith("excel.csv")
    )


@pytest.mark.parametrize(
    ("where", "rule", "key"),
    [
        ({"column": "a"}, "registry.missing_key", "where"),
        ({"column": "a", "in": []}, "registry.missing_key", "where"),
        ({"in": ["x"]}, "registry.missing_key", "where"),
        ({"column": "a", "in": ["x"], "matches": "y"}, "registry.value", "where.matches"),
        ({"column": "a", "all": [SURVEY]}, "registry.value", "where.column"),
        ({"column": "a", "not_in": ["x", " "]}, "registry.value", "where.not_in[1]"),
        ({"any": [SURVEY, {"column": "a", "matches": "("}]}, "registry.pattern", "where.any[1].matches"),
        ({"column": "a", "matches": "((a{999}){999}){999}"}, "registry.pattern", "where.matches"),
        ({"column": "a", "matches": "x|\bword"}, "registry.pattern", "where.matches"),
    ],
)
def test_faulty_conditions_are_refused(workspace, where, rule, key):
    workspace.restrict(rows=[{"files": ["*.csv"], "where": where}])
    with pytest.raises(UsageError) as caught:
        workspace.load()
    assert [(item.rule, item.location.rpartition("].where")[2]) for item in caught.value.findings] == [(rule, key[5:])]
