"""Any one Doxygen document, whatever its format."""

from __future__ import annotations

from incguard.readers.doxygen.facts import Drawing, Facts, Page
from incguard.readers.doxygen.formats import Kind

READINGS = {
    Kind.MAP: "Doxygen maps",
    Kind.DOT: "Doxygen DOT graphs",
    Kind.SVG: "Doxygen SVG graphs",
    Kind.HTML: "Doxygen pages",
    Kind.XML: "Doxygen XML",
    Kind.TAGS: "Doxygen tag file",
}


def parse_document(kind: str, text: str, document: str) -> list[Page | Drawing]:
    """Empty if it says nothing of includes. The parsers that need lxml are imported only when they are used."""
    if kind == Kind.MAP:
        from incguard.readers.doxygen.maps import read_maps

        return list(read_maps(text, document))
    from incguard.readers.doxygen import html_pages, pictures, xml_pages

    if kind in (Kind.XML, Kind.TAGS):
        return list((xml_pages.read_xml if kind == Kind.XML else xml_pages.read_tag_file)(text, document))
    found = (
        {Kind.DOT: pictures.read_dot, Kind.SVG: pictures.read_svg}[kind](text, document)
        if kind != Kind.HTML
        else html_pages.read_html(text, document)
    )
    return [found] if found else []


def absorb(facts: Facts, kind: str, found: list[Page | Drawing]) -> None:
    for item in found:
        if isinstance(item, Page):
            facts.add(item)
        else:
            facts.drawings.append(item)
    if found:
        facts.readings.add(READINGS[kind])
        facts.documented_only |= kind == Kind.TAGS
