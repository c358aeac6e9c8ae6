"""Finds the compiler in a command, behind whatever launches it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from incguard.readers.build_paths import joined
from incguard.readers.database.families import ARM, CLANG, GCC, IAR, MSVC, NVCC, TI, Family

# A name may have a target before it, as in arm-none-eabi-gcc.
_COMPILER_NAMES = (
    (MSVC, r"cl|icl|(.*-)?(clang|icx|dpcpp)-cl\d*"),
    (NVCC, r"nvcc"),
    (TI, r"armcl|clpru|cl(6x|7x|55|430|470|500|2000)"),
    (IAR, r"(icc|iasm)\w+"),
    (ARM, r"armcc|armcpp"),
    (CLANG, r".*clang(\+\+)?\d*|icp?x|emcc|em\+\+|hipcc"),
    (GCC, r"(.*-)?(gcc\d*|g\+\+\d*|cc|c\+\+)|icp?c"),
)
_COMPILER = re.compile("|".join(f"(?P<{family.name}>{names})" for family, names in _COMPILER_NAMES))
_FAMILIES = {family.name: family for family, _ in _COMPILER_NAMES}
_NAME_SUFFIXES = re.compile(r"(-mp)?(-[\d.]+)?(-posix|-win32)?(\.exe|\.bat|\.cmd|\.real)?$")
_MAX_NAME_LENGTH = 100
# Those that take options, each with the ones that have a value in the next word.
_LAUNCHERS = {
    "env": ("-u", "--unset"),
    "cmake": (),
    "__run_co_compile": (),
    "libtool": ("--tag", "--mode"),
    "glibtool": ("--tag", "--mode"),
    "xcrun": ("-sdk", "--sdk", "-toolchain", "--toolchain"),
    "nice": ("-n",),
    "time": ("-f", "-o"),
    "rewrapper": (),
}
# Flags after these are the compiler's, which may be left out. Any other launcher is known by the compiler after it.
_PLAIN_LAUNCHERS = ("ccache", "sccache", "distcc", "icecc", "--")
# With these, `env` and `cmake -E` run the rest in another folder.
_FOLDER_OPTIONS = ("-C", "--chdir", "chdir")
_SHELLS = ("sh", "bash", "dash", "zsh", "cmd")
_MAX_NESTED_SHELLS = 4
_MAX_LAUNCHER_WORDS = 16
_OPERATORS = frozenset(("&&", "||", ";", "|", "&"))
_SHELL_BUILT_INS = ("cd", "export", "set")
_OPERATOR_IN_WORD = re.compile(r"&&|;$")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class Invocation(NamedTuple):
    program: str  # in lower case, with no folder, version or ending
    family: Family  # for a program that is not known, a guess from its flags
    arguments: list[str]  # those after the program's name
    environment: dict[str, str]  # what the command itself sets
    folder: str

    @property
    def is_known_compiler(self) -> bool:
        return _family_of(self.program) is not None


class _Launch(NamedTuple):
    environment: dict[str, str]
    folder: str


def find_invocation(words: Sequence[str], folder: str, split: Callable[[str], list[str]]) -> Invocation:
    """Of several commands on one line, it is the first with a known compiler, or else the longest."""
    others = []
    shell = _Launch({}, folder)
    for command in _simple_commands(words, split, _MAX_NESTED_SHELLS):
        # cmd's own has a flag: cd /D FOLDER
        if command[0] == "cd" and len(command) <= 3:
            shell = shell._replace(folder=joined(shell.folder, command[-1]))
            continue
        if command[0] in ("export", "set") and all(map(_ASSIGNMENT.match, command[1:])):
            shell = _skip_launchers(deque(command[1:]), shell)
            continue
        rest = deque(command)
        launch = _skip_launchers(rest, shell)
        program = ""
        if rest and not rest[0].startswith("-"):
            program = _program_name(rest.popleft())
        arguments = list(rest)
        family = _family_by_flags(_family_of(program), arguments)
        invocation = Invocation(program, family, arguments, launch.environment, launch.folder)
        if invocation.is_known_compiler:
            return invocation
        others.append(invocation)
    return max(others, key=lambda other: len(other.arguments), default=Invocation("", GCC, [], {}, folder))


def _simple_commands(words: Sequence[str], split: Callable[[str], list[str]], depth: int) -> list[list[str]]:
    """None is empty."""
    simple = []
    for command in filter(None, _split_at_operators(words)):
        runs_script = len(command) > 2 and _program_name(command[0]) in _SHELLS and command[1].lower() in ("-c", "/c")
        if not runs_script or not depth:
            simple.append(command)
        elif len(command) == 3:
            simple += _simple_commands(split(command[2]), split, depth - 1)
        else:
            simple += _simple_commands(command[2:], split, depth - 1)
    return simple


def _split_at_operators(words: Sequence[str]) -> list[list[str]]:
    if words and words[0] not in _SHELL_BUILT_INS and _OPERATORS.isdisjoint(words):
        return [list(words)]
    commands: list[list[str]] = [[]]
    for word in words:
        command = commands[-1]
        if word in _OPERATORS:
            commands.append([])
        elif command and command[0] in _SHELL_BUILT_INS and _OPERATOR_IN_WORD.search(word):
            # As in `cd build; cc`. In a compiler's own words, such a character was most likely quoted.
            last, first = _OPERATOR_IN_WORD.split(word, maxsplit=1)
            command.append(last)
            commands.append([first] if first else [])
        else:
            command.append(word)
    return commands


def _skip_launchers(words: deque[str], outer: _Launch) -> _Launch:
    """Removes all before the compiler."""
    environment = dict(outer.environment)
    folder = outer.folder
    while words:
        if _ASSIGNMENT.match(words[0]):
            name, _, value = words.popleft().partition("=")
            environment[name] = value
        elif _program_name(words[0]) in _LAUNCHERS:
            folder = _skip_launcher(words, folder)
        elif _program_name(words[0]) in _PLAIN_LAUNCHERS or _launches_known_program(words):
            words.popleft()
        else:
            break
    return _Launch(environment, folder)


def _skip_launcher(words: deque[str], folder: str) -> str:
    """Removes it with its options, and returns the folder in which it runs the rest."""
    options_with_value = _LAUNCHERS[_program_name(words.popleft())]
    while words and words[0].startswith(("-", "chdir")):
        option, equals, value = words.popleft().partition("=")
        if words and not equals and option in (*options_with_value, *_FOLDER_OPTIONS):
            value = words.popleft()
        if option in _FOLDER_OPTIONS:
            folder = joined(folder, value)
    return folder


def _launches_known_program(words: deque[str]) -> bool:
    """As `distcc gcc` and `python3 wrapper.py gcc` do. After a flag, a word such as `cl` could be a folder."""
    if _family_of(words[0]):
        return False
    operands = takewhile(lambda word: not word.startswith(("-", "/I")), islice(words, _MAX_LAUNCHER_WORDS))
    return any(_family_of(word) or _program_name(word) in _LAUNCHERS for word in operands)


def _program_name(word: str) -> str:
    name = word[-_MAX_NAME_LENGTH:].replace("\\", "/").rpartition("/")[2]
    return _NAME_SUFFIXES.sub("", name.lower())


@lru_cache(maxsize=1 << 10)
def _family_of(word: str) -> Family | None:
    match = _COMPILER.fullmatch(_program_name(word))
    if match is None:
        return None
    return _FAMILIES[str(match.lastgroup)]


def _family_by_flags(by_name: Family | None, arguments: Sequence[str]) -> Family:
    modes = [word for word in arguments if word.startswith("--driver-mode=")]
    if modes:
        return MSVC if modes[-1] == "--driver-mode=cl" else CLANG
    if by_name:
        return by_name
    if "/c" in arguments or "/nologo" in arguments:
        return MSVC
    return GCC


# Splits a compiler's command line into its words.

MAX_COMMAND_LENGTH = 4 << 20
_POSIX_WORD = re.compile(r"""(?:[^\s'"\\]+|\\.?|'[^']*'?|"(?:[^"\\]+|\\.?)*"?)+""", re.S)
_POSIX_QUOTING = re.compile(r"""\\(?P<escaped>.)|'(?P<single>[^']*)'?|"(?P<double>(?:[^"\\]+|\\.?)*)"?""", re.S)
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r'\\(["\\$`])')
# Backslashes, a quote, other text and then spaces. Each may be absent.
_WINDOWS_PIECE = re.compile(r'(\\*)("?)([^\\"\s]*)(\s*)')


