"""The output of `ninja -t deps`. It proves reach, and nothing more."""

from __future__ import annotations

import re
from collections.abc import Iterator

from incguard.errors import IncguardError
from incguard.graph.endings import is_source
from incguard.readers.build_logs.compilations import (
    Compilation,
    LoggedFile,
    could_be_made_from,
    is_object,
    refuse_long_path,
)
from incguard.readers.build_logs.depfiles import FileList, compilation_of, listed_source

_HEADING = re.compile(r"(?m)^(?P<target>\S.*): #deps (?P<count>\d{1,9})\d*, deps mtime")


def looks_like_ninja_deps(text: str) -> bool:
    return _HEADING.search(text[:4000]) is not None


def read_ninja_deps(text: str, name: str) -> Iterator[Compilation]:
    for files in _file_lists(text, name):
        if is_object(files.target) or any(is_source(file.path) for file in files.files):
            yield compilation_of(files, _source_among(files), name)


def _source_among(files: FileList) -> LoggedFile | None:
    """With MSVC, Ninja records only what was included, in the order of the paths. That may be another source."""
    if not files.files:
        return None
    source = listed_source(files)
    if source is None or not files.target.endswith(".obj"):
        return source
    if could_be_made_from(files.target, source.path):
        return source
    return None


def _file_lists(text: str, name: str) -> Iterator[FileList]:
    """Each heading, with the lines that follow it up to an empty one."""
    files = FileList("", [], 0)
    missing = 0
    for number, line in enumerate(text.split("\n"), 1):
        path = line.strip()
        heading = _HEADING.match(path)
        if heading:
            _refuse_if_cut(files, missing, name)
            if files.target:
                yield files
            files = FileList(heading["target"], [], number)
            missing = int(heading["count"])
        elif path and line[0].isspace():
            if not files.target:
                raise IncguardError(f"{name}:{number}: the list is cut off: this path follows no target")
            refuse_long_path(path, name, number)
            files.files.append(LoggedFile(path, number))
            missing -= 1
    _refuse_if_cut(files, missing, name)
    if files.target:
        yield files


def _refuse_if_cut(files: FileList, missing: int, name: str) -> None:
    line = files.line + len(files.files)
    if missing > 0:
        raise IncguardError(f"{name}:{line}: the list for {files.target} is cut off")
    if missing < 0:
        raise IncguardError(f"{name}:{line}: the list for {files.target} has more paths than its heading says")
