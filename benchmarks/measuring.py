"""What the benchmarks share."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from curator.project.folder import Project
from tests.serving import launch_chromium

LAPTOP_SCREEN = (1366, 768)


def show(what: str, figure: str) -> None:
    print(f"{what:64} {figure}", flush=True)


def spread(milliseconds: Sequence[float]) -> str:
    return (
        f"median {np.median(milliseconds):.1f} ms, p95 {p95(milliseconds):.1f} ms (n = {len(milliseconds)})"
    )


def p95(values: Sequence[float]) -> float:
    return float(np.percentile(values, 95))


def timed_command(project: Project, *words: object) -> float:
    """Seconds for the whole command, from starting Python to its exit."""
    command = [sys.executable, "-m", "curator", "--project", str(project.folder), *map(str, words)]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="curator-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)
