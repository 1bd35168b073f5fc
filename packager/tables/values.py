"""When a value in a table and a value in a rule are the same."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Context, Decimal
from typing import Any

from packager.tables.columns import Labelled, Shifted, as_windows_1252, fold, leaves

# No leading zero: `007` is a code, and not the number 7.
_NUMBER = re.compile(r"[+-]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]{1,2})?")
_WHOLE_FLOAT = re.compile(r"([0-9]+)\.0+")
_NUMBERS = re.compile(r"[-+0-9.eE\s\[\]]+")
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+,[0-9]+")
_IN_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([,' \u2019])[0-9]{3}(?:\1[0-9]{3})*(?:\.[0-9]+)?")
_DOTTED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+")
_QUOTED = re.compile(r"""[=b]?"(.*)"|b?'(.*?)'?""", re.DOTALL)
_MOMENT = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[t ]([0-9:.]+)(z|\+00:?00)?")
_ITEM = re.compile(r"""b?"([^"]*)"|b?'([^']*)'|([^\s,'"][^,]*)""")
_SCALAR = r"""(?:b?'[^']*'|b?"[^"]*"|-?[0-9][0-9.]*|None)"""
_TUPLE_OR_SET = re.compile(rf"\((?:{_SCALAR},\s*)++{_SCALAR}?\)|\{{(?:{_SCALAR},\s*)*+{_SCALAR}\}}")
_CONSTRUCTOR = re.compile(
    rf"\b(?:np\.\w+|array|frozenset|tensor)\(({_SCALAR}|[\[{{][^()]*[\]}}])(?:,\s*dtype=[^()]*)?\)"
)
# UTF-8 that was opened as Windows-1252 and saved again, such as `cafÃ©`.
_MISREAD = re.compile("[Â-ï][^\\x00-\\x7f]")
_TRUTH = {"true": "1", "false": "0"}
_EXACT = Context(prec=200)
# What pandas, and so mlcroissant and `datasets`, load from a CSV file as missing.
NAN_WORDS = ("nan", "NaN", "-nan", "-NaN")
NA_WORDS = (
    "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "NULL", "null", "None",
    "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN",
)  # fmt: skip
_BLANK_CELLS = frozenset((*NAN_WORDS, *NA_WORDS))


def text_of(value: Any) -> str:
    """A scalar as a rule would spell it. Null and NaN are empty."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    if isinstance(value, Labelled):
        return value.name
    return text_of(value.value) if isinstance(value, Shifted) else str(value)


def texts_of(value: Any) -> tuple[str, ...]:
    """The scalars in a value that are not empty."""
    if type(value) is str:
        return (value,) if value else ()
    return tuple(filter(None, map(text_of, leaves(value))))


def value_key(text: str) -> str:
    """Equal for texts that differ in case, outer spaces, Unicode form, or the spelling of a number or a time."""
    key = fold(text)
    if key[:1] not in "0123456789+-." or key.isdigit():
        return _TRUTH.get(key, key)
    if grouped := _IN_THOUSANDS.fullmatch(key):
        key = key.replace(grouped[1], "")
    if len(key) < 100 and _NUMBER.fullmatch(key):
        return f"{_EXACT.plus(Decimal(key)).normalize(_EXACT):f}"
    if moment := _MOMENT.fullmatch(key):
        clock = moment[2].rstrip("0").rstrip(".") if "." in moment[2] else moment[2]
        return f"{moment[1]} {clock}" if clock.strip("0:") else moment[1]
    return key


def other_spellings(text: str, delimiter: str) -> list[str]:
    """What else a text may stand for: inside quotes that the parser left, in Windows-1252, with a decimal comma."""
    text = text.strip()
    found = [] if (western := as_windows_1252(text)) is text else [western]
    if text.startswith(("'", '"', '="', "b'", 'b"')) and (quoted := _QUOTED.fullmatch(western)):
        found.append(quoted[1] or quoted[2] or "")
    if whole := _WHOLE_FLOAT.fullmatch(text):
        found.append(whole[1])
    if text.startswith(("np.", "tensor(")) and (scalar := _CONSTRUCTOR.fullmatch(text)):
        found.append(scalar[1].strip("'\""))
    if _MISREAD.search(text):
        with suppress(UnicodeError):
            found.append(text.encode("cp1252").decode())
    if delimiter not in ("", ",") and _DECIMAL_COMMA.fullmatch(text):
        found.append(text.replace(",", "."))
    if _DOTTED_THOUSANDS.fullmatch(text) and (delimiter == ";" or text.count(".") > 1):
        found.append(text.replace(".", ""))
    return found


def is_blank(text: str, delimiter: str) -> bool:
    """Whether a text is how its writer says that there is no value."""
    text = text.strip()
    return text in ("nan", "NaN", '""') or (bool(delimiter) and text in _BLANK_CELLS)


def list_items(text: str) -> list[str] | None:
    """The items of a list, tuple or set that was saved as text, as pandas saves one in a CSV file."""
    text = text.strip()
    if "(" in text:
        text = _CONSTRUCTOR.sub(r"\1", _CONSTRUCTOR.sub(r"\1", text))
    if not ((text.startswith("[") and text.endswith("]")) or _TUPLE_OR_SET.fullmatch(text)):
        return None
    if _NUMBERS.fullmatch(text):  # NumPy prints no commas
        return re.findall(r"[^\s\[\]]+", text)
    return ["".join(item).strip("[] ") for item in _ITEM.findall(text[1:-1])]
