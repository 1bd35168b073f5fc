"""PDF, Office files, pictures and media: the places where a name hides."""

import io
import socket
import struct
import zlib

import pikepdf
import pytest
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from packager.findings import UsageError
from packager.formats import ocr
from packager.formats.pieces import File, Kind, Picture, Role, Text
from tests.formats import carriers
from tests.formats.carriers import image_file, written
from tests.formats.reading import NAME, cells, hits, of_type, pieces, places, roles, rules

XMP = f"<x:xmpmeta><dc:creator><rdf:Seq><rdf:li>{NAME}</rdf:li></rdf:Seq></dc:creator></x:xmpmeta>".encode()


def edited_pdf(edit, **options):
    with pikepdf.open(io.BytesIO(carriers.pdf("Results"))) as pdf:
        edit(pdf)
        return written(lambda out: pdf.save(out, **options))


def set_author(pdf):
    pdf.docinfo.Author = NAME


def add_comment(pdf):
    pdf.pages[0].Annots = [pdf.make_indirect(pikepdf.Dictionary(Subtype=pikepdf.Name.Text, Rect=[0, 0, 9, 9], T=NAME))]


def add_xmp(pdf):
    pdf.pages[0].Metadata = pikepdf.Stream(pdf, XMP, Subtype=pikepdf.Name.XML)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"object_stream_mode": pikepdf.ObjectStreamMode.generate},
        {"linearize": True},
        {"encryption": pikepdf.Encryption(user="", owner="sesame")},
    ],
)
@pytest.mark.parametrize(
    ("edit", "place"), [(set_author, "Info /Author"), (add_comment, "page 1 /T"), (add_xmp, "page 1 XMP dc:creator")]
)
def test_pdf_authors(edit, place, options):
    found = pieces("a.pdf", edited_pdf(edit, **options))
    assert (place, Role.AUTHOR) in [(piece.location, piece.role) for piece, _ in hits(found)]
    assert not rules(found)


def test_pdf_with_a_password():
    data = edited_pdf(set_author, encryption=pikepdf.Encryption(user="sesame", owner="sesame"))
    assert rules(pieces("a.pdf", data)) == {"coverage.encrypted"}


