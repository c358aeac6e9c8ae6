"""What the XML and the HTML share: lxml's parsers, and the directives in a highlighted listing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lxml import etree

from incguard.errors import IncguardError
from incguard.readers.doxygen.facts import Page

# lxml's parsers, set up to fetch nothing and expand no entity.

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


# A file's directives, recovered from its highlighted listing so that the source lexer can read them.

MAX_LINES = 10_000_000
SUPPRESSION_MARK = "incguard:"
_INCLUDED_NAME = r"""#\s*(?:include|import)\s*["<](?:[^">\n]*/)?([^">\n]*)"""
_HEADER_NAME = re.compile(r"""(?P<before>\s*#\s*\w+\s*["<])(?P<spelling>[^">]*)(?P<after>[">].*)""")


class Span(NamedTuple):
    """A part of a line that is highlighted in one way."""

    classes: Sequence[str]
    text: str


class ListedLine(NamedTuple):
    number: int  # in the file
    document_line: int
    spans: Iterable[Span]


class Listing(NamedTuple):
    text: str
    document_lines: dict[int, int]  # by line of the file


def with_listing(page: Page, listing: Listing, document: str) -> Page:
    return page._replace(listing=listing.text, listing_document=document, listing_lines=listing.document_lines)


def directive_listing(lines: Iterable[ListedLine], line_count: int) -> Listing:
    """Directives and suppression comments are kept, and a line of code becomes a `;`. The other lines are empty."""
    kept: dict[int, str] = {}
    document_lines: dict[int, int] = {}
    for line in lines:
        is_continued = kept.get(line.number - 1, "").endswith("\\")
        text = _directive_and_suppression(line.spans, is_continued)
        if text and line.number <= MAX_LINES:
            kept[line.number] = text
            document_lines[line.number] = line.document_line
    return Listing(_joined(kept, line_count), document_lines)


def needs_code(listing: Listing) -> bool:
    """Whether it matters where the code lies, as it does around a suppression or a repeated include."""
    names = re.findall(_INCLUDED_NAME, listing.text)
    return SUPPRESSION_MARK in listing.text or len(set(names)) < len(names)


def verbatim_listing(lines: Iterable[ListedLine]) -> Listing:
    """For a file that Doxygen did not parse. Nothing marks its comments, so all of it is kept."""
    kept: dict[int, str] = {}
    document_lines: dict[int, int] = {}
    for line in lines:
        if 0 < line.number <= MAX_LINES:
            text = "".join(span.text for span in line.spans)
            kept[line.number] = _with_plain_spaces(text).strip()
            document_lines[line.number] = line.document_line
    return Listing(_joined(kept, 0), document_lines)


def _directive_and_suppression(spans: Iterable[Span], is_continued: bool) -> str:
    code = ""
    comment = ""
    is_directive = is_continued
    for span in spans:
        text = _with_plain_spaces(span.text)
        if "comment" in span.classes:
            comment += text
            code += " "
            continue
        if "preprocessor" in span.classes and not code.strip() and text.lstrip().startswith("#"):
            is_directive = True
        code += text
    kept = ""
    if is_directive:
        kept = _clean_directive(code)
    elif code.strip():
        kept = ";"
    if SUPPRESSION_MARK in comment and not kept.endswith("\\"):
        # A comment may span lines that are not kept, so it is rewritten as one that ends here.
        kept += " //" + comment.replace("*/", "").rstrip("\\ ")
    return kept


def _with_plain_spaces(text: str) -> str:
    return text.replace("\xa0", " ").replace("\n", " ")


def _clean_directive(directive: str) -> str:
    # The line that closes the comment is not kept.
    comment_start = directive.rfind("/*")
    if comment_start > directive.rfind("*/"):
        directive = directive[:comment_start]
    # Re-indented markup has spaces around the link inside the quotes.
    header = _HEADER_NAME.match(directive)
    if header:
        directive = header["before"] + header["spelling"].strip() + header["after"]
    return directive.strip()


def _joined(kept: dict[int, str], line_count: int) -> str:
    last_line = max([line_count, *kept])
    rows = ["\n"] * min(last_line, MAX_LINES)
    for number, text in kept.items():
        rows[number - 1] = text + "\n"
    return "".join(rows)
