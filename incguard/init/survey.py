"""Looks at a project: what can be read, what is vendored, and where its includes are spelled from."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from incguard.checks.contract import PREPARED
from incguard.engine.check_run import apply_rules
from incguard.engine.runner import distinct
from incguard.errors import IncguardError
from incguard.fs.checkout import NOT_CHECKED_OUT
from incguard.fs.memory import BufferSnapshot
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Tree
from incguard.graph.endings import GRAMMAR_ENDINGS
from incguard.graph.model import WRONG_CASE, IncludeGraph
from incguard.graph.names import folder_of
from incguard.graph.release import Release
from incguard.graph.unknown import Cause
from incguard.graph.view import View
from incguard.init.vendored import find_vendored
from incguard.policy.config import CONFIG_NAMES
from incguard.policy.writing import inline_toml, literal_pattern, toml_row
from incguard.readers.cmake.folders import build_folders, configuring_commands
from incguard.readers.doxygen.documents import READINGS
from incguard.readers.doxygen.formats import Format, home_of, site_index
from incguard.readers.doxygen.source_lines import Predefined, macros_for
from incguard.readers.inputs import Kind
from incguard.session.combining import has_include_rules, has_ros_packages, is_built_by_bazel, is_built_by_cmake
from incguard.session.project import Project

_BUILD_FOLDER = re.compile(r"(build|out|cmake-build|_build|docs?|doxygen|html|xml|api)([-_.].*)?", re.I)
_MAX_SEARCH_DEPTH = 3
_DATABASE = "compile_commands.json"
# Each of these tools compiles its input's includes, or copies them into the C that it writes.
_CODE_ENDINGS = (
    *map(re.escape, GRAMMAR_ENDINGS),
    r"\.(rc2?|idl|i|pio)",  # Windows resources and interfaces, SWIG and pioasm
    r"\.[ch](c|h|pp|xx)?\.(in|cmake|cmake\.in)",  # the build's templates
)
_WINDOWS_ENDINGS = (".sln", ".slnx", ".vcxproj", ".vcproj", ".dsp", ".rc")
_WINDOWS_HEADERS = {"<windows.h>", "<afxwin.h>", "<atlbase.h>", "<tchar.h>", "<winsock2.h>", "<sdkddkver.h>"}


class Survey(NamedTuple):
    view: View
    releases: list[Release]  # oldest first. `view` is of the last.
    other_inputs: list[str]  # what could be read in place of the sources
    vendored: dict[str, str]  # folders, each with the reason unless its name says it
    absent: list[str]  # those of them that are not checked out
    roots: list[str]  # the search path that the includes suggest
    paths: list[str]  # of the project's own files
    declared: list[Declared]
    settings: dict[str, object]  # those that reading the sources needs
    lacks_folders: bool  # some files have none, or a header that includes nothing would have none
    macros_for_maps: Predefined | None  # for PREDEFINED; None if the project has no maps


def survey(project: Project) -> Survey:
    """Of the inputs that `check` would read. Where there are several releases, the rules follow the newest."""
    try:
        found = project.inputs
    except IncguardError:
        raise IncguardError(f"{project.root}: there are no C or C++ sources here, and no Doxygen output") from None
    has_sources = any(each.kind == Kind.SOURCES for each in found.inputs)
    releases = _releases(project)
    graph = releases[-1].graph
    vendored = find_vendored(project, graph, _paths_in(graph), has_sources)
    if all(path.startswith(tuple(vendored)) for path in _paths_in(graph)):
        # To exclude everything would leave nothing to check.
        vendored = {}
    settings: dict[str, object] = {}
    absent = []
    if has_sources:
        absent = [folder for folder in _absent_submodules(project.tree) if not folder.startswith(tuple(vendored))]
        vendored |= dict.fromkeys(absent, "a submodule that is not checked out")
        settings = _reading_settings(project, graph, tuple(vendored))
    exclude = [literal_pattern(folder) for folder in vendored]
    reading = "".join(f"{key} = {inline_toml(value)}\n" for key, value in {**settings, "exclude": exclude}.items())
    declared = []
    if has_sources:
        declared = list(declared_rules(project, lambda rule: _with_config(project, reading + rule)))
    # What is excluded has no say in which roots are inferred, and a build gives its own search paths.
    holding = [rule_text(each.type) for each in declared if each.findings == 0]
    if vendored or settings or holding:
        releases = _releases(_with_config(project, reading + "\n".join(holding)))
        graph = releases[-1].graph
    own_paths = [path for path in _paths_in(graph) if not path.startswith(tuple(vendored))]
    other_inputs = []
    roots = []
    if has_sources:
        other_inputs = _generated_inputs(project)
        roots = _roots(graph, own_paths)
    return Survey(
        view=View(graph),
        releases=releases,
        other_inputs=other_inputs,
        vendored=vendored,
        absent=absent,
        roots=roots,
        paths=own_paths,
        declared=declared,
        settings=settings,
        lacks_folders=any(_lacks_folders(release.graph) for release in releases),
        macros_for_maps=_hiding_macros(releases) if _has_maps(project, releases, other_inputs) else None,
    )


def _reading_settings(project: Project, graph: IncludeGraph, excluded: tuple[str, ...]) -> dict[str, object]:
    settings: dict[str, object] = {}
    if folders := project.request.include_dirs:
        settings["include-dirs"] = [relative_path(folder, project.root) for folder in folders]
    if endings := _code_endings(graph, excluded):
        settings["endings"] = endings
    if _needs_ignore_case(graph, [path for path in _paths_in(graph) if not path.startswith(excluded)], project.tree):
        settings["ignore-case"] = True
    return settings


def _code_endings(graph: IncludeGraph, excluded: tuple[str, ...]) -> list[str]:
    """Of the project's lexers, grammars and the like that have includes."""
    skipped = [each.path for each in graph.unknowns(Cause.ENDING)]
    own = [path.lower() for path in skipped if not path.startswith(excluded)]
    return sorted({match[0] for path in own for ending in _CODE_ENDINGS if (match := re.search(f"{ending}$", path))})


