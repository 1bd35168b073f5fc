"""WebDataset shards. Neighbouring members that share a name up to its first dot are one sample, and one row."""

import io
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from packager.core.archives import is_attribute_file, tar_members
from packager.core.expansion import Budget
from packager.tables.base import (
    WHOLE,
    Block,
    Dialect,
    Row,
    Span,
    Table,
    TableError,
    Write,
    past_limit,
    refusal,
    within_budget,
)
from packager.tables.columns import DECODER, below, dotted_names, find, name_key, one_or_all, shown
from packager.tables.compression import compressing
from packager.tables.jsontext import is_deeper, without
from packager.tables.registry import JSON, table_format
from packager.tables.streams import Read, Source, decoded, encoded, join_files

_KEY = "__key__"
_LABEL_ENDINGS = (".cls", ".txt", ".npy", ".npz", ".pth", ".pyd", ".ten", ".mp")
_LARGEST_LABEL, _LARGEST_TINY_ARRAY, _LABEL_REPEATS = 2048, 256, 8
_TEXT_FIELDS = ("txt", "text", "cls")


class _Member(NamedTuple):
    name: str
    data: bytes

    @property
    def key(self) -> str:
        folder, slash, base = self.name.rpartition("/")
        return folder + slash + base.partition(".")[0]

    @property
    def field(self) -> str:
        return self.name[len(self.key) + 1 :]

    @property
    def is_json(self) -> bool:
        return table_format("." + self.field) is JSON


@dataclass
class _Field:
    """Every sample's member of one kind. Labels and prompts are no files, since kept samples have the same."""

    is_json: bool = False
    may_be_label: bool = True
    is_tiny_array: bool = True
    count: int = 0
    checksums: set[int] = field(default_factory=set)

    def add(self, member: _Member) -> None:
        self.is_json, self.count = member.is_json, self.count + 1
        self.may_be_label &= len(member.data) <= _LARGEST_LABEL and member.name.lower().endswith(_LABEL_ENDINGS)
        self.is_tiny_array &= len(member.data) <= _LARGEST_TINY_ARRAY and member.data.startswith(b"\x93NUMPY")
        if self.may_be_label:
            self.checksums.add(zlib.crc32(member.data))

    @property
    def holds_files(self) -> bool:
        is_repeated = self.may_be_label and len(self.checksums) * _LABEL_REPEATS <= self.count
        return not (self.is_json or self.is_tiny_array or is_repeated)


class _Sample(NamedTuple):
    members: list[_Member]
    fields: Row
    """JSON members parsed, and the others as bytes."""
    texts: dict[str, bytes]
    """Of the JSON members, by field."""

    def find(self, wanted: str) -> list[Any]:
        """A key of a JSON member is a column by its own name too."""
        return [hit for root in (self.fields, *map(self.fields.get, self.texts)) for hit in find(root, wanted)]


class _Samples(Block):
    def __init__(self, samples: list[_Sample]) -> None:
        self.samples, self.count = samples, len(samples)

    def rows(self) -> list[Row]:
        fields = (sample.fields.items() for sample in self.samples)
        return [{name: decoded(value) if name in _TEXT_FIELDS else value for name, value in own} for own in fields]

    def values(self, column: str) -> list[Any]:
        return [one_or_all(sample.find(name_key(column))) for sample in self.samples]

    def has(self, column: str) -> bool:
        return any(sample.find(name_key(column)) for sample in self.samples)

    def stored_text(self, marks: bytes) -> bytes:
        return b"\n".join(text for sample in compress(self.samples, marks) for text in sample.texts.values())


class _Watched:
    """`tarfile` takes a damaged header for the end, so the place of the last byte that is not zero is noted."""

    def __init__(self, read: Read) -> None:
        self._read, self.size, self.filled = read, 0, 0

    def read(self, size: int) -> bytes:
        data = self._read(size)
        if filled := len(data.rstrip(b"\0")):
            self.filled = self.size + filled
        self.size += len(data)
        return data


