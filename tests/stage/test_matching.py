"""A rule that matches nothing is a mistake."""

import pytest

from tests.stage.staging import SURVEY, stage
from tests.support import asset
from tests.tables.saving import SAVERS, lines, pebbles

TABLE = {"t.jsonl": lines(pebbles(6))}


@pytest.mark.parametrize("name", ["excel.csv", "plain.jsonl", "array.json", "plain.parquet"])
@pytest.mark.parametrize(
    ("options", "rule", "nearest"),
    [
        ({"where": {"column": "orign", "in": ["survey"]}}, "policy.unmatched_column", "origin"),
        ({"where": {"column": "orign", "in": ["survey"]}, "may_be_empty": True}, "policy.unmatched_column", "origin"),
        ({"where": {"column": "origin", "in": ["open", "survy"]}}, "policy.unmatched_value", "survey"),
        ({"where": {"column": "origin", "not_in": ["opne"]}}, "policy.unmatched_value", "open"),
        ({"remove": ["note", "foto"]}, "policy.unmatched_column", "photo"),
    ],
)
def test_misspellings_get_the_nearest_spelling(workspace, name, options, rule, nearest):
    result = stage(workspace, {name: SAVERS[name](pebbles(6))}, **options)
    assert result.errors == [rule]
    assert f"Did you mean `{nearest}`?" in result.only(rule).message


@pytest.mark.parametrize(
    ("where", "rule"),
    [
        ({"column": "origin", "matches": "^x"}, "policy.unmatched_value"),
        ({"column": "id", "in_file": "docs/method.md"}, "policy.unmatched_value"),
        ({"any": [SURVEY, {"column": "id", "in": ["q1"]}]}, "policy.unmatched_value"),
        ({"all": [SURVEY, {"column": "id", "in": ["p0001"]}]}, "policy.unmatched_rows"),
        ({"column": "origin", "not_in": ["open", "survey"]}, "policy.unmatched_rows"),
    ],
)
def test_an_idle_rule_needs_may_be_empty(workspace, where, rule):
    assert stage(workspace, TABLE, where).errors == [rule]
    assert stage(workspace, TABLE, where, may_be_empty=True).errors == []
    workspace.restrict(rows=[{"files": ["t.jsonl"], "where": where}], may_be_empty=True)
    assert stage(workspace, TABLE).errors == []


def test_a_spare_not_in_value_is_a_warning(workspace):
    result = stage(workspace, TABLE, {"column": "origin", "not_in": ["open", "public"]})
    assert (result.errors, result.warnings) == ([], ["policy.unmatched_value"])


def test_matches_count_across_files_but_each_needs_the_column(workspace):
    tables = {"a.csv": "id,origin\n1,survey\n2,open\n", "b.csv": "id,origin\n3,dive\n4,open\n", "empty.jsonl": ""}
    where = {"column": "origin", "in": ["survey", "dive"]}
    assert stage(workspace, tables, where).staged.findings == ()
    assert stage(workspace, {"c.csv": "id,place\n"}, where).only("policy.unmatched_column").path == "data/t/c.csv"


def test_each_file_needs_a_removed_column_unless_it_may_be_empty(workspace):
    tables = {"a.csv": "id,photo\n1,x\n", "b.csv": "id,picture\n1,x\n"}
    assert stage(workspace, tables, remove=["photo"]).only("policy.unmatched_column").path == "data/t/b.csv"
    result = stage(workspace, tables, remove=["photo"], may_be_empty=True)
    assert (result.errors, [table.columns for table in result.staged.table_stats]) == ([], [("photo",), ()])


def test_a_column_that_only_the_last_row_has(workspace):
    result = stage(workspace, {"t.jsonl": lines([{"id": "x" * 999}] * 600 + [{"id": 1, "photo": 2}])}, remove=["photo"])
    assert b"photo" not in result.file("t.jsonl").read_bytes()


