"""The lines of a build log that say what is compiled next: a command, a build tool's message, or cl's echo."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from incguard.graph.endings import is_source, is_unit
from incguard.readers.build_logs.compilations import PRECOMPILED_ENDINGS, is_object
from incguard.readers.build_paths import MAX_PATH_LENGTH, joined
from incguard.readers.database.families import MSVC
from incguard.readers.database.invocation import Invocation, find_invocation, split_posix, split_windows

_NINJA_STATUS = re.compile(r"\[\d+/\d+[^\]]{0,40}\] ?")
_BEFORE_COMMAND = re.compile(r"(\[ *\d+%\] |libtool: compile: +|[$+]+ )?")
_DIAGNOSTIC = re.compile(
    r"\b(warning|error|note|Warnung|Fehler)( \w+)? ?:|^In file included|^(from |\S+:\d+[:,])|^\d* *\| |^\S+: "
)
# Automake finds a source in the build folder, or else in the folder that it echoes.
_AUTOMAKE_SOURCE = re.compile(r"`test -f '[^'`]*' \|\| echo '(?P<folder>[^'`]*)'`")
_SUBSTITUTION = re.compile(r"`[^`]*`")
_WINDOWS_PATH = re.compile(r"""\w\\[\w.]|:\\|\.\\\w""")
# Before the arguments of a Windows command, whose program's path may have spaces and no quotes.
_UNQUOTED_PROGRAM = re.compile(r'(?i)[a-z]:\\[^"/:]{0,260}?\.exe(?= )')
_OPERATORS = ("&&", "||", ";", "|", "then", "do")
_COMPILE_FLAGS = frozenset(("-c", "/c", "-H", "-E", "-S", "-M", "-MM", "-fsyntax-only", "/showIncludes", "/Zs"))
_NOT_COMPILERS = (
    "ar",
    "bison",
    "cat",
    "cp",
    "echo",
    "flex",
    "git",
    "install",
    "ln",
    "mv",
    "rm",
    "sed",
    "touch",
    "yacc",
)
_NAMED_OBJECT = re.compile(r"(Building|Compiling) \S+ object (?P<path>.+)")
_NAMED_HEADER = re.compile(r"Precompiling header (?P<path>.+)")
_COMPILING = re.compile(r"(?i)\W*(compil|building|(host)?(cc|cxx|c\+\+|as|ccas|cppas)\b)")
_OTHER_WORK = re.compile(r"(?i)\W*(link|generat|built|dependenc|scanning|remov|install|(ar|ld|ccld|cxxld|gen|rm)\b)")
_MOST_WORDS_IN_MESSAGE = 8


class Announcement(NamedTuple):
    sources: Sequence[str] = ()  # several, if one command compiles them all
    target: str = ""
    command: Invocation | None = None
    is_echo: bool = False  # the line has nothing but a file's name
    is_certain: bool = True  # False if the line may only mention the file
    is_buffered: bool = False  # Ninja prints a job's output in one piece, after its status


def parse_announcement(line: str) -> Announcement | None:
    line = line.strip()
    status = _NINJA_STATUS.match(line)
    if status:
        # Whatever the job is, what follows is its output.
        announcement = _parse(line[status.end() :]) or Announcement(is_certain=False)
        return announcement._replace(is_buffered=True)
    return _parse(line)


def _parse(line: str) -> Announcement | None:
    line = _BEFORE_COMMAND.sub("", line, count=1)
    if named := _NAMED_OBJECT.match(line):
        return Announcement(target=named["path"])
    if named := _NAMED_HEADER.match(line):
        return Announcement([named["path"]])
    # Libtool compiles each source a second time, in silence.
    if line.endswith(">/dev/null 2>&1"):
        return None
    is_diagnostic = _DIAGNOSTIC.search(line[:1000].partition(" -")[0]) is not None
    if is_diagnostic and not line.lower().startswith("compil"):
        return None
    if " -" in line or " /" in line:
        command = _parse_command(line)
        if command:
            return command
    return _parse_message(line)


def _parse_command(line: str) -> Announcement | None:
    line = _SUBSTITUTION.sub("", _AUTOMAKE_SOURCE.sub(r"\g<folder>", line))
    if line.startswith("(") and line.endswith(")"):
        line = line[1:-1]
    split = splitter_for(line)
    if program := _UNQUOTED_PROGRAM.match(line):
        line = f'"{program[0]}"{line[program.end() :]}'
    found = []
    folder = ""
    for words in _simple_commands(split(line)):
        if words[0] in ("cd", "(cd"):
            # One that is too long is refused later.
            folder = joined(folder, words[-1])[: MAX_PATH_LENGTH + 1]
            continue
        invocation = find_invocation(words, folder, split)
        if invocation.program not in _NOT_COMPILERS and (announcement := _compilation_by(invocation)):
            found.append(announcement)
    if not found:
        return None
    sources = [source for announcement in found for source in announcement.sources]
    return found[0]._replace(sources=list(dict.fromkeys(sources)))


def splitter_for(command: str) -> Callable[[str], list[str]]:
    if _WINDOWS_PATH.search(command):
        return split_windows
    return split_posix


def _simple_commands(words: Sequence[str]) -> Iterator[list[str]]:
    command: list[str] = []
    for word in [*words, ";"]:
        if word not in _OPERATORS:
            command.append(word.removesuffix(";"))
        if command and (word in _OPERATORS or word.endswith(";")):
            yield command
            command = []


def _compilation_by(invocation: Invocation) -> Announcement | None:
    operands = list(_operands(invocation))
    sources = [word for word in operands if is_unit(word)]
    if _COMPILE_FLAGS.isdisjoint(invocation.arguments):
        # The flag may be in a response file or in the environment.
        if sources:
            return Announcement(sources, command=invocation, is_certain=invocation.is_known_compiler)
        has_response_file = any(word.startswith("@") for word in invocation.arguments)
        if invocation.is_known_compiler and has_response_file:
            return Announcement(command=invocation, is_certain=False)
        return None
    if not sources and any(map(is_object, operands)):
        # A linker is often given the compiler's flags too.
        return None
    if not sources:
        sources = [word for word in operands if is_source(word)] or [word for word in operands if "." in word][-1:]
    return Announcement(sources, command=invocation, is_certain=any(map(is_source, sources)))


def _operands(invocation: Invocation) -> Iterator[str]:
    """The arguments that are no flag, and no flag's value."""
    words = iter(invocation.arguments)
    for word in words:
        if word == "--":
            yield from words
        elif invocation.family is MSVC and word[1:3] in ("Tc", "Tp") and word[0] in "/-":
            yield word[3:] or next(words, "")
        elif word.startswith((">", "2>")):
            return
        elif match := invocation.family.match(word):
            if match.value is None:
                next(words, "")
        elif not word.startswith(("-", "@")):
            yield word


def _parse_message(line: str) -> Announcement | None:
    words = [word.strip("\"'`\u2018\u2019").rstrip(".:") for word in line.split(None, _MOST_WORDS_IN_MESSAGE)]
    if len(words) > _MOST_WORDS_IN_MESSAGE or not words or words[0].rpartition("/")[2] in _NOT_COMPILERS:
        return None
    if len(words) == 1:
        if is_unit(line):
            return Announcement([line], is_echo=True)
        return None
    if _OTHER_WORK.match(line):
        return None
    is_certain = _COMPILING.match(line) is not None
    sources = [word for word in words if is_unit(word)]
    targets = [word for word in words if is_object(word) or word.endswith(PRECOMPILED_ENDINGS)]
    if sources:
        return Announcement(list(dict.fromkeys(sources)), is_certain=is_certain)
    if len(targets) == 1:
        return Announcement(target=targets[0], is_certain=is_certain)
    return None
