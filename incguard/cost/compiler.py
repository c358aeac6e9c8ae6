"""Asks the user's compiler for its own folders and macros. It gets no file, and no flag that could name one."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from incguard.cpp.expression import SOME_VALUE
from incguard.errors import examples
from incguard.fs.child import run_program
from incguard.fs.files import cause_of
from incguard.link.sources import Dialect

NO_COMPILER = "none"
PATIENCE_SECONDS = 10

_STANDARD = r"(c|gnu)(\+\+)?[0-9][0-9a-z]|iso9899:[0-9]+"
_SEARCH_LIST = r"(?s)#include <\.\.\.> search starts here:\s*\n(.*?)End of search list"
_DEFINITION = r"(?m)^#define (\w+)(\(?) ?(.*?)\r?$"
# -dM does not list these.
_BUILT_IN = "__has_include __has_include_next __has_builtin __has_attribute __has_cpp_attribute __has_c_attribute"
_BUILT_INTO_CLANG = "__has_feature __has_extension __has_warning __has_declspec_attribute __is_identifier"


class System(NamedTuple):
    """What a compiler brings to a unit of one dialect."""

    folders: tuple[str, ...]  # in the order of the search, each ending in `/`
    macros: Mapping[str, str]
    target: str  # as in x86_64-linux-gnu

    def is_for(self, target: str) -> bool:
        """Whether it has the processor and the kind of system of that target."""
        kinds = [(each.partition("-")[0], re.findall("linux|mingw|darwin|bsd", each)) for each in (target, self.target)]
        return not target or kinds[0] == kinds[1]


class _RefusalError(Exception):
    """The compiler ran, and gave no answer."""


class Compiler:
    """It is asked once for each dialect, at the first need, and never again once it has failed."""

    def __init__(self, choice: str | None) -> None:
        """`choice` is the value of --compiler."""
        self.command = choice or os.environ.get("CXX", "").strip() or "c++"
        self.version = ""  # such as GCC 12.2.0
        self.failure = ""  # it follows the command in a sentence
        self._refused_flags: set[str] = set()
        self._other_targets: set[str] = set()
        self._systems: dict[Dialect, System] = {}

    @property
    def name(self) -> str | None:
        """None unless it has answered."""
        if not self.version:
            return None
        return f"{self.command} ({self.version})"

    @property
    def caveats(self) -> list[str]:
        """Sentences on what it could not tell."""
        if self.command == NO_COMPILER:
            return ["Only the project's own files are counted: system and third-party headers are left out."]
        if self.failure and not self.version:
            left_out = "Only the project's own files are counted: system and third-party headers are left out"
            return [f"{left_out}, since `{self.command}` {self.failure}. Name GCC or Clang with --compiler."]
        if self.failure:
            return [f"For some units, system headers are left out, since `{self.command}` {self.failure}."]
        caveats = []
        if self._refused_flags:
            caveats.append(f"It does not take {examples(sorted(self._refused_flags))}, so its default stands in.")
        if self._other_targets:
            caveats.append(
                f"The build is for {examples(sorted(self._other_targets))}, so all the branches for a platform count. "
                "For exact sizes, name a GCC or Clang for that with --compiler."
            )
        return caveats

    def system(self, dialect: Dialect) -> System | None:
        if dialect not in self._systems and self.command != NO_COMPILER and not self.failure:
            try:
                self._systems[dialect] = self._ask_with_fallback(dialect)
            except TimeoutError:
                self.failure = f"did not answer within {PATIENCE_SECONDS} seconds"
            except OSError as error:
                self.failure = f"cannot be started: {cause_of(error)}"
            except _RefusalError as error:
                self.failure = str(error)
        return self._systems.get(dialect)

    def _ask_with_fallback(self, dialect: Dialect) -> System:
        """The database may be for a newer compiler, or for MSVC."""
        standard = [f"-std={dialect.standard}"] if dialect.standard else []
        is_valid = not standard or re.fullmatch(_STANDARD, dialect.standard)
        choices = [[*standard, *dialect.switches], standard] if is_valid else []
        flags, system = self._first_answer(dialect.is_c, choices)
        if system.is_for(dialect.target):
            self._refused_flags.update({*standard, *dialect.switches}.difference(flags))
        else:
            self._other_targets.add(dialect.target)
        return system

    def _first_answer(self, is_c: bool, choices: list[list[str]]) -> tuple[list[str], System]:
        for flags in filter(None, choices):
            with suppress(_RefusalError):
                return flags, self._ask(is_c, *flags)
        return [], self._ask(is_c)

    def _ask(self, is_c: bool, *flags: str) -> System:
        language = "c" if is_c else "c++"
        ended = run_program(
            [*_words_of(self.command), "-x", language, *flags, "-E", "-dM", "-v", "-"], PATIENCE_SECONDS
        )
        if not ended.succeeded:
            last_line = ended.errors.strip().rpartition("\n")[2][:200].rstrip(".")
            raise _RefusalError(f"failed: {last_line}" if last_line else "failed")
        search_list = re.search(_SEARCH_LIST, ended.errors)
        if search_list is None:
            raise _RefusalError("did not list its folders as GCC and Clang do")
        macros = _macros(ended.output)
        self.version = _version(macros)
        folders = [line.strip().replace("\\", "/").rstrip("/") for line in search_list[1].splitlines()]
        target = "".join(re.findall(r"(?m)^Target: (\S+)", ended.errors)[:1])
        return System(tuple(f"{folder}/" for folder in folders if os.path.isabs(folder)), macros, target)


def _words_of(command: str) -> list[str]:
    """$CXX may be `ccache g++` or `clang++ -stdlib=libc++`. A path may have spaces and no quotes."""
    if os.path.isabs(command) and not re.search(r"\s[-/]|(cache|distcc)\s", command):
        return [command]
    try:
        return [word.strip('"') for word in shlex.split(command, posix=os.name != "nt")] or [command]
    except ValueError:
        return [command]


def _macros(output: str) -> dict[str, str]:
    macros = {name: SOME_VALUE if bracket else body for name, bracket, body in re.findall(_DEFINITION, output)}
    built_in = _BUILT_IN.split()
    if "__clang__" in macros:
        built_in += _BUILT_INTO_CLANG.split()
    return dict.fromkeys(built_in, SOME_VALUE) | macros


def _version(macros: Mapping[str, str]) -> str:
    if "__clang__" in macros:
        family, parts = "Clang", ("__clang_major__", "__clang_minor__", "__clang_patchlevel__")
    else:
        family, parts = "GCC", ("__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__")
    numbers = [macros[part] for part in parts if part in macros]
    return f"{family} {'.'.join(numbers)}" if numbers else "of no known version"
