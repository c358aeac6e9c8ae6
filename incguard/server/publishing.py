"""Sends the client the diagnostics that have changed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from incguard.fs.disk import DiskSnapshot
from incguard.fs.text import decode_source
from incguard.server.conversion import Converter
from incguard.server.marks import Mark


class Document(NamedTuple):
    uri: str
    text: str
    version: int | None = None

    @property
    def content(self) -> bytes:
        return self.text.encode(errors="replace")


Documents = Mapping[str, Document]  # the open ones, by real path


class _Shown(NamedTuple):
    marks: list[Mark]
    document: Document | None  # if it was open


class Publisher:
    def __init__(self, connection: LanguageServer) -> None:
        self._connection = connection
        self._shown: dict[str, _Shown] = {}

    def publish(self, marks_by_path: Mapping[str, list[Mark]], documents: Documents) -> None:
        """Every version of an open file gets an answer, since its ranges may have moved."""
        before = self._shown
        paths = sorted(marks_by_path.keys() | documents.keys(), key=lambda path: path not in documents)
        self._shown = {path: _Shown(marks_by_path.get(path, []), documents.get(path)) for path in paths}
        for path, old in before.items():
            if path in self._shown and old.document is documents.get(path):
                continue
            old_uri = _uri_of(path, old.document)
            if path and (path not in self._shown or old_uri != _uri_of(path, documents.get(path))):
                self._send(types.PublishDiagnosticsParams(old_uri, []))
        for path, new in self._shown.items():
            if new == before.get(path):
                continue
            if path:
                diagnostics = list(map(self.converter(path, documents).diagnostic, new.marks))
                version = new.document.version if new.document else None
                self._send(types.PublishDiagnosticsParams(_uri_of(path, new.document), diagnostics, version))
            else:
                self._log(new.marks)

    def converter(self, path: str, documents: Documents) -> Converter:
        text = documents[path].text if path in documents else _saved_text(path)
        encoding = self._connection.workspace.position_encoding or "utf-16"
        return Converter(text, encoding, lambda other: _uri_of(other, documents.get(other)))

    def _send(self, parameters: types.PublishDiagnosticsParams) -> None:
        self._connection.text_document_publish_diagnostics(parameters)

    def _log(self, marks: list[Mark]) -> None:
        """For errors that are about no file."""
        for mark in marks:
            self._connection.window_log_message(types.LogMessageParams(types.MessageType.Error, mark.message))


def path_of(uri: str) -> str:
    """The real one. It is empty for what is no file, such as an untitled buffer."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    if not path or "\0" in path:
        return ""
    return DiskSnapshot().real_path(path)


def _uri_of(path: str, document: Document | None) -> str:
    if document:
        return document.uri
    return from_fs_path(path) or ""


def _saved_text(path: str) -> str:
    try:
        return decode_source(DiskSnapshot().read(path))
    except OSError:
        return ""
