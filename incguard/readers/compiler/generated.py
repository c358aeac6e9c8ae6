"""What the files that a build wrote include, such as a unity build's units and CMake's precompiled headers."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from incguard.cpp.directive import QUOTE, Directive, HeaderName
from incguard.cpp.scan import scan
from incguard.graph.names import folder_of, is_absolute
from incguard.readers.compiler.build_paths import BuildFiles, joined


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
