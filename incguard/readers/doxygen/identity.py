"""Which file each graph's root is, and which way the graph points."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from incguard.graph.endings import is_header, is_unit
from incguard.graph.names import name_of
from incguard.readers.doxygen.facts import ROOT, Drawing, Facts, Page, key_without_page, page_at
from incguard.readers.doxygen.page_names import could_be_page_of, decode_page_name, is_hashed, with_slashes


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
