"""Spreads independent tasks over the cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, ProcessPoolExecutor, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

TASKS_AHEAD_PER_WORKER = 3


def core_count() -> int:
    """The cores that this process may use, which on a cluster node is fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_processes(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Iterator[Result]:
    """Yields results as they finish. For work that holds the GIL; `work` and the tasks must pickle."""
    workers = workers or core_count()
    if workers == 1:
        return map(work, tasks)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_start_worker)
    return _as_finished(pool, work, iter(tasks), workers)


def in_threads(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Iterator[Result]:
    """Yields results as they finish. For work that releases the GIL: decoding, warping, encoding."""
    workers = workers or core_count()
    return _as_finished(ThreadPoolExecutor(workers), work, iter(tasks), workers)


def _as_finished(
    pool: Executor, work: Callable[[Task], Result], tasks: Iterator[Task], workers: int
) -> Iterator[Result]:
    # Executor.map would take every task at once, and hold every result behind the slowest.
    try:
        running = {pool.submit(work, task) for task in islice(tasks, workers * TASKS_AHEAD_PER_WORKER)}
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            running |= {pool.submit(work, task) for task in islice(tasks, len(finished))}
            for future in finished:
                yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    # Ctrl+C is the parent's to handle, and each worker already has a core to itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OPENCV_FOR_THREADS_NUM"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)
