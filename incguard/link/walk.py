"""From each build's units to every file that it reaches.

One walk serves all builds, so a header is linked once for each distinct outcome, however many builds reach it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from incguard.cpp.directive import MODULE, Directive, is_literal
from incguard.cpp.scan import Scan
from incguard.graph.bitsets import mask_of
from incguard.graph.model import EXTERNAL
from incguard.graph.names import folder_of
from incguard.link.builds import Build, ModuleUse
from incguard.link.liveness import Branching, Liveness
from incguard.link.questions import Link, Questions
from incguard.link.scans import ProjectScans

# By file, the builds that have just come to it.
_Arrivals = dict[int, int]


class Walk:
    """A file that is excluded, or that has no scan, has no includes here."""

    def __init__(self, scans: ProjectScans, builds: Sequence[Build], questions: Questions, liveness: Liveness) -> None:
        self.builds = builds
        self.questions = questions
        self.nodes = questions.nodes
        self.module_uses: set[ModuleUse] = set()
        # These are by file. One that is reached has a row if its scan is plain, and otherwise a branching.
        self.builds_of: dict[int, int] = {}
        self.rows: dict[int, Sequence[int]] = {}
        self.branchings: dict[int, Branching] = {}
        self.numbers: dict[int, dict[Directive, int]] = {}  # of a branching's directives that some build has come to
        self.forced: dict[int, dict[int, int]] = defaultdict(dict)  # the targets of -include, with their builds

        self._start_count = len(self.nodes.paths)
        self._asked: dict[int, int] = defaultdict(int)  # by question
        self._compiling: _Arrivals = {}  # by unit, the builds that have a command for it
        self._scans = scans
        self._liveness = liveness
        self._without_units = mask_of([number for number, build in enumerate(builds) if not build.units])

    def run(self) -> None:
        # Some build reaches each of the starts, so their rows can be made a folder at a time.
        for folder, (files, includes, distinct) in self._scans.plain_starts.items():
            self.rows.update(zip(files, self.questions.rows(folder, distinct, includes)))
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
                    target = self.questions.forced(header, bit) if is_literal(header) else self.nodes.id(header)
                    self.forced[file][target] = self.forced[file].get(target, 0) | bit
                    arrivals[target] |= bit
        return arrivals

    def _arrivals_of_other_files(self) -> _Arrivals:
        """Each variant's build without units takes the files that no command of that variant has reached."""
        builds_by_variant: dict[str | None, int] = defaultdict(int)
        for number, build in enumerate(self.builds):
            builds_by_variant[build.variant] |= 1 << number
        missing_by_present = {}
        for present in {0, *self.builds_of.values()}:
            missing = sum(builds for builds in builds_by_variant.values() if not builds & present)
            missing_by_present[present] = missing & self._without_units
        expected = chain(range(self._start_count), sorted(self.nodes.rivals.union(*self.nodes.candidates.values())))
        arrivals = dict.fromkeys(expected, missing_by_present[0])
        for file in self.builds_of.keys() & arrivals.keys():
            arrivals[file] = missing_by_present[self.builds_of[file]]
        return arrivals

    def _spread(self, arrivals: _Arrivals) -> None:
        while arrivals:
            wanted = self._numbers_wanted(self._newcomers(arrivals))
            arrivals = defaultdict(int, {file: builds for file, builds in wanted.items() if file >= 0})
            for number, builds in wanted.items():
                if number < 0:
                    self._ask(number, builds, arrivals)

    def _newcomers(self, arrivals: _Arrivals) -> Mapping[int, Sequence[int]]:
        """By the builds that are new to them, the files that have any."""
        files_by_builds: dict[int, list[int]] = defaultdict(list)
        builds_of = self.builds_of
        kinds = self.nodes.kinds
        for file, builds in arrivals.items():
            present = builds_of.get(file, 0)
            if builds & ~present and kinds[file] != EXTERNAL:
                builds_of[file] = present | builds
                files_by_builds[builds & ~present].append(file)
        return files_by_builds

    def _numbers_wanted(self, files_by_builds: Mapping[int, Sequence[int]]) -> dict[int, int]:
        """Those of the files' includes, each with the builds that compile it."""
        wanted: dict[int, int] = defaultdict(int)
        for builds, files in files_by_builds.items():
            for file in [file for file in files if file not in self.rows]:
                for number, live in self._open(file, builds):
                    wanted[number] |= live
            for number in set(chain.from_iterable(filter(None, map(self.rows.get, files)))):
                wanted[number] |= builds
        return wanted

    def _open(self, file: int, builds: int) -> Iterable[tuple[int, int]]:
        """Makes the row of a plain file. For any other, gives the numbers that these builds need."""
        path = self.nodes.paths[file]
        scan = self._scans.by_path.get(path, Scan())
        if scan.is_plain:
            [self.rows[file]] = self.questions.rows(folder_of(path), scan.operands, [scan.operands])
            return
        if file not in self.branchings:
            self.branchings[file] = self._liveness.branching(path)
        numbers = self.numbers.setdefault(file, {})
        for directive, live in self.branchings[file].headers.items():
            if live & builds:
                if directive not in numbers:
                    numbers[directive] = self.questions.number(path, directive)
                yield numbers[directive], live & builds

    def _ask(self, question: int, builds: int, arrivals: _Arrivals) -> None:
        wanted = builds & ~self._asked[question]
        if not wanted:
            return
        self._asked[question] |= wanted
        for link, having in self.questions.answers(question, wanted).items():
            if having & wanted:
                self._follow(link, having & wanted, arrivals)

    def _follow(self, link: Link, builds: int, arrivals: _Arrivals) -> None:
        if link.name.form == MODULE and link.target in self._compiling:
            # Unlike a header, a module is compiled with flags of its own.
            self.module_uses.add(ModuleUse(importing=builds, compiling=self._compiling[link.target]))
        else:
            arrivals[link.target] |= builds
        for candidate in link.found.candidates + link.found.rivals:
            arrivals[self.nodes.ids[candidate]] |= builds & self._without_units
