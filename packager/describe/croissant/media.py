"""Media types by file ending. Python's own table differs between machines, and our output must not."""

from packager.tables import table_format

PICTURE_TYPES = frozenset({"image/png", "image/jpeg"})
"""Those that mlcroissant loads without a further library."""
PLAIN_TEXT = "text/plain"

_OFFICE = "application/vnd.openxmlformats-officedocument."
_ENDINGS = {
    "application/dicom": "dcm dicom",
    "application/gzip": "gz tgz",
    "application/pdf": "pdf",
    "application/postscript": "eps ps",
    "application/toml": "toml",
    "application/vnd.ms-excel": "xls",
    "application/vnd.sqlite3": "sqlite sqlite3",
    "application/x-bzip2": "bz2",
    "application/x-hdf5": "h5 hdf5",
    "application/x-npy": "npy",
    "application/x-npz": "npz",
    "application/x-ipynb+json": "ipynb",
    "application/x-tar": "tar",
    "application/x-xz": "xz",
    "application/xml": "xml",
    "application/yaml": "yaml yml",
    "application/zip": "zip",
    "application/zstd": "zst",
    _OFFICE + "presentationml.presentation": "pptx",
    _OFFICE + "spreadsheetml.sheet": "xlsx",
    _OFFICE + "wordprocessingml.document": "docx",
    "audio/flac": "flac",
    "audio/mpeg": "mp3",
    "audio/ogg": "ogg",
    "audio/wav": "wav",
    "image/bmp": "bmp",
    "image/gif": "gif",
    "image/jpeg": "jpg jpeg",
    "image/png": "png",
    "image/svg+xml": "svg",
    "image/tiff": "tif tiff",
    "image/webp": "webp",
    "text/html": "html htm",
    "text/markdown": "md",
    PLAIN_TEXT: "txt log cfg ini rst bib r",
    "text/x-python": "py",
    "text/x-shellscript": "sh",
    "text/x-tex": "tex",
    "video/mp4": "mp4",
    "video/webm": "webm",
}
_BY_ENDING = {ending: media for media, endings in _ENDINGS.items() for ending in endings.split()}


def media_type(path: str) -> str:
    if named := table_format(path):
        return named.media_type
    return _BY_ENDING.get(path.rpartition(".")[2].lower(), "application/octet-stream")
