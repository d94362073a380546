"""Where the server listens, and the links that lead to it."""

import socket
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from curator.marks.raters import Rater
from curator.project.errors import CuratorError
from curator.project.files import write_text
from curator.project.folder import Project

DEFAULT_PORT = 8501
PORTS_TRIED = 20
LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int | None = None
    """None takes the first free port from 8501."""
    certificate: Path | None = None
    key: Path | None = None
    public_url: str | None = None
    """What people type to get here, where that is not the host and port."""
    behind_proxy: bool = False

    def __post_init__(self) -> None:
        if self.key and not self.certificate:
            raise CuratorError("--key needs --certificate.")
        if self.behind_proxy and not self.public_url:
            raise CuratorError("--behind-proxy needs the proxy's address: --url https://NAME.")
        if self.public_url:
            parts = urlsplit(self.public_url)
            if parts.scheme != "https" or not parts.hostname or parts.path.strip("/"):
                raise CuratorError(f"--url must be https://NAME or https://NAME:PORT, not {self.public_url}.")
        if (self.public_url or not self.is_loopback) and not (self.certificate or self.behind_proxy):
            raise CuratorError(
                f"Serving on {self.public_url or self.host} would send faces over the network unencrypted. Give "
                "--certificate and --key, or --behind-proxy with --url. The easy way is to keep the default "
                f"host and use an SSH tunnel: ssh -L {DEFAULT_PORT}:127.0.0.1:{DEFAULT_PORT} SERVER"
            )
        if self.host in ("", "0.0.0.0", "::") and not self.public_url:
            raise CuratorError(
                f"With --host {self.host}, say which name people will use: --url https://NAME:PORT."
            )

    @property
    def is_loopback(self) -> bool:
        try:
            return self.host == "localhost" or ip_address(self.host).is_loopback
        except ValueError:
            return False

    def host_names(self) -> frozenset[str]:
        """Any other name in a request is someone else's, pointed at this machine."""
        return LOOPBACK_NAMES | {urlsplit(self.url(0)).hostname or ""}

    def url(self, port: int) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return (self.public_url or f"{'https' if self.certificate else 'http'}://{host}:{port}").rstrip("/")

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        for port in range(DEFAULT_PORT, DEFAULT_PORT + PORTS_TRIED) if self.port is None else [self.port]:
            try:
                listener = socket.create_server((self.host, port), family=family)
            except (OSError, OverflowError) as error:
                problem = error
            else:
                # Without this, each small reply can wait 40 ms for the client's acknowledgement.
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return listener
        raise CuratorError(f"Cannot listen on {self.host}:{port} ({problem}). Choose another --port.")


def remember_url(project: Project, url: str) -> None:
    write_text(project.folder / "served-at.txt", url)


def link_for(project: Project, rater: Rater) -> str:
    """At the address where the project was last served."""
    remembered = project.folder / "served-at.txt"
    url = remembered.read_text(encoding="utf-8") if remembered.exists() else Address().url(DEFAULT_PORT)
    return f"{url}/?token={rater.token}"
