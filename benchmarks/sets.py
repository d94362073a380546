"""The whole `curator set create` command on made-up projects: `python -m benchmarks.sets [SAMPLES | PROJECT]...`.

A project's folder, as `benchmarks.large_project` writes it, saves the time that making one takes.
"""

import shutil
import sys
from pathlib import Path

from benchmarks.large_project import generate
from benchmarks.measuring import scratch, show, show_command
from curator.project.folder import Project
from curator.sets.store import open_set

SHARE_USABLE = 0.87
"""Of a made-up project's clips. The others have no label, or raters who disagree."""
NAME = "benchmark"


def main(sizes: list[str]) -> None:
    for size in sizes:
        with scratch() as folder:
            project = Project(folder / "project" if size.isdigit() else Path(size))
            if size.isdigit():
                generate(project, round(int(size) / SHARE_USABLE))
            _create(project)


def _create(project: Project) -> None:
    print("The first query, which takes the project's snapshot, then a set. At 1M samples: 60 s and 2,000 MB")
    show_command(project, "sql", "SELECT count(*) FROM decisions")
    datasets = [word for dataset in project.names("dataset") for word in ("--dataset", dataset)]
    show_command(project, "set", "create", NAME, *datasets, "--accept-suggestions")
    made = open_set(project, NAME)
    rows = made.counts()[["originals", "variants"]].sum().sum()
    show("  It holds", f"{sum(made.summary.samples.values()):,} samples, and {rows:,} rows of splits")
    shutil.rmtree(made.folder)


if __name__ == "__main__":
    main(sys.argv[1:] or ["1000000"])
