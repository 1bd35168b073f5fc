"""DICOM, NIfTI, NRRD and EDF."""

import io
import logging
import re
import warnings
import zlib
from functools import partial
from typing import TYPE_CHECKING, Any

from packager.formats.binary import is_file, read_stored
from packager.formats.compressed import Expansion
from packager.formats.images import check_pixels
from packager.formats.pieces import Kind, Picture, Role
from packager.formats.signatures import mostly_text
from packager.formats.source import HEAD_BYTES, WHOLE_BYTES, Nested, Output, Source, Unreadable, unread
from packager.formats.text import decoded, field

if TYPE_CHECKING:
    from PIL.Image import Image

warnings.filterwarnings("ignore", module="pydicom|nibabel")

_ROLE_KEYWORDS = {
    Role.PATIENT: "PatientName PatientBirthDate AccessionNumber OtherPatientNames PatientBirthName",
    Role.ORGANIZATION: "InstitutionName InstitutionAddress InstitutionalDepartmentName StationName",
    Role.AUTHOR: """ReferringPhysicianName PerformingPhysicianName OperatorsName NameOfPhysiciansReadingStudy
        PhysiciansOfRecord RequestingPhysician ContentCreatorName ReviewerName VerifyingObserverName""",
    Role.POSITION: "GPSLatitude GPSLongitude",
}
_ROLES = {keyword: role for role, keywords in _ROLE_KEYWORDS.items() for keyword in keywords.split()}
_PIXEL_TAGS = (0x7FE00008, 0x7FE00009, 0x7FE00010)
_NUMBERS = {"US", "SS", "FL", "FD", "AT", "OF", "OD", "OL", "OV"}
_DEFLATED = b"1.2.840.10008.1.2.1.99"
_UNDEFINED_LENGTH = 0xFFFFFFFF
_FILLER_BYTES = 64
_HIGH_THROUGHPUT = tuple(f"1.2.840.10008.1.2.4.{number}" for number in (201, 202, 203))
_DEFERRED_BYTES = 1 << 20
_EDF_PATIENT = re.compile(
    rb"(?P<code>\S+) (?P<sex>[MFXmf]) (?P<birthdate>X|\d\d-\w{3}-\d{4})(?: (?P<name>\S+))?(?P<notes>.*)", re.S
)
_EDF_RECORDING = re.compile(rb"Startdate (?P<date>\S+) (?P<code>\S+) (?P<technician>\S+)(?P<equipment>.*)", re.S)
_RECORD_NUMBER = re.compile(rb"\d{6}")
"""A study's own codes for its subjects are shorter."""


def read_dicom(source: Source) -> Output:
    import pydicom

    is_deflated = _DEFLATED in source.head
    if is_deflated:
        _measure_body(source)
    # Without the preamble there is no mark, and the first tag or the file's name has vouched for it.
    if source.head[128:132] != b"DICM" and source.head[:2] not in (b"\2\0", b"\x08\0", b"\0\x08"):
        raise ValueError("it has no DICOM header")
    stream = source.window()
    # pydicom takes a buffered stream for a file on disk, which it would open again by name.
    stream = getattr(stream, "raw", stream)
    dataset = pydicom.dcmread(stream, defer_size=_DEFERRED_BYTES, force=True)
    # Where compressed pixels are cut short, pydicom only warns, and steps back to their start.
    is_cut = not is_deflated and stream.tell() < source.size and source.at(stream.tell() - 4, 4) == b"\xff" * 4
    if not len(dataset):
        raise EOFError("it is cut short")
    last: Any = dataset.get_item(max(dataset.keys()), keep_deferred=True)
    yield from _elements(source, dataset.file_meta, "")
    yield from _elements(source, dataset, "")
    if is_deflated:
        yield Nested(_body(source), read=read_stored)
    elif getattr(last, "length", _UNDEFINED_LENGTH) != _UNDEFINED_LENGTH:
        source.require(last.value_tell + last.length)
    if is_cut:
        raise EOFError("it is cut short")
    yield from _frames(source, dataset)


def _body(source: Source) -> Expansion:
    """What follows the file meta group, in the deflated transfer syntax."""
    return Expansion(source, 144 + int.from_bytes(source.exactly(140, 4), "little"), zlib.decompressobj(-15))