class Shard(Table):
    def __init__(self, source: Source) -> None:
        self.source, self.format, self.dialect = source, source.format, Dialect(compression=source.compression)

    def _members(self) -> Iterator[_Member]:
        budget = Budget(self.source.limits, self.source.size)
        try:
            with self.source.expanded() as read, within_budget():
                stream = _Watched(read)
                with tarfile.open(fileobj=cast(Any, stream), mode="r|", bufsize=1 << 16, encoding="utf-8") as archive:
                    for info in tar_members(archive):
                        budget.spend(members=1)
                        if not info.isdir() and not is_attribute_file(info.name):
                            yield _Member(info.name, self._content(archive, info))
                while stream.read(1 << 20):
                    pass
                if stream.filled > archive.offset or stream.size == archive.offset:
                    raise tarfile.ReadError(f"no member starts at byte {archive.offset:,}")
        except tarfile.TarError as fault:
            raise TableError(f"The shard is damaged or cut off: {fault}.", remedy="Write the shard again.") from None

    def _content(self, archive: tarfile.TarFile, info: tarfile.TarInfo) -> bytes:
        if info.size > (most := self.source.limits.line_bytes):
            raise past_limit(f"`{shown(info.name)}` is larger than {most:,} bytes.", "line_bytes")
        if not info.isreg() or (stream := archive.extractfile(info)) is None:
            message = f"`{shown(info.name)}` is a link or a special file, so its sample is not whole."
            raise refusal(message, "Write the shard with `tar --dereference --hard-dereference`.")
        return stream.read()

    def _samples(self) -> Iterator[_Sample]:
        seen: set[str] = set()
        for key, group in groupby(self._members(), lambda member: member.key):
            sample = _Sample(list(group), {_KEY: key}, {})
            if key in seen or len({member.field for member in sample.members}) < len(sample.members):
                message = f"The members of the sample `{shown(key)}` are not together, or two samples have that name."
                raise TableError(message, remedy="Write the shard with `tar --sort=name`, and each name once.")
            seen.add(key)
            for member in sample.members:
                if member.is_json:
                    sample.texts[member.field] = text = b"".join(self._source_of(member).chunks())
                sample.fields[member.field] = self._parsed(text, member) if member.is_json else member.data
            yield sample

    def _source_of(self, member: _Member) -> Source:
        return replace(self.source, open=lambda: io.BytesIO(member.data))

    def _parsed(self, text: bytes, member: _Member) -> Any:
        if is_deeper(text, most := self.source.limits.json_depth):
            raise past_limit(f"`{shown(member.name)}` is nested more than {most} levels deep.", "json_depth")
        try:
            return DECODER.decode(decoded(text))
        except ValueError as fault:
            raise TableError(f"The member is not valid JSON: {fault}.", shown(member.name, 200)) from None

    def blocks(self, columns: Sequence[str] | None = None, span: Span = WHOLE) -> Iterator[Block]:
        samples, size = list[_Sample](), 0
        for sample in self._samples():
            samples.append(sample)
            if (size := size + sum(len(member.data) + 512 for member in sample.members)) >= self.source.block_bytes:
                yield _Samples(samples)
                samples, size = [], 0
        yield _Samples(samples)

    @cached_property
    def _fields(self) -> dict[str, _Field]:
        fields: defaultdict[str, _Field] = defaultdict(_Field)
        for member in self._members():
            fields[member.field].add(member)
        return fields

    @cached_property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return (_KEY, *self._fields)

    @cached_property
    def binary_columns(self) -> Sequence[str]:  # type: ignore[override]
        return [name for name, own in self._fields.items() if name and own.holds_files]

    def has(self, column: str) -> bool | None:
        return None

    def column_paths(self) -> list[str]:
        samples = list(islice(self._samples(), 10))
        documents = [sample.fields[name] for sample in samples for name in sample.texts]
        return list(dict.fromkeys([*dotted_names(documents), *(name for sample in samples for name in sample.fields)]))

    @contextmanager
    def piece_writer(self, piece: Path, removed: Sequence[str], span: Span = WHOLE) -> Iterator[Write]:
        if _KEY in (wanted := [name_key(column) for column in removed]):
            raise refusal("A sample's key is its members' name, and cannot be removed.", "Number the samples anew.")

        def write_block(block: Block, keep: bytes) -> None:
            for sample in compress(cast(_Samples, block).samples, keep):
                if not (members := [m for m in sample.members if name_key(m.field) not in wanted]):
                    raise TableError("The rules remove every member of a sample.", rule="policy.no_columns_left")
                for member in members:
                    info, data = tarfile.TarInfo(member.name), self._narrowed(member, sample, wanted)
                    info.size = len(data)
                    archive.addfile(info, io.BytesIO(data))
            archive.members.clear()  # type: ignore[attr-defined]

        with (
            piece.open("wb") as raw,
            compressing(raw, self.source.compression) as stream,
            tarfile.open(fileobj=stream, mode="w|", bufsize=1 << 16, encoding="utf-8") as archive,
        ):
            yield write_block

    def _narrowed(self, member: _Member, sample: _Sample, wanted: Sequence[str]) -> bytes:
        if not member.is_json or not wanted:
            return member.data
        inside = [*wanted, *filter(None, (below(member.field, name) for name in wanted))]
        with compressing(data := io.BytesIO(), self._source_of(member).compression) as stream:
            stream.write(encoded(without(decoded(sample.texts[member.field]), inside)))
        return data.getvalue()

    def assemble(self, pieces: Sequence[Path], target: Path, removed: Sequence[str]) -> None:
        join_files(pieces, target)
