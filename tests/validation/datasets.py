"""Small invented datasets, and what mlcroissant alone makes of them."""

import hashlib
import io
import json
import zipfile
from dataclasses import dataclass, field

import mlcroissant
import pyarrow as pa
import pyarrow.parquet as pq
from mlcroissant._src.core.context import Context, CroissantVersion
from mlcroissant._src.core.rdf import make_context
from PIL import Image

from packager.runtime.workers import Workers
from packager.validation import fix_file, validate_file

CSV, TSV, JSON = "text/csv", "text/tab-separated-values", "application/json"
JSONL, PARQUET = "application/jsonlines", "application/x-parquet"
MEDIA_TYPES = {"csv": CSV, "tsv": TSV, "json": JSON, "jsonl": JSONL, "parquet": PARQUET, "zip": "application/zip"}
VENUE = "neurips-2026"
ANSWERS = {
    "rai:dataLimitations": "The rows are invented, and show nothing about real orchards.",
    "rai:dataBiases": "Every tree is an apple tree, so other fruit is not covered.",
    "rai:personalSensitiveInformation": "No row describes a person.",
    "rai:dataUseCases": "Trying tools that read Croissant files.",
    "rai:dataSocialImpact": "No effect is expected, since nothing real is measured.",
    "rai:hasSyntheticData": False,
    "prov:wasDerivedFrom": [{"@type": "prov:Entity", "@id": "urn:example:census", "prov:label": "Tree census"}],
    "prov:wasGeneratedBy": [{"@type": "prov:Activity", "prov:label": "Counting", "description": "Trees were counted."}],
}


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def parquet(rows):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), stream)
    return stream.getvalue()


def png():
    stream = io.BytesIO()
    Image.new("RGB", (3, 2), "green").save(stream, "PNG")
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def make_field(name, data_type, origin, kind="fileObject", transform=None, **extract):
    source = {kind: {"@id": origin}, "extract": extract} | ({"transform": transform} if transform else {})
    return {"@type": "cr:Field", "@id": name, "name": name.rpartition("/")[2], "dataType": data_type, "source": source}


@dataclass
class Alone:
    """`said` is `passes`, `warns`, `rejects` or `crashes`. A record set that fails has its error for records."""

    said: str
    records: dict = field(default_factory=dict)
    error: str = ""

    def values(self, name):
        return [record[name] for record in self.records[name.partition("/")[0]]]

    @property
    def failed(self):
        return [name for name, records in self.records.items() if isinstance(records, Exception)]


def alone(path, *, load=True):
    try:
        parsed = mlcroissant.Dataset(path)
    except mlcroissant.ValidationError as error:
        return Alone("rejects", error=str(error))
    except Exception as error:
        return Alone("crashes", error=repr(error))
    result = Alone("warns" if parsed.metadata.issues.warnings else "passes")
    for record_set in parsed.metadata.record_sets if load else ():
        try:
            result.records[record_set.uuid] = list(parsed.records(record_set.uuid))
        except Exception as error:
            result.records[record_set.uuid] = error
    return result


class Dataset:
    """A folder with a complete, valid Croissant file that describes nothing yet."""

    def __init__(self, folder, version="1.1"):
        self.folder = folder
        folder.mkdir()
        address = f"http://mlcommons.org/croissant/{version}"
        context = make_context(Context(conforms_to=CroissantVersion(address)), prov="http://www.w3.org/ns/prov#")
        self.document = {
            "@context": {term: meaning for term, meaning in context.items() if term not in ("name", "description")},
            "@type": "sc:Dataset",
            "conformsTo": address,
            "name": "Orchard",
            "description": "Invented trees.",
            "url": "https://example.org/orchard",
            "license": "https://spdx.org/licenses/CC0-1.0.html",
            "creator": {"@type": "sc:Organization", "name": "Anonymous"},
            "datePublished": "2026-04-01",
            "version": "1.0.0",
            "citeAs": "Anonymous. Orchard.",
            **json.loads(json.dumps(ANSWERS)),
            "distribution": [],
            "recordSet": [],
        }

    def write(self, name, content):
        data = content.encode() if isinstance(content, str) else content
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(data)
        return data

    def entry(self, kind, name, **keys):
        self.document["distribution"].append({"@type": f"cr:{kind}", "@id": name, "name": name, **keys})
        return self.document["distribution"][-1]

    def file(self, name, content, media_type=None):
        digest = hashlib.sha256(self.write(name, content)).hexdigest()
        media_type = media_type or MEDIA_TYPES[name.removesuffix(".gz").rpartition(".")[2]]
        return self.entry("FileObject", name, contentUrl=name, encodingFormat=media_type, sha256=digest)

    def record_set(self, name, *fields, **keys):
        self.document["recordSet"].append(
            {"@type": "cr:RecordSet", "@id": name, "name": name, "field": list(fields), **keys}
        )
        return self.document["recordSet"][-1]

    def table(self, file, content, columns, media_type=None, name="trees"):
        """Each key of `columns` is a column, or a JSONPath if it starts with `$`."""
        self.file(file, content, media_type)
        fields = [
            make_field(
                f"{name}/{key.rpartition('.')[2].replace(' ', '_')}",
                data_type,
                file,
                **{"jsonPath" if key[0] == "$" else "column": key},
            )
            for key, data_type in columns.items()
        ]
        return self.record_set(name, *fields)

    def trees(self):
        self.table("trees.csv", "tag,height\nash,3\noak,5\n", {"tag": "sc:Text", "height": "sc:Integer"})
        return self.document

    def save(self):
        self.write("croissant.json", json.dumps(self.document))
        return self.folder / "croissant.json"

    def alone(self, **options):
        return alone(self.save(), **options)

    def validate(self, **options):
        return validate_file(self.save(), **{"workers": Workers()} | options)

    def fix(self, **options):
        report = fix_file(self.save(), self.folder / "fixed.json", workers=Workers(), **options)
        return report, json.loads((self.folder / "fixed.json").read_bytes())


def said(report):
    return [(item.rule, item.severity.value, item.location) for item in report.findings]


def only(report):
    assert len(report.findings) == 1, report.findings
    return report.findings[0]
