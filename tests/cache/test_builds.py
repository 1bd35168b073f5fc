"""After any edit, a build with the cache says and writes what one without it does."""

import gc
import json
import os
import random
import shutil
import sys
import time
from functools import partial

import pytest

from packager import pipeline
from packager.describe.croissant.resources import MOST_LIKE_FILES
from packager.findings import UsageError
from packager.gate import scanner
from packager.pipeline import build_bundle, check_bundle
from packager.publish import publish
from packager.runtime.options import Options
from packager.runtime.workers import Workers
from packager.stage import payload
from packager.validation import validate_file
from packager.validation.inputs import paths_read
from tests.support import USERNAME, Workspace, digests, rules

SENTENCE = "the old keeper walked along the northern wall before dawn and counted every broken slate twice"
FILLER = "x" * len(SENTENCE)
READING = {"Filtering rows", "Profiling tables", "Tracing withheld data", "Checking rows", "Scanning", "Reading tables"}


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """Starting workers would take most of each of these many builds."""
    monkeypatch.setattr(Options, "workers", lambda options, limits: Workers(1, options.progress))


@pytest.fixture
def project(tmp_path):
    project = Workspace(tmp_path / "project")
    rows = ({"id": f"KX4410{number}", "site": f"site{number}"} for number in range(4))
    project.write("data/rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    project.write("closed.txt", "site1\n")
    project.write("private/note.txt", FILLER)
    project.write(tmp_path / "outside/letter.txt", FILLER.upper())
    project.write("docs/story.md", f"Ticket QZ77001: {SENTENCE}, said {'y' * len(USERNAME)} of Marrowgate.\n")
    where = {"column": "site", "in_file": "closed.txt"}
    project.restrict(
        paths=["private/"], reference=["../outside"], rows=[{"files": ["data/rows.jsonl"], "where": where}],
        identifiers=["id"],
    )  # fmt: skip
    (project.root / "release").mkdir()
    assert build(project)[0].ok
    return project


def build(project, **options):
    steps = set()
    report = build_bundle(project.root, None, Options(progress=lambda label, *_: steps.add(label), **options))
    return report, steps & READING


def edit_unseen(file, old, new):
    """Keeps the size and the time."""
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size


def same_without_cache(project):
    (cached, _), written = build(project), digests(project.bundle)
    assert (build(project, cache=False)[0], digests(project.bundle)) == (cached, written)
    assert build(project)[0] == cached
    return cached


def test_an_unchanged_rebuild_reads_nothing_again(project):
    assert build(project)[1] == set()
    shutil.rmtree(project.bundle)
    assert build(project)[1] == set()
    assert build(project, cache=False)[1] == READING
    assert same_without_cache(project).ok


def test_an_unchanged_rebuild_stages_nothing_unless_the_bundle_or_a_registry_differs(project, monkeypatch):
    staged, stage = [], pipeline.stage_payload
    monkeypatch.setattr(pipeline, "stage_payload", lambda *call: staged.append(True) or stage(*call))
    before = digests(project.bundle)
    assert build(project)[0].ok
    assert not staged
    project.write(project.bundle / ".gitattributes", "* text\n")
    assert (build(project)[0].ok, digests(project.bundle), len(staged)) == (True, before, 1)
    project.edit("release", title="Stone count")
    assert build(project)[0].ok
    assert "Stone count" in (project.bundle / "README.md").read_text()


def test_an_unseen_edit_to_a_shipped_file_reaches_the_bundle(project):
    edit_unseen(project.root / "docs/method.md", "twice", "often")
    assert same_without_cache(project).ok
    assert "often" in (project.bundle / "docs/method.md").read_text()


def test_after_an_edit_to_one_page_only_it_and_what_lists_it_are_searched(project, monkeypatch):
    project.write("docs/method.md", "# Method\n\nPebbles were counted three times.\n")
    read, pieces = [], scanner._Inspector._pieces
    monkeypatch.setattr(scanner._Inspector, "_pieces", lambda *call: read.append(call[1].path) or pieces(*call))
    assert build(project)[1] == {"Scanning", "Reading tables"}
    assert "docs/method.md" in read
    assert not {"docs/story.md", "data/rows.jsonl"} & set(read)


@pytest.mark.parametrize(
    ("path", "old", "new", "rule"),
    [
        ("docs/story.md", "y" * len(USERNAME), USERNAME, "identity.username"),
        ("private/note.txt", FILLER, SENTENCE, "restricted.passage"),
        ("../outside/letter.txt", FILLER.upper(), SENTENCE, "restricted.passage"),
        ("data/rows.jsonl", "KX44101", "QZ77001", "restricted.identifier"),
        ("registries/identity.yaml", USERNAME, "y" * len(USERNAME), "identity.username"),
    ],
)
def test_an_edit_that_keeps_size_and_time_is_noticed(project, path, old, new, rule):
    edit_unseen(project.root / path, old, new)
    assert rule in rules(same_without_cache(project).errors)


def test_an_edit_to_a_list_of_values_filters_the_table_again(project):
    edit_unseen(project.root / "closed.txt", "site1", "site2")
    assert "policy.restricted_row" in rules(check_bundle(project.bundle, project.root, Options()).errors)
    assert same_without_cache(project).ok
    assert "site2" not in (project.bundle / "data/rows.jsonl").read_text()


def test_a_waiver_is_applied_to_cached_findings_and_lapses_with_its_removal(project):
    project.edit("identity", terms=["Marrowgate"])
    project.edit("policy", waivers=[{"rule": "identity.term", "path": "docs/story.md", "reason": "It is a place."}])
    assert build(project)[0].ok
    project.edit("policy", waivers=None)
    report, steps = build(project)
    assert (rules(report.errors), steps) == (["identity.term"], set())


def test_a_signed_build_leaves_nothing_that_an_anonymous_one_trusts(project):
    project.write("docs/thanks.md", f"Written by {USERNAME}.\n")
    assert build(project, camera_ready=True)[0].ok
    assert "identity.username" in rules(build(project)[0].errors)


@pytest.mark.parametrize("folder", ["cache", "withheld"])
def test_damage_is_mended_silently(project, folder):
    expected, written = build(project)[0], digests(project.bundle)
    gc.collect()  # Windows lets nobody overwrite a file that the build's detector still maps
    for file in (project.root / ".packager" / folder).rglob("*"):
        if file.is_file() and (size := file.stat().st_size):
            file.write_bytes(file.read_bytes()[: size // 2].ljust(size, b"\1"))
    shutil.rmtree(project.bundle)
    report = build(project)[0]
    assert (report, digests(project.bundle)) == (expected, written)
    assert build(project)[1] == set()


def test_a_damaged_copy_of_a_filtered_table_never_ships(project):
    written = digests(project.bundle)
    edit_unseen(project.root / ".packager/cache" / written["data/rows.jsonl"], "site2", "site9")
    shutil.rmtree(project.bundle)
    assert "Filtering rows" in build(project)[1]
    assert digests(project.bundle) == written


def test_without_the_cache_it_is_neither_made_nor_touched(project):
    shutil.rmtree(project.root / ".packager/cache")
    assert build(project, cache=False)[0].ok
    assert not (project.root / ".packager/cache").exists()


def test_a_file_that_could_not_be_read_is_tried_again(project):
    project.write("docs/broken.zip", b"PK\x03\x04" + bytes(100))
    for _ in range(2):
        report, steps = build(project)
        assert "coverage.damaged" in rules(report.errors)
        assert "Scanning" in steps


def test_a_file_that_changes_between_its_hashing_and_its_search_is_not_kept_as_clean(project, monkeypatch):
    page = project.bundle / "docs/story.md"
    clean = page.read_bytes()
    page.write_bytes(leaking := clean + USERNAME.encode())
    pieces = scanner._Inspector._pieces

    def swapped(*call):
        page.write_bytes(clean)
        return pieces(*call)

    with monkeypatch.context() as patch:
        patch.setattr(scanner._Inspector, "_pieces", swapped)
        assert "identity.username" not in rules(check_bundle(project.bundle, project.root, Options()).errors)
    page.write_bytes(leaking)
    assert "identity.username" in rules(check_bundle(project.bundle, project.root, Options()).errors)


def test_a_file_that_changes_after_its_cached_findings_were_taken_fails_the_gate(project, monkeypatch):
    assert check_bundle(project.bundle, project.root, Options()).ok

    def edited_last(*_):
        project.write(project.bundle / "docs/story.md", USERNAME)
        os.utime(project.bundle / "docs/method.md", (0, 0))
        return []

    monkeypatch.setattr("packager.gate.bundle.unruled_findings", edited_last)
    errors = check_bundle(project.bundle, project.root, Options()).errors
    assert [(item.rule, item.path) for item in errors] == [("manifest.changed", "docs/story.md")]


def with_many_files(project):
    """So many that the Croissant file names them by patterns, and no hash in it tells of an edit."""
    for number in range(MOST_LIKE_FILES + 1):
        project.write(f"docs/pages/{number}.md", "On slate.\n")
        project.write(f"data/parts/part-{number:03}.csv", "beach,pebbles\nnorth,12\n")
    assert build(project)[0].ok


def test_validation_runs_again_only_after_an_edit_to_a_file_that_it_reads(project):
    with_many_files(project)
    project.write("docs/pages/0.md", "On the wall.\n")
    assert build(project)[1] == {"Scanning"}
    described = (project.bundle / "croissant.json").read_bytes()
    project.write("data/parts/part-007.csv", "beach,pebbles\nnorth,13\n")
    assert "Reading tables" in build(project)[1]
    assert (project.bundle / "croissant.json").read_bytes() == described


def test_validation_opens_no_file_whose_bytes_its_key_leaves_out(project):
    with_many_files(project)
    bundle, opened, is_watching = project.bundle, set(), [True]
    sys.addaudithook(lambda event, args: is_watching and event == "open" and opened.add(str(args[0])))
    assert validate_file(bundle / "croissant.json", workers=Workers(1), full_load=True).ok
    is_watching.clear()
    paths = set(digests(bundle))
    assert {path for path in paths if str(bundle / path) in opened} == set(paths_read(bundle / "croissant.json", paths))


def test_a_repaired_file_is_kept_with_its_repairs_and_is_still_known_for_a_copy(project, monkeypatch):
    project.edit("identity", replacements=[{"find": "Marrowgate", "replace": "a town"}])
    repairs = build(project)[0].details["repairs"]
    assert [repair["path"] for repair in repairs] == ["docs/story.md"]
    project.write("docs/method.md", "# Method\n")
    time.sleep(0.05)  # A file that was only just touched is not taken over.
    repaired, repair_for = [], payload.repair_for
    monkeypatch.setattr(payload, "repair_for", lambda *call: repaired.append(call[2]) or repair_for(*call))
    assert build(project)[0].details["repairs"] == repairs
    assert os.name == "nt" or repaired == ["docs/method.md"]
    shutil.copy(project.root / "docs/story.md", project.root / "private/story.md")
    assert "restricted.copy" in rules(build(project)[0].errors)


def test_a_finding_for_a_whole_folder_is_found_each_time(project):
    project.write(project.bundle / ".git/HEAD", "ref: refs/heads/main\n")
    first, second = (check_bundle(project.bundle, project.root, Options()) for _ in range(2))
    assert first == second
    assert "identity.version_control" in rules(second.errors)


def test_a_rebuild_clears_what_a_host_added_and_links_no_file(project):
    project.write(project.bundle / "docs/.DS_Store", "litter")
    assert build(project)[0].ok
    assert not (project.bundle / "docs/.DS_Store").exists()
    assert {file.stat().st_nlink for file in project.bundle.rglob("*") if file.is_file()} == {1}


def inodes(folder):
    return {path: (folder / path).stat().st_ino for path in digests(folder)}


@pytest.mark.skipif(os.name == "nt", reason="Windows copies every file")
def test_a_rebuild_takes_unchanged_files_over_and_verifies_the_old_bundle_once(project, monkeypatch):
    before = inodes(project.bundle)
    edit_unseen(project.root / "docs/method.md", "twice", "often")
    monkeypatch.setattr("packager.publish.require_replaceable", None)
    assert build(project)[0].ok
    kept = {path for path, inode in inodes(project.bundle).items() if inode == before[path]}
    views = {f"views/data/{table}/rows.view.parquet" for table in ("counts.csv", "rows.jsonl")}
    assert kept == {"docs/story.md", "data/counts.csv", "data/rows.jsonl", *views}
    assert {(project.bundle / path).stat().st_nlink for path in before} == {1}


def test_a_bundle_file_that_was_merged_with_its_source_is_not_taken_over(project):
    (project.bundle / "docs/story.md").unlink()
    os.link(project.root / "docs/story.md", project.bundle / "docs/story.md")
    project.write("docs/method.md", "# Method\n")
    assert build(project)[0].ok
    assert not (project.bundle / "docs/story.md").samefile(project.root / "docs/story.md")


def test_an_edit_to_the_old_bundle_after_the_gate_is_neither_lost_nor_passed(project, monkeypatch):
    def edited_first(*call):
        project.write(project.bundle / "docs/story.md", USERNAME)
        publish(*call)

    monkeypatch.setattr(pipeline, "publish", edited_first)
    project.write("docs/method.md", "# Method\n")
    with pytest.raises(UsageError, match="changed after it was built"):
        build(project)
    assert (project.bundle / "docs/story.md").read_text() == USERNAME


def random_edits(project, rng):
    page, word = f"docs/page{rng.randrange(2)}.md", rng.choice(["slate", "wall", "dawn"])
    sites = [f"site{rng.randrange(4)}", "site0", "site1", "site2", "site3"]
    rows = "".join(json.dumps({"id": f"KX4410{number}", "site": site}) + "\n" for number, site in enumerate(sites))
    return [
        partial(project.write, page, rng.choice([f"On the {word}.\n", f"By {USERNAME}.\n", "See KX44102.\n"])),
        partial(project.write, "docs/method.md", f"# Method\n\nRound {rng.randrange(10)}.\n"),
        partial((project.root / page).unlink, missing_ok=True),
        partial(project.write, "data/counts.csv", f"beach,pebbles\nnorth,{rng.randrange(10, 99)}\nsouth,30\n"),
        partial(project.write, "data/rows.jsonl", rows),
        partial(project.write, "closed.txt", rng.choice(sites)),
        partial(project.write, "private/note.txt", f"{FILLER} {word}"),
        partial(project.edit, "identity", replacements=[{"find": word, "replace": "stone"}]),
        partial(project.edit, "identity", replacements=None, anonymize=rng.random() < 0.5),
        partial(project.edit, "policy", exclude=[page]),
        partial(project.edit, "release", title=f"Count of the {word}"),
    ]


def test_after_random_edits_the_cache_changes_nothing_and_the_old_bundle_stays_whole(project, tmp_path, monkeypatch):
    def checked_first(staged, out, *rest):
        assert digests(project.bundle) == written
        publish(staged, out, *rest)

    monkeypatch.setattr(pipeline, "publish", checked_first)
    rng, fresh, verdicts = random.Random(1), tmp_path / "fresh", []
    for turn in range(9):
        for edit in rng.sample(random_edits(project, rng), 2):
            edit()
        project.write("docs/ticket.md", "See KX44101, KX44102 and KX44103.\n" if turn % 4 == 2 else "See nothing.\n")
        written = digests(project.bundle)
        expected, cached = build_bundle(project.root, fresh, Options(cache=False)), build(project)[0]
        assert (cached.findings, cached.coverage) == (expected.findings, expected.coverage)
        assert cached.details["repairs"] == expected.details["repairs"]
        assert digests(project.bundle) == (digests(fresh) if cached.ok else written)
        verdicts.append(cached.ok)
    assert 4 <= sum(verdicts) < len(verdicts)
