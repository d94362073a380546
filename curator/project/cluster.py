"""A Dask cluster, with the interface of a local pool."""

import asyncio
import logging
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from curator.project.errors import CuratorError

try:
    import distributed
    from distributed.client import ClosedClientError, FutureCancelledError
except ImportError as error:
    raise CuratorError(
        f'--scheduler needs an extra ({error}). Install it with: pip install "fer-curator[cluster]"'
    ) from error


CONNECT_WITHIN_S = 10
COUNT_EVERY_S = 2
GO_ON = "What was finished is kept."


class Cluster:
    def __init__(self, address: str) -> None:
        self._address, self._counted_at = address, time.monotonic()
        try:
            self._client = distributed.Client(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError, ImportError, AssertionError) as error:
            raise CuratorError(
                f"No Dask scheduler answers at {address} ({error}). Give the address that `dask scheduler` "
                "prints, such as tcp://HOST:8786, or leave out --scheduler to work on this machine."
            ) from error
        self._threads = self._count_threads()
        if not self._threads:
            logging.getLogger(__name__).warning("%s has no workers yet. Work starts when one joins.", address)

    def close(self) -> None:
        """The scheduler drops this client's waiting tasks. Those that have begun run to their end."""
        self._client.close()

    def size(self) -> int:
        """How many tasks it can work on at once, and at least 1. Workers come and go."""
        if time.monotonic() - self._counted_at > COUNT_EVERY_S:
            self._threads, self._counted_at = self._count_threads(), time.monotonic()
        return max(self._threads, 1)

    def submit[Result](
        self, shared: Sequence[Path], work: Callable[[Any], Result], task: Any
    ) -> Future[Result]:
        """`shared` are the paths that the worker must see."""
        with self._explaining():
            # A pure task could be given an earlier result, from before its files changed.
            remote = self._client.submit(partial(_on_worker, shared, work, task), pure=False)

        # Dask's own executor waits for ever if the scheduler is lost while a result is being fetched.
        async def fetched() -> Result:
            with self._explaining():
                return await remote

        loop: Any = self._client.loop
        return asyncio.run_coroutine_threadsafe(fetched(), loop.asyncio_loop)

    def _count_threads(self) -> int:
        return self._client.scheduler_info(n_workers=0).get("total_threads", 0)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker as error:
            raise CuratorError(
                f"One task ended {error.allowed_failures + 1} workers of {self._address} in turn, perhaps for "
                f"lack of memory. Give each worker more, and run the command again. {GO_ON}"
            ) from error
        except (FutureCancelledError, ClosedClientError, distributed.comm.CommClosedError) as error:
            raise CuratorError(
                f"The scheduler at {self._address} was lost. Start it, and run the command again. {GO_ON}"
            ) from error
        except (ImportError, RuntimeError) as error:
            # The scheduler wraps what it cannot import in a RuntimeError.
            if not isinstance(cause := error.__cause__ or error, ImportError):
                raise
            raise CuratorError(
                f"The cluster at {self._address} cannot load this work ({cause}). Start its scheduler and "
                "workers from the same environment as this command."
            ) from error


def _on_worker[Result](shared: Sequence[Path], work: Callable[[Any], Result], task: Any) -> Result:
    # Otherwise sound files would be reported as unreadable, or results written where nobody finds them.
    for path in shared:
        if not path.exists():
            raise CuratorError(
                f"The worker on {socket.gethostname()} cannot see {path}. Every machine needs the project, the "
                "raw folders and the landmark model at the same paths, on a shared file system."
            )
    return work(task)
