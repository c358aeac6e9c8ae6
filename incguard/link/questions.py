"""The distinct things that a project's includes ask for, each resolved once for all the builds that agree on it.

Most names mean the same from most folders. So a kernel's 360,000 includes are 30,000 questions.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain, filterfalse
from typing import NamedTuple

from incguard.cpp.directive import INCLUDE_NEXT, MODULE, QUOTE, Directive, HeaderName, parse_header_name
from incguard.cpp.scan import Scan
from incguard.graph.endings import is_source
from incguard.graph.names import ancestors, folder_of, name_of, normalize_path
from incguard.link.lookup import HeaderLookup, Resolution
from incguard.link.modules import ModuleFiles, resolve_module
from incguard.link.search_groups import SearchGroups


class Question(NamedTuple):
    name: HeaderName
    folder: str  # one of those from which it means the same
    next_after: str = ""  # for an #include_next, the file that holds it


class _Regions(NamedTuple):
    """For a name that means different files in different parts of the project."""

    folders: Container[str]  # see `Resolver.deciding_folders`
    numbers: dict[str, int]  # for each of those that was asked about


class Questions:
    """Numbers them, so that a file's includes are one row of integers in all builds."""

    def __init__(
        self, lookup: HeaderLookup, searches: SearchGroups, modules: ModuleFiles, scans: Mapping[str, Scan]
    ) -> None:
        self.questions: list[Question] = []
        self.answers: list[dict[Resolution, int]] = []  # for each question: the builds that get each answer, so far
        # For each include in quotes of a file that is not beside it: where it would be, and the question.
        self.misses_beside: list[tuple[str, int]] = []
        self._lookup = lookup
        self._searches = searches
        self._modules = modules
        self._scans = scans
        # These are by a header's name as written.
        self._everywhere: dict[str, int] = {}
        self._by_region: dict[str, _Regions] = {}
        self._in_last_folder: dict[str, int] = {}

    def rows(self, folder: str, literals_by_file: Sequence[Sequence[str]]) -> list[list[int]]:
        """For the includes of some files in one folder."""
        numbers = self._in_last_folder
        for literal in filterfalse(self._everywhere.__contains__, dict.fromkeys(chain.from_iterable(literals_by_file))):
            numbers[literal] = self._number_in(folder, literal)
        return [list(map(numbers.__getitem__, literals)) for literals in literals_by_file]

    def row(self, path: str, directives: Iterable[Directive]) -> list[int]:
        """For directives of any kind that name a header or a module."""
        folder = folder_of(path)
        row = []
        for directive in directives:
            if directive.kind == INCLUDE_NEXT:
                row.append(self._add(Question(directive.name, folder, next_after=path)))
                self._note_if_not_beside(directive.name, folder, row[-1])
            elif directive.form == MODULE:
                row.append(self._add(Question(directive.name, folder)))
            else:
                row += self.rows(folder, [[directive.name.as_written()]])[0]
        return row

    def answer(self, number: int, wanted: int) -> dict[Resolution, int]:
        """Its answers in the `wanted` builds, and perhaps in others."""
        answers = self.answers[number]
        for builds in answers.values():
            wanted &= ~builds
        if not wanted:
            return answers
        name, folder, next_after = self.questions[number]
        if name.form == MODULE:
            answers[resolve_module(self._modules, name.spelling)] = self._searches.all_builds
        elif next_after:
            for builds, resolver in self._searches.with_whole_paths(wanted):
                is_found_beside = bool(resolver.search.folders_for(QUOTE)) and self._is_included_by_sibling(next_after)
                found = resolver.resolve_next(name, next_after, is_found_beside)
                answers[found] = answers.get(found, 0) | builds
        else:
            for builds, resolver in self._searches.for_name(name, folder, wanted):
                found = resolver.resolve(name, folder)
                answers[found] = answers.get(found, 0) | builds
        return answers

    def _number_in(self, folder: str, literal: str) -> int:
        if literal[0] == '"':
            return self._number_in_quotes(folder, literal)
        return self._shared_number(folder, literal)

    def _number_in_quotes(self, folder: str, literal: str) -> int:
        lookup = self._lookup
        name = HeaderName(literal[1:-1], QUOTE)
        beside = folder + name.spelling
        # The commonest include needs no search.
        if (
            beside in lookup.tree.files
            and "\\" not in beside
            and self._searches.all_search_beside
            and not lookup.has_generated
        ):
            number = self._add(Question(name, folder))
            self.answers[number][Resolution(beside)] = self._searches.all_builds
            return number
        if lookup.may_be_beside(name.spelling, folder, self._searches.ignores_case):
            number = self._add(Question(name, folder))
        else:
            number = self._shared_number(folder, literal)
        self._note_if_not_beside(name, folder, number)
        return number

    def _shared_number(self, folder: str, literal: str) -> int:
        regions = self._by_region.get(literal)
        if regions is None:
            name = parse_header_name(literal)
            deciding = self._searches.deciding_folders(name)
            if deciding is None and name.form != QUOTE:
                self._everywhere[literal] = self._add(Question(name, folder))
                return self._everywhere[literal]
            regions = self._by_region[literal] = _Regions(deciding or (), {})
        region = next(filter(regions.folders.__contains__, ancestors(folder)), "")
        if region not in regions.numbers:
            regions.numbers[region] = self._add(Question(parse_header_name(literal), folder))
        return regions.numbers[region]

    def _add(self, question: Question) -> int:
        self.questions.append(question)
        self.answers.append({})
        return len(self.answers) - 1

    def _note_if_not_beside(self, name: HeaderName, folder: str, number: int) -> None:
        if name.form == QUOTE:
            self.misses_beside.append((normalize_path(folder + name.spelling), number))

    def _is_included_by_sibling(self, path: str) -> bool:
        literal = f'"{name_of(path)}"'
        siblings = [each for each in self._lookup.files_by_folder[folder_of(path)] if each != path and is_source(each)]
        return any(literal in self._scans[each].operands for each in siblings if each in self._scans)
