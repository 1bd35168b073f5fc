"""A report-generation folder laid out as R2Gen's is: one `annotation.json` keyed by split, and a folder of pictures."""

from examples.generators.invented import Dice, Folder, Row, radiograph

SEED = 29
STUDIES = {"train": 6, "val": 3, "test": 3}


def generate(folder: Folder) -> None:
    dice = Dice(SEED)
    splits = {split: [_study(dice, folder, number) for number in range(count)] for split, count in STUDIES.items()}
    folder.json("data/annotation.json", splits)
    generated = {study["id"]: f"{dice.sentence()} {dice.sentence()}" for study in splits["test"]}
    folder.json("results/generated.json", generated)


def _study(dice: Dice, folder: Folder, number: int) -> Row:
    name = f"ST{dice.text(4)}_{dice.text(4)}"
    pictures = [f"{name}/{view}.png" for view in range(2)]
    for picture in pictures:
        radiograph(dice, 96).save(folder.file(f"data/images/{picture}"))
    report = f"{dice.sentence()} {dice.sentence()}"
    return {"id": name, "source": "clinic" if number % 3 == 1 else "phantom", "report": report, "image_path": pictures}
