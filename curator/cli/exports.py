"""Commands that take a set out of the project."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from curator.cli.console import AsJson, print_json, project_of, say, showing_progress

commands = typer.Typer()


@commands.command()
def export(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="SET")],
    out: Annotated[Path, typer.Argument(help="A new folder, or a .zip file.")],
    format: str = "imagefolder",
    split: Annotated[int, typer.Option(help="Which fold's training, validation and test parts.")] = 0,
    crop: Literal["face", "whole"] = "face",
    size: Annotated[
        int | None, typer.Option(help="[default: 224 for faces, full size for whole frames]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write one split of a set as pictures."""
    from curator.exchange.exporting import export_set

    with showing_progress() as progress:
        done = export_set(
            project_of(context),
            name,
            out,
            format=format,
            split=split,
            crop=crop,
            size=size,
            progress=progress,
        )
    say(f"Wrote {done.images:,} images of split {done.split} to {done.path}.")
    if as_json:
        print_json(done)
