"""Marks into the event log, and back out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from curator.marks.accounts import Account
from curator.project.clips import find_clip
from curator.project.database import query_rows
from curator.project.errors import CuratorError, first_problem
from curator.project.events import Event, append_events
from curator.project.folder import Project

AccountKind = Literal["mark", "adjudication"]


class Submission(BaseModel, frozen=True):
    """An account on its way from a browser's outbox."""

    id: str = Field(min_length=8, max_length=64)
    project: str
    rater: str
    kind: AccountKind = "mark"
    clip_id: str
    content_hash: str = Field(pattern="^[0-9a-f]{64}$")
    replaces: str | None = Field(max_length=64)
    account: Account


@dataclass(frozen=True)
class Receipt:
    outcome: Literal["saved", "conflict", "rejected"]
    reason: str = ""


@dataclass(frozen=True)
class SavedAccount:
    kind: AccountKind
    rater: str
    event_id: str
    account: Account


def save_submissions(project: Project, rater: str, submissions: Sequence[object]) -> list[Receipt]:
    """A receipt for each, given after the commit. A bad one does not hold up the others."""
    checked: list[Event | Receipt] = []
    for submission in submissions:
        try:
            checked.append(_as_event(project, rater, Submission.model_validate(submission)))
        except ValidationError as error:
            checked.append(Receipt("rejected", first_problem(error)))
        except _Refused as error:
            checked.append(Receipt("rejected", str(error)))
    outcomes = iter(append_events(project, [item for item in checked if isinstance(item, Event)]))
    return [Receipt(next(outcomes)) if isinstance(item, Event) else item for item in checked]


def save_account(
    project: Project, clip_id: str, rater: str, account: Account, kind: AccountKind = "mark"
) -> None:
    """Puts this account in the place of the rater's current one."""
    clip = find_clip(project, clip_id)
    _refuse_past_the_end(clip_id, account, clip.footage.n_frames)
    current = own_account(saved_accounts(project, clip_id), rater, kind)
    event = Event(
        kind, rater, clip_id, account.model_dump(), clip.footage.content_hash, current and current.event_id
    )
    if append_events(project, [event]) != ["saved"]:
        raise CuratorError(f"{clip_id} was changed by someone else just now. Look at it, then try again.")


def saved_accounts(project: Project, clip_id: str) -> list[SavedAccount]:
    rows = query_rows(
        project,
        "SELECT kind, author, id, payload FROM clip_events "
        "WHERE clip_id = ? AND kind IN ('mark', 'adjudication') ORDER BY author",
        [clip_id],
    )
    return [
        SavedAccount(row["kind"], row["author"], row["id"], Account.model_validate_json(row["payload"]))
        for row in rows
    ]


def own_account(accounts: Sequence[SavedAccount], rater: str, kind: AccountKind) -> SavedAccount | None:
    """A clip has a mark for each rater, but one adjudication, whoever made it."""
    return next((a for a in accounts if a.kind == kind and (kind == "adjudication" or a.rater == rater)), None)


class _Refused(CuratorError):
    """Sending it again would not help."""


def _as_event(project: Project, rater: str, submission: Submission) -> Event:
    if (submission.project, submission.rater) != (project.id, rater):
        raise _Refused("it was made in another project, or by another rater")
    # A mark on content that has since changed or gone is still kept, as a stale one.
    for row in query_rows(
        project, "SELECT n_frames FROM stored_clips WHERE content_hash = ? LIMIT 1", [submission.content_hash]
    ):
        _refuse_past_the_end(submission.clip_id, submission.account, row["n_frames"])
    return Event(
        submission.kind,
        rater,
        submission.clip_id,
        submission.account.model_dump(),
        submission.content_hash,
        submission.replaces,
        submission.id,
    )


def _refuse_past_the_end(clip_id: str, account: Account, n_frames: int) -> None:
    if account.last_frame() >= n_frames:
        raise _Refused(f"frame {account.last_frame()} is past the end of {clip_id} (frames 0 to {n_frames - 1})")
