"""Gives each page its node in the graph."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.names import is_absolute, name_of
from incguard.link.namesakes import Namesakes
from incguard.readers.doxygen.facts import Facts, Page
from incguard.readers.doxygen.identity import is_source, rebasing, stated_paths
from incguard.readers.doxygen.page_names import decode_page_name


class Placement(NamedTuple):
    files: dict[str, int]  # by page name
    sources: Tree | None  # if they are at hand


def place_files(builder: GraphBuilder, facts: Facts, find_sources: Callable[[Sequence[str]], Tree | None]) -> Placement:
    linked = {each.page for page in facts.pages.values() for each in page.listed or ()}
    linked.update(*(drawing.pages.values() for drawing in facts.drawings), (drawing.page for drawing in facts.drawings))
    spelled = _spelled_names(facts)
    pages = [
        page
        for key, page in sorted(facts.pages.items())
        if is_source(page) or key in linked or name_of(page.path or "") in spelled
    ]
    paths = stated_paths(pages)
    tree = find_sources(paths)
    namesakes = Namesakes(tree.stamps if tree else ())
    rebase = rebasing(paths, tree, namesakes) if tree else None
    if tree and not rebase and not any(page.placed for page in pages if page.path) and any(map(namesakes.roots, paths)):
        rebase = str
    foreign_root = _foreign_root(paths) if facts.whole else None
    files: dict[str, int] = {}
    unplaced: dict[str, str] = {}
    for page in pages:
        path = to_nfc((page.path or _name_from_links(page, facts)).replace("\\", "/"))
        if page.key.startswith("$"):
            files[page.key] = builder.external(path.removeprefix("$"))
            continue
        if page.path and page.placed:
            path = rebase(path) if rebase else path
            path = path.removeprefix(foreign_root) if foreign_root and is_absolute(path) else path
        if page.path and page.placed and not is_absolute(path):
            files[page.key] = builder.file((tree and tree.real(path)) or path)
        else:
            unplaced[page.key] = path.lstrip("/")
    # Two pages are two files, so a name is placed only if neither it nor its match has a rival.
    matches = {key: [root + name for root in namesakes.roots(name)] if rebase else [] for key, name in unplaced.items()}
    rivals = Counter(found[0] for found in matches.values() if len(found) == 1)
    for key, name in unplaced.items():
        found = matches[key]
        unique = len(found) == 1 and rivals[found[0]] == 1
        is_new = unique and (
            found[0] not in builder.ids or not _shares_a_drawing(key, builder.ids[found[0]], files, facts)
        )
        files[key] = builder.file(found[0]) if is_new else builder.name_only(name)
    return Placement(files, tree if rebase else None)


def _shares_a_drawing(key: str, file: int, files: dict[str, int], facts: Facts) -> bool:
    return any(files.get(drawing.page or "") == file and key in drawing.pages.values() for drawing in facts.drawings)


def _spelled_names(facts: Facts) -> set[str]:
    """A file with an unusual ending belongs in the graph if a listing includes it."""
    listings = (page.listing for page in facts.pages.values() if page.listing)
    return {name_of(name) for text in listings for name in re.findall(r'include\s*["<]([^">\n]+)', text)}


def _name_from_links(page: Page, facts: Facts) -> str:
    if decoded := decode_page_name(page.key):
        return decoded
    spellings = (
        each.header.spelling for other in facts.pages.values() for each in other.listed or () if each.page == page.key
    )
    labels = (
        drawing.labels.get(box) for drawing in facts.drawings for box, key in drawing.pages.items() if key == page.key
    )
    return name_of(next(spellings, None) or next(filter(None, labels), page.key))


def _foreign_root(paths: Sequence[str]) -> str | None:
    """With no sources to go by, the project's root is taken to be the folder that holds all of its files."""
    folders = [posixpath.dirname(path) for path in paths if is_absolute(path)]
    if not folders:
        return None
    common = posixpath.commonprefix([f"{folder}/" for folder in folders])
    common = common[: common.rfind("/")]
    # All of a library's documented files are often in one of these, which the patterns will name.
    parts = common.split("/")
    cut = max((index for index, part in enumerate(parts) if part in ("include", "src", "lib")), default=len(parts))
    return "/".join(parts[:cut]) + "/"
