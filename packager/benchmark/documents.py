"""What the card and the reviewer's guide say of a benchmark."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from packager.benchmark import paths
from packager.benchmark.contract import public_claims
from packager.benchmark.scripts import CLAIMS_SCRIPT, Json, check_claims, contract_files
from packager.benchmark.suite import Suite
from packager.core.markdown import code, line, paragraphs
from packager.core.wording import counted, listed

_HANDLING = {"error": "is an error", "wrong": "gets the worst score", "skip": "is left out"}


def commands(suite: Suite) -> list[tuple[str, str]]:
    contract, found = suite.project.contract, []
    if contract and contract.example:
        files = shlex.join([contract.example.predictions, contract.example.targets])
        found.append((f"python3 scripts/score_contract.py {files}", "scores the toy predictions under the contract."))
    if contract and contract.evaluations:
        shows = "recomputes each result, paired difference and interval, and compares them with the tables."
        found.append(("python3 scripts/recompute_bootstrap.py", shows))
    if contract and contract.claims:
        found.append((f"python3 scripts/{CLAIMS_SCRIPT}", "checks the claims that the reviewer's guide lists."))
    return found


def card(suite: Suite) -> str:
    blocks = [*_branches(suite), *_splits(suite), *_results(suite)]
    return "\n\n".join(["## The benchmark", *blocks]) if blocks else ""


def review(suite: Suite) -> str:
    if suite.contract is None or suite.project.contract is None:
        return ""
    claims = public_claims(suite.project.contract)["claims"]
    return "\n\n".join([*_contract(suite.contract), *_uncertainty(suite, suite.contract), *_claims(claims)])


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # `line` has escaped its own bars; those in code spans still end a cell.
    cells = ([text.replace("\\|", "|").replace("|", "\\|") for text in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells))


def _names(names: Iterable[str]) -> str:
    return listed([code(name) for name in dict.fromkeys(names)])


def _branches(suite: Suite) -> Iterator[str]:
    if branches := suite.project.branches:
        yield from [paragraphs(branches.description)] if branches.description else []
        yield (
            f"The experimental variable is {code(branches.variable)}. The {len(branches.branches)} branches share "
            f"{_names(name.split('.')[0] for name in branches.shared)}; {code(paths.BRANCH_REGISTRY)} has the values."
        )
        yield _table(["Branch", "What it does"], ([code(b.id), line(b.description)] for b in branches.branches))


def _splits(suite: Suite) -> Iterator[str]:
    if not (suite.summary and suite.project.splits):
        return
    yield f"Rows are counted before any was withheld. {code(paths.SPLIT_REGISTRY)} says how to get each split."
    rows = (
        [
            code(split.id),
            split.role,
            f"{counts['rows']:,}",
            ", ".join(f"{line(source['id'])} ({source['rows']:,})" for source in counts["sources"]),
            line(split.purpose),
        ]
        for split, counts in zip(suite.project.splits.splits, suite.summary["splits"], strict=True)
    )
    yield _table(["Split", "Role", "Rows", "Sources", "Purpose"], rows)


def _results(suite: Suite) -> Iterator[str]:
    if not (suite.contract and suite.results):
        return
    contract, rows = suite.contract, []
    for result in suite.results:
        evaluation = contract_files.named(contract["evaluations"], result.entry["evaluation"], "evaluation")
        if result.entry["metric"] == evaluation["primary"]:
            best = result.ranked[0]
            figures, close = result.statistics(best), result.close_to(best)
            rows.append(
                [
                    code(evaluation["id"]),
                    ("1 / " if result.metric["reciprocal"] else "") + code(evaluation["primary"]),
                    code(best),
                    f"{figures['estimate']:.3f} ({figures['low']:.3f} to {figures['high']:.3f})",
                    _names(close) or "none",
                ]
            )
    yield f"The first system of each evaluation, from {code(contract['files']['results'])}:"
    level = f"{100 * contract['bootstrap']['confidence']:g}%"
    yield _table(["Evaluation", "Primary metric", "First", f"Estimate ({level} interval)", "Not separated from"], rows)
    yield _methods(suite)


def _methods(suite: Suite) -> str:
    resampled, summarised = (
        _names(result.entry["metric"] for result in suite.results if result.method == method)
        for method in ("resampled", "re-summarised")
    )
    script = "`scripts/recompute_bootstrap.py`"
    sentences = [
        resampled and f"For {resampled}, joint outcome counts ship, and {script} resamples them.",
        summarised
        and f"For {summarised}, only replicate values ship: {script} re-summarises them and does not resample.",
    ]
    return " ".join(filter(None, sentences))


def _contract(contract: Json) -> Iterator[str]:
    missing, malformed = _HANDLING[contract["missing"]], _HANDLING[contract["malformed"]]
    faulty = f"A missing prediction {missing}, and a malformed one {malformed}."
    faulty = f"A missing or malformed prediction {missing}." if missing == malformed else faulty
    yield "## The evaluation contract"
    yield from [paragraphs(contract["description"])] if contract["description"] else []
    yield (
        f"{code(contract['path'])} fixes the schemas and the metrics, and holds the SHA-256 of each evaluator script. "
        f"Predictions join targets on {code(contract['key'])}. {faulty} A repeated or unknown id is an error. "
        f"The primary metric is {code(contract['primary'])}."
    )
    yield _table(["Metric", "Definition", "Settings"], map(_metric, contract["metrics"]))
    yield (
        "With access to the rows, `python3 scripts/score_contract.py PREDICTIONS TARGETS` scores any system; "
        "`--help` lists its options."
    )


def _metric(metric: Json) -> list[str]:
    settings = {name: value for name, value in metric["parameters"].items() if value not in (None, [])}
    if external := metric["external"]:
        settings = {"program": external["name"], "version": external["version"], **external["settings"], **settings}
    shown = (f"{name}: {', '.join(value) if isinstance(value, list) else value}" for name, value in settings.items())
    notes = " Shown as one over the mean." * metric["reciprocal"] + " Lower is better." * (
        not metric["higher_is_better"]
    )
    return [code(metric["id"]), line(metric["definition"] + notes), line("; ".join(shown))]


def _uncertainty(suite: Suite, contract: Json) -> Iterator[str]:
    if not suite.results:
        return
    bootstrap = contract["bootstrap"]
    units = _names(evaluation["unit"] for evaluation in contract["evaluations"])
    normal = " Normal intervals stand beside them." if bootstrap["normal"] else ""
    yield "## Uncertainty"
    yield (
        f"Intervals are the central {100 * bootstrap['confidence']:g}% of {counted(bootstrap['draws'], 'draw')} of a "
        f"paired bootstrap, with the seed {bootstrap['seed']}, resampling by {units}.{normal} Two systems are "
        "*not separated* if the interval of their paired difference includes 0; `best_rank` and `worst_rank` bound "
        "the places that this leaves open. Nothing is corrected for the number of comparisons."
    )
    yield (
        f"{code(contract['files']['bootstrap_inputs'])} holds no id and no row order. {_methods(suite)} This shows "
        "that the tables follow from that file. That the file follows from the withheld rows can be checked only "
        "with access to them."
    )


def _claims(claims: list[Json]) -> Iterator[str]:
    if not claims:
        return
    yield "## Claims"
    yield "Each command reads the claim from its file. A number holds if the true value rounds to it as printed."
    rows = []
    for claim in claims:
        says = (
            f"“{claim['quote'].replace('{}', '…')}”"
            if "quote" in claim
            else f"The cells under {listed(list(claim['columns']))}"
        )
        ties = [*claim.get("values", ()), *claim.get("columns", {}).values(), *filter(None, [claim.get("ranking")])]
        source = ("the order by " if "ranking" in claim else "") + "; ".join(map(check_claims.described, ties))
        command = f"python3 scripts/{CLAIMS_SCRIPT} {claim['id']}"
        rows.append([line(says), code(claim["document"]), line(source), code(command)])
    yield _table(["Claim", "File", "Held against", "Command"], rows)
