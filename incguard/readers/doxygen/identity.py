"""Which file each page and each graph's root is, and where it lies in the project."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree
from incguard.graph.names import HEADER_ENDINGS, SOURCE_ENDINGS, UNIT_ENDINGS, is_absolute, name_of
from incguard.link.namesakes import Namesakes
from incguard.readers.doxygen.facts import ROOT, Drawing, Facts, Page
from incguard.readers.doxygen.page_names import could_be_page_of, decode_page_name, is_hashed


def identify_roots(facts: Facts) -> None:
    """Gives every drawing a page and a direction, and every linked box a page."""
    linked = set().union(*(drawing.pages.values() for drawing in facts.drawings))
    linked.update(each.page for page in facts.pages.values() for each in page.listed or () if each.page)
    keys = _keys_by_title(facts.drawings, linked | facts.pages.keys())
    for index, drawing in enumerate(facts.drawings):
        key = drawing.page or keys[drawing.title]
        reverse = _looks_reversed(drawing) if drawing.reverse is None else drawing.reverse
        if drawing.reverse is None and not reverse and _could_be_reversed(drawing):
            facts.guessed_direction.append(drawing.origin.path)
        facts.drawings[index] = drawing._replace(page=key, reverse=reverse)
        facts.add(Page(key, _slashed(drawing.title), placed="/" in _slashed(drawing.title)))
        for box, label in drawing.labels.items() if reverse else ():
            if box in drawing.pages:
                facts.add(Page(drawing.pages[box], label, placed="/" in label))
    for key in sorted(linked - facts.pages.keys()):
        facts.add(Page(key))


def _slashed(path: str) -> str:
    return path.replace("\\", "/")


def _keys_by_title(drawings: Sequence[Drawing], pages: Iterable[str]) -> dict[str, str]:
    """A root with no page name joins the page that fits its path and no other's, but never a box of its own map."""
    keys = {drawing.title: drawing.page for drawing in drawings if drawing.page}
    boxes: dict[str, set[str]] = {}
    for drawing in drawings:
        if drawing.title not in keys:
            boxes.setdefault(drawing.title, set()).update(drawing.pages.values())
    by_name: dict[str, list[str]] = {}
    for key in sorted(set(pages).difference(keys.values())) if boxes else ():
        by_name.setdefault(name_of(decode_page_name(key) or ""), []).append(key)
    chosen = {}
    for title, own in boxes.items():
        possible = [*by_name.get(name_of(_slashed(title)), ()), *filter(is_hashed, by_name.get("", ()))]
        fitting = [key for key in possible if key not in own and could_be_page_of(key, _slashed(title))]
        chosen[title] = max(fitting, key=len, default=f"/{title}")
    claims = Counter(chosen.values())
    return keys | {title: key if claims[key] == 1 else f"/{title}" for title, key in chosen.items()}


def _could_be_reversed(drawing: Drawing) -> bool:
    """Every box of an included-by graph has a link."""
    return drawing.title.endswith(HEADER_ENDINGS) and drawing.lines.keys() - {ROOT} == drawing.pages.keys() != set()


def _looks_reversed(drawing: Drawing) -> bool:
    names = (decode_page_name(page) or "" for page in drawing.pages.values())
    return _could_be_reversed(drawing) and any(name.endswith(UNIT_ENDINGS) for name in names)


def is_source(page: Page) -> bool:
    """Doxygen also documents Markdown, Python and the like."""
    return page.path is None or page.path.endswith(SOURCE_ENDINGS) or bool(page.listed)


def stated_paths(pages: Iterable[Page]) -> list[str]:
    return [to_nfc(page.path.replace("\\", "/")) for page in pages if page.path]


def exist_under(root: str, paths: Sequence[str]) -> bool:
    """A quick look, so that an unrelated working folder is never listed."""
    for path in paths[:: max(len(paths) // 50, 1)]:
        tails = [path[match.end() :] for match in re.finditer("/", path)] if is_absolute(path) else [path]
        if any(os.path.isfile(os.path.join(root, tail)) for tail in tails if "\0" not in tail):
            return True
    return False


def rebasing(paths: Sequence[str], tree: Tree, namesakes: Namesakes) -> Callable[[str], str] | None:
    """How the docs' paths map to the tree's: Doxygen may have run in a subfolder, or on another machine.

    None if the tree does not hold these files.
    """
    votes: Counter[tuple[str, str]] = Counter()
    relative = [path for path in paths if not is_absolute(path)]
    for path in paths:
        if is_absolute(path):
            cut = next((match.end() for match in re.finditer("/", path) if tree.real(path[match.end() :])), None)
            votes.update([(path[:cut], "")] if cut else ())
        else:
            votes.update(("", root) for root in namesakes.roots(path))
    ranked = sorted(votes, key=lambda move: (-votes[move], move))
    strip = next((old for old, _ in ranked if old), None)
    additions = [new for old, new in ranked if not old]
    add = additions[0] if additions else None
    if add and (2 * votes["", add] <= len(relative) or (additions[1:] and votes["", additions[1]] == votes["", add])):
        add = "" if "" in additions else None
    if strip is None and add is None:
        return None
    return lambda path: path.removeprefix(strip or "") if is_absolute(path) else (add or "") + path
