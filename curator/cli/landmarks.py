"""Commands that bring in landmarks from other tools."""

import typer

commands = typer.Typer()
