"""Commands that look for problems in datasets and splits."""

import typer

commands = typer.Typer()
