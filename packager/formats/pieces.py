"""What readers give and detectors take. Readers know no rule, and detectors know no format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from packager.core.limits import Limits

if TYPE_CHECKING:
    from PIL.Image import Image

BLOCK_BYTES = 1 << 20
MARGIN_BYTES = 1 << 13
"""Context on either side of a block, longer than any spelling of a term or any 40 words."""


class Kind(Enum):
    NAME = auto()
    """The name of a file, folder or member, or a link's target."""
    FIELD = auto()
    """One metadata value."""
    PROSE = auto()
    """Documents, code, markup, logs and settings."""
    ROWS = auto()
    """Dataset rows, cells and vocabularies, where other people's names are ordinary."""
    BYTES = auto()
    """Binary content that no reader decoded."""


class Role(Enum):
    """What a metadata field means in its format."""

    NONE = auto()
    AUTHOR = auto()
    """A person or account that made, owns or edited the file."""
    ORGANIZATION = auto()
    """The institution, company, department or machine that it came from."""
    PATIENT = auto()
    """A patient's name, birth date or accession number."""
    POSITION = auto()
    """Where on earth it was made."""


@dataclass(slots=True)
class Text:
    """Bytes to search. What a reader decoded is UTF-8; what it passes on as stored may be in any charset."""

    data: bytes
    kind: Kind
    location: str = ""
    locate: Callable[[int], str] | None = None
    """Gives the exact place of an offset into `data`. It works after the reader has moved on."""
    field: str = ""
    """The metadata key, tag or column, as the format spells it."""
    role: Role = Role.NONE
    lead: int = 0
    trail: int = 0
    """`lead` and `trail` bytes are context from the neighbouring blocks: a hit that starts there is theirs."""
    boilerplate: bool = False
    """Written by the format or its software, not by a person, so that unrelated files share it."""
    path: str = ""
    """Set by the dispatcher, on every kind of piece."""
    markup: bool = False
    """The text that it shows comes once more, without the tags."""

    @property
    def is_raw(self) -> bool:
        """Such text often holds once more what a reader took out of it."""
        return self.markup or self.boilerplate or self.kind is Kind.BYTES

    def place(self, offset: int) -> str:
        return self.locate(offset) if self.locate else self.location


@dataclass(slots=True)
class Cells:
    """Consecutive values of a column that `ReadOptions.columns` asked for. They also come as `Text`."""

    column: str
    """As it is written in `ReadOptions.columns`."""
    values: Sequence[str]
    locate: Callable[[int], str]
    """Gives the place of the value with this index."""
    path: str = ""
    name: str = ""
    """The column's own name in the file."""
    table: str = ""
    """Tells apart the tables of one file."""
    rows: Sequence[int] | None = None
    """The row of each value. None if every row has one, in order."""


@dataclass(slots=True)
class Picture:
    load: Callable[[], "Image"]
    """Decodes the pixels, at their full depth. Call it before asking for the next piece."""
    location: str = ""
    path: str = ""
    boilerplate: bool = False


@dataclass(slots=True)
class Unread:
    """Content that could not be inspected."""

    rule: str
    """A `coverage.` rule."""
    message: str
    location: str = ""
    path: str = ""


@dataclass(slots=True)
class File:
    """Closes the pieces of a file or of a container's member."""

    reader: str
    size: int
    sha256: str
    boilerplate: bool = False
    """A member that the format supplies, such as an Office theme."""
    path: str = ""
    inner: bool = False
    """Content with no name of its own, such as what a gzip file or a cell holds. It shares its holder's path."""
    location: str = ""
    """Where inner content lies in its holder."""


Piece = Text | Cells | Picture | Unread | File


@dataclass(frozen=True)
class ReadOptions:
    limits: Limits = field(default_factory=Limits)
    columns: frozenset[str] = frozenset()
    """Column names, case-folded and dotted where nested, whose values are wanted as `Cells`.

    `formats.cells` has requests for columns that cannot be named.
    """
    ocr: bool = False
    digests: bool = True
    """Whether `File.sha256` is filled in."""
    encodings: tuple[tuple[str, str], ...] = ()
    """Path patterns, each with the encoding that the policy declares for its tables."""
