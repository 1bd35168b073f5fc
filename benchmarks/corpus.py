"""Invented projects to time. Every name, row and picture is drawn from a seeded generator.

python -m benchmarks.corpus CASE FOLDER [--size FRACTION]
"""

import argparse
import csv
import json
import random
import string
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from PIL import Image

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_PROMPT = "Read the field notes below and say which of the listed plots they describe, and in which season."
_FILES_A_FOLDER = 500
_REGISTRIES: dict[str, dict[str, Any]] = {
    "release": {
        "format": 1,
        "name": "field-notes",
        "title": "Field notes",
        "description": "Invented notes on invented plots of land, made to time a build.",
        "version": "1.0.0",
        "date": "2026-04-02",
        "license": "CC-BY-4.0",
        "url": "https://huggingface.co/datasets/anonymous/field-notes",
        "venue": "neurips-2026",
        "host": "huggingface",
    },
    "policy": {"include": ["data/"]},
    "rai": {
        "limitations": "The notes are random syllables and describe no real place.",
        "biases": "Word frequencies follow a power law and no language.",
        "personal_sensitive_information": "None: no row describes a person.",
        "use_cases": "Timing the tools that package a release.",
        "social_impact": "None is expected from generated filler.",
        "has_synthetic_data": True,
        "derived_from": [{"name": "Plot register", "url": "https://example.org/plots", "license": "CC0-1.0"}],
        "generated_by": [{"name": "Generation", "description": "A seeded generator drew every value."}],
    },
}
_ROW_RULE = {"files": ["data/notes.*", "data/scores.*"], "where": {"column": "site", "in": ["estate"]}}


class Draw:
    def __init__(self) -> None:
        self.random, self.arrays = random.Random(0), np.random.default_rng(0)
        words = {"".join(self.random.choices(_SYLLABLES, k=self.random.randint(1, 4))) for _ in range(8000)}
        self.words = np.array(sorted(words, key=lambda word: (len(word), word)), object)
        frequency = 1 / np.arange(1, len(words) + 1)
        self._shares = np.cumsum(frequency) / frequency.sum()

    def texts(self, count: int, words: int) -> Iterator[str]:
        for start in range(0, count, 1000):
            drawn = np.searchsorted(self._shares, self.arrays.random((min(1000, count - start), words)))
            yield from (" ".join(row).capitalize() + "." for row in self.words.take(drawn, mode="clip").tolist())

    def rows(self, count: int, withheld_every: int = 3) -> Iterator[dict[str, Any]]:
        for number, note in enumerate(self.texts(count, 75)):
            yield {
                "plot_id": f"PL{number * 7919 % 10**9:09d}",
                "site": "common" if number % withheld_every else "estate",
                "prompt": _PROMPT,
                "note": note,
                "corners": [self.random.randrange(900) for _ in range(4)],
                "visit": {"season": "spring", "round": number % 12},
                "score": self.random.randrange(8) / 8,
            }


def _file(root: Path, path: str) -> Path:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    return root / path


def registries(root: Path, draw: Draw, **restricted: object) -> None:
    terms = ["".join(draw.random.choices(string.ascii_lowercase, k=draw.random.randint(9, 14))) for _ in range(500)]
    person = {"name": "Odile Varnhagen", "emails": ["odile@quarle-college.edu"], "usernames": ["ovarnh4"]}
    asset = {
        "id": "estate",
        "description": "Records of a private estate, and the rows derived from them.",
        "license": "Estate data agreement",
        "url": "https://example.org/estate",
        "access": "Sign the agreement at https://example.org/estate/access.",
    }
    own = {
        "identity": {"people": [person], "organizations": ["Quarle College"], "terms": terms},
        "restricted_assets": {"assets": [asset | restricted] if restricted else []},
    }
    for name, content in (_REGISTRIES | own).items():
        _file(root, f"registries/{name}.yaml").write_text(yaml.safe_dump(content, sort_keys=False), "utf-8")
    _file(root, "data/about.md").write_text("Invented data.\n", "utf-8")


