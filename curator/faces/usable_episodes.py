"""Which episodes may be used, and at which frames. Sets and energy follow the same rules."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pyarrow as pa

from curator.datasets.copies import Copy, conflicts_in
from curator.project.database import query
from curator.project.folder import Project
from curator.project.labels import NEUTRAL
from curator.project.records import KeyFrames
from curator.project.schemas import FRAME_COLUMNS

Row = dict[str, Any]

CONFLICTING = "a copy of it has another label"
UNCONFIRMED = "the marks were not confirmed with Enter"
UNTRACKED = "the clip is not tracked"

CLIPS_PER_QUERY = 131_072
"""Joining and sorting a million at once takes over a gigabyte."""

_FIRST_IDS = """
SELECT clip_id FROM stored_clips WHERE dataset IN ?
QUALIFY (row_number() OVER (ORDER BY clip_id) - 1) % ? = 0 ORDER BY clip_id
"""
_IN_RANGE = "clip_id >= $first AND ($next::TEXT IS NULL OR clip_id < $next)"
_EPISODES = f"""
WITH chosen AS (
    SELECT key, dataset, clip_id, dataset || '/' || subject AS subject, has_neutral, n_frames, content_hash,
           correction, rotation, side, n_found, excluded
    FROM folded.clip_states WHERE dataset IN $datasets AND {_IN_RANGE}
), told AS (
    SELECT c.* EXCLUDE (key), o.* EXCLUDE (clip_id),
           [s FOR s IN t.suggestions
              IF s.peak_frame BETWEEN coalesce(o.onset_frame, 0) AND coalesce(o.offset_frame, c.n_frames)] AS inside,
           [coalesce(s.confidence, 0) FOR s IN inside] AS confidences,
           inside[list_position(confidences, list_max(confidences))] AS surest,
           clip_id IN (SELECT clip_id FROM accounts WHERE status = 'draft') AS has_draft,
           count(*) OVER (PARTITION BY clip_id) AS n_episodes
    FROM chosen c LEFT JOIN (FROM episode_outcomes WHERE {_IN_RANGE}) o USING (clip_id)
         LEFT JOIN (FROM folded.tracks WHERE key IN (SELECT key FROM chosen)) t
         USING (dataset, content_hash, correction)
)
SELECT * EXCLUDE (inside, confidences),
       CASE WHEN excluded THEN 'the clip is excluded'
            WHEN episode_id IS NULL THEN 'the clip was flagged as unusable'
            WHEN label_source = 'disputed' OR (frames_source = 'disputed' AND label IS DISTINCT FROM '{NEUTRAL}')
                THEN 'the raters disagree'
            WHEN label IS NULL THEN if(has_draft, '{UNCONFIRMED}', 'there is no label')
            WHEN n_found IS NULL THEN '{UNTRACKED}'
            WHEN clip_id IN (SELECT unnest($conflicting::VARCHAR[])) THEN '{CONFLICTING}' END AS left_out
FROM told
"""
_IN_ORDER = "e.clip_id, e.peak_frame, e.episode_id"


def episode_table(
    project: Project, datasets: Sequence[str], accept_suggestions: bool, copies: Sequence[Sequence[Copy]]
) -> pa.Table:
    """Each episode with its frames, clip by clip. `left_out` is why it cannot be used, or null."""
    sql = f"""SELECT dataset, clip_id, subject, n_frames, content_hash, correction, label, label_source, rotation,
                     side, has_draft, left_out, unnest({_frames(accept_suggestions)})
              FROM ({_EPISODES}) e ORDER BY {_IN_ORDER}"""
    firsts = query(project, _FIRST_IDS, [list(datasets), CLIPS_PER_QUERY])["clip_id"].to_pylist()
    groups = ([copy for copy in group if copy.dataset in datasets] for group in copies)
    conflicting = [copy.clip_id for group in groups for copy, _ in conflicts_in(group)]
    parameters = {"datasets": list(datasets), "conflicting": conflicting}
    return pa.concat_tables(
        query(project, sql, parameters | {"first": first, "next": following}).combine_chunks()
        for first, following in pairwise(["", *firsts[1:], None])
    )


def middle_frames(n_frames: int, has_neutral: bool) -> KeyFrames:
    """Those of a clip that shows no expression."""
    return KeyFrames(0 if has_neutral else None, onset_frame=n_frames // 2, peak_frame=n_frames // 2)


def surest(suggestions: Sequence[Row]) -> Row:
    """The most confident, and of equals the earliest."""
    return max(suggestions, key=lambda suggestion: suggestion["confidence"] or 0)


def _frames(accept_suggestions: bool) -> str:
    """SQL for an episode's frames and their source.

    A neutral clip gives its middle, unless that may belong to another episode. The surest suggestion that peaks
    inside the episode fills only the frames that nobody marked.
    """
    still = _struct("coalesce(frames_source, 'dataset')", peak_frame="0")
    half = "n_frames // 2"
    middle = _struct("'middle'", neutral_frame="if(has_neutral, 0, NULL)", onset_frame=half, peak_frame=half)
    suggested = _struct(
        "'suggestion'", **{name: f"coalesce({name}, surest.{name})" for name in FRAME_COLUMNS}
    )
    is_placed = "n_episodes = 1 OR (onset_frame IS NOT NULL AND offset_frame IS NOT NULL)"
    return f"""CASE WHEN n_frames = 1 THEN {still}
                    WHEN label = '{NEUTRAL}' AND n_episodes = 1 THEN {middle}
                    WHEN {accept_suggestions} AND peak_frame IS NULL AND surest IS NOT NULL AND ({is_placed})
                        THEN {suggested}
                    ELSE {_struct("frames_source", **{name: name for name in FRAME_COLUMNS})} END"""


def _struct(source: str, **frames: str) -> str:
    fields = "".join(f", {name}: ({frames.get(name, 'NULL')})::INT" for name in FRAME_COLUMNS)
    return f"{{frames_source: {source}{fields}}}"
