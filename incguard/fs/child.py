"""Runs one of incguard's own scripts in a process of its own."""

from __future__ import annotations

import subprocess
import sys
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.files import cause_of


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
