"""What the raters of a clip agree on: where a reviewer starts from."""

from collections.abc import Collection
from typing import Any

from curator.project.database import query_rows
from curator.project.folder import Project

_AGREED = """
SELECT clip_id, if(count(DISTINCT m.label) > 1, NULL, coalesce(min(m.label), min(c.label))) AS label,
       if(frames_agree(neutral_s), (middle_frames(m)).neutral_frame, NULL) AS neutral_frame,
       if(frames_agree(onset_s), (middle_frames(m)).onset_frame, NULL) AS onset_frame,
       if(frames_agree(peak_s), (middle_frames(m)).peak_frame, NULL) AS peak_frame,
       if(frames_agree(peak_end_s), (middle_frames(m)).peak_end_frame, NULL) AS peak_end_frame,
       if(frames_agree(offset_s), (middle_frames(m)).offset_frame, NULL) AS offset_frame,
       (middle_frames(m)).peak_frame AS near_frame
FROM folded.rater_episodes m JOIN clips c USING (clip_id) WHERE clip_id IN ?
GROUP BY clip_id, same_as ORDER BY near_frame
"""


def agreed_parts(project: Project, clip_ids: Collection[str]) -> dict[str, list[dict[str, Any]]]:
    """By clip, each episode with None for whatever is in dispute. `near_frame` says where it is even so."""
    episodes: dict[str, list[dict[str, Any]]] = {clip_id: [] for clip_id in clip_ids}
    for row in query_rows(project, _AGREED, [list(clip_ids)]):
        episodes[row.pop("clip_id")].append(row)
    return episodes
