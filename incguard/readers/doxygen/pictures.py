"""Graphs as DOT and as SVG. Both state every edge and label, and mark where they were cut short."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from html import unescape
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.model import Origin
from incguard.readers.doxygen.facts import ROOT, Drawing
from incguard.readers.doxygen.markup import Element, has_class, parse_xml, text_of
from incguard.readers.doxygen.page_names import graph_name, names_a_file, page_of

_QUOTED = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_STATEMENT = re.compile(
    rf'"?\b(Node\d+)"?\s*(?:->\s*"?(Node\d+)"?\s*)?(?:\[((?:[^\]\["]|{_QUOTED}){{0,5000}})\])?|{_QUOTED}', re.S
)
_ATTRIBUTE = re.compile(rf"\b(\w+)\s*=\s*({_QUOTED}|<<[^\n]{{0,2000}}?>>|[\w.]+)", re.S)


class _Node(NamedTuple):
    label: str
    link: str
    cut: bool
    line: int


def read_dot(text: str, document: str) -> Drawing | None:
    """None if it is not an include graph."""
    header = re.search(rf"digraph\s+({_QUOTED})\s*\{{", text)
    if not text.rstrip().endswith("}"):
        raise IncguardError(f"{document}: the graph is cut off: it has no closing brace")
    if not header:
        return None
    nodes, edges = {}, []
    line, counted, reverse = 1, 0, False
    for statement in _STATEMENT.finditer(text, header.end()):
        line, counted = line + text.count("\n", counted, statement.start()), statement.start()
        attributes = {name: _dot_value(value) for name, value in _ATTRIBUTE.findall(statement[3] or "")}
        if statement[2]:
            edges.append((statement[1], statement[2], line))
            reverse |= attributes.get("dir") == "back"
        elif statement[1]:
            label = attributes.get("label", "")
            cut = attributes.get("color") == "red" or label.startswith("<<i>")
            label = unescape(re.sub(r"<[^<>]*>", "", label[1:-1])) if label.startswith("<<") else label
            nodes[statement[1]] = _Node(label, attributes.get("URL", ""), cut, line)
    return _drawing(document, unescape(header[1][1:-1]), nodes, edges, reverse)


def _dot_value(value: str) -> str:
    return (
        re.sub(r"\\(.)", lambda match: "" if match[1] in "l\n" else match[1], value[1:-1], flags=re.S)
        if value[0] == '"'
        else value
    )


def read_svg(text: str, document: str) -> Drawing | None:
    """None if it is not an include graph, or holds only outlines, as `svg:cairo` writes."""
    title, nodes, edges, reverse = "", {}, [], None
    for group in parse_xml(text, document).iter("{*}g"):
        name, line = text_of(group.find("{*}title")).strip(), group.sourceline or 1
        if has_class(group, "graph"):
            title = name
        elif has_class(group, "node"):
            anchor = group.find(".//{*}a")
            links = [] if anchor is None else [value for key, value in anchor.items() if key.endswith("href")]
            label = "".join(_unindented(text_of(part)) for part in group.iter("{*}text")).strip()
            cut = any(part.get("stroke") == "red" for part in group.iter("{*}polygon"))
            nodes[name] = _Node(label, links[0] if links else "", cut, line)
        elif has_class(group, "edge") and "->" in name:
            source, _, target = name.partition("->")
            edges.append((source, target, line))
            reverse = _points_backward(group) if reverse is None else reverse
    return _drawing(document, title, nodes, edges, reverse)


def _unindented(text: str) -> str:
    return text.strip() if "\n" in text else text


def _points_backward(edge: Element) -> bool | None:
    """An SVG has no direction attribute, but an included-by graph has its arrowheads at the start of each curve."""
    curve, head = edge.find(".//{*}path"), edge.find(".//{*}polygon")
    if curve is None or head is None:
        return None
    along, tip = (
        [complex(float(x), float(y)) for x, y in re.findall(r"(-?\d{1,9}(?:\.\d+)?),(-?\d{1,9}(?:\.\d+)?)", text)]
        for text in (curve.get("d", ""), head.get("points", ""))
    )
    return abs(tip[0] - along[0]) < abs(tip[0] - along[-1]) if along and tip else None


def _drawing(
    document: str, title: str, nodes: Mapping[str, _Node], edges: Sequence[tuple[str, str, int]], reverse: bool | None
) -> Drawing | None:
    name = graph_name(document)
    if not nodes or not (name or names_a_file(title)) or any("#" in node.link for node in nodes.values()):
        return None
    # The root is always written first, whatever its number.
    number = {node: index for index, node in enumerate(nodes, ROOT)}
    if stray := next((line for *ends, line in edges if not nodes.keys() >= set(ends)), None):
        raise IncguardError(f"{document}:{stray}: this edge names a node that the graph does not have")
    return Drawing(
        Origin(document, next(iter(nodes.values())).line),
        title,
        {number[key]: page_of(node.link) for key, node in nodes.items() if node.link and number[key] != ROOT},
        {number[key]: node.line for key, node in nodes.items()},
        [(number[source], number[target], line) for source, target, line in edges],
        stated=True,
        page=name[0] if name else None,
        reverse=name[1] if name else reverse,
        labels={number[key]: node.label for key, node in nodes.items()},
        cut={number[key] for key, node in nodes.items() if node.cut},
    )