def revised(data, number, body, before=b""):
    """Appends a revision that replaces one object, as editors do."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        trailer = b"/Size %d /Root %d 0 R /Prev %s" % (pdf.trailer.Size, pdf.Root.objgen[0], data.split()[-2])
    start = len(data) + len(before)
    data += before + b"%d 0 obj\n%b\nendobj\n" % (number, body)
    table = b"xref\n%d 1\n%010d 00000 n \ntrailer\n<< %b >>\n" % (number, start, trailer)
    return data + table + b"startxref\n%d\n%%%%EOF\n" % len(data)


def test_pdf_earlier_revisions_and_unlisted_objects():
    data = carriers.pdf(NAME)
    with pikepdf.open(io.BytesIO(data)) as pdf:
        number = pdf.pages[0].Contents.objgen[0]
    stream = zlib.compress(carriers.note("tharrowgate"))
    unlisted = b"90 0 obj\n<< /Author <%b> >>\nendobj\n" % "\ufeffIsmene".encode("utf-16-be").hex().encode()
    unlisted += b"91 0 obj\n<< /Length %d >>\nstream\n%b\nendstream\nendobj\n" % (len(stream), stream)
    found = pieces("a.pdf", revised(data, number, b"<< /Length 1 >>\nstream\n \nendstream", unlisted))
    assert places(found) == [("a.pdf", "revision 1, page 1")]
    assert roles(found, "Ismene") == {Role.AUTHOR}
    assert hits(found, "tharrowgate")
    assert not rules(found)


def test_pdf_attachments():
    def attach(pdf):
        pdf.attachments["draft.pdf"] = carriers.pdf(NAME)

    found = pieces("a.pdf", edited_pdf(attach, compress_streams=False))
    assert places(found) == [("a.pdf!/draft.pdf", "page 1")]
    assert not rules(found)


def test_pdf_pictures_and_their_metadata():
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfgen.canvas import Canvas

    def write(out):
        canvas = Canvas(out)
        canvas.drawImage(ImageReader(io.BytesIO(image_file("JPEG", exif=carriers.exif(NAME)))), 0, 0)
        canvas.drawImage(ImageReader(carriers.picture("L")), 0, 100)
        canvas.drawInlineImage(carriers.picture(), 0, 200)
        canvas.save()

    found = pieces("a.pdf", written(write))
    assert places(found) == [("a.pdf", "page 1, picture, EXIF XPComment")]
    assert [picture.load().size for picture in of_type(found, Picture)] == [(56, 40)] * 3
    assert not rules(found)


def test_word_authors():
    from docx import Document

    document = Document()
    document.core_properties.last_modified_by = NAME
    document.add_comment(document.add_paragraph().add_run("a"), "check", author="tharrowgate")
    found = pieces("a.docx", written(document.save))
    assert Role.AUTHOR in roles(found)
    assert Role.AUTHOR in roles(found, "tharrowgate")


def test_unrelated_office_files_share_only_boilerplate():
    from pptx import Presentation

    def slides(text):
        deck = Presentation()
        deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = text
        return written(deck.save)

    for write in (carriers.docx, slides, workbook):
        found = pieces("a", write(NAME))
        own = [piece for piece in found if isinstance(piece, Text | Picture | File) and not piece.boilerplate]
        assert [file.path for file in of_type(own, File)] == ["a"]
        assert not of_type(own, Picture)
        assert hits(own)
        assert not [text for text in of_type(own, Text) if text.kind is not Kind.BYTES and b"xmlns" in text.data]


def workbook(text):
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.create_sheet("audit")
    for row in (["Readers"], [], ["Study", "note"], [7, "a"], [8.0, text]):
        sheet.append(row)
    sheet.oddFooter.left.text = "tharrowgate"
    return written(book.save)


def test_excel_cells():
    found = pieces("a.xlsx", workbook(NAME), columns=["study"])
    assert places(found)[0] == ("a.xlsx!/xl/worksheets/sheet2.xml", "sheet audit, cell B5")
    assert hits(found)[0][0].kind is Kind.ROWS
    assert len({path for path, _ in places(found)}) == 1
    assert hits(found, "tharrowgate")[0][0].kind is Kind.PROSE
    assert cells(found) == ["7", "8"]


def test_older_office_properties_in_their_code_page():
    author = "Оля Озерная\0".encode("cp1251")
    values = struct.pack("<IIII", 2, 1251, 30, len(author)) + author
    section = struct.pack("<6I", 24 + len(values), 2, 1, 24, 4, 32) + values
    properties = struct.pack("<HH20xI16xI", 0xFFFE, 0, 1, 48) + section
    # xlwt writes a compound file with one stream, which is renamed and overwritten.
    data = bytearray(carriers.xls(""))
    entry, name = data.index("Workbook".encode("utf-16-le")), "\x05SummaryInformation\0".encode("utf-16-le")
    data[entry : entry + 66] = name.ljust(64, b"\0") + struct.pack("<H", len(name))
    data[512 : 512 + len(properties)] = properties
    assert roles(pieces("a.doc", bytes(data)), "Оля Озерная") == {Role.AUTHOR}


def test_opendocument_cells_and_authors():
    row = '<table:table-row><table:table-cell table:number-columns-repeated="2"/><table:table-cell><text:p>{}</text:p></table:table-cell></table:table-row>'  # noqa: E501
    sheet = f'<table:table table:name="audit">{row.format("note")}{row.format(NAME)}</table:table>'
    meta = "<meta:initial-creator>tharrowgate</meta:initial-creator>"
    found = pieces("a.ods", carriers.odf(f"<office:spreadsheet>{sheet}</office:spreadsheet>", meta))
    assert places(found)[0] == ("a.ods!/content.xml", "sheet audit, cell C2")
    assert Role.AUTHOR in roles(found, "tharrowgate")


def test_xml_entities_are_not_resolved(tmp_path):
    (tmp_path / "private.txt").write_text(NAME, encoding="utf-8")
    part = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]><d><p>seen &e;</p></d>'
    found = pieces("a.docx", carriers.zip_of({"[Content_Types].xml": "<a/>", "word/document.xml": part}))
    assert hits(found, "seen")
    assert not hits(found)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_exif_authors_and_position(kind):
    exif = Image.Exif()
    exif[0x013B] = "tharrowgate"
    exif[0x8825] = {1: "N", 2: (59.0, 54.0, 1.5), 3: "E", 4: (10.0, 45.0, 0.0)}
    found = pieces("a", image_file(kind, exif=exif.tobytes()))
    assert Role.AUTHOR in roles(found, "tharrowgate")
    assert roles(found, "59 54 1.5") == {Role.POSITION}


def test_xmp_and_raw_profiles():
    info = PngImagePlugin.PngInfo()
    info.add_text("Raw profile type xmp", f"\nxmp\n{len(XMP):8}\n{XMP.hex()}\n", zip=True)
    for data in (image_file("PNG", pnginfo=info), image_file("JPEG", xmp=XMP), image_file("WEBP", xmp=XMP)):
        assert Role.AUTHOR in roles(pieces("a", data))


@pytest.mark.parametrize("kind", ["TIFF", "GIF", "PNG", "WEBP"])
def test_every_frame_is_a_picture(kind):
    data = image_file(kind, save_all=True, append_images=[carriers.picture().rotate(180)])
    first, second = (picture.load().convert("L").tobytes() for picture in of_type(pieces("a", data), Picture))
    assert first != second


def test_pictures_inside_an_unknown_binary():
    found = pieces("events.out", bytes(range(32)) * 9 + carriers.png(NAME) + bytes(9) + image_file("JPEG"))
    assert places(found) == [("events.out", "PNG at byte 288, PNG text Comment")]
    assert len(of_type(found, Picture)) == 2


def test_media_tags():
    import soundfile

    def write(out):
        with soundfile.SoundFile(out, "w", 8000, 1, format="FLAC") as sound:
            sound.artist = NAME
            sound.write([0.0] * 800)

    assert Role.AUTHOR in roles(pieces("a.flac", written(write)))
    assert Role.AUTHOR in roles(pieces("a.mp3", carriers.id3(NAME)))
    filmed = carriers.mp4("", carriers.box(b"\xa9xyz", b"\0\x12\x15\xc7+59.9139+010.7522/"))
    assert Role.POSITION in roles(pieces("a.mp4", filmed), "+59.9139")


def test_text_in_pixels_is_read_offline(monkeypatch):
    import numpy as np

    pytest.importorskip("rapidocr")
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    label = Image.new("L", (480, 320))
    ImageDraw.Draw(label).text((30, 30), "THARROWGATE", 255, ImageFont.load_default(36))
    data = carriers.dicom(np.asarray(label).astype(np.uint16) * 16)
    assert places(pieces("a.dcm", data, ocr=True), "THARROWGATE") == [("a.dcm", "frame 1, text in pixels")]
    assert not hits(pieces("a.dcm", data), "THARROWGATE")
    assert not attempts


def test_ocr_without_its_extra_is_refused(monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda _: None)
    with pytest.raises(UsageError, match="`ocr` extra"):
        ocr.require_ocr()
