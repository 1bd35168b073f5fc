"""Follows what two texts share outwards from one common phrase, word by word.

A piece joins the others only if it lies right beside them, or if it resumes the withheld text where an interruption
left it. So the sentences of a shuffled text and the lines of a log add up, and chance phrases in other rows do not.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packager.detect.restricted.words import BREAK

BESIDE = 3
"""Words that may stand between two pieces in any order."""
INTERRUPTION = 40
"""Words that may interrupt the text, such as a log's prefix or a row's other fields."""
REACH = 150
"""How far apart two neighbouring pieces may lie in the withheld text."""


class Piece(NamedTuple):
    ours: int
    theirs: int
    size: int

    @property
    def ours_stop(self) -> int:
        return self.ours + self.size

    @property
    def theirs_stop(self) -> int:
        return self.theirs + self.size


class Alignment:
    def __init__(self, ours: Sequence[bytes], theirs: Sequence[bytes]) -> None:
        self.ours, self.theirs = ours, theirs
        self._used = bytearray(len(theirs))

    def around(self, ours: int, theirs: int, at_least: int) -> list[Piece]:
        """In the order of our text. Empty unless the two have `at_least` words in common right there."""
        if self.ours[ours : ours + at_least] != self.theirs[theirs : theirs + at_least]:
            return []
        pieces = [self._take(self._piece(ours, theirs))]
        for step in (1, -1):
            while piece := self._beside(pieces[-1], step) or self._resumed(pieces[-3:], step):
                pieces.append(self._take(piece))
            pieces.reverse()
        return pieces

    def _take(self, piece: Piece) -> Piece:
        self._used[piece.theirs : piece.theirs_stop] = b"\1" * piece.size
        return piece

    def _new(self, piece: Piece) -> int:
        return self._used.count(0, piece.theirs, piece.theirs_stop)

    def _piece(self, ours: int, theirs: int) -> Piece:
        """All the equal words on either side of an equal pair."""
        left, right, shift = self.ours, self.theirs, theirs - ours
        first, stop, lowest, highest = ours, ours + 1, max(0, -shift), min(len(left), len(right) - shift)
        while first > lowest and left[first - 1] == right[first - 1 + shift]:
            first -= 1
        while stop < highest and left[stop] == right[stop + shift]:
            stop += 1
        return Piece(first, first + shift, stop - first)

    def _beyond(self, piece: Piece, step: int, most: int) -> range:
        """Our words on one side of a piece, from the nearest to the end of its text at most."""
        if step > 0:
            first = piece.ours + piece.size
            words = self.ours[first : first + most + 1]
        else:
            first = piece.ours - 1
            words = self.ours[max(0, first - most) : first + 1][::-1]
        return range(first, first + step * (words.index(BREAK) if BREAK in words else len(words)), step)

    def _beside(self, last: Piece, step: int) -> Piece | None:
        following, left, right = _following(last, step), self.ours, self.theirs
        first = max(0, following - REACH)
        near = right[first : following + REACH]
        best, most = None, (0, 0)
        for ours in self._beyond(last, step, BESIDE):
            word, at = left[ours], -1
            for _ in range(near.count(word)):
                theirs = first + (at := near.index(word, at + 1))
                # One word alone counts only where the withheld text goes on with it.
                if not self._used[theirs] and (
                    theirs == following
                    or (ours and theirs and left[ours - 1] == right[theirs - 1])
                    or (theirs + 1 < len(right) and ours + 1 < len(left) and left[ours + 1] == right[theirs + 1])
                ):
                    piece = self._piece(ours, theirs)
                    if (worth := (self._new(piece), -abs(theirs - following))) > most:
                        best, most = piece, worth
        return best

    def _resumed(self, recent: Sequence[Piece], step: int) -> Piece | None:
        wanted = [at for piece in recent if self._is_free(at := _following(piece, step))]
        words = {self.theirs[at]: at for at in wanted}
        for ours in self._beyond(recent[-1], step, INTERRUPTION) if words else ():
            if (theirs := words.get(self.ours[ours])) is not None:
                piece = self._piece(ours, theirs)
                if piece.size >= 3 or not self._is_free(_following(piece, step)):
                    return piece
        return None

    def _is_free(self, theirs: int) -> bool:
        return 0 <= theirs < len(self._used) and not self._used[theirs]


def _following(piece: Piece, step: int) -> int:
    return piece.theirs + piece.size if step > 0 else piece.theirs - 1


def runs_of(pieces: Sequence[Piece]) -> Iterator[tuple[int, int]]:
    """The stretches of the withheld text that come in their own order, interrupted or not."""
    first, stop = pieces[0].theirs, pieces[0].theirs_stop
    for piece in pieces[1:]:
        if not first <= piece.theirs <= stop < piece.theirs_stop:
            yield first, stop
            first = piece.theirs
        stop = piece.theirs_stop
    yield first, stop
