"""A link is a header name with what it resolved to. Most files share most of theirs."""

import zlib
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any, NamedTuple

from incguard.cpp.conditions import describe
from incguard.cpp.directive import Directive, HeaderName
from incguard.graph.model import EXTERNAL, MISSING, PROJECT, Include
from incguard.graph.names import external_path


class Link(NamedTuple):
    """It is flat, so that the cache can hold it as a tuple."""

    spelling: str
    form: str
    # These are the fields of a Resolution.
    path: str | None
    problem: str | None
    candidates: tuple[str, ...]
    inferred_root: str | None
    has_project_namesake: bool
    unlisted: str | None
    absent: str | None

    is_beside_includer: bool = False
    # For an unresolved include in quotes: where it would be if it lay beside its includer.
    expected_path: str | None = None

    @property
    def name(self) -> HeaderName:
        return HeaderName(self.spelling, self.form)

    def problem_unless(self, ignored: Container[str]) -> str | None:
        """`ignored` are the expected paths that git ignores: the build has yet to generate those."""
        if self.expected_path is not None and self.expected_path in ignored:
            return None
        return self.problem

    def checksum(self, ignored: Container[str]) -> int:
        """Of what the link adds to a directive to make an include."""
        if self.problem is None and self.path is not None:
            return zlib.crc32(self.path.encode(errors="surrogatepass"))
        return zlib.crc32(ascii((self.path, self.spelling, self.problem_unless(ignored))).encode())

    def as_include(self, source: int, target: int, directive: Directive, ignored: Container[str]) -> Include:
        problem = self.problem_unless(ignored)
        if problem == MISSING and _is_optional(directive):
            problem = None
        condition = describe(directive.condition)
        return Include(
            source,
            target,
            directive.line,
            self.spelling,
            self.form,
            condition,
            problem=problem,
            follows_definition=directive.follows_definition,
        )


def _is_optional(directive: Directive) -> bool:
    """Whether it is in the branch that is taken if a __has_include finds it."""
    literals = (f'"{directive.spelling}"', f"<{directive.spelling}>")
    for clause in directive.condition:
        if clause.looks_for_header and any(literal in clause.expression for literal in literals):
            return clause.evaluate({}, lambda _: True) is not False
    return False


def expected_paths(links: Iterable[Link]) -> set[str]:
    return {link.expected_path for link in links if link.expected_path is not None}


class LinkTable:
    """Numbers the distinct links, so that a file's links are a row of integers."""

    def __init__(self, packed: Sequence[tuple[Any, ...]] = ()) -> None:
        self.links = list(map(Link._make, packed))
        self._packed = packed
        self._numbers = dict(zip(self.links, range(len(self.links))))

    def number(self, link: Link) -> int:
        number = self._numbers.setdefault(link, len(self.links))
        if number == len(self.links):
            self.links.append(link)
        return number

    def pack(self) -> list[tuple[Any, ...]]:
        added = self.links[len(self._packed) :]
        return [*self._packed, *map(tuple, added)]

    def links_of(self, numbers: Iterable[int]) -> Iterable[Link]:
        return map(self.links.__getitem__, numbers)

    def forget(self, is_touched: Callable[[str], bool]) -> set[int]:
        """A link's number comes from resolving it, so one that no longer holds is just never given out again."""
        return {number for number, link in enumerate(self.links) if is_touched(link.spelling)}


class Nodes:
    """Gives out the graph's ids."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = list(paths)
        self.kinds = [PROJECT] * len(self.paths)
        self.ids = dict(zip(self.paths, range(len(self.paths))))
        self.candidates: dict[int, set[int]] = {}

    def id(self, path: str, kind: str = PROJECT) -> int:
        file = self.ids.get(path)
        if file is None:
            file = len(self.paths)
            self.ids[path] = file
            self.paths.append(path)
            self.kinds.append(kind)
        return file

    def target(self, link: Link) -> int:
        if link.path is not None:
            return self.id(link.path)
        file = self.id(external_path(link.spelling.replace("\\", "/")), EXTERNAL)
        if link.candidates:
            self.candidates.setdefault(file, set()).update(map(self.id, link.candidates))
        return file
