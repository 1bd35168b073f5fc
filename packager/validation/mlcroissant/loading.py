"""One record set's load, in a form that can be sent to a worker."""

from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice

from packager.validation.mlcroissant.loader import Loader, VettedFiles, reason, unwrapped


@dataclass(frozen=True)
class Load:
    name: str
    position: int
    supply: VettedFiles
    key: tuple[str, ...] = ()
    """The ids of the key's fields, where our own reader cannot check it."""
    cells: int = 0
    most: int | None = None
    """How many records to take; all by default."""


@dataclass(frozen=True)
class Outcome:
    rows: int = 0
    failure: str = ""
    lacks_library: bool = False
    repeated_key: int = 0
    """The first record whose key an earlier one has."""


@dataclass(frozen=True)
class LoadAlone:
    loader: Loader

    def __call__(self, load: Load) -> Outcome:
        try:
            return run(self.loader, load)
        finally:
            self.loader.forget()


def run(loader: Loader, load: Load) -> Outcome:
    rows = repeated = 0
    keys: set[bytes] = set()
    try:
        with loader.records(load.name, load.position, load.supply) as records:
            for rows, record in enumerate(islice(records, load.most), 1):
                if load.key and not repeated and all(name in record for name in load.key):
                    values = repr([record[name] for name in load.key])
                    keys.add(blake2b(values.encode(errors="replace"), digest_size=8).digest())
                    repeated = rows if len(keys) < rows else 0
    except Exception as error:  # Bad input raises nearly anything.
        cause = unwrapped(error)
        return Outcome(rows, reason(error), isinstance(cause, ImportError) or "Missing dependency" in str(cause))
    return Outcome(rows, repeated_key=repeated)
