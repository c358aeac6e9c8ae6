"""Whole-process wall time and peak memory."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process, and never less than the benchmark itself, which it is forked from


class Incguard(NamedTuple):
    """An executable to measure. Each has its own cache, so that two can take turns."""

    executable: Path
    cache: Path
    is_pure_python: bool = False

    def check(self, arguments: Command, folder: Path) -> Cost:
        return self.run("check", arguments, folder)

    def run(self, name: str, arguments: Command, folder: Path) -> Cost:
        command: Command = [self.executable, name, "--jobs", "2", *arguments]
        environment = {**os.environ, "INCGUARD_CACHE_DIR": str(self.cache)}
        if self.is_pure_python:
            environment["INCGUARD_PURE_PYTHON"] = "1"
        return measure(command, folder, environment, exit_codes=(0, 1))

    def empty_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)


def measure(
    command: Command, folder: Path, environment: Mapping[str, str] | None = None, exit_codes: Sequence[int] = (0,)
) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in exit_codes:
        raise SystemExit(f"{command} failed with exit code {process.returncode}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def in_turn(rounds: int, ours: Callable[[], Cost], theirs: Callable[[], Cost]) -> tuple[Cost, Cost]:
    """The median cost of each. They alternate, so that a busy spell of the machine slows both."""
    theirs()  # fills the page cache
    our_costs = []
    their_costs = []
    for _ in range(rounds):
        their_costs.append(theirs())
        our_costs.append(ours())
    return _median(our_costs), _median(their_costs)


def _median(costs: Sequence[Cost]) -> Cost:
    seconds = statistics.median(cost.seconds for cost in costs)
    megabytes = statistics.median(cost.megabytes for cost in costs)
    return Cost(seconds, megabytes)
