"""Spreads independent tasks over the cores."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import TypeVar

import loky
import psutil

from curator.project.errors import CuratorError

Task = TypeVar("Task")
Result = TypeVar("Result")

TASKS_AHEAD_PER_WORKER = 3
WORKER_ENVIRONMENT = {
    "OPENCV_FOR_THREADS_NUM": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # The landmark predictor reads all over 65 MB of trees, which is quicker from huge pages on Linux.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


def core_count() -> int:
    """The cores that this process may use: on a cluster node or in a container, fewer than the machine has."""
    return loky.cpu_count()


class Processes:
    """Workers for work that holds the GIL. They start with the first task, and serve until the block ends."""

    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers or core_count()
        self._pool: loky.ProcessPoolExecutor | None = None

    def __enter__(self) -> "Processes":
        if self._workers > 1:
            # Unlike multiprocessing, loky neither forks nor runs the user's script again in each worker.
            self._pool = loky.ProcessPoolExecutor(
                self._workers, initializer=_start_worker, initargs=[os.getpid()], env=WORKER_ENVIRONMENT
            )
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def run(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yields results as they finish. `work` and the tasks must pickle."""
        if not self._pool:
            yield from map(work, tasks)
            return
        try:
            yield from _as_finished(self._pool, work, iter(tasks), self._workers)
        except BrokenExecutor as error:
            raise CuratorError(
                "A worker process died, perhaps for lack of memory. Run the command again with fewer --workers."
            ) from error


def in_processes(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Iterator[Result]:
    """One batch of tasks, in workers of its own."""
    with Processes(workers) as processes:
        yield from processes.run(work, tasks)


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
