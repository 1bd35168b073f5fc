"""What macOS adds to an archive: a file's extended attributes, with its download origin, and a folder's listing."""

REMOVED_LITTER = "removed macOS attribute files"


def is_litter(name: str, head: bytes) -> bool:
    base = name.rpartition("/")[2]
    return (base.startswith("._") and head.startswith(b"\0\5\x16\7")) or (base == ".DS_Store" and head[4:8] == b"Bud1")
