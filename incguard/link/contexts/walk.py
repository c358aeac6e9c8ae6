"""From each build's units to every file that it reaches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

from incguard.cpp.directive import MODULE, is_literal
from incguard.graph.bitsets import mask_of
from incguard.graph.model import EXTERNAL
from incguard.link.contexts.builds import Build
from incguard.link.contexts.linker import Branching, SharedLinker
from incguard.link.contexts.merging import ModuleUse
from incguard.link.contexts.questions import QuestionTable
from incguard.link.index import LinkIndex
from incguard.link.linking import OpenScans
from incguard.link.links import Nodes
from incguard.link.sources import Sources

# By file, the builds that have just come to it.
_Arrivals = dict[int, int]


class Walk:
    def __init__(
        self,
        sources: Sources,
        builds: Sequence[Build],
        linker: SharedLinker,
        index: LinkIndex[QuestionTable],
        scans: OpenScans,
    ) -> None:
        self.builds = builds
        self.linker = linker
        self.nodes = Nodes(sources.starts)
        # These are by file.
        self.builds_of: dict[int, int] = defaultdict(int)
        self.rows: dict[int, Sequence[int]] = {}  # of questions
        self.branchings: dict[int, Branching] = {}  # where the row is not simply the scan's directives in every build
        self.forced: dict[int, dict[int, int]] = defaultdict(dict)  # the targets of -include, with their builds

        self.asked: dict[int, int] = {}  # by question, the builds that have asked it
        self.target_of_link: dict[int, int] = {}
        self.module_uses: set[ModuleUse] = set()
        self._compiling: _Arrivals = {}  # by unit, the builds that have a command for it
        self._sources = sources
        self._index = index
        self._scans = scans
        self._without_units = mask_of([number for number, build in enumerate(builds) if not build.units])

    def run(self) -> None:
        self._spread(self._arrivals_of_units())
        self._spread(self._arrivals_of_other_files())

    def _arrivals_of_units(self) -> _Arrivals:
        arrivals: _Arrivals = defaultdict(int)
        for number, build in enumerate(self.builds):
            bit = 1 << number
            for unit in build.units:
                file = self.nodes.id(unit.path)
                arrivals[file] |= bit
                self._compiling[file] = self._compiling.get(file, 0) | bit
                for header in unit.forced:
                    target = self._forced_target(header, bit)
                    self.forced[file][target] = self.forced[file].get(target, 0) | bit
                    arrivals[target] |= bit
        return arrivals

    def _forced_target(self, header: str, build: int) -> int:
        if not is_literal(header):
            return self.nodes.id(header)
        [(link, _)] = self.linker.answers(self.linker.forced_question(header), build)
        return self._target(link)

    def _arrivals_of_other_files(self) -> _Arrivals:
        builds_by_variant: dict[str | None, int] = defaultdict(int)
        for number, build in enumerate(self.builds):
            builds_by_variant[build.variant] |= 1 << number
        # The starts have the first ids.
        expected = {*range(len(self._sources.starts)), *chain.from_iterable(self.nodes.candidates.values())}
        missing_by_present: dict[int, int] = {}
        arrivals: _Arrivals = {}
        for file in sorted(expected):
            present = self.builds_of[file]
            if present not in missing_by_present:
                missing = sum(builds for builds in builds_by_variant.values() if not builds & present)
                missing_by_present[present] = missing & self._without_units
            arrivals[file] = missing_by_present[present]
        return arrivals

    def _spread(self, arrivals: _Arrivals) -> None:
        while arrivals:
            newly_asked: dict[int, int] = defaultdict(int)
            for file, builds in arrivals.items():
                if self.nodes.kinds[file] == EXTERNAL:
                    continue
                new = builds & ~self.builds_of[file]
                if not new:
                    continue
                self.builds_of[file] |= new
                for question, live in zip(self._row(file), self._live_builds(file)):
                    newly_asked[question] |= new & live
            arrivals = self._answer(newly_asked)

    def _answer(self, newly_asked: dict[int, int]) -> _Arrivals:
        arrivals: _Arrivals = defaultdict(int)
        links = self.linker.table.links.links
        for question, builds in newly_asked.items():
            before = self.asked.get(question, 0)
            wanted = builds & ~before
            if not wanted:
                continue
            self.asked[question] = before | wanted
            for link, with_link in self.linker.answers(question, wanted):
                target = self._target(link)
                if links[link].form == MODULE and target in self._compiling:
                    # Unlike a header, a module is compiled with flags of its own.
                    self.module_uses.add(ModuleUse(importing=with_link, compiling=self._compiling[target]))
                else:
                    arrivals[target] |= with_link
                for candidate in links[link].candidates:
                    arrivals[self.nodes.id(candidate)] |= with_link & self._without_units
        return arrivals

    def _target(self, link: int) -> int:
        if link not in self.target_of_link:
            self.target_of_link[link] = self.nodes.target(self.linker.table.links.links[link])
        return self.target_of_link[link]

    def _live_builds(self, file: int) -> Iterable[int]:
        """For each question of the file's row."""
        if file in self.branchings:
            return self.branchings[file].headers.values()
        return repeat(self.linker.all_builds)

    def _row(self, file: int) -> Sequence[int]:
        if file not in self.rows:
            path = self.nodes.paths[file]
            row = self._index.rows.get(path)
            if row is None:
                row = self._link(file, path)
            self.rows[file] = row
        return self.rows[file]

    def _link(self, file: int, path: str) -> list[int]:
        literals = self._scans.fixed_includes(path)
        if literals is not None:
            row = self.linker.questions_as_written(path, literals)
            self._index.add(path, row)
            return row
        self.branchings[file] = self.linker.branching(path, self._scans.open(path))
        return [self.linker.question_of(path, directive) for directive in self.branchings[file].headers]
