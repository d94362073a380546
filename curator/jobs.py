"""A long step in a process of its own, which outlives the tab and the server that started it."""

import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import psutil
from pydantic import BaseModel

from curator.project.cache import trim_cache
from curator.project.files import read_record, remove_whole, write_text, written_whole
from curator.project.folder import Project
from curator.project.status import Status, new_status, read_status, reporting_to, write_status

STEPS = {
    "index": "curator.datasets.indexing:index_dataset",
    "track": "curator.faces.tracking:track_datasets",
    "check": "curator.checks.checking:check_datasets",
    "set": "curator.sets.steps:create_step",
    "set-counts": "curator.sets.steps:count_step",
    "set-changes": "curator.sets.steps:changes_step",
    "export": "curator.exchange.exporting:export_set",
    "landmarks": "curator.exchange.steps:landmarks_step",
    "rebuild": "curator.exchange.steps:rebuild_step",
    "train": "curator.runs.training:train_run",
    "study": "curator.runs.studies:run_study",
    "test": "curator.runs.testing:score_on",
}
QUEUED = {"train", "study"}
"""Each of these takes every core, so they take turns."""
ON_A_CLUSTER = {"index", "track", "train", "study"}
SCHEDULER_VARIABLE = "CURATOR_SCHEDULER"
"""Jobs inherit it from the server."""
JOBS_KEPT = 50
PATIENCE_S = 3
LOWER_PRIORITY = 10


class Request(BaseModel, frozen=True):
    step: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Job:
    folder: Path
    request: Request
    status: Status
    """When the job was listed."""

    def current_status(self) -> Status:
        return read_status(self.folder)


def start_job(project: Project, step: str, **arguments: Any) -> Job:
    """Calls the step's library function with these arguments. Starting it again resumes it."""
    for old in list_jobs(project)[JOBS_KEPT:]:
        if old.status.state != "running":
            forget_job(old)
    folder = project.folder / "jobs" / f"{time.time_ns()}-{uuid.uuid4().hex[:6]}"
    with written_whole(folder) as partial:
        write_text(partial / "request.json", Request(step=step, arguments=arguments).model_dump_json())
        # -P: a folder called `curator` where the user stands must not be taken for the package.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "curator.jobs", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            # Out of reach of Ctrl+C. In a session of its own, Linux would ignore its lower priority.
            process_group=0,  # Windows ignores it, and takes the next line.
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        write_status(partial, new_status(process.pid))
    # Closing its input tells the process that its folder is ready; waiting for it leaves no zombie.
    threading.Thread(target=process.communicate, daemon=True).start()
    return _job(folder)


def list_jobs(project: Project, step: str | None = None) -> list[Job]:
    """Newest first."""
    jobs = []
    for folder in sorted(project.folder.glob("jobs/[!.]*"), reverse=True):
        with suppress(FileNotFoundError, NotADirectoryError):  # An old job may be cleared away just now.
            jobs.append(_job(folder))
    return [job for job in jobs if step in (None, job.request.step)]


def forget_job(job: Job) -> None:
    with suppress(OSError):
        remove_whole(job.folder)


def cancel_job(job: Job) -> None:
    """Every step writes whole files only, so it is safe to stop at any moment."""
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        if process := (status := read_status(job.folder)).process():
            with suppress(psutil.NoSuchProcess):
                stop(process)
            # psutil's own wait takes a process that nobody has reaped for a live one.
            deadline = time.monotonic() + PATIENCE_S
            while status.process() and time.monotonic() < deadline:
                time.sleep(0.02)
    if (status := read_status(job.folder)).state == "interrupted":
        write_status(job.folder, status.model_copy(update={"state": "cancelled"}))


def _job(folder: Path) -> Job:
    return Job(folder, read_record(folder / "request.json", Request), read_status(folder))


def _ahead_of(folder: Path) -> int:
    earlier = (job for job in list_jobs(Project(folder.parents[1])) if job.folder.name < folder.name)
    return sum(job.request.step in QUEUED and job.status.state == "running" for job in earlier)


def _work(folder: Path) -> None:
    sys.stdin.read()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    # People who are marking come first.
    psutil.Process().nice(
        getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", max(LOWER_PRIORITY, psutil.Process().nice()))
    )
    with (folder / "log.txt").open("w") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
    project, request = Project(folder.parents[1]), _job(folder).request
    where = {"scheduler": os.environ.get(SCHEDULER_VARIABLE)} if request.step in ON_A_CLUSTER else {}
    with reporting_to(folder) as progress:
        while request.step in QUEUED and (ahead := _ahead_of(folder)):
            progress(f"Waiting in the queue, behind {ahead}", 0, 0)
            time.sleep(0.5)
        resolve_name(STEPS[request.step])(project, **where | request.arguments, progress=progress)
    trim_cache(project)


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
