"""What a project's includes mean. A name is resolved once for all the folders and builds that must agree on it.

A file's includes become a *row* of numbers. Most are the id of the file that every build gets. The others are negative,
and stand for a question: its answer depends on the build, or is more than a file.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, filterfalse
from typing import NamedTuple

from incguard.cpp.directive import INCLUDE_NEXT, MODULE, QUOTE, Directive, HeaderName, parse_header_name
from incguard.cpp.scan import Scan
from incguard.graph.bitsets import bits_of
from incguard.graph.model import EXTERNAL, PROJECT
from incguard.graph.names import ancestors, ends_with_path, external_path, folder_of, name_of, normalize_path
from incguard.link.lookup import HeaderLookup, Resolution
from incguard.link.modules import ModuleFiles, resolve_module
from incguard.link.other_folders import FoldersByInclude, OtherFolders
from incguard.link.resolver import Reached
from incguard.link.search_groups import SearchGroups


class Link(NamedTuple):
    """A name with what it resolved to."""

    name: HeaderName
    found: Resolution
    target: int


class Nodes:
    """Gives out the graph's ids."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = list(paths)
        self.kinds = [PROJECT] * len(self.paths)
        self.ids = dict(zip(self.paths, range(len(self.paths))))
        self.candidates: dict[int, set[int]] = {}
        self.rivals: set[int] = set()

    def id(self, path: str, kind: str = PROJECT) -> int:
        file = self.ids.get(path)
        if file is None:
            file = len(self.paths)
            self.ids[path] = file
            self.paths.append(path)
            self.kinds.append(kind)
        return file

    def target(self, name: HeaderName, found: Resolution) -> int:
        if found.path is not None:
            self.rivals.update(map(self.id, found.rivals))
            return self.id(found.path)
        file = self.id(external_path(name.spelling.replace("\\", "/")), EXTERNAL)
        if found.candidates:
            self.candidates.setdefault(file, set()).update(map(self.id, found.candidates))
        return file


class _Question(NamedTuple):
    name: HeaderName
    folder: str  # one of those from which it means the same
    next_after: str  # for an #include_next, the file that holds it
    other_folders: OtherFolders | None
    answers: dict[Link, int]  # with the builds that get each, as far as they have asked


class _Regions(NamedTuple):
    """For a name that means different files in different parts of the project."""

    name: HeaderName
    folders: Container[str]  # see `Resolver.deciding_folders`
    numbers: dict[str, int]  # for each of those that was asked about


