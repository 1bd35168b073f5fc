import base64
import io
import json

import nbformat
import pytest
from lxml import etree
from matplotlib.figure import Figure
from nbformat import v4
from PIL import Image

from tests.sanitize.support import NAME, USER, names_nobody, noise, photo, saved, written

PHOTO = base64.b64encode(photo()).decode()
BARE_PHOTO = base64.b64encode(saved(noise(), "JPEG")).decode()
DRAWING = f"""<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<!-- Created with Inkscape -->
<!DOCTYPE svg [<!ENTITY ns_svg "http://www.w3.org/2000/svg">]>
<svg xmlns="&ns_svg;" xmlns:sodipodi="urn:sodipodi" xmlns:inkscape="urn:inkscape" sodipodi:docname="{USER}.svg">
<g inkscape:export-filename="/home/{USER}/a.png" inkscape:label="Layer"><text>Café <tspan>au</tspan> lait</text></g>
<image sodipodi:absref="/home/{USER}/a.jpg" href="data:image/jpeg;base64,{PHOTO}"/></svg>
"""


def notebook():
    outputs = [v4.new_output("display_data", {"image/jpeg": PHOTO, "image/svg+xml": DRAWING, "text/plain": "é"})]
    outputs.append(v4.new_output("display_data", {"text/html": f'<img src="data:image/jpeg;base64,{PHOTO}">'}))
    code = v4.new_code_cell("plot()", outputs=outputs, metadata={"tags": ["a"], "executionInfo": {"user": NAME}})
    note = v4.new_markdown_cell("![](attachment:a.jpg)", attachments={"a.jpg": {"image/jpeg": PHOTO}})
    metadata = {
        "authors": [{"name": NAME}],
        "colab": {"authorship_tag": USER},
        "papermill": {"input_path": f"/home/{USER}/a.ipynb"},
        "kernelspec": {"name": f"conda-env-{USER}", "display_name": f"Python ({USER})", "language": "python"},
        "language_info": {"name": "python", "version": "3.11.7"},
    }
    return nbformat.writes(v4.new_notebook(cells=[code, note], metadata=metadata)).encode()


@pytest.mark.parametrize("name", ["a.ipynb", "renamed.txt"])
def test_a_notebook_keeps_its_cells_and_loses_its_metadata(bench, name):
    repaired = bench.repaired(name, notebook())
    assert names_nobody(repaired)
    assert (repaired.count(BARE_PHOTO.encode()), repaired.count(PHOTO.encode())) == (4, 0)
    after = nbformat.reads(repaired.decode(), 4)
    nbformat.validate(after)
    assert (after.cells[0].source, after.cells[0].metadata) == ("plot()", {"tags": ["a"]})
    assert after.metadata.kernelspec == {"name": "python3", "display_name": "Python 3", "language": "python"}
    assert nbformat.writes(after).encode() + b"\n" == repaired


def test_what_is_no_whole_notebook_is_left(bench):
    assert bench.untouched("a.ipynb", notebook()[:-20])
    assert bench.untouched("a.ipynb", notebook().replace(b'"nbformat": 4', b'"cells": [], "nbformat": 4'))
    assert bench.untouched("a.json", json.dumps({"cells": [{"metadata": {"type": "T cell"}}]}).encode())


def test_an_svg_loses_editor_paths(bench):
    repaired = bench.repaired("figure", DRAWING.encode())
    assert names_nobody(repaired)
    root = etree.fromstring(repaired)
    assert "".join(root[0].itertext()) == "Café au lait"
    assert Image.open(io.BytesIO(base64.b64decode(root[1].get("href").partition(",")[2]))).info.get("exif") is None


def test_an_svg_from_matplotlib_loses_its_creator_and_keeps_its_drawing(bench):
    figure = Figure(figsize=(2, 2))
    figure.suptitle("Accuracy")
    original = written(lambda out: figure.savefig(out, format="svg", metadata={"Creator": NAME}))
    repaired = bench.repaired("a.svg", original)
    assert names_nobody(repaired)
    before, after = ([etree.tostring(part) for part in etree.fromstring(data)[1:]] for data in (original, repaired))
    assert before == after


def test_an_external_entity_is_not_loaded(bench):
    drawing = f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{bench.file.as_uri()}">]><svg docname="a"><text>&e;</text></svg>'
    assert bench.untouched("a.svg", drawing.encode())
