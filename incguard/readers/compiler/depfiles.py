"""Make depfiles and the output of `ninja -t deps`. They prove reach, and nothing more."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.names import UNIT_ENDINGS
from incguard.readers.compiler.compilations import Compilation, LoggedFile

_NINJA_HEADING = re.compile(r"(?m)^(?P<target>\S.*): #deps (?P<count>\d{1,9})\d*, deps mtime")
# What a build tool puts around a source's path to name its object.
_AROUND_THE_SOURCE = re.compile(r"^.*?\.dir[\\/]|\.(o|obj)$")
_FIRST_RULE = re.compile(
    r"""
    (\s*\#.*\n)*                   # comments
    \s*(?:[^\n:\#<]|:(?=\S))*\.\w+  # a target, perhaps after a drive
    [ ]?:[ \t]+(\\\n\s*)?\S        # a prerequisite, perhaps on the next line
    """,
    re.VERBOSE,
)
_WORD = re.compile(r'"[^"\n]*"|(?:\\[ #:]|\S)+')
_ESCAPE = re.compile(r"\\([ #:])")
_ORDER_ONLY_MARK = "|"


class _Word(NamedTuple):
    text: str
    line: int


class _NinjaList(NamedTuple):
    heading: str
    files: list[LoggedFile]
    last_line: int


def looks_like_depfile(text: str) -> bool:
    return _FIRST_RULE.match(text[:4000]) is not None


def looks_like_ninja_deps(text: str) -> bool:
    return _NINJA_HEADING.search(text[:4000]) is not None


def read_depfile(text: str, name: str) -> Iterator[Compilation]:
    if text.rstrip().endswith("\\"):
        raise IncguardError(f"{name}: the depfile is cut off: its last line ends in a backslash")
    for rule in _rules(text):
        files = _prerequisites(rule, name)
        # The empty rules that -MP adds are not translation units.
        if files:
            yield _compilation(name, files)


def _rules(text: str) -> Iterator[list[_Word]]:
    words = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if line.startswith("#"):
            continue
        for word in _WORD.findall(line.removesuffix("\\")):
            words.append(_Word(word, number))
        if words and not line.endswith("\\"):
            yield words
            words = []


def _prerequisites(rule: Sequence[_Word], name: str) -> list[LoggedFile]:
    for position, word in enumerate(rule):
        if word.text.endswith(":"):
            rest = rule[position + 1 :]
            return [LoggedFile(_unescape(text), line) for text, line in rest if text != _ORDER_ONLY_MARK]
    raise IncguardError(f"{name}:{rule[0].line}: not a depfile rule: it has no 'target:'")


def _unescape(word: str) -> str:
    path = word.strip('"')
    if "\\" in path:
        path = _ESCAPE.sub(r"\1", path)
    return path.replace("$$", "$")


def read_ninja_deps(text: str, name: str) -> Iterator[Compilation]:
    for heading_line, files, last_line in _ninja_lists(text):
        target = ""
        heading = _NINJA_HEADING.match(heading_line)
        if heading:
            target = heading["target"]
            if len(files) < int(heading["count"]):
                raise IncguardError(f"{name}:{last_line}: the list for {target} is cut off")
        if not files:
            continue
        # With MSVC, ninja records the headers only, so the object's name has to stand for the unit.
        if not files[0].path.endswith(UNIT_ENDINGS):
            unit = LoggedFile(_AROUND_THE_SOURCE.sub("", target), files[0].line - 1)
            files.insert(0, unit)
        yield _compilation(name, files)


def _ninja_lists(text: str) -> Iterator[_NinjaList]:
    """Each line that is not indented, with the indented ones below it."""
    lines = text.split("\n")
    heading = ""
    files = []
    for number, line in enumerate(lines, 1):
        path = line.strip()
        if not path:
            continue
        if line[0].isspace():
            files.append(LoggedFile(path, number))
            continue
        yield _NinjaList(heading, files, number - 1)
        heading = line
        files = []
    yield _NinjaList(heading, files, len(lines))


def _compilation(name: str, files: Sequence[LoggedFile]) -> Compilation:
    unit = _unit_among(files)
    headers = [file for file in files if file is not unit]
    return Compilation(name, unit, headers, has_depths=False)


def _unit_among(files: Sequence[LoggedFile]) -> LoggedFile:
    for file in files:
        if file.path.endswith(UNIT_ENDINGS):
            return file
    return files[0]
