"""Commands on the raters' work as a whole."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curator.cli.console import print_json, print_records, project_of, say, say_next
from curator.cli.options import AnyDataset, AsJson, ClipId

if TYPE_CHECKING:
    from curator.marks.agreement import Agreement
    from curator.marks.votes import VoteAgreement

commands = typer.Typer()


@commands.command()
def protocol(
    context: typer.Context,
    raters: Annotated[int | None, typer.Option(metavar="N", help="How many raters mark each clip.")] = None,
    show_labels: Annotated[
        bool | None,
        typer.Option(
            "--show-labels/--hide-labels", help="Whether raters see the dataset's labels, and clip names."
        ),
    ] = None,
    suggestions: Annotated[
        Literal["auto", "show", "hide"] | None,
        typer.Option(help="Whether raters see suggested frames. auto: only a sole rater does."),
    ] = None,
    labels: Annotated[str | None, typer.Option(metavar="a,b", help="What the keys 1 to 9 give.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show or change how clips are marked."""
    from curator.marks.protocol import change_protocol, offered_labels
    from curator.marks.raters import OWNER

    project = project_of(context)
    given = {
        "raters_per_clip": raters,
        "show_labels": show_labels,
        "suggestions": suggestions,
        "labels": None if labels is None else labels.split(","),
    }
    now = change_protocol(
        project, OWNER, **{name: value for name, value in given.items() if value is not None}
    )
    if as_json:
        print_json(now)
    else:
        print(f"Raters for each clip: {now.raters_per_clip}")
        print(f"The dataset's labels: {'shown' if now.show_labels else 'hidden'}")
        print(f"Suggested frames: {'shown' if now.suggests else 'hidden'}")
        print(f"Labels to choose from: {', '.join(offered_labels(project))}")
    say_next(context, {"get each rater's link": ["invite", "NAME"], "open the app": ["serve"]})


@commands.command()
def agreement(
    context: typer.Context,
    dataset: AnyDataset = None,
    votes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="In place of the marks: a row an item, a column a label."),
    ] = None,
    tolerance: Annotated[
        float, typer.Option(min=0, metavar="MS", help="Frames this close count as the same.")
    ] = 200,
    as_json: AsJson = False,
) -> None:
    """Measure how far the raters agree."""
    from curator.marks.agreement import agreement
    from curator.marks.votes import agreement_of_votes

    if votes:
        voted = agreement_of_votes(votes)
        return print_json(voted) if as_json else _print_alpha(voted)
    found = agreement(project_of(context), dataset, tolerance)
    if as_json:
        return print_json(found)
    _print_alpha(found)
    tables = {
        "Cohen's κ on labels, for each pair:": [
            vars(pair) | {"kappa": pair.kappa.value} for pair in found.pairs
        ],
        f"Distance between raters' frames (accepted: one took it as proposed; tolerance: {tolerance:g} ms):": [
            vars(row) for row in found.frames
        ],
        "Each rater against the others, and against the suggestions:": [vars(row) for row in found.raters],
    }
    for title, records in tables.items():
        if records:
            print(f"\n{title}")
            print_records(records)
    return say_next(
        context,
        {
            "list the clips that raters disagree on": ["sql", "FROM disputes"],
            "settle one": ["decide", "CLIP_ID", "--rater", "NAME"],
        },
    )


def _print_alpha(found: Agreement | VoteAgreement) -> None:
    if found.label_alpha is None:
        print("Krippendorff's α needs items that several raters labelled, with at least two labels in use.")
        return
    ends = found.label_alpha_interval
    interval = f" (95%: {ends[0]:.4f} to {ends[1]:.4f})" if ends else ""
    print(f"Krippendorff's α = {found.label_alpha:.4f}{interval}, on {found.items:,} items")


@commands.command()
def history(context: typer.Context, clip_id: ClipId, as_json: AsJson = False) -> None:
    """List every mark and decision ever made on a clip."""
    from curator.marks.history import clip_history

    entries = clip_history(project_of(context), clip_id)
    if as_json:
        print_json(entries)
    elif entries:
        print_records([vars(entry) | {"when": f"{entry.when:%Y-%m-%d %H:%M:%S}"} for entry in entries])
    else:
        say(f"Nobody has marked or corrected {clip_id}.")


@commands.command()
def decide(
    context: typer.Context,
    clip_id: ClipId,
    rater: Annotated[
        str, typer.Option(metavar="NAME", help="Whose marks count. `curator history` shows them.")
    ],
) -> None:
    """Settle a clip as one rater marked it."""
    from curator.marks.raters import OWNER
    from curator.marks.saving import decide_for

    decide_for(project_of(context), clip_id, rater, OWNER)
    say(f"{clip_id} is decided as {rater} marked it.")
