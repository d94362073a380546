"""The command that reports on finished runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curator.cli.console import print_json, print_rows, project_of, say
from curator.cli.options import AsJson, TableFormat, pairs
from curator.project.errors import CuratorError

if TYPE_CHECKING:
    import pandas as pd

    from curator.runs.result_tables import Reading
    from curator.runs.results import Results

commands = typer.Typer()

TableName = Literal["scores", "comparison", "confusion", "classes", "folds", "people", "mislabelled"]


@commands.command()
def results(
    context: typer.Context,
    runs: Annotated[
        list[str], typer.Argument(metavar="RUN", help="One or more. `curator status` lists them.")
    ],
    table: Annotated[TableName | None, typer.Option(help="Print this table.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Print accuracy by a column of subject data.")
    ] = None,
    cell: Annotated[
        str | None, typer.Option(metavar="TRUE=PREDICTED", help="Print the samples in a cell of the matrix.")
    ] = None,
    form: TableFormat = "text",
    report_file: Annotated[
        Path | None, typer.Option("--report", metavar="FILE.html", help="Write everything as one file.")
    ] = None,
    faces: Annotated[bool, typer.Option("--faces", help="Let the report show faces.")] = False,
    tables: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write every table as CSV and LaTeX.")
    ] = None,
    curves: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw loss and accuracy.")] = None,
    attention: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Draw CCRAN's attention over some faces.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a run's scores, or compare runs.

    The details are the first run's, and the others are compared with it.
    """
    from curator.runs.result_files import write_report, write_tables
    from curator.runs.result_tables import open_reading

    if sum(choice is not None for choice in (table, by, cell)) > 1:
        raise CuratorError(
            "--table, --by and --cell each print a table. Give one, or write all with --tables."
        )
    if as_json and form != "text":
        raise CuratorError(f"--json and --format {form} are two ways to print. Give one.")
    if faces and not report_file:
        raise CuratorError("--faces puts faces in a report. Add --report FILE.html.")
    reading = open_reading(project_of(context), runs[0], runs[1:])
    rows = _asked_rows(reading, table or ("scores" if form != "text" else None), by, cell)

    for out, write in [
        (attention, _draw_attention),
        (curves, _draw_curves),
        (tables, write_tables),
        (report_file, lambda reading, out: write_report(reading, out, faces)),
    ]:
        if out:
            write(reading, out)
            say(f"Wrote {out}.")

    if rows is not None:
        _say_notes(reading.all_results)
        return print_json(rows.to_dict("records")) if as_json else print_rows(rows, form)
    report(reading.all_results, as_json)
    if reading.others and not as_json:
        _print_comparison(reading)
    return None


def report(runs: list[Results], as_json: bool) -> None:
    from curator.runs.result_tables import score_rows

    _say_notes(runs)
    if as_json:
        print_json(runs[0] if len(runs) == 1 else runs)
    else:
        print_rows(score_rows(runs))
        say("In brackets: 95% intervals. The majority baseline always answers the commonest label.")


def _asked_rows(reading: Reading, table: str | None, by: str | None, cell: str | None) -> pd.DataFrame | None:
    from curator.runs.mistakes import in_cell
    from curator.runs.result_tables import group_table, named_table

    if by is not None:
        return group_table(reading, by).rows
    if cell is not None:
        return in_cell(reading.tested, *pairs("--cell", [cell]).popitem())
    return named_table(reading, table).rows if table else None


def _draw_curves(reading: Reading, out: Path) -> None:
    from curator.faces.energy_figures import save_figure
    from curator.runs.report_figures import curves_figure

    save_figure(reading.tested.project, curves_figure(reading.tested.run.history()), out)


def _draw_attention(reading: Reading, out: Path) -> None:
    from curator.faces.energy_figures import save_figure
    from curator.runs.report_figures import attended_faces, attention_figure

    save_figure(reading.tested.project, attention_figure(attended_faces(reading.tested)), out)


def _print_comparison(reading: Reading) -> None:
    from curator.runs.comparison import compare_runs
    from curator.runs.result_tables import TABLES
    from curator.runs.scores import NotComparable

    try:
        rows = compare_runs(reading.tested, reading.others)
    except NotComparable as reason:
        say(str(reason))
    else:
        print()
        print_rows(rows)
        say(TABLES["comparison"].explanation)


def _say_notes(runs: list[Results]) -> None:
    from curator.runs.results import notes_on

    for note in notes_on(runs):
        say(note)
