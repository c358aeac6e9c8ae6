"""The links that a project's CMake files spell out.

CMake's own output decides what is linked. The text says where that output may mislead, how a target's links are
written, and what a change took away.
"""

from __future__ import annotations

import fnmatch
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import filterfalse, pairwise, product, takewhile
from typing import NamedTuple

from incguard.fs.snapshot import Snapshot, path_below
from incguard.fs.text import decode
from incguard.graph.endings import is_source
from incguard.readers.cmake.language import VARIABLE, Command, Conditions, Variables, parse_commands
from incguard.readers.cmake.reply import Call, Reply

PUBLIC = "PUBLIC"
PRIVATE = "PRIVATE"
INTERFACE = "INTERFACE"
ORDER = "order"  # no link, though --graphviz draws it as one

_KEYWORDS = {
    PUBLIC: PUBLIC,
    PRIVATE: PRIVATE,
    INTERFACE: INTERFACE,
    "LINK_PUBLIC": PUBLIC,
    "LINK_PRIVATE": PRIVATE,
    "LINK_INTERFACE_LIBRARIES": INTERFACE,
}
_BOOLEANS = {"ON", "OFF", "TRUE", "FALSE", "YES", "NO", "1", "0"}
_NAME = re.compile(r"[\w.+-]+(?:::[\w.+-]+)*")
_MACRO = re.compile(r"(?:\$<.*:)?(\w+)(=.*|>*)")
_MACRO_FLAG = re.compile(r"(?<![^\s:])[-/]D(\w+)")
_LINKING_COMMANDS = ("target_link_libraries", "add_dependencies", "link_libraries")
_LISTING_COMMANDS = ("add_library", "add_executable", "target_sources")
SEARCHING_COMMANDS = ("target_include_directories", "include_directories")
_DEFINING_COMMANDS = ("target_compile_definitions", "add_compile_definitions", "add_definitions")


class WrittenLink(NamedTuple):
    user: str
    used: str
    keyword: str
    expression: str  # the generator expression that it is in, if that could switch it off
    conditions: Conditions
    is_sure: bool  # the command can only be about these two
    heading: str  # in a helper's call, the helper's name and the keyword that it follows, as in "my_lib PUBLIC_DEPS"


class Given(NamedTuple):
    """One value that a command gives to a target, and that may be a link or a search folder."""

    user: str
    heading: str
    value: str
    conditions: Conditions
    is_relayed: bool  # a helper links it, and has it from its callers


class Listing(NamedTuple):
    """One value that a command gives to a target, and that may be a file."""

    user: str
    value: str
    command: Command


class Definition(NamedTuple):
    """A macro that some branch gives to some target."""

    name: str
    text: str  # with its value and its generator expression
    keyword: str
    command: Command


def read_commands(snapshot: Snapshot, files: Iterable[str]) -> list[Command]:
    commands: list[Command] = []
    for file in sorted(files):
        try:
            commands += parse_commands(decode(snapshot.read(file)), file)
        except OSError:
            # The build is then called stale, or the file is newer than the revision.
            continue
    return commands


def _passed_on(words: Iterable[str]) -> Iterator[str]:
    """Those that do not follow PRIVATE."""
    keyword = PUBLIC
    for word in words:
        keyword = _KEYWORDS.get(word, keyword)
        if keyword != PRIVATE:
            yield word


def _file_name(value: str) -> str:
    return re.split("[/:]", value.rstrip(">"))[-1]


def _set_by_cmake(command: Command) -> list[str]:
    """The usual variables that find_package() and include() set."""
    name = command.arguments[0]
    if command.name == "find_package":
        return [f"{name}_FOUND", f"{name.upper()}_FOUND"]
    return ["BUILD_TESTING"] if name == "CTest" else []


def _switches_in(call: Command, command: Command) -> Iterator[str]:
    """Those arguments of a helper's call that the conditions of a command in that helper test."""
    tested = re.findall(r"\w+", " ".join(command.conditions))
    yield from (word for parameter, word in zip(command.helper[1:], call.arguments) if parameter in tested)
    for word, following in pairwise([*call.arguments, ""]):
        # cmake_parse_arguments puts a prefix before each keyword.
        if _is_keyword(word) and any(each == word or each.endswith(f"_{word}") for each in tested):
            yield word
            yield from [following] if following in tested or following.upper() in _BOOLEANS else []


def _is_path(value: str) -> bool:
    return "/" in value and not value.startswith("$<")


def _is_keyword(word: str) -> bool:
    return word.isupper() and word.isidentifier()


