"""The files of one folder are a list of ids too, if they are named after their cases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from packager.findings import Finding
from packager.formats.cells import UNNAMED, is_token
from packager.formats.pieces import Cells
from packager.withheld import Traces


def name_findings(paths: Iterable[str], traces: Traces) -> Iterator[Finding]:
    """For the ids that are too plain to search for in one name."""
    if not traces.columns:
        return
    folders: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        parts = path.split("/")
        for depth, name in enumerate(parts):
            if is_token(stem := name.rstrip("!").partition(".")[0]):
                folders["/".join(parts[:depth])].setdefault(stem, path)
    detector = traces.detector()
    for files in folders.values():
        cells = Cells(UNNAMED, list(files), list(files.values()).__getitem__)
        yield from (replace(item, path=item.location, location="name") for item in detector.cells(cells))
