"""The proof that a place which has no header today has none after a build either.

A build takes a new header's name from the file that it is made of, or from a build file. So every such file counts,
whatever its language, and so does every mention of the name that is not of a file which the project has.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from incguard.fixes import Unproven
from incguard.fixes.build_files import BuildFiles
from incguard.graph.endings import is_prose_or_binary, is_source
from incguard.graph.names import ancestors, ends_with_path, folder_of, name_of, normalize_path, without_ascent
from incguard.graph.standard import SYSTEM_FOLDERS, is_system_header
from incguard.link.lookup import HeaderLookup

_VARIABLE_FOLDER = r".*[$@%][^/]*/"
_OUTPUT_FOLDER = r"(?i)bin|build|gen|obj|out"


class BuiltHeaders:
    def __init__(self, lookup: HeaderLookup, build_files: BuildFiles) -> None:
        self._lookup = lookup
        self._tree = lookup.tree
        self._build_files = build_files

    def require_none_at(self, places: Sequence[str]) -> None:
        places = [place for place in places if not place.startswith(SYSTEM_FOLDERS)]
        for place in places:
            if self._lookup.is_generated_path(place):
                raise Unproven(f"{place} is generated, and would be found first")
            if origin := self._input_for(place) or self._build_file_for(place):
                raise Unproven(f"a build may write {place}, going by {origin}, and that would be found first")
        # All of a build folder is ignored, which says nothing about one name in it.
        among_sources = [place for place in places if folder_of(place) in self._source_folders]
        if ignored := self._tree.ignored(among_sources):
            raise Unproven(f"git ignores {min(ignored)}, so a build may write it, and it would be found first")

    def _input_for(self, place: str) -> str | None:
        """As parser.y is for parser.h. Among the sources, what is made of a file lies beside it."""
        inputs = self._inputs_by_stem.get(_stem_of(place), [])
        if folder_of(place) in self._source_folders:
            inputs = [path for path in inputs if folder_of(path) == folder_of(place)]
        return min(inputs, default=None)

    def _build_file_for(self, place: str) -> str | None:
        # Build files name the system's headers to probe for them.
        if is_system_header(name_of(place)):
            return None
        for build_file, mention in self._build_files.mentions_of(name_of(place)):
            tail = without_ascent(normalize_path(re.sub(_VARIABLE_FOLDER, "", mention)))
            if ends_with_path(place, tail) and not self._is_of_project_file(build_file, mention, tail):
                return build_file
        return None

    def _is_of_project_file(self, build_file: str, mention: str, tail: str) -> bool:
        """As in a target's list of headers."""
        if variable := re.match(_VARIABLE_FOLDER, mention):
            return bool(self._lookup.namesakes.roots(tail)) and not re.search(_OUTPUT_FOLDER, variable[0])
        # A fragment that another build file takes in has its paths from that one's folder.
        folders = ancestors(folder_of(build_file)) if "/" in mention else [folder_of(build_file)]
        return any(self._tree.real(normalize_path(folder + mention)) for folder in folders)

    @cached_property
    def _source_folders(self) -> set[str]:
        return set(self._lookup.files_by_folder)

    @cached_property
    def _inputs_by_stem(self) -> Mapping[str, list[str]]:
        inputs: dict[str, list[str]] = defaultdict(list)
        for path in self._tree.files:
            is_plain_source = is_source(path) and ".in." not in name_of(path)
            if not is_plain_source and not is_prose_or_binary(path):
                inputs[_stem_of(path)].append(path)
        return inputs


def _stem_of(path: str) -> str:
    return name_of(path).partition(".")[0]
