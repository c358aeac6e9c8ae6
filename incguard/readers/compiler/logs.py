"""Build logs with the output of -H (GCC, Clang) or /showIncludes (MSVC, in any language)."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator

from incguard.errors import IncguardError
from incguard.graph.names import UNIT_ENDINGS
from incguard.readers.compiler.records import LoggedHeader, Record

_DOTS = re.compile(r"(\.+)[!x]? (\S.*)")
# "Note: including file:" is translated, but always has two colons. Further spaces give the depth.
_NOTE = re.compile(r"(?:\d+>\s*)?([^:\uff1a/\\\d][^:\uff1a/\\]{0,40}[:\uff1a][^:\uff1a/\\]{1,60}[:\uff1a])( +)(\S.*)")
_HEADER_PATH = re.compile(r"[A-Za-z]:[\\/][^:]*|[^:]*[\\/][^: ]*|[^: ]+\.\w+")
# A diagnostic's further lines are indented. So is the lone file name that MSBuild echoes.
_DIAGNOSTIC = re.compile(r"^\s+\S+\s+\S|\b(warning|error|note|Warnung|Fehler)( \w+)?:|^In file included|^\S+:\d+[:,]")
_LONGEST_LINE = 2 * 4096


def _short_lines(text: str) -> list[str]:
    """A longer line holds no path, and would make _HEADER_PATH slow."""
    return [line for line in text.split("\n") if len(line) < _LONGEST_LINE]


def _note_prefix(lines: list[str]) -> str | None:
    prefixes = Counter(
        match[1] for match in map(_NOTE.match, lines) if match and _HEADER_PATH.fullmatch(match[3].rstrip())
    )
    return next(
        (prefix for prefix, _ in prefixes.most_common() if not re.search(r"(?i)error|warning|make", prefix)), None
    )


def looks_like_log(text: str) -> bool:
    lines = _short_lines(text)
    dotted = (match for match in map(_DOTS.match, lines) if match and len(match[1]) == 1)
    return any(_HEADER_PATH.fullmatch(match[2].rstrip()) for match in dotted) or _note_prefix(lines) is not None


def _units_in(line: str) -> list[str]:
    """A log names the unit on a line before its includes: the command, the build tool's message, or cl's echo."""
    if _DIAGNOSTIC.search(line):
        return []
    words: list[str] = [word.strip("\"'") for word in re.findall(r'"[^"]*"|\S+', re.sub(r"^\d+>", "", line))]
    sources = [word for word in words if word.endswith(UNIT_ENDINGS) and word[0] != "-"]
    objects = (word for word in words if word.endswith((".o", ".obj")))
    made = (re.sub(r"^(.*?)CMakeFiles[\\/].*?\.dir[\\/]|\.(o|obj)$", r"\1", word) for word in objects)
    return list(dict.fromkeys(sources or (word for word in made if word.endswith(UNIT_ENDINGS))))


def read_log(text: str, name: str) -> Iterator[Record]:
    lines = text.split("\n")
    prefix = _note_prefix(_short_lines(text))
    # A log of a single command may have nothing but its own name to say what was compiled.
    stem = os.path.splitext(os.path.basename(name))[0]
    unit = LoggedHeader(stem, 0, 1) if stem.endswith(UNIT_ENDINGS) else None
    record: Record | None = None
    rivals: list[str] = []
    for number, line in enumerate(lines, 1):
        if dots := _DOTS.match(line):
            step = LoggedHeader(dots[2].rstrip(), len(dots[1]), number)
        elif (note := _NOTE.match(line)) and note[1] == prefix:
            step = LoggedHeader(note[3].rstrip(), len(note[2]), number)
        else:
            if named := _units_in(line):
                yield from [record] if record else []
                unit, record, rivals = LoggedHeader(named[0], 0, number), None, named[1:]
            continue
        if unit and rivals:
            raise IncguardError(
                f"{name}:{unit.line}: this compiles several files, and the log does not say which includes what"
            )
        record = record or Record(name, unit, [], nested=True)
        if (step.depth or 0) > (record.steps[-1].depth or 0 if record.steps else 0) + 1:
            raise IncguardError(
                f"{name}:{number}: the nesting jumps, so the log is cut or mixes parallel jobs. Build with -j1."
            )
        record.steps.append(step)
    yield from [record] if record else []
