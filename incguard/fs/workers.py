"""Reading many files on several cores."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from incguard.errors import IncguardError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
# Receives what is being done, the count so far, and the total.
Progress = Callable[[str, int, int], None]
_MAX_DEFAULT_JOBS = 8


class Workers(NamedTuple):
    jobs: int = 1
    progress: Progress | None = None

    def map(
        self, function: Callable[[Item], Outcome], items: Sequence[Item], label: str, batch_size: int
    ) -> list[Outcome]:
        """`function` must be picklable. `batch_size` items should take about 10 ms."""
        batches = [items[start : start + batch_size] for start in range(0, len(items), batch_size)]
        # Starting workers costs as much as several batches.
        jobs = min(self.jobs, len(batches) // 8)
        finished = _in_processes(function, batches, jobs) if jobs > 1 else _run(function, enumerate(batches))
        outcomes: dict[int, list[Outcome]] = {}
        for index, outcome in finished:
            outcomes[index] = outcome
            if self.progress:
                self.progress(label, min(len(outcomes) * batch_size, len(items)), len(items))
        return [outcome for index in range(len(batches)) for outcome in outcomes[index]]


def default_jobs() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MAX_DEFAULT_JOBS)


def _run(function: Callable[[Any], Any], batches: Any) -> Iterator[tuple[int, list[Any]]]:
    for index, batch in batches:
        yield index, [function(item) for item in batch]


def _serve(function: Callable[[Any], Any], batches: Any, reader: Any, writer: Any) -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # With the reading end closed here, a send fails once the parent is gone, so no worker outlives it.
    reader.close()
    try:
        try:
            for message in _run(function, batches):
                writer.send(message)
            writer.send(None)
        except Exception as error:
            writer.send(error)
    except OSError:
        pass


def _in_processes(
    function: Callable[[Item], Outcome], batches: list[Sequence[Item]], jobs: int
) -> Iterator[tuple[int, list[Outcome]]]:
    import multiprocessing
    from multiprocessing.connection import wait

    numbered = list(enumerate(batches))
    processes = []
    readers: list[Any] = []
    try:
        for job in range(jobs):
            reader, writer = multiprocessing.Pipe(duplex=False)
            process = multiprocessing.Process(
                target=_serve, args=(function, numbered[job::jobs], reader, writer), daemon=True
            )
            process.start()
            processes.append(process)
            writer.close()
            readers.append(reader)
        while readers:
            ready: Any
            for ready in wait(readers):
                try:
                    message = ready.recv()
                except (EOFError, OSError):
                    raise IncguardError("a worker process died, perhaps for lack of memory. Try --jobs 1.") from None
                if isinstance(message, Exception):
                    raise message
                if message is None:
                    readers.remove(ready)
                else:
                    yield message
    finally:
        for process in processes:
            process.kill()
            process.join()
