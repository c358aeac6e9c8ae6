"""A command without the names that differ from one source to the next, so that a target's commands are parsed once."""

from __future__ import annotations

import re

from incguard.graph.names import name_of
from incguard.readers.compiler.build_paths import joined
from incguard.readers.compiler.entries import Entry

# They are of Unicode's noncharacters, which no path holds.
SOURCE_MARK = "\ufdd0"
OUTPUT_MARK = "\ufdd1"
# Only plain characters are replaced, so the shape splits into words just as the command does.
_OUTPUT_NAME = r"(?![-@])[\w./+:-]+(?:\\[\w./+:-]+)*(?<!\.[gp]ch)(?![^ \0])"
# A pattern that starts with one fixed character is found several times sooner.
_OUTPUTS = (
    re.compile(r"(-(?:o[ \0]|M[FTQ][ \0]|Wp,-MM?D,|Fo|frandom-seed=|-output_file=|-depend=))" + _OUTPUT_NAME),
    re.compile(r"(/Fo)" + _OUTPUT_NAME),
)


def shape_of(entry: Entry) -> str:
    """Whoever parses it must see that each mark ends up where it cannot matter."""
    shape = _with_source_marked(entry)
    for output in _OUTPUTS:
        shape = output.sub(_mark_output, shape)
    return shape


def _mark_output(output: re.Match[str]) -> str:
    return output[1] + OUTPUT_MARK


def _with_source_marked(entry: Entry) -> str:
    """The source is looked for from the end, where the names of outputs may hold its name too."""
    command = entry.command
    name = name_of(entry.file)
    separator = "\0" if entry.is_split else " "
    end = len(command)
    if not command.endswith(name):
        end = command.rfind(name + separator) + len(name)
    start = command.rfind(separator, 0, end) + 1
    word = command[start:end]
    if not start or word.startswith(("-", "@")) or '"' in word or "'" in word:
        return command
    if joined(entry.folder, word) != entry.file:
        return command
    return command[:start] + SOURCE_MARK + command[end:]
