"""Recall and false alarms of the passage search, on texts that you name.

python -m benchmarks.passages PATH [--column text] [--withheld 20 100 842] [--rounds 5]

PATH is a table with a column of texts, or a folder with one UTF-8 text in each file. Each round withholds some at
random, ships changed copies of those that no other text equals, and ships the others as open texts.
"""

import argparse
import json
import random
import re
import tempfile
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from benchmarks.corpus import Draw, registries
from packager.core.listing import listing
from packager.findings import Finding, Severity
from packager.formats import ReadOptions
from packager.gate.scanner import scan_entries
from packager.plan import make_plan
from packager.registry.load import load_project
from packager.runtime.workers import Workers
from packager.tables import open_table
from packager.withheld import trace

_MOST_LEAKS, _MOST_OPEN = 100, 1000


def _tokens(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", text)


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+|(?<=。)", text.strip())


def _shuffled(text: str, rng: random.Random) -> str:
    parts = _sentences(text)
    orders = (rng.sample(parts, len(parts)) for _ in range(20))
    return " ".join(next((order for order in orders if order != parts), parts))


def _logged(text: str, rng: random.Random) -> str:
    return "".join(f"[09:41:{rng.randrange(60):02d}] DEBUG worker 2: {line}\n" for line in textwrap.wrap(text, 72))


def _tagged(text: str, rng: random.Random) -> str:
    tags = ("O", "O", "B-FINDING", "I-FINDING", "B-PLACE")
    return "".join(f"{number}\t{token}\t{rng.choice(tags)}\n" for number, token in enumerate(_tokens(text), 1))


CHANGES: dict[str, tuple[str, Callable[[str, random.Random], str]]] = {
    "As it is": ("txt", lambda text, _: text),
    "Lower-cased tokens": ("json", lambda text, _: json.dumps(_tokens(text.lower()))),
    "In a prompt log": ("jsonl", lambda text, _: json.dumps({"prompt": f"Summarise:\n{textwrap.fill(text)}\nA:"})),
    "With log prefixes": ("log", _logged),
    "With CoNLL tags": ("conll", _tagged),
    "Sentences shuffled": ("txt", _shuffled),
    "First half": ("txt", lambda text, _: text[: len(text) // 2]),
    "Longest sentence": ("txt", lambda text, _: max(_sentences(text), key=len)),
}


def read_texts(path: Path, column: str) -> list[str]:
    if path.is_dir():
        return [file.read_text("utf-8") for file in sorted(path.rglob("*")) if file.is_file()]
    with open_table(path, path.name) as table:
        return [value for block in table.blocks() for value in block.values(column) if isinstance(value, str)]


def search(withheld: Sequence[str], files: Mapping[str, str]) -> list[Finding]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root, shipped = Path(folder, "project"), Path(folder, "shipped")
        registries(root, Draw(), paths=["closed.jsonl"], texts=["text"])
        (root / "closed.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in withheld), "utf-8")
        shipped.mkdir()
        for name, text in files.items():
            (shipped / name).write_text(text + "\n", "utf-8")
        project = load_project(root)
        detector = trace(project, make_plan(project), Workers()).detector
        return list(scan_entries(listing(shipped), [detector], ReadOptions(), Workers()).findings)


def measure(texts: Sequence[str], size: int, seed: int, totals: defaultdict[str, Counter[str]]) -> None:
    """Adds to each group's count of texts, of errors, and of findings of any severity."""
    rng = random.Random(seed)
    texts = rng.sample(texts, len(texts))
    withheld, opened = texts[:size], texts[size:][:_MOST_OPEN]
    spelt = [" ".join(re.findall(r"\w+", text.lower())) for text in texts]
    times = Counter(spelt)
    leaks = [text for text, words in zip(withheld, spelt, strict=False) if times[words] == 1][:_MOST_LEAKS]
    made = [(name, suffix, change(text, rng)) for name, (suffix, change) in CHANGES.items() for text in leaks]
    made += [("Open texts, a file each", "txt", text) for text in opened]
    files = {f"{number}.{suffix}": text for number, (_, suffix, text) in enumerate(made)}
    found = search(withheld, files | {"rows.jsonl": "\n".join(json.dumps({"text": text}) for text in opened)})
    errors = [item for item in found if item.severity is Severity.ERROR]
    failed, seen = {item.path for item in errors}, {item.path for item in found}
    for path, (name, _, _) in zip(files, made, strict=True):
        totals[name].update(texts=1, errors=path in failed, seen=path in seen)
    in_rows = sum(item.count for item in errors if item.path == "rows.jsonl")
    totals["Open texts, in one table"].update(texts=len(opened), errors=in_rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--column", default="text", help="the table's column of texts")
    parser.add_argument("--withheld", type=int, nargs="+", help="sizes of the withheld set; by default, half")
    parser.add_argument("--rounds", type=int, default=5)
    call = parser.parse_args()
    if not call.path.exists() or len(texts := read_texts(call.path, call.column)) < 2:
        parser.error(f"{call.path} is no folder of texts, and no table with texts in a column `{call.column}`.")
    columns = []
    for size in (sizes := call.withheld or [len(texts) // 2]):
        columns.append(totals := defaultdict[str, Counter[str]](Counter))
        for seed in range(call.rounds):
            measure(texts, size, seed, totals)
    print(f"Of {len(texts):,} texts, the percentage that are errors (and at least warnings)")
    print(f"{'Withheld':26}" + "".join(f"{size:>14,}" for size in sizes))
    for name in columns[0]:
        print(f"{name:26}" + "".join(f"{_shares(totals[name]):>14}" for totals in columns))


def _shares(counts: Counter[str]) -> str:
    errors, seen = (100 * counts[key] / max(1, counts["texts"]) for key in ("errors", "seen"))
    return f"{errors:.1f}" + (f" ({seen:.0f})" if "seen" in counts else "")


if __name__ == "__main__":
    main()
