"""What every format needs: where it will be read, and how to keep users' text as text."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from collections.abc import Set as AbstractSet
from typing import TYPE_CHECKING, NamedTuple

from incguard.engine.result import ChainStep, Finding
from incguard.graph.model import IncludeGraph
from incguard.names.use import Use

if TYPE_CHECKING:
    from incguard.cost.costs import Costs

# What a report may know of where it will be read, and of the files on disk.

_STYLES = {"error": "1;31", "warning": "1;33", "good": "1;32", "bold": "1", "dim": "2", "note": "36"}
# Control characters, line separators, changes of writing direction, surrogates and non-characters.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def printable(text: str) -> str:
    """Users' text on one line, with nothing in it that a terminal or a log viewer would obey."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda match: match[0].encode("unicode_escape").decode(), text)


def lines_of(failure: str) -> list[str]:
    """A failure may go on in indented lines, as for a remedy to paste. Any other line break is a user's text."""
    return re.split(r"\n(?=  )", failure)


def on_one_line(failure: str) -> str:
    return " ".join(line.strip(" ") for line in lines_of(failure))


class Place(NamedTuple):
    path: str
    line: int | None
    is_source: bool = True  # as opposed to a generated document

    def __str__(self) -> str:
        if self.line:
            return f"{printable(self.path)}:{self.line}"
        return printable(self.path)


class ReportContext(NamedTuple):
    color: bool = False
    unicode: bool = True
    is_after_fixing: bool = False
    # Both take a path below the project root.
    exists: Callable[[str], bool] = lambda _path: False
    source_line: Callable[[str, int], str | None] = lambda _path, _line: None
    prefix: str = ""  # from the working folder down to the project root
    repository_prefix: str = ""  # from the repository's top down to the project root
    document_in_repository: Callable[[str], str] = str
    bytes_before: int = 0  # in the step summary that the report is added to
    groups: Callable[[IncludeGraph], Mapping[str, AbstractSet[int]]] = lambda _graph: {}
    targets: Callable[[IncludeGraph], Mapping[str, AbstractSet[int]]] = lambda _graph: {}  # those of the build
    use_of: Callable[[ChainStep], Use] = lambda _step: Use()
    costs: Callable[[IncludeGraph], Costs | None] = lambda _graph: None

    def paint(self, text: str, style: str) -> str:
        if not self.color or not text:
            return text
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"

    @property
    def arrow(self) -> str:
        if self.unicode:
            return "→"
        return "->"

    def place(self, finding: Finding, in_repository: bool = False) -> Place:
        """The file to edit if it is at hand and holds the finding, else the generated document that shows it."""
        if finding.origin and not self._source_shows(finding):
            path = finding.origin.path
            if in_repository:
                path = self.document_in_repository(path)
            return Place(path, finding.origin.line, is_source=False)
        prefix = self.prefix
        if in_repository:
            prefix = self.repository_prefix
        if prefix and self.exists(finding.path):
            return Place(prefix + finding.path, finding.line)
        return Place(finding.path, finding.line)

    def _source_shows(self, finding: Finding) -> bool:
        """Docs may be older than the sources, and then hold includes that the sources do not."""
        if not self.exists(finding.path):
            return False
        for step in finding.chain:
            if step.source == finding.path and step.line == finding.line:
                return self.source_of(step) is not None
        return True

    def source_of(self, step: ChainStep) -> str | None:
        """The line of the source that holds this include, if it still does."""
        if not step.line:
            return None
        text = self.source_line(step.source, step.line)
        if text is None or not _may_include(text, step):
            return None
        return text


def _may_include(text: str, step: ChainStep) -> bool:
    """False only if the line plainly is something else. It may name a macro, or go on in the next line."""
    named = re.search(r'(?:include|import)\w*\s*["<]([^">]+)[">]', text)
    if named is None:
        return re.search(r"#|%:|include|import|module|\\\s*$", text) is not None
    name = re.split(r"[/\\]", named[1])[-1].lower()
    return name in step.target.lower() or name in (step.spelling or "").lower()


# Keeps a CI runner from obeying users' text, in any output that may end up in a job's log.
# GitHub obeys a line that starts with `::` or holds `##[`, and Azure Pipelines one that holds `##vso[`. Where a format
# has escapes, they are used, so that its readers still get the same text.

_INLINE_COMMAND = r"##(?=(?:vso)?\[)"
_LINE_COMMAND = r"(?m)^([^\S\n]*)::"


def text_without_commands(text: str) -> str:
    return _with_second_marks(text, hash_mark="# ", colon=" :")


def json_without_commands(text: str) -> str:
    """Also for TOML, whose strings have the same escapes."""
    return _with_second_marks(text, hash_mark="\\u0023", colon="\\u003a")


def xml_without_commands(text: str) -> str:
    """Also for DOT, whose labels have the same character references."""
    return _with_second_marks(text, hash_mark="&#35;", colon="&#58;")


def _with_second_marks(text: str, hash_mark: str, colon: str) -> str:
    """Writes the second mark of each `##` or `::` that starts a command in another way."""
    # Nearly every output has neither, and is spared the regexes.
    if "##" in text:
        text = re.sub(_INLINE_COMMAND, lambda _: f"#{hash_mark}", text)
    if "::" in text:
        text = re.sub(_LINE_COMMAND, lambda match: f"{match[1]}:{colon}", text)
    return text


# The layout that incguard's own JSON formats share.


def json_text(fields: Mapping[str, object]) -> str:
    """ASCII, so that it survives any console, with one record per line, so that it diffs well and is written fast."""
    lines = [f"{json.dumps(name)}: {_value_text(value)}" for name, value in fields.items()]
    return json_without_commands("{" + ",\n ".join(lines) + "}\n")


def _value_text(value: object) -> str:
    if isinstance(value, list) and value:
        records = ",\n  ".join(map(json.dumps, value))
        return f"[\n  {records}\n ]"
    return json.dumps(value)
