"""A diagram as DOT or Mermaid. Violating edges are red and bold, and edges that no input states are dashed."""

from __future__ import annotations

import re

from incguard.explain.diagram import Diagram
from incguard.reports.context import printable

_RED, _FOCUS = "#d1242f", "#fff1b8"


def render_dot(diagram: Diagram) -> str:
    lines = ["digraph includes {", "  rankdir=LR;", '  node [shape=box, style=rounded, fontname="Helvetica"];']
    for node, label in enumerate(diagram.labels):
        text = printable(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        focus = f', style="rounded,filled", fillcolor="{_FOCUS}"' if node in diagram.focused else ""
        lines.append(f'  n{node} [label="{text}"{focus}];')
    for arrow in diagram.arrows:
        options = [f'label="{arrow.includes}"'] * (arrow.includes > 1)
        options += [f'color="{_RED}"', "penwidth=2.5"] * arrow.violating + ["style=dashed"] * (not arrow.stated)
        lines.append(f"  n{arrow.source} -> n{arrow.target}" + (f" [{', '.join(options)}];" if options else ";"))
    return "\n".join([*lines, "}\n"])


def render_mermaid(diagram: Diagram) -> str:
    lines = ["flowchart LR"]
    for node, label in enumerate(diagram.labels):
        text = re.sub(r"[^\w ./+-]|(?<![^\W_])_|_(?![^\W_])", lambda match: f"#{ord(match[0])};", printable(label))
        lines.append(f'  n{node}["{text}"]')
    for arrow in diagram.arrows:
        count = f"|{arrow.includes}|" if arrow.includes > 1 else ""
        lines.append(f"  n{arrow.source} {'-->' if arrow.stated else '-.->'}{count} n{arrow.target}")
    if violating := [str(index) for index, arrow in enumerate(diagram.arrows) if arrow.violating]:
        lines.append(f"  linkStyle {','.join(violating)} stroke:{_RED},stroke-width:3px")
    lines += [f"  style n{node} fill:{_FOCUS},color:#000" for node in sorted(diagram.focused)]
    return "\n".join(lines) + "\n"