def _measure_body(source: Source) -> None:
    """pydicom inflates the whole body at once."""
    size = 0
    for chunk in _body(source):
        source.budget.foresee(size := size + len(chunk))
        if size > WHOLE_BYTES:
            raise MemoryError


def _elements(source: Source, dataset: Any, within: str) -> Output:
    for tag in sorted(dataset.keys()):
        if tag in _PIXEL_TAGS:
            continue
        location = f"{within}tag ({tag.group:04X},{tag.element:04X})"
        stored = dataset.get_item(tag, keep_deferred=True).value
        try:
            element = dataset[tag]
        except Exception as error:
            if isinstance(stored, bytes):  # a value that breaks its type's rules is still text
                yield from field(source, "", stored, location)
            else:
                yield unread(error, "A DICOM tag", location)
            continue
        yield from _element(source, dataset, element, f"{location} {element.keyword}".strip())


def _element(source: Source, dataset: Any, element: Any, location: str) -> Output:
    value = element.value
    if element.VR == "SQ":
        for number, item in enumerate(value, 1):
            yield from _elements(source, item, f"{location}, item {number}, ")
    elif element.tag.group >> 8 == 0x60 and element.tag.element == 0x3000:
        yield Picture(partial(_overlay, dataset, element.tag.group), location)
    elif element.VR in _NUMBERS or element.is_empty:
        return
    elif not isinstance(value, bytes):
        text = "\n".join(map(str, value)) if element.VM > 1 else str(value)
        yield from field(source, element.keyword, text, location, _ROLES.get(element.keyword, Role.NONE))
    elif is_file(value[:HEAD_BYTES]) or element.keyword == "EncapsulatedDocument":
        yield Nested(value, location=location)
    elif mostly_text(value[:HEAD_BYTES]):
        from pydicom.charset import convert_encodings, decode_bytes

        # A private tag whose type is unknown comes as bytes, in the character set of its item.
        text = decode_bytes(value, convert_encodings(dataset.original_character_set), set())
        yield from field(source, element.keyword, text, location)


def _overlay(dataset: Any, group: int) -> "Image":
    from packager.formats.pixels import to_image

    planes = dataset.overlay_array(group)
    return to_image((planes.max(axis=0) if planes.ndim == 3 else planes) * 255)


def _frames(source: Source, dataset: Any) -> Output:
    stored = [dataset.get_item(tag, keep_deferred=True) for tag in _PIXEL_TAGS if tag in dataset]
    # Some objects that are no picture carry a few bytes of filler under that tag.
    if not stored or ("Rows" not in dataset and getattr(stored[0], "length", _UNDEFINED_LENGTH) <= _FILLER_BYTES):
        return
    check_pixels(source, int(dataset.get("Columns") or 0), int(dataset.get("Rows") or 0))
    stated = str(dataset.get("NumberOfFrames") or 1)
    count = max(1, int(stated)) if stated.isdigit() else 1
    source.budget.foresee(members=count - 1)
    for index in range(count):
        yield Picture(partial(_frame, dataset, index), f"frame {index + 1}")


def _frame(dataset: Any, index: int) -> "Image":
    from pydicom.pixels.processing import apply_color_lut
    from pydicom.pixels.utils import pixel_array
    from pydicom.uid import ExplicitVRLittleEndian

    from packager.formats.pixels import to_image

    syntax = dataset.file_meta.setdefault("TransferSyntaxUID", ExplicitVRLittleEndian).value
    try:
        pixels = _high_throughput(dataset, index) if syntax in _HIGH_THROUGHPUT else pixel_array(dataset, index=index)
    except RuntimeError:  # pydicom's word for a missing decoder, and for one that gave up
        message = f"No decoder could read these pixels ({syntax.name}). Save the file without compression."
        raise Unreadable("coverage.unsupported", message) from None
    if dataset.get("PhotometricInterpretation") == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dataset)
    elif dataset.get("PhotometricInterpretation") == "MONOCHROME1":
        pixels = pixels.max() - pixels  # stored with white as zero
    return to_image(pixels)


