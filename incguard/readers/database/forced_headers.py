"""The headers that commands force on their sources, plainly or precompiled."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from incguard.cpp.directive import QUOTE, Directive, HeaderName
from incguard.cpp.scan import scan
from incguard.graph.conventions import is_system_header
from incguard.graph.names import folder_of, is_absolute
from incguard.readers.build_paths import BuildFiles, joined, normalized
from incguard.readers.database.commands import PRECOMPILED_ENDINGS, Command
from incguard.readers.database.families import Role


class Forced(NamedTuple):
    headers: tuple[str, ...]  # paths in the tree, and other headers as written
    not_followed: tuple[str, ...]  # the words that name a header whose content is not known in full


class ForcedHeaders:
    """A precompiled header is traced to the command that makes it, so `add` all the commands first."""

    def __init__(self, build_files: BuildFiles, generated: GeneratedFiles) -> None:
        self._build_files = build_files
        self._generated = generated
        self._precompiled: dict[str, Included] = {}  # by its path
        self._forced: dict[object, Forced] = {}

    def add(self, command: Command, source: str) -> None:
        values = {option.role: option.value for option in command.header_options}
        if Role.OUTPUT in values:
            output = values[Role.OUTPUT]
            included = self._at(source, command)
        elif Role.HEADER_TO_PRECOMPILE in values and Role.PRECOMPILED_FILE in values:
            output = values[Role.PRECOMPILED_FILE]
            included = self._search(values[Role.HEADER_TO_PRECOMPILE], command)
        else:
            return
        if included:
            self._precompiled[self._path(command, output)] = included

    def of(self, command: Command) -> Forced:
        key = (command.header_options, command.folder, command.search_folders)
        if key not in self._forced:
            self._forced[key] = self._find_forced(command)
        return self._forced[key]

    def _find_forced(self, command: Command) -> Forced:
        headers = []
        not_followed = []
        for role, name, written in command.header_options:
            if role == Role.FORCED_HEADER:
                found = self._search(name, command) or self._in_precompiled_file(command)
                found = found or self._not_found(name, command)
            elif role == Role.FORCED_PRECOMPILED:
                found = self._source_of(self._path(command, name), command) or Included([], is_complete=False)
            else:
                continue
            headers += found.headers
            if not found.is_complete:
                not_followed.append(written)
        return Forced(tuple(dict.fromkeys(headers)), tuple(not_followed))

    def _path(self, command: Command, name: str) -> str:
        return self._build_files.canonical(joined(command.folder, name))

    def _search(self, name: str, command: Command) -> Included | None:
        """In each folder, a compiler takes a precompiled header in place of the one that is named."""
        for folder in (command.folder, *command.search_folders):
            path = joined(folder, name)
            for ending in PRECOMPILED_ENDINGS:
                if found := self._precompiled.get(self._build_files.canonical(path + ending)):
                    return found
            is_named_by_path = is_absolute(name) or folder == command.folder
            if not is_named_by_path and self._generated.is_installed(path, command.folder):
                return Included([self._as_written(name)])
            if found := self._at(path, command):
                return found
        return None

    def _in_precompiled_file(self, command: Command) -> Included | None:
        """With /Yu, MSVC does not look for the header, so it need not be on the search path."""
        for option in command.header_options:
            if option.role == Role.PRECOMPILED_FILE:
                return self._precompiled.get(self._path(command, option.value))
        return None

    def _not_found(self, name: str, command: Command) -> Included:
        """Unless it is the system's, the build may yet write it, with any includes."""
        is_elsewhere = is_absolute(name) and not self._build_files.is_of_build(normalized(name), command.folder)
        is_system = is_system_header(name.lower()) or (is_elsewhere and "cmake_pch." not in name)
        return Included([self._as_written(name)], is_complete=is_system)

    def _source_of(self, precompiled: str, command: Command) -> Included | None:
        return self._precompiled.get(precompiled) or self._at(posixpath.splitext(precompiled)[0], command)

    def _at(self, path: str, command: Command) -> Included | None:
        """A generated header stands for those that it includes. None if there is no such file."""
        if own := self._build_files.file(path):
            return Included([own])
        return self._generated.included_by(path, command.folder, command.search_folders)

    def _as_written(self, name: str) -> str:
        spelling = self._build_files.relative(normalized(name)) or name
        return f'"{spelling}"'


# What the files that a build wrote include, such as a unity build's units and CMake's precompiled headers.


class Included(NamedTuple):
    headers: list[str]  # paths in the tree, and other headers as written
    is_complete: bool = True


class GeneratedFiles:
    def __init__(self, build_files: BuildFiles) -> None:
        self._build_files = build_files
        self._directives = cache(self._read_directives)

    def included_by(self, path: str, build_folder: str, search_folders: Sequence[str] = ()) -> Included | None:
        """Also through other generated files, and whatever their conditions are. None if it cannot be read."""
        if self._directives(path) is None:
            return None
        headers = []
        is_complete = True
        files = [path]
        # The list grows as includes lead to more generated files.
        for file in files:
            for directive in self._directives(file) or ():
                if not directive.names_header:
                    is_complete = False
                    continue
                found = self._find(directive.name, file, search_folders)
                if found is None or self.is_installed(found, build_folder):
                    headers.append(directive.name.as_written())
                elif own := self._build_files.file(found):
                    headers.append(own)
                elif found not in files:
                    files.append(found)
        return Included(headers, is_complete)

    def is_installed(self, path: str, build_folder: str) -> bool:
        """Whether it is a file of neither the project nor its build, as a system header is."""
        return not self._build_files.is_of_build(path, build_folder) and self._build_files.exists(path)

    def _find(self, name: HeaderName, includer: str, folders: Sequence[str]) -> str | None:
        if name.form == QUOTE or is_absolute(name.spelling):
            folders = [folder_of(includer), *folders]
        for folder in folders:
            path = joined(folder, name.spelling)
            if self._build_files.file(path) or self._build_files.exists(path):
                return path
        return None

    def _read_directives(self, path: str) -> Sequence[Directive] | None:
        try:
            return scan(self._build_files.read(path)).directives
        except OSError:
            return None
