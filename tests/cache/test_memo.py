"""A step cannot be given an input that its key leaves out."""

import os
import pickle
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from packager.core.listing import listing
from packager.pipeline import build_bundle
from packager.runtime.cache import Cache, Output, memo, memoize
from packager.runtime.cache.keys import describe
from packager.runtime.options import Options
from packager.runtime.workers import Workers

CALLS = []


@dataclass(frozen=True)
class Settings:
    words: frozenset[str] = frozenset("ab")
    added_later: int = 0


class Quiet:
    """Its `repr` shows nothing of its state."""

    def __init__(self, term):
        self._term = term

    def __repr__(self):
        return "Quiet()"


@dataclass(frozen=True)
class Task:
    more: object
    path: str = "a.py"
    file: str = __file__
    size: int = 1


def echo(items, *given, **named) -> list[str]:
    CALLS.append(list(items))
    return [str(len(CALLS)) for _ in items]


def text_of(files, write=b"") -> list[str]:
    CALLS.append(files)
    for entry in files if write else ():
        Path(entry.file).write_bytes(write)
    return [Path(entry.file).read_text() for entry in files]


def shout(words, output) -> list[Path]:
    CALLS.append(words)
    for word in words:
        (output.folder / word).write_text(word.upper())
    return [output.folder / word for word in words]


@pytest.fixture
def run(tmp_path):
    """Each call is a run of its own, on one folder."""
    CALLS.clear()
    (tmp_path / "cache").mkdir()
    return lambda step, *args, **named: memoize(step, Cache(tmp_path / "cache"), bool)(*args, **named)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (Settings(), Settings(added_later=1)),
        (Settings(), Settings(frozenset("ac"))),
        (Quiet("a"), Quiet("b")),
        (partial(Quiet, "a"), partial(Quiet, "b")),
        ([echo], [echo, shout]),
        (Task(Quiet("a")), Task(Quiet("b"))),
        (Task(Settings()), Task(Settings(added_later=1))),
        (Task(0, "\udcfe"), Task(0, "\udcff")),
        (1, True),
        ({"a": (1,)}, {"a": (1, 1)}),
    ],
)
def test_every_part_of_every_argument_counts(run, one, other):
    assert run(echo, ["item"], one) == run(echo, ["item"], one) != run(echo, ["item"], other)
    assert run(echo, ["item"], named=one) != run(echo, ["item"], named=other)
    assert run(echo, [one]) != run(echo, [other])


def test_a_step_or_argument_that_could_hide_an_input_is_refused(run):
    hidden = "a term"

    def closure(items) -> list[str]:
        return [hidden for _ in items]

    for call in ((closure, ["item"]), (echo, ["item"], lambda: hidden), (echo, ["item"], iter(c for c in hidden))):
        with pytest.raises((AttributeError, TypeError, pickle.PicklingError)):
            run(*call)
    assert not CALLS


def test_only_new_items_are_worked_on_whoever_does_the_work(run):
    run(echo, ["a", "b"], Workers(1))
    assert run(echo, ["c", "b", "a"], Workers(2)) == ["2", "1", "1"]
    assert CALLS == [["a", "b"], ["c"]]


def test_a_file_counts_by_its_content_and_not_by_its_place(run, tmp_path):
    for folder, text in (("a", "one"), ("b", "one"), ("c", "two")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "note").write_text(text)
    assert [run(text_of, listing(tmp_path / folder)) for folder in "abc"] == [["one"], ["one"], ["two"]]
    assert len(CALLS) == 2
    first, same, other = (run(echo, ["item"], tmp_path / folder / "note") for folder in "abc")
    assert first == same != other


def test_nothing_is_kept_of_a_file_that_changed_during_the_step(run, tmp_path):
    (note := tmp_path / "note").write_text("one")
    assert run(text_of, listing(note), b"two") == ["two"]
    note.write_text("one")
    run(text_of, listing(note), b"two")
    assert len(CALLS) == 2


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_listed_link_is_never_known_by_its_target(run, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/link").symlink_to(__file__)
    assert run(echo, listing(tmp_path / "folder")) != run(echo, listing(tmp_path / "folder"))


def test_written_files_come_back_in_another_folder(run, tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (file,) = run(shout, ["word"], Output(tmp_path / name))
        assert (file, file.read_text()) == (tmp_path / name / "word", "WORD")
    assert len(CALLS) == 1


def test_a_build_s_steps_open_no_file_of_the_user_s_that_their_keys_leave_out(workspace, tmp_path, monkeypatch):
    """A folder counts by its name alone, so a step could still find a file through one."""
    workspace.write("data/rows.jsonl", '{"id": "KX44101", "site": "a"}\n{"id": "KX44102", "site": "b"}\n')
    workspace.write("closed.txt", "a\n")
    workspace.write("private/note.txt", "Not for anybody's eyes.")
    rows = [{"files": ["data/rows.jsonl"], "where": {"column": "site", "in_file": "closed.txt"}}]
    workspace.restrict(paths=["private/"], rows=rows, identifiers=["id"])
    keyed, steps, strays, call = [], set(), set(), memo.Memoized.__call__

    def watched(self, *args):
        steps.add(self.step.__name__)
        keyed.append({entry.file for entry in describe(args).files})
        try:
            return call(self, *args)
        finally:
            keyed.pop()

    def note_stray(event, args):
        if event == "open" and keyed and isinstance(args[0], str | Path):
            file = os.fspath(args[0])
            if file.startswith(str(workspace.root)) and ".packager" not in file and file not in keyed[-1]:
                strays.add(file)

    monkeypatch.setattr(Options, "workers", lambda options, limits: Workers(1))
    monkeypatch.setattr(memo.Memoized, "__call__", watched)
    sys.addaudithook(note_stray)
    assert build_bundle(workspace.root, None, Options()).ok
    assert steps >= {"_stage_tables", "_store", "_traced", "_profiles", "_checked", "_search", "_validated"}
    assert not strays


def test_two_calls_of_one_step_keep_each_others_results_and_drop_those_of_other_runs(tmp_path):
    def worked_on(*calls):
        CALLS.clear()
        step = memoize(echo, Cache(tmp_path), bool)
        for items in calls:
            step(items)
        return list(CALLS)

    assert worked_on(["a", "b"], ["x"]) == [["a", "b"], ["x"]]
    assert worked_on(["a", "c"], ["x"]) == [["c"]]
    assert worked_on(["a", "c"], ["x"]) == []
    assert worked_on(["b"]) == [["b"]]