def _absent_submodules(tree: Tree) -> list[str]:
    return sorted(path for path, cause in tree.absent.items() if path.endswith("/") and cause == NOT_CHECKED_OUT)


def _needs_ignore_case(graph: IncludeGraph, paths: Iterable[str], tree: Tree) -> bool:
    """Elsewhere than on Windows, a "zlib.h" beside the project's Zlib.h is the library's."""
    if not graph.completeness.candidates:
        return False
    includes = [include for path in paths for include in graph.includes(graph.ids[path])]
    # A bare <memory.h> is the system's, even beside a Memory.h.
    of_project = [each for each in includes if each.form == "quote" or "/" in (each.spelling or "")]
    in_other_case = [each for each in of_project if each.problem == WRONG_CASE]
    # A MySQL/MySQL.h that includes <mysql/mysql.h> wraps the library's, which the other files then mean too.
    wrapped = {each.target for each in in_other_case if each.source in graph.completeness.candidates[each.target]}
    if all(each.target in wrapped for each in in_other_case):
        return False
    # A portable project has these under an #if.
    unconditional = {graph.paths[include.target].lower() for include in includes if not include.condition}
    has_project_files = any(path.lower().endswith(_WINDOWS_ENDINGS) for path in tree.files)
    return has_project_files or not unconditional.isdisjoint(_WINDOWS_HEADERS)


def _is_map(path: str) -> bool:
    return path.endswith("__incl.map")


def _has_maps(project: Project, releases: Sequence[Release], other_inputs: Sequence[str]) -> bool:
    if any(_is_drawn(release.graph) for release in releases):
        return True
    return any(_holds_maps(project, folder) for folder in other_inputs)


def _holds_maps(project: Project, folder: str) -> bool:
    path = os.path.join(project.root, folder)
    return project.snapshot.is_folder(path) and any(map(_is_map, project.snapshot.list_folder(path).files))


def _is_drawn(graph: IncludeGraph) -> bool:
    return any(READINGS[each] in graph.provenance.readings for each in (Format.MAP, Format.DOT, Format.SVG))


def _lacks_folders(graph: IncludeGraph) -> bool:
    has_included_by_graphs = any("__dep__incl" in document for document in graph.provenance.documents)
    return bool(graph.name_only) or (_is_drawn(graph) and not has_included_by_graphs)