def _high_throughput(dataset: Any, index: int) -> Any:
    """Pillow reads this form of JPEG 2000, but pydicom does not offer it there."""
    import numpy as np
    from PIL import Image
    from pydicom.encaps import get_frame

    frame = get_frame(dataset.PixelData, index, number_of_frames=int(dataset.get("NumberOfFrames") or 1))
    return np.asarray(Image.open(io.BytesIO(frame), formats=["JPEG2000"]))


def read_nifti(source: Source) -> Output:
    import nibabel

    from packager.formats.arrays import stored_array
    from packager.formats.pixels import to_image

    logging.getLogger("nibabel.global").disabled = True
    is_second = b"\x1c\x02" in source.head[:4] or b"\x02\x1c" in source.head[:4]
    kind = nibabel.Nifti2Header if is_second else nibabel.Nifti1Header
    header = kind(source.exactly(0, kind.sizeof_hdr), check=False)
    if header["sizeof_hdr"] != kind.sizeof_hdr:
        raise ValueError("it has no NIfTI header")
    for key in ("descrip", "aux_file", "intent_name", "db_name"):
        if key in header:
            yield from field(source, key, header[key].tobytes().replace(b"\0", b" "), f"header {key}")
    is_single = header["magic"].item().startswith(b"n+")
    start = int(header["vox_offset"]) if is_single else source.size
    position = kind.sizeof_hdr + 4
    while source.at(kind.sizeof_hdr, 1).strip(b"\0") and position + 8 < start:
        length = int.from_bytes(source.exactly(position, 4), "little" if header.endianness == "<" else "big")
        if length < 8:
            break
        yield Nested(source.exactly(position + 8, length - 8).rstrip(b"\0"), location=f"extension at byte {position}")
        position += length
    if is_single:
        volume = stored_array(source, "", header.get_data_dtype(), header.get_data_shape()[::-1], start)
        if len(volume.shape) >= 2 and volume.dtype.kind in "uif" and min(volume.shape[-2:]) > 1:
            check_pixels(source, *volume.shape[-2:])
            # The slices of the first volume; later ones are the same anatomy at other times.
            outer = (0,) * max(0, len(volume.shape) - 3)
            for index in range(volume.shape[-3] if len(volume.shape) > 2 else 1):
                where = (*outer, index) if len(volume.shape) > 2 else ()
                yield Picture(lambda where=where: to_image(volume.take(where)), f"slice {index + 1}")  # type: ignore[misc]


def read_nrrd(source: Source) -> Output:
    header = re.match(rb".*?(?:\r?\n\r?\n|\Z)", source.at(0, 1 << 20), re.S)[0]  # type: ignore[index]
    yield from decoded(source, header, Kind.PROSE, "header")
    if len(header) < source.size:
        yield Nested(source.window(len(header)), location="data")
    source.cover()


def read_edf(source: Source) -> Output:
    """EDF+ divides the two fields into parts. Plain EDF leaves them free, so there all of the first is the patient."""
    header = source.exactly(0, 256)
    patient, recording = (header[start : start + 80].strip(b" \0") for start in (8, 88))
    parts = _EDF_PATIENT.fullmatch(patient)
    for key, value in (parts.groupdict(b"") if parts else {"identification": patient}).items():
        is_personal = key in ("birthdate", "name", "identification") or _RECORD_NUMBER.search(value)
        role = Role.PATIENT if is_personal else Role.NONE
        yield from field(source, f"patient {key}", value, f"header, patient {key}", role)
    parts = _EDF_RECORDING.fullmatch(recording)
    for key, value in (parts.groupdict() if parts else {"identification": recording}).items():
        is_accession = key == "code" and _RECORD_NUMBER.search(value)
        role = Role.AUTHOR if key == "technician" else Role.PATIENT if is_accession else Role.NONE
        yield from field(source, f"recording {key}", value, f"header, recording {key}", role)
    source.cover(0, 168)
    # A recorder that was not stopped leaves -1 as the number of records.
    records, signals = (int(number.strip(b"\0")) for number in (header[236:244], header[252:256]))
    samples = source.exactly(256 + 216 * signals, 8 * signals).replace(b"\0", b" ")
    record_bytes = sum(int(samples[at : at + 8]) for at in range(0, len(samples), 8)) * (3 if header[0] == 0xFF else 2)
    source.require(256 * (signals + 1) + max(records, 0) * record_bytes)
