"""Marks the repeated includes that may be meant, as those of a header that packs the structs after it are."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from incguard.cpp.directive import MODULE
from incguard.cpp.guards import guard_of
from incguard.cpp.outline import CODE, Outline, read_outline
from incguard.fs.snapshot import Tree
from incguard.graph.conventions import is_read_once_by_standard
from incguard.graph.model import (
    Include,
)


class Header(NamedTuple):
    """What decides whether a repeat may be meant."""

    is_known: bool = True
    is_read_once: bool = False
    opens_or_closes: bool = False  # each time, it sets a pragma, starts or ends a namespace, or takes a macro back


def repeats_after_code(includes: Sequence[Include], paths: Sequence[str], tree: Tree) -> Sequence[Include]:
    """For one file's includes. It is read again, and so are the headers that it repeats."""
    repeats = _repeats(includes)
    if not repeats:
        return includes
    outline = _outline_of(paths[includes[0].source], tree)
    if outline is None:
        return includes
    header_of = cache(lambda target: _read_header(paths[target], tree))

    @cache
    def acting_lines() -> list[int]:
        return [each.line for each in includes if each.line and header_of(each.target).opens_or_closes]

    def follows_code(include: Include, earlier: int, line: int) -> bool:
        between = {statement.keyword for statement in outline.between(earlier, line)}
        if not between or _is_read_once(include, header_of(include.target)):
            return False
        if not between.isdisjoint([CODE, "pragma"]):
            return True
        # The code, or a new value for a macro, may come from another include.
        return bisect_left(acting_lines(), earlier) < bisect_left(acting_lines(), line)

    meant = {each for each, earlier in repeats.items() if follows_code(each, earlier, each.line or 0)}
    return [each._replace(follows_code=True) if each in meant else each for each in includes]


def _repeats(includes: Sequence[Include]) -> dict[Include, int]:
    """Each with the line of the one before it."""
    repeats = {}
    last_lines: dict[tuple[int, str | None], int] = {}
    for include in includes:
        if include.line is None:
            continue
        key = (include.target, include.condition)
        if last_lines.get(key, include.line) != include.line:
            repeats[include] = last_lines[key]
        last_lines[key] = include.line
    return repeats


def _outline_of(path: str, tree: Tree) -> Outline | None:
    """None for a header outside the project."""
    with suppress(OSError):
        if path in tree.files:
            return read_outline(tree.read(path))
    return None


def _read_header(path: str, tree: Tree) -> Header:
    outline = _outline_of(path, tree)
    return Header(is_known=False) if outline is None else header_from(outline)


def header_from(outline: Outline) -> Header:
    if guard_of(outline).is_read_once:
        return Header(is_read_once=True)
    code = "".join(each.text for each in outline.statements if each.keyword == CODE)
    has_directive = any(each.keyword in ("pragma", "undef") for each in outline.statements)
    return Header(opens_or_closes=has_directive or code.count("{") != code.count("}"))


def _is_read_once(include: Include, header: Header) -> bool:
    if include.form == MODULE or header.is_read_once:
        return True
    return not header.is_known and is_read_once_by_standard(include.spelling or "")
