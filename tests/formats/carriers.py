"""For each reader, a small file of its format that holds a given text, written by the format's usual library."""

import bz2
import csv
import gzip
import html
import io
import json
import lzma
import marshal
import pickle
import sqlite3
import struct
import tarfile
import tempfile
import zipfile
import zlib
from importlib.util import MAGIC_NUMBER
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

FILLER = "Every branch is scored on the same rows.\n" * 30


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def note(text):
    return f"{FILLER}{text}\n{FILLER}".encode()


def picture(mode="RGB"):
    return Image.fromarray(np.random.default_rng(0).integers(0, 255, (40, 56, 3), np.uint8)).convert(mode)


def image_file(kind, **options):
    return written(lambda out: picture().save(out, kind, **options))


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    def write(out):
        with zipfile.ZipFile(out, "w", method) as archive:
            for name, data in members.items():
                archive.writestr(name, data)

    return written(write)


def tar_of(members, **header):
    def write(out):
        with tarfile.open(fileobj=out, mode="w") as archive:
            for name, data in members.items():
                entry = tarfile.TarInfo(name).replace(**header)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))

    return written(write)


def seven_zip(text, **options):
    import py7zr

    def write(out):
        with py7zr.SevenZipFile(out, "w", **options) as archive:
            archive.writestr(FILLER, "first.txt")
            archive.writestr(note(text), "notes/a.txt")

    return written(write)


def zstd(text):
    import zstandard

    return zstandard.compress(note(text))


def png(text, key="Comment"):
    info = PngImagePlugin.PngInfo()
    info.add_itxt(key, text, zip=True)
    return image_file("PNG", pnginfo=info)


def exif(text):
    tags = Image.Exif()
    tags[0x9C9C] = text.encode("utf-16-le") + b"\0\0"  # XPComment
    return tags


def pdf(*pages):
    from reportlab.pdfgen.canvas import Canvas

    def write(out):
        canvas = Canvas(out, pageCompression=1, invariant=1)
        for text in pages:
            canvas.setFont("Helvetica", min(12, 900 / max(1, len(text))))
            canvas.drawString(20, 700, text)
            canvas.showPage()
        canvas.save()

    return written(write)


def docx(text):
    from docx import Document

    document = Document()
    document.core_properties.author = ""
    paragraph = document.add_paragraph()
    for start in range(0, len(text), 4):
        paragraph.add_run(text[start : start + 4])
    return written(document.save)


def odf(body, meta=""):
    names = ("office", "text", "table", "meta")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    body = f"<office:body>{body}</office:body>"
    spaces += ' xmlns:dc="http://purl.org/dc/elements/1.1/"'
    return zip_of(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
            "meta.xml": f"<office:document-meta {spaces}><office:meta>{meta}</office:meta></office:document-meta>",
        }
    )


def split_by(tag, text):
    return f"{html.escape(text[:3])}<{tag}>{html.escape(text[3:])}</{tag}>"


def epub(text):
    chapter = f"<html><body><p>{split_by('b', text)}</p></body></html>"
    return zip_of({"mimetype": "application/epub+zip", "META-INF/container.xml": "<container/>", "a.xhtml": chapter})


def xls(text):
    import xlwt

    book = xlwt.Workbook()
    book.add_sheet("audit").write(2, 1, text)
    return written(book.save)


def rtf(text):
    letters = "".join(letter if letter.isascii() else f"\\u{ord(letter)}?" for letter in text.replace("\\", "\\\\"))
    return ("{\\rtf1\\ansi\\ansicpg1252 {\\b\\par }" + letters.replace(" ", "{\\i  }") + "\\par}").encode()


