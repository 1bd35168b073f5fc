"""What the generators share: seeded choices, ids in the shapes of real sources, pictures, and file writing."""

import csv
import io
import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from packager.benchmark.suite import Suite
from packager.registry.load import load_project
from packager.runtime.workers import Workers

EXAMPLES = Path(__file__).resolve().parent.parent
Row = dict[str, Any]
Item = TypeVar("Item")

FINDINGS = (
    "pleural effusion", "pneumothorax", "consolidation", "atelectasis", "lung nodule", "rib fracture",
    "pulmonary edema", "pleural thickening",
)  # fmt: skip
SIDES = ("left", "right")
ZONES = ("apex", "upper zone", "mid zone", "lower zone", "base", "hilum")
DEGREES = ("trace", "small", "mild", "moderate", "large", "subtle")
COURSES = ("new", "unchanged", "improved", "worse")


class Dice:
    """Choices made from `random.random` alone, the one method whose sequence every Python version keeps."""

    def __init__(self, seed: int) -> None:
        self.uniform = random.Random(seed).random

    def below(self, count: int) -> int:
        return int(self.uniform() * count)

    def chance(self, share: float) -> bool:
        return self.uniform() < share

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]

    def some(self, items: Sequence[Item], count: int) -> list[Item]:
        return sorted(items, key=lambda _: self.uniform())[:count]

    def noise(self) -> float:
        """Bell-shaped, with a mean of 0 and a deviation of 1."""
        return 2 * (self.uniform() + self.uniform() + self.uniform() - 1.5)

    def text(self, length: int, letters: str = "0123456789") -> str:
        return "".join(self.pick(letters) for _ in range(length))

    def hex(self, length: int) -> str:
        return self.text(length, "0123456789abcdef")

    def mimic_subject(self) -> str:
        return "1" + self.text(7)

    def mimic_study(self) -> str:
        return "5" + self.text(7)

    def mimic_image(self) -> str:
        return "-".join(self.hex(8) for _ in range(5))

    def sentence(self) -> str:
        degree, finding, side, zone, course = map(self.pick, (DEGREES, FINDINGS, SIDES, ZONES, COURSES))
        return f"{degree.capitalize()} {finding} at the {side} {zone} is {course}."


def radiograph(dice: Dice, size: int = 128) -> Image.Image:
    """Two dark ovals and some blotches: enough like a radiograph for the picture search to have work."""
    chest = Image.new("L", (size, size), 210)
    for left in (0.14, 0.54):
        ImageDraw.Draw(chest).ellipse([size * part for part in (left, 0.14, left + 0.32, 0.84)], fill=90)
    blotches = Image.frombytes("L", (12, 12), bytes(dice.below(256) for _ in range(144)))
    blotches = blotches.resize((size, size), Image.Resampling.BICUBIC)
    return ImageChops.blend(chest.filter(ImageFilter.GaussianBlur(4)), blotches, 0.4)


def markdown_table(rows: Sequence[Mapping[str, object]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


@dataclass(frozen=True)
class Folder:
    root: Path

    def file(self, path: str) -> Path:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        return self.root / path

    def text(self, path: str, text: str) -> None:
        self.file(path).write_bytes(text.encode())

    def json(self, path: str, value: object) -> None:
        self.text(path, json.dumps(value, indent=2) + "\n")

    def jsonl(self, path: str, rows: Sequence[Row]) -> None:
        self.text(path, "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))

    def csv(self, path: str, rows: Sequence[Row]) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        self.text(path, text.getvalue())

    def results(self, project_root: Path) -> dict[tuple[str, str], Any]:
        """What the build will compute from this folder, by evaluation and metric, for documents that quote it."""
        project = load_project(project_root)
        suite = Suite.of(replace(project, release=msgspec.structs.replace(project.release, source=str(self.root))))
        suite.score(Workers())
        if suite.findings:
            raise ValueError(suite.findings[0].message)
        return {(result.entry["evaluation"], result.entry["metric"]): result for result in suite.results}
