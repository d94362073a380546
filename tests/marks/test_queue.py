from curator.datasets.indexing import index_dataset
from curator.demo.layouts import write_fera
from curator.faces.tracking import track_datasets
from curator.marks.briefs import briefs_for
from curator.marks.handles import clips_with_handles
from curator.marks.history import clip_history
from curator.marks.protocol import change_protocol, offered_labels
from curator.marks.queue import QueueQuery, queue_for
from curator.marks.raters import invite
from curator.project.database import query_rows


def queued(project, name, **asked):
    handles = queue_for(project, invite(project, name), QueueQuery(**{"limit": 200} | asked)).handles
    return [clip.clip_id for clip in clips_with_handles(project, handles).values()]


def test_a_clip_is_offered_until_enough_raters_have_it(tracked, videos, mark):
    change_protocol(tracked, "owner", raters_per_clip=2)
    mark(videos[0], "rater1", {"peak_frame": 3})
    assert videos[0] not in queued(tracked, "rater1")
    assert videos[0] in queued(tracked, "rater2")
    mark(videos[0], "rater2", {"peak_frame": 3}, status="draft")
    assert videos[0] in queued(tracked, "rater2")
    assert videos[0] not in queued(tracked, "rater3")
    mark(videos[0], "rater2", status="skipped")
    assert videos[0] in queued(tracked, "rater3")
    assert queued(tracked, "rater2", show="skipped") == queued(tracked, "rater1", show="done") == videos[:1]


def test_pages_of_the_queue_go_round_once(tracked):
    rater = invite(tracked, "rater1")
    whole = queue_for(tracked, rater, QueueQuery(limit=200)).handles
    assert len(whole) == len(set(whole)) == len(query_rows(tracked, "FROM clips"))
    assert queue_for(tracked, rater, QueueQuery(after=whole[-3], limit=5)).handles == whole[-2:] + whole[:3]
    assert (
        queue_for(tracked, rater, QueueQuery(after=whole[7], backwards=True, limit=2)).handles
        == whole[6:4:-1]
    )


def test_the_least_confident_can_come_first(tracked):
    rows = query_rows(tracked, "SELECT clip_id, min(confidence) AS least FROM suggestions GROUP BY 1")
    confidence = {row["clip_id"]: round(row["least"], 4) for row in rows}
    in_order = [
        confidence[clip_id] for clip_id in queued(tracked, "rater1", dataset="mmi", order="confidence")
    ]
    assert in_order == sorted(in_order)
    assert in_order[0] < in_order[-1]


def test_hidden_labels_can_be_neither_filtered_by_nor_read_from_the_order(tracked):
    assert len(queued(tracked, "owner", dataset="jaffe", label="anger")) == 8
    change_protocol(tracked, "owner", show_labels=False)
    clips = queued(tracked, "owner", dataset="jaffe", label="anger")
    assert len(clips) == 32
    assert clips != sorted(clips)


def test_the_label_list_can_be_edited(tracked):
    change_protocol(tracked, "owner", labels=["Happy", "Pain", "joy"])
    assert offered_labels(tracked) == ["happiness", "pain"]


def test_a_history_keeps_what_was_replaced(tracked, videos, mark):
    mark(videos[0], "rater1", {"label": "fear", "peak_frame": 3})
    mark(videos[0], "rater1", status="unusable", note="blurred")
    history = [(entry.what, entry.standing) for entry in clip_history(tracked, videos[0])]
    assert history == [("done: fear, peak 3", "replaced"), ("unusable: blurred", "current")]


def test_a_speaking_clip_is_proposed_one_episode_only(project, tmp_path):
    write_fera(tmp_path / "fera", people=1)
    index_dataset(project, tmp_path / "fera")
    track_datasets(project, workers=1)
    handles = queue_for(project, invite(project, "rater1"), QueueQuery()).handles
    briefs = briefs_for(project, "rater1", "mark", handles)
    surest = query_rows(
        project, "SELECT clip_id, arg_max(peak_frame, confidence) AS peak FROM suggestions GROUP BY 1"
    )
    assert {brief.name: [each["peak_frame"] for each in brief.proposals] for brief in briefs} == {
        row["clip_id"]: [row["peak"]] for row in surest
    }
