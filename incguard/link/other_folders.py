"""The includes in quotes that a compiler may find beside some other file than the one that holds them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.scan import Scan
from incguard.graph import walks
from incguard.graph.names import folder_of
from incguard.link.lookup import HeaderLookup
from incguard.link.sources import Unit


class OtherFolders(NamedTuple):
    """Where an include is looked for in place of its file's own folder, which is among them if that counts too."""

    of_links: frozenset[str] = frozenset()  # a compiler looks beside a link, and not beside its target
    # MSVC looks beside each file above the include, nearest first. Each has the builds in which a chain ends there.
    of_includers: frozenset[tuple[str, int]] = frozenset()

    def in_build(self, build: int, searches_includers: bool) -> frozenset[str]:
        of_includers = self.of_includers if searches_includers else ()
        return self.of_links.union(folder for folder, builds in of_includers if builds >> build & 1)


# By the includer's path and the spelling.
FoldersByInclude = Mapping[tuple[str, str], OtherFolders]


def beside_links(lookup: HeaderLookup, scans: Mapping[str, Scan], units: Sequence[Unit]) -> FoldersByInclude:
    """A file that has commands is compiled only by the names that those give it."""
    names: dict[str, set[str]] = defaultdict(set)
    for link, path in lookup.tree.aliases.items():
        names[path].update((link, path))
    compiled = [unit for unit in units if unit.path in names]
    for unit in compiled:
        names[unit.path] = set()
    for unit in compiled:
        names[unit.path].update(unit.links or [unit.path])
    found = {}
    for path, known_as in names.items():
        folders = frozenset(map(folder_of, known_as))
        for spelling in _in_quotes(scans.get(path, Scan())):
            own = lookup.find(folder_of(path) + spelling)
            meanings = {lookup.find(folder + spelling) for folder in folders}
            if meanings - {own, None} or own not in meanings:
                found[path, spelling] = OtherFolders(folders)
    return found


def with_includers(
    known: FoldersByInclude,
    lookup: HeaderLookup,
    scans: Mapping[str, Scan],
    paths: Sequence[str],
    targets: Sequence[Sequence[int]],
    builds_of: Mapping[int, int],
) -> FoldersByInclude:
    """Adds those that these edges show."""
    found = dict(known)
    includers = walks.reverse(targets)
    for file, path in enumerate(paths):
        included = {paths[target] for target in targets[file]}
        for spelling in _in_quotes(scans.get(path, Scan())) if includers[file] else ():
            namesakes = lookup.index.with_name_of(spelling.replace("\\", "/"))
            if included.issuperset(namesakes) or lookup.find(folder_of(path) + spelling, ignores_case=True):
                continue
            ends = _chain_ends(file, spelling, lookup, paths, includers)
            folders = {(folder, builds_of.get(end, 0)) for end, folder in ends.items()}
            if set(ends.values()) - {folder_of(path)}:
                before = found.get((path, spelling), OtherFolders())
                found[path, spelling] = before._replace(of_includers=before.of_includers | folders)
    return found


def _chain_ends(
    start: int, spelling: str, lookup: HeaderLookup, paths: Sequence[str], includers: Sequence[Sequence[int]]
) -> dict[int, str]:
    """Up each chain, the first file with the header beside it and its folder, or else the top and `start`'s folder."""
    ends = {}
    seen = {start}
    pending = [start]
    for file in pending:
        if lookup.find(folder_of(paths[file]) + spelling, ignores_case=True):
            ends[file] = folder_of(paths[file])
        elif not includers[file]:
            ends[file] = folder_of(paths[start])
        else:
            pending += set(includers[file]) - seen
            seen.update(includers[file])
    return ends


def _in_quotes(scan: Scan) -> Iterator[str]:
    return (literal[1:-1] for literal in scan.included_headers if literal.startswith('"'))
