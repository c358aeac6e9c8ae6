"""From an include as written to a file, the way the compiler searches."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from incguard.cpp.directive import parse_header_name
from incguard.fs.tree import Tree
from incguard.graph.model import AMBIGUOUS, MISSING, WRONG_CASE
from incguard.graph.names import normalize_path, without_ascent
from incguard.graph.standard import is_system_header
from incguard.link.inference import InferredRoots
from incguard.link.namesakes import Namesakes
from incguard.link.settings import SearchPath


class Resolution(NamedTuple):
    """With no `path`, the include is external."""

    path: str | None = None
    problem: str | None = None
    candidates: Sequence[str] = ()


class _EveryFolder:
    def __contains__(self, folder: object) -> bool:
        return True


_EVERY_FOLDER = _EveryFolder()
_EXTERNAL = Resolution()
_TEMPLATE_ENDINGS = (".in", ".cmake", ".cmake.in")  # the build makes config.h from config.h.in


class HeaderLookup:
    """What resolvers for different builds share. `probes` records each look at the disk, for the cache to repeat."""

    def __init__(
        self, tree: Tree, is_generated: Callable[[str, bool], bool] | None, hints: Mapping[tuple[str, str], str]
    ) -> None:
        self.tree = tree
        self.hints = hints
        self.is_generated = is_generated or (lambda _text, _is_spelling: False)
        self.probes: dict[str, bool] = {}

    @cached_property
    def namesakes(self) -> Namesakes:
        return Namesakes([*self.tree.stamps, *self.tree.aliases])

    def still_finds(self, probes: Mapping[str, bool]) -> bool:
        """Looks again where an earlier run did, and says whether all is as it was."""
        self.probes.update({path: os.path.isfile(os.path.join(self.tree.root, path)) for path in probes})
        return probes.items() <= self.probes.items()

    def at(self, path: str) -> Resolution | None:
        """None if there is no such file. One that is ignored, generated or outside the project is external."""
        tree = self.tree
        real = tree.real(path)
        if real is None:
            outside = path.startswith("../") or os.path.isabs(path)
            if not tree.root or not (outside or tree.uses_git):
                return None
            if path not in self.probes:
                self.probes[path] = os.path.isfile(os.path.join(tree.root, path))
            if not self.probes[path]:
                return None
            real = tree.real(tree.relative(os.path.join(tree.root, path)) or "") if outside else None
            if real is None:
                return _EXTERNAL
        return _EXTERNAL if self.is_generated(real, False) else Resolution(real)


class Resolver:
    def __init__(self, files: HeaderLookup, search: SearchPath, roots: InferredRoots | None) -> None:
        self._files = files
        self._search = search
        self._roots = roots if search.inferred else None
        self._has_search_path = bool(search.folders or search.quote_folders or search.prefixes)
        self._searched: dict[str, Resolution | None] = {}
        self._namesakes: dict[str, list[str]] = {}
        self.roots_used: set[tuple[str, str]] = set()
        self.shadowed_system_headers: set[str] = set()

    def resolve(self, operand: str, folder: str) -> Resolution:
        """`operand` is `"a.h"` or `<a.h>`, in a file in `folder`."""
        spelling = operand[1:-1]
        if self._files.is_generated(spelling, True):
            return _EXTERNAL
        if found := self.certain(operand, folder):
            return found
        if hinted := self._files.hints.get((folder, operand)):
            return self._files.at(hinted) or _EXTERNAL
        return self._guess(operand[0] + normalize_path(spelling) + operand[-1], folder)

    def deciding_folders(self, operand: str) -> Container[str] | None:
        """For an include in angles: see InferredRoots.deciding_folders. It lets many folders share one answer."""
        spelling = operand[1:-1]
        if self._files.hints or spelling != normalize_path(spelling) or spelling.startswith("../"):
            return _EVERY_FOLDER
        return self._roots.deciding_folders(parse_header_name(operand)) if self._roots else None

    def certain(self, operand: str, folder: str) -> Resolution | None:
        """The result if the includer's folder or the given search path has the file."""
        if operand[0] == '"' and (beside := self._files.at(normalize_path(folder + operand[1:-1]))):
            return beside
        if not self._has_search_path and operand[1] != "/":
            return None
        if operand not in self._searched:
            hits = self._hits(operand, self._folders(operand))
            found = next(hits, None)
            if found and self._search.unordered and len(paths := {found.path, *(hit.path for hit in hits)}) > 1:
                found = Resolution(None, AMBIGUOUS, sorted(filter(None, paths)))
            self._searched[operand] = found
        return self._searched[operand]

    def resolve_next(self, operand: str, includer: str) -> Resolution:
        """#include_next searches on from the folder in which the includer was found."""
        folders = self._folders('"')
        containing = [folder for folder in folders if includer.startswith(folder)]
        found_in = next(
            (each for each in containing if each + operand[1:-1] == includer), max(containing, key=len, default=None)
        )
        later = folders if found_in is None else folders[folders.index(found_in) + 1 :]
        found = next((hit for hit in self._hits(operand, later) if hit.path != includer), None)
        if found or not self._roots or is_system_header(operand[1:-1]):
            return found or _EXTERNAL
        others = [path for path in self._namesake_paths(normalize_path(operand[1:-1])) if path != includer]
        return Resolution(None, AMBIGUOUS, others) if others else _EXTERNAL

    def _folders(self, operand: str) -> tuple[str, ...]:
        return self._search.quote_folders + self._search.folders if operand[0] == '"' else self._search.folders

    def _hits(self, operand: str, folders: Sequence[str]) -> Iterator[Resolution]:
        spelling = operand[1:-1].replace("\\", "/")
        mapped = [
            folder + spelling[len(prefix) :] for prefix, folder in self._search.prefixes if spelling.startswith(prefix)
        ]
        places = [spelling] if spelling.startswith("/") else [*mapped, *(folder + spelling for folder in folders)]
        return filter(None, map(self._files.at, map(normalize_path, places)))

    def _guess(self, operand: str, folder: str) -> Resolution:
        files, spelling, quoted = self._files, operand[1:-1], operand[0] == '"'
        system = is_system_header(spelling)
        if quoted and any(folder + spelling + ending in files.tree.stamps for ending in _TEMPLATE_ENDINGS):
            return _EXTERNAL
        # A search path that was written by hand may lack a folder, so a likely namesake is still a candidate.
        if not quoted and (system or (not self._roots and (self._search.exact or "/" not in spelling))):
            if self._roots and files.namesakes.roots(spelling):
                self.shadowed_system_headers.add(operand)
            return _EXTERNAL
        name = parse_header_name(operand)
        if self._roots and (root := self._roots.choose(name, folder)) is not None:
            self.roots_used.add((root, spelling))
            return files.at(root + spelling) or _EXTERNAL
        if self._roots and self._roots.is_wrapped(name) and len(files.namesakes.roots(spelling)) == 1:
            return _EXTERNAL
        for root in self._roots.around(folder) if self._roots and spelling.startswith("../") else ():
            if (found := files.at(normalize_path(root + spelling))) and found.path:
                return found
        if system or any(
            files.is_generated(normalize_path(place + spelling), False) for place in (folder, *self._folders(operand))
        ):
            return _EXTERNAL
        spelling = without_ascent(spelling)
        if candidates := self._namesake_paths(spelling):
            # Several paths can be one file, through symlinks.
            if self._roots and len(candidates) == 1 and len(files.namesakes.roots(operand[1:-1])) > 1:
                return Resolution(candidates[0])
            return Resolution(None, AMBIGUOUS if self._roots else MISSING, candidates)
        if not quoted:
            return _EXTERNAL
        similar = sorted({files.tree.real(path) or path for path in files.namesakes.ignoring_case(spelling)})
        return Resolution(None, WRONG_CASE if similar else MISSING, similar)

    def _namesake_paths(self, spelling: str) -> list[str]:
        if spelling not in self._namesakes:
            found = (self._files.at(root + spelling) for root in self._files.namesakes.roots(spelling))
            self._namesakes[spelling] = sorted({each.path for each in found if each and each.path})
        return self._namesakes[spelling]


def searched_operands(tree: Tree, by_folder: Mapping[str, set[str]]) -> set[str]:
    """Those of each folder's operands that are not found beside their includer."""
    every: set[str] = set().union(*by_folder.values())
    searched = {operand for operand in every if operand[0] == "<" and operand[-1] == ">"}
    quoted = {operand for operand in every if operand[0] == '"' == operand[-1]}
    for folder, operands in by_folder.items():
        searched.update([each for each in operands & quoted if not tree.real(normalize_path(folder + each[1:-1]))])
    return searched
