import io

import docx
import openpyxl
import pptx
import xlrd
import xlsxwriter
import xlwt
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.sanitize.support import NAME, USER, names_nobody, photo, unzipped, written, zipped

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "meta", "text", "config", "manifest")
)
ODF += ' xmlns:dc="http://purl.org/dc/elements/1.1/"'


def links(*entries):
    body = "".join(f'<Relationship Id="rId9" Type="{OFFICE}/{kind}" {target}/>' for kind, target in entries)
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{body}</Relationships>'


def edit(parts, name, old, new):
    assert old.encode() in parts[name]
    parts[name] = parts[name].replace(old.encode(), new.encode(), 1)


def clean(data):
    return all(clean(part) if part.startswith(b"PK") else names_nobody(part) for part in unzipped(data).values())


def workbook():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"author": NAME, "manager": NAME, "company": "Verhoek Lab", "title": USER})
        book.set_custom_property("Owner", USER)
        sheet = book.add_worksheet("scores")
        sheet.write_row(0, 0, ["007", 0.5, "=B1*2"])
        sheet.set_landscape()
        sheet.write_comment("A1", "NOTE", {"author": NAME})
    return buffer.getvalue()


def test_word(bench):
    document = docx.Document()
    document.core_properties.author = document.core_properties.last_modified_by = NAME
    document.add_comment(document.add_paragraph("Kept text").runs, "Why?", author=NAME, initials=USER)
    document.add_picture(io.BytesIO(photo()))
    parts = unzipped(written(document.save))
    change = f'<w:ins w:id="7" w:author="{NAME}" w:date="2026-03-04T05:06:00Z"><w:r><w:t>new</w:t></w:r></w:ins>'
    edit(parts, "word/document.xml", "</w:p>", change + "</w:p>")
    edit(
        parts,
        "word/settings.xml",
        "</w:settings>",
        f'<w:attachedTemplate xmlns:r="{OFFICE}" r:id="rId9"/></w:settings>',
    )
    parts["word/_rels/settings.xml.rels"] = links(
        ("attachedTemplate", f'Target="file:///{USER}.dotm" TargetMode="External"')
    )
    parts["word/people.xml"] = f'<w:people {WORD}><w:person w:author="{NAME}"/></w:people>'

    repaired = bench.repaired("guide.docx", zipped(parts), [("Kept", "Never in a binary")])

    assert clean(repaired)
    after, parts = docx.Document(io.BytesIO(repaired)), unzipped(repaired)
    assert (after.paragraphs[0].text, len(after.inline_shapes)) == ("Kept text", 1)
    assert [(comment.text, comment.author) for comment in after.comments] == [("Why?", "Anonymous")]
    assert b"<w:t>new</w:t>" in parts["word/document.xml"]
    assert not any(word in part for part in parts.values() for word in (b"2026-03", b"thumbnail", b"attachedTemplate"))


def test_excel(bench):
    parts = unzipped(workbook())
    folder = f'<AlternateContent><Choice><absPath url="C:\\Users\\{USER}"/></Choice></AlternateContent>'
    edit(parts, "xl/workbook.xml", "<bookViews>", folder + "<bookViews>")
    edit(parts, "xl/comments1.xml", "<text>", f"<text><r><t>{NAME}:</t></r>")
    edit(parts, "xl/worksheets/sheet1.xml", "<pageSetup ", '<pageSetup r:id="rId9" ')
    printer = f'<Relationship Id="rId9" Type="{OFFICE}/printerSettings" Target="../printerSettings/p1.bin"/>'
    edit(parts, "xl/worksheets/_rels/sheet1.xml.rels", "</Relationships>", printer + "</Relationships>")
    parts["xl/printerSettings/p1.bin"] = USER.encode("utf-16-le")
    parts["xl/persons/person.xml"] = f'<personList><person displayName="{NAME}" id="1" userId="{USER}"/></personList>'

    repaired = bench.repaired("scores.xlsx", zipped(parts))

    assert clean(repaired)
    assert not any(b"rId9" in part for part in unzipped(repaired).values())
    sheet = openpyxl.load_workbook(io.BytesIO(repaired))["scores"]
    assert [cell.value for cell in sheet[1]] == ["007", 0.5, "=B1*2"]
    assert (sheet["A1"].comment.text, sheet.page_setup.orientation) == ("Anonymous:NOTE", "landscape")


def test_powerpoint_with_a_workbook_in_a_chart(bench):
    deck, numbers = pptx.Presentation(), CategoryChartData()
    deck.core_properties.author = NAME
    numbers.categories = ["a", "b"]
    numbers.add_series("score", (1, 2))
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    chart = shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 99, 99, numbers).chart
    chart.part.chart_workbook.update_from_xlsx_blob(workbook())
    parts = unzipped(written(deck.save))
    parts["ppt/commentAuthors.xml"] = (
        f'<l><cmAuthor id="1" name="{NAME}" initials="{USER}">'
        f'<extLst><presenceInfo userId="{USER}"/></extLst></cmAuthor></l>'
    )

    repaired = bench.repaired("talk.pptx", zipped(parts))

    assert clean(repaired)
    assert pptx.Presentation(io.BytesIO(repaired)).slides[0].shapes[0].chart.series[0].values == (1, 2)


def odf_parts():
    note = f"<office:annotation><dc:creator>{NAME}</dc:creator><text:p>Why?</text:p></office:annotation>"
    return {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<office:document-content {ODF}><text:p>Before{note} after</text:p></office:document-content>",
        "meta.xml": f"<m {ODF}><office:meta><meta:initial-creator>{NAME}</meta:initial-creator></office:meta></m>",
        "settings.xml": f'<s {ODF}><config:config-item config:name="PrinterName">{USER}</config:config-item></s>',
        "Thumbnails/thumbnail.png": USER,
        "Pictures/1.jpg": photo(),
        "META-INF/manifest.xml": f'<m {ODF}><manifest:file-entry manifest:full-path="Thumbnails/thumbnail.png"/></m>',
    }


def test_opendocument(bench):
    repaired = bench.repaired("notes.odt", zipped(odf_parts()))
    assert clean(repaired)
    assert repaired[30:].startswith(b"mimetypeapplication/vnd.oasis")
    assert b"<text:p>Why?</text:p></office:annotation> after" in unzipped(repaired)["content.xml"]
    assert b"Thumbnails" not in unzipped(repaired)["META-INF/manifest.xml"]


def test_flat_opendocument(bench):
    flat = f"<office:document {ODF}><office:meta><dc:creator>{NAME}</dc:creator></office:meta></office:document>"
    assert names_nobody(bench.repaired("notes.fodt", flat.encode()))


def test_a_document_with_a_broken_part_or_a_signature_is_left(bench):
    assert bench.untouched("a.odt", zipped(odf_parts() | {"content.xml": "<cut"}))
    assert bench.untouched("a.xlsx", zipped(unzipped(workbook()) | {"_xmlsignatures/sig1.xml": "<Signature/>"}))


def test_excel_97(bench):
    book = xlwt.Workbook()
    book.owner = NAME
    book.add_sheet("scores").write(0, 0, "007")
    repaired = bench.repaired("scores.xls", written(book.save))
    assert names_nobody(repaired)
    assert xlrd.open_workbook(file_contents=repaired).sheet_by_index(0).cell_value(0, 0) == "007"