def _small_files(root: Path, draw: Draw, count: int) -> None:
    for number, text in enumerate(draw.texts(count, 450)):
        _file(root, f"data/pages/{number // _FILES_A_FOLDER}/{number}.md").write_text(text, "utf-8")


def _binary(root: Path, draw: Draw, size: int) -> None:
    with _file(root, "data/weights.bin").open("wb") as stream:
        for start in range(0, size, 1 << 24):
            stream.write(draw.arrays.bytes(min(1 << 24, size - start)))


def _json_lines(root: Path, rows: Iterator[dict[str, Any]]) -> None:
    with _file(root, "data/notes.jsonl").open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(json.dumps(row) + "\n" for row in rows)


def _picture(draw: Draw, side: int) -> Image.Image:
    coarse = Image.fromarray(draw.arrays.integers(0, 256, (12, 12), np.uint8))
    return coarse.resize((side, side), Image.Resampling.BICUBIC)


def mixed(root: Path, draw: Draw, size: float) -> None:
    """400,000 rows in three formats, a third of them withheld; 20,000 small files; an 80 MB binary; 500 terms."""
    count = int(400_000 * size)
    columns = [{"files": ["data/scores.*"], "names": ["photo"]}]
    registries(
        root, draw, paths=["photos/"], rows=[_ROW_RULE], columns=columns, identifiers=["plot_id"], texts=["note"]
    )
    _json_lines(root, draw.rows(count))
    scores = [
        {"plot_id": row["plot_id"], "site": row["site"], "score": row["score"], "photo": f"photos/{row['plot_id']}.jpg"}
        for row in draw.rows(count)
    ]
    with _file(root, "data/scores.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, scores[0])
        writer.writeheader()
        writer.writerows(scores)
    pq.write_table(pa.Table.from_pylist(scores), root / "data/scores.parquet")
    for number in range(12):
        _picture(draw, 512).save(_file(root, f"photos/{number}.jpg"))
    _picture(draw, 512).save(_file(root, "data/overview.png"))
    _small_files(root, draw, int(20_000 * size))
    _binary(root, draw, int(80e6 * size))


def images(root: Path, draw: Draw, size: float) -> None:
    """377,110 withheld pictures of 64 by 64 pixels and a million withheld ids, against a small bundle."""
    registries(root, draw, paths=["photos/", "register.csv"], identifiers=["plot_id"])
    for number in range(int(377_110 * size)):
        _picture(draw, 64).save(_file(root, f"photos/{number // _FILES_A_FOLDER}/{number}.jpg"))
    ids = (f"ES{number * 7919 % 10**9:09d}\n" for number in range(int(10**6 * size)))
    _file(root, "register.csv").write_text("plot_id\n" + "".join(ids), "utf-8")
    _json_lines(root, draw.rows(10_000))
    _picture(draw, 512).save(_file(root, "data/overview.png"))


def table(root: Path, draw: Draw, size: float) -> None:
    """One JSON Lines file of 5 GB, with one row in a hundred withheld."""
    registries(root, draw, rows=[_ROW_RULE | {"files": ["data/notes.*"]}], identifiers=["plot_id"], texts=["note"])
    _json_lines(root, draw.rows(int(8_610_000 * size), withheld_every=100))


def binary(root: Path, draw: Draw, size: float) -> None:
    """One file of 5 GB of random bytes."""
    registries(root, draw)
    _binary(root, draw, int(5e9 * size))


def files(root: Path, draw: Draw, size: float) -> None:
    """100,000 small files that all ship."""
    registries(root, draw)
    _small_files(root, draw, int(100_000 * size))


def tables(root: Path, draw: Draw, size: float) -> None:
    """800 small tables, each with columns of its own."""
    registries(root, draw)
    for number in range(int(800 * size)):
        rows = "".join(f"{row},{row * number % 97}\n" for row in range(20))
        _file(root, f"data/tables/{number}.csv").write_text(f"item{number},score{number}\n{rows}", "utf-8")


CASES: dict[str, Callable[[Path, Draw, float], None]] = {
    case.__name__: case for case in (mixed, files, binary, table, tables, images)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=float, default=1.0)
    call = parser.parse_args()
    CASES[call.case](call.folder, Draw(), call.size)
