"""Make depfiles. They prove reach, and nothing more."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.endings import is_header, is_source, is_unit
from incguard.graph.names import folder_of, name_of
from incguard.readers.build_logs.compilations import (
    PRECOMPILED_ENDINGS,
    Compilation,
    LoggedFile,
    Style,
    could_be_made_from,
    is_cmake_precompiled,
    is_object,
    refuse_long_path,
)
from incguard.readers.build_paths import normalized

_SNIFFED_LENGTH = 4000
# GCC names a module by a phony target, and its compiled interface by the file.
_MODULE_ENDINGS = (".c++m", ".c++-module", ".c++-header-unit", ".gcm", ".pcm")


class FileList(NamedTuple):
    """All that one target depends on."""

    target: str
    files: list[LoggedFile]
    line: int


def looks_like_depfile(text: str) -> bool:
    """By its first rule. One whose target is no object must be about a source, or any `key: value` would do."""
    start = text[:_SNIFFED_LENGTH]
    try:
        rules = (rule for rule in read_rules(start.rstrip("\\ \t\n"), "") if rule.prerequisites)
        rule = next(rules, None)
    except IncguardError:
        return _starts_with_object(start)
    if rule is None or not rule.targets:
        return False
    if is_object(rule.targets[0]):
        return True
    is_sentence = len(rule.targets) > 1 and not any("." in target or "/" in target for target in rule.targets)
    if "." in rule.targets[0]:
        return any(is_source(file.path) for file in rule.prerequisites)
    return not is_sentence and any(is_source(file.path) for file in rule.prerequisites[:1] + rule.prerequisites[-1:])


def _starts_with_object(text: str) -> bool:
    target, colon, _ = text.lstrip().partition(": ")
    return colon != "" and "\n" not in target and is_object(target)


def read_depfile(text: str, name: str) -> Iterator[Compilation]:
    for files in _file_lists(text, name):
        # A build folder also holds the depfiles of linkers, code generators and other languages.
        is_about_sources = any(is_source(file.path) for file in files.files)
        has_unusual_source = is_object(files.target) and could_be_made_from(files.target, files.files[0].path)
        if is_about_sources or has_unusual_source:
            yield compilation_of(files, listed_source(files), name)


def compilation_of(files: FileList, source: LoggedFile | None, name: str) -> Compilation:
    refuse_long_path(files.target, name, files.line)
    if source is None:
        return Compilation(name, files.line, Style.FLAT, files.files, target=files.target)
    headers = [file for file in files.files if file.path != source.path]
    return Compilation(name, source.line, Style.FLAT, headers, source.path, files.target)


def listed_source(files: FileList) -> LoggedFile | None:
    """GCC lists it first. Clang puts ignore lists, module maps and all that a precompiled header holds before it."""
    first = files.files[0]
    units = [file for file in files.files if is_unit(file.path)]
    if not is_cmake_precompiled(files.target):
        units = [file for file in units if not is_cmake_precompiled(file.path)]
    for unit in units:
        if could_be_made_from(files.target, unit.path):
            return unit
    if could_be_made_from(files.target, first.path) and not _is_header_of_object(first.path, files.target):
        return first
    if len(units) == 1 or first in units:
        return units[0]
    if not units and files.target.endswith(PRECOMPILED_ENDINGS):
        return first
    return None


def _is_header_of_object(path: str, target: str) -> bool:
    """makedepend lists only headers, and lib/a.h often comes first for lib/a.o. For lib/a.h itself, GCC writes a.o."""
    return is_header(path) and is_object(target) and folder_of(normalized(target)) != ""


def _file_lists(text: str, name: str) -> list[FileList]:
    """As in Make, the rules of one target add up. Embedded compilers write one for each header."""
    lists = []
    by_target: dict[str, FileList] = {}
    for rule in read_rules(text, name):
        files = [file for file in _with_spaces_restored(rule) if not _is_module(file.path, rule)]
        # The empty rules that -MP adds say nothing.
        if not files or not rule.targets:
            continue
        earlier = next((by_target[target] for target in rule.targets if target in by_target), None)
        if earlier and not _is_another_compilation(files, earlier):
            earlier.files.extend(files)
            continue
        lists.append(FileList(_main_target(rule.targets), files, rule.line))
        by_target.update(dict.fromkeys(rule.targets, lists[-1]))
    return lists


def _main_target(targets: Sequence[str]) -> str:
    return next(filter(is_object, targets), targets[0])


def _is_module(path: str, rule: Rule) -> bool:
    is_own_source = path.endswith(".c++m") and rule.targets and could_be_made_from(rule.targets[0], path)
    return path.endswith(_MODULE_ENDINGS) and not (is_own_source and path == rule.prerequisites[0].path)


def _is_another_compilation(files: Sequence[LoggedFile], earlier: FileList) -> bool:
    """`gcc -M app/a.c lib/a.c` writes two rules for a.o, and with -MT any two sources share a target."""
    first = files[0].path
    earlier_first = earlier.files[0].path
    if not is_unit(first) or not is_unit(earlier_first) or first == earlier_first:
        return False
    is_named_after_earlier = could_be_made_from(earlier.target, earlier_first)
    return not is_named_after_earlier or could_be_made_from(earlier.target, first)


def _with_spaces_restored(rule: Rule) -> list[LoggedFile]:
    """The compilers that write one rule for each header do not all escape the spaces in Windows paths."""
    files = rule.prerequisites
    if len(files) < 2 or files[-1].line != rule.line or "\\" not in files[0].path:
        return files
    if any(_could_be_whole_path(file.path) for file in files[:-1]):
        return files
    return [LoggedFile(" ".join(file.path for file in files), rule.line)]


def _could_be_whole_path(path: str) -> bool:
    """It has an ending, and not a version number."""
    _, dot, ending = name_of(normalized(path)).rpartition(".")
    return is_source(path) or (dot != "" and ending.isalpha())


# The part of Make's syntax that depfiles use.

# Quotes are NMake's and the embedded compilers'. A backslash that escapes nothing is a Windows separator.
_WORD = re.compile(r'"[^"]*":?|(?:[^ \t\\]+|\\[ \t\\]?){1,5000}')
_ESCAPED_SPACE = re.compile(r"(?<!\\)(\\+)([ \t])")
_ESCAPED_MARK = re.compile(r"\\([#:])")
_COMMENT_MARK = re.compile(r"(?<!\\)#")
_COLON = re.compile(r"(?<!\\)(?<!^[A-Za-z])::?")
_VARIABLE = re.compile(r"\$[({]")
_ASSIGNMENT = re.compile(r"[\w.]+ ?[+:?]?=")
# What follows is order-only, or a recipe. The compiler read neither.
_ENDS_OF_PREREQUISITES = ("|", ";")


class Rule(NamedTuple):
    targets: list[str]
    prerequisites: list[LoggedFile]
    line: int


def read_rules(text: str, name: str) -> Iterator[Rule]:
    if text.rstrip().endswith("\\"):
        raise IncguardError(f"{name}: the depfile is cut off: its last line ends in a backslash")
    for words in _logical_lines(text, name):
        rule = _rule_of(words, name)
        if rule:
            yield rule


def _logical_lines(text: str, name: str) -> Iterator[list[LoggedFile]]:
    """The words of each, still escaped. A comment is continued like any other line."""
    words: list[LoggedFile] = []
    is_in_comment = False
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip(" \t")
        if not is_in_comment:
            is_in_comment = _add_words(line.removesuffix("\\"), number, words, name)
        if line.endswith("\\"):
            continue
        if words:
            yield words
        words = []
        is_in_comment = False


def _add_words(line: str, number: int, words: list[LoggedFile], name: str) -> bool:
    """Returns whether a comment begins on the line."""
    for match in _WORD.finditer(line):
        word = match[0]
        comment = "#" in word and _COMMENT_MARK.search(word)
        if comment and not _is_path_with_mark(word):
            if comment.start():
                words.append(LoggedFile(word[: comment.start()], number))
            return True
        refuse_long_path(word, name, number)
        words.append(LoggedFile(word, number))
    return False


def _is_path_with_mark(word: str) -> bool:
    """Some compilers do not escape the # in a folder's name. Make would drop the rest of their list."""
    return word.startswith('"') or (not word.startswith("#") and is_source(word.removesuffix(":")))


