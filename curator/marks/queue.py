"""Which clips a person should look at next."""

import time
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from curator.marks.handles import HANDLE, handle_of, ids_with_handles
from curator.marks.protocol import current_protocol
from curator.marks.raters import Rater, project_secret
from curator.project.database import query_rows
from curator.project.folder import Project

Show = Literal["todo", "done", "skipped", "unusable", "all", "disputed", "decided"]

DRAFT_HOLDS_S = 600
"""For this long, a clip that someone has begun is not offered to a rater too many."""

_SHOWN: dict[Show, str] = {
    "todo": "own = 'draft' OR (own IS NULL AND NOT decided AND others < raters_per_clip())",
    "done": "own = 'done'",
    "skipped": "own = 'skipped'",
    "unusable": "own = 'unusable'",
    "all": "true",
    "disputed": "clip_id IN (SELECT clip_id FROM disputes)",
    "decided": "decided",
}
FOR_REVIEWERS = ("disputed", "decided")

_ORDERS = {
    # First the clips that no set can use until someone marks them.
    "name": "(label IS NOT NULL AND peak_frame IS NOT NULL)::INT::VARCHAR || clip_id",
    "shuffled": "md5($shuffle || clip_id)",
    "confidence": "printf('%.4f', coalesce(confidence, 0)) || md5($shuffle || clip_id)",
}

_QUEUE = """
WITH states AS (
    SELECT clip_id, any_value(status) FILTER (kind = 'mark' AND rater = $rater) AS own,
           bool_or(kind = 'adjudication' AND status IN ('done', 'unusable')) AS decided,
           count(*) FILTER (kind = 'mark' AND rater != $rater
                            AND (status IN ('done', 'unusable') OR (status = 'draft' AND saved_at > $held))) AS others
    FROM accounts GROUP BY clip_id
), placed AS (
    SELECT clip_id, content_hash, dataset, label, own, coalesce(decided, false) AS decided,
           coalesce(others, 0) AS others, {order} AS place
    FROM stored_clips LEFT JOIN states USING (clip_id) {confidence}
), chosen AS (
    SELECT *, coalesce({shown}, false) AS shown,
           place {onward} coalesce((SELECT place FROM placed WHERE clip_id = $after), '') AS onward
    FROM placed ANTI JOIN exclusions USING (clip_id)
    WHERE coalesce(dataset = $dataset, true) AND ($label IS NULL OR label = $label) AND $shuffle IS NOT NULL
)
SELECT count(*) FILTER (shown) AS shown, count(*) FILTER (own IN ('done', 'unusable')) AS finished,
       count(*) FILTER (own = 'skipped') AS skipped, count(*) FILTER ({todo}) AS todo,
       {first}([clip_id, content_hash], place, $limit) FILTER (shown AND onward) AS onward,
       {first}([clip_id, content_hash], place, $limit) FILTER (shown AND NOT onward) AS wrapped
FROM chosen
"""
_CONFIDENCE = """LEFT JOIN (SELECT clip_id, list_min([s.confidence FOR s IN suggestions]) AS confidence FROM tracks)
                 USING (clip_id)"""


class QueueQuery(BaseModel, frozen=True):
    dataset: str | None = None
    label: str | None = None
    show: Show = "todo"
    order: Literal["usual", "confidence"] = "usual"
    after: str | None = Field(None, pattern=HANDLE)
    backwards: bool = False
    limit: int = Field(32, ge=1, le=200)


@dataclass(frozen=True)
class Queue:
    handles: list[str]
    """The clips that follow, going round to the start at the end."""
    shown: int
    todo: int
    finished: int
    skipped: int


def queue_for(project: Project, rater: Rater, asked: QueueQuery) -> Queue:
    secret, show_labels = project_secret(project), current_protocol(project).show_labels
    # An order of their own keeps raters off each other's clips, and names in order would betray the labels.
    usual = "name" if show_labels and rater.role == "owner" else "shuffled"
    sql = _QUEUE.format(
        order=_ORDERS[usual if asked.order == "usual" else asked.order],
        confidence=_CONFIDENCE if asked.order == "confidence" else "",
        shown=_SHOWN[asked.show],
        todo=_SHOWN["todo"],
        onward="<" if asked.backwards else ">",
        first="arg_max" if asked.backwards else "arg_min",
    )
    after = ids_with_handles(project, [asked.after]).get(asked.after) if asked.after else None
    parameters = {
        "rater": rater.name,
        "shuffle": handle_of(secret, rater.name, ""),
        "held": time.time() - DRAFT_HOLDS_S,
        "after": after and after[0],
        "dataset": asked.dataset,
        "label": asked.label if show_labels else None,
        "limit": asked.limit,
    }
    (row,) = query_rows(project, sql, parameters)
    clips = [*(row.pop("onward") or []), *(row.pop("wrapped") or [])][: asked.limit]
    return Queue([handle_of(secret, *clip) for clip in clips], **row)
