"""Commands that open the app, and let people in."""

import os
import webbrowser
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curator.cli.console import project_of, say, say_next, showing_progress
from curator.cli.options import Scheduler

if TYPE_CHECKING:
    from curator.project.folder import Project
    from curator.web.address import Address

commands = typer.Typer()

Port = Annotated[int | None, typer.Option(metavar="N", help="[default: the first free one from 8501]")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]


@commands.command()
def demo(
    context: typer.Context,
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Only build it.")] = False,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Try every step on synthetic faces, in the app.

    Its project is ./curator-demo, unless --project names another.
    """
    from curator.demo.build import build_demo
    from curator.web.address import Address

    context.obj = context.obj or Path("curator-demo")
    project = project_of(context)
    say(f"Building the demo in {project.folder}. Its faces are synthetic.")
    with showing_progress() as progress:
        build_demo(project, progress)
    if no_serve:
        say_next(context, {"see what it holds": ["status"], "open the app": ["serve"]})
    else:
        _serve(project, Address(port=port), no_browser)


@commands.command()
def serve(
    context: typer.Context,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Beyond loopback, this needs a certificate or a proxy.")
    ] = "127.0.0.1",
    port: Port = None,
    no_browser: NoBrowser = False,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TLS certificate, in PEM.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key, in PEM.")] = None,
    url: Annotated[
        str | None, typer.Option(metavar="https://NAME", help="The address that people use.")
    ] = None,
    behind_proxy: Annotated[
        bool, typer.Option("--behind-proxy", help="A proxy at --url provides TLS.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Open the app, and print the owner's link.

    It listens on this machine only. Raters elsewhere can run `ssh -L 8501:127.0.0.1:8501 THIS_MACHINE`, and then open
    their links as they are. To listen on the network instead, give --host, --url, --certificate and --key.
    """
    from curator.jobs import SCHEDULER_VARIABLE
    from curator.web.address import Address

    os.environ[SCHEDULER_VARIABLE] = scheduler or ""
    _serve(project_of(context), Address(host, port, certificate, key, url, behind_proxy), no_browser)


@commands.command()
def invite(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Their marks are saved under it.")],
    role: Annotated[
        Literal["annotator", "reviewer", "owner"] | None, typer.Option(help="[default: annotator]")
    ] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="End their link. Their marks stay.")] = False,
) -> None:
    """Print the link that lets a person into the app."""
    from curator.marks import raters
    from curator.web.address import link_for

    project = project_of(context)
    if revoke:
        raters.revoke(project, name)
        say(f"The link of {name} no longer works.")
    else:
        print(link_for(project, person := raters.invite(project, name, role)))
        who = f"{person.name} ({person.role})"
        say(f"Give this link to {who} alone: it is their password. It works while `curator serve` runs.")


def _serve(project: Project, address: Address, no_browser: bool) -> None:
    from curator.web.server import serve

    def on_ready(link: str) -> None:
        say("FER Curator is running; Ctrl+C stops it. This link is the owner's, so keep it to yourself:")
        print(link, flush=True)
        if not no_browser:
            Thread(target=webbrowser.open, args=[link], daemon=True).start()

    serve(project, address, on_ready)
