"""Doxygen's XML output, and its tag files."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.cpp.directive import ANGLE, QUOTE, HeaderName
from incguard.readers.doxygen.facts import Listed, Page
from incguard.readers.doxygen.listing import ListedLine, directive_text, verbatim_text
from incguard.readers.doxygen.markup import Element, has_class, parse_xml, text_of
from incguard.readers.doxygen.page_names import page_of


def indexed_files(text: str, document: str) -> list[tuple[str, str]]:
    """The id and the name of every input file."""
    compounds = parse_xml(text, document).iterfind("compound[@kind='file']")
    return [(compound.get("refid", ""), text_of(compound.find("name"))) for compound in compounds]


def read_xml(text: str, document: str) -> Iterator[Page]:
    for compound in parse_xml(text, document).iterfind("compounddef[@kind='file']"):
        location = compound.find("location")
        path = (location is not None and location.get("file")) or text_of(compound.find("compoundname")).strip()
        page = Page(page_of(compound.get("id", "")), path, document=document, listed=list(_includes(compound, "refid")))
        listing = compound.find("programlisting")
        if listing is not None:
            text, places = _read_listing(listing)
            page = page._replace(listing=text, listing_document=document, listing_lines=places)
        yield page


def read_tag_file(text: str, document: str) -> Iterator[Page]:
    for compound in parse_xml(text, document).iterfind("compound[@kind='file']"):
        folder, name = text_of(compound.find("path")).strip(), text_of(compound.find("name")).strip()
        key = page_of(text_of(compound.find("filename")).strip())
        yield Page(key, folder + name, document=document, listed=list(_includes(compound, "id")))


def _includes(compound: Element, link: str) -> Iterator[Listed]:
    for include in compound.iterfind("includes"):
        spelling, target = text_of(include).strip(), include.get(link)
        if spelling:
            form = QUOTE if include.get("local") == "yes" else ANGLE
            yield Listed(HeaderName(spelling, form), page_of(target) if target else None, include.sourceline)


def _number(line: Element) -> int:
    number = line.get("lineno", "")
    return int(number) if number.isdecimal() and len(number) < 9 else 0


def _read_listing(listing: Element) -> tuple[str, dict[int, int]]:
    # The lines of a file that Doxygen did not parse have no numbers and no highlighting.
    if all(has_class(run, "normal") for run in listing.iter("highlight")):
        return verbatim_text(_every_line(listing))
    return directive_text(_listed_lines(listing), _number(listing[-1]))


def _every_line(listing: Element) -> Iterator[ListedLine]:
    for position, line in enumerate(listing, 1):
        yield _number(line) or position, line.sourceline or 1, _runs(line)


def _runs(line: Element) -> list[tuple[list[str], str]]:
    for space in line.iter("sp"):
        space.text = " "
    return [(run.get("class", "").split(), text_of(run)) for run in line]


def _listed_lines(listing: Element) -> Iterator[ListedLine]:
    follows_splice = False
    for line in listing:
        if follows_splice or any(map(_matters, line)):
            runs = _runs(line)
            follows_splice = "".join(text for _, text in runs).rstrip().endswith("\\")
            if _number(line):
                yield _number(line), line.sourceline or 1, runs


def _matters(run: Element) -> bool:
    """Whether it is part of a directive or of a suppression."""
    classes = run.get("class", "")
    return "preprocessor" in classes or ("comment" in classes and "incguard:" in text_of(run))
