"""The claims of contract.yaml: numbers and rankings in shipped documents, and what each must agree with."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import field

from packager.core.records import Line, Record, Slug, about
from packager.findings import Finding
from packager.registry.places import Key, Places


class Value(Record, frozen=True):
    """A computed result (`evaluation`), a count of a split (`split`), or a cell of a shipped table (`table`)."""

    evaluation: Annotated[str, about("The evaluation whose result is meant.")] = ""
    metric: Annotated[str, about("Its metric. Default: the evaluation's primary one.")] = ""
    system: Annotated[str, about("The system whose result is meant.")] = ""
    minus: Annotated[str, about("Another system, for the paired difference.")] = ""
    statistic: Annotated[
        Literal["estimate", "low", "high", "normal_low", "normal_high", "rank", "best_rank", "worst_rank", "groups"],
        about("The estimate, an end of an interval, a rank, or a split's number of groups."),
    ] = "estimate"
    split: Annotated[str, about("The split whose rows are counted.")] = ""
    source: Annotated[str, about("Count only its rows from this source.")] = ""
    table: Annotated[str, about("The path of a shipped CSV, TSV, JSON or JSONL table.")] = ""
    row: Annotated[dict[str, str], about("The values that pick its row, by column.")] = field(default_factory=dict)
    column: Annotated[str, about("The column of the cell.")] = ""
    aggregate: Annotated[
        Literal["one", "sum", "mean", "min", "max", "count"], about("What to make of several matching rows.")
    ] = "one"
    scale: Annotated[float, about("What the value is multiplied by in print, such as 100 for a percentage.")] = 1.0


class Ranking(Record, frozen=True):
    evaluation: Annotated[str, about("The evaluation whose systems are ranked, best first.")] = ""
    metric: Annotated[str, about("Its metric. Default: the evaluation's primary one.")] = ""
    table: Annotated[str, about("Or the path of a shipped table whose rows are ranked, highest first.")] = ""
    row: Annotated[dict[str, str], about("Rank only rows with these values.")] = field(default_factory=dict)
    column: Annotated[str, about("The table's column of numbers.")] = ""
    label: Annotated[str, about("The table's column of names.")] = ""
    reverse: Annotated[bool, about("The quote starts from the other end.")] = False
    among: Annotated[tuple[Line, ...], about("Rank only these, as in `A beats B`. Default: all.")] = ()
    names: Annotated[dict[str, str], about("How the document spells a name, if otherwise.")] = field(
        default_factory=dict
    )


class Claim(Record, frozen=True):
    id: Annotated[Slug, about("The claim's name, for the reviewer's command.")]
    document: Annotated[Line, about("The path of the shipped text file or table that makes the claim.")]
    quote: Annotated[str, about("Its words, with `{}` in place of each number or name.")] = ""
    values: Annotated[tuple[Value, ...], about("What each `{}` of the quote must agree with.")] = ()
    ranking: Annotated[Ranking | None, about("Or: the `{}` of the quote are the first places, in order.")] = None
    columns: Annotated[
        dict[str, Value],
        about("Or: what each cell of these columns must agree with. `{name}` stands for the row's cell in `name`."),
    ] = field(default_factory=dict)


def is_bundle_path(path: str) -> bool:
    return not ({"", ".", ".."} & set(path.split("/")) or {"\\", ":"} & set(path))


def claim_faults(claim: Claim, places: Places, key: Key) -> Iterator[Finding]:
    problems = [("document", _path_problem(claim.document)), ("quote", _form_problem(claim))]
    problems += [("values", _value_problem(value)) for value in claim.values]
    problems += [("columns", _value_problem(value)) for value in claim.columns.values()]
    if claim.ranking:
        problems.append(("ranking", _ranking_problem(claim.ranking)))
    for name, problem in problems:
        if problem:
            remedy = "Mend the claim; docs/how-to/benchmarks-for-review.md shows each form."
            yield places.fault("registry.value", (*key, name), problem, remedy=remedy)


def _path_problem(path: str) -> str:
    return "" if is_bundle_path(path) else f"`{path}` is no path inside the bundle, such as `docs/results.md`."


def _form_problem(claim: Claim) -> str:
    blanks = claim.quote.count("{}")
    if sum(map(bool, (claim.values, claim.ranking, claim.columns))) != 1:
        return "A claim has exactly one of `values`, `ranking` and `columns`."
    if claim.columns:
        return "A claim on `columns` takes no `quote`." if claim.quote else ""
    if not blanks or not claim.quote.replace("{}", "").strip():
        return "The quote needs some of the document's words, and `{}` in place of each number or name."
    if claim.values and blanks != len(claim.values):
        return f"The quote has {blanks} of `{{}}`, and there are {len(claim.values)} values."
    return ""


def _value_problem(value: Value) -> str:
    forms = {
        "evaluation": (value.metric, value.system, value.minus, value.statistic not in ("estimate", "groups")),
        "split": (value.source, value.statistic == "groups"),
        "table": (value.row, value.column, value.aggregate != "one"),
    }
    used = [name for name, keys in forms.items() if getattr(value, name) or any(keys)]
    if len(used) != 1 or not getattr(value, used[0]):
        return "A value names exactly one of `evaluation`, `split` and `table`, with the keys that belong to it."
    if value.evaluation and not value.system:
        return "A value of an evaluation needs a `system`."
    if value.minus and value.statistic not in ("estimate", "low", "high"):
        return f"A paired difference has no `{value.statistic}`."
    if value.source and value.statistic == "groups":
        return "Groups are counted for a whole split, not for one source."
    if value.table and not value.column and value.aggregate != "count":
        return "A value of a table needs a `column`."
    if not 0 < abs(value.scale) < float("inf"):
        return "The `scale` is a number other than 0."
    return _path_problem(value.table) if value.table else ""


def _ranking_problem(ranking: Ranking) -> str:
    if ranking.evaluation and not (ranking.table or ranking.row or ranking.column or ranking.label):
        return ""
    if ranking.table and ranking.column and ranking.label and not (ranking.evaluation or ranking.metric):
        return _path_problem(ranking.table)
    return "A ranking names an `evaluation`, or a `table` with its `column` and `label`."
