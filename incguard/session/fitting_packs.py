"""The built-in packs that are made for a project like this one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from incguard.declared.deps import NAME as DEPS_NAME
from incguard.fs.tree import Tree
from incguard.graph.model import IncludeGraph, Reading
from incguard.graph.names import name_of
from incguard.session.project import Project

ARM_NN = "armnn"
# The second is for docs that give no folders.
_ARM_NN_FILE = (
    r"(^|/)src/backends/(cl/(.*/)?Cl|neon/(.*/)?Neon|reference/(.*/)?Ref)[A-Z][^/]*$"
    r"|^(Cl|Neon)[A-Z]\w*Workload\.[ch]pp$"
)
_PRIVATE_FOLDERS = ("src/", "source/", "lib/", "private/", "internal/")


def fitting_packs(project: Project, graph: IncludeGraph) -> Iterator[tuple[str, str]]:
    """Each with what it checks. Those that fit any project are left out."""
    paths = [graph.paths[file] for file in graph.own_files]
    if is_arm_nn(graph):
        yield ARM_NN, "that Arm NN's backends keep apart"
    if not Reading.ALL.isdisjoint(graph.provenance.readings):
        if has_include_rules(project.tree):
            yield "chromium", "the rules of the DEPS files"
        if is_built_by_cmake(project.tree):
            yield "cmake", "that each target of a configured build includes only what it links"
    if any(path.startswith("include/") for path in paths) and any(path.startswith(_PRIVATE_FOLDERS) for path in paths):
        yield "public-headers", "that include/ pulls in nothing private"


def is_arm_nn(graph: IncludeGraph) -> bool:
    # The first test is the quick one, and there may be 100,000 files.
    return any(re.search(_ARM_NN_FILE, path) for path in graph.paths if "backends/" in path or "Workload" in path)


def has_include_rules(tree: Tree) -> bool:
    deps_files = [path for path in tree.files if path.endswith(DEPS_NAME) and name_of(path) == DEPS_NAME]
    return any(b"include_rules" in tree.read(path) for path in deps_files)


def is_built_by_cmake(tree: Tree) -> bool:
    return "CMakeLists.txt" in tree.files
