"""What a rule type is given to read the project's own declarations from, and its headers' guards and pragmas."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, NamedTuple

from incguard.cpp.guards import Guard, read_guard
from incguard.cpp.lexer import Source, text_of
from incguard.errors import IncguardError
from incguard.fs.cache import Cache, Key
from incguard.fs.snapshot import Parse, Snapshot, Tree
from incguard.fs.text import source_in_utf_8
from incguard.fs.workers import Workers


class ProjectFiles(NamedTuple):
    list_tree: Callable[[], Tree]
    build_files: Snapshot  # they are not committed, so even for a revision these are today's
    workers: Workers
    cache: Cache

    def parse_each(self, key: Key, parse: Parse, paths: Iterable[str]) -> dict[str, Any]:
        """Cached by content, under `key`. A file that is not listed is left out, and an unreadable one gives ()."""
        tree = self.list_tree()
        listed = [path for path in paths if path in tree.files]
        parse_all = partial(tree.snapshot.parse_files, parse, workers=self.workers)
        values, errors = self.cache.scans(key, tree, listed, parse_all)
        return values | dict.fromkeys(errors, ())


# The include guards of a project's headers.


def read_guards(project: ProjectFiles, paths: Iterable[str]) -> dict[str, Guard]:
    """A file that is not at hand or cannot be read is left out."""
    fields = project.parse_each(("guards",), _guard_fields, paths)
    return {path: Guard(*each) for path, each in fields.items() if each}


def _guard_fields(data: bytes) -> tuple[Any, ...]:
    return tuple(read_guard(data))


# The pragmas of include-what-you-use that make a header private.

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
