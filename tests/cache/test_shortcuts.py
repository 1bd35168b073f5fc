"""Each quick way gives what the long way does."""

import hashlib
import json
import os
import random
import threading

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from packager.core import hashing as digests
from packager.core.listing import listing
from packager.detect.restricted.store import add_to_sieve, empty_sieve, sifted
from packager.runtime.matcher import Matcher
from packager.runtime.workers import Workers
from packager.tables import TableError, open_table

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
