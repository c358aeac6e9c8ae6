"""The language server, from an edit to its diagnostics."""

from __future__ import annotations

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.runs import Run
from benchmarks.timing import Command, Cost, Incguard

# Longer than the server takes to tidy up after a check.
_PAUSE_SECONDS = 1
# Gives the new text, from the saved one and a number that is new each time.
Edit = Callable[[str, int], str]


def adding_one_of(lines: Sequence[str]) -> Edit:
    """The include's line differs too, so that no text comes twice."""
    return lambda text, number: "\n" * (number // len(lines)) + f"{lines[number % len(lines)]}\n{text}"


def add_code(text: str, number: int) -> str:
    return f"{text}int value{number};\n"


class Editor:
    """With one file open. The server is started at the first edit."""

    def __init__(self, arguments: Command, folder: Path, file: Path) -> None:
        self._arguments = arguments
        self._folder = folder
        self._file = file
        self._text = file.read_text("utf-8")
        self._versions = count(1)
        self._server: subprocess.Popen[bytes] | None = None

    def typing(self, edit: Edit, times: int = 1) -> Run:
        def run(incguard: Incguard) -> Cost:
            self._start(incguard)
            self._change(lambda text, _: text)
            time.sleep(_PAUSE_SECONDS)
            start = time.perf_counter()
            for _ in range(times):
                self._change(edit)
            cost = Cost((time.perf_counter() - start) / times, self._megabytes())
            time.sleep(_PAUSE_SECONDS)
            return cost

        return run

    def close(self) -> None:
        if self._server:
            self._server.kill()
            self._server.wait()

    def _start(self, incguard: Incguard) -> None:
        if self._server:
            return
        command = [incguard.executable, "server", "--jobs", "2", *self._arguments]
        environment = {**os.environ, "INCGUARD_CACHE_DIR": str(incguard.cache)}
        pipe = subprocess.PIPE
        self._server = subprocess.Popen(command, cwd=self._folder, env=environment, stdin=pipe, stdout=pipe)
        self._send("initialize", {"capabilities": {}}, id=1)
        document = {"uri": self._file.as_uri(), "languageId": "c", "version": 0, "text": self._text}
        self._send("textDocument/didOpen", {"textDocument": document})

    def _change(self, edit: Edit) -> None:
        version = next(self._versions)
        document = {"uri": self._file.as_uri(), "version": version}
        changes = [{"text": edit(self._text, version)}]
        self._send("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
        while self._receive().get("params", {}).get("version") != version:
            pass

    def _send(self, method: str, parameters: object, **more: int) -> None:
        assert self._server and self._server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **more}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _receive(self) -> Any:
        assert self._server and self._server.stdout
        output = self._server.stdout
        length = int(output.readline().partition(b":")[2])
        while output.readline().strip():
            pass
        return json.loads(output.read(length))

    def _megabytes(self) -> float:
        """What it holds now."""
        assert self._server
        pages = Path(f"/proc/{self._server.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20
