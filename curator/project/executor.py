"""Spreads independent tasks over the cores."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import TypeVar

import loky
import psutil

Task = TypeVar("Task")
Result = TypeVar("Result")

TASKS_AHEAD_PER_WORKER = 3
ONE_THREAD = {"OPENCV_FOR_THREADS_NUM": "1", "OPENBLAS_NUM_THREADS": "1"}


def core_count() -> int:
    """The cores that this process may use: on a cluster node or in a container, fewer than the machine has."""
    return loky.cpu_count()


def in_processes(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Iterator[Result]:
    """Yields results as they finish. For work that holds the GIL; `work` and the tasks must pickle."""
    workers = workers or core_count()
    if workers == 1:
        yield from map(work, tasks)
        return
    # Unlike multiprocessing, loky neither forks nor runs the user's script again in each worker.
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=[os.getpid()], env=ONE_THREAD
    )
    try:
        yield from _as_finished(pool, work, iter(tasks), workers)
    finally:
        pool.shutdown(kill_workers=True)


def in_threads(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Iterator[Result]:
    """Yields results as they finish. For work that releases the GIL: decoding, warping, encoding."""
    workers = workers or core_count()
    pool = ThreadPoolExecutor(workers)
    try:
        yield from _as_finished(pool, work, iter(tasks), workers)
    finally:
        pool.shutdown(cancel_futures=True)


def _as_finished(
    pool: Executor, work: Callable[[Task], Result], tasks: Iterator[Task], workers: int
) -> Iterator[Result]:
    # Executor.map would take every task at once, and hold every result behind the slowest.
    running = {pool.submit(work, task) for task in islice(tasks, workers * TASKS_AHEAD_PER_WORKER)}
    while running:
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        running |= {pool.submit(work, task) for task in islice(tasks, len(finished))}
        for future in finished:
            yield future.result()


def _start_worker(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    threading.Thread(target=_exit_with, args=[psutil.Process(parent_pid)], daemon=True).start()


def _exit_with(parent: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
