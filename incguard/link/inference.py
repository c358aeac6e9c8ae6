"""Which file an include means when no search path is given.

A *root* is a folder that would have to be on the search path for a spelling to reach a file.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from incguard.graph.names import ancestors, folder_of, name_of
from incguard.graph.standard import is_system_header

_INCLUDE_FOLDERS = ("include", "inc", "includes", "Include", "Inc", "headers", "public")
# How a root lies relative to a folder above the includer, best first.
_CONVENTIONAL, _IN_INCLUDE_FOLDER, _SIBLING, _DISTANT = range(4)
_RIVALRY = 3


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
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)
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


class Evidence(NamedTuple):
    """What the project's spellings, taken together, say about roots."""

    proven: set[str]  # some spelling reaches a file from it, and from no other
    copies: set[str]  # it mostly repeats what a higher root offers, as Linux's tools/include does
    contested: dict[str, set[str]]  # for an include folder, the spellings with folders that others offer too
    wrapped: set[str]  # includes held by a file of that very name, which must wrap the real header


def gather_evidence(namesakes: Namesakes, operands: Iterable[str], holds: Callable[[str, str], bool]) -> Evidence:
    """`operands` are the distinct includes that were not found beside their includer. `holds` takes a path and one."""
    evidence = Evidence(set(), set(), {}, set())
    offered: Counter[str] = Counter()
    repeated: Counter[str] = Counter()
    for operand in operands:
        spelling = operand[1:-1]
        roots = namesakes.roots(spelling)
        if not roots or is_system_header(spelling):
            continue
        if len(roots) == 1:
            offered[roots[0]] += 1
            if holds(roots[0] + spelling, operand):
                evidence.wrapped.add(operand)
            elif not _is_bare(operand):
                evidence.proven.add(roots[0])
            continue
        if _is_bare(operand) and any(holds(root + spelling, operand) for root in roots):
            evidence.wrapped.add(operand)
        offered.update(roots)
        shallowest = min([root.count("/") for root in roots])
        repeated.update([root for root in roots if root.count("/") > shallowest])
        for root in roots if "/" in spelling else ():
            evidence.contested.setdefault(root, set()).add(spelling)
    evidence.copies.update(root for root, count in repeated.items() if count > 1 and 2 * count > offered[root])
    return evidence


class InferredRoots:
    def __init__(self, namesakes: Namesakes, evidence: Evidence) -> None:
        self._namesakes = namesakes
        self.evidence = evidence
        self._proven, self._copies, self._contested, self.wrapped = evidence
        self._plans: dict[str, dict[str, tuple[int, list[str]]]] = {}
        # A folder with its own copy of the project's headers is a world of its own, in both directions.
        self._subprojects = {folder_of(root[:-1]) for root in self._copies if _is_include_folder(root)}
        self._owners = {folder_of(root[:-1]): root for root in sorted(self._contested) if _is_include_folder(root)}

    def around(self, folder: str) -> Iterator[str]:
        """The proven roots that are conventional for `folder`, nearest first."""
        for above in ancestors(folder):
            yield from (
                root for name in (*_INCLUDE_FOLDERS, "") if (root := above + name + "/" * bool(name)) in self._proven
            )

    def deciding_folders(self, operand: str) -> Container[str] | None:
        """`choose` depends only on the nearest of these above the includer. None if it depends on nothing."""
        plan = self._plan(operand)
        if not plan or (len(self._namesakes.roots(operand[1:-1])) == 1 and _serves_everyone(plan)):
            return None
        return plan if _serves_everyone(plan) else plan.keys() | self._owners.keys() | self._subprojects

    def choose(self, operand: str, folder: str) -> str | None:
        """The root for an include in `folder`, or None if no one root is clearly meant."""
        plan = self._plan(operand)
        nearest: Sequence[str] = ()
        is_remote = False  # it has only the top of the project in common with the includer
        for above in ancestors(folder):
            if above in plan:
                rank, roots = plan[above]
                proven = [root for root in roots if root in self._proven]
                if rank == _CONVENTIONAL or (rank < _DISTANT and proven):
                    if nearest and rank == _SIBLING and roots != nearest:
                        break
                    best = roots if len(roots) == 1 else proven
                    if len(best) != 1 or (rank != _CONVENTIONAL and self._is_disputed(best[0], operand, above)):
                        return None
                    return best[0]
                if not nearest:
                    nearest, is_remote = roots, not above and rank == _DISTANT
        # With no conventional or proven root around the includer, the nearest counts if it is alone.
        if len(nearest) != 1 or self._is_rival(root := nearest[0], folder, plan):
            return None
        if operand in self.wrapped and root not in self._proven:
            return None
        name_alone = _is_bare(operand) or is_system_header(operand[1:-1])
        if name_alone and not _is_include_folder(root) and (root not in self._proven or is_remote):
            return None
        is_outranked = root.count("/") > min(other.count("/") for other in self._namesakes.roots(operand[1:-1]))
        return (
            None if is_remote and (is_outranked or not self._subprojects.isdisjoint(ancestors(folder)[:-1])) else root
        )

    def _is_disputed(self, root: str, operand: str, above: str) -> bool:
        """Whether another proven root has the name too. Its twin in another component, such as b/src, is no threat."""
        others = (other for other in self._namesakes.roots(operand[1:-1]) if other != root and other in self._proven)
        return any(
            other not in self._copies
            and (other.startswith(above) or name_of(other[:-1]) != name_of(root[:-1]))
            and self._subprojects.intersection(ancestors(other)[:-1]).issubset(ancestors(above))
            for other in others
        )

    def _is_rival(self, root: str, folder: str, plan: Mapping[str, tuple[int, list[str]]]) -> bool:
        """Whether the includer has its own root in this one's place, as with Linux's arch/*/include."""
        if root not in self._contested or _serves_everyone(plan):
            return False
        own = (
            self._owners[above] for above in ancestors(folder) if above in self._owners and not root.startswith(above)
        )
        return any(len(self._contested[each] & self._contested[root]) >= _RIVALRY for each in own)

    def _plan(self, operand: str) -> dict[str, tuple[int, list[str]]]:
        """For each folder above a possible root: the best-placed roots below it."""
        if operand in self._plans:
            return self._plans[operand]
        plan = self._plans[operand] = {}
        roots = self._namesakes.roots(operand[1:-1])
        # Which namesake a wrapper means, and who means the wrapper, depends on the order of the search path.
        for root in () if operand in self.wrapped and len(roots) > 1 else roots:
            is_sealed = False
            for folder, rank in _ranks(root).items():
                if rank == _DISTANT and (is_sealed or root in self._copies):
                    break
                is_sealed |= folder in self._subprojects
                if root == folder != "" and root not in self._proven:
                    # A header that wraps <x.h> often lies at some/folder/x.h itself.
                    rank = _SIBLING
                best = plan.get(folder)
                if best is None or rank < best[0]:
                    plan[folder] = rank, [root]
                elif rank == best[0]:
                    best[1].append(root)
        return plan


def _serves_everyone(plan: Mapping[str, tuple[int, list[str]]]) -> bool:
    """Whether a conventional root at the top of the project has the name."""
    return "" in plan and plan[""][0] == _CONVENTIONAL


def _is_include_folder(root: str) -> bool:
    return name_of(root[:-1]) in _INCLUDE_FOLDERS


def _is_bare(operand: str) -> bool:
    """`<x.h>` could be any library's, so it proves no root."""
    return operand[0] == "<" and "/" not in operand
