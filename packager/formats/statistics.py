"""The tables of Stata, SPSS and SAS."""

from typing import Any

import numpy as np
import pyreadstat

from packager.formats.arrays import column_of, values_in
from packager.formats.pieces import Kind
from packager.formats.source import Output, Source, not_read
from packager.formats.text import decoded, field
from packager.tables.values import text_of

_BATCH_CELLS = 2_000_000
_FUNCTIONS = {"stata": "dta", "spss": "sav", "spss-portable": "por", "sas": "sas7bdat", "sas-transport": "xport"}


def read_statistics(source: Source) -> Output:
    read = getattr(pyreadstat, f"read_{_FUNCTIONS[source.reader]}")
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    if source.reader == "spss":
        options["user_missing"] = True  # or values that are declared missing would not be shown

    def load(**part: Any) -> Any:
        try:
            return read(source.window(), **options, **part)
        except (UnicodeDecodeError, pyreadstat.ReadstatError) as error:
            if isinstance(error, UnicodeDecodeError) or "encoding" in str(error) or "character set" in str(error):
                raise not_read("A table whose text is not in its stated encoding", "Save it again as UTF-8.") from None
            raise

    _, about = load(metadataonly=True)
    yield from field(source, "label", "\n".join([about.file_label or "", *about.notes]), "label and notes")
    names = [*about.column_names, *filter(None, about.column_labels)]
    yield from decoded(source, "\n".join(names), Kind.FIELD, "variables")
    for name, labels in about.value_labels.items():
        lines = (f"{text_of(value)} {label}" for value, label in labels.items())
        yield from decoded(source, "\n".join(lines), Kind.ROWS, f"value labels {name}")
    step, first = max(1, _BATCH_CELLS // max(1, len(about.column_names))), 0
    while True:
        columns, _ = load(row_offset=first, row_limit=step)
        count = max(map(len, columns.values()), default=0)
        source.budget.spend(count * len(columns))
        for name, values in columns.items():
            labels = about.variable_value_labels.get(name)
            cells = np.array([labels.get(value, value) for value in values] if labels else values, object)
            place = lambda at, name=name, first=first: f"row {first + at + 1}, column {name}"  # noqa: E731
            yield from values_in(source, column_of(name, cells, place), of_pictures=False)
        first += count
        if count < step:
            return
