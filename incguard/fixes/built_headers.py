"""The proof that a place which has no header today has none after a build either.

A build takes a new header's name from a build file, or from the file that the header is made of.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from incguard.fixes import Unproven
from incguard.fixes.build_files import BuildFiles
from incguard.graph.endings import is_source
from incguard.graph.names import ancestors, ends_with_path, folder_of, name_of, normalize_path, without_ascent
from incguard.graph.standard import SYSTEM_FOLDERS, is_system_header
from incguard.link.lookup import HeaderLookup

# A pattern or a built-in rule takes these, so no build file need name them.
_TEMPLATE_OR_GRAMMAR = r"\.in\.\w+$|\.h\w*\.\w+$|\.(?:[yl](?:y|l|pp|xx)?|idl|proto|fbs|thrift|x)$"
_VARIABLE_FOLDER = r".*[$@%][^/]*/"
_OUTPUT_FOLDER = r"(?i)(?<![a-z])(?:bin|binary|build|gen|generated|obj|out|output)(?:dir)?(?![a-z])"


class Place(NamedTuple):
    """Where a compiler looks for a header."""

    path: str
    search_folder: str


class BuiltHeaders:
    def __init__(self, lookup: HeaderLookup, build_files: BuildFiles) -> None:
        self._lookup = lookup
        self._tree = lookup.tree
        self._build_files = build_files

    def require_none_at(self, places: Sequence[Place]) -> None:
        for path, folder in places:
            if self._lookup.is_generated_path(path):
                raise Unproven(f"{path} is generated, and would be found first")
            if self._lookup.is_yet_to_be_made(folder):
                raise Unproven(f"{folder} is searched first, and is not there. Build first, or take it off the path")
            if origin := self._origin_of(path, folder):
                raise Unproven(f"a build may write {path}, going by {origin}, and that would be found first")
        # All of a build folder is ignored, which says nothing about one name in it.
        among_sources = [path for path, folder in places if folder in self._source_folders]
        if ignored := self._tree.ignored(among_sources):
            raise Unproven(f"git ignores {min(ignored)}, so a build may write it, and it would be found first")

    def _origin_of(self, path: str, search_folder: str) -> str | None:
        """A file that may have the build write a header there."""
        if path.startswith(SYSTEM_FOLDERS):
            return None
        inputs = self._inputs_by_stem.get(_stem_of(path), [])
        # Build files name the system's headers to probe for them.
        mentions = [] if is_system_header(name_of(path)) else self._build_files.mentions_of(name_of(path))
        # Outside git, a build folder's files are listed like any others.
        if search_folder in self._source_folders and not re.search(_OUTPUT_FOLDER, search_folder):
            # A build among the sources writes beside its input, or where it says.
            origins = [each for each in inputs if folder_of(each) == folder_of(path)]
            origins += [file for file, mention in mentions if path in _paths_meant(file, mention)]
        else:
            origins = inputs + [file for file, mention in mentions if self._may_be_output(file, mention, path)]
        return min(origins, default=None)

    def _may_be_output(self, build_file: str, mention: str, path: str) -> bool:
        """False for a header that the project has, as in a target's list."""
        tail = without_ascent(re.sub(_VARIABLE_FOLDER, "", mention))
        if not ends_with_path(path, tail):
            return False
        if variable := re.match(_VARIABLE_FOLDER, mention):
            return not self._lookup.index.roots(tail) or re.search(_OUTPUT_FOLDER, variable[0]) is not None
        return not any(map(self._tree.real, _paths_meant(build_file, mention)))

    @cached_property
    def _source_folders(self) -> set[str]:
        return {above for folder in set(map(folder_of, self._tree.files)) for above in ancestors(folder)}

    @cached_property
    def _inputs_by_stem(self) -> Mapping[str, list[str]]:
        """As parser.y is for parser.h."""
        inputs: dict[str, list[str]] = defaultdict(list)
        for path in self._tree.files:
            name = name_of(path)
            if re.search(_TEMPLATE_OR_GRAMMAR, name) or (not is_source(path) and self._build_files.mentions_of(name)):
                inputs[_stem_of(path)].append(path)
        return inputs


def _paths_meant(build_file: str, mention: str) -> list[str]:
    """A fragment that another build file takes in has its paths from that one's folder."""
    path = re.sub(_VARIABLE_FOLDER, "", mention)
    folders = ancestors(folder_of(build_file)) if "/" in path else [folder_of(build_file)]
    return [normalize_path(folder + path) for folder in folders]


def _stem_of(path: str) -> str:
    return name_of(path).partition(".")[0]
