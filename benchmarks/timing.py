"""Whole-process wall time and peak memory."""

from __future__ import annotations

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def measure(command: Command, folder: Path, worst_exit: int = 0) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if not 0 <= process.returncode <= worst_exit:
        raise SystemExit(f"{command} failed with exit code {process.returncode}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def in_turn(rounds: int, ours: Callable[[], Cost], theirs: Callable[[], Cost]) -> tuple[Cost, Cost]:
    """Medians. An untimed run of the yardstick before each round fills the page cache."""
    costs = []
    for _ in range(rounds):
        theirs()
        yardstick = theirs()
        costs.append((ours(), yardstick))
    first, second = (Cost(*map(statistics.median, zip(*side))) for side in zip(*costs))
    return first, second
