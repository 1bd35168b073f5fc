"""Word, Excel and PowerPoint 97-2003: property sets are emptied in place, and no stream changes its size."""

import shutil
import struct

import olefile

from packager.sanitize.job import WHOLE_BYTES, Job, Stream, Unrepairable

_PROPERTY_SETS = ("\x05SummaryInformation", "\x05DocumentSummaryInformation")
_DOCUMENTS = ("WordDocument", "Workbook", "PowerPoint Document")
_SEALS = ("EncryptedSummary", "EncryptionInfo", "_signatures", "_xmlsignatures")
_FIRST_SECTION_AT = 48
# One property, the code page, which every set must have.
_EMPTY_SECTION = struct.pack("<4IIH2x", 24, 1, 1, 16, 2, 1252)
_END_OF_SHEET, _PASSWORD, _LAST_USER = 0x0A, 0x2F, 0x5C
_WORD_ENCRYPTED_AT = 11


def repair_legacy_office(source: Stream, target: Stream, job: Job) -> None:
    with olefile.OleFileIO(source, raise_defects=olefile.DEFECT_INCORRECT) as document:
        if not any(map(document.exists, _DOCUMENTS)) or any(map(document.exists, _SEALS)):
            return
        names = [name for name in (*_PROPERTY_SETS, *_DOCUMENTS) if document.exists(name)]
        if any(document.get_size(name) > WHOLE_BYTES for name in names):
            return
        old = {name: document.openstream(name).read() for name in names}
    if "WordDocument" in old and old["WordDocument"][_WORD_ENCRYPTED_AT] & 1:
        return
    new = {name: _emptied(old[name]) for name in _PROPERTY_SETS if name in old}
    if "Workbook" in old:
        new["Workbook"] = _without_last_user(old["Workbook"])
    if changed := {name: data for name, data in new.items() if data != old[name]}:
        source.seek(0)
        shutil.copyfileobj(source, target)
        with olefile.OleFileIO(target, write_mode=True) as document:
            for name, data in changed.items():
                document.write_stream(name, data)
        job.note("removed document properties")


def _emptied(properties: bytes) -> bytes:
    if not properties.startswith(b"\xfe\xff") or len(properties) < _FIRST_SECTION_AT + len(_EMPTY_SECTION):
        raise Unrepairable
    header = properties[:24] + struct.pack("<I16sI", 1, properties[28:44], _FIRST_SECTION_AT)
    return (header + _EMPTY_SECTION).ljust(len(properties), b"\0")


def _without_last_user(workbook: bytes) -> bytes:
    at, kind = 0, 0
    while kind != _END_OF_SHEET:
        kind, size = struct.unpack_from("<HH", workbook, at)
        at += 4 + size
        if kind == _PASSWORD:
            raise Unrepairable
        if kind == _LAST_USER:
            return workbook[: at - size] + b"\2\0\0".ljust(size) + workbook[at:]
    return workbook
