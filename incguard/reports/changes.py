"""The answer of `incguard diff`, as text, Markdown and JSON."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from incguard.errors import plural
from incguard.explain.changes import ChangedInclude, ChangedValue, Changes, FolderDependency
from incguard.explain.growth import Growth
from incguard.reports.context import Place, ReportContext, json_text, printable
from incguard.reports.growth import growth_json, markdown_lines, method_text, text_paragraphs
from incguard.reports.markdown import code, escaped

_SHOWN_ROWS = 20

Change = TypeVar("Change")


class _Section(NamedTuple):
    title: str
    rows: list[str]


class _Notation(NamedTuple):
    """How one format writes a change."""

    path: Callable[[str], str]
    arrow: str

    def place(self, include: ChangedInclude) -> str:
        place = Place(include.source, include.line)
        return self.path(str(place))

    def include(self, include: ChangedInclude) -> str:
        return f"{self.place(include)} {self.arrow} {self.path(include.target)}"

    def dependency(self, dependency: FolderDependency) -> str:
        source = self.path(dependency.source)
        target = self.path(dependency.target)
        text = f"{source} {self.arrow} {target}, by {self.place(dependency.example)}"
        if dependency.include_count > 1:
            text += f" and {dependency.include_count - 1:,} more"
        return text

    def value(self, value: ChangedValue) -> str:
        return f"{value.new - value.old:+,} {self.path(value.path)} ({value.old:,} {self.arrow} {value.new:,})"


def render_text(changes: Changes, growth: Growth | None, max_growth: float | None, context: ReportContext) -> str:
    paragraphs = text_paragraphs(growth, max_growth, context) if growth else []
    sections = _sections(changes, _Notation(printable, context.arrow))
    for section in sections:
        lines = [context.paint(section.title, "bold")]
        lines += [f"  {row}" for row in section.rows]
        paragraphs.append("\n".join(lines))
    if not sections:
        paragraphs.append(_no_change(changes))
    paragraphs += _caveats(changes)
    if growth:
        paragraphs.append(method_text(growth))
    return "\n\n".join(paragraphs) + "\n"


def render_markdown(changes: Changes, growth: Growth | None, max_growth: float | None) -> str:
    lines = ["## Changes to the include graph"]
    if growth:
        lines += markdown_lines(growth, max_growth)
    sections = _sections(changes, _Notation(code, "→"))
    for section in sections:
        lines += ["", f"### {section.title}", ""]
        lines += [f"- {row}" for row in section.rows]
    if not sections:
        lines += ["", _no_change(changes)]
    for caveat in _caveats(changes):
        lines += ["", caveat]
    if growth:
        lines += ["", escaped(method_text(growth))]
    return "\n".join(lines) + "\n"


def _no_change(changes: Changes) -> str:
    if _unknown_count(changes):
        return "No change is certain."
    return "The include graphs are the same."


def _caveats(changes: Changes) -> list[str]:
    count = _unknown_count(changes)
    if not count:
        return []
    return [f"Left out: {plural(count, 'include')} that one side shows, and that the other may have without showing."]


def _unknown_count(changes: Changes) -> int:
    return changes.added.unknown_count + changes.removed.unknown_count


def _sections(changes: Changes, notation: _Notation) -> list[_Section]:
    added = changes.added
    removed = changes.removed
    sections = [
        _counted_section("New dependencies between folders", added.folder_dependencies, notation.dependency),
        _counted_section(
            "Dependencies between folders that are gone", removed.folder_dependencies, notation.dependency
        ),
        _counted_section("Files added", added.files, notation.path),
        _counted_section("Files removed", removed.files, notation.path),
        _counted_section("Includes added", added.includes, notation.include),
        _counted_section("Includes removed", removed.includes, notation.include),
        _Section("Largest changes in depth", _rows(changes.depths, notation.value)),
        _Section("Largest changes in files pulled in", _rows(changes.pulled_in_counts, notation.value)),
    ]
    return [section for section in sections if section.rows]


def _counted_section(title: str, changes: Sequence[Change], describe: Callable[[Change], str]) -> _Section:
    return _Section(f"{title} ({len(changes):,})", _rows(changes, describe))


def _rows(changes: Sequence[Change], describe: Callable[[Change], str]) -> list[str]:
    rows = [describe(change) for change in changes[:_SHOWN_ROWS]]
    if len(changes) > _SHOWN_ROWS:
        rows.append(f"... and {len(changes) - _SHOWN_ROWS:,} more, in --format json")
    return rows


def render_json(changes: Changes, growth: Growth | None) -> str:
    added = changes.added
    removed = changes.removed
    return json_text(
        {
            "version": 1,
            "cost": growth and growth_json(growth),
            "files-added": added.files,
            "files-removed": removed.files,
            "includes-added": list(map(_include_json, added.includes)),
            "includes-removed": list(map(_include_json, removed.includes)),
            "includes-undecided": _unknown_count(changes),
            "folder-dependencies-added": list(map(_dependency_json, added.folder_dependencies)),
            "folder-dependencies-removed": list(map(_dependency_json, removed.folder_dependencies)),
            "depth": list(map(_value_json, changes.depths)),
            "weight": list(map(_value_json, changes.pulled_in_counts)),
        }
    )


def _include_json(include: ChangedInclude) -> dict[str, Any]:
    return {"from": include.source, "to": include.target, "line": include.line}


def _dependency_json(dependency: FolderDependency) -> dict[str, Any]:
    return {
        "from": dependency.source,
        "to": dependency.target,
        "includes": dependency.include_count,
        "example": _include_json(dependency.example),
    }


def _value_json(value: ChangedValue) -> dict[str, Any]:
    return {"path": value.path, "old": value.old, "new": value.new}
