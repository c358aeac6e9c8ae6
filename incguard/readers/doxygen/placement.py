"""Gives each page its node in the graph."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.endings import is_source
from incguard.graph.names import is_absolute, name_of
from incguard.readers.doxygen.facts import Facts, Page
from incguard.readers.doxygen.matching import MatchedSources, match_sources
from incguard.readers.doxygen.page_names import OTHER_PROJECT, decode_page_name, with_slashes

# All of a library's documented files are often in one of these, which the patterns will name.
_TOP_FOLDERS = ("include", "src", "lib")
# Up to the top of a project: the folder of an unpacked release, or else one in the src/ where a user keeps many.
_ABOVE_ANY_PROJECT = r".*/[^/]*[0-9]\.[0-9][^/]*/|(/home/[^/]+|(\w:)?/Users/[^/]+|/root|/usr(/local)?)/src/[^/]+/"


class Placement(NamedTuple):
    files: dict[str, int]  # by key
    sources: MatchedSources | None  # if they are at hand


def place_files(builder: GraphBuilder, facts: Facts, find_sources: Callable[[Sequence[str]], Tree | None]) -> Placement:
    pages = _pages_of_code(facts)
    stated_paths = [_normalized(page.path) for page in pages if page.path]
    tree = find_sources(stated_paths)
    sources = _match_sources(tree, pages, stated_paths)
    guessed_root = _guess_root(stated_paths, facts.whole)

    files: dict[str, int] = {}
    names: dict[str, str] = {}
    for page in pages:
        path = _normalized(page.path or _name_from_links(page.key, facts))
        if page.key.startswith(OTHER_PROJECT):
            files[page.key] = builder.external(path.removeprefix(OTHER_PROJECT))
            continue
        has_folders = bool(page.path) and page.placed
        if has_folders:
            path = _from_project_root(path, sources, guessed_root)
        if has_folders and not is_absolute(path):
            files[page.key] = builder.file(_real_path(path, tree))
        else:
            names[page.key] = path.lstrip("/")
    _place_names(builder, names, sources, files, facts)
    return Placement(files, sources)


def _normalized(path: str) -> str:
    return to_nfc(with_slashes(path))


def _pages_of_code(facts: Facts) -> list[Page]:
    """Doxygen also documents Markdown, Python and the like. A file with an unusual ending counts if it is included."""
    linked = facts.linked_keys()
    linked.update(drawing.page for drawing in facts.drawings if drawing.page)
    included_names = _names_in_listings(facts)
    pages = []
    for key in sorted(facts.pages):
        page = facts.pages[key]
        if _is_source(page) or key in linked or name_of(page.path or "") in included_names:
            pages.append(page)
    return pages


def _is_source(page: Page) -> bool:
    return page.path is None or is_source(page.path) or bool(page.listed)


def _names_in_listings(facts: Facts) -> set[str]:
    names = set()
    for page in facts.pages.values():
        if not page.listing:
            continue
        for spelling in re.findall(r'include\s*["<]([^">\n]+)', page.listing):
            names.add(name_of(spelling))
    return names


def _match_sources(tree: Tree | None, pages: Sequence[Page], stated_paths: Sequence[str]) -> MatchedSources | None:
    if tree is None:
        return None
    has_only_names = not any(page.placed for page in pages if page.path)
    return match_sources(tree, stated_paths, has_only_names)


def _guess_root(paths: Sequence[str], is_whole: bool) -> str:
    """With no sources to go by, the project's root is taken to be the folder that holds all of its files.

    Loose graphs may be of any part of it, so for them only a folder such as src/ or acme-1.0/ can tell.
    """
    folders = [posixpath.dirname(path) + "/" for path in paths if is_absolute(path)]
    if not folders:
        return ""
    common_start = posixpath.commonprefix(folders)
    common = common_start[: common_start.rfind("/") + 1]
    parts = common.split("/")[:-1]
    if any(folder.startswith(f"{common}src/") for folder in folders):
        return common
    above = re.match(_ABOVE_ANY_PROJECT, common)
    first = above[0].count("/") if above else 0
    top_positions = [position for position, part in enumerate(parts) if part in _TOP_FOLDERS and position >= first]
    if top_positions:
        return "/".join(parts[: top_positions[-1]]) + "/"
    holds_top_folder = any(folder.startswith(f"{common}{top}/") for folder in folders for top in _TOP_FOLDERS)
    if is_whole or holds_top_folder:
        return common
    return above[0] if above else ""


def _name_from_links(key: str, facts: Facts) -> str:
    """For a file that the docs only link to."""
    decoded = decode_page_name(key)
    if decoded:
        return decoded
    return name_of(_spelling_of(key, facts) or _label_of(key, facts) or key)


def _spelling_of(key: str, facts: Facts) -> str | None:
    for page in facts.pages.values():
        for include in page.listed or ():
            if include.page == key:
                return include.header.spelling
    return None


def _label_of(key: str, facts: Facts) -> str | None:
    for drawing in facts.drawings:
        for box, label in drawing.labels.items():
            if label and drawing.pages.get(box) == key:
                return label
    return None


def _from_project_root(path: str, sources: MatchedSources | None, guessed_root: str) -> str:
    """A path that lies outside the project stays absolute."""
    if sources:
        path = sources.path_of(path)
    if is_absolute(path):
        return path.removeprefix(guessed_root)
    return path


def _real_path(path: str, tree: Tree | None) -> str:
    if tree is None:
        return path
    return tree.real(path) or path


def _place_names(
    builder: GraphBuilder, names: Mapping[str, str], sources: MatchedSources | None, files: dict[str, int], facts: Facts
) -> None:
    """Adds to `files` the pages whose folders the docs do not give."""
    paths = {}
    if sources:
        paths = _unique_matches(names, sources)
    for key, name in names.items():
        path = paths.get(key)
        if path is None or _is_drawn_under(key, builder.ids.get(path), files, facts):
            files[key] = builder.name_only(name)
        else:
            files[key] = builder.file(path)


def _unique_matches(names: Mapping[str, str], sources: MatchedSources) -> dict[str, str]:
    """Two pages are two files, so a name is placed only if neither it nor its match has a rival."""
    matches = {}
    for key, name in names.items():
        paths = sources.files_named(name)
        if len(paths) == 1:
            matches[key] = paths[0]
    times_matched = Counter(matches.values())
    return {key: path for key, path in matches.items() if times_matched[path] == 1}


def _is_drawn_under(key: str, file: int | None, files: Mapping[str, int], facts: Facts) -> bool:
    """A box in a file's own graph is some other file, even if it has the same name."""
    if file is None:
        return False
    for drawing in facts.drawings:
        is_own_graph = files.get(drawing.page or "") == file
        if is_own_graph and key in drawing.pages.values():
            return True
    return False
