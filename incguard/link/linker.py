"""From one file's scan to its links, for one build."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from incguard.cpp.directive import INCLUDE_NEXT, MODULE, QUOTE, Directive, HeaderName
from incguard.cpp.macros import BuildMacros
from incguard.cpp.scan import Scan
from incguard.graph.endings import is_source
from incguard.graph.names import folder_of, name_of, normalize_path
from incguard.link.links import Link, LinkTable
from incguard.link.liveness import LiveDirectives, Liveness
from incguard.link.lookup import HeaderLookup, Resolution
from incguard.link.modules import ModuleFiles, link_module
from incguard.link.resolver import Resolver
from incguard.link.sharing import SharedAnswers


class Linker:
    def __init__(
        self,
        resolver: Resolver,
        macros: BuildMacros,
        modules: ModuleFiles,
        table: LinkTable,
        scan_of: Callable[[str], Scan],
    ) -> None:
        self.table = table
        self._resolver = resolver
        self._modules = modules
        self._scan_of = scan_of
        self._liveness = Liveness(macros, scan_of)
        self._numbers = SharedAnswers(self._number, resolver.deciding_folders)

    def link_as_written(self, path: str, literals: Sequence[str]) -> list[int]:
        return self._numbers.for_all(literals, folder_of(path))

    def live_directives(self, path: str, scan: Scan) -> LiveDirectives:
        has_include = partial(self._resolver.has_include, folder=folder_of(path))
        return self._liveness.live_directives(path, scan, has_include)

    def link_numbers(self, path: str, directives: Iterable[Directive]) -> list[int]:
        """For directives that name headers or modules. The numbers are those of `table`."""
        numbers = []
        for directive in directives:
            if directive.kind == INCLUDE_NEXT:
                link = link_next(self._resolver, directive.name, path, self._scan_of)
                numbers.append(self.table.number(link))
            elif directive.form == MODULE:
                numbers.append(self.table.number(link_module(self._modules, directive.spelling)))
            else:
                numbers += self.link_as_written(path, [directive.name.as_written()])
        return numbers

    def _number(self, name: HeaderName, folder: str) -> int:
        return self.table.number(link_in_folder(self._resolver, name, folder))


def link_in_folder(resolver: Resolver, name: HeaderName, folder: str) -> Link:
    if beside := resolver.plainly_beside(name, folder):
        return Link(name.spelling, name.form, *Resolution(beside), is_beside_includer=True)
    return _link(resolver.lookup, name, folder, resolver.resolve(name, folder))


def link_next(resolver: Resolver, name: HeaderName, path: str, scan_of: Callable[[str], Scan]) -> Link:
    """For an #include_next in the file at `path`."""
    has_search_path = bool(resolver.search.folders_for(QUOTE))
    is_found_beside = has_search_path and _is_included_by_sibling(resolver.lookup, path, scan_of)
    return _link(resolver.lookup, name, folder_of(path), resolver.resolve_next(name, path, is_found_beside))


def _link(lookup: HeaderLookup, name: HeaderName, folder: str, resolution: Resolution) -> Link:
    is_beside = False
    expected_path = None
    if name.form == QUOTE:
        beside = normalize_path(folder + name.spelling)
        is_beside = lookup.tree.real(beside) is not None
        if resolution.problem and not resolution.unlisted:
            expected_path = beside
    return Link(name.spelling, name.form, *resolution, is_beside, expected_path)


def _is_included_by_sibling(lookup: HeaderLookup, path: str, scan_of: Callable[[str], Scan]) -> bool:
    literal = f'"{name_of(path)}"'
    siblings = lookup.files_by_folder[folder_of(path)]
    others = [each for each in siblings if each != path and is_source(each)]
    return any(literal in scan_of(each).columns.operands for each in others)
