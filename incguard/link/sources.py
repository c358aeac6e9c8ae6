"""Which of a tree's files one run reads as sources, and with which search paths and macros."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse
from types import MappingProxyType
from typing import NamedTuple

from incguard.cpp.directive import HeaderName
from incguard.cpp.expression import SOME_VALUE, Macros
from incguard.fs.snapshot import Tree
from incguard.graph.endings import is_source, may_be_preprocessed, sources_among
from incguard.graph.names import FileIndex
from incguard.link.declared_search import DeclaredSearch


class _ByEnding(NamedTuple):
    sources: list[str]  # sorted
    others: list[str]  # those that a preprocessor may see all the same


class Sources:
    """Those at or below `places`, which are paths in the tree; "" is all of it."""

    def __init__(
        self,
        tree: Tree,
        places: Sequence[str],
        settings: SourceSettings,
        units: Sequence[Unit] = (),
        read_other_units: Callable[[], list[Unit]] = list,
    ) -> None:
        self.tree = tree
        self.places = places
        self.settings = settings
        own_units = [unit for unit in units if unit.path in tree.files and not self.is_excluded(unit.path)]
        self.units = [_with_unknown_words(unit, settings.harmless_flags) for unit in own_units]
        self._all_units = units
        self._read_other_units = read_other_units
        self.searches = list(dict.fromkeys(unit.flags.search for unit in self.units))
        self.is_whole = "" in places
        self._prefixes = tuple(f"{place}/" for place in places)

        all_flags = [*settings.flags.values(), *(unit.flags for unit in self.units)]
        self.watched_macros = frozenset(name for flags in all_flags for name in flags.macros)
        self._all_flags = all_flags

    @cached_property
    def defined_macros(self) -> set[str]:
        """Those to which some build gives a value."""
        return {name for flags in self._all_flags for name, value in flags.macros.items() if value is not None}

    @cached_property
    def starts(self) -> list[str]:
        """The files that are read whether or not anything includes them, sorted."""
        paths = self._chosen
        if self.settings.is_excluded:
            paths = [path for path in paths if not self.settings.is_excluded(path)]
        if self.settings.is_generated:
            paths = [path for path in paths if not self.settings.is_generated(path, False)]
        return paths

    @cached_property
    def unchecked_units(self) -> list[Unit]:
        """The commands for files that are excluded, generated or outside the root. They read its headers too."""
        return [unit for unit in self._all_units if self.is_excluded(unit.path)] + self._read_other_units()

    @cached_property
    def index(self) -> FileIndex:
        return FileIndex((*self.tree.files, *self.tree.aliases))

    @property
    def ignores_case(self) -> bool:
        given = [flags.search for flags in self.settings.flags.values()]
        return any(search.ignores_case for search in given + self.searches)

    def is_start(self, path: str) -> bool:
        position = bisect_left(self.starts, path)
        return self.starts[position : position + 1] == [path]

    def is_excluded(self, path: str) -> bool:
        return self.settings.is_excluded is not None and self.settings.is_excluded(path)

    def is_in_places(self, path: str) -> bool:
        return self.is_whole or path.startswith(self._prefixes)

    def covers(self, place: str) -> bool:
        """Whether there is a source at or below `place`. One that is excluded counts only if it was named."""
        if self.tree.real(place) is not None:
            return True
        prefix = f"{place}/".lstrip("/")
        return any(path.startswith(prefix) and not self.is_excluded(path) for path in self._by_ending.sources)

    def unread(self, read: Collection[str]) -> list[str]:
        """The sources that are excluded or outside the places, and that are not among `read`."""
        unread = set()
        if not self.is_whole:
            unread.update(self._by_ending.sources)
        if self.settings.is_excluded:
            unread.update(filter(self.settings.is_excluded, self._chosen))
        return sorted(path for path in unread if path not in read)

    def others(self) -> list[str]:
        """The files that a preprocessor may see, though they have no source's ending."""
        paths = filter(self.is_in_places, self._by_ending.others)
        return sorted(filterfalse(self.settings.is_set_aside, paths))

    @cached_property
    def _by_ending(self) -> _ByEnding:
        files = self.tree.files
        sources = list(filter(self.settings.is_source, files)) if self.settings.endings else sources_among(files)
        rest = filterfalse(set(sources).__contains__, files)
        return _ByEnding(sorted(sources), list(filter(may_be_preprocessed, rest)))

    @cached_property
    def _chosen(self) -> list[str]:
        """A file that is named, by the user or by a compile command, is a source whatever its ending."""
        chosen = {unit.path for unit in self.units}
        chosen.update(filter(None, map(self.tree.real, self.places)))
        if self.is_whole and not chosen:
            return self._by_ending.sources
        chosen.update(filter(self.is_in_places, self._by_ending.sources))
        return sorted(chosen)


