"""Spreads independent tasks over the cores, or over a cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import loky
import psutil

from curator.project.errors import CuratorError

if TYPE_CHECKING:
    from curator.project.cluster import Cluster


TASKS_AHEAD_PER_WORKER = 3
LOOK_FOR_WORKERS_S = 1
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
    """Workers for work that holds the GIL. They start with the first task, and serve until the block ends.

    With the address of a Dask scheduler they are that cluster's. Otherwise a single worker is this process.
    """

    def __init__(self, workers: int | None = None, scheduler: str | None = None) -> None:
        self._workers, self.scheduler = workers or core_count(), scheduler
        self._pool: loky.ProcessPoolExecutor | None = None
        self._cluster: Cluster | None = None

    def __enter__(self) -> Processes:
        if self.scheduler:
            from curator.project.cluster import Cluster  # Dask is an extra, and slow to import.

            self._cluster = Cluster(self.scheduler)
        elif self._workers > 1:
            # Unlike multiprocessing, loky neither forks nor runs the user's script again in each worker.
            self._pool = loky.ProcessPoolExecutor(
                self._workers, initializer=_start_worker, initargs=[os.getpid()], env=WORKER_ENVIRONMENT
            )
        return self

    def __exit__(self, *error: object) -> None:
        if self._cluster:
            self._cluster.close()
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def run[Task, Result](
        self, work: Callable[[Task], Result], tasks: Iterable[Task], shared: Sequence[Path] = ()
    ) -> Iterator[Result]:
        """Yields results as they finish. `work` and the tasks must pickle, and may be done twice on a cluster.

        `shared` are the paths that a worker on another machine must see.
        """
        if self._cluster:
            yield from _as_finished(
                partial(self._cluster.submit, shared, work), iter(tasks), self._cluster.size
            )
            return
        if not self._pool:
            yield from map(work, tasks)
            return
        try:
            yield from _as_finished(partial(self._pool.submit, work), iter(tasks), lambda: self._workers)
        except BrokenExecutor as error:
            raise CuratorError(
                "A worker process died, perhaps for lack of memory. Run the command again with fewer --workers."
            ) from error


def in_processes[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Iterator[Result]:
    """One batch of tasks, in workers of its own."""
    with Processes(workers) as processes:
        yield from processes.run(work, tasks)


def in_threads[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Iterator[Result]:
    """Yields results as they finish. For work that releases the GIL: decoding, warping, encoding."""
    workers = workers or core_count()
    pool = ThreadPoolExecutor(workers)
    try:
        yield from _as_finished(lambda task: pool.submit(work, task), iter(tasks), lambda: workers)
    finally:
        pool.shutdown(cancel_futures=True)


def _as_finished[Task, Result](
    submit: Callable[[Task], Future[Result]], tasks: Iterator[Task], workers: Callable[[], int]
) -> Iterator[Result]:
    # Executor.map would hold every result behind the slowest.
    running: set[Future[Result]] = set()
    finished: set[Future[Result]] = set()
    while True:
        running |= set(map(submit, islice(tasks, max(0, workers() * TASKS_AHEAD_PER_WORKER - len(running)))))
        for future in finished:
            yield future.result()
        if not running:
            return
        finished, running = wait(running, LOOK_FOR_WORKERS_S, FIRST_COMPLETED)


def _start_worker(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    threading.Thread(target=_exit_with, args=[psutil.Process(parent_pid)], daemon=True).start()


def _exit_with(parent: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
