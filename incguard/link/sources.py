"""Which of a tree's files one run reads as sources."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

from incguard.fs.snapshot import Tree
from incguard.graph.endings import may_be_preprocessed, sources_among
from incguard.graph.names import FileIndex
from incguard.link.settings import SourceSettings, Unit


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