def test_tables_that_stay_behind_count_and_do_not_ship(workspace):
    workspace.edit("policy", exclude=["old.*"])
    where = {"column": "origin", "in": ["survey", "dive"]}
    workspace.restrict(paths=["raw.*"], rows=[{"files": ["data/t/"], "where": where}])
    tables = {
        "a.csv": "id,origin\n1,open\n", "old.csv": "id,origin\n2,survey\n", "old.log": "text",
        "raw.csv": "id,origin\n3,dive\n", "raw.jsonl": "{cut",
    }  # fmt: skip
    result = stage(workspace, tables)
    assert result.staged.findings == ()
    assert [file.name for file in (result.folder / "data/t").iterdir()] == ["a.csv"]
    assert [table.path for table in result.staged.table_stats] == ["data/t/a.csv"]
    assert stage(workspace, {"old.jsonl": "{cut"}).errors == ["policy.unparsable_row"]


def test_a_format_that_cannot_be_filtered_does_not_ship(workspace):
    result = stage(workspace, {**TABLE, "t.ods": b"PK\x03\x04"}, SURVEY)
    assert result.only("policy.unfilterable_format").path == "data/t/t.ods"
    assert not (result.folder / "data/t/t.ods").exists()


@pytest.mark.parametrize(
    ("listed", "spelt"),
    [
        *(("2026-03-01", day) for day in ("01/03/2026", "3/1/26", "1.3.2026", "2026/03/01", "Mar 1, 2026", "46082")),
        ("0.5", "0,5"),
        ("1001", "1.001"),
    ],
)
def test_a_value_as_another_country_writes_it_stops_the_build(workspace, listed, spelt):
    tables = {"a.jsonl": lines([{"v": listed}, {"v": "02/04/2026"}, {"v": "0,6"}]), "b.jsonl": lines([{"v": spelt}])}
    found = stage(workspace, tables, {"column": "v", "in": [listed]}).only("policy.near_value")
    assert found.path == "data/t/b.jsonl" and f"holds `{spelt}`" in found.message
    assert not stage(workspace, tables, {"column": "v", "in": [listed, spelt]}).errors


def test_a_broken_table_is_one_error(workspace):
    (fault,) = stage(workspace, {"t.jsonl": '{"origin": "open"}\n{"origin": "sur'}, SURVEY).staged.findings
    assert (fault.rule, fault.location) == ("policy.unparsable_row", "line 2")


def test_tables_that_lose_every_row_stay_well_formed(workspace):
    rows = [row for row in pebbles(9) if row["origin"] == "survey"]
    result = stage(workspace, {name: save(rows) for name, save in SAVERS.items()}, SURVEY, ["photo"])
    assert result.warnings == ["policy.no_rows_left"]
    assert {name: result.rows(name) for name in SAVERS} == {name: [] for name in SAVERS}
    assert result.recheck() == []


def test_a_faulty_rule_does_not_hide_another(workspace):
    rules = [{"files": ["t.jsonl"], "where": {"column": "origin", "in": [value]}} for value in ("survy", "opn")]
    workspace.edit("restricted_assets", assets=[asset(id=f"a{n}", rows=[rule]) for n, rule in enumerate(rules)])
    places = [item.location.partition(", ")[2] for item in stage(workspace, TABLE).staged.findings]
    assert places == ["assets[0].rows[0].where.in[0]", "assets[1].rows[0].where.in[0]"]


@pytest.mark.parametrize(
    "cell",
    [
        "[np.str_('open'), np.str_('%s')]",
        "('open', '%s')",
        "('%s',)",
        "{'%s'}",
        "array(['%s'])",
        "b'%s'",
        "np.str_('%s')",
    ],
)
def test_a_restricted_value_as_python_prints_it_withholds_the_row(workspace, cell):
    table = f'id,origin\n1,"{cell % "survey"}"\n2,"{cell % "open"}"\n'
    [account] = stage(workspace, {"t.csv": table}, SURVEY).staged.table_stats
    assert (account.kept, account.withheld) == (1, 1)


@pytest.mark.parametrize("cell", ["%d.0", "[   7 %d]", "[%d.    5.]", "tensor(%d)"])
@pytest.mark.parametrize("test", [{"in": [50002]}, {"in_file": "docs/list.txt"}, {"matches": r"^5\d{4}\.?$"}])
def test_a_restricted_number_as_pandas_and_numpy_print_it_withholds_the_row(workspace, cell, test):
    workspace.write("docs/list.txt", "50002  # withdrew\n")
    table = f"id,n\n{cell % 50002},a\n{cell % 1},b\n"
    [account] = stage(workspace, {"t.csv": table}, {"column": "id", **test}).staged.table_stats
    assert (account.kept, account.withheld) == (1, 1)
