"""What a filter leaves out beside rows, and turns up elsewhere. All of it is invented."""

import io
import zipfile

import openpyxl
from openpyxl.comments import Comment

from tests.withheld.clinic import assert_told_apart, jsonl, row, withhold_rows, words


def test_the_paths_of_a_removed_column_unless_they_ship(workspace):
    rows = [{"n": n, "scan": f"files/p{n}/a.dcm", "note": f"notes/{n}.txt", "mask": f"masks/{n}.txt"} for n in range(6)]
    workspace.write("data/rows.jsonl", jsonl(rows))
    workspace.write("data/notes/3.txt", "Public.\n")
    workspace.restrict(columns=[{"files": ["data/rows.jsonl"], "names": ["scan", "note", "mask"]}])
    with zipfile.ZipFile(masks := io.BytesIO(), "w") as archive:
        archive.writestr("masks/3.txt", "Public.\n")
    leaks = {"a.md": "See files/p3/a.dcm.", "a.log": "reading D:\\work\\files\\p2\\a.dcm", "b.md": "See notes/2.txt"}
    clean = {"c.md": "See data/notes/3.txt, files/p3/ and a.dcm.", "masks.zip": masks.getvalue()}
    assert_told_apart(workspace, leaks, clean, "restricted.identifier")


def test_comments_on_withheld_cells(workspace):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("more")):
        for line in (["Grades"], ["n", "site", "grader"], [1, "open", "a"], [2, "clinic", "b"]):
            sheet.append(line)
    texts = {cell: words(cell, 25) for cell in ("A3", "C3", "A4")}
    for cell, text in texts.items():
        book["more"][cell].comment = Comment(text, "")
    book.save(workspace.root / "data/grades.xlsx")
    rule = {"files": ["data/grades.xlsx"]}
    where = {"column": "site", "in": ["clinic"]}
    workspace.restrict(rows=[rule | {"where": where}], columns=[rule | {"names": ["grader"]}])
    assert_told_apart(workspace, {"row.md": texts["A4"], "column.md": texts["C3"]}, {"kept.md": texts["A3"]})


def test_a_report_as_subtitles(workspace):
    withhold_rows(workspace, rows := [row(1), row(2, "open")])

    def cues(text):
        lines = (" ".join(text.split()[first : first + 4]) for first in range(0, 20, 4))
        return "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{line}\n\n" for n, line in enumerate(lines, 1))

    assert_told_apart(workspace, {"a.srt": cues(rows[0]["report"])}, {"b.srt": cues(rows[1]["report"])})


def test_prefixed_plain_ids_under_any_header(workspace):
    ids = [1013 + 37 * n * n for n in range(14)]
    rows = [row(n, "open" if n % 2 else "clinic", case_id=key) for n, key in enumerate(ids)]
    withhold_rows(workspace, rows)
    leak, kept = ("who,grade\n" + "".join(f"P{key:05d},1\n" for key in ids[first::2]) for first in (0, 1))
    assert_told_apart(workspace, {"a.csv": leak}, {"b.csv": kept})
