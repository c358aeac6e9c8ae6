"""Make depfiles and the output of `ninja -t deps`. They prove reach, and nothing more."""

from __future__ import annotations

import re
from collections.abc import Iterator

from incguard.errors import IncguardError
from incguard.graph.names import UNIT_ENDINGS
from incguard.readers.compiler.records import LoggedHeader, Record

NINJA_HEADER = re.compile(r"(?m)^(\S.*): #deps (\d+), deps mtime")
_WORD = re.compile(r'"[^"\n]*"|(?:\\[ #:]|\S)+')


def looks_like_depfile(text: str) -> bool:
    return re.match(r"(\s*#.*\n)*\s*(?:[^\n:#<]|:(?=\S))*\.\w+ ?:[ \t]+(\\\n\s*)?\S", text[:4000]) is not None


def _unescape(word: str) -> str:
    return re.sub(r"\\([ #:])", r"\1", word.strip('"')).replace("$$", "$")


def read_depfile(text: str, name: str) -> Iterator[Record]:
    if text.rstrip().endswith("\\"):
        raise IncguardError(f"{name}: the depfile is cut off: its last line ends in a backslash")
    words: list[tuple[str, int]] = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip()
        if line.lstrip().startswith("#"):
            continue
        words += [(word, number) for word in _WORD.findall(line.removesuffix("\\"))]
        if line.endswith("\\") or not words:
            continue
        colon = next((index for index, (word, _) in enumerate(words) if word.endswith(":")), None)
        if colon is None:
            raise IncguardError(f"{name}:{words[0][1]}: not a depfile rule: it has no 'target:'")
        # The empty rules that -MP adds are not translation units.
        yield from _record(
            name, [LoggedHeader(_unescape(word), None, line) for word, line in words[colon + 1 :] if word != "|"]
        )
        words = []


def read_ninja_deps(text: str, name: str) -> Iterator[Record]:
    steps: list[LoggedHeader] = []
    target, expected = "", 0
    for number, line in enumerate([*text.split("\n"), "end"], 1):
        if line[:1].isspace() and line.strip():
            steps.append(LoggedHeader(line.strip(), None, number))
        elif line.strip():
            if len(steps) < expected:
                raise IncguardError(f"{name}:{number - 1}: the list for {target} is cut off")
            # With MSVC, ninja records the headers only, so the object's name has to stand for the unit.
            if steps and not steps[0].path.endswith(UNIT_ENDINGS):
                steps.insert(0, LoggedHeader(re.sub(r"^.*?\.dir[\\/]|\.(o|obj)$", "", target), None, steps[0].line - 1))
            yield from _record(name, steps)
            header = NINJA_HEADER.match(line)
            steps, target, expected = [], header[1] if header else "", int(header[2][:9]) if header else 0


def _record(name: str, steps: list[LoggedHeader]) -> Iterator[Record]:
    if steps:
        unit = next((step for step in steps if step.path.endswith(UNIT_ENDINGS)), steps[0])
        yield Record(name, unit, [step for step in steps if step is not unit], nested=False)
