"""Commands that make sets."""

from typing import Annotated, Literal

import typer

from curator.cli.console import AsJson, print_json, project_of, say

commands = typer.Typer()
set_commands = typer.Typer(help="Make a set.", no_args_is_help=True)
commands.add_typer(set_commands, name="set")


@set_commands.command()
def create(
    context: typer.Context,
    name: str,
    dataset: Annotated[list[str], typer.Option(help="Repeat it for several.")],
    labels: Annotated[
        str, typer.Option(metavar="a,b", help="Naming neutral also cuts it from sequences.")
    ] = "",
    folds: Annotated[
        str | None, typer.Option(metavar="K|loso", help="[default: 10, or one a person]")
    ] = None,
    balance: Literal["augment", "undersample", "none"] = "augment",
    accept_suggestions: Annotated[
        bool, typer.Option("--accept-suggestions", help="Use suggested frames where nobody marked any.")
    ] = False,
    no_subjects: Annotated[
        bool,
        typer.Option("--no-subjects", help="Allow clips without a subject. Folds may then share people."),
    ] = False,
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """Freeze samples, splits that keep people apart, and balanced training parts."""
    from curator.sets.recipes import make_recipe
    from curator.sets.store import create_set

    recipe = make_recipe(
        datasets=dataset,
        labels=labels.split(","),
        folds=folds and folds.lower(),
        balance=balance,
        accept_suggestions=accept_suggestions,
        no_subjects=no_subjects,
        seed=seed,
    )
    summary = create_set(project_of(context), name, recipe).summary
    say(
        f"{name}: {sum(summary.samples.values()):,} samples of {summary.people:,} people, in {summary.folds} folds."
    )
    say("  " + ", ".join(f"{label} {count:,}" for label, count in summary.samples.items()))
    for reason, count in summary.left_out.items():
        say(f"  {count:,} left out because {reason}")
    for note in summary.notes:
        say(f"  {note}")
    if as_json:
        print_json(summary)
