"""How to read sources: search paths, macros, and the builds that combine them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from incguard.cpp.directive import HeaderName
from incguard.cpp.expression import SOME_VALUE, Macros
from incguard.graph.endings import is_source


class SearchPath(NamedTuple):
    """Folders end in `/`, and are relative to the project root (which is ""), or absolute if outside it."""

    folders: tuple[str, ...] = ()
    quote_folders: tuple[str, ...] = ()
    prefixes: tuple[tuple[str, str], ...] = ()  # a spelling's first folders, and the folder that they stand for
    inferred: bool = True
    unordered: bool = False  # several builds' folders, pooled: two hits are an ambiguity
    exact: bool = False  # it is a compiler's own
    frameworks: tuple[str, ...] = ()  # the folders of -F
    ignores_case: bool = False
    late_folders: tuple[str, ...] = ()  # those of `folders` that come after the compiler's own, as with -idirafter
    searches_beside: bool = True  # the includer, for an include in quotes
    searches_includers: bool = False  # and then beside each file above that, as MSVC does

    def then(self, later: SearchPath) -> SearchPath:
        return SearchPath(
            folders=tuple(dict.fromkeys(self.folders + later.folders)),
            quote_folders=self.quote_folders + later.quote_folders,
            prefixes=self.prefixes + later.prefixes,
            inferred=self.inferred and later.inferred,
            unordered=self.unordered or later.unordered,
            exact=self.exact or later.exact,
            frameworks=self.frameworks + later.frameworks,
            ignores_case=self.ignores_case or later.ignores_case,
            late_folders=self.late_folders + tuple(each for each in later.late_folders if each not in self.folders),
            searches_beside=self.searches_beside and later.searches_beside,
            searches_includers=self.searches_includers or later.searches_includers,
        )


class BuildFlags(NamedTuple):
    search: SearchPath = SearchPath()
    macros: Macros = MappingProxyType({})

    def over(self, base: BuildFlags) -> BuildFlags:
        return BuildFlags(self.search.then(base.search), {**base.macros, **self.macros})


class Unit(NamedTuple):
    """One compile command."""

    path: str
    flags: BuildFlags
    forced: tuple[str, ...] = ()  # the files of -include: a path in the tree, or a header as written
    # Those that are not understood and name a folder or file of the project, each with its flag if that is apart.
    unknown_words: tuple[str, ...] = ()


class SourceSettings(NamedTuple):
    # What the command line and the config give, under the key None, and each variant that some rule needs.
    flags: Mapping[str | None, BuildFlags] = {None: BuildFlags()}
    is_excluded: Callable[[str], bool] | None = None
    # Receives a path or a spelling, and whether it is a spelling.
    is_generated: Callable[[str, bool], bool] | None = None
    # What Doxygen took a spelling in a folder to mean. It outranks inference, but not a search path.
    hints: Mapping[tuple[str, HeaderName], str] = {}
    endings: tuple[str, ...] = ()  # of more files to read, in lower case
    harmless_flags: tuple[str, ...] = ()  # how they start
    # Whether to work out `Include.follows_code`, for which the files that repeat an include are read again.
    marks_repeats: bool = True

    def is_source(self, path: str) -> bool:
        return is_source(path) or path.lower().endswith(self.endings)

    def is_set_aside(self, path: str) -> bool:
        """Whether the config says that it is not to be read."""
        if self.is_excluded and self.is_excluded(path):
            return True
        return self.is_generated is not None and self.is_generated(path, False)


def parse_macros(defines: Sequence[str], undefines: Sequence[str] = ()) -> dict[str, str | None]:
    macros: dict[str, str | None] = {}
    for define in defines:
        head, equals, body = define.partition("=")
        name, bracket, _ = head.partition("(")
        if bracket:
            macros[name.strip()] = SOME_VALUE
        elif equals:
            macros[name.strip()] = body.strip()
        else:
            macros[name.strip()] = "1"
    return macros | dict.fromkeys(undefines)
