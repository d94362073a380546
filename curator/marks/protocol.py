"""How the owner wants clips to be marked."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from curator.project.database import query
from curator.project.errors import CuratorError, first_problem
from curator.project.events import Event, current_events, replace_event
from curator.project.folder import Project
from curator.project.labels import LABELS, canonical_label, in_label_order

MAX_LABELS = 40


def _canonical(labels: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(canonical_label, labels))))


class Protocol(BaseModel, frozen=True, extra="forbid"):
    raters_per_clip: int = Field(1, ge=1, le=100)
    show_labels: bool = True
    """Whether raters see the dataset's label, and the clip names that can give it away."""
    suggestions: Literal["auto", "show", "hide"] = "auto"
    """`auto` shows them only where one rater marks each clip: two who accept one agree by construction."""
    labels: Annotated[list[Annotated[str, Field(max_length=100)]], AfterValidator(_canonical)] = Field(
        [], max_length=MAX_LABELS
    )
    """What raters choose from, in the order of the number keys. Empty means the usual ones."""

    @property
    def suggests(self) -> bool:
        return self.raters_per_clip == 1 if self.suggestions == "auto" else self.suggestions == "show"


def current_protocol(project: Project) -> Protocol:
    event = current_events(project, "setting").get("protocol")
    return Protocol(**event.payload) if event else Protocol()


def change_protocol(project: Project, author: str, **changes: Any) -> Protocol:
    current = current_events(project, "setting").get("protocol")
    try:
        protocol = Protocol(**{**(current.payload if current else {}), **changes})
    except ValidationError as error:
        raise CuratorError(f"That setting cannot be used. {first_problem(error)}.") from error
    if changes:
        replace_event(
            project,
            current.id if current else None,
            Event("setting", author, "protocol", protocol.model_dump()),
        )
    return protocol


def offered_labels(project: Project) -> list[str]:
    """The project's own list, or else the usual labels and any others that its datasets use."""
    if chosen := current_protocol(project).labels:
        return chosen
    used = query(project, "SELECT DISTINCT label FROM clips WHERE label IS NOT NULL")["label"]
    return in_label_order([*LABELS, *used.to_pylist()])[:MAX_LABELS]
