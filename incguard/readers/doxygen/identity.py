"""Which file each page and each graph's root is, and where it lies in the project."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from incguard.files.text import composed
from incguard.files.tree import Tree
from incguard.graph.names import HEADER_ENDINGS, SOURCE_ENDINGS, UNIT_ENDINGS, name_of
from incguard.readers.compiler.places import is_absolute
from incguard.readers.doxygen.facts import ROOT, Drawing, Facts, Page
from incguard.readers.doxygen.page_names import decode_page_name
from incguard.readers.source.inference import Namesakes


def _ends_with(path: str, suffix: str) -> bool:
    return f"/{path}".endswith(f"/{suffix}")


def identify_roots(facts: Facts) -> None:
    """Gives every drawing a page and a direction, and every linked box a page."""
    linked = set().union(*(drawing.pages.values() for drawing in facts.drawings))
    linked.update(each.page for page in facts.pages.values() for each in page.listed or () if each.page)
    by_name: dict[str, list[str]] = {}
    for key in sorted(linked | facts.pages.keys()):
        by_name.setdefault(name_of(decode_page_name(key) or ""), []).append(key)
    named = {drawing.page: drawing.title for drawing in facts.drawings if drawing.page}
    titles: dict[str, set[str]] = {}
    for drawing in facts.drawings:
        titles.setdefault(name_of(drawing.title), set()).add(drawing.title)
    for index, drawing in enumerate(facts.drawings):
        key = drawing.page or _key_by_title(drawing, by_name.get(name_of(drawing.title), []), named, titles)
        reverse = _looks_reversed(drawing) if drawing.reverse is None else drawing.reverse
        facts.guessed_direction += [drawing.origin.path] * (
            drawing.reverse is None and not reverse and _could_be_reversed(drawing)
        )
        facts.drawings[index] = drawing._replace(page=key, reverse=reverse)
        facts.add(Page(key, drawing.title.replace("\\", "/"), placed="/" in drawing.title.replace("\\", "/")))
        for box, label in drawing.labels.items() if reverse else ():
            if box in drawing.pages:
                facts.add(Page(drawing.pages[box], label, placed="/" in label))
    for key in sorted(linked - facts.pages.keys()):
        facts.add(Page(key))


def _key_by_title(
    drawing: Drawing, keys: Sequence[str], named: Mapping[str, str], titles: Mapping[str, set[str]]
) -> str:
    """A root with no page name joins the one page that its path alone ends in, but never a box of its own map."""
    title = drawing.title
    if known := next((key for key, other in named.items() if other == title), None):
        return known
    own = set(drawing.pages.values())
    fitting = [
        key for key in keys if key not in own and key not in named and _ends_with(title, decode_page_name(key) or "")
    ]
    if fitting:
        key = max(fitting, key=len)
        if sum(_ends_with(other, decode_page_name(key) or "") for other in titles[name_of(title)]) == 1:
            return key
    return f"/{title}"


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
    return [composed(page.path.replace("\\", "/")) for page in pages if page.path]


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
