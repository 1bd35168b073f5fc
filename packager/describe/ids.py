"""Hands out the ids of one document."""

import re


def slug(name: str) -> str:
    """Without what mlcroissant refuses or rewrites in an id: white space, `//`, `..` and the marks of an address."""
    return re.sub(r"[^\w.-]+", "_", name).strip("._")[:120] or "unnamed"


class Ids:
    """The same names, asked for in the same order, give the same ids."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def new(self, name: str, parent: str = "") -> str:
        stem = wanted = f"{parent}/{slug(name)}" if parent else slug(name)
        # Hugging Face keeps each config in a folder, so ids must differ in more than letter case.
        while wanted.casefold() in self._uses:
            self._uses[stem.casefold()] += 1
            wanted = f"{stem}_{self._uses[stem.casefold()]}"
        self._uses[wanted.casefold()] = 1
        return wanted

    def of_file(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        return self.new(name, "/".join(["file", *map(slug, filter(None, folder.split("/")))]))
