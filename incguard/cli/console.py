"""Writing to the terminal and to files."""

from __future__ import annotations

import errno
import io
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

from incguard import native
from incguard.errors import IncguardError
from incguard.fs.files import cause_of, write_output
from incguard.fs.workers import READING_SOURCES, Progress
from incguard.reports.context import lines_of, printable, text_without_commands

_BAR_WIDTH = 24
_QUIET_SECONDS = 1.0
_SLOW_SECONDS = 3.0
_REDRAW_SECONDS = 0.1
_ERASE_TO_END_OF_LINE = "\x1b[K"
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4  # a mode of the Windows console


def prepare_streams() -> None:
    """Redirected output on Windows would have the system's code page and CRLF. It gets the bytes of `--output`."""
    if os.name != "nt":
        return
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            stream.reconfigure(encoding=encoding, errors=stream.errors, newline="\n")


def print_note(text: str) -> None:
    _write_stream(sys.stderr, text_without_commands(printable(text)) + "\n")


def print_error(message: str) -> None:
    for line in message.split("\n"):
        print_note(f"incguard: {line}")


def report_failures(failures: Sequence[str]) -> int:
    """Prints them, and returns the exit code that they call for."""
    if not failures:
        return 0
    for failure in failures:
        for line in lines_of(f"incguard: {failure}"):
            print_note(line)
    return 2


def emit(text: str, path: str | None = None) -> None:
    """Writes a command's output to a file, or to standard output."""
    if path is None or path == "-":
        _write_stream(sys.stdout, text)
    else:
        _write_file(path, text.encode(errors="backslashreplace"))


def emit_bytes(data: bytes, path: str | None = None) -> None:
    if path is not None and path != "-":
        _write_file(path, data)
    elif sys.stdout is not None:
        with _writing_to(sys.stdout):
            sys.stdout.buffer.write(data)


def _write_file(path: str, data: bytes) -> None:
    try:
        write_output(path, data)
    except BrokenPipeError:
        return  # as for standard output
    except OSError as error:
        raise IncguardError(f"{path}: cannot be written: {cause_of(error)}") from None


def _write_stream(stream: TextIO | None, text: str) -> None:
    # Python gives None for a stream that was closed when it started.
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"
    encodable = text.encode(encoding, "backslashreplace").decode(encoding)
    with _writing_to(stream):
        stream.write(encodable)


@contextmanager
def _writing_to(stream: TextIO) -> Iterator[None]:
    try:
        yield
        stream.flush()
    except OSError as error:
        _discard_output(stream)
        # A reader that has seen enough, as `head` has, changes no verdict.
        if stream is sys.stdout and not _is_closed_pipe(error):
            raise IncguardError(f"standard output cannot be written: {cause_of(error)}") from None


def _is_closed_pipe(error: OSError) -> bool:
    # Windows has two codes for it, and its C library turns one of them into EINVAL.
    return isinstance(error, BrokenPipeError) or (os.name == "nt" and error.errno == errno.EINVAL)


def _discard_output(stream: TextIO) -> None:
    """Otherwise the interpreter would fail again as it flushes on exit."""
    with suppress(OSError):
        null_device = os.open(os.devnull, os.O_WRONLY)  # noqa: TID251
        os.dup2(null_device, stream.fileno())


def wants_color(choice: str, path: str | None) -> bool:
    if choice != "auto":
        return choice == "always"
    if path or not _is_terminal(sys.stdout):
        return False
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("TERM") != "dumb"


def shows_unicode(path: str | None) -> bool:
    if path:
        return True
    encoding = getattr(sys.stdout, "encoding", None) or ""
    return "utf" in encoding.lower()


def _is_terminal(stream: TextIO | None) -> bool:
    """Whether it is one that obeys escape sequences."""
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        return _enable_escape_sequences(stream)
    return True


if sys.platform == "win32":

    def _enable_escape_sequences(stream: TextIO) -> bool:
        """A console prints them as text until it is told otherwise. It fails for NUL, which passes for a terminal."""
        import ctypes
        import msvcrt

        kernel = ctypes.windll.kernel32
        console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        mode = ctypes.c_ulong()
        if not kernel.GetConsoleMode(console, ctypes.byref(mode)):
            return False
        return bool(kernel.SetConsoleMode(console, mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING))


def show_progress() -> Progress:
    """A bar on a terminal. And once, if Python takes long to read the sources, what would be quicker."""
    bar = _ProgressBar() if _is_terminal(sys.stderr) else None
    advice = _advice_on_speed()
    slow_after = time.monotonic() + _SLOW_SECONDS

    def update(label: str, done: int, total: int) -> None:
        nonlocal advice
        if bar:
            bar.update(label, done, total)
        if advice and label == READING_SOURCES and done == total and time.monotonic() > slow_after:
            print_note(f"incguard: its C part would read the sources many times as fast. {advice}")
            advice = None

    return update


def _advice_on_speed() -> str | None:
    if native.LIBRARY:
        return None
    if native.is_turned_off():
        return "Unset INCGUARD_PURE_PYTHON."
    return "Install a C compiler, and then incguard again, with pip's --no-cache-dir or after `pre-commit clean`."


class _ProgressBar:
    """Drawn once a run has lasted long enough to wonder about."""

    def __init__(self) -> None:
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._is_visible = False

    def update(self, label: str, done: int, total: int) -> None:
        if done == total:
            self._clear()
        elif time.monotonic() >= self._next_draw:
            self._draw(label, done, total)

    def _draw(self, label: str, done: int, total: int) -> None:
        filled = _BAR_WIDTH * done // total
        bar = ("#" * filled).ljust(_BAR_WIDTH)
        _write_stream(sys.stderr, f"\r{label} [{bar}] {done:,}/{total:,}{_ERASE_TO_END_OF_LINE}")
        self._is_visible = True
        self._next_draw = time.monotonic() + _REDRAW_SECONDS

    def _clear(self) -> None:
        if self._is_visible:
            _write_stream(sys.stderr, f"\r{_ERASE_TO_END_OF_LINE}")
        self._is_visible = False