def notebook(text="", outputs=(), metadata=None):
    outputs = [{"output_type": "stream", "name": "stdout", "text": [text]}, *outputs]
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Results"]},
        {"cell_type": "code", "execution_count": 1, "metadata": {}, "source": ["run()"], "outputs": outputs},
    ]
    return json.dumps({"cells": cells, "metadata": metadata or {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def dicom(pixels=None, **tags):
    import pydicom

    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.SOPInstanceUID = pydicom.uid.SecondaryCaptureImageStorage, "1.2.3"
    dataset.update({"SpecificCharacterSet": "ISO_IR 192", **tags})
    pixels = np.asarray(picture("L")).astype(np.uint16) * 16 if pixels is None else pixels
    dataset.set_pixel_data(pixels, "MONOCHROME2", 12, generate_instance_uid=False)
    return written(lambda out: dataset.save_as(out, enforce_file_format=True))


def nifti(text):
    import nibabel

    image = nibabel.Nifti1Image(np.zeros((32, 32, 2), np.int16), np.eye(4))
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", text.encode()))
    return image.to_bytes()


def parquet(columns, **options):
    import pyarrow as pa
    import pyarrow.parquet as pq

    return written(lambda out: pq.write_table(pa.table(columns), out, **{"compression": "zstd", **options}))


def arrow(columns):
    import pyarrow as pa

    def write(out):
        table = pa.table(columns)
        with pa.ipc.new_file(out, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
            writer.write_table(table)

    return written(write)


def npy(array):
    return written(lambda out: np.save(out, array))


def hdf5(fill):
    import h5py

    def write(out):
        with h5py.File(out, "w") as file:
            fill(file)

    return written(write)


def mat(text):
    from scipy.io import savemat

    return written(lambda out: savemat(out, {"run": {"note": text}}, do_compression=True))


def sqlite(*values, then=""):
    database = sqlite3.connect(":memory:")
    database.executescript("pragma secure_delete = off; create table tags (key, value)")
    database.executemany("insert into tags values ('note', ?)", [(value,) for value in values])
    database.executescript(then)
    data = database.serialize()
    database.close()
    return data


def edf(patient="X X X X", recording="Startdate X X X X", version=b"0       ", signals=20):
    """With twenty signals, the header alone is longer than the bytes that tell a format."""
    fixed = [(patient, 80), (recording, 80), ("05.09.17", 8), ("10.33.33", 8), (256 * (signals + 1), 8), ("EDF+C", 44)]
    fixed += [(1, 8), (1, 8), (signals, 4)]
    each = [("C3", 16), ("", 80), ("uV", 8), (-100, 8), (100, 8), (-32768, 8), (32767, 8), ("", 80), (128, 8), ("", 32)]
    fields = fixed + [pair for pair in each for _ in range(signals)]
    samples = (bytes(range(256)) * 2)[: 384 if version[0] == 0xFF else 256]
    return version + b"".join(str(text).encode().ljust(size) for text, size in fields) + samples * signals


def safetensors(text):
    from safetensors.numpy import save

    return save({"weight": np.zeros(64, np.float32)}, {"base": text})


def pyc(text):
    return MAGIC_NUMBER + bytes(12) + marshal.dumps(compile("def f(a):\n    return a + 1.5, 2**70\n", text, "exec"))


def riff(form, text, rest):
    value = text.encode() + b"\0" * (2 - len(text.encode()) % 2)
    tags = b"INFOICMT" + struct.pack("<I", len(value)) + value
    body = form + b"LIST" + struct.pack("<I", len(tags)) + tags + rest
    return b"RIFF" + struct.pack("<I", len(body)) + body


def wav(text):
    sound = b"fmt " + struct.pack("<IHHIIHH", 16, 1, 1, 8000, 8000, 1, 8) + b"data" + struct.pack("<I", 800)
    return riff(b"WAVE", text, sound + bytes(800))


def id3(text):
    frame = b"\1" + text.encode("utf-16")
    frame = b"TPE1" + struct.pack(">IH", len(frame), 0) + frame
    return b"ID3\3\0\0\0\0" + bytes(divmod(len(frame), 128)) + frame + b"\xff\xfb\x90\0" + bytes(413)


def box(kind, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), kind) + b"".join(parts)


def mp4(text, *user_data):
    comment = box(b"\xa9cmt", box(b"data", struct.pack(">II", 1, 0), text.encode()))
    tags = box(b"udta", box(b"meta", bytes(4), box(b"ilst", comment)), *user_data)
    return box(b"ftyp", b"isom\0\0\2\0") + box(b"moov", tags) + box(b"mdat", bytes(900))


def matroska(text):
    def element(mark, data):
        return mark + (0x4000 | len(data)).to_bytes(2, "big") + data

    tag = element(b"\x67\xc8", element(b"\x45\xa3", b"COMMENT") + element(b"\x44\x87", text.encode()))
    tags = element(b"\x12\x54\xc3\x67", element(b"\x73\x73", tag)) + element(b"\xec", bytes(900))
    return element(b"\x1a\x45\xdf\xa3", element(b"\x42\x82", b"webm")) + element(b"\x18\x53\x80\x67", tags)


def table(text):
    out = io.StringIO()
    csv.writer(out).writerows([("id", "note"), (1, "two\nlines"), (2, text)])
    return out.getvalue().encode()


def rows(text):
    return [json.dumps({"id": number, "note": value}, ensure_ascii=False) for number, value in enumerate(("a", text))]


def on_disk(write):
    with tempfile.TemporaryDirectory() as folder:
        write(str(file := Path(folder, "file")))
        return file.read_bytes()


def heif(text):
    """An invented picture from libheif, with room for an author in its EXIF and XMP."""
    return Path(__file__).with_name("invented.heic").read_bytes().replace(b"#" * 40, text.encode().ljust(40))


def rds(value, **options):
    import rdata

    return on_disk(lambda file: rdata.write_rds(file, value, **{"compression": None} | options))


def statistics(kind, columns, **options):
    import pandas as pd
    import pyreadstat

    return on_disk(lambda file: getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(columns), file, **options))


def lmdb(records, database=None, deleted=()):
    import lmdb

    def write(file):
        with lmdb.open(file, subdir=False, max_dbs=1, map_size=1 << 20) as store:
            named = store.open_db(database)
            with store.begin(named, write=True) as change:
                change.cursor().putmulti(records.items())
            with store.begin(named, write=True) as change:
                for key in deleted:
                    change.delete(key)

    return on_disk(write)


def varint(number):
    return bytes([number & 0x7F | 0x80]) + varint(number >> 7) if number > 0x7F else bytes([number])


def nested(number, *parts):
    return varint(8 * number + 2) + varint(sum(map(len, parts))) + b"".join(parts)


def example(**features):
    def feature(value):
        if isinstance(value, bytes):
            return nested(1, nested(1, value))
        return nested(3, nested(1, *map(varint, value)))

    entries = (nested(1, nested(1, name.encode()), nested(2, feature(value))) for name, value in features.items())
    return nested(1, *entries)


def tfrecord(*records):
    import google_crc32c

    def checked(data):
        checksum = google_crc32c.value(data)
        return data + struct.pack("<I", ((checksum >> 15 | checksum << 17) + 0xA282EAD8) & 0xFFFFFFFF)

    return b"".join(checked(struct.pack("<Q", len(record))) + checked(record) for record in records)


def matlab(variables, **options):
    import scipy.io

    return written(lambda out: scipy.io.savemat(out, variables, **options))


def netcdf(text, numbers=range(200)):
    import scipy.io

    def write(file):
        with scipy.io.netcdf_file(file, "w") as out:
            out.history = text.encode()
            out.createDimension("case", len(numbers))
            out.createVariable("case_id", "i", ["case"])[:] = numbers

    return on_disk(write)


def idl(text):
    value = note(text)
    body = struct.pack(">I4s5I", 4, b"NOTE", 7, 0, 7, len(value), len(value)) + value + bytes(-len(value) % 4)
    return b"SR\0\4" + struct.pack(">4I", 2, 20 + len(body), 0, 0) + body + struct.pack(">4I", 6, 0, 0, 0)


def lz4(text):
    import pyarrow as pa

    return pa.compress(note(text), "lz4", asbytes=True)


CARRIERS = {
    "heif": ("photo.heic", heif),
    "r": ("notes.rds", lambda text: rds({"note": [FILLER, text]})),
    "stata": ("rows.dta", lambda text: statistics("dta", {"note": [text, *FILLER.splitlines() * 7]})),
    "spss": ("rows.sav", lambda text: statistics("sav", {"note": [text, *FILLER.splitlines() * 7]})),
    "sas-transport": ("rows.xpt", lambda text: statistics("xport", {"note": [text, *FILLER.splitlines() * 7]})),
    "lmdb": ("data.mdb", lambda text: lmdb({b"note": text.encode(), b"more": note("") * 9})),
    "tfrecord": ("rows.tfrecord", lambda text: tfrecord(example(note=note(text)))),
    "netcdf": ("grid.nc", netcdf),
    "idl": ("run.sav", idl),
    "lz4": ("log.txt.lz4", lz4),
    "dicom": ("scan.dcm", lambda text: dicom(ImageComments=text)),
    "tar": ("code.tar", lambda text: tar_of({"notes/a.txt": note(text)})),
    "nifti": ("brain.nii", nifti),
    "hdf5": ("features.h5", lambda text: hdf5(lambda f: f.create_dataset("a/b", data=[text], compression="gzip"))),
    "zip": ("code.zip", lambda text: zip_of({"notes/a.txt": note(text)})),
    "ooxml": ("guide.docx", docx),
    "odf": ("guide.odt", lambda text: odf(f"<text:p>{split_by('text:span', text)}</text:p>")),
    "epub": ("guide.epub", epub),
    "gzip": ("log.txt.gz", lambda text: gzip.compress(note(text))),
    "bzip2": ("log.txt.bz2", lambda text: bz2.compress(note(text))),
    "xz": ("log.txt.xz", lambda text: lzma.compress(note(text))),
    "zstd": ("log.txt.zst", zstd),
    "7z": ("code.7z", seven_zip),
    "pdf": ("figure.pdf", lambda text: pdf("Results", text)),
    "ole": ("audit.xls", xls),
    "png": ("figure.png", png),
    "jpeg": ("photo.jpg", lambda text: image_file("JPEG", exif=exif(text))),
    "tiff": ("scan.tif", lambda text: image_file("TIFF", exif=exif(text))),
    "webp": ("figure.webp", lambda text: image_file("WEBP", exif=exif(text))),
    "gif": ("figure.gif", lambda text: image_file("GIF", comment=text.encode())),
    "bmp": ("figure.bmp", lambda text: image_file("BMP") + b" " + text.encode()),
    "avif": ("figure.avif", lambda text: image_file("AVIF", exif=exif(text))),
    "jpeg2000": ("scan.jp2", lambda text: image_file("JPEG2000", comment=text.encode())),
    "pnm": ("scan.pgm", lambda text: b"P5\n# " + text.encode() + b"\n40 40\n255\n" + bytes(range(160)) * 10),
    "audio": ("clip.wav", wav),
    "mpeg": ("clip.mp3", lambda text: b"\xff\xfb\x90\0" + bytes(32) + b"Xing" + bytes(377) + text.encode()),
    "mp4": ("clip.mp4", mp4),
    "matroska": ("clip.webm", matroska),
    "avi": ("clip.avi", lambda text: riff(b"AVI ", text, b"JUNK" + struct.pack("<I", 800) + bytes(800))),
    "parquet": ("rows.parquet", lambda text: parquet({"note": [" ", text, "~"]})),
    "arrow": ("rows.arrow", lambda text: arrow({"note": [FILLER, text]})),
    "numpy": ("readers.npy", lambda text: npy(np.array(["first", text]))),
    "mat": ("run.mat", mat),
    "sqlite": ("runs.sqlite", lambda text: sqlite("first", text)),
    "safetensors": ("adapter.safetensors", safetensors),
    "pyc": ("module.pyc", pyc),
    "pickle": ("args.pkl", lambda text: pickle.dumps({"seed": 1, "note": text})),
    "edf": ("night.edf", lambda text: edf(recording=text)),
    "nrrd": ("mask.nrrd", lambda text: b"NRRD0004\nencoding: gzip\n\n" + gzip.compress(note(text))),
    "zlib": ("object", lambda text: zlib.compress(note(text) + np.arange(4000).tobytes())),
    "unicode": ("console.txt", lambda text: f"{FILLER}{text}\r\n".encode("utf-16")),
    "notebook": ("analysis.ipynb", notebook),
    "svg": ("figure.svg", lambda text: f"<svg><text>{split_by('tspan', text)}</text></svg>".encode()),
    "html": ("page.html", lambda text: f"<html><p>{split_by('b', text)}</p></html>".encode()),
    "rtf": ("guide.rtf", rtf),
    "csv": ("rows.csv", table),
    "jsonl": ("rows.jsonl", lambda text: "".join(row + "\n" for row in rows(text)).encode()),
    "json": ("rows.json", lambda text: f"[{', '.join(rows(text))}]".encode()),
    "text": ("notes.md", note),
    "bytes": ("weights.bin", lambda text: bytes(range(32)) * 9 + b" " + text.encode() + b" " + bytes(range(32))),
}
