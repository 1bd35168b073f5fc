"""Ids and pictures that are stored as numbers: in stores, tensors, statistics files and text. All are invented."""

import base64
import json

import h5py
import msgspec
import numcodecs
import numpy as np
import pandas as pd
import pytest
import zarr
from safetensors.numpy import save as safetensors

import packager
from tests.formats import carriers, tensors
from tests.formats.carriers import example, lmdb, matlab, rds, statistics, tar_of, tfrecord, zip_of
from tests.withheld.clinic import assert_told_apart, encoded, flagged, scan
from tests.withheld.test_within_files import withhold

IDS, OTHER_IDS = [41873265, 47120958], [41873266, 47120959]
REGISTER = {"register.csv": "case_id\n41873265\n47120958\n"}


def zarr_files(folder, values, **options):
    zarr.create_array(store := {}, data=np.asarray(values), **options)
    return {f"{folder}/{key}": content.to_bytes() for key, content in store.items()}


def named(files):
    """Each store's folder stands for its files."""
    return {name.partition("/")[0] for name in files}


def plotly(values, key="x"):
    typed = {"dtype": values.dtype.str[1:], "bdata": base64.b64encode(values.tobytes()).decode()}
    shape = {"shape": ", ".join(map(str, values.shape))} if values.ndim > 1 else {}
    return json.dumps({"data": [{key: typed | shape}]}).replace("/", "\\u002f")


def matlab73(name, cells):
    def write(out):
        with h5py.File(out, "w", userblock_size=512) as file:
            held = [
                file.create_dataset(f"#refs#/{chr(98 + at)}", data=[[float(cell)]]) for at, cell in enumerate(cells)
            ]
            file.create_dataset(name, data=[[cell.ref for cell in held]], dtype=h5py.ref_dtype)

    return b"MATLAB 7.3 MAT-file" + carriers.written(write)[19:]


def columns_of_ids(prefix, ids, name):
    numbers = np.array(ids)
    structs = np.array([(number, "x") for number in ids], [(name, object), ("note", object)])
    return {
        **zarr_files(f"{prefix}3.zarr/{name}", numbers),
        **zarr_files(f"{prefix}2.zarr/{name}", numbers, zarr_format=2, filters=[numcodecs.Delta("i8")]),
        f"{prefix}.zip": zip_of(zarr_files(f"a/{name}", numbers, chunks=(1,), shards=(2,))),
        f"{prefix}.rds": rds(pd.DataFrame({name: numbers.astype("i4")}), compression="gzip"),
        f"{prefix}-factor.rds": rds(pd.DataFrame({name: pd.Categorical(map(str, ids))}), file_format="ascii"),
        **{f"{prefix}.{kind}": statistics(kind, {name: ids}) for kind in ("dta", "sav", "por", "xport")},
        f"{prefix}-4.mat": matlab({name: numbers.astype(float)}, format="4"),
        f"{prefix}-structs.mat": matlab({"cases": structs}, do_compression=True),
        f"{prefix}-cells.mat": matlab({"sheet": np.array([[name, "y"], *([number, 0.5] for number in ids)], object)}),
        f"{prefix}-73.mat": matlab73(name, ids),
        f"{prefix}.mdb": lmdb({b"%d" % at: msgspec.msgpack.encode({name: ids[at]}) for at in (0, 1)}),
        f"{prefix}.tfrecord": tfrecord(*(example(**{name: [number]}) for number in ids)),
        f"{prefix}.pt": tensors.saved({name: numbers}),
        f"{prefix}.pth": tensors.saved({name: numbers}, older=True),
        f"{prefix}.safetensors": safetensors({name: numbers}),
        f"{prefix}.html": f"<html><script>Plotly.newPlot({plotly(numbers.astype('i4'), name)})</script></html>",
    }


def test_shipped_ids_are_found_under_any_name(workspace):
    def files(prefix, ids):
        return columns_of_ids(prefix, ids, "who") | {
            **zarr_files(f"{prefix}-text.zarr", np.array(ids, "U9"), zarr_format=2, compressors=numcodecs.Blosc()),
            f"{prefix}-key.mdb": lmdb({ids[0].to_bytes(8): b"1"}, b"labels"),
            f"{prefix}-slice.pt": tensors.saved({"first": np.array([1, 2, *ids])[:2]}),
            f"{prefix}.nc": carriers.netcdf("", ids),
        }

    withhold(workspace, REGISTER)
    leaks = files("a", IDS)
    assert named(flagged(workspace, leaks | files("b", OTHER_IDS))) == named(leaks)


def test_withheld_ids_are_collected_by_their_column(workspace):
    stores = sorted(named(columns_of_ids("a", IDS, "case_id")))
    cases = {store: [41870000 + 2 * at, 41870001 + 2 * at] for at, store in enumerate(stores)}
    withheld = {}
    for store, ids in cases.items():
        withheld |= {
            name: data for name, data in columns_of_ids("a", ids, "case_id").items() if named([name]) == {store}
        }
    withhold(workspace, withheld | columns_of_ids("b", OTHER_IDS, "count"))
    leaks = {f"{store}.md": f"See {ids[1]}." for store, ids in cases.items()}
    assert flagged(workspace, leaks | {"counts.md": f"See {OTHER_IDS[0]}."}) == set(leaks)


