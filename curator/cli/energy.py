"""The command for landmark energy."""

import typer

commands = typer.Typer()
