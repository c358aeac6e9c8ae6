"""Gives each finding that can safely be mended its edits."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial

from incguard.checks.common.repairs import DropSuppression, RemoveRepeat, Respell, SetGuard
from incguard.cpp.guards import Guard, read_guard
from incguard.cpp.lexer import as_utf_8
from incguard.declared.context import ProjectFiles
from incguard.engine.result import Edit, Finding, Fix, Result
from incguard.fixes.guards import may_be_for_repeating, with_guard
from incguard.fixes.includes import respelled, without_repeat
from incguard.fixes.source_text import SourceText
from incguard.fixes.suppressions import without_suppression
from incguard.fs.reads import digest_of_value
from incguard.graph.endings import may_name_macros
from incguard.graph.model import Cause
from incguard.graph.view import View


def with_fixes(result: Result, project: ProjectFiles) -> Result:
    """`result` is of a graph that was read from the project's sources."""
    planner = _Planner(result, project)
    return result._replace(findings=[planner.with_fix(finding) for finding in result.findings])


class _Planner:
    def __init__(self, result: Result, project: ProjectFiles) -> None:
        self._project = project
        self._tree = project.list_tree()
        self._view = View(result.graph)
        self._malformed = result.graph.files_with_gap(Cause.MALFORMED)
        self._new_guards = {
            each.path: each.repair.macro for each in result.findings if isinstance(each.repair, SetGuard)
        }
        self._source = cache(lambda path: SourceText(self._tree.read(path)))

    def with_fix(self, finding: Finding) -> Finding:
        if finding.repair is None or not self._is_ours_to_edit(finding.path):
            return finding
        with suppress(OSError, UnicodeError):
            source = self._source(finding.path)
            edits = self._edits(finding, source)
            if edits and source.can_hold(edits):
                return finding._replace(fix=Fix(source.data, edits))
        return finding

    def _is_ours_to_edit(self, path: str) -> bool:
        """A link can bring in a file from outside the project."""
        return self._tree.relative(self._tree.full_path(path)) is not None

    def _edits(self, finding: Finding, source: SourceText) -> list[Edit]:
        repair = finding.repair
        if isinstance(repair, Respell):
            return respelled(source, repair, self._view)
        if isinstance(repair, RemoveRepeat):
            return without_repeat(source, repair, self._view.graph, self._source)
        if isinstance(repair, DropSuppression):
            return without_suppression(source, finding.line or 0, repair.rule)
        assert isinstance(repair, SetGuard)
        return self._guard_edits(finding.path, source, repair.macro)

    def _guard_edits(self, path: str, source: SourceText, macro: str | None) -> list[Edit]:
        file = self._view.graph.ids[path]
        guard = self._guards[path]
        if file in self._malformed or any(self._users[name] - {path} for name in _names_touched(guard, macro)):
            return []
        if macro and self._times_wanted[macro] > 1:
            return []
        if not guard.macro and not guard.pragma_line and may_be_for_repeating(file, self._view, self._source):
            return []
        return with_guard(source, guard, macro)

    @cached_property
    def _guards(self) -> dict[str, Guard]:
        return {path: read_guard(self._tree.read(path)) for path in self._new_guards}

    @cached_property
    def _times_wanted(self) -> Mapping[str | None, int]:
        return Counter(self._new_guards.values())

    @cached_property
    def _users(self) -> Mapping[str, set[str]]:
        """For each macro that a fix would add or take away, the sources and build files that name it."""
        names = {name for path, macro in self._new_guards.items() for name in _names_touched(self._guards[path], macro)}
        users: dict[str, set[str]] = defaultdict(set)
        if names:
            search = partial(_names_in, frozenset(names), min(map(len, names)))
            key = ("macro uses", digest_of_value(sorted(names)))
            for path, found in self._project.parse_each(key, search, filter(may_name_macros, self._tree.files)).items():
                for name in found:
                    users[name].add(path)
        return users


def _names_touched(guard: Guard, macro: str | None) -> set[str]:
    return set(filter(None, (guard.macro, guard.defined, macro)))


def _names_in(names: Collection[str], shortest: int, data: bytes) -> Sequence[str]:
    text = as_utf_8(data).decode(errors="replace")
    words = set(re.findall(rf"[\w$]{{{shortest},}}", text))
    # As in -DNAME.
    words.update([word[1:] for word in words if word.startswith("D")])
    return sorted(words.intersection(names))
