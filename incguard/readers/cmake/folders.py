"""Finds the build folder, and says how to make what it lacks."""

from __future__ import annotations

import os

from incguard.errors import IncguardError, examples
from incguard.fs.paths import command_line, relative_path
from incguard.fs.snapshot import Snapshot

REPLY_FOLDER = ".cmake/api/v1/reply"
_QUERY_FOLDER = ".cmake/api/v1/query"
_MAX_DEPTH = 4  # as for out/build/x64/debug


def find_build(snapshot: Snapshot, root: str, configured: str | None) -> str:
    """The full path of the folder that has a reply. Raises IncguardError."""
    if configured:
        builds = [os.path.normpath(os.path.join(root, configured.replace("\\", "/")))]
    else:
        builds = build_folders(snapshot, root)
    with_reply = [build for build in builds if snapshot.is_folder(os.path.join(build, REPLY_FOLDER))]
    if len(with_reply) > 1:
        names = examples([relative_path(build, root) for build in with_reply], 5)
        raise IncguardError(f"several build folders have a reply from CMake ({names}). Name one as the rule's `build`.")
    if with_reply:
        return with_reply[0]
    build = builds[0] if builds else os.path.join(root, "build")
    commands = "".join(f"\n  {command}" for command in configuring_commands(root, build))
    raise IncguardError(f"{relative_path(build)}: there is no reply from CMake's File API. To get one, run:{commands}")


def configuring_commands(source: str, build: str) -> list[str]:
    """For the working folder."""
    query = relative_path(os.path.join(build, _QUERY_FOLDER))
    return [
        command_line("cmake", "-E", "make_directory", query),
        command_line("cmake", "-E", "touch", f"{query}/codemodel-v2", f"{query}/cmakeFiles-v1"),
        configuring_command(source, build, os.path.join(build, "targets.dot")),
    ]


def configuring_command(source: str, build: str, graphviz: str | None) -> str:
    words = ["cmake", "-S", relative_path(source), "-B", relative_path(build)]
    if graphviz:
        words.append(f"--graphviz={relative_path(graphviz)}")
    return command_line(*words)


def build_folders(snapshot: Snapshot, root: str) -> list[str]:
    """At or below the root. One inside another is that of a dependency, and is left out."""
    builds = []
    folders = [root]
    for _ in range(_MAX_DEPTH + 1):
        below = []
        for folder in folders:
            try:
                subfolders, files = snapshot.list_folder(folder)
            except OSError:
                continue
            is_build = "CMakeCache.txt" in files or snapshot.is_folder(os.path.join(folder, REPLY_FOLDER))
            if is_build:
                builds.append(folder)
            if not is_build or folder == root:
                below += [os.path.join(folder, name) for name in subfolders if name not in (".git", "CMakeFiles")]
        folders = below
    # A link such as build -> build-debug is no second build.
    return list({snapshot.real_path(build): build for build in reversed(builds)}.values())[::-1]
