"""What changed between two graphs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from incguard.graph.deepest import DeepestChains
from incguard.graph.names import folder_of
from incguard.graph.view import View

_LARGEST = 10
Edge = tuple[str, str]


def compare(old: View, new: View) -> dict[str, Any]:
    """In the shape of the JSON report."""
    old_files, new_files = ({view.paths[file]: file for file in view.files} for view in (old, new))
    old_edges, new_edges = _edges(old), _edges(new)
    old_links, new_links = _folder_links(old, old_edges), _folder_links(new, new_edges)
    common = sorted(old_files.keys() & new_files.keys())

    def largest(before: Callable[[int], int], after: Callable[[int], int]) -> list[dict[str, Any]]:
        values = [(path, before(old_files[path]), after(new_files[path])) for path in common]
        changed = sorted((row for row in values if row[1] != row[2]), key=lambda row: -abs(row[2] - row[1]))
        return [dict(zip(("path", "old", "new"), row)) for row in changed[:_LARGEST]]

    def only_in(links: dict[Edge, list[Edge]], others: dict[Edge, list[Edge]], view: View) -> list[dict[str, Any]]:
        return [
            {"from": link[0], "to": link[1], "includes": len(links[link]), "example": _include(view, min(links[link]))}
            for link in sorted(links.keys() - others.keys())
        ]

    return {
        "version": 1,
        "files-added": sorted(new_files.keys() - old_files.keys()),
        "files-removed": sorted(old_files.keys() - new_files.keys()),
        "includes-added": [_include(new, edge) for edge in sorted(new_edges - old_edges)],
        "includes-removed": [_include(old, edge) for edge in sorted(old_edges - new_edges)],
        "folder-dependencies-added": only_in(new_links, old_links, new),
        "folder-dependencies-removed": only_in(old_links, new_links, old),
        "depth": largest(DeepestChains(old).depth, DeepestChains(new).depth),
        "weight": largest(old.pulled_in_count, new.pulled_in_count),
    }


def _edges(view: View) -> set[Edge]:
    paths = view.paths
    return {(paths[file], paths[target]) for file, targets in enumerate(view.direct.targets) for target in targets}


def _include(view: View, edge: Edge) -> dict[str, Any]:
    include = view.chain([view.graph.ids[path] for path in edge])[0]
    return {"from": edge[0], "to": edge[1], "line": include.line}


def _folder_links(view: View, edges: set[Edge]) -> dict[Edge, list[Edge]]:
    folders = {view.paths[file]: folder_of(view.paths[file]) or "./" for file in view.files - view.graph.name_only}
    links: dict[Edge, list[Edge]] = {}
    for source, target in edges:
        if source in folders and target in folders and folders[source] != folders[target]:
            links.setdefault((folders[source], folders[target]), []).append((source, target))
    return links
