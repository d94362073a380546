"""Commands that look for problems in datasets and splits."""

from pathlib import Path
from typing import Annotated

import typer

from curator.cli.console import (
    FINDINGS_SHOWN,
    AsJson,
    print_json,
    project_of,
    say,
    say_findings,
    showing_progress,
)
from curator.cli.marks import Undo

FOUND_AN_ERROR = 1

commands = typer.Typer()


@commands.command()
def check(
    context: typer.Context,
    dataset: Annotated[str | None, typer.Argument(help="[default: all]")] = None,
    as_json: AsJson = False,
) -> None:
    """Look for copies, wrong labels and bad pictures. Exits with 1 if there is an error."""
    from curator.checks.checking import check_datasets
    from curator.checks.table import check_named

    with showing_progress() as progress:
        checked = check_datasets(project_of(context), dataset, progress=progress)
    if as_json:
        print_json(checked)
    else:
        for name in dict.fromkeys(finding.check_name for finding in checked.findings):
            say(f"{name}: {check_named(name).why}")
            say_findings([finding for finding in checked.findings if finding.check_name == name])
    for line in [*checked.notes, f"Errors: {checked.errors:,}. Warnings: {checked.warnings:,}."]:
        say(line)
    raise typer.Exit(FOUND_AN_ERROR if checked.errors else 0)


@commands.command("exclude-file")
def exclude_file(
    context: typer.Context, file: Annotated[str, typer.Argument(metavar="DATASET/PATH")], undo: Undo = False
) -> None:
    """Accept the loss of an unreadable or left-out file, so that its findings stop counting."""
    from curator.checks.standing import exclude_file
    from curator.marks.raters import OWNER

    exclude_file(project_of(context), file, OWNER, excluded=not undo)
    say(f"{'Counted again' if undo else 'Excluded'}: {file}")


@commands.command("audit-split")
def audit_split(
    context: typer.Context,
    train: Path,
    test: Path,
    dataset: Annotated[str, typer.Option(help="The dataset whose paths or clip ids the lists hold.")],
    as_json: AsJson = False,
) -> None:
    """Report the people and pictures that two lists share. Exits with 1 if there are any."""
    from curator.checks.split_audit import audit_split

    with showing_progress() as progress:
        audit = audit_split(project_of(context), train, test, dataset, progress=progress)
    if as_json:
        print_json(audit)
    else:
        print(f"Clips: {audit.train_clips:,} to train on, {audit.test_clips:,} to test on.")
        _print_some("Subjects on both sides", audit.shared_subjects)
        _print_some(
            "Test clips that are trained on",
            [f"{one.test}: {one.likeness} ({one.train})" for one in audit.shared_content],
        )
        if audit.unmatched:
            _print_some(
                "Unmatched lines", [f"{line.file}, {line.text!r}: {line.reason}" for line in audit.unmatched]
            )
        if audit.headings:
            _print_some("Lines taken for headings", audit.headings)
    for note in audit.notes:
        say(note)
    raise typer.Exit(FOUND_AN_ERROR if audit.leaks else 0)


def _print_some(title: str, lines: list[str]) -> None:
    more = [f"and {len(lines) - FINDINGS_SHOWN:,} more: add --json"] * (len(lines) > FINDINGS_SHOWN)
    print(f"{title}: {len(lines):,}", *lines[:FINDINGS_SHOWN], *more, sep="\n  ")
