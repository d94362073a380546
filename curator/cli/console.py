"""What commands share: the project, progress and messages on standard error, and results on standard output."""

import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from curator.cli.options import Format
from curator.project.progress import Progress
from curator.project.records import Finding
from curator.project.shell import PROJECT_VARIABLE, command_line

if TYPE_CHECKING:
    import pandas as pd

    from curator.project.folder import Project

DEFAULT_PROJECT = "data_manifests"
FINDINGS_SHOWN = 10
LOG_EVERY_S = 5


def project_of(context: typer.Context) -> Project:
    from curator.project.folder import Project

    return Project(context.obj or DEFAULT_PROJECT)


def say(message: str) -> None:
    sys.stdout.flush()  # In a log of both, results and messages then keep their order.
    print(message, file=sys.stderr, flush=True)


def say_next(context: typer.Context, steps: Mapping[str, Sequence[object]]) -> None:
    """What one might do now, each with the words of its command, ready to paste."""
    implied = context.obj is None or context.obj == Path(os.environ.get(PROJECT_VARIABLE, DEFAULT_PROJECT))
    start = [] if implied else ["--project", context.obj]
    say("Next:")
    for purpose, words in steps.items():
        say(f"  {purpose}: {command_line(*start, *words)}")


def say_findings(findings: Sequence[Finding]) -> None:
    for finding in findings[:FINDINGS_SHOWN]:
        say(f"  {finding.severity}: {finding.message}")
    if len(findings) > FINDINGS_SHOWN:
        say(f'  and {len(findings) - FINDINGS_SHOWN:,} more: curator sql "FROM findings"')


def print_json(result: object) -> None:
    from pydantic_core import to_json

    print(to_json(result, indent=2, inf_nan_mode="null", fallback=str, ensure_ascii=True).decode())


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [list(header), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_records(records: Sequence[Mapping[str, object]]) -> None:
    """At least one record. Fractions are rounded."""
    rows = [[round(v, 2) if isinstance(v, float) else v for v in record.values()] for record in records]
    print_table([key.replace("_", " ") for key in records[0]], rows)


def print_rows(rows: pd.DataFrame, form: Format = "text") -> None:
    from curator.runs.tables import as_csv, as_latex, in_percent, text_rows

    if form == "text":
        shown = in_percent(rows)
        print_table(list(shown), text_rows(shown))
    else:
        # As bytes, so that no platform changes the line ends or the encoding.
        typer.echo((as_csv(rows) if form == "csv" else as_latex(in_percent(rows))).encode(), nl=False)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line every few seconds."""
    if not sys.stderr.isatty():
        logged_at = time.monotonic()

        def log(stage: str, done: int, total: int) -> None:
            nonlocal logged_at
            if time.monotonic() - logged_at > LOG_EVERY_S:
                say(f"{stage}: {done:,} of {total:,}")
                logged_at = time.monotonic()

        yield log
        return

    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        "{task.description}", *columns, console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("Starting", total=None)

        def draw(stage: str, done: int, total: int) -> None:
            if stage != bar.tasks[0].description:
                bar.reset(task, description=stage)
            bar.update(task, completed=done, total=total or None)

        yield draw
