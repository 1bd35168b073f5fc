"""Random awkward tables: each record set loads every row, and a value changes only where we said so."""

import csv
import datetime
import decimal
import io
import json
import locale
import math
import os
import random
import re

import pandas as pd
import pyarrow as pa
import pytest

from packager.describe.croissant.fields import plan_columns
from tests.describe.describing import Described, lines, parquet, zipped

pytestmark = pytest.mark.filterwarnings("ignore")

SEEDS = range(int(os.environ.get("PROPERTY_ROUNDS", 4)))
NAMES = (
    "id", "a b", "a_b", "a.b", "é", "名前", "it's", "back\\slash", "where", "date", "made_at", "start_time",
    "timestamp", "95% CI", "x/y", "..", "@id", "index", "split", " lead", "7", "$", "a[0]", "Id", "*", "",
)  # fmt: skip
WORDS = (
    ("0", "12", "-3"), ("007", "010"), ("+7", " 8"), ("1.5", "-0.25"), ("1.10", ".5", "1e3"), ("2.0",),
    ("9007199254740993",), ("9223372036854775809",), ("1" * 24,), ("inf", "-Infinity"), ("",), ("NA", "None"), ("nan",),
    ("True", "False"), ("true", "FALSE"), ("yes", "no"), ("2026-03-22", "1999-12-31"), ("2026-02-31",),
    ("2026-03-22T10:00:00", "2026-03-22 11:30"), ("2026-03-22T10:00:00Z", "2026-03-22T10:00:00.5+02:00"),
    ("12:30:00",), ("03/04/2026",), ("March 3, 2026", "May"), ("20260322",), ("1700000000",), ("1_0", "٣"),
    ("plain words", 'a "quote", a comma', "two\nlines", "tab\there", "café\u2028", "#hash"),
)  # fmt: skip
NATIVE = (
    (None,), (None,), (True, False), (0, 1), (5, -40), (1700000000, 1700000001000), (2**53 + 1,), (2**63 + 5,),
    (0.5, 2.25), (0.3, 1e-7), (3.0,), (float("nan"),), (float("inf"),),
)  # fmt: skip
ARROW = (
    (pa.int8(), (1, -2)), (pa.int64(), (2**53 + 1, 4)), (pa.uint64(), (2**63 + 5, 1)), (pa.float32(), (0.5, 2.0)),
    (pa.float64(), (0.3, float("nan"), float("inf"))), (pa.bool_(), (True, False)), (pa.string(), ("007", "NA", "x")),
    (pa.large_string(), ("2026-03-22",)), (pa.string(), ("12:30:00",)), (pa.binary(), (b"raw",)), (pa.null(), (None,)),
    (pa.date32(), (datetime.date(2026, 3, 22),)), (pa.timestamp("ms"), (datetime.datetime(2026, 3, 22, 1),)),
    (pa.timestamp("ns", "UTC"), (datetime.datetime(2026, 3, 22, 1, tzinfo=datetime.UTC),)),
    (pa.time64("us"), (datetime.time(1, 2, 3),)), (pa.duration("s"), (datetime.timedelta(1),)),
    (pa.decimal128(9, 2), (decimal.Decimal("1.10"),)), (pa.map_(pa.string(), pa.int8()), ([("k", 1)],)),
    (pa.dictionary(pa.int8(), pa.string()), ("a", "b")),
)  # fmt: skip


def some(rng, kinds):
    return [value for kind in rng.sample(kinds, rng.choice((1, 1, 2, 2, 3))) for value in kind]


def json_maker(rng, depth=0):
    roll = rng.random() + depth * 0.15
    if roll < 0.15:
        item = json_maker(rng, depth + 1)
        return lambda: [item() for _ in range(rng.randrange(3))]
    if roll < 0.35:
        return object_maker(rng, rng.randint(1, 3), depth + 1)
    if roll < 0.45:
        makers = (json_maker(rng, depth + 1), json_maker(rng, depth))
        return lambda: rng.choice(makers)()
    pool = some(rng, rng.choice((WORDS, NATIVE, WORDS + NATIVE))) + [None] * (rng.random() < 0.2)
    return lambda: rng.choice(pool)


def object_maker(rng, width, depth=0):
    makers = {name: (json_maker(rng, depth), rng.choice((1, 1, 0.7))) for name in rng.sample(NAMES, width)}
    return lambda: {name: make() for name, (make, share) in makers.items() if rng.random() < share}


def arrow_maker(rng, depth=0):
    roll, gaps = rng.random() + depth * 0.15, rng.choice((0, 0, 0.3))
    if roll < 0.2:
        inner, item = arrow_maker(rng, depth + 1)
        kind, make = pa.list_(inner), lambda: [item() for _ in range(rng.randrange(3))]
    elif roll < 0.4:
        members = {name: arrow_maker(rng, depth + 1) for name in rng.sample(NAMES, 2)}
        kind = pa.struct({name: member[0] for name, member in members.items()})
        make = lambda: {name: member[1]() for name, member in members.items()}  # noqa: E731
    else:
        kind, pool = rng.choice(ARROW[: -1 if depth else None])
        make = lambda: rng.choice(pool)  # noqa: E731
    return kind, lambda: None if rng.random() < gaps else make()


