"""From one file's scan to its links, for all builds at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from incguard.cpp.directive import INCLUDE_NEXT, MODULE, Directive, HeaderName, parse_header_name
from incguard.cpp.expression import names_in
from incguard.cpp.macros import ProjectDefinitions, names_tested
from incguard.cpp.scan import Scan
from incguard.graph.bitsets import lowest_bit
from incguard.graph.names import folder_of
from incguard.link.contexts.builds import Build
from incguard.link.contexts.macro_groups import MacroGroups
from incguard.link.contexts.questions import Question, QuestionTable
from incguard.link.contexts.search_groups import SearchGroups
from incguard.link.linker import link_in_folder, link_next
from incguard.link.links import Link
from incguard.link.liveness import LiveDirectives, Liveness
from incguard.link.modules import ModuleFiles, link_module
from incguard.link.sharing import SharedAnswers


class Branching(NamedTuple):
    """The directives of a file that not all builds need see alike, each with the builds that may compile it."""

    headers: dict[Directive, int]  # with macros expanded
    unexpanded: dict[Directive, int]


class SharedLinker:
    def __init__(
        self,
        builds: Sequence[Build],
        searches: SearchGroups,
        definitions: ProjectDefinitions,
        modules: ModuleFiles,
        table: QuestionTable,
        scan_of: Callable[[str], Scan],
    ) -> None:
        self.table = table
        self.all_builds = (1 << len(builds)) - 1
        self.searches = searches
        self._modules = modules
        self._macros = MacroGroups([build.flags.macros for build in builds], definitions)
        self._scan_of = scan_of
        self._numbers = SharedAnswers(self._number, searches.deciding_folders)
        # Whether a definition of a macro as a header applies depends on these.
        self._names_around: dict[str, set[str]] = defaultdict(set)
        for in_file in definitions.values():
            for definition in in_file:
                for clause in definition.condition:
                    self._names_around[definition.name].update(names_in(clause.expression))
        # An #include_next depends on other files' scans too, so its answers are not kept from run to run.
        for question, answers in zip(table.questions, table.answers):
            if question.next_after:
                answers.clear()

    def questions_as_written(self, path: str, literals: Sequence[str]) -> list[int]:
        return self._numbers.for_all(literals, folder_of(path))

    def question_of(self, path: str, directive: Directive) -> int:
        folder = folder_of(path)
        if directive.kind == INCLUDE_NEXT:
            return self.table.number(Question(directive.spelling, directive.form, folder, next_after=path))
        if directive.form == MODULE:
            return self._number(directive.name, "")
        return self.questions_as_written(path, [directive.name.as_written()])[0]

    def forced_question(self, literal: str) -> int:
        return self._number(parse_header_name(literal), "")

    def branching(self, path: str, scan: Scan) -> Branching:
        names = names_tested(scan)
        names.update(*[self._names_around.get(name, ()) for name in names])
        branching = Branching(defaultdict(int), defaultdict(int))
        remaining = self.all_builds
        while remaining:
            live, alike = self._live_directives(path, scan, lowest_bit(remaining), names)
            for directive in live.headers:
                branching.headers[directive] |= alike & remaining
            for directive in live.unexpanded:
                branching.unexpanded[directive] |= alike & remaining
            remaining &= ~alike
        return branching

    def answers(self, number: int, wanted: int) -> Iterator[tuple[int, int]]:
        """The number of each link that a question has in the `wanted` builds, with those of them that get it."""
        answers = self.table.answers[number]
        unanswered = wanted
        for builds in answers.values():
            unanswered &= ~builds
        if unanswered:
            for link, builds in self._resolve(self.table.questions[number], unanswered):
                link_number = self.table.links.number(link)
                answers[link_number] = answers.get(link_number, 0) | builds
        for link_number, builds in answers.items():
            if builds & wanted:
                yield link_number, builds & wanted

    def _resolve(self, question: Question, wanted: int) -> Iterator[tuple[Link, int]]:
        name = HeaderName(question.spelling, question.form)
        if question.form == MODULE:
            yield link_module(self._modules, question.spelling), self.all_builds
        elif question.next_after:
            for group in self.searches.with_whole_paths(wanted):
                yield link_next(group.resolver, name, question.next_after, self._scan_of), group.builds
        else:
            for group in self.searches.for_name(name, question.folder, wanted):
                yield link_in_folder(group.resolver, name, question.folder), group.builds

    def _number(self, name: HeaderName, folder: str) -> int:
        return self.table.number(Question(name.spelling, name.form, folder))

    def _live_directives(self, path: str, scan: Scan, build: int, names: set[str]) -> tuple[LiveDirectives, int]:
        """For one build, with all the builds that would answer what it was asked in the same way."""
        alike = self._macros.alike(build, names)
        folder = folder_of(path)

        def has_include(literal: str) -> bool:
            nonlocal alike
            [group] = self.searches.for_name(parse_header_name(literal), folder, 1 << build)
            alike &= group.builds
            return group.resolver.has_include(literal, folder)

        live = Liveness(self._macros.of_build[build], self._scan_of).live_directives(path, scan, has_include)
        return live, alike
