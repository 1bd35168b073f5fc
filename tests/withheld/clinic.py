"""An invented clinic whose rows, reports and scans are withheld, and a way to search a folder for them."""

import io
import json
import random

import numpy as np
from PIL import Image

from packager.core.listing import listing
from packager.formats import ReadOptions
from packager.gate.scanner import scan_entries
from packager.runtime.workers import Workers
from packager.withheld import trace

SYLLABLES = ("ba", "ke", "li", "mo", "nu", "ra", "se", "ti", "vo", "zu", "dar", "fen", "gil", "hop")
STOCK = "the patient was examined upright and no earlier study was available for a comparison with this one"
PROMPT = "Read the report below and then say which one of the listed findings it mentions first"
ROW_RULE = {"files": ["data/rows.jsonl"], "where": {"column": "site", "in": ["clinic"]}}


def words(seed, count):
    rng = random.Random(f"words {seed}")
    return " ".join("".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))) for _ in range(count))


def part(text, first, count):
    return " ".join(text.split()[first : first + count])


def row(number, site="clinic", **changes):
    case = f"{site[:2].upper()}{random.Random(number).randrange(10**8):08d}"
    report = f"{words(number, 20)}. {STOCK}. {words(-number - 1, 20)}."
    return {"case_id": case, "site": site, "prompt": PROMPT, "report": report, **changes}


def jsonl(rows):
    return "".join(json.dumps(entry) + "\n" for entry in rows)


def withhold_rows(workspace, rows, **keys):
    workspace.write("data/rows.jsonl", jsonl(rows))
    workspace.restrict(**{"rows": [ROW_RULE], "identifiers": ["case_id"], "texts": ["report"], **keys})


def scan(seed, side=256):
    cells = np.random.default_rng(seed).random((14, 14), np.float32) * 255
    return Image.fromarray(cells).resize((side, side), Image.Resampling.BICUBIC).convert("L")


def encoded(image, kind="PNG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def traced(workspace, workers=None, **options):
    return trace(workspace.load(), workspace.plan(), workers or Workers(), **options)


def found_in(workspace, files):
    """The restricted findings in these files, which stand for a finished bundle."""
    traces = traced(workspace)
    assert not [item for item in traces.findings if item.rule != "restricted.shared_identifier"]
    for name, data in files.items():
        workspace.write(f"release/probe/{name}", data)
    options = ReadOptions(columns=traces.columns, encodings=tuple(workspace.load().policy.encodings.items()))
    report = scan_entries(listing(workspace.root / "release/probe"), [traces.detector], options, Workers())
    return [item for item in report.findings if item.rule.startswith("restricted.")]


def flagged(workspace, files, rule=None):
    return {item.path.partition("!/")[0] for item in found_in(workspace, files) if rule in (None, item.rule)}


def assert_told_apart(workspace, leaks, clean, rule=None):
    assert flagged(workspace, leaks | clean, rule) == set(leaks)
