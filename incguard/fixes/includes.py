"""Edits that write an include another way, or take a repeat out."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache

from incguard.checks.contract import RemoveRepeat, Respell
from incguard.cpp.directive import ANGLE, MODULE, HeaderName
from incguard.engine.result import Edit
from incguard.fixes import Unproven
from incguard.fixes.build_files import FORCED
from incguard.fixes.meanings import FindsAnother, Meanings, NotFound
from incguard.fixes.source_text import FOR_A_TOOL, SourceText
from incguard.fixes.survey import Survey
from incguard.fs.text import to_nfc
from incguard.graph.conventions import is_read_once_by_standard
from incguard.graph.endings import is_unit
from incguard.graph.model import EXTERNAL, WRONG_CASE, Include, IncludeGraph
from incguard.graph.names import ancestors, folder_of, name_of, normalize_path, without_ascent
from incguard.graph.view import View
from incguard.link.inference import is_include_folder

_SPACE = r"(?:\s|/\*.*?\*/)*"
# An #include_next is left alone, since what it finds depends on how its file was found.
_INCLUDE = rf"""{_SPACE}(?P<start>)(?:(?:\#|%:){_SPACE}(?:include|import)|import){_SPACE}(?P<name>"[^"]+"|<[^>]+>)"""
_TOOL_COMMENT = rf"\s*/[/*].*(?:{FOR_A_TOOL})"
_PRECOMPILED = r"(?i).*(?:stdafx|pch|precomp\w*)\.h"
_MODULE_IMPORT = r"\s*(?P<start>)import\s+[\w.:]+\s*;"


class IncludeFixes:
    """Its methods raise Unproven."""

    def __init__(self, graph: IncludeGraph, meanings: Meanings, survey: Survey) -> None:
        self._graph = graph
        self._view = View(graph)
        self._meanings = meanings
        self._survey = survey
        self._suppressed = {(each.file, each.include_line) for each in graph.suppressions}
        self._spellings_of = cache(self._rank_spellings)
        self._precompiled_lines = cache(self._find_precompiled_lines)
        self._is_wrapped = cache(self._find_if_wrapped)
        self._looks_further = cache(lambda path: b"include_next" in survey.read(path))

    def respelled(self, source: SourceText, repair: Respell) -> list[Edit]:
        include = repair.include
        path = self._graph.paths[include.source]
        match = _header_name(source, include)
        old = _name_of(include)
        if include.line in self._precompiled_lines(include.source):
            raise Unproven("it may be a precompiled header, which must be spelled as in the build's flags")
        if include.problem == WRONG_CASE:
            self._require_no_library(include)
        reasons = []
        for spelling in self._spellings_to_try(repair):
            new = HeaderName(spelling, repair.form or old.form)
            try:
                self._require_same_reading(path, old, new)
            except Unproven as reason:
                reasons.append(reason)
            else:
                return [source.replacing(include.line or 0, *match.span("name"), new.as_written())]
        if repair.without_dots and all(isinstance(each, NotFound) for each in reasons):
            raise Unproven(f"no spelling without '..' finds {self._graph.paths[include.target]} on the search path")
        raise min(reasons, key=lambda each: (isinstance(each, NotFound), isinstance(each, FindsAnother)))

    def _find_precompiled_lines(self, file: int) -> set[int]:
        """The first include, in a unit, of each header that MSVC's /Yu may name."""
        if not is_unit(self._graph.paths[file]):
            return set()
        lines: dict[str, int] = {}
        for include in self._graph.includes(file):
            name = name_of(normalize_path(include.spelling or ""))
            if include.line and (re.match(_PRECOMPILED, name) or self._survey.build_files.file_that_has(name, FORCED)):
                lines.setdefault(name, include.line)
        return set(lines.values())

    def _require_no_library(self, include: Include) -> None:
        """Where letter case matters, "zlib.h" beside the project's Zlib.h finds the system's."""
        spelling = include.spelling or ""
        if spelling.startswith(("./", "../")):
            return
        files = self._graph.completeness.candidates[include.target]
        includes_both = not set(files).isdisjoint(self._graph.targets[include.source])
        # A library's folder is mostly in lower case, as its headers are.
        folder = folder_of(spelling)
        is_library_like = folder.islower() and not any(folder in self._graph.paths[file] for file in files)
        if not folder or is_library_like or includes_both or self._is_wrapped(include.target):
            raise Unproven(f"where letter case matters, {_name_of(include).as_written()} may find a library's header")

    def _find_if_wrapped(self, external: int) -> bool:
        """Whether the file that the spelling is taken for includes that spelling itself."""
        return external in self._view.reach(self._graph.completeness.candidates[external])

    def _require_same_reading(self, path: str, old: HeaderName, new: HeaderName) -> None:
        if re.search(r'["<>]', new.spelling):
            raise Unproven(f"{new.spelling} cannot be written in an include")
        self._meanings.require_stands_for(path, old, new)
        for file in filter(self._survey.is_own, self._meanings.possible_files(path, new)):
            # include-dirs is for all builds, but compile commands have folders that are private to theirs.
            if self._graph.is_of_one_build and _users_find(path, old, file) and not _users_find(path, new, file):
                raise Unproven(f"it is a public header, and its users may not find {new.as_written()}")
            # What such a header includes depends on the way by which it was found.
            if self._meanings.is_linked_elsewhere(file):
                raise Unproven(f"{file} has a symbolic link, through which its own includes may mean other files")
            if self._looks_further(file):
                raise Unproven(f"{file} has an #include_next, which depends on how it was found")

    def _spellings_to_try(self, repair: Respell) -> list[str]:
        include = repair.include
        spelling = include.spelling or ""
        if include.problem == WRONG_CASE:
            tail = without_ascent(spelling)
            files = self._graph.completeness.candidates[include.target]
            return [spelling[: -len(tail)] + self._graph.paths[file][-len(tail) :] for file in files]
        is_external = self._graph.kinds[include.target] == EXTERNAL
        if not repair.without_dots and (is_external or repair.form != ANGLE):
            return [spelling]
        if not repair.without_dots:
            # What quotes found beside the includer may need its folders in angles.
            return [spelling, *(each for each in self._spellings_of(include.target) if each != spelling)]
        if is_external:
            raise Unproven(f"{_name_of(include).as_written()} is not known to be a file of the project")
        return self._spellings_of(include.target)

    def _rank_spellings(self, file: int) -> list[str]:
        """The one that the project uses most comes first, and then the shortest."""
        path = self._graph.paths[file]
        includers = set(self._view.includers[file])
        uses = Counter(each.spelling for each in self._view.includes_of({file}, includers))
        tails = [path.removeprefix(folder) for folder in ancestors(folder_of(path))]
        return sorted(tails, key=lambda tail: -uses[tail])

    def without_repeat(self, source: SourceText, repair: RemoveRepeat) -> list[Edit]:
        include, first = repair
        path = self._graph.paths[include.source]
        line = include.line or 0
        is_marked = re.search(FOR_A_TOOL, source.line(line)) or re.match(_TOOL_COMMENT, source.line(line - 1))
        if is_marked or (include.source, line) in self._suppressed:
            raise Unproven("it has a comment for a tool, which would pass to another line")
        if not self._survey.outline(path).always_follows(first.line or 0, line):
            raise Unproven(f"line {first.line} is in another #if block, which a build may skip")
        if any((first.line or 0) < each < line for each in self._precompiled_lines(include.source)):
            raise Unproven(f"MSVC may skip line {first.line}, since it is above a precompiled header")
        if include.form == MODULE:
            match = _module_import(source, line)
        else:
            match = _header_name(source, include)
            _header_name(source, first)
            self._require_idle(path, _name_of(first), _name_of(include))
        # What follows the name on the line, such as the `;` of an import, would be left behind.
        if source.is_spliced(line) or not re.fullmatch(rf"{_SPACE}(//.*)?", source.line(line)[match.end() :]):
            raise Unproven(f"line {line} holds more than the {include.word}")
        return [source.removing(line, match.start("start"), match.end())]

    def _require_idle(self, path: str, first: HeaderName, repeat: HeaderName) -> None:
        """That the repeat means the same file, and that reading this again does nothing."""
        if repeat != first:
            self._meanings.require_same_file(path, first, repeat)
        for file in sorted(self._meanings.possible_files(path, repeat)):
            if self._survey.is_own(file) or not is_read_once_by_standard(repeat.spelling):
                self._survey.require_read_once(file)
        # The C libraries' own way to ask for a part of <stddef.h>, after which the whole is still to come.
        statements = self._survey.outline(path).statements
        if repeat.spelling in ("stddef.h", "stdarg.h") and any(each.macro.startswith("__need") for each in statements):
            raise Unproven(f"the file asks for only a part of {repeat.spelling}")


def _users_find(path: str, name: HeaderName, file: str) -> bool:
    """The users of a header under include/ search such folders, and not those that are private to its build."""
    if not any(map(is_include_folder, ancestors(folder_of(path)))):
        return True
    if name.form != ANGLE and normalize_path(folder_of(path) + name.spelling) == file:
        return True
    root = file.removesuffix(name.spelling)
    public_roots = filter(is_include_folder, ancestors(folder_of(file)))
    return any(each.startswith(root) for each in public_roots)


def _name_of(include: Include) -> HeaderName:
    return HeaderName(include.spelling or "", include.form or "")


def _header_name(source: SourceText, include: Include) -> re.Match[str]:
    match = re.match(_INCLUDE, source.line(include.line or 0))
    if match is None or to_nfc(match["name"]) != _name_of(include).as_written():
        raise Unproven(f"line {include.line} is no plain #include of {_name_of(include).as_written()}")
    return match


def _module_import(source: SourceText, line: int) -> re.Match[str]:
    match = re.match(_MODULE_IMPORT, source.line(line))
    if match is None:
        raise Unproven(f"line {line} is no plain import")
    return match
