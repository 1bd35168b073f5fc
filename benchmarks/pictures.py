"""Recall by kind of change, false alarms, speed and memory of picture matching, on a folder of your own pictures.

Half of the patients in FOLDER are withheld. Changed copies of their films must be traced to the right file, and those
of the other half to none. A file's patient is its name up to the last `_`, or else its whole name.
"""

import argparse
import io
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from packager.detect.pictures import PictureIndex, thumbprint, write_index
from packager.detect.pictures.codes import FEATURE
from packager.detect.pictures.files import RECORD
from tests.detect import phantoms

CHANGES = phantoms.CHANGES | {"40% of each side": partial(phantoms.piece, share=0.4)}


def pictures_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.suffix.lower() in Image.registered_extensions())


def bent(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Of the same kind, but no copy: each part is moved by about 3% of the side."""
    pixels = np.asarray(ImageOps.contain(phantoms.eight_bit(image).convert("L"), (160, 160)))
    y, x = np.indices(pixels.shape, np.float32)
    moves = (
        cv2.resize(np.float32(rng.normal(0, 5, (6, 6))), pixels.shape[::-1], None, 0, 0, cv2.INTER_CUBIC) for _ in "xy"
    )
    return Image.fromarray(
        cv2.remap(pixels, x + next(moves), y + next(moves), cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)
    )


def write_distractors(files: list[Path], at_least: int, target: Path) -> None:
    rng = np.random.default_rng(0)
    with target.open("wb") as stream:
        for number, file in enumerate(islice(cycle(files), max(at_least, len(files)))):
            with Image.open(file) as image:
                if not (made := thumbprint(image if number < len(files) else bent(image, rng))):
                    raise SystemExit(f"{file} is too small or too plain to be a distractor.")
                stream.write(made)


def scrambled(prints: Path) -> Iterator[bytes]:
    """These prints without end, each with some bits changed and its features moved. They crowd the same buckets."""
    rng = np.random.default_rng(0)
    flips = np.bitwise_and.reduce(rng.integers(0, 256, (2, 1 << 22), np.uint8))
    places = rng.integers(0, 1 << 21, 1_000_003).tolist()
    with prints.open("rb") as stream:
        for place in cycle(places):
            if not (head := stream.read(RECORD.itemsize)):
                stream.seek(0)
                continue
            record = np.frombuffer(bytearray(head), RECORD)
            features = np.frombuffer(stream.read(int(record["features"][0]) * FEATURE.itemsize), np.uint8)
            record["hash"] ^= flips[place : place + 32].view("<u8")
            record["content_hash"] = 0
            features = features ^ flips[place : place + len(features)]
            yield record.tobytes() + features.tobytes() + stream.read(int(record["copy_bytes"][0]))


def timed(step: Callable, *arguments: object) -> tuple[object, float]:
    start = time.process_time()
    return step(*arguments), time.process_time() - start


def measure(index: PictureIndex, names: list[str], films: list, others: list, options: argparse.Namespace) -> None:
    """The first rows of the index are the `films`. Each of those and of the `others` is a name and a picture."""
    totals, seconds = np.zeros(4, int), defaultdict(list)
    print("| Change | Found | False alarms |\n|---|--:|--:|")
    for number, (change, edit) in enumerate(CHANGES.items()):
        if options.only and not any(word in change for word in options.only):
            continue
        rng, counts, wrong = np.random.default_rng(number), np.zeros(4, int), []
        for is_other, group in enumerate((films, others)):
            for at in rng.permutation(len(group))[: options.unrelated if is_other else options.tries]:
                match, spent = timed(index.match, edit(group[at][1], rng))
                is_right = match is not None and not is_other and match.row == at
                counts[2 * is_other : 2 * is_other + 2] += (match is not None if is_other else is_right, 1)
                seconds["unrelated" if is_other else "withheld"].append(spent)
                if match and not is_right:
                    wrong.append(f"{group[at][0]} as {names[match.row] if match.row < len(names) else match.row}")
        totals += counts
        print("| {} | {}/{} | {}/{} |".format(change, *counts), *wrong, flush=True)
    print("| All | {}/{} | {}/{} |\n".format(*totals))
    for kind, spent in seconds.items():
        print(
            f"A changed copy of a picture that is {kind}: median {np.median(spent):.3f} s, mean {np.mean(spent):.3f} s"
        )


def full_size(index: PictureIndex, film: Image.Image, other: Image.Image) -> None:
    """Enlarged to 2,500 by 3,000, with a detector's noise, so that they are as slow to decode as real ones."""
    noise = np.random.default_rng(0).normal(0, 2, (3000, 2500)).astype(np.float32)
    steps = (("withheld", film, thumbprint), ("shipped copy", film, index.match), ("shipped other", other, index.match))
    for label, image, step in steps:
        pixels = (np.asarray(image.convert("L").resize((2500, 3000))) + noise).clip(0, 255)
        for kind, values in (("JPEG", np.uint8(pixels)), ("PNG", np.uint16(pixels * 16))):
            Image.fromarray(values).save(file := io.BytesIO(), kind, quality=95, compress_level=1)
            runs = [(timed((opened := Image.open(file)).load)[1], timed(step, opened)[1]) for _ in range(3)]
            print(
                "Full size, {}, {}: {:.3f} s to decode and {:.3f} s more".format(label, kind, *np.median(runs, axis=0))
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--distractors", type=Path, help="a folder of other patients' pictures, to be withheld too")
    parser.add_argument("--at-least", type=int, default=0, help="add bent distractors, up to this number")
    parser.add_argument("--filled", type=int, default=0, help="add scrambled prints, up to this number in all")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the prints and index for these same pictures")
    parser.add_argument("--tries", type=int, default=15, help="withheld films that each change is made to")
    parser.add_argument("--unrelated", type=int, default=10, help="other films that each change is made to")
    parser.add_argument("--only", nargs="+", help="words in the names of the changes to make")
    parser.add_argument("--deep", action="store_true", help="as `picture_search: deep`")
    parser.add_argument("--full-size", action="store_true", help="also time films of 2,500 by 3,000")
    options = parser.parse_args()
    cv2.setNumThreads(1)

    patients = {file.stem.rpartition("_")[0] or file.stem: file for file in reversed(pictures_in(options.folder))}
    files = sorted(patients.values())
    if len(files) < 2 or (options.filled and not options.distractors):
        parser.error("FOLDER needs pictures of two patients or more, and --filled needs --distractors.")
    shown = [(file.name, ImageOps.contain(phantoms.eight_bit(Image.open(file)), (512, 512))) for file in files]
    distractors = pictures_in(options.distractors) if options.distractors else []
    with tempfile.TemporaryDirectory() as scratch:
        home = options.keep or Path(scratch)
        home.mkdir(exist_ok=True)
        if not (extra := home / f"distractors-{options.at_least}").exists():
            write_distractors(distractors, options.at_least, home / "unfinished")
            (home / "unfinished").replace(extra)
        if not (folder := home / f"index-{options.at_least}-{options.filled}").exists():
            folder.mkdir()
            with (folder / "prints").open("wb") as stream, extra.open("rb") as others:
                for file in files[::2]:
                    stream.write(thumbprint(Image.open(file)))
                shutil.copyfileobj(others, stream)
                missing = options.filled - len(files[::2]) - max(options.at_least, len(distractors))
                stream.writelines(islice(scrambled(extra), max(0, missing)))
            print(f"Writing the index took {timed(write_index, folder / 'prints')[1]:.1f} s")
        index, seconds = timed(partial(PictureIndex, deep=options.deep), folder)
        size = sum(file.stat().st_size for file in folder.iterdir())
        print(
            f"{len(index.files.records):,} withheld pictures, {size / 1e6:,.0f} MB on disk, open in {seconds:.2f} s\n"
        )
        measure(index, [file.name for file in (*files[::2], *distractors)], shown[::2], shown[1::2], options)
        if options.full_size:
            full_size(index, shown[0][1], shown[1][1])
    if (status := Path("/proc/self/status")).exists():
        print("Peak memory:", *next(line for line in status.read_text().splitlines() if "VmHWM" in line).split()[1:])


if __name__ == "__main__":
    main()
