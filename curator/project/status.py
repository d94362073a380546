"""How far a long step is, in a file that other processes can read."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import psutil
from pydantic import BaseModel

from curator.project.damage import DamagedFile, damage_in, damaged, forget_damage
from curator.project.errors import CuratorError
from curator.project.files import read_record, write_text
from curator.project.progress import Progress, silent

State = Literal["running", "done", "failed", "cancelled", "interrupted"]

WRITE_EVERY_S = 0.3


class Status(BaseModel):
    state: State = "running"
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    error: str = ""
    started_at: float
    pid: int
    process_started_at: float
    """With the pid, this names one process: pids are used again."""

    def process(self) -> psutil.Process | None:
        try:
            process = psutil.Process(self.pid)
            same = abs(process.create_time() - self.process_started_at) < 2
            return process if same and process.status() != psutil.STATUS_ZOMBIE else None
        except psutil.Error, ValueError, OverflowError:  # The last two: no pid at all.
            return None


def new_status(pid: int) -> Status:
    return Status(started_at=time.time(), pid=pid, process_started_at=psutil.Process(pid).create_time())


def read_status(folder: Path) -> Status:
    """Work whose files are damaged counts as failed, so it gives no results and is resumed."""
    status = _stored(folder)
    if status.state == "running" and not status.process():
        # It may have ended well between the two looks.
        status = _stored(folder)
        status.state = "interrupted" if status.state == "running" else status.state
    if status.state == "done" and (files := damage_in(folder)):
        status.state, status.error = "failed", str(damaged(files[0]))
    return status


def write_status(folder: Path, status: Status) -> None:
    write_text(folder / "status.json", status.model_dump_json(indent=2))


@contextmanager
def reporting_to(folder: Path, also: Progress = silent) -> Iterator[Progress]:
    """Keeps the folder's status up to date, however the block ends."""
    status = new_status(os.getpid())
    written_at = stage_began = time.monotonic()
    done_at_start = 0

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal written_at, stage_began, done_at_start
        now, is_new = time.monotonic(), stage != status.stage
        if is_new:
            stage_began, done_at_start = now, done
        status.stage, status.done, status.total = stage, done, total
        progressed = done - done_at_start
        status.seconds_left = (now - stage_began) * (total - done) / progressed if progressed > 0 else None
        if is_new or now - written_at > WRITE_EVERY_S:
            write_status(folder, status)
            written_at = now
        also(stage, done, total)

    write_status(folder, status)
    try:
        yield progress
        forget_damage(folder, "train", "study")
        status.state = "done"
    except KeyboardInterrupt:
        status.state = "cancelled"
        raise
    except Exception as error:
        status.state = "failed"
        status.error = str(error) if isinstance(error, CuratorError) else f"{type(error).__name__}: {error}"
        raise
    finally:
        write_status(folder, status)


def _stored(folder: Path) -> Status:
    file = folder / "status.json"
    try:
        return read_record(file, Status)
    except DamagedFile:
        error = f"{file} is damaged. Start the same work again: what it had finished is kept."
        return Status(
            state="failed", error=error, started_at=file.stat().st_mtime, pid=-1, process_started_at=0
        )
