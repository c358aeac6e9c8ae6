"""Marks the repeated includes that may be meant, as those of a header that packs the structs after it are."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from incguard.cpp.directive import MODULE
from incguard.cpp.guards import read_guard
from incguard.cpp.outline import CODE, read_outline
from incguard.fs.tree import Tree
from incguard.graph.model import Include
from incguard.graph.standard import is_read_once_by_standard


def with_repeats_after_code(includes: Sequence[Include], paths: Sequence[str], tree: Tree) -> Sequence[Include]:
    """For one file's includes. Few files repeat any, and only those are read."""
    repeats = _repeats(includes)
    repeats = {each: line for each, line in repeats.items() if not _is_read_once(each, paths[each.target], tree)}
    if not repeats:
        return includes
    try:
        outline = read_outline(tree.read(paths[includes[0].source]))
    except OSError:
        return includes

    marked = []
    for include in includes:
        between = outline.between(repeats[include], include.line or 0) if include in repeats else []
        follows_code = any(statement.keyword in (CODE, "pragma") for statement in between)
        marked.append(include._replace(follows_code=follows_code))
    return marked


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


def _is_read_once(include: Include, target: str, tree: Tree) -> bool:
    if include.form == MODULE:
        return True
    if target not in tree.files:
        return is_read_once_by_standard(include.spelling or "")
    with suppress(OSError):
        return read_guard(tree.read(target)).is_read_once
    return False
