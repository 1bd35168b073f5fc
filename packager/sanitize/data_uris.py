"""Pictures and documents that a text format holds as base64."""

import base64
import re

from packager.sanitize.job import Job

_URI = re.compile(r"(data:(?:image|application)/([\w+.-]+);base64,)((?:\s*[A-Za-z0-9+/]+)++=*)")


def repair_base64(text: str, name: str, job: Job) -> str:
    try:
        data = base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        return text
    repaired = job.embedded(name, data)
    return text if repaired == data else base64.b64encode(repaired).decode() + "\n" * text.endswith("\n")


def repair_data_uris(text: str, job: Job) -> str:
    return _URI.sub(lambda uri: uri[1] + repair_base64(uri[3], f"embedded.{uri[2]}", job), text)
