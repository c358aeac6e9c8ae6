"""Turns scans into edges, for one build configuration."""

from __future__ import annotations

from collections.abc import Container, Iterator

from incguard.cpp.branches import Conditions
from incguard.cpp.expression import conjunction
from incguard.cpp.macros import BuildMacros
from incguard.cpp.scan import DEFAULTED, NEXT, Scan, is_literal
from incguard.graph.model import EXTERNAL, MISSING, PROJECT, Include
from incguard.graph.names import ancestors, external_path, folder_of, name_of, normalize_path
from incguard.link.resolver import Resolution, Resolver
from incguard.link.store import ScanStore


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
        self._anywhere: dict[str, int] = {}
        self._regional: dict[str, tuple[Container[str], dict[str, int]]] = {}
        self._resolved: dict[tuple[str, str], tuple[int, str | None]] = {}
        self.unexpanded: set[tuple[int, str, int]] = set()
        # Where each unresolved quoted include would be if it lay beside its includer.
        self.unresolved: set[str] = set()
        self.ambiguous: set[str] = set()
        self.ignored: set[str] = set()

    def targets(self, file: int, scan: Scan) -> list[int]:
        """The same files as `includes` gives, without making an object for each."""
        folder = folder_of(self._nodes.paths[file])
        if any(scan.conditions) and (self._macros.known or self._probes(scan)):
            return [include.target for include in self.includes(file, scan)]
        known = self._by_folder.get(folder)
        if known is None:
            known = self._by_folder[folder] = {}
        anywhere = self._anywhere
        for operand in scan.operands:
            if operand not in anywhere and operand not in known:
                if not is_literal(operand):
                    return [include.target for include in self.includes(file, scan)]
                self._learn(operand, folder, known)
        return list(map(known.get, scan.operands, map(anywhere.get, scan.operands)))  # type: ignore[arg-type]

    def _learn(self, operand: str, folder: str, known: dict[str, int]) -> None:
        """Most includes in angles mean the same from most folders, so answers are shared as widely as they hold."""
        if operand[0] == '"':
            known[operand] = self._target(operand, folder, self.resolver.resolve(operand, folder))
            return
        if operand not in self._regional:
            deciding = self.resolver.deciding_folders(operand)
            if deciding is None:
                self._anywhere[operand] = self._target(operand, folder, self.resolver.resolve(operand, folder))
                return
            self._regional[operand] = deciding, {}
        deciding, answers = self._regional[operand]
        for region in ancestors(folder):
            if region in deciding:
                break
        if region not in answers:
            answers[region] = self._target(operand, folder, self.resolver.resolve(operand, folder))
        known[operand] = answers[region]

    def includes(self, file: int, scan: Scan) -> list[Include]:
        path = self._nodes.paths[file]
        folder = folder_of(path)
        includes = []
        for operand, line, tests in self._live(file, scan):
            if operand[0] == NEXT:
                operand = operand[1:]
                resolution = self.resolver.resolve_next(operand, path)
                target, problem = self._target(operand, folder, resolution), resolution.problem
            else:
                if (operand, folder) not in self._resolved:
                    resolution = self.resolver.resolve(operand, folder)
                    self._resolved[operand, folder] = self._target(operand, folder, resolution), resolution.problem
                target, problem = self._resolved[operand, folder]
            spelling = operand[1:-1]
            if problem and (
                normalize_path(folder + spelling) in self.ignored
                or (problem == MISSING and any("__has_include" in test and spelling in test for test in tests))
            ):
                problem = None
            form = "quote" if operand[0] == '"' else "angle"
            includes.append(Include(file, target, line, spelling, form, conjunction(tests), problem=problem))
        return includes

    @staticmethod
    def _probes(scan: Scan) -> bool:
        return any("__has_include" in test for tests in set(scan.conditions) for test in tests)

    def _target(self, operand: str, folder: str, resolution: Resolution) -> int:
        if resolution.problem:
            if resolution.candidates:
                self.ambiguous.add(operand)
            if operand[0] == '"':
                self.unresolved.add(normalize_path(folder + operand[1:-1]))
        return self._nodes.target(operand, resolution)

    def _live(self, file: int, scan: Scan) -> Iterator[tuple[str, int, Conditions]]:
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
            if is_literal(operand.removeprefix(NEXT)):
                yield operand, line, tests
            elif given := macros.given_header(operand.removeprefix(DEFAULTED)):
                yield given, line, tests
            elif headers := macros.project_headers(operand, is_includer):
                yield from ((header, line, tuple(dict.fromkeys(own + tests))) for header, own in headers)
            elif not operand.startswith(DEFAULTED):
                self.unexpanded.add((file, operand, line))
