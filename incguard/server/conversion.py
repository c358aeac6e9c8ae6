"""From marks and edits to the protocol's types, whose lines count from 0 and whose columns are the client's."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from lsprotocol import types

from incguard.engine.result import ERROR, Edit
from incguard.server.actions import Action
from incguard.server.marks import Mark, Related

_DIRECTIVE = r"""(?:\#|%:|\b(?:export\s+)?import\b)[^"<;]*?(?:"[^"]*"|<[^>]*>|;)"""
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Converter:
    """For one file."""

    def __init__(self, text: str, encoding: str, uri_of: Callable[[str], str]) -> None:
        self._lines = re.split(r"\r\n|\r|\n", text)
        self._codec, self._unit = _CODECS[encoding]
        self._uri_of = uri_of

    def diagnostic(self, mark: Mark) -> types.Diagnostic:
        severity = types.DiagnosticSeverity.Error if mark.severity == ERROR else types.DiagnosticSeverity.Warning
        return types.Diagnostic(
            range=self.range_of_line(mark.line),
            message=mark.message,
            severity=severity,
            code=mark.code,
            source="incguard",
            related_information=list(map(self._related, mark.related)) or None,
            data={"leads-there": True} if mark.leads_there else None,
        )

    def range_of_line(self, number: int) -> types.Range:
        """Of the include there, or else of all its text."""
        found = re.search(_DIRECTIVE, self._line(number)) or re.search(r"\S(.*\S)?", self._line(number))
        start, end = found.span() if found else (0, 0)
        return types.Range(self._position(number, start), self._position(number, end))

    def code_action(self, action: Action, uri: str, shown: Sequence[types.Diagnostic]) -> types.CodeAction:
        return types.CodeAction(
            title=action.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[
                each for each in shown if each.range.start.line + 1 == action.line and each.code == action.code
            ],
            is_preferred=action.is_fix,
            edit=types.WorkspaceEdit(changes={uri: self._text_edits(action.edits)}),
        )

    def _text_edits(self, edits: Sequence[Edit]) -> list[types.TextEdit]:
        converted = []
        for edit in edits:
            start = self._position(edit.line, edit.column)
            end = self._position(edit.end_line, edit.end_column)
            converted.append(types.TextEdit(types.Range(start, end), edit.text))
        return converted

    def _related(self, related: Related) -> types.DiagnosticRelatedInformation:
        start = types.Position(related.line - 1, 0)
        location = types.Location(self._uri_of(related.path), types.Range(start, start))
        return types.DiagnosticRelatedInformation(location, related.message)

    def _line(self, number: int) -> str:
        return self._lines[number - 1] if number <= len(self._lines) else ""

    def _position(self, number: int, column: int) -> types.Position:
        before = self._line(number)[:column].encode(self._codec, "surrogatepass")
        return types.Position(number - 1, len(before) // self._unit)
