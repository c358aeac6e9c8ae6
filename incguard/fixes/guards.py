"""Edits that add an include guard, rename one, or change its style."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property

from incguard.checks.contract import SetGuard
from incguard.cpp.guards import Guard
from incguard.cpp.outline import WORD
from incguard.declared.project_files import ProjectFiles
from incguard.engine.result import Edit
from incguard.fixes import Unproven
from incguard.fixes.first_guard import FirstGuards
from incguard.fixes.guard_macros import GuardMacros, MacroUses
from incguard.fixes.source_text import FOR_A_TOOL, SourceText
from incguard.fixes.survey import Survey
from incguard.graph.model import IncludeGraph

_PRAGMA_ONCE = r'\s*(?P<text>#\s*pragma\s+once\b|_Pragma\s*\(\s*"once"\s*\);?)(?=\s*(?:$|//|/\*))'
_DIRECTIVE = r"\s*(?P<text>#[^/]*[^/\s])(?=\s*(?:$|//|/\*.*\*/\s*$))"
_REMARK = r"[@\\][{}a-z]|\b(?:TODO|FIXME|XXX)\b"  # a Doxygen command, or a reminder
_WORD_OF_LABELS = r"(?i)(?:if)?(?:n?def)?|not|defined|end|endif|of|include|header|guard|file"


class GuardFixes:
    """`wanted` has all the repairs of a run, by path, since two that are safe alone may clash."""

    def __init__(
        self,
        wanted: Collection[tuple[str, SetGuard]],
        graph: IncludeGraph,
        project: ProjectFiles,
        survey: Survey,
        source_of: Callable[[str], SourceText],
    ) -> None:
        self._wanted = wanted
        self._graph = graph
        self._project = project
        self._survey = survey
        self._source_of = source_of
        self._first_guards = FirstGuards(survey)
        self._times_wanted = Counter(macro for _, macro in {(path, repair.macro) for path, repair in wanted})

    def edits(self, path: str, repair: SetGuard) -> list[Edit]:
        """Raises Unproven."""
        guard = self._survey.guard(path)
        if not self._survey.outline(path).is_balanced:
            raise Unproven("its #if and #endif lines do not pair up")
        self._require_same_effect(path, guard, repair)
        self._require_safe_macros(path, guard, repair)
        self._require_fit_for_pragma(path, guard, repair)
        source = self._source_of(path)
        if repair.macro and not guard.macro and repair.endif_comment is None:
            repair = repair._replace(endif_comment=self._label(source, repair.macro))
        return _edits(source, guard, repair)

    def _label(self, source: SourceText, macro: str) -> str:
        """For a new #endif. Old C has no //, so a header that has none may be unable to take one."""
        openings = source.comment_openings
        if "//" in openings or not (openings or self._has_c_units):
            return f"// {macro}"
        return f"/* {macro} */"

    @cached_property
    def _has_c_units(self) -> bool:
        return any(path.endswith(".c") for path in self._project.list_tree().files)

    def _require_same_effect(self, path: str, guard: Guard, repair: SetGuard) -> None:
        """That every unit reads the header as often as before."""
        is_slip = guard.macro != guard.defined
        if guard.outside_line and (repair.macro != guard.defined or not guard.pragma_line):
            raise Unproven(f"line {guard.outside_line} is outside the guard, and may be meant to be read each time")
        if not guard.pragma_line and (is_slip or not guard.macro):
            self._first_guards.require_safe(path, guard.defined)
            return
        if repair.pragma == bool(guard.pragma_line) and (guard.macro or not repair.macro):
            return
        if not guard.is_read_once:
            raise Unproven("its guard does not take effect at once in every build, and another would")
        self._survey.require_read_once(path)
        if guard.pragma_line and not self._survey.outline(path).statements[0].is_pragma_once:
            raise Unproven("its #pragma once is not its first line")

    def _require_safe_macros(self, path: str, guard: Guard, repair: SetGuard) -> None:
        if guard.macro != guard.defined:
            self._macros.require_slip(path, guard.macro)
        if guard.macro and not repair.macro:
            self._macros.require_no_copy(path)
        for old in sorted({guard.macro, guard.defined} - {"", repair.macro}):
            if guard.has_value:
                raise Unproven(f"{guard.defined} has a value, so it is not only a guard")
            self._macros.require_only_a_guard(path, old)
        if repair.macro and (repair.macro != guard.macro or repair.macro != guard.defined):
            if self._times_wanted[repair.macro] > 1:
                raise Unproven(f"another header would be given {repair.macro} too")
            self._macros.require_free(path, repair.macro)

    def _require_fit_for_pragma(self, path: str, guard: Guard, repair: SetGuard) -> None:
        """GCC's #pragma once has failings that a macro lacks."""
        source = self._source_of(path)
        if repair.pragma and not guard.pragma_line and self._survey.is_compiled(path):
            raise Unproven("the build compiles it on its own, where #pragma once gives a warning")
        keeps_macro = repair.macro and repair.macro == guard.macro
        if keeps_macro or repair.pragma == bool(guard.pragma_line):
            return
        if not repair.macro and source.data.startswith(BOM_UTF8) and path in self._survey.maybe_precompiled:
            raise Unproven("in a precompiled header, GCC ignores #pragma once after a byte-order mark")
        if not repair.pragma and (twins := self._survey.files_with_content(source.data) - {path}):
            raise Unproven(f"GCC may now take it and {min(twins)} for one file under #pragma once")

    @cached_property
    def _macros(self) -> GuardMacros:
        macros = {name for macro in self._times_wanted for name in (macro, macro.removesuffix("_H"))}
        for path, _ in self._wanted:
            with suppress(Unproven):
                guard = self._survey.guard(path)
                macros |= {guard.macro, guard.defined}
        build_macros = self._survey.sources.watched_macros
        uses = MacroUses(macros - {""}, build_macros, self._survey, self._project)
        return GuardMacros(self._survey, uses, self._graph.absent_parts)


