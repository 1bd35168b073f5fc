"""Shards, zips, compressed tables and Arrow files, and the tracing of every container's withheld rows."""

import gzip
import io
import json
import random
import tarfile
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from packager import api
from tests.stage.staging import SURVEY, stage
from tests.support import AUTHOR, rules
from tests.tables.reading import arrow_table, left_in, members, rows_in, samples
from tests.tables.saving import CONTAINER_SAVERS, SAVERS, archived, arrow, delimited, parquet, pebbles, shard, tarred

pytestmark = pytest.mark.usefixtures("in_process")
ROWS = pebbles(12)
KEPT = [row for row in ROWS if row["origin"] == "open"]
NEWER = CONTAINER_SAVERS | {name: SAVERS[name] for name in list(SAVERS)[-5:]}


def test_each_is_described_and_its_withheld_rows_are_traced_and_rechecked(workspace):
    for number, (name, save) in enumerate(NEWER.items()):
        workspace.write(f"data/t/{name}", save([row | {"id": f"K{number}-77{row['id']}"} for row in ROWS]))
    workspace.restrict(rows=[{"files": ["data/t/"], "where": SURVEY}], identifiers=["id"])
    assert not api.build(workspace.root).errors

    for name in NEWER:
        (workspace.bundle / "data/t" / name).write_bytes((workspace.root / "data/t" / name).read_bytes())
    (workspace.bundle / "docs/hard.md").write_text("\n".join(f"K{number}-77p0009" for number in range(len(NEWER))))
    found = api.check(workspace.bundle, project=workspace.root).errors
    assert {item.path for item in found if item.rule == "policy.restricted_row"} == {f"data/t/{n}" for n in NEWER}
    assert sum(
        item.count for item in found if (item.rule, item.path) == ("restricted.identifier", "docs/hard.md")
    ) == len(NEWER)


@pytest.mark.parametrize("name", ["frames.jsonl.zst", "plain.csv.bz2", "array.jsonl"])
def test_a_table_that_mlcroissant_cannot_open_builds_on_its_own(workspace, name):
    workspace.write(f"data/{name}", SAVERS[name](ROWS))
    workspace.restrict(rows=[{"files": [name], "where": SURVEY}])
    assert not api.build(workspace.root).errors


def test_a_sample_goes_whole_and_its_members_are_traced(workspace):
    sounds = [random.Random(number).randbytes(300) for number in range(2)]
    files = {}
    for number, origin in enumerate(["survey", "open"]):
        label = json.dumps({"meta": {"origin": origin, "finder": "ilsebet"}}).encode()
        files |= {f"{number}.left.pcm": sounds[number], f"{number}.json.gz": gzip.compress(label), f"._{number}": b"\0"}
    workspace.write("data/s.tar", tarred(files))
    workspace.restrict(
        rows=[{"files": ["s.tar"], "where": {"column": "meta.origin", "in": ["survey"]}}],
        columns=[{"files": ["s.tar"], "names": ["json.gz.meta.finder"]}],
    )
    assert not api.build(workspace.root).errors
    [kept] = samples((workspace.bundle / "data/s.tar").read_bytes())
    assert (kept["left.pcm"], json.loads(gzip.decompress(kept["json.gz"]))) == (sounds[1], {"meta": {"origin": "open"}})
    workspace.write("docs/example.pcm", sounds[0])
    [found] = api.build(workspace.root).errors
    assert (found.rule, found.origin) == ("restricted.copy", "data/s.tar, row 1")


