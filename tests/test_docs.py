"""The manual's commands run, its links lead somewhere, and its generated pages are current."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from docs.generate import commands, generated
from packager.catalog.rules import rule_table
from tests.cli.running import packager
from tests.upload.hub import Hub

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text("utf-8"))


def follow(page, folder):
    """Does what the page says: writes each block that names its file, and runs each command."""
    with closing(Hub()) as hub:
        _follow(page, folder, hub)


def _follow(page, folder, hub):
    env = {"GIT_CONFIG_GLOBAL": os.devnull, "HF_ENDPOINT": hub.address, "HF_TOKEN": hub.tokens["tutorial"]}
    env |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_OFFLINE": "0", "HF_HOME": str(folder.parent / "hub")}
    for language, text in blocks(ROOT / "docs" / page):
        if named := re.match(r"# (registries/\w+\.yaml)\n", text):
            (folder / named[1]).write_text(text, "utf-8")
        elif language == "python":
            subprocess.run([sys.executable, "-c", text], cwd=folder, check=True)
        for line in text.splitlines() if language == "bash" else ():
            program, *arguments = shlex.split(line, comments=True)
            if program == "python3":
                subprocess.run([sys.executable, *arguments], cwd=folder, check=True)
            elif program == "packager":
                if arguments[0] == "audit":
                    hub.open()
                    arguments[1] = arguments[1].replace("https://huggingface.co", hub.address)
                done = packager(*arguments, cwd=folder, env=env)
                assert done.returncode == line.endswith("# exits 1"), f"{line}\n{done.stdout}"


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    folder = shutil.copytree(ROOT / "examples/tutorial", tmp_path_factory.mktemp("home") / "pet-triage")
    follow("tutorial.md", folder)
    return folder


def test_the_tutorial_ends_in_the_bundle_that_it_describes(tutorial):
    bundle = tutorial / "release/pet-triage"
    assert len((bundle / "data/visits.jsonl").read_text().splitlines()) == 24 - 6
    assert 'Path("/home/anonymous1/pet-triage/data/visits.jsonl")' in (bundle / "src/score.py").read_text()
    assert "Citation withheld" in (bundle / "README.md").read_text("utf-8")
    assert "/home/anonymous1/" in (bundle / "results/scores.csv").read_text()
    assert "results/hard_cases.md" in (tutorial / ".packager/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "page",
    [
        "anonymous-upload.md",
        "checking-for-leaks.md",
        "false-positives.md",
        "automation.md",
        "hosting.md",
        "upload.md",
        "credentialed.md",
    ],
)
def test_a_guides_commands_run(tutorial, tmp_path, page):
    follow(f"how-to/{page}", shutil.copytree(tutorial, tmp_path / "pet-triage"))


def test_the_annotation_file_loses_the_rows_and_pictures_that_its_guide_says(tmp_path):
    folder = shutil.copytree(ROOT / "examples/r2gen", tmp_path / "r2gen")
    (folder / "registries/restricted_assets.yaml").unlink()
    follow("how-to/annotation-files.md", folder)
    bundle = folder / "release/r2gen-example"
    splits = json.loads((bundle / "data/annotation.json").read_bytes())
    studies = [study for split in splits.values() for study in split]
    assert [study["source"] for study in studies] == ["phantom"] * 8
    pictures = {file.relative_to(bundle / "data/images").as_posix() for file in bundle.rglob("*.png")}
    assert pictures == {name for study in studies for name in study["image_path"]}
    assert list(json.loads((bundle / "results/generated.json").read_bytes())) == [row["id"] for row in splits["test"]]


def test_the_commands_for_validating_run(tutorial, tmp_path):
    bundle = shutil.copytree(tutorial / "release/pet-triage", tmp_path / "bundle")
    shutil.copytree(tutorial / "release/pet-triage", bundle / "downloads/orchard")
    shutil.copy(bundle / "croissant.json", bundle / "from-the-host.json")
    follow("how-to/validate.md", bundle)
    assert (bundle / "croissant.fixed.json").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_flag_and_rule_that_a_page_names_exists(page):
    text, known = page.read_text("utf-8"), commands()
    for name, rest in re.findall(
        r"(?m)(?:^|`)packager ([a-z]+)\b([^`#\n]*)", "\n".join(re.findall(r"(?s)```.*?```|`[^`]+`", text))
    ):
        flags = {flag for parameter in known[name].params for flag in parameter.opts}
        assert set(re.findall(r"(?<!\S)--[\w-]+", rest)) <= flags | {"--help"}, f"packager {name}{rest}"
    families = "|".join({rule.partition(".")[0] for rule in rule_table()})
    named = set(re.findall(rf"`((?:{families})\.(?!(?:yaml|json|lock|py|md)`)[a-z_]+)`", text))
    assert named <= rule_table().keys() or page.name == "registries.md"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_leads_to_every_page():
    linked = {ROOT / target for target in re.findall(r"\]\((docs/[^)#]+)", PAGES[0].read_text("utf-8"))}
    assert linked >= set(PAGES[1:])


def test_the_generated_references_are_current():
    stale = [path for path, text in generated().items() if (ROOT / "docs" / path).read_text("utf-8") != text]
    assert not stale, "run `make docs`"


def test_each_rule_that_the_code_names_is_in_the_table():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "packager").rglob("*.py"))
    families = "|".join({rule.partition(".")[0] for rule in rule_table()})
    used = set(re.findall(rf'"((?:{families})\.(?!(?:yaml|json|lock|py)")[a-z_]*[a-z])"', source))
    assert used and used <= rule_table().keys()
