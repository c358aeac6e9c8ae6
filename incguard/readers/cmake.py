"""What CMake says of its targets: the reply of its File API, and the output of --graphviz."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from incguard.errors import IncguardError, examples
from incguard.fs.files import cause_of
from incguard.fs.paths import command_line, relative_path
from incguard.fs.snapshot import Snapshot, path_below
from incguard.fs.text import parse_json
from incguard.readers.database.invocation import split_posix, split_windows

# The reply of CMake's File API: its targets, as far as includes are concerned.

# From CMake 4.2 the codemodel has direct dependencies, with their visibility.
_FIRST_MINOR_WITH_LINKS = 9
_LINKING_COMMANDS = ("target_link_libraries", "link_libraries")
_ENTERING_COMMANDS = ("include", "add_subdirectory", "find_package")


class Call(NamedTuple):
    """Where a command stands. For one in a helper function, that is where the function is called."""

    file: str  # a full path
    line: int


class ReplyTarget(NamedTuple):
    """In one configuration. Paths are full ones, and other targets go by their names."""

    name: str
    type: str
    declared_at: Call | None
    listed: list[str]  # its sources and headers
    commands: list[dict[str, Any]]  # as a compile database would have them
    compile_links: dict[str, Call | None]  # PRIVATE and PUBLIC
    interface_links: dict[str, Call | None]  # PUBLIC and INTERFACE
    # Before CMake 4.2 there are only these, which are transitive: by target_link_libraries, and by anything else.
    built_after: dict[str, Call | None]
    only_ordered_after: set[str]


class Reply(NamedTuple):
    index_file: str
    source: str
    build: str
    has_links: bool
    targets: list[ReplyTarget]
    cmake_files: set[str]  # that it was made from


@lru_cache(maxsize=1)
def read_reply(snapshot: Snapshot, build: str, root: str) -> Reply:
    """Raises IncguardError. The reader of sources and the rule both need it, so it is kept."""
    reader = _Reader(snapshot, build, root)
    try:
        return reader.read()
    except (KeyError, IndexError, TypeError, AttributeError, ValueError) as error:
        raise reader.error(f"{reader.current_name}: it is not as CMake writes it ({error!r})") from None


class _Reader:
    def __init__(self, snapshot: Snapshot, build: str, root: str) -> None:
        self._snapshot = snapshot
        self._build = build
        self._root = root
        self._folder = os.path.join(build, REPLY_FOLDER)
        self._source = root
        self._cmake_files: set[str] = set()
        self.current_name = relative_path(self._folder)

    def read(self) -> Reply:
        index_name = self._index_name()
        objects = {each["kind"]: each["jsonFile"] for each in self._load(index_name)["objects"]}
        if "codemodel" not in objects:
            raise self.error(f"{self.current_name}: CMake was not asked for the codemodel")
        model = self._load(objects["codemodel"])
        self._source = self._own_source(model["paths"]["source"])
        has_links = model["version"]["minor"] >= _FIRST_MINOR_WITH_LINKS
        targets = []
        for configuration in model["configurations"]:
            entries = [*configuration["targets"], *configuration.get("abstractTargets", ())]
            names = {entry["id"]: entry["name"] for entry in entries}
            self._cmake_files.update(
                self._path(f"{each['source']}/CMakeLists.txt") for each in configuration["directories"]
            )
            targets += [self._target(self._load(entry["jsonFile"]), names, has_links) for entry in entries]
        if "cmakeFiles" in objects:
            inputs = self._load(objects["cmakeFiles"])["inputs"]
            self._cmake_files.update(self._path(each["path"]) for each in inputs if not each.get("isGenerated"))
        return Reply(
            os.path.join(self._folder, index_name), self._source, self._build, has_links, targets, self._cmake_files
        )

    def error(self, problem: str) -> IncguardError:
        # CMake does not write a file of the reply again while there is one of its name.
        removal = command_line("cmake", "-E", "remove_directory", relative_path(self._folder))
        commands = "".join(f"\n  {command}" for command in [removal, *configuring_commands(self._source, self._build)])
        return IncguardError(f"{problem}. For a new reply, run:{commands}")

    def _index_name(self) -> str:
        try:
            names = self._snapshot.list_folder(self._folder).files
        except OSError as error:
            raise self.error(f"{self.current_name}: cannot be read: {cause_of(error)}") from None
        indexes = [name for name in names if name.startswith("index-") and name.endswith(".json")]
        if not indexes:
            raise self.error(f"{self.current_name}: it has no index, so CMake did not finish")
        return max(indexes)

    def _load(self, name: str) -> Any:
        path = os.path.join(self._folder, os.path.basename(name))
        self.current_name = relative_path(path)
        try:
            return parse_json(self._snapshot.read_text(path), self.current_name)
        except IncguardError as error:
            raise self.error(f"CMake's reply is cut off or damaged: {error}") from None

    def _own_source(self, source: str) -> str:
        real = self._snapshot.real_path(source)
        if path_below(real, self._root) is None and path_below(self._root, real) is None:
            raise IncguardError(
                f"{relative_path(self._build)}: it was configured from another source tree, {source}, and not from "
                f"{self._root}. Configure this one in a new folder, and name that as the rule's `build`."
            )
        return real

    def _path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._source, path))

    def _target(self, data: Any, names: Mapping[str, str], has_links: bool) -> ReplyTarget:
        backtraces = data["backtraceGraph"]
        self._cmake_files.update(map(self._path, backtraces["files"]))

        def links(key: str) -> dict[str, Call | None]:
            known = [entry for entry in data.get(key, ()) if entry.get("id") in names]
            return {names[entry["id"]]: self._call(backtraces, entry.get("backtrace")) for entry in known}

        # These are transitive, so there may be thousands. They share a few backtraces.
        built_after: dict[str, Call | None] = {}
        only_ordered_after: set[str] = set()
        by_backtrace: dict[int | None, list[str]] = defaultdict(list)
        for entry in () if has_links else data.get("dependencies", ()):
            by_backtrace[entry.get("backtrace")].append(names.get(entry["id"], ""))
        for number, others in by_backtrace.items():
            # Those that stand for a cycle of static libraries have no backtrace.
            if _command_of(backtraces, number) in (*_LINKING_COMMANDS, None):
                built_after |= dict.fromkeys(others, self._call(backtraces, number))
            else:
                only_ordered_after.update(others)
        sources = [*data.get("sources", ()), *data.get("interfaceSources", ())]
        return ReplyTarget(
            name=data["name"],
            type=data["type"],
            declared_at=self._call(backtraces, data.get("backtrace")),
            listed=[self._path(source["path"]) for source in sources],
            commands=list(self._commands(data)),
            compile_links=links("compileDependencies"),
            interface_links=links("interfaceCompileDependencies"),
            built_after=built_after,
            only_ordered_after=only_ordered_after,
        )

    def _call(self, backtraces: Any, number: int | None) -> Call | None:
        call = None
        # The bound is for a damaged reply, whose parents may loop.
        for _ in backtraces["nodes"]:
            if number is None or _command_of(backtraces, number) in (None, *_ENTERING_COMMANDS):
                break
            node = backtraces["nodes"][number]
            call = Call(self._path(backtraces["files"][node["file"]]), node.get("line", 1))
            number = node.get("parent")
        return call

    def _commands(self, data: Any) -> Iterator[dict[str, Any]]:
        folder = os.path.join(self._build, data["paths"]["build"])
        for group in data.get("compileGroups", ()):
            arguments = _arguments(group)
            for index in group["sourceIndexes"]:
                file = self._path(data["sources"][index]["path"])
                yield {"directory": folder, "file": file, "arguments": [*arguments, "-c", file]}


def _command_of(backtraces: Any, number: int | None) -> str | None:
    if number is None or "command" not in backtraces["nodes"][number]:
        return None
    return str(backtraces["commands"][backtraces["nodes"][number]["command"]]).lower()


def _arguments(group: Any) -> list[str]:
    """The reply does not name the compiler. Only MSVC's flags start with a slash and a capital."""
    fragments = " ".join(each["fragment"] for each in group.get("compileCommandFragments", ()))
    is_msvc = re.search(r"(^| )/(D\w|EH|W\d|MD|MT|O[d12]\b|Z[i7]|FI)", fragments) is not None
    if is_msvc:
        arguments = ["cl", *split_windows(fragments)]
    else:
        arguments = ["cc" if group["language"] == "C" else "c++", *split_posix(fragments)]
    arguments += [f"-D{each['define']}" for each in group.get("defines", ())]
    for each in group.get("includes", ()):
        arguments += ["-isystem" if each.get("isSystem") and not is_msvc else "-I", each["path"]]
    return arguments + [f"-F{each['path']}" for each in group.get("frameworks", ())]


