"""The output of `cmake --graphviz`, which is all that has direct links before CMake 4.2."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Snapshot
from incguard.readers.cmake.folders import configuring_command
from incguard.readers.cmake.reply import Reply

PUBLIC = "solid"
PRIVATE = "dotted"
INTERFACE = "dashed"
_NODE = r'(?m)^\s*"([^"\n]+)" \[ label = "(.*?)(?:\\n.*)?", shape = "?(\w+)'
_EDGE = r'(?m)^\s*"([^"\n]+)" -> "([^"\n]+)"(?: \[ style = (\w+))?'
_LINE_WITH_ARROW = r'(?m)^.*"\s*->'
_TYPES = {"pentagon": "INTERFACE_LIBRARY", "septagon": "UNKNOWN_LIBRARY"}  # by shape
_WRITTEN_BEFORE_GRAPH = "CMakeFiles/TargetDirectories.txt"  # by every run that succeeds
_OTHER_ENDINGS = (".a", ".so", ".o", ".lib", ".dll", ".exe", ".pdb", ".cmake", ".json", ".ninja", ".h", ".c", ".cpp")


class LinkGraph(NamedTuple):
    path: str
    types: dict[str, str]  # of each target. Those that the reply lacks are imported, or are INTERFACE libraries.
    links: list[tuple[str, str, str]]  # from, to, and the style
    is_outdated: bool  # CMake has run since without --graphviz, as a build does after an edit


def read_link_graph(snapshot: Snapshot, reply: Reply) -> LinkGraph:
    """The newest, under any name, in the build folder or else in one of its subfolders. Raises IncguardError."""
    programs = {target.name for targets in reply.configurations.values() for target in targets.values()}
    paths = list(_graphs_in(snapshot, reply.build, programs))
    if not paths:
        for name in set(snapshot.list_folder(reply.build).subfolders) - {"CMakeFiles", ".git"}:
            paths += _graphs_in(snapshot, os.path.join(reply.build, name), programs)
    if not paths:
        command = configuring_command(reply.source, reply.build, os.path.join(reply.build, "targets.dot"))
        raise IncguardError(
            f"{relative_path(reply.build)}: before CMake 4.2, the links between targets are only in the output of "
            f"--graphviz, which is not here. To get it, run:\n  {command}"
        )
    path = max(sorted(paths), key=lambda each: snapshot.modified_at(each) or 0)
    text = snapshot.read_text(path)
    _, _, after_legend = text.partition("\n}")
    if not after_legend.rstrip().endswith("}"):
        raise _remake_error(reply, path, "it is cut off")

    nodes = re.findall(_NODE, text)
    names = {node: label for node, label, _ in nodes}
    edges = [edge for edge in re.findall(_EDGE, text) if edge[0] in names and edge[1] in names]
    has_known_styles = all(style in ("", PUBLIC, PRIVATE, INTERFACE) for _, _, style in edges)
    if not has_known_styles or len(edges) != len(re.findall(_LINE_WITH_ARROW, after_legend)):
        raise _remake_error(reply, path, "a link in it is not as CMake writes it")
    links = [(names[source], names[target], style or PUBLIC) for source, target, style in edges]
    types = {label: _TYPES.get(shape, "") for _, label, shape in nodes}
    last_run_at = snapshot.modified_at(os.path.join(reply.build, _WRITTEN_BEFORE_GRAPH)) or 0
    return LinkGraph(path, types, links, is_outdated=(snapshot.modified_at(path) or 0) < last_run_at)


def _remake_error(reply: Reply, path: str, problem: str) -> IncguardError:
    command = configuring_command(reply.source, reply.build, path)
    return IncguardError(f"{relative_path(path)}: {problem}. To make it again, run:\n  {command}")


def _graphs_in(snapshot: Snapshot, folder: str, programs: set[str]) -> Iterator[str]:
    """Beside the whole graph lies one for each target, whose name starts with the whole one's."""
    found: tuple[str, ...] = ()
    try:
        for name in sorted(snapshot.list_folder(folder).files, key=len):
            if name in programs or name.endswith(_OTHER_ENDINGS) or ".so." in name or name.startswith(found):
                continue
            start = next(snapshot.read_pieces(os.path.join(folder, name)), b"")[:300]
            if b"digraph" in start and b"clusterLegend" in start:
                found += (f"{name}.",)
                yield os.path.join(folder, name)
    except OSError:
        # The caller says that none was found.
        return
