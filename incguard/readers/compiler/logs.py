"""Build logs with the output of -H (GCC, Clang) or /showIncludes (MSVC, in any language)."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.names import UNIT_ENDINGS
from incguard.readers.compiler.compilations import Compilation, LoggedFile

# In both, the length of `indent` is the depth. GCC marks a precompiled header with ! or x.
_DOTTED_LINE = re.compile(r"(?P<indent>\.+)[!x]? (?P<path>\S.*)")
# "Note: including file:" is translated, but always has two colons, which may be full-width.
_NOTE_LINE = re.compile(
    r"(?:\d+>\s*)?"
    r"(?P<prefix>[^:\uff1a/\\\d][^:\uff1a/\\]{0,40}[:\uff1a][^:\uff1a/\\]{1,60}[:\uff1a])"
    r"(?P<indent> +)(?P<path>\S.*)"
)
_OTHER_PREFIX = re.compile(r"(?i)error|warning|make")
_HEADER_PATH = re.compile(r"[A-Za-z]:[\\/][^:]*|[^:]*[\\/][^: ]*|[^: ]+\.\w+")
# A diagnostic's further lines are indented. So is the lone file name that MSBuild echoes.
_DIAGNOSTIC = re.compile(r"^\s+\S+\s+\S|\b(warning|error|note|Warnung|Fehler)( \w+)?:|^In file included|^\S+:\d+[:,]")
_MSBUILD_JOB = re.compile(r"^\d+>")
_WORD = re.compile(r'"[^"]*"|\S+')
_CMAKE_OBJECT_FOLDER = re.compile(r"CMakeFiles[\\/].*?\.dir[\\/]")
_LONGEST_LINE = 2 * 4096


class _Section(NamedTuple):
    """A line that names what is compiled, and the headers that are logged until the next such line."""

    units: list[str]
    line: int
    headers: list[LoggedFile]


def looks_like_log(text: str) -> bool:
    lines = _short_lines(text)
    for line in lines:
        dotted = _DOTTED_LINE.match(line)
        if dotted and dotted["indent"] == "." and _names_a_header(dotted):
            return True
    return _note_prefix(lines) is not None


def read_log(text: str, name: str) -> Iterator[Compilation]:
    for section in _sections(text, name):
        if not section.headers:
            continue
        if len(section.units) > 1:
            raise IncguardError(
                f"{name}:{section.line}: this compiles several files, and the log does not say which includes what"
            )
        _refuse_jumps(section.headers, name)
        unit = None
        if section.units:
            unit = LoggedFile(section.units[0], section.line)
        yield Compilation(name, unit, section.headers, has_depths=True)


def _sections(text: str, name: str) -> Iterator[_Section]:
    prefix = _note_prefix(_short_lines(text))
    section = _Section(_units_in_log_name(name), line=1, headers=[])
    for number, line in enumerate(text.split("\n"), 1):
        header = _match_header(line, prefix)
        if header:
            section.headers.append(LoggedFile(header["path"].rstrip(), number, depth=len(header["indent"])))
            continue
        units = _units_in(line)
        if units:
            yield section
            section = _Section(units, line=number, headers=[])
    yield section


def _refuse_jumps(headers: Sequence[LoggedFile], name: str) -> None:
    depth = 0
    for header in headers:
        if header.depth > depth + 1:
            raise IncguardError(
                f"{name}:{header.line}: the nesting jumps, so the log is cut or mixes parallel jobs. Build with -j1."
            )
        depth = header.depth


def _short_lines(text: str) -> list[str]:
    """A longer line holds no path, and would make _HEADER_PATH slow."""
    return [line for line in text.split("\n") if len(line) < _LONGEST_LINE]


def _names_a_header(line: re.Match[str]) -> bool:
    return _HEADER_PATH.fullmatch(line["path"].rstrip()) is not None


def _note_prefix(lines: Sequence[str]) -> str | None:
    """MSVC's "Note: including file:" in this log's language: the commonest text of that shape before a path."""
    counts: Counter[str] = Counter()
    for line in lines:
        note = _NOTE_LINE.match(line)
        if note and _names_a_header(note):
            counts[note["prefix"]] += 1
    for prefix, _ in counts.most_common():
        if not _OTHER_PREFIX.search(prefix):
            return prefix
    return None


def _match_header(line: str, note_prefix: str | None) -> re.Match[str] | None:
    dotted = _DOTTED_LINE.match(line)
    if dotted:
        return dotted
    note = _NOTE_LINE.match(line)
    if note and note["prefix"] == note_prefix:
        return note
    return None


def _units_in_log_name(name: str) -> list[str]:
    """A log of a single command may have nothing but its own name to say what was compiled."""
    stem, _ = os.path.splitext(os.path.basename(name))
    if stem.endswith(UNIT_ENDINGS):
        return [stem]
    return []


def _units_in(line: str) -> list[str]:
    """A log names the unit on a line before its includes: the command, the build tool's message, or cl's echo."""
    if _DIAGNOSTIC.search(line):
        return []
    line = _MSBUILD_JOB.sub("", line)
    words = [word.strip("\"'") for word in _WORD.findall(line)]
    units = [word for word in words if word.endswith(UNIT_ENDINGS) and not word.startswith("-")]
    if not units:
        sources = [_source_of_object(word) for word in words if word.endswith((".o", ".obj"))]
        units = [source for source in sources if source.endswith(UNIT_ENDINGS)]
    return list(dict.fromkeys(units))


def _source_of_object(path: str) -> str:
    """CMake compiles lib/a.cpp to lib/CMakeFiles/target.dir/a.cpp.o."""
    without_ending, _, _ = path.rpartition(".")
    return _CMAKE_OBJECT_FOLDER.sub("", without_ending, count=1)
