import io

import pikepdf
import pypdfium2
import pytest
from matplotlib.figure import Figure
from pikepdf import Array, Dictionary, Name
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.sanitize.support import NAME, USER, names_nobody, photo, written

LINK = "https://example.org/data"


def paper(author=NAME):
    buffer = io.BytesIO()
    canvas = Canvas(buffer)
    canvas.setAuthor(author)
    for text in ("First page", "Second page"):
        canvas.drawString(72, 720, text)
        canvas.linkURL(LINK, (72, 710, 300, 735))
        canvas.drawImage(ImageReader(io.BytesIO(photo())), 72, 300)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def annotated(**options):
    pdf = pikepdf.open(io.BytesIO(paper()))
    with pdf.open_metadata() as xmp:
        xmp["dc:creator"] = [NAME]
    page = pdf.pages[0].obj
    page.Metadata = pdf.make_stream(NAME.encode(), Type=Name.Metadata, Subtype=Name.XML)
    page.PieceInfo = Dictionary(Illustrator=Dictionary(Private=USER))
    figure = pdf.make_stream(b"", Subtype=Name.Form, BBox=[0, 0, 1, 1])
    figure["/PTEX.FileName"], figure["/PTEX.InfoDict"] = (
        f"/home/{USER}/a.pdf",
        pdf.make_indirect(Dictionary(Author=NAME)),
    )
    page.Resources.XObject.Thumb = figure
    page.Annots.append(Dictionary(Subtype=Name.Text, Rect=[0, 0, 9, 9], T=NAME, M="D:20260304", Contents="Check this"))
    page.Annots.append(pdf.make_indirect(Dictionary(Subtype=Name.Widget, Rect=[0, 0, 9, 9], T="score", FT=Name.Tx)))
    pdf.Root.AcroForm = Dictionary(Fields=[page.Annots[2]])
    pdf.attachments["scan.jpg"] = pikepdf.AttachedFileSpec(pdf, photo(), mod_date="D:20260304")
    return written(lambda out: pdf.save(out, **options))


def everything_in(data):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        return data + written(lambda out: pdf.save(out, qdf=True, object_stream_mode=pikepdf.ObjectStreamMode.disable))


def pages(data):
    document = pypdfium2.PdfDocument(data)
    return [(page.get_textpage().get_text_range(), page.render(scale=0.4).to_pil().tobytes()) for page in document]


def updated(data):
    """Appends a revision with empty document information, as ExifTool does."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        info, root, size = pdf.docinfo.objgen[0], pdf.Root.objgen[0], pdf.trailer.Size
    body, previous = f"{info} 0 obj\n<<>>\nendobj\n", int(data.rsplit(b"startxref")[-1].split()[0])
    table = f"xref\n{info} 1\n{len(data):010} 00000 n \ntrailer\n<</Size {size}/Root {root} 0 R/Prev {previous}>>\n"
    return data + f"{body}{table}startxref\n{len(data) + len(body)}\n%%EOF\n".encode()


def chart(**metadata):
    figure = Figure(figsize=(2, 2))
    figure.suptitle("Accuracy")
    return written(lambda out: figure.savefig(out, format="pdf", metadata=metadata))


@pytest.mark.parametrize(
    "options", [{}, {"linearize": True}, {"object_stream_mode": pikepdf.ObjectStreamMode.generate}]
)
def test_metadata_goes_at_every_level_and_the_pages_stay(bench, options):
    original = annotated(**options)
    repaired = bench.repaired("paper.pdf", original)
    assert names_nobody(everything_in(repaired))
    assert b"D:2026" not in everything_in(repaired)
    assert pages(repaired) == pages(original)
    with pikepdf.open(io.BytesIO(repaired)) as pdf:
        link, comment, field = pdf.pages[0].Annots
        assert (link.A.URI, comment.Contents, field.T) == (LINK, "Check this", "score")
        assert "/Thumb" in pdf.pages[0].Resources.XObject
        assert pdf.attachments["scan.jpg"].get_file().read_bytes().startswith(b"\xff\xd8")
    assert "paper.pdf!/scan.jpg" in {entry.path for entry in bench.repairs}


def test_an_earlier_revision_goes(bench):
    assert names_nobody(everything_in(bench.repaired("a.pdf", updated(chart(Author=NAME)))))


def test_the_bytes_do_not_depend_on_the_metadata_that_went(bench):
    assert bench.repaired("a.pdf", paper()) == bench.repaired("a.pdf", paper("Someone Else"))


def test_what_cannot_be_rewritten_safely_is_left(bench):
    with pikepdf.open(io.BytesIO(paper())) as pdf:
        locked = [
            written(lambda out, u=user: pdf.save(out, encryption=pikepdf.Encryption("x", u))) for user in ("", "y")
        ]
        pdf.Root.Perms = Dictionary(DocMDP=Dictionary(ByteRange=Array([0, 1, 2, 3]), Contents="signature"))
        signed = written(pdf.save)
    damaged = [paper()[:-300], updated(paper())[:-40], paper().replace(b"endobj", b"", 3)]
    for data in (*locked, signed, *damaged):
        assert bench.untouched("a.pdf", data, [(NAME, "Anonymous")])
