import pytest

from curator.marks.accounts import Account, Episode
from curator.marks.saving import save_account
from curator.project.database import query_rows


@pytest.fixture
def videos(tracked):
    """Clips at 25 frames a second that have a label, and no frames of the dataset's own."""
    sql = "FROM decisions WHERE clip_id LIKE 'mmi/%' AND peak_frame IS NULL ORDER BY clip_id"
    return [row["clip_id"] for row in query_rows(tracked, sql)]


@pytest.fixture
def mark(tracked):
    """`mark(clip, rater, {"label": "fear", "peak_frame": 3}, …)`: a dictionary for each episode."""

    def save(clip_id, rater, *episodes, kind="mark", **account):
        told = [Episode(episode_id=f"{rater}{place}", **episode) for place, episode in enumerate(episodes)]
        save_account(tracked, clip_id, rater, Account(episodes=told, **account), kind)

    return save
