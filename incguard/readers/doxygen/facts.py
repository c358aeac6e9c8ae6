"""What the parsers of Doxygen's formats produce.

A file is identified by its key: the name of its page, such as `util_8h`. A file with no page has `/` and its path.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.directive import HeaderName
from incguard.graph.model import Origin

ROOT = 1
_NOT_GIVEN: tuple[object, ...] = (None, (), {})

# A parent box, a child box, and the line in the document. It points away from the root, in an included-by graph too.
# Workers send these by the hundred thousand, and named fields made reading a release's maps a sixth slower.
Edge = tuple[int, int, int]


class Drawing(NamedTuple):
    """One include graph. Boxes are numbered, and the root is ROOT."""

    origin: Origin
    title: str
    pages: Mapping[int, str]  # the keys of the linked boxes
    lines: Mapping[int, int]  # where the document has each box
    edges: Sequence[Edge] = ()
    stated: bool = False  # the document has the edges, so they were not inferred
    page: str | None = None  # the root's key
    reverse: bool | None = None  # an included-by graph; None if nothing says
    labels: Mapping[int, str] = {}
    cut: Collection[int] | None = None  # the boxes that lost children; None if the format does not mark them
    depth: int | None = None


class Listed(NamedTuple):
    """An include that Doxygen's preprocessor saw."""

    header: HeaderName
    page: str | None  # the key of the file that it links to
    line: int | None  # in the document


class EmbeddedGraph(NamedTuple):
    link: str
    reverse: bool | None  # as in Drawing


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
    graphs: Sequence[EmbeddedGraph] = ()

    def joined(self, other: Page) -> Page:
        """Where both say something, the one with the better path wins."""
        if self.path and (self.placed or not other.placed):
            return _filled_in(self, other)
        return _filled_in(other, self)


def _filled_in(page: Page, other: Page) -> Page:
    fields = list(page)
    for position, value in enumerate(page):
        if value in _NOT_GIVEN:
            fields[position] = other[position]
    return Page._make(fields)


def page_at(key: str, path: str) -> Page:
    """For a path that may be only the file's name."""
    return Page(key, path, placed="/" in path)


def key_without_page(path: str) -> str:
    return f"/{path}"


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
        if known is not None:
            page = known.joined(page)
        self.pages[page.key] = page

    def linked_keys(self) -> set[str]:
        """Of the files that some box or some listed include links to."""
        keys: set[str] = set()
        for drawing in self.drawings:
            keys.update(drawing.pages.values())
        for page in self.pages.values():
            keys.update(include.page for include in page.listed or () if include.page)
        return keys
