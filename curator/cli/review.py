"""Commands on the raters' work as a whole."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from curator.cli.console import AsJson, print_json, print_table, project_of, say

commands = typer.Typer()


@commands.command()
def protocol(
    context: typer.Context,
    raters: Annotated[int | None, typer.Option(help="How many raters mark each clip.")] = None,
    show_labels: Annotated[
        bool | None, typer.Option("--show-labels/--hide-labels", help="The dataset's labels, and clip names.")
    ] = None,
    suggestions: Annotated[
        Literal["auto", "show", "hide"] | None, typer.Option(help="auto shows them to a sole rater.")
    ] = None,
    labels: Annotated[str | None, typer.Option(metavar="a,b", help="What the keys 1 to 9 give.")] = None,
) -> None:
    """Show or change how clips are marked."""
    from curator.marks.protocol import change_protocol
    from curator.marks.raters import OWNER

    given = {"raters_per_clip": raters, "show_labels": show_labels, "suggestions": suggestions}
    given_labels = {} if labels is None else {"labels": labels.split(",")}
    changes = {name: value for name, value in given.items() if value is not None}
    print_json(change_protocol(project_of(context), OWNER, **changes, **given_labels))


@commands.command()
def agreement(
    context: typer.Context,
    dataset: Annotated[str | None, typer.Argument(help="[default: all]")] = None,
    votes: Annotated[Path | None, typer.Option(help="A table of votes to use in place of the marks.")] = None,
    tolerance: Annotated[float, typer.Option(min=0, metavar="MS", help="For frames.")] = 200,
    as_json: AsJson = False,
) -> None:
    """Measure how far the raters agree."""
    from curator.marks.agreement import agreement
    from curator.marks.votes import agreement_of_votes

    marks = None if votes else agreement(project_of(context), dataset, tolerance)
    found = agreement_of_votes(votes) if votes else marks
    assert found
    if as_json:
        return print_json(found)
    if found.label_alpha is None:
        print("Krippendorff's α needs items that several raters labelled, with at least two labels in use.")
    else:
        ends = (
            " (95%: {:.4f} to {:.4f})".format(*found.label_alpha_interval)
            if found.label_alpha_interval
            else ""
        )
        print(f"Krippendorff's α = {found.label_alpha:.4f}{ends}, on {found.items:,} items")
    if marks:
        _print_records([{"first": p.first, "second": p.second, "kappa": p.kappa.value} for p in marks.pairs])
        _print_records([vars(row) for row in marks.frames])
        _print_records([vars(row) for row in marks.raters])
    return None


@commands.command()
def history(context: typer.Context, clip_id: str, as_json: AsJson = False) -> None:
    """List everything that was ever said about a clip."""
    from curator.marks.history import clip_history

    entries = clip_history(project_of(context), clip_id)
    if as_json:
        print_json(entries)
    else:
        _print_records([vars(entry) | {"when": f"{entry.when:%Y-%m-%d %H:%M:%S}"} for entry in entries])


@commands.command()
def restore(
    context: typer.Context,
    backup: Annotated[
        Path | None, typer.Argument(help="[default: the newest in the project's backups]")
    ] = None,
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Put another project's log in this one's place.")
    ] = False,
) -> None:
    """Bring back a damaged or missing log of marks from a backup."""
    from curator.project.restoring import restore_log

    done = restore_log(project_of(context), backup, adopt=adopt)
    say(f"Restored {done.events:,} events from {done.backup}; {done.salvaged:,} of them were newer than it.")
    if done.old_log:
        say(f"The old log is kept as {done.old_log}.")


def _print_records(records: list[dict[str, object]]) -> None:
    if records:
        print()
        rows = [[round(v, 2) if isinstance(v, float) else v for v in record.values()] for record in records]
        print_table(list(records[0]), rows)
