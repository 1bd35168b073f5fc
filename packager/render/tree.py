"""A plan for a terminal: a tree with sizes, row counts and deciding rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from typer import style

from packager.core.wording import counted, sized
from packager.render.common import printable, row_account
from packager.stage.summary import FileDetails

_COLOURS = {"ship": "green", "filter": "cyan", "withhold": "red", "exclude": None}
_TOTALS = {"ship": "ship as they are", "filter": "ship filtered", "withhold": "are withheld", "exclude": "are excluded"}
_ALIKE_SHOWN = 12

_Line = tuple[str, Sequence[FileDetails]]


def as_tree(files: Sequence[FileDetails], *, fold: bool) -> Iterator[str]:
    """With `fold`, a long run of files that one rule decides takes one line."""
    lines = list(_lines(files, 0, fold))
    width = min(60, max((len(label) for label, _ in lines), default=0))
    for label, alike in lines:
        if not alike:
            yield label
            continue
        first = alike[0]
        action = style(f"{first['action']:<8}", fg=_COLOURS[first["action"]], dim=first["action"] == "exclude")
        size = "" if first["path"].endswith("/") else sized(sum(entry["size"] for entry in alike))
        rows = f"{row_account(first)}; " if len(alike) == 1 and "rows" in first else ""
        yield f"{label:<{width}}  {action} {size:>9}  {rows}{style(printable(first['rule']), dim=True)}"
    yield ""
    for action, phrase in _TOTALS.items():
        if some := [entry for entry in files if entry["action"] == action and not entry["path"].endswith("/")]:
            yield f"Files that {phrase}: {len(some):,} ({sized(sum(entry['size'] for entry in some))})"


def as_reasons(files: Sequence[FileDetails]) -> Iterator[str]:
    for entry in files:
        place = f" ({entry['rule_file']}, line {entry['rule_line']})" if entry["rule_file"] else ""
        rows = f" {row_account(entry)}." if "rows" in entry else ""
        yield printable(f"{entry['path']}: {entry['action']}, by {entry['rule']}{place}.{rows}")


def _lines(files: Sequence[FileDetails], depth: int, fold: bool) -> Iterator[_Line]:
    indent = "  " * depth
    folders: defaultdict[str, list[FileDetails]] = defaultdict(list)
    by_rule: defaultdict[tuple[str, str], list[FileDetails]] = defaultdict(list)
    for entry in files:
        parts = entry["path"].rstrip("/").split("/")
        (folders[parts[depth]] if len(parts) > depth + 1 else by_rule[entry["action"], entry["rule"]]).append(entry)
    singles = []
    for (action, _), alike in by_rule.items():
        if fold and len(alike) > _ALIKE_SHOWN and action != "filter":
            yield f"{indent}({counted(len(alike), 'file')})", alike
        else:
            singles += alike
    for entry in sorted(singles, key=lambda entry: entry["path"]):
        yield indent + printable(entry["path"].split("/", depth)[-1]), [entry]
    for name, inside in folders.items():
        decisions = {(entry["action"], entry["rule"]) for entry in inside}
        most = _ALIKE_SHOWN * (4 if inside[0]["action"] in ("ship", "filter") else 1)
        if fold and len(decisions) == 1 and len(inside) > most:
            yield f"{indent}{printable(name)}/ ({counted(len(inside), 'file')})", inside
        else:
            yield f"{indent}{printable(name)}/", ()
            yield from _lines(inside, depth + 1, fold)
