"""Reading and parsing files, on all cores when there is enough to do."""

import hashlib
import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from mce.errors import MceError
from mce.index.facts import pack

MAX_SOURCE_BYTES = 1_000_000  # A larger file is recorded, but not parsed.
_INLINE_BYTES = 300_000  # Less source than this is parsed before a pool could start.
_BATCH = 32
_MAX_WORKERS = 16


class Job(NamedTuple):
    root: str
    path: str
    size: int
    parse: bool
    known_hash: bytes | None  # If the file still has this hash, it is not parsed.


class Scanned(NamedTuple):
    hash: bytes = b""
    lines: int = 0
    symbols: list[tuple[Any, ...]] | None = None
    outline: bytes = b""
    uses: bytes = b""
    problem: str = ""


def scan(job: Job) -> Scanned:
    try:
        with open(os.path.join(job.root, job.path), "rb") as file:
            source = last = file.read(MAX_SOURCE_BYTES + 1)
            digest, lines = hashlib.sha256(source), source.count(b"\n")
            while more := file.read(MAX_SOURCE_BYTES):
                digest.update(last := more)
                lines += more.count(b"\n")
    except OSError as error:
        return Scanned(problem=error.strerror or str(error))
    plain = Scanned(digest.digest()[:16], lines + (last[-1:] not in b"\n"))
    if not job.parse or plain.hash == job.known_hash or len(source) > MAX_SOURCE_BYTES:
        return plain
    from mce.index.extract import extract

    try:
        symbols, outline, uses = extract(job.path, source)
    except Exception as error:  # One bad file, or one missing grammar, never ends a run.
        return plain._replace(problem=f"{type(error).__name__}: {error}")
    return plain._replace(symbols=list(map(tuple, symbols)), outline=pack(outline), uses=pack(uses))


def scan_all(jobs: list[Job]) -> Iterator[Scanned]:
    """The result of each job, in order."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if cores == 1 or sum(job.size for job in jobs if job.parse) < _INLINE_BYTES or len(jobs) == 1:
        yield from map(scan, jobs)
        return
    import multiprocessing
    import threading
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    workers = min(cores, _MAX_WORKERS, len(jobs))
    try:
        pool = ProcessPoolExecutor(workers, context, _start_worker)
    except (OSError, NotImplementedError):  # A sandbox may have no semaphores.
        yield from map(scan, jobs)
        return
    try:
        yield from pool.map(scan, jobs, chunksize=min(_BATCH, len(jobs) // (4 * workers) + 1))
    except BrokenProcessPool:
        raise MceError("a parser process died", hint="The old index is intact. Run it again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    import gc
    import multiprocessing
    import signal
    import threading

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.enable()
    gc.freeze()
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
