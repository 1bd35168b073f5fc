"""Reads bytes as a file, and picks from what comes back."""

import io

from packager.core.limits import Limits
from packager.formats import read
from packager.formats.pieces import Cells, Picture, ReadOptions, Text, Unread

NAME = "Oriel Vantérpool"  # invented


def pieces(name, data, *, columns=(), ocr=False, **limits):
    """All pieces, with each picture loaded while it can be."""
    found = []
    for piece in read(io.BytesIO(data), name, ReadOptions(Limits(**limits), frozenset(columns), ocr)):
        if isinstance(piece, Picture):
            piece.load()
        found.append(piece)
    return found


def of_type(found, kind):
    return [piece for piece in found if isinstance(piece, kind)]


def hits(found, text=NAME):
    """Each text that holds `text` in the part that it owns, with the offset."""
    needle = text.encode()
    located = ((piece, piece.data.find(needle, piece.lead)) for piece in of_type(found, Text))
    return [(piece, offset) for piece, offset in located if 0 <= offset < len(piece.data) - piece.trail]


def places(found, text=NAME):
    return [(piece.path, piece.place(offset)) for piece, offset in hits(found, text)]


def roles(found, text=NAME):
    return {piece.role for piece, _ in hits(found, text)}


def rules(found):
    return {piece.rule for piece in of_type(found, Unread)}


def cells(found):
    return [value for piece in of_type(found, Cells) for value in piece.values]
