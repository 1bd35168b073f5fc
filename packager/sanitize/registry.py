"""The repairers. A file's first bytes choose one, and its module is imported only then."""

import re

HEAD_BYTES = 4096

_XML_PROLOGUE = rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>)*+"

REPAIRERS: tuple[tuple[bytes, str], ...] = (
    # A DICOM file may open with a TIFF header, so it comes first. Nothing repairs it.
    (rb".{128}DICM", ""),
    (rb".{257}ustar[\0 ]", "tar.repair_tar"),
    (rb"\x89PNG\r\n\x1a\n", "png.repair_png"),
    (rb"\xff\xd8\xff", "jpeg.repair_jpeg"),
    (rb"II[*+]\0|MM\0[*+]", "tiff.repair_tiff"),
    (rb"RIFF....WEBP", "webp.repair_webp"),
    (rb"....ftyp(?:avi[fs]|hei[cxms]|hev[cx]|mif[123]|msf1)", "heif.repair_heif"),
    (rb"GIF8[79]a", "gif.repair_gif"),
    (rb"\s{0,64}%PDF-", "pdf.repair_pdf"),
    (rb"PK\x03\x04", "zip.repair_zip"),
    (rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "legacy_office.repair_legacy_office"),
    (rb"\x1f\x8b\x08", "compressed.repair_gzip"),
    (rb"BZh[1-9]1AY&SY", "compressed.repair_bzip2"),
    (rb"\xfd7zXZ\0", "compressed.repair_xz"),
    (rb"\x28\xb5\x2f\xfd", "compressed.repair_zstd"),
    (rb"PAR1", "parquet.repair_parquet"),
    (_XML_PROLOGUE + rb"<(?:svg:)?svg[\s>]", "svg.repair_svg"),
    (_XML_PROLOGUE + rb"<office:document\s", "odf.repair_flat_odf"),
    (
        rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells"\s*:\s*\[|nbformat(?:_minor)?"|metadata"\s*:.*?"(?:kernelspec|nbformat|colab)")',
        "notebook.repair_notebook",
    ),
)

TEXT_STEPS = ("text.replace_text", "anonymous.anonymize_text", "anonymous.anonymize_notebook")
_ANONYMIZERS = {
    "notebook.repair_notebook": "anonymous.anonymize_notebook",
    "parquet.repair_parquet": "anonymous.anonymize_parquet",
}
_ANY = re.compile(b"|".join(b"(%s)" % signature for signature, _ in REPAIRERS), re.DOTALL)
_TEXT_FORMATS = ("svg.", "odf.", "notebook.")
_CONTROL = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1f]")


def repairers_for(head: bytes, name: str, *, replacing: bool, anonymizing: bool = False) -> list[str]:
    """The `module.function` of each repairer that applies, in the order in which they run."""
    match = _ANY.match(head)
    if match and match.lastindex:
        chosen = REPAIRERS[match.lastindex - 1][1]
        is_text = chosen.startswith(_TEXT_FORMATS)
    else:
        # A notebook's keys come in any order, so its first bytes need not give it away.
        chosen = "notebook.repair_notebook" if name.lower().endswith(".ipynb") else ""
        is_text = (replacing or anonymizing) and (
            head.startswith((b"\xff\xfe", b"\xfe\xff")) or not _CONTROL.search(head)
        )
    # The user's own replacements come first, so that their words are the ones that ship.
    replacer = "text.replace_text" if replacing and is_text else ""
    anonymizer = _ANONYMIZERS.get(chosen, "anonymous.anonymize_text" if is_text else "") if anonymizing else ""
    return [step for step in (chosen, replacer, anonymizer) if step]
