"""What commands share: the project, progress and messages on standard error, and results on standard output."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from curator.project.errors import CuratorError
from curator.project.progress import Progress
from curator.project.records import Finding

if TYPE_CHECKING:
    from curator.project.folder import Project

FINDINGS_SHOWN = 10
LOG_EVERY_S = 5

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON document.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]


def project_of(context: typer.Context, default: str = "data_manifests") -> "Project":
    from curator.project.folder import Project

    return Project(context.obj or default)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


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


def pairs(option: str, texts: Sequence[str] | None) -> dict[str, str]:
    """The values of an option that is repeated as KEY=VALUE."""
    if malformed := [text for text in texts or [] if "=" not in text]:
        raise CuratorError(f"{option} {malformed[0]} has no = in it. Write it as {option} NAME=VALUE.")
    return {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in texts or [])}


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
