"""Commands on raw folders and their frames."""

from pathlib import Path
from typing import Annotated

import typer

from curator.cli.console import AsJson, pairs, print_json, project_of, say, say_findings, showing_progress
from curator.project.records import Detector

commands = typer.Typer()

Scheduler = Annotated[
    str | None,
    typer.Option(envvar="CURATOR_SCHEDULER", metavar="ADDRESS", help="Work on this Dask cluster."),
]


@commands.command()
def index(
    context: typer.Context,
    path: Path,
    name: Annotated[str | None, typer.Option(help="[default: the folder's name]")] = None,
    layout: Annotated[
        str | None, typer.Option(help="ckplus, mmi, fera, jaffe, oulu, cremad, ravdess, kdef or folders.")
    ] = None,
    pattern: Annotated[str | None, typer.Option(help='Such as "{label}/{subject}_*.jpg".')] = None,
    table: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A CSV or XLSX of path, subject, label and more, or of subjects."),
    ] = None,
    forget_tables: Annotated[
        bool, typer.Option("--forget-tables", help="Drop the remembered tables.")
    ] = False,
    label: Annotated[list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a label.")] = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Recognise a raw folder's layout and write its manifests."""
    from curator.datasets.indexing import index_dataset

    with showing_progress() as progress:
        labels = pairs("--label", label)
        found = index_dataset(
            project_of(context),
            path,
            name,
            layout=layout,
            pattern=pattern,
            labels=labels,
            tables=table,
            forget_tables=forget_tables,
            scheduler=scheduler,
            progress=progress,
        )
    say(
        f"{found.dataset} ({found.layout}): {found.clips:,} clips, {found.labelled:,} labelled, "
        f"{found.subjects:,} subjects, {found.frames:,} frames. Files read: {found.files_read:,}."
    )
    say_findings(found.findings)
    if as_json:
        print_json(found)


@commands.command()
def track(
    context: typer.Context,
    dataset: Annotated[str | None, typer.Argument(help="[default: all]")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="[default: one a core]")] = None,
    scheduler: Scheduler = None,
    detector: Annotated[
        Detector | None,
        typer.Option(help="Whose crop new sets get. It is remembered.  [default: as before, or dlib]"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find landmarks in every frame, and suggest neutral and peak frames."""
    from curator.faces.tracking import track_datasets

    with showing_progress() as progress:
        results = track_datasets(
            project_of(context),
            dataset,
            workers=workers,
            scheduler=scheduler,
            detector=detector,
            progress=progress,
        )
    for done in results:
        counts = f"tracked {done.summary}"
        say(f"{done.dataset}: {counts if done.clips or done.findings else 'every clip is tracked already'}.")
        if done.detector == "mtcnn" or detector:
            say(f"{done.dataset}: {done.crop_summary}.")
        say_findings(done.findings)
    if as_json:
        print_json(results)


@commands.command()
def frame(
    context: typer.Context,
    clip_id: str,
    number: Annotated[int, typer.Argument(metavar="N", help="Counted from 0.")],
    out: Annotated[Path, typer.Option(metavar="FILE.png")],
) -> None:
    """Write one frame, upright and at full size."""
    from curator.exchange.frames import export_frame

    export_frame(project_of(context), clip_id, number, out)
