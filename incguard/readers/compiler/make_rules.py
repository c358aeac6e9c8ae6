"""The part of Make's syntax that depfiles use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.endings import is_source
from incguard.readers.compiler.compilations import LoggedFile, refuse_long_path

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
