"""lxml's parsers, set up to fetch nothing and expand no entity."""

from __future__ import annotations

import re

from lxml import etree

from incguard.errors import IncguardError

Element = etree._Element
RESTORE = "Restore it, or run Doxygen again."
# For a regex: what lies between a tag's name and any one of its classes.
UP_TO_A_CLASS = r"""\s+class=["']?(?:[\w-]+ )*?"""
_XML_DECLARATION = re.compile(r"^\s*<\?xml[^>]*\?>")
_FORBIDDEN_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def parse_xml(text: str, document: str) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True, encoding="utf-8"
    )
    # The text is decoded already, so the encoding that it declares no longer holds.
    text = _XML_DECLARATION.sub(_line_breaks_of, text)
    text = _FORBIDDEN_IN_XML.sub(" ", text)
    try:
        return etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise IncguardError(f"{document}:{error.lineno}: cut off, or not well-formed XML: {error.msg}") from None


def _line_breaks_of(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def parse_html(text: str) -> Element:
    parser = etree.HTMLParser(no_network=True, remove_comments=True, remove_pis=True, encoding="utf-8")
    root = etree.fromstring(text.encode() or b" ", parser)
    if root is None:
        return etree.Element("html")
    return root


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    return "".join(element.itertext())


def has_class(element: Element, name: str) -> bool:
    return name in element.get("class", "").split()


def divs_of_class(root: Element, name: str) -> list[Element]:
    """Newer versions of Doxygen add further classes, so the attribute is never compared whole."""
    return [div for div in root.iter("div") if has_class(div, name)]


def require_whole_page(text: str, document: str) -> None:
    if not text or text.isspace():
        raise IncguardError(f"{document}: the page is empty. {RESTORE}")
    # A custom footer may lack the closing tags, and a minifier removes the comment.
    if "<!-- contents -->" in text[-20000:]:
        return
    if not re.search(r"(?i)</(html|body)>|<!-- contents -->", text):
        raise IncguardError(f"{document}: the page is cut off. {RESTORE}")
