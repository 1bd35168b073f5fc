"""Pickles. They are walked byte by byte, and nothing in them is loaded or run."""

import io
import math
import pickletools
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from typing import IO, TYPE_CHECKING

from packager.formats.binary import is_file, read_unknown, trailing
from packager.formats.cells import ID_LIKE
from packager.formats.pieces import BLOCK_BYTES, Kind, Unread
from packager.formats.signatures import mostly_text
from packager.formats.source import HEAD_BYTES, WHOLE_BYTES, Nested, Output, Source
from packager.formats.text import as_boilerplate, joined, printable_runs, utf8

if TYPE_CHECKING:
    from packager.formats.pickled_arrays import ArrayFinder, Found
    from packager.formats.tensors import Storage

_OPCODES = {opcode.code.encode("latin-1"): opcode for opcode in pickletools.opcodes}
_LENGTH_BYTES = {
    pickletools.TAKEN_FROM_ARGUMENT1: 1,
    pickletools.TAKEN_FROM_ARGUMENT4: 4,
    pickletools.TAKEN_FROM_ARGUMENT4U: 4,
    pickletools.TAKEN_FROM_ARGUMENT8U: 8,
}
_BOOKKEEPING = {"MEMOIZE", "BINPUT", "LONG_BINPUT", "PUT", "FRAME"}
_STORES = {"BINPUT", "LONG_BINPUT", "PUT"}
_FETCHES = {"BINGET", "LONG_BINGET", "GET"}
_INTEGERS = {"BININT", "LONG1"}
_PATH_ROOT = re.compile(rb"/|[A-Za-z]:\\|\\\\.+\\")
_SMALLEST_ID = 100_000
_SETTINGS_BYTES = 1 << 16
"""A larger pickle is taken to hold rows, and a smaller one settings."""
_MOST_REMEMBERED = 1 << 20
_CONVINCING_STEPS = 8
_SENTENCE_SPACES = 3
_ARRAY_LIBRARIES = (b"numpy", b"pyarrow", b"torch")
_OLDER_TORCH = b"\x80\x02\x8a\x0a"
_OLDER_TORCH_PICKLES = 5
_STRING_PLACE = "string at byte {}".format

_Step = tuple[str, int, int, bytes | None]
"""An opcode's name, where its argument starts and ends, and the argument unless it is long."""


def _steps(stream: IO[bytes], size: int) -> Iterator[_Step]:
    """One pickle, up to its STOP."""
    name = ""
    while name != "STOP":
        code = stream.read(1)
        if not code:
            raise EOFError("it is cut short")
        if code not in _OPCODES:
            raise ValueError(f"byte {stream.tell() - 1} is no opcode")
        name, argument = _OPCODES[code].name, _OPCODES[code].arg
        if argument and argument.n == pickletools.UP_TO_NEWLINE:
            start = stream.tell()
            line = b"".join(stream.readline(BLOCK_BYTES * 64) for _ in range(1 + (name in ("GLOBAL", "INST"))))
            if name not in ("UNICODE", "STRING") and not re.fullmatch(rb"[\w.<>+\-\r\n\x80-\xff]*", line):
                raise ValueError(f"the argument at byte {start} is not valid")
            yield name, start, stream.tell(), line.rstrip(b"\n")
            continue
        length = argument.n if argument else 0
        if length < 0:
            length = int.from_bytes(stream.read(_LENGTH_BYTES[length]), "little")
        start = stream.tell()
        if start + length > size:
            raise EOFError("it is cut short")
        if length > BLOCK_BYTES:
            stream.seek(length, io.SEEK_CUR)
        yield name, start, start + length, stream.read(length) if length <= BLOCK_BYTES else None


def looks_pickled(head: bytes) -> bool:
    """Two bytes of magic occur by chance, so the opcodes after them must make sense too."""
    if re.match(rb"\x80[\x04\x05]\x95....\0{4}|\x80[\x02-\x05][BXT]..[\0-\x0f]\0", head, re.S):
        return True
    steps = 0
    try:
        for name, _, end, _ in _steps(io.BytesIO(head), len(head)):
            steps += 1
            if name == "STOP":
                return steps >= _CONVINCING_STEPS or end == len(head) or head[end] == 0x80
    except EOFError:
        return steps >= _CONVINCING_STEPS or (steps >= 4 and len(head) < HEAD_BYTES) or b"q\0" in head[:80]
    except ValueError:
        return steps >= 2 * _CONVINCING_STEPS
    return False


