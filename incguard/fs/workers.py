"""Reading many files on several cores.

This is not a ProcessPoolExecutor for two reasons. Importing concurrent.futures.process costs 50 ms. And no worker may
outlive a parent that is killed, whereas a pool's workers would wait for their next task for ever.

Each worker has all the batches from its start, and a pipe. The parent sends it the number of a batch, and it answers
with a `_Finished`, or with the exception that the batch raised. It ends when the pipe is closed.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from incguard.errors import IncguardError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
# Receives what is being done, the count so far, and the total.
Progress = Callable[[str, int, int], None]
_MAX_DEFAULT_JOBS = 8
# Windows can wait for only 64 handles in one call.
_MAX_JOBS = 60
# Starting a worker costs as much as several batches.
_MIN_BATCHES_PER_JOB = 8
# So that a worker does not wait while the parent is busy.
_BATCHES_AHEAD = 4


class _Batch(NamedTuple):
    start: int  # the position of its first item among all
    items: Sequence[Any]


class _Finished(NamedTuple):
    start: int
    outcomes: list[Any]


class Workers(NamedTuple):
    jobs: int = 1
    progress: Progress | None = None

    def map(
        self, function: Callable[[Item], Outcome], items: Sequence[Item], label: str, batch_size: int
    ) -> Iterator[Outcome]:
        """In the order of `items`, and as soon as each is there, so that the caller can work beside the workers.

        `function` must be picklable. `batch_size` items should take about 10 ms.
        """
        starts = range(0, len(items), batch_size)
        batches = [_Batch(start, items[start : start + batch_size]) for start in starts]
        jobs = min(self.jobs, _MAX_JOBS, len(batches) // _MIN_BATCHES_PER_JOB)
        finished_batches: Iterable[_Finished]
        if jobs > 1:
            finished_batches = _run_in_processes(function, batches, jobs)
        else:
            finished_batches = (_run_batch(function, batch) for batch in batches)

        waiting: dict[int, list[Outcome]] = {}  # by their starts, the batches that came before their turn
        next_start = 0
        for count, finished in enumerate(finished_batches, 1):
            waiting[finished.start] = finished.outcomes
            if self.progress:
                self.progress(label, min(count * batch_size, len(items)), len(items))
            while next_start in waiting:
                yield from waiting.pop(next_start)
                next_start += batch_size


def default_jobs() -> int:
    # A container may be allowed fewer cores than the machine has. macOS and Windows have no call that says so.
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min(cores, _MAX_DEFAULT_JOBS)


def _run_batch(function: Callable[[Any], Any], batch: _Batch) -> _Finished:
    return _Finished(batch.start, [function(item) for item in batch.items])


def _run_in_processes(function: Callable[[Any], Any], batches: Sequence[_Batch], jobs: int) -> Iterator[_Finished]:
    """In the order in which they finish."""
    import multiprocessing
    from multiprocessing.connection import wait

    processes = []
    pipes: list[Any] = []
    unassigned = iter(range(len(batches)))
    try:
        for _ in range(jobs):
            own_end, workers_end = multiprocessing.Pipe()
            arguments = (function, batches, own_end, workers_end)
            process = multiprocessing.Process(target=_work, args=arguments, daemon=True)
            with _ctrl_c_put_off():
                process.start()
                processes.append(process)
            # With the worker's end closed here, a receive fails once the worker is gone.
            workers_end.close()
            pipes.append(own_end)
            _assign(own_end, islice(unassigned, _BATCHES_AHEAD))
        remaining = len(batches)
        while remaining:
            for ready in wait(pipes):
                finished = _receive(ready)
                _assign(ready, islice(unassigned, 1))
                remaining -= 1
                yield finished
    finally:
        for process in processes:
            process.kill()
            process.join()


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """A worker inherits this. It would otherwise print a traceback if Ctrl-C came before `_work` could ignore it."""
    import signal

    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _assign(pipe: Any, numbers: Iterable[int]) -> None:
    # If the worker is gone, the next receive says why.
    with suppress(OSError):
        for number in numbers:
            pipe.send(number)


def _receive(pipe: Any) -> _Finished:
    """Raises what the worker raised."""
    try:
        message: _Finished | Exception = pipe.recv()
    except (EOFError, OSError):
        raise IncguardError("a worker process died, perhaps for lack of memory. Try --jobs 1.") from None
    if isinstance(message, Exception):
        raise message
    return message


def _work(function: Callable[[Any], Any], batches: Sequence[_Batch], parents_end: Any, pipe: Any) -> None:
    """All that a worker process does."""
    import signal

    # Ctrl-C reaches every process of the group. The parent answers it, and kills the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # With the parent's end closed here, the pipe fails once the parent is gone, and that ends the worker.
    parents_end.close()
    with suppress(EOFError, OSError):
        while True:
            batch = batches[pipe.recv()]
            try:
                pipe.send(_run_batch(function, batch))
            except Exception as error:
                pipe.send(error)
