"""The `distribution`: a FileObject for each file while they are few, and FileSets where they are many."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from packager.core.hashing import FileEntry
from packager.core.layout import source_of_view
from packager.core.patterns import matches
from packager.core.wording import counted
from packager.describe.croissant.arrays import in_words
from packager.describe.croissant.media import PICTURE_TYPES, PLAIN_TEXT, media_type
from packager.describe.globs import Globs, common_start
from packager.describe.ids import Ids
from packager.describe.rai import Node, without_blanks
from packager.describe.tables.grouping import unmatched
from packager.findings import Finding
from packager.profile.arrays import Array
from packager.registry.places import Places
from packager.registry.release import FileSet
from packager.tables.registry import FORMATS

MOST_LIKE_FILES = 50
"""More files of one type than this, in one top folder, are listed as a set."""
MOST_FILE_OBJECTS = 300
FEWEST_PICTURES = 3
"""So many pictures in one top folder are a set that loads, declared or not."""


class Resources:
    def __init__(
        self, files: Sequence[FileEntry], types: Mapping[str, str], ids: Ids, arrays: Mapping[str, Sequence[Array]]
    ) -> None:
        """`types` are the media types that the content has shown, by path."""
        self._files = {entry.path: entry for entry in sorted(files, key=lambda entry: entry.path)}
        self._types = {path: types.get(path) or media_type(path) for path in self._files}
        self._ids, self._arrays, self.globs = ids, arrays, Globs(self._files)
        self._objects: dict[str, Node] = {}
        self._sets: list[Node] = []
        self._in_sets: set[str] = set()

    @property
    def paths(self) -> list[str]:
        return [path for path in self._files if not source_of_view(path)]

    def source(self, name: str, paths: Sequence[str]) -> Node:
        """What a field names in order to read these files."""
        if len(paths) == 1:
            return {"fileObject": {"@id": self._file_object(paths[0])["@id"]}}
        return {"fileSet": {"@id": self._file_set(name, paths)["@id"]}}

    def declared_sets(self, sets: Sequence[tuple[str, FileSet]], places: Places) -> tuple[list[Node], list[Finding]]:
        """The record sets of those that load. Each set comes with its id."""
        record_sets, findings = [], []
        for index, (name, declared) in enumerate(sets):
            members: set[str] = set()
            for number, pattern in enumerate(declared.files):
                matched = [path for path in self.paths if matches(pattern, path)]
                members.update(matched)
                if not matched:
                    message = unmatched(pattern, self.paths, "file")
                    findings.append(
                        places.fault("croissant.unmatched_files", ("file_sets", index, "files", number), message)
                    )
            if not members:
                continue
            file_set = self._file_set(name, sorted(members), declared.description)
            types = {self._types[path] for path in members}
            if types <= PICTURE_TYPES or all(_is_prose(media) for media in types):
                record_sets.append(self._record_set(name, file_set, types, declared.description))
            else:
                message = (
                    f"`{declared.name}` holds {', '.join(sorted(types))}. mlcroissant loads PNG and JPEG files,"
                    " or text files, so this set has no record set."
                )
                remedy = "Narrow the patterns to one kind of file, or leave the set as a listing."
                findings.append(places.fault("croissant.no_record_set", ("file_sets", index), message, remedy=remedy))
        return record_sets, findings

    def named_pictures(self, table: str, pictures: Mapping[str, Sequence[str]]) -> Node | None:
        """The record set of a table's pictures, each with its name from that table's folder."""
        paths = sorted({path for own in pictures.values() for path in own})
        if not (types := {self._types[path] for path in paths}) <= PICTURE_TYPES:
            return None
        name = self._ids.new(f"{table}_pictures")
        node = self._record_set(name, self._file_set(name, paths), types, f"The pictures that {table} names.")
        folders = sorted({path[: path.rfind("/") + 1] for path in pictures}, reverse=True)
        path, image = node["field"]
        source = path["source"] | {"transform": {"regex": f"^(?:{'|'.join(map(re.escape, folders))})(.*)$"}}
        return node | {"field": [path | {"source": source}, image]}

    def picture_sets(self) -> list[Node]:
        """A record set for each top folder of pictures that no declared set holds."""
        pictures = (path for path in self._loose() if self._types[path] in PICTURE_TYPES and "/" in path)
        folders = [paths for paths in _grouped(pictures, _top_folder) if len(paths) >= FEWEST_PICTURES]
        if len(folders) > MOST_LIKE_FILES:
            folders = [[path for paths in folders for path in paths]]
        record_sets = []
        for paths in folders:
            name = self._ids.new(_common_folder(paths) or "pictures")
            record_sets.append(self._record_set(name, self._file_set(name, paths), {self._types[p] for p in paths}, ""))
        return record_sets

    def distribution(self) -> list[Node]:
        """Every file is in it, by name or by pattern. A member of a small set is named too, since a set has no hash."""

        def kind(path: str) -> tuple[str, str]:
            return _top_folder(path), self._types[path]

        sizes = Counter(map(kind, self._files))
        named = [path for path in self._files if sizes[kind(path)] <= MOST_LIKE_FILES]
        sets = _grouped((path for path in self._loose() if sizes[kind(path)] > MOST_LIKE_FILES), kind)
        if len(named) + len(sets) > MOST_FILE_OBJECTS:
            by_type = Counter(self._types.values())
            named = [path for path in self._files if by_type[self._types[path]] <= MOST_LIKE_FILES // 5]
            few = set(named)
            sets = _grouped((path for path in self._loose() if path not in few), self._types.__getitem__)
        for paths in sets:
            self._file_set(f"{_common_folder(paths)} {self._types[paths[0]].rpartition('/')[2]}".strip(), paths)
        for path in named:
            self._file_object(path)
        return [*(self._objects[path] for path in sorted(self._objects)), *self._sets]

    def _loose(self) -> list[str]:
        return [path for path in self._files if path not in self._in_sets and path not in self._objects]

    def _file_object(self, path: str) -> Node:
        if path not in self._objects:
            entry = self._files[path]
            source = source_of_view(path)
            self._objects[path] = without_blanks({
                "@type": "cr:FileObject",
                "@id": self._ids.of_file(path),
                "name": path,
                "description": f"The rows of {source}, as Parquet." if source else in_words(self._arrays.get(path, ())),
                "contentUrl": path,
                "contentSize": f"{entry.size} B",
                "encodingFormat": self._types[path],
                "sha256": entry.sha256,
            })  # fmt: skip
        return self._objects[path]

    def _file_set(self, name: str, paths: Sequence[str], description: str = "") -> Node:
        self._in_sets.update(paths)
        types = sorted({self._types[path] for path in paths})
        if PLAIN_TEXT not in types and all(map(_is_prose, types)):
            types.append(PLAIN_TEXT)
        patterns = self.globs.exactly(paths)
        sized = f"{counted(len(paths), 'file')}, whose hashes are in MANIFEST.json."
        self._sets.append({
            "@type": "cr:FileSet",
            "@id": self._ids.new(name, "files"),
            "name": name,
            "description": f"{description.strip()} {sized}".strip(),
            "encodingFormat": types[0] if len(types) == 1 else types,
            "includes": patterns[0] if len(patterns) == 1 else patterns,
        })  # fmt: skip
        return self._sets[-1]

    def _record_set(self, name: str, file_set: Node, types: set[str], description: str) -> Node:
        content = ("image", "sc:ImageObject") if types <= PICTURE_TYPES else ("text", "sc:Text")
        fields = [
            {
                "@type": "cr:Field",
                "@id": self._ids.new(field, name),
                "name": field,
                "dataType": data_type,
                "source": {"fileSet": {"@id": file_set["@id"]}, "extract": {"fileProperty": file_property}},
            }
            for field, data_type, file_property in (("path", "sc:Text", "fullpath"), (*content, "content"))
        ]
        return without_blanks({
            "@type": "cr:RecordSet",
            "@id": name,
            "name": name,
            "description": description.strip(),
            "key": {"@id": fields[0]["@id"]},
            "field": fields,
        })  # fmt: skip


def _common_folder(paths: Sequence[str]) -> str:
    return common_start(paths).rpartition("/")[0]


def _is_prose(media: str) -> bool:
    return media.startswith("text/") and all(media != entry.media_type for entry in FORMATS)


def _top_folder(path: str) -> str:
    return path[: path.find("/") + 1]


def _grouped(paths: Iterable[str], key: Callable[[str], object]) -> list[list[str]]:
    groups: dict[object, list[str]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return list(groups.values())
