"""Looks at a project: what can be read, what is vendored, and which parts use which."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.model import IncludeGraph
from incguard.graph.names import ancestors, folder_of
from incguard.graph.view import View
from incguard.policy.selectors import parse_selector
from incguard.readers.doxygen.folders import site_index
from incguard.readers.inputs import Kind
from incguard.readers.releases import Release
from incguard.session.project import Project

_BUILD_FOLDERS = r"(build|out|cmake-build|_build|docs?|doxygen|html|xml|api)([-_.].*)?"


class Survey(NamedTuple):
    view: View
    releases: list[Release]  # oldest first. `view` is of the last.
    other_inputs: list[str]
    vendored: list[str]
    roots: list[str]
    paths: list[str]  # of the project's own files


def survey(project: Project) -> Survey:
    """Of the inputs that `check` would read. Where there are several releases, the rules follow the newest."""
    try:
        found = project.inputs
    except IncguardError:
        raise IncguardError(f"{project.root}: there are no C or C++ sources here, and no Doxygen output") from None
    # The config will name the root as its input, which makes even loose graphs the whole project.
    releases = [release.as_whole_project() if release.folder else release for release in project.read_releases()]
    graph = releases[-1].graph
    paths = sorted(graph.paths[file] for file in graph.own_files - graph.name_only)
    vendored = _vendored(project, paths)
    own = [path for path in paths if not path.startswith(tuple(vendored))]
    if not own:
        own, vendored = paths, []
    has_sources = any(each.kind == Kind.SOURCES for each in found.inputs)
    return Survey(
        view=View(graph),
        releases=releases,
        other_inputs=_generated_inputs(project) if has_sources else [],
        vendored=vendored,
        roots=_roots(graph, own) if has_sources else [],
        paths=own,
    )


def _generated_inputs(project: Project) -> list[str]:
    """Compile databases and Doxygen sites in the usual places, which git ignores and so the tree does not list."""
    root = project.root
    found = []
    for folder, subfolders, names in os.walk(root):
        place = os.path.relpath(folder, root).replace(os.sep, "/")
        if "compile_commands.json" in names:
            found.append(f"{place}/compile_commands.json".removeprefix("./"))
        if site_index(project.context.snapshot, folder):
            found.append(place)
        depth = 0 if place == "." else place.count("/") + 1
        subfolders[:] = sorted(
            name for name in subfolders if depth == 1 or (depth < 3 and re.fullmatch(_BUILD_FOLDERS, name, re.I))
        )
    return found


def _vendored(project: Project, paths: Sequence[str]) -> list[str]:
    """Folders with one of the usual names, and submodules."""
    by_name = parse_selector(["@vendored"], project.config.groups)
    folders = sorted({folder for path in paths for folder in ancestors(folder_of(path))[:-1]})
    found: list[str] = []
    for folder in folders:
        is_foreign = by_name.accepts(folder) or os.path.exists(os.path.join(project.root, folder, ".git"))
        if is_foreign and not folder.startswith(tuple(found)):
            found.append(folder)
    return found


def _roots(graph: IncludeGraph, own: Iterable[str]) -> list[str]:
    """The folders that includes are spelled from, most used first."""
    uses: Counter[str] = Counter()
    for path in own:
        for include in graph.includes(graph.ids[path]):
            target = graph.paths[include.target]
            if include.spelling and f"/{target}".endswith(f"/{include.spelling}"):
                root = target.removesuffix(include.spelling)
                uses[root] += include.form == "angle" or root != folder_of(path)
    return [root.rstrip("/") or "." for root, count in uses.most_common() if count]
