"""Whether a set is quick enough to work out while somebody waits."""

from collections.abc import Sequence

from curator.project.database import query_rows
from curator.project.folder import Project

MOST_CLIPS_UNASKED = 5_000
"""Planning reads every clip's landmarks."""


def is_small(project: Project, datasets: Sequence[str]) -> bool:
    sql = "SELECT count(*) AS clips FROM stored_clips WHERE dataset IN ?"
    return bool(query_rows(project, sql, [datasets])[0]["clips"] <= MOST_CLIPS_UNASKED)
