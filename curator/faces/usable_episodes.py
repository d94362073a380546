"""Which episodes may be used, and at which frames. Sets and energy follow the same rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from curator.datasets.copies import conflicts_in, copy_groups
from curator.project.database import query_batches
from curator.project.folder import Project
from curator.project.labels import NEUTRAL
from curator.project.records import KeyFrames
from curator.project.schemas import FRAME_COLUMNS

Row = dict[str, Any]

CONFLICTING = "a copy of it has another label"
UNCONFIRMED = "the marks were not confirmed with Enter"
UNTRACKED = "the clip is not tracked"

_EPISODES = f"""
SELECT c.dataset, clip_id, c.dataset || '/' || c.subject AS subject, c.has_neutral, c.n_frames,
       c.kind, c.files, c.content_hash, c.times, c.checksums, o.* EXCLUDE (clip_id),
       t.rotation, t.side, t.width, t.height, t.suggestions, t.points,
       clip_id IN (SELECT clip_id FROM exclusions) AS excluded,
       clip_id IN (SELECT clip_id FROM accounts WHERE status = 'draft') AS has_draft,
       count(*) OVER (PARTITION BY clip_id) AS n_episodes
FROM stored_clips c LEFT JOIN episode_outcomes o USING (clip_id) LEFT JOIN tracks t USING (clip_id)
WHERE c.dataset IN $datasets
ORDER BY $neutral_first AND o.label IS DISTINCT FROM '{NEUTRAL}', clip_id, o.peak_frame, o.episode_id
"""


def episode_rows(
    project: Project, datasets: Sequence[str], *, neutral_first: bool = False
) -> Iterator[tuple[Row, pa.ListScalar]]:
    """Each episode with its clip's landmarks. A row's `left_out` is why it cannot be used, or None."""
    groups = ([copy for copy in group if copy.dataset in datasets] for group in copy_groups(project))
    conflicting = {copy.clip_id for group in groups for copy, _ in conflicts_in(group)}
    parameters = {"datasets": list(datasets), "neutral_first": neutral_first}
    for batch in query_batches(project, _EPISODES, parameters):
        for row, points in zip(batch.drop_columns(["points"]).to_pylist(), batch["points"], strict=True):
            yield row | {"left_out": _why_left_out(row, conflicting)}, points


def frames_of(row: Row, accept_suggestions: bool) -> tuple[str, KeyFrames]:
    """Where a usable episode's frames come from, and the frames."""
    decided = KeyFrames(*(row[column] for column in FRAME_COLUMNS))
    if row["n_frames"] == 1:
        return row["frames_source"] or "dataset", KeyFrames(peak_frame=0)
    # In a clip of several episodes, the middle frame may belong to another.
    if row["label"] == NEUTRAL and row["n_episodes"] == 1:
        return "middle", middle_frames(row["n_frames"], row["has_neutral"])
    if decided.peak_frame is None and accept_suggestions and (suggested := _suggested(row, decided)):
        return "suggestion", suggested
    return row["frames_source"], decided


def middle_frames(n_frames: int, has_neutral: bool) -> KeyFrames:
    """Those of a clip that shows no expression."""
    return KeyFrames(0 if has_neutral else None, onset_frame=n_frames // 2, peak_frame=n_frames // 2)


def surest(suggestions: Sequence[Row]) -> Row:
    """The most confident, and of equals the earliest."""
    return max(suggestions, key=lambda suggestion: suggestion["confidence"] or 0)


def _why_left_out(row: Row, conflicting: set[str]) -> str | None:
    if row["excluded"]:
        return "the clip is excluded"
    if row["episode_id"] is None:
        return "the clip was flagged as unusable"
    if row["label_source"] == "disputed" or (row["frames_source"] == "disputed" and row["label"] != NEUTRAL):
        return "the raters disagree"
    if row["label"] is None:
        return UNCONFIRMED if row["has_draft"] else "there is no label"
    if row["width"] is None:
        return UNTRACKED
    return CONFLICTING if row["clip_id"] in conflicting else None


def _suggested(row: Row, decided: KeyFrames) -> KeyFrames | None:
    """The surest suggestion that peaks inside the episode. It fills only the frames that nobody marked."""
    marked = {column: frame for column, frame in vars(decided).items() if frame is not None}
    first, last = marked.get("onset_frame", 0), marked.get("offset_frame", row["n_frames"])
    inside = [episode for episode in row["suggestions"] or [] if first <= episode["peak_frame"] <= last]
    is_placed = row["n_episodes"] == 1 or {"onset_frame", "offset_frame"} <= set(marked)
    if not inside or not is_placed:
        return None
    return replace(KeyFrames(*map(surest(inside).get, FRAME_COLUMNS)), **marked)
