"""From each build's units to every file that it reaches.

One walk serves all builds, so a header is linked once for each distinct outcome, however many builds reach it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from incguard.cpp.directive import MODULE, HeaderName, is_literal
from incguard.cpp.scan import Scan
from incguard.graph.bitsets import mask_of
from incguard.graph.model import EXTERNAL, PROJECT
from incguard.graph.names import external_path, folder_of
from incguard.link.builds import Build
from incguard.link.contexts import ModuleUse
from incguard.link.liveness import Branching, Liveness
from incguard.link.lookup import Resolution
from incguard.link.questions import Questions
from incguard.link.sources import Sources

# By file, the builds that have just come to it.
_Arrivals = Mapping[int, int]


class Link(NamedTuple):
    """A name with what it resolved to. Most files share most of theirs."""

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
            return self.id(found.path)
        file = self.id(external_path(name.spelling.replace("\\", "/")), EXTERNAL)
        if found.candidates:
            self.candidates.setdefault(file, set()).update(map(self.id, found.candidates))
        return file


class Walk:
    """A file that is excluded, or that has no scan, has no includes here."""

    def __init__(
        self,
        sources: Sources,
        scans: Mapping[str, Scan],
        builds: Sequence[Build],
        questions: Questions,
        liveness: Liveness,
    ) -> None:
        self.builds = builds
        self.questions = questions
        self.nodes = Nodes(sources.starts)
        # These are by file.
        self.builds_of: dict[int, int] = defaultdict(int)
        self.rows: dict[int, Sequence[int]] = {}  # of questions
        self.branchings: dict[int, Branching] = {}  # where the row is not simply the scan's includes in every build
        self.forced: dict[int, dict[int, int]] = defaultdict(dict)  # the targets of -include, with their builds

        self.links: dict[int, dict[Link, int]] = {}  # by question: the builds that have asked it and got each
        self.forced_links: list[Link] = []
        self.module_uses: set[ModuleUse] = set()
        self._asked: dict[int, int] = defaultdict(int)  # by question
        self._compiling: dict[int, int] = {}  # by unit, the builds that have a command for it
        self._sources = sources
        self._scans = scans
        self._liveness = liveness
        self._without_units = mask_of([number for number, build in enumerate(builds) if not build.units])

    def run(self) -> None:
        self._add_rows(range(len(self._sources.starts)))
        self._spread(self._arrivals_of_units())
        self._spread(self._arrivals_of_other_files())

    def _add_rows(self, files: Iterable[int]) -> None:
        paths = self.nodes.paths
        plain: dict[str, dict[int, Sequence[str]]] = defaultdict(dict)  # by folder
        for file in files:
            path = paths[file]
            scan = self._scans.get(path)
            if scan is None:
                self.rows[file] = ()
            elif scan.is_plain:
                plain[folder_of(path)][file] = scan.operands
            else:
                self.branchings[file] = self._liveness.branching(path)
                self.rows[file] = self.questions.row(path, self.branchings[file].headers)
        for folder, operands in plain.items():
            self.rows.update(zip(operands, self.questions.rows(folder, list(operands.values()))))

    def _arrivals_of_units(self) -> _Arrivals:
        arrivals: dict[int, int] = defaultdict(int)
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
        [[question]] = self.questions.rows("", [[header]])
        name = self.questions.questions[question].name
        [found] = [found for found, builds in self.questions.answer(question, build).items() if builds & build]
        self.forced_links.append(Link(name, found, self.nodes.target(name, found)))
        return self.forced_links[-1].target

    def _arrivals_of_other_files(self) -> _Arrivals:
        """Each variant's build without units takes the files that no command of that variant has reached."""
        builds_by_variant: dict[str | None, int] = defaultdict(int)
        for number, build in enumerate(self.builds):
            builds_by_variant[build.variant] |= 1 << number
        missing_by_present = {}
        for present in {0, *self.builds_of.values()}:
            missing = sum(builds for builds in builds_by_variant.values() if not builds & present)
            missing_by_present[present] = missing & self._without_units
        # The starts have the first ids.
        expected = chain(range(len(self._sources.starts)), sorted(set().union(*self.nodes.candidates.values())))
        arrivals = dict.fromkeys(expected, missing_by_present[0])
        arrivals.update({file: missing_by_present[self.builds_of[file]] for file in self.builds_of.keys() & arrivals})
        return arrivals

    def _spread(self, arrivals: _Arrivals) -> None:
        while arrivals:
            arrivals = self._answer(self._questions_of(arrivals))

    def _questions_of(self, arrivals: _Arrivals) -> dict[int, int]:
        """Each with the builds that ask it, of those that are new to its file."""
        files_by_builds: dict[int, list[int]] = defaultdict(list)
        for file, builds in arrivals.items():
            if new := builds & ~self.builds_of[file]:
                self.builds_of[file] |= new
                files_by_builds[new].append(file)
        self._add_rows([file for files in files_by_builds.values() for file in files if file not in self.rows])

        asked: dict[int, int] = defaultdict(int)
        for builds, files in files_by_builds.items():
            plain_rows = [self.rows[file] for file in files if file not in self.branchings]
            for question in set(chain.from_iterable(plain_rows)):
                asked[question] |= builds
            for file in filter(self.branchings.__contains__, files):
                for question, live in zip(self.rows[file], self.branchings[file].headers.values()):
                    asked[question] |= builds & live
        return asked

    def _answer(self, asked: Mapping[int, int]) -> _Arrivals:
        arrivals: dict[int, int] = defaultdict(int)
        for question, builds in asked.items():
            wanted = builds & ~self._asked[question]
            if not wanted:
                continue
            self._asked[question] |= wanted
            name = self.questions.questions[question].name
            links = self.links.setdefault(question, {})
            for found, having in self.questions.answer(question, wanted).items():
                if having & wanted:
                    link = Link(name, found, self.nodes.target(name, found))
                    links[link] = links.get(link, 0) | having & wanted
                    self._follow(link, having & wanted, arrivals)
        return arrivals

    def _follow(self, link: Link, builds: int, arrivals: dict[int, int]) -> None:
        if link.name.form == MODULE and link.target in self._compiling:
            # Unlike a header, a module is compiled with flags of its own.
            self.module_uses.add(ModuleUse(importing=builds, compiling=self._compiling[link.target]))
        elif link.found.path is not None:
            arrivals[link.target] |= builds
        for candidate in link.found.candidates:
            arrivals[self.nodes.ids[candidate]] |= builds & self._without_units
