"""Which files name a macro."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from incguard.cpp.lexer import without_comments
from incguard.declared.context import ProjectFiles
from incguard.fixes.survey import Survey
from incguard.fs.paths import relative_path
from incguard.fs.text import source_in_utf_8
from incguard.fs.tree import Tree
from incguard.graph.endings import is_source, may_name_macros
from incguard.graph.names import ends_with_path, name_of

INSTALLED_HEADERS = ("/usr/include", "/usr/local/include")


class MacroUses:
    """`macros` are all that will be asked about, so that the files are searched only once."""

    def __init__(
        self, macros: Collection[str], build_macros: Collection[str], survey: Survey, project: ProjectFiles
    ) -> None:
        self._survey = survey
        self._project = project
        self._tree = project.list_tree()
        self._build_macros = build_macros
        self._key = ("macro uses", *sorted(macros))
        self._search = partial(_words_among, frozenset(macros), min(map(len, macros)))

    def users(self, macro: str) -> set[str]:
        """Among the sources, build files and outside headers that were read. A comment in a source does not count."""
        if macro in self._build_macros:
            return self._users[macro] | {"the build"}
        return self._users[macro]

    def installed_copy(self, path: str, macro: str) -> str | None:
        """A header of the same name on this machine that has the macro too. Finding none proves nothing."""
        for namesake in self._installed.get(name_of(path), ()):
            with suppress(OSError):
                if macro in self._search(self._tree.snapshot.read(namesake))[0]:
                    return namesake
        return None

    def is_other_library(self, spelling: str, macro: str) -> bool:
        """Whether this machine has a header of that spelling, which the macro would not keep out."""
        for namesake in self._installed.get(name_of(spelling), ()):
            with suppress(OSError):
                if macro and "/" in spelling and ends_with_path(namesake, spelling):
                    return macro.encode() not in self._tree.snapshot.read(namesake)
        return False

    @cached_property
    def _users(self) -> Mapping[str, set[str]]:
        survey = self._survey
        paths = [path for path in self._tree.files if may_name_macros(path) or path in survey.facts]
        found = self._project.parse_each(self._key, self._search, paths) | self._search_rest_of_repository()
        for path, facts in survey.facts.items():
            if not survey.is_own(path) and facts.checksum:
                found[path] = self._search(survey.read(path))

        users: dict[str, set[str]] = defaultdict(set)
        for path, words in found.items():
            anywhere, outside_comments = words or ((), ())
            for macro in outside_comments if is_source(path) else anywhere:
                users[macro].add(path)
        return users

    def _search_rest_of_repository(self) -> dict[str, Any]:
        """The project may be one of several there."""
        tree = self._tree
        top = tree.snapshot.repository_top(tree.root)
        if not tree.uses_git or top is None or top == tree.root:
            return {}
        repository = Tree(tree.snapshot, top)
        own_folder = f"{repository.relative(tree.root)}/"
        paths = [path for path in repository.files if not path.startswith(own_folder) and may_name_macros(path)]
        found = self._project._replace(list_tree=lambda: repository).parse_each(self._key, self._search, paths)
        return {relative_path(repository.full_path(path), tree.root): words for path, words in found.items()}

    @cached_property
    def _installed(self) -> Mapping[str, list[str]]:
        """By name."""
        paths: dict[str, list[str]] = defaultdict(list)
        for top in INSTALLED_HEADERS:
            with suppress(OSError):
                for folder, entries in self._tree.snapshot.walk(top):
                    for name in entries.files:
                        paths[name].append(os.path.join(folder, name))
        return paths


def _words_among(names: Collection[str], shortest: int, data: bytes) -> tuple[list[str], list[str]]:
    """Those anywhere, and those outside what would be comments in a source."""

    def among(text: str) -> list[str]:
        words = set(re.findall(rf"[\w$]{{{shortest},}}", text))
        # As in -DNAME and -UNAME.
        words.update([word[1:] for word in words if word.startswith(("D", "U"))])
        return sorted(words.intersection(names))

    text = source_in_utf_8(data)
    anywhere = among(text.decode(errors="replace"))
    # A JSON report of ours quotes the guards, and sets none.
    if not anywhere or b'"fixable":' in text:
        return [], []
    return anywhere, among(without_comments(text))
