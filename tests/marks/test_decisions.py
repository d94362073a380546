import shutil

import pytest
from pydantic import ValidationError

from curator.datasets.indexing import index_dataset
from curator.marks.accounts import Episode
from curator.marks.corrections import exclude_clips
from curator.marks.protocol import change_protocol
from curator.marks.saving import decide_for
from curator.project.clips import find_clip
from curator.project.database import query_rows
from curator.project.errors import CuratorError

OWN = object()


def decided(project, clip_id):
    sql = "SELECT label, label_source, peak_frame, frames_source FROM decisions WHERE clip_id = ? ORDER BY peak_frame"
    return [tuple(row.values()) for row in query_rows(project, sql, [clip_id])]


def disputes(project):
    return {row["clip_id"]: row["reason"] for row in query_rows(project, "FROM disputes")}


def at(label, peak, **more):
    return {"label": label, "peak_frame": peak, **more}


@pytest.mark.parametrize(
    ("asked", "said", "expected", "dispute"),
    [
        (1, [], [(OWN, "dataset", None, None)], None),
        (1, [[at("fear", 9)]], [("fear", "raters", 9, "raters")], None),
        (1, [[at(None, 9)]], [(OWN, "dataset", 9, "raters")], None),
        (2, [[at("fear", 9)]], [(OWN, "dataset", None, None)], None),
        (2, [[at("fear", 14)], [at("fear", 9)]], [("fear", "raters", 9, "raters")], None),
        (3, [[at("fear", 9)], [at("fear", 12)], [at("fear", 10)]], [("fear", "raters", 10, "raters")], None),
        (2, [[at("fear", 15)], [at("fear", 9)]], [("fear", "raters", None, None)], "frames"),
        (2, [[at("fear", 9)], [at("contempt", 9)]], [(None, None, 9, "raters")], "label"),
        (2, [[at("fear", 9)], [at("contempt", 30)]], [], "label"),
        (2, [[at("fear", 9)], [at(None, None, neutral_frame=0)]], [], "label"),
        (1, [[at("fear", 9), at(None, None)]], [("fear", "raters", 9, "raters")], None),
        (
            2,
            [[at("fear", 5), at("sadness", 30)], [at("sadness", 32), at("fear", 6)]],
            [("fear", "raters", 5, "raters"), ("sadness", "raters", 30, "raters")],
            None,
        ),
        (
            2,
            [[at("fear", 5), at("sadness", 30)], [at("sadness", 31)]],
            [("sadness", "raters", 30, "raters")],
            "episodes",
        ),
    ],
)
def test_label_and_frames_are_settled_separately(tracked, videos, mark, asked, said, expected, dispute):
    change_protocol(tracked, "owner", raters_per_clip=asked)
    for number, episodes in enumerate(said):
        mark(videos[0], f"rater{number}", *episodes)
    own = find_clip(tracked, videos[0]).label
    assert decided(tracked, videos[0]) == [(own if row[0] is OWN else row[0], *row[1:]) for row in expected]
    assert disputes(tracked).get(videos[0]) == dispute


def test_drafts_skips_and_exclusions_decide_nothing(tracked, videos, mark):
    mark(videos[0], "rater1", at("fear", 9), status="draft")
    mark(videos[0], "rater2", at("fear", 9), status="skipped")
    assert decided(tracked, videos[0])[0][1:] == ("dataset", None, None)
    exclude_clips(tracked, videos[:1], "owner")
    assert decided(tracked, videos[0]) == []
    exclude_clips(tracked, videos[:1], "owner", excluded=False)
    assert len(decided(tracked, videos[0])) == 1


def test_one_rater_calling_a_clip_unusable_is_a_disagreement(tracked, videos, mark):
    mark(videos[0], "rater1", at("fear", 9))
    mark(videos[0], "rater2", status="unusable")
    assert decided(tracked, videos[0]) == []
    assert videos[0] in disputes(tracked)


def test_a_decided_clip_returns_to_the_queue_when_a_rater_marks_it_again(tracked, videos, mark):
    mark(videos[0], "rater1", at("fear", 9))
    mark(videos[0], "rater2", at("contempt", 20))
    with pytest.raises(CuratorError, match="rater3 has not finished"):
        decide_for(tracked, videos[0], "rater3", "owner")
    decide_for(tracked, videos[0], "rater2", "owner")
    assert decided(tracked, videos[0]) == [("contempt", "adjudicator", 20, "adjudicator")]
    assert disputes(tracked) == {}
    mark(videos[0], "rater1", at("sadness", 9))
    assert disputes(tracked) == {videos[0]: "marked again"}
    decide_for(tracked, videos[0], "rater1", "someone else")
    assert (decided(tracked, videos[0])[0][0], disputes(tracked)) == ("sadness", {})


def test_deciding_the_label_leaves_disputed_frames_in_the_queue(tracked, videos, mark):
    mark(videos[0], "rater1", at("fear", 9))
    mark(videos[0], "rater2", at("contempt", 20))
    mark(videos[0], "reviewer", at("fear", None), kind="adjudication")
    assert decided(tracked, videos[0]) == [("fear", "adjudicator", None, None)]
    assert disputes(tracked) == {videos[0]: "frames"}


def test_marks_follow_a_renamed_file_and_go_stale_when_it_changes(tracked, drawn, mark, tmp_path):
    stills, raw = sorted((drawn / "jaffe").rglob("*.tiff")), tmp_path / "raw"
    raw.mkdir()
    for name, still in zip("ab", stills, strict=False):
        (raw / f"{name}.tiff").write_bytes(still.read_bytes() + b"\0")
    index_dataset(tracked, raw, pattern="{clip}.tiff")
    mark("raw/a", "rater1", at("fear", 0))
    mark("raw/b", "rater1", at("anger", 0))

    (raw / "a.tiff").rename(raw / "c.tiff")
    shutil.copy(stills[5], raw / "b.tiff")
    index_dataset(tracked, raw)
    assert query_rows(tracked, "SELECT clip_id, label FROM marks") == [{"clip_id": "raw/c", "label": "fear"}]
    stale = "SELECT clip_id FROM findings WHERE check_name = 'stale-mark'"
    assert query_rows(tracked, stale) == [{"clip_id": "raw/b"}]

    mark("raw/c", "rater1", at("sadness", 0))
    mark("raw/b", "rater1", at("disgust", 0))
    assert [row["label"] for row in query_rows(tracked, "FROM marks ORDER BY clip_id")] == [
        "disgust",
        "sadness",
    ]
    assert query_rows(tracked, stale) == []


@pytest.mark.parametrize(
    "frames",
    [
        {"onset_frame": 5, "peak_frame": 4},
        {"peak_frame": 5, "offset_frame": 4},
        {"peak_frame": 5, "neutral_frame": 5},
        {"onset_frame": 1, "neutral_frame": 3, "peak_frame": 5},
        {"peak_frame": -1},
    ],
)
def test_frames_that_contradict_each_other_are_refused(frames):
    with pytest.raises(ValidationError):
        Episode(episode_id="e1", label="fear", **frames)


def test_a_frame_past_the_end_is_refused(videos, mark):
    with pytest.raises(CuratorError, match="frame 900 is past the end"):
        mark(videos[0], "rater1", at("fear", 900))
