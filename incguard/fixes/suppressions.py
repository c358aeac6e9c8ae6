"""The edit that takes a rule out of a suppression."""

from __future__ import annotations

import re

from incguard.engine.result import Edit
from incguard.fixes.source_text import SourceText

_RULES = r"incguard:\s*ignore\s*\[(?P<rules>[^\[\]]*)\]"
_WHOLE_COMMENT = (rf"//\s*{_RULES}.*(?<!\\)$", rf"/\*\s*{_RULES}.*?\*/")


def without_suppression(source: SourceText, number: int, rule: str) -> list[Edit]:
    """A comment that says anything before the suppression, or goes on to another line, is left for a person."""
    line = source.line(number)
    found = list(re.finditer(_RULES, line))
    if len(found) != 1:
        return []
    others = [each for each in re.findall(r"[^\s,]+", found[0]["rules"]) if each != rule]
    if others:
        return [source.replacing(number, *found[0].span("rules"), ", ".join(others))]
    for pattern in _WHOLE_COMMENT:
        if comment := re.search(pattern, line):
            # Documentation's /// has one more.
            start = len(line[: comment.start()].rstrip("/"))
            return [source.removing(number, start, comment.end())]
    return []
