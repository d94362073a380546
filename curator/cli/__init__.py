"""The `curator` command. Each command imports its step only when it runs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from curator.cli import (
    checks,
    datasets,
    energy,
    exports,
    landmarks,
    marks,
    prediction,
    results,
    review,
    runs,
    serving,
    sets,
    tables,
)
from curator.project.errors import CuratorError

BAD_INPUT = 2

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for module in (
    serving,
    datasets,
    landmarks,
    checks,
    marks,
    review,
    energy,
    sets,
    exports,
    runs,
    results,
    prediction,
    tables,
):
    app.add_typer(module.commands)


@app.callback()
def choose_project(
    context: typer.Context,
    project: Annotated[
        Path | None,
        typer.Option(
            envvar="CURATOR_PROJECT", metavar="DIR", help="The project folder.  [default: ./data_manifests]"
        ),
    ] = None,
) -> None:
    """From raw facial-expression folders to marked frames, balanced sets and results."""
    context.obj = project


def main() -> None:
    try:
        app(prog_name="curator")
    except CuratorError as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
    except OSError as error:
        print(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.", file=sys.stderr)
        sys.exit(BAD_INPUT)
