"""Spreading work over all cores."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from mce.errors import MceError

Job = TypeVar("Job")
Result = TypeVar("Result")
_BATCH = 32
_MAX_WORKERS = 16
_OBJECTS_PER_COLLECTION = 200_000
_work: Callable[[Any], Any]  # Set in each worker.


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Indexing makes millions of small objects, and looking them over for cycles is slow."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION, 100)  # What outlives one look mostly stays to the end.
    try:
        yield
    finally:
        gc.set_threshold(*before)


def map_on_cores(work: Callable[[Job], Result], jobs: Sequence[Job], *, worthwhile: bool) -> Iterator[Result]:
    """The result of each job, in order. Each worker gets its own copy of `work`, once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, _MAX_WORKERS, len(jobs))
    if workers < 2 or not worthwhile:
        yield from map(work, jobs)
        return
    import multiprocessing
    import threading
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    try:
        pool = ProcessPoolExecutor(workers, context, _start_worker, (work,))
    except (OSError, NotImplementedError):  # A sandbox may have no semaphores.
        yield from map(work, jobs)
        return
    try:
        yield from pool.map(_run, jobs, chunksize=min(_BATCH, len(jobs) // (4 * workers) + 1))
    except BrokenProcessPool:
        raise MceError("an indexing process died", hint="The old index is intact. Try again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _run(job: object) -> Any:
    return _work(job)


def _start_worker(work: Callable[[Any], Any]) -> None:
    import multiprocessing
    import signal
    import threading

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _work
    _work = work
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
