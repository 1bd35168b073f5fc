"""Small edits to an XML document, which is written out again only if one of them changed it."""

from collections.abc import Iterable
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

ANONYMOUS = "Anonymous"


class Markup:
    """Elements are named `{namespace}name` or `{*}name`, attributes by their local name."""

    def __init__(self, data: bytes) -> None:
        # Illustrator declares its namespaces as entities. Nothing outside the document is ever loaded.
        parser = etree.XMLParser(resolve_entities="internal", no_network=True, huge_tree=True, strip_cdata=False)  # type: ignore[arg-type]
        self.root = etree.fromstring(data, parser)
        self.edits = 0
        self._data = data

    def all(self, *names: str) -> list[Element]:
        return list(self.root.iter(*names or ["*"]))

    def remove(self, elements: Iterable[Element]) -> None:
        for element in list(elements):
            if (parent := element.getparent()) is None:
                continue
            if element.tail and (previous := element.getprevious()) is not None:
                previous.tail = (previous.tail or "") + element.tail
            elif element.tail:
                parent.text = (parent.text or "") + element.tail
            parent.remove(element)
            self.edits += 1

    def set_text(self, elements: Iterable[Element], text: str) -> None:
        for element in elements:
            if (element.text or "") != text:
                element.text = text
                self.edits += 1

    def set_attributes(self, elements: Iterable[Element], values: dict[str, str | None]) -> None:
        """Changes those that are present; None deletes one."""
        for element in elements:
            for key, old in element.items():
                if (new := values.get(str(key).rpartition("}")[2], str(old))) == old:
                    continue
                if new is None:
                    del element.attrib[key]
                else:
                    element.set(key, new)
                self.edits += 1

    def to_bytes(self) -> bytes:
        if not self.edits:
            return self._data
        tree = self.root.getroottree()
        declared = b"<?xml" in self._data[:8]
        standalone = True if b'standalone="yes"' in self._data[:80] else None
        written: bytes = etree.tostring(tree, encoding="UTF-8", xml_declaration=declared, standalone=standalone)  # type: ignore[assignment, arg-type]
        return written + b"\n" * self._data.endswith(b"\n")


def attribute(element: Element, local_name: str) -> str:
    return next((str(value) for key, value in element.items() if str(key).rpartition("}")[2] == local_name), "")
