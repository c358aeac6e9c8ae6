"""Runs one of incguard's own scripts, or a program that the user chose, in a process of its own."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.files import cause_of, not_found


class Ended(NamedTuple):
    succeeded: bool
    output: str
    errors: str


def run_script(path: str, text: str) -> Ended:
    """`text` is its standard input. Run by its path, it imports nothing from the working folder."""
    try:
        done = subprocess.run([sys.executable, path], input=text.encode(), capture_output=True, check=False)
    except OSError as error:
        raise IncguardError(f"{sys.executable}: cannot be started: {cause_of(error)}") from None
    return Ended(done.returncode == 0, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))


def run_program(words: Sequence[str], seconds: float) -> Ended:
    """With no input, in an empty folder. Raises OSError, which is a TimeoutError if it takes longer than that."""
    import tempfile  # it brings shutil, and every run that asks git imports this module

    # A pipe would be held open by whatever a wrapper leaves running.
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        process = subprocess.Popen(
            [find_program(words[0]), *words[1:]],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            cwd=folder,
            env={**os.environ, "LC_ALL": "C"},
            start_new_session=True,
        )
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            _stop(process)
        output.seek(0)
        errors.seek(0)
        return Ended(process.returncode == 0, os.fsdecode(output.read()), errors.read().decode(errors="replace"))


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With all that it has started, if it is still running."""
    if process.poll() is None and sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def find_program(name: str) -> str:
    """Raises FileNotFoundError. A bare name is never looked for in the working folder, as Windows would do first."""
    if os.path.dirname(name):
        return os.path.abspath(name)
    if os.name == "nt" and not name.lower().endswith(".exe"):
        name += ".exe"
    for entry in os.get_exec_path():
        program = os.path.join(entry.strip('"'), name)
        if os.path.isabs(program) and os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    raise not_found()
