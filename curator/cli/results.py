"""The command that reports on finished runs."""

from typing import TYPE_CHECKING

import typer

from curator.cli.console import AsJson, print_json, print_table, project_of, say

if TYPE_CHECKING:
    from curator.runs.results import Results

commands = typer.Typer()


@commands.command()
def results(context: typer.Context, runs: list[str], as_json: AsJson = False) -> None:
    """Show the scores of finished runs."""
    from curator.runs.results import run_results

    report([run_results(project_of(context), run) for run in runs], as_json)


def report(runs: list["Results"], as_json: bool) -> None:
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
