"""GitHub Actions annotations, followed by the text report, since GitHub shows only ten of each level."""

from __future__ import annotations

from incguard.reports import text
from incguard.reports.scene import Scene, printable
from incguard.reports.wording import chain_places, label, one_line
from incguard.verdict.result import Result


def _data(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(value: str) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")


def render(result: Result, scene: Scene) -> str:
    lines = [f"::error title=incguard::{_data(printable(failure))}" for failure in result.failures]
    for finding in result.findings:
        place = scene.place(finding, in_repository=True)
        parts = [f"{place}: {printable(one_line(finding, place))}"]
        parts += [f"  {where}" for where, _ in chain_places(finding.chain)] if finding.chain[1:] else []
        parts += [printable(finding.reason)] if finding.reason else []
        path = "\n".join(map(printable, place.path.split("\n")))
        properties = f"file={_property(path)},line={place.line or 1},title={_property(printable(label(finding)))}"
        lines.append(f"::{finding.severity} {properties}::" + _data("\n".join(parts)))
    # A file name or a source line that starts with `::` must not be obeyed as a command.
    report = text.render(result, scene._replace(color=False)).replace("##[", "## [")
    lines += [line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line for line in report.splitlines()]
    return "\n".join(lines) + "\n"
