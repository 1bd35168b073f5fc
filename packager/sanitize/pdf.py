"""PDF: metadata goes at every level, and only what the last revision uses is written, as it was stored."""

import re
import warnings
from collections.abc import Iterator

import pikepdf
from pikepdf import Array, Dictionary, Name, Object

from packager.sanitize.job import BLOCK_BYTES, Job, Stream, Unrepairable, size_of

_PRIVATE_KEYS = {
    "/PieceInfo": "removed editors' private data",
    "/LastModified": "removed editors' private data",
    "/SpiderInfo": "removed editors' private data",
    "/Thumb": "removed page thumbnails",
}
_TRAILER_KEYS = {
    "/Root",
    "/Size",
    "/ID",
    "/Prev",
    "/XRefStm",
    "/Type",
    "/W",
    "/Index",
    "/Length",
    "/Filter",
    "/DecodeParms",
}
# Dictionaries whose keys are names that the author chose, and may spell anything.
_NAMED_BY_AUTHOR = {"/Font", "/XObject", "/Dests", "/CharProcs", "/ColorSpace", "/Pattern", "/Shading", "/ExtGState"}
# Slips of common writers, over which nothing is lost.
_HARMLESS = re.compile("object has offset 0|reported number of objects|duplicated key|entry for the xref stream itself")


def repair_pdf(source: Stream, target: Stream, job: Job) -> None:
    _require_whole_last_revision(source)
    with (
        warnings.catch_warnings(action="ignore"),
        pikepdf.open(source, attempt_recovery=False, inherit_page_attributes=False) as pdf,
    ):
        if pdf.is_encrypted:
            raise Unrepairable
        for key in sorted(pdf.trailer.keys() - _TRAILER_KEYS):
            if key != "/Info" or pdf.trailer.get(key):
                job.note("removed PDF document information")
            del pdf.trailer[key]
        used: set[tuple[int, int]] = set()
        for node in _dictionaries(pdf.Root, used):
            _scrub(node, job)
            if isinstance(node, pikepdf.Stream):
                _repair_stream(pdf, node, job)
        if ("/Prev" in pdf.trailer and not pdf.is_linearized) or (not job.repairs and _has_history(pdf, used)):
            job.note("removed earlier revisions and unused objects")
        if not job.repairs:
            return
        # The first half of an identifier outlives every save, and is a hash of the time and the path.
        if "/ID" in pdf.trailer:
            del pdf.trailer["/ID"]
        pdf.save(
            target,
            deterministic_id=True,
            fix_metadata_version=False,
            compress_streams=False,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
        )
        if not all(_HARMLESS.search(str(warning)) for warning in pdf.get_warnings()):
            raise Unrepairable


def _require_whole_last_revision(source: Stream) -> None:
    """A file cut off in an update would otherwise be read as the revision before."""
    source.seek(max(0, size_of(source) - BLOCK_BYTES))
    _, marker, rest = source.read().rpartition(b"%%EOF")
    if not marker or re.search(rb"\d\s+obj|xref", rest):
        raise Unrepairable
    source.seek(0)


def _dictionaries(root: Object, used: set[tuple[int, int]]) -> Iterator[Object]:
    """Each dictionary and stream under the root. What the caller deletes from one is not entered."""
    waiting = [("", root)]
    while waiting:
        key, node = waiting.pop()
        if node.is_indirect:
            if node.objgen in used:
                continue
            used.add(node.objgen)
        if isinstance(node, Array):
            waiting += [("", child) for child in node.as_list() if isinstance(child, Object)]
        elif isinstance(node, Dictionary | pikepdf.Stream):
            if key not in _NAMED_BY_AUTHOR:
                yield node
            waiting += [(name, child) for name, child in sorted(node.items()) if isinstance(child, Object)]


def _scrub(node: Object, job: Job) -> None:
    keys = node.keys()
    if "/ByteRange" in keys and "/Contents" in keys:  # a signature, which any change would void
        raise Unrepairable
    doomed = {key: what for key, what in _PRIVATE_KEYS.items() if key in keys}
    doomed |= {
        key: "removed the paths of included figures" for key in sorted(keys) if key.startswith(("/PTEX.", "/PTEX_"))
    }
    if "/Metadata" in keys and isinstance(node.get("/Metadata"), pikepdf.Stream):
        doomed["/Metadata"] = "removed XMP"
    if "/Rect" in keys and "/Subtype" in keys:
        # A form field's /T is its name, not its author.
        stamps = ("/M",) if node.get("/Subtype") == Name.Widget else ("/T", "/M", "/CreationDate")
        doomed |= {key: "removed comment authors and dates" for key in stamps if key in keys}
    for key, what in doomed.items():
        del node[key]
        job.note(what)
    if "/EF" in keys and isinstance(node.EF, Dictionary):
        for stream in {stream.objgen: stream for _, stream in sorted(node.EF.items())}.values():
            _repair_attachment(stream, str(node.get("/UF", node.get("/F", "attachment"))), job)


def _repair_attachment(stream: Object, name: str, job: Job) -> None:
    details = stream.get("/Params", Dictionary())
    for key in sorted(details.keys() & {"/CreationDate", "/ModDate"}):
        del details[key]
        job.note("removed attachment dates")
    data = stream.read_bytes()
    if (repaired := job.embedded(name, data)) != data:
        stream.write(repaired)
        stream.Params = Dictionary(Size=len(repaired))


def _repair_stream(pdf: pikepdf.Pdf, stream: Object, job: Job) -> None:
    filters = _listed(stream.get("/Filter"))
    if not filters or filters[-1] != Name.DCTDecode:
        return
    data, parameters = stream.read_raw_bytes(), _listed(stream.get("/DecodeParms"))
    if len(filters) > 1:  # ReportLab and others wrap the JPEG in a second filter
        wrapper = pikepdf.Stream(pdf, data, Filter=Array(filters[:-1]))
        if parameters:
            wrapper.DecodeParms = Array(parameters[:-1])
        data = wrapper.read_bytes()
    if (repaired := job.embedded(f"object {stream.objgen[0]}.jpg", data)) != data:
        stream.write(repaired, filter=Name.DCTDecode, decode_parms=parameters[-1] if parameters else None)  # type: ignore[arg-type]


def _listed(value: Object | None) -> list[Object]:
    if value is None:
        return []
    return list(value.as_list()) if isinstance(value, Array) else [value]


def _has_history(pdf: pikepdf.Pdf, used: set[tuple[int, int]]) -> bool:
    if "/Prev" in pdf.trailer:
        return True
    stored = (pdf.get_object(number) for number in pdf.get_xref_table().keys() - used)
    return any(
        isinstance(node, pikepdf.String)
        or (isinstance(node, Dictionary) and len(node) > 0)
        or (isinstance(node, pikepdf.Stream) and node.get("/Type") not in (Name.ObjStm, Name.XRef))
        for node in stored
    )
