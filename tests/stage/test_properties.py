"""Seeded properties: the account adds up, and no result depends on how the work is cut."""

import random
from functools import partial

import pytest

from packager.runtime.workers import Workers
from packager.stage import row_filter
from packager.tables import open_table, scan
from packager.tables.registry import CONTAINERS, FORMATS, ruled_format
from tests.stage.staging import SURVEY, stage
from tests.support import digests
from tests.tables.reading import left_in, rows_in
from tests.tables.saving import CONTAINER_SAVERS, SAVERS, delimited, lines, pebbles


class InTurn(Workers):
    """Counts the parts of each round."""

    def __init__(self):
        super().__init__(1)
        self.parts = []

    def map(self, task, items, **options):
        self.parts.append(len(items))
        return map(task, items)


def random_rule(rng):
    """A condition, and a plain function that says whether it withholds a row."""
    if rng.random() < 0.35:
        group, parts = rng.choice([all, any]), [random_rule(rng) for _ in range(2)]
        return {group.__name__: [where for where, _ in parts]}, lambda row: group(test(row) for _, test in parts)
    digit = rng.choice("0123")
    return rng.choice(
        [
            (SURVEY, lambda row: row["origin"] != "open"),
            ({"column": "origin", "not_in": ["survey"]}, lambda row: row["origin"] != "survey"),
            ({"column": "id", "matches": f"[{digit}-6]$"}, lambda row: digit <= row["id"][-1] <= "6"),
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_kept_and_withheld_make_the_input_however_the_work_is_cut(workspace, monkeypatch, seed):
    rng = random.Random(seed)
    rows = [row | {"origin": ""} if rng.random() < 0.1 else row for row in pebbles(rng.randrange(20, 60), rng)]
    tables = {name: save(rows) for name, save in SAVERS.items()}
    (where, withholds), remove = random_rule(rng), rng.choice([[], ["photo"]])
    whole = stage(workspace, tables, where, remove, may_be_empty=True)
    kept = [{key: value for key, value in row.items() if key not in remove} for row in rows if not withholds(row)]
    for table in whole.staged.table_stats:
        assert whole.rows(table.path.rpartition("/")[2]) == kept, table.path
        assert (table.rows_in, table.kept, table.withheld) == (len(rows), len(kept), len(rows) - len(kept))
    assert len(whole.staged.table_stats) == len(tables)
    expected = digests(whole.folder)

    monkeypatch.setattr(scan, "SPAN_BYTES", rng.randrange(150, 400))
    monkeypatch.setattr(row_filter, "open_table", partial(open_table, block_bytes=rng.randrange(1, 200)))
    workers = InTurn()
    cut = stage(workspace, {}, workers=workers)
    assert workers.parts[0] > len(tables)
    assert (cut.staged, digests(cut.folder)) == (whole.staged, expected)


@pytest.mark.parametrize("seed", range(4))
def test_every_format_keeps_the_kept_rows_and_no_byte_of_the_others(workspace, seed):
    rng, savers = random.Random(seed), SAVERS | CONTAINER_SAVERS
    assert set(map(ruled_format, savers)) == {*FORMATS, *CONTAINERS}
    # openpyxl writes a carriage return so that XML drops it.
    rows = [
        row | {"note": row["note"].replace("\r", "") + f"{rng.getrandbits(48):x}", "photo": f"{rng.getrandbits(48):x}"}
        for row in pebbles(rng.randrange(20, 60), rng)
    ]
    rows = [row | {"id": f"{rng.getrandbits(40):x}{row['id']}"} for row in rows]
    (where, withholds), remove = random_rule(rng), ["photo"] * (seed % 2)
    kept = [{key: value for key, value in row.items() if key not in remove} for row in rows if not withholds(row)]
    gone = [row[key][-9:] for row in filter(withholds, rows) for key in ("id", "note", "photo")]
    gone += [row[key] for row in rows for key in remove]

    sources = {name: save(rows) for name, save in savers.items()}
    result = stage(workspace, sources, where, remove, may_be_empty=True)
    stats = {table.path.removeprefix("data/t/"): table for table in result.staged.table_stats}
    for name, source in sources.items():
        data = result.file(name).read_bytes()
        assert (stats[name].kept, stats[name].withheld) == (len(kept), len(rows) - len(kept)), name
        is_dialect = ruled_format(name).is_text and not name.startswith(("plain", "frames"))
        assert (result.rows(name) if is_dialect else rows_in(name, data)) == kept, name
        assert (left_in(source, gone), left_in(data, gone)) == (gone, []), name
    assert not result.recheck()
    first = digests(result.folder)
    assert digests(stage(workspace, {}).folder) == first


def test_real_workers_give_the_same_bytes(workspace, monkeypatch):
    tables = {name: SAVERS[name](pebbles(300)) for name in ("excel.csv", "plain.jsonl", "plain.parquet")}
    alone = stage(workspace, tables, {"column": "origin", "matches": "survey"}, ["photo"])
    expected = digests(alone.folder)
    monkeypatch.setattr(scan, "SPAN_BYTES", 4000)
    with Workers(2) as workers:
        shared = stage(workspace, {}, workers=workers)
    assert (shared.staged, digests(shared.folder)) == (alone.staged, expected)


def test_a_cut_inside_a_quoted_cell_is_noticed(workspace, monkeypatch):
    rows = [{"id": "1", "origin": "survey", "note": "2,open,hidden\n" * 200}, {"id": "3", "origin": "open", "note": ""}]
    monkeypatch.setattr(scan, "SPAN_BYTES", 300)
    workers = InTurn()
    assert stage(workspace, {"t.csv": delimited(rows)}, SURVEY, workers=workers).ids("t.csv") == "3"
    assert workers.parts[0] > workers.parts[1] == 1


def test_a_fault_in_a_later_part_has_its_line_in_the_file(workspace, monkeypatch):
    monkeypatch.setattr(scan, "SPAN_BYTES", 300)
    result = stage(workspace, {"t.jsonl": lines(pebbles(50)) + "{cut\n"}, SURVEY, workers=InTurn())
    assert result.only("policy.unparsable_row").location == "line 51"
