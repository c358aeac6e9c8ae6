"""A diagram as DOT or Mermaid. Violating edges are red and bold, and edges that no input states are dashed."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.errors import plural
from incguard.explain.diagram import Arrow, Diagram
from incguard.reports.context import printable, xml_without_commands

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


# Cuts a diagram down to what Mermaid draws with its default settings, which a diagram cannot raise.

MAX_CHARACTERS = 50_000
MAX_ARROWS = 500


class CutDiagram(NamedTuple):
    diagram: Diagram  # its last box holds the `note`
    note: str


def fits_mermaid(diagram: Diagram) -> bool:
    if len(diagram.arrows) > MAX_ARROWS:
        return False
    # JavaScript counts a string's length in UTF-16 units.
    return len(render_mermaid(diagram).encode("utf-16-le")) // 2 <= MAX_CHARACTERS


def cut_for_mermaid(diagram: Diagram, errors: AbstractSet[tuple[int, int]]) -> CutDiagram:
    """`errors` holds the boxes at the ends of each arrow that stands for an error. Those are the last to go."""

    def importance(arrow: Arrow) -> tuple[bool, bool, bool, int]:
        ends = (arrow.source, arrow.target)
        return ends in errors, arrow.is_violating, not diagram.focused.isdisjoint(ends), arrow.include_count

    arrows = sorted(diagram.arrows, key=importance, reverse=True)[:MAX_ARROWS]
    # A box that has lost its arrows would look as if it had none, so only those that never had any are drawn alone.
    connected = _boxes_of(diagram.arrows)
    lone_boxes = [box for box in range(len(diagram.labels)) if box not in connected]
    lone_boxes.sort(key=lambda box: box not in diagram.focused)

    def with_first(count: int) -> CutDiagram:
        """The arrows come first, and then the lone boxes."""
        box_count = max(0, count - len(arrows))
        return _part(diagram, arrows[:count], lone_boxes[:box_count])

    counts = range(len(arrows) + len(lone_boxes) + 1)
    first_too_large = bisect_left(counts, True, key=lambda count: not fits_mermaid(with_first(count).diagram))
    return with_first(first_too_large - 1)


def _boxes_of(arrows: Sequence[Arrow]) -> set[int]:
    return {box for arrow in arrows for box in (arrow.source, arrow.target)}


def _part(diagram: Diagram, arrows: Sequence[Arrow], lone_boxes: Sequence[int]) -> CutDiagram:
    boxes = sorted(_boxes_of(arrows).union(lone_boxes))
    new_box = {box: index for index, box in enumerate(boxes)}
    lost_arrows = plural(len(diagram.arrows) - len(arrows), "edge")
    lost_boxes = plural(len(diagram.labels) - len(boxes), "node")
    note = f"Left out, to stay within Mermaid's limits: {lost_arrows} and {lost_boxes}."
    part = Diagram(
        labels=[*(diagram.labels[box] for box in boxes), note],
        focused={new_box[box] for box in diagram.focused if box in new_box},
        arrows=[arrow._replace(source=new_box[arrow.source], target=new_box[arrow.target]) for arrow in sorted(arrows)],
    )
    return CutDiagram(part, note)
