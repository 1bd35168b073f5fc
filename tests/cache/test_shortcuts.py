"""Each quick way gives what the long way does."""

import hashlib
import json
import os
import random
import threading
import time
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from packager.core import hashing as digests
from packager.core.listing import listing
from packager.core.patterns import suffix_of
from packager.describe.tables import arrow
from packager.detect.decodings import View
from packager.detect.restricted.alignment import Alignment
from packager.detect.restricted.evidence import PHRASE
from packager.detect.restricted.passages import _Reading
from packager.detect.restricted.store import add_to_sieve, empty_sieve, sifted
from packager.detect.restricted.words import Words
from packager.profile.sections import Listed
from packager.runtime.cache import Cache
from packager.runtime.matcher import Matcher
from packager.runtime.workers import Workers
from packager.runtime.workers.pool import ProcessWorkers
from packager.tables import TableError, open_table
from packager.tables.registry import JSONL

ODD_LINES = [
    b'{"site": "closed", "site": "open"}',
    b'{"site": "closed", "site": null}',
    b'{"SITE": "closed", "site": "open"}',
    b'{"sit\\u0065": "closed", "site": "open"}',
    b'{"sit\\u0065": "closed"}',
    b'{"site": {"a": 1, "a": 2}}',
    b'{"site": null, "note": {"site": 1}}',
    b'{"site": "open", "note": NaN}',
    b'{"site": "caf\xe9", "note": "\xff"}',
    b'{"site": "open", "note": "\\ud800"}',
    b'{"site": "open", "note": "\\q"}',
    b'{"site": "open", "note": [1,]}',
    b'{"site": "open"} {"site": "closed"}',
    b'{"site": "open", "note": ' + b"[" * 300 + b"]" * 300 + b"}",
    b"[1]",
    b"{}",
    b"",
]


def column(file, columns):
    try:
        with open_table(file, "rows.jsonl", block_bytes=200) as table:
            return [(block.has("site"), repr(block.values("site"))) for block in table.blocks(columns)]
    except TableError as error:
        return str(error)


@pytest.mark.parametrize("odd", ODD_LINES)
def test_reading_one_column_sees_what_reading_all_does(tmp_path, odd):
    usual = [json.dumps({"site": "open", "note": number}).encode() for number in range(30)]
    (file := tmp_path / "rows.jsonl").write_bytes(b"\n".join([*usual, odd, *usual]) + b"\n")
    assert column(file, ["site"]) == column(file, None)


def test_a_large_dictionary_does_not_cut_a_table_into_tiny_blocks(tmp_path):
    ids = pa.array([f"id{number}" * 20 for number in range(20_000)]).dictionary_encode()
    pq.write_table(pa.table({"id": ids}), tmp_path / "rows.parquet", dictionary_pagesize_limit=1 << 24)
    with open_table(tmp_path / "rows.parquet", "rows.parquet") as table:
        assert [block.count for block in table.blocks()] == [16_384, 3_616]


def test_the_sieve_passes_every_key_whatever_its_low_bits_and_few_strangers():
    keys, strangers = np.random.default_rng(0).integers(0, 2**64, (2, 50_000), np.uint64)
    sieve = empty_sieve(len(keys))
    for part in np.split(keys ^ np.uint64(random.Random(0).getrandbits(30)), 2):
        add_to_sieve(sieve, part)
    assert len(sifted(sieve, keys)) == len(keys)
    assert len(sifted(sieve, strangers)) < 250


