import json
import os
import subprocess

import pytest

from packager.catalog.sources import sources
from packager.core.listing import listing
from packager.init.credits import credit_clues
from packager.init.git import owner_clues
from packager.init.people import gather
from packager.init.registries import draft_registries
from packager.plan import make_plan
from packager.preview import preview
from packager.registry.load import load_project
from packager.runtime.options import Options
from tests.support import digests, require, rules

PAPER = r"""
% \author{Commented Out}
\author{%
  Maren Oskv{\"a}rd\thanks{Equal work, with Some Funder.} \\
  Department of Geology \\ Tindal Polytechnic \\
  \texttt{\{maren,j\_ruud\}@tindal-poly.edu}
  \And
  Jorun Ruudsen$^{1}$, Teodor Vasquell$^{2}$ \\ $^{1}$Fenwick Marine Laboratory, Tromsø
}
"""


def git(root, *arguments, name="Maren Oskvärd", email="maren@tindal-poly.edu"):
    require("git")
    command = ["git", "-C", root, "-c", f"user.name={name}", "-c", f"user.email={email}", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, "utf-8")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LOGNAME", "ubuntu")
    root = tmp_path / "Chest QA"
    rows = [
        {
            "study_id": f"5{n:07d}",
            "source": "MIMIC-CXR" if n % 4 == 0 else "open",
            "report": f"case {n} " + "word " * 14,
        }
        for n in range(40)
    ]
    write(
        root,
        {
            "README.md": "# Chest QA\n\nQuestions about invented chest radiographs, for a test.\n",
            "paper/main.tex": PAPER,
            "eval/test.jsonl": "".join(json.dumps(row) + "\n" for row in rows),
            "eval/paths.csv": "path;label\ntrain/patient00001/study1/view1_frontal.jpg;1\nopen/a.jpg;0\n",
            "eval/survey.csv": "respondent_id,site\n1,north\n2,south\n3,south\n",
            "data/files/p10/p10000001/s50000001/a.jpg": "x",
            "eval/predictions.csv": "study_id,answer\n50000004,yes\n50000005,no\n",
            "eval/open.csv": "image\nCXR12_IM-0001-0001.png\n",
            "LICENSE": "MIT License\n\nCopyright (c) 2026 Ilse Wendrow and the Gannet Rock Lab\n",
            "runs/wandb/debug.log": "x",
            "runs/model.ckpt": "x",
            "runs/scores.csv": "model,score\na,1\n",
            "env/pyvenv.cfg": "x",
            "env/lib/setup.py": "setup(author='Third Party')",
        },
    )
    git(root, "init", "-q")
    git(root, "remote", "add", "origin", "git@git.tindal-poly.edu:rocklab9/chest-qa.git")
    git(root, "remote", "add", "upstream", "https://github.com/someproject/original.git")
    git(root, "commit", "--allow-empty", "-qm", "Start\n\nCo-authored-by: Ilse Wendrow <ilse@wendrow.net>")
    git(root, "commit", "--allow-empty", "-qm", "a", name="moskvard3", email="maren@tindal-poly.edu")
    git(root, "commit", "--allow-empty", "-qm", "b", name="Jorun Ruudsen", email="77+jruud@users.noreply.github.com")
    git(
        root,
        "commit",
        "--allow-empty",
        "-qm",
        "c",
        name="dependabot[bot]",
        email="1+dependabot[bot]@users.noreply.github.com",
    )
    git(root, "commit", "--allow-empty", "-qm", "d", name="Your Name", email="you@example.com")
    return root


def test_identity_comes_from_git_and_the_paper_without_bots_or_placeholders(folder):
    assert draft_registries(folder, None, Options()).ok
    identity = load_project(folder).identity
    assert {person.name: person.usernames for person in identity.people if person.name} == {
        "Maren Oskvärd": ("moskvard3",),
        "Jorun Ruudsen": ("jruud",),
        "Teodor Vasquell": (),
        "Ilse Wendrow": (),
    }
    assert {name for person in identity.people if not person.name for name in person.usernames + person.emails} == {
        "rocklab9",
        "j_ruud@tindal-poly.edu",
    }
    assert identity.organizations == ("Gannet Rock Lab", "Tindal Polytechnic", "Fenwick Marine Laboratory")
    assert identity.terms == ("git.tindal-poly.edu",)
    assert git(folder, "check-ignore", "registries/identity.yaml")


def test_the_proposed_rules_are_valid_and_remove_what_their_comments_say(folder):
    draft_registries(folder, None, Options())
    report = preview(folder, None, Options())
    assert not report.findings
    files = {entry["path"]: entry for entry in report.details["files"]}
    assert {path: entry["action"] for path, entry in files.items() if entry["action"] != "exclude"} == {
        "data/files/p10/p10000001/s50000001/a.jpg": "withhold",
        "eval/paths.csv": "filter",
        "eval/predictions.csv": "withhold",
        "eval/open.csv": "ship",
        "LICENSE": "ship",
        "eval/survey.csv": "ship",
        "eval/test.jsonl": "filter",
        "runs/scores.csv": "ship",
    }
    assert (files["eval/test.jsonl"]["rows_withheld"], files["eval/paths.csv"]["rows_withheld"]) == (10, 1)
    text = (folder / "registries/restricted_assets.yaml").read_text("utf-8")
    assert "withholds 10 of 40 rows" in text
    assert "site (south: 2, north: 1)" in text
    assert [origin.url for origin in load_project(folder).rai.derived_from] == [sources()["iu-xray"].url]
    mimic = load_project(folder).assets[0]
    assert (mimic.source, mimic.identifiers, mimic.texts) == ("mimic-cxr", ("study_id",), ("report",))


