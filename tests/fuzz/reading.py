"""Fuzz targets for the registry reader, the decoded views and the format readers."""

import io
import pickle
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import yaml

from packager import formats
from packager.detect.decodings import views_of
from packager.detect.offsets import SEPARATOR
from packager.findings import UsageError
from packager.formats.pieces import File, Kind, ReadOptions, Text
from packager.init.latex import latex_clues
from packager.registry.load import REGISTRIES, load_registry
from tests import support
from tests.formats.carriers import CARRIERS

# Damage inside these can crash or hang the library's native code, which only a worker process contains.
NATIVE = {"hdf5", "mat"}


def registries(data):
    """Any text is a registry or is refused with a finding."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "registry.yaml").write_bytes(data)
        for name in REGISTRIES:
            with suppress(UsageError):
                load_registry(name, Path(folder, "registry.yaml"))


def views(data):
    """Every offset at which a match could start maps back into the stored bytes."""
    for kind in (Kind.PROSE, Kind.BYTES):
        for view in views_of(data, kind):
            starts = (offset for offset, byte in enumerate(view.data) if byte not in SEPARATOR)
            assert all(0 <= view.origin(offset) <= len(data) for offset in starts)


def readers(data):
    """No content raises, every place can be named, and the file is closed with its true size."""
    last = None
    for last in formats.read(io.BytesIO(data), "file", ReadOptions(columns=frozenset({"note"}))):
        if isinstance(last, Text):
            assert isinstance(last.place(len(last.data) // 2), str)
    assert isinstance(last, File)
    assert last.size == len(data)


def author_blocks(data):
    for clue in latex_clues(data.decode(errors="replace"), "paper.tex"):
        assert "\n" not in clue.name


SEEDS = {
    registries: [
        *(yaml.safe_dump(content).encode() for content in support.REGISTRIES.values()),
        yaml.safe_dump(
            {"assets": [support.asset(rows=[{"files": "a", "where": {"any": [{"column": "a", "in": [1]}]}}])]}
        ).encode(),
        b"include: &a [a, '!b']\nexclude: *a\nlimits: {<<: {pixels: 1e3}}\nencodings: {a: utf-8}\n",
    ],
    views: [
        rb'{"a": "J\u00f6rn \ud83d\ude00 \\\\u00e9 \xc3\xb6 \303\266"} M{\"o}ller %C3%B6%2520 &ouml;&#246; =C3=B6='
        b"\r\n",
        "wide text é".encode("utf-16-le") + "wider".encode("utf-32-be") + "ﬁ ß Ｗ e\u0301\u200b \x1b[0m".encode(),
        b"c29tZSB0ZXh0IGluIGJhc2U2NCwgbG9uZyBlbm91Z2g=\n736f6d65207465787420696e206865782c206c6f6e6720656e6f756768",
    ],
    readers: [
        *(make("a planted note") for reader, (_, make) in CARRIERS.items() if reader not in NATIVE),
        *(pickle.dumps([np.arange(3), np.array(["note"]), np.int64(7)], protocol) for protocol in (2, 4, 5)),
        b"note\n" + repr(CARRIERS["png"][1]("a planted note")).encode(),
    ],
    author_blocks: [
        rb"\author[1]{A B\thanks{x} \\ C Institute \And D E$^1$} \icmlaffiliation{a}{F Lab} \email{\{a,b\}@c.de}"
    ],
}
