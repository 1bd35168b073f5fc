"""The identifiers in the names of withheld files."""

import re

import regex

from packager.catalog.sources import shapes_of, source_named
from packager.findings import UsageError
from packager.registry.project import Project
from packager.registry.shapes import compiled

_SUFFIXES = re.compile(r"(?:\.[A-Za-z][A-Za-z0-9]{0,6})+$")
_CHECKSUM_LIST = re.compile(r"(?:sha|md|b)\d+sums?", re.IGNORECASE)
_TOKEN = re.compile(r"[^\W_]*\d[^\W_]*")
_SECONDS = 2.0


class Names:
    def __init__(self, project: Project, index: int) -> None:
        asset, own = project.assets[index], project.restricted_assets.sources
        self.wanted = asset.identifiers_from_names or bool(asset.name_pattern)
        self._pattern = regex.compile(asset.name_pattern) if asset.name_pattern else None
        self._places, self._key = project.places["restricted_assets"], ("assets", index, "name_pattern")
        source = source_named(asset.source, own)
        self._shapes = [compiled(shape) for shape in shapes_of(source, own)] if source else []

    def identifiers(self, path: str) -> list[str]:
        try:
            return self._identifiers(path)
        except TimeoutError:
            message = f"The pattern takes more than {_SECONDS:g} seconds on `{path}`."
            raise UsageError([self._places.fault("registry.pattern", self._key, message)]) from None

    def _identifiers(self, path: str) -> list[str]:
        if self._pattern:
            hits = self._pattern.finditer(path, timeout=_SECONDS)
            return [value for hit in hits for value in hit.groups() or (hit[0],) if value]
        data = path.encode(errors="replace")
        if shaped := [hit[0] for shape in self._shapes for hit in shape.finditer(data, timeout=_SECONDS)]:
            return [value.decode(errors="replace") for value in shaped]
        name = path.rpartition("/")[2]
        stem = _SUFFIXES.sub("", name)
        # `README`, `metadata` and `SHA256SUMS` name files in any dataset.
        if not _TOKEN.search(stem) or _CHECKSUM_LIST.fullmatch(stem):
            return []
        # A short number means little alone, and more with its suffix.
        return [stem, name] if stem.isdigit() and len(stem) < 8 and stem != name else [stem]


def tokens_of(path: str) -> list[str]:
    """The parts of a path that could be an identifier."""
    parts = [_SUFFIXES.sub("", part.rstrip("!")) for part in path.split("/")]
    return list(dict.fromkeys([*filter(_TOKEN.search, parts), *_TOKEN.findall(path)]))
