"""Reading many files on several cores."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from incguard.errors import IncguardError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
# Receives what is being done, the count so far, and the total.
Progress = Callable[[str, int, int], None]
READING_SOURCES = "Reading sources"
_MAX_DEFAULT_JOBS = 8
# Windows can wait for only 64 handles in one call.
_MAX_JOBS = 60
# Starting a worker costs as much as several batches.
_MIN_BATCHES_PER_JOB = 8


class Workers(NamedTuple):
    jobs: int = 1
    progress: Progress | None = None

    def map(
        self, function: Callable[[Item], Outcome], items: Sequence[Item], label: str, batch_size: int
    ) -> Iterator[Outcome]:
        """In the order of `items`, and as soon as each is there, so that the caller can work beside the workers.

        `function` must be picklable. `batch_size` items should take about 10 ms.
        """
        jobs = min(self.jobs, _MAX_JOBS, len(items) // batch_size // _MIN_BATCHES_PER_JOB)
        outcomes: Iterable[Outcome] = map(function, items)
        if jobs > 1:
            outcomes = _map_in_processes(function, items, batch_size, jobs)
        for count, outcome in enumerate(outcomes, 1):
            if self.progress and (count % batch_size == 0 or count == len(items)):
                self.progress(label, count, len(items))
            yield outcome


def default_jobs() -> int:
    # A container may be allowed fewer cores than the machine has. macOS and Windows have no call that says so.
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min(cores, _MAX_DEFAULT_JOBS)


def _map_in_processes(
    function: Callable[[Item], Outcome], items: Sequence[Item], batch_size: int, jobs: int
) -> Iterator[Outcome]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(jobs, initializer=_tie_to_parent)
    except (OSError, NotImplementedError):
        # Some sandboxes have no semaphores.
        yield from map(function, items)
        return
    try:
        with _ctrl_c_put_off():
            outcomes = pool.map(function, items, chunksize=batch_size)
        yield from outcomes
    except BrokenProcessPool:
        raise IncguardError("a worker process died, perhaps for lack of memory. Try --jobs 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """A worker inherits this. It would otherwise print a traceback if Ctrl-C came while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _tie_to_parent() -> None:
    """A worker ends in silence at Ctrl-C. And if its parent is killed, it does not wait for a task for ever."""
    import multiprocessing

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
