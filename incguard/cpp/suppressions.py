"""Comments of the form `incguard: ignore[rule-id] reason`."""

import re
from collections.abc import Iterator
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.cpp.lexer import Source, text_of

_MARKER = b"incguard:"
_SUPPRESSION = r"(?s)incguard:\s*ignore\b\s*(?:\[(?P<rules>[^\[\]]*)\])?(?P<reason>.*)"


class SuppressionComment(NamedTuple):
    line: int
    include_line: int | None  # of the include that it covers
    rules: tuple[str, ...]
    reason: str
    is_for_file: bool = False


class _Comment(NamedTuple):
    first_line: int
    last_line: int
    rules: tuple[str, ...]
    reason: str


def find_suppressions(
    source: Source, include_lines: AbstractSet[int], dead_include_lines: AbstractSet[int]
) -> list[SuppressionComment]:
    """Those that cover an include in a dead branch are left out, so that they are not called unused."""
    if _MARKER not in source.text:
        return []
    comments = list(_comments(source))
    covered = _covered_lines(comments, include_lines | dead_include_lines)
    end_of_top = min([_first_line_of_code(source), *include_lines, *dead_include_lines])
    suppressions = []
    for comment in comments:
        include_line = covered[comment.first_line]
        if include_line in dead_include_lines:
            continue
        is_for_file = include_line is None and comment.first_line < end_of_top
        fields = (comment.first_line, include_line, comment.rules, comment.reason, is_for_file)
        suppressions.append(SuppressionComment(*fields))
    return suppressions


def _first_line_of_code(source: Source) -> int:
    """Past the end, if there is none."""
    code = source.code.lstrip()
    line = source.line_at(len(source.text) - len(code))
    return line if code else line + 1


def _comments(source: Source) -> Iterator[_Comment]:
    for comment in source.comments():
        if _MARKER not in comment[0]:
            continue
        text = text_of(comment[0])
        if text.startswith("/*"):
            text = text.removesuffix("*/")
        match = re.search(_SUPPRESSION, text)
        if match is None:
            continue
        rules = re.findall(r"[^\s,]+", match["rules"] or "")
        # A block comment may start each of its lines with a star.
        words = [word for word in match["reason"].split() if word != "*"]
        reason = " ".join(words).lstrip(":- ")
        yield _Comment(source.line_at(comment.start()), source.line_at(comment.end()), tuple(rules), reason)


def _covered_lines(comments: list[_Comment], include_lines: AbstractSet[int]) -> dict[int, int | None]:
    """For each comment's first line, the include on its line or below it. Several may be stacked above one."""
    covered: dict[int, int | None] = {}
    for comment in reversed(comments):
        next_line = comment.last_line + 1
        near = [line for line in (comment.first_line, comment.last_line, next_line) if line in include_lines]
        if near:
            covered[comment.first_line] = near[0]
        else:
            covered[comment.first_line] = covered.get(next_line)
    return covered