# The output of `cmake --graphviz`, which is all that has direct links before CMake 4.2.

PUBLIC = "solid"
PRIVATE = "dotted"
INTERFACE = "dashed"
_NODE = r'(?m)^\s*"([^"\n]+)" \[ label = "(.*?)(?:\\n.*)?", shape = "?(\w+)'
_EDGE = r'(?m)^\s*"([^"\n]+)" -> "([^"\n]+)"(?: \[ style = (\w+))?'
_LINE_WITH_ARROW = r'(?m)^.*"\s*->'
_INTERFACE_SHAPE = "pentagon"
_OTHER_ENDINGS = (".a", ".so", ".o", ".lib", ".dll", ".exe", ".pdb", ".cmake", ".json", ".ninja", ".h", ".c", ".cpp")


class LinkGraph(NamedTuple):
    path: str
    targets: set[str]
    interface_libraries: set[str]
    links: list[tuple[str, str, str]]  # from, to, and the style


def read_link_graph(snapshot: Snapshot, reply: Reply) -> LinkGraph:
    """The newest, under any name, in the build folder or else in one of its subfolders. Raises IncguardError."""
    programs = {target.name for target in reply.targets}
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
    if len(edges) != len(re.findall(_LINE_WITH_ARROW, after_legend)):
        raise _remake_error(reply, path, "a link in it is not as CMake writes it")
    links = [(names[source], names[target], style or PUBLIC) for source, target, style in edges]
    interface_libraries = {label for _, label, shape in nodes if shape == _INTERFACE_SHAPE}
    return LinkGraph(path, set(names.values()), interface_libraries, links)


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


# Finds the build folder, and says how to make what it lacks.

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
