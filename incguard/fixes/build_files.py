"""The headers that build files name, and those that they hand to the compiler where no include shows it.

This is a search of their text, in any build system's language. A false hit only keeps a fix from being made.
"""

from __future__ import annotations

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cached_property

from incguard.declared.project_files import ProjectFiles
from incguard.fs.text import decode_source, source_in_utf_8
from incguard.graph.endings import is_source, is_unit, may_name_macros, may_run_in_build
from incguard.graph.names import name_of

# The ways to hand one over.
FORCED = "forced"  # or made a macro's value
PRECOMPILED = "precompiled"  # on its own. CMake includes it from a file that it writes, so there it is forced.
COPIED = "copied"

# The group is what follows: a list in brackets, or two lines.
_FORCING = r"(?:\W-include|-imacros|[-/](?:FI|Yu|Yc)|(?i:forced_?include|precompiled?_?headers?))(\s*\([^)]*|.*\n?.*)"
_DEFINING = r"""[A-Z0-9_]{3}=\\*["'<]\S*"""
_PRECOMPILING = r"-x ?c(?:\+\+)?-header|\.gch|_pch *:|pchheader|PRECOMPILED_HEADER|PCH\w*\s*[:?]?="
_SETTING_TO_ONE_FILE = r"^\w+\s*[:?]?=\s*\S+\s*$"
_COPYING = r"COPYONLY|\(\s*COPY\b|copy_if_different|\b(?:cp|cat)\s"
_JOINING = rb"(?i)(?:UNITY_BUILD(?::BOOL)?|\bunity|EnableUnitySupport)\W+(?:on|true|yes|1)\b"
_INSTALLING = r"(?i)prefix|destdir|install"
_FILE_NAME = r"[\w*+-]+(?:\.[\w+-]+)+"
_PATH = r"(?:\$[({][\w.]+[)}]|[\w$@%./+-])+"  # with the variables in it


class BuildFiles:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def file_that_has(self, path: str, way: str) -> str | None:
        """A build file that may hand the header over in this way. It goes by the header's name alone."""
        name = name_of(path).lower()
        by_name = self._places.get(way, {})
        if name in by_name:
            return by_name[name]
        globs = self._copied_globs if way == COPIED else ()
        return next((by_name[glob] for glob in globs if fnmatchcase(name, glob)), None)

    def mentions_of(self, name: str) -> list[tuple[str, str]]:
        """Each build file that has a file's name, with the path that it gives."""
        return self._mentions.get(name, [])

    @cached_property
    def unity_build(self) -> str | None:
        """A build file that has several sources compiled as one unit."""
        found = self._project.parse_each(("unity build",), _asks_for_unity, self._paths)
        return next((path for path in self._paths if found[path]), None)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(path for path in self._project.list_tree().files if may_name_macros(path) and not is_source(path))

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[str, str]]]:
        paths = list(filter(may_run_in_build, self._paths))
        found = self._project.parse_each(("paths in build files",), _paths_in, paths)
        mentions: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for path in paths:
            for mention in found[path]:
                mentions[name_of(mention)].append((path, mention))
        return mentions

    @cached_property
    def _places(self) -> dict[str, dict[str, str]]:
        """By way and name, the first build file."""
        found = self._project.parse_each(("headers in build files",), _headers_in, self._paths)
        places: dict[str, dict[str, str]] = {}
        for path in self._paths:
            for way, name in found[path]:
                places.setdefault(way, {}).setdefault(name, path)
        return places

    @cached_property
    def _copied_globs(self) -> list[str]:
        return [name for name in self._places.get(COPIED, ()) if "*" in name]


def _asks_for_unity(data: bytes) -> bool:
    return re.search(_JOINING, source_in_utf_8(data)) is not None


def _paths_in(data: bytes) -> list[str]:
    """Comments, includes and what an object file depends on are left out, since they write no file."""
    text = decode_source(data)
    text = re.sub(r"#(?: |include).*|\.o *:.*", "", text).replace("\\", "/")
    return sorted({path for path in re.findall(_PATH, text) if "." in name_of(path)})


def _headers_in(data: bytes) -> list[tuple[str, str]]:
    """Each way with a file name, in lower case."""
    text = decode_source(data)
    passages = [(FORCED, each) for pattern in (_FORCING, _DEFINING) for each in re.findall(pattern, text)]
    if re.search(_PRECOMPILING, text):
        # Make has the name in a variable as often as in the rule.
        passages += [(PRECOMPILED, line) for line in _lines_with(f"{_PRECOMPILING}|{_SETTING_TO_ONE_FILE}", text)]
    if re.search(_COPYING, text):
        passages += [(COPIED, line) for line in _lines_with(_COPYING, text) if not re.search(_INSTALLING, line)]
    names = {(way, name.lower()) for way, passage in passages for name in re.findall(_FILE_NAME, passage)}
    # A unit's name stands near flags because it is compiled with them.
    return sorted((way, name.removesuffix(".gch")) for way, name in names if not is_unit(name))


def _lines_with(pattern: str, text: str) -> list[str]:
    return [line for line in text.split("\n") if re.search(pattern, line)]
