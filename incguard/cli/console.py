"""Writing to the terminal and to files."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TextIO

from incguard.errors import IncguardError
from incguard.fs.text import cause_of, write_atomically
from incguard.fs.workers import Progress
from incguard.reports.context import printable

_BAR_WIDTH = 24
_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as error:
        # Otherwise the interpreter would fail again as it flushes on exit.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader that has seen enough, as `head` has, changes no verdict.
        if not isinstance(error, BrokenPipeError) and stream is sys.stdout:
            raise IncguardError(f"standard output cannot be written: {cause_of(error)}") from None


def print_note(text: str) -> None:
    _write(sys.stderr, printable(text) + "\n")


def print_error(message: str) -> None:
    for line in message.split("\n"):
        print_note(f"incguard: {line}")


def report_failures(failures: Sequence[str]) -> int:
    """The exit code that they call for."""
    for failure in failures:
        print_note(f"incguard: {failure}")
    return 2 if failures else 0


def emit(text: str, path: str | None = None) -> None:
    if path is None or path == "-":
        _write(sys.stdout, text)
        return
    data = text.encode(errors="backslashreplace")
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as device:
                device.write(data)
        else:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            write_atomically(path, data)
    except OSError as error:
        raise IncguardError(f"{path}: cannot be written: {cause_of(error)}") from None


def wants_color(choice: str, path: str | None) -> bool:
    if choice != "auto":
        return choice == "always"
    is_terminal = not path and sys.stdout is not None and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return is_terminal and not os.environ.get("NO_COLOR")


def shows_unicode(path: str | None) -> bool:
    return bool(path) or "utf" in (getattr(sys.stdout, "encoding", None) or "").lower()


def progress_bar() -> Progress | None:
    """Drawn on a terminal, once a run has lasted long enough to wonder about."""
    if sys.stderr is None or not sys.stderr.isatty():
        return None
    next_draw = time.monotonic() + _QUIET_SECONDS
    drawn = False

    def draw(label: str, done: int, total: int) -> None:
        nonlocal next_draw, drawn
        if done == total:
            _write(sys.stderr, "\r\x1b[K" * drawn)
            drawn = False
        elif time.monotonic() >= next_draw:
            next_draw, drawn = time.monotonic() + _REDRAW_SECONDS, True
            _write(
                sys.stderr, f"\r{label} [{'#' * (_BAR_WIDTH * done // total):<{_BAR_WIDTH}}] {done:,}/{total:,}\x1b[K"
            )

    return draw
