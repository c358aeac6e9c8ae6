"""All that a check can learn from a source. Most keystrokes leave it the same, and then no check is run."""

from __future__ import annotations

import re

from incguard.cpp.guards import guard_of
from incguard.cpp.outline import read_outline
from incguard.cpp.scan import scan
from incguard.declared.iwyu import read_pragmas
from incguard.link.repeats import header_from


def essence_of(content: bytes, reads_text: bool) -> object:
    """`reads_text` is for rules that look at more than directives."""
    # A build may set any of these.
    defined = frozenset(re.findall(r"(?:define|undef)\W+(\w+)", content.decode(errors="replace")))
    scanned = scan(content, defined, modules=True)
    outline = read_outline(content)
    # Whether a repeat is a finding depends on its header's guard, and on code between the includes.
    among_includes = outline.between(min(scanned.lines, default=0), max(scanned.lines, default=0))
    of_includes = (
        scanned._replace(line_count=None),
        header_from(outline),
        [statement.keyword for statement in among_includes],
    )
    if not reads_text:
        return of_includes
    return of_includes, guard_of(outline), read_pragmas(content), scanned.line_count
