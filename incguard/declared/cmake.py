"""CMake's targets: which files each lists, and which others it links."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from incguard.declared.project_files import ProjectFiles
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Snapshot, Tree, path_below
from incguard.readers import cmake
from incguard.readers.cmake import Call, Reply, ReplyTarget, read_reply


class Target:
    """In all configurations together. Other targets go by their names."""

    def __init__(self, is_interface: bool, declared_at: Call | None = None) -> None:
        self.is_interface = is_interface
        self.declared_at = declared_at
        self.files: set[str] = set()  # the project's that it lists
        self.compiled: set[str] = set()
        self.compile_links: set[str] = set()  # PRIVATE and PUBLIC
        self.interface_links: set[str] = set()  # PUBLIC and INTERFACE
        # --graphviz can hide a target. It also draws add_dependencies as a PUBLIC link, in place of a real one.
        self.possible_links: set[str] = set()
        self.has_known_links = True
        self.linked_at: dict[str, Call] = {}

    def call_to_link(self, other: str) -> Call | None:
        """That of the link, or else of another, or else of the target."""
        return self.linked_at.get(other) or min(self.linked_at.values(), default=self.declared_at)


class Build(NamedTuple):
    targets: dict[str, Target]
    own_folder: str | None  # from the root, if it is in the project and holds no sources of its own
    newer_files: list[str]  # the CMake files that have changed since it was configured
    configuring_command: str
    root: str

    def line_to_link(self, user: str, used: str) -> tuple[str, int] | None:
        """The path from the root, and the line."""
        call = self.targets[user].call_to_link(used)
        if call is None:
            return None
        return relative_path(call.file, self.root), call.line


def find_build(project: ProjectFiles, configured: str | None) -> str:
    return cmake.find_build(project.build_files, project.list_tree().root, configured)


def read_build(project: ProjectFiles, configured: str | None) -> Build:
    """Raises IncguardError."""
    tree = project.list_tree()
    snapshot = project.build_files
    reply = read_reply(snapshot, find_build(project, configured), tree.root)
    targets = _targets(reply, tree)
    outputs = [reply.index_file]
    graph_path = None
    if not reply.has_links:
        graph = cmake.read_link_graph(snapshot, reply)
        _add_links(graph, reply, targets)
        graph_path = graph.path
        outputs.append(graph.path)
    own_folder = None
    if path_below(reply.source, reply.build) is None and (folder := path_below(reply.build, tree.root)):
        own_folder = f"{folder}/"
    newer_files = _newer_than(outputs, reply, snapshot, tree.root)
    command = cmake.configuring_command(reply.source, reply.build, graph_path)
    return Build(targets, own_folder, newer_files, command, tree.root)


def _targets(reply: Reply, tree: Tree) -> dict[str, Target]:
    @cache
    def own_path(full_path: str) -> str | None:
        # A listed file has no link on its way, so the disk need not be asked.
        return tree.real(path_below(full_path, tree.root) or "") or tree.real(tree.relative(full_path) or "")

    def own_paths(full_paths: Iterable[str]) -> Iterable[str]:
        return filter(None, map(own_path, full_paths))

    targets: dict[str, Target] = {}
    # A custom target lists files only to show them in an IDE.
    for each in [target for target in reply.targets if target.type != "UTILITY"]:
        target = targets.setdefault(each.name, Target(each.type == "INTERFACE_LIBRARY", each.declared_at))
        target.files.update(own_paths(each.listed))
        target.compiled.update(own_paths(command["file"] for command in each.commands))
        target.compile_links.update(each.compile_links)
        target.interface_links.update(each.interface_links)
        calls = each.interface_links | each.compile_links
        target.linked_at.update({name: call for name, call in calls.items() if call})
    return targets


def _add_links(graph: cmake.LinkGraph, reply: Reply, targets: dict[str, Target]) -> None:
    # The project's own options for --graphviz can leave a target out.
    hidden = targets.keys() - graph.targets
    for name in hidden:
        targets[name].has_known_links = False
    for name in graph.targets - targets.keys():
        targets[name] = Target(name in graph.interface_libraries)
    built = {each.name: each for each in reply.targets if each.name in targets}
    for name, each in built.items():
        targets[name].possible_links.update(hidden & each.built_after.keys())

    for user, used, style in graph.links:
        target = targets[user]
        if user in built and (call := built[user].built_after.get(used)):
            target.linked_at[used] = call
        if style == cmake.PUBLIC and user in built and used in built[user].only_ordered_after:
            target.possible_links.add(used)
        elif style == cmake.PUBLIC and _is_not_built_with(user, used, built):
            # An INTERFACE link that is written twice is drawn as a PUBLIC one.
            target.possible_links.add(used)
            target.interface_links.add(used)
        else:
            if style != cmake.INTERFACE:
                target.compile_links.add(used)
            if style != cmake.PRIVATE:
                target.interface_links.add(used)


def _is_not_built_with(user: str, used: str, built: Mapping[str, ReplyTarget]) -> bool:
    """In a cycle of static libraries, CMake keeps only one direction."""
    if user not in built or used not in built or "INTERFACE_LIBRARY" in (built[user].type, built[used].type):
        return False
    is_in_cycle = user in built[used].built_after or user in built[used].only_ordered_after
    return used not in built[user].built_after and not is_in_cycle


def _newer_than(outputs: Iterable[str], reply: Reply, snapshot: Snapshot, root: str) -> list[str]:
    """Only the project's own count. One that is gone has changed too."""
    made_at = min(snapshot.modified_at(path) or 0 for path in outputs)
    newer = []
    for path in sorted(reply.cmake_files):
        is_generated = reply.build != reply.source and path_below(path, reply.build) is not None
        own = path_below(path, root)
        if own and not is_generated and (snapshot.modified_at(path) or made_at + 1) > made_at:
            newer.append(own)
    return newer