class Questions:
    def __init__(
        self,
        nodes: Nodes,
        lookup: HeaderLookup,
        searches: SearchGroups,
        modules: ModuleFiles,
        scans: Mapping[str, Scan],
        other_folders: FoldersByInclude,
    ) -> None:
        self.links: list[Link] = []
        self.forced_links: list[Link] = []
        self.spellings_beside: list[tuple[str, int]] = []  # of the includes that needed no search, with the targets
        self.misses_beside: list[tuple[str, int]] = []  # for a question in quotes, where the file would be beside
        self._questions: list[_Question] = []
        self.nodes = nodes
        self._lookup = lookup
        self._searches = searches
        self._modules = modules
        self._scans = scans
        self._other_folders = other_folders
        self._trusts_beside = searches.all_search_beside and not lookup.has_generated
        # These are by a header's name as written.
        self._numbers: dict[str, int] = {}  # as of the last folder that included each
        self._same_everywhere: set[str] = set()
        self._regions: dict[str, _Regions] = {}

    def rows(self, folder: str, distinct: Iterable[str], by_file: Iterable[Sequence[str]]) -> list[list[int]]:
        """For the plain files of one folder. `distinct` has each of their includes once."""
        numbers = self._numbers
        above = ancestors(folder)
        for literal in filterfalse(self._same_everywhere.__contains__, distinct):
            if literal[0] == '"':
                numbers[literal] = self._number_in_quotes(literal, above)
            else:
                numbers[literal] = self._shared_number(literal, above)
        number_of = numbers.__getitem__
        return [list(map(number_of, literals)) for literals in by_file]

    def number(self, path: str, directive: Directive) -> int:
        """For one of any kind that names a header or a module, and that some build compiles."""
        folder = folder_of(path)
        if directive.form == MODULE:
            return self._add(directive.name, folder)
        if directive.kind != INCLUDE_NEXT:
            if directive.form == QUOTE and (others := self._other_folders.get((path, directive.spelling))):
                return self._add(directive.name, folder, other_folders=others)
            literals = [directive.name.as_written()]
            return self.rows(folder, literals, [literals])[0][0]
        number = self._add(directive.name, folder, next_after=path)
        if directive.form == QUOTE:
            self.misses_beside.append((normalize_path(folder + directive.spelling), number))
        return number

    def forced(self, literal: str, build: int) -> int:
        """The target of an -include that has to be searched for."""
        name = parse_header_name(literal)
        [group] = self._searches.for_name(name, "", build)
        found = group.resolver.resolve(name, "")
        self.forced_links.append(Link(name, found, self.nodes.target(name, found)))
        return self.forced_links[-1].target

    def answers(self, number: int, wanted: int = 0) -> Mapping[Link, int]:
        """With the builds that get each: the `wanted` ones, those that have asked before, and perhaps others."""
        name, folder, next_after, other_folders, answers = self._questions[~number]
        for builds in answers.values():
            wanted &= ~builds
        if not wanted:
            return answers
        if name.form == MODULE:
            self._answer(number, resolve_module(self._modules, name.spelling), self._searches.all_builds)
        elif next_after:
            reached = self._how_reached(next_after) if self._searches.has_folders else Reached((), False)
            for builds, resolver in self._searches.with_whole_paths(wanted):
                self._answer(number, resolver.resolve_next(name, next_after, reached), builds)
        elif other_folders:
            for builds, resolver in self._searches.with_whole_paths(wanted):
                alike: dict[frozenset[str], int] = defaultdict(int)
                for build in bits_of(builds):
                    alike[other_folders.in_build(build, resolver.search_path.searches_includers)] |= 1 << build
                for folders, having in alike.items():
                    self._answer(number, resolver.resolve_beside_others(name, folder, folders), having)
        else:
            for builds, resolver in self._searches.for_name(name, folder, wanted):
                self._answer(number, resolver.resolve(name, folder), builds)
        return answers

    def all_answers(self) -> dict[int, Mapping[Link, int]]:
        return {~index: question.answers for index, question in enumerate(self._questions)}

    def _number_in_quotes(self, literal: str, above: Sequence[str]) -> int:
        spelling = literal[1:-1]
        folder = above[0]
        # The commonest include needs no search.
        file = self.nodes.ids.get(folder + spelling)
        if file is not None and self._trusts_beside and "\\" not in spelling:
            self.spellings_beside.append((spelling, file))
            return file
        if self._lookup.may_be_beside(spelling, folder, self._searches.ignores_case):
            number = self._new_number(HeaderName(spelling, QUOTE), folder)
        else:
            number = self._shared_number(literal, above)
        if number < 0:
            self.misses_beside.append((normalize_path(folder + spelling), number))
        return number

    def _shared_number(self, literal: str, above: Sequence[str]) -> int:
        """`above` are the includer's folder and those above it."""
        regions = self._regions.get(literal)
        if regions is None:
            name = parse_header_name(literal)
            deciding = self._searches.deciding_folders(name)
            if deciding is None and name.form != QUOTE:
                self._same_everywhere.add(literal)
                return self._new_number(name, above[0])
            regions = self._regions[literal] = _Regions(name, deciding or (), {})
        name, deciding, numbers = regions
        for region in above:
            if region in deciding:
                break
        if region not in numbers:
            numbers[region] = self._new_number(name, above[0])
        return numbers[region]

    def _new_number(self, name: HeaderName, folder: str) -> int:
        resolver = self._searches.only_resolver
        if resolver is None:
            return self._add(name, folder)
        found = resolver.resolve(name, folder)
        if found.problem or found.rivals:
            number = self._add(name, folder)
            self._answer(number, found, self._searches.all_builds)
            return number
        self.links.append(Link(name, found, self.nodes.target(name, found)))
        return self.links[-1].target

    def _add(
        self, name: HeaderName, folder: str, next_after: str = "", other_folders: OtherFolders | None = None
    ) -> int:
        self._questions.append(_Question(name, folder, next_after, other_folders, {}))
        return -len(self._questions)

    def _answer(self, number: int, found: Resolution, builds: int) -> None:
        question = self._questions[~number]
        link = Link(question.name, found, self.nodes.target(question.name, found))
        if link not in question.answers:
            self.links.append(link)
        question.answers[link] = question.answers.get(link, 0) | builds

    def _how_reached(self, path: str) -> Reached:
        spellings = set()
        is_off_path = path in self._lookup.forced_headers
        for includer, literal in self._includes_by_name.get(name_of(path), ()):
            spelling = literal[1:-1]
            if literal[0] == '"' and normalize_path(folder_of(includer) + spelling) == path:
                is_off_path = is_off_path or includer != path
            elif ends_with_path(path, spelling):
                spellings.add(spelling)
        return Reached(sorted(spellings), is_off_path)

    @cached_property
    def _includes_by_name(self) -> dict[str, list[tuple[str, str]]]:
        """Each includer and header as written, for the names of the files that have an #include_next."""
        names = {name_of(path) for path, scan in self._scans.items() if not scan.is_plain and scan.has_include_next}
        written = set(chain.from_iterable(scan.operands for scan in self._scans.values()))
        literals = {literal for literal in written if name_of(literal[1:-1]) in names}
        found: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for path, scan in self._scans.items():
            for literal in () if literals.isdisjoint(scan.operands) else literals.intersection(scan.included_headers):
                found[name_of(literal[1:-1])].append((path, literal))
        return found
