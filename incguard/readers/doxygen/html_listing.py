"""The listing in a file's HTML source page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from incguard.readers.doxygen.listing import (
    SUPPRESSION_MARK,
    ListedLine,
    Listing,
    Span,
    directive_listing,
    needs_code,
    verbatim_listing,
)
from incguard.readers.doxygen.markup import UP_TO_A_CLASS, Element, has_class, parse_html, text_of

LINE_START = re.compile(rf"<div{UP_TO_A_CLASS}line(?![\w-])[^<>]*>")
_HIGHLIGHT = re.compile(rf"<span{UP_TO_A_CLASS}(?:preprocessor|comment|keyword|stringliteral)")
_LINE_NUMBER = re.compile(r"""(?:name|id)=["']?l(?P<number>\d{5,8})\b""")
# Closing tags may follow the backslash that ends a line.
_LINE_END_LENGTH = 40


class _LineMarkup(NamedTuple):
    html: str
    document_line: int


def read_html_listing(text: str, start: int) -> Listing:
    """`start` is where its first line is."""
    if not _HIGHLIGHT.search(text, start):
        return verbatim_listing(_parse_lines(_select_lines(text, every_line=True)))
    listing = directive_listing(_parse_lines(_select_lines(text, every_line=False)), _line_count(text))
    if needs_code(listing):
        return directive_listing(_parse_lines(_select_lines(text, every_line=True)), _line_count(text))
    return listing


def _line_count(text: str) -> int:
    last_anchor = text.rfind('name="l')
    if last_anchor >= 0:
        last = _LINE_NUMBER.search(text, last_anchor)
        if last:
            return int(last["number"])
    numbers = [int(number) for number in _LINE_NUMBER.findall(text)]
    return max(numbers, default=0)


def _select_lines(text: str, every_line: bool) -> list[_LineMarkup]:
    """Parsing only the lines that hold a directive is several times as fast as parsing them all."""
    head, *chunks = LINE_START.split(text)
    selected = []
    document_line = 1 + head.count("\n")
    is_continued = False
    for chunk in chunks:
        if every_line or is_continued or "preprocessor" in chunk or SUPPRESSION_MARK in chunk:
            html = chunk[: chunk.find("</div>")]
            selected.append(_LineMarkup(html, document_line))
            is_continued = "\\" in html.rstrip()[-_LINE_END_LENGTH:]
        document_line += chunk.count("\n")
    return selected


def _parse_lines(lines: list[_LineMarkup]) -> Iterator[ListedLine]:
    html = "".join(f"<div>{line.html}</div>" for line in lines)
    body = parse_html(html).find("body")
    if body is None:
        return
    for line, element in zip(lines, body):
        anchor = _LINE_NUMBER.search(line.html)
        if anchor:
            yield ListedLine(int(anchor["number"]), line.document_line, _spans(element))


def _spans(line: Element) -> Iterator[Span]:
    for child in line:
        if not has_class(child, "lineno"):
            yield Span(child.get("class", "").split(), text_of(child))
        if child.tail:
            yield Span((), child.tail)
