"""Comments of the form `incguard: ignore[rule-id] reason`."""

from __future__ import annotations

import re
from collections.abc import Collection

from incguard.cpp.lexer import Source

MARKER = b"incguard:"
# The comment's line, the line of the include that it covers, the rule ids, and the reason.
Comment = tuple[int, int | None, tuple[str, ...], str]
_SUPPRESSION = re.compile(r"incguard:\s*ignore\b\s*(?:\[([^\[\]]*)\])?(.*)", re.S)


def find_suppressions(
    source: Source, include_lines: Collection[int], dead_lines: Collection[int]
) -> tuple[Comment, ...]:
    found = []
    for comment in source.comments():
        text = comment[0].decode(errors="replace")
        if match := _SUPPRESSION.search(text.removesuffix("*/") if text.startswith("/*") else text):
            rules = tuple(re.findall(r"[^\s,]+", match[1] or ""))
            reason = " ".join(word for word in match[2].split() if word != "*").lstrip(":- ")
            found.append((source.line_at(comment.start()), source.line_at(comment.end()), rules, reason))
    covered: dict[int, int | None] = {}
    for start, end, _, _ in reversed(found):
        # Suppressions may be stacked above one include.
        own = next((line for line in (start, end, end + 1) if line in include_lines or line in dead_lines), None)
        covered[start] = own or covered.get(end + 1)
    return tuple(
        (start, covered[start], rules, reason) for start, _, rules, reason in found if covered[start] not in dead_lines
    )
