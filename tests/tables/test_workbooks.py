"""Workbooks, written by XlsxWriter and pandas, and read back by openpyxl."""

import datetime
import io

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from packager.gate.tables import table_findings
from packager.runtime.workers import Workers
from packager.tables.xlsx_formulas import FOREIGN, parsed
from packager.tables.xlsx_package import MAIN
from tests.stage.staging import SURVEY, stage
from tests.tables.reading import left_in, members, sheets
from tests.tables.saving import archived, pebbles, workbook

LINES = [["id", "origin", "mass", "finder"], ["K-4417", "survey", 917.25, "Ilse"], ["K-5120", "open", 3, "Bo"]]
SECRETS = ["K-4417", "917.25", "Ilse"]


def written(fill):
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("rows")
        for number, line in enumerate(LINES):
            sheet.write_row(number, 0, line)
        fill(book, sheet)
    return stream.getvalue()


def filtered(workspace, data, *rules, **options):
    result = stage(workspace, {"t.xlsx": data}, *(rules or [SURVEY]), **options)
    data = result.file("t.xlsx").read_bytes()
    assert not result.recheck()
    return result, data


def decorated(book, sheet):
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"categories": "=rows!$A$2:$A$3", "values": "=rows!$C$2:$C$3"})
    sheet.insert_chart("G2", chart)
    sheet.write_comment("A3", "Lighter than K-4417")
    sheet.write_url("D2", "https://example.org/K-4417", string="Ilse")
    sheet.data_validation("D3", {"validate": "list", "source": ["Ilse", "Bo"]})
    sheet.autofilter("A1:D3")
    sheet.filter_column_list(0, ["K-4417"])
    book.define_name("heaviest", '="K-4417"')
    summary = book.add_worksheet("summary")
    summary.write_row(0, 0, ["what", "value"])
    summary.write_row(1, 0, ["heaviest"])
    summary.write_formula("B2", "=MAX(rows!C:C)", value=917.25)
    summary.hide()


def test_no_cache_comment_or_result_keeps_a_withheld_cell(workspace):
    cache = {"xl/pivotCache/pivotCacheRecords1.xml": b'<r><s v="K-4417"/></r>'}
    result, data = filtered(workspace, source := archived(members(written(decorated)) | cache))
    assert (left_in(source, SECRETS), left_in(data, SECRETS)) == (SECRETS, [])
    assert sheets(data) == {"rows": [LINES[0], LINES[2]], "summary": [["what", "value"], ["heaviest", None]]}
    assert openpyxl.load_workbook(io.BytesIO(data))["summary"].sheet_state == "hidden"
    told = " ".join(item.message for item in result.staged.findings if item.rule == "policy.left_out")
    assert all(what in told for what in ("charts", "comments", "pivot tables", "filters", "links", "from B2 on"))
    assert result.only("policy.untested_rows").location == "sheet `summary`"


def test_the_gate_finds_what_deleting_a_row_by_hand_leaves(workspace):
    result, _ = filtered(workspace, source := written(decorated))
    parts = members(source)
    start, end = (parts["xl/worksheets/sheet1.xml"].index(b'<row r="%d"' % number) for number in (2, 3))
    parts["xl/worksheets/sheet1.xml"] = (
        parts["xl/worksheets/sheet1.xml"][:start] + parts["xl/worksheets/sheet1.xml"][end:]
    )
    result.file("t.xlsx").write_bytes(archived(parts))
    found = table_findings(result.project, result.folder, ["data/t/t.xlsx"], Workers())
    assert [item.rule for item in found] == ["policy.table_remnant"] * 3
    assert all(word in item.message for word, item in zip(("charts", "formulas", "shared strings"), found, strict=True))


def test_a_formula_stays_only_if_it_reads_what_stays_of_its_own_row(workspace):
    def fill(book, sheet):
        sheet.write_row("E1", ["double", "initial", "lower", "before", "spilt"])
        sheet.write_formula("E3", "=SUM($C3:C3)*2", value=6)
        sheet.write_formula("F3", "=LEFT(A3,3)", value="K-5")
        sheet.write_formula("G3", "=LOWER(F3)", value="k-5")
        sheet.write_formula("H3", "=D2", value="Ilse")
        sheet.write_array_formula("I2:I3", "{=SORT(C2:C3)}")
        sheet.write("I3", 917.25)

    _, data = filtered(workspace, written(fill), SURVEY, ["id"])
    assert sheets(data)["rows"][1] == ["open", 3, "Bo", "=SUM($B2:B2)*2", None, None, None, None]
    assert sheets(data, data_only=True)["rows"][1][3] == 6


