"""The proofs that a macro is nothing but a header's guard, and that a new name is free to be one.

All the files that were read are searched for the name. The headers that were not read can only be judged by theirs.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from incguard.cpp.guards import is_reserved
from incguard.cpp.lexer import without_comments
from incguard.cpp.outline import WORD
from incguard.declared.project_files import ProjectFiles
from incguard.fixes import Unproven
from incguard.fixes.build_files import COPIED
from incguard.fixes.survey import Survey
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Tree
from incguard.fs.text import source_in_utf_8
from incguard.graph.conventions import STANDARD_HEADERS, SYSTEM_HEADERS, is_system_header
from incguard.graph.endings import is_source, is_unit, may_name_macros
from incguard.graph.names import ends_with_path, name_of

# What guards add to a header's name.
_AFFIXES = frozenset(["H", "HH", "HPP", "HXX", "INC", "INCLUDE", "INCLUDED", "HEADER", "GUARD"])
_GUARD_LIKE = r"(?i)_(H|HH|HPP|HXX|INL|INCLUDED|GUARD)(_|$)|^_*INCLUDED?_|_INCLUDE_*$"
# The names that the standards, compilers and autoconf give to settings, and C libraries to the marks of their types.
_SETTING = r"^NDEBUG$|_SOURCE$|^HAVE_|^_[A-Z]+$|^_\w+_(?:T|DEFINED)_*$"
_KERNEL_FOLDERS = ("linux/", "asm/")


class GuardMacros:
    """`absent` are the parts of the project that are not checked out."""

    def __init__(self, survey: Survey, uses: MacroUses, absent: Sequence[str]) -> None:
        self._survey = survey
        self._uses = uses
        self._absent = absent

    def require_only_a_guard(self, path: str, macro: str) -> None:
        """For a macro that an edit takes away."""
        self._require_unused(path, macro)
        if not self._looks_like_guard(path, macro):
            raise Unproven(f"{macro} may be a setting for other headers, and not only a guard")
        if spelling := self._unread_header_named(macro):
            raise Unproven(f"{macro} may be the guard of <{spelling}> too, which was not read")
        if self._absent:
            raise Unproven(f"{self._absent[0]} may name {macro}. Check it out, or exclude it")
        if path in self._read_with_libraries and (copy := self._uses.installed_copy(path, macro)):
            raise Unproven(f"{copy} has {macro} too, and a library may include it")
        # A library that includes its user's settings often tests their guard.
        if self._above_libraries and not self._survey.guard(path).has_code and not self._survey.includers[path]:
            raise Unproven(f"none of your files includes it, so a library may, and may test {macro}")

    def require_slip(self, path: str, tested: str) -> None:
        """That an #ifndef was meant to guard. `#ifndef NO_LOG` with `#define LOG` is a switch."""
        is_named_as_guard = re.search(_GUARD_LIKE, tested) or _core(tested) in _cores_of(path)
        if not is_named_as_guard or re.search(_SETTING, tested):
            raise Unproven(f"{tested} may be a switch, and not a mistyped guard")

    def require_no_copy(self, path: str) -> None:
        """A macro keeps out a copy of the header, as a build may make. A pragma does not."""
        if sign := self._copies.get(path):
            raise Unproven(f"{sign}, and only the macro keeps a copy out")

    def require_free(self, path: str, macro: str) -> None:
        """For a macro that an edit brings in."""
        if not macro.isidentifier():
            raise Unproven(f"{macro} cannot be a macro's name")
        self._require_unused(path, macro)
        if spelling := self._unread_header_named(macro):
            raise Unproven(f"{macro} may be the guard of <{spelling}>, which was not read")
        # A generator names its guard after what it is told to define, as CMake does for an export macro.
        if build_files := [each for each in self._uses.users(macro.removesuffix("_H")) if not is_source(each)]:
            raise Unproven(f"{macro} may be the guard of a header that {min(build_files)} generates")
        # An unread header includes others, whose names are not known. The system's have folders in their guards.
        is_library_like = _core(macro) == _core(name_of(path)) and path in self._read_with_libraries
        is_system_like = is_reserved(macro) and _core(macro) in _cores_of(path) and path in self._read_with_unread
        is_bare_word = "_" not in macro
        if is_library_like or is_system_like or is_bare_word or re.search(_SETTING, macro):
            raise Unproven(f"{macro} may be a macro of a header that was not read. Give `name` your project's prefix")

    def _require_unused(self, path: str, macro: str) -> None:
        if others := self._uses.users(macro) - {path}:
            raise Unproven(f"{min(others)} names {macro}")
        if path not in self._uses.users(macro):
            return
        outline = self._survey.outline(path)
        guard = self._survey.guard(path)
        texts = [each.text for each in outline.statements if each.line != guard.define_line]
        texts += [each.expression for each in outline.tests_but(guard.if_line)]
        if any(macro in text and macro in re.findall(WORD, text) for text in texts):
            raise Unproven(f"the header uses {macro} itself")

    def _looks_like_guard(self, path: str, macro: str) -> bool:
        """`#ifndef NOMINMAX` around `#include <windows.h>` has a guard's shape, so it takes two more signs."""
        if re.search(_SETTING, macro):
            return False
        has_code = self._survey.guard(path).has_code
        has_more_lines = len(self._survey.outline(path).statements) > 1
        is_seen_by_no_library = has_more_lines and not is_reserved(macro) and path not in self._above_libraries
        if re.search(_GUARD_LIKE, macro):
            return has_code or is_seen_by_no_library or _core(name_of(path)) in _core(macro)
        return has_code and (is_seen_by_no_library or _is_named_after(path, macro))

    def _unread_header_named(self, macro: str) -> str | None:
        spellings = self._unread_by_core.get(_core(macro), [])
        if not macro.startswith("_"):
            return next((each for each in spellings if each not in STANDARD_HEADERS), None)
        # The system's headers include each other, so any of them may be read.
        spellings = [*spellings, *self._system_by_core.get(_core(macro), [])]
        # _LIST_ may be the guard of <list>, but _LIST_H is not.
        return next((each for each in spellings if "." in each or not macro.rstrip("_").endswith("_H")), None)

    @cached_property
    def _unread_by_core(self) -> Mapping[str, list[str]]:
        return _by_core(self._survey.unread_headers, _cores_of)

    @cached_property
    def _system_by_core(self) -> Mapping[str, list[str]]:
        """Empty for a project that includes none."""
        if not any(map(is_system_header, self._survey.unread_headers)):
            return {}
        return _by_core(SYSTEM_HEADERS, lambda spelling: [_core(spelling)])

    @cached_property
    def _copies(self) -> Mapping[str, str]:
        """For each header that the build may copy, the sign of that. It copies what such a header includes too."""
        survey = self._survey
        unread: dict[str, list[str]] = defaultdict(list)
        for spelling in sorted(survey.unread_headers):
            if not spelling.startswith(_KERNEL_FOLDERS) and not is_system_header(spelling):
                unread[name_of(spelling)].append(spelling)
        signs = {}
        for path in sorted(filter(survey.is_own, survey.facts)):
            if sign := self._include_of_copy(path, unread.get(name_of(path), [])):
                signs[path] = sign
            elif not is_unit(path) and (build_file := survey.build_files.file_that_has(path, COPIED)):
                signs[path] = f"{build_file} may copy {path}"
        pending = list(signs)
        while pending:
            path = pending.pop()
            for target in sorted(survey.targets[path]):
                if target not in signs:
                    signs[target] = signs[path]
                    pending.append(target)
        return signs

    def _include_of_copy(self, path: str, spellings: list[str]) -> str | None:
        """`spellings` have the header's name, and may mean one that was not read."""
        for spelling in spellings:
            includers = self._survey.unread_headers[spelling]
            # A header does not include its own copy, but may well wrap a library's namesake.
            if path in includers or self._uses.is_other_library(spelling, self._survey.guard(path).macro):
                continue
            for includer in sorted(includers):
                if self._survey.finds_no_file(includer, spelling):
                    return f"{spelling}, which {includer} includes, was not found and may be a copy of {path}"
        return None

    @cached_property
    def _above_libraries(self) -> set[str]:
        """The files that pull in an unread header. A standard one can test only reserved names, and NDEBUG."""
        unread = self._survey.unread_headers
        return self._survey.with_includers(
            path for spelling, includers in unread.items() if spelling not in STANDARD_HEADERS for path in includers
        )

    @cached_property
    def _read_with_libraries(self) -> set[str]:
        """The files that share a unit with such a header."""
        return self._survey.with_included(self._above_libraries)

    @cached_property
    def _read_with_unread(self) -> set[str]:
        includers = [path for of_spelling in self._survey.unread_headers.values() for path in of_spelling]
        return self._survey.read_with(includers)


def _is_named_after(path: str, macro: str) -> bool:
    """As __Game__Player__, ACME_HEADER_PLAYER and Player_DEFINED are after player.h. USE_PLAYER may be a setting."""
    if macro.endswith("__") or "_HEADER_" in macro:
        return _core(macro).endswith(_core(name_of(path)))
    return _core(macro.removesuffix("_DEFINED")) in _cores_of(path)


def _by_core(spellings: Iterable[str], cores_of: Callable[[str], Iterable[str]]) -> dict[str, list[str]]:
    by_core: dict[str, list[str]] = defaultdict(list)
    for spelling in sorted(spellings):
        for core in cores_of(spelling):
            by_core[core].append(spelling)
    return by_core


def _core(name: str) -> str:
    """What a header and its guard have in common: NETTCP, for net/tcp.h and for _NET_TCP_H_."""
    return "".join(word for word in re.findall("[A-Z0-9]+", name.upper()) if word not in _AFFIXES)


def _cores_of(path: str) -> set[str]:
    """With any number of its folders."""
    steps = path.split("/")
    return {_core("/".join(steps[start:])) for start in range(len(steps))}


# Which files name a macro.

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
                        paths[name].append(os.path.join(folder, name).replace(os.sep, "/"))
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
