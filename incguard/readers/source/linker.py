"""Turns scans into edges, for one build configuration."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.graph.model import EXTERNAL, MISSING, PROJECT, Include
from incguard.graph.names import external_path, folder_of, name_of
from incguard.readers.source.branches import Tests
from incguard.readers.source.expression import conjunction
from incguard.readers.source.macros import BuildMacros
from incguard.readers.source.resolver import Resolution, Resolver, tidy
from incguard.readers.source.scan import DEFAULTED, NEXT, Scan, is_header
from incguard.readers.source.store import ScanStore


class Nodes:
    """Gives out the graph's ids."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = list(paths)
        self.kinds = [PROJECT] * len(paths)
        self.ids = dict(zip(paths, range(len(paths))))
        self.candidates: dict[int, set[int]] = {}

    def id(self, path: str, kind: str = PROJECT) -> int:
        file = self.ids.get(path)
        if file is None:
            file = self.ids[path] = len(self.paths)
            self.paths.append(path)
            self.kinds.append(kind)
        return file

    def target(self, operand: str, resolution: Resolution) -> int:
        if resolution.path is not None:
            return self.id(resolution.path)
        file = self.id(external_path(operand[1:-1].replace("\\", "/")), EXTERNAL)
        if resolution.candidates:
            self.candidates.setdefault(file, set()).update(map(self.id, resolution.candidates))
        return file


class Linker:
    def __init__(self, nodes: Nodes, scans: ScanStore, resolver: Resolver, macros: BuildMacros) -> None:
        self._nodes = nodes
        self._scans = scans
        self.resolver = resolver
        self._macros = macros
        self._by_folder: dict[str, dict[str, int]] = {}
        self._resolutions: dict[tuple[str, str], Resolution] = {}
        self.unexpanded: set[tuple[int, str, int]] = set()
        # Where each unresolved quoted include would be if it lay beside its includer.
        self.unresolved: set[str] = set()
        self.ambiguous: set[str] = set()
        self.ignored: set[str] = set()

    def targets(self, file: int, scan: Scan) -> list[int]:
        """The same files as `includes` gives, without making an object for each."""
        if not self._is_plain(scan):
            return [include.target for include in self.includes(file, scan)]
        folder = folder_of(self._nodes.paths[file])
        known = self._by_folder.setdefault(folder, {})
        for operand in scan.operands:
            if operand not in known:
                known[operand] = self._target(operand, folder, self.resolver.resolve(operand, folder))
        return [known[operand] for operand in scan.operands]

    def includes(self, file: int, scan: Scan) -> list[Include]:
        path = self._nodes.paths[file]
        folder = folder_of(path)
        includes = []
        for operand, line, tests in self._live(file, scan):
            if operand[0] == NEXT:
                operand = operand[1:]
                resolution = self.resolver.resolve_next(operand, path)
            elif (resolution := self._resolutions.get((operand, folder))) is None:  # type: ignore[assignment]
                resolution = self._resolutions[operand, folder] = self.resolver.resolve(operand, folder)
            target = self._target(operand, folder, resolution)
            problem, spelling = resolution.problem, operand[1:-1]
            probed = problem == MISSING and any("__has_include" in test and spelling in test for test in tests)
            if problem and (probed or tidy(folder + spelling) in self.ignored):
                problem = None
            form = "quote" if operand[0] == '"' else "angle"
            includes.append(Include(file, target, line, spelling, form, conjunction(tests), problem=problem))
        return includes

    def _is_plain(self, scan: Scan) -> bool:
        if not all(map(is_header, scan.operands)):
            return False
        return not any(scan.conditions) or not (
            self._macros.known or any("__has_include" in test for tests in set(scan.conditions) for test in tests)
        )

    def _target(self, operand: str, folder: str, resolution: Resolution) -> int:
        if resolution.problem:
            if resolution.candidates:
                self.ambiguous.add(operand)
            if operand[0] == '"':
                self.unresolved.add(tidy(folder + operand[1:-1]))
        return self._nodes.target(operand, resolution)

    def _live(self, file: int, scan: Scan) -> Iterator[tuple[str, int, Tests]]:
        """The includes that this build may compile, with macros expanded."""
        path, macros = self._nodes.paths[file], self._macros

        def has_include(operand: str) -> bool:
            found = self.resolver.certain(operand, folder_of(path))
            return found is not None and found.path is not None

        def is_includer(other: str) -> bool:
            return any(name_of(operand[1:-1]) == name_of(path) for operand in self._scans[other].operands)

        for operand, line, tests in zip(scan.operands, scan.lines, scan.conditions):
            if tests and not macros.possible(tests, has_include):
                continue
            if is_header(operand.removeprefix(NEXT)):
                yield operand, line, tests
            elif given := macros.given_header(operand.removeprefix(DEFAULTED)):
                yield given, line, tests
            elif headers := macros.project_headers(operand, is_includer):
                yield from ((header, line, tuple(dict.fromkeys(own + tests))) for header, own in headers)
            elif not operand.startswith(DEFAULTED):
                self.unexpanded.add((file, operand, line))