def random_table(rng, ending):
    count, width = rng.randint(1, 7), rng.randint(1, 6)
    if ending == "parquet":
        makers = {name: arrow_maker(rng) for name in rng.sample(NAMES, width)}
        table = pa.table(
            {name: pa.array([make() for _ in range(count)], kind) for name, (kind, make) in makers.items()}
        )
        return parquet(table), table.to_pylist()
    if ending in ("json", "jsonl"):
        make = object_maker(rng, width)
        rows = [make() for _ in range(count)]
        return (lines(rows) if ending == "jsonl" else json.dumps(rows, indent=rng.choice((None, 1)))), rows
    pools = {name: some(rng, WORDS) for name in rng.sample(NAMES[:-1], width)}
    rows = [{"row": f"r{n}"} | {name: rng.choice(pool) for name, pool in pools.items()} for n in range(count)]
    text = io.StringIO()
    writer = csv.DictWriter(
        text,
        rows[0],
        delimiter="\t" if ending == "tsv" else ",",
        lineterminator=rng.choice(("\n", "\r\n")),
        quoting=rng.choice((csv.QUOTE_MINIMAL, csv.QUOTE_ALL)),
    )
    writer.writeheader()
    writer.writerows(rows)
    return rng.choice(("", "\ufeff", "\n")) + text.getvalue(), rows


def stored(value, steps):
    """What the file holds at the end of a field's keys."""
    for index, step in enumerate(steps):
        if isinstance(value, list):
            return [stored(item, steps[index + 1 :]) for item in value]
        if step is not None:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def is_missing(value):
    return not isinstance(value, list) and pd.isna(value)


def same(written, loaded, spelt):
    if isinstance(written, list):
        return isinstance(loaded, list) and len(written) == len(loaded) and all(map(same, written, loaded, [0] * 9))
    if is_missing(loaded):
        return is_missing(written) or written == "" or (spelt and written in ("NA", "None", "nan"))
    if isinstance(loaded, pd.Timestamp):
        return bool(re.match(r"\d{4}-|\d\d/|March", str(written))) and pd.Timestamp(written) == loaded
    if isinstance(loaded, datetime.time):
        return str(written) == str(loaded)
    if spelt and isinstance(loaded, bool):
        return written.lower() == str(loaded).lower()
    if spelt and isinstance(loaded, int | float):
        return (
            int(written) == loaded
            if re.fullmatch(r"\W*\d+", written) and "." not in written
            else math.isclose(float(written), loaded)
        )
    return (written.decode() if isinstance(written, bytes) else written) == loaded


def changed_columns(described, profile, name, rows):
    records = described.load(name)
    assert len(records) == len(rows)
    for column in plan_columns([profile], joined=False)[0]:
        for leaf in column.leaves:
            for row, record in zip(rows, records, strict=True):
                loaded = record[column.name]
                if leaf.name:
                    loaded = [item[leaf.name] for item in loaded] if isinstance(loaded, list) else loaded[leaf.name]
                if not same(stored(row.get(column.name), leaf.steps), loaded, bool(profile.format.delimiter)):
                    yield column.name, row.get(column.name), loaded


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "json", "parquet"])
def test_every_record_set_loads_and_no_change_goes_unsaid(workspace, ending, seed):
    rng = random.Random(f"{ending}{seed}")
    tables = {f"t{number}": random_table(rng, ending) for number in range(8)}
    squeezed = ending != "parquet" and seed % 3 == 2
    if squeezed and ending in ("csv", "tsv") and locale.getpreferredencoding().lower() != "utf-8":
        pytest.skip("mlcroissant reads a gzipped table in the system's code page")
    files = {
        f"{name}.{ending}" + ".gz" * squeezed: zipped(data) if squeezed else data for name, (data, _) in tables.items()
    }
    workspace.edit("policy", limits={"view_bytes": 0})
    described = Described(workspace, files, tables=[{"name": path.partition(".")[0], "files": path} for path in files])

    assert len(described.record_sets) >= 4
    for profile in described.profiles:
        name = profile.path.partition(".")[0]
        if name not in described.record_sets:
            assert any(item.path == profile.path for item in described.findings)
            continue
        warned = [remark.column for remark in plan_columns([profile], joined=False)[1] if not remark.trap.fails]
        for column, written, loaded in changed_columns(described, profile, name, tables[name][1]):
            assert any(said.startswith(column) for said in warned), (name, column, written, loaded)
            assert any(item.path == profile.path for item in described.said("croissant.value_changed"))


@pytest.mark.parametrize("seed", SEEDS[: max(1, len(SEEDS) // 2)])
@pytest.mark.parametrize("most", [0, 10**6], ids=["own-files", "views"])
@pytest.mark.parametrize("ending", ["csv", "jsonl", "json", "parquet"])
def test_every_config_loads_all_rows_and_every_other_table_is_named(workspace, ending, most, seed):
    """Each table has two splits, drawn alike or apart."""
    files, tables, counts = {}, [], {}
    for name in ("t0", "t1", "t2"):
        for split in ("train", "test"):
            rng = random.Random(f"{ending}{seed}{name}{split * (name == 't0')}")
            files[f"{name}/{split}.{ending}"], rows = random_table(rng, ending)
            counts.setdefault(name, {})[split] = len(rows)
        tables.append({"name": name, "files": f"{name}/*"})
    workspace.edit("policy", limits={"view_bytes": most})
    described = Described(workspace, files, tables=tables)
    for name, rows in counts.items():
        if any(item.path.startswith(name) and "`datasets` can" in item.message for item in described.findings):
            assert not most or ending.startswith("json"), described.findings
        else:
            assert {split: len(loaded) for split, loaded in described.config(name).items()} == rows
            assert not most or name not in described.record_sets or len(described.load(name)) == sum(rows.values())
