"""Whether CMake's output still describes the project."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatch

from incguard.declared.cmake.named_files import glob_patterns
from incguard.declared.cmake.written import Written
from incguard.errors import examples
from incguard.fs.snapshot import Snapshot, Tree, path_below
from incguard.graph.endings import is_unit
from incguard.graph.unknown import Cause, Unknown
from incguard.readers.cmake.folders import configuring_command
from incguard.readers.cmake.graphviz import LinkGraph
from incguard.readers.cmake.language import Command
from incguard.readers.cmake.reply import Reply

_WRITTEN_BY_ANY_RUN = "CMakeFiles/cmake.check_cache"  # even one that fails


def staleness(
    reply: Reply, graph: LinkGraph | None, written: Written, tree: Tree, cmake_files: Collection[str]
) -> list[Unknown]:
    """`graph` is the output of --graphviz, if that is needed. `cmake_files` are the project's own, by full path."""
    snapshot = tree.snapshot
    replied_at = snapshot.modified_at(reply.index_file) or 0
    made_at = min(replied_at, _time(snapshot, graph.path)) if graph else replied_at
    changed = [path for path in sorted(cmake_files) if (snapshot.modified_at(path) or made_at + 1) > made_at]
    place = os.path.join(reply.source, "CMakeLists.txt")
    if reply.has_failed_since or _time(snapshot, reply.build, _WRITTEN_BY_ANY_RUN) > replied_at:
        problem = "CMake's last run failed, and the reply is of an earlier one"
    elif graph and graph.is_outdated:
        problem = "CMake has run again without --graphviz"
    elif changed:
        place = changed[0]
        problem = f"it was configured before {_listed(changed, tree)} changed"
    elif globbed := sorted(_globbed_since(reply, written, tree, made_at)):
        place = globbed[0]
        problem = f"it was configured before {_listed(globbed, tree)} came or went, which changes a glob"
    else:
        return []
    command = configuring_command(reply.source, reply.build, graph.path if graph else None)
    message = f"the CMake build is stale: {problem}. Run `{command}`."
    return [Unknown(Cause.STALE_BUILD, path_below(place, tree.root) or "", detail=message)]


def _time(snapshot: Snapshot, *parts: str) -> int:
    return snapshot.modified_at(os.path.join(*parts)) or 0


def _listed(paths: Collection[str], tree: Tree) -> str:
    return examples(path_below(path, tree.root) or path for path in paths)


def _globbed_since(reply: Reply, written: Written, tree: Tree, made_at: int) -> Iterator[str]:
    """The sources that a glob may take and that are new or gone. A file that was moved keeps its time, but goes."""
    patterns = {pattern for command in written.commands for pattern in _glob_patterns(command)}
    if not patterns:
        return
    targets = [target for each in reply.configurations.values() for target in each.values()]
    listed = {path for target in targets for path in target.listed - target.generated if is_unit(path)}
    present = {os.path.normpath(tree.full_path(path)) for path in (*tree.files, *tree.aliases) if is_unit(path)}
    for path in listed ^ present:
        changed_at = tree.snapshot.modified_at(path)
        # An edit changes the file's time, and only a new file its folder's too.
        came_at = min(changed_at or 0, _time(tree.snapshot, os.path.dirname(path)))
        is_news = changed_at is None if path in listed else came_at > made_at
        if is_news and any(fnmatch(path, pattern) for pattern in patterns):
            yield path


def _glob_patterns(command: Command) -> list[str]:
    """As full paths. They take too much rather than too little: a variable is anything, and so is a `*`."""
    here = re.sub(r"[\[*?]", r"[\g<0>]", os.path.dirname(command.file))
    patterns = [re.sub(r"\$\{CMAKE_CURRENT_(SOURCE|LIST)_DIR\}", ".", pattern) for pattern in glob_patterns(command)]
    return [
        os.path.normpath(re.sub(r"\$\{\w+\}", "*", pattern if pattern[0] == "$" else os.path.join(here, pattern)))
        for pattern in patterns
    ]
