"""Whole builds: withheld content in a random carrier at a random depth always fails, and its absence always passes."""

import gzip
import lzma
import random
import shutil

import pytest
from PIL import PngImagePlugin

import packager
from tests.formats import carriers
from tests.support import AUTHOR, rules
from tests.withheld.clinic import encoded, part, row, scan, withhold_rows

ROWS = [row(number, "open" if number % 2 else "clinic") for number in range(16)]
CONTAINERS = [
    lambda name, data: ("box.zip", carriers.zip_of({name: data})),
    lambda name, data: ("box.tar", carriers.tar_of({name: data})),
    lambda name, data: (f"{name}.gz", gzip.compress(data, mtime=0)),
    lambda name, data: (f"{name}.xz", lzma.compress(data, preset=0)),
]
# A table at the top of a bundle must also load, which is another matter.
TABLES = {"csv", "json", "jsonl", "parquet"}
# These carry their text in metadata, which staging removes.
SCRUBBED = {"png", "jpeg", "tiff", "webp", "gif"}
TEXT_CARRIERS = sorted(carriers.CARRIERS.keys() - TABLES - SCRUBBED)


@pytest.fixture
def clinic(workspace):
    withhold_rows(workspace, ROWS, paths=["data/private/"])
    workspace.write("data/private/scan.png", encoded(scan(1)))
    workspace.write("data/private/signal.bin", b"\0" + random.Random(1).randbytes(400))
    return workspace


def carried(seed, *, planted):
    """The same carrier either way. It holds withheld content, or open content of the same kind."""
    rng = random.Random(seed)
    entry, number = ROWS[2 * rng.randrange(8) + (not planted)], 1 if planted else 2
    name, carry = carriers.CARRIERS[rng.choice(TEXT_CARRIERS)]
    kind = ("identifier", "passage", "picture", "copy")[seed % 4]
    if kind == "identifier":
        data = carry(f"as seen in {entry['case_id']} and others")
    elif kind == "passage":
        data = carry(part(entry["report"], rng.randrange(6), 13))
    elif kind == "picture":
        suffix = rng.choice(["jpeg", "png", "tiff", "webp"])
        name, data = f"figure.{suffix}", encoded(scan(number).resize((side := rng.randrange(150, 300), side)), suffix)
    else:
        name, data = "weights.bin", b"\0" + random.Random(number).randbytes(400)
    for _ in range(rng.randrange(4)):
        name, data = rng.choice(CONTAINERS)(name, data)
    return name, data, f"restricted.{kind}"


@pytest.mark.parametrize("seed", range(12))
def test_a_plant_always_fails_the_build(clinic, seed):
    name, data, rule = carried(seed, planted=True)
    clinic.write(f"docs/{name}", data)
    report = packager.build(clinic.root, jobs=1)
    assert (rule, f"docs/{name}") in {(item.rule, item.path.partition("!/")[0]) for item in report.errors}
    assert not clinic.bundle.exists()


def test_the_same_carriers_pass_without_the_plant(clinic):
    for seed in range(12):
        name, data, _ = carried(seed, planted=False)
        clinic.write(f"docs/{seed}/{name}", data)
    assert packager.build(clinic.root, jobs=1).errors == ()


def test_a_copy_that_staging_scrubs_is_still_a_copy(clinic):
    info = PngImagePlugin.PngInfo()
    info.add_text("Author", AUTHOR)
    data = encoded(scan(5).point(lambda _: 0), pnginfo=info)
    clinic.write("data/private/blank.png", data)
    clinic.write("docs/a.png", data)
    clinic.write("docs/b.zip", carriers.zip_of({"c.png": data}))
    report = packager.build(clinic.root, jobs=1)
    assert {item.path for item in report.errors if item.rule == "restricted.copy"} == {
        "docs/a.png",
        "docs/b.zip!/c.png",
    }


def test_waiving_shared_identifiers_frees_those_and_no_others(clinic):
    withhold_rows(clinic, [*ROWS, ROWS[1] | {"case_id": ROWS[0]["case_id"]}])
    assert rules(packager.build(clinic.root, jobs=1).errors) == ["restricted.shared_identifier"]
    waiver = {"rule": "restricted.shared_identifier", "column": "case_id", "reason": "These ids are public."}
    clinic.edit("policy", waivers=[waiver])
    assert packager.build(clinic.root, jobs=1).errors == ()
    clinic.write("docs/a.md", ROWS[2]["case_id"])
    assert rules(packager.build(clinic.root, jobs=1).errors) == ["restricted.identifier"]


def test_check_without_the_data(clinic):
    assert packager.build(clinic.root, jobs=1).errors == ()
    shutil.rmtree(clinic.root / "data/private")
    assert rules(packager.check(clinic.bundle, project=clinic.root, jobs=1).errors) == ["coverage.withheld_absent"]
    report = packager.check(clinic.bundle, project=clinic.root, without_data=True, jobs=1)
    assert report.ok
    assert "coverage.withheld_absent" in rules(report.warnings)
