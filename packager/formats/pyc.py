"""Compiled Python. It is walked byte by byte, and nothing in it is loaded or run."""

from collections.abc import Iterator

from packager.formats.pieces import Kind
from packager.formats.source import Output, Source
from packager.formats.text import joined

# marshal's type codes. A code object is a fixed sequence of numbers (4) and objects (0), by Python version.
_FIXED = {**dict.fromkeys(b"0NFTS.", 0), **dict.fromkeys(b"ir", 4), **dict.fromkeys(b"Ig", 8), ord("y"): 16}
_CODE_LAYOUTS = ((3450, (4,) * 5), (3410, (4,) * 6), (0, (4,) * 5))


def read_pyc(source: Source) -> Output:
    yield from joined(source, _marshalled(source), Kind.PROSE, "string at byte {}".format)


def _marshalled(source: Source) -> Iterator[tuple[int, bytes]]:
    """The strings of a module from any Python 3. `marshal` reads only its own version, and trusts its input."""
    data = source.exactly(0, source.size)
    magic = int.from_bytes(data[:2], "little")
    numbers = next(layout for least, layout in _CODE_LAYOUTS if magic >= least)
    code = (*numbers, *(0,) * 8, 4, *(0,) * (2 if magic >= 3450 else 1))
    position, pending = 16 if magic >= 3392 else 12, [0]

    def take(count: int) -> bytes:
        nonlocal position
        source.require(position := position + count)
        return data[position - count : position]

    while pending:
        if skipped := pending.pop():
            take(skipped)
            continue
        kind = take(1)[0] & 0x7F
        if kind in _FIXED:
            take(_FIXED[kind])
        elif kind in b"zZaAuts":
            value = take(int.from_bytes(take(1 if kind in b"zZ" else 4), "little"))
            if kind != ord("s") or not value.translate(None, bytes(range(32, 127))):
                yield position - len(value), value
        elif kind == ord("l"):
            take(2 * abs(int.from_bytes(take(4), "little", signed=True)))
        elif kind in b"c:":
            pending += code[::-1] if kind == ord("c") else (0, 0, 0)
        elif kind in b")([<>":
            count = int.from_bytes(take(1 if kind == ord(")") else 4), "little")
            source.require(position + count)
            source.require(position + len(pending))
            pending += [0] * count
        else:
            raise ValueError(f"byte {position - 1} is no type code")
