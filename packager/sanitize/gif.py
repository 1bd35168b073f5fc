"""GIF: comments and application blocks go; frames, timing, looping and the colour profile stay."""

from packager.formats.images import gif_blocks
from packager.sanitize.job import Job, Stream, copy

# Frame control and drawn text, then the applications for looping and colour.
_KEPT = (b"!\xf9", b"!\x01", b"!\xff\x0bNETSCAPE2.0", b"!\xff\x0bANIMEXTS1.0", b"!\xff\x0bICCRGBG1012")


def repair_gif(source: Stream, target: Stream, job: Job) -> None:
    stored, end = job.reading(source), 0
    for start, end in gif_blocks(stored):
        head = stored.at(start, min(end - start, 16))
        if head.startswith(b"!") and not head.startswith(_KEPT):
            job.note("removed GIF comments and XMP")
        else:
            copy(stored.window(start, end), target, end - start)
    if end < stored.size:
        job.note("removed bytes after the picture")
