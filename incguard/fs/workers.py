"""Reading many files on several cores.

This is not a ProcessPoolExecutor for two reasons. Importing concurrent.futures.process costs 50 ms. And no worker may
outlive a parent that is killed, whereas a pool's workers would wait for their next task for ever.

So each worker gets its share of the batches at the start, and only ever sends. Its messages are one `_Finished` for
each batch, and last either None or the exception that stopped it.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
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
    ) -> list[Outcome]:
        """In the order of `items`. `function` must be picklable. `batch_size` items should take about 10 ms."""
        starts = range(0, len(items), batch_size)
        batches = [_Batch(start, items[start : start + batch_size]) for start in starts]
        jobs = min(self.jobs, _MAX_JOBS, len(batches) // _MIN_BATCHES_PER_JOB)
        if jobs > 1:
            finished_batches = _run_in_processes(function, batches, jobs)
        else:
            finished_batches = _run_here(function, batches)

        outcomes_by_start: dict[int, list[Outcome]] = {}
        for finished in finished_batches:
            outcomes_by_start[finished.start] = finished.outcomes
            if self.progress:
                done = min(len(outcomes_by_start) * batch_size, len(items))
                self.progress(label, done, len(items))
        return [outcome for start in starts for outcome in outcomes_by_start[start]]


def default_jobs() -> int:
    # A container may be allowed fewer cores than the machine has. macOS and Windows have no call that says so.
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min(cores, _MAX_DEFAULT_JOBS)


def _run_here(function: Callable[[Any], Any], batches: Sequence[_Batch]) -> Iterator[_Finished]:
    for batch in batches:
        yield _Finished(batch.start, [function(item) for item in batch.items])


def _run_in_processes(function: Callable[[Any], Any], batches: Sequence[_Batch], jobs: int) -> Iterator[_Finished]:
    """In the order in which they finish."""
    import multiprocessing
    from multiprocessing.connection import wait

    processes = []
    readers: list[Any] = []
    try:
        for job in range(jobs):
            share = batches[job::jobs]
            reader, writer = multiprocessing.Pipe(duplex=False)
            process = multiprocessing.Process(target=_work, args=(function, share, reader, writer), daemon=True)
            with _ctrl_c_put_off():
                process.start()
                processes.append(process)
            # With the writing end closed here, a receive fails once the worker is gone.
            writer.close()
            readers.append(reader)
        while readers:
            for ready in wait(readers):
                finished = _receive(ready)
                if finished is None:
                    readers.remove(ready)
                else:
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


def _receive(reader: Any) -> _Finished | None:
    """None if the worker has done its share. Raises what the worker raised."""
    try:
        message: _Finished | Exception | None = reader.recv()
    except (EOFError, OSError):
        raise IncguardError("a worker process died, perhaps for lack of memory. Try --jobs 1.") from None
    if isinstance(message, Exception):
        raise message
    return message


def _work(function: Callable[[Any], Any], batches: Sequence[_Batch], reader: Any, writer: Any) -> None:
    """All that a worker process does."""
    import signal

    # Ctrl-C reaches every process of the group. The parent answers it, and kills the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # With the reading end closed here, a send fails once the parent is gone, and that ends the worker.
    reader.close()
    try:
        for finished in _run_here(function, batches):
            writer.send(finished)
        writer.send(None)
    except Exception as error:
        with suppress(OSError):
            writer.send(error)
