"""Which file an include means when no search path is given.

A *root* is a folder that would have to be on the search path for a spelling to reach a file.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from incguard.graph.names import name_of
from incguard.graph.standard import STANDARD_HEADERS

_INCLUDE_FOLDERS = ("include", "inc", "includes", "Include", "Inc", "headers", "public")
# Common platform headers, of which projects keep stand-ins.
_PLATFORM = """alloca byteswap conio direct elf err execinfo features getopt ifaddrs intrin io link malloc memory paths
process sysexits windows winsock winsock2 ws2tcpip"""
_SYSTEM_HEADERS = STANDARD_HEADERS | {f"{name}.h" for name in _PLATFORM.split()}
# How a root lies relative to a folder above the includer, best first.
_CONVENTIONAL, _IN_INCLUDE_FOLDER, _SIBLING, _DISTANT = range(4)


def is_system_header(spelling: str) -> bool:
    return spelling in _SYSTEM_HEADERS or (spelling.startswith("sys/") and spelling.count("/") == 1)


@lru_cache(maxsize=1 << 16)
def ancestors(folder: str) -> tuple[str, ...]:
    """The folder and those above it, nearest first."""
    return (*[folder[: index + 1] for index in range(len(folder) - 1, -1, -1) if folder[index] == "/"], "")


@lru_cache(maxsize=1 << 16)
def _ranks(root: str) -> dict[str, int]:
    ranks = {}
    for folder in ancestors(root):
        steps = root[len(folder) :].split("/")[:-1]
        if not steps or (len(steps) == 1 and steps[0] in _INCLUDE_FOLDERS):
            ranks[folder] = _CONVENTIONAL
        elif len(steps) == 2 and steps[0] in _INCLUDE_FOLDERS:
            ranks[folder] = _IN_INCLUDE_FOLDER
        else:
            ranks[folder] = _SIBLING if len(steps) == 1 else _DISTANT
    return ranks


class Namesakes:
    """Finds the roots from which a spelling reaches a file."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(path[path.rfind("/") + 1 :], []).append(path)
        self._roots: dict[str, list[str]] = {}
        self._folded: dict[str, list[str]] = {}

    def roots(self, spelling: str) -> list[str]:
        roots = self._roots.get(spelling)
        if roots is None:
            suffix = "/" + spelling
            paths = self._by_name.get(name_of(spelling), ())
            roots = [path[: -len(spelling)] for path in paths if path.endswith(suffix) or path == spelling]
            self._roots[spelling] = roots
        return roots

    def ignoring_case(self, spelling: str) -> list[str]:
        if not self._folded:
            for name in self._by_name:
                self._folded.setdefault(name.lower(), []).append(name)
        suffix = "/" + spelling.lower()
        names = self._folded.get(name_of(suffix), ())
        return [path for name in names for path in self._by_name[name] if f"/{path}".lower().endswith(suffix)]


class InferredRoots:
    """`operands` are the distinct includes that were not found beside their includer."""

    def __init__(self, namesakes: Namesakes, operands: Iterable[str]) -> None:
        self._namesakes = namesakes
        self.proven: Counter[str] = Counter()
        offered: Counter[str] = Counter()
        repeated: Counter[str] = Counter()
        for operand in operands:
            roots = namesakes.roots(operand[1:-1])
            if not roots or is_system_header(operand[1:-1]):
                continue
            offered.update(roots)
            if len(roots) > 1:
                shallowest = min(root.count("/") for root in roots)
                repeated.update(root for root in roots if root.count("/") > shallowest)
            elif not _is_bare(operand):
                self.proven[roots[0]] += 1
        # A root that mostly repeats what a higher one offers is some subproject's own copy, as Linux's tools/include is.
        self._copies = {root for root, count in repeated.items() if count > 1 and 2 * count > offered[root]}
        self._plans: dict[str, dict[str, tuple[int, list[str]]]] = {}

    def choose(self, operand: str, folder: str) -> str | None:
        """The root for an include in `folder`, or None if no one root is clearly meant."""
        plan = self._plans.get(operand)
        if plan is None:
            plan = self._plans[operand] = self._plan(operand)
        fallback = None
        for above in ancestors(folder):
            if above in plan:
                rank, roots = plan[above]
                if rank == _CONVENTIONAL or (rank < _DISTANT and any(map(self.proven.__contains__, roots))):
                    if fallback is not None and rank == _SIBLING and roots != fallback:
                        break
                    return roots[0] if len(roots) == 1 else self._only_proven(roots)
                fallback = fallback or roots
        return self._unproven(operand, folder, fallback or ())

    def _only_proven(self, roots: Sequence[str]) -> str | None:
        proven = [root for root in roots if root in self.proven]
        return proven[0] if len(proven) == 1 else None

    def _unproven(self, operand: str, folder: str, nearest: Sequence[str]) -> str | None:
        """With no conventional or proven root around the includer, the nearest counts if it is alone."""
        if len(nearest) != 1:
            return None
        root = nearest[0]
        name_alone = _is_bare(operand) or is_system_header(operand[1:-1])
        if name_alone and root not in self.proven and name_of(root[:-1]) not in _INCLUDE_FOLDERS:
            return None
        return root

    def _plan(self, operand: str) -> dict[str, tuple[int, list[str]]]:
        """For each folder above a possible root: the best-placed roots below it."""
        plan: dict[str, tuple[int, list[str]]] = {}
        for root in self._namesakes.roots(operand[1:-1]):
            for folder, rank in _ranks(root).items():
                if rank == _DISTANT and root in self._copies:
                    break
                if rank == _CONVENTIONAL and _is_bare(operand) and root == folder != "" and root not in self.proven:
                    # <x.h> beside an x.h is as often a wrapper's include of the real header.
                    rank = _SIBLING
                best = plan.get(folder)
                if best is None or rank < best[0]:
                    plan[folder] = rank, [root]
                elif rank == best[0]:
                    best[1].append(root)
        return plan


def _is_bare(operand: str) -> bool:
    """`<x.h>` could be any library's, so it proves no root."""
    return operand[0] == "<" and "/" not in operand
