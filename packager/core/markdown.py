"""Users' text in Markdown stays text: it makes no link, image, tag or heading."""

import re

_ACTIVE = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^[#>+=-]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")
_ADDRESS = re.compile(r"(https?://[\w./:%#?=&+~@-]+)")


def line(value: object) -> str:
    """On one line, for a heading, a list item or a table cell."""
    # A bare address must keep its spelling to work, and holds nothing that opens a tag or a link's text.
    parts = _ADDRESS.split(" ".join(str(value).split()))
    text = "".join(part if index % 2 else _ACTIVE.sub(r"\\\g<0>", part) for index, part in enumerate(parts))
    return _BLOCK_START.sub(r"\\\g<0>", text)


def paragraphs(value: object) -> str:
    return "\n\n".join(line(part) for part in re.split(r"\n\s*\n", str(value).strip()))


def sentence(value: object) -> str:
    text = line(value)
    return text if not text or text.endswith((".", "!", "?", "。")) else text + "."


def code(value: object) -> str:
    text = " ".join(str(value).splitlines())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{text}{padding}{fence}"
