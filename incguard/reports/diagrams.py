"""A diagram as DOT or Mermaid. Violating edges are red and bold, and edges that no input states are dashed."""

from __future__ import annotations

import re

from incguard.explain.diagram import Arrow, Diagram
from incguard.reports.ci_commands import xml_without_commands
from incguard.reports.context import printable

_VIOLATION_COLOR = "#d1242f"
_FOCUS_COLOR = "#fff1b8"
# Punctuation, and an underscore that is not between letters or digits, which Mermaid would take for emphasis.
_MERMAID_MARKUP = r"[^\w ./+-]|(?<![^\W_])_|_(?![^\W_])"


def render_dot(diagram: Diagram) -> str:
    lines = [
        "digraph includes {",
        "  rankdir=LR;",
        '  node [shape=box, style=rounded, fontname="Helvetica"];',
    ]
    for box, label in enumerate(diagram.labels):
        attributes = [f'label="{_dot_text(label)}"']
        if box in diagram.focused:
            attributes += ['style="rounded,filled"', f'fillcolor="{_FOCUS_COLOR}"']
        lines.append(_dot_statement(f"n{box}", attributes))
    lines += map(_dot_arrow, diagram.arrows)
    lines.append("}")
    return "\n".join(lines) + "\n"


def _dot_text(label: str) -> str:
    quoted = printable(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return xml_without_commands(quoted)


def _dot_arrow(arrow: Arrow) -> str:
    attributes = []
    if arrow.include_count > 1:
        attributes.append(f'label="{arrow.include_count}"')
    if arrow.is_violating:
        attributes += [f'color="{_VIOLATION_COLOR}"', "penwidth=2.5"]
    if not arrow.is_stated:
        attributes.append("style=dashed")
    return _dot_statement(f"n{arrow.source} -> n{arrow.target}", attributes)


def _dot_statement(subject: str, attributes: list[str]) -> str:
    if not attributes:
        return f"  {subject};"
    return f"  {subject} [{', '.join(attributes)}];"


def render_mermaid(diagram: Diagram) -> str:
    lines = ["flowchart LR"]
    for box, label in enumerate(diagram.labels):
        lines.append(f'  n{box}["{_mermaid_text(label)}"]')
    lines += map(_mermaid_arrow, diagram.arrows)
    violating = [str(index) for index, arrow in enumerate(diagram.arrows) if arrow.is_violating]
    if violating:
        lines.append(f"  linkStyle {','.join(violating)} stroke:{_VIOLATION_COLOR},stroke-width:3px")
    for box in sorted(diagram.focused):
        lines.append(f"  style n{box} fill:{_FOCUS_COLOR},color:#000")
    return "\n".join(lines) + "\n"


def _mermaid_text(label: str) -> str:
    return re.sub(_MERMAID_MARKUP, lambda match: f"#{ord(match[0])};", printable(label))


def _mermaid_arrow(arrow: Arrow) -> str:
    if arrow.is_stated:
        link = "-->"
    else:
        link = "-.->"
    if arrow.include_count > 1:
        link += f"|{arrow.include_count}|"
    return f"  n{arrow.source} {link} n{arrow.target}"
