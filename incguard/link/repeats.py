"""Marks the repeated includes that may be meant, as those of a header that packs the structs after it are."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from incguard.cpp.directive import MODULE
from incguard.cpp.guards import guard_of
from incguard.cpp.outline import CODE, Outline, read_outline
from incguard.fs.tree import Tree
from incguard.graph.model import Include
from incguard.graph.standard import is_read_once_by_standard


def with_repeats_after_code(includes: Sequence[Include], paths: Sequence[str], tree: Tree) -> Sequence[Include]:
    """For one file's includes. Few files repeat any, and only those are read."""
    repeats = _repeats(includes)
    if not repeats:
        return includes
    outline = _outline_of(paths[includes[0].source], tree)
    outline_of = cache(lambda target: _outline_of(paths[target], tree))

    def with_mark(include: Include) -> Include:
        if outline is None or include not in repeats:
            return include
        between = {statement.keyword for statement in outline.between(repeats[include], include.line or 0)}
        header = outline_of(include.target) if between else None
        if not between or _is_read_once(include, header):
            return include
        # The code that such a header is for may come from another include.
        is_for_includes = header is not None and opens_or_closes(header)
        return include._replace(follows_code=is_for_includes or not between.isdisjoint([CODE, "pragma"]))

    return list(map(with_mark, includes))


def _repeats(includes: Sequence[Include]) -> dict[Include, int]:
    """Each with the line of the one before it."""
    if len({include.target for include in includes}) == len(includes):
        return {}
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


def _is_read_once(include: Include, header: Outline | None) -> bool:
    if include.form == MODULE:
        return True
    if header is None:
        return is_read_once_by_standard(include.spelling or "")
    return guard_of(header).is_read_once


def opens_or_closes(header: Outline) -> bool:
    """As one that sets the packing, starts a namespace or takes macros back does."""
    code = "".join(each.text for each in header.statements if each.keyword == CODE)
    has_directive = any(each.keyword in ("pragma", "undef") for each in header.statements)
    return has_directive or code.count("{") != code.count("}")