def _edits(source: SourceText, guard: Guard, repair: SetGuard) -> list[Edit]:
    if guard.macro and repair.macro:
        edits = _renamed(source, guard, repair)
        if repair.pragma and not guard.pragma_line:
            start = _plain_directive(source, guard.if_line).start("text")
            edits.append(source.replacing(guard.if_line, start, start, "#pragma once\n"))
        return edits
    if guard.macro:
        return _without_macro(source, guard)
    if not repair.macro:
        return [source.replacing(guard.top_line, 0, 0, "#pragma once\n\n")]

    opening = f"#ifndef {repair.macro}\n#define {repair.macro}"
    closing = _new_endif(source, repair)
    if not guard.pragma_line:
        pragma = "#pragma once\n" if repair.pragma else ""
        return [source.replacing(guard.top_line, 0, 0, f"{pragma}{opening}\n\n"), closing]
    found = _plain_directive(source, guard.pragma_line, _PRAGMA_ONCE)
    if re.search(FOR_A_TOOL, source.line(guard.pragma_line)):
        raise Unproven(f"the comment on line {guard.pragma_line} is for a tool")
    if repair.pragma:
        opening = f"{found['text']}\n{opening}"
    return [source.replacing(guard.pragma_line, *found.span("text"), opening), closing]


def _renamed(source: SourceText, guard: Guard, repair: SetGuard) -> list[Edit]:
    """The comment after the #endif too."""
    numbers = [guard.if_line, guard.define_line, guard.else_line]
    edits = []
    if repair.endif_comment is None:
        numbers.append(guard.endif_line)
    elif repair.endif_comment != guard.endif_comment:
        edits += _with_comment(source, guard, repair.endif_comment)
    old_names = {guard.macro, guard.defined} - {repair.macro}
    for number in numbers if old_names else ():
        words = list(re.finditer(WORD, source.line(number)))
        is_named = any(word[0] in (guard.macro, guard.defined) for word in words)
        if source.is_spliced(number) or (number in (guard.if_line, guard.define_line) and not is_named):
            raise _not_plain(number)
        edits += [source.replacing(number, *word.span(), repair.macro) for word in words if word[0] in old_names]
    return edits


def _with_comment(source: SourceText, guard: Guard, comment: str) -> list[Edit]:
    """The space before an old comment stays. One that is more than a label moves to the line above."""
    number = guard.endif_line
    line = source.line(number)
    directive = _plain_directive(source, number)
    rest = line[directive.end("text") :]
    if re.search(FOR_A_TOOL, rest):
        raise Unproven(f"the comment on line {number} is for a tool")
    space = rest.removesuffix(rest.lstrip()) if rest.strip() else " "
    edits = [source.replacing(number, line.index("endif") + len("endif"), len(line), space + comment)]
    if not _is_label(rest):
        edits.append(source.replacing(number, 0, 0, f"{rest.strip()}\n"))
    return edits


def _is_label(comment: str) -> bool:
    """Whether it only says which #if ends here, in a name and a few words."""
    words = [word for word in re.findall(r"[\w.$-]+", comment) if not re.fullmatch(_WORD_OF_LABELS, word)]
    return len(words) <= 2 and not re.search(f"{FOR_A_TOOL}|{_REMARK}", comment)


def _without_macro(source: SourceText, guard: Guard) -> list[Edit]:
    if guard.else_line:
        raise Unproven("its guard has an #else")
    opening = _plain_directive(source, guard.if_line)
    define = _plain_directive(source, guard.define_line)
    first = source.replacing(guard.if_line, *opening.span("text"), "#pragma once")
    if guard.pragma_line:
        first = source.removing(guard.if_line, *opening.span("text"))
    return [first, source.removing(guard.define_line, *define.span("text")), _without_endif(source, guard)]


def _without_endif(source: SourceText, guard: Guard) -> Edit:
    """Its label goes with it, and so do the empty lines above it, but for one that ends a macro."""
    closing = _plain_directive(source, guard.endif_line)
    if not _is_label(guard.endif_comment):
        return source.removing(guard.endif_line, *closing.span("text"))
    first_line = guard.endif_line
    while not source.line(first_line - 1).strip() and not source.line(first_line - 2).rstrip().endswith("\\"):
        first_line -= 1
    return source.removing(guard.endif_line, 0, len(source.line(guard.endif_line)))._replace(line=first_line)


def _new_endif(source: SourceText, repair: SetGuard) -> Edit:
    if source.text.rstrip().endswith("\\"):
        raise Unproven("it ends in a backslash")
    last = source.line(source.line_count)
    gap = "\n\n" if last else "\n"
    if not last and not source.line(source.line_count - 1).strip():
        gap = ""
    return source.replacing(source.line_count, len(last), len(last), f"{gap}#endif {repair.endif_comment}\n")


def _plain_directive(source: SourceText, number: int, pattern: str = _DIRECTIVE) -> re.Match[str]:
    """It starts its line, and ends on it. Only a comment may follow."""
    match = re.match(pattern, source.line(number))
    if match is None or source.is_spliced(number):
        raise _not_plain(number)
    return match


def _not_plain(number: int) -> Unproven:
    return Unproven(f"the directive on line {number} is not alone and whole on its line")
