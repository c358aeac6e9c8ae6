"""Every finding, one line each."""

from __future__ import annotations

from incguard.reports.scene import Scene
from incguard.reports.text import closing_lines, first_line
from incguard.reports.wording import one_line
from incguard.verdict.result import Result


def render(result: Result, scene: Scene) -> str:
    lines = [first_line(finding, scene, one_line(finding, scene.place(finding))) for finding in result.findings]
    return "\n".join([*lines, *closing_lines(result, scene)]) + "\n"
