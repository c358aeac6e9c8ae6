"""Any one Doxygen document, whatever its format."""

from __future__ import annotations

from incguard.readers.doxygen.facts import Drawing, Facts, Page
from incguard.readers.doxygen.formats import Format

READINGS = {
    Format.MAP: "Doxygen maps",
    Format.DOT: "Doxygen DOT graphs",
    Format.SVG: "Doxygen SVG graphs",
    Format.HTML: "Doxygen pages",
    Format.XML: "Doxygen XML",
    Format.TAGS: "Doxygen tag file",
}


def parse_document(kind: str, text: str, document: str) -> list[Page | Drawing]:
    """Empty if it says nothing of includes. The parsers that need lxml are imported only when they are used."""
    if kind == Format.MAP:
        from incguard.readers.doxygen.maps import read_maps

        return list(read_maps(text, document))
    from incguard.readers.doxygen import html_pages, pictures, xml_pages

    if kind in (Format.XML, Format.TAGS):
        return list((xml_pages.read_xml if kind == Format.XML else xml_pages.read_tag_file)(text, document))
    found = (
        {Format.DOT: pictures.read_dot, Format.SVG: pictures.read_svg}[kind](text, document)
        if kind != Format.HTML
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
        facts.documented_only |= kind == Format.TAGS
