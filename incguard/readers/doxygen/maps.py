"""Image maps, as Doxygen writes them and as people paste them.

Pasted maps are rarely well-formed XML, and importing lxml takes longer than reading hundreds, so this uses regexes.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Mapping, Sequence
from html import unescape
from itertools import pairwise
from operator import add

from incguard.errors import IncguardError
from incguard.graph.model import Origin
from incguard.readers.doxygen.facts import ROOT, Drawing, Edge
from incguard.readers.doxygen.formats import GraphName, decode_page_name, graph_name, names_a_file, page_of

_ATTRIBUTES = r"""(?P<attributes>(?:[^<>"']|"[^"]*"|'[^']*'){0,2000})"""
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+?)(?=/?(?:\s|$)))""")
_MAP_START = re.compile(r"(?i)<map\s+(?:id|name)\s*=")
_MAP_END = re.compile(r"</(?i:map)\s*>")
_TAG = re.compile(f"<(?i:map|area){_ATTRIBUTES}>")
# It takes half the time with [0-9] for a digit, and with only one character left out of a set.
_BOX_AS_WRITTEN = re.compile(
    r'\n<area shape="rect" id="node([0-9]{1,6})" (?:href="([^"]*)" |)title="[^"]*" alt="" '
    r'coords="[0-9]+,([0-9]{1,9}),[0-9]+,([0-9]{1,9})"/>'
)
_COPIED_ID = r"a?(?P<escaped>\w*_8\w+?)(?:dep)?|(?P<plain>.+\.\w+?)dep"


class _Areas:
    """The boxes of one map as columns, in the file's order, since a release has 100,000. And its edges."""

    def __init__(self) -> None:
        self.numbers: list[int] = []  # of the boxes that have one
        self.links: list[str] = []  # empty for a box with none
        self.centres: list[int] = []  # the top plus the bottom
        self.lines: list[int] = []
        self.edges: list[Edge] = []


def read_maps(text: str, document: str) -> Iterator[Drawing]:
    """The include maps in `text`. Maps of other kinds are passed over."""
    starts = [match.start() for match in _MAP_START.finditer(text)]
    limits = [*starts[1:], len(text)]
    line = 1
    previous_start = 0
    previous_end = 0
    for start, limit in zip(starts, limits):
        line += text.count("\n", previous_start, start)
        opening = _TAG.match(text, start)
        closing = _MAP_END.search(text, start, limit)
        if not opening or not closing:
            raise IncguardError(f"{document}:{line}: the map is cut off: it has no closing </map>")
        preamble = text[previous_end:start]
        _refuse_stray_areas(preamble, document, line)
        name = _name_in_caption(preamble)
        if name is None and len(starts) == 1:
            name = graph_name(document)
        attributes = _attributes(opening["attributes"])
        title = attributes.get("id") or attributes.get("name", "")
        body = text[opening.end() : closing.start()]
        first_line = line + opening[0].count("\n")
        drawing = read_map(body, title, Origin(document, line), first_line)
        if drawing:
            drawing = _as_include_graph(drawing, name)
        if drawing:
            yield drawing
        previous_start = start
        previous_end = closing.end()
    _refuse_stray_areas(text[previous_end:], document, line)


def _attributes(text: str) -> dict[str, str]:
    values = {}
    for name, double_quoted, single_quoted, bare in _ATTRIBUTE.findall(text):
        values[name.lower()] = double_quoted or single_quoted or bare
    if "&" not in text:
        return values
    return {name: unescape(value) for name, value in values.items()}


def _refuse_stray_areas(text: str, document: str, line: int) -> None:
    if "<area" in text and "<html" not in text:
        raise IncguardError(f"{document}:{line}: a map is cut off: there are <area> tags outside any <map>")


def _name_in_caption(preamble: str) -> GraphName | None:
    """People paste a map under the name of its file."""
    words = re.findall(r"[\w.-]+", preamble[-1000:])
    for word in reversed(words):
        name = graph_name(word)
        if name:
            return name
    return None


def _as_include_graph(drawing: Drawing, name: GraphName | None) -> Drawing | None:
    """None if neither its name nor its title is a file's."""
    if name:
        return drawing._replace(page=name.page, reverse=name.reverse)
    if names_a_file(drawing.title):
        return drawing
    # A map copied out of a page has the escaped path for its id.
    copied = re.fullmatch(_COPIED_ID, drawing.title)
    if copied is None:
        return None
    path = copied["plain"] or decode_page_name(copied["escaped"]) or drawing.title
    return drawing._replace(title=path, reverse=drawing.title.endswith("dep"))


def read_map(body: str, title: str, origin: Origin, first_line: int) -> Drawing | None:
    """`body` is what stands between <map> and </map>. None if it is not an include graph."""
    areas = _read_areas_as_written(body, first_line)
    if areas is None:
        areas = _read_areas(body, origin.path, first_line)
        links_to_members = any("#" in link for link in areas.links)
        if links_to_members:
            return None
    count = len(areas.lines)
    is_numbered = len(areas.numbers) == count
    order: Sequence[int] = areas.numbers
    if not is_numbered:
        order = range(ROOT, ROOT + count)
    if not areas.edges and not _has_root(order, areas.links):
        return _drawing_without_root(areas, title, origin)

    pages = {box: page_of(link) for box, link in zip(order, areas.links) if link}
    pages.pop(ROOT, None)
    drawing = Drawing(origin, title, pages, lines=dict(zip(order, areas.lines)))
    if areas.edges:
        _refuse_stray_edges(areas.edges, drawing)
        return drawing._replace(edges=areas.edges, stated=True)
    rows = rows_of(areas.centres)
    if not is_numbered:
        return drawing._replace(depth=max(rows))
    return drawing._replace(edges=_inferred_edges(drawing, order, rows), depth=max(rows))


def _has_root(order: Sequence[int], links: Sequence[str]) -> bool:
    """The root has no link."""
    return ROOT in order and not links[order.index(ROOT)]


def _drawing_without_root(areas: _Areas, title: str, origin: Origin) -> Drawing:
    """Before 1.8.15 the root and the unlinked boxes have no area."""
    pages = {box: page_of(link) for box, link in enumerate(areas.links, ROOT + 1)}
    lines = dict(enumerate(areas.lines, ROOT + 1))
    return Drawing(origin, title, pages, lines)


def _refuse_stray_edges(edges: Sequence[Edge], drawing: Drawing) -> None:
    for parent, child, line in edges:
        if parent not in drawing.lines or child not in drawing.lines:
            raise IncguardError(f"{drawing.origin.path}:{line}: this edge names a box that the map does not have")


def _inferred_edges(drawing: Drawing, order: Sequence[int], rows: Sequence[int]) -> list[Edge]:
    children = infer_children(order, rows, drawing.pages)
    edges = []
    for parent in sorted(children):
        for child in sorted(children[parent]):
            edges.append((parent, child, drawing.lines[child]))
    return edges


def _read_areas_as_written(body: str, first_line: int) -> _Areas | None:
    """The fast way. None unless the map holds only boxes, one to a line, just as Graphviz wrote them."""
    boxes = _BOX_AS_WRITTEN.findall(body)
    count = len(boxes)
    is_one_to_a_line = body.count("\n") == count + 1 and body.endswith("\n")
    if count == 0 or body.count("<") != count or not is_one_to_a_line:
        return None
    numbers, links, tops, bottoms = zip(*boxes)
    all_links = "".join(links)
    if "&" in all_links or "#" in all_links:
        return None
    areas = _Areas()
    areas.numbers = list(map(int, numbers))
    areas.links = list(links)
    areas.centres = list(map(add, map(int, tops), map(int, bottoms)))
    areas.lines = list(range(first_line + 1, first_line + 1 + count))
    return areas


def _read_areas(body: str, document: str, line: int) -> _Areas:
    areas = _Areas()
    previous_start = 0
    for match in re.finditer(r"(?i)<area\b", body):
        start = match.start()
        line += body.count("\n", previous_start, start)
        previous_start = start
        attributes = {}
        tag = _TAG.match(body, start)
        if tag:
            attributes = _attributes(tag["attributes"])
        edge = re.fullmatch(r"edge\d+_Node(?P<parent>\d{1,9})_Node(?P<child>\d{1,9})", attributes.get("id", ""))
        if edge:
            areas.edges.append((int(edge["parent"]), int(edge["child"]), line))
        elif attributes.get("shape", "rect").lower() != "poly":
            _add_box(areas, attributes, document, line)
    return areas


def _add_box(areas: _Areas, attributes: dict[str, str], document: str, line: int) -> None:
    coordinates = re.findall(r"-?\d{1,9}", attributes.get("coords", ""))
    if len(coordinates) != 4:
        raise IncguardError(f"{document}:{line}: this <area> is damaged or cut off: it has no valid coords")
    _left, top, _right, bottom = coordinates
    node = re.fullmatch(r"[nN]ode(?P<number>\d{1,9})", attributes.get("id", ""))
    if node:
        areas.numbers.append(int(node["number"]))
    areas.links.append(attributes.get("href", ""))
    areas.centres.append(int(top) + int(bottom))
    areas.lines.append(line)


# Edges from a map that states none, as Doxygen up to 1.9.6 writes them.
# Four facts pin most boxes to one parent: numbers are depth-first discovery order; Graphviz writes, for each node in
# number order, its children not yet written; a child lies in a lower row than its parent; and a box with no link has no
# children. Where more than one parent is possible, none is chosen.
# By the second fact, the parent's number never falls along the file, and it rises wherever the box numbers fall.

_ROW_TOLERANCE = 8  # in doubled pixels, like the centres


def rows_of(centres: Sequence[int]) -> list[int]:
    """The row of each vertical centre, from 0 at the top."""
    heights = sorted(set(centres))
    row = 0
    row_at = {heights[0]: row}
    for above, height in pairwise(heights):
        if height - above > _ROW_TOLERANCE:
            row += 1
        row_at[height] = row
    return [row_at[centre] for centre in centres]


def infer_children(order: Sequence[int], rows: Sequence[int], linked: Container[int]) -> dict[int, set[int]]:
    """The certain children of each box. Empty if the layout admits no solution.

    `order` is the boxes' numbers as the file lists them, and `rows` is their rows.
    """
    every_number = list(range(ROOT, ROOT + len(order)))
    if order[0] != ROOT or sorted(order) != every_number:
        return {}
    possible = _possible_parents(dict(zip(order, rows)), linked)
    if possible is None:
        return {}
    boxes = order[1:]
    lowest = _lowest_parents(boxes, possible)
    if lowest is None:
        return {}
    highest = _highest_parents(boxes, possible)
    children: dict[int, set[int]] = {}
    for box, parent, highest_parent in zip(boxes, lowest, highest):
        if parent != highest_parent:
            continue
        if parent not in children:
            # A box that has any child found the next number first.
            children[parent] = {parent + 1}
        children[parent].add(box)
    return children


def _possible_parents(row: Mapping[int, int], linked: Container[int]) -> dict[int, tuple[int, ...]] | None:
    """For each box, the linked boxes that the search may still have been in, in number order."""
    possible = {}
    stack: tuple[int, ...] = (ROOT,)
    for box in range(ROOT + 1, ROOT + len(row)):
        while row[stack[-1]] >= row[box]:
            stack = stack[:-1]
            if not stack:
                return None
        possible[box] = stack
        if box in linked:
            stack = (*stack, box)
    return possible


def _lowest_parents(boxes: Sequence[int], possible: Mapping[int, Sequence[int]]) -> list[int] | None:
    lowest = []
    parent = ROOT
    previous_box = ROOT
    for box in boxes:
        if box < previous_box:
            parent += 1
        choices = possible[box]
        position = bisect_left(choices, parent)
        if position == len(choices):
            return None
        parent = choices[position]
        lowest.append(parent)
        previous_box = box
    return lowest


def _highest_parents(boxes: Sequence[int], possible: Mapping[int, Sequence[int]]) -> list[int]:
    """It cannot fail where `_lowest_parents` found a solution."""
    highest = []
    past_the_last = ROOT + len(boxes) + 1
    parent = past_the_last
    next_box = past_the_last
    for box in reversed(boxes):
        if next_box < box:
            parent -= 1
        choices = possible[box]
        parent = choices[bisect_right(choices, parent) - 1]
        highest.append(parent)
        next_box = box
    highest.reverse()
    return highest
