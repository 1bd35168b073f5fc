"""What keeps `load_dataset` from a card, apart from its tables."""

from collections.abc import Collection, Iterator, Sequence

from packager.describe.tables.gather import Tables
from packager.describe.tables.roles import is_in_data_folder
from packager.findings import Finding, finding
from packager.registry.release import Release

_NO_DATA = (".md", ".txt", ".rst", ".py", ".sh", ".yaml", ".yml", ".gitkeep", ".gitignore")


def card_faults(release: Release, tables: Tables, paths: Sequence[str], arrays: Collection[str]) -> Iterator[Finding]:
    taken_for = {
        f"{release.name}.py": "a loading script, and refuses the whole repository",
        "state.json": "the mark of `save_to_disk`, and refuses a downloaded copy",
        "dataset_infos.json": "the sizes and types of the tables, and fails where they differ",
    }
    for path in filter(taken_for.__contains__, paths):
        message = f"`datasets` takes a file of this name for {taken_for[path]}."
        yield finding("host.no_config", path, message, remedy="Rename it, move it into a folder, or exclude it.")
    data = [path for path in paths if path in arrays or (is_in_data_folder(path) and not path.endswith(_NO_DATA))]
    if data and not tables.profiles:
        message = "The bundle has data and no table, so the card has no config, and `datasets` cannot load it."
        remedy = "Add a table that lists the examples, such as `metadata.csv` with a `file_name` column for pictures."
        yield finding("host.no_config", data[0], message, remedy=f"{remedy} Or say in the README how to load the data.")
