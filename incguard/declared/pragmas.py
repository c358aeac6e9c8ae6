"""The pragmas of include-what-you-use that make a header private, and that open it to some files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.lexer import Source, text_of
from incguard.cpp.outline import read_outline
from incguard.declared.project_files import ProjectFiles
from incguard.errors import IncguardError
from incguard.fs.text import source_in_utf_8
from incguard.graph.names import ancestors, folder_of
from incguard.graph.view import View
from incguard.link.resolver import Resolvers

# IWYU takes no other spacing. A no-break space is let pass, since it looks the same.
_START = r"(?://|/\*)[ \xa0]IWYU[ \xa0]pragma:[ \xa0]"
_WORD = r'"[^"]*"|<[^>]*>|\S+'
_POSIX_TOKEN = re.compile(r"(?s)\\(?P<escaped>.)|\[(?P<not>\^?)(?P<set>\]?(?:\[:\w+:\]|[^\]])*)\]|.")
_POSIX_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}

Pragma = tuple[list[str], int]  # its words and its line


class PrivateHeader(NamedTuple):
    public_headers: list[str]  # as they would be spelled
    friends: list[re.Pattern[str]]  # for an includer's name, in quotes or in angle brackets


class Pragmas(NamedTuple):
    private: Mapping[str, PrivateHeader]
    exported_lines: Mapping[str, Sequence[range]]
    search_folders: Mapping[str, Sequence[str]]  # of the includers of private headers, where the search path is given

    def exports(self, path: str, line: int | None) -> bool:
        return any(line in lines for lines in self.exported_lines.get(path, ()))

    def names_of(self, path: str) -> list[str]:
        """IWYU names a file from the nearest search folder above it. With no search path, that may be any."""
        folders = self.search_folders.get(path) or ancestors(folder_of(path))
        return [form.format(path.removeprefix(folder)) for folder in folders for form in ('"{}"', "<{}>")]


def read_project_pragmas(project: ProjectFiles, view: View) -> Pragmas:
    """Raises IncguardError."""
    private = {}
    exported = {}
    for path, pragmas in project.parse_each(("iwyu",), read_pragmas, [view.paths[file] for file in view.files]).items():
        if header := _private_header(path, pragmas):
            private[path] = header
        if lines := _exported_lines(pragmas):
            exported[path] = lines
    with_friends = [view.graph.ids[path] for path, header in private.items() if header.friends]
    includers = {view.paths[includer] for file in with_friends for includer in view.includers[file]}
    return Pragmas(private, exported, _nearest_search_folders(view, includers))


def read_pragmas(data: bytes) -> list[Pragma]:
    """Those that are in force. Between begin_exports and end_exports, IWYU reads no other."""
    data = source_in_utf_8(data)
    if b"IWYU" not in data:
        return []
    source = Source(data)
    outline = read_outline(data)
    pragmas = []
    is_exporting = False
    for comment in source.comments():
        text = text_of(comment[0])
        line = source.line_at(comment.start())
        if (start := re.match(_START, text)) and not outline.is_dead(line):
            words = re.findall(_WORD, text[start.end() :]) or [""]
            if not is_exporting or words[0] == "end_exports":
                pragmas.append((words, line))
                is_exporting = words[0] == "begin_exports"
        # This one is looked for anywhere in the include's line.
        if re.search(f"{_START}export", text.partition("\n")[0]):
            pragmas.append((["export"], line))
    return pragmas


def _private_header(path: str, pragmas: Sequence[Pragma]) -> PrivateHeader | None:
    naming = [words for words, _ in pragmas if words[:2] == ["private,", "include"] and len(words) > 2]
    public_headers = [words[2][1:-1] for words in naming if _is_quoted(words[2])]
    if not public_headers and not any(words[0] == "private" for words, _ in pragmas):
        return None
    friends = []
    for words, line in pragmas:
        if words[0] == "friend" and len(words) > 1:
            regex = words[1] if _is_quoted(words[1]) else f'"({words[1]})"'
            try:
                friends.append(re.compile(f"^{_POSIX_TOKEN.sub(_in_python, regex)}$"))
            except re.error as error:
                message = f"{path}:{line}: the friend of this pragma is not a valid regex: {error.msg}"
                raise IncguardError(message) from None
    return PrivateHeader(public_headers, friends)


def _is_quoted(word: str) -> bool:
    return len(word) > 2 and word[0] + word[-1] in ('""', "<>")


def _in_python(token: re.Match[str]) -> str:
    """In a POSIX regex, a backslash makes any character literal, and within brackets is one itself."""
    if token["escaped"]:
        return re.escape(token["escaped"])
    if token["set"] is None:
        return token[0]
    members = []
    for name, character in re.findall(r"(?s)\[:(\w+):\]|(.)", token["set"]):
        if name and name not in _POSIX_CLASSES:
            raise re.error(f"there is no class [:{name}:]")
        members.append(_POSIX_CLASSES.get(name) or (character if character == "-" else re.escape(character)))
    return f"[{token['not']}{''.join(members)}]"


def _exported_lines(pragmas: Iterable[Pragma]) -> list[range]:
    exported: list[range] = []
    start = None
    for words, line in pragmas:
        if words[0] == "export":
            exported.append(range(line, line + 1))
        elif words[0] == "begin_exports":
            start = line
        elif words[0] == "end_exports" and start:
            exported.append(range(start, line))
            start = None
    return [*exported, range(start, 1 << 31)] if start else exported


def _nearest_search_folders(view: View, paths: Iterable[str]) -> dict[str, list[str]]:
    """One for each search path that the file is compiled with."""
    linking = view.graph.linking
    if not paths or linking is None:
        return {}
    resolvers = Resolvers(linking.compilation)
    nearest = {}
    for path in paths:
        searches = [resolver.search_path for resolver in resolvers.of_file(path)]
        above = [
            [each for each in search.quote_folders + search.folders if path.startswith(each)] for search in searches
        ]
        if all(above) and not any(search.inferred for search in searches):
            nearest[path] = [max(folders, key=len) for folders in above]
    return nearest