def split_posix(command: str) -> list[str]:
    """As shlex.split, which takes a second for each thousand commands."""
    if not _has_quoting(command):
        return command.split()
    words = _POSIX_WORD.findall(command)
    return [_POSIX_QUOTING.sub(_unquote, word) if _has_quoting(word) else word for word in words]


def _has_quoting(text: str) -> bool:
    return "\\" in text or '"' in text or "'" in text


def _unquote(quoting: re.Match[str]) -> str:
    if quoting["double"]:
        return _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", quoting["double"])
    return quoting["escaped"] or quoting["single"] or ""


def split_windows(command: str) -> list[str]:
    """By the rules of CommandLineToArgvW: backslashes are literal unless a quote follows."""
    words = []
    word = ""
    is_in_word = False  # "" is a word too, so `word` cannot say
    is_quoted = False
    for backslashes, quote, text, spaces in _WINDOWS_PIECE.findall(command):
        if quote:
            pairs, is_escaped = divmod(len(backslashes), 2)
            word += "\\" * pairs
            if is_escaped:
                word += quote
            else:
                is_quoted = not is_quoted
        else:
            word += backslashes
        word += text
        if word or quote:
            is_in_word = True
        if is_quoted:
            word += spaces
        elif spaces and is_in_word:
            words.append(word)
            word = ""
            is_in_word = False
    if is_in_word:
        words.append(word)
    return words
