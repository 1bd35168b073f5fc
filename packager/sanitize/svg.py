"""SVG: what editors record of the file's place and maker, and the metadata of embedded pictures."""

from packager.sanitize.data_uris import repair_data_uris
from packager.sanitize.job import Job, Stream, whole
from packager.sanitize.markup import Markup

_EDITOR_PATHS = ("docname", "docbase", "absref", "export-filename", "export-batch-path", "export-batch-name")
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_CREDITS = (
    *(
        _DUBLIN_CORE + name
        for name in ("creator", "contributor", "publisher", "rights", "date", "source", "identifier")
    ),
    "{adobe:ns:meta/}xmpmeta",
)
_ILLUSTRATOR = "{http://ns.adobe.com/AdobeIllustrator/10.0/}"


def repair_svg(source: Stream, target: Stream, job: Job) -> None:
    svg = Markup(whole(source))
    svg.set_attributes(svg.all(), dict.fromkeys(_EDITOR_PATHS))
    svg.set_attributes([svg.root], {"content": None})  # draw.io's source of the drawing
    svg.remove(svg.all(*_CREDITS, _ILLUSTRATOR + "pgf", _ILLUSTRATOR + "aipgf"))
    if svg.edits:
        job.note("removed SVG editor paths, creator and date")
    for element in svg.all("{*}image", "{*}feImage", "{*}img"):
        for key, value in element.items():
            if (repaired := repair_data_uris(str(value), job)) != value:
                element.set(key, repaired)
                svg.edits += 1
    target.write(svg.to_bytes())
