"""The reply of CMake's File API: its targets, as far as includes are concerned."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.fs.files import cause_of
from incguard.fs.paths import command_line, relative_path
from incguard.fs.snapshot import Snapshot, path_below
from incguard.fs.text import parse_json
from incguard.graph.endings import is_unit
from incguard.link.sources import parse_macros
from incguard.readers.cmake.folders import REPLY_FOLDER, configuring_commands
from incguard.readers.database.invocation import split_posix, split_windows

# From CMake 4.2 the codemodel has direct dependencies, with their visibility.
_FIRST_MINOR_WITH_LINKS = 9
_LINKING_COMMANDS = ("target_link_libraries", "link_libraries")
_ENTERING_COMMANDS = ("include", "add_subdirectory", "find_package")
_OBJECT = r"([^/\\]+)\.dir[/\\].*\.(o|obj)$"
# Whole words, since a path such as /Data/include starts in the same way.
_MSVC_FLAG = r"(?<!\S)(?<!-include )/(D[A-Z_]\w*(=\S*)?|EH\w+|W\d|M[DT]d?|O[d12]|Z[i7]|FI\S+\.\w+)(?!\S)"


class Call(NamedTuple):
    """Where a command stands."""

    file: str  # a full path
    line: int


class ReplyTarget(NamedTuple):
    """In one configuration. Paths are full ones. A call in a helper function is given as that of the function.

    Other targets go by their keys. A key is the target's name, unless imported targets of several folders share that.
    """

    name: str
    type: str
    is_imported: bool
    folder: str  # of the CMakeLists.txt that made it
    declared_at: Call | None
    calls: set[Call]  # all that its properties come from, in helper functions too
    listed: set[str]  # its sources and headers
    inherited: set[str]  # those of them that a link brought
    private: set[str]  # those in a PRIVATE file set
    exported: set[str]  # those in a PUBLIC or INTERFACE one
    generated: set[str]
    precompiled: set[str]
    objects: set[str]  # the OBJECT libraries whose objects it lists
    search: dict[str, bool]  # its search folders, and whether a link brought each
    macros: Mapping[str, str | None]  # None if its sources differ, or a flag undefines it
    languages: set[str]  # of its sources, by CMake's names, less those of resources and of plain assembly
    commands: list[dict[str, Any]]  # as a compile database would have them
    compile_links: dict[str, Call | None]  # PRIVATE and PUBLIC
    interface_links: dict[str, Call | None]  # PUBLIC and INTERFACE
    # Before CMake 4.2 there are only these. They are transitive, and lack the INTERFACE libraries.
    built_after: dict[str, Call | None]
    ordered_after: set[str]  # by add_dependencies, by $<TARGET_OBJECTS> and the like


class Reply(NamedTuple):
    index_file: str
    source: str
    build: str
    minor_version: int  # of the codemodel
    has_failed_since: bool
    configurations: dict[str, dict[str, ReplyTarget]]  # by name, and then by key
    cmake_files: set[str]  # that it was made from

    @property
    def has_links(self) -> bool:
        return self.minor_version >= _FIRST_MINOR_WITH_LINKS

    @property
    def has_local_interface(self) -> bool:
        """Whether its CMake knows $<BUILD_LOCAL_INTERFACE>, as from 3.26."""
        return self.minor_version >= 5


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
        index_name, has_failed_since = self._index_name()
        objects = {each["kind"]: each["jsonFile"] for each in self._load(index_name)["objects"]}
        if "codemodel" not in objects:
            raise self.error(f"{self.current_name}: CMake was not asked for the codemodel")
        model = self._load(objects["codemodel"])
        self._source = self._own_source(model["paths"]["source"])
        minor = model["version"]["minor"]
        has_links = minor >= _FIRST_MINOR_WITH_LINKS
        configurations = {}
        for configuration in model["configurations"]:
            entries = [*configuration["targets"], *configuration.get("abstractTargets", ())]
            counts = Counter(entry["name"] for entry in entries)
            keys = {entry["id"]: entry["name" if counts[entry["name"]] == 1 else "id"] for entry in entries}
            self._cmake_files.update(
                self._path(f"{each['source']}/CMakeLists.txt") for each in configuration["directories"]
            )
            configurations[configuration["name"]] = {
                keys[entry["id"]]: self._target(self._load(entry["jsonFile"]), keys, has_links) for entry in entries
            }
        if "cmakeFiles" in objects:
            inputs = self._load(objects["cmakeFiles"])["inputs"]
            self._cmake_files.update(self._path(each["path"]) for each in inputs if not each.get("isGenerated"))
        index = os.path.join(self._folder, index_name)
        return Reply(index, self._source, self._build, minor, has_failed_since, configurations, self._cmake_files)

    def error(self, problem: str) -> IncguardError:
        # CMake does not write a file of the reply again while there is one of its name.
        removal = command_line("cmake", "-E", "remove_directory", relative_path(self._folder))
        commands = "".join(f"\n  {command}" for command in [removal, *configuring_commands(self._source, self._build)])
        return IncguardError(f"{problem}. For a new reply, run:{commands}")

    def _index_name(self) -> tuple[str, bool]:
        """And whether a later run failed, as CMake says from 4.1."""
        try:
            names = self._snapshot.list_folder(self._folder).files
        except OSError as error:
            raise self.error(f"{self.current_name}: cannot be read: {cause_of(error)}") from None
        indexes = [name for name in names if name.startswith("index-") and name.endswith(".json")]
        if not indexes:
            raise self.error(f"{self.current_name}: it has no index, so CMake did not finish. Mend its error first")
        failures = [name.replace("error-", "index-") for name in names if name.startswith("error-")]
        return max(indexes), max(failures, default="") > max(indexes)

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

    def _target(self, data: Any, keys: Mapping[str, str], has_links: bool) -> ReplyTarget:
        backtraces = data["backtraceGraph"]
        files = list(map(self._path, backtraces["files"]))
        self._cmake_files.update(files)

        def links(field: str) -> dict[str, Call | None]:
            known = [entry for entry in data.get(field, ()) if entry.get("id") in keys]
            return {keys[entry["id"]]: self._call(backtraces, entry.get("backtrace")) for entry in known}

        def is_inherited(entry: Any) -> bool:
            return _command_of(backtraces, entry.get("backtrace")) in _LINKING_COMMANDS

        built_after, ordered_after = ({}, set()) if has_links else self._dependencies(data, keys)
        ordered_after.update(links("orderDependencies"), links("objectDependencies"))
        sources = {self._path(each["path"]): each for each in data.get("sources", ())}
        passed_on = {self._path(each["path"]) for each in data.get("interfaceSources", ())}
        private_sets = [index for index, each in enumerate(data.get("fileSets", ())) if each["visibility"] == "PRIVATE"]
        groups = data.get("compileGroups", ())
        folders = [folder for group in groups for folder in group.get("includes", ())]
        return ReplyTarget(
            name=data["name"],
            type=data["type"],
            is_imported=data.get("imported", False),
            folder=self._path(data["paths"]["source"]),
            declared_at=self._call(backtraces, data.get("backtrace")),
            calls={Call(files[node["file"]], node["line"]) for node in backtraces["nodes"] if "line" in node},
            listed=sources.keys() | passed_on,
            inherited={path for path, each in sources.items() if is_inherited(each)} - passed_on,
            private={path for path, each in sources.items() if each.get("fileSetIndex") in private_sets} - passed_on,
            exported={self._path(each["path"]) for each in data.get("interfaceSources", ()) if "fileSetIndex" in each},
            generated={path for path, each in sources.items() if each.get("isGenerated")},
            precompiled={each["header"] for group in groups for each in group.get("precompileHeaders", ())},
            objects={match[1] for path in sources if (match := re.search(_OBJECT, path))},
            search={os.path.normpath(folder["path"]): is_inherited(folder) for folder in folders},
            macros=_macros(groups),
            languages={group["language"] for group in groups} - {"RC", "ASM_MASM", "ASM_NASM"},
            commands=list(self._commands(data)),
            compile_links=links("compileDependencies"),
            interface_links=links("interfaceCompileDependencies"),
            built_after=built_after,
            ordered_after=ordered_after,
        )

    def _dependencies(self, data: Any, keys: Mapping[str, str]) -> tuple[dict[str, Call | None], set[str]]:
        """By links, and by anything else. They are transitive, so there may be thousands, with a few backtraces."""
        backtraces = data["backtraceGraph"]
        linked: dict[str, Call | None] = {}
        ordered: set[str] = set()
        by_backtrace: dict[int | None, list[str]] = defaultdict(list)
        for entry in data.get("dependencies", ()):
            by_backtrace[entry.get("backtrace")].append(keys.get(entry["id"], ""))
        for number, others in by_backtrace.items():
            # Those that stand for a cycle of static libraries have no backtrace.
            if _command_of(backtraces, number) in (*_LINKING_COMMANDS, None):
                linked |= dict.fromkeys(others, self._call(backtraces, number))
            else:
                ordered.update(others)
        return linked, ordered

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
            paths = [data["sources"][index]["path"] for index in group["sourceIndexes"]]
            if any("/Unity/unity_" in path for path in paths):
                # Those that a unity source includes have no group of their own.
                loose = [each["path"] for each in data["sources"] if "compileGroupIndex" not in each]
                paths += [path for path in loose if is_unit(path) and path.endswith(".c") == (group["language"] == "C")]
            for file in map(self._path, paths):
                yield {"directory": folder, "file": file, "arguments": [*arguments, "-c", file]}


def _command_of(backtraces: Any, number: int | None) -> str | None:
    if number is None or "command" not in backtraces["nodes"][number]:
        return None
    return str(backtraces["commands"][backtraces["nodes"][number]["command"]]).lower()


def _flags(group: Any) -> str:
    return " ".join(each["fragment"] for each in group.get("compileCommandFragments", ()))


def _macros(groups: Any) -> dict[str, str | None]:
    of_groups = []
    for group in groups:
        fragments = _flags(group)
        in_flags = re.findall(r"(?<!\S)[-/]D(\w+(?:=\S*)?)(?!\S)", fragments)
        defines = [*in_flags, *(each["define"] for each in group.get("defines", ()))]
        of_groups.append(parse_macros(defines, re.findall(r"(?<!\S)[-/]U(\w+)(?!\S)", fragments)))
    values = {name: {macros.get(name) for macros in of_groups} for macros in of_groups for name in macros}
    return {name: each.pop() if len(each) == 1 else None for name, each in values.items()}


def _arguments(group: Any) -> list[str]:
    """The reply does not name the compiler. Only MSVC's flags start with a slash and a capital."""
    fragments = _flags(group)
    is_msvc = re.search(_MSVC_FLAG, fragments) is not None
    arguments = ["cl" if is_msvc else "cc" if group["language"] == "C" else "c++"]
    arguments += [f"-D{each['define']}" for each in group.get("defines", ())]
    for each in group.get("includes", ()):
        arguments += ["-isystem" if each.get("isSystem") and not is_msvc else "-I", each["path"]]
    arguments += [f"-F{each['path']}" for each in group.get("frameworks", ())]
    # In CMake's order, so that a -U among the flags undoes a definition.
    return arguments + (split_windows(fragments) if is_msvc else split_posix(fragments))