def test_what_is_unknown_stays_a_draft(folder):
    draft_registries(folder, None, Options())
    project = load_project(folder)
    assert (project.release.name, project.release.title) == ("chest-qa", "Chest QA")
    drafts = {item.location.partition(", ")[2].partition("[")[0] for item in project.findings}
    assert drafts >= {"license", "url", "limitations", "biases", "has_synthetic_data"}


def test_a_terminal_is_asked_only_what_the_folder_cannot_tell(folder):
    asked = []

    def ask(question):
        asked.append(question)
        if "address" in question and asked.count(question) == 1:
            return "not an address"
        replies = {"redistributed": "South", "address": "https://example.org/x", "yes or no": "Y", "licence": "MIT"}
        return next((reply for word, reply in replies.items() if word in question), 'It says: "no" # and more')

    draft_registries(folder, ask, Options())
    project = load_project(folder)
    assert {item.path for item in project.findings} == {"registries/restricted_assets.yaml"}
    assert (project.assets[-1].id, project.assets[-1].rows[0].where.is_in) == ("south", ("south",))
    assert not any("title" in question or "author" in question for question in asked)
    assert (project.release.url, project.rai.has_synthetic_data) == ("https://example.org/x", True)
    assert project.rai.biases == ('It says: "no" # and more',)


def test_nothing_is_overwritten_and_a_tracked_identity_warns(folder):
    write(folder, {"registries/identity.yaml": "terms: [mine]\n", "registries/.gitignore": "other"})
    git(folder, "add", "registries/identity.yaml")
    assert rules(draft_registries(folder, None, Options()).warnings) == ["registry.tracked_identity"]
    assert load_project(folder).identity.terms == ("mine",)
    assert (folder / "registries/.gitignore").read_text().startswith("other\n")
    before = digests(folder)
    assert draft_registries(folder, None, Options()).details["written"] == []
    assert digests(folder) == before


def test_awkward_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGNAME", "moskvard3")
    root = tmp_path / "moskvard3-data"
    write(root, dict.fromkeys(["no/a.txt", "#1 [x]/a.txt", "!/a.txt", "1.10/a.txt", "2026-13-45/a.txt"], "x"))
    draft_registries(root, None, Options())
    project = load_project(root)
    assert project.release.name == "dataset"
    assert len(make_plan(project).shipped) == 5


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "CITATION.cff",
            "authors:\n- {given-names: Ilse, family-names: Wendrow}\nreferences:\n- authors: [{name: Not Us}]",
        ),
        ("pyproject.toml", '[project]\nauthors = [{name = "Ilse Wendrow"}]'),
        ("pyproject.toml", '[tool.poetry]\nauthors = ["Ilse Wendrow <ilse@wendrow.net>"]'),
        ("Cargo.toml", '[package]\nauthors = ["Ilse Wendrow"]'),
        ("package.json", '{"author": "Ilse Wendrow <ilse@wendrow.net> (https://wendrow.net)"}'),
        (".zenodo.json", '{"creators": [{"name": "Wendrow, Ilse"}]}'),
        ("setup.cfg", "[metadata]\nauthor = Ilse Wendrow"),
        ("setup.py", "raise SystemExit\nsetup(author='Ilse Wendrow', version=v())"),
        ("a.tex", r"\icmlauthor{Ilse Wendrow}{equal,x} \icmlauthor{Firstname2 Lastname2}{yyy}"),
        ("a.tex", r"\author[1]{Ilse Wendrow\inst{1}\orcidID{0}} \author{Anonymous Authors}"),
    ],
)
def test_each_kind_of_credit_is_read(tmp_path, name, text):
    write(tmp_path, {name: text})
    assert [entry.names for entry in gather(credit_clues(listing(tmp_path))).people] == [["Ilse Wendrow"]]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://github.com/rocklab9/p.git", [("rocklab9", "")]),
        ("https://x:token@huggingface.co/datasets/rocklab9/p", [("rocklab9", "")]),
        ("git@github.com-work:rocklab9/p.git", [("rocklab9", "")]),
        ("github-work:rocklab9/p.git", [("rocklab9", "")]),
        ("ssh://git@git.tindal.edu:22/rocklab9/p.git", [("rocklab9", "git.tindal.edu")]),
        ("ssh://mosk7@box.tindal.edu/srv/git/p.git", [("mosk7", "box.tindal.edu")]),
        ("backup/mirror/p.git", []),
        ("/srv/git/p.git", []),
        ("C:/repos/p.git", []),
    ],
)
def test_a_remote_gives_its_owner(address, expected):
    assert [(clue.username, clue.term) for clue in owner_clues(address, "")] == expected
