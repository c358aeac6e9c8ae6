"""Edits that add an include guard, rename one, or change its style."""

from __future__ import annotations

import re
from collections.abc import Callable

from incguard.cpp.guards import Guard
from incguard.engine.result import Edit
from incguard.fixes.source_text import SourceText
from incguard.graph.view import View

_PRAGMA_ONCE = r"#\s*pragma\s+once"
_DIRECTIVE = r"#(?:[^/\\]*[^/\\\s])"  # up to a comment
_WORD = r"[\w$]+"


def with_guard(source: SourceText, guard: Guard, macro: str | None) -> list[Edit]:
    """With no `macro`, it is #pragma once. The caller has made sure that no other file names these macros."""
    if guard.outside_line or (macro and not macro.isidentifier()) or _uses_macros_itself(source, guard, macro):
        return []
    if guard.macro:
        return _renamed(source, guard, macro) if macro else _as_pragma(source, guard)
    if macro is None:
        return [source.replacing(guard.top_line, 0, 0, "#pragma once\n\n")]
    opening = f"#ifndef {macro}\n#define {macro}"
    if not guard.pragma_line:
        return [source.replacing(guard.top_line, 0, 0, f"{opening}\n\n"), _closing(source, macro)]
    pragma = re.search(_PRAGMA_ONCE, source.line(guard.pragma_line))
    if pragma is None or guard.pragma_line != min(source.code_by_line):
        return []
    return [source.replacing(guard.pragma_line, *pragma.span(), opening), _closing(source, macro)]


def may_be_for_repeating(file: int, view: View, source_of: Callable[[str], SourceText]) -> bool:
    """Whether its includers use it as a list of X macros or a piece of code, which a guard would break."""
    words = set(re.findall(_WORD, "\n".join(source_of(view.paths[file]).code_by_line.values())))
    for includer in set(view.includers[file]):
        lines = {each.line for each in view.includes_of({file}, [includer]) if each.line}
        source = source_of(view.paths[includer])
        if includer == file or len(lines) > 1 or any(map(source.is_within_braces, lines)):
            return True
        earlier = source.code_before(max(lines, default=0))
        if not words.isdisjoint(re.findall(rf"(?m)^#\s*define\s+({_WORD})", "\n".join(earlier))):
            return True
    return False


def _uses_macros_itself(source: SourceText, guard: Guard, macro: str | None) -> bool:
    names = {guard.macro, guard.defined, macro}
    if macro == guard.macro:
        names = {guard.defined}
    others = [code for line, code in source.code_by_line.items() if line not in (guard.if_line, guard.define_line)]
    text = "\n".join(others)
    # Splitting into words is slow, and few headers hold the name at all.
    present = {name for name in names if name and name in text}
    return bool(present) and not present.isdisjoint(re.findall(_WORD, text))


def _renamed(source: SourceText, guard: Guard, macro: str) -> list[Edit]:
    """The comment after the #endif too."""
    edits = []
    for number in (guard.if_line, guard.define_line, guard.endif_line):
        words = [word for word in re.finditer(_WORD, source.line(number)) if word[0] in (guard.macro, guard.defined)]
        if not words and number != guard.endif_line:
            return []
        edits += [source.replacing(number, *word.span(), macro) for word in words if word[0] != macro]
    return edits


def _as_pragma(source: SourceText, guard: Guard) -> list[Edit]:
    numbers = (guard.if_line, guard.define_line, guard.endif_line)
    found = [re.search(_DIRECTIVE, source.line(number)) for number in numbers]
    # Each must be whole on its line.
    whole = [
        each for each, number in zip(found, numbers) if each and each[0].split() == source.code_by_line[number].split()
    ]
    if len(whole) != len(numbers):
        return []
    opening, define, closing = whole
    macro = re.escape(guard.macro)
    label = re.match(rf"\s*(//\s*!?{macro}\s*$|/\*\s*!?{macro}\s*\*/)|", source.line(guard.endif_line)[closing.end() :])
    return [
        source.replacing(guard.if_line, *opening.span(), "#pragma once"),
        source.removing(guard.define_line, *define.span()),
        source.removing(guard.endif_line, closing.start(), closing.end() + (label.end() if label else 0)),
    ]


def _closing(source: SourceText, macro: str) -> Edit:
    # Old C has no //.
    is_old_style = "/*" in source.text and "//" not in source.text
    label = f"/* {macro} */" if is_old_style else f"// {macro}"
    last = source.line(source.line_count)
    gap = "\n\n" if last else "\n"
    if not last and not source.line(source.line_count - 1).strip():
        gap = ""
    return source.replacing(source.line_count, len(last), len(last), f"{gap}#endif {label}\n")
