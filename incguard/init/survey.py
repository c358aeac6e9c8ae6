"""Looks at a project: what can be read, what is vendored, and where its includes are spelled from."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath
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

_BUILD_FOLDER = re.compile(r"(build|out|cmake-build|_build|docs?|doxygen|html|xml|api)([-_.].*)?", re.I)
_MAX_SEARCH_DEPTH = 3
_DATABASE = "compile_commands.json"


class Survey(NamedTuple):
    view: View
    releases: list[Release]  # oldest first. `view` is of the last.
    other_inputs: list[str]  # what could be read in place of the sources
    vendored: list[str]  # folders
    roots: list[str]  # the search path that the includes suggest
    paths: list[str]  # of the project's own files


def survey(project: Project) -> Survey:
    """Of the inputs that `check` would read. Where there are several releases, the rules follow the newest."""
    try:
        found = project.inputs
    except IncguardError:
        raise IncguardError(f"{project.root}: there are no C or C++ sources here, and no Doxygen output") from None
    releases = _releases(project)
    graph = releases[-1].graph
    paths = sorted(graph.paths[file] for file in graph.own_files - graph.name_only)
    vendored = _vendored(project, paths)
    own_paths = [path for path in paths if not path.startswith(tuple(vendored))]
    if not own_paths:
        # To exclude everything would leave nothing to check.
        own_paths = paths
        vendored = []
    other_inputs = []
    roots = []
    if any(each.kind == Kind.SOURCES for each in found.inputs):
        other_inputs = _generated_inputs(project)
        roots = _roots(graph, own_paths)
    return Survey(View(graph), releases, other_inputs, vendored, roots, own_paths)


def _releases(project: Project) -> list[Release]:
    releases = []
    for release in project.read_releases():
        if release.folder:
            # The config will name the root as its input, which makes even loose graphs the whole project.
            release = release.as_whole_project()
        releases.append(release)
    return releases


def _generated_inputs(project: Project) -> list[str]:
    """Compile databases and Doxygen sites in the usual places, which git ignores and so the tree does not list."""
    snapshot = project.snapshot
    found = []
    pending = [PurePath()]
    while pending:
        place = pending.pop()
        path = os.path.join(project.root, place)
        try:
            folder = snapshot.list_folder(path)
        except OSError:
            continue
        if _DATABASE in folder.files:
            found.append((place / _DATABASE).as_posix())
        if site_index(snapshot, path):
            found.append(place.as_posix())
        depth = len(place.parts) + 1
        for name in reversed(folder.subfolders):
            if _may_hold_output(name, depth) and snapshot.link_target(os.path.join(path, name)) is None:
                pending.append(place / name)
    return found


def _may_hold_output(name: str, depth: int) -> bool:
    """The usual places are like build/, build/ANYTHING/ and build/ANYTHING/html/."""
    if depth == 2:
        return True
    return depth <= _MAX_SEARCH_DEPTH and _BUILD_FOLDER.fullmatch(name) is not None


def _vendored(project: Project, paths: Sequence[str]) -> list[str]:
    """Folders with one of the usual names, and submodules."""
    by_name = parse_selector(["@vendored"], project.config.groups)
    folders = {folder for path in paths for folder in ancestors(folder_of(path))}
    folders.discard("")
    found: list[str] = []
    for folder in sorted(folders):
        if folder.startswith(tuple(found)):
            continue
        if by_name.accepts(folder) or project.snapshot.exists(os.path.join(project.root, folder, ".git")):
            found.append(folder)
    return found


def _roots(graph: IncludeGraph, own: Iterable[str]) -> list[str]:
    """The folders that includes are spelled from, most used first, and otherwise in the order first seen."""
    uses: Counter[str] = Counter()
    for path in own:
        for include in graph.includes(graph.ids[path]):
            target = graph.paths[include.target]
            if not include.spelling or not f"/{target}".endswith(f"/{include.spelling}"):
                continue
            root = target.removesuffix(include.spelling)
            uses.setdefault(root, 0)
            is_found_beside = include.form != "angle" and root == folder_of(path)
            if not is_found_beside:
                uses[root] += 1
    return [root.rstrip("/") or "." for root, count in uses.most_common() if count]