@pytest.mark.parametrize(
    "text",
    ["A4", "A$5", "A5:A6", "SUM(5:5)", "SUM(A:A)", "other!A5", "'a b'!A5", "limit", "OFFSET(A5,1,0)", 'INDIRECT("A4")',
     "mine(A5)", "SUM(t[mass])", "u[[#This Row],[mass]]", "[1]s!A5", "A5#", "A5:INDEX(B5,1)"],
)  # fmt: skip
def test_formulas_that_may_read_other_rows(text):
    assert parsed(text, 5, {("t", "mass"): 2}, {"mine"}) == FOREIGN


def test_a_formula_is_moved_with_its_cell():
    formula = parsed('IF(LOG10(B5)>1E-3,"A1",$A5&T[[#This Row],[Mass]])', 5, {("t", "mass"): 2}, ())
    assert formula.copied(2).written(9, int) == 'IF(LOG10(D9)>1E-3,"A1",$A9&$C9)'


def test_titles_margins_dates_and_styles(workspace):
    def fill(book, sheet):
        sheet, day = book.add_worksheet("titled"), book.add_format({"num_format": "dd/mm/yyyy", "bold": True})
        sheet.write("A1", "Pebbles")
        sheet.write_row("B3", ["id", " Origin "])
        for row, (name, date) in enumerate({"a": 1, "b": 2}.items(), 4):
            sheet.write(row, 1, name)
            sheet.write_datetime(row, 2, datetime.date(2026, 3, date), day)

    _, data = filtered(workspace, written(fill), {"column": "origin", "in": ["2026-03-01"]})
    blank, day = [None] * 3, datetime.datetime(2026, 3, 2)
    assert sheets(data)["titled"] == [["Pebbles", None, None], blank, [None, "id", " Origin "], blank, [None, "b", day]]
    assert openpyxl.load_workbook(io.BytesIO(data))["titled"]["C5"].font.bold


def test_a_cell_that_pandas_merged_counts_for_each_of_its_rows(workspace):
    frame = pd.DataFrame(pebbles(6)).sort_values("origin").set_index(["origin", "id"])
    frame.to_excel(stream := io.BytesIO())
    result, data = filtered(workspace, stream.getvalue())
    assert list(pd.read_excel(io.BytesIO(data))["id"]) == ["p0001", "p0002", "p0004", "p0005"]
    assert not result.warnings


@pytest.mark.parametrize(
    "other",
    [[["Id", "Orgin", "g", "by"], LINES[1]], [LINES[2], LINES[1]], [LINES[1]], [["id", "grade"], ["K-4417", 2]]],
)
def test_a_related_sheet_without_the_column_is_refused(workspace, other):
    result = stage(workspace, {"t.xlsx": workbook(rows=LINES, more=other)}, SURVEY)
    assert result.only("policy.unmatched_column").location == "sheet `more`"


def test_records_picks_a_sheet(workspace):
    other = [["beach", "width", "length", "slope"], ["north", 1, 2, 3]]
    data = workbook(**{"all rows": LINES, "beaches": other})
    _, data = filtered(workspace, data, records=["$['all rows']"])
    assert sheets(data) == {"all rows": [LINES[0], LINES[2]], "beaches": other}


def test_the_cells_of_a_pivot_table_go_with_it(workspace):
    shown = [["finder", "Ilse"], [], ["id", "sum"], ["K-4417", 917.25], [], ["beside"]]
    pivot = f'<pivotTableDefinition xmlns="{MAIN}"><location ref="A3:B4"/><pageFields><pageField/></pageFields>'
    link = '<Relationship Id="a" Type="x/pivotTable" Target="../pivotTables/p.xml"/>'
    source = members(workbook(rows=LINES, sums=shown)) | {
        "xl/worksheets/_rels/sheet2.xml.rels": f"<Relationships>{link}</Relationships>",
        "xl/pivotTables/p.xml": pivot + "</pivotTableDefinition>",
    }
    result, data = filtered(workspace, archived(source))
    assert sheets(data)["sums"] == [[None]] * 5 + [["beside"]]
    assert "pivot tables" in result.only("policy.left_out").message


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
        (lambda: workbook(rows=LINES)[:-200], "cannot be read"),
        (lambda: archived(members(workbook(rows=LINES)) | {"xl/worksheets/sheet1.xml": "<a>"}), "damaged"),
        (lambda: archived({"a.txt": "b"}), "no ordinary Excel workbook"),
        (lambda: workbook(rows=[*LINES, LINES[0][::-1], LINES[1][::-1]]), "second header"),
    ],
)
def test_what_cannot_be_made_safe_is_refused_by_name(workspace, make, cause):
    result = stage(workspace, {"t.xlsx": make()}, SURVEY)
    assert result.errors and cause in result.staged.findings[0].message
    assert not (result.folder / "data/t/t.xlsx").exists()
