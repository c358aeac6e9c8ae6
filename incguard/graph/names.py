"""What a path says about a file."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

_ABSOLUTE = re.compile(r"[A-Za-z]:[\\/]|[\\/]")


def folder_of(path: str) -> str:
    """With its closing slash; empty at the top."""
    return path[: path.rfind("/") + 1]


@lru_cache(maxsize=1 << 16)
def ancestors(folder: str) -> tuple[str, ...]:
    """The folder and those above it, nearest first."""
    folders = []
    slash = folder.rfind("/")
    while slash >= 0:
        folders.append(folder[: slash + 1])
        slash = folder.rfind("/", 0, slash)
    return (*folders, "")


def name_of(path: str) -> str:
    return path[path.rfind("/") + 1 :]


def folder_name(folder: str) -> str:
    return name_of(folder.removesuffix("/"))


def folders_above(paths: Iterable[str]) -> set[str]:
    """At every level, but not the root."""
    return {folder for own_folder in set(map(folder_of, paths)) for folder in ancestors(own_folder)[:-1]}


def without_ending(path: str) -> str:
    dot = path.rfind(".")
    name_start = path.rfind("/") + 1
    if dot > name_start:
        return path[:dot]
    return path


def external_path(spelling: str) -> str:
    return f"<{spelling}>"


def numbered(name: str, number: int) -> str:
    """The path of a name-only file whose name is taken."""
    return f"{name} ({number})"


def unnumbered(path: str) -> str:
    name, separator, number = path.rpartition(" (")
    if separator and number.endswith(")") and number[:-1].isdigit():
        return name
    return path


def as_written(spelling: str, form: str | None) -> str:
    if form == "angle":
        return f"<{spelling}>"
    if form == "module":
        return f"the module {spelling}"
    return f'"{spelling}"'


def normalize_path(path: str) -> str:
    if "\\" in path or "./" in path or "//" in path:
        return posixpath.normpath(path.replace("\\", "/"))
    return path


def without_ascent(spelling: str) -> str:
    return re.sub(r"^(\.\./)+", "", normalize_path(spelling))


def ends_with_path(path: str, tail: str) -> bool:
    """In whole names, so that `opencl/a.h` does not end with `cl/a.h`."""
    return f"/{path}".endswith(f"/{tail}")


def shows_folder(tail: str, folder: str) -> bool:
    """Whether the end of a path has a folder with the name of `folder`."""
    return folder_name(folder) in tail.split("/")[:-1]


def could_mean(spelling: str, path: str, placed: bool = True) -> bool:
    """Whether some search path would take the spelling to the file. One that is not `placed` may lack folders."""
    tail = without_ascent(spelling)
    if ends_with_path(path, tail):
        return True
    return not placed and ends_with_path(tail, path)


def is_absolute(path: str) -> bool:
    """On any platform, since builds and docs may have been made on another."""
    return _ABSOLUTE.match(path) is not None


class FileIndex:
    """Finds files by the end of their paths, and so those that a spelling could mean whatever the search path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths_by_name: dict[str, list[str]] = defaultdict(list)  # in lower case
        for path in paths:
            # This runs for every file in every run, and a call to name_of would slow it.
            self._paths_by_name[path.rpartition("/")[2].lower()].append(path)
        self._roots_by_spelling: dict[str, list[str]] = {}

    def roots(self, spelling: str) -> list[str]:
        """The folders that would take the spelling to a file, if they were on the search path."""
        roots = self._roots_by_spelling.get(spelling)
        if roots is None:
            suffix = "/" + spelling
            paths = self.with_name_of(spelling)
            roots = [path.removesuffix(spelling) for path in paths if path.endswith(suffix) or path == spelling]
            self._roots_by_spelling[spelling] = roots
        return roots

    def ending_with(self, tail: str) -> list[str]:
        return [root + tail for root in self.roots(tail)]

    def with_name_of(self, spelling: str) -> Sequence[str]:
        """The paths that have its last name, in any letter case."""
        return self._paths_by_name.get(spelling.rpartition("/")[2].lower(), ())

    def ignoring_case(self, spelling: str) -> list[str]:
        """The paths that end in the spelling, in any letter case."""
        suffix = "/" + spelling.lower()
        return [path for path in self.with_name_of(spelling) if f"/{path}".lower().endswith(suffix)]
