"""Long routes in a baseline file.

To list the sources of each entry would take findings times files. So a rule has one table of the includes on its long
routes, and an entry's files are those that reach it there. Where that is not exactly right, the entry says so.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.engine.baseline.entries import BaselineEntry
from incguard.engine.violations import ViolationInView
from incguard.graph.compact import CompactSet, Numbering, reaching_masks, union
from incguard.graph.names import ancestors, folder_of

# An entry with no more files than this lists them, which is easier to read and to merge.
MAX_LISTED_FILES = 16
Includes = Mapping[str, Collection[str]]


class Corrections(NamedTuple):
    """How an entry differs from what the table gives. The first two hold files, and folders that stand for theirs."""

    off_route: Sequence[str] = ()
    not_sources: Sequence[str] = ()  # they are on its route, and are sources only for other entries
    more_sources: AbstractSet[str] = frozenset()
    more_via: AbstractSet[str] = frozenset()


def includes_on_routes(violations: Iterable[ViolationInView]) -> dict[str, set[str]]:
    """For each file on a long route, what it includes there."""
    includes: dict[str, set[str]] = {}
    done: set[int] = set()
    for found in violations:
        route = found.violation.route
        # The routes that were traced together have one numbering, which has just their files.
        files = route.numbering.positions if isinstance(route, CompactSet) else route
        if len(route) < MAX_LISTED_FILES or id(files) in done:
            continue
        done.add(id(files))
        paths = found.view.paths
        for file in files:
            on_route = [paths[target] for target in found.view.targets[file] if target in files]
            includes.setdefault(paths[file], set()).update(on_route)
    return includes


def has_long_route(entry: BaselineEntry) -> bool:
    return len(entry.sources) + len(entry.via) > MAX_LISTED_FILES


class RouteTable:
    """`sources` and `via` give what each such file includes. `holders` are the files of the entries that use it."""

    def __init__(self, sources: Includes, via: Includes, holders: Collection[str]) -> None:
        self.sources = sources
        self.via = via
        rows = [*sources.items(), *via.items()]
        self._numbering = Numbering(sorted({*holders, *sources, *via}.union(*(row for _, row in rows))))
        positions = self._numbering.positions
        includers: list[list[int]] = [[] for _ in positions]
        for path, row in rows:
            for target in row:
                includers[positions[target]].append(positions[path])
        self._routes = dict(zip(holders, reaching_masks(includers, [positions[path] for path in holders])))
        self._of_sources = self._numbering.mask_of(sources)

    def expand(self, entry: BaselineEntry, corrections: Corrections) -> BaselineEntry:
        route = self._routes[entry.path] & ~self._mask_below(corrections.off_route)
        sources = route & self._of_sources & ~self._mask_below(corrections.not_sources)
        via = route & ~sources & ~self._numbering.mask_of([entry.path])
        return entry._replace(
            sources=union(self._numbering.subset(sources), corrections.more_sources),
            via=union(self._numbering.subset(via), corrections.more_via),
        )

    def corrections_for(self, entry: BaselineEntry) -> Corrections:
        numbering = self._numbering
        sources = numbering.mask_of(entry.sources)
        via = numbering.mask_of(entry.via)
        route = sources | via | numbering.mask_of([entry.path])
        given = self._routes[entry.path]
        return Corrections(
            off_route=self._cover(given & ~route, sparing=given & route),
            not_sources=self._cover(given & route & self._of_sources & ~sources, sparing=given & sources),
            more_sources=numbering.subset(sources & ~given),
            more_via=numbering.subset(via & ~given),
        )

    def _cover(self, files: int, sparing: int) -> list[str]:
        """The highest folders, or else the files themselves, that hold all of `files` and none of `sparing`."""
        if not files:
            return []
        folders = set(map(folder_of, self._numbering.subset(sparing)))
        spared = {"", *(above for folder in folders for above in ancestors(folder))}
        cover = set()
        for path in self._numbering.subset(files):
            free = [folder for folder in ancestors(folder_of(path)) if folder not in spared]
            cover.add(free[-1] if free else path)
        return sorted(cover)

    def _mask_below(self, places: Sequence[str]) -> int:
        paths = self._numbering.items
        mask = self._numbering.mask_of(places)
        for folder in [place for place in places if place.endswith("/")]:
            # "0" is the character after "/".
            mask |= (1 << bisect_left(paths, f"{folder[:-1]}0")) - (1 << bisect_left(paths, folder))
        return mask


def table_for(entries: Sequence[BaselineEntry], includes: Includes) -> RouteTable:
    """For one rule's entries with long routes. `includes` may hold more than those need, or less."""
    sources: set[str] = set()
    files = {entry.path for entry in entries}
    for entry in entries:
        sources.update(entry.sources)
        files.update(entry.via)
    files |= sources
    rows = {path: sorted(files.intersection(includes.get(path, ()))) for path in sorted(files)}
    of_sources = {path: row for path, row in rows.items() if path in sources}
    of_others = {path: row for path, row in rows.items() if path not in sources}
    return RouteTable(of_sources, of_others, {entry.path for entry in entries})
