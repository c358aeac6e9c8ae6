"""From the files and links that were found under a root to a Listing, for the disk and for a revision alike."""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections.abc import Callable, Mapping
from itertools import filterfalse

from incguard.fs.snapshot import NO_VERSION, Listing, Snapshot, Version, path_below
from incguard.fs.text import to_nfc


class FoundFiles:
    """Paths are from the root, as they are stored. The fields are those of a Listing."""

    def __init__(self) -> None:
        self.versions: dict[str, Version] = {}
        self.links: list[str] = []
        self.unreadable: dict[str, str] = {}
        self.absent: dict[str, str] = {}
        self.deleted: list[str] = []
        self.uses_git = False
        self.git_failure = ""

    def add(self, other: FoundFiles) -> None:
        self.versions.update(other.versions)
        self.unreadable.update(other.unreadable)
        self.absent.update(other.absent)
        self.deleted += other.deleted
        for link in other.links:
            heapq.heappush(self.links, link)


def build_listing(snapshot: Snapshot, root: str, found: FoundFiles, walk: Callable[[str], FoundFiles]) -> Listing:
    """`walk` finds what is below a link to a folder outside the root. `found` is used up."""
    links, adopted = _follow_links(snapshot, root, found, walk)
    stored_names = _compose_accents(found.versions)
    return Listing(
        versions=found.versions,
        aliases=_aliases(links, found.versions),
        links=links,
        adopted=adopted,
        unreadable=found.unreadable,
        absent={to_nfc(path): cause for path, cause in found.absent.items()},
        stored_names=stored_names,
        deleted=found.deleted,
        uses_git=found.uses_git,
        git_failure=found.git_failure,
    )


def with_files(listing: Listing, changed: Mapping[str, Version]) -> Listing:
    versions = {**listing.versions, **changed}
    absent = {path: cause for path, cause in listing.absent.items() if path not in changed}
    return listing._replace(versions=versions, absent=absent, aliases=_aliases(listing.links, versions))


def listed_paths(real: str, root: str, adopted: Mapping[str, str]) -> list[str]:
    """What a listing calls a real path. It has two names if it was adopted before the folder that holds it."""
    inside = path_below(real, root)
    if inside is not None:
        return [to_nfc(inside)]
    paths = []
    for place, link in adopted.items():
        below = path_below(real, place)
        if below is not None:
            paths.append(to_nfc(f"{link}/{below}".rstrip("/")))
    return paths


def _follow_links(
    snapshot: Snapshot, root: str, found: FoundFiles, walk: Callable[[str], FoundFiles]
) -> tuple[dict[str, str], dict[str, str]]:
    """A listing's `links` and `adopted`. What lies outside the root joins the project, under the first link to it."""
    links = {}
    adopted: dict[str, str] = {}
    heapq.heapify(found.links)
    while found.links:
        link = heapq.heappop(found.links)
        real = snapshot.real_path(f"{root}/{link}")
        targets = listed_paths(real, root, adopted)
        if targets:
            links[to_nfc(link)] = targets[0]
            continue
        is_above_root = path_below(root, real) is not None
        if is_above_root:
            continue
        # A link that leads nowhere is adopted too, since an unsaved buffer may be there.
        adopted[real] = link
        if snapshot.is_file(real):
            found.versions[link] = NO_VERSION
        elif snapshot.is_folder(real):
            found.add(walk(f"{link}/"))
    return links, adopted


def _compose_accents(versions: dict[str, Version]) -> dict[str, str]:
    """Renames the files in place, and returns the stored name of each that was renamed."""
    stored_names = {}
    for stored in list(filterfalse(str.isascii, versions)):
        path = to_nfc(stored)
        if path not in versions:
            versions[path] = versions.pop(stored)
            stored_names[path] = stored
    return stored_names


def _aliases(links: Mapping[str, str], files: Mapping[str, Version]) -> dict[str, str]:
    """Links are followed one level, so a link to a folder above it cannot loop."""
    aliases = {}
    ordered: list[str] = []
    for link, target in links.items():
        if target in files:
            aliases[link] = target
            continue
        ordered = ordered or sorted(files)
        for path in _paths_below(target, ordered):
            below = path.removeprefix(f"{target}/")
            aliases[f"{link}/{below}"] = path
    return aliases


def _paths_below(folder: str, ordered: list[str]) -> list[str]:
    if not folder:
        return ordered
    # "0" is the character after "/".
    return ordered[bisect_left(ordered, f"{folder}/") : bisect_left(ordered, f"{folder}0")]
