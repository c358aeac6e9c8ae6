"""Doxygen's XML output, and its tag files."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.cpp.directive import ANGLE, QUOTE, HeaderName
from incguard.readers.doxygen.facts import Listed, Page
from incguard.readers.doxygen.formats import page_of
from incguard.readers.doxygen.markup import (
    SUPPRESSION_MARK,
    Element,
    ListedLine,
    Listing,
    Span,
    directive_listing,
    has_class,
    needs_code,
    parse_xml,
    text_of,
    verbatim_listing,
    with_listing,
)


def indexed_keys(text: str, document: str) -> list[str]:
    """Of every input file in index.xml."""
    compounds = parse_xml(text, document).iterfind("compound[@kind='file']")
    return [compound.get("refid", "") for compound in compounds]


def read_xml(text: str, document: str) -> Iterator[Page]:
    for compound in parse_xml(text, document).iterfind("compounddef[@kind='file']"):
        key = page_of(compound.get("id", ""))
        listed = list(_listed_includes(compound, link_attribute="refid"))
        page = Page(key, _path_of(compound), document=document, listed=listed)
        listing = compound.find("programlisting")
        if listing is not None:
            page = with_listing(page, _read_listing(listing), document)
        yield page


def read_tag_file(text: str, document: str) -> Iterator[Page]:
    for compound in parse_xml(text, document).iterfind("compound[@kind='file']"):
        key = page_of(_child_text(compound, "filename"))
        path = _child_text(compound, "path") + _child_text(compound, "name")
        listed = list(_listed_includes(compound, link_attribute="id"))
        yield Page(key, path, document=document, listed=listed)


def _child_text(compound: Element, tag: str) -> str:
    return text_of(compound.find(tag)).strip()


def _path_of(compound: Element) -> str:
    name = _child_text(compound, "compoundname")
    location = compound.find("location")
    if location is None:
        return name
    return location.get("file") or name


def _listed_includes(compound: Element, link_attribute: str) -> Iterator[Listed]:
    for include in compound.iterfind("includes"):
        spelling = text_of(include).strip()
        if not spelling:
            continue
        form = ANGLE
        if include.get("local") == "yes":
            form = QUOTE
        key = None
        link = include.get(link_attribute)
        if link:
            key = page_of(link)
        yield Listed(HeaderName(spelling, form), key, include.sourceline)


def _read_listing(listing: Element) -> Listing:
    # The lines of a file that Doxygen did not parse have no numbers and no highlighting.
    if all(has_class(span, "normal") for span in listing.iter("highlight")):
        return verbatim_listing(_every_line(listing))
    line_count = _line_number(listing[-1])
    directives = directive_listing(_directive_lines(listing), line_count)
    if needs_code(directives):
        return directive_listing(_every_line(listing), line_count)
    return directives


def _line_number(line: Element) -> int:
    """0 if it has no valid one."""
    number = line.get("lineno", "")
    if number.isdecimal() and len(number) < 9:
        return int(number)
    return 0


def _every_line(listing: Element) -> Iterator[ListedLine]:
    for position, line in enumerate(listing, 1):
        number = _line_number(line) or position
        yield ListedLine(number, line.sourceline or 1, _spans(line))


def _directive_lines(listing: Element) -> Iterator[ListedLine]:
    is_continued = False
    for line in listing:
        if not is_continued and not _has_directive_or_suppression(line):
            continue
        spans = _spans(line)
        text = "".join(span.text for span in spans)
        is_continued = text.rstrip().endswith("\\")
        number = _line_number(line)
        if number:
            yield ListedLine(number, line.sourceline or 1, spans)


def _has_directive_or_suppression(line: Element) -> bool:
    for span in line:
        classes = span.get("class", "")
        if "preprocessor" in classes:
            return True
        if "comment" in classes and SUPPRESSION_MARK in text_of(span):
            return True
    return False


def _spans(line: Element) -> list[Span]:
    for space in line.iter("sp"):
        space.text = " "
    return [Span(span.get("class", "").split(), text_of(span)) for span in line]
