"""The edit that takes a rule out of a suppression."""

from __future__ import annotations

import re

from incguard.cpp.directive import ANGLE, QUOTE, HeaderName
from incguard.engine.result import Edit
from incguard.fixes import Unproven
from incguard.fixes.meanings import Meanings
from incguard.fixes.source_text import FOR_A_TOOL, SourceText
from incguard.graph.model import IncludeGraph, Suppression

_RULES = r"incguard:\s*ignore\s*\[(?P<rules>[^\[\]]*)\]"


def without_suppression(source: SourceText, number: int, rule: str) -> list[Edit]:
    """Raises Unproven."""
    line = source.line(number)
    comments = [comment for comment in source.comments_on(number) if re.search(_RULES, comment)]
    found = list(re.finditer(_RULES, line))
    if len(comments) != 1 or len(found) != 1:
        raise Unproven("its comment spans lines, or holds another suppression")
    others = [each for each in re.findall(r"[^\s,]+", found[0]["rules"]) if each != rule]
    if others:
        return [source.replacing(number, *found[0].span("rules"), ", ".join(others))]

    start = line.find(comments[0])
    end = start + len(comments[0])
    if start < 0 or source.is_spliced(number):
        raise Unproven("its comment spans lines")
    if line[start : found[0].start()].strip("/*! \t"):
        raise Unproven("its comment says something else first")
    if re.search(rf"\s//|{FOR_A_TOOL}", line[found[0].end() : end]):
        raise Unproven("its comment says something else too")
    following = source.line(number + 1).lstrip()
    if not line[:start].strip() and following.startswith("//") and "incguard:" not in following:
        raise Unproven("its reason may go on in the next line")
    if line[start - 1 : start].strip() and line[end:].strip():
        # A comment counts as a space.
        return [source.replacing(number, start, end, " ")]
    return [source.removing(number, start, end)]


def require_unused_everywhere(suppression: Suppression, graph: IncludeGraph, meanings: Meanings) -> None:
    """That no other build or checkout needs the suppression. A run under -D, -U or a variant calls none unused."""
    if graph.is_of_one_build:
        raise Unproven("this run saw only the branches of one build, and another build may need it")
    if graph.absent_parts:
        raise Unproven(f"{graph.absent_parts[0]} is not checked out, and may need it")
    path = graph.paths[suppression.file]
    for include in graph.includes(suppression.file):
        if (
            include.line == suppression.include_line
            and include.target in graph.externals
            and include.form in (QUOTE, ANGLE)
        ):
            name = HeaderName(include.spelling or "", include.form)
            on_disk = [each for each in meanings.possible_files(path, name) if not each.startswith("<")]
            if built := sorted(each for each in on_disk if each not in graph.ids):
                raise Unproven(f"its include may find {built[0]}, which another checkout may lack")
            if meanings.may_be_built(path, name):
                raise Unproven(f"a build may yet write {name.as_written()}, and it may then be needed")
