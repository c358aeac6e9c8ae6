"""Gives each page its node in the graph."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from incguard.fs.snapshot import Snapshot, Tree
from incguard.fs.text import to_nfc
from incguard.graph.builder import GraphBuilder
from incguard.graph.endings import is_header, is_source, is_unit
from incguard.graph.names import FileIndex, is_absolute, name_of
from incguard.readers.doxygen.facts import ROOT, Drawing, Facts, Page, key_without_page, page_at
from incguard.readers.doxygen.formats import OTHER_PROJECT, could_be_page_of, decode_page_name, is_hashed, with_slashes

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


# Which file each graph's root is, and which way the graph points.


def identify_roots(facts: Facts) -> None:
    """Gives every drawing a page and a direction, and every linked box a page."""
    linked = facts.linked_keys()
    keys = _keys_by_title(facts.drawings, linked | facts.pages.keys())
    for position, drawing in enumerate(facts.drawings):
        key = drawing.page or keys[drawing.title]
        reverse = drawing.reverse
        if reverse is None:
            reverse = _guess_reverse(drawing, facts)
        facts.drawings[position] = drawing._replace(page=key, reverse=reverse)
        facts.add(page_at(key, with_slashes(drawing.title)))
        if reverse:
            _add_labelled_pages(drawing, facts)
    for key in sorted(linked - facts.pages.keys()):
        facts.add(Page(key))


def _add_labelled_pages(drawing: Drawing, facts: Facts) -> None:
    """The labels of an included-by graph are paths, and not spellings."""
    for box, label in drawing.labels.items():
        if box in drawing.pages:
            facts.add(page_at(drawing.pages[box], label))


def _keys_by_title(drawings: Sequence[Drawing], all_keys: set[str]) -> dict[str, str]:
    """A root with no page name joins the page that fits its path and no other's, but never a box of its own map."""
    keys = {drawing.title: drawing.page for drawing in drawings if drawing.page}
    own_boxes: dict[str, set[str]] = {}
    for drawing in drawings:
        if drawing.title not in keys:
            own_boxes.setdefault(drawing.title, set()).update(drawing.pages.values())
    if not own_boxes:
        return keys

    free_keys = _by_file_name(all_keys.difference(keys.values()))
    best_keys = {title: _best_key(title, free_keys, boxes) for title, boxes in own_boxes.items()}
    times_chosen = Counter(best_keys.values())
    for title, key in best_keys.items():
        if times_chosen[key] == 1:
            keys[title] = key
        else:
            keys[title] = key_without_page(title)
    return keys


def _by_file_name(keys: Iterable[str]) -> dict[str, list[str]]:
    """Keys that cannot be decoded are under the empty name."""
    by_name: dict[str, list[str]] = {}
    for key in sorted(keys):
        name = name_of(decode_page_name(key) or "")
        by_name.setdefault(name, []).append(key)
    return by_name


def _best_key(title: str, keys_by_name: Mapping[str, list[str]], own_boxes: set[str]) -> str:
    """The longest page name that fits, since it agrees on the most folders."""
    path = with_slashes(title)
    namesakes = keys_by_name.get(name_of(path), [])
    hashed = [key for key in keys_by_name.get("", []) if is_hashed(key)]
    fitting = [key for key in namesakes + hashed if key not in own_boxes and could_be_page_of(key, path)]
    return max(fitting, key=len, default=key_without_page(title))


def _guess_reverse(drawing: Drawing, facts: Facts) -> bool:
    """Whether it is an included-by graph. If it could be either, `facts` records that."""
    if not _could_be_reversed(drawing):
        return False
    for key in drawing.pages.values():
        name = decode_page_name(key) or ""
        if is_unit(name):
            return True
    facts.guessed_direction.append(drawing.origin.path)
    return False


def _could_be_reversed(drawing: Drawing) -> bool:
    """An included-by graph is a header's, and its other boxes all have links."""
    if not is_header(drawing.title) or not drawing.pages:
        return False
    return drawing.lines.keys() - {ROOT} == drawing.pages.keys()


# How the docs' paths map to the sources': Doxygen may have run in a subfolder, or on another machine.

_SAMPLE_SIZE = 50


class MatchedSources(NamedTuple):
    tree: Tree
    namesakes: FileIndex
    old_root: str = ""  # what to take off an absolute path
    subfolder: str = ""  # what to put before a relative path

    def path_of(self, documented_path: str) -> str:
        if is_absolute(documented_path):
            return documented_path.removeprefix(self.old_root)
        return self.subfolder + documented_path

    def files_named(self, name: str) -> list[str]:
        return [root + name for root in self.namesakes.roots(name)]


def exist_under(snapshot: Snapshot, root: str, paths: Sequence[str]) -> bool:
    """A quick look at a sample, so that an unrelated working folder is never listed."""
    stride = max(len(paths) // _SAMPLE_SIZE, 1)
    for path in paths[::stride]:
        for relative_path in _relative_forms(path):
            if snapshot.is_file(os.path.join(root, relative_path)):
                return True
    return False


def _relative_forms(path: str) -> list[str]:
    if not is_absolute(path):
        return [path]
    return [path[slash.end() :] for slash in re.finditer("/", path)]


def match_sources(tree: Tree, paths: Sequence[str], has_only_names: bool) -> MatchedSources | None:
    """`paths` are those that the docs state. None if the tree does not hold these files."""
    namesakes = FileIndex(tree.files)
    old_root = _old_root([path for path in paths if is_absolute(path)], tree)
    subfolder = _subfolder([path for path in paths if not is_absolute(path)], namesakes)
    if old_root is not None or subfolder is not None:
        return MatchedSources(tree, namesakes, old_root or "", subfolder or "")
    # Names that have lost their folders need not agree on one.
    if has_only_names and any(namesakes.roots(path) for path in paths):
        return MatchedSources(tree, namesakes)
    return None


def _old_root(absolute_paths: Sequence[str], tree: Tree) -> str | None:
    votes: Counter[str] = Counter()
    for path in absolute_paths:
        for slash in re.finditer("/", path):
            if tree.real(path[slash.end() :]):
                votes[path[: slash.end()]] += 1
                break
    if not votes:
        return None
    return _winners(votes)[0]


def _subfolder(relative_paths: Sequence[str], namesakes: FileIndex) -> str | None:
    """It must hold most of the files, and more than any other. Failing that, the top does if it holds any."""
    votes: Counter[str] = Counter()
    for path in relative_paths:
        votes.update(namesakes.roots(path))
    winners = _winners(votes)
    if len(winners) == 1 and 2 * votes[winners[0]] > len(relative_paths):
        return winners[0]
    if "" in votes:
        return ""
    return None


def _winners(votes: Counter[str]) -> list[str]:
    most = max(votes.values(), default=0)
    return sorted(folder for folder, count in votes.items() if count == most)
