"""Graphs as DOT and as SVG. Both state every edge and label, and mark where they were cut short."""

import re
from collections.abc import Mapping, Sequence
from html import unescape
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.model import Origin
from incguard.readers.doxygen.facts import ROOT, Drawing, Edge
from incguard.readers.doxygen.formats import graph_name, names_a_file, page_of
from incguard.readers.doxygen.markup import Element, has_class, parse_xml, text_of

_QUOTED = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_HEADER = re.compile(rf"digraph\s+(?P<title>{_QUOTED})\s*\{{")
# Other quoted text is matched too, so that nothing inside it is taken for a statement.
_STATEMENT = re.compile(
    r'"?\b(?P<node>Node\d+)"?\s*(?:->\s*"?(?P<child>Node\d+)"?\s*)?'
    rf'(?:\[(?P<attributes>(?:[^\]\["]|{_QUOTED}){{0,5000}})\])?|{_QUOTED}',
    re.S,
)
_ATTRIBUTE = re.compile(rf"\b(\w+)\s*=\s*({_QUOTED}|<<[^\n]{{0,2000}}?>>|[\w.]+)", re.S)
_POINT = re.compile(r"(-?\d{1,9}(?:\.\d+)?),(-?\d{1,9}(?:\.\d+)?)")


class _Node(NamedTuple):
    label: str
    link: str
    cut: bool
    line: int


class _Arrow(NamedTuple):
    """An edge between nodes that have no numbers yet."""

    parent: str
    child: str
    line: int


def read_dot(text: str, document: str) -> Drawing | None:
    """None if it is not an include graph."""
    if not text.rstrip().endswith("}"):
        raise IncguardError(f"{document}: the graph is cut off: it has no closing brace")
    header = _HEADER.search(text)
    if not header:
        return None
    nodes = {}
    arrows = []
    reverse = False
    line = 1
    previous_start = 0
    for statement in _STATEMENT.finditer(text, header.end()):
        line += text.count("\n", previous_start, statement.start())
        previous_start = statement.start()
        attributes = _dot_attributes(statement["attributes"] or "")
        if statement["child"]:
            arrows.append(_Arrow(statement["node"], statement["child"], line))
            if attributes.get("dir") == "back":
                reverse = True
        elif statement["node"]:
            nodes[statement["node"]] = _dot_node(attributes, line)
    title = unescape(header["title"][1:-1])
    return _drawing(document, title, nodes, arrows, reverse)


def _dot_attributes(text: str) -> dict[str, str]:
    attributes = {}
    for name, value in _ATTRIBUTE.findall(text):
        if value.startswith('"'):
            value = re.sub(r"(?s)\\(.)", _dot_escape, value[1:-1])
        attributes[name] = value
    return attributes


def _dot_escape(escape: re.Match[str]) -> str:
    """Long labels and long lines are broken, and the breaks are no part of the name."""
    character = escape[1]
    if character in ("l", "\n"):
        return ""
    return character


def _dot_node(attributes: Mapping[str, str], line: int) -> _Node:
    label = attributes.get("label", "")
    is_cut = attributes.get("color") == "red" or label.startswith("<<i>")
    if label.startswith("<<"):
        html = label[1:-1]
        label = unescape(re.sub(r"<[^<>]*>", "", html))
    return _Node(label, attributes.get("URL", ""), is_cut, line)


def read_svg(text: str, document: str) -> Drawing | None:
    """None if it is not an include graph, or holds only outlines, as `svg:cairo` writes."""
    title = ""
    nodes = {}
    arrows = []
    reverse = None
    for group in parse_xml(text, document).iter("{*}g"):
        name = text_of(group.find("{*}title")).strip()
        line = group.sourceline or 1
        if has_class(group, "graph"):
            title = name
        elif has_class(group, "node"):
            nodes[name] = _svg_node(group, line)
        elif has_class(group, "edge") and "->" in name:
            parent, _, child = name.partition("->")
            arrows.append(_Arrow(parent, child, line))
            if reverse is None:
                reverse = _points_backward(group)
    return _drawing(document, title, nodes, arrows, reverse)


def _svg_node(group: Element, line: int) -> _Node:
    label = ""
    for label_line in group.iter("{*}text"):
        text = text_of(label_line)
        is_reindented = "\n" in text
        if is_reindented:
            text = text.strip()
        label += text
    is_cut = any(border.get("stroke") == "red" for border in group.iter("{*}polygon"))
    return _Node(label.strip(), _svg_link(group), is_cut, line)


def _svg_link(group: Element) -> str:
    anchor = group.find(".//{*}a")
    if anchor is None:
        return ""
    for name, value in anchor.items():
        # It may be in the xlink namespace.
        if name.endswith("href"):
            return value
    return ""


def _points_backward(edge: Element) -> bool | None:
    """An SVG has no direction attribute, but an included-by graph has its arrowheads at the start of each curve."""
    curve = _points(edge.find(".//{*}path"), "d")
    arrowhead = _points(edge.find(".//{*}polygon"), "points")
    if not curve or not arrowhead:
        return None
    distance_to_start = abs(arrowhead[0] - curve[0])
    distance_to_end = abs(arrowhead[0] - curve[-1])
    return distance_to_start < distance_to_end


def _points(shape: Element | None, attribute: str) -> list[complex]:
    if shape is None:
        return []
    coordinates = _POINT.findall(shape.get(attribute, ""))
    return [complex(float(x), float(y)) for x, y in coordinates]


def _drawing(
    document: str, title: str, nodes: Mapping[str, _Node], arrows: Sequence[_Arrow], reverse: bool | None
) -> Drawing | None:
    name = graph_name(document)
    is_about_a_file = name is not None or names_a_file(title)
    links_to_members = any("#" in node.link for node in nodes.values())
    if not nodes or not is_about_a_file or links_to_members:
        return None
    # The root is always written first, whatever its number.
    boxes = dict(enumerate(nodes.values(), ROOT))
    drawing = Drawing(
        Origin(document, boxes[ROOT].line),
        title,
        pages={box: page_of(node.link) for box, node in boxes.items() if node.link and box != ROOT},
        lines={box: node.line for box, node in boxes.items()},
        edges=_numbered_edges(arrows, dict(zip(nodes, boxes)), document),
        stated=True,
        reverse=reverse,
        labels={box: node.label for box, node in boxes.items()},
        cut={box for box, node in boxes.items() if node.cut},
    )
    if name:
        return drawing._replace(page=name.page, reverse=name.reverse)
    return drawing


def _numbered_edges(arrows: Sequence[_Arrow], box_of: Mapping[str, int], document: str) -> list[Edge]:
    edges = []
    for arrow in arrows:
        if arrow.parent not in box_of or arrow.child not in box_of:
            raise IncguardError(f"{document}:{arrow.line}: this edge names a node that the graph does not have")
        edges.append((box_of[arrow.parent], box_of[arrow.child], arrow.line))
    return edges
