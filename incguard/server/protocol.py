"""Speaks the protocol. All work on projects is done in one other thread, so that messages are always read."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext, suppress
from itertools import count
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidRequest
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCRequest
from pygls.uris import from_fs_path, to_fs_path

from incguard.cost.compiler import Compiler
from incguard.engine.result import ERROR, Edit
from incguard.fs.disk import DiskSnapshot
from incguard.fs.text import decode_source
from incguard.server.marks import Action, Mark, Related
from incguard.server.workspace import Buffer, Workspace
from incguard.session.request import CheckOptions, Request
from incguard.version import __version__

# Sends the client the diagnostics that have changed.


class Document(NamedTuple):
    uri: str
    path: str  # the real one
    text: str
    version: int | None = None

    @property
    def buffer(self) -> Buffer:
        return Buffer(self.text.encode(errors="replace"), _path_as_named(self.uri))


# The open ones, by address, with the one that was edited last at the end. Through links, a file may be open twice.
Documents = Mapping[str, Document]


class _Shown(NamedTuple):
    path: str
    marks: list[Mark]
    document: Document | None  # if it was open


class Publisher:
    def __init__(self, connection: LanguageServer) -> None:
        self._connection = connection
        self._shown: dict[str, _Shown] = {}  # by address
        self._logged: list[Mark] = []

    def publish(self, marks_by_path: Mapping[str, list[Mark]], documents: Documents) -> None:
        """Every version of an open file gets an answer, since its ranges may have moved."""
        before = self._shown
        self._shown = {
            uri: _Shown(each.path, marks_by_path.get(each.path, []), each) for uri, each in documents.items()
        }
        for path in sorted(marks_by_path.keys() - {"", *(each.path for each in documents.values())}):
            self._shown.setdefault(_uri_of(path, documents), _Shown(path, marks_by_path[path], None))
        for uri in sorted(before.keys() - self._shown.keys()):
            self._send(types.PublishDiagnosticsParams(uri, []))
        for uri, new in self._shown.items():
            if new != before.get(uri):
                diagnostics = list(map(self.converter(uri, documents).diagnostic, new.marks))
                version = new.document.version if new.document else None
                self._send(types.PublishDiagnosticsParams(uri, diagnostics, version))
        self._log(marks_by_path.get("", []))

    def converter(self, uri: str, documents: Documents) -> Converter:
        text = documents[uri].text if uri in documents else _saved_text(path_of(uri))
        encoding = self._connection.workspace.position_encoding or "utf-16"
        return Converter(text, encoding, lambda path: _uri_of(path, documents))

    def _send(self, parameters: types.PublishDiagnosticsParams) -> None:
        self._connection.text_document_publish_diagnostics(parameters)

    def _log(self, marks: list[Mark]) -> None:
        """For errors that are about no file."""
        if marks == self._logged:
            return
        self._logged = marks
        for mark in marks:
            self._connection.window_log_message(types.LogMessageParams(types.MessageType.Error, mark.message))


def _path_as_named(uri: str) -> str:
    """It is empty for what is no file, such as an untitled buffer."""
    # pygls would take this host for one on the network.
    path = to_fs_path(re.sub(r"(?i)^file://localhost/", "file:///", uri))
    if not path or "\0" in path:
        return ""
    return os.path.abspath(path)


def path_of(uri: str) -> str:
    """The real one, or else empty."""
    path = _path_as_named(uri)
    return path and DiskSnapshot().real_path(path)


def _uri_of(path: str, documents: Documents) -> str:
    for document in documents.values():
        if document.path == path:
            return document.uri
    return from_fs_path(path) or ""


def _saved_text(path: str) -> str:
    try:
        return decode_source(DiskSnapshot().read(path))
    except OSError:
        return ""


# The server itself.

_POLL_SECONDS = 1
_Answer = TypeVar("_Answer")


class _Protocol(LanguageServerProtocol):
    def handle_message(self, message: RPCMessage) -> None:
        """pygls drops a request that comes after the shutdown, and the client would wait for ever."""
        if self._shutdown and isinstance(message, RPCRequest):
            error = JsonRpcInvalidRequest("The server has been shut down.")
            self._send_response(message.id, error=error.to_response_error())
        else:
            super().handle_message(message)


class Server:
    def __init__(self, request: Request, options: CheckOptions, compiler: Compiler) -> None:
        self.connection = LanguageServer(
            "incguard", __version__, types.TextDocumentSyncKind.Full, protocol_cls=_Protocol
        )
        self._publisher = Publisher(self.connection)
        self._progress = LoadProgress(self.connection)
        workers = request.workers._replace(progress=self._progress.report)
        self._workspace = Workspace(request._replace(workers=workers), options, compiler)
        self._worker = ThreadPoolExecutor(1)
        self._documents: dict[str, Document] = {}
        self._needs_check = asyncio.Event()
        self._needs_look = asyncio.Event()
        self._checking = asyncio.Lock()  # keeps a request from coming between the two halves of a check
        self._tasks: list[asyncio.Task[None]] = []
        self._exit_code = 1  # as the protocol has it, until the client asks for a shutdown

        quick_fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
        self._handle(types.INITIALIZE, self._start)
        self._handle(types.SHUTDOWN, self._shut_down)
        self._handle(types.EXIT, lambda _: self.exit())
        self._handle(types.TEXT_DOCUMENT_DID_OPEN, self._take_text)
        self._handle(types.TEXT_DOCUMENT_DID_CHANGE, self._take_text)
        self._handle(types.TEXT_DOCUMENT_DID_CLOSE, self._close)
        self._handle(types.TEXT_DOCUMENT_DID_SAVE, lambda _: self._needs_look.set())
        self._handle(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda _: self._needs_look.set())
        self._handle(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._change_folders)
        self._answer(types.TEXT_DOCUMENT_HOVER, self._hover)
        self._answer(types.TEXT_DOCUMENT_CODE_ACTION, self._code_actions, quick_fixes)

    def exit(self) -> None:
        """At once. Python would wait for a check that is under way, and for the thread that reads messages."""
        os._exit(self._exit_code)

    def _handle(self, method: str, handler: Callable[[Any], None]) -> None:
        # pygls sets attributes on what it is given, which a bound method does not allow.
        self.connection.feature(method)(lambda parameters: handler(parameters))

    def _answer(self, method: str, handler: Callable[[Any], Awaitable[Any]], options: object = None) -> None:
        async def answer(parameters: Any) -> Any:
            async with self._checking:
                return await handler(parameters)

        self.connection.feature(method, options)(answer)

    def _start(self, parameters: types.InitializeParams) -> None:
        uris = [folder.uri for folder in parameters.workspace_folders or ()] or [parameters.root_uri or ""]
        self._workspace.folders = list(filter(None, map(_path_as_named, uris)))
        jobs = [_repeat(self._check), _repeat(self._watch), self._exit_with_client(parameters.process_id)]
        # What has been imported stays for good, so the collector need not go through it after each check.
        gc.freeze()
        self._tasks = list(map(asyncio.create_task, jobs))

    def _change_folders(self, parameters: types.DidChangeWorkspaceFoldersParams) -> None:
        removed = {_path_as_named(folder.uri) for folder in parameters.event.removed}
        added = [_path_as_named(folder.uri) for folder in parameters.event.added]
        kept = [folder for folder in self._workspace.folders if folder not in removed]
        self._workspace.folders = [*kept, *filter(None, added)]
        self._worker.submit(self._workspace.leave, removed)
        self._needs_check.set()

    def _shut_down(self, _parameters: None) -> None:
        self._exit_code = 0

    def _take_text(self, parameters: types.DidOpenTextDocumentParams) -> None:
        uri = parameters.text_document.uri
        if path := path_of(uri):
            document = self.connection.workspace.get_text_document(uri)
            self._documents.pop(uri, None)
            self._documents[uri] = Document(uri, path, document.source.removeprefix("\ufeff"), document.version)
            self._needs_check.set()

    def _close(self, parameters: types.DidCloseTextDocumentParams) -> None:
        self._documents.pop(parameters.text_document.uri, None)
        self._needs_check.set()
        self._needs_look.set()

    async def _hover(self, parameters: types.HoverParams) -> types.Hover | None:
        documents = dict(self._documents)
        uri = parameters.text_document.uri
        path = path_of(uri)
        line = parameters.position.line + 1
        text = await self._in_worker(documents, lambda: self._workspace.hover_text(path, line))
        if text is None:
            return None
        content = types.MarkupContent(types.MarkupKind.Markdown, text)
        return types.Hover(content, self._publisher.converter(uri, documents).range_of_line(line))

    async def _code_actions(self, parameters: types.CodeActionParams) -> list[types.CodeAction]:
        documents = dict(self._documents)
        uri = parameters.text_document.uri
        path = path_of(uri)
        if uri in documents:
            # The edits must fit this text, though the file may be open under another address too.
            documents[uri] = documents.pop(uri)
        lines = range(parameters.range.start.line + 1, parameters.range.end.line + 2)
        actions = await self._in_worker(documents, lambda: self._workspace.actions(path, lines))
        converter = self._publisher.converter(uri, documents)
        return [converter.code_action(action, uri, parameters.context.diagnostics) for action in actions]

    async def _check(self) -> None:
        """Edits that come in meanwhile are taken together, in the next round."""
        await self._needs_check.wait()
        async with self._checking:
            self._needs_check.clear()
            documents = dict(self._documents)
            is_loading = await self._in_worker(documents, self._workspace.has_project_to_load)
            async with self._progress.shown() if is_loading else nullcontext():
                marks = await self._in_worker(documents, self._workspace.check)
            self._publisher.publish(marks, documents)
            if self._workspace.has_new_results:
                self._publisher.publish(await self._in_worker(documents, self._workspace.all_marks), documents)
                # The collector is off, so that it never runs between an edit and its answer.
                self._worker.submit(gc.collect)

    async def _watch(self) -> None:
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._needs_look.wait(), _POLL_SECONDS)
        is_urgent = self._needs_look.is_set()
        self._needs_look.clear()
        changed = await asyncio.to_thread(self._workspace.changed_projects, is_urgent)
        if changed is not None:
            await self._in_worker(dict(self._documents), lambda: self._workspace.refresh(changed))
            self._needs_check.set()

    async def _exit_with_client(self, process: int | None) -> None:
        """A child of the client may keep the pipe open. In a container, the client's number means nothing."""
        if process and _is_running(process):
            while _is_running(process):
                await asyncio.sleep(_POLL_SECONDS)
            self.exit()

    async def _in_worker(self, documents: Documents, work: Callable[[], _Answer]) -> _Answer:
        def with_buffers() -> _Answer:
            self._workspace.set_buffers({document.path: document.buffer for document in documents.values()})
            return work()

        return await asyncio.wrap_future(self._worker.submit(with_buffers))


