"""Commands that train models and report on them."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curator.cli.console import AsJson, pairs, print_json, print_table, project_of, say, showing_progress

if TYPE_CHECKING:
    from curator.runs.results import Results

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
    _report([run_results(project, run.name)], as_json)


@commands.command()
def results(context: typer.Context, runs: list[str], as_json: AsJson = False) -> None:
    """Show the scores of finished runs."""
    from curator.runs.results import run_results

    _report([run_results(project_of(context), run) for run in runs], as_json)


def _report(runs: list["Results"], as_json: bool) -> None:
    for note in dict.fromkeys(note for run in runs for note in run.notes):
        say(note)
    if as_json:
        return print_json(runs[0] if len(runs) == 1 else runs)
    rows = []
    for run in runs:
        scores = (run.accuracy, run.macro_f1, run.majority_baseline, run.accuracy_without_neutral)
        rows.append([run.run, run.model, run.samples, *(None if s is None else f"{s:.1%}" for s in scores)])
    header = ["run", "model", "samples", "accuracy", "macro-F1", "majority"]
    header += ["without neutral"] * any(row[-1] for row in rows)
    return print_table(header, [row[: len(header)] for row in rows])
