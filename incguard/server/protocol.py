"""Speaks the protocol. All work on projects is done in one other thread, so that messages are always read."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from incguard.server.progress import LoadProgress
from incguard.server.publishing import Document, Documents, Publisher, path_of
from incguard.server.workspace import Workspace
from incguard.session.request import CheckOptions, Request
from incguard.version import __version__

_POLL_SECONDS = 1
_Answer = TypeVar("_Answer")


class Server:
    def __init__(self, request: Request, options: CheckOptions) -> None:
        self.connection = LanguageServer("incguard", __version__, types.TextDocumentSyncKind.Full)
        self._publisher = Publisher(self.connection)
        self._progress = LoadProgress(self.connection)
        workers = request.workers._replace(progress=self._progress.report)
        self._workspace = Workspace(request._replace(workers=workers), options)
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
        self._workspace.folders = list(filter(None, map(path_of, uris)))
        jobs = [_repeat(self._check), _repeat(self._watch), self._exit_with_client(parameters.process_id)]
        # What has been imported stays for good, so the collector need not go through it after each check.
        gc.freeze()
        self._tasks = list(map(asyncio.create_task, jobs))

    def _shut_down(self, _parameters: None) -> None:
        self._exit_code = 0

    def _take_text(self, parameters: types.DidOpenTextDocumentParams) -> None:
        uri = parameters.text_document.uri
        if path := path_of(uri):
            document = self.connection.workspace.get_text_document(uri)
            self._documents[path] = Document(uri, document.source.removeprefix("\ufeff"), document.version)
            self._needs_check.set()

    def _close(self, parameters: types.DidCloseTextDocumentParams) -> None:
        self._documents.pop(path_of(parameters.text_document.uri), None)
        self._needs_check.set()
        self._needs_look.set()

    async def _hover(self, parameters: types.HoverParams) -> types.Hover | None:
        documents = dict(self._documents)
        path = path_of(parameters.text_document.uri)
        line = parameters.position.line + 1
        text = await self._in_worker(documents, lambda: self._workspace.hover_text(path, line))
        if text is None:
            return None
        content = types.MarkupContent(types.MarkupKind.Markdown, text)
        return types.Hover(content, self._publisher.converter(path, documents).range_of_line(line))

    async def _code_actions(self, parameters: types.CodeActionParams) -> list[types.CodeAction]:
        documents = dict(self._documents)
        uri = parameters.text_document.uri
        path = path_of(uri)
        lines = range(parameters.range.start.line + 1, parameters.range.end.line + 2)
        actions = await self._in_worker(documents, lambda: self._workspace.actions(path, lines))
        converter = self._publisher.converter(path, documents)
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
            self._workspace.set_buffers({path: document.content for path, document in documents.items()})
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
