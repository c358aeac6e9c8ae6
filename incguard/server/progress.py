"""Shows the editor that a project is being loaded."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count

from lsprotocol import types
from pygls.lsp.server import LanguageServer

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
