"""Commands on the project as a whole."""

from typing import Annotated, Literal

import typer

from curator.cli.console import AsJson, print_json, print_table, project_of, say
from curator.project.errors import CuratorError

commands = typer.Typer()


@commands.command()
def sql(context: typer.Context, query: str, as_json: AsJson = False) -> None:
    """Query the views: clips, frames, faces, marks, decisions and more."""
    from curator.project.database import read_only_query

    table = read_only_query(project_of(context), query)
    if as_json:
        print_json(table.to_pylist())
    else:
        print_table(
            table.column_names, list(zip(*(column.to_pylist() for column in table.columns), strict=True))
        )


@commands.command()
def remove(
    context: typer.Context,
    entry: Literal["dataset", "set", "run", "study"],
    name: str,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove a dataset, set, run or study. Marks and raw files are kept."""
    from curator.runs import removal

    project = project_of(context)
    removal.refuse_if_needed(project, entry, name)
    try:
        agreed = yes or typer.confirm(f"Remove the {entry} {name}? Marks and raw files are kept.", err=True)
    except typer.Abort:
        raise CuratorError(
            "\nNo answer came, so nothing was removed. Add --yes to skip the question."
        ) from None
    if agreed:
        removal.remove(project, entry, name)
    say(f"Removed the {entry} {name}." if agreed else "Nothing was removed.")
