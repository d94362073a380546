"""Commands that make sets and describe them."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curator.cli.console import print_json, print_table, project_of, say, say_next, showing_progress
from curator.cli.options import AsJson, SetName, pairs

if TYPE_CHECKING:
    import pandas as pd

    from curator.sets.planning import Summary

commands = typer.Typer()
set_commands = typer.Typer(help="Make a set of samples and folds, or describe one.", no_args_is_help=True)
commands.add_typer(set_commands, name="set")

Repeated = list[str] | None


@set_commands.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call it.")],
    dataset: Annotated[
        Repeated, typer.Option(metavar="NAME", help="Take its clips. Repeat it for several.")
    ] = None,
    recipe: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Such as djstn-ckplus, or a TOML file. Options override it."),
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="a,b", help="Only these. Naming neutral also implies --cut-neutral.")
    ] = None,
    merge: Annotated[Repeated, typer.Option(metavar="OLD=NEW", help="Count one label as another.")] = None,
    cut_neutral: Annotated[
        bool | None, typer.Option(help="Also take a neutral sample from each sequence.")
    ] = None,
    min_frames: Annotated[int | None, typer.Option(metavar="N", help="Leave out shorter clips.")] = None,
    only: Annotated[
        Repeated,
        typer.Option(metavar="COLUMN=VALUE", help="Keep only these, such as subject=S005 or age=18..30."),
    ] = None,
    without: Annotated[Repeated, typer.Option(metavar="COLUMN=VALUE", help="Leave these out.")] = None,
    folds: Annotated[
        str | None,
        typer.Option(
            metavar="K|loso|standard|single",
            help="K folds by person, one for each person, the dataset's usual ones, or one split.  [default: 10]",
        ),
    ] = None,
    balance: Annotated[
        Literal["augment", "undersample", "weights", "none"] | None,
        typer.Option(help="How to level the classes for training.  [default: augment]"),
    ] = None,
    augmentation: Annotated[
        Repeated, typer.Option(metavar="KEY=VALUE", help="Such as scheme=djstn-8, or rotate=10.")
    ] = None,
    unaugmented: Annotated[
        str | None,
        typer.Option(
            metavar="a,b", help="Never augment these labels. A model can learn to tell them by that."
        ),
    ] = None,
    accept_suggestions: Annotated[
        bool | None, typer.Option(help="Use suggested frames where nobody marked any.")
    ] = None,
    no_subjects: Annotated[
        bool | None,
        typer.Option("--no-subjects", help="Allow clips without a subject. Folds may then share people."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="For the folds and the augmentation.  [default: 0]")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the counts, and write nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Freeze marked clips into folds that keep people apart."""
    from curator.sets.options import filter_from
    from curator.sets.planning import plan_set
    from curator.sets.recipe_files import load_recipe
    from curator.sets.store import create_set

    chosen = load_recipe(
        recipe,
        datasets=dataset or None,
        labels=None if labels is None else labels.split(","),
        merge=pairs("--merge", merge) or None,
        cut_neutral=cut_neutral,
        min_frames=min_frames,
        only=filter_from(only or []) or None,
        without=filter_from(without or []) or None,
        folds=folds and folds.lower(),
        balance=balance,
        augmentation=pairs("--augmentation", augmentation) or None,
        unaugmented=None if unaugmented is None else unaugmented.split(","),
        accept_suggestions=accept_suggestions,
        no_subjects=no_subjects,
        seed=seed,
    )
    if dry_run:
        with showing_progress() as progress:
            plan = plan_set(project_of(context), chosen, progress=progress)
        _say_summary(name, plan.summary)
        _print_counts(plan.summary, plan.counts, as_json)
        say("Nothing was written.")
        return
    with showing_progress() as progress:
        summary = create_set(project_of(context), name, chosen, progress).summary
    _say_summary(name, summary)
    if as_json:
        print_json(summary)
    say_uses_of_set(context, name)


@set_commands.command()
def show(context: typer.Context, name: SetName, as_json: AsJson = False) -> None:
    """Show a set's counts, and what has changed since."""
    from curator.sets.changes import changes_since
    from curator.sets.store import open_set

    sample_set = open_set(project_of(context), name)
    with showing_progress() as progress:
        changes = changes_since(sample_set, progress)
    _say_summary(name, sample_set.summary)
    _print_counts(sample_set.summary, sample_set.counts(), as_json, recipe=sample_set.recipe, changes=changes)
    say("\n  ".join([changes.verdict(), *changes.in_words()]))


def say_uses_of_set(context: typer.Context, name: str) -> None:
    say_next(
        context, {"train a model": ["train", name], "write its pictures": ["export", name, f"{name}-fold0"]}
    )


def _say_summary(name: str, summary: Summary) -> None:
    folds = f"{summary.folds} folds" if summary.folds > 1 else "a single split"
    say(f"{name}: {sum(summary.samples.values()):,} samples of {summary.people:,} people, in {folds}.")
    say("  " + ", ".join(f"{label} {count:,}" for label, count in summary.samples.items()))
    for reason, count in summary.left_out.items():
        say(f"  {count:,} left out because {reason}")
    for note in summary.notes:
        say(f"  {note}")


def _print_counts(summary: Summary, counts: pd.DataFrame, as_json: bool, **more: object) -> None:
    from curator.sets.counts import fold_table

    table = fold_table(counts, summary.samples)
    if as_json:
        print_json(vars(summary) | {"counts": table.to_dict("records")} | more)
    else:
        print_table(["fold", "label", "train", "train, balanced", "val", "test"], table.to_numpy().tolist())
