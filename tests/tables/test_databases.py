"""SQLite files, read back by SQLite."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from packager import api
from packager.gate.tables import table_findings
from packager.runtime.workers import Workers
from tests.stage.staging import SURVEY, stage
from tests.support import digests, rules
from tests.tables.reading import left_in, query
from tests.tables.saving import database

pytestmark = pytest.mark.usefixtures("in_process")
STONES = """
create table stones (id integer primary key autoincrement, origin text, finder text, note text, photo blob);
insert into stones values (7, 'survey', 'ilsebet', 'quartzite', x'00ff'), (9, 'open', 'bo', 'flint', x'01ff');
insert into stones values (11, 'open', 'deletedone', '', null); delete from stones where id = 11;
"""
SECRETS = ["ilsebet", "quartzite", "deletedone"]


def filtered(workspace, script, *rule, **options):
    result = stage(workspace, {"t.db": database(script)}, *(rule or [SURVEY]), **options)
    data = result.file("t.db").read_bytes()
    assert query(data, "pragma integrity_check") == [("ok",)]
    assert not [item for item in result.recheck() if item.severity == "error"]
    return result, data


@pytest.mark.parametrize("module", ["fts5", "fts4"])
def test_indexes_and_searches_are_built_again(workspace, module):
    script = f"""{STONES}
    create index by_finder on stones (finder);
    create virtual table search using {module}(finder, note, content='stones');
    insert into search (search) values ('rebuild');
    create virtual table own using {module}(origin, words);
    insert into own select origin, note from stones;
    create view light as select id from stones;
    create table settings (key, value); insert into settings values ('seed', 1);
    create trigger count after insert on stones begin insert into settings values ('fired', 1); end;
    analyze; pragma user_version = 4;
    """
    result, data = filtered(workspace, script)
    assert (left_in(database(script), SECRETS), left_in(data, SECRETS)) == (SECRETS, [])
    assert query(data, "select * from stones") == [(9, "open", "bo", "flint", b"\x01\xff")]
    assert query(data, "select rowid from search where search match 'flint OR quartzite'") == [(9,)]
    assert query(data, "select rowid, * from own where own match 'flint'") == [(2, "open", "flint")]
    assert query(data, "select * from settings, light, pragma_user_version") == [("seed", 1, 9, 4)]
    assert query(data, "select count(*) from sqlite_master where name in ('by_finder', 'count')") == [(2,)]
    assert result.warnings == ["policy.untested_rows"]


def test_what_needs_a_removed_column_goes_with_it(workspace):
    script = f"""{STONES}
    create index by_finder on stones ("finder"); create index by_note on stones (note);
    create view found as select finder from stones; create view twice as select * from found;
    create virtual table search using fts5(finder, content='stones'); insert into search (search) values ('rebuild');
    """
    result, data = filtered(workspace, script, None, ["finder"])
    assert not left_in(data, ["ilsebet", "finder"])
    assert query(data, "select name from sqlite_master") == [("stones",), ("sqlite_sequence",), ("by_note",)]
    assert "view `twice`" in result.only("policy.left_out").message


@pytest.mark.parametrize("ending", ["", "without rowid"])
def test_a_removed_key_survives_neither_as_row_id_nor_in_a_computed_column(workspace, ending):
    script = f"""create table t (mrn integer primary key, origin, again as ('m' || mrn) stored) {ending};
    insert into t values (700123, 'open'), (700456, 'survey');"""
    _, data = filtered(workspace, script, SURVEY, ["mrn"])
    assert query(data, "select rowid, * from t") == [(1, "open")]


VISITS = "create table visits (stone references stones (id), day); insert into visits values (7, 1), (9, 2);"


def test_rows_that_refer_to_withheld_ones_are_named_and_can_follow_them(workspace):
    result, _ = filtered(workspace, STONES + VISITS)
    assert "`visits` keeps 1 row whose row in `stones`" in result.only("policy.orphaned_rows").message
    stones = {"files": ["t.db"], "records": ["$.stones"]}
    linked = {"column": "stone", "in_withheld": stones | {"column": "id"}}
    workspace.restrict(rows=[stones | {"where": SURVEY}, {"files": ["t.db"], "records": ["$.visits"], "where": linked}])
    assert not [item for item in api.build(workspace.root).findings if item.rule.startswith("policy.")]
    assert query((workspace.bundle / "data/t/t.db").read_bytes(), "select * from visits") == [(9, 2)]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("create virtual table s using fts5(note, content='')", "`s` is a full-text index without content"),
        ("create virtual table s using rtree(id, a, b)", "`s` is a virtual table (rtree)"),
        ("create virtual table s using fts5(body); insert into s select note from stones", "`s` has no column"),
        ("update stones set note = cast(x'ff' as text)", "`stones` holds text that is not UTF-8"),
    ],
)
def test_what_cannot_be_made_safe_is_refused_by_name(workspace, script, cause):
    result = stage(workspace, {"t.db": database(STONES + script)}, SURVEY)
    assert result.errors and cause in result.staged.findings[0].message
    assert not (result.folder / "data/t/t.db").exists()


def test_a_journal_stays_behind_and_a_log_with_changes_stops_the_build(workspace, tmp_path):
    file = workspace.write("data/t/t.db", b"")
    with closing(sqlite3.connect(file)) as db:
        db.executescript("pragma journal_mode = persist;" + STONES)
    assert b"ilsebet" in file.with_name("t.db-journal").read_bytes()
    before = digests(file.parent)
    result = stage(workspace, {}, SURVEY)
    assert [path.name for path in result.file("t.db").parent.iterdir()] == ["t.db"]
    assert digests(file.parent) == before

    shutil.copytree(file.parent, result.folder / "data/t", dirs_exist_ok=True)
    found = table_findings(result.project, result.folder, ["data/t/t.db", "data/t/t.db-journal"], Workers())
    assert rules(found) == ["policy.restricted_row", "policy.table_remnant", "policy.unfilterable_format"]

    with closing(sqlite3.connect(file)) as db:
        db.executescript("pragma journal_mode = wal; update stones set origin = 'survey'")
        assert rules(workspace.plan().findings) == ["policy.open_database"]
    assert not stage(workspace, {}).errors


def test_the_gate_finds_free_pages(workspace):
    result, _ = filtered(workspace, STONES)
    by_hand = "update stones set photo = zeroblob(9000) where id = 7; delete from stones where id = 7"
    result.file("t.db").write_bytes(database(STONES + by_hand))
    assert rules(result.recheck()) == ["policy.table_remnant"]
