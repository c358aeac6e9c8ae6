"""Any one Doxygen document, whatever its format."""

from collections.abc import Sequence
from typing import NamedTuple

from incguard.readers.doxygen.facts import Drawing, Facts, Page
from incguard.readers.doxygen.formats import Format
from incguard.readers.doxygen.maps import read_maps

READINGS = {
    Format.MAP: "Doxygen maps",
    Format.DOT: "Doxygen DOT graphs",
    Format.SVG: "Doxygen SVG graphs",
    Format.HTML: "Doxygen pages",
    Format.XML: "Doxygen XML",
    Format.TAGS: "Doxygen tag file",
}


class Parsed(NamedTuple):
    """What one document says of includes, or why it cannot be read."""

    path: str
    format: str = ""
    items: Sequence[Page | Drawing] = ()
    failure: str | None = None


def parse_document(document_format: str, text: str, document: str) -> Sequence[Page | Drawing]:
    """Empty if it says nothing of includes."""
    if document_format == Format.MAP:
        return list(read_maps(text, document))
    # These need lxml, which takes longer to import than a few maps take to check.
    from incguard.readers.doxygen import html_pages, pictures, xml_pages

    if document_format == Format.XML:
        return list(xml_pages.read_xml(text, document))
    if document_format == Format.TAGS:
        return list(xml_pages.read_tag_file(text, document))
    item: Page | Drawing | None
    if document_format == Format.DOT:
        item = pictures.read_dot(text, document)
    elif document_format == Format.SVG:
        item = pictures.read_svg(text, document)
    else:
        item = html_pages.read_html(text, document)
    if item is None:
        return []
    return [item]


def add_document(facts: Facts, parsed: Parsed) -> None:
    if parsed.failure:
        facts.failures.append(parsed.failure)
    if not parsed.items:
        return
    for item in parsed.items:
        if isinstance(item, Page):
            facts.add(item)
        else:
            facts.drawings.append(item)
    facts.readings.add(READINGS[parsed.format])
    if parsed.format == Format.TAGS:
        facts.documented_only = True
