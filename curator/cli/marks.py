"""Commands that record what people decide."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from curator.cli.console import AsJson, print_json, print_table, project_of, say

commands = typer.Typer()
mark_commands = typer.Typer(help="Marks in other files.", no_args_is_help=True)
commands.add_typer(mark_commands, name="marks")

CHANGES_SHOWN = 20

Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


@commands.command()
def exclude(context: typer.Context, clip_ids: list[str], note: str = "", undo: Undo = False) -> None:
    """Keep clips out of queues and of new sets."""
    from curator.marks.corrections import exclude_clips
    from curator.marks.raters import OWNER

    exclude_clips(project_of(context), clip_ids, OWNER, excluded=not undo, note=note)
    say(f"{'Included again' if undo else 'Excluded'}: {', '.join(clip_ids)}")


@commands.command(context_settings={"ignore_unknown_options": True})
def rotate(
    context: typer.Context,
    clip_id: str,
    degrees: Annotated[int, typer.Argument(help="Clockwise, from the picture as its file shows it.")],
    side: Annotated[
        Literal["both", "left", "right"] | None, typer.Option(help="The half that has the face.")
    ] = None,
) -> None:
    """Say how a clip must be turned to be upright."""
    from curator.marks.corrections import correct_view
    from curator.marks.raters import OWNER
    from curator.project.clips import find_clip
    from curator.project.records import View

    project = project_of(context)
    clip = find_clip(project, clip_id)
    correct_view(project, clip_id, OWNER, View(degrees, side or (clip.view or View()).side))
    say(f"Recorded. `curator track {clip.dataset}` finds the landmarks in this view.")


@commands.command("merge-subjects")
def merge(context: typer.Context, first: str, second: str, undo: Undo = False) -> None:
    """Say that two subjects (DATASET/ID) are one person."""
    from curator.marks.corrections import merge_subjects
    from curator.marks.raters import OWNER

    merge_subjects(project_of(context), first, second, OWNER, merged=not undo)
    say(f"New sets {'no longer ' if undo else ''}keep {first} and {second} together.")


@commands.command()
def decide(context: typer.Context, clip_id: str, rater: Annotated[str, typer.Option()]) -> None:
    """Settle a clip as one rater marked it."""
    from curator.marks.raters import OWNER
    from curator.marks.saving import decide_for

    decide_for(project_of(context), clip_id, rater, OWNER)
    say(f"{clip_id} is decided as {rater} marked it.")


@mark_commands.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A sheet, ELAN files, or Label Studio's JSON.")],
    dataset: Annotated[str | None, typer.Option(help="Look for the clips in this dataset only.")] = None,
    rater: Annotated[
        str | None, typer.Option(help="Who made the marks, unless the file names several.")
    ] = None,
    numbering: Annotated[
        Literal["zero", "one", "filename"] | None, typer.Option(help="How a sheet counts frames.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    as_json: AsJson = False,
) -> None:
    """Take all of a file's marks, or none."""
    from curator.exchange.importing import import_marks

    done = import_marks(
        project_of(context), file, dataset=dataset, rater=rater, numbering=numbering, dry_run=dry_run
    )
    if as_json:
        print_json(done)
    elif shown := done.changes[: None if dry_run else CHANGES_SHOWN]:
        print_table(["clip", "rater", "before", "after"], [list(vars(change).values()) for change in shown])
    for note in done.notes:
        say(note)
    counts = f"{done.added:,} new, {done.replaced:,} replaced, {done.unchanged:,} unchanged"
    say(f"Would import: {counts}. Nothing was saved." if dry_run else f"Imported: {counts}.")


@mark_commands.command()
def export(
    context: typer.Context,
    file: Path,
    format: Annotated[
        str | None,
        typer.Option(
            help="csv, xlsx, parquet, eaf, or zip for an ELAN file a clip.  [default: the extension]"
        ),
    ] = None,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="What counts, not each rater's marks.")
    ] = False,
    clip: Annotated[str | None, typer.Option(help="Only this clip.")] = None,
) -> None:
    """Write every rater's current marks."""
    from curator.exchange.marks import export_marks

    rows = export_marks(project_of(context), file, format, decisions=decisions, clip_id=clip)
    say(f"Wrote {rows:,} rows to {file}.")
    if (format or file.suffix).lower().endswith("eaf") and not clip:
        say("ELAN shows one video a file. To see each clip with its marks, export to a .zip, or add --clip.")