def test_labels_and_prompts_that_kept_samples_share_are_no_copies(workspace):
    files = {}
    for number, row in enumerate(ROWS):
        np.save(label := io.BytesIO(), np.eye(6)[number // 2])
        files |= {f"{number}.json": json.dumps(row).encode(), f"{number}.npy": label.getvalue()}
        files[f"{number}.txt"] = b"Name the kind of stone that this picture shows, and say how sure you are of it."
    workspace.write("data/s.tar", tarred(files))
    workspace.restrict(rows=[{"files": ["s.tar"], "where": SURVEY}])
    assert not api.build(workspace.root).errors


def test_a_zip_keeps_its_documents_and_records_picks_members(workspace):
    files = {"README.md": b"Stones.", "in/é.csv": delimited(ROWS, delimiter=";").encode(), "__MACOSX/._a.csv": b"\0"}
    data = stage(workspace, {"t.zip": archived(files, zipfile.ZIP_BZIP2)}, SURVEY).file("t.zip").read_bytes()
    assert members(data) == {"README.md": b"Stones.", "in/é.csv": delimited(KEPT, delimiter=";").encode()}

    files = {"a.csv": delimited(ROWS), "plot.py": "print()"}
    data = stage(workspace, {"t.zip": archived(files)}, SURVEY, records=["$['a.csv']"]).file("t.zip").read_bytes()
    assert members(data) == {"a.csv": delimited(KEPT).encode(), "plot.py": b"print()"}


def test_records_reach_into_zipped_json(workspace):
    source = archived({"a.json": json.dumps({"train": ROWS, "year": 2026})})
    result = stage(workspace, {"t.zip": source}, SURVEY, records=["$.train"])
    assert json.loads(members(result.file("t.zip").read_bytes())["a.json"]) == {"train": KEPT, "year": 2026}
    assert not result.recheck()


def _linked():
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        link = tarfile.TarInfo("0.png")
        link.type, link.linkname = tarfile.LNKTYPE, "1.png"
        archive.addfile(link)
    return stream.getvalue()


_VIEWS = pa.table({"origin": ["survey", "open"], "sizes": pa.array([[1], [2]], pa.list_view(pa.int8()))})
REFUSED = {
    "apart.tar": (tarred({"0.json": b"{}", "1.json": b"{}", "0.png": b""}), "sample `0` are not together"),
    "link.tar": (_linked(), "`0.png` is a link"),
    "header.tar": (shard(ROWS)[:2048] + b"x" * 512 + shard(ROWS)[2560:], "damaged or cut off"),
    "cut.tar": (shard(ROWS)[:3072], "damaged or cut off"),
    "json.tar": (tarred({"0.json": b"{"}), "not valid JSON"),
    "pictures.zip": (archived({"a.csv": delimited(ROWS), "0.png": b""}), "holds `0.png`"),
    "none.zip": (archived({"README": ""}), "holds no table"),
    "row.zip": (archived({"a.jsonl": "{cut"}), "not valid JSON"),
    "sum.zip": (archived({"a.csv": delimited(ROWS)}, zipfile.ZIP_STORED).replace(b"survey", b"surwey"), "CRC"),
    "spelt.zip": (archived({"a.csv": delimited(ROWS), "b.csv": delimited(ROWS).replace("origin", "from")}), "`b.csv`"),
    "cut.jsonl.zst": (SAVERS["frames.jsonl.zst"](ROWS)[:-9], "zstd stream is damaged"),
    "cut.jsonl.xz": (SAVERS["plain.jsonl.xz"](ROWS)[:-9], "xz stream is damaged"),
    "cut.csv.bz2": (SAVERS["plain.csv.bz2"](ROWS)[:-9], "bzip2 stream is damaged"),
    "two.arrow": (arrow(ROWS) * 2, "bytes follow the end"),
    "views.arrow": (arrow(_VIEWS), "column `sizes`"),
    "text.db": (b"origin\nsurvey\n", "no SQLite database"),
    "spaced.csv": (b'id,origin,name,age\n1,open, "Doe, Jane"\n2,survey,Roe,3\n', "quote opens after a space"),
    "broken.csv": (b'id,origin,name,age\n1,open, "Doe\nJane",4\n2,survey,Roe,3\n', "quote opens after a space"),
    "comment.jsonl": (b'// rows\n{"origin": "survey"}\n', "holds a comment"),
    "fence.jsonl": (b'```json\n{"origin": "survey"}\n```\n', "Markdown"),
    "comma.jsonl": (b'{"origin": "survey",}\n', "comma has nothing after it"),
    "commas.jsonl": (b'{"origin": "survey"},\n{"origin": "open"}\n', "comma has nothing after it"),
    "python.jsonl": (b"{'origin': 'survey'}\n", "as Python prints it"),
}


def test_what_cannot_be_filtered_is_refused_by_name(workspace):
    result = stage(workspace, {name: data for name, (data, _) in REFUSED.items()}, SURVEY)
    told = {item.path.removeprefix("data/t/"): item.message for item in result.staged.findings}
    assert {name: told.get(name) for name, (_, cause) in REFUSED.items() if cause not in told.get(name, "")} == {}
    assert not list((result.folder / "data/t").iterdir())


def test_quotes_after_a_space_that_cut_no_cell_are_text(workspace):
    text = 'id,origin,note\n1,open, "fine"\n2,open, "5 inches\n3,open,"a, ""b, c"", "\n4,survey,\n'
    assert stage(workspace, {"t.csv": text}, SURVEY).ids("t.csv") == "1 2 3"


def test_a_feather_file_keeps_the_order_of_its_categories(workspace):
    grades = pa.DictionaryArray.from_arrays([3] * 7 + [1, 2, 0], ["low", "secret", "mid", "high"], ordered=True)
    nested = pa.ListArray.from_arrays(list(range(11)), grades)
    table = pa.table({"origin": ["open"] * 7 + ["survey", "open", "open"], "grade": grades, "grades": nested})
    data = stage(workspace, {"t.feather": arrow(table, pa.ipc.new_file)}, SURVEY).file("t.feather").read_bytes()
    assert list(arrow_table(data).to_pandas()["grade"].cat.categories) == ["low", "mid", "high"]
    assert rows_in("t.feather", data) == [row for row in table.to_pylist() if row["origin"] == "open"]
    assert not left_in(data, ["secret"])


def test_delta_encoded_strings_are_searched(tmp_path):
    encodings = {"a": "DELTA_BYTE_ARRAY", "b": "DELTA_LENGTH_BYTE_ARRAY"}
    rows = [{"a": "x", "b": "y", "c": "z"}, {"a": AUTHOR, "b": "", "c": ""}]
    (tmp_path / "t.parquet").write_bytes(parquet(rows, use_dictionary=["c"], column_encoding=encodings))
    [found] = api.scan(tmp_path, terms=[AUTHOR]).errors
    assert found.location == "row 2, column a"


def test_times_that_python_cannot_hold_cost_only_the_record_set(workspace):
    table = pa.table({"origin": ["survey", "open"], "at": pa.array([1, 1234567], pa.time64("ns"))})
    workspace.write("data/t.parquet", parquet(table))
    workspace.restrict(rows=[{"files": ["t.parquet"], "where": SURVEY}])
    assert not api.build(workspace.root).errors
    assert pq.read_table(workspace.bundle / "data/t.parquet") == table.slice(1)


def test_under_a_plain_footer_the_encrypted_columns_are_named_and_the_others_searched(workspace):
    encryption = pytest.importorskip("pyarrow.parquet.encryption")

    class Keys(encryption.KmsClient):
        def wrap_key(self, key_bytes, master_key_identifier):
            return "invented"

    settings = encryption.EncryptionConfiguration("f", column_keys={"c": ["secret"]}, plaintext_footer=True)
    keys = encryption.CryptoFactory(lambda _: Keys()).file_encryption_properties(
        encryption.KmsConnectionConfig(), settings
    )
    data = parquet([{"secret": "a", "origin": AUTHOR}], encryption_properties=keys)
    assert "encrypted columns: `secret`." in stage(workspace, {"t.parquet": data}, SURVEY).staged.findings[0].message
    found = api.scan(workspace.root / "data/t", terms=[AUTHOR]).errors
    assert rules(found) == ["coverage.encrypted", "identity.name"]
    assert "encrypted columns: `secret`." in str(found)
