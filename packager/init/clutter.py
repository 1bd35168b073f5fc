"""What in a working folder should probably stay behind, and what should ship."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from packager.core import layout
from packager.core.listing import Listed
from packager.core.patterns import folded, literal, matches
from packager.core.wording import counted, sized

# Only the patterns that match something are proposed.
CLUTTER = {
    "checkpoints": ("*.ckpt", "*.pt", "*.pth", "*.safetensors", "pytorch_model*.bin", "training_args.bin",
                    "checkpoint-[0-9]*/", "checkpoints/", "*.gguf"),
    "run logs, which hold paths and accounts": ("*.log", "slurm-*.out", "slurm-*.err", "nohup.out", "wandb/", "mlruns/",
                                                "mlflow.db", "lightning_logs/", "events.out.tfevents.*", ".hydra/",
                                                ".neptune/", ".aim/"),
    "credentials and personal settings": (".env", ".env.*", "*.pem", "id_rsa*", "id_ed25519*", ".netrc", "kaggle.json",
                                          ".*_history", ".Rhistory", ".claude/", ".cursor/"),
    "build output and caches": ("*.pyc", "*.egg-info/", ".cache/", ".coverage", "*.aux", "*.fls", "*.fdb_latexmk",
                                "*.synctex.gz", "*.bak", "*.orig"),
    "these name the authors": ("CITATION.cff", "codemeta.json", ".zenodo.json", "/AUTHORS", "/AUTHORS.*",
                               "/CONTRIBUTORS*", "CODEOWNERS", ".mailmap", ".gitmodules"),
    "private by its name; if an agreement covers it, move it to restricted_assets.yaml": (
        "private/", "restricted/", "confidential/", "secrets/", "phi/"),
}  # fmt: skip

_NOT_FOR_REVIEWERS = re.compile(
    r"(?i)(notes?|scratch|te?mp|old|backups?|drafts?|todo|paper|manuscript|rebuttal|contributing|code_of_conduct)(\.\w+|/)"
)
_SHARING = r"upload|share|sharing|distribut\w*|publish|publication|public|release|commit|push|submit|submission|ship"
_KEEP_BACK = re.compile(
    rf"\b(?:(?:do ?not|don ?t|never|not (?:for|to be|to)) ?(?:{_SHARING}|include|send|review)(?:e?d|ing|ers)?"
    r"|no ?upload|(?:internal|private) (?:use )?only)\b|(?:勿|不要|禁止)(?:上传|上傳|外传|公开|分享)"
)


@dataclass(frozen=True)
class Proposal:
    pattern: str
    comment: str
    active: bool = True


def amount(files: Collection[Listed]) -> str:
    return f"{counted(len(files), 'file')}, {sized(sum(entry.size for entry in files))}"


def exclusions(files: Sequence[Listed]) -> tuple[list[Proposal], list[Listed]]:
    """The proposed patterns, and the files that they leave."""
    proposals = []
    rest = list(files)
    for kind, patterns in CLUTTER.items():
        for pattern in patterns:
            if taken := {entry for entry in rest if matches(pattern, entry.path)}:
                proposals.append(Proposal(pattern, f"{amount(taken)}: {kind}"))
                rest = [entry for entry in rest if entry not in taken]
    for path in sorted({path for entry in rest if (path := _kept_back(entry.path))}):
        pattern = "/" + literal(path)
        if taken := {entry for entry in rest if matches(pattern, entry.path)}:
            proposals.append(Proposal(pattern, f"{amount(taken)}: a name here says not to upload it"))
            rest = [entry for entry in rest if entry not in taken]
    return proposals, rest


def _kept_back(path: str) -> str:
    """The file or folder on this path whose name asks that it stay behind, or nothing."""
    names = path.split("/")
    for depth, name in enumerate(names, 1):
        spaced = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])|\d+", " ", name).lower().strip()
        if not _KEEP_BACK.search(spaced):
            continue
        if depth < len(names):
            return "/".join(names[:depth]) + "/"
        # A note that is named DO_NOT_UPLOAD and nothing else speaks of its folder.
        is_note = depth > 1 and _KEEP_BACK.fullmatch(re.sub(r"(?: this)?(?: folder)?(?: txt| md)?\Z", "", spaced))
        return path.removesuffix(name) if is_note else path
    return ""


def inclusions(files: Sequence[Listed], papers: Collection[str]) -> Iterator[Proposal]:
    """One proposal for each top-level entry. `papers` are files with an author block."""
    tops: defaultdict[str, list[Listed]] = defaultdict(list)
    for entry in files:
        top, slash, _ = entry.path.partition("/")
        tops[top + slash].append(entry)
    generated = {folded(path) for path in layout.GENERATED}
    for top, inside in sorted(tops.items(), key=lambda pair: (not pair[0].endswith("/"), pair[0])):
        if top.startswith("."):
            doubt = "hidden"
        elif folded(top) in generated and top not in layout.USERS_OWN:
            doubt = "the build writes its own"
        elif top == layout.CARD:
            doubt = "it would take the place of the generated card's text"
        elif any(entry.path in papers for entry in inside):
            doubt = "it holds the paper's author block"
        else:
            doubt = "it does not look meant for reviewers" if _NOT_FOR_REVIEWERS.fullmatch(top) else ""
        yield Proposal(literal(top), amount(inside) + (f"; left out: {doubt}" if doubt else ""), not doubt)