class _Walk:
    """Collects a pickle's strings, and notes where its binary values lie."""

    def __init__(self, source: Source) -> None:
        self.source, self.stream = source, source.window()
        self.files: list[Nested] = []
        self.sentences: list[tuple[int, bytes]] = []
        self.memo: dict[int, bytes] = {}
        self.stored = 0
        self.has_raw_arrays = False
        self.has_arrays = _mentions(source, _ARRAY_LIBRARIES)
        self.arrays: list[tuple[Found, int, int]] = []
        """Each with where its bytes start and end."""
        self.storages: dict[bytes, Storage] = {}

    def strings(self) -> Iterator[tuple[int, bytes]]:
        path: list[bytes] = []
        last: bytes | None = None
        finder = _array_finder(self.source) if self.has_arrays else None
        for name, start, end, data in _steps(self.stream, self.source.size):
            for found in finder.step(name, start, end, data) if finder else ():
                yield from self._value(start, found) if isinstance(found, bytes) else self._array(found)
            if name in _BOOKKEEPING:
                self._remember(name, data or b"", last)
                continue
            if name in _FETCHES:
                last = self.memo.get(_index(name, data or b""))
            elif last := self._string(name, start, end, data):
                self.has_raw_arrays |= b"joblib.numpy_pickle" in last
                yield from self._value(start, last)
            # A Path is stored as its parts, so `/home/name` never appears whole.
            if last is not None and (path or _PATH_ROOT.fullmatch(last)) and len(path) < 64:
                path.append(last)
            elif path:
                yield start, path[0] + (b"/" if path[0] == b"/" else b"\\").join(path[1:])
                path = []
        if finder:
            self._note_storages(finder)

    def _note_storages(self, finder: "ArrayFinder") -> None:
        from packager.formats.tensors import read_lone_storage

        self.storages |= finder.storages
        for storage, (start, end, _, is_unicode) in finder.lone_storages:
            content = self._latin1(start, end) if is_unicode else self.source.chunks(start, end)
            self.files.append(Nested(content, location=f"bytes at {start}", read=partial(read_lone_storage, storage)))

    def _value(self, start: int, text: bytes) -> Iterator[tuple[int, bytes]]:
        if text.count(b" ") >= _SENTENCE_SPACES:
            self.sentences.append((start, text))
            yield start, b" " * len(text)  # fills the batch, after which the sentences are drained
        else:
            yield start, text

    def _array(self, found: "Found") -> Iterator[tuple[int, bytes]]:
        if found.stored:
            self.arrays.append((found, found.stored.start, found.stored.end))
        elif found.dtype.hasobject:
            # joblib writes a pickle of its own here, and for any other array the bare bytes.
            outer, self.memo, self.stored = (self.memo, self.stored), {}, 0
            yield from self.strings()
            self.memo, self.stored = outer
        else:
            padding = int.from_bytes(self.stream.read(1)) if found.is_padded else 0
            start = self.stream.tell() + padding
            self.source.require(end := start + math.prod(found.shape) * found.dtype.itemsize)
            self.arrays.append((found, start, self.stream.seek(end)))

    def drain(self) -> Output:
        sentences, files, self.sentences, self.files = self.sentences, self.files, [], []
        yield from joined(self.source, sentences, _kind(self.source), _STRING_PLACE)
        yield from files
        arrays, self.arrays = self.arrays, []
        for found, start, end in arrays:
            if found.stored and not _says_more(found):
                continue
            if found.stored and found.stored.is_unicode:
                yield Nested(self._latin1(start, end), read=partial(_read_decoded_array, found, start))
            else:
                yield from _read_array(self.source, found, start, end, start)

    def _remember(self, name: str, data: bytes, last: bytes | None) -> None:
        if name != "FRAME":
            if last and len(last) < 256 and len(self.memo) < _MOST_REMEMBERED:
                self.memo[_index(name, data) if name in _STORES else self.stored] = last
            self.stored += 1

    def _string(self, name: str, start: int, end: int, data: bytes | None) -> bytes | None:
        if name in _INTEGERS and data:
            number = int.from_bytes(data[:32], "little", signed=True)
            return b"%d" % number if number >= _SMALLEST_ID else None
        if name == "UNICODE" and data:
            text = data.decode("raw-unicode-escape", "replace")
            if not is_file(stored := text.encode("latin-1", "replace")):
                return utf8(text)
            self.files.append(Nested(stored, location=f"bytes at {start}"))
            return None
        if name in ("GLOBAL", "INST", "STRING", "INT", "LONG", "PERSID"):
            return data
        if not any(word in name for word in ("UNICODE", "STRING", "BYTE")):
            return None
        head = self.source.at(start, HEAD_BYTES) if data is None else data[:HEAD_BYTES]
        if data is not None and (len(data) < 16 or (mostly_text(head) and not head.startswith(b"%PDF"))):
            return data
        # Before protocol 3, bytes are written as the Latin-1 string that they spell.
        if "UNICODE" in name and not mostly_text(head):
            self.files.append(Nested(self._latin1(start, end), location=f"bytes at {start}"))
        elif "UNICODE" in name or is_file(head) or b"\x89PNG" in head:
            self.files.append(Nested(self.source.chunks(start, end), location=f"bytes at {start}"))
        return None

    def _latin1(self, start: int, end: int) -> Iterator[bytes]:
        text = io.TextIOWrapper(self.source.window(start, end), "utf-8", "replace", newline="")
        while chunk := text.read(BLOCK_BYTES):
            yield chunk.encode("latin-1", "replace")


