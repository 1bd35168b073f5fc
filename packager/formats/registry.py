"""Every format that is recognised: how it is told, which function reads it, and what is read."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import cast

from packager.formats import signatures
from packager.formats.source import HEAD_BYTES, Read


@dataclass(frozen=True, slots=True)
class Reader:
    id: str
    title: str
    function: str
    """`module.function` in this package, imported at first use. Empty if the format is known but cannot be read."""
    reads: str
    magic: bytes = b""
    """A regular expression for the start of a binary file."""
    confirm: Callable[[bytes], bool] | None = None
    suffixes: str = ""
    """For a binary format, names that promise it: unknown bytes under such a name are a damaged file."""
    text: bool = False
    """A kind of text. Its suffixes decide where the content does not."""
    remedy: str = ""
    """For a format that cannot be read, where converting it is not plain."""


def _no_reader(name: str, title: str, magic: bytes, suffixes: str = "", remedy: str = "") -> Reader:
    return Reader(name, title, "", "", magic, suffixes=suffixes, remedy=remedy)


_PICTURE_TAGS = "EXIF, XMP, IPTC, comments"
_VARIABLES = "values by row and column, labels, notes"
_EXPORT = "Export its records as Parquet, JSON Lines or single files."
_TEXT_TABLE = "rows, by row and column"

# The first match wins. Formats whose mark lies further in come first, since anything may precede it.
# fmt: off
_TABLE = (
    Reader("dicom", "DICOM", "medical.read_dicom",
           "file meta, every tag in every sequence and character set, private tags, documents, overlays, frames",
           rb".{128}DICM|\x02\0[\0\x01]\0(?:UL|OB)|\x08\0[\0\x05\x08\x16]\0(?:UL|CS|UI|[\x04-\x40]\0\0\0[A-Z1])",
           signatures.dicom_start, "dcm dicom"),
    Reader("tar", "tar", "archives.read_tar", "members, names, link targets, owners, PAX headers, trailing bytes",
           rb".{148}[ 0-7]{3}|.{257}ustar", signatures.tar_header, "tar"),
    Reader("nifti", "NIfTI", "medical.read_nifti", "header text, extensions, slices",
           rb"(?:\x5c\x01\0\0|\0\0\x01\x5c).{340}n[+i]1\0|(?:\x1c\x02\0\0|\0\0\x02\x1c)n[+i]2\0", suffixes="nii"),
    Reader("edf", "EDF, BDF", "medical.read_edf", "patient and recording fields, signal labels, annotations",
           rb"(?:0 {7}|\xffBIOSEMI).{160}[ \d]\d\D[ \d]\d\D[ \dy]{2}[ \d]\d\D"),
    Reader("hdf5", "HDF5", "hdf5.read_hdf5",
           "names, attributes, link targets, text, whole numbers and pictures in datasets; also NetCDF-4 and MAT 7.3",
           rb"(?:.{512}|.{1024}|.{2048})?\x89HDF\r\n\x1a\n", suffixes="h5 hdf5"),
    Reader("zip", "zip", "zips.read_zip",
           "members, names, link targets, comments, extra fields, unlisted members; also npz and PyTorch checkpoints",
           rb"PK(?:\x03\x04|\x05\x06|\x07\x08PK)", suffixes="zip npz whl jar"),
    Reader("ooxml", "Office Open XML", "zips.read_zip",
           "properties, comment and revision authors, paragraphs joined over runs, cells, links, embedded files",
           suffixes="docx xlsx pptx docm xlsm pptm"),
    Reader("odf", "OpenDocument", "zips.read_zip", "properties, authors, paragraphs, cells, embedded files",
           suffixes="odt ods odp odg"),
    Reader("epub", "EPUB", "zips.read_zip", "creators, chapters, pictures", suffixes="epub"),
    Reader("gzip", "gzip", "compressed.read_gzip", "content, original name, comment, trailing bytes",
           rb"\x1f\x8b\x08[\0-\x1f]", suffixes="gz tgz svgz"),
    Reader("bzip2", "bzip2", "compressed.read_bzip2", "content, trailing bytes",
           rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", suffixes="bz2 tbz2"),
    Reader("xz", "xz", "compressed.read_xz", "content, trailing bytes; also `.lzma`",
           rb"\xfd7zXZ\0|\x5d\0\0..(?:\xff{8}|[^\0]...\0{4})\0", suffixes="xz txz lzma"),
    Reader("zstd", "Zstandard", "compressed.read_zstd", "content, skippable frames, trailing bytes",
           rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18..\0\0", suffixes="zst zstd"),
    Reader("lz4", "LZ4", "compressed.read_lz4", "content", rb"\x04\x22\x4d\x18", suffixes="lz4"),
    Reader("7z", "7z", "archives.read_7z", "members, names, link targets, trailing bytes",
           rb"7z\xbc\xaf\x27\x1c", suffixes="7z"),
    Reader("pdf", "PDF", "pdf.read_pdf",
           "page text, Info, XMP, links, annotations, forms, attachments, pictures, earlier revisions, unused objects",
           rb"%PDF-\d|[^\0]{1,1024}?%PDF-\d\.\d[\r\n]", suffixes="pdf"),
    Reader("ole", "Office 97-2003", "ole.read_ole",
           "properties in their code page, cells, text, pictures, every stream",
           rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", suffixes="doc xls ppt"),
    Reader("png", "PNG", "images.read_png", "plain and compressed text, EXIF, XMP, raw profiles, trailing bytes",
           rb"\x89PNG", suffixes="png"),
    Reader("jpeg", "JPEG", "images.read_jpeg", f"{_PICTURE_TAGS}, thumbnails, trailing bytes",
           rb"\xff\xd8\xff[\xc0-\xc4\xdb\xe0-\xef\xfe]", suffixes="jpg jpeg"),
    Reader("tiff", "TIFF", "images.read_picture", f"{_PICTURE_TAGS}, every page",
           rb"II[*+]\0|MM\0[*+]", suffixes="tif tiff"),
    Reader("webp", "WebP", "images.read_picture", "EXIF, XMP, every frame", rb"RIFF....WEBP", suffixes="webp"),
    Reader("gif", "GIF", "images.read_picture", "comments, every frame", rb"GIF8[79]a", suffixes="gif"),
    Reader("bmp", "BMP", "images.read_picture", "pixels",
           rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", suffixes="bmp"),
    Reader("avif", "AVIF", "images.read_picture", "EXIF, XMP, every frame",
           rb"....ftyp(?:avi[fs]|(?:mif|msf)1(?:....){1,8}?avi[fs])", suffixes="avif"),
    Reader("jpeg2000", "JPEG 2000", "images.read_picture", "comments, pixels",
           rb"\0\0\0\x0cjP  \r\n|\xff\x4f\xff\x51\0", suffixes="jp2 j2k"),
    Reader("pnm", "PGM, PPM", "images.read_picture", "pixels", rb"P[56]\s(?:#[^\n]*\n)*\d+\s+\d+\s+\d+\s"),
    Reader("heif", "HEIF", "heif.read_heif", "EXIF, XMP, every picture",
           rb"....ftyp(?:hei[cxms]|hev[cx]|mif[123]|msf1)", suffixes="heic heif"),
    Reader("audio", "audio", "media.read_audio", "tags and cover pictures of MP3, FLAC, Ogg, WAV, AIFF and WMA",
           rb"ID3[\x02-\x04]\0.[\0-\x7f]{4}|fLaC[\0\x80]|OggS\0|R(?:IF[FX]|F64)....WAVE"
           rb"|FORM....AIF[FC]|\x30\x26\xb2\x75\x8e\x66",
           suffixes="flac ogg wav"),
    Reader("mpeg", "MP3 with no leading tag", "media.read_audio", "trailing tags",
           rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", signatures.mpeg_frames),
    Reader("mp4", "MP4, M4A, QuickTime", "media.read_mp4", "tags, position, cover pictures",
           rb"\0\0..(?:ftyp|moov)|\0\0\0\x08wide", suffixes="mp4 m4a mov"),
    Reader("matroska", "Matroska, WebM", "media.read_matroska", "tags", rb"\x1a\x45\xdf\xa3", suffixes="mkv webm"),
    Reader("avi", "AVI", "media.read_avi", "tags", rb"RIFF....AVI ", suffixes="avi"),
    Reader("parquet", "Parquet", "columnar.read_parquet",
           "values at any depth, files in cells, unused dictionary entries, statistics, footer and schema metadata",
           rb"PAR[1E]", suffixes="parquet"),
    Reader("arrow", "Arrow, Feather", "columnar.read_arrow", "values at any depth, files in cells, metadata",
           rb"ARROW1|FEA1|\xff{4}...\0[\x04-\x20]\0\0\0.{2,24}?[\x0a\x0c\x0e]\0", suffixes="arrow feather"),
    Reader("numpy", "NumPy", "arrays.read_npy", "field names, text, whole numbers, pictures, pickled objects",
           rb"\x93NUMPY", suffixes="npy"),
    Reader("mat", "MATLAB", "matlab.read_mat", "header, names, text, whole numbers and pictures, compressed or not",
           rb"MATLAB.{118}(?:\0\x01IM|\x01\0MI)|MATLAB [57]\.\d MAT-file"),
    Reader("mat4", "MATLAB 4", "matlab.read_mat4", "text, whole numbers and pictures",
           rb"(?:[\0-\x34]\0\0\0.{8}[\0\x01]\0\0\0.\0\0\0|\0\0[\x03\x04].{9}\0\0\0[\0\x01]\0\0\0.)[A-Za-z]\w*\0",
           signatures.matlab4),
    Reader("r", "R", "r.read_r", "`.rds` and `.RData`: columns, vectors, factors, pictures, the data inside models",
           rb"(?:RD[XAB][23]\r?\n)?(?:X\n\0\0\0[\x02\x03]\0|B\n[\x02\x03]\0\0\0|A\r?\n[23]\r?\n)",
           suffixes="rds rda rdata"),
    Reader("stata", "Stata", "statistics.read_statistics", _VARIABLES,
           rb"<stata_dta><header>|[\x68-\x73](?:\x02\x01.[^\0][\0-\x7f]...[\0-\x0f]|\x01\x01..[^\0][\0-\x0f]...)"
           rb"(?:[ -~]{0,31}\0|.{81}[ \d]\d \w{3} \d{4})", suffixes="dta"),
    Reader("spss", "SPSS", "statistics.read_statistics", _VARIABLES, rb"\$FL[23]@\(#\)", suffixes="zsav"),
    Reader("spss-portable", "SPSS portable", "statistics.read_statistics", _VARIABLES,
           rb".{0,160}SPSS PORT FILE", suffixes="por"),
    Reader("sas", "SAS", "statistics.read_statistics", _VARIABLES,
           rb"\0{12}\xc2\xea\x81\x60\xb3\x14\x11\xcf", suffixes="sas7bdat"),
    Reader("sas-transport", "SAS transport", "statistics.read_statistics", _VARIABLES,
           rb"HEADER RECORD\*{7}LIB(?:RARY|V8  ) HEADER"),
    Reader("netcdf", "NetCDF-3", "scipy_files.read_netcdf", "attributes, text, whole numbers and pictures",
           rb"CDF[\x01\x02]"),
    Reader("idl", "IDL", "scipy_files.read_idl", "text, whole numbers and pictures, compressed or not",
           rb"SR\0[\x04\x06]\0\0\0"),
    Reader("zarr", "Zarr", "zarr.read_chunk", "versions 2 and 3: text, whole numbers, and pictures joined over chunks"),
    Reader("lmdb", "LMDB", "stores.read_lmdb", "keys and values of every database, the pictures of deleted records",
           rb"\0{8}(?:\0\0\x08\0\0{4}|\0{8}\0\0\x08\0\0{4})\xde\xc0\xef\xbe"),
    Reader("tfrecord", "TFRecord", "stores.read_tfrecord", "features by record and name, files in them",
           rb"....\0{4}....", signatures.tfrecord),
    Reader("sqlite", "SQLite", "sqlite.read_sqlite", "schema, cells, files in cells, deleted rows",
           rb"SQLite format 3\0", suffixes="sqlite sqlite3"),
    Reader("safetensors", "safetensors", "tensors.read_safetensors", "metadata, tensor names, whole numbers, pictures",
           rb'....\0{4}\{\s*["}]', suffixes="safetensors"),
    Reader("pyc", "Compiled Python", "pyc.read_pyc", "source path, names, constants",
           rb".[\x0c-\x0f]\r\n(?:[\0-\x03]\0\0\0.{8}|.{8})[\xe3c]", suffixes="pyc"),
    Reader("pickle", "Pickle", "pickle.read_pickle",
           "strings, paths in parts, whole numbers, files in bytes, arrays, data frames; opcodes are walked, never run",
           rb"\x80[\x02-\x05]|[(\]}]q[\0\x01]|c[\w.]+\n\w+\nq[\0\x01]", signatures.pickled, "pkl pickle"),
    Reader("nrrd", "NRRD", "medical.read_nrrd", "header, compressed content", rb"NRRD000\d\r?\n"),
    Reader("zlib", "zlib", "compressed.read_zlib", "content, as in Git objects and joblib files",
           rb"\x78[\x01\x5e\x9c\xda]", signatures.inflates),
    _no_reader("rar", "RAR", rb"Rar!\x1a\x07", "rar"),
    _no_reader("lz4-legacy", "LZ4 in its first form", rb"\x02\x21\x4c\x18"),
    Reader("blosc", "Blosc", "", "", rb"[\x02-\x05]\x01.[^\0].{12}", signatures.blosc,
           remedy="If it is a chunk of a Zarr array, keep its `.zarray` or `zarr.json` with it."),
    _no_reader("blosc-pack", "Blosc 2 frame or Bloscpack", rb"..b2frame\0|blpk[\x01-\x03]", remedy="Save it as Zarr."),
    _no_reader("n5", "N5", b"", remedy="Save it as Zarr."),
    _no_reader("leveldb", "LevelDB or RocksDB", b"", remedy=_EXPORT),
    _no_reader("binary-json", "MessagePack, BSON or CBOR", rb"\xd9\xd9\xf7", "msgpack mpk bson cbor", _EXPORT),
    _no_reader("r-package", "R's qs or fst", rb"\x0b\x0e\x0a[\x0c\xc1\xc2\xcd]|.{44}PAAP",
               remedy="Save it with `saveRDS`."),
    _no_reader("sas-cport", "SAS CPORT", rb"\*\*COMPRESSED\*\* \*\*COMPRESSED", remedy="Save it as a SAS data set."),
    _no_reader("netcdf5", "NetCDF in its CDF-5 form", rb"CDF\x05", remedy="Save it as NetCDF-4."),
    _no_reader("lzip", "lzip", rb"LZIP\x01"),
    _no_reader("lzop", "lzop", rb"\x89LZO\0"),
    _no_reader("compress", "Unix compress", rb"\x1f\x9d[\x8c-\x90]"),
    _no_reader("snappy", "Snappy", rb"\xff\x06\0\0sNaPpY|\x82SNAPPY\0", "snappy"),
    _no_reader("brotli", "Brotli", b"", "br"),
    _no_reader("cab", "Cabinet", rb"MSCF\0\0\0\0"),
    _no_reader("package", "Debian, RPM or macOS package", rb"!<arch>\ndebian|\xed\xab\xee\xdb|xar!\0\x1c"),
    _no_reader("disk", "disk image", rb"hsqs.{24}\x04\0|QFI\xfb", "dmg iso"),
    _no_reader("git-pack", "Git pack or bundle", rb"PACK\0\0\0[\x02\x03]|# v[23] git bundle\n"),
    _no_reader("avro", "Avro", rb"Obj\x01", "avro"),
    _no_reader("orc", "ORC", rb"ORC[\0-\x1f]", "orc"),
    _no_reader("duckdb", "DuckDB", rb".{8}DUCK.\0\0\0"),
    _no_reader("hdf4", "HDF4", rb"\x0e\x03\x13\x01"),
    _no_reader("jpeg-xl", "JPEG XL", rb"\0\0\0\x0cJXL \r\n", "jxl"),
    Reader("encrypted", "encrypted", "binary.read_encrypted", "",
           rb"Salted__|age-encryption\.org/v1\n|\0GITCRYPT\0|\x8c\x0d\x04[\x02-\x0d]\x03", suffixes="gpg age"),
    Reader("unicode", "UTF-16, UTF-32", "text.read_unicode", "text with a byte order mark, decoded and read again",
           rb"\xff\xfe|\xfe\xff|\0\0\xfe\xff", signatures.decodes_as_marked),
    Reader("notebook", "Jupyter notebook", "notebook.read_notebook",
           "sources, outputs, attachments and metadata, by cell and output", suffixes="ipynb", text=True),
    Reader("svg", "SVG", "markup.read_markup", "source, creators, text joined over spans, embedded pictures",
           suffixes="svg", text=True),
    Reader("html", "HTML", "markup.read_markup", "source, author tags, text joined over tags, embedded pictures",
           suffixes="html htm xhtml", text=True),
    Reader("rtf", "RTF", "rtf.read_rtf", "properties, text joined over groups in its code page, pictures", text=True),
    Reader("csv", "CSV, TSV", "delimited.read_delimited", _TEXT_TABLE, suffixes="csv tsv tab psv", text=True),
    Reader("jsonl", "JSON Lines", "jsontext.read_jsonl", _TEXT_TABLE, suffixes="jsonl ndjson jsonlines", text=True),
    Reader("json", "JSON", "jsontext.read_json", "settings by line; arrays of rows by row and column",
           suffixes="json", text=True),
    Reader("text", "Text", "plain.read_text",
           "every byte, in any charset, by line; base64 and hex runs; typed tables; PostScript labels and pictures",
           text=True),
    Reader("bytes", "Unknown binary", "binary.read_unknown", "every byte; PNG, JPEG and zip files inside it"),
)
# fmt: on

READERS = {reader.id: reader for reader in _TABLE}
_TEXT_SUFFIXES = {suffix: reader.id for reader in _TABLE if reader.text for suffix in reader.suffixes.split()}
_BINARY_SUFFIXES = {suffix: reader.id for reader in _TABLE if not reader.text for suffix in reader.suffixes.split()}
# These can go on for a long while without a control character.
_BINARY_STARTS = (b"\xff\xd8\xff", b"\xff\xfe", b"\xfe\xff", b"\x89PNG", b"Rar!\x1a", b"NRRD000", b"P5\n", b"P6\n",
                  b"0       ", b"\xffBIOSEMI", b"<stata_dta><header>", b"HEADER RECORD*******LIB")  # fmt: skip


def sniff(head: bytes, name: str) -> str:
    """The id of the reader for a file that starts with `head`, its first 4 KB. The name only settles doubts."""
    head = head[:HEAD_BYTES]
    _, dot, suffix = name.lower().rpartition(".")
    suffix = suffix if dot else ""
    promised = _BINARY_SUFFIXES.get(suffix)
    may_be_binary = b"\0" in head or signatures.control_bytes(head[:512]) or head.startswith(_BINARY_STARTS)
    if (may_be_binary or promised) and (found := _binary_format(head, promised)):
        return found
    return signatures.text_format(head) or _TEXT_SUFFIXES.get(suffix, "text")


def _binary_format(head: bytes, promised: str | None) -> str | None:
    plain = not signatures.control_bytes(head) and not head.startswith(_BINARY_STARTS)
    for pattern, reader in _patterns():
        if (
            pattern.match(head)
            and (not plain or reader.id == promised)
            and (not reader.confirm or reader.confirm(head))
        ):
            return reader.id
    if plain:
        if promised == "pickle" and signatures.pickled(head):
            return promised
        return promised if promised and signatures.cut_in_magic(head) else None
    if promised and not head.startswith(b"\0\x05\x16\x07"):  # macOS names its side files after the real one
        return None if len(head) > 64 and signatures.mostly_text(head) else promised
    return None if signatures.mostly_text(head) else "bytes"


@cache
def _patterns() -> list[tuple[re.Pattern[bytes], Reader]]:
    return [(re.compile(reader.magic, re.S), reader) for reader in _TABLE if reader.magic]


@cache
def reader_function(reader: str) -> Read:
    module, _, function = (READERS[reader].function or "binary.read_unsupported").partition(".")
    return cast(Read, getattr(import_module(f"packager.formats.{module}"), function))
