"""What a path says about a file."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache

HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".hp", ".H", ".cuh", ".inl", ".ipp", ".tpp", ".tcc", ".txx")
UNIT_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm", ".cu", ".hip", ".cl", ".cppm", ".ixx")
SOURCE_ENDINGS = (*HEADER_ENDINGS, *UNIT_ENDINGS, ".CPP", ".HPP")


def folder_of(path: str) -> str:
    """With its closing slash; empty at the top."""
    return path[: path.rfind("/") + 1]


@lru_cache(maxsize=1 << 16)
def ancestors(folder: str) -> tuple[str, ...]:
    """The folder and those above it, nearest first."""
    return (*[folder[: index + 1] for index in range(len(folder) - 1, -1, -1) if folder[index] == "/"], "")


def name_of(path: str) -> str:
    return path[path.rfind("/") + 1 :]


def without_ending(path: str) -> str:
    dot = path.rfind(".")
    return path[:dot] if dot > path.rfind("/") + 1 else path


def external_path(spelling: str) -> str:
    return f"<{spelling}>"


def numbered(name: str, number: int) -> str:
    """The path of a name-only file whose name is taken."""
    return f"{name} ({number})"


def unnumbered(path: str) -> str:
    name, space, number = path.rpartition(" (")
    return name if space and number.endswith(")") and number[:-1].isdigit() else path


def as_written(spelling: str, form: str | None) -> str:
    return f"<{spelling}>" if form == "angle" else f'"{spelling}"'


def normalize_path(path: str) -> str:
    if "\\" in path or "./" in path or "//" in path:
        return posixpath.normpath(path.replace("\\", "/"))
    return path


def without_ascent(spelling: str) -> str:
    return re.sub(r"^(\.\./)+", "", normalize_path(spelling))


def could_mean(spelling: str, path: str, placed: bool = True) -> bool:
    """Whether some search path would take the spelling to the file. One that is not `placed` may lack folders."""
    tail = without_ascent(spelling)
    return f"/{path}".endswith(f"/{tail}") or (not placed and f"/{tail}".endswith(f"/{path}"))


def is_absolute(path: str) -> bool:
    """On any platform, since builds and docs may have been made on another."""
    return re.match(r"[A-Za-z]:[\\/]|[\\/]", path) is not None