def _with_unknown_words(unit: Unit, harmless: tuple[str, ...]) -> Unit:
    """Keeps those that the config does not vouch for. Any one of them may add to the search path."""
    if not unit.unknown_words:
        return unit
    words = tuple(word for word in unit.unknown_words if not word.startswith(harmless))
    search = unit.flags.search._replace(exact=unit.flags.search.exact and not words)
    return unit._replace(flags=unit.flags._replace(search=search), unknown_words=words)


# How to read sources: search paths, macros, and the builds that combine them.


class SearchPath(NamedTuple):
    """Folders end in `/`, and are relative to the project root (which is ""), or absolute if outside it."""

    folders: tuple[str, ...] = ()
    quote_folders: tuple[str, ...] = ()
    prefixes: tuple[tuple[str, str], ...] = ()  # a spelling's first folders, and the folder that they stand for
    inferred: bool = True
    borrowed: tuple[str, ...] = ()  # those of the folders that come from other files' commands, and are only likely
    unordered: bool = False  # they come from several, so two hits in them are an ambiguity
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
            borrowed=self.borrowed + tuple(each for each in later.borrowed if each not in self.folders),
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
    general_folders: tuple[str, ...] = ()  # those of `search` that the config gives for every build

    def for_command(self, command: BuildFlags) -> BuildFlags:
        """A command knows its own build better than the config does, so its folders come before the general ones."""
        chosen = tuple(folder for folder in self.search.folders if folder not in self.general_folders)
        flags = BuildFlags(self.search._replace(folders=chosen), self.macros).over(command)
        return flags.over(BuildFlags(SearchPath(self.general_folders)))

    def over(self, base: BuildFlags) -> BuildFlags:
        return BuildFlags(self.search.then(base.search), {**base.macros, **self.macros})


class Dialect(NamedTuple):
    """It changes no edge of the graph, only what the system's headers cost."""

    is_c: bool = False
    standard: str = ""  # as after -std=
    switches: tuple[str, ...] = ()  # the flags that change the compiler's own macros, as -mavx2 does
    target: str = ""  # as in arm-none-eabi. Empty if the command does not say.


class Unit(NamedTuple):
    """One compile command."""

    path: str
    flags: BuildFlags
    forced: tuple[str, ...] = ()  # the files of -include: a path in the tree, or a header as written
    # Those that are not understood and name a folder or file of the project, each with its flag if that is apart.
    unknown_words: tuple[str, ...] = ()
    links: tuple[str, ...] = ()  # all the names that commands give it, if one of those is a link
    dialect: Dialect = Dialect()
    unity_file: str = ""  # the generated source that is compiled in its place, as the database names it
    is_alone: bool = True  # whether any command compiles it by itself


class SourceSettings(NamedTuple):
    # What the command line and the config give, under the key None, and each variant that some rule needs.
    flags: Mapping[str | None, BuildFlags] = {None: BuildFlags()}
    is_excluded: Callable[[str], bool] | None = None
    # Receives a path or a spelling, and whether it is a spelling.
    is_generated: Callable[[str, bool], bool] | None = None
    # What Doxygen took a spelling in a folder to mean. It outranks inference, but not a search path.
    hints: Mapping[tuple[str, HeaderName], str] = {}
    declared: DeclaredSearch | None = None  # it too outranks inference, but not a search path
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
