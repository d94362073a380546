"""The people of a project, their roles, and the tokens in their links."""

import hmac
import secrets
import uuid
from dataclasses import dataclass
from typing import Any, Literal, get_args

from curator.project.errors import CuratorError
from curator.project.events import Event, current_events, replace_event
from curator.project.folder import Project

Role = Literal["annotator", "reviewer", "owner"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that the one before it may."""

OWNER = "owner"
"""The name of whoever runs the commands."""
MAX_NAME_LENGTH = 60


@dataclass(frozen=True)
class Rater:
    name: str
    role: Role
    token: str

    def may_act_as(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


def invite(project: Project, name: str, role: Role | None = None, author: str = OWNER) -> Rater:
    """Adds a person, or changes their role. They keep their link until it is revoked."""
    name = _known_spelling(project, name)
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise CuratorError(f"A name has 1 to {MAX_NAME_LENGTH} printable characters, unlike {name!r}.")
    if name == OWNER and role not in (None, "owner"):
        raise CuratorError(f"The name {OWNER} is kept for the person who runs the server. Choose another.")
    current = current_events(project, "rater").get(name)
    before = current.payload if current else {}
    payload: dict[str, Any] = {
        "role": role or before.get("role") or ("owner" if name == OWNER else "annotator"),
        "link": before.get("link") or uuid.uuid4().hex,
    }
    if payload != before:
        replace_event(project, current.id if current else None, Event("rater", author, name, payload))
    return _rater(project_secret(project), name, payload["role"], payload["link"])


def revoke(project: Project, name: str, author: str = OWNER) -> None:
    """Ends a person's link at once. Their marks stay."""
    name = _known_spelling(project, name)
    current = current_events(project, "rater").get(name)
    if not current:
        raise CuratorError(f"Nobody called {name!r} was invited.")
    replace_event(project, current.id, Event("rater", author, name, {**current.payload, "link": None}))


def active_raters(project: Project) -> list[Rater]:
    secret = project_secret(project)
    return [
        _rater(secret, name, event.payload["role"], event.payload["link"])
        for name, event in sorted(current_events(project, "rater").items())
        if event.payload["link"]
    ]


def rater_with_token(project: Project, token: str) -> Rater | None:
    matches = (r for r in active_raters(project) if hmac.compare_digest(r.token.encode(), token.encode()))
    return next(matches, None)


def project_secret(project: Project) -> bytes:
    """Kept out of the log, so that a copy of the log lets nobody in."""
    return project.private_file("secret.key", lambda: secrets.token_hex(32).encode())


def _rater(secret: bytes, name: str, role: Role, link: str) -> Rater:
    return Rater(name, role, hmac.new(secret, link.encode(), "sha256").hexdigest()[:40])


def _known_spelling(project: Project, name: str) -> str:
    """`Ana` and `ana` are one person."""
    known = {known.casefold(): known for known in [OWNER, *current_events(project, "rater")]}
    return known.get(name.strip().casefold(), name.strip())
