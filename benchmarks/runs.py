"""The kinds of run that are timed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.timing import Command, Cost, Incguard, measure

Run = Callable[[Incguard], Cost]


def other_tool(command: Command, folder: Path) -> Run:
    return lambda _: measure(command, folder)


def in_pure_python(run: Run) -> Run:
    return lambda incguard: run(incguard._replace(is_pure_python=True))


def cold(arguments: Command, folder: Path) -> Run:
    """With an empty cache, which the run then fills."""

    def run(incguard: Incguard) -> Cost:
        incguard.empty_cache()
        return incguard.check(arguments, folder)

    return run


def warm(name: str, arguments: Command, folder: Path) -> Run:
    """Of the command of that name."""

    def run(incguard: Incguard) -> Cost:
        incguard.run(name, arguments, folder)
        return incguard.run(name, arguments, folder)

    return run


def after_edit(arguments: Command, folder: Path, file: Path, lines: Sequence[str]) -> Run:
    """With a cache that is up to date but for one line added to `file`. Each round takes the next of `lines`."""
    rounds_done: Counter[Incguard] = Counter()

    def run(incguard: Incguard) -> Cost:
        line = lines[rounds_done[incguard] % len(lines)]
        rounds_done[incguard] += 1
        incguard.check(arguments, folder)
        original = file.read_bytes()
        try:
            file.write_bytes(f"{line}\n".encode() + original)
            return incguard.check(arguments, folder)
        finally:
            file.write_bytes(original)

    return run


def after_new_file(arguments: Command, folder: Path, file: Path, lines: Sequence[str]) -> Run:
    """With a cache that is up to date but for a new `file`, which holds the next of `lines`."""
    rounds_done: Counter[Incguard] = Counter()

    def run(incguard: Incguard) -> Cost:
        line = lines[rounds_done[incguard] % len(lines)]
        rounds_done[incguard] += 1
        incguard.check(arguments, folder)
        try:
            file.write_text(f"{line}\n")
            return incguard.check(arguments, folder)
        finally:
            file.unlink()

    return run


def in_clone(arguments: Command, original: Path, clone: Path) -> Run:
    """With the cache that a run in another folder has left, where no file has the same time or inode."""

    def run(incguard: Incguard) -> Cost:
        incguard.empty_cache()
        incguard.check(arguments, original)
        return incguard.check(arguments, clone)

    return run
