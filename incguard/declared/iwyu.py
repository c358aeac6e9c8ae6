"""The pragmas of include-what-you-use that make a header private."""

import re
from collections.abc import Collection
from typing import NamedTuple

from incguard.cpp.lexer import Source, text_of
from incguard.declared.project_files import ProjectFiles
from incguard.errors import IncguardError
from incguard.fs.text import source_in_utf_8

_PRAGMA = r"(?://|/\*)\s*IWYU\s+pragma:\s*(?P<name>private|friend)\b(?P<rest>.*?)(?:\*/)?\s*$"
_PUBLIC_HEADER = r"""\s*,\s*include\s*["<]([^">]+)"""
_FRIEND = r"""\s*(?:"([^"]+)"|<([^>]+)>|(\S+))"""


class PrivateHeader(NamedTuple):
    public_headers: list[str]  # as they would be spelled
    friends: list[re.Pattern[str]]


def private_headers(project: ProjectFiles, paths: Collection[str]) -> dict[str, PrivateHeader]:
    """Those among `paths`. Raises IncguardError."""
    headers = {}
    for path, pragmas in project.parse_each(("iwyu",), read_pragmas, paths).items():
        if any(name == "private" for name, _, _ in pragmas):
            headers[path] = _private_header(path, pragmas)
    return headers


def read_pragmas(data: bytes) -> list[tuple[str, str, int]]:
    """The name, the rest and the line of each."""
    data = source_in_utf_8(data)
    if b"IWYU" not in data:
        return []
    source = Source(data)
    pragmas = []
    for comment in source.comments():
        if match := re.match(_PRAGMA, text_of(comment[0]), re.DOTALL):
            pragmas.append((match["name"], match["rest"], source.line_at(comment.start())))
    return pragmas


def _private_header(path: str, pragmas: list[tuple[str, str, int]]) -> PrivateHeader:
    header = PrivateHeader([], [])
    for name, rest, line in pragmas:
        if name == "private" and (match := re.match(_PUBLIC_HEADER, rest)):
            header.public_headers.append(match[1])
        elif name == "friend" and (match := re.match(_FRIEND, rest)):
            try:
                header.friends.append(re.compile(match[1] or match[2] or match[3]))
            except re.error as error:
                raise IncguardError(f"{path}:{line}: the friend of this pragma is not a valid regex: {error}") from None
    return header
