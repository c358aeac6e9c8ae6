"""What the parsers of depfiles and logs produce, and what an object's name says about its source."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.endings import is_unit
from incguard.graph.names import folder_of, name_of, without_ending
from incguard.readers.build_paths import MAX_PATH_LENGTH, normalized
from incguard.readers.database.invocation import Invocation

# What the parsers of depfiles and logs produce.


class Style:
    """How the headers of a compilation are shown."""

    FLAT = "flat"  # a depfile, or Ninja's copy of one
    DOTS = "dots"  # -H, which leaves out forced headers
    NOTES = "notes"  # /showIncludes


class LoggedFile(NamedTuple):
    path: str  # as the compiler wrote it
    line: int  # in the document
    depth: int = 1  # 1 if the unit includes it, or if the document does not say


class Compilation(NamedTuple):
    """The files that the compiler read for one unit. Paths are as written, and empty if the document lacks them."""

    document: str
    line: int
    style: str
    headers: Sequence[LoggedFile]
    source: str = ""
    target: str = ""  # the object
    folder: str = ""  # where the compiler ran
    command: Invocation | None = None
    is_only_named: bool = False  # `source` is a name that was echoed, and says nothing of its folder
    unlisted: Sequence[str] = ()  # headers that a log mentions and does not open, such as precompiled ones
    is_buffered: bool = True  # so no other job's lines can be among these
    is_bare_object: bool = False  # `document` is the object itself, which has no depfile

    @property
    def has_depths(self) -> bool:
        """So it shows direct includes, and not only reach."""
        return self.style != Style.FLAT

    def paths(self) -> list[str]:
        paths = [header.path for header in self.headers]
        if self.source:
            return [self.source, *paths]
        return paths


def refuse_long_path(path: str, document: str, line: int) -> None:
    if len(path) > MAX_PATH_LENGTH:
        raise IncguardError(f"{document}:{line}: this path has more than {MAX_PATH_LENGTH:,} characters")


# What the name of an object file says about its source.

OBJECT_ENDINGS = (".o", ".obj", ".lo", ".os")
PRECOMPILED_ENDINGS = (".gch", ".pch")
# CMake compiles lib/a.cpp to lib/CMakeFiles/target.dir/a.cpp.o, or with several configurations to a folder in that.
_CMAKE_OBJECT = re.compile(
    r"(?P<folder>(?:.*/)?)CMakeFiles/[^/]+\.dir/(?:(?:Debug|Release|RelWithDebInfo|MinSizeRel)/)?(?P<source>.+)\.\w+"
)
# Meson compiles lib/sub/a.cpp to lib/target.p/sub_a.cpp.o.
_MESON_OBJECT = re.compile(r"(?P<folder>(?:.*/)?)[^/]+\.p/(?P<source>[^/]+)\.\w+")
_TARGET_FOLDER = re.compile(r".*?(CMakeFiles/[^/]+\.dir|\.p)/")
_LONGEST_NAME = 255


def is_object(path: str) -> bool:
    return path.lower().endswith(OBJECT_ENDINGS)


def is_cmake_precompiled(path: str) -> bool:
    """CMake makes a precompiled header from a header and an empty source of its own."""
    return name_of(normalized(path)).startswith("cmake_pch")


def target_folder(target: str) -> str:
    """The folder in which CMake or Meson keeps all the objects of one target. Empty for other builds."""
    match = _TARGET_FOLDER.match(normalized(target))
    return match[0] if match else ""


def source_names(target: str) -> list[str]:
    """What the source may be called, with or without its ending. The likeliest is first.

    Automake puts the program's name and a hyphen before it, and Meson the folders with underscores.
    """
    name = without_ending(name_of(normalized(target)))[-_LONGEST_NAME:]
    separators = "_" if _MESON_OBJECT.fullmatch(normalized(target)) else "-"
    shorter = [name[position + 1 :] for position, character in enumerate(name) if character in separators]
    return [name, *shorter]


def could_be_made_from(target: str, source: str) -> bool:
    name = name_of(normalized(source))
    names = source_names(target)
    return name in names or without_ending(name) in names


def spells_source(target: str) -> bool:
    """As a.cpp.o does, and a.o does not."""
    return is_unit(without_ending(target))


def likeliest_sources(target: str, namesakes: Sequence[str]) -> list[str]:
    """Those of the project's files whose folders agree best with the object's. Several, if nothing tells them apart."""
    target = normalized(target)
    if cmake := _CMAKE_OBJECT.fullmatch(target):
        source = cmake["source"].replace("__/", "../")
        return _ending_with(posixpath.normpath(cmake["folder"] + source), namesakes)
    if meson := _MESON_OBJECT.fullmatch(target):
        return [path for path in namesakes if meson["source"] in _meson_names(path, meson["folder"])]
    folder = folder_of(target).replace(".libs/", "")
    beside = [path for path in namesakes if folder and folder_of(path) == folder]
    if beside:
        return beside
    shared = {path: _shared_folders(folder, folder_of(path)) for path in namesakes}
    most = max(shared.values(), default=0)
    return [path for path in namesakes if shared[path] == most]


def _ending_with(path: str, namesakes: Sequence[str]) -> list[str]:
    """The build's top folder is the project's root, or else one below it."""
    if path in namesakes:
        return [path]
    tail = "/" + path.replace("../", "")
    return [each for each in namesakes if f"/{each}".endswith(tail)]


def _meson_names(path: str, folder: str) -> list[str]:
    from_folder = posixpath.relpath(f"/{path}", f"/{folder}")
    return [from_folder.replace("/", "_"), path.replace("/", "_")]


def _shared_folders(first: str, second: str) -> int:
    """Counted from the end."""
    names = [folder.split("/")[-2::-1] for folder in (first, second)]
    return len(posixpath.commonprefix(names))
