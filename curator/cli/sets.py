"""Commands that make sets and describe them."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curator.cli.console import AsJson, pairs, print_json, print_table, project_of, say, showing_progress

if TYPE_CHECKING:
    import pandas as pd

    from curator.sets.planning import Summary

commands = typer.Typer()
set_commands = typer.Typer(help="Make a set, or describe one.", no_args_is_help=True)
commands.add_typer(set_commands, name="set")

Repeated = list[str] | None


@set_commands.command()
def create(
    context: typer.Context,
    name: str,
    dataset: Annotated[Repeated, typer.Option(help="Repeat it for several.")] = None,
    recipe: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Such as djstn-ckplus, or a TOML file. Options override it."),
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="a,b", help="Naming neutral also cuts it from sequences.")
    ] = None,
    merge: Annotated[Repeated, typer.Option(metavar="OLD=NEW", help="Count one label as another.")] = None,
    cut_neutral: Annotated[bool | None, typer.Option(help="Cut a neutral sample from each sequence.")] = None,
    min_frames: Annotated[int | None, typer.Option(help="Leave out shorter clips.")] = None,
    only: Annotated[
        Repeated,
        typer.Option(metavar="COLUMN=VALUE", help="Keep these: by subject, or clip or subject data."),
    ] = None,
    without: Annotated[Repeated, typer.Option(metavar="COLUMN=VALUE", help="Leave these out.")] = None,
    folds: Annotated[
        str | None, typer.Option(metavar="K|loso|standard|single", help="[default: 10, or one a person]")
    ] = None,
    balance: Annotated[
        Literal["augment", "undersample", "weights", "none"] | None, typer.Option(help="[default: augment]")
    ] = None,
    augmentation: Annotated[
        Repeated, typer.Option(metavar="KEY=VALUE", help="Such as scheme=djstn-8, or rotate=10.")
    ] = None,
    unaugmented: Annotated[
        str | None, typer.Option(metavar="a,b", help="Labels without variants, which gives them away.")
    ] = None,
    accept_suggestions: Annotated[
        bool | None, typer.Option(help="Use suggested frames where nobody marked any.")
    ] = None,
    no_subjects: Annotated[
        bool | None,
        typer.Option("--no-subjects", help="Allow clips without a subject. Folds may then share people."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="[default: 0]")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the counts, and write nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Freeze samples, splits that keep people apart, and balanced training parts."""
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


@set_commands.command()
def show(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    """A set's counts, and how a new one would differ if marks or data have changed since."""
    from curator.sets.changes import changes_since
    from curator.sets.store import open_set

    sample_set = open_set(project_of(context), name)
    with showing_progress() as progress:
        changes = changes_since(sample_set, progress)
    _say_summary(name, sample_set.summary)
    _print_counts(sample_set.summary, sample_set.counts(), as_json, recipe=sample_set.recipe, changes=changes)
    say("\n  ".join([changes.verdict(), *changes.in_words()]))


def _say_summary(name: str, summary: "Summary") -> None:
    folds = f"{summary.folds} folds" if summary.folds > 1 else "a single split"
    say(f"{name}: {sum(summary.samples.values()):,} samples of {summary.people:,} people, in {folds}.")
    say("  " + ", ".join(f"{label} {count:,}" for label, count in summary.samples.items()))
    for reason, count in summary.left_out.items():
        say(f"  {count:,} left out because {reason}")
    for note in summary.notes:
        say(f"  {note}")


def _print_counts(summary: "Summary", counts: "pd.DataFrame", as_json: bool, **more: object) -> None:
    from curator.sets.counts import fold_table

    table = fold_table(counts, summary.samples)
    if as_json:
        print_json(vars(summary) | {"counts": table.to_dict("records")} | more)
    else:
        print_table(
            ["fold", "label", "train before", "train after", "val", "test"], table.to_numpy().tolist()
        )
