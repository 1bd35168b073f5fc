"""Stores, tensors and binary tables: what is refused, what is not, and where things lie. All data is invented."""

import json
import pickle
import struct

import numcodecs
import numpy as np
import pikepdf
import pytest
import tifffile
from safetensors.numpy import save as safetensors

from packager.formats import sniff
from packager.formats.pieces import Picture, Unread
from tests.formats import carriers, tensors
from tests.formats.carriers import lmdb, matlab, tfrecord, written, zip_of
from tests.formats.reading import NAME, cells, hits, of_type, pieces, places, rules
from tests.withheld.clinic import scan

IDS = np.array([41873265, 47120958] * 40)
NOISE = np.random.default_rng(0).normal(size=(96, 1024)).astype("f4")


def zarr2(chunk, **about):
    usual = {"zarr_format": 2, "shape": [80], "chunks": [80], "dtype": "<i8", "order": "C", "fill_value": 0}
    return zip_of({"a/.zarray": json.dumps(usual | {"compressor": None, "filters": None} | about), "a/0": chunk})


@pytest.mark.parametrize(
    ("name", "data", "remedy"),
    [
        ("0.0", numcodecs.Blosc().encode(IDS), "zarr.json"),
        ("a.zip", zarr2(b"", compressor={"id": "imagecodecs_jpegxl"}), "default codecs"),
        ("a.zip", zip_of({"a/attributes.json": '{"blockSize": [2]}', "a/0": bytes(24)}), "as Zarr"),
        ("000005.ldb", bytes(range(200)) + struct.pack("<Q", 0xDB4775248B80FB57), "Export"),
        ("000003.log", b"\x91\x02\x7f\x33\x10\0\1" + bytes(16), "Export"),
        ("ids.msgpack", b"\xdc\0\x50" + b"".join(b"\xce" + struct.pack(">I", n) for n in IDS), "Export"),
        ("a.qs", b"\x0b\x0e\x0a\x0c" + bytes(40), "saveRDS"),
        ("a.mdb", lmdb({b"0": b"\xc1" + IDS.tobytes()}), "Save them as"),
        ("a.tfrecord", tfrecord(carriers.example(ids=b"\xc1" + IDS.tobytes())), "Save them as"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_store_that_is_not_read_says_what_to_do(name, data, remedy):
    (unread,) = of_type(pieces(name, data), Unread)
    assert (unread.rule, remedy in unread.message) == ("coverage.unsupported", True)


def test_the_pickles_of_a_zarr_array_are_not_run(tmp_path):
    chunk = f"cos\nmkdir\n(V{(tmp_path / 'made').as_posix()}\ntR.".encode()
    assert rules(pieces("a.zip", zarr2(chunk, dtype="|O", filters=[{"id": "pickle"}]))) == {"coverage.unsupported"}
    assert not (tmp_path / "made").exists()


def test_a_zarr_chunk_shows_what_lies_past_the_edge_but_not_its_padding():
    assert places(pieces("a.zip", zarr2(IDS.tobytes(), shape=[1])), "47120958") == [("a.zip!/a/0", "a[1]")]
    padded = zarr2(np.array([7, 9, 0, 0]).tobytes(), shape=[2], chunks=[4])
    assert cells(pieces("a.zip", padded, columns=["a"])) == ["7", "9"]


def test_a_zarr_chunk_that_is_cut_short_or_too_large():
    blosc = numcodecs.Zlib()
    assert rules(pieces("a.zip", zarr2(blosc.encode(IDS)[:-9], compressor=blosc.get_config()))) == {"coverage.damaged"}
    assert rules(pieces("a.zip", zarr2(b"", shape=[10**10], chunks=[10**10]))) == {"coverage.limit"}


def test_small_numbers_are_not_taken_for_dicom_or_matlab():
    assert sniff(np.array([8, 9, 49, *range(99)], "<i4").tobytes(), "0") == "bytes"
    assert sniff(np.array([1, 2, 3, 0, 5, 65, *range(99)], "<i4").tobytes(), "0") == "bytes"


def test_a_tensorboard_log_is_no_error():
    found = pieces("events.out", tfrecord(b"\x09" + bytes(8) + b"\x1a\rbrain.Event:2", b"\xc1" * 40 + NAME.encode()))
    assert hits(found)
    assert not rules(found)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.pt", tensors.saved({"w": NOISE.reshape(384, 256), "b": NOISE[0], "h": tensors.bfloat16(NOISE[:, :96])})),
        ("a.safetensors", safetensors({"w": NOISE.reshape(384, 256), "packed": NOISE.view("i4").reshape(384, 256)})),
        ("a.jsonl", "".join(json.dumps({"vector": row.tolist()}) + "\n" for row in NOISE[:20]).encode()),
        ("a.csv", written(lambda out: np.savetxt(out, NOISE[:, :64], delimiter=","))),
        ("a.json", json.dumps({"steps": list(range(4096)), "loss": np.geomspace(9, 1, 4096).tolist()}).encode()),
    ],
    ids=["torch", "safetensors", "embeddings", "features", "curves"],
)
def test_weights_and_measurements_give_no_pictures_and_no_ids(name, data):
    found = pieces(name, data)
    assert (of_type(found, Picture), rules(found)) == ([], set())
    assert not [piece for piece in found if getattr(piece, "locate", None) and "packed" in piece.place(0)]


def test_flattened_pictures_keep_their_pixels_and_rows_across_blocks():
    pictures = [np.asarray(scan(seed, 28)) for seed in range(8)] * 50
    lines = [f"{at % 10}," + ",".join(map(str, pixels.ravel())) for at, pixels in enumerate(pictures)]
    table = "\n".join(["label," + ",".join(f"pixel{at}" for at in range(784)), *lines]).encode()
    found = of_type(pieces("a.csv", table), Picture)[-400:]
    assert len(table) > 1 << 20
    assert [picture.location for picture in found] == [
        f"row {at}, column label (line {at + 1})" for at in range(1, 401)
    ]
    assert all(np.array_equal(picture.load(), pixels) for picture, pixels in zip(found, pictures, strict=True))


def test_a_tensor_in_a_plain_pickle_is_read_by_its_strides():
    pixels = np.array(scan(1, 64), "f4")
    storage = b"\x80\x02(X\7\0\0\0storagectorch\nFloatStorage\nq\0X\1\0\0\0" + b"0X\3\0\0\0cpuM\0\x10NtQ."
    file = tensors.saved({}, older=True).partition(b"\x80\x02}q\0(u.")[0] + storage + pickle.dumps(["0"], 2)
    content = pickle.dumps(file + struct.pack("<q", 4096) + pixels.T.tobytes(), 3)[2:-1]
    call = b"\x80\x03ctorch._utils\n_rebuild_tensor_v2\n(ctorch.storage\n_load_from_bytes\n%b\x85R" % content
    found = pieces("a.pkl", call + b"K\0K\x40K\x40\x86K\1K\x40\x86tR.")
    assert not rules(found)
    assert any(np.array_equal(picture.load(), pixels) for picture in of_type(found, Picture))


def test_a_large_matlab_matrix_is_read_where_it_lies_and_a_large_cell_is_refused(monkeypatch):
    monkeypatch.setattr("packager.formats.matlab._LOADED_BYTES", 64)
    assert places(pieces("a.mat", matlab({"cases": IDS.reshape(40, 2)})), "47120958")[0] == ("a.mat", "cases[0, 1]")
    assert rules(pieces("a.mat", matlab({"cases": IDS.astype(object)}))) == {"coverage.limit"}


def test_matlab_strings_are_unpacked():
    from packager.formats.matlab import unpacked_strings

    letters = np.frombuffer("ZK1ZK22\0".encode("utf-16-le"), "<u8")
    assert unpacked_strings(np.array([1, 2, 1, 2, 3, 4, *letters], "u8")).tolist() == ["ZK1", "ZK22"]


@pytest.mark.parametrize("pixels", [np.ones((40, 40)), np.ones((40, 40, 6), "u2")], ids=["doubles", "bands"])
def test_a_tiff_that_pillow_has_no_mode_for(pixels):
    options = {"description": NAME.encode(), "compression": "zlib", "planarconfig": "contig", "metadata": None}
    found = pieces("a.tif", written(lambda out: tifffile.imwrite(out, pixels, **options)))
    assert (rules(found), [picture.load().size for picture in of_type(found, Picture)]) == (set(), [(40, 40)])
    assert places(found)[0] == ("a.tif", "page 1, tag ImageDescription")


def test_the_thumbnail_of_a_pdf_page_is_a_picture():
    with pikepdf.new() as pdf:
        about = {"Width": 56, "Height": 40, "BitsPerComponent": 8, "Filter": pikepdf.Name.DCTDecode}
        pdf.add_blank_page().Thumb = pdf.make_stream(carriers.image_file("JPEG"), **about)
        found = pieces("a.pdf", written(pdf.save))
    assert (rules(found), len(of_type(found, Picture))) == (set(), 1)


def test_an_avif_file_under_the_general_brand():
    data = carriers.image_file("AVIF").replace(b"ftypavif", b"ftypmif1")
    assert (pieces("a", data)[-1].reader, rules(pieces("a", data))) == ("avif", set())


def test_an_avif_file_with_a_second_table_of_properties():
    data = written(lambda out: carriers.picture("LA").convert("RGBA").rotate(9).save(out, "AVIF"))
    start = data.index(b"ipma") - 4
    middle, end = start + 19 + data[start + 18], start + int.from_bytes(data[start : start + 4])
    halves = (carriers.box(b"ipma", bytes(7), b"\1", part) for part in (data[start + 16 : middle], data[middle:end]))
    split = bytearray(data[:start] + b"".join(halves) + data[end:])
    for at in (data.index(b"meta") - 4, data.index(b"iprp") - 4):
        struct.pack_into(">I", split, at, int.from_bytes(data[at : at + 4]) + 16)
    # The list of brands makes way, so that the pixels stay where they were.
    found = pieces("a.avif", carriers.box(b"ftyp", data[8:16]) + bytes(split[32:]))
    assert (rules(found), of_type(found, Picture)[0].load().mode) == (set(), "RGBA")