def _mentions(source: Source, names: tuple[bytes, ...]) -> bool:
    return any(next(source.find_all(name), None) is not None for name in names)


def _array_finder(source: Source) -> "ArrayFinder":
    from packager.formats.pickled_arrays import ArrayFinder

    return ArrayFinder(source)


def _says_more(found: "Found") -> bool:
    """Whether an array may hold what its bytes, which are searched in any case, do not show."""
    from packager.formats.pixels import FEWEST_PIXELS

    kind, size = found.dtype.kind, found.dtype.itemsize
    is_wide = (kind in "ui" and size >= 4) or (kind == "f" and size == 8)
    return kind in "US" or is_wide or (kind in "uif" and math.prod(found.shape) >= FEWEST_PIXELS)


def _read_array(source: Source, found: "Found", start: int, end: int, place: int) -> Output:
    from packager.formats.arrays import laid_out, read_array

    if size := found.dtype.itemsize:
        shape = ((end - start) // size,) if found.shape == (-1,) else found.shape
        name = f"array at byte {place}"
        yield from read_array(source, laid_out(source, name, found.dtype, shape, start, is_fortran=found.is_fortran))


def _read_decoded_array(found: "Found", place: int, source: Source) -> Output:
    yield from _read_array(source, found, 0, source.size, place)
    source.cover()


def torch_storages(source: Source) -> dict[str, "Storage"]:
    """For the pickle of a PyTorch zip file: what each of the bare members in its folder holds."""
    if not _mentions(source, (b"Storage",)):
        return {}
    finder = _array_finder(source)
    with suppress(ValueError, EOFError):  # the member's own reading reports it
        for step in _steps(source.window(), source.size):
            deque(finder.step(*step), maxlen=0)
    return {key.decode("ascii", "replace"): storage for key, storage in finder.storages.items()}


def _index(name: str, data: bytes) -> int:
    return int(data) if name in ("PUT", "GET") else int.from_bytes(data, "little")


def read_pickle(source: Source) -> Output:
    yield from _read_strings(source)
    if source.options.columns and source.size <= WHOLE_BYTES:
        from packager.formats.pickled_tables import pickled_cells

        yield from pickled_cells(source)
    elif ID_LIKE in source.options.columns:
        message = f"The columns and lists of a pickle over {WHOLE_BYTES // 10**6} MB are not read"
        yield Unread("coverage.limit", f"{message}, so withheld rows and plain identifiers would go unseen in it.")


def _read_strings(source: Source) -> Output:
    walk, is_torch = _Walk(source), source.head.startswith(_OLDER_TORCH)
    for number in count(1):
        start = walk.stream.tell()
        try:
            # Single words are mostly the names of classes and attributes, which unrelated pickles share.
            for item in as_boilerplate(joined(source, walk.strings(), _kind(source), _STRING_PLACE)):
                yield item
                yield from walk.drain()
        except (ValueError, EOFError):
            yield from walk.drain()
            if not walk.has_raw_arrays:
                raise
            # joblib writes each array's bytes between the opcodes, and this one's type did not tell how many.
            runs = ((start, printable_runs(chunk)) for chunk in source.chunks(start))
            yield from joined(source, runs, Kind.BYTES, lambda _: "strings")
            yield from read_unknown(source)
            return
        yield from walk.drain()
        # Older PyTorch files are several pickles, and then the tensors.
        following = source.at(walk.stream.tell(), HEAD_BYTES)
        goes_on = number < _OLDER_TORCH_PICKLES if is_torch else looks_pickled(following)
        if not (following.startswith(b"\x80") and goes_on):
            break
    if is_torch and walk.storages:
        from packager.formats.tensors import read_trailing_storages

        yield from read_trailing_storages(source, walk.storages, walk.stream.tell())
    else:
        yield from trailing(source, walk.stream.tell())


def _kind(source: Source) -> Kind:
    is_checkpoint = source.name.endswith("data.pkl") or source.head.startswith(_OLDER_TORCH)
    return Kind.PROSE if source.size <= _SETTINGS_BYTES or is_checkpoint else Kind.ROWS