def _hiding_macros(releases: Sequence[Release]) -> Predefined:
    """Those under which the sources, or the listings of any release, include the project's files."""
    conditions = []
    for graph in (release.graph for release in releases):
        includes = View(graph).includes_of(graph.own_files, graph.own_files)
        conditions += [include.condition for include in includes if include.condition]
    return macros_for(conditions)


def _paths_in(graph: IncludeGraph) -> list[str]:
    return sorted(graph.paths[file] for file in graph.own_files - graph.name_only)


def _with_config(project: Project, config: str) -> Project:
    path = os.path.join(project.root, CONFIG_NAMES[0])
    with_config = project.in_snapshot(BufferSnapshot(project.snapshot, {path: config.encode()}))
    return with_config.for_request(project.request._replace(config=path))


def _releases(project: Project) -> list[Release]:
    releases = []
    for release in project.read_releases():
        if release.folder:
            # The config will name the root as its input, which makes even loose graphs the whole project.
            release = release.as_whole_project()
        releases.append(release)
    return releases


def _generated_inputs(project: Project) -> list[str]:
    """Compile databases and Doxygen's output. Git ignores most, so the usual places are searched too."""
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
        if site_index(snapshot, path) or any(map(_is_map, folder.files)):
            found.append(place.as_posix())
        depth = len(place.parts) + 1
        for name in reversed(folder.subfolders):
            if _may_hold_output(name, depth) and snapshot.link_target(os.path.join(path, name)) is None:
                pending.append(place / name)
    committed = sorted({home_of(path).replace(os.sep, "/") for path in project.tree.files if _is_map(path)})
    return list(dict.fromkeys([*found, *committed]))


def _may_hold_output(name: str, depth: int) -> bool:
    """The usual places are like build/, build/ANYTHING/ and build/ANYTHING/html/."""
    if depth == 2:
        return True
    return depth <= _MAX_SEARCH_DEPTH and _BUILD_FOLDER.fullmatch(name) is not None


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


# The rules for what a project's DEPS files, build files or manifests already say.


class Declared(NamedTuple):
    """A rule that has been tried on the project."""

    type: str
    comment: str
    findings: int | None  # None if it could not be applied, which `advice` then explains
    advice: str = ""  # lines for a comment after the rule


def declared_rules(project: Project, with_config: Callable[[str], Project]) -> Iterator[Declared]:
    """`with_config` gives the project with these rules."""
    if has_include_rules(project.tree):
        yield _tried(with_config, "deps-files", "The include rules of the DEPS files, as checkdeps applies them.")
    if is_built_by_cmake(project.tree):
        comment = "Each CMake target may include only the headers of those that it links. It needs a configured build."
        tried = _tried(with_config, "cmake-targets", comment)
        if tried.findings is None and not build_folders(project.snapshot, project.root):
            commands = configuring_commands(project.root, f"{project.root}/build")
            tried = tried._replace(advice="\n".join(["First run:", *(f"  {command}" for command in commands)]))
        yield tried
    if is_built_by_bazel(project.tree):
        yield _tried(with_config, "bazel-targets", "Each Bazel target may include only the headers of its direct deps.")
    if has_ros_packages(project.tree):
        yield _tried(with_config, "ros-packages", "Each ROS package may include only those that it depends on.")


def rule_text(rule_type: str) -> str:
    return f'[[rule]]\nid = "{rule_type}"\ntype = "{rule_type}"'


def _tried(with_config: Callable[[str], Project], rule_type: str, comment: str) -> Declared:
    try:
        project = with_config(rule_text(rule_type))
        [result] = apply_rules(project.read_releases()[-1].graph, project.scope()).rule_results
    except IncguardError as error:
        return Declared(rule_type, comment, None, advice=str(error))
    advice = ""
    if any(doubt.cause == Cause.OWNERLESS for doubt in result.doubts):
        rows = [toml_row(*row) for row in result.rule.options[PREPARED].build.guessed_owners.items()]
        advice = "\n".join(["No target lists these headers. This is a guess at their owners:", "[rule.owners]", *rows])
    return Declared(rule_type, comment, len(distinct(result.violations)), advice)
