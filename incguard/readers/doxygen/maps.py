"""Image maps, as Doxygen writes them and as people paste them.

Pasted maps are rarely well-formed XML, and importing lxml takes longer than reading hundreds, so this uses regexes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from incguard.errors import IncguardError
from incguard.graph.model import Origin
from incguard.readers.doxygen.facts import ROOT, Drawing
from incguard.readers.doxygen.layout import infer_edges, rows_of
from incguard.readers.doxygen.page_names import decode_page_name, graph_name, names_a_file, page_of

_ATTRIBUTES = r"""((?:[^<>"']|"[^"]*"|'[^']*'){0,2000})"""
MAP_START = r"(?i)<map\s+(?:id|name)\s*="
_AS_WRITTEN = re.compile(
    r'\n<area shape="rect" id="node(\d{1,6})"(?: href="([^"&#]*)")? title="[^"\n'
    r']*" alt="" coords="\d+,(\d{1,9}),\d+,(\d{1,9})"/>'
)
# A box's number (or "" for none), link, top and bottom.
Box = tuple[str, str, str, str]


def _attributes(text: str) -> dict[str, str]:
    pairs = re.findall(r"""(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+?)(?=/?(?:\s|$)))""", text)
    values = {name.lower(): double or single or bare for name, double, single, bare in pairs}
    if "&" in text:
        from html import unescape

        return {name: unescape(value) for name, value in values.items()}
    return values


def read_maps(text: str, document: str) -> Iterator[Drawing]:
    """The include maps in `text`. Maps of other kinds are passed over."""
    starts = [match.start() for match in re.finditer(MAP_START, text)]
    previous_end, line, counted = 0, 1, 0
    for start, limit in zip(starts, [*starts[1:], len(text)]):
        line, counted = line + text.count("\n", counted, start), start
        closing = re.compile(r"</(?i:map)\s*>").search(text, start, limit)
        opening = re.compile(f"<...{_ATTRIBUTES}>").match(text, start)
        if not closing or not opening:
            raise IncguardError(f"{document}:{line}: the map is cut off: it has no closing </map>")
        preamble, previous_end = text[previous_end:start], closing.end()
        _refuse_stray_areas(preamble, document, line)
        attributes = _attributes(opening[1])
        title = attributes.get("id") or attributes.get("name", "")
        caption = [word for word in re.findall(r"[\w.-]+", preamble[-1000:]) if graph_name(word)]
        name = graph_name(caption[-1]) if caption else graph_name(document) if len(starts) == 1 else None
        body = text[opening.end() : closing.start()]
        drawing = read_map(body, title, Origin(document, line), line + opening[0].count("\n"))
        if drawing and name:
            yield drawing._replace(page=name[0], reverse=name[1])
        elif drawing and names_a_file(title):
            yield drawing
        elif drawing and (inline := re.fullmatch(r"a?(\w*_8\w+?)(dep)?|(.+\.\w+?)(dep)", title)):
            # A map copied out of a page has the escaped path for its id.
            yield drawing._replace(
                title=inline[3] or decode_page_name(inline[1]) or title, reverse=title.endswith("dep")
            )
    _refuse_stray_areas(text[previous_end:], document, line)


def _refuse_stray_areas(text: str, document: str, line: int) -> None:
    if "<area" in text and "<html" not in text:
        raise IncguardError(f"{document}:{line}: a map is cut off: there are <area> tags outside any <map>")


def read_map(body: str, title: str, origin: Origin, first_line: int) -> Drawing | None:
    """`body` is what stands between <map> and </map>. None if it is not an include graph."""
    boxes: list[Box] = _AS_WRITTEN.findall(body)
    edges: list[tuple[int, int, int]] = []
    if len(boxes) == body.count("<") == body.count("\n") - 1:
        box_lines = list(range(first_line + 1, first_line + 1 + len(boxes)))
    else:
        boxes, box_lines, edges = _read_areas(body, origin.path, first_line)
        if any("#" in link for _, link, _, _ in boxes):
            return None
    numbered = all(number for number, _, _, _ in boxes)
    order = [int(box[0]) for box in boxes] if numbered else list(range(ROOT, ROOT + len(boxes)))
    if boxes and (order[0] != ROOT or boxes[0][1]) and not edges and (ROOT not in order or boxes[order.index(ROOT)][1]):
        # Before 1.8.15 the root and the unlinked boxes have no area.
        numbers = range(ROOT + 1, ROOT + 1 + len(boxes))
        return Drawing(
            origin,
            title,
            dict(zip(numbers, (page_of(box[1]) for box in boxes))),
            dict(zip(numbers, box_lines)),
            (),
            False,
        )
    pages = {number: page_of(box[1]) for number, box in zip(order, boxes) if box[1] and number != ROOT}
    lines = dict(zip(order, box_lines))
    if edges:
        if stray := next((line for *ends, line in edges if not lines.keys() >= set(ends)), None):
            raise IncguardError(f"{origin.path}:{stray}: this edge names a box that the map does not have")
        return Drawing(origin, title, pages, lines, edges, True)
    if not boxes:
        return Drawing(origin, title, {}, {}, (), False)
    centres = [int(top) + int(bottom) for _, _, top, bottom in boxes]
    rows = rows_of(centres)
    if numbered:
        inferred = infer_edges(order, dict(zip(order, map(rows.__getitem__, centres))), pages)
        edges = [(parent, child, lines[child]) for parent, child in inferred]
    return Drawing(origin, title, pages, lines, edges, False, depth=max(rows.values()))


def _read_areas(body: str, document: str, line: int) -> tuple[list[Box], list[int], list[tuple[int, int, int]]]:
    boxes, box_lines, edges = [], [], []
    counted = 0
    tag = re.compile(f"<....{_ATTRIBUTES}>")
    for start in re.finditer(r"(?i)<area\b", body):
        line, counted = line + body.count("\n", counted, start.start()), start.start()
        area = tag.match(body, start.start())
        attributes = _attributes(area[1]) if area else {}
        name = attributes.get("id", "")
        if edge := re.fullmatch(r"edge\d+_Node(\d{1,9})_Node(\d{1,9})", name):
            edges.append((int(edge[1]), int(edge[2]), line))
        elif attributes.get("shape", "rect").lower() != "poly":
            corners = re.findall(r"-?\d{1,9}", attributes.get("coords", ""))
            if len(corners) != 4:
                raise IncguardError(f"{document}:{line}: this <area> is damaged or cut off: it has no valid coords")
            number = re.fullmatch(r"[nN]ode(\d{1,9})", name)
            boxes.append((number[1] if number else "", attributes.get("href", ""), corners[1], corners[3]))
            box_lines.append(line)
    return boxes, box_lines, edges
