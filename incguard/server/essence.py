"""All that a check can learn from a source. Most keystrokes leave it the same, and then no check is run."""

from __future__ import annotations

import re

from incguard.cpp.guards import read_guard
from incguard.cpp.lexer import count_lines
from incguard.cpp.scan import scan
from incguard.declared.iwyu import read_pragmas


def essence_of(content: bytes, reads_text: bool) -> object:
    """`reads_text` is for rules that look at more than directives."""
    # A build may set any of these.
    defined = frozenset(re.findall(r"(?:define|undef)\W+(\w+)", content.decode(errors="replace")))
    scanned = scan(content, defined, modules=True)
    if not reads_text:
        return scanned
    return scanned, read_guard(content), read_pragmas(content), count_lines(content)
