"""Jupyter notebooks. Metadata stays only where a front end needs it to show or run the cells."""

import json
import re
from typing import Any

from packager.sanitize.data_uris import repair_base64, repair_data_uris
from packager.sanitize.job import Job, Stream, Unrepairable, whole

_NOTEBOOK_KEYS = {"kernelspec", "language_info", "widgets", "jupytext", "celltoolbar", "rise", "accelerator"}
_CELL_KEYS = {
    "tags", "name", "id", "collapsed", "scrolled", "jupyter", "slideshow", "editable", "deletable", "format",
    "raw_mimetype", "cellView", "vscode", "nbgrader", "nbsphinx", "mystnb", "hide_input", "lines_to_next_cell",
}  # fmt: skip
_STOCK_KERNEL = re.compile(r"python[23]?|ir|julia-[\d.]+|bash|octave|xpython")
_STOCK_LABEL = re.compile(r"(Python|R|Julia|Bash|Octave)( [\d.]+)?( \(ipykernel\))?")
_KERNEL_OF_LANGUAGE = {"python": ("python3", "Python 3"), "r": ("ir", "R")}


def repair_notebook(source: Stream, target: Stream, job: Job) -> None:
    text = whole(source).decode("utf-8-sig")
    notebook = parsed_notebook(text)
    if "nbformat" not in notebook:
        raise Unrepairable
    metadata = notebook.get("metadata", {})
    if _keep_only(metadata, _NOTEBOOK_KEYS) | _make_kernel_stock(metadata):
        job.note("removed notebook metadata")
    sheets = notebook.get("worksheets", [notebook])  # format 3 has worksheets
    cells = [cell for sheet in sheets for cell in sheet["cells"]]
    if sum(_keep_only(cell.get("metadata", {}), _CELL_KEYS) for cell in cells):
        job.note("removed cell metadata")
    for number, cell in enumerate(cells, 1):
        for position, output in enumerate(cell.get("outputs", ()), 1):
            _repair_bundle(output.get("data", {}), f"cell {number} output {position}", job)
        for name, bundle in (cell.get("attachments") or {}).items():
            _repair_bundle(bundle, f"cell {number} {name}", job)
    if job.repairs:
        target.write(written_like(text, notebook))


def parsed_notebook(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_without_repeats)


def written_like(text: str, notebook: Any) -> bytes:
    indent = re.match(r"\s*\{\r?\n([ \t]*)", text)
    written = json.dumps(notebook, indent=indent[1] if indent else None, ensure_ascii=text.isascii())
    return written.encode(errors="backslashreplace") + b"\n"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing an object back would lose the first value of a repeated key."""
    if len(entries := dict(pairs)) != len(pairs):
        raise Unrepairable
    return entries


def _keep_only(metadata: dict[str, Any], keys: set[str]) -> bool:
    doomed = metadata.keys() - keys
    for key in doomed:
        del metadata[key]
    return bool(doomed)


def _make_kernel_stock(metadata: dict[str, Any]) -> bool:
    """A kernel is often named after its owner's environment, which no reviewer has."""
    if not (kernel := metadata.get("kernelspec")):
        return False
    language = str(kernel.get("language") or metadata.get("language_info", {}).get("name") or "python").lower()
    name, label = _KERNEL_OF_LANGUAGE.get(language, (language, language.capitalize()))
    stock = {key: value for key, value in kernel.items() if key in ("name", "display_name", "language")}
    if not _STOCK_KERNEL.fullmatch(str(kernel.get("name"))):
        stock["name"] = name
    if not _STOCK_LABEL.fullmatch(str(kernel.get("display_name"))):
        stock["display_name"] = label
    metadata["kernelspec"] = stock
    return bool(stock != kernel)


def _repair_bundle(bundle: dict[str, Any], place: str, job: Job) -> None:
    for mime, value in bundle.items():
        if not (mime.startswith("image/") or mime in ("application/pdf", "text/html")):
            continue
        text, name = "".join(value), f"{place}.{re.split('[/+]', mime)[1]}"
        if mime == "text/html":
            repaired = repair_data_uris(text, job)
        elif text.lstrip().startswith("<"):
            repaired = job.embedded(name, text.encode()).decode()
        else:
            repaired = repair_base64(text, name, job)
        if repaired != text:
            bundle[mime] = repaired.splitlines(keepends=True) if isinstance(value, list) else repaired
