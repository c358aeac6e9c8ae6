"""The headers that commands force on their sources, plainly or precompiled."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from incguard.cpp.scan import scan
from incguard.graph.names import folder_of
from incguard.graph.standard import is_system_header
from incguard.readers.compiler.build_paths import BuildFiles, joined, normalized
from incguard.readers.compiler.commands import PRECOMPILED_ENDINGS, Command
from incguard.readers.compiler.flag_syntax import Role


class Forced(NamedTuple):
    headers: tuple[str, ...]  # paths in the tree, and other headers as written
    not_found: tuple[str, ...]  # the words that name a header whose source cannot be found


class ForcedHeaders:
    """A precompiled header is traced to the command that makes it, so `add` all the commands first."""

    def __init__(self, build_files: BuildFiles) -> None:
        self._build_files = build_files
        self._precompiled: dict[str, list[str]] = {}  # the headers in each, by its path
        self._headers_at: dict[str, list[str] | None] = {}

    def add(self, command: Command, source: str) -> None:
        values = {option.role: option.value for option in command.header_options}
        if Role.OUTPUT in values:
            output = values[Role.OUTPUT]
            headers = self._at(source)
        elif Role.HEADER_TO_PRECOMPILE in values and Role.PRECOMPILED_FILE in values:
            output = values[Role.PRECOMPILED_FILE]
            headers = self._search(values[Role.HEADER_TO_PRECOMPILE], command)
        else:
            return
        if headers:
            self._precompiled[self._path(command, output)] = headers

    def of(self, command: Command) -> Forced:
        headers = []
        not_found = []
        for role, name, written in command.header_options:
            if role == Role.FORCED_HEADER:
                found = self._search(name, command)
                if found is None:
                    found = self._in_precompiled_file(command)
                headers += found or [self._as_written(name)]
            elif role == Role.FORCED_PRECOMPILED:
                found = self._source_of(self._path(command, name))
                headers += found or []
            else:
                continue
            if found is None and not is_system_header(name):
                not_found.append(written)
        return Forced(tuple(dict.fromkeys(headers)), tuple(not_found))

    def _path(self, command: Command, name: str) -> str:
        return self._build_files.canonical(joined(command.folder, name))

    def _search(self, name: str, command: Command) -> list[str] | None:
        """In each folder, a compiler takes a precompiled header in place of the one that is named."""
        for folder in command.forced_folders:
            path = joined(folder, name)
            found = self._at(path)
            if found is not None:
                return found
            for ending in PRECOMPILED_ENDINGS:
                if found := self._precompiled.get(self._build_files.canonical(path + ending)):
                    return found
        return None

    def _in_precompiled_file(self, command: Command) -> list[str] | None:
        """With /Yu, MSVC does not look for the header, so it need not be on the search path."""
        for option in command.header_options:
            if option.role == Role.PRECOMPILED_FILE:
                return self._precompiled.get(self._path(command, option.value))
        return None

    def _source_of(self, precompiled: str) -> list[str] | None:
        return self._precompiled.get(precompiled) or self._at(posixpath.splitext(precompiled)[0])

    def _at(self, path: str) -> list[str] | None:
        """A generated header stands for those that it includes. None if there is no such file."""
        if path not in self._headers_at:
            own = self._build_files.file(path)
            self._headers_at[path] = [own] if own else includes_of_generated(path, self._build_files)
        return self._headers_at[path]

    def _as_written(self, name: str) -> str:
        spelling = self._build_files.relative(normalized(name)) or name
        return f'"{spelling}"'


def includes_of_generated(generated: str, build_files: BuildFiles) -> list[str] | None:
    """What a file of the build's includes: paths in the tree, and other headers as written. None if unreadable."""
    try:
        directives = scan(build_files.read(generated)).directives
    except OSError:
        return None
    included = []
    for directive in directives:
        if directive.names_header:
            path = joined(folder_of(generated), directive.spelling)
            included.append(build_files.file(path) or directive.name.as_written())
    return included
