"""What the parsers of Doxygen's formats produce."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.directive import HeaderName
from incguard.graph.model import Origin

ROOT = 1


class Drawing(NamedTuple):
    """One include graph. Boxes are numbered, and the root is ROOT. Edges point away from the root."""

    origin: Origin
    title: str
    pages: Mapping[int, str]  # of the linked boxes
    lines: Mapping[int, int]  # of all boxes
    edges: Sequence[tuple[int, int, int]]  # two boxes, and the line that shows the edge
    stated: bool
    page: str | None = None
    reverse: bool | None = None  # an included-by graph; None if nothing says
    labels: Mapping[int, str] = {}
    cut: Collection[int] | None = None  # the boxes that lost children; None if the format does not mark them
    depth: int | None = None


class Listed(NamedTuple):
    """An include that Doxygen's preprocessor saw."""

    header: HeaderName
    page: str | None
    line: int | None  # in the document


class Page(NamedTuple):
    """What the documents about one file say."""

    key: str
    path: str | None = None  # perhaps absolute
    placed: bool = True  # false if `path` may lack its folders
    document: str | None = None
    listed: Sequence[Listed] | None = None
    listing: str | None = None  # the file's directives, each on its own line number
    listing_document: str | None = None
    listing_lines: Mapping[int, int] = {}  # from a line of the file to a line of the document
    graphs: Sequence[tuple[str, bool | None]] = ()  # links to the embedded graphs, and whether each is included-by

    def joined(self, other: Page) -> Page:
        first, second = (self, other) if self.path and (self.placed or not other.placed) else (other, self)
        facts = (theirs if ours in (None, (), {}) else ours for ours, theirs in zip(first, second))
        return Page._make(facts)


class Facts:
    def __init__(self) -> None:
        self.pages: dict[str, Page] = {}
        self.drawings: list[Drawing] = []
        self.readings: set[str] = set()
        self.failures: list[str] = []
        self.guessed_direction: list[str] = []
        self.whole = False
        self.documented_only = False  # a tag file lists no other includes

    def add(self, page: Page) -> None:
        known = self.pages.get(page.key)
        self.pages[page.key] = known.joined(page) if known else page