async def _repeat(step: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await step()
        except Exception:
            logging.exception("incguard: internal error. Please report it.")


def _is_running(process: int) -> bool:
    # On Windows this signal would end the process.
    if os.name == "nt":
        return False
    try:
        os.kill(process, 0)
    except (OSError, OverflowError):
        return False
    return True


# From marks and edits to the protocol's types, whose lines count from 0 and whose columns are the client's.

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


# Shows the editor that a project is being loaded.

_PATIENCE_SECONDS = 0.5


class LoadProgress:
    def __init__(self, connection: LanguageServer) -> None:
        self._connection = connection
        self._tokens = (f"incguard/{number}" for number in count())
        self._send: Callable[[types.WorkDoneProgressReport], object] | None = None
        self._last = types.WorkDoneProgressReport()

    def report(self, label: str, done: int, total: int) -> None:
        """It is called in the worker's thread."""
        report = types.WorkDoneProgressReport(message=label, percentage=100 * done // total)
        send = self._send
        if send and report != self._last:
            self._last = report
            send(report)

    @asynccontextmanager
    async def shown(self) -> AsyncIterator[None]:
        """The load waits only a moment for the client to agree."""
        token = next(self._tokens)
        beginning = asyncio.create_task(self._begin(token))
        await asyncio.wait([beginning], timeout=_PATIENCE_SECONDS)
        try:
            yield
        finally:
            beginning.cancel()
            if self._send:
                self._send = None
                self._connection.work_done_progress.end(token, types.WorkDoneProgressEnd())

    async def _begin(self, token: str) -> None:
        window = self._connection.client_capabilities.window
        if not window or not window.work_done_progress:
            return
        progress = self._connection.work_done_progress
        # Otherwise a late answer would find its request cancelled.
        await asyncio.shield(progress.create_async(token))
        progress.begin(token, types.WorkDoneProgressBegin(title="Reading includes", percentage=0))
        loop = asyncio.get_running_loop()
        self._send = lambda report: loop.call_soon_threadsafe(progress.report, token, report)
