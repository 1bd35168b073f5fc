"""Fuzz targets for the table readers. Each takes any bytes, and may raise only if it has found a fault."""

import csv
import io
import json
import tempfile
from pathlib import Path

from packager.tables import TableError, open_table
from packager.tables.columns import DECODER, find, leaves, members, name_key
from packager.tables.jsontext import without
from packager.tables.streams import decoded
from packager.tables.values import list_items, other_spellings, value_key


def _rewritten(folder, name, data, block_bytes, removed=()):
    """The rows, the values of `a`, the dialect, and the file with every row kept; None if it is refused."""
    source, piece, target = (Path(folder, part) for part in ("source", "piece", "target"))
    source.write_bytes(data)
    try:
        with open_table(source, name, block_bytes=block_bytes, expected=["a"], one_row=True) as table:
            rows, values = [], []
            with table.piece_writer(piece, removed) as write:
                for block in table.blocks():
                    values.extend(map(leaves, block.values("a")))
                    rows.extend(block.rows())
                    block.swallowed()
                    write(block, b"\1" * block.count)
            table.assemble([piece], target, removed)
            return rows, values, table, target.read_bytes()
    except TableError:
        return None


def _agreed(name, data):
    """Small and large blocks agree, and keeping every row keeps every byte."""
    with tempfile.TemporaryDirectory() as folder:
        whole, cut = (_rewritten(folder, name, data, size) for size in (1 << 20, 1 + len(data) % 7))
        narrowed, narrowed_cut = (_rewritten(folder, name, data, size, ["b"]) for size in (1 << 20, 3))
    assert (whole is None) == (cut is None)
    assert (narrowed and narrowed[3]) == (narrowed_cut and narrowed_cut[3])
    if whole is not None:
        rows, values, table, written = whole
        assert repr((rows, values, written)) == repr((cut[0], cut[1], cut[3]))
        assert written == data or table.empty_rows or table.dialect.compression or not rows
    return whole, narrowed


def delimited(data):
    """Against the csv module: removing `b` leaves each other cell as it was."""
    whole, narrowed = _agreed("t.csv", data)
    if whole is None or narrowed is None or not whole[2].header:
        return
    rows, _, table, _ = whole
    if table.dialect.encoding != "utf-8" or table.dialect.compression or table.dialect.bom:
        return
    lines = io.StringIO(decoded(narrowed[3]), newline="").readlines()[table.dialect.title_lines :]
    records = list(csv.reader(lines, delimiter=table.dialect.delimiter))[1:]
    stays = [name for position, name in enumerate(table.columns) if position not in table.positions("b")]
    expected = [[row[name] for name in stays] for row in rows]
    assert list(filter(None, map(_filled, records))) == list(filter(None, map(_filled, expected)))


def _filled(cells):
    return {position: cell for position, cell in enumerate(cells) if cell.strip()}


def json_rows(data):
    """Against the json module: the fast parser hides no value of `a`."""
    whole, _ = _agreed("t.jsonl", data)
    if whole is None or whole[2].dialect != type(whole[2].dialect)():
        return
    rows, values, table, _ = whole
    texts = [decoded(line) for line in data.splitlines() if line.strip()]
    exact = DECODER.decode(decoded(data)) if table.format.name == "json" else list(map(DECODER.decode, texts))
    assert json.dumps(rows) == json.dumps(exact)
    assert repr(values) == repr([leaves(find(row, "a") or None) for row in exact])


def json_members(data):
    """Cutting `a.b` out of the text gives what pruning the parsed value gives."""
    try:
        value = DECODER.decode(text := decoded(data))
    except (ValueError, RecursionError):
        return
    if len(data) - len(data.translate(None, b"[{")) < 200:
        assert repr(_pruned(DECODER.decode(without(text, ["a.b"])), None)) == repr(_pruned(value, ""))


def _pruned(value, path):
    if isinstance(value, list):
        return [_pruned(item, path) for item in value]
    if not isinstance(value, dict):
        return value
    inner = [(key, item, None if path is None else f"{path}.{name_key(key)}") for key, item in members(value)]
    return [(key, _pruned(item, own)) for key, item, own in inner if own != ".a.b"]


def values(data):
    text = decoded(data)
    assert value_key(f" {text}\t") == value_key(text)
    for spelling in (*other_spellings(text, ";"), *(list_items(text) or ())):
        assert isinstance(value_key(spelling), str)


SEEDS = {
    delimited: [
        b'a,b,c\r\n1,"x,""y""\nz",3\r\n\r\n4,5,6\r\n',
        b"Title\n\n;a;b\n0;1,5;x\n;;\n1;2\n",
        b'sep=|\nb|a\n"1"|2\n3|"4"',
        "\ufeffa\tb\r\n1\t\u00e9\r\n".encode("utf-16-le"),
    ],
    json_rows: [
        b'{"a": 1, "b": [1, {"a": "x"}]}\r\n\n{"A": {"c": 1, "c": NaN}, "\\u0061": "\\ud83d\\ude00", "a": null}\n',
        b'{"a": "x", "b": 2, "a": "y"}\n{ "c" : 0 , "a" : [ ] }\n{"b": -1.5e3, "a": [true]}',
        b' [\n {"a": -Infinity, "b": "]"} ,\n {"b": {"a": []}, "a": "\\u00e9"}\n]\n',
    ],
    json_members: [b'{"a": [{"b": 1, "c": "\\"}"}, [], {"B": {}}], "a.b": 2, "b": 1.10, "a": {"\\u0062": [3]}}'],
    values: [b"+1.50e3", b"2026-03-01T00:00:00.0Z", b"['a', \"b\", 3]", b'="007"', b"Cl\xednica", b"1,5"],
}
