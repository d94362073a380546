"""The real command line in a child process, which can be killed, or kept short of disk or memory."""

import multiprocessing
import os
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from curator.cli import main
from curator.jobs import STEPS

PATIENCE_S = 120
CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "sqlite3.connect")

# Most of a command's time on tiny data goes on imports, which a fork server pays for once.
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [__name__, "fer_models.linear", "openpyxl", *(step.partition(":")[0] for step in STEPS.values())]
)


@dataclass(frozen=True)
class Fault:
    kill_at_change: int | None = None
    """Just before this change to the disk, counted from 1."""
    kill_after_s: float | None = None
    largest_file: int | None = None
    more_memory: int | None = None
    """In bytes, beyond what the imports took."""
    cpu_s: int | None = None


@dataclass(frozen=True)
class Ended:
    status: int
    """Below 0 if a signal ended it."""
    said: str
    changes: int


NO_FAULT = Fault()


def run(project, *words, fault=NO_FAULT):
    return run_together(project, [words], fault)[0]


def run_together(project, commands, fault=NO_FAULT):
    with TemporaryDirectory() as folder:
        children = []
        for number, words in enumerate(commands):
            line = ["curator", "--project", str(project.folder), *map(str, words)]
            log, changes = Path(folder, str(number)), _context.RawValue("i")
            child = _context.Process(target=_child, args=[line, log, changes, fault])
            child.start()
            children.append((child, log, changes))
        for child, _, _ in children:
            child.join(PATIENCE_S)
            child.kill()
            child.join()
        return [Ended(child.exitcode, log.read_text(), changes.value) for child, log, changes in children]


def _child(line, log, changes, fault):
    import resource

    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    me = psutil.Process()
    for limit, value in {
        resource.RLIMIT_FSIZE: fault.largest_file,
        resource.RLIMIT_DATA: fault.more_memory and me.memory_info().data + fault.more_memory,
        resource.RLIMIT_CPU: fault.cpu_s,
    }.items():
        if value:
            resource.setrlimit(limit, (value, value))

    def count(event, details):
        if event in CHANGES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
            changes.value += 1
            if changes.value == fault.kill_at_change:
                me.kill()

    sys.addaudithook(count)
    if fault.kill_after_s:
        timer = threading.Timer(fault.kill_after_s, me.kill)
        timer.daemon = True
        timer.start()
    sys.argv = line
    main()
