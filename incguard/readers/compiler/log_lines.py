"""The lines of a build log that show a header: those of -H (GCC, Clang), and of /showIncludes in any language."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from incguard.graph.endings import is_source
from incguard.readers.compiler.build_paths import has_drive
from incguard.readers.compiler.compilations import Style

_COLOR = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]")
# What CI services put before each line.
_TIMESTAMP = re.compile(r"^\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z\]? ")
_MSBUILD_JOB = re.compile(r" {0,8}(?P<job>\d{1,9}(:\d{1,9})?)>")
# GCC has one dot less for a precompiled header, and ! if it is used or x if it is not.
_DOTTED_LINE = re.compile(r"(?P<dots>\.*)(?P<mark>[!x]?) (?P<path>\S.*)")
# "Note: including file:" is translated. But for Italian it has two colons, which may be full-width.
_NOTE_LINE = re.compile(
    r"(?P<prefix>Nota: file incluso:?|[^:\uff1a/.\d][^:\uff1a/.]{0,40}[:\uff1a][^:\uff1a/.]{1,60}[:\uff1a])"
    r"(?P<indent>[ \xa0]+)(?P<path>\S.*)"
)
_ENGLISH_PREFIX = "Note: including file:"
_OTHER_PREFIX = re.compile(r"(?i)error|warning|make|libtool|: note:")
# The first level has one space or two, by the language.
_WIDEST_FIRST_INDENT = 2


class Line(NamedTuple):
    job: str  # MSBuild's number for the project that wrote it, if the line has one
    text: str


class HeaderLine(NamedTuple):
    path: str
    depth: int
    style: str
    mark: str = ""


def cleaned(line: str) -> Line:
    """Without colors, a timestamp and a job number."""
    line = _TIMESTAMP.sub("", _COLOR.sub("", line)).rstrip(" \t")
    if numbered := _MSBUILD_JOB.match(line):
        return Line(numbered["job"], line[numbered.end() :])
    return Line("", line)


class HeaderLines:
    """Learns the words of /showIncludes from the log itself, since its code page may not be known."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._first_indents: dict[str, int] = {}
        self.has_dots = False
        # Most lines of a log recur for each unit.
        self.match = cache(self._find_header)
        for line in lines:
            if line.text.startswith((". ", "! ")):
                self.has_dots = self.has_dots or _is_plainly_header(line.text[2:])
            elif note := _NOTE_LINE.match(line.text.lstrip(" \t")):
                self._learn(note)

    @property
    def has_notes(self) -> bool:
        return bool(self._first_indents)

    def _find_header(self, text: str) -> HeaderLine | None:
        dotted = _DOTTED_LINE.match(text)
        if dotted and dotted["mark"] and (dotted["dots"] or ".gch" in text or ".pch" in text):
            return HeaderLine(dotted["path"], len(dotted["dots"]) + 1, Style.DOTS, dotted["mark"])
        if dotted and dotted["dots"] and not _is_prose(dotted["path"]):
            return HeaderLine(dotted["path"], len(dotted["dots"]), Style.DOTS)
        note = self.has_notes and _NOTE_LINE.match(text.lstrip(" \t"))
        if note and note["prefix"] in self._first_indents:
            depth = len(note["indent"]) - self._first_indents[note["prefix"]] + 1
            return HeaderLine(note["path"], max(depth, 1), Style.NOTES)
        return None

    def _learn(self, note: re.Match[str]) -> None:
        prefix = note["prefix"]
        if prefix == _ENGLISH_PREFIX:
            self._first_indents[prefix] = 1
        elif _names_source_alone(note["path"]) and not _OTHER_PREFIX.search(prefix):
            narrowest = self._first_indents.get(prefix, _WIDEST_FIRST_INDENT)
            self._first_indents[prefix] = min(narrowest, len(note["indent"]))


def _is_plainly_header(path: str) -> bool:
    if ":" in path[2:]:
        return False
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return is_source(name) or (" " not in name and (folder != "" or "." in name))


def _names_source_alone(path: str) -> bool:
    return ":" not in path[2:] and " -" not in path and (has_drive(path) or is_source(path))


def _is_prose(text: str) -> bool:
    """Such as "... done", or "... 3 more". A header with no folder and no ending is far rarer."""
    return not any(character in text.rstrip(".") for character in "./\\")
