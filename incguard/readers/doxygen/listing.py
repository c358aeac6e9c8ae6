"""A file's directives, recovered from its highlighted listing so that the source lexer can read them."""

from __future__ import annotations

import re
from collections.abc import Iterable

MAX_LINES = 10_000_000
# One line of a listing: its number in the file, its line in the document, and its runs of text with their classes.
ListedLine = tuple[int, int, Iterable[tuple[str, str]]]


def directive_text(lines: Iterable[ListedLine], total: int) -> tuple[str, dict[int, int]]:
    """Text of `total` lines with only directives and suppression comments, and where each line is in the document."""
    kept: dict[int, str] = {}
    places: dict[int, int] = {}
    for number, place, runs in lines:
        continued = kept.get(number - 1, "").endswith("\\")
        code, note, is_directive = "", "", continued
        for style, run in runs:
            text = run.replace("\xa0", " ").replace("\n", " ")
            if style == "comment":
                # A comment may span lines that are not kept, so it is rewritten as one that ends here.
                note += text
                code += " "
            else:
                is_directive |= style == "preprocessor" and not code.strip() and text.lstrip().startswith("#")
                code += text
        code = _tidied(code) if is_directive else ""
        if "incguard:" in note and not code.endswith("\\"):
            code += " //" + note.replace("*/", "").rstrip("\\ ")
        if code and number <= MAX_LINES:
            kept[number], places[number] = code, place
    rows = [""] * min(max([total, *kept]), MAX_LINES)
    for number, text in kept.items():
        rows[number - 1] = text
    return "".join(row + "\n" for row in rows), places


def _tidied(directive: str) -> str:
    opening = directive.rfind("/*")
    if opening > directive.rfind("*/"):
        directive = directive[:opening]
    # Re-indented markup has spaces around the link inside the quotes.
    header = re.match(r"""(\s*#\s*\w+\s*["<])([^">]*)([">].*)""", directive)
    return (header[1] + header[2].strip() + header[3] if header else directive).strip()
