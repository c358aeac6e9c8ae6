"""Of the words of a command that are not understood, those that name something in the project."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from incguard.readers.compiler.build_paths import MAX_PATH_LENGTH, BuildPathMap, joined
from incguard.readers.compiler.flag_syntax import Role
from incguard.readers.compiler.flags import Flags

_SEPARATOR = re.compile(r"[=,;:()\s]")
# A colon that follows a lone letter may be a drive's.
_PART = re.compile(r"(?:\b[A-Za-z]:(?=[\\/]))?[^=,;:()\s]+")
# No flag with a longer name, or with a hyphen in it, is known to have a value joined to it.
_SHORT_FLAG = re.compile(r"[-/+][A-Za-z@]{1,20}")
_FLAG_BEFORE_EQUALS = re.compile(r"[-/+][\w+-]*(?==)")
_HEADER_MAP_ENDINGS = (".hmap", "/headermap")
_FOLDER_ROLES = (Role.FOLDER, Role.QUOTE_FOLDER, Role.SYSTEM_FOLDER, Role.LATE_FOLDER)


class UnknownWord(NamedTuple):
    written: str
    # The project's file that is all that it names. If that is the command's own source, the word is understood.
    only_file: str | None = None


def unknown_words(flags: Flags, folder: str, build_paths: BuildPathMap) -> list[UnknownWord]:
    def named_paths(word: str) -> set[str]:
        paths = {joined(folder, path) for path in set(_possible_paths(word)) if 0 < len(path) <= MAX_PATH_LENGTH}
        return set(filter(build_paths.is_in_project, paths))

    def is_list_of_folders(value: str) -> bool:
        """A compiler that is not known may take one."""
        if "," not in value and ";" not in value:
            return False
        return not build_paths.is_in_project(joined(folder, value)) and bool(named_paths(value))

    unknown = []
    for role, value, written in flags.options:
        is_odd_folder = role in _FOLDER_ROLES and (value.endswith(_HEADER_MAP_ENDINGS) or is_list_of_folders(value))
        if is_odd_folder or role == Role.NOT_FOLLOWED:
            unknown.append(UnknownWord(written))
    for word, flag in dict.fromkeys(flags.other_words):
        paths = named_paths(word)
        if paths:
            only_file = build_paths.file(paths.pop()) if len(paths) == 1 else None
            unknown.append(UnknownWord(f"{flag} {word}".lstrip(), only_file))
    return unknown


def _possible_paths(word: str) -> Iterator[str]:
    """The word, its parts, and what may be joined to a flag in any of them."""
    if flag := _FLAG_BEFORE_EQUALS.match(word):
        word = word[flag.end() + 1 :]
    texts = [word]
    if separator := _SEPARATOR.search(word):
        texts += [word[separator.end() :], *_PART.findall(word)]
    for text in texts:
        text = text.strip("\"'")
        if not text.startswith("-"):
            yield text.removeprefix("@")
        yield from _joined_values(text)


def _joined_values(word: str) -> list[str]:
    """Where the flag's name ends is not known. The last letter of a long name is no folder."""
    flag = _SHORT_FLAG.match(word)
    if flag is None:
        return []
    values = [word[start:] for start in range(2, flag.end() + 1)]
    return values[:1] + [value for value in values[1:] if len(value) > 1 or value == "."]