def _rule_of(words: list[LoggedFile], name: str) -> Rule | None:
    """None for an assignment, which GCC writes for modules."""
    line = words[0].line
    if _ASSIGNMENT.match(" ".join(word.path for word in words[:2])) and not words[0].path.endswith(":"):
        return None
    parts = _split_at_colon(words)
    if parts is None:
        raise IncguardError(f"{name}:{line}: not a depfile rule: it has no 'target:'")
    targets, rest = parts
    prerequisites = []
    for word in rest:
        if word.path.startswith(_ENDS_OF_PREREQUISITES):
            break
        if "$" in word.path and _VARIABLE.search(word.path.replace("$$", "")):
            raise IncguardError(
                f"{name}:{word.line}: {word.path} needs a variable of the Makefile. "
                "Check the depfiles as the compiler wrote them, or the compile database."
            )
        prerequisites.append(LoggedFile(_unescaped(word.path), word.line))
    return Rule([_unescaped(target) for target in targets], prerequisites, line)


def _split_at_colon(words: list[LoggedFile]) -> tuple[list[str], list[LoggedFile]] | None:
    """GCC leaves the colons in paths and module names as they are, so one that ends a word is the likeliest."""
    for position, word in enumerate(words):
        if word.path.endswith((":", ":|")):
            return _split_word(words, position, len(word.path.rstrip(":|")))
    for position, word in enumerate(words):
        if colon := _COLON.search(word.path):
            return _split_word(words, position, colon.start())
    return None


def _split_word(words: list[LoggedFile], position: int, colon: int) -> tuple[list[str], list[LoggedFile]]:
    word = words[position]
    targets = [each.path for each in words[:position]]
    if colon:
        targets.append(word.path[:colon])
    rest = words[position + 1 :]
    if after := word.path[colon:].lstrip(":"):
        rest.insert(0, LoggedFile(after, word.line))
    return targets, rest


def _unescaped(word: str) -> str:
    if word.startswith('"'):
        word = word.strip('"')
    if "\\" in word:
        word = _ESCAPED_SPACE.sub(_halve_backslashes, word)
        word = _ESCAPED_MARK.sub(r"\1", word)
    return word.replace("$$", "$")


def _halve_backslashes(escape: re.Match[str]) -> str:
    return "\\" * (len(escape[1]) // 2) + escape[2]
