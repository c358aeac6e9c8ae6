"""A file's directives, recovered from its highlighted listing so that the source lexer can read them."""

from __future__ import annotations

import re
from collections.abc import Iterable

MAX_LINES = 10_000_000
# One line of a listing: its number in the file, its line in the document, and its runs of text with their classes.
ListedLine = tuple[int, int, Iterable[tuple[list[str], str]]]


def directive_text(lines: Iterable[ListedLine], total: int) -> tuple[str, dict[int, int]]:
    """Text of `total` lines with only directives and suppression comments, and where each line is in the document."""
    kept: dict[int, str] = {}
    places: dict[int, int] = {}
    for number, place, runs in lines:
        continued = kept.get(number - 1, "").endswith("\\")
        code, note, is_directive = "", "", continued
        for style, run in runs:
            text = run.replace("\xa0", " ").replace("\n", " ")
            if "comment" in style:
                # A comment may span lines that are not kept, so it is rewritten as one that ends here.
                note += text
                code += " "
            else:
                is_directive |= "preprocessor" in style and not code.strip() and text.lstrip().startswith("#")
                code += text
        code = _tidied(code) if is_directive else ""
        if "incguard:" in note and not code.endswith("\\"):
            code += " //" + note.replace("*/", "").rstrip("\\ ")
        if code and number <= MAX_LINES:
            kept[number], places[number] = code, place
    return _joined(kept, total), places


def verbatim_text(lines: Iterable[ListedLine]) -> tuple[str, dict[int, int]]:
    """As `directive_text`, for a file that Doxygen did not parse. Nothing marks its comments, so all of it is kept."""
    kept: dict[int, str] = {}
    places: dict[int, int] = {}
    for number, place, runs in lines:
        if 0 < number <= MAX_LINES:
            text = "".join(run for _, run in runs)
            kept[number] = text.replace("\xa0", " ").replace("\n", " ").strip()
            places[number] = place
    return _joined(kept, 0), places


def _joined(kept: dict[int, str], total: int) -> str:
    rows = [""] * min(max([total, *kept]), MAX_LINES)
    for number, text in kept.items():
        rows[number - 1] = text
    return "".join(row + "\n" for row in rows)


def _tidied(directive: str) -> str:
    opening = directive.rfind("/*")
    if opening > directive.rfind("*/"):
        directive = directive[:opening]
    # Re-indented markup has spaces around the link inside the quotes.
    header = re.match(r"""(\s*#\s*\w+\s*["<])([^">]*)([">].*)""", directive)
    return (header[1] + header[2].strip() + header[3] if header else directive).strip()