def picture_forms(prefix, seed):
    grey, other = np.array(scan(seed, 64)), np.array(scan(9, 64))
    normal = ((np.stack([grey] * 3) / 255 - [[[0.48]], [[0.46]], [[0.41]]]) / 0.22).astype("f4")
    flat = pd.DataFrame(np.stack([other, grey]).reshape(2, -1)).add_prefix("pixel")
    tiles = zarr_files(f"{prefix}.zarr", np.stack([other, grey]), chunks=(1, 20, 40))
    return {
        **tiles,
        f"{prefix}-zarr.tar": tar_of(dict(reversed(tiles.items()))),
        f"{prefix}-chw.pt": tensors.saved({"x": normal}),
        f"{prefix}-turned.pt": tensors.saved({"x": np.dstack([grey] * 3).transpose(2, 0, 1)}),
        f"{prefix}-bf16.pth": tensors.saved({"w": np.ones(3, "f2"), "x": tensors.bfloat16(normal)}, older=True),
        f"{prefix}-slice.pt": tensors.saved({"x": np.stack([other, other, other, grey]).astype("f4")[0]}),
        f"{prefix}-three.safetensors": safetensors({"x": np.stack([other, grey, other[::-1]]) / 255}),
        f"{prefix}.mdb": lmdb({b"0": grey.tobytes(), b"1": other.tobytes()}),
        f"{prefix}-deleted.mdb": lmdb({b"0": encoded(scan(9)), b"1": encoded(scan(seed))}, deleted=[b"1"]),
        f"{prefix}.tfrecord": tfrecord(example(image=encoded(scan(seed)))),
        f"{prefix}.rds": rds(grey / 255),
        f"{prefix}-heatmap.json": plotly(grey, "z"),
        f"{prefix}-chw.json": json.dumps({"pixels": normal.tolist()}),
        f"{prefix}-hwc.json": json.dumps(np.dstack([grey] * 3).tolist(), indent=1),
        f"{prefix}-flat.jsonl": json.dumps({"pixels": np.asarray(scan(seed).resize((50, 40))).ravel().tolist()}),
        f"{prefix}-keyed.jsonl": flat.to_json(orient="records", lines=True),
        f"{prefix}-grid.csv": pd.DataFrame(grey / 255).to_csv(sep=";", decimal=","),
        f"{prefix}-named.csv": pd.DataFrame(grey, [f"line {at}" for at in range(64)]).to_csv(),
        f"{prefix}-gaps.csv": pd.DataFrame(grey)
        .mask(np.eye(64) * (np.arange(64) % 30 == 9) > 0)
        .assign(by="me")
        .to_csv(),
        f"{prefix}-rows.csv": flat.assign(label=7).to_csv(),
        f"{prefix}-list.parquet": pd.DataFrame({"x": [other.ravel() / 255, grey.ravel() / 255]}).to_parquet(),
        f"{prefix}-grid.parquet": pd.DataFrame(grey).add_prefix("x").to_parquet(),
    }


def test_shipped_pictures_are_found(workspace):
    withhold(workspace, {"scan.png": encoded(scan(1))})
    leaks = picture_forms("a", 1) | {"a.heic": carriers.heif("")}
    assert named(flagged(workspace, leaks | picture_forms("b", 2))) == named(leaks)


@pytest.mark.parametrize("form", ["a.zarr", "a-chw.pt", "a-rows.csv", "a-chw.json"])
def test_withheld_pictures_are_collected(workspace, form):
    withhold(workspace, {name: data for name, data in picture_forms("a", 1).items() if named([name]) == {form}})
    assert_told_apart(workspace, {"same.png": encoded(scan(1))}, {"other.png": encoded(scan(2))})


def test_unrelated_stores_share_only_their_descriptions(workspace):
    withhold(workspace, zarr_files("a.zarr", IDS) | zarr_files("b.zarr", IDS, zarr_format=2) | REGISTER)
    assert_told_apart(workspace, {}, zarr_files("c.zarr", OTHER_IDS) | zarr_files("d.zarr", OTHER_IDS, zarr_format=2))


def test_a_chunk_is_read_again_when_only_its_description_changes(workspace):
    def ships(kind):
        for name, data in zarr_files("docs/a.zarr", np.array(IDS).view(kind), zarr_format=2).items():
            workspace.write(name, data) if kind == "i8" or "/." in name else None
        return packager.build(workspace.root).ok

    withhold(workspace, REGISTER)
    workspace.write("docs/a.zarr/0", zarr_files("a", IDS, zarr_format=2)["a/0"])
    assert [ships("f8"), ships("i8")] == [True, False]
