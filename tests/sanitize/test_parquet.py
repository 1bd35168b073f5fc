import base64
import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tests.sanitize.support import NAME, USER, names_nobody, written


def footer_text(data):
    return data + base64.b64decode((pq.read_metadata(io.BytesIO(data)).metadata or {}).get(b"ARROW:schema", b""))


def test_pandas_loads_the_same_frame(bench):
    frame = pd.DataFrame(
        {"label": pd.Categorical(["a", "b"]), "when": pd.to_datetime(["2026-01-01", None], utc=True)},
        index=pd.Index(["x", "y"], name="case"),
    ).assign(count=pd.array([1, None], "Int64"))
    frame.attrs["author"] = NAME
    original = written(lambda out: frame.to_parquet(out, row_group_size=1, write_page_index=True))
    repaired = bench.repaired("a.parquet", original)
    assert names_nobody(footer_text(repaired))
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(repaired)), pd.read_parquet(io.BytesIO(original)))
    pages = len(original) - 8 - int.from_bytes(original[-8:-4], "little")
    assert repaired[:pages] == original[:pages]


def test_datasets_sees_the_same_features(bench):
    from datasets import ClassLabel, Features, Value

    features = Features({"label": ClassLabel(names=["no", "yes"]), "id": Value("string")})
    schema = features.arrow_schema
    note = schema.metadata[b"huggingface"][:-1] + f', "fingerprint": "{USER}"}}'.encode()
    table = pa.table({"label": [1], "id": ["007"]}, schema.with_metadata({"huggingface": note}))
    repaired = bench.repaired("a.parquet", written(lambda out: pq.write_table(table, out)))
    assert names_nobody(footer_text(repaired))
    assert Features.from_arrow_schema(pq.read_schema(io.BytesIO(repaired))) == features


def test_notes_on_the_table_and_on_fields_go(bench):
    noted = pa.field("x", pa.int8(), metadata={"by": NAME})
    columns = [pa.field(f"c{number}", pa.list_(pa.struct([noted])), metadata={"by": NAME}) for number in range(20)]
    schema = pa.schema(columns, {f"key{number}": USER for number in range(20)})
    table = pa.table([[[{"x": 1}]]] * 20, schema=schema)
    repaired = bench.repaired("a.parquet", written(lambda out: pq.write_table(table, out)))
    assert names_nobody(footer_text(repaired))
    assert pq.read_table(io.BytesIO(repaired)).to_pylist() == table.to_pylist()


def test_plain_and_damaged_files_keep_their_bytes(bench):
    table = pa.table({"x": [1]})
    assert bench.untouched("a.parquet", written(pd.DataFrame({"x": [1]}).to_parquet))
    assert bench.untouched("a.parquet", written(lambda out: pq.write_table(table, out)))
    noted = table.replace_schema_metadata({"by": NAME})
    assert bench.untouched("a.parquet", written(lambda out: pq.write_table(noted, out))[:-20])
