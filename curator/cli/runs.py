"""Commands that train models and report on them."""

from typing import Annotated, Literal

import typer

from curator.cli.console import AsJson, pairs, project_of, showing_progress
from curator.cli.results import report

commands = typer.Typer()


@commands.command()
def train(
    context: typer.Context,
    set_name: Annotated[str, typer.Argument(metavar="SET")],
    model: Annotated[str, typer.Option(help="linear or jaffe-cnn.")] = "linear",
    size: Literal["quick", "paper"] = "quick",
    name: Annotated[
        str | None, typer.Option(metavar="RUN", help="An unfinished run's name resumes it.")
    ] = None,
    option: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A model's option.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    as_json: AsJson = False,
) -> None:
    """Cross-validate a model on a set, and wait for it."""
    from curator.runs.results import run_results
    from curator.runs.training import train_run

    project, options = project_of(context), pairs("--option", option)
    with showing_progress() as progress:
        run = train_run(
            project, set_name, model, size=size, name=name, options=options, seed=seed, progress=progress
        )
    report([run_results(project, run.name)], as_json)
