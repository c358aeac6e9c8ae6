"""The includes in quotes that a compiler may find beside some other file than the one that holds them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.scan import Scan
from incguard.graph import walks
from incguard.graph.names import folder_of
from incguard.link.lookup import HeaderLookup


class OtherFolders(NamedTuple):
    of_links: frozenset[str] = frozenset()  # a compiler looks beside a link, and not beside its target
    # MSVC looks beside each file above the include, nearest first. Its own folder stands for a chain with none.
    of_includers: frozenset[str] = frozenset()


# By the includer's path and the spelling.
FoldersByInclude = Mapping[tuple[str, str], OtherFolders]


def beside_links(lookup: HeaderLookup, scans: Mapping[str, Scan]) -> dict[tuple[str, str], OtherFolders]:
    found: dict[tuple[str, str], OtherFolders] = {}
    for link, path in lookup.tree.aliases.items():
        for spelling in _in_quotes(scans.get(path, Scan())):
            beside_link = lookup.find(folder_of(link) + spelling)
            if beside_link and beside_link != lookup.find(folder_of(path) + spelling):
                known = found.get((path, spelling), OtherFolders())
                found[path, spelling] = OtherFolders(known.of_links | {folder_of(link)})
    return found


def with_includers(
    known: FoldersByInclude,
    lookup: HeaderLookup,
    scans: Mapping[str, Scan],
    paths: Sequence[str],
    targets: Sequence[Sequence[int]],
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
            folders = _nearest_folders(file, spelling, lookup, paths, includers)
            if folders - {folder_of(path)}:
                before = found.get((path, spelling), OtherFolders())
                found[path, spelling] = before._replace(of_includers=before.of_includers | folders)
    return found


def _nearest_folders(
    includer: int, spelling: str, lookup: HeaderLookup, paths: Sequence[str], includers: Sequence[Sequence[int]]
) -> set[str]:
    """For each chain to `includer`, the nearest folder on it that has the header, or else the includer's own."""
    folders = set()
    seen = {includer}
    pending = [includer]
    for file in pending:
        if lookup.find(folder_of(paths[file]) + spelling, ignores_case=True):
            folders.add(folder_of(paths[file]))
        elif not includers[file]:
            folders.add(folder_of(paths[includer]))
        else:
            pending += set(includers[file]) - seen
            seen.update(includers[file])
    return folders


def _in_quotes(scan: Scan) -> Iterator[str]:
    return (literal[1:-1] for literal in scan.included_headers if literal.startswith('"'))