def _with_headings(command: Command) -> Iterator[tuple[str, str]]:
    """Each argument, after the command's name and the keyword that it follows. A helper makes up its own keywords."""
    heading = command.name
    for word in command.arguments:
        yield heading, word
        if _is_keyword(word):
            heading = f"{command.name} {word}"


class Written:
    """`today` is for an old revision's commands, whose lines the reply does not know."""

    def __init__(self, commands: list[Command], reply: Reply, today: Written | None = None) -> None:
        self.commands = commands
        self._today = today or self
        self._reply = reply
        self._variables = Variables(commands)
        self._spelled_out: Callable[[str], str] = cache(self._spell_out)
        self._by_name: dict[str, list[Command]] = defaultdict(list)
        for command in commands:
            if command.arguments:
                self._by_name[command.name].append(command)
        self._targets = {each.name: each for targets in reply.configurations.values() for each in targets.values()}

    def with_commands(self, commands: list[Command]) -> Written:
        return self if commands == self.commands else Written(commands, self._reply, self._today)

    def named(self, *names: str) -> list[Command]:
        return [command for name in names for command in self._by_name.get(name, ())]

    @cached_property
    def libraries(self) -> dict[str, list[Command]]:
        """The add_library commands for each name."""
        libraries = defaultdict(list)
        for command in self.named("add_library"):
            for name in filterfalse(VARIABLE.search, self.values(command, command.arguments[:1])):
                libraries[name].append(command)
        return dict(libraries)

    @cached_property
    def links(self) -> set[WrittenLink]:
        commands = self.named(*_LINKING_COMMANDS, *_LISTING_COMMANDS, *self._helpers)
        return {link for command in commands for link in self._links_of(command)}

    @cached_property
    def given(self) -> set[Given]:
        given: set[Given] = set()
        for command in self.named("target_link_libraries", "link_libraries", *SEARCHING_COMMANDS, *self._helpers):
            users = self.users(command)
            may_relay = bool(command.helper) and command.name == "target_link_libraries"
            for heading, word in _with_headings(command):
                for user, value in product(users, filterfalse(is_source, self.values(command, [word]))):
                    is_relayed = may_relay and word != command.arguments[0] and bool(VARIABLE.search(value))
                    conditions = self.conditions_of(command) if is_relayed else self.conditions_for(user, command)
                    given.add(Given(user, heading, value, conditions, is_relayed))
        return given

    @cached_property
    def linked_objects(self) -> dict[str, set[str]]:
        """For a target, the OBJECT libraries whose objects it has among its links. The reply does not show them."""
        linked: dict[str, set[str]] = defaultdict(set)
        for command in self.named("target_link_libraries"):
            values = [each for each in self.values(command, command.arguments[1:]) if "$<TARGET_OBJECTS:" in each]
            for user, value in product(self.users(command), values):
                linked[user] |= self._targets_in(value)
        return dict(linked)

    @cached_property
    def conditions_at(self) -> dict[Call | None, tuple[str, ...]]:
        return {Call(command.file, command.line): command.conditions for command in self.commands}

    def past_loops(self, call: Call) -> Call:
        """The end of the loop that it is in, if any. A line in the loop would run before later targets exist."""
        depth = 0
        for command in self._loop_ends.get(call.file, ()):
            if depth == 0 and command.line > call.line:
                break
            depth += -1 if command.name.startswith("end") else 1
            if depth == 0 and command.line >= call.line:
                return Call(call.file, command.line)
        return call

    @cached_property
    def _loop_ends(self) -> dict[str, list[Command]]:
        """Both ends of each, by file."""
        by_file = defaultdict(list)
        for command in self.commands:
            if command.name in ("foreach", "endforeach", "while", "endwhile"):
                by_file[command.file].append(command)
        return by_file

    def has_plain_links(self, target: str) -> bool:
        """CMake refuses a target that is linked both with keywords and without."""
        commands = self._link_commands.get(target, [])
        calls = self._targets[target].calls if target in self._targets else ()
        certain = [each for each in commands if each.arguments[0] == target or Call(each.file, each.line) in calls]
        for command in certain or commands:
            first_words = self.values(command, command.arguments[1:2])
            return first_words.isdisjoint(_KEYWORDS) and not re.search(r"(?i)scope|visib|keyword", command.arguments[1])
        return False

    @cached_property
    def exported(self) -> set[str]:
        """The targets that may be in an export set."""
        commands = [each for each in self.named("install", "export") if "TARGETS" in each.arguments]
        names = set()
        for command in [each for each in commands if each.name == "export" or "EXPORT" in each.arguments]:
            listed = takewhile(lambda word: word not in ("EXPORT", "FILE", "NAMESPACE"), command.arguments[1:])
            for value in self.values(command, listed):
                if value[2:-1] in command.helper[1:]:
                    names |= self._arguments_for(command, value[2:-1]) or set()
                names |= self._targets_by_file.get(command.file, set()) if "${" in value else self._targets_in(value)
        return names

    @cached_property
    def passed_folders(self) -> dict[str, set[str]]:
        """For a search folder, by full path, the targets that pass it on."""
        passers: dict[str, set[str]] = defaultdict(set)
        for command in self.named("target_include_directories"):
            here = os.path.dirname(command.file)
            built_here = os.path.join(self._reply.build, path_below(here, self._reply.source) or "")
            for value in self.values(command, _passed_on(command.arguments[1:])):
                folder = re.sub(r"^\$<BUILD_INTERFACE:(.*)>$", r"\1", value)
                folder = re.sub(r"^\$\{(CMAKE_CURRENT_(SOURCE|LIST)|PROJECT_SOURCE)_DIR\}", ".", folder)
                folder = folder.replace("${CMAKE_SOURCE_DIR}", self._reply.source)
                folder = folder.replace("${CMAKE_BINARY_DIR}", self._reply.build)
                folder = folder.replace("${CMAKE_CURRENT_BINARY_DIR}", built_here)
                if "$" not in folder and folder not in (*_KEYWORDS, "SYSTEM", "BEFORE", "AFTER"):
                    passers[os.path.normpath(os.path.join(here, folder))] |= self.users(command)
        return dict(passers)

    @cached_property
    def donors(self) -> dict[str, set[str]]:
        """For a target that reuses a precompiled header, those that it may have that from."""
        donors: dict[str, set[str]] = defaultdict(set)
        for command in self.named("target_precompile_headers"):
            for user in self.users(command) if "REUSE_FROM" in command.arguments else ():
                donors[user] |= self.values(command, command.arguments[-1:])
        return dict(donors)

    @cached_property
    def listing(self) -> dict[str, set[str]]:
        """For the name of a file, the targets that it is given to, by a helper function too."""
        by_name: dict[str, set[str]] = defaultdict(set)
        for each in self.listed:
            by_name[_file_name(each.value)].add(each.user)
        return dict(by_name)

    @cached_property
    def listed(self) -> list[Listing]:
        return [
            Listing(user, value, command)
            for command in self.named(*_LISTING_COMMANDS, *self._helpers)
            for user, value in product(self.users(command), self.values(command, command.arguments[1:]))
        ]

    @cached_property
    def hidden(self) -> set[tuple[str, str]]:
        """Each target with the name of a file that it may have in a PRIVATE file set."""
        hidden: set[tuple[str, str]] = set()
        for command in [each for each in self.named("target_sources") if "FILE_SET" in each.arguments]:
            names = self._file_names(command, command.arguments)
            names -= self._file_names(command, _passed_on(command.arguments))
            hidden.update(product(self.users(command), names))
        return hidden

    @cached_property
    def files(self) -> set[str]:
        return {command.file for command in self.commands}

    def is_unknown_alias(self, value: str) -> bool:
        """Whether it is in a namespace of the project's own, and the text does not show which target it means."""
        return "::" in value and value.partition("::")[0] in self._namespaces and not self._targets_in(value)

    @cached_property
    def _namespaces(self) -> set[str]:
        commands = [each for each in self.named("add_library") if "ALIAS" in each.arguments]
        return {name.partition("::")[0] for each in commands for name in self.values(each, each.arguments[:1])}

    def _file_names(self, command: Command, words: Iterable[str]) -> set[str]:
        return set(map(_file_name, self.values(command, words)))

    @cached_property
    def definitions(self) -> list[Definition]:
        definitions = []
        for command in self.commands:
            is_defining = command.name in _DEFINING_COMMANDS or "COMPILE_DEFINITIONS" in command.arguments
            keyword = ""
            for word in command.arguments:
                keyword = _KEYWORDS.get(word, keyword)
                named = [(name, flag) for flag in word.split() for name in _MACRO_FLAG.findall(flag)]
                values = self.values(command, [word]) if is_defining else ()
                named += [(match[1], value) for value in values if (match := _MACRO.fullmatch(value))]
                for name, text in named:
                    definitions.append(Definition(name, self._spelled_out(text.removeprefix("-D")), keyword, command))
        return definitions

    @property
    def macros(self) -> set[str]:
        return {each.name for each in self.definitions}

    def conditions_of(self, command: Command) -> Conditions:
        """With all that the text says of their variables and targets."""
        return tuple(
            " ".join([word, *sorted(self.declared.get(word, ()))]) if before == "TARGET" else self._spelled_out(word)
            for before, word in pairwise(["", *command.conditions])
        )

    def conditions_for(self, user: str, command: Command) -> Conditions:
        """In a helper, the switches that it is called with for that target come first."""
        calls = self._calls_about.get((command.helper[0].lower(), user), []) if command.helper else []
        switches = (
            sorted({each for call in calls for each in _switches_in(call, command)}) if command.conditions else []
        )
        return (*map(self._spelled_out, switches), *self.conditions_of(command))

    @cached_property
    def _calls_about(self) -> dict[tuple[str, str], list[Command]]:
        """By helper and target."""
        calls = defaultdict(list)
        for command in self.named(*self._helpers):
            for user in self.users(command):
                calls[command.name, user].append(command)
        return dict(calls)

    def _spell_out(self, word: str) -> str:
        """With the settings of its variable, and of those that these depend on."""
        words = [word]
        seen = set()
        for each in words:
            for name in [name for name in re.findall(r"\w+", each) if name not in seen]:
                seen.add(name)
                words += self.settings.get(name, ())
        return " ".join(words)

    def names_made_by(self, command: Command) -> set[str]:
        """The values of its first argument that is no keyword. A helper makes its target's name from that."""
        return self.values(command, self._name_in(command))

    def _name_in(self, command: Command) -> tuple[str, ...]:
        return tuple(word for word in command.arguments if word in self._targets or not _is_keyword(word))[:1]

    @cached_property
    def declared(self) -> dict[str, set[str]]:
        """The names that some command may give to a target as they are, each with the conditions for that."""
        declared = defaultdict(set)
        for command in self.named("add_library", "add_executable", *self._helpers):
            for name in self.names_made_by(command):
                declared[name].add(" ".join(["if", *map(self._spelled_out, command.conditions)]))
        return dict(declared)

    def values(self, command: Command, words: Iterable[str]) -> set[str]:
        return set().union(*(self._variables.expand(word, command) for word in words))

    def users(self, command: Command) -> set[str]:
        """The targets that a command may be about."""
        first = command.arguments[0]
        if command.name in ("link_libraries", "include_directories"):
            folder = os.path.join(os.path.dirname(command.file), "")
            return {name for name, each in self._targets.items() if os.path.join(each.folder, "").startswith(folder)}
        start = self._start_of(command)
        made = self._today._made_by.get((command.file, command.name, self._name_in(command)))
        if command.name in self._helpers and made and first not in made:
            return made
        if first in self._names:
            return {first}
        call = self._today._calls.get((command.file, command.name, start))
        if call in self._targets_by_call and not VARIABLE.search(first):
            return self._targets_by_call[call]
        if command.name in self._helpers and not VARIABLE.search(first):
            # Before CMake 4.2 the reply lacks an INTERFACE library, but the call most likely starts with its name.
            return {word for word in start if not _is_keyword(word)}
        if first[2:-1] in command.helper[1:] and (given := self._arguments_for(command, first[2:-1])) is not None:
            return given
        values = self.values(command, [first])
        named = values & self._names
        of_file = self._targets_by_file.get(command.file, set())
        # Today's build lacks a target that is gone or switched off.
        is_plain = not VARIABLE.search(first) or (not command.helper and values <= self.declared.keys())
        if not named and is_plain and not any(map(VARIABLE.search, values)):
            return values
        return named & of_file or named or set(fnmatch.filter(of_file, VARIABLE.sub("*", first)))

    def sure_user(self, command: Command) -> str | None:
        """The target that it starts with, if that can only be one."""
        users = self.users(command)
        return min(users) if len(users) == 1 and users <= self.values(command, command.arguments[:1]) else None

    def _start_of(self, command: Command) -> tuple[str, ...]:
        """Its arguments as far as the likely name of its target, and at least two."""
        keywords = takewhile(lambda word: _is_keyword(word) and word not in self._targets, command.arguments)
        return command.arguments[: max(2, len(list(keywords)) + 1)]

    def _arguments_for(self, command: Command, parameter: str) -> set[str] | None:
        """The targets that the calls of the command's helper give for it. None if some call's is not known."""
        position = command.helper.index(parameter) - 1
        calls = self.named(command.helper[0].lower())
        values = set().union(*(self.values(call, call.arguments[position : position + 1]) for call in calls))
        return None if any(map(VARIABLE.search, values)) else values

    def _links_of(self, command: Command) -> Iterator[WrittenLink]:
        users = self.users(command)
        keyword = ORDER if command.name == "add_dependencies" else PUBLIC
        has_sure_user = command.name == "target_link_libraries" and self.sure_user(command) is not None
        only_lists_sources = command.name in _LISTING_COMMANDS
        for heading, word in list(_with_headings(command))[command.name != "link_libraries" :]:
            of_helper = heading if command.name in self._helpers else ""
            values = self.values(command, [word])
            if keyword != ORDER:
                keyword = max((_KEYWORDS[each] for each in values & _KEYWORDS.keys()), default=keyword)
            for value in filterfalse(_is_path, values):
                is_no_link = re.search(r"\$<(LINK_ONLY|TARGET_OBJECTS):", value)
                if only_lists_sources and not is_no_link:
                    continue
                kind = ORDER if is_no_link else keyword
                expression = value if re.search(r"\$<(?!BUILD_(LOCAL_)?INTERFACE:)", value) else ""
                for user, used in product(users, self._targets_in(value)):
                    if user != used:
                        is_sure = has_sure_user and value == word
                        conditions = self.conditions_for(user, command)
                        yield WrittenLink(user, used, kind, expression, conditions, is_sure, of_helper)

    def _targets_in(self, value: str) -> set[str]:
        found = set()
        for name in _NAME.findall(value):
            # A helper function often makes the alias ns::name for ns_name, or for name.
            guesses = [self._aliases.get(name, name), name.replace("::", "_"), name.rpartition("::")[2]]
            found.update([each for each in guesses if each in self._names][:1])
        return found

    @cached_property
    def _helpers(self) -> list[str]:
        return sorted({command.arguments[0].lower() for command in self.named("function", "macro")})

    @cached_property
    def _names(self) -> set[str]:
        return self._targets.keys() | self.libraries.keys() - self._aliases.keys()

    @cached_property
    def _aliases(self) -> dict[str, str]:
        aliases = {}
        for command in [each for each in self.named("add_library") if each.arguments[1:2] == ("ALIAS",)]:
            names, targets = self.values(command, command.arguments[:1]), self.values(command, command.arguments[2:])
            if len(targets) == 1 and not VARIABLE.search(min(targets)):
                aliases.update(dict.fromkeys(names, min(targets)))
        return aliases

    @cached_property
    def settings(self) -> dict[str, list[str]]:
        """What each variable is set to, or has as its default, and under which conditions."""
        settings: dict[str, list[str]] = defaultdict(list)
        for command in self.named("set", "option", "cmake_dependent_option"):
            values = command.arguments[1:2] if command.name == "set" else command.arguments[2:]
            settings[command.arguments[0]] += [*values, *command.conditions]
        for command in self.named("find_package", "include"):
            setting = " ".join([command.name, *command.conditions])
            for name in _set_by_cmake(command):
                settings[name] += [] if setting in settings[name] else [setting]
        return dict(settings)

    @cached_property
    def _link_commands(self) -> dict[str, list[Command]]:
        commands = defaultdict(list)
        for command in self.named("target_link_libraries"):
            for user in self.users(command) if len(command.arguments) > 1 else ():
                commands[user].append(command)
        return dict(commands)

    @cached_property
    def _calls(self) -> dict[tuple[str, str, tuple[str, ...]], Call]:
        """By how each command starts, which an edit further on leaves the same."""
        return {(each.file, each.name, self._start_of(each)): Call(each.file, each.line) for each in self.commands}

    @cached_property
    def _made_by(self) -> dict[tuple[str, str, tuple[str, ...]], set[str]]:
        """The targets that a helper's call makes. Left out are the calls that only a later argument tells apart."""
        declared_at = defaultdict(set)
        for name, target in self._targets.items():
            declared_at[target.declared_at].add(name)
        calls = defaultdict(list)
        for each in self.named(*self._helpers):
            calls[each.file, each.name, self._name_in(each)].append(Call(each.file, each.line))
        return {start: declared_at[first] for start, (first, *others) in calls.items() if not others}

    @cached_property
    def _targets_by_call(self) -> dict[Call | None, set[str]]:
        by_call: dict[Call | None, set[str]] = defaultdict(set)
        for name, target in self._targets.items():
            for call in target.calls:
                by_call[call].add(name)
        return dict(by_call)

    @cached_property
    def _targets_by_file(self) -> dict[str, set[str]]:
        by_file: dict[str, set[str]] = defaultdict(set)
        for call, names in self._targets_by_call.items():
            if call:
                by_file[call.file] |= names
        return dict(by_file)