def test_compiled_patterns_are_kept_only_if_built_in_and_survive_damage(tmp_path, monkeypatch):
    pytest.importorskip("hyperscan")
    for name in ("XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    Matcher([b"oskvard"])
    assert not list(tmp_path.iterdir())
    Matcher([b"b+c"], built_in=True)
    (entry,) = (tmp_path / "croissant-packager").iterdir()
    assert Matcher([b"b+c"], built_in=True).hits(b"aBbcd") == [(0, 4)]
    entry.write_bytes(entry.read_bytes()[:-9] + bytes(9))
    assert Matcher([b"b+c"], built_in=True).hits(b"aBbcd") == [(0, 4)]


def test_a_background_step_runs_beside_the_block_and_its_error_comes_with_its_result():
    met = threading.Barrier(2, timeout=60)
    with Workers(2).in_background(lambda: met.wait() / 0) as result:
        met.wait()
        with pytest.raises(ZeroDivisionError):
            result()


def test_a_digest_is_reused_only_until_its_file_is_written_to(tmp_path, monkeypatch):
    file, recent, hashed = tmp_path / "large", digests.Recent(), []
    file.write_bytes(b"a" * 2**21)
    before, digest = file.stat(), digests._digest
    monkeypatch.setattr(digests, "_digest", lambda entry: hashed.append(entry) or digest(entry))
    first, again = (digests.digest_files(listing(file), 2, recent) for _ in range(2))
    assert (again, len(hashed)) == (first, 1)
    while (file.stat().st_mtime_ns, file.stat().st_ctime_ns) == (before.st_mtime_ns, before.st_ctime_ns):
        file.write_bytes(b"b" * 2**21)
        if os.name != "nt":  # there, ctime is the time of creation, and only mtime tells of a write
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert digests.digest_files(listing(file), 2, recent)[0].sha256 == hashlib.sha256(b"b" * 2**21).hexdigest()


@pytest.mark.parametrize("path", ["a.CSV", "d.x/a", ".env", "d/.env.Local", "a.tar.gz", "", "d/a b.c d"])
def test_a_suffix_is_the_one_that_pathlib_gives(path):
    assert suffix_of(path) == PurePosixPath(path).suffix.lower()


def test_workers_take_the_digests_that_one_process_does(tmp_path, monkeypatch):
    monkeypatch.setattr("packager.runtime.cache.store._FILES_A_BATCH", 3)
    for number in range(8):
        (tmp_path / str(number)).write_bytes(b"%d" % number * (1 << 3 * number))
    time.sleep(0.05)  # A digest of a file that was only just written is not kept.
    files, cache = listing(tmp_path), Cache()
    with ProcessWorkers(2, 60) as workers:
        cache.hash_ahead(files, workers)
    assert list(map(cache.recent.as_listed, files)) == [digests.file_digest(entry.file) for entry in files]


def test_an_alignment_among_nearby_words_is_the_one_among_all():
    rng, reached = random.Random(0), set()
    for _ in range(300):
        text = [b"w%d" % rng.randrange(60) for _ in range(rng.randint(12, 40))]
        ours = [b"x"] * 2000
        for word in range(0, len(text), 3):
            ours += text[word : word + 3] if word else text[:4]
            ours += [b"x"] * rng.choice([0, 0, 1, 39])
        ours += [b"x"] * rng.choice([0, 2000])
        words = Words(b" ".join(ours))
        pieces = _Reading(View(words.data, int), words, np.zeros(len(words), bool)).aligned(2000, text, 0)
        assert pieces == Alignment(ours, text).around(2000, 0, PHRASE)
        reached.add(pieces[-1].ours - 2000 > 2 * (len(text) + 42))
    assert reached == {True, False}


def random_value(rng, kind):
    if rng.random() < 0.1:
        return None
    if rng.random() < 0.02:
        return float("nan")
    if pa.types.is_struct(kind):
        return {member.name: random_value(rng, member.type) for member in kind if rng.random() < 0.8}
    if pa.types.is_list(kind):
        return [random_value(rng, kind.value_type) for _ in range(rng.randrange(3))]
    return rng.choice(
        {"string": ["", "é", "a", "b", 7], "int64": [0, -3], "double": [0.0, 1.5, 2], "bool": [False]}[str(kind)]
    )


def test_a_view_s_column_is_the_same_whether_arrow_takes_it_whole_or_by_cell(monkeypatch):
    inner = pa.struct({"text": pa.string(), "parts": pa.list_(pa.float64())})
    schema = pa.schema({"a": pa.string(), "b": pa.int64(), "c": pa.bool_(), "d": inner, "e": pa.list_(inner)})
    rng = random.Random(0)
    tables = [[{m.name: random_value(rng, m.type) for m in schema} for _ in range(4)] for _ in range(200)]

    def views():
        return [[batch.to_pylist() for batch in arrow.batches_of(Listed(JSONL, iter(rows)), schema)] for rows in tables]

    assert {arrow._need_no_converter([row["e"] for row in rows], schema.field("e").type) for rows in tables} == {0, 1}
    whole = views()
    monkeypatch.setattr(arrow, "_need_no_converter", lambda values, kind: False)
    assert whole == views()
